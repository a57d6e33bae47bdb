//! Shifts, rotations, extensions and bit counts.

use super::*;

/// Whether both types are those of a `W` instruction.
fn is_on_words(query: &Query, isa: Isa) -> bool {
    isa.is_word(query.types[0]) && isa.is_word(query.types[1])
}

pub fn shift(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(isa.xlen, isa.xlen)])
        .custom_if(is_on_words(query, isa))
        .widen_scalar_to_next_pow2(0, 0)
        .clamp_scalar(1, isa.xlen, isa.xlen)
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .end()
}

pub fn rotate(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .when(isa.has(feature::ZBB) || isa.has(feature::ZBKB), |rest| {
            rest.legal_for_pairs(&[(isa.xlen, isa.xlen)]).custom_if(is_on_words(query, isa))
        })
        .otherwise(Action::Lower)
}

pub fn extend(query: &Query, isa: Isa) -> Action {
    let [wide, narrow, ..] = query.types;
    query
        .clauses()
        .legal_if(query.is_in_product(&[S32, isa.xlen], &[S16, S32]))
        .legal_if(isa.is_data_vector(wide) && isa.is_data_vector(narrow))
        .custom_if(isa.is_mask(narrow))
        .max_scalar(0, isa.xlen)
        .end()
}

pub fn sext_inreg(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .custom_for(&[isa.xlen])
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .otherwise(Action::Lower)
}

pub fn bswap(query: &Query, isa: Isa) -> Action {
    let clauses = query.clauses();
    if isa.has(feature::ZBB) || isa.has(feature::ZBKB) {
        clauses.legal_for(&[isa.xlen]).clamp_scalar(0, isa.xlen, isa.xlen).end()
    } else {
        clauses.max_scalar(0, isa.xlen).otherwise(Action::Lower)
    }
}

/// Counts without an instruction of their own.
fn lower_count(query: &Query, isa: Isa) -> Action {
    query.clauses().max_scalar(0, isa.xlen).scalar_same_size_as(1, 0).otherwise(Action::Lower)
}

pub fn count_zeros(query: &Query, isa: Isa) -> Action {
    if !isa.has(feature::ZBB) {
        return lower_count(query, isa);
    }
    query
        .clauses()
        .lower_if(matches!(query.opcode, G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF))
        .legal_for_pairs(&[(isa.xlen, isa.xlen)])
        .custom_if(is_on_words(query, isa))
        .clamp_scalar(0, S32, isa.xlen)
        .widen_scalar_to_next_pow2(0, 0)
        .scalar_same_size_as(1, 0)
        .end()
}

pub fn ctpop(query: &Query, isa: Isa) -> Action {
    if !isa.has(feature::ZBB) {
        let widened = query.clauses().widen_scalar_to_next_pow2(0, 8).min_scalar(0, S8);
        return widened.otherwise(lower_count(query, isa));
    }
    query
        .clauses()
        .legal_for_pairs(&[(isa.xlen, isa.xlen)])
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .scalar_same_size_as(1, 0)
        .end()
}
