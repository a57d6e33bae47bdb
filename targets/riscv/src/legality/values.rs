//! Constants, undef, freeze, PHIs, selects, merges and pointer casts.

use super::*;

pub fn constant(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .legal_for(&[isa.pointer])
        // A constant that takes many instructions is loaded from the constant pool instead.
        .custom_if(isa.is_64_bit() && query.types[0] == S64)
        .legal_for(&[isa.xlen])
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .end()
}

/// Undefined and frozen values.
pub fn undef_or_freeze(query: &Query, isa: Isa) -> Action {
    let ty = query.types[0];
    let is_freeze = query.opcode == G_FREEZE;
    let least = if is_freeze { S16 } else { S32 };
    query
        .clauses()
        .legal_for(&[least, S32, isa.xlen, isa.pointer])
        .legal_if(isa.is_data_or_mask(ty))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, least, isa.xlen)
        .end()
}

pub fn phi(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .legal_for(&[isa.pointer, S32, isa.xlen])
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S32, isa.xlen)
        .end()
}

pub fn select(query: &Query, isa: Isa) -> Action {
    let [ty, condition, ..] = query.types;
    let widest = if isa.has(feature::D) { S64 } else { isa.xlen };
    query
        .clauses()
        .legal_if(query.is_in_product(&[S32, widest, isa.pointer], &[isa.xlen]))
        .legal_if(isa.is_data_vector(ty) && isa.is_mask(condition))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S32, widest)
        .clamp_scalar(1, isa.xlen, isa.xlen)
        .end()
}

/// `whole` and `part` are type indices.
pub fn merge(query: &Query, isa: Isa, whole: usize, part: usize) -> Action {
    let is_double = query.types[whole] == S64 && query.types[part] == S32;
    query
        .clauses()
        .legal_if(is_double && !isa.is_64_bit() && isa.has(feature::D))
        .widen_scalar_to_next_pow2(part, isa.xlen.bits())
        .widen_scalar_to_next_pow2(whole, isa.xlen.bits())
        .clamp_scalar(part, isa.xlen, isa.xlen)
        .clamp_scalar(whole, isa.xlen, isa.xlen)
        .end()
}

/// `integer` and `pointer` are type indices.
pub fn pointer_cast(query: &Query, isa: Isa, integer: usize, pointer: usize) -> Action {
    query
        .clauses()
        .legal_if(query.types[integer] == isa.xlen && query.types[pointer] == isa.pointer)
        .clamp_scalar(integer, isa.xlen, isa.xlen)
        .end()
}
