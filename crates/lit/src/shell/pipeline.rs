//! Runs one pipeline. Its processes form a group, so that one signal ends them and their children.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, ExitStatus};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{Command, Invocation, Redirect, Shell, Stream, builtins};

/// How soon a deadline or an interruption is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Debug, PartialEq)]
pub enum Status {
    Success,
    /// Says which commands failed, and how.
    Failure(String),
    TimedOut,
    Interrupted,
}

struct Streams {
    stdin: File,
    stdout: File,
    stderr: File,
}

impl Streams {
    fn output(&mut self, stream: Stream) -> &mut File {
        match stream {
            Stream::Stdout => &mut self.stdout,
            Stream::Stderr => &mut self.stderr,
        }
    }
}

/// A command that has been started.
enum Stage {
    Process(Child),
    Builtin(builtins::Job, Streams),
}

impl Stage {
    fn finish(self) -> io::Result<ExitStatus> {
        match self {
            Self::Process(mut child) => child.wait(),
            Self::Builtin(job, mut streams) => match job(streams.stdin) {
                Ok(()) => Ok(ExitStatus::default()),
                Err(error) => {
                    writeln!(streams.stderr, "{error}")?;
                    // A wait status holds the exit code in its second byte.
                    Ok(ExitStatus::from_raw(1 << 8))
                }
            },
        }
    }
}

/// A command's place in its pipeline, and why it failed, if it did.
type Ending = (usize, Option<String>);

impl Shell<'_> {
    pub(super) fn run_pipeline(
        &mut self,
        commands: &[Command],
        stdout: &File,
        stderr: &File,
    ) -> io::Result<Status> {
        let mut stages = Vec::new();
        let mut group = None;
        let mut next_stdin = None;
        for (index, command) in commands.iter().enumerate() {
            let stdin = next_stdin.take().map_or_else(|| File::open("/dev/null"), Ok)?;
            let stdout = if index + 1 == commands.len() {
                stdout.try_clone()?
            } else {
                let (reader, writer) = io::pipe()?;
                next_stdin = Some(OwnedFd::from(reader).into());
                OwnedFd::from(writer).into()
            };
            let invocation = Invocation::new(self.expand_globs(&command.words));
            let stage = self
                .redirect(Streams { stdin, stdout, stderr: stderr.try_clone()? }, command)
                .and_then(|streams| self.start(&invocation, streams, &mut group));
            stages.push((invocation, stage));
        }
        // Wait only after all have started: the process group ceases to exist with its last
        // process.
        let (sender, endings) = mpsc::channel();
        for (index, (invocation, stage)) in stages.into_iter().enumerate() {
            let sender = sender.clone();
            thread::spawn(move || {
                let complaint = match stage.and_then(Stage::finish) {
                    Ok(status) => invocation.complaint(status),
                    Err(error) => Some(error.to_string()),
                };
                // Nobody listens once the pipeline has been killed.
                sender.send((index, complaint)).ok();
            });
        }
        drop(sender);
        let status = self.wait(&endings);
        if let (Status::TimedOut | Status::Interrupted, Some(group)) = (&status, group) {
            // This fails only if the group has just ended by itself.
            kill_process_group(group, Signal::KILL).ok();
        }
        Ok(status)
    }

    fn wait(&self, endings: &Receiver<Ending>) -> Status {
        let mut ended = Vec::new();
        loop {
            if self.interrupted.load(Ordering::Relaxed) {
                return Status::Interrupted;
            }
            match endings.recv_timeout(POLL_INTERVAL) {
                Ok(ending) => ended.push(ending),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Status::TimedOut;
            }
        }
        ended.sort();
        let complaints: Vec<_> = ended.into_iter().filter_map(|(_, complaint)| complaint).collect();
        if complaints.is_empty() { Status::Success } else { Status::Failure(complaints.join("; ")) }
    }

    fn redirect(&self, mut streams: Streams, command: &Command) -> io::Result<Streams> {
        for redirect in &command.redirects {
            match *redirect {
                Redirect::Read(ref path) => {
                    streams.stdin = File::open(self.folder.join(path)).map_err(about(path))?;
                }
                Redirect::Write { stream, ref path, append } => {
                    let mut options = File::options();
                    options.write(true).create(true).append(append).truncate(!append);
                    let file = options.open(self.folder.join(path)).map_err(about(path))?;
                    *streams.output(stream) = file;
                }
                Redirect::Join { stream, target } => {
                    *streams.output(stream) = streams.output(target).try_clone()?;
                }
            }
        }
        Ok(streams)
    }

    fn start(
        &mut self,
        invocation: &Invocation,
        streams: Streams,
        group: &mut Option<Pid>,
    ) -> io::Result<Stage> {
        if let Some(job) = self.builtin(invocation).map_err(about(&invocation.program))? {
            return Ok(Stage::Builtin(job, streams));
        }
        let program = self.program_path(&invocation.program);
        let mut process = process::Command::new(&program);
        for (name, value) in self.environment.iter().chain(&invocation.environment) {
            match value {
                Some(value) => process.env(name, value),
                None => process.env_remove(name),
            };
        }
        process.args(&invocation.arguments).current_dir(&self.folder);
        process.stdin(streams.stdin).stdout(streams.stdout).stderr(streams.stderr);
        process.process_group(Pid::as_raw(*group));
        let child = process.spawn().map_err(about(&format!("cannot run {}", program.display())))?;
        group.get_or_insert(Pid::from_child(&child));
        Ok(Stage::Process(child))
    }
}

fn about(subject: &str) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{subject}: {error}"))
}
