//! The complex operands of vector instructions.

use rllc_aarch64_facts::op;
use rllc_mir::{Int, Type, VReg};
use rllc_passes::Context;

use crate::select::operands::known_number;
use crate::select::settings::is_big_endian;

pub fn high_half(cx: &Context<'_>, half: VReg) -> Option<VReg> {
    let mut half = cx.skip_copies(half);
    // A bitcast moves no bits on a little-endian machine, and the combiners leave no long chains.
    for _ in 0..4 {
        let Some(cast) = cx.def_if(half, op::G_BITCAST).filter(|_| !is_big_endian(cx)) else {
            break;
        };
        half = cx.skip_copies(cx.vreg(cast, 1));
    }
    let def = cx.def(half)?;
    let whole = match cx.opcode(def) {
        op::G_UNMERGE_VALUES if cx.vreg(def, 1) == half => cx.inputs(def).next()?,
        op::G_EXTRACT_VECTOR_ELT if known_number(cx, cx.vreg(def, 2)) == Some(1) => cx.vreg(def, 1),
        _ => return None,
    };
    let is_quad = |ty: Type| ty.bits() == 128 && !ty.is_scalable();
    (is_quad(cx.ty(whole)) && cx.ty(half).bits() == 64).then_some(whole)
}

pub fn listed_splat(cx: &Context<'_>, vector: VReg) -> Option<i64> {
    cx.def_if(vector, op::G_BUILD_VECTOR)?;
    let (value, _) = cx.trace_constant(cx.vreg(cx.def(vector)?, 1), true, true)?;
    cx.splat_source(vector, false).and(value.to_i64())
}

pub fn any_splat(cx: &Context<'_>, vector: VReg) -> Option<Int> {
    match cx.def_through_copies_if(vector, op::G_DUP) {
        Some(dup) => Some(cx.constant_value(cx.vreg(dup, 1))?.zext(cx.ty(vector).element_bits())),
        None => cx.splat_value(vector),
    }
}
