//! Runs lit-style tests, or regenerates their checks.

mod options;

use std::collections::HashSet;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use indicatif::ProgressBar;
use rllc_cli::{write_atomically, write_stdout};
use rllc_lit::{Outcome, Routes, Runner, Test, Verdict, report, triage, update};

use options::Options;

fn main() -> ExitCode {
    match Options::from_environment().and_then(|options| run(&options)) {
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
    let discovered = rllc_lit::discover(&options.tests)?;
    ensure!(!discovered.is_empty(), "found no tests");
    let tests = options.select(&discovered, &runner)?;
    let succeeded = if options.show_tests {
        let names: String = tests.iter().map(|test| format!("  {}\n", test.name())).collect();
        write_stdout(format!("-- Available Tests --\n{names}").as_bytes())?;
        true
    } else if options.update_checks {
        update_tests(options, &runner, &tests)?
    } else {
        run_tests(options, &runner, &tests, &discovered)? || options.ignore_fail
    };
    ensure!(!runner.is_interrupted(), "interrupted");
    Ok(succeeded)
}

fn run_tests(options: &Options, runner: &Runner, tests: &[Test], all: &[Test]) -> Result<bool> {
    let start = Instant::now();
    let is_hidden = options.quiet || options.no_progress_bar;
    let progress =
        if is_hidden { ProgressBar::hidden() } else { ProgressBar::new(tests.len() as u64) };
    let not_run = |verdict| Outcome {
        verdict,
        output: String::new(),
        elapsed: Duration::ZERO,
        routes: Routes::default(),
    };
    let reference = options.reference_runner(runner)?;
    let failures = AtomicUsize::new(0);
    let run = |test: &Test| {
        if options.max_failures.is_some_and(|most| failures.load(Ordering::Relaxed) >= most.get())
            || options.max_time.is_some_and(|most| start.elapsed().as_secs() >= most)
        {
            return not_run(Verdict::Skipped);
        }
        let mut outcome = runner.run(test);
        if let Some(reference) = reference.as_ref().filter(|_| outcome.verdict == Verdict::Fail)
            && reference.run(test).verdict == Verdict::Fail
        {
            outcome.verdict = Verdict::SharedFailure;
        }
        failures.fetch_add(outcome.verdict.is_failure().into(), Ordering::Relaxed);
        outcome
    };
    let mut results = Vec::new();
    let mut printed = Ok(());
    runner.in_parallel(tests, options.jobs(), run, |test, outcome| {
        let is_failure = outcome.verdict.is_failure();
        let is_explained = options.show_all || is_failure && (options.verbose || !options.quiet);
        let lists_all = options.verbose && !options.succinct && !options.quiet;
        if printed.is_ok() && (is_explained || is_failure || lists_all) {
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
    let shown = options.shown_verdicts();
    if shown.contains(&Verdict::Excluded) {
        let selected: HashSet<_> = tests.iter().map(|test| &test.path).collect();
        let excluded = all.iter().filter(|test| !selected.contains(&test.path));
        results.extend(excluded.map(|test| (test, not_run(Verdict::Excluded))));
    }
    results.sort_by_key(|(test, _)| (&test.suite.name, &test.path));
    if options.time_tests {
        write_stdout(report::slowest(&results).as_bytes())?;
    }
    write_stdout(
        report::summary(&results, &shown, (!options.quiet).then_some(elapsed)).as_bytes(),
    )?;
    if !options.quiet {
        write_stdout(triage::by_cause(&results).as_bytes())?;
    }
    if let Some(path) = &options.output {
        write(path, report::json(&results, elapsed).as_bytes())?;
    }
    if let Some(path) = &options.xunit_xml_output {
        write(path, &report::xunit(&results, elapsed)?)?;
    }
    Ok(!results.iter().any(|(_, outcome)| outcome.verdict.is_failure()))
}

fn update_tests(options: &Options, runner: &Runner, tests: &[Test]) -> Result<bool> {
    let style = update::Style {
        fixed_stack: options.print_fixed_stack,
        filters: options.line_filters.clone(),
    };
    let settings = update::Options { style, only_generated: options.update_only };
    let finish = |test: &Test, update: update::Update| {
        for warning in &update.warnings {
            complain(format_args!("warning: {}: {warning}", test.path.display()));
        }
        ensure!(
            fs::read(&test.path).is_ok_and(|now| now == update.old.as_bytes()),
            "{}: it was edited while its RUN lines ran, and is left as it is: update it again",
            test.path.display()
        );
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
    let regenerate = |test: &Test| update::regenerate(runner, test, &settings);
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
