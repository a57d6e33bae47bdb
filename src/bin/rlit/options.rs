//! rlit's command line, which is lit's.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, ValueEnum};
use regex_lite::{Regex, RegexBuilder};
use rllc_cli::Shell;
use rllc_lit::update::Filter;
use rllc_lit::{Runner, Test, Tools, VARIABLES, Verdict};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// The features by which LLVM's tests ask for rllc's targets.
const TARGET_FEATURES: [&str; 3] =
    ["aarch64-registered-target", "amdgpu-registered-target", "riscv-registered-target"];

/// Runs lit-style tests, or regenerates their checks.
///
/// Exits with 1 if a test fails, and with 2 if the tests could not be run. The options in LIT_OPTS
/// are appended to the command line.
#[derive(Parser)]
#[command(name = "rlit", version, args_override_self = true)]
pub struct Options {
    /// Test files, and folders to search for tests
    #[arg(value_name = "PATH", required_unless_present = "completions")]
    pub tests: Vec<PathBuf>,
    /// Print a completion script
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<Shell>,

    /// Run only the tests whose name matches, in any case; when files are updated, as --filter-lines
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    pub filter: Vec<Regex>,
    /// Leave out the tests whose name matches; when files are updated, as --filter-out-lines
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    pub filter_out: Vec<Regex>,
    /// Run only the tests that failed when they last ran
    #[arg(long, help_heading = "Selection")]
    pub filter_failed: bool,
    /// Split the tests into this many shards
    #[arg(long, value_name = "M", requires = "run_shard", help_heading = "Selection")]
    pub num_shards: Option<NonZeroUsize>,
    /// Run this shard, from 1 to M
    #[arg(long, value_name = "N", requires = "num_shards", help_heading = "Selection")]
    pub run_shard: Option<NonZeroUsize>,
    /// The order in which tests start
    #[arg(long, default_value = "lexical", help_heading = "Selection")]
    pub order: Order,
    /// The same as --order=random
    #[arg(long, help_heading = "Selection")]
    pub shuffle: bool,
    /// Run only the first N tests
    #[arg(long, value_name = "N", help_heading = "Selection")]
    pub max_tests: Option<NonZeroUsize>,
    /// Succeed even if the filters leave no test
    #[arg(long, help_heading = "Selection")]
    pub allow_empty_runs: bool,
    /// List the selected tests instead of running them
    #[arg(long, help_heading = "Selection")]
    pub show_tests: bool,

