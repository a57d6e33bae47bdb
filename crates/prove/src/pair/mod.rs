//! Checks that one function refines another.

mod coverage;
mod obligations;
mod proof;
mod report;
mod search;
mod trial;

use crate::machine::{Code, Plan};
use crate::verdict::{Options, Verdict};
use proof::Failure;
use search::Search;

/// The runs that come before an attempt at a proof.
const FIRST_SAMPLES: u64 = 16;

struct Pair<'a> {
    plan: Plan<'a>,
    options: &'a Options,
}

/// Proves that `after` refines `before`, or refutes it, or else tests it.
pub fn check_pair(before: Code<'_>, after: Code<'_>, options: &Options) -> Verdict {
    let pair = Pair { plan: Plan::new(before, after, options.conventions), options };
    let mut search = Search::new(&pair);
    if let Some(found) =
        search.sample(FIRST_SAMPLES.min(options.samples), options.solver().share(8))
    {
        return Verdict::Refuted(found);
    }
    let (reason, is_testable) = match pair.prove() {
        Ok(()) => return Verdict::Proved,
        Err(Failure::Refuted(found)) => return Verdict::Refuted(found),
        Err(Failure::OutOfReach(reason)) => (reason, true),
        Err(Failure::NotModelled(reason)) => (reason, false),
    };
    match search.finish(&reason) {
        // Runs that agree say little if what differs is something that they cannot show.
        Verdict::Tested { .. } if !is_testable => Verdict::Unknown { reason },
        verdict => verdict,
    }
}

/// Runs both functions on seeded inputs, without an attempt at a proof.
pub fn test_pair(before: Code<'_>, after: Code<'_>, options: &Options) -> Verdict {
    let pair = Pair { plan: Plan::new(before, after, options.conventions), options };
    let mut search = Search::new(&pair);
    match search.sample(options.samples, options.solver().share(2)) {
        Some(found) => Verdict::Refuted(found),
        None => search.verdict("no proof was asked for"),
    }
}
