//! Branches, phis and returns.

use std::collections::BTreeMap;

use rllc_mir::header::BlockFlags;
use rllc_mir::{Block, Inst, Operand, Property, op};

use super::history::History;
use super::{Event, Machine, Mode, Observed, Sight, State, Stop};
use crate::semantics::{Lane, Value};
use crate::term::Term;

/// How many instructions a run on constants may repeat in loops, and how many events it may have.
const MAX_REPEATS: usize = 5_000;
const MAX_REPEATED_EVENTS: usize = 100;
/// Reading a byte goes one level deeper for each place where paths meet.
const MAX_JOINS: usize = 1_000;

/// One way into a block.
pub(super) struct Edge {
    pub to: Block,
    pub when: Term,
    pub state: State,
    /// The values of the block's phis.
    pub phis: Vec<Value>,
}

impl Machine<'_, '_> {
    pub(super) fn run_blocks(&mut self) -> Result<(), Stop> {
        let body = self.world.plan.side(self.side);
        let mut pending: BTreeMap<usize, Vec<Edge>> = BTreeMap::new();
        if let Some(&to) = body.order.first() {
            let edge = Edge { to, when: Term::TRUE, state: self.state.clone(), phis: Vec::new() };
            pending.insert(0, vec![edge]);
        }
        let size = self.function.all_insts().count() + body.order.len();
        let (mut steps, mut joins) = (0, 0);
        while let Some((rank, edges)) = pending.pop_first() {
            steps += 1 + self.function.insts(body.order[rank]).count();
            joins += usize::from(edges.len() > 1);
            let is_long = steps > size + MAX_REPEATS
                || steps > size && self.trace.events.len() > MAX_REPEATED_EVENTS;
            if joins > MAX_JOINS {
                return Err(Stop::TooLarge);
            } else if is_long {
                self.trace.is_cut_short = true;
                break;
            }
            for edge in self.run_block(rank, edges)? {
                let next = body.ranks[&edge.to];
                match self.world.mode {
                    _ if next > rank => pending.entry(next).or_default().push(edge),
                    Mode::Concrete if edge.when == Term::TRUE => {
                        pending.entry(next).or_default().push(edge)
                    }
                    Mode::Concrete => return Err(Stop::Loop("a loop depends on an undef")),
                    Mode::Inductive => self.take_back_edge(edge)?,
                    Mode::FirstTrip => {}
                }
            }
            if self.world.evaluator.undefined == Term::TRUE && self.world.is_concrete() {
                self.trace.is_cut_short = !pending.is_empty();
                break;
            }
        }
        Ok(())
    }

    pub(super) fn phis(&self, block: Block) -> Vec<Inst> {
        self.function.insts(block).filter(|&inst| self.function.is_phi(inst)).collect()
    }

    /// Takes up the state that the edges bring, and returns the values of the phis.
    fn join(&mut self, edges: Vec<Edge>) -> Vec<Value> {
        self.world.evaluator.reached = Term::any(edges.iter().map(|edge| edge.when));
        let count = |of: fn(&State) -> Term| {
            let merge = |other, edge: &Edge| edge.when.select(of(&edge.state), other);
            edges[1..].iter().fold(of(&edges[0].state), merge)
        };
        let (position, era) = (count(|state| state.position), count(|state| state.era));
        let phi = |(index, first): (usize, &Value)| {
            let merge = |other, edge: &Edge| Value::select(edge.when, &edge.phis[index], &other);
            edges[1..].iter().fold(first.clone(), merge)
        };
        let phis = edges[0].phis.iter().enumerate().map(phi).collect();
        let (memories, registers) = (edges.into_iter())
            .map(|Edge { when, state, .. }| ((when, state.memory), (when, state.registers)))
            .unzip();
        let (memory, registers) = (History::join(memories), History::join(registers));
        self.state = State { memory, registers, position, era };
        phis
    }

    /// Returns the edges that may be taken next.
    fn run_block(&mut self, rank: usize, edges: Vec<Edge>) -> Result<Vec<Edge>, Stop> {
        let (function, block) = (self.function, edges[0].to);
        let mut values = self.join(edges);
        self.trace.blocks.insert(rank, self.world.evaluator.reached);
        if self.world.mode == Mode::Inductive {
            values = self.enter_loop(block, values)?;
        }
        for (phi, value) in self.phis(block).into_iter().zip(values) {
            self.define(phi, 0, value)?;
        }
        let mut exits = Vec::new();
        let successors = function.successors(block).iter().map(|successor| successor.block);
        let is_pad =
            |&to: &Block| function.block(to).attributes.flags.contains(BlockFlags::LANDING_PAD);
        let pads: Vec<Block> = successors.clone().filter(is_pad).collect();
        let may_throw = |&inst: &Inst| {
            function.info(inst).is(Property::Call) && self.library_call(inst).is_none()
                || function.opcode(inst) == op::INLINEASM
        };
        let invoke = function.insts_reversed(block).filter(|_| !pads.is_empty()).find(may_throw);
        for inst in
            function.insts(block).filter(|&at| !function.is_phi(at) && !function.is_debug(at))
        {
            let info = function.info(inst);
            if self.world.evaluator.reached == Term::FALSE {
                break;
            } else if info.is(Property::Return) {
                self.run_return(inst)?;
            } else if info.is(Property::Branch) || function.opcode(inst) == op::INLINEASM_BR {
                self.enter(inst);
                for (to, taken) in self.destinations(inst)? {
                    exits.extend(self.branch(block, to, taken)?);
                }
            } else {
                self.step(inst)?;
            }
            for (number, &pad) in pads.iter().enumerate().filter(|_| Some(inst) == invoke) {
                let name = format!("unwinding to pad {number} before event");
                let unwinds = self.world.input(&name, &[self.state.position], 1, None);
                exits.extend(self.branch(block, pad, unwinds)?);
            }
        }
        let falls_to = |next: &Block| successors.clone().any(|to| to == *next) && !is_pad(next);
        match function.next_block(block).filter(falls_to) {
            Some(next) => exits.extend(self.branch(block, next, Term::TRUE)?),
            None => self.leave(Event::new("reaches the end".to_owned(), Vec::new(), Sight::Caller)),
        }
        Ok(exits)
    }

