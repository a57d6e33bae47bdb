//! Machine instructions in a function: their operands, flags, accesses and branches.

use rllc_mir::{
    AtomicOrdering, Feature, Inst, MemFlags, MemOperand, Operand, PhysReg, Property, RegFlags, Type,
};
use rllc_rules::formula::{Meaning, OperandForm};

use super::access::Pointer;
use super::atomics::is_at_least;
use super::draws::Kind;
use super::memory::Address;
use super::{Machine, Side, Stop};
use crate::semantics::{
    Evaluator, Given, Lane, Outcome, Processor, Stored, Value, execute, operand_width,
    spell_features,
};
use crate::term::Term;

/// One instruction, while its meaning is worked out.
struct Running<'r, 'a, 'w> {
    machine: &'r mut Machine<'a, 'w>,
    inst: Inst,
    meaning: &'static Meaning,
    /// Where an atomic update has read, and what.
    found: Option<(Pointer, Address, Term)>,
}

impl Processor for Running<'_, '_, '_> {
    fn evaluator(&mut self) -> &mut Evaluator {
        &mut self.machine.world.evaluator
    }

    fn has_feature(&mut self, feature: Feature) -> Term {
        self.machine.function.subtarget.has(feature).into()
    }

    fn read_implicit(&mut self, register: PhysReg) -> Option<Term> {
        let lanes = self.machine.observe_register(register).lanes;
        Some(self.machine.plain_bits(&lanes))
    }

    fn load(&mut self, address: Term, ty: Type, ordering: AtomicOrdering) -> Option<Value> {
        let (machine, inst) = (&mut *self.machine, self.inst);
        let pointer = machine.machine_pointer(inst, address)?;
        let memory = machine.memory_operand(inst, ty, ordering);
        if self.meaning.store.is_some() {
            let (start, old) = machine.start_update(pointer, &memory);
            self.found = Some((pointer, start, old));
            return Some(Value::cut(&[old.into()], 0, ty));
        }
        let result = self.meaning.results.len().checked_sub(1);
        let result = result.and_then(|index| machine.function.operand(inst, index).as_vreg());
        let kind = result.map_or(Kind::Bits, |reg| Kind::of(machine.function, reg));
        Some(machine.read_value(pointer, &memory, ty, kind))
    }
}

impl Machine<'_, '_> {
    /// What a machine instruction sees of these lanes.
    pub(super) fn plain_bits(&mut self, lanes: &[Lane]) -> Term {
        let settled = self.world.evaluator.settle(&lanes.iter().copied().collect());
        Term::join(settled.iter().map(|lane| lane.bits))
    }

    /// Runs `inst` if it is a machine instruction with a meaning. Returns when it branches.
    pub(super) fn run_instruction(&mut self, inst: Inst) -> Result<Option<Term>, Stop> {
        let (function, opcode) = (self.function, self.function.opcode(inst));
        let Some(meaning) = self.world.plan.instruction(self.side, inst) else { return Ok(None) };
        let given = (0..).zip(&meaning.operands).map(|(index, form)| self.given(inst, index, form));
        let Some(given) = given.collect::<Result<Option<Vec<_>>, _>>()? else { return Ok(None) };
        let mut running = Running { machine: self, inst, meaning, found: None };
        let (outcome, found) = (execute(opcode, meaning, &given, &mut running), running.found);
        let Some(outcome) = outcome else {
            // The analysis of pointers has taken its word that it does no more than access memory.
            return if meaning.accesses_memory() { Err(self.unsupported(inst)) } else { Ok(None) };
        };
        let name = function.info(inst).name();
        if outcome.exists != Term::TRUE {
            self.leave_gap(format!("{name} needs {}", spell_features(function.facts(), meaning)));
        }
        // Frame lowering can replace a stack object only where the instruction takes an address.
        let has_stray_object = (function.operands(inst).iter().zip(&meaning.operands))
            .any(|pair| matches!(pair, (Operand::FrameIndex(_), OperandForm::Register(_))));
        let is_valid = outcome.is_valid & Term::from(!has_stray_object);
        match self.side {
            Side::After => self.undefined_if(!is_valid),
            Side::Before if is_valid != Term::TRUE => {
                self.trace.caveat = Some(format!("the old code's {name} cannot be encoded"));
                self.trace.gap = self.trace.caveat.clone();
            }
            Side::Before => {}
        }
        if let Some(stored) = &outcome.stored {
            self.finish_store(inst, stored, found, outcome.ordering)?;
        }
        self.set_results(inst, &outcome)?;
        Ok(Some(outcome.branches))
    }

    /// Rules out a proof, though not a refutation.
    pub(super) fn leave_gap(&mut self, reason: String) {
        self.trace.gap.get_or_insert(reason);
    }

