//! What the generic combines ask a target about costs. No answer can make a rewrite wrong.

use rllc_mir::{Inst, Type};

use crate::Context;

pub trait CombineHooks: Sync {
    /// Whether the narrow value is simply a part of the wide one's register.
    fn truncate_is_free(&self, from: Type, to: Type) -> bool;

    /// Whether computing the narrow value clears the rest of its register anyway.
    fn zext_is_free(&self, _from: Type, _to: Type) -> bool {
        false
    }

    fn sext_is_cheaper(&self, _cx: &Context<'_>, _from: Type, _to: Type) -> bool {
        false
    }

    /// Whether selection will absorb the extension into its user.
    fn extend_will_fold(&self, _cx: &Context<'_>, _extend: Inst) -> bool {
        false
    }

    /// Whether `(x op c1) << c2` should become `(x << c2) op (c1 << c2)`.
    fn commutes_with_shift(&self, _cx: &Context<'_>, _shift: Inst) -> bool {
        true
    }

    /// Whether `ext(x) << n` should become `zext(x << n)`.
    fn narrows_shift_of_extend(&self) -> bool {
        true
    }

    fn shift_amount_type(&self, _cx: &Context<'_>, shifted: Type) -> Type {
        shifted
    }
}

fn hooks(cx: &Context<'_>) -> &'static dyn CombineHooks {
    cx.pass.backend.combines()
}

pub fn truncate_is_free(cx: &Context<'_>, from: Type, to: Type) -> bool {
    hooks(cx).truncate_is_free(from, to)
}

pub fn zext_is_free(cx: &Context<'_>, from: Type, to: Type) -> bool {
    hooks(cx).zext_is_free(from, to)
}

pub fn sext_is_cheaper(cx: &Context<'_>, from: Type, to: Type) -> bool {
    hooks(cx).sext_is_cheaper(cx, from, to)
}

pub fn extend_will_fold(cx: &Context<'_>, extend: Inst) -> bool {
    hooks(cx).extend_will_fold(cx, extend)
}

pub fn commutes_with_shift(cx: &Context<'_>, shift: Inst) -> bool {
    hooks(cx).commutes_with_shift(cx, shift)
}

pub fn narrows_shift_of_extend(cx: &Context<'_>) -> bool {
    hooks(cx).narrows_shift_of_extend()
}

pub fn amount_type(cx: &Context<'_>, shifted: Type) -> Type {
    hooks(cx).shift_amount_type(cx, shifted)
}
