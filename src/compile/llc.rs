//! Runs the installed llc. Text goes through pipes, so there is no temporary file.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};

use anyhow::{Context, Result};
use rllc_cli::LLVM_RELEASE;

/// llc has failed, and has said why.
#[derive(Debug, thiserror::Error)]
#[error("{messages}rllc: error: {} failed to {job} ({status})", program.display())]
pub struct LlcFailure {
    program: PathBuf,
    job: &'static str,
    messages: String,
    status: ExitStatus,
}

impl LlcFailure {
    pub fn is_crash(&self) -> bool {
        self.status.code().is_none()
    }
}

/// What llc reads.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    File(&'a Path),
    Bytes(&'a [u8]),
}

pub struct Llc {
    program: PathBuf,
    /// Given in every run.
    flags: Vec<String>,
    prints_commands: bool,
}

impl Llc {
    /// `need` says what it is needed for.
    pub fn find(named: Option<&Path>, need: &str) -> Result<Llc> {
        let program = rllc_cli::find_llc(named).with_context(|| {
            format!("{need} needs an installed llc {LLVM_RELEASE}, which -llc=PROGRAM can name")
        })?;
        Ok(Llc { program, flags: Vec::new(), prints_commands: false })
    }

    pub fn with_flags(self, flags: Vec<String>, prints_commands: bool) -> Llc {
        Llc { flags, prints_commands, ..self }
    }

    /// Its output. Its messages go to `log`, and `job` completes "llc failed to".
    pub fn run(
        &self,
        job: &'static str,
        flags: &[&str],
        feed: Feed<'_>,
        log: &mut dyn Write,
    ) -> Result<Vec<u8>> {
        let Output { status, stdout, stderr } = self.output(flags, feed)?;
        if !status.success() {
            let messages = String::from_utf8_lossy(&stderr).into_owned();
            return Err(LlcFailure { program: self.program.clone(), job, messages, status }.into());
        }
        rllc_cli::ignore_closed_pipe(log.write_all(&stderr))?;
        Ok(stdout)
    }

    pub fn output(&self, flags: &[&str], feed: Feed<'_>) -> Result<Output> {
        let flags = self.flags.iter().map(String::as_str).chain(flags.iter().copied());
        let mut words: Vec<OsString> = flags.chain(["-o", "-", "--"]).map(OsString::from).collect();
        let bytes = match feed {
            Feed::File(path) => {
                words.push(path.into());
                &[]
            }
            Feed::Bytes(bytes) => {
                words.push("-".into());
                bytes
            }
        };
        if self.prints_commands {
            let line =
                [self.program.as_os_str()].into_iter().chain(words.iter().map(|word| &**word));
            let line: Vec<_> =
                line.map(|word| rllc_cli::shell_word(&word.to_string_lossy())).collect();
            _ = writeln!(io::stderr(), "{}", line.join(" "));
        }
        let cannot_run = || format!("cannot run '{}'", self.program.display());
        let mut command = Command::new(&self.program);
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().with_context(cannot_run)?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // If llc stops reading, its status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(bytes)));
            child.wait_with_output().with_context(cannot_run)
        })
    }
}
