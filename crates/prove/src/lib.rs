//! The semantics of generic machine IR, an interpreter, and a prover for rewrites.
//!
//! Internal to rllc. docs/proving.md says what is proved, and under which assumptions.

mod machine;
mod pair;
mod semantics;
mod solver;
mod term;
mod verdict;

pub use pair::{check_pair, test_pair};
pub use semantics::Conventions;
pub use solver::z3_is_installed;
pub use verdict::{Counterexample, Options, Verdict};
