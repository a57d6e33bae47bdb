//! Integer arithmetic and comparison.

use rllc_passes::legality::Clauses;

use super::*;

/// The NEON vectors that all integer operations have: those of 8-, 16- and 32-bit lanes.
const NARROW_LANE_VECTORS: &[Type] = &[V8S8, V16S8, V4S16, V8S16, V2S32, V4S32];

/// Widens the lanes of a short vector until it fills a D register.
fn fill_register<'a>(clauses: Clauses<'a>, query: &Query, index: usize) -> Clauses<'a> {
    let ty = query.types[index];
    let lanes = if ty.is_vector() { ty.lanes() } else { u32::MAX };
    clauses
        .when(lanes <= 2, |rest| rest.min_scalar_or_elt(index, S32))
        .when(lanes <= 4, |rest| rest.min_scalar_or_elt(index, S16))
        .when(lanes <= 16, |rest| rest.min_scalar_or_elt(index, S8))
}

pub fn add_or_logic(query: &Query, subtarget: &Subtarget) -> Action {
    if is_sve(query.types[0], subtarget) {
        return Action::Legal;
    }
    arithmetic(query)
}

pub fn arithmetic(query: &Query) -> Action {
    let clauses = query
        .clauses()
        .legal_for(WORDS)
        .legal_if(is_neon(query.types[0]))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, S32, S64)
        .clamp_max_num_elements(0, Q_VECTORS)
        .clamp_min_num_elements(0, &[V2S32]);
    fill_register(clauses, query, 0).scalarize_wider_than(0, 64).more_elements_to_next_pow2(0).end()
}

pub fn divide(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(WORDS)
        .libcall_for(&[S128])
        .clamp_scalar(0, S32, S64)
        .widen_scalar_to_next_pow2(0, 0)
        .scalarize(0)
        .end()
}

pub fn remainder(query: &Query) -> Action {
    query
        .clauses()
        .lower_for(&[S8, S16, S32, S64, V2S32, V4S32, V2S64])
        .libcall_for(&[S128])
        .widen_scalar_or_elt_to_next_pow2(0, 0)
        .min_scalar_or_elt(0, S32)
        .clamp_max_num_elements(0, &[V4S32, V2S64])
        .scalarize(0)
        .end()
}

pub fn multiply_with_overflow(query: &Query) -> Action {
    query
        .clauses()
        .widen_scalar_to_next_pow2(0, 32)
        .clamp_scalar(0, S32, S64)
        .otherwise(Action::Lower)
}

pub fn multiply_high(query: &Query) -> Action {
    query.clauses().legal_for(&[S64, V16S8, V8S16, V4S32]).otherwise(Action::Lower)
}

pub fn min_max(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_for(NARROW_LANE_VECTORS)
        .when(subtarget.has(feature::CSSC), |rest| rest.legal_for(WORDS).min_scalar(0, S32))
        .clamp_num_elements(0, D_VECTORS, &[V16S8, V8S16, V4S32])
        .otherwise(Action::Lower)
}

pub fn absolute(query: &Query, subtarget: &Subtarget) -> Action {
    let ty = query.types[0];
    query
        .clauses()
        .when(subtarget.has(feature::CSSC), |rest| rest.legal_for(WORDS))
        .legal_if(is_neon(ty) || ty == V2P0)
        .custom_if(ty.is_scalar() && ty.bits() < 128)
        .widen_scalar_if(ty == V4S8, 0, V4S16)
        .widen_scalar_if(ty == V2S16, 0, V2S32)
        .clamp_num_elements(0, D_VECTORS, Q_VECTORS)
        .more_elements_to_next_pow2(0)
        .otherwise(Action::Lower)
}

/// Averages and absolute differences.
pub fn average_or_abd(query: &Query) -> Action {
    query.clauses().legal_for(NARROW_LANE_VECTORS).otherwise(Action::Lower)
}

pub fn add_with_carry(query: &Query) -> Action {
    query
        .clauses()
        .legal_if(query.is_in_product(WORDS, &[S32]))
        .clamp_scalar(0, S32, S64)
        .clamp_scalar(1, S32, S64)
        .widen_scalar_to_next_pow2(0, 0)
        .end()
}

pub fn saturating(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(is_neon(query.types[0]) || is_sve(query.types[0], subtarget))
        .clamp_num_elements(0, D_VECTORS, Q_VECTORS)
        .scalarize_wider_than(0, 64)
        .more_elements_to_next_pow2(0)
        .otherwise(Action::Lower)
}

pub fn compare(query: &Query) -> Action {
    let [result, operand, ..] = query.types;
    let is_mismatched =
        result.is_vector() && !operand.has_pointers() && result.element() != operand.element();
    query
        .clauses()
        .legal_if(query.is_in_product(&[S32], &[S32, S64, P0]))
        .widen_scalar_or_elt_to_next_pow2(1, 0)
        .clamp_scalar(1, S32, S64)
        .clamp_scalar(0, S32, S32)
        .scalarize_wider_than(1, 64)
        .when(is_mismatched, |rest| rest.min_scalar_elt_same_as(0, 1))
        .when(operand == V2S16, |rest| rest.min_scalar_or_elt(1, S32))
        .when(operand.is_vector() && operand.has_pointers(), |rest| rest.min_scalar_or_elt(0, S64))
        .more_elements_to_next_pow2(1)
        .clamp_num_elements(1, D_VECTORS, Q_VALUES)
        .custom_if(result.is_vector())
        .end()
}
