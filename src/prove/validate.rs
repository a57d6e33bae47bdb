//! `-verify-semantics`: checks each run of a pass, and finds the rule to blame.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;
use rllc_mir::{Function, InstFlags, Properties, print};
use rllc_passes::{Pass, PassKind, ScheduledPass, Watcher};
use rllc_prove::{Code, Counterexample, Options, Verdict};
use similar::TextDiff;

use crate::pipeline::Step;
use crate::reproducer::Suspect;
use crate::{Error, Pipeline};

/// How many rewrites by one arm, in one function, are checked on their own.
const SLICED_REWRITES: usize = 3;

/// How the runs of a pass that changed a function came out.
#[derive(Clone, Copy, Default, Debug)]
pub struct Tally {
    pub proved: u64,
    pub tested: u64,
    pub unknown: u64,
}

#[derive(Debug)]
pub struct Validator {
    options: Options,
    check: fn(Code<'_>, Code<'_>, &Options) -> Verdict,
    /// Whether, in a function that is not proved, users' rewrites are also checked on their own.
    checks_slices: bool,
    tallies: Mutex<BTreeMap<&'static str, Tally>>,
}

/// One rewrite, by the rule named.
struct Rewrite {
    rule: String,
    before: Function,
    after: Function,
}

impl Validator {
    /// Proves each run where it can.
    pub fn proving(options: Options) -> Validator {
        Validator {
            options,
            check: rllc_prove::check_pair,
            checks_slices: true,
            tallies: Mutex::default(),
        }
    }

    /// Only compares runs on the interpreter.
    pub fn testing(options: Options) -> Validator {
        Validator { check: rllc_prove::test_pair, ..Validator::proving(options).without_slices() }
    }

    pub(crate) fn without_slices(self) -> Validator {
        Validator { checks_slices: false, ..self }
    }

    /// By the name of the pass.
    pub fn tallies(&self) -> BTreeMap<&'static str, Tally> {
        self.tallies.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// One line on the runs so far, which names the passes of `pipeline` that are never checked.
    pub fn summary(&self, pipeline: &Pipeline<'_>) -> String {
        let tallies = self.tallies();
        let total = |count: fn(&Tally) -> u64| tallies.values().map(count).sum::<u64>();
        let mut line = format!(
            "-verify-semantics: {} proved, {} only tested, {} unknown",
            total(|tally| tally.proved),
            total(|tally| tally.tested),
            total(|tally| tally.unknown)
        );
        let unchecked = pipeline.steps.iter().filter_map(|step| match step {
            Step::Pass(scheduled) if !Self::covers(scheduled.pass) => Some(scheduled.pass.name),
            _ => None,
        });
        for (index, name) in unchecked.collect::<IndexSet<_>>().into_iter().enumerate() {
            line += if index == 0 { "; not checked: " } else { ", " };
            line += name;
        }
        line
    }

    pub(crate) fn covers(pass: &Pass) -> bool {
        pass.kind != PassKind::Analysis
    }

    /// Checks that `scheduled`, which made `after` of `before`, was right to.
    pub(crate) fn validate(
        &self,
        pipeline: &Pipeline<'_>,
        scheduled: &ScheduledPass,
        (before, after): (&Function, &Function),
        suspect: Option<&mut Suspect>,
        log: &mut String,
    ) -> Result<(), Error> {
        if after.properties.contains(Properties::FAILED_ISEL)
            || print::body(before) == print::body(after)
        {
            return Ok(());
        }
        let (input, pass, name) = (pipeline.input, scheduled.pass.name, &before.name);
        let mut options = super::options_for(before, &input.module, input.backend, &self.options);
        if pipeline.options.float.fuse_freely {
            options.conventions.float_flags |= InstFlags::CONTRACT;
        }
        let check = |after: &Function| {
            let [old, new] =
                [before, after].map(|function| Code { function, module: &input.module });
            (self.check)(old, new, &options)
        };
        let (verdict, replay) = (check(after), &Replay { pipeline, scheduled, original: before });
        if let Verdict::Refuted(found) = verdict {
            let (culprit, found) = blame(replay, found, check);
            let changed = culprit.as_ref().map_or([before, after], |r| [&r.before, &r.after]);
            let [old, new] = changed.map(print::body);
            let diff = TextDiff::from_lines(&old, &new).unified_diff().to_string();
            if let (Some(suspect), Some(culprit)) = (suspect, &culprit) {
                suspect.narrow_to(&culprit.before, &culprit.after);
            }
            let headline = headline(scheduled, before, culprit.as_ref());
            return Err(Error::Refuted(format!("{headline}{found}\n{}", diff.trim_end())));
        } else if verdict != Verdict::Proved
            && self.checks_slices
            && let Some((found, error)) = refute_users_rewrite(replay)
        {
            suspect.into_iter().zip([found]).for_each(|(suspect, found)| *suspect = found);
            return Err(Error::Refuted(format!(
                "{error}\nnote: the whole function is beyond the prover; these are a few of its \
                 instructions, on any inputs"
            )));
        }
        let mut tallies = self.tallies.lock().unwrap_or_else(PoisonError::into_inner);
        let tally = tallies.entry(pass).or_default();
        match verdict {
            Verdict::Proved => tally.proved += 1,
            Verdict::Tested { .. } => tally.tested += 1,
            _ => tally.unknown += 1,
        }
        if verdict != Verdict::Proved {
            *log += &format!("warning: {pass} on {name}: {verdict}\n");
        }
        Ok(())
    }
}

