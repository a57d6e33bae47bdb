//! Runs tests. Each starts in an empty folder of its own, which is kept only if the test fails.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use crate::discovery::Test;
use crate::error::Error;
use crate::routing::Routes;
use crate::script::{Context, Run, Script};
use crate::shell::{self, Shell, Status};
use crate::tools::Tools;

/// How much of a RUN line's output is reported, in bytes.
pub(crate) const OUTPUT_LIMIT: u64 = 1 << 16;

/// The feature that says that there is one.
const INSTALLED_LLC: &str = "llc-22";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The selection left the test out.
    Excluded,
    Unsupported,
    Pass,
    /// The test passed when it was run again.
    FlakyPass,
    ExpectedFailure,
    /// The test failed, and so it does with the reference llc.
    SharedFailure,
    /// The test could not be read.
    Unresolved,
    Timeout,
    Fail,
    UnexpectedPass,
    /// The run was interrupted, or ended early.
    Skipped,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Unresolved | Self::Timeout | Self::Fail | Self::UnexpectedPass)
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The reason for the verdict, for a person.
    pub output: String,
    pub elapsed: Duration,
    pub routes: Routes,
}

#[derive(Clone)]
pub struct Runner {
    pub tools: Tools,
    /// Features that every test has, besides those of its suite.
    pub features: Vec<String>,
    pub time_limit: Option<Duration>,
    /// How often to run a failing test again, unless it says so itself.
    pub retries: u32,
    /// Tests, by name or path in their suite, and whether they are expected to fail, whatever they
    /// say. The last entry for a test holds.
    pub expectations: Vec<(String, bool)>,
    /// The absolute path of the folder that holds the tests' own folders.
    pub output_folder: PathBuf,
    /// Once this is set, running tests are killed and the others skipped.
    pub interrupted: Arc<AtomicBool>,
}

impl Runner {
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(300);

    pub fn new(tools: Tools, output_folder: PathBuf) -> Self {
        Self {
            tools,
            features: vec![
                format!("system-{}", env::consts::OS.replace("macos", "darwin")),
                concat!("host=", env!("HOST_TRIPLE")).to_owned(),
            ],
            retries: 0,
            expectations: Vec::new(),
            time_limit: Some(Self::DEFAULT_TIME_LIMIT),
            output_folder,
            interrupted: Arc::default(),
        }
    }

