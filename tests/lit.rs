//! Runs test/ through rlit's runner, and reports each file as a test.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Arc;

use anyhow::{Context, Result};
use libtest_mimic::{Arguments, Completion, Trial};
use rllc_lit::{Runner, Tools, Verdict};

fn main() -> Result<ExitCode> {
    let own_folder = Path::new(env!("CARGO_BIN_EXE_rlit")).parent().context("no folder")?;
    let tools = Tools::new(own_folder.to_owned());
    let mut runner = Runner::new(tools, Path::new(env!("CARGO_TARGET_TMPDIR")).join("rlit"));
    if Command::new("python3").arg("--version").output().is_ok() {
        runner.features.push("python".to_owned());
    }
    let runner = Arc::new(runner);
    let tests = rllc_lit::discover(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("test")])?;
    let trials = tests.into_iter().map(|test| {
        let runner = runner.clone();
        Trial::ignorable_test(test.path_in_suite().display().to_string(), move || {
            let outcome = runner.run(&test);
            match outcome.verdict {
                Verdict::Unsupported => Ok(Completion::ignored_with(outcome.output.trim_end())),
                verdict if verdict.is_failure() => {
                    Err(format!("{}: {}", verdict.code(), outcome.output).into())
                }
                _ => Ok(Completion::Completed),
            }
        })
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
