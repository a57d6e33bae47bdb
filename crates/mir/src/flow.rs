//! Traversal orders of the control-flow graph, and its dominator tree.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Function, Inst};

/// Walks the blocks that the entry reaches. `enter` also gets the block that the walk came from.
fn depth_first(
    function: &Function,
    mut enter: impl FnMut(Block, Block),
    mut leave: impl FnMut(Block),
) {
    let mut visited = SecondaryMap::<Block, bool>::with_capacity(function.blocks().len());
    let mut path = Vec::new();
    if let Some(&entry) = function.blocks().first() {
        visited[entry] = true;
        enter(entry, entry);
        path.push((entry, function.successors(entry).iter()));
    }
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|successor| !visited[successor.block]) {
            Some(next) => {
                visited[next.block] = true;
                enter(next.block, *block);
                path.push((next.block, function.successors(next.block).iter()));
            }
            None => {
                leave(*block);
                path.pop();
            }
        }
    }
}

/// The blocks that the entry reaches, each after its successors (back edges aside).
pub fn post_order(function: &Function) -> Vec<Block> {
    let mut order = Vec::with_capacity(function.blocks().len());
    depth_first(function, |_, _| {}, |block| order.push(block));
    order
}

/// Answers dominance queries in constant time, until the control-flow graph changes.
#[doc(alias = "MachineDominatorTree")]
#[derive(Clone)]
pub struct Dominators {
    /// Each reachable block's interval in a pre-order walk of the dominator tree. It holds the
    /// intervals of the blocks that it dominates; an unreachable block's is empty.
    intervals: SecondaryMap<Block, (u32, u32)>,
}

impl Dominators {
    pub(crate) fn new(function: &Function) -> Dominators {
        let (order, parents) = immediate_dominators(function);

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

    /// Every block dominates itself and every unreachable block.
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

/// The reachable blocks in DFS pre-order, and for each the pre-order number of its immediate
/// dominator. The algorithm is the simple form of Lengauer and Tarjan's.
fn immediate_dominators(function: &Function) -> (Vec<Block>, Vec<usize>) {
    let (mut order, mut parents) = (Vec::new(), Vec::new());
    let mut ranks = SecondaryMap::<Block, Option<usize>>::new();
    let enter = |block, from| {
        ranks[block] = Some(order.len());
        order.push(block);
        parents.extend(ranks[from]);
    };
    depth_first(function, enter, |_| {});

    let own: Vec<usize> = (0..order.len()).collect();
    let mut forest =
        Forest { semis: own.clone(), least: own.clone(), ancestors: own, path: vec![] };
    let mut dominators = vec![0; order.len()];
    let mut waiting = vec![SmallVec::<[usize; 2]>::new(); order.len()];
    for rank in (1..order.len()).rev() {
        for from in function.predecessors(order[rank]).iter().filter_map(|&from| ranks[from]) {
            let least = forest.least_above(from);
            forest.semis[rank] = forest.semis[rank].min(forest.semis[least]);
        }
        waiting[forest.semis[rank]].push(rank);
        let parent = parents[rank];
        forest.ancestors[rank] = parent;
        for below in std::mem::take(&mut waiting[parent]) {
            let least = forest.least_above(below);
            let is_bypassed = forest.semis[least] < forest.semis[below];
            dominators[below] = if is_bypassed { least } else { parent };
        }
    }
    for rank in 1..order.len() {
        if dominators[rank] != forest.semis[rank] {
            dominators[rank] = dominators[dominators[rank]];
        }
    }
    (order, dominators)
}

/// Lengauer and Tarjan's link-eval forest. Nodes are pre-order numbers.
struct Forest {
    semis: Vec<usize>,
    /// A root is its own ancestor.
    ancestors: Vec<usize>,
    /// The node with the least semidominator from each node up to its ancestor, which is left out.
    least: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// `eval`: the node with the least semidominator between `start` and its root. Compresses the
    /// path.
    fn least_above(&mut self, start: usize) -> usize {
        let mut node = start;
        while self.ancestors[node] != self.ancestors[self.ancestors[node]] {
            self.path.push(node);
            node = self.ancestors[node];
        }
        while let Some(node) = self.path.pop() {
            let above = self.ancestors[node];
            if self.semis[self.least[above]] < self.semis[self.least[node]] {
                self.least[node] = self.least[above];
            }
            self.ancestors[node] = self.ancestors[above];
        }
        self.least[start]
    }
}
