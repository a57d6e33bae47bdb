//! What the generic combines ask a target about costs. No answer can make a rewrite wrong.

use rllc_mir::{Inst, MemOperand, Opcode, Type};

use super::BlockOperation;
use crate::Context;

/// How well a target does an access that is not naturally aligned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misaligned {
    Unsupported,
    Slow,
    Fast,
}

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

    /// Whether an access of type `access` can add `offset` to its base register by itself.
    fn folds_offset(
        &self,
        _cx: &Context<'_>,
        offset: i64,
        _access: Type,
        _address_space: u32,
    ) -> bool {
        offset.unsigned_abs() < 1 << 16
    }

    /// Whether an access of type `access` can add a second register to its base by itself.
    fn folds_index(&self, _access: Type) -> bool {
        true
    }

    /// Whether an access can also advance its base register by `offset`.
    fn can_write_back(&self, _offset: i64) -> bool {
        false
    }

    fn misaligned(&self, _cx: &Context<'_>, _access: &MemOperand) -> Misaligned {
        Misaligned::Unsupported
    }

    /// The type to copy or fill memory with, if the target prefers one.
    fn block_type(&self, _cx: &Context<'_>, _operation: &BlockOperation) -> Option<Type> {
        None
    }

    /// The most stores that may replace a `G_MEMCPY`, `G_MEMMOVE` or `G_MEMSET`.
    fn block_store_limit(&self, cx: &Context<'_>, _opcode: Opcode) -> usize {
        if cx.header.ir.optimizes_for_size() { 4 } else { 8 }
    }

    /// The type of a lane's index.
    fn lane_index_type(&self, cx: &Context<'_>) -> Type {
        cx.pointer_type(0).as_integers()
    }

    /// Whether to read a lane from its scalar even if the vector is still needed.
    fn prefers_scalar_lanes(&self) -> bool {
        false
    }

    /// How many divisions by one value make it pay to multiply by its reciprocal.
    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        None
    }

    /// Whether `G_FMA` is faster than a multiplication and an addition.
    fn has_fast_fused_multiply_add(&self, _cx: &Context<'_>, _ty: Type) -> bool {
        false
    }

    /// Whether one instruction does `G_FMAD` in the function's floating-point mode.
    fn has_unfused_multiply_add(&self, _cx: &Context<'_>, _ty: Type) -> bool {
        false
    }

    /// Whether `G_FMA` or `G_FMAD` extends its inputs at no cost.
    fn multiply_add_extends(&self, _cx: &Context<'_>, _: Opcode, _from: Type, _to: Type) -> bool {
        false
    }
}

impl Context<'_> {
    /// Whether the access is aligned for its type, or as fast as if it were.
    pub fn is_fast_access(&self, access: &MemOperand) -> bool {
        access.align() >= u64::from(access.ty.bytes().next_power_of_two())
            || self.pass.backend.combines().misaligned(self, access) == Misaligned::Fast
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