    fn given(
        &mut self,
        inst: Inst,
        index: usize,
        form: &OperandForm,
    ) -> Result<Option<Given>, Stop> {
        let (function, operand) = (self.function, self.function.operand(inst, index));
        let width = operand_width(function.facts(), function.opcode(inst), index);
        Ok(match (operand, form) {
            (Operand::Reg(register), _) => {
                let width = width.map_or_else(|| self.type_of(inst, index).map(Type::bits), Ok)?;
                Some(match register.is_def() {
                    true => Given::Result(width),
                    false => {
                        let value = self.operand_of_width(inst, index, width)?;
                        Given::Bits(self.plain_bits(&value))
                    }
                })
            }
            (Operand::Imm(number), OperandForm::Source) => {
                width.map(|width| Given::Bits(Term::int(64, number).sext(width)))
            }
            (Operand::Imm(number), _) => Some(Given::Number(Term::int(64, number))),
            (Operand::Block(_), _) => Some(Given::Label),
            (Operand::FrameIndex(_), _) => self.symbol(operand).map(Given::Bits),
            _ => self.symbol(operand).map(|address| Given::Symbol(address, operand.target_flags())),
        })
    }

    /// The address that an operand names. Each thread has its own for a thread-local variable.
    fn symbol(&self, operand: Operand) -> Option<Term> {
        if let Operand::Global { name, .. } = operand
            && let Some(global) = self.module.global(self.function.text(name))
            && global.thread_local.is_some()
        {
            return None;
        }
        let plan = self.world.plan;
        let (number, offset) = plan.layout.find(plan.side(self.side).code, self.side, operand)?;
        let start = self.world.objects[number].0;
        Some(start + start.like(offset))
    }

    fn machine_pointer(&mut self, inst: Inst, address: Term) -> Option<Pointer> {
        let plan = self.world.plan;
        let address_space = self.function.memory(inst).first().map_or(0, |at| at.address_space);
        if address.width() != plan.pointer_width(address_space) {
            return None;
        }
        // The old code may have the address in a register.
        let lane = self.align(Value::scalar(address))[0];
        Some(Pointer { lane, address_space, origin: plan.side(self.side).pointers.of_access(inst) })
    }

    /// The instruction's own, but with the size and no more than the ordering that it really has.
    fn memory_operand(&mut self, inst: Inst, ty: Type, ordering: AtomicOrdering) -> MemOperand {
        let (function, info) = (self.function, self.function.info(inst));
        let [memory] = function.memory(inst) else {
            let reason = format!("{} does not have one memory operand", info.name());
            let old = self.world.plan.side(Side::Before).code.function;
            if old.all_insts().flat_map(|at| old.memory(at)).any(|at| !at.is_unordered()) {
                self.trace.caveat = Some(reason.clone());
            }
            // Passes take such an access for volatile, so new code would have to keep it.
            if self.side == Side::Before || !function.memory(inst).is_empty() {
                self.leave_gap(reason);
            }
            let flags = if info.is(Property::MayStore) { MemFlags::STORE } else { MemFlags::LOAD };
            return MemOperand::new(flags, ty, Default::default(), 1);
        };
        if memory.ty.is_valid() && memory.ty.bytes() < ty.bytes() {
            self.leave_gap(format!("{} reaches past its memory operand", info.name()));
        }
        if memory.is_atomic() && ty.bits() > self.world.plan.layout.address_width {
            self.leave_gap(format!("{} is not known to be atomic", info.name()));
        }
        let limit = |claimed| if is_at_least(ordering, claimed) { claimed } else { ordering };
        MemOperand {
            ty,
            ordering: limit(memory.ordering),
            failure_ordering: limit(memory.failure_ordering),
            ..*memory
        }
    }

    fn finish_store(
        &mut self,
        inst: Inst,
        stored: &Stored,
        found: Option<(Pointer, Address, Term)>,
        ordering: AtomicOrdering,
    ) -> Result<(), Stop> {
        let width = Lane::total_width(&stored.value);
        let memory = self.memory_operand(inst, Type::scalar(width), ordering);
        match (found, stored.condition) {
            (Some((pointer, start, old)), succeeds) if old.width() == width => {
                let new = Lane::slice(&stored.value, 0, width);
                self.finish_update((pointer, start, old), new, succeeds.map(Lane::from), &memory);
            }
            (None, None) if let Some(pointer) = self.machine_pointer(inst, stored.address) => {
                self.store_value(pointer, &memory, &stored.value);
            }
            _ => return Err(self.unsupported(inst)),
        }
        Ok(())
    }

    fn set_results(&mut self, inst: Inst, outcome: &Outcome) -> Result<(), Stop> {
        for (index, value) in outcome.results.iter().enumerate() {
            let value = self.resize(value, self.type_of(inst, index)?);
            self.define(inst, index, value)?;
        }
        for &(register, bits) in &outcome.implicit_results {
            let is_dead = self.function.operands(inst).iter().any(|operand| {
                let written = operand.as_reg_operand().filter(|at| at.reg == register.into());
                written.is_some_and(|at| at.flags.contains(RegFlags::DEF | RegFlags::DEAD))
            });
            // Later passes may move or drop a write that is said to be dead.
            let is_lost = is_dead && self.side == Side::After;
            let bits = if is_lost { self.world.evaluator.choose(bits.width()) } else { bits };
            self.write_register(register, &[bits.into()]);
        }
        Ok(())
    }
}
