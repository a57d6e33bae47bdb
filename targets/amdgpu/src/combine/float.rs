//! The Rust side of float.rules, but for canonical values and negations.

use rllc_mir::{Float, FloatFormat, Function, Type, VReg, op};
use rllc_passes::analysis::{def_if, direct_float};

use crate::subtarget::{self, Generation};

pub fn is_inline_float(func: &Function, value: Float) -> bool {
    subtarget::is_inline_float(&func.subtarget, value)
}

pub fn float_log2(value: Float) -> Option<i64> {
    value.exact_log2_of_magnitude().map(i64::from)
}

pub fn is_negative_float(value: Float) -> bool {
    value.is_negative()
}

pub fn is_extended_half(func: &Function, reg: VReg) -> bool {
    let survives = |value: Float| value.convert(FloatFormat::Half).convert(value.format) == value;
    def_if(func, reg, op::G_FPEXT).is_some_and(|extend| func.operand_type(extend, 1) == Type::S16)
        || direct_float(func, reg).is_some_and(survives)
}

pub fn has_legacy_min_max(func: &Function) -> bool {
    Generation::of(&func.subtarget) < Generation::Gfx8
}
