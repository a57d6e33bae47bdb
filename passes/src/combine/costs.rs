//! What the generic combines ask of the target's [`crate::TargetLowering`].

use rllc_mir::{Inst, Type};

use crate::Context;

pub fn truncate_is_free(cx: &Context<'_>, from: Type, to: Type) -> bool {
    cx.pass.lowering.truncate_is_free(from, to)
}

pub fn zext_is_free(cx: &Context<'_>, from: Type, to: Type) -> bool {
    cx.pass.lowering.zext_is_free(from, to)
}

pub fn sext_is_cheaper(cx: &Context<'_>, from: Type, to: Type) -> bool {
    cx.pass.lowering.sext_is_cheaper(cx.func, from, to)
}

pub fn extend_will_fold(cx: &Context<'_>, extend: Inst) -> bool {
    cx.pass.lowering.extend_will_fold(cx.func, extend)
}

pub fn commutes_with_shift(cx: &Context<'_>, shift: Inst) -> bool {
    cx.pass.lowering.commutes_with_shift(cx.func, shift)
}

pub fn narrows_shift_of_extend(cx: &Context<'_>) -> bool {
    cx.pass.lowering.narrows_shift_of_extend()
}

pub fn amount_type(cx: &Context<'_>, shifted: Type) -> Type {
    cx.pass.lowering.shift_amount_type(cx.func, shifted)
}
