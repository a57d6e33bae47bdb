//! Floating-point arithmetic and comparison.

use super::*;

/// A scalar or a pair of halves that the processor computes in.
fn is_native(ty: Type, subtarget: &Subtarget) -> bool {
    [narrowest(subtarget), S32, S64].contains(&ty) || (ty == V2S16 && has_packed(subtarget))
}

pub fn arithmetic(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(is_native(query.types[0], subtarget))
        .when(subtarget.has(feature::PACKED_FP32_OPS), |rest| {
            rest.legal_for(&[V2S32]).clamp_max_num_elements_strict(0, &[V2S32])
        })
        .when(has_packed(subtarget), |rest| rest.clamp_max_num_elements_strict(0, &[V2S16]))
        .scalarize(0)
        .clamp_scalar(0, narrowest(subtarget), S64)
        .end()
}

pub fn subtract(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_for(&[S32, narrowest(subtarget)])
        .lower_for(&[S16, S64, V2S16])
        .scalarize(0)
        .clamp_scalar(0, S32, S64)
        .end()
}

/// Whether the instruction may stay depends on the function's denormal mode.
pub fn multiply_add(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .when(subtarget.has(feature::MAD_MAC_F32_INSTS), |rest| rest.custom_for(&[S32]))
        .when(has_16_bit(subtarget) && !subtarget.has(feature::GFX10_INSTS), |rest| {
            rest.custom_for(&[S16])
        })
        .scalarize(0)
        .otherwise(Action::Lower)
}

/// Negation and absolute value.
pub fn sign_operation(query: &Query) -> Action {
    query
        .clauses()
        .legal_for(&[S16, S32, S64, V2S16])
        .clamp_max_num_elements_strict(0, &[V2S16])
        .scalarize(0)
        .clamp_scalar(0, S16, S64)
        .end()
}

pub fn min_max_number(query: &Query, subtarget: &Subtarget) -> Action {
    let is_ieee = matches!(query.opcode, G_FMINNUM_IEEE | G_FMAXNUM_IEEE);
    let action = if is_ieee { Action::Legal } else { Action::Custom };
    query
        .clauses()
        .action_if(is_native(query.types[0], subtarget), action)
        .when(has_packed(subtarget), |rest| {
            pad_odd_vector(rest, query, 0).clamp_max_num_elements(0, &[V2S16])
        })
        .clamp_scalar(0, narrowest(subtarget), S64)
        .scalarize(0)
        .end()
}

/// `G_FMINIMUM` and `G_FMAXIMUM`, which pass NaNs on.
pub fn min_max(query: &Query, subtarget: &Subtarget) -> Action {
    if subtarget.has(feature::IEEE_MINIMUM_MAXIMUM_INSTS) {
        let clauses = query.clauses().legal_for(&[S16, S32, S64, V2S16]);
        return clauses.clamp_max_num_elements(0, &[V2S16]).scalarize(0).end();
    }
    query
        .clauses()
        .when(has_packed(subtarget), |rest| {
            rest.lower_for(&[V2S16]).clamp_max_num_elements_strict(0, &[V2S16])
        })
        .scalarize(0)
        .when(!has_packed(subtarget), |rest| rest.clamp_scalar(0, S32, S64))
        .otherwise(Action::Lower)
}

pub fn compare(query: &Query, subtarget: &Subtarget) -> Action {
    let has_scalar_unit = subtarget.has(feature::SALU_FLOAT);
    query
        .clauses()
        .legal_if(query.is_in_product(&[S1], &[narrowest(subtarget), S32, S64]))
        .legal_if(has_scalar_unit && query.is_in_product(&[S32], &[S16, S32]))
        .widen_scalar_to_next_pow2(1, 0)
        .clamp_scalar(1, S32, S64)
        .scalarize(0)
        .end()
}

pub fn class_test(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(query.is_in_product(&[S1], &[narrowest(subtarget), S32, S64]))
        .widen_scalar_to_next_pow2(1, 0)
        .scalarize(0)
        .otherwise(Action::Lower)
}

/// For an operation that is expanded at each of the processor's widths.
pub fn expanded(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .custom_for(&[narrowest(subtarget), S32, S64])
        .scalarize(0)
        .clamp_scalar(0, narrowest(subtarget), S64)
        .end()
}

