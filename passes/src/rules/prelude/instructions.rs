//! Questions about an instruction, its operands, and the pass that sees it.

use rllc_mir::{Feature, Float, Inst, InstFlags, Int, Opcode, Operand, PhysReg, Predicate, Type};

use crate::Context;

pub fn opcode(cx: &Context<'_>, inst: Inst) -> Opcode {
    cx.opcode(inst)
}

pub fn flags(cx: &Context<'_>, inst: Inst) -> InstFlags {
    cx.flags(inst)
}

pub fn has_flags(cx: &Context<'_>, inst: Inst, flags: InstFlags) -> bool {
    cx.flags(inst).contains(flags)
}

pub fn operand(cx: &Context<'_>, inst: Inst, index: i64) -> Option<Operand> {
    cx.operands(inst).get(usize::try_from(index).ok()?).copied()
}

pub fn operand_count(cx: &Context<'_>, inst: Inst) -> i64 {
    cx.explicit_operands(inst).len() as i64
}

pub fn same_block(cx: &Context<'_>, first: Inst, second: Inst) -> bool {
    cx.block_of(first) == cx.block_of(second)
}

pub fn memory_type(cx: &Context<'_>, inst: Inst) -> Option<Type> {
    Some(cx.memory(inst).first()?.ty)
}

pub fn memory_align(cx: &Context<'_>, inst: Inst) -> Option<i64> {
    cx.memory(inst).first()?.align().try_into().ok()
}

pub fn is_atomic(cx: &Context<'_>, inst: Inst) -> bool {
    cx.memory(inst).iter().any(|access| access.is_atomic())
}

pub fn is_volatile(cx: &Context<'_>, inst: Inst) -> bool {
    cx.memory(inst).iter().any(|access| access.is_volatile())
}

pub fn imm(operand: Operand) -> Option<i64> {
    operand.as_imm()
}

pub fn pred(operand: Operand) -> Option<Predicate> {
    operand.as_predicate()
}

pub fn int_operand(cx: &Context<'_>, operand: Operand) -> Option<Int> {
    cx.int(operand)
}

pub fn float_operand(cx: &Context<'_>, operand: Operand) -> Option<Float> {
    cx.float(operand)
}

pub fn implicit(reg: PhysReg) -> Operand {
    Operand::implicit_use(reg)
}

pub fn inverse(predicate: Predicate) -> Predicate {
    predicate.inverse()
}

pub fn swapped(predicate: Predicate) -> Predicate {
    predicate.swapped()
}

pub fn is_signed(predicate: Predicate) -> bool {
    predicate.is_signed()
}

pub fn is_unsigned(predicate: Predicate) -> bool {
    predicate.is_unsigned()
}

pub fn compare(predicate: Predicate, left: &Int, right: &Int) -> bool {
    predicate.compare(left, right)
}

pub fn has_feature(cx: &Context<'_>, feature: Feature) -> bool {
    cx.subtarget.has(feature)
}

pub fn before_legalizer(cx: &Context<'_>) -> bool {
    cx.is_before_legalizer()
}

pub fn opt_level(cx: &Context<'_>) -> i64 {
    cx.pass.options.opt_level as i64
}

pub fn legal(cx: &Context<'_>, opcode: Opcode, ty: Type) -> bool {
    cx.is_legal(opcode, &[ty])
}

pub fn legal2(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type) -> bool {
    cx.is_legal(opcode, &[first, second])
}

pub fn legal3(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type, third: Type) -> bool {
    cx.is_legal(opcode, &[first, second, third])
}