    /// Does `work` for `jobs` tests at a time, and reports each result on the calling thread.
    pub fn in_parallel<'t, T: Send>(
        &self,
        tests: &'t [Test],
        jobs: NonZeroUsize,
        work: impl Fn(&Test) -> T + Sync,
        mut report: impl FnMut(&'t Test, T),
    ) {
        let next = AtomicUsize::new(0);
        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, jobs.get().min(tests.len())) {
                let (next, work) = (&next, &work);
                scope.spawn(move || {
                    while !self.is_interrupted()
                        && let Some(test) = tests.get(next.fetch_add(1, Ordering::Relaxed))
                        && sender.send((test, work(test))).is_ok()
                    {}
                });
            }
            results.iter().for_each(|(test, result)| report(test, result));
        });
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Whether `test` failed, or was interrupted, when it last ran.
    pub fn failed_last_time(&self, test: &Test) -> bool {
        self.scratch_folder(test).exists()
    }

    pub fn run(&self, test: &Test) -> Outcome {
        let (start, mut routes) = (Instant::now(), Routes::default());
        let judged = self.judge(test, &mut routes);
        let (verdict, output) =
            judged.unwrap_or_else(|error| (Verdict::Unresolved, format!("{error}\n")));
        Outcome { verdict, output, elapsed: start.elapsed(), routes }
    }

    fn judge(&self, test: &Test, routes: &mut Routes) -> Result<(Verdict, String), Error> {
        let scratch = self.scratch_folder(test);
        if scratch.exists() {
            fs::remove_dir_all(&scratch).map_err(Error::io(&scratch))?;
        }
        fs::create_dir_all(&scratch).map_err(Error::io(&scratch))?;
        let text = fs::read(&test.path).map_err(Error::io(&test.path))?;
        let script = self.script(test, &String::from_utf8_lossy(&text), &scratch)?;
        *routes = script.routes;
        let overridden = self.expectations.iter().rfind(|(name, _)| test.is_called(name));
        let expected_to_fail = overridden.map_or(script.expected_to_fail, |entry| entry.1);
        let (verdict, output) = match &script.unsupported {
            Some(reason) => (Verdict::Unsupported, format!("{reason}\n")),
            // IR is also what other tests read.
            None if script.runs.is_empty() && test.path.extension() == Some("ll".as_ref()) => {
                (Verdict::Unsupported, "it has no RUN line\n".to_owned())
            }
            None if script.runs.is_empty() => return Err(Error::file(&test.path, "no RUN line")),
            None => self.attempt(test, &script, &scratch).map_err(Error::io(&scratch))?,
        };
        let verdict = match verdict {
            Verdict::Pass | Verdict::FlakyPass if expected_to_fail => Verdict::UnexpectedPass,
            Verdict::Fail if expected_to_fail => Verdict::ExpectedFailure,
            verdict => verdict,
        };
        if !verdict.is_failure() && verdict != Verdict::Skipped {
            fs::remove_dir_all(&scratch).map_err(Error::io(&scratch))?;
        }
        Ok((verdict, output))
    }

    /// As in lit, a retry finds the files that earlier attempts left.
    fn attempt(
        &self,
        test: &Test,
        script: &Script,
        scratch: &Path,
    ) -> io::Result<(Verdict, String)> {
        let mut result = self.execute(test, &script.runs, scratch)?;
        for _ in 0..script.retries.unwrap_or(self.retries) {
            if result.0 != Verdict::Fail {
                break;
            }
            result = match self.execute(test, &script.runs, scratch)? {
                (Verdict::Pass, output) => (Verdict::FlakyPass, output),
                other => other,
            };
        }
        Ok(result)
    }

    fn execute(&self, test: &Test, runs: &[Run], scratch: &Path) -> io::Result<(Verdict, String)> {
        let mut shell = self.shell(scratch);
        let mut transcript = String::new();
        for run in runs {
            let command = shell.command_to_paste(&run.commands);
            let captured = tempfile::tempfile_in(scratch)?;
            let status = shell.run(&run.commands, &captured, &captured)?;
            let mut output = shell::read_captured(&captured, OUTPUT_LIMIT)?;
            if !output.is_empty() && !output.ends_with('\n') {
                output.push('\n');
            }
            let place = format!("{}:{}", test.path.display(), run.position.line);
            let (verdict, reason) = match status {
                Status::Success => {
                    transcript += &format!("{place}: passed\n  {command}\n{output}");
                    continue;
                }
                Status::Failure(reason) => (Verdict::Fail, reason),
                Status::TimedOut => (Verdict::Timeout, "the time limit was reached".to_owned()),
                Status::Interrupted => (Verdict::Skipped, "interrupted".to_owned()),
            };
            let folder = format!("The test began in {}", scratch.display());
            return Ok((verdict, format!("{place}: {reason}\n  {command}\n{output}{folder}\n")));
        }
        Ok((Verdict::Pass, transcript))
    }

    pub(crate) fn script(&self, test: &Test, text: &str, scratch: &Path) -> Result<Script, Error> {
        let config = &test.suite.config;
        let mut features: BTreeSet<_> =
            self.features.iter().chain(&config.features).map(String::as_str).collect();
        if !features.iter().any(|feature| feature.starts_with("target=")) {
            features.insert(concat!("target=", env!("HOST_TRIPLE")));
        }
        if self.tools.llc_is_rllc() && needs_asserts_only_for_rule_names(text) {
            features.insert("asserts");
        }
        if text.contains(INSTALLED_LLC) && self.tools.installed_llc().is_some() {
            features.insert(INSTALLED_LLC);
        }
        let context =
            Context { source: &test.path, scratch, features, substitutions: &config.substitutions };
        let mut script = Script::parse(text, &context).map_err(Error::syntax(&test.path))?;
        script.routes = self.tools.route(&mut script);
        Ok(script)
    }

    /// A shell in `folder`, whose time starts now.
    pub(crate) fn shell(&self, folder: &Path) -> Shell<'_> {
        let deadline = self.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Shell::new(&self.tools, folder, deadline, &self.interrupted)
    }

    fn scratch_folder(&self, test: &Test) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        test.path.hash(&mut hasher);
        self.output_folder.join(format!("{:016x}", hasher.finish()))
    }
}

/// llc takes the names of rules only if it was built with assertions, as it does `-debug` and
/// `-stats`. rllc always takes them.
fn needs_asserts_only_for_rule_names(text: &str) -> bool {
    let commands = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1));
    let options = commands.flat_map(str::split_whitespace).filter_map(rllc_cli::option_parts);
    let names: Vec<&str> = options.map(|(name, _)| name).collect();
    names.iter().any(|name| name.ends_with("-rule"))
        && !names.iter().any(|name| ["debug", "debug-only", "stats"].contains(name))
}
