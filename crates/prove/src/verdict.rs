//! The outcome of a check, and the search for a counterexample that is easy to read.

use std::fmt;
use std::time::Duration;

use rllc_mir::Int;

use crate::semantics::Conventions;
use crate::solver::{Budget, Solver};
use crate::term::Model;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub conventions: Conventions,
    /// For one function, or for one rule at one choice of types.
    pub time_limit: Duration,
    /// Likewise, in conflicts of the SAT solver, which do not depend on the machine.
    pub work_limit: Option<u64>,
    /// Whether z3 gets the queries that the embedded solver cannot settle.
    pub use_z3: bool,
    /// The number of inputs on which a function is run where it cannot be proved.
    pub samples: u64,
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            conventions: Conventions::default(),
            time_limit: Duration::from_secs(10),
            work_limit: None,
            use_z3: false,
            samples: 256,
            seed: 0,
        }
    }
}

impl Options {
    pub(crate) fn solver(&self) -> Solver {
        Solver::new(Budget::new(self.time_limit, self.work_limit), self.use_z3)
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Verdict {
    Proved,
    Refuted(Counterexample),
    /// Not proved, for `reason`, but right on this many inputs.
    Tested {
        inputs: u64,
        reason: String,
    },
    Unknown {
        reason: String,
    },
}

/// Inputs on which the interpreter has seen a rewrite go wrong.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Counterexample {
    pub inputs: Vec<String>,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Proved => write!(out, "proved"),
            Verdict::Refuted(counterexample) => write!(out, "refuted{counterexample}"),
            Verdict::Tested { inputs, reason } => {
                write!(out, "tested on {inputs} inputs, not proved: {reason}")
            }
            Verdict::Unknown { reason } => write!(out, "unknown: {reason}"),
        }
    }
}

/// Each line starts with a newline.
impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections =
            [("inputs:", &self.inputs), ("before:", &self.before), ("after:", &self.after)];
        for (title, lines) in sections {
            for (index, line) in lines.iter().enumerate() {
                write!(out, "\n  {:8}{line}", if index == 0 { title } else { "" })?;
            }
        }
        Ok(())
    }
}

/// What one concrete run of both sides shows.
pub(crate) enum Trial {
    Agrees,
    /// The source has undefined behaviour, or a guard fails, so anything is right.
    Vacuous,
    /// With the inputs that the run read.
    Differs(Counterexample, Model),
    Inconclusive(String),
}

/// Makes the inputs of a failing trial small while it still fails, and returns them too.
pub(crate) fn shrink(
    mut found: Counterexample,
    mut inputs: Model,
    solver: Solver,
    trial: impl Fn(Model) -> Trial,
) -> (Counterexample, Model) {
    inputs.sampler = None;
    let mut index = 0;
    while let Some((_, value)) = inputs.unknowns.get_index(index).filter(|_| !solver.is_late()) {
        let width = value.width();
        let small = [0, 1, 2, 3].map(|value| Int::new(width, value));
        let smaller = small.into_iter().chain([8, 16].map(|bits| value.zext(bits).zext(width)));
        for candidate in smaller.filter(|c| c.unsigned_cmp(value).is_lt()).collect::<Vec<_>>() {
            let mut changed = inputs.clone();
            changed.unknowns[index] = candidate;
            if let Trial::Differs(counterexample, read) = trial(changed) {
                (found, inputs) = (counterexample, read);
                break;
            }
        }
        index += 1;
    }
    (found, inputs)
}
