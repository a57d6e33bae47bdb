//! Copies, and the pseudo-instructions that put registers together from their parts.
//!
//! A value that is narrower than its register lies in the low bits. Those above it are arbitrary,
//! unless the instruction that wrote it has said what they are.

use rllc_mir::{Function, Inst, Operand, Property, Reg, SubReg, Type, VReg, op};

use super::{Machine, Stop};
use crate::semantics::{Lane, Value, subregister_place};
use crate::term::Term;

/// The type of a virtual register. One that has none is a scalar of the size of its class.
pub fn register_type(function: &Function, reg: VReg) -> Option<Type> {
    let by_class = || Some(Type::scalar(function.facts().class(function.class(reg)?).size()));
    Some(function.ty(reg)).filter(|ty| ty.is_valid()).or_else(by_class)
}

/// The instruction that computes a register, before any copies of it.
fn producer(function: &Function, mut reg: VReg) -> Option<Inst> {
    let size = |reg| register_type(function, reg).map(Type::bits);
    let copied = |inst: Inst| {
        let source = function.operands(inst).get(1)?.as_reg_operand()?;
        source
            .reg
            .as_virtual()
            .filter(|_| function.opcode(inst) == op::COPY && source.subreg.0 == 0)
    };
    for _ in function.vregs() {
        let inst = function.def(reg).filter(|_| function.defs(reg).nth(1).is_none())?;
        match copied(inst).filter(|&source| size(source) == size(reg)) {
            Some(source) => reg = source,
            None => return Some(inst),
        }
    }
    None
}

impl Machine<'_, '_> {
    /// The low bits of `lanes` as a value of type `ty`, with arbitrary bits where there are too few.
    pub(super) fn resize(&mut self, lanes: &[Lane], ty: Type) -> Value {
        let mut lanes = lanes.to_vec();
        if let Some(missing @ 1..) = ty.bits().checked_sub(Lane::total_width(&lanes)) {
            lanes.push(self.world.evaluator.choose(missing).into());
        }
        Value::cut(&lanes, 0, ty)
    }

    /// All of a register as a machine instruction reads it, though its type may be narrower.
    pub(super) fn operand_of_width(
        &mut self,
        inst: Inst,
        index: usize,
        width: u32,
    ) -> Result<Value, Stop> {
        let reg = self.function.operand(inst, index).as_reg();
        if let Some(register) = reg.and_then(Reg::as_physical) {
            return Ok(self.read_typed(register, Type::scalar(width)));
        }
        let value = self.operand(inst, index)?;
        Ok(match Lane::total_width(&value) == width {
            true => value,
            false => self.resize(&value, Type::scalar(width)),
        })
    }

    /// Runs `inst` if it only moves bits between registers.
    pub(super) fn move_bits(&mut self, inst: Inst) -> Result<bool, Stop> {
        let function = self.function;
        let value = match (function.opcode(inst), function.explicit_operands(inst)) {
            (op::COPY, &[to, from]) => return self.copy(inst, to, from),
            (op::EXTRACT_SUBREG, &[_, _, Operand::Imm(index)]) => {
                let whole = self.operand(inst, 1)?;
                self.part((inst, 1), &whole, SubReg(index as _))?
            }
            (op::INSERT_SUBREG, &[_, base, part, Operand::Imm(index)]) => {
                let whole = self.operand_of_width(inst, 1, self.type_of(inst, 0)?.bits())?;
                let mut whole = self.plain_bits(&whole);
                if self.is_loaded_alone(base, part)
                    && self.clears_the_rest(part, SubReg(index as _))
                {
                    whole = whole.like(0);
                }
                Value::scalar(self.insert(inst, whole, 2, index)?)
            }
            (op::SUBREG_TO_REG, &[_, Operand::Imm(_), part, Operand::Imm(index)]) => {
                let width = self.type_of(inst, 0)?.bits();
                let whole = match self.clears_the_rest(part, SubReg(index as _)) {
                    true => Term::zero(width),
                    false => self.world.evaluator.choose(width),
                };
                Value::scalar(self.insert(inst, whole, 2, index)?)
            }
            (op::REG_SEQUENCE, [_, parts @ ..]) => {
                let width = self.type_of(inst, 0)?.bits();
                let mut whole = self.world.evaluator.choose(width);
                for (pair, position) in parts.chunks(2).zip((1..).step_by(2)) {
                    let &[_, Operand::Imm(index)] = pair else { return Ok(false) };
                    whole = self.insert(inst, whole, position, index)?;
                }
                Value::scalar(whole)
            }
            _ => return Ok(false),
        };
        let value = self.resize(&value, self.type_of(inst, 0)?);
        self.define(inst, 0, value).map(|()| true)
    }

