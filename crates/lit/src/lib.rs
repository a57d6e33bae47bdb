//! Finds and runs lit-style tests, and regenerates the checks of MIR tests.
//!
//! This crate is internal to rllc.

mod config;
mod discovery;
mod error;
pub mod report;
mod runner;
pub mod script;
pub mod shell;
mod tools;
pub mod update;

pub use discovery::{Suite, Test, discover};
pub use error::{Error, SyntaxError};
pub use runner::{Outcome, Runner, Verdict};
pub use tools::Tools;
