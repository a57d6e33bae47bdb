//! The externs of rules/combine/selects.rules.

use rllc_mir::{Function, Int, VReg, op};

use crate::analysis::{constant_value, def_through_copies_if};

pub fn is_foldable(func: &Function, reg: VReg) -> bool {
    let is_leaf = |reg| {
        func.def(reg).is_some_and(|inst| {
            matches!(func.opcode(inst), op::G_CONSTANT | op::G_FCONSTANT | op::G_IMPLICIT_DEF)
        })
    };
    match func.def(reg).map(|inst| (inst, func.opcode(inst))) {
        Some((vector, op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC)) => {
            func.inputs(vector).all(is_leaf)
        }
        _ => is_leaf(reg),
    }
}

pub fn is_or_undef(func: &Function, reg: VReg, value: i64) -> bool {
    let expected = Some(Int::new(func.ty(reg).element_bits(), value));
    let fits = |lane| {
        constant_value(func, lane) == expected
            || def_through_copies_if(func, lane, op::G_IMPLICIT_DEF).is_some()
    };
    match def_through_copies_if(func, reg, op::G_BUILD_VECTOR) {
        Some(vector) => func.inputs(vector).all(fits),
        None => !func.ty(reg).is_vector() && fits(reg),
    }
}
