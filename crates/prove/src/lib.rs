//! The semantics of generic machine IR, an interpreter, and a prover for rewrites.
//!
//! Internal to rllc. docs/proving.md says what is proved, and under which assumptions.

mod formula;
mod generate;
mod machine;
mod pair;
mod rules;
mod semantics;
mod solver;
mod term;
mod verdict;
mod work;

pub use generate::{Generator, Grid, GridError, Mutator, Sampling, sample_instructions};
pub use machine::Code;
pub use pair::{check_pair, test_pair};
pub use rules::{
    Call, Given, Legality, LegalityQuestion, RuleBook, RuleReport, RuleTarget, Status, UndefCaveat,
    possible_flags,
};
pub use semantics::{Conventions, is_modelled, is_well_typed};
pub use verdict::{Counterexample, Options, Verdict};