    /// A copy from or to a physical register takes its size from the other operand.
    fn copy(&mut self, inst: Inst, to: Operand, from: Operand) -> Result<bool, Stop> {
        let function = self.function;
        let is_generic = |operand: Operand| {
            let whole = operand.as_reg_operand().filter(|at| at.subreg.0 == 0);
            whole
                .and_then(|at| at.reg.as_virtual())
                .is_some_and(|reg| function.class(reg).is_none())
        };
        let value = match [to, from].map(|operand| operand.as_reg().and_then(Reg::as_physical)) {
            [Some(_), _] => self.operand(inst, 1)?,
            [None, Some(source)] => self.read_typed(source, self.type_of(inst, 0)?),
            _ if is_generic(to) && is_generic(from) => return Ok(false),
            _ => {
                let value = self.operand(inst, 1)?;
                self.resize(&value, self.type_of(inst, 0)?)
            }
        };
        self.define(inst, 0, value).map(|()| true)
    }

    /// Where a sub-register lies in the register that is operand `whole`.
    fn place(&self, inst: Inst, whole: usize, index: SubReg) -> Result<(u32, u32), Stop> {
        let (function, facts) = (self.function, self.function.facts());
        let reg = function.operand(inst, whole).as_reg().unwrap_or_default();
        let place = match (reg.as_virtual(), reg.as_physical()) {
            (Some(reg), _) => function.class(reg),
            (_, register) => register.and_then(|register| facts.minimal_class(register)),
        };
        let place = place.and_then(|class| subregister_place(facts, class, index));
        place.ok_or_else(|| self.unsupported(inst))
    }

    /// A sub-register of the operand at `position`, whose lanes these are.
    pub(super) fn part(
        &mut self,
        (inst, position): (Inst, usize),
        whole: &[Lane],
        index: SubReg,
    ) -> Result<Value, Stop> {
        let (offset, size) = self.place(inst, position, index)?;
        let whole = self.resize(whole, Type::scalar(offset + size));
        Ok(Value::cut(&whole, offset, Type::scalar(size)))
    }

    /// `whole`, with the operand at `position` as one of its sub-registers.
    fn insert(
        &mut self,
        inst: Inst,
        whole: Term,
        position: usize,
        index: i64,
    ) -> Result<Term, Stop> {
        let (offset, size) = self.place(inst, 0, SubReg(index as _))?;
        if offset + size > whole.width() {
            return Err(self.unsupported(inst));
        }
        let part = self.operand_of_width(inst, position, size)?;
        Ok(whole.insert(offset, self.plain_bits(&part)))
    }

    /// Whether a load fills a part of a register that held nothing. No pass turns it into a copy.
    fn is_loaded_alone(&self, base: Operand, part: Operand) -> bool {
        let function = self.function;
        let [base, part] = [base, part].map(|operand| producer(function, operand.as_vreg()?));
        let meaning = part.and_then(|inst| self.world.plan.instruction(self.side, inst));
        base.is_some_and(|inst| function.opcode(inst) == op::IMPLICIT_DEF)
            && meaning.is_some_and(|meaning| meaning.loads())
    }

    /// `SUBREG_TO_REG` emits no code, so the rest is zero only if an instruction has made it so.
    fn clears_the_rest(&mut self, part: Operand, index: SubReg) -> bool {
        let (function, facts) = (self.function, self.function.facts());
        let whole = part.as_reg_operand().filter(|at| at.subreg.0 == 0);
        let reg = whole.and_then(|at| at.reg.as_virtual());
        let fills = |&reg: &VReg| {
            index.index() < facts.num_subregs()
                && facts.subreg_offset(index) == 0
                && register_type(function, reg).map(Type::bits) == Some(facts.subreg_size(index))
        };
        let inst = reg.filter(fills).and_then(|reg| producer(function, reg));
        let Some(inst) = inst.filter(|_| function.subtarget.target.clears_upper_bits()) else {
            return false;
        };
        let (opcode, info) = (function.opcode(inst), function.info(inst));
        let is_code = opcode.is_target_specific() && !info.is(Property::Pseudo);
        if is_code || self.world.plan.instruction(self.side, inst).is_some() {
            return true;
        }
        // A fault of what is still to be selected or expanded is not this instruction's.
        let is_open = opcode.is_target_specific() || opcode.is_generic();
        if is_open {
            self.leave_gap(format!("what {} leaves above its result is not known", info.name()));
        }
        is_open
    }
}
