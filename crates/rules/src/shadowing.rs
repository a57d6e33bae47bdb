//! Finding arms that can never fire, since an earlier one matches all that they do.
//!
//! Arms are added to a tree of their steps, best first. One shares steps with an earlier arm only
//! if every arm between the two is ruled out by those steps.

use rustc_hash::FxHashMap;

use crate::Span;
use crate::check::CheckedArm;
use crate::diagnostic::Result;
use crate::table::Step;

#[derive(Default)]
struct Tree {
    branches: Vec<(Step, Tree)>,
    /// The arm whose steps end here.
    accepts: Option<Span>,
}

#[derive(Default)]
pub(crate) struct EarlierArms {
    by_opcode: FxHashMap<u16, Tree>,
}

impl EarlierArms {
    /// False for the other order of an `{a, b}`, if that makes no difference.
    pub fn add(&mut self, arm: &CheckedArm, steps: &[Step]) -> Result<bool> {
        let mut tree = self.by_opcode.entry(arm.root.0).or_default();
        let mut steps = steps.iter().copied();
        loop {
            if let Some(earlier) = tree.accepts {
                if arm.is_reordering && earlier == arm.span {
                    return Ok(false);
                }
                let mistake = arm.span.mistake("this can never fire");
                return Err(
                    mistake.see(earlier, "this is tried first, and matches all that it does")
                );
            }
            let Some(step) = steps.next() else { break };
            let rival = tree.branches.iter().rposition(|(other, _)| !other.excludes(step));
            let index =
                rival.filter(|&index| tree.branches[index].0 == step).unwrap_or_else(|| {
                    tree.branches.push((step, Tree::default()));
                    tree.branches.len() - 1
                });
            tree = &mut tree.branches[index].1;
        }
        tree.accepts = Some(arm.span);
        Ok(true)
    }
}
