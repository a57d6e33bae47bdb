//! Calls, markers, and the instructions whose meaning is not known.

use std::rc::Rc;

use rllc_mir::{Inst, InstFlags, Operand, Property, RegFlags, op};

use super::draws::Kind;
use super::memory::{Contents, Write};
use super::{Event, Machine, Observed, Sight, Stop};
use crate::semantics::{self, Lane, Operation, Results, Value};
use crate::term::Term;

impl Machine<'_, '_> {
    /// Runs the pseudo-instructions that stand for no code of their own.
    pub(super) fn mark(&mut self, inst: Inst) -> Result<bool, Stop> {
        let (function, plan) = (self.function, self.world.plan);
        let (info, operands) = (function.info(inst), function.operands(inst));
        if info.name().starts_with("ADJCALLSTACK") {
            self.adjust_stack(inst);
        } else if function.opcode(inst) == op::FAKE_USE {
            let event = self.describe(inst)?;
            self.record(event);
        } else if info.is(Property::Meta) && !operands.iter().any(|operand| operand.is_def()) {
            self.add_fixture(&plan.identity(self.side, inst));
            if matches!(function.opcode(inst), op::LIFETIME_START | op::LIFETIME_END) {
                self.forget_object(operands[0]);
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Another object may use the bytes of one that is dead. No counterexample relies on that.
    fn forget_object(&mut self, slot: Operand) {
        let (plan, side) = (self.world.plan, self.side);
        let found = plan.layout.find(plan.side(side).code, side, slot);
        if let Some((number, _)) = found.filter(|_| !self.world.is_concrete()) {
            let start = self.world.object_start(number);
            let size = start.base.like(plan.layout.object(number).sizes[1] as i64);
            let marker = Term::int(32, self.trace.fixtures.len() as i64);
            let contents = Contents::Dead { marker, position: self.state.position };
            self.state.memory.push(Write::Range { start, size, contents });
            self.start_era();
        }
    }

    /// Moves the stack pointer, which is the register that the instruction reads.
    fn adjust_stack(&mut self, inst: Inst) {
        let operands = self.function.operands(inst);
        let size = operands.first().and_then(|operand| operand.as_imm()).unwrap_or(0);
        let size = if self.function.info(inst).name().ends_with("DOWN") { -size } else { size };
        let mut reads = operands.iter().filter(|operand| operand.is_use() && size != 0);
        if let Some(register) = reads.find_map(|operand| operand.as_reg()?.as_physical()) {
            let lanes = self.observe_whole_register(register).lanes;
            let pointer = Lane::slice(&lanes, 0, Lane::total_width(&lanes));
            self.write_register(register, &[pointer.map(|bits| bits + bits.like(size))]);
        }
    }

    /// The results of a generic operation. One on floats that has no semantics, such as `G_FSIN`,
    /// is an unknown function of each lane.
    pub(super) fn evaluate(&mut self, operation: &Operation) -> Option<Results> {
        if let Some(results) = self.world.evaluator.evaluate(operation) {
            return Some(results);
        }
        let (opcode, values) = (operation.opcode, operation.values().collect::<Vec<_>>());
        let is_lane_wise = semantics::is_float_operand(opcode, 0)
            && values.len() == operation.arguments.len()
            && values.iter().all(|value| value.len() == operation.results[0].lanes() as usize);
        let &[ty] = operation.results else { return None };
        if !is_lane_wise || operation.flags.set.contains(InstFlags::NSZ) {
            return None;
        }
        let name: Rc<str> = self.function.facts().opcode(opcode).name().into();
        let lane = |index: usize| {
            let bits: Vec<Term> = values.iter().map(|value| value[index].bits).collect();
            let result = self.unknown_function(name.clone(), &bits, ty.element_bits());
            let floats = (1..).zip(bits).filter(|at| semantics::is_float_operand(opcode, at.0));
            let floats = floats.map(|(_, bits)| bits).chain([result]);
            let broken = floats.map(|bits| semantics::breaks_promise(operation, bits));
            Lane {
                bits: result,
                poison: Term::any(values.iter().map(|at| at[index].poison).chain(broken)),
            }
        };
        Some([(0..ty.lanes() as usize).map(lane).collect::<Value>()].into_iter().collect())
    }

    pub(super) fn unknown_function(
        &mut self,
        name: Rc<str>,
        arguments: &[Term],
        width: u32,
    ) -> Term {
        let result = self.world.evaluator.opaque(&name, arguments, width);
        self.trace.unknown_functions.insert(name);
        result
    }

    /// An instruction as an event, with the registers that it reads.
    pub(super) fn describe(&mut self, inst: Inst) -> Result<Event, Stop> {
        let function = self.function;
        let mut label = function.info(inst).name().to_owned();
        let mut operands = Vec::new();
        for (index, &operand) in function.operands(inst).iter().enumerate() {
            match operand {
                Operand::Reg(read) if read.flags.intersects(RegFlags::DEF | RegFlags::UNDEF) => {}
                Operand::Reg(read) if let Some(register) = read.reg.as_physical() => {
                    operands.push(self.observe_register(register));
                }
                Operand::Reg(read) if read.reg.is_virtual() => {
                    operands.push(Observed::new(
                        format!("operand {index}"),
                        &self.operand(inst, index)?,
                    ));
                }
                Operand::Global { .. } | Operand::ExternalSymbol { .. } | Operand::Intrinsic(_) => {
                    label += &format!(" {}", rllc_mir::print::operand(function, inst, index));
                }
                _ => {}
            }
        }
        let identity = self.world.plan.identity(self.side, inst);
        Ok(Event { identity, is_opaque: true, ..Event::new(label, operands, Sight::Nothing) })
    }

    /// Runs an instruction of unknown meaning: an event if it has effects, or else a function.
    pub(super) fn run_opaque(&mut self, inst: Inst) -> Result<(), Stop> {
        let function = self.function;
        let info = function.info(inst);
        let has = |properties: &[Property]| properties.iter().any(|&property| info.is(property));
        let may_write = has(&[Property::Call, Property::MayStore, Property::SideEffects])
            || function.opcode(inst) == op::INLINEASM;
        let mut event = self.describe(inst)?;
        if !may_write
            && !has(&[Property::MayLoad, Property::Convergent, Property::MayRaiseFpException])
        {
            return self.run_unknown_function(inst, &event);
        }
        if may_write || info.is(Property::MayLoad) {
            event.sight = Sight::Callee;
        }
        for &register in &self.world.plan.roles.reserved {
            if !event.operands.iter().any(|operand| operand.register == Some(register)) {
                event.operands.push(self.observe_whole_register(register));
            }
        }
        let position = self.record(event);
        if may_write {
            self.share_memory(position);
        }
        self.clobber_by_masks(inst, "as left by event", position);
        for (index, &operand) in
            function.operands(inst).iter().enumerate().filter(|at| at.1.is_def())
        {
            let register = operand.as_reg().and_then(|reg| reg.as_physical());
            // A callee leaves the stack pointer as it found it.
            if has(&[Property::Call])
                && register.is_some_and(|at| function.facts().is_reserved_by_default(at))
            {
                continue;
            }
            register.into_iter().for_each(|register| _ = self.register_widths.remove(&register));
            let ty = self.type_of(inst, index)?;
            let name = match register {
                Some(register) => format!("${}", function.facts().register_name(register)),
                None => format!("operand {index}"),
            };
            let wish = self.world.draw(Kind::of_result(function, inst, operand), ty.bits());
            let bits =
                self.world.input(&format!("{name} after event"), &[position], ty.bits(), wish);
            self.define(inst, index, Value::cut(&[bits.into()], 0, ty))?;
        }
        Ok(())
    }

    fn run_unknown_function(&mut self, inst: Inst, event: &Event) -> Result<(), Stop> {
        let lanes = event.operands.iter().flat_map(|operand| &operand.lanes);
        let poison = Term::any(lanes.map(|lane| lane.poison));
        let whole = |at: &Observed| Lane::slice(&at.lanes, 0, Lane::total_width(&at.lanes)).bits;
        let arguments: Vec<Term> = event.operands.iter().map(whole).collect();
        let names: Vec<&str> = event.operands.iter().map(|operand| &*operand.name).collect();
        let operands = self.function.operands(inst).iter().enumerate();
        for (index, operand) in operands.filter(|(_, operand)| operand.is_def()) {
            let ty = self.type_of(inst, index)?;
            let name: Rc<str> = format!("result {index} of {} {names:?}", event.identity).into();
            // Which lanes poison reaches is not known either.
            let poison = match poison {
                Term::FALSE => poison,
                _ => poison & self.world.evaluator.opaque(&name, &arguments, 1),
            };
            let mut users = operand.as_vreg().into_iter().flat_map(|reg| self.function.users(reg));
            let is_part_of_address =
                |user| super::pointers::symbol_operand(self.function, user).is_some();
            let bits = match operand.as_vreg().is_some() && users.all(is_part_of_address) {
                true => self.world.evaluator.opaque(&name, &arguments, ty.bits()),
                false => self.unknown_function(name, &arguments, ty.bits()),
            };
            self.define(inst, index, Value::cut(&[Lane { bits, poison }], 0, ty))?;
        }
        Ok(())
    }
}
