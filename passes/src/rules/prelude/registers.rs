//! Questions about a register.

use rllc_mir::{Float, Function, Inst, Int, RegBank, RegClass, VReg};

use crate::analysis::{
    constant_or_splat, constant_value, direct_float, float_value, is_never_poison,
    is_never_undef_or_poison, splat_value,
};
use crate::{Context, analysis};

#[inline]
pub fn direct_constant(func: &Function, reg: VReg) -> Option<Int> {
    analysis::direct_constant(func, reg)
}

#[inline]
pub fn known_const(func: &Function, reg: VReg) -> Option<Int> {
    constant_value(func, reg)
}

#[inline]
pub fn splat(func: &Function, reg: VReg) -> Option<Int> {
    splat_value(func, reg)
}

#[inline]
pub fn const_or_splat(func: &Function, reg: VReg) -> Option<Int> {
    constant_or_splat(func, reg)
}

#[inline]
pub fn fconst(func: &Function, reg: VReg) -> Option<Float> {
    direct_float(func, reg)
}

#[inline]
pub fn known_fconst(func: &Function, reg: VReg) -> Option<Float> {
    float_value(func, reg)
}

#[inline]
pub fn skip_copies(func: &Function, reg: VReg) -> VReg {
    analysis::skip_copies(func, reg)
}

#[inline]
pub fn one_use(func: &Function, reg: VReg) -> bool {
    func.has_one_use(reg)
}

#[inline]
pub fn one_user(func: &Function, reg: VReg) -> bool {
    func.only_user(reg).is_some()
}

#[inline]
pub fn use_count(func: &Function, reg: VReg) -> i64 {
    func.use_count(reg) as i64
}

#[inline]
pub fn only_user(func: &Function, reg: VReg) -> Option<Inst> {
    func.only_user(reg)
}

#[inline]
pub fn can_replace(func: &Function, old: VReg, new: VReg) -> bool {
    crate::builder::can_replace(func, old, new)
}

#[inline]
pub fn bank(func: &Function, reg: VReg) -> Option<RegBank> {
    func.bank(reg)
}

#[inline]
pub fn class(func: &Function, reg: VReg) -> Option<RegClass> {
    func.class(reg)
}

pub fn known_zeros(cx: &Context<'_>, reg: VReg) -> Int {
    cx.values().known_bits(reg).zeros
}

pub fn known_ones(cx: &Context<'_>, reg: VReg) -> Int {
    cx.values().known_bits(reg).ones
}

pub fn sign_bits(cx: &Context<'_>, reg: VReg) -> i64 {
    cx.values().sign_bits(reg).into()
}

pub fn never_nan(cx: &Context<'_>, reg: VReg) -> bool {
    cx.values().is_never_nan(reg)
}

pub fn never_poison(func: &Function, reg: VReg) -> bool {
    is_never_poison(func, reg)
}

pub fn never_undef_or_poison(func: &Function, reg: VReg) -> bool {
    is_never_undef_or_poison(func, reg)
}

pub fn known_bits(cx: &Context<'_>, reg: VReg) -> (Int, Int) {
    let known = cx.values().known_bits(reg);
    (known.zeros, known.ones)
}
