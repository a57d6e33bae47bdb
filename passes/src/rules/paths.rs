//! The paths that matches have taken through the built-in tables, which each thread remembers.
//!
//! Working out a match's next test takes longer than most tests do. It depends only on the outcomes
//! so far, and real code has few sequences of those. So they grow into a decision graph.

use std::cell::RefCell;

use rllc_rules::match_table::{Arm, Next, Outcome, Progress, ROOT_REGISTERS, Table, Test};
use rustc_hash::FxHashMap;

use super::{CompiledProbe, RuleTable, Slots};
use crate::Context;

/// The index of a node, or `FIRST_ARM` plus that of an arm, or one of the two values after it.
type Edge = u32;
const FIRST_ARM: Edge = 1 << 31;
const NO_MATCH: Edge = Edge::MAX - 1;
const UNEXPLORED: Edge = Edge::MAX;

/// A graph with more nodes starts afresh.
const MAX_NODES: usize = 1 << 16;

struct Node {
    probe: CompiledProbe,
    test: &'static Test,
    on_failure: Edge,
    /// For a value without a case.
    on_success: Edge,
    /// The first value with a case that was seen here, which is likely to come again.
    usual: i64,
    on_usual: Edge,
}

struct Graph {
    rules: &'static RuleTable,
    /// By first batch and set of root registers.
    roots: Vec<Edge>,
    nodes: Vec<Node>,
    /// For each node, the match there, and where the edges for its test's cases start.
    details: Vec<(Progress, usize)>,
    case_edges: Vec<Edge>,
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
        let (nodes, details, case_edges, known) = Default::default();
        Graph { rules, roots, nodes, details, case_edges, known }
    }

    fn table(&self) -> &'static Table {
        &self.rules.table
    }

    /// Runs tests until an edge leads out of the graph.
    #[inline(always)]
    fn follow(&mut self, mut edge: Edge, cx: &Context<'_>, slots: &mut Slots) -> Edge {
        while let Some(node) = self.nodes.get(edge as usize) {
            let value = (node.probe)(cx, slots, node.test);
            let next = match value {
                None => node.on_failure,
                Some(value) if !node.test.may_have_case(value) => node.on_success,
                Some(value) if value == node.usual => node.on_usual,
                Some(_) => UNEXPLORED,
            };
            edge = if next == UNEXPLORED { self.leave(edge as usize, value) } else { next };
        }
        edge
    }

    /// The edge from a node whose probe has given `value`.
    #[inline(never)]
    fn leave(&mut self, index: usize, value: Option<i64>) -> Edge {
        let outcome = self.table().outcome(self.nodes[index].test, value);
        match *self.edge(index, outcome) {
            UNEXPLORED => self.explore(index, outcome, value),
            known => known,
        }
    }

    #[inline(always)]
    fn edge(&mut self, index: usize, outcome: Outcome) -> &mut Edge {
        match outcome {
            Outcome::Failure => &mut self.nodes[index].on_failure,
            Outcome::Success => &mut self.nodes[index].on_success,
            Outcome::Case(case) => &mut self.case_edges[self.details[index].1 + case],
        }
    }

    #[cold]
    fn explore(&mut self, index: usize, outcome: Outcome, value: Option<i64>) -> Edge {
        let progress = self.table().after(self.details[index].0, self.nodes[index].test, outcome);
        if self.nodes.len() >= MAX_NODES {
            *self = Graph::new(self.rules);
            return self.edge_to(progress);
        }
        let edge = self.edge_to(progress);
        *self.edge(index, outcome) = edge;
        let node = &mut self.nodes[index];
        if let (Outcome::Case(_), Some(value), UNEXPLORED) = (outcome, value, node.on_usual) {
            (node.usual, node.on_usual) = (value, edge);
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
            self.details.push((progress, self.case_edges.len()));
            self.case_edges.extend(std::iter::repeat_n(UNEXPLORED, test.cases.1 as usize));
            let probe = self.rules.library.probes[test.probe as usize];
            let [on_failure, on_success, on_usual] = [UNEXPLORED; 3];
            self.nodes.push(Node { probe, test, on_failure, on_success, usual: 0, on_usual });
            self.nodes.len() as Edge - 1
        })
    }
}
