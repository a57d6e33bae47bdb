//! Traversal orders of the control-flow graph, and its dominator and post-dominator trees.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;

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

    #[inline(always)]
    fn neighbour(self, function: &Function, block: Block, index: usize) -> Option<Block> {
        match self {
            Direction::Forward => function.successors(block).get(index).map(|to| to.block),
            Direction::Backward => function.predecessors(block).get(index).copied(),
        }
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
    let mut visited = block_map(function, false);
    // Each block with the index of its next neighbour.
    let mut path = Vec::with_capacity(function.blocks().len());
    for root in direction.roots(function) {
        if !std::mem::replace(&mut visited[root], true) {
            enter(root, None);
            path.push((root, 0));
        }
        while let Some((block, index)) = path.last_mut() {
            match direction.neighbour(function, *block, std::mem::replace(index, *index + 1)) {
                Some(next) if std::mem::replace(&mut visited[next], true) => {}
                Some(next) => {
                    enter(next, Some(*block));
                    path.push((next, 0));
                }
                None => {
                    leave(*block);
                    path.pop();
                }
            }
        }
    }
}

/// A map that seldom needs to grow.
fn block_map<T: Clone>(function: &Function, default: T) -> SecondaryMap<Block, T> {
    let mut map = SecondaryMap::with_default(default);
    map.resize(function.blocks().len());
    map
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
    /// Of the control-flow graph, and not of the tree.
    pub(crate) post_order: Arc<[Block]>,
}

impl Dominators {
    pub(crate) fn new(function: &Function, direction: Direction) -> Dominators {
        let mut post_order = Vec::with_capacity(function.blocks().len());
        let mut nodes = immediate_dominators(function, direction, |block| post_order.push(block));
        for rank in (1..nodes.len()).rev() {
            let Node { dominator, size, .. } = nodes[rank];
            nodes[dominator].size += size;
        }
        let (mut intervals, mut parents) = (block_map(function, (0, 0)), block_map(function, None));
        for rank in 1..nodes.len() {
            let Node { block: Some(block), dominator, size, .. } = nodes[rank] else { continue };
            let above = &mut nodes[dominator];
            let start = above.next_free;
            above.next_free += size;
            (intervals[block], parents[block]) = ((start, start + size), above.block);
            nodes[rank].next_free = start + 1;
        }
        Dominators { intervals, parents, post_order: post_order.into() }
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

    /// How many blocks it dominates, itself included. Their ranks follow its own.
    pub(crate) fn subtree_size(&self, block: Block) -> u32 {
        self.intervals[block].1 - self.intervals[block].0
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

/// A reachable block. Nodes refer to each other by their numbers in DFS pre-order. Number 0 is no
/// block, and stands above all roots.
#[derive(Clone, Copy, Default)]
struct Node {
    block: Option<Block>,
    parent: usize,
    semi: usize,
    dominator: usize,
    /// In the link-eval forest, where a root is its own ancestor.
    ancestor: usize,
    /// The node with the least semidominator from here up to the ancestor, which is left out.
    least: usize,
    /// The list of the nodes whose semidominator this is, threaded through them; 0 ends it.
    first_waiting: usize,
    next_waiting: usize,
    /// Of its subtree in the dominator tree, and where the interval of its next child starts.
    size: u32,
    next_free: u32,
}

/// The algorithm is the simple form of Lengauer and Tarjan's. `leave` is that of its walk.
fn immediate_dominators(
    function: &Function,
    direction: Direction,
    leave: impl FnMut(Block),
) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(function.blocks().len() + 1);
    nodes.push(Node::default());
    let mut ranks = block_map(function, 0);
    let enter = |block, from: Option<Block>| {
        let (rank, parent) = (nodes.len(), from.map_or(0, |from| ranks[from]));
        ranks[block] = rank;
        let own = Node { semi: rank, ancestor: rank, least: rank, size: 1, ..Node::default() };
        nodes.push(Node { block: Some(block), parent, ..own });
    };
    depth_first(function, direction, enter, leave);

    let mut path = Vec::new();
    for rank in (1..nodes.len()).rev() {
        let Node { block: Some(block), parent, .. } = nodes[rank] else { continue };
        let sources = (0..).map_while(|at| direction.reversed().neighbour(function, block, at));
        let mut semi = parent;
        for from in sources.map(|from| ranks[from]).filter(|&from| from != 0) {
            let least = if from <= rank { from } else { least_above(&mut nodes, from, &mut path) };
            semi = semi.min(nodes[least].semi);
        }
        let node = &mut nodes[rank];
        (node.semi, node.ancestor, node.dominator) = (semi, parent, parent);
        if semi != parent {
            nodes[rank].next_waiting = std::mem::replace(&mut nodes[semi].first_waiting, rank);
        }
        let mut below = std::mem::take(&mut nodes[parent].first_waiting);
        while below != 0 {
            let least = least_above(&mut nodes, below, &mut path);
            let is_bypassed = nodes[least].semi < nodes[below].semi;
            nodes[below].dominator = if is_bypassed { least } else { parent };
            below = nodes[below].next_waiting;
        }
    }
    for rank in 1..nodes.len() {
        let Node { dominator, semi, .. } = nodes[rank];
        if dominator != semi {
            nodes[rank].dominator = nodes[dominator].dominator;
        }
    }
    nodes
}

/// `eval`: the node with the least semidominator between `start` and its root in the forest.
/// Compresses the path, for which `path` is room.
fn least_above(nodes: &mut [Node], start: usize, path: &mut Vec<usize>) -> usize {
    let mut node = start;
    while nodes[node].ancestor != nodes[nodes[node].ancestor].ancestor {
        path.push(node);
        node = nodes[node].ancestor;
    }
    while let Some(node) = path.pop() {
        let Node { least, ancestor, .. } = nodes[nodes[node].ancestor];
        if nodes[least].semi < nodes[nodes[node].least].semi {
            nodes[node].least = least;
        }
        nodes[node].ancestor = ancestor;
    }
    nodes[start].least
}
