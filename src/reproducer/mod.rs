//! Makes a small lit test of a function on which a pass fails.
//!
//! Each candidate is read back from its text and run, so a test that is written does fail.

mod slice;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rllc_mir::{Function, Inst, print};
use rllc_passes::{AbortMode, Options, Pass, PassKind, RuleFile};

use crate::prove::{self, Validator};
use crate::{Error, Input, Pipeline, RunOptions, TargetOptions};
use slice::Slicer;

/// How far a slice reaches from its root, in definitions.
const MAX_DEPTH: usize = 6;
/// Bounds the search where no rewrite points at the root.
const MAX_CANDIDATES: usize = 20_000;

const TIME_FOR_SLICE: Duration = Duration::from_secs(1);

/// A function as it was before a pass that failed on it.
pub struct Suspect {
    pass: &'static str,
    is_selection: bool,
    function: Box<Function>,
    /// The instructions that a wrong rewrite has changed.
    rewritten: Vec<Inst>,
}

/// By the function's place in the output.
#[derive(Default)]
pub struct Suspects(Mutex<BTreeMap<usize, Suspect>>);

impl fmt::Debug for Suspects {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Suspects").finish_non_exhaustive()
    }
}

impl Suspect {
    pub(crate) fn new(pass: &Pass, function: &Function) -> Suspect {
        let (is_selection, function) = (pass.kind == PassKind::Selection, function.clone().into());
        Suspect { pass: pass.name, is_selection, function, rewritten: Vec::new() }
    }

    /// Takes note of the rewrite that is at fault. Half-selected code is no input for a pass.
    pub(crate) fn narrow_to(&mut self, before: &Function, after: &Function) {
        if !self.is_selection {
            *self.function = before.clone();
        }
        let is_changed = |&inst: &Inst| {
            !before.is_erased(inst)
                && (after.is_erased(inst)
                    || (before.opcode(inst), before.operands(inst), before.flags(inst))
                        != (after.opcode(inst), after.operands(inst), after.flags(inst)))
        };
        self.rewritten = self.function.all_insts().filter(is_changed).collect();
    }
}

impl Suspects {
    pub(crate) fn add(&self, index: usize, suspect: Suspect) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(index, suspect);
    }

    /// The one whose error ended the run.
    pub fn take_first(&self) -> Option<Suspect> {
        Some(self.0.lock().unwrap_or_else(PoisonError::into_inner).pop_first()?.1)
    }
}

/// What stays the same when a failure is reduced: the rule to blame, the verifier's complaint, or
/// the opcode that was given up on.
fn signature(error: &Error) -> Option<String> {
    let is_opcode = |word: &&str| word.starts_with(|first: char| first.is_ascii_uppercase());
    Some(match error {
        Error::Refuted(report) => report.lines().next()?.to_owned(),
        Error::Invalid { report, .. } => {
            report.lines().find(|line| line.starts_with("***"))?.into()
        }
        Error::Pass(message) => {
            let (problem, instruction) = message.split_once(':').unwrap_or((message, ""));
            format!("{problem} {}", instruction.split(' ').find(is_opcode).unwrap_or_default())
        }
        _ => return None,
    })
}

/// The search for a smaller input that fails in the same way.
struct Search<'a> {
    suspect: &'a Suspect,
    target: TargetOptions,
    options: Options,
    run: RunOptions,
    wanted: String,
}

/// An input that fails, and how.
struct Found {
    mir: String,
    error: Error,
}

impl Pipeline<'_> {
    /// The text of a test that fails with `error`, as the run did. `flags` gives the options that
    /// its RUN line must repeat, already quoted, from the files of rules that the pass takes.
    pub fn reproducer(
        &self,
        suspect: &Suspect,
        error: &Error,
        flags: impl Fn(&[RuleFile]) -> String,
    ) -> Option<String> {
        let search = self.search(suspect, signature(error)?, matches!(error, Error::Refuted(_)))?;
        let found = search.smallest_slice().or_else(|| search.whole_function(self.input))?;
        Some(search.test(&found, &flags(&search.options.rule_files)))
    }

    /// The report on a few instructions around a rewrite, if the pass miscompiles those as
    /// `headline` says.
    pub(crate) fn refute_on_slice(&self, suspect: &Suspect, headline: String) -> Option<Error> {
        Some(self.search(suspect, headline, true)?.smallest_slice()?.error)
    }

    fn search<'a>(&self, suspect: &'a Suspect, wanted: String, proves: bool) -> Option<Search<'a>> {
        let failed = self.passes().find(|scheduled| scheduled.pass.name == suspect.pass)?;
        let mut rule_files = self.options.rule_files.clone();
        rule_files.retain(|file| failed.rules().any(|rule| rule.path == file.source.path));
        let attribute = |name| suspect.function.header.ir.attributes.get(name).map(str::to_owned);
        let prover = prove::Options { time_limit: TIME_FOR_SLICE, ..Default::default() };
        Some(Search {
            suspect,
            target: TargetOptions {
                triple: Some(self.input.module.triple().to_string()),
                cpu: attribute("target-cpu"),
                features: attribute("target-features").into_iter().collect(),
                ..TargetOptions::default()
            },
            options: Options {
                abort_mode: AbortMode::Abort,
                is_pipeline: false,
                observer: None,
                rule_files,
                ..self.options.clone()
            },
            run: RunOptions {
                verify_each: true,
                validator: proves.then(|| Arc::new(Validator::proving(prover).without_slices())),
                ..RunOptions::default()
            },
            wanted,
        })
    }
}

