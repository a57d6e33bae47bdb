//! What rllc's commands share: LLVM's spelling of options, shell completions and careful input and
//! output.
//!
//! This crate is internal to rllc.

mod input;
mod options;
mod output;

pub use clap_complete::Shell;
pub use input::read_unchanged;
pub use options::{long_options, print_completions};
pub use output::{AtomicFile, ignore_closed_pipe, write_atomically, write_stdout};