pub fn remainder(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .min_scalar(0, narrowest(subtarget))
        .custom_for(&[S16, S32, S64])
        .scalarize(0)
        .end()
}

pub fn square_root(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .when(has_16_bit(subtarget), |rest| rest.legal_for(&[S16]))
        .custom_for(&[S16, S32, S64])
        .scalarize(0)
        .end()
}

/// Exponentials and logarithms.
pub fn transcendental(query: &Query, subtarget: &Subtarget) -> Action {
    let is_base_two = matches!(query.opcode, G_FLOG2 | G_FEXP2);
    let clauses = query.clauses().custom_for(&[S32]);
    match query.opcode {
        _ if is_base_two => clauses
            .when(has_16_bit(subtarget), |rest| rest.legal_for(&[S16]))
            .custom_for(&[S16])
            .scalarize(0)
            .otherwise(Action::Lower),
        _ => clauses
            .when(has_16_bit(subtarget) || query.opcode != G_FPOW, |rest| rest.custom_for(&[S16]))
            .clamp_scalar(0, narrowest(subtarget), S32)
            .scalarize(0)
            .end(),
    }
}

/// Rounding to an integral float. GFX6 has no such instructions for doubles.
pub fn round(query: &Query, subtarget: &Subtarget) -> Action {
    let clauses = query
        .clauses()
        .custom_if(query.types[0] == S64 && Generation::of(subtarget) == Generation::Gfx6)
        .legal_for(&[narrowest(subtarget), S32, S64]);
    clauses.clamp_scalar(0, narrowest(subtarget), S64).scalarize(0).end()
}

pub fn scale(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(query.is_in_product(&[S32, S64], &[S32]))
        .legal_if(has_16_bit(subtarget) && query.is_pair(&[(S16, S16)]))
        .scalarize(0)
        .when(!has_16_bit(subtarget), |rest| rest.clamp_scalar(0, S32, S64))
        .when(query.types[0] == S16, |rest| rest.max_scalar(1, S16))
        .clamp_scalar(1, S32, S32)
        .otherwise(Action::Lower)
}

pub fn split_exponent(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .custom_if(query.is_in_product(&[S32, S64], &[S32]))
        .custom_if(has_16_bit(subtarget) && query.is_in_product(&[S16], &[S16, S32]))
        .scalarize(0)
        .when(!has_16_bit(subtarget), |rest| rest.min_scalar(0, S32).clamp_scalar(1, S32, S32))
        .otherwise(Action::Lower)
}

pub fn truncate(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(S32, S64), (S16, S32)])
        .when(subtarget.has(feature::CVT_PK_F16_F32_INST), |rest| {
            rest.legal_for_pairs(&[(V2S16, V2S32)]).clamp_max_num_elements(0, &[V2S16])
        })
        .scalarize(0)
        .otherwise(Action::Lower)
}

pub fn extend(query: &Query) -> Action {
    query
        .clauses()
        .legal_for_pairs(&[(S64, S32), (S32, S16)])
        .narrow_scalar_if(query.is_pair(&[(S64, S16)]), 0, S32)
        .scalarize(0)
        .end()
}

pub fn from_integer(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(query.is_in_product(&[S16, S32, S64], &[S32]))
        .lower_if(query.types[1] == S1)
        .custom_for_pairs(&[(S32, S64), (S64, S64)])
        .legal_if(has_16_bit(subtarget) && query.is_pair(&[(S16, S16)]))
        .clamp_scalar(1, S32, S64)
        .min_scalar(0, S32)
        .scalarize(0)
        .widen_scalar_to_next_pow2(1, 0)
        .end()
}

pub fn to_integer(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(query.is_in_product(&[S32], &[S16, S32, S64]))
        .custom_for_pairs(&[(S64, S32), (S64, S64)])
        .narrow_scalar_if(query.is_pair(&[(S64, S16)]), 0, S32)
        .legal_if(has_16_bit(subtarget) && query.is_pair(&[(S16, S16)]))
        .min_scalar(1, narrowest(subtarget))
        .min_scalar(0, S32)
        .widen_scalar_to_next_pow2(0, 32)
        .scalarize(0)
        .otherwise(Action::Lower)
}
