//! Finds and runs lit-style tests, and regenerates the checks of MIR tests.
//!
//! This crate is internal to rllc.

mod config;
mod discovery;
mod error;
pub mod report;
mod routing;
mod runner;
pub mod script;
pub mod shell;
mod tools;
pub mod triage;
pub mod update;

pub use discovery::{Suite, Test, discover};
pub use error::{Error, SyntaxError};
pub use routing::Routes;
pub use runner::{Outcome, Runner, Verdict};
pub use tools::Tools;

/// lit's environment variables, each with the option that it sets. `LIT_OPTS` holds any options.
pub const VARIABLES: [(&str, Option<&str>); 8] = [
    ("LIT_OPTS", None),
    ("LIT_FILTER", Some("filter")),
    ("LIT_FILTER_OUT", Some("filter-out")),
    ("LIT_XFAIL", Some("xfail")),
    ("LIT_XFAIL_NOT", Some("xfail-not")),
    ("LIT_NUM_SHARDS", Some("num-shards")),
    ("LIT_RUN_SHARD", Some("run-shard")),
    ("LIT_MAX_WORKERS", Some("workers")),
];
