//! The paths that matches have taken through the built-in tables, which each thread remembers.
//!
//! Working out a match's next test takes longer than most tests do. It depends only on the outcomes
//! so far, and real code has few sequences of those. So they grow into a decision graph.

use std::cell::RefCell;

use rllc_rules::match_table::{
    Arguments, Arm, Mask, Next, Progress, ROOT_REGISTERS, Table, Test, filter_bit,
};
use rustc_hash::FxHashMap;

use super::{CompiledProbe, RuleTable, Slots};
use crate::Context;

/// The index of a node, or `FIRST_ARM` plus that of an arm, or one of the two values after it.
type Edge = u32;
const FIRST_ARM: Edge = 1 << 31;
const NO_MATCH: Edge = Edge::MAX - 1;
const UNEXPLORED: Edge = Edge::MAX;

/// A graph with more nodes and edges starts afresh.
const MAX_SIZE: usize = 1 << 16;

/// All that a step of a match reads, in one line of the cache.
#[repr(align(64))]
struct Node {
    probe: CompiledProbe,
    arguments: Arguments,
    case_filter: Mask,
    on_failure: Edge,
    /// For a value that the filter shows to have no case.
    on_success: Edge,
    /// The first other value that was seen here, which is likely to come again.
    usual: i64,
    on_usual: Edge,
}

struct Graph {
    rules: &'static RuleTable,
    /// By first batch and set of root registers.
    roots: Vec<Edge>,
    nodes: Vec<Node>,
    /// For each node, the match there and its test.
    details: Vec<(Progress, &'static Test)>,
    /// By node and value, the edges that the node has no room for.
    other_edges: FxHashMap<(Edge, i64), Edge>,
    known: FxHashMap<Progress, Edge>,
}

type BoxedGraph = Box<Graph>;

thread_local! {
    /// The last to be used is last.
    static GRAPHS: RefCell<Vec<BoxedGraph>> = const { RefCell::new(Vec::new()) };
}

/// As [`Table::find`] with all arms enabled.
#[inline(always)]
pub(super) fn find(
    cx: &Context<'_>,
    rules: &'static RuleTable,
    slots: &mut Slots,
) -> Option<&'static Arm> {
    let batch = rules.table.first_batch(cx.func.opcode(cx.root).0)?;
    let registers = slots.bind_root(cx.func, cx.root);
    let end = GRAPHS.with_borrow_mut(|graphs| {
        let graph = match graphs.last_mut() {
            Some(graph) if std::ptr::eq(graph.rules, rules) => graph,
            _ => bring_to_end(graphs, rules),
        };
        let root = match graph.roots[batch << ROOT_REGISTERS | registers] {
            UNEXPLORED => graph.explore_root(batch, registers),
            known => known,
        };
        graph.follow(root, cx, slots)
    });
    rules.table.arms.get((end - FIRST_ARM) as usize)
}

#[inline(never)]
fn bring_to_end<'a>(graphs: &'a mut Vec<BoxedGraph>, rules: &'static RuleTable) -> &'a mut Graph {
    let known = graphs.iter().position(|graph| std::ptr::eq(graph.rules, rules));
    let graph = known.map_or_else(|| Graph::new(rules).into(), |index| graphs.swap_remove(index));
    graphs.push_mut(graph)
}

impl Graph {
    #[cold]
    fn new(rules: &'static RuleTable) -> Graph {
        let roots = vec![UNEXPLORED; rules.table.batches.len() << ROOT_REGISTERS];
        let (nodes, details, other_edges, known) = Default::default();
        Graph { rules, roots, nodes, details, other_edges, known }
    }

    fn table(&self) -> &'static Table {
        &self.rules.table
    }

    /// Runs tests until an edge leads out of the graph.
    #[inline(always)]
    fn follow(&mut self, mut edge: Edge, cx: &Context<'_>, slots: &mut Slots) -> Edge {
        while let Some(node) = self.nodes.get(edge as usize) {
            let value = (node.probe)(cx, slots, &node.arguments);
            let next = match value {
                None => node.on_failure,
                Some(value) if node.case_filter & filter_bit(value) == 0 => node.on_success,
                Some(value) if value == node.usual => node.on_usual,
                Some(value) => *self.other_edges.get(&(edge, value)).unwrap_or(&UNEXPLORED),
            };
            edge = if next == UNEXPLORED { self.explore(edge, value) } else { next };
        }
        edge
    }

    /// Adds the edge from a node whose probe has given `value`.
    #[cold]
    fn explore(&mut self, from: Edge, value: Option<i64>) -> Edge {
        let (progress, test) = self.details[from as usize];
        let progress = self.table().after(progress, test, self.table().outcome(test, value));
        if self.nodes.len() + self.other_edges.len() >= MAX_SIZE {
            *self = Graph::new(self.rules);
            return self.edge_to(progress);
        }
        let edge = self.edge_to(progress);
        let node = &mut self.nodes[from as usize];
        match value {
            None => node.on_failure = edge,
            Some(value) if node.case_filter & filter_bit(value) == 0 => node.on_success = edge,
            Some(value) if node.on_usual == UNEXPLORED => {
                (node.usual, node.on_usual) = (value, edge)
            }
            Some(value) => _ = self.other_edges.insert((from, value), edge),
        }
        edge
    }

    #[cold]
    fn explore_root(&mut self, batch: usize, registers: usize) -> Edge {
        let edge = self.edge_to(self.table().start(batch, registers));
        self.roots[batch << ROOT_REGISTERS | registers] = edge;
        edge
    }

    /// What comes next for this match. Paths that leave the same tests and arms share a node.
    fn edge_to(&mut self, mut progress: Progress) -> Edge {
        let test = match self.table().next(&mut progress, |_| true) {
            Next::Nothing => return NO_MATCH,
            Next::Arm(index) => return FIRST_ARM + index as Edge,
            Next::Test(index) => &self.table().tests[index],
        };
        *self.known.entry(self.rules.table.without_needless_tests(progress)).or_insert_with(|| {
            self.details.push((progress, test));
            self.nodes.push(Node {
                probe: self.rules.library.probes[test.probe as usize],
                arguments: test.arguments,
                case_filter: test.case_filter,
                on_failure: UNEXPLORED,
                on_success: UNEXPLORED,
                usual: 0,
                on_usual: UNEXPLORED,
            });
            self.nodes.len() as Edge - 1
        })
    }
}
