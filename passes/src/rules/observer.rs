//! Watching rules at work: tracing, counting and limiting rewrites.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rllc_mir::{Change, Function, Inst};

use super::Fired;
use crate::{MachineIRBuilder, PassContext};

/// What to watch for in one run. It displays as the counts by rule.
#[derive(Debug, Default)]
pub struct Observer {
    /// Whether to log each rewrite.
    pub traces: bool,
    /// The rule whose failures to match are logged.
    pub explained: Option<String>,
    /// How many combines may fire in all. Functions must then run in order.
    pub limit: Option<usize>,
    combines: AtomicUsize,
    /// How often each rule has fired, by pass and rule name.
    counts: Mutex<BTreeMap<(&'static str, String), Firings>>,
}

#[derive(Debug, Default)]
struct Firings {
    count: u64,
    /// For each arm that has fired, by table and number: its position among its rule's.
    arms: BTreeMap<(usize, u32), usize>,
}

impl Observer {
    pub fn new(traces: bool, explained: Option<String>, limit: Option<usize>) -> Observer {
        Observer { traces, explained, limit, ..Observer::default() }
    }

    /// The rule's arms that have fired in any pass, numbered in the order in which they are tried.
    pub fn arms_fired(&self, rule: &str) -> BTreeSet<usize> {
        let counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let firings = counts.iter().filter(|((_, name), _)| name == rule);
        firings.flat_map(|(_, firings)| firings.arms.values()).copied().collect()
    }

    /// How often each rule has fired, by pass and rule name.
    pub fn counts(&self) -> BTreeMap<(&'static str, String), u64> {
        let counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.iter().map(|(key, firings)| (key.clone(), firings.count)).collect()
    }

    /// Whether the limit forbids another combine.
    pub(crate) fn is_spent(&self) -> bool {
        self.limit.is_some_and(|limit| self.combines.load(Ordering::Relaxed) >= limit)
    }

    /// Counts a combine, and returns whether it was the last that the limit allows.
    pub(crate) fn count_combine(&self) -> bool {
        self.combines.fetch_add(1, Ordering::Relaxed);
        self.is_spent()
    }
}

impl fmt::Display for Observer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Rewrites by rule")?;
        let counts = self.counts();
        counts
            .iter()
            .try_for_each(|((pass, rule), count)| writeln!(out, "{count:8} {pass} - {rule}"))
    }
}

/// The text of each instruction before a rewrite, since an edit in place loses the old text.
#[derive(Default)]
pub(crate) struct Listing {
    lines: SecondaryMap<Inst, String>,
    /// How much of the edit journal the texts reflect; `None` before the first rewrite.
    seen: Option<usize>,
}

impl Listing {
    /// Catches up with the function, and returns what changed as a diff.
    fn update(&mut self, func: &Function) -> String {
        let touched: IndexSet<Inst> = match self.seen.replace(func.changes().len()) {
            None => func.all_insts().collect(),
            Some(seen) => (func.changes()[seen..].iter())
                .filter_map(|change| match *change {
                    Change::Created(inst) | Change::Changed(inst) | Change::Erased(inst) => {
                        Some(inst)
                    }
                    Change::LostUse(_) | Change::Flow(_) => None,
                })
                .collect(),
        };
        let (mut removed, mut added) = (String::new(), String::new());
        for inst in touched {
            let new = if func.is_erased(inst) {
                String::new()
            } else {
                rllc_mir::print::instruction(func, inst)
            };
            let old = std::mem::replace(&mut self.lines[inst], new.clone());
            for (diff, sign, line) in [(&mut removed, '-', &old), (&mut added, '+', &new)] {
                if old != new && !line.is_empty() {
                    let _ = write!(diff, "\n  {sign} {line}");
                }
            }
        }
        removed + &added
    }
}

/// Under `-trace-rules`, logs what has changed since the last call as the work of `step`, which is
/// not a rule. The first call only takes a snapshot.
#[inline]
pub(crate) fn trace(func: &Function, pass: &PassContext<'_>, step: fmt::Arguments<'_>) {
    if pass.options.observer.as_ref().is_some_and(|observer| observer.traces) {
        let mut listing = pass.scratch.listing.borrow_mut();
        let (is_first, diff) = (listing.seen.is_none(), listing.update(func));
        if !is_first && !diff.is_empty() {
            pass.log(format_args!("{}: {step}{diff}", func.name));
        }
    }
}

/// Runs `rewrite`, which is the work of `fired`, under the observer.
#[cold]
pub(super) fn observe<'a>(
    b: &mut MachineIRBuilder<'a>,
    observer: &Observer,
    fired: Fired<'_>,
    rewrite: impl FnOnce(&mut MachineIRBuilder<'a>),
) {
    let key = (b.pass.name, fired.rule().name.to_owned());
    let mut counts = observer.counts.lock().unwrap_or_else(PoisonError::into_inner);
    let firings = counts.entry(key).or_default();
    firings.count += 1;
    let Fired { table, arm } = fired;
    let earlier = table.arms.iter().filter(|other| other.number < arm.number);
    let position = || earlier.filter(|other| other.rule == arm.rule).count();
    firings.arms.entry((std::ptr::from_ref(table).addr(), arm.number)).or_insert_with(position);
    drop(counts);
    if !observer.traces {
        return rewrite(b);
    }
    let mut listing = b.pass.scratch.listing.take();
    listing.update(b.func);
    rewrite(b);
    b.pass.log(format_args!("{}: {fired}{}", b.func.name, listing.update(b.func)));
    b.pass.scratch.listing.replace(listing);
}
