//! Operands, results, and the instructions that only compute.

use rllc_mir::{FloatFormat, Inst, InstFlags, Int, Operand, Reg, Type, VReg, op, print};

use super::draws::Kind;
use super::pointers::symbol_operand;
use super::subregisters::register_type;
use super::trace::Licence;
use super::{Machine, Register, Stop};
use crate::semantics::{self, APPROXIMATE, Argument, Flags, Lane, Operation, Value};
use crate::term::{self, Choice, Term};

/// Bounds the memory of a run; an undef with many uses can need exponentially many terms.
const MAX_TERMS: usize = 2_000_000;

impl Machine<'_, '_> {
    pub(super) fn unsupported(&self, inst: Inst) -> Stop {
        Stop::Unsupported(self.function.info(inst).name())
    }

    pub(super) fn undefined_if(&mut self, condition: Term) {
        self.world.evaluator.undefined_if(condition);
    }

    /// The type of a register operand. One that has none is a scalar of its size.
    pub(super) fn type_of(&self, inst: Inst, index: usize) -> Result<Type, Stop> {
        let operand = self.function.operands(inst).get(index).and_then(|at| at.as_reg_operand());
        let ty = operand.and_then(|operand| match operand.subreg.0 {
            0 => self.type_of_register(operand.reg),
            _ => Some(Type::scalar(self.function.facts().subreg_size(operand.subreg))),
        });
        ty.filter(|&ty| semantics::is_modelled(ty)).ok_or_else(|| self.unsupported(inst))
    }

    fn type_of_register(&self, reg: Reg) -> Option<Type> {
        match reg.as_virtual() {
            Some(reg) => register_type(self.function, reg),
            None => Some(Type::scalar(self.register_width(reg.as_physical()?))),
        }
    }

    pub(super) fn operand(&mut self, inst: Inst, index: usize) -> Result<Value, Stop> {
        let operand = self.function.operands(inst).get(index).and_then(|at| at.as_reg_operand());
        let ty = operand.and_then(|operand| self.type_of_register(operand.reg));
        let (Some(operand), Some(ty)) = (operand, ty.filter(|&ty| semantics::is_modelled(ty)))
        else {
            return Err(self.unsupported(inst));
        };
        let is_undef = operand.flags.contains(rllc_mir::RegFlags::UNDEF);
        let whole = self.read(if is_undef { Reg::default() } else { operand.reg }, ty);
        match operand.subreg.0 {
            0 => Ok(whole),
            _ => self.part((inst, index), &whole, operand.subreg),
        }
    }

    fn read(&mut self, reg: Reg, ty: Type) -> Value {
        if let Some(register) = reg.as_physical() {
            return self.read_typed(register, ty);
        } else if let Some(input) =
            reg.as_virtual().filter(|&reg| self.function.defs(reg).next().is_none())
        {
            return self.free_register(input, ty);
        }
        // Selection moves the first use of a value, so no use may differ from the others.
        let (evaluator, is_selection) = (&mut self.world.evaluator, self.world.plan.is_selection);
        match reg.as_virtual().and_then(|reg| self.values.get_mut(&reg)) {
            Some(register) if register.was_read || is_selection => {
                evaluator.use_again(&register.value)
            }
            Some(register) => {
                register.was_read = true;
                register.value.clone()
            }
            None => (0..ty.lanes()).map(|_| evaluator.undef(ty.element_bits())).collect(),
        }
    }

    /// A register without a definition is an input of a fragment, and may be poison in any lane.
    /// Across selection it holds plain bits, in the lanes of the type that it had before.
    fn free_register(&mut self, reg: VReg, own: Type) -> Value {
        let (name, kind) = (print::register(self.function, reg), Kind::of(self.function, reg));
        let plan = self.world.plan;
        let ty = plan.input_types.get(&name).copied().unwrap_or(own);
        let lane = |index| {
            let name = if ty.is_vector() { format!("{name}[{index}]") } else { name.clone() };
            let (width, wish) = (ty.element_bits(), self.world.draw(kind, ty.element_bits()));
            let bits = self.world.input(&name, &[], width, wish);
            if plan.is_selection {
                return bits.into();
            }
            let poison = format!("{name} is poison");
            Lane { bits, poison: self.world.input(&poison, &[], 1, Some(Int::zero(1))) }
        };
        let value: Value = (0..ty.lanes()).map(lane).collect();
        if ty == own { value } else { self.resize(&value, own) }
    }

    pub(super) fn read_typed(&mut self, register: rllc_mir::PhysReg, ty: Type) -> Value {
        let value = Value::cut(&self.read_register(register, ty.bits()), 0, ty);
        self.world.evaluator.use_again(&value)
    }

    pub(super) fn define(&mut self, inst: Inst, index: usize, value: Value) -> Result<(), Stop> {
        let function = self.function;
        let operand = function.operand(inst, index).as_reg_operand().filter(|at| at.subreg.0 == 0);
        let reg = operand.ok_or_else(|| self.unsupported(inst))?.reg;
        let mut value = self.align(value);
        if let Some(register) = reg.as_physical() {
            self.write_register(register, &value);
        } else if let Some(reg) = reg.as_virtual() {
            // Outside SSA form, another path may have given the register its value.
            if let Some(old) = self.values.get(&reg).filter(|_| function.defs(reg).nth(1).is_some())
            {
                value = Value::select(self.world.evaluator.reached, &value, &old.value);
            }
            self.note_carrier(reg, &value);
            self.values.insert(reg, Register { value, was_read: false });
        }
        Ok(())
    }

