//! A fast path for the usual instruction, which is put together from phrases and table entries.

use super::Printer;
use super::instruction::TypeFilter;
use super::phrases::{Inputs, Phrase};
use super::text::{Short, put};
use crate::{Function, Inst, Operand, RegFlags, RegOperand, SubReg, Type, VReg, digits};

/// A virtual register with just these flags, and a short number for a name.
#[inline(always)]
fn bare_register(function: &Function, operand: &RegOperand, flags: RegFlags) -> Option<VReg> {
    let register = operand.as_bare_vreg(flags)?;
    (register.as_u32() < digits::LIMIT && function.vreg_name(register).is_none())
        .then_some(register)
}

impl Printer<'_> {
    /// Up to the end of the operands. After `None`, what it has written must be taken back.
    #[inline(always)]
    pub(super) fn plain_instruction(&mut self, function: &Function, inst: Inst) -> Option<()> {
        let (opcode, flags, operands) =
            (function.opcode(inst), function.flags(inst), function.operands(inst));
        let (phrase, inputs) = match operands {
            [Operand::Reg(result), inputs @ ..] if result.is_def() && !result.is_implicit() => {
                if inputs.first().is_some_and(|next| next.is_def() && !next.is_implicit()) {
                    return None;
                }
                if let Some(register) = bare_register(function, result, RegFlags::DEF) {
                    let (constraint, ty) = (function.constraint(register), function.ty(register));
                    put!(self.out, Short::register(register.as_u32()));
                    (Phrase::definition(constraint, ty, flags, opcode), inputs)
                } else {
                    let register =
                        result.reg.as_physical().filter(|_| result.subreg == SubReg::NONE)?;
                    (Phrase::assignment(register, result.flags, flags, opcode), inputs)
                }
            }
            _ => (Phrase::operation(flags, opcode), operands),
        };
        let Inputs { mut typed, mut repeats, has_plain_immediates } =
            match self.phrases.as_ref()?.repeat(phrase, self.out) {
                Some(known) => known,
                None => self.learn_head(inst, phrase)?,
            };
        // Each operand brings the separator after it, and the last is taken back.
        for (index, operand) in (operands.len() - inputs.len()..).zip(inputs) {
            match operand {
                Operand::Reg(operand)
                    if let Some(register) = bare_register(function, operand, RegFlags::empty())
                        && function.def(register).is_some() =>
                {
                    match function.ty(register) {
                        Type::NONE if typed & 1 != 0 => return None,
                        ty if ty.is_valid() && repeats & 1 == 0 => {
                            put!(self.out, Short::register(register.as_u32()));
                            self.type_and_comma(ty);
                        }
                        _ => put!(self.out, Short::register_and_comma(register.as_u32())),
                    }
                }
                _ if typed & 1 != 0 => return None,
                Operand::Block(block) => {
                    put!(self.out, "%bb.", Short::number_and_comma(block.as_u32())?)
                }
                &Operand::Imm(value) if has_plain_immediates => {
                    match u32::try_from(value).ok().and_then(Short::number_and_comma) {
                        Some(text) => put!(self.out, text),
                        None => put!(self.out, value, ", "),
                    }
                }
                _ => self.other_input(inst, index, operand)?,
            }
            (typed, repeats) = (typed >> 1, repeats >> 1);
        }
        let separator = if inputs.is_empty() { " " } else { ", " };
        self.out.truncate(self.out.len() - separator.len());
        Some(())
    }

    /// Writes what comes before the inputs, without the number of a result.
    #[cold]
    fn learn_head(&mut self, inst: Inst, phrase: Phrase) -> Option<Inputs> {
        let (function, start) = (self.function, self.out.len());
        let definitions = function.def_count(inst);
        let mut filter = TypeFilter::new(function.info(inst));
        if let [Operand::Reg(result)] = function.operands(inst)[..definitions] {
            let ty = function.operand_type(inst, 0);
            if filter.type_index(0).is_some() && !ty.is_valid() {
                return None;
            }
            filter.shows(0, ty);
            match result.reg.as_virtual() {
                Some(register) => {
                    self.constraint(register);
                    self.register_type(register, ty);
                }
                None => self.register_operand(&result, true),
            }
            put!(self.out, " = ");
        }
        self.operation(inst);
        put!(self.out, " ");
        let has_plain_immediates = self.has_plain_immediates(inst);
        let mut inputs = Inputs { has_plain_immediates, ..Inputs::default() };
        for index in definitions..function.info(inst).operands().len() {
            if filter.type_index(index).is_some() {
                let bit = 1u16.checked_shl((index - definitions) as u32)?;
                inputs.typed |= bit;
                inputs.repeats |= if filter.shows(index, Type::S1) { 0 } else { bit };
            }
        }
        self.phrases.as_mut()?.learn(phrase, &self.out[start..], inputs);
        Some(inputs)
    }

    #[inline(always)]
    fn type_and_comma(&mut self, ty: Type) {
        match ty {
            Type::S32 => put!(self.out, Short::of(b"(s32), ")),
            Type::S64 => put!(self.out, Short::of(b"(s64), ")),
            _ if ty == Type::pointer(0, 64) => put!(self.out, Short::of(b"(p0), ")),
            _ => self.phrase(Phrase::ty(ty), |printer| put!(printer.out, "(", ty, "), ")),
        }
    }

    /// An operand without a type index, and a comma.
    #[inline(never)]
    fn other_input(&mut self, inst: Inst, index: usize, operand: &Operand) -> Option<()> {
        let spell = |printer: &mut Self| {
            printer.operand(inst, index);
            put!(printer.out, ", ");
        };
        match *operand {
            Operand::Reg(RegOperand { reg, flags, subreg: SubReg::NONE, tied_to: None })
                if let Some(register) = reg.as_physical() =>
            {
                self.phrase(Phrase::physical_operand(register, flags), spell)
            }
            Operand::Int { width, value } => self.phrase(Phrase::constant(width, value), spell),
            Operand::Predicate(predicate) => self.phrase(Phrase::predicate(predicate), spell),
            Operand::Reg(operand) => {
                operand.tied_to.is_none().then(|| self.register_operand(&operand, false))?;
                if let Some(register) = operand.reg.as_virtual() {
                    self.register_type(register, self.function.ty(register));
                }
                put!(self.out, ", ");
            }
            _ => spell(self),
        }
        Some(())
    }
}
