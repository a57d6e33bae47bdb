//! Runs lit-style tests, or regenerates their checks.

use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};
use indicatif::ProgressBar;
use regex_lite::Regex;
use rllc_cli::{Shell, write_atomically, write_stdout};
use rllc_lit::{Runner, Test, Tools, report, update};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// The features by which LLVM's tests ask for rllc's targets.
const TARGET_FEATURES: [&str; 3] =
    ["aarch64-registered-target", "amdgpu-registered-target", "riscv-registered-target"];

/// Runs lit-style tests, or regenerates their checks.
///
/// Exits with 1 if a test fails, and with 2 if the tests could not be run.
#[derive(Parser)]
#[command(name = "rlit", version)]
struct Options {
    /// Test files, and folders to search for tests
    #[arg(value_name = "PATH", required_unless_present = "completions")]
    tests: Vec<PathBuf>,
    /// Print a completion script
    #[arg(long, value_name = "SHELL")]
    completions: Option<Shell>,

    /// Run only the tests whose name matches
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    filter: Option<Regex>,
    /// Leave out the tests whose name matches
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    filter_out: Option<Regex>,
    /// Run only the tests that failed when they last ran
    #[arg(long, help_heading = "Selection")]
    filter_failed: bool,
    /// Deal the tests into this many shards
    #[arg(long, value_name = "M", requires = "run_shard", help_heading = "Selection")]
    num_shards: Option<NonZeroUsize>,
    /// Run this shard, from 1 to M
    #[arg(long, value_name = "N", requires = "num_shards", help_heading = "Selection")]
    run_shard: Option<NonZeroUsize>,

    /// Look here first for the programs in RUN lines
    #[arg(long, value_name = "DIR", help_heading = "Execution")]
    path: Vec<PathBuf>,
    /// The program that `llc` and `rllc` in RUN lines mean
    #[arg(long, value_name = "PROGRAM", help_heading = "Execution")]
    llc_binary: Option<PathBuf>,
    /// Add a feature for REQUIRES, UNSUPPORTED and XFAIL
    #[arg(long, value_name = "NAME", help_heading = "Execution")]
    feature: Vec<String>,
    /// How many tests run at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", alias = "threads", help_heading = "Execution")]
    workers: Option<NonZeroUsize>,
    /// The time limit of one test, or 0 for none
    #[arg(long, value_name = "SECONDS", help_heading = "Execution")]
    #[arg(default_value_t = Runner::DEFAULT_TIME_LIMIT.as_secs())]
    timeout: u64,
    /// Where tests keep their temporary files [default: ~/.cache/rlit]
    #[arg(long, value_name = "DIR", help_heading = "Execution")]
    output_dir: Option<PathBuf>,

    /// List every test, not only those that fail
    #[arg(short, long, help_heading = "Reports")]
    verbose: bool,
    /// List every test with its commands and their output
    #[arg(short = 'a', long, help_heading = "Reports")]
    show_all: bool,
    /// List only the tests that fail, even with -v
    #[arg(short, long, help_heading = "Reports")]
    succinct: bool,
    /// Write the results as JSON
    #[arg(short, long, value_name = "FILE", help_heading = "Reports")]
    output: Option<PathBuf>,
    /// Write the results as xUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    xunit_xml_output: Option<PathBuf>,

    /// Regenerate the checks of MIR tests instead of running them
    #[arg(long, conflicts_with_all = ["output", "xunit_xml_output"], help_heading = "Updating")]
    update_checks: bool,
    /// Update only the tests whose checks were generated
    #[arg(short, long, requires = "update_checks", help_heading = "Updating")]
    update_only: bool,
    /// Check fixed stack objects too
    #[arg(long, requires = "update_checks", help_heading = "Updating")]
    print_fixed_stack: bool,
    /// Write nothing: print what would change, and exit with 1 if anything would
    #[arg(long, requires = "update_checks", help_heading = "Updating")]
    diff: bool,
}

impl Options {
    fn runner(&self) -> Result<Runner> {
        let folders = self.path.iter().map(|folder| {
            ensure!(folder.is_dir(), "--path {}: no such folder", folder.display());
            Ok(path::absolute(folder)?)
        });
        // A bare name is left to `PATH`.
        let llc = self.llc_binary.clone().map(|llc| {
            if llc.parent() == Some(Path::new("")) { Ok(llc) } else { path::absolute(llc) }
        });
        let tools = Tools {
            folders: folders.collect::<Result<_>>()?,
            own_folder: env::current_exe()?.parent().context("rlit is in no folder")?.to_owned(),
            llc: llc.transpose()?,
        };
        let cache = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty());
        let cache = cache.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
        let output_folder = self.output_dir.clone().or_else(|| Some(cache?.join("rlit")));
        let output_folder = output_folder.context("there is no home folder: give --output-dir")?;

