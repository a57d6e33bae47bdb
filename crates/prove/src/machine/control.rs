//! Branches, phis and returns.

use std::collections::BTreeMap;

use rllc_mir::{Block, Function, Inst, Property, op, post_order};
use rustc_hash::FxHashMap;

use super::{Event, Machine, Stop};
use crate::semantics::Value;
use crate::term::Term;

/// How many instructions a run may repeat in loops.
const MAX_REPEATS: usize = 5_000;

/// One way into a block.
#[derive(Clone, Copy)]
struct Edge {
    from: Block,
    when: Term,
    event_count: Term,
}

impl Machine<'_> {
    pub(super) fn run_blocks(&mut self) -> Result<(), Stop> {
        let mut order = post_order(self.function);
        order.reverse();
        let ranks: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
        let mut pending: BTreeMap<usize, Vec<Edge>> = BTreeMap::new();
        if let Some(&from) = order.first() {
            pending.insert(0, vec![Edge { from, when: Term::TRUE, event_count: self.event_count }]);
        }
        let mut budget = MAX_REPEATS + self.function.all_insts().count() + order.len();
        while let Some((rank, edges)) = pending.pop_first() {
            let from = order[rank];
            budget = budget.checked_sub(1 + self.function.insts(from).count()).ok_or(Stop::Loop)?;
            for (block, when) in self.run_block(from, &edges)? {
                let next = *ranks.get(&block).ok_or(Stop::Unsupported("a branch"))?;
                if next <= rank && (when != Term::TRUE || self.evaluator.inputs.is_none()) {
                    return Err(Stop::Loop);
                }
                let edge = Edge { from, when, event_count: self.event_count };
                pending.entry(next).or_default().push(edge);
            }
        }
        Ok(())
    }

    /// Returns the blocks that may come next, and when they do.
    fn run_block(&mut self, block: Block, edges: &[Edge]) -> Result<Vec<(Block, Term)>, Stop> {
        let function = self.function;
        self.evaluator.reached = Term::any(edges.iter().map(|edge| edge.when));
        let merge = |count, edge: &Edge| edge.when.select(edge.event_count, count);
        self.event_count = edges.iter().fold(edges[0].event_count, merge);
        // The phis of a block read their inputs at once.
        let phis: Vec<Inst> = function.insts(block).filter(|&inst| function.is_phi(inst)).collect();
        let values = phis.iter().map(|&phi| self.phi(phi, edges)).collect::<Result<Vec<_>, _>>()?;
        for (&phi, value) in phis.iter().zip(values) {
            self.define(phi, 0, value)?;
        }
        let mut exits = Vec::new();
        for inst in function.insts(block).filter(|&inst| !function.is_phi(inst)) {
            let info = function.info(inst);
            let target = function.operands(inst).iter().find_map(|operand| operand.as_block());
            if info.is(Property::Branch) && !info.is(Property::Return) {
                let target = target.ok_or_else(|| self.unsupported(inst))?;
                let taken = self.is_taken(inst)?;
                exits.push((target, self.evaluator.reached & taken));
                self.evaluator.reached &= !taken;
            } else if info.is(Property::Return) {
                self.enter(inst);
                self.trace.has_call |= info.is(Property::Call);
                let event = self.describe(inst)?;
                self.leave(event);
            } else if !function.is_debug(inst) && !is_marker(function, inst) {
                self.step(inst)?;
            }
        }
        let is_successor =
            |next: &Block| function.successors(block).iter().any(|s| s.block == *next);
        match function.next_block(block).filter(is_successor) {
            Some(next) => exits.push((next, self.evaluator.reached)),
            None => self.leave(Event::new("the end".to_owned(), Vec::new())),
        }
        exits.retain(|&(_, when)| when != Term::FALSE);
        Ok(exits)
    }

    fn phi(&mut self, phi: Inst, edges: &[Edge]) -> Result<Value, Stop> {
        self.enter(phi);
        let mut merged = None;
        for edge in edges {
            let operands = self.function.operands(phi);
            let position =
                operands.iter().position(|operand| operand.as_block() == Some(edge.from));
            let value = self.operand(phi, position.ok_or_else(|| self.unsupported(phi))? - 1)?;
            if self.type_of(phi, 0)?.bits() != crate::semantics::Lane::total_width(&value) {
                return Err(self.unsupported(phi));
            }
            let value = Value::cut(&value, 0, self.type_of(phi, 0)?);
            merged =
                Some(merged.map_or(value.clone(), |old| Value::select(edge.when, &value, &old)));
        }
        merged.ok_or_else(|| self.unsupported(phi))
    }

    fn is_taken(&mut self, branch: Inst) -> Result<Term, Stop> {
        match self.function.opcode(branch) {
            op::G_BRCOND => {
                self.enter(branch);
                let lane = self.operand(branch, 0)?[0];
                let condition = self.evaluator.condition(lane, false);
                self.evaluator.undefined_if(condition.poison);
                Ok(condition.bits)
            }
            _ if self.function.operands(branch).len() == 1
                && self.function.info(branch).is(Property::Barrier) =>
            {
                Ok(Term::TRUE)
            }
            _ => Err(self.unsupported(branch)),
        }
    }

    fn leave(&mut self, mut event: Event) {
        if self.evaluator.reached == Term::FALSE {
            return;
        }
        if event.operands.is_empty() {
            for register in self.shared.implied_results.clone() {
                event.operands.push(self.named_register(register));
            }
        }
        event.sees_memory = true;
        event.is_exit = true;
        self.record(event);
        self.evaluator.reached = Term::FALSE;
    }
}

/// An instruction such as a label, which does nothing.
fn is_marker(function: &Function, inst: Inst) -> bool {
    function.info(inst).is(Property::Meta) && !function.operands(inst).iter().any(|o| o.is_def())
}