fn headline(scheduled: &ScheduledPass, function: &Function, culprit: Option<&Rewrite>) -> String {
    let rule = culprit.map(|rewrite| format!(", by the rule {}", rewrite.rule)).unwrap_or_default();
    format!("{} miscompiles {}{rule}", scheduled.pass.name, function.name)
}

/// A run of a pass that has succeeded, and so does again. It is repeated for each question, so
/// that only two copies of the function are ever held.
struct Replay<'a> {
    pipeline: &'a Pipeline<'a>,
    scheduled: &'a ScheduledPass,
    original: &'a Function,
}

impl Replay<'_> {
    fn watch(&self, watcher: Watcher<'_>) {
        let (module, options) = (&self.pipeline.input.module, &self.pipeline.options);
        let (function, log) = (&mut self.original.clone(), &mut String::new());
        _ = self.scheduled.run_watched(function, module, options, log, Some(watcher));
    }

    /// The rule of each rewrite, with its place.
    fn rules(&self) -> Vec<String> {
        let rules = RefCell::new(Vec::new());
        self.watch(&|_, rule| rules.borrow_mut().push(rule.to_string()));
        rules.into_inner()
    }

    fn rewrite(&self, wanted: usize) -> Option<Rewrite> {
        let state = RefCell::new((0, self.original.clone(), None));
        self.watch(&|function, rule| {
            let (count, previous, rewrite) = &mut *state.borrow_mut();
            if *count + 1 == wanted {
                *previous = function.clone();
            } else if *count == wanted {
                let (before, after) = (previous.clone(), function.clone());
                *rewrite = Some(Rewrite { rule: rule.to_string(), before, after });
            }
            *count += 1;
        });
        state.into_inner().2
    }
}

/// Finds a rewrite before which the function is right and after which it is wrong, by bisection.
fn blame(
    replay: &Replay<'_>,
    found: Counterexample,
    check: impl Fn(&Function) -> Verdict,
) -> (Option<Rewrite>, Counterexample) {
    let (mut low, mut high, mut best) = (0, replay.rules().len(), (None, found));
    while low < high {
        let middle = low.midpoint(high);
        let rewrite = replay.rewrite(middle);
        match rewrite.as_ref().map(|rewrite| check(&rewrite.after)) {
            Some(Verdict::Refuted(found)) => (high, best) = (middle, (rewrite, found)),
            _ => low = middle + 1,
        }
    }
    best
}

/// Checks the first rewrites of each of the user's arms on the few instructions around them.
fn refute_users_rewrite(replay: &Replay<'_>) -> Option<(Suspect, Error)> {
    let files = Some(&replay.pipeline.options.rule_files).filter(|files| !files.is_empty())?;
    let mut counts = BTreeMap::new();
    let is_checked = |(_, rule): &(usize, String)| {
        let count: &mut usize = counts.entry(rule.clone()).or_default();
        *count += 1;
        *count <= SLICED_REWRITES
            && files.iter().any(|file| rule.contains(&format!("({}:", file.source.path)))
    };
    replay.rules().into_iter().enumerate().filter(is_checked).find_map(|(index, _)| {
        let rewrite = replay.rewrite(index)?;
        let mut suspect = Suspect::new(replay.scheduled.pass, replay.original);
        suspect.narrow_to(&rewrite.before, &rewrite.after);
        let headline = headline(replay.scheduled, replay.original, Some(&rewrite));
        let error = replay.pipeline.refute_on_slice(&suspect, headline)?;
        Some((suspect, error))
    })
}