    /// Look here first for the programs in RUN lines
    #[arg(long, value_name = "DIR", help_heading = "Execution")]
    pub path: Vec<PathBuf>,
    /// The program that `llc` and `rllc` in RUN lines mean
    #[arg(long, value_name = "PROGRAM", help_heading = "Execution")]
    pub llc_binary: Option<PathBuf>,
    /// Run each failing test again with this llc, and count it as a failure only if that passes
    #[arg(
        long,
        value_name = "PROGRAM",
        conflicts_with = "update_checks",
        help_heading = "Execution"
    )]
    reference_llc: Option<PathBuf>,
    /// Add a feature for REQUIRES, UNSUPPORTED and XFAIL
    #[arg(long, value_name = "NAME", help_heading = "Execution")]
    pub feature: Vec<String>,
    /// How many tests run at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", alias = "threads", help_heading = "Execution")]
    pub workers: Option<NonZeroUsize>,
    /// The time limit of one test, or 0 for none
    #[arg(long, value_name = "SECONDS", help_heading = "Execution")]
    #[arg(default_value_t = Runner::DEFAULT_TIME_LIMIT.as_secs())]
    pub timeout: u64,
    /// Start no more tests once this many have failed
    #[arg(long, value_name = "N", help_heading = "Execution")]
    pub max_failures: Option<NonZeroUsize>,
    /// Start no more tests after this long
    #[arg(long, value_name = "SECONDS", help_heading = "Execution")]
    pub max_time: Option<u64>,
    /// Run a failing test again up to N times, unless it has ALLOW_RETRIES
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Execution")]
    pub max_retries_per_test: u32,
    /// Expect these tests to fail; `;` separates their names or paths in the suite
    #[arg(long, value_name = "LIST", value_delimiter = ';', help_heading = "Execution")]
    pub xfail: Vec<String>,
    /// Expect these tests to pass, whatever they or --xfail say
    #[arg(long, value_name = "LIST", value_delimiter = ';', help_heading = "Execution")]
    pub xfail_not: Vec<String>,
    /// Exit with 0 even if tests fail
    #[arg(long, help_heading = "Execution")]
    pub ignore_fail: bool,
    /// Where tests keep their temporary files [default: ~/.cache/rlit]
    #[arg(long, value_name = "DIR", help_heading = "Execution")]
    pub output_dir: Option<PathBuf>,

    /// List every test, not only those that fail
    #[arg(short, long, alias = "echo-all-commands", help_heading = "Reports")]
    pub verbose: bool,
    /// List every test with its commands and their output
    #[arg(short = 'a', long, help_heading = "Reports")]
    pub show_all: bool,
    /// List only the tests that fail, even with -v
    #[arg(short, long, help_heading = "Reports")]
    pub succinct: bool,
    /// Print only the names of the tests that fail; with -v, their output too
    #[arg(short, long, help_heading = "Reports")]
    pub quiet: bool,
    /// Show no progress bar on a terminal
    #[arg(long, help_heading = "Reports")]
    pub no_progress_bar: bool,
    /// List the slowest tests
    #[arg(long, help_heading = "Reports")]
    pub time_tests: bool,
    /// Name the tests that the selection left out
    #[arg(long, help_heading = "Reports")]
    show_excluded: bool,
    /// Name the tests that were not started or were interrupted
    #[arg(long, help_heading = "Reports")]
    show_skipped: bool,
    /// Name the tests that are unsupported
    #[arg(long, help_heading = "Reports")]
    show_unsupported: bool,
    /// Name the tests that passed
    #[arg(long, help_heading = "Reports")]
    show_pass: bool,
    /// Name the tests that passed when run again
    #[arg(long, help_heading = "Reports")]
    show_flakypass: bool,
    /// Name the tests that failed as expected
    #[arg(long, help_heading = "Reports")]
    show_xfail: bool,
    /// Name the tests that passed unexpectedly, as rlit always does
    #[arg(long, help_heading = "Reports")]
    show_xpass: bool,
    /// Write the results as JSON
    #[arg(short, long, value_name = "FILE", help_heading = "Reports")]
    pub output: Option<PathBuf>,
    /// Write the results as xUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    pub xunit_xml_output: Option<PathBuf>,

    /// Regenerate the checks of tests instead of running them
    #[arg(long, conflicts_with_all = ["output", "xunit_xml_output"], help_heading = "Updating")]
    pub update_checks: bool,
    /// Update only the tests whose checks were generated
    #[arg(short, long, requires = "update_checks", help_heading = "Updating")]
    pub update_only: bool,
    /// Check fixed stack objects too
    #[arg(long, requires = "update_checks", help_heading = "Updating")]
    pub print_fixed_stack: bool,
    /// Check only the lines that match
    #[arg(long, value_name = "REGEX", requires = "update_checks", help_heading = "Updating")]
    filter_lines: Vec<Regex>,
    /// Do not check the lines that match
    #[arg(long, value_name = "REGEX", requires = "update_checks", help_heading = "Updating")]
    filter_out_lines: Vec<Regex>,
    /// The filters of lines, in the order in which they were given.
    #[arg(skip)]
    pub line_filters: Vec<Filter>,
    /// Write nothing: print what would change, and exit with 1 if anything would
    #[arg(long, requires = "update_checks", help_heading = "Updating")]
    pub diff: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Order {
    /// As given, and by name within a folder
    Lexical,
    Random,
    /// Those that failed last time first
    Smart,
}

/// A bare name is left to `PATH`.
fn program_path(program: &Path) -> std::io::Result<PathBuf> {
    if program.parent() == Some(Path::new("")) {
        Ok(program.into())
    } else {
        path::absolute(program)
    }
}

impl Options {
    /// Exits on a mistake in the options. An update, which rewrites files, ignores lit's variables.
    pub fn from_environment() -> Result<Self> {
        let mut words: Vec<OsString> = env::args_os().collect();
        let is_update = words.iter().any(|word| word == "--update-checks");
        for (name, option) in VARIABLES.into_iter().filter(|_| !is_update) {
            let Some(value) = env::var(name).ok().filter(|value| !value.is_empty()) else {
                continue;
            };
            if let Some(option) = option {
                words.insert(1, format!("--{option}={value}").into());
            } else {
                let more = shlex::split(&value).context("LIT_OPTS: a quote is not closed")?;
                let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
                words.splice(end..end, more.into_iter().map(OsString::from));
            }
        }
        let matches = Self::command().get_matches_from(words);
        let mut options = Self::from_arg_matches(&matches)?;
        options.collect_line_filters(&matches);
        Ok(options)
    }

    /// `--filter` selects lines in LLVM's update script, but tests in lit. When updating files that
    /// are named one by one, it is taken in the first sense.
    fn collect_line_filters(&mut self, matches: &ArgMatches) {
        let mut sources = vec![("filter_lines", true), ("filter_out_lines", false)];
        if self.update_checks && !self.tests.iter().any(|path| path.is_dir()) {
            sources.extend([("filter", true), ("filter_out", false)]);
            (self.filter, self.filter_out) = Default::default();
        }
        let mut given = Vec::new();
        for (name, keeps) in sources {
            let regexes = matches.get_many::<Regex>(name).into_iter().flatten().cloned();
            let places = matches.indices_of(name).into_iter().flatten();
            given.extend(places.zip(regexes.map(|regex| Filter { regex, keeps })));
        }
        given.sort_by_key(|(place, _)| *place);
        self.line_filters = given.into_iter().map(|(_, filter)| filter).collect();
    }

