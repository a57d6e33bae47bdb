//! Shifts, bit fields, and counting and reversing bits.

use super::*;

pub fn shift(query: &Query, subtarget: &Subtarget) -> Action {
    let [value, amount, ..] = query.types;
    query
        .clauses()
        .legal_for_pairs(&[(S32, S32), (S64, S32)])
        .when(has_packed(subtarget), |rest| {
            rest.legal_for_pairs(&[(V2S16, V2S16)]).clamp_max_num_elements(0, &[V2S16])
        })
        .when(has_16_bit(subtarget), |rest| {
            rest.legal_for_pairs(&[(S16, S16)])
                .widen_scalar_if(
                    value.is_scalar() && value.bits() <= 16 && amount.bits() < 16,
                    1,
                    S16,
                )
                .when(value == S16, |rest| rest.max_scalar(1, S16))
        })
        .clamp_scalar(1, S32, S32)
        .widen_scalar_to_next_pow2(0, narrowest(subtarget).bits())
        .clamp_scalar(0, narrowest(subtarget), S64)
        .scalarize(0)
        .end()
}

pub fn funnel_shift(query: &Query, subtarget: &Subtarget) -> Action {
    let is_right = query.opcode == G_FSHR;
    query
        .clauses()
        .legal_if(is_right && query.is_pair(&[(S32, S32)]))
        .lower_if(has_packed(subtarget) && query.is_pair(&[(V2S16, V2S16)]))
        .when(has_packed(subtarget) || is_right, |rest| {
            rest.clamp_max_num_elements_strict(0, &[V2S16])
        })
        .scalarize(0)
        .otherwise(Action::Lower)
}

pub fn extract_bits(query: &Query) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(S32, S32), (S64, S32)])
        .clamp_scalar(1, S32, S32)
        .clamp_scalar(0, S32, S64)
        .widen_scalar_to_next_pow2(0, 0)
        .scalarize(0)
        .end()
}

pub fn bswap(query: &Query, subtarget: &Subtarget) -> Action {
    let clauses = query.clauses().legal_for(&[S32]);
    if has_16_bit(subtarget) {
        clauses
            .legal_for(&[S16, V2S16])
            .clamp_max_num_elements_strict(0, &[V2S16])
            .widen_scalar_to_next_pow2(0, 0)
            .clamp_scalar(0, S16, S32)
            .scalarize(0)
            .end()
    } else {
        clauses
            .lower_if(query.types[0].is_scalar() && query.types[0].bits() < 32)
            .widen_scalar_to_next_pow2(0, 0)
            .max_scalar(0, S32)
            .scalarize(0)
            .otherwise(Action::Lower)
    }
}

pub fn count_ones(query: &Query) -> Action {
    query
        .clauses()
        .legal_if(query.is_in_product(&[S32], &[S32, S64]))
        .clamp_scalar(0, S32, S32)
        .widen_scalar_to_next_pow2(1, 32)
        .clamp_scalar(1, S32, S64)
        .scalarize(0)
        .widen_scalar_to_next_pow2(0, 32)
        .end()
}

/// The instructions give -1 for zero, so only the `_ZERO_UNDEF` forms are legal.
pub fn count_zeros(query: &Query) -> Action {
    let (value, is_total) = (query.types[1], matches!(query.opcode, G_CTLZ | G_CTTZ));
    query
        .clauses()
        .scalarize_if(is_total, 0)
        .legal_if(!is_total && query.is_in_product(&[S32], &[S32, S64]))
        .custom_if(query.opcode == G_CTLZ_ZERO_UNDEF && value.is_scalar() && value.bits() < 32)
        .clamp_scalar(0, S32, S32)
        .clamp_scalar(1, S32, S64)
        .scalarize(0)
        .widen_scalar_to_next_pow2(0, 32)
        .widen_scalar_to_next_pow2(1, 32)
        .custom_if(is_total)
        .end()
}

pub fn bitreverse(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[S32, S64])
        .clamp_scalar(0, S32, S64)
        .scalarize(0)
        .widen_scalar_to_next_pow2(0, 0)
        .end()
}