    /// Where a branch may go, each with when it does if it has not gone elsewhere.
    fn destinations(&mut self, branch: Inst) -> Result<Vec<(Block, Term)>, Stop> {
        let function = self.function;
        match (function.opcode(branch), function.operands(branch)) {
            (op::G_BRCOND, &[_, Operand::Block(to)]) => {
                let lane = self.operand(branch, 0)?[0];
                let condition = self.world.evaluator.condition(lane, false);
                Ok(vec![(to, self.definite(condition))])
            }
            (op::G_BRJT, &[_, Operand::JumpTable { index, .. }, _])
                if self.names_own_table(branch) =>
            {
                let table = &function.frame.jump_tables[index as usize];
                let lane = self.operand(branch, 2)?[0];
                let entry = self.definite(lane);
                self.undefined_if(!entry.is_below(table.len() as u32));
                let mut cases = indexmap::IndexMap::new();
                for (number, &to) in (0..).zip(table) {
                    *cases.entry(to).or_insert(Term::FALSE) |= entry.equals(entry.like(number));
                }
                cases.last_mut().into_iter().for_each(|(_, taken)| *taken = Term::TRUE);
                Ok(cases.into_iter().collect())
            }
            (_, &[Operand::Block(to)]) if function.info(branch).is(Property::Barrier) => {
                Ok(vec![(to, Term::TRUE)])
            }
            _ => {
                let meaning = self.world.plan.instruction(self.side, branch);
                let label = meaning.and_then(|meaning| Some(meaning.branch.as_ref()?.label));
                let to = label.and_then(|index| function.operand(branch, index).as_block());
                let exit = to.zip(self.run_instruction(branch)?);
                Ok(vec![exit.ok_or_else(|| self.unsupported(branch))?])
            }
        }
    }

    /// Whether the pointer that a `G_BRJT` is given is the address of the table that it names.
    fn names_own_table(&self, branch: Inst) -> bool {
        let function = self.function;
        let table = function.operand(branch, 0).as_vreg().and_then(|reg| function.def(reg));
        table.is_some_and(|table| {
            function.opcode(table) == op::G_JUMP_TABLE
                && function.operand(table, 1) == function.operand(branch, 1)
        })
    }

    fn branch(&mut self, from: Block, to: Block, taken: Term) -> Result<Option<Edge>, Stop> {
        let ranks = &self.world.plan.side(self.side).ranks;
        let edge = (ranks[&from], *ranks.get(&to).ok_or(Stop::Unsupported("a branch"))?);
        let reached = self.world.evaluator.reached;
        let when = self.align_edge(edge, reached & taken);
        self.world.evaluator.reached = reached & !taken;
        if when == Term::FALSE {
            return Ok(None);
        }
        let mut phis = Vec::new();
        for phi in self.phis(to) {
            self.enter(phi);
            let operands = self.function.operands(phi);
            let position = operands.iter().position(|operand| operand.as_block() == Some(from));
            let value = self.operand(phi, position.ok_or_else(|| self.unsupported(phi))? - 1)?;
            let ty = self.type_of(phi, 0)?;
            if ty.bits() != Lane::total_width(&value) && self.function.opcode(phi) == op::G_PHI {
                return Err(self.unsupported(phi));
            }
            phis.push(self.resize(&value, ty));
        }
        Ok(Some(Edge { to, when, state: self.state.clone(), phis }))
    }

    fn run_return(&mut self, inst: Inst) -> Result<(), Stop> {
        self.enter(inst);
        let plan = self.world.plan;
        let event = match plan.plain_return() {
            // A tail call of a library function stands for the operation and a return.
            Some((plain, results)) if self.call_library(inst)? => {
                let operands = results.iter().map(|&at| self.observe_register(at)).collect();
                let identity = plan.identity(super::Side::Before, plain);
                Event { identity, ..Event::new("returns".to_owned(), operands, Sight::Caller) }
            }
            _ if self.function.info(inst).is(Property::Call) => {
                Event { sight: Sight::Caller, ..self.describe(inst)? }
            }
            _ => {
                Event { label: "returns".to_owned(), sight: Sight::Caller, ..self.describe(inst)? }
            }
        };
        self.leave(event);
        Ok(())
    }

    /// Ends a path, with the registers that the caller relies on.
    fn leave(&mut self, mut event: Event) {
        if self.world.evaluator.reached == Term::FALSE {
            return;
        }
        let roles = &self.world.plan.roles;
        let implied = roles.implied_results.iter().filter(|_| event.operands.is_empty());
        let implied: Vec<Observed> = implied.map(|&at| self.observe_register(at)).collect();
        event.operands.extend(implied);
        let is_proof = !self.world.is_concrete();
        let doubtful = roles.perhaps_callee_saved.iter().filter(|_| is_proof);
        for &register in roles.reserved.iter().chain(&roles.callee_saved).chain(doubtful) {
            let facts = self.function.facts();
            let mut results = event.operands.iter().filter_map(|operand| operand.register);
            if !results.any(|result| facts.registers_overlap(result, register)) {
                event.operands.push(self.observe_whole_register(register));
            }
        }
        self.record(event);
        self.world.evaluator.reached = Term::FALSE;
    }
}