    /// The verdicts whose tests the summary names, besides failures.
    pub fn shown_verdicts(&self) -> Vec<Verdict> {
        let switches = [
            (self.show_excluded, Verdict::Excluded),
            (self.show_skipped, Verdict::Skipped),
            (self.show_unsupported, Verdict::Unsupported),
            (self.show_pass, Verdict::Pass),
            (self.show_flakypass, Verdict::FlakyPass),
            (self.show_xfail, Verdict::ExpectedFailure),
            (self.show_xpass, Verdict::UnexpectedPass),
        ];
        switches.into_iter().filter_map(|(is_set, verdict)| is_set.then_some(verdict)).collect()
    }

    pub fn runner(&self) -> Result<Runner> {
        let folders = self.path.iter().map(|folder| {
            ensure!(folder.is_dir(), "--path {}: no such folder", folder.display());
            Ok(path::absolute(folder)?)
        });
        let own_folder = env::current_exe()?.parent().context("rlit is in no folder")?.to_owned();
        let mut tools = Tools::new(own_folder);
        tools.folders = folders.collect::<Result<_>>()?;
        tools.llc = self.llc_binary.as_deref().map(program_path).transpose()?;
        tools.is_own_pass = Some(rllc::internal::is_own_pass);
        let cache = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty());
        let cache = cache.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
        let output_folder = self.output_dir.clone().or_else(|| Some(cache?.join("rlit")));
        let output_folder = output_folder.context("there is no home folder: give --output-dir")?;

        let mut runner = Runner::new(tools, path::absolute(output_folder)?);
        runner.time_limit = (self.timeout > 0).then(|| Duration::from_secs(self.timeout));
        runner.retries = self.max_retries_per_test;
        for (names, fails) in [(&self.xfail, true), (&self.xfail_not, false)] {
            runner.expectations.extend(names.iter().map(|name| (name.clone(), fails)));
        }
        runner.features.extend(self.feature.iter().cloned());
        if runner.tools.llc_is_rllc() {
            runner.features.extend(TARGET_FEATURES.map(String::from));
        }
        // Tests run in process groups of their own, which the terminal's signals do not reach.
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, runner.interrupted.clone())?;
        }
        Ok(runner)
    }

    /// `runner`, but with the reference llc, and keeping apart what its tests leave.
    pub fn reference_runner(&self, runner: &Runner) -> Result<Option<Runner>> {
        let Some(llc) = &self.reference_llc else { return Ok(None) };
        // One that cannot run would excuse every failure.
        let runs = Command::new(llc).arg("--version").output().is_ok_and(|at| at.status.success());
        ensure!(runs, "--reference-llc: cannot run '{}'", llc.display());
        let mut reference = runner.clone();
        reference.tools.llc = Some(program_path(llc)?);
        reference.output_folder.push("reference");
        Ok(Some(reference))
    }

    /// Those of the discovered tests that are to run, in order.
    pub fn select(&self, discovered: &[Test], runner: &Runner) -> Result<Vec<Test>> {
        let [wanted, unwanted] = [&self.filter, &self.filter_out].map(|given| {
            let last = given.last().map(Regex::as_str);
            last.map(|regex| RegexBuilder::new(regex).case_insensitive(true).build()).transpose()
        });
        let (wanted, unwanted) = (wanted?, unwanted?);
        let mut tests = discovered.to_vec();
        tests.retain(|test| {
            let matches = |regex: &Regex| regex.is_match(&test.name());
            wanted.as_ref().is_none_or(matches) && !unwanted.as_ref().is_some_and(matches)
        });
        ensure!(self.allow_empty_runs || !tests.is_empty(), "no test passes the filter");
        if let (Some(count), Some(shard)) = (self.num_shards, self.run_shard) {
            ensure!(shard <= count, "--run-shard must be between 1 and {count}");
            tests = tests.into_iter().skip(shard.get() - 1).step_by(count.get()).collect();
        }
        tests.retain(|test| !self.filter_failed || runner.failed_last_time(test));
        match if self.shuffle { Order::Random } else { self.order } {
            Order::Lexical => {}
            Order::Random => fastrand::shuffle(&mut tests),
            Order::Smart => tests.sort_by_cached_key(|test| !runner.failed_last_time(test)),
        }
        tests.truncate(self.max_tests.map_or(usize::MAX, usize::from));
        Ok(tests)
    }

    pub fn jobs(&self) -> NonZeroUsize {
        self.workers.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}
