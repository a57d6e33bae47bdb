//! What a match can read without an extern. The interpreter and the compiled probes both use these.

use rllc_mir::{Inst, Int, Intrinsic, Operand, PhysReg, Predicate, Reg, Type, VReg};
use rllc_rules::Kind;

use super::value::{from_word, to_word};
use crate::Context;
use crate::analysis::skip_copies;

#[inline(always)]
pub fn operand(cx: &Context<'_>, inst: Inst, index: u16) -> Option<Operand> {
    cx.func.operands(inst).get(usize::from(index)).copied()
}

#[inline(always)]
pub fn register(operands: &[Operand], index: u16) -> Option<i64> {
    operands.get(usize::from(index))?.as_vreg().map(to_word)
}

#[inline]
pub fn operand_count(cx: &Context<'_>, inst: Inst) -> i64 {
    cx.func.explicit_operands(inst).len() as i64
}

/// The instruction that defines `reg`, and its opcode.
#[inline(always)]
pub fn definition(cx: &Context<'_>, reg: VReg, through_copies: bool) -> Option<(i64, i64)> {
    let def = cx.func.def(if through_copies { skip_copies(cx.func, reg) } else { reg })?;
    Some((to_word(def), to_word(cx.func.opcode(def))))
}

#[inline(always)]
pub fn type_of(cx: &Context<'_>, reg: VReg) -> i64 {
    to_word(cx.func.ty(reg))
}

#[inline]
pub fn type_of_bits(bits: &Int) -> i64 {
    to_word(Type::scalar(bits.width()))
}

#[inline]
pub fn bank_of(cx: &Context<'_>, reg: VReg) -> Option<i64> {
    cx.func.bank(reg).map(to_word)
}

/// What an operand holds, if it is of this kind.
#[inline(always)]
pub fn unwrap_operand(kind: Kind, operand: Operand) -> Option<i64> {
    Some(match (kind, operand) {
        (Kind::Reg, _) => to_word(operand.as_vreg()?),
        (Kind::Int | Kind::SubReg, _) => operand.as_imm()?,
        (Kind::PhysReg, _) if operand.as_reg() == Some(Reg::NONE) => to_word(PhysReg(0)),
        (Kind::PhysReg, _) => to_word(operand.as_reg()?.as_physical()?),
        (Kind::Pred, Operand::Predicate(predicate)) => to_word(predicate),
        (Kind::Intrinsic, Operand::Intrinsic(intrinsic)) => to_word(intrinsic),
        _ => return None,
    })
}

#[inline(always)]
pub fn wrap_word(kind: Kind, word: i64) -> Operand {
    match kind {
        Kind::Reg => from_word::<VReg>(word).into(),
        Kind::PhysReg => from_word::<PhysReg>(word).into(),
        Kind::Pred => from_word::<Predicate>(word).into(),
        Kind::Intrinsic => from_word::<Intrinsic>(word).into(),
        _ => word.into(),
    }
}

/// An immediate, sign-extended.
pub fn wrap_bits(bits: &Int) -> Operand {
    bits.sext(64).to_i64().unwrap_or_default().into()
}
