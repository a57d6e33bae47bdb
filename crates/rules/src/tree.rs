//! Merging the arms of a pass into a decision tree.
//!
//! Arms are added best first. One shares steps with an earlier arm only if every arm between the
//! two is ruled out by those steps, so the tree tries rules in exactly the order given.

use std::collections::BTreeMap;

use crate::Span;
use crate::check::{CheckedArm, Pools};
use crate::diagnostic::Result;
use crate::table::{ACCEPT, NO_NODE, Step, Table};

#[derive(Default)]
struct Tree {
    branches: Vec<(Step, Tree)>,
    /// The arm that has matched once every branch has failed.
    accepts: Option<(u32, Span)>,
}

#[derive(Default)]
pub(crate) struct Forest {
    by_opcode: BTreeMap<u16, Tree>,
    arms: Vec<[u32; 4]>,
    slots: usize,
}

/// Moves subtarget tests, such as of features, before the first look at another instruction.
/// Neighbouring arms then share them, and one failure rules out all those arms.
fn in_order_of_trial(pools: &Pools, arm: &CheckedArm) -> Vec<Step> {
    let mut steps: Vec<Step> = arm.steps.iter().map(|&(step, _)| step).collect();
    let reads_code = |step: &Step| match *step {
        Step::Check(value) | Step::Is { value, .. } => pools.reads(value, &|_| true),
        _ => true,
    };
    if let Some(first) = steps.iter().position(|step| matches!(step, Step::Def { .. })) {
        steps[first..].sort_by_key(reads_code);
    }
    steps
}

impl Forest {
    pub fn add(
        &mut self,
        pools: &mut Pools,
        arm: &CheckedArm,
        rule: usize,
        line: usize,
    ) -> Result<()> {
        let mut tree = self.by_opcode.entry(arm.root.0).or_default();
        let mut steps = in_order_of_trial(pools, arm).into_iter();
        loop {
            if let Some((_, earlier)) = tree.accepts {
                if arm.is_reordering && earlier == arm.span {
                    return Ok(());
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
        tree.accepts = Some((self.arms.len() as u32, arm.span));
        let actions = arm.actions.iter().map(|&action| pools.action(action)).collect();
        let actions = pools.list(actions);
        self.arms.push([rule as u32, line as u32, actions.0, actions.1]);
        self.slots = self.slots.max(arm.slots);
        Ok(())
    }

    pub fn into_table(self, pools: &mut Pools, catalog: String) -> Table {
        let (mut entries, mut nodes) = (Vec::new(), Vec::new());
        for (&opcode, tree) in &self.by_opcode {
            entries.resize(opcode.into(), NO_NODE);
            entries.push(nodes.len() as u32);
            tree.flatten(pools, &mut nodes);
        }
        let (entries, nodes, arms) = (entries.into(), nodes.into(), self.arms.into());
        Table { entries, nodes, arms, catalog: catalog.into(), slots: self.slots }
    }
}

impl Tree {
    /// Lays the tree out in the order that it is walked. Ways out of it are left as [`NO_NODE`].
    fn flatten(&self, pools: &mut Pools, nodes: &mut Vec<[u32; 2]>) {
        let mut starts = vec![nodes.len()];
        for (step, subtree) in &self.branches {
            nodes.push([pools.step(*step), NO_NODE]);
            subtree.flatten(pools, nodes);
            starts.push(nodes.len());
        }
        let entry = |index: usize| match index < self.branches.len() || self.accepts.is_some() {
            true => starts[index] as u32,
            false => NO_NODE,
        };
        for (index, (step, _)) in self.branches.iter().enumerate() {
            let (test, subtree) = nodes[starts[index]..starts[index + 1]].split_at_mut(1);
            test[0][1] = entry(index + 1);
            // Once the step has succeeded, the branches that it rules out need no trying.
            let later = self.branches[index + 1..].iter();
            let next =
                entry(index + 1 + later.take_while(|(other, _)| step.excludes(*other)).count());
            let exits = subtree.iter_mut().filter(|[_, otherwise]| *otherwise == NO_NODE);
            exits.for_each(|[_, otherwise]| *otherwise = next);
        }
        nodes.extend(self.accepts.map(|(arm, _)| [ACCEPT | arm, NO_NODE]));
    }
}
