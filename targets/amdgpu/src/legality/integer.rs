//! Integer arithmetic, comparison and bit operations.

use super::*;

/// Accepts the types of 32 bits or fewer that the processor computes in, and splits longer vectors
/// of 16-bit lanes into the pairs that it takes.
fn up_to_a_register<'a>(query: &'a Query, subtarget: &Subtarget) -> Clauses<'a> {
    query.clauses().legal_for(&[S32, narrowest(subtarget)]).when(has_packed(subtarget), |rest| {
        rest.legal_for(&[V2S16]).clamp_max_num_elements_strict(0, &[V2S16])
    })
}

pub fn arithmetic(query: &Query, subtarget: &Subtarget) -> Action {
    let is_product = query.opcode == G_MUL;
    let has_64_bit = query.types[0] == S64 && subtarget.has(feature::GFX12_INSTS);
    let clauses = up_to_a_register(query, subtarget)
        .legal_if(has_64_bit)
        .scalarize(0)
        .min_scalar(0, narrowest(subtarget))
        .widen_scalar_to_next_multiple_of(0, 32);
    if is_product && subtarget.has(feature::CI_INSTS) {
        clauses.otherwise(Action::Custom)
    } else {
        clauses.max_scalar(0, S32).end()
    }
}

pub fn logic(query: &Query) -> Action {
    let ty = query.types[0];
    let clauses = query
        .clauses()
        .legal_for(&[S1, S16, S32, S64, V2S16, V4S16, V2S32])
        .clamp_scalar(0, S32, S64);
    pad_odd_vector(clauses, query)
        .when(ty.is_vector() && ty.bits() > 64 && ty.element_bits() < 64, |rest| {
            let lanes = (ty.lanes() + 1) / ty.bits().div_ceil(64);
            rest.action_if(true, Action::FewerElements(0, ty.with_lanes(lanes)))
        })
        .widen_scalar_to_next_pow2(0, 0)
        .scalarize(0)
        .end()
}

pub fn divide(query: &Query) -> Action {
    query
        .clauses()
        .custom_for(&[S32, S64])
        .clamp_scalar(0, S32, S64)
        .widen_scalar_to_next_pow2(0, 32)
        .scalarize(0)
        .end()
}

pub fn multiply_high(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_for(&[S32])
        .max_scalar(0, S32)
        .when(has_packed(subtarget), |rest| {
            rest.clamp_max_num_elements(0, &[V2S8]).lower_for(&[V2S8])
        })
        .scalarize(0)
        .otherwise(Action::Lower)
}

pub fn add_with_carry(query: &Query) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(S32, S1), (S32, S32)])
        .clamp_scalar(0, S32, S32)
        .scalarize(0)
        .end()
}

pub fn saturating(query: &Query, subtarget: &Subtarget) -> Action {
    let is_signed = matches!(query.opcode, G_SADDSAT | G_SSUBSAT);
    let clamps = has_packed(subtarget) || (has_16_bit(subtarget) && !is_signed);
    let ty = query.types[0];
    legal_or_unknown(clamps && (ty == S16 || ty == S32 || (ty == V2S16 && has_packed(subtarget))))
}

pub fn min_max(query: &Query, subtarget: &Subtarget) -> Action {
    let ty = query.types[0];
    let has_64_bit = query.opcode != G_ABS && subtarget.has(feature::GFX1250_INSTS);
    legal_or_unknown(
        [S32, narrowest(subtarget)].contains(&ty)
            || (ty == V2S16 && has_packed(subtarget))
            || (ty == S64 && has_64_bit),
    )
}

pub fn compare(query: &Query, subtarget: &Subtarget) -> Action {
    let [result, operand, ..] = query.types;
    let is_native = [S32, S64].contains(&operand) || operand.is_pointer();
    query
        .clauses()
        .legal_if([S1, S32].contains(&result) && is_native)
        .legal_if(has_16_bit(subtarget) && query.is_pair(&[(S1, S16)]))
        .widen_scalar_to_next_pow2(1, 0)
        .clamp_scalar(1, S32, S64)
        .scalarize(0)
        .end()
}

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

pub fn extend(query: &Query) -> Action {
    query
        .clauses()
        .legal_if(query.is_in_product(&[S16, S32, S64], &[S1, S16, S32]))
        .scalarize(0)
        .clamp_scalar(0, S32, S64)
        .widen_scalar_to_next_pow2(1, 32)
        .end()
}

/// Lanes of 16 bits or more are truncated one by one, but for a pair that packs into a register.
pub fn is_direct_truncation(query: &Query) -> bool {
    let ty = query.types[0];
    let has_whole_lanes = ty.is_vector() && ty.element_bits().is_multiple_of(16);
    !has_whole_lanes || query.is_pair(&[(V2S16, V2S32)])
}

pub fn sext_inreg(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_for(&[S32, S64])
        .when(has_packed(subtarget), |rest| {
            rest.lower_for(&[V2S16]).clamp_max_num_elements_strict(0, &[V2S16])
        })
        .scalarize(0)
        .clamp_scalar(0, S32, S64)
        .otherwise(Action::Lower)
}

pub fn bswap(query: &Query, subtarget: &Subtarget) -> Action {
    legal_or_unknown(
        query.is_one_of(&[S32]) || (has_16_bit(subtarget) && query.is_one_of(&[S16, V2S16])),
    )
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
