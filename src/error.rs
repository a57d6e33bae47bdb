//! Why a run ends early.

use rllc_mir::ReadError;
use rllc_passes::PassError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options make no sense, or ask for what rllc lacks.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A file of rules does not compile.
    #[error(transparent)]
    Rules(rllc_rules::Error),
    /// A file of shapes cannot be read.
    #[error(transparent)]
    Shapes(#[from] rllc_prove::GridError),
    /// The verifier's report on a function, and the number of errors in it.
    #[error("{report}LLVM ERROR: Found {count} machine code errors.")]
    Invalid { report: String, count: usize },
    /// A pass gave up.
    #[error("LLVM ERROR: {0}")]
    Pass(String),
    /// A pass changed what a function does.
    #[error("{0}")]
    Refuted(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] std::io::Error),
}

impl From<PassError> for Error {
    fn from(error: PassError) -> Self {
        match error {
            PassError::BadOption(message) => Self::Usage(message),
            PassError::BadRules(error) => Self::Rules(error),
            other => Self::Pass(other.to_string()),
        }
    }
}

/// Says that `name` is unknown, and which of `known` is nearest.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = known.into_iter().min_by_key(|known| strsim::damerau_levenshtein(name, known));
    let hint = nearest.map(|nearest| format!("; did you mean '{nearest}'?"));
    format!("unknown {what} '{name}'{}", hint.unwrap_or_default())
}