        let mut runner = Runner::new(tools, path::absolute(output_folder)?);
        runner.time_limit = (self.timeout > 0).then(|| Duration::from_secs(self.timeout));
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

    fn select(&self, runner: &Runner) -> Result<Vec<Test>> {
        let mut tests = rllc_lit::discover(&self.tests)?;
        ensure!(!tests.is_empty(), "found no tests");
        tests.retain(|test| {
            let matches = |regex: &Regex| regex.is_match(&test.name());
            self.filter.as_ref().is_none_or(matches)
                && !self.filter_out.as_ref().is_some_and(matches)
        });
        ensure!(!tests.is_empty(), "no test passes the filter");
        if let (Some(count), Some(shard)) = (self.num_shards, self.run_shard) {
            ensure!(shard <= count, "--run-shard must be between 1 and {count}");
            tests = tests.into_iter().skip(shard.get() - 1).step_by(count.get()).collect();
        }
        tests.retain(|test| !self.filter_failed || runner.failed_last_time(test));
        Ok(tests)
    }

    fn jobs(&self) -> NonZeroUsize {
        self.workers.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            complain(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Returns whether all went well.
fn run(options: &Options) -> Result<bool> {
    if let Some(shell) = options.completions {
        rllc_cli::print_completions(shell, Options::command())?;
        return Ok(true);
    }
    let runner = options.runner()?;
    let tests = options.select(&runner)?;
    let action = if options.update_checks { update_tests } else { run_tests };
    let succeeded = action(options, &runner, &tests)?;
    ensure!(!runner.is_interrupted(), "interrupted");
    Ok(succeeded)
}

fn run_tests(options: &Options, runner: &Runner, tests: &[Test]) -> Result<bool> {
    let start = Instant::now();
    let progress = ProgressBar::new(tests.len() as u64);
    let mut results = Vec::new();
    let mut printed = Ok(());
    let run = |test: &Test| runner.run(test);
    runner.in_parallel(tests, options.jobs(), run, |test, outcome| {
        let is_explained = outcome.verdict.is_failure() || options.show_all;
        if printed.is_ok() && (is_explained || options.verbose && !options.succinct) {
            let details = if is_explained { &outcome.output } else { "" };
            let text = format!("{}: {}\n{details}", outcome.verdict.code(), test.name());
            printed = progress.suspend(|| write_stdout(text.as_bytes()));
        }
        progress.inc(1);
        results.push((test, outcome));
    });
    progress.finish_and_clear();
    printed?;

    let elapsed = start.elapsed();
    results.sort_by_key(|(test, _)| (&test.suite.name, &test.path));
    write_stdout(report::summary(&results, elapsed).as_bytes())?;
    if let Some(path) = &options.output {
        write(path, report::json(&results, elapsed).as_bytes())?;
    }
    if let Some(path) = &options.xunit_xml_output {
        write(path, &report::xunit(&results, elapsed)?)?;
    }
    Ok(!results.iter().any(|(_, outcome)| outcome.verdict.is_failure()))
}

fn update_tests(options: &Options, runner: &Runner, tests: &[Test]) -> Result<bool> {
    let settings = update::Options {
        print_fixed_stack: options.print_fixed_stack,
        only_generated: options.update_only,
    };
    let finish = |test: &Test, update: update::Update| {
        for warning in &update.warnings {
            complain(format_args!("warning: {}: {warning}", test.path.display()));
        }
        if update.new == update.old {
            return Ok(true);
        }
        if options.diff {
            write_stdout(update.diff(&test.path).as_bytes())?;
        } else {
            write(&test.path, update.new.as_bytes())?;
            write_stdout(format!("updated {}\n", test.path.display()).as_bytes())?;
        }
        anyhow::Ok(!options.diff)
    };
    let mut succeeded = true;
    let regenerate = |test: &Test| update::regenerate(runner, test, settings);
    runner.in_parallel(tests, options.jobs(), regenerate, |test, update| {
        let result = update.map_err(Into::into).and_then(|update| finish(test, update));
        succeeded &=
            result.inspect_err(|e| complain(format_args!("error: {e:#}"))).unwrap_or(false);
    });
    Ok(succeeded)
}

fn write(path: &Path, contents: &[u8]) -> Result<()> {
    write_atomically(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Unlike `eprintln!`, this does not panic if standard error is closed.
fn complain(message: std::fmt::Arguments) {
    io::Write::write_fmt(&mut io::stderr(), format_args!("rlit: {message}\n")).ok();
}
