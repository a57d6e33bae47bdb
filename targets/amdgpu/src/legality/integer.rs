//! Integer arithmetic, comparison and casts.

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
    if is_product && Generation::of(subtarget) >= Generation::Gfx7 {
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
    pad_odd_vector(clauses, query, 0)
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
    let clauses = if has_packed(subtarget) {
        query
            .clauses()
            .legal_for(&[S32, S16, V2S16])
            .min_scalar_or_elt(0, S16)
            .clamp_max_num_elements_strict(0, &[V2S16])
            .scalarize(0)
            .widen_scalar_to_next_pow2(0, 32)
    } else if has_16_bit(subtarget) && !is_signed {
        query
            .clauses()
            .legal_for(&[S32, S16])
            .min_scalar(0, S16)
            .scalarize(0)
            .widen_scalar_to_next_pow2(0, 16)
    } else {
        query.clauses().min_scalar(0, narrowest(subtarget)).scalarize(0)
    };
    clauses.otherwise(Action::Lower)
}

pub fn multiply_overflow(query: &Query) -> Action {
    query.clauses().scalarize(0).min_scalar(0, S32).otherwise(Action::Lower)
}

/// Also for `G_ABS`.
pub fn min_max(query: &Query, subtarget: &Subtarget) -> Action {
    let has_64_bit = query.opcode != G_ABS && subtarget.has(feature::GFX1250_INSTS);
    let clauses = query
        .clauses()
        .legal_for(&[S32, narrowest(subtarget)])
        .when(has_64_bit, |rest| rest.legal_for(&[S64]));
    let clauses = match has_16_bit(subtarget) {
        true if has_packed(subtarget) => clauses
            .legal_for(&[V2S16])
            .clamp_max_num_elements(0, &[V2S16])
            .min_scalar(0, S16)
            .widen_scalar_to_next_pow2(0, 0),
        true => clauses.widen_scalar_to_next_pow2(0, 0).min_scalar(0, S16),
        false => clauses.min_scalar(0, S32).widen_scalar_to_next_pow2(0, 0),
    };
    clauses.scalarize(0).otherwise(Action::Lower)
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
pub fn truncate(query: &Query) -> Action {
    let lane = query.types[0].element_bits();
    query
        .clauses()
        .legal_for_pairs(&[(V2S16, V2S32)])
        .clamp_max_num_elements(0, &[V2S16])
        .scalarize_if(lane == 16 || lane >= 32, 0)
        .otherwise(Action::Legal)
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
