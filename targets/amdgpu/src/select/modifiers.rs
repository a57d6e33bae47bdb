//! Source modifiers: the immediate before a VALU operand, which negates it or picks a half of it.

use rllc_amdgpu_facts::{bank, class, op};
use rllc_mir::{Function, Inst, InstFlags, Opcode, Type, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{constant_value, def_if, def_through_copies_if, direct_float};

use super::registers::natural_class;

pub const NEG: i64 = 1;
/// Applied before `NEG`.
pub const ABS: i64 = 2;
/// A packed instruction has no `ABS`, and negates its second lane with that bit.
pub const NEG_HI: i64 = 2;
/// The operand, or its first lane, is the upper half of the register.
pub const OP_SEL: i64 = 4;
/// The second lane is the upper half. In a mixed-precision instruction, the operand has 16 bits.
pub const OP_SEL_HI: i64 = 8;

fn strip(func: &Function, value: VReg, opcode: Opcode, bit: i64) -> (VReg, i64) {
    def_through_copies_if(func, value, opcode).map_or((value, 0), |def| (func.vreg(def, 1), bit))
}

pub fn sign_modifiers(func: &Function, operand: VReg) -> (VReg, i64) {
    let (magnitude, neg) = strip(func, operand, op::G_FNEG, NEG);
    let (source, abs) = strip(func, magnitude, op::G_FABS, ABS);
    (source, neg | abs)
}

pub fn ignores_sign_of_zero(cx: &Context<'_>, inst: Inst) -> bool {
    cx.func.flags(inst).contains(InstFlags::NSZ) || cx.pass.options.float.no_signed_zeros
}

pub fn source_modifiers(cx: &Context<'_>, operand: VReg) -> (VReg, i64) {
    // 0 - 0 is +0, so only -0 - x is a negation for every x.
    let negates = |&sub: &Inst| {
        direct_float(cx.func, cx.func.vreg(sub, 1)).is_some_and(|minuend| {
            minuend.is_zero() && (minuend.is_negative() || ignores_sign_of_zero(cx, sub))
        })
    };
    match def_through_copies_if(cx.func, operand, op::G_FSUB).filter(negates) {
        Some(sub) => (cx.func.vreg(sub, 2), NEG),
        None => sign_modifiers(cx.func, operand),
    }
}

pub fn negation_modifier(cx: &Context<'_>, operand: VReg) -> (VReg, i64) {
    match source_modifiers(cx, operand) {
        negation @ (_, NEG) => negation,
        _ => strip(cx.func, operand, op::G_FNEG, NEG),
    }
}

/// Whether `inst` shifts a value by half its width.
pub fn shifts_by_half(func: &Function, inst: Inst) -> bool {
    let amount = constant_value(func, func.vreg(inst, 2)).and_then(|amount| amount.to_u64());
    let ty = func.operand_type(inst, 0);
    ty.is_scalar() && amount == Some((ty.bits() / 2).into())
}

pub fn upper_half_of(func: &Function, half: VReg) -> Option<VReg> {
    let word = match def_if(func, half, op::G_UNMERGE_VALUES) {
        Some(unmerge) => func.inputs(unmerge).next().filter(|_| func.vreg(unmerge, 1) == half)?,
        None => {
            let shifted = func.vreg(def_if(func, half, op::G_TRUNC)?, 1);
            let shift = def_if(func, shifted, op::G_LSHR).filter(|&s| shifts_by_half(func, s))?;
            let word = func.vreg(shift, 1);
            def_if(func, word, op::G_BITCAST).map_or(word, |cast| func.vreg(cast, 1))
        }
    };
    (func.ty(word).bits() == 32).then_some(word)
}

/// A register that can be read whole, and has `half` as its lower half. A true16 VGPR can be given
/// a whole register only if nothing else reads it.
fn as_low_half(func: &Function, half: VReg) -> Option<VReg> {
    if natural_class(func, half) != Some(class::VGPR_16) {
        return Some(half);
    }
    let def = func.def(half)?;
    match func.opcode(def) {
        op::G_TRUNC | op::G_UNMERGE_VALUES => {
            func.inputs(def).next().filter(|&word| func.ty(word).bits() == 32)
        }
        _ => (func.has_one_use(half) && !func.is_phi(def)).then_some(half),
    }
}

pub fn mix_modifiers(cx: &Context<'_>, operand: VReg) -> (VReg, i64) {
    let plain @ (source, modifiers) = source_modifiers(cx, operand);
    let half = def_if(cx.func, source, op::G_FPEXT).map(|extend| cx.func.vreg(extend, 1));
    let Some(half) = half.filter(|&half| cx.func.ty(half) == Type::S16) else {
        return plain;
    };
    // Under an absolute value, signs no longer matter.
    let fold = |value, (source, inner), outer: i64| match outer & ABS {
        0 => (source, outer ^ inner),
        _ => (value, outer),
    };
    let (half, modifiers) = fold(half, source_modifiers(cx, half), modifiers | OP_SEL_HI);
    match upper_half_of(cx.func, half) {
        Some(word) => fold(word, sign_modifiers(cx.func, word), modifiers | OP_SEL),
        None => as_low_half(cx.func, half).map_or(plain, |word| (word, modifiers)),
    }
}

pub fn may_crowd_bus(cx: &Context<'_>, source: VReg, operand: VReg) -> bool {
    let inputs = || cx.func.inputs(cx.root);
    // A processor with true16 can read two SGPRs.
    let has_room = || {
        natural_class(cx.func, operand) == Some(class::VGPR_16)
            && inputs().count() <= 2
            && inputs().any(|input| input == operand)
    };
    cx.func.bank(source) != Some(bank::VGPR) && !has_room()
}
