//! Questions about an instruction, its operands, and the pass that sees it.

use rllc_mir::{
    Feature, Float, Function, Inst, InstFlags, Int, Opcode, Operand, PhysReg, Predicate, Type,
};

use crate::Context;

#[inline]
pub fn opcode(func: &Function, inst: Inst) -> Opcode {
    func.opcode(inst)
}

#[inline]
pub fn flags(func: &Function, inst: Inst) -> InstFlags {
    func.flags(inst)
}

#[inline]
pub fn has_flags(func: &Function, inst: Inst, flags: InstFlags) -> bool {
    func.flags(inst).contains(flags)
}

#[inline]
pub fn operand(func: &Function, inst: Inst, index: i64) -> Option<Operand> {
    func.operands(inst).get(usize::try_from(index).ok()?).copied()
}

#[inline]
pub fn operand_count(func: &Function, inst: Inst) -> i64 {
    func.explicit_operands(inst).len() as i64
}

#[inline]
pub fn same_block(func: &Function, first: Inst, second: Inst) -> bool {
    func.block_of(first) == func.block_of(second)
}

#[inline]
pub fn memory_type(func: &Function, inst: Inst) -> Option<Type> {
    Some(func.memory(inst).first()?.ty)
}

#[inline]
pub fn memory_align(func: &Function, inst: Inst) -> Option<i64> {
    func.memory(inst).first()?.align().try_into().ok()
}

#[inline]
pub fn is_atomic(func: &Function, inst: Inst) -> bool {
    func.memory(inst).iter().any(|access| access.is_atomic())
}

#[inline]
pub fn is_volatile(func: &Function, inst: Inst) -> bool {
    func.memory(inst).iter().any(|access| access.is_volatile())
}

#[inline]
pub fn imm(operand: Operand) -> Option<i64> {
    operand.as_imm()
}

#[inline]
pub fn pred(operand: Operand) -> Option<Predicate> {
    operand.as_predicate()
}

#[inline]
pub fn int_operand(func: &Function, operand: Operand) -> Option<Int> {
    func.int(operand)
}

#[inline]
pub fn float_operand(func: &Function, operand: Operand) -> Option<Float> {
    func.float(operand)
}

#[inline]
pub fn implicit(reg: PhysReg) -> Operand {
    Operand::implicit_use(reg)
}

#[inline]
pub fn inverse(predicate: Predicate) -> Predicate {
    predicate.inverse()
}

#[inline]
pub fn swapped(predicate: Predicate) -> Predicate {
    predicate.swapped()
}

#[inline]
pub fn is_signed(predicate: Predicate) -> bool {
    predicate.is_signed()
}

#[inline]
pub fn is_unsigned(predicate: Predicate) -> bool {
    predicate.is_unsigned()
}

#[inline]
pub fn compare(predicate: Predicate, left: &Int, right: &Int) -> bool {
    predicate.compare(left, right)
}

#[inline]
pub fn has_feature(func: &Function, feature: Feature) -> bool {
    func.subtarget.has(feature)
}

#[inline]
pub fn before_legalizer(cx: &Context<'_>) -> bool {
    cx.is_before_legalizer()
}

#[inline]
pub fn unread_guard(_: &Function) -> bool {
    false
}

#[inline]
pub fn opt_level(cx: &Context<'_>) -> i64 {
    cx.pass.options.opt_level as i64
}

pub fn legal(cx: &Context<'_>, opcode: Opcode, ty: Type) -> bool {
    cx.legality().is_legal(opcode, &[ty])
}

pub fn legal2(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type) -> bool {
    cx.legality().is_legal(opcode, &[first, second])
}

pub fn legal3(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type, third: Type) -> bool {
    cx.legality().is_legal(opcode, &[first, second, third])
}
