//! Detects a legality table whose actions form a cycle.
//!
//! Each instruction records the step that built or edited it, and each step its predecessor. A
//! cycle shows as the same query recurring along such a chain. Nearly all functions are done before
//! they have had a step for each instruction, so the recording starts only then.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rllc_mir::{Change, Inst};

use crate::legality::{Action, Query};

/// A query may recur a few times, since a step can change an operand that legality does not depend
/// on.
const MAX_REPEATS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Step(u32);
entity_impl!(Step);

pub(super) struct Progress {
    /// How many more steps go unrecorded.
    unrecorded: usize,
    steps: PrimaryMap<Step, (Query, Option<Step>)>,
    origins: SecondaryMap<Inst, PackedOption<Step>>,
}

impl Progress {
    pub fn new(inst_count: usize) -> Progress {
        let (steps, origins) = Default::default();
        Progress { unrecorded: inst_count, steps, origins }
    }

    /// Whether `action` does not change the type as it claims to, or keeps leading back to `query`.
    pub fn is_stalled(&self, inst: Inst, query: &Query, action: Action) -> bool {
        match action {
            Action::WidenScalar(index, ty) if ty == query.types[index] => return true,
            Action::NarrowScalar(index, ty) if ty.bits() >= query.types[index].bits() => {
                return true;
            }
            _ => {}
        }
        if self.unrecorded > 0 {
            return false;
        }
        let line = std::iter::successors(self.origins[inst].expand(), |&step| self.steps[step].1);
        line.filter(|&step| self.steps[step].0 == *query).count() >= MAX_REPEATS
    }

    /// Notes that a step on `inst` made these changes.
    pub fn record(&mut self, inst: Inst, query: &Query, changes: &[Change]) {
        if self.unrecorded > 0 || changes.is_empty() {
            self.unrecorded = self.unrecorded.saturating_sub(1);
            return;
        }
        let step = self.steps.push((*query, self.origins[inst].expand()));
        self.origins[inst] = step.into();
        for &change in changes {
            if let Change::Created(new) = change {
                self.origins[new] = step.into();
            }
        }
    }
}
