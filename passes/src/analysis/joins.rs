//! Where threads that a branch has parted meet again.
//!
//! Each successor of the branch starts a path with its own label, and labels flow along the edges.
//! A block that two labels reach is a *join*, and passes on a new label (Rosemann, Moll and Hack,
//! POPL 2021). The cycles around the branch are worked through from the inside out. Within one,
//! a child cycle counts as one block, so that reverse post-order is a topological order.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rllc_mir::{Block, Cycle, Cycles, Function, post_order};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Joins {
    /// Blocks that threads reach over different edges.
    pub blocks: IndexSet<Block>,
    /// Cycles that threads leave in different iterations.
    pub divergent_exits: IndexSet<Cycle>,
    /// Irreducible cycles that threads go through in different phases.
    pub divergent_cycles: IndexSet<Cycle>,
}

#[doc(alias = "SyncDependenceAnalysis")]
pub(super) struct JoinFinder<'a> {
    func: &'a Function,
    cycles: &'a Cycles,
    /// Each block's place in reverse post-order.
    ranks: SecondaryMap<Block, u32>,
}

/// An edge's target, and the label that it carries.
type Arrival = (Block, Block);

impl<'a> JoinFinder<'a> {
    pub fn new(func: &'a Function) -> Self {
        let mut ranks = SecondaryMap::new();
        (0..).zip(post_order(func).into_iter().rev()).for_each(|(rank, block)| ranks[block] = rank);
        JoinFinder { func, cycles: func.cycles(), ranks }
    }

    /// For the branch that ends `branch`.
    pub fn joins(&self, branch: Block) -> Joins {
        let mut joins = Joins::default();
        let targets = self.func.successors(branch).iter().map(|successor| successor.block);
        let mut arrivals: Vec<Arrival> = targets.clone().map(|block| (block, block)).collect();
        if have_one_label(&arrivals) {
            return joins;
        }
        joins.divergent_exits.extend(targets.filter_map(|to| self.outermost_left(branch, to)));
        for region in self.cycles.enclosing(branch).map(Some).chain([None]) {
            arrivals = self.flow_through(region, branch, arrivals, &mut joins);
            if have_one_label(&arrivals) {
                break;
            }
        }
        joins
    }

    /// The outermost cycle that holds `from` but not `to`.
    fn outermost_left(&self, from: Block, to: Block) -> Option<Cycle> {
        self.cycles.enclosing(from).take_while(|&cycle| !self.cycles.contains(cycle, to)).last()
    }

    /// Carries labels through one cycle, or the whole function, and returns those that leave it.
    fn flow_through(
        &self,
        region: Option<Cycle>,
        branch: Block,
        mut arrivals: Vec<Arrival>,
        joins: &mut Joins,
    ) -> Vec<Arrival> {
        let header = region.map(|cycle| self.cycles[cycle].header);
        let (mut labels, mut leaving) = (FxHashMap::default(), Vec::new());
        let mut pending = BTreeMap::new();
        loop {
            for (block, label) in arrivals.drain(..) {
                if region.is_some_and(|cycle| !self.cycles.contains(cycle, block)) {
                    leaving.push((block, label));
                    continue;
                }
                let child =
                    self.cycles.enclosing(block).take_while(|&it| Some(it) != region).last();
                let node = child.map_or(block, |child| self.cycles[child].header);
                if *labels.entry(node).or_insert(label) != label {
                    labels.insert(node, node);
                    joins.blocks.insert(block);
                    joins.divergent_cycles.extend(child.filter(|&it| !self.is_reducible(it)));
                }
                if Some(node) != header {
                    pending.insert(self.ranks[node], (node, child));
                }
            }
            let Some((_, (node, child))) = pending.pop_first() else { break };
            let has_looped = header.is_some_and(|header| labels.contains_key(&header));
            if pending.is_empty() && leaving.is_empty() && !has_looped {
                // All paths have met.
                return Vec::new();
            }
            let label = labels[&node];
            match child {
                Some(child) => {
                    arrivals.extend(self.cycles[child].exits.iter().map(|&to| (to, label)))
                }
                None => {
                    arrivals.extend(self.func.successors(node).iter().map(|to| (to.block, label)))
                }
            }
        }
        if let Some((cycle, &looped)) = region.zip(header.and_then(|header| labels.get(&header))) {
            // The threads that go round again leave later, by any exit.
            let early = leaving.iter().filter(|&&(_, label)| label != looped);
            joins.divergent_exits.extend(early.filter_map(|it| self.outermost_left(branch, it.0)));
            leaving.extend(self.cycles[cycle].exits.iter().map(|&exit| (exit, looped)));
            joins.divergent_cycles.extend(region.filter(|&it| !self.is_reducible(it)));
        }
        leaving
    }

    fn is_reducible(&self, cycle: Cycle) -> bool {
        self.cycles[cycle].is_reducible()
    }
}

fn have_one_label(arrivals: &[Arrival]) -> bool {
    arrivals.iter().all(|(_, label)| *label == arrivals[0].1)
}
