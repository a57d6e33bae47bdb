//! The complex operands of vector instructions.

use rllc_aarch64_facts::op;
use rllc_mir::{Function, Int, Type, VReg};
use rllc_passes::analysis::{
    constant_value, def_if, def_through_copies_if, skip_copies, splat_source, splat_value,
    trace_constant,
};

use crate::select::operands::known_number;
use crate::select::settings::is_big_endian;

pub fn high_half(func: &Function, half: VReg) -> Option<VReg> {
    let mut half = skip_copies(func, half);
    // A bitcast moves no bits on a little-endian machine, and the combiners leave no long chains.
    for _ in 0..4 {
        let Some(cast) = def_if(func, half, op::G_BITCAST).filter(|_| !is_big_endian(func)) else {
            break;
        };
        half = skip_copies(func, func.vreg(cast, 1));
    }
    let def = func.def(half)?;
    let whole = match func.opcode(def) {
        op::G_UNMERGE_VALUES if func.vreg(def, 1) == half => func.inputs(def).next()?,
        op::G_EXTRACT_VECTOR_ELT if known_number(func, func.vreg(def, 2)) == Some(1) => {
            func.vreg(def, 1)
        }
        _ => return None,
    };
    let is_quad = |ty: Type| ty.bits() == 128 && !ty.is_scalable();
    (is_quad(func.ty(whole)) && func.ty(half).bits() == 64).then_some(whole)
}

pub fn listed_splat(func: &Function, vector: VReg) -> Option<i64> {
    def_if(func, vector, op::G_BUILD_VECTOR)?;
    let (value, _) = trace_constant(func, func.vreg(func.def(vector)?, 1), true, true)?;
    splat_source(func, vector, false).and(value.to_i64())
}

pub fn any_splat(func: &Function, vector: VReg) -> Option<Int> {
    match def_through_copies_if(func, vector, op::G_DUP) {
        Some(dup) => {
            Some(constant_value(func, func.vreg(dup, 1))?.zext(func.ty(vector).element_bits()))
        }
        None => splat_value(func, vector),
    }
}
