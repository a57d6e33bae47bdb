//! What an operand of CMP costs; rules/combine/scalar_lowering.rules documents each function.

use rllc_mir::{Function, Inst, Int, Predicate, VReg, op};
use rllc_passes::analysis::{constant_value, def_through_copies, def_through_copies_if};

use crate::immediates::move_length;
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

fn constant_operand(func: &Function, inst: Inst, index: usize) -> Option<u64> {
    constant_value(func, func.vreg(inst, index))?.to_u64()
}

fn is_extension(func: &Function, reg: VReg) -> bool {
    def_through_copies(func, reg).is_some_and(|def| match func.opcode(def) {
        op::G_AND => matches!(constant_operand(func, def, 2), Some(0xff | 0xffff | 0xffff_ffff)),
        opcode => opcode == op::G_SEXT_INREG,
    })
}

pub fn folding_gain(func: &Function, mut reg: VReg, predicate: Predicate) -> i64 {
    // A negation on either side folds into CMN.
    if let Some(negation) = def_through_copies_if(func, reg, op::G_SUB)
        && predicate.is_equality()
        && constant_operand(func, negation, 1) == Some(0)
    {
        reg = func.vreg(negation, 2);
    }
    let Some(def) = def_through_copies(func, reg).filter(|_| func.has_one_use(reg)) else {
        return 0;
    };
    if !matches!(func.opcode(def), op::G_SHL | op::G_LSHR | op::G_ASHR) {
        return is_extension(func, reg).into();
    }
    match constant_operand(func, def, 2) {
        Some(amount) if is_extension(func, func.vreg(def, 1)) => 1 + i64::from(amount <= 4),
        Some(amount) => (amount < func.ty(reg).bits().into()).into(),
        None => 0,
    }
}