impl Search<'_> {
    /// Prints `text` as rllc does, if it fails as the original did.
    fn try_input(&self, text: Vec<u8>) -> Option<Found> {
        let mut input = Input::read("test.mir", text, &self.target).ok()?;
        input.module.keep_functions(|name| name == self.suspect.function.name);
        let pipeline = Pipeline::of_passes(&input, &[self.suspect.pass], self.options.clone());
        let error = pipeline.ok()?.run(&self.run, None, &mut std::io::sink()).err()?;
        signature(&error).filter(|found| *found == self.wanted)?;
        let (mut mir, simple) = (Vec::new(), RunOptions { simplify: true, ..Default::default() });
        let printer = Pipeline::of_passes(&input, &["none"], Options::default()).ok()?;
        printer.run(&simple, Some(&mut mir), &mut std::io::sink()).ok()?;
        Some(Found { mir: String::from_utf8(mir).ok()?, error })
    }

    fn smallest_slice(&self) -> Option<Found> {
        let Suspect { function, rewritten, .. } = self.suspect;
        let slicer = Slicer::new(function);
        let roots = if rewritten.is_empty() { &function.all_insts().collect() } else { rewritten };
        let try_slice = |slice: &[Inst]| self.try_input(slicer.document(slice)?.into_bytes());
        let slices = (0..=MAX_DEPTH)
            .flat_map(|depth| roots.iter().map(move |&root| (root, depth)))
            .map(|(root, depth)| slicer.slice(root, depth));
        // Beyond some depth a slice stops growing.
        let mut seen = HashSet::new();
        let slices = slices.filter(|slice| seen.insert(slice.clone()));
        let (mut slice, mut found) = slices
            .take(MAX_CANDIDATES)
            .find_map(|slice| Some((slice.clone(), try_slice(&slice)?)))?;
        for inst in slice.clone().into_iter().rev().skip(1) {
            let smaller = slicer.without(&slice, inst);
            if smaller.len() < slice.len()
                && let Some(again) = try_slice(&smaller)
            {
                (slice, found) = (smaller, again);
            }
        }
        // The stand-in for an IR module says nothing that the RUN line does not.
        found.mir = found.mir.split_once("\n...\n")?.1.to_owned();
        Some(found)
    }

    fn whole_function(&self, input: &Input) -> Option<Found> {
        let mut text = Vec::new();
        print::module(&input.module, &[], &mut text).ok()?;
        print::function(&self.suspect.function, false, &mut text);
        self.try_input(text)
    }

    fn test(&self, found: &Found, flags: &str) -> String {
        let TargetOptions { triple, cpu, features, .. } = &self.target;
        let target =
            [("mtriple", triple.as_ref()), ("mcpu", cpu.as_ref()), ("mattr", features.first())];
        let spell =
            |(name, value): (&str, Option<&String>)| Some(run_word(&format!("-{name}={}", value?)));
        let target = target.into_iter().filter_map(spell).collect::<Vec<_>>().join(" ");
        let check = if self.run.validator.is_some() { "semantics" } else { "machineinstrs" };
        let report = found.error.to_string();
        let comment: String = report
            .trim()
            .lines()
            .map(|line| format!("# {line}").trim_end().to_owned() + "\n")
            .collect();
        format!(
            "# RUN: rllc {target}{flags} \\\n# RUN:   -run-pass={} -global-isel-abort=1 -verify-{check} \
             -filetype=null %s\n# END.\n#\n{comment}{}",
            self.suspect.pass, found.mir
        )
    }
}

/// `word` as one word of a RUN line.
pub fn run_word(word: &str) -> String {
    rllc_cli::shell_word(&word.replace('\n', " ")).replace('%', "%%")
}
