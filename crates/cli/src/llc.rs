//! Finds an installed llc of the release that rllc follows.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

pub const LLVM_RELEASE: &str = "22";

/// The names under which llc is looked for on `PATH`, in order.
const NAMES: [&str; 2] = ["llc-22", "llc"];

#[derive(Debug, thiserror::Error)]
pub enum NoLlc {
    #[error("neither llc-{LLVM_RELEASE} nor llc is on PATH")]
    NotFound,
    #[error("cannot run '{}': {reason}", program.display())]
    CannotRun { program: PathBuf, reason: std::io::Error },
    #[error("'{}' is {found}, and not LLVM {LLVM_RELEASE}'s llc", program.display())]
    OtherProgram { program: PathBuf, found: String },
}

/// `named`, or else the first llc on `PATH` that has the right version.
pub fn find_llc(named: Option<&Path>) -> Result<PathBuf, NoLlc> {
    if let Some(program) = named {
        return check_version(program);
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let in_folders = |name| env::split_paths(&path).map(move |folder| folder.join(name));
    let mut first_error = None;
    for program in NAMES.into_iter().flat_map(in_folders).filter(|program| program.is_file()) {
        match check_version(&program) {
            Ok(program) => return Ok(program),
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    Err(first_error.unwrap_or(NoLlc::NotFound))
}

/// Another of LLVM's tools, from the folder in which `llc` really is.
pub fn tool_beside(llc: &Path, name: &str) -> Option<PathBuf> {
    Some(fs::canonicalize(llc).ok()?.with_file_name(name)).filter(|tool| tool.is_file())
}

fn check_version(program: &Path) -> Result<PathBuf, NoLlc> {
    let program = program.to_owned();
    let output = match Command::new(&program).arg("--version").stdin(Stdio::null()).output() {
        Ok(output) => output,
        Err(reason) => return Err(NoLlc::CannotRun { program, reason }),
    };
    let text = String::from_utf8_lossy(&output.stdout);
    let version =
        text.split("LLVM version ").nth(1).and_then(|rest| rest.split_whitespace().next());
    let found = match version {
        // rllc names the release that it follows, and may be installed under llc's name.
        _ if text.starts_with("rllc") => "rllc itself".to_owned(),
        Some(version) if version.split('.').next() == Some(LLVM_RELEASE) => return Ok(program),
        Some(version) => format!("from LLVM {version}"),
        None => "another program".to_owned(),
    };
    Err(NoLlc::OtherProgram { program, found })
}
