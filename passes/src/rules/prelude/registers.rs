//! Questions about a register.

use rllc_mir::{Float, Inst, Int, RegBank, RegClass, VReg};

use crate::Context;

pub fn direct_constant(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    cx.direct_constant(reg)
}

pub fn known_const(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    cx.constant_value(reg)
}

pub fn splat(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    cx.splat_value(reg)
}

pub fn const_or_splat(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    cx.constant_or_splat(reg)
}

pub fn fconst(cx: &Context<'_>, reg: VReg) -> Option<Float> {
    cx.direct_float(reg)
}

pub fn known_fconst(cx: &Context<'_>, reg: VReg) -> Option<Float> {
    cx.float_value(reg)
}

pub fn skip_copies(cx: &Context<'_>, reg: VReg) -> VReg {
    cx.skip_copies(reg)
}

pub fn one_use(cx: &Context<'_>, reg: VReg) -> bool {
    cx.has_one_use(reg)
}

pub fn one_user(cx: &Context<'_>, reg: VReg) -> bool {
    cx.only_user(reg).is_some()
}

pub fn use_count(cx: &Context<'_>, reg: VReg) -> i64 {
    cx.use_count(reg) as i64
}

pub fn only_user(cx: &Context<'_>, reg: VReg) -> Option<Inst> {
    cx.only_user(reg)
}

pub fn can_replace(cx: &Context<'_>, old: VReg, new: VReg) -> bool {
    cx.can_replace(old, new)
}

pub fn bank(cx: &Context<'_>, reg: VReg) -> Option<RegBank> {
    cx.bank(reg)
}

pub fn class(cx: &Context<'_>, reg: VReg) -> Option<RegClass> {
    cx.class(reg)
}

pub fn known_zeros(cx: &Context<'_>, reg: VReg) -> Int {
    cx.known_bits(reg).zeros
}

pub fn known_ones(cx: &Context<'_>, reg: VReg) -> Int {
    cx.known_bits(reg).ones
}

pub fn sign_bits(cx: &Context<'_>, reg: VReg) -> i64 {
    cx.sign_bits(reg).into()
}

pub fn never_nan(cx: &Context<'_>, reg: VReg) -> bool {
    cx.is_never_nan(reg)
}

pub fn never_poison(cx: &Context<'_>, reg: VReg) -> bool {
    cx.is_never_poison(reg)
}

pub fn never_undef_or_poison(cx: &Context<'_>, reg: VReg) -> bool {
    cx.is_never_undef_or_poison(reg)
}

pub fn known_bits(cx: &Context<'_>, reg: VReg) -> (Int, Int) {
    let known = cx.known_bits(reg);
    (known.zeros, known.ones)
}
