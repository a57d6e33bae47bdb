//! Integer arithmetic and comparison.

use super::*;

pub fn add(query: &Query, isa: Isa) -> Action {
    if isa.is_word(query.types[0]) { Action::Custom } else { logic(query, isa) }
}

pub fn logic(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .legal_for(&[isa.xlen])
        .legal_if(isa.is_data_vector(query.types[0]))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .end()
}

pub fn multiply(query: &Query, isa: Isa) -> Action {
    let clauses = query.clauses();
    if isa.has(feature::ZMMUL) {
        clauses
            .legal_for(&[isa.xlen])
            .widen_scalar_to_next_pow2(0, 0)
            .clamp_scalar(0, isa.xlen, isa.xlen)
            .end()
    } else {
        as_libcall(query, isa)
    }
}

/// There are libcalls to multiply and divide at XLEN and twice XLEN.
fn as_libcall(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .libcall_for(&[isa.xlen, isa.pair()])
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(0, isa.xlen, isa.pair())
        .end()
}

pub fn multiply_high(query: &Query, isa: Isa) -> Action {
    if isa.has(feature::ZMMUL) {
        query.clauses().legal_for(&[isa.xlen]).otherwise(Action::Lower)
    } else {
        query.clauses().lower_for(&[isa.xlen]).end()
    }
}

pub fn multiply_with_overflow(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .min_scalar(0, isa.xlen)
        // One libcall for the double-width product beats one for each half.
        .widen_scalar_if(!isa.has(feature::ZMMUL) && query.types[0] == isa.xlen, 0, isa.pair())
        .otherwise(Action::Lower)
}

pub fn divide(query: &Query, isa: Isa) -> Action {
    let has_division = isa.has(feature::M);
    let has_word_form = has_division && query.opcode != G_SREM;
    query
        .clauses()
        .when(has_division, |rest| rest.legal_for(&[isa.xlen]))
        .when(has_word_form, |rest| rest.custom_for(&[S32]).min_scalar(0, S32))
        .libcall_for(&[isa.xlen, isa.pair()])
        .clamp_scalar(0, isa.xlen, isa.pair())
        .widen_scalar_to_next_pow2(0, 0)
        .end()
}

pub fn absolute(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .when(isa.has(feature::ZBB), |rest| rest.custom_for(&[isa.xlen]).min_scalar(0, isa.xlen))
        .otherwise(Action::Lower)
}

pub fn absolute_difference(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .when(isa.has(feature::ZBB), |rest| rest.min_scalar(0, isa.xlen))
        .otherwise(Action::Lower)
}

pub fn min_max(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .when(isa.has(feature::ZBB), |rest| rest.legal_for(&[isa.xlen]).min_scalar(0, isa.xlen))
        .otherwise(Action::Lower)
}

pub fn compare(query: &Query, isa: Isa) -> Action {
    let [result, operand, ..] = query.types;
    query
        .clauses()
        .legal_if(query.is_in_product(&[isa.xlen], &[isa.xlen, isa.pointer]))
        .legal_if(isa.is_mask(result) && isa.is_data_vector(operand))
        .widen_scalar_or_elt_to_next_pow2(1, 8)
        .min_scalar_or_elt(1, S8)
        .clamp_scalar(1, isa.xlen, isa.xlen)
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .end()
}
