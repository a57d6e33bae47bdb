//! The externs of rules/combine/selects.rules.

use rllc_mir::{Int, VReg, op};

use crate::Context;

pub fn is_foldable(cx: &Context<'_>, reg: VReg) -> bool {
    let is_leaf = |reg| {
        cx.def(reg).is_some_and(|inst| {
            matches!(cx.opcode(inst), op::G_CONSTANT | op::G_FCONSTANT | op::G_IMPLICIT_DEF)
        })
    };
    match cx.def(reg).map(|inst| (inst, cx.opcode(inst))) {
        Some((vector, op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC)) => {
            cx.inputs(vector).all(is_leaf)
        }
        _ => is_leaf(reg),
    }
}

pub fn is_or_undef(cx: &Context<'_>, reg: VReg, value: i64) -> bool {
    let expected = Some(Int::new(cx.ty(reg).element_bits(), value));
    let fits = |lane| {
        cx.constant_value(lane) == expected
            || cx.def_through_copies_if(lane, op::G_IMPLICIT_DEF).is_some()
    };
    match cx.def_through_copies_if(reg, op::G_BUILD_VECTOR) {
        Some(vector) => cx.inputs(vector).all(fits),
        None => !cx.ty(reg).is_vector() && fits(reg),
    }
}
