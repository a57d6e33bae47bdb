//! Shifts, rotations and bit counts.

use rllc_passes::legality::Clauses;

use super::*;

pub fn shift(query: &Query) -> Action {
    let [value, amount, ..] = query.types;
    query
        .clauses()
        // A constant amount becomes 64 bits wide, which is what the immediate forms take.
        .custom_for_pairs(&[(S32, S32)])
        .legal_for_pairs(&[(S32, S64), (S64, S64)])
        .legal_if(is_neon(value) && amount == value)
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(1, S32, S64)
        .clamp_scalar(0, S32, S64)
        .clamp_num_elements(0, D_VECTORS, Q_VECTORS)
        .more_elements_to_next_pow2(0)
        .min_scalar_same_as(1, 0)
        .scalarize_wider_than(0, 64)
        .when(value.is_vector(), |rest| {
            rest.min_scalar_elt_same_as(1, 0).max_scalar_elt_same_as(1, 0)
        })
        .end()
}

pub fn funnel_shift(query: &Query) -> Action {
    query.clauses().custom_for_pairs(&[(S32, S32), (S32, S64), (S64, S64)]).otherwise(Action::Lower)
}

pub fn rotate_right(query: &Query) -> Action {
    let [value, amount, ..] = query.types;
    query
        .clauses()
        .legal_for_pairs(&[(S32, S64), (S64, S64)])
        .custom_if(value.is_scalar() && amount.element_bits() < 64)
        .otherwise(Action::Lower)
}

pub fn sext_inreg(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[S32, S64, V2P0])
        .legal_if(is_neon(query.types[0]))
        .max_scalar(0, S64)
        .clamp_num_elements(0, D_VECTORS, Q_VECTORS)
        .otherwise(Action::Lower)
}

pub fn bswap(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[S32, S64, V4S16, V8S16, V2S32, V4S32, V2S64])
        .widen_scalar_or_elt_to_next_pow2(0, 16)
        .clamp_scalar(0, S32, S64)
        .clamp_num_elements(0, &[V4S16, V2S32], &[V8S16, V4S32, V2S64])
        .more_elements_to_next_pow2(0)
        .end()
}

pub fn bitreverse(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[S32, S64, V8S8, V16S8])
        .widen_scalar_to_next_pow2(0, 32)
        .widen_scalar_or_elt_to_next_pow2(0, 8)
        .min_scalar_or_elt(0, S8)
        .clamp_scalar(0, S32, S64)
        .clamp_num_elements(0, D_VECTORS, Q_VECTORS)
        .scalarize_wider_than(0, 64)
        .more_elements_to_next_pow2(0)
        .otherwise(Action::Lower)
}

pub fn ctpop(query: &Query, subtarget: &Subtarget) -> Action {
    let [count, value, ..] = query.types;
    query
        .clauses()
        .when(count == value, |rest| {
            rest.when(subtarget.has(feature::CSSC), |rest| rest.legal_for(WORDS))
                .legal_for(&[V8S8, V16S8])
                .custom_for(&[S32, S64, S128])
                .custom_if(is_neon(value))
        })
        .clamp_scalar(0, S32, S128)
        .widen_scalar_to_next_pow2(0, 0)
        .min_scalar_elt_same_as(1, 0)
        .max_scalar_elt_same_as(1, 0)
        .clamp_num_elements(0, D_VECTORS, Q_VECTORS)
        .more_elements_to_next_pow2(0)
        .scalarize_wider_than(0, 64)
        .when(value.is_vector(), widen_odd_lanes)
        .end()
}

/// Widens lanes of an odd width for a bit count. LLVM's table gives up or loops on them.
fn widen_odd_lanes(clauses: Clauses<'_>) -> Clauses<'_> {
    clauses.widen_scalar_or_elt_to_next_pow2(1, 8).min_scalar_or_elt(1, S8)
}

pub fn ctlz(query: &Query) -> Action {
    let [count, value, ..] = query.types;
    query
        .clauses()
        .legal_if(count == value && value != V2S64 && (is_neon(value) || WORDS.contains(&value)))
        .widen_scalar_to_next_pow2(1, 32)
        .clamp_scalar(1, S32, S64)
        .clamp_num_elements(0, D_VECTORS, &[V16S8, V8S16, V4S32])
        .more_elements_to_next_pow2(0)
        .scalarize_wider_than(0, 32)
        .when(value.is_vector(), widen_odd_lanes)
        .scalar_same_size_as(0, 1)
        .end()
}

pub fn cttz(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .lower_if(query.types[0].is_vector())
        .widen_scalar_to_next_pow2(1, 32)
        .clamp_scalar(1, S32, S64)
        .scalar_same_size_as(0, 1)
        .when(subtarget.has(feature::CSSC), |rest| rest.legal_for(WORDS))
        .custom_for(WORDS)
        .end()
}
