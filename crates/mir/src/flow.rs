//! Traversal orders of the control-flow graph, and its dominator and post-dominator trees.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Function, Inst};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// Where walks start. Going backward, a loop that never ends counts as an exit.
    fn roots(self, function: &Function) -> Vec<Block> {
        let blocks = function.blocks().iter().copied();
        match self {
            Direction::Forward => blocks.take(1).collect(),
            Direction::Backward => {
                let exits = blocks.clone().filter(|&block| function.successors(block).is_empty());
                exits.chain(post_order(function)).chain(blocks).collect()
            }
        }
    }

    fn neighbours(self, function: &Function, block: Block) -> impl Iterator<Item = Block> {
        let (after, before) = match self {
            Direction::Forward => (function.successors(block), &[][..]),
            Direction::Backward => (&[][..], function.predecessors(block)),
        };
        after.iter().map(|successor| successor.block).chain(before.iter().copied())
    }

    fn reversed(self) -> Direction {
        if self == Direction::Forward { Direction::Backward } else { Direction::Forward }
    }
}

/// Walks the blocks that the roots reach. `enter` also gets the block that the walk came from.
pub(crate) fn depth_first(
    function: &Function,
    direction: Direction,
    mut enter: impl FnMut(Block, Option<Block>),
    mut leave: impl FnMut(Block),
) {
    let mut visited = SecondaryMap::<Block, bool>::with_capacity(function.blocks().len());
    let (mut roots, mut path) = (direction.roots(function).into_iter(), Vec::new());
    while let Some(root) = roots.find(|&root| !visited[root]) {
        visited[root] = true;
        enter(root, None);
        path.push((root, direction.neighbours(function, root)));
        while let Some((block, neighbours)) = path.last_mut() {
            match neighbours.find(|&next| !visited[next]) {
                Some(next) => {
                    visited[next] = true;
                    enter(next, Some(*block));
                    path.push((next, direction.neighbours(function, next)));
                }
                None => {
                    leave(*block);
                    path.pop();
                }
            }
        }
    }
}

/// The blocks that the entry reaches, each after its successors (back edges aside).
pub fn post_order(function: &Function) -> Vec<Block> {
    let mut order = Vec::with_capacity(function.blocks().len());
    depth_first(function, Direction::Forward, |_, _| {}, |block| order.push(block));
    order
}

/// A dominator or post-dominator tree. Answers dominance queries in constant time.
#[doc(alias("MachineDominatorTree", "MachinePostDominatorTree"))]
#[derive(Clone)]
pub struct Dominators {
    /// Each reachable block's interval in a pre-order walk of the tree. It holds the intervals of
    /// the blocks that it dominates; an unreachable block's is empty.
    intervals: SecondaryMap<Block, (u32, u32)>,
    parents: SecondaryMap<Block, Option<Block>>,
}

impl Dominators {
    pub(crate) fn new(function: &Function, direction: Direction) -> Dominators {
        let (order, above) = immediate_dominators(function, direction);

        let mut sizes = vec![1; order.len()];
        for rank in (1..order.len()).rev() {
            sizes[above[rank]] += sizes[rank];
        }
        let mut intervals = SecondaryMap::with_capacity(function.blocks().len());
        let mut parents = SecondaryMap::with_capacity(function.blocks().len());
        let mut next_free = vec![0; order.len()];
        for (rank, &block) in order.iter().enumerate() {
            let Some(block) = block else { continue };
            let start = next_free[above[rank]];
            next_free[above[rank]] += sizes[rank];
            next_free[rank] = start + 1;
            intervals[block] = (start, start + sizes[rank]);
            parents[block] = order[above[rank]];
        }
        Dominators { intervals, parents }
    }

    /// `block` and then the blocks that dominate it, nearest first.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(Some(block), |&block| self.parents[block])
    }

    /// Blocks that lead to different exits have no common post-dominator.
    #[doc(alias = "findNearestCommonDominator")]
    pub fn nearest_common(&self, blocks: impl IntoIterator<Item = Block>) -> Option<Block> {
        let mut blocks = blocks.into_iter().filter(|&block| self.is_reachable(block));
        let first = blocks.next()?;
        blocks.try_fold(first, |common, block| {
            self.ancestors(common).find(|&above| self.dominates(above, block))
        })
    }

    /// Sorting by this puts a block before those that it dominates.
    #[doc(alias = "getDFSNumIn")]
    pub fn rank(&self, block: Block) -> u32 {
        self.intervals[block].0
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
/// dominator. Number 0 is no block, and stands above all roots. The algorithm is the simple form
/// of Lengauer and Tarjan's.
fn immediate_dominators(
    function: &Function,
    direction: Direction,
) -> (Vec<Option<Block>>, Vec<usize>) {
    let (mut order, mut parents) = (vec![None], vec![0]);
    let mut ranks = SecondaryMap::<Block, Option<usize>>::new();
    let enter = |block, from: Option<Block>| {
        ranks[block] = Some(order.len());
        order.push(Some(block));
        parents.push(from.and_then(|from| ranks[from]).unwrap_or(0));
    };
    depth_first(function, direction, enter, |_| {});

    let own: Vec<usize> = (0..order.len()).collect();
    let mut forest =
        Forest { semis: own.clone(), least: own.clone(), ancestors: own, path: vec![] };
    let mut dominators = vec![0; order.len()];
    let mut waiting = vec![SmallVec::<[usize; 2]>::new(); order.len()];
    for rank in (1..order.len()).rev() {
        let sources =
            order[rank].iter().flat_map(|&it| direction.reversed().neighbours(function, it));
        for from in sources.filter_map(|from| ranks[from]).chain([parents[rank]]) {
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
