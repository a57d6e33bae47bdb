//! The semantics of generic machine IR, an interpreter, and a prover for rewrites.
//!
//! Internal to rllc. docs/proving.md says what is proved, and under which assumptions.

mod generate;
mod machine;
mod pair;
mod rules;
mod semantics;
mod solver;
mod term;
mod verdict;
mod work;

pub use generate::{Generator, Mutator};
pub use machine::Code;
pub use pair::{check_pair, test_pair};
pub use rules::{RuleBook, RuleReport, Status};
pub use semantics::Conventions;
pub use solver::z3_is_installed;
pub use verdict::{Counterexample, Options, Verdict};
