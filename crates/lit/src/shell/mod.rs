//! The shell of RUN lines: quotes, globs, pipes, redirections, `&&`, `||` and `;`. No variables.
//!
//! A pipeline fails if any of its commands does, and none of its processes outlives the deadline.

mod builtins;
mod invocation;
mod pipeline;
mod syntax;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use rllc_cli::shell_word as quote;

use crate::tools::Tools;
pub(crate) use invocation::Invocation;
pub use pipeline::Status;
pub use syntax::{Command, CommandList, Connector, Redirect, Stream, Word};

/// Changes to the inherited environment. `None` removes a variable.
type Environment = BTreeMap<String, Option<OsString>>;

/// Runs the commands of one test, which share a folder and an environment.
pub struct Shell<'a> {
    tools: &'a Tools,
    folder: PathBuf,
    environment: Environment,
    deadline: Option<Instant>,
    interrupted: &'a AtomicBool,
}

impl<'a> Shell<'a> {
    pub fn new(
        tools: &'a Tools,
        folder: &Path,
        deadline: Option<Instant>,
        interrupted: &'a AtomicBool,
    ) -> Self {
        let mut environment = Environment::from([("RFILECHECK_DIFF".into(), Some("1".into()))]);
        // lit's variables are for this run, and not for an rlit that a test starts.
        environment.extend(crate::VARIABLES.map(|(name, _)| (name.into(), None)));
        environment.extend(tools.search_path().map(|path| ("PATH".into(), Some(path))));
        Self { tools, folder: folder.to_owned(), environment, deadline, interrupted }
    }

    pub fn run(&mut self, list: &CommandList, stdout: &File, stderr: &File) -> io::Result<Status> {
        let mut status = Status::Success;
        for (connector, pipeline) in &list.pipelines {
            status = match (connector, &status) {
                (_, Status::TimedOut | Status::Interrupted) => break,
                (Connector::And, Status::Failure(_)) | (Connector::Or, Status::Success) => continue,
                _ => self.run_pipeline(pipeline, stdout, stderr)?,
            };
        }
        Ok(status)
    }

    /// `list` as a line for a POSIX shell, which knows neither the tools nor the built-in commands.
    pub fn command_to_paste(&self, list: &CommandList) -> String {
        let mut line = String::new();
        for (connector, pipeline) in &list.pipelines {
            line += match connector {
                _ if line.is_empty() => "",
                Connector::Always => "; ",
                Connector::And => " && ",
                Connector::Or => " || ",
            };
            let commands: Vec<_> = pipeline.iter().map(|command| self.spell(command)).collect();
            line += &commands.join(" | ");
        }
        line
    }

    fn spell(&self, command: &Command) -> String {
        let invocation = Invocation::new(self.expand_globs(&command.words));
        let mut words = Vec::new();
        if !invocation.environment.is_empty() {
            let removed = invocation.environment.iter().filter(|(_, value)| value.is_none());
            let set = invocation.environment.iter().filter_map(|(name, value)| {
                Some(quote(&format!("{name}={}", value.as_ref()?.display())))
            });
            words.push("env".to_owned());
            words.extend(removed.map(|(name, _)| format!("-u {}", quote(name))).chain(set));
        }
        words.push(match invocation.program.as_str() {
            "count" => r#"test "$(wc -l)" -eq"#.to_owned(),
            name => quote(&self.program_path(name).to_string_lossy()),
        });
        words.extend(invocation.arguments.iter().map(|argument| quote(argument)));
        let mut text = words.join(" ");
        if invocation.is_negated() {
            text = format!("(! {text})");
        } else if invocation.program == "count" {
            text = format!("({text})");
        }
        for redirect in &command.redirects {
            text += &format!(" {redirect}");
        }
        text
    }

    fn program_path(&self, name: &str) -> PathBuf {
        let is_path = name.contains('/');
        let unresolved = || if is_path { self.folder.join(name) } else { name.into() };
        self.tools.resolve(name).unwrap_or_else(unresolved)
    }

    /// A pattern that matches no file stands for itself.
    fn expand_globs(&self, words: &[Word]) -> Vec<String> {
        let mut expanded = Vec::new();
        for word in words {
            let count = expanded.len();
            if let Some(pattern) = &word.glob {
                let folder = glob::Pattern::escape(&self.folder.to_string_lossy());
                let paths = glob::glob(&Path::new(&folder).join(pattern).to_string_lossy());
                let base = if pattern.starts_with('/') { Path::new("") } else { &self.folder };
                expanded.extend(paths.into_iter().flatten().flatten().map(|path| {
                    path.strip_prefix(base).unwrap_or(&path).to_string_lossy().into_owned()
                }));
            }
            if expanded.len() == count {
                expanded.push(word.text.clone());
            }
        }
        expanded
    }
}

/// The first `limit` bytes that commands wrote to `file`, and a note if there are more.
pub(crate) fn read_captured(mut file: &File, limit: u64) -> io::Result<String> {
    let left_out = file.metadata()?.len().saturating_sub(limit);
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(0))?;
    file.take(limit).read_to_end(&mut bytes)?;
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if left_out > 0 {
        text += &format!("\n[{left_out} more bytes]\n");
    }
    Ok(text)
}
