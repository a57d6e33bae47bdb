//! The order of the control-flow graph, and dominance in it.

use cranelift_entity::SecondaryMap;

use crate::{Block, Function, Inst};

/// The blocks that the entry reaches, each after its successors (back edges aside).
pub fn post_order(function: &Function) -> Vec<Block> {
    let mut order = Vec::with_capacity(function.blocks().len());
    let mut visited = SecondaryMap::<Block, bool>::with_capacity(function.blocks().len());
    let mut path = Vec::new();
    if let Some(&entry) = function.blocks().first() {
        visited[entry] = true;
        path.push((entry, function.successors(entry).iter()));
    }
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|successor| !visited[successor.block]) {
            Some(next) => {
                visited[next.block] = true;
                path.push((next.block, function.successors(next.block).iter()));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}

/// Answers dominance queries in constant time, until the control-flow graph changes.
pub struct Dominators {
    /// Each reachable block's interval in a pre-order walk of the dominator tree. It holds the
    /// intervals of the blocks that it dominates; an unreachable block's is empty.
    intervals: SecondaryMap<Block, (u32, u32)>,
}

impl Dominators {
    pub fn new(function: &Function) -> Dominators {
        let mut order = post_order(function);
        order.reverse();
        let parents = immediate_dominators(function, &order);

        let mut sizes = vec![1; order.len()];
        for rank in (1..order.len()).rev() {
            sizes[parents[rank]] += sizes[rank];
        }
        let mut intervals = SecondaryMap::with_capacity(function.blocks().len());
        let mut next_free = vec![0; order.len()];
        for (rank, &block) in order.iter().enumerate() {
            let start = next_free[parents[rank]];
            next_free[parents[rank]] += sizes[rank];
            next_free[rank] = start + 1;
            intervals[block] = (start, start + sizes[rank]);
        }
        Dominators { intervals }
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.intervals[block].1 != 0
    }

    /// Every block dominates itself, and every unreachable block.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, end) = self.intervals[above];
        !self.is_reachable(below) || (start..end).contains(&self.intervals[below].0)
    }

    /// Every instruction dominates itself.
    #[inline]
    pub fn inst_dominates(&self, function: &Function, above: Inst, below: Inst) -> bool {
        match (function.block_of(above), function.block_of(below)) {
            (first, second) if first == second => !function.precedes(below, above),
            (first, second) => self.dominates(first, second),
        }
    }
}

/// By rank in `order`, a reverse post-order. The iteration of Cooper, Harvey and Kennedy.
fn immediate_dominators(function: &Function, order: &[Block]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut ranks = SecondaryMap::with_default(UNKNOWN);
    for (rank, &block) in order.iter().enumerate() {
        ranks[block] = rank;
    }
    let mut parents = vec![UNKNOWN; order.len().max(1)];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            // Last first: along a chain of blocks that all branch here, each step is then short.
            let predecessors = function.predecessors(block).iter().rev().map(|&from| ranks[from]);
            let known = predecessors.filter(|&from| from != UNKNOWN && parents[from] != UNKNOWN);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (a.min(b), parents[a.max(b)]);
                }
                a
            });
            let common = common.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], common) != common;
        }
    }
    parents
}