    /// The bits of a condition, an address or a length, which may be neither poison nor undef.
    pub(super) fn definite(&mut self, lane: Lane) -> Term {
        self.undefined_if(lane.poison);
        if !lane.bits.depends_on(Choice::UNDEF) {
            return lane.bits;
        }
        let value = Value::scalar(lane.bits);
        let [first, second] = [(); 2].map(|()| self.world.evaluator.freeze(&value)[0].bits);
        self.undefined_if(first.differs(second));
        first
    }

    /// Runs an instruction that is not a branch, a return or a phi.
    pub(super) fn step(&mut self, inst: Inst) -> Result<(), Stop> {
        if term::count() > MAX_TERMS {
            return Err(Stop::TooLarge);
        }
        self.enter(inst);
        if self.function.ambiguous_float(inst).is_some() {
            return self.run_opaque(inst);
        }
        let is_done = self.take_address(inst)?
            || self.move_bits(inst)?
            || self.run_instruction(inst)?.is_some()
            || self.access_memory(inst)?
            || self.mark(inst)?
            || self.call_library(inst)?
            || self.compute(inst)?;
        if is_done { Ok(()) } else { self.run_opaque(inst) }
    }

    /// Names the choices that `inst` makes after the register that it defines.
    pub(super) fn enter(&mut self, inst: Inst) {
        let function = self.function;
        let reg = function.operands(inst).first().and_then(|operand| operand.as_reg());
        match reg.and_then(Reg::as_virtual).and_then(|reg| function.vreg_name(reg)) {
            Some(name) => self.world.evaluator.move_to(function.text(name)),
            None => self.world.evaluator.move_to(reg),
        }
    }

    fn take_address(&mut self, inst: Inst) -> Result<bool, Stop> {
        let plan = self.world.plan;
        let symbol = symbol_operand(self.function, inst);
        let found =
            symbol.and_then(|at| plan.layout.find(plan.side(self.side).code, self.side, at));
        let Some((number, offset)) = found else { return Ok(false) };
        let start = self.world.objects[number].0;
        if start.width() != self.type_of(inst, 0)?.bits() {
            return Err(self.unsupported(inst));
        }
        self.define(inst, 0, Value::scalar(start + start.like(offset))).map(|()| true)
    }

    /// Runs an instruction that the semantics knows.
    fn compute(&mut self, inst: Inst) -> Result<bool, Stop> {
        let function = self.function;
        let (opcode, operands) = (function.opcode(inst), function.explicit_operands(inst));
        let (name, is_own) = (function.info(inst).name(), opcode.is_target_specific());
        let has_more = operands.len() < function.operands(inst).len();
        if is_own && !name.starts_with("G_") || function.intrinsic(inst).is_some() || has_more {
            return Ok(false);
        }
        let registers = (0..operands.len()).filter(|&index| operands[index].as_reg().is_some());
        let types =
            registers.map(|index| self.type_of(inst, index)).collect::<Result<Vec<_>, _>>()?;
        if types.is_empty() || !is_own && !semantics::is_well_typed(opcode, &types) {
            return Ok(false);
        }
        let result_count = function.def_count(inst);
        let mut arguments = Vec::new();
        for (index, &operand) in operands.iter().enumerate().skip(result_count) {
            let bits =
                || function.int(operand).or_else(|| Some(function.float(operand)?.to_bits()));
            arguments.push(match operand {
                Operand::Reg(_) => Argument::Value(self.operand(inst, index)?),
                Operand::Imm(value) => Argument::Number(Term::int(64, value)),
                Operand::Predicate(predicate) => Argument::Predicate(predicate),
                _ => match (bits(), function.shuffle_mask(operand)) {
                    (Some(bits), _) => Argument::Number(bits.into()),
                    (_, Some(mask)) => Argument::Mask(mask.to_vec()),
                    _ => return Ok(false),
                },
            });
            if function.float(operand).is_some_and(|x| x.format == FloatFormat::BFloat) {
                self.trace.caveat = Some("bfloat is not modelled".to_owned());
            }
        }
        if let (op::G_FREEZE, [Argument::Value(value)]) = (opcode, &arguments[..]) {
            let frozen = self.freeze(value);
            return self.define(inst, 0, frozen).map(|()| true);
        }
        self.mask_shift_amount(opcode, &mut arguments);
        let mut set = function.flags(inst);
        if semantics::is_float_operand(opcode, 1) {
            set |= self.world.evaluator.conventions.float_flags;
        }
        let flags = Flags { set, conditional: Vec::new() };
        let results = &types[..result_count];
        let operation = Operation { opcode, flags: &flags, results, arguments: &arguments };
        let values = match is_own {
            true => self.world.evaluator.evaluate_target(&operation, None),
            false => self.evaluate(&operation),
        };
        let Some(values) = values else { return Ok(false) };
        for (index, mut value) in values.into_iter().enumerate() {
            if index == 0 {
                value = self.adopt_choices(inst, &operation, value);
            }
            if semantics::is_float_operand(opcode, index) {
                self.note_licence(set, &value);
            }
            self.define(inst, index, value)?;
        }
        Ok(true)
    }

    /// What the function's own attributes allow needs no proof.
    fn note_licence(&mut self, flags: InstFlags, value: &Value) {
        let evaluator = &self.world.evaluator;
        let flags = (flags & APPROXIMATE) - evaluator.conventions.float_flags;
        if !flags.is_empty() && !self.world.is_concrete() {
            let when = evaluator.reached;
            self.trace.licences.extend(value.iter().map(|at| Licence {
                when,
                flags,
                bits: at.bits,
            }));
        }
    }
}
