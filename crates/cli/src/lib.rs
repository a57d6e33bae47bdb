//! What rllc's commands share: LLVM's spelling of options, shell completions, careful input and
//! output, and finding an installed llc.
//!
//! This crate is internal to rllc.

mod input;
mod llc;
mod options;
mod output;

pub use clap_complete::Shell;
pub use input::{LargeFile, read_unchanged};
pub use llc::{LLVM_RELEASE, NoLlc, find_llc, tool_beside};
pub use options::{long_options, option_parts, print_completions, shell_word};
pub use output::{AtomicFile, ignore_closed_pipe, write_atomically, write_stdout};
