//! `-verify-semantics`: checks each run of a pass, and finds the rule to blame.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;
use rllc_mir::{Function, InstFlags, Properties, print};
use rllc_passes::{Pass, PassKind, ScheduledPass};
use rllc_prove::{Code, Counterexample, Options, Verdict};
use similar::TextDiff;

use crate::pipeline::Step;
use crate::{Error, Pipeline};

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
        Validator { options, check: rllc_prove::check_pair, tallies: Mutex::default() }
    }

    /// Only compares runs on the interpreter.
    pub fn testing(options: Options) -> Validator {
        Validator { check: rllc_prove::test_pair, ..Validator::proving(options) }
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
        let verdict = check(after);
        if let Verdict::Refuted(found) = verdict {
            let (culprit, found) = blame(pipeline, scheduled, before, found, check);
            let rule = culprit.as_ref().map(|rewrite| format!(", by the rule {}", rewrite.rule));
            let changed = culprit.as_ref().map_or([before, after], |r| [&r.before, &r.after]);
            let [old, new] = changed.map(print::body);
            let diff = TextDiff::from_lines(&old, &new).unified_diff().to_string();
            let rule = rule.unwrap_or_default();
            return Err(Error::Refuted(format!(
                "{pass} miscompiles {name}{rule}{found}\n{}",
                diff.trim_end()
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

/// Finds a rewrite before which the function is right and after which it is wrong, by bisection.
fn blame(
    pipeline: &Pipeline<'_>,
    scheduled: &ScheduledPass,
    original: &Function,
    found: Counterexample,
    check: impl Fn(&Function) -> Verdict,
) -> (Option<Rewrite>, Counterexample) {
    // The pass runs again for each probe, so that only two copies of the function are ever held.
    let replay = |wanted: usize| {
        let state = RefCell::new((0, original.clone(), None));
        let watch = |function: &Function, rule: &dyn Display| {
            let (count, previous, rewrite) = &mut *state.borrow_mut();
            if *count + 1 == wanted {
                *previous = function.clone();
            } else if *count == wanted {
                let (before, after) = (previous.clone(), function.clone());
                *rewrite = Some(Rewrite { rule: rule.to_string(), before, after });
            }
            *count += 1;
        };
        let (module, options) = (&pipeline.input.module, &pipeline.options);
        // It has succeeded once, and is deterministic.
        _ = scheduled.run_watched(
            &mut original.clone(),
            module,
            options,
            &mut String::new(),
            Some(&watch),
        );
        let (count, _, rewrite) = state.into_inner();
        (count, rewrite)
    };
    let (mut low, mut high, mut best) = (0, replay(usize::MAX).0, (None, found));
    while low < high {
        let middle = low.midpoint(high);
        let rewrite = replay(middle).1;
        match rewrite.as_ref().map(|rewrite| check(&rewrite.after)) {
            Some(Verdict::Refuted(found)) => (high, best) = (middle, (rewrite, found)),
            _ => low = middle + 1,
        }
    }
    best
}
