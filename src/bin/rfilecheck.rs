//! Checks a text against the `CHECK` directives in a file, as LLVM's FileCheck does.

use std::process::ExitCode;

fn main() -> ExitCode {
    rllc_filecheck::command::main(&std::env::args_os().collect::<Vec<_>>())
}
