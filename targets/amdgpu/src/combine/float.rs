//! The Rust side of float.rules, but for canonical values and negations.

use rllc_mir::{Float, FloatFormat, Type, VReg, op};
use rllc_passes::Context;

use crate::subtarget::{self, Generation};

pub fn is_inline_float(cx: &Context<'_>, value: Float) -> bool {
    subtarget::is_inline_float(&cx.subtarget, value)
}

pub fn float_log2(value: Float) -> Option<i64> {
    value.exact_log2_of_magnitude().map(i64::from)
}

pub fn is_negative_float(value: Float) -> bool {
    value.is_negative()
}

pub fn is_extended_half(cx: &Context<'_>, reg: VReg) -> bool {
    let survives = |value: Float| value.convert(FloatFormat::Half).convert(value.format) == value;
    cx.def_if(reg, op::G_FPEXT).is_some_and(|extend| cx.operand_type(extend, 1) == Type::S16)
        || cx.direct_float(reg).is_some_and(survives)
}

pub fn has_legacy_min_max(cx: &Context<'_>) -> bool {
    Generation::of(&cx.subtarget) < Generation::Gfx8
}
