//! Constants, undef, freeze, PHIs, selects, merges, branches and pointer arithmetic.

use super::*;

/// Undefined and frozen values.
pub fn undef_or_freeze(query: &Query) -> Action {
    let ty = query.types[0];
    query
        .clauses()
        .legal_for(&[P0, S8, S16, S32, S64, V2S8, V4S8, V2S16, V2P0])
        .legal_if(is_neon(ty))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S8, S64)
        .more_elements_to_next_pow2(0)
        .widen_vector_elts_to_vector_min_size(0, 64)
        .clamp_num_elements(0, D_VECTORS, Q_VALUES)
        .scalarize_wider_than(0, 64)
        .end()
}

pub fn phi(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[P0, S16, S32, S64, V2P0])
        .legal_if(is_neon(query.types[0]))
        .widen_scalar_to_next_pow2(0, 0)
        .more_elements_to_next_pow2(0)
        .scalarize_wider_than(0, 64)
        .clamp_scalar(0, S16, S64)
        .clamp_num_elements(0, D_VECTORS, Q_VALUES)
        .end()
}

pub fn constant(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[P0, S8, S16, S32, S64])
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S8, S64)
        .end()
}

pub fn float_constant(query: &Query) -> Action {
    query.clauses().legal_for(&[S16, S32, S64, S128]).clamp_scalar(0, S16, S128).end()
}

pub fn select(query: &Query) -> Action {
    let ty = query.types[0];
    query
        .clauses()
        .legal_if(query.is_in_product(&[S32, S64, P0], &[S32]))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S32, S64)
        .clamp_scalar(1, S32, S32)
        .scalarize_wider_than(0, 64)
        .when(ty.is_vector() && query.types[1].is_vector(), |rest| {
            rest.min_scalar_elt_same_as(1, 0)
        })
        .lower_if(ty.is_vector())
        .end()
}

/// `whole` and `part` are type indices.
pub fn merge(query: &Query, whole: usize, part: usize) -> Action {
    let is_register_sized = matches!(query.types[whole].bits(), 32 | 64 | 128)
        && matches!(query.types[part].bits(), 8 | 16 | 32 | 64);
    query
        .clauses()
        .widen_scalar_to_next_pow2(part, 8)
        .widen_scalar_to_next_pow2(whole, 32)
        .clamp_scalar(part, S8, S64)
        .clamp_scalar(whole, S32, S128)
        .legal_if(is_register_sized)
        .end()
}

pub fn insert(query: &Query) -> Action {
    let [whole, part, ..] = query.types;
    let fits = query.is_in_product(&[S32, S64, P0], &[S8, S16, S32]) && part.bits() < whole.bits();
    query
        .clauses()
        .legal_if(fits)
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S32, S64)
        .widen_scalar_to_next_pow2(1, 0)
        .min_scalar(1, S8)
        .when(whole == S32, |rest| rest.max_scalar(1, S16))
        .when(whole == S64 || whole == P0, |rest| rest.max_scalar(1, S32))
        .end()
}

pub fn extract(query: &Query) -> Action {
    let [part, whole, ..] = query.types;
    let fits = query.is_in_product(&[S16, S32, S64, P0], &[S32, S64, S128, P0])
        && part.bits() < whole.bits();
    query
        .clauses()
        .legal_if(fits)
        .widen_scalar_to_next_pow2(1, 0)
        .clamp_scalar(1, S32, S128)
        .widen_scalar_to_next_pow2(0, 0)
        .min_scalar(0, S16)
        .when(whole == S32, |rest| rest.max_scalar(0, S16))
        .when(whole == S64 || whole == P0, |rest| rest.max_scalar(0, S32))
        .when(whole == S128, |rest| rest.max_scalar(0, S64))
        .end()
}

pub fn brcond(query: &Query) -> Action {
    query.clauses().legal_for(&[S32]).clamp_scalar(0, S32, S32).end()
}

pub fn ptr_add(query: &Query) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(P0, S64), (V2P0, V2S64)])
        .min_scalar_or_elt(1, S64)
        .max_scalar_or_elt(1, S64)
        .clamp_max_num_elements(0, &[V2P0])
        .end()
}
