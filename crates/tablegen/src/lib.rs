//! Translates between rllc's rules and LLVM's `GICombineRule`s, and from rules to Alive2's pairs.
//!
//! Internal to rllc; docs/tablegen.md is the manual. llvm-tblgen parses TableGen (`records`), and
//! `import` turns its records into the text of rules. `export` starts from checked arms. Both
//! directions spell C++ by one table (`cpp`), so what is exported can be read back and proved again.

mod cpp;
mod export;
mod import;
mod records;
mod type_classes;

pub use export::{Alive2, Exporter};
pub use import::{Imported, Translation, import};
pub use records::TableGen;

/// Why a TableGen file cannot be read at all.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "reading TableGen needs llvm-tblgen, and there is none on PATH; install LLVM's tools, or \
         name one with -tblgen=FILE"
    )]
    NoTool,
    #[error("cannot find LLVM's '{0}'; name its include folder with -I")]
    NoInclude(&'static str),
    #[error("cannot {action} '{path}': {error}")]
    Io { action: &'static str, path: String, error: std::io::Error },
    /// With what it printed.
    #[error("llvm-tblgen refuses '{path}':\n{messages}")]
    Refused { path: String, messages: String },
    #[error("cannot read the answer of '{tool}', which must be llvm-tblgen 19 or later: {problem}")]
    Answer { tool: String, problem: String },
    /// Each line has a place and a mistake for which LLVM's generator would refuse a rule.
    #[error("{0}")]
    Malformed(String),
    #[error("'{0}' defines no GICombineRule")]
    NoRules(String),
}
