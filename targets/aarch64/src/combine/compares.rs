//! What an operand of CMP costs; rules/combine/scalar_lowering.rules documents each function.

use rllc_mir::{Inst, Int, Predicate, VReg, op};
use rllc_passes::Context;

use crate::moves::move_length;
use crate::select::operands::split_immediate;

pub fn is_compare_immediate(value: &Int) -> bool {
    value.to_u64().is_some_and(|value| split_immediate(value as i64).is_some())
}

pub fn is_cheaper_bound(new: &Int, old: &Int) -> bool {
    let moves = |value: &Int| value.to_u64().map(|value| move_length(value & 0xffff_ffff, 32));
    matches!(old.width(), 32 | 64)
        && !is_compare_immediate(old)
        && (is_compare_immediate(new) || moves(new) < moves(old))
}

fn constant_operand(cx: &Context<'_>, inst: Inst, index: usize) -> Option<u64> {
    cx.constant_value(cx.vreg(inst, index))?.to_u64()
}

fn is_extension(cx: &Context<'_>, reg: VReg) -> bool {
    cx.def_through_copies(reg).is_some_and(|def| match cx.opcode(def) {
        op::G_AND => matches!(constant_operand(cx, def, 2), Some(0xff | 0xffff | 0xffff_ffff)),
        opcode => opcode == op::G_SEXT_INREG,
    })
}

pub fn folding_gain(cx: &Context<'_>, mut reg: VReg, predicate: Predicate) -> i64 {
    // CMN absorbs a negation on either side.
    if let Some(negation) = cx.def_through_copies_if(reg, op::G_SUB)
        && predicate.is_equality()
        && constant_operand(cx, negation, 1) == Some(0)
    {
        reg = cx.vreg(negation, 2);
    }
    let Some(def) = cx.def_through_copies(reg).filter(|_| cx.has_one_use(reg)) else { return 0 };
    if !matches!(cx.opcode(def), op::G_SHL | op::G_LSHR | op::G_ASHR) {
        return is_extension(cx, reg).into();
    }
    match constant_operand(cx, def, 2) {
        Some(amount) if is_extension(cx, cx.vreg(def, 1)) => 1 + i64::from(amount <= 4),
        Some(amount) => (amount < cx.ty(reg).bits().into()).into(),
        None => 0,
    }
}
