//! `-rule-effect`: what added or disabled rules do to the code of a folder of programs.

mod report;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rllc::internal::{Error, Input, RunOptions, in_order};
use rllc_passes::Options;
use rllc_passes::rules::Observer;
use walkdir::WalkDir;

use crate::arguments::Arguments;
use crate::compile::{self, Llc};
use crate::session::{warn, write_output};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Size {
    instructions: u64,
    /// Zero where the run ends in MIR.
    bytes: u64,
}

/// One file, compiled in one way.
#[derive(Default)]
struct Measure {
    /// By pass and rule.
    firings: BTreeMap<(&'static str, String), u64>,
    functions: BTreeMap<String, Size>,
}

/// A file, as compiled by default and with the changed rules.
struct Comparison {
    path: PathBuf,
    sides: [Measure; 2],
    /// About functions that SelectionDAG compiles, on which no rule has an effect.
    warnings: BTreeSet<String>,
}

struct Survey<'a> {
    arguments: &'a Arguments,
    llc: Option<Llc>,
    makes_code: bool,
}

fn programs(root: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let path = entry.with_context(|| format!("cannot read '{}'", root.display()))?.into_path();
        let is_program =
            ["mir", "ll", "bc"].iter().any(|own| path.extension() == Some(own.as_ref()));
        found.extend((is_program && path.is_file()).then_some(path));
    }
    ensure!(!found.is_empty(), "'{}' has no .mir, .ll or .bc file", root.display());
    Ok(found)
}

pub fn run(arguments: &Arguments, format: Format) -> Result<()> {
    ensure!(
        arguments.changes_rules(),
        "-rule-effect needs a change to measure: -rules or -disable-rule"
    );
    let paths = programs(&arguments.input)?;
    let makes_code = arguments.run_pass.is_empty() && arguments.range()[1].is_none();
    let need = match makes_code {
        true => Some("measuring code, and not MIR as with -stop-after=instruction-select,"),
        false => paths.iter().any(|path| !is_mir(path)).then_some("LLVM IR as input"),
    };
    let llc = need.map(|need| compile::llc_for(arguments, need)).transpose()?;
    let survey = Survey { arguments, llc, makes_code };
    let cores = || std::thread::available_parallelism().ok();
    let threads = arguments.threads.or_else(cores).map_or(1, usize::from);
    let (progress, mut comparisons, mut failed) =
        (ProgressBar::new(paths.len() as u64), Vec::new(), Vec::new());
    let job = |index: usize| (&paths[index], survey.compare(&paths[index]));
    let outcome = in_order(paths.len(), threads, job, |(path, comparison)| {
        progress.inc(1);
        match comparison {
            Ok(comparison) => {
                progress
                    .suspend(|| comparison.warnings.iter().for_each(|line| eprintln!("{line}")));
                comparisons.push(comparison);
            }
            Err(error) if matches!(error.downcast_ref(), Some(Error::Rules(_))) => {
                return Err(error);
            }
            Err(error) => {
                progress
                    .suspend(|| warn(format_args!("{} is left out: {error:#}", path.display())));
                failed.push((path.as_path(), format!("{error:#}")));
            }
        }
        Ok(())
    });
    progress.finish_and_clear();
    outcome?;
    ensure!(!comparisons.is_empty(), "no file could be compiled");
    let report = report::Report::new(&comparisons, makes_code);
    let text = if format == Format::Json { report.json(&failed) } else { report.to_string() };
    write_output(arguments, text.as_bytes())?;
    ensure!(failed.is_empty(), "{} of {} files could not be compiled", failed.len(), paths.len());
    Ok(())
}

fn is_mir(path: &Path) -> bool {
    path.extension() == Some("mir".as_ref())
}

impl Survey<'_> {
    fn compare(&self, path: &Path) -> Result<Comparison> {
        let (arguments, quiet) = (self.arguments, &mut io::sink());
        let mut bytes = rllc_cli::read_unchanged(path)?;
        let translator = self.llc.as_ref().filter(|_| !is_mir(path));
        if let Some(llc) = translator {
            let ir = compile::feed(path, &bytes);
            bytes = compile::translate(arguments, llc, ir, self.makes_code, quiet)?;
        }
        let (name, target) = (path.display().to_string(), arguments.target_options());
        let input = Input::read(&name, bytes, &target)?;
        let changed = arguments.options(&input)?;
        let mut default = Options { rule_files: Vec::new(), ..changed.clone() };
        default.pass_options.retain(|(name, _)| !name.ends_with("-rule"));
        let run = RunOptions {
            threads: Some(NonZeroUsize::MIN),
            resumes_in_llc: self.makes_code && translator.is_some(),
            simplify: false,
            ..arguments.run_options()
        };
        let (mut sides, mut first_mir, mut log) = (<[Measure; 2]>::default(), None, Vec::new());
        for (side, options) in [default, changed].into_iter().enumerate() {
            let observer = Arc::new(Observer::default());
            let options = Options { observer: Some(observer.clone()), ..options };
            let [start, stop] = arguments.range();
            let range = [start.filter(|_| translator.is_none()), stop];
            let (pipeline, mut mir) = (arguments.pipeline(&input, range, options)?, Vec::new());
            pipeline.run(&run, Some(&mut mir), &mut log)?;
            let functions = match self.llc.as_ref().filter(|_| self.makes_code) {
                _ if first_mir.as_ref() == Some(&mir) => sides[0].functions.clone(),
                Some(llc) => {
                    let mut flags = vec!["-asm-verbose=1", "-show-mc-encoding"];
                    // A file of MIR may not say which allocas its stack objects are.
                    flags.extend(translator.is_none().then_some("-no-stack-coloring"));
                    let assembly = compile::finish(llc, &pipeline, &mir, &flags, quiet)?;
                    sizes_in_assembly(&String::from_utf8_lossy(&assembly))
                }
                None => {
                    let counts = Input::read(&name, mir.clone(), &target)?.instruction_counts()?;
                    let size = |count: usize| Size { instructions: count as u64, bytes: 0 };
                    counts.into_iter().map(|(name, count)| (name, size(count))).collect()
                }
            };
            (sides[side], first_mir) =
                (Measure { firings: observer.counts(), functions }, Some(mir));
        }
        let log = String::from_utf8_lossy(&log);
        let warnings = log.lines().map(|line| format!("{name}: {line}")).collect();
        Ok(Comparison { path: path.to_owned(), sides, warnings })
    }
}

/// Reads the comments in which llc names each function and gives each instruction's bytes.
fn sizes_in_assembly(assembly: &str) -> BTreeMap<String, Size> {
    let function = |text: &str| {
        let encodings = text.lines().filter_map(|line| Some(line.rsplit_once(" encoding: [")?.1));
        let lengths: Vec<u64> = encodings.map(|bytes| bytes.split(',').count() as u64).collect();
        let size = Size { instructions: lengths.len() as u64, bytes: lengths.iter().sum() };
        (text.lines().next().unwrap_or_default().to_owned(), size)
    };
    assembly.split("-- Begin function ").skip(1).map(function).collect()
}
