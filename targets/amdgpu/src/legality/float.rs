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

pub fn min_max(query: &Query, subtarget: &Subtarget) -> Action {
    let action = match query.opcode {
        G_FMINNUM_IEEE | G_FMAXNUM_IEEE => Action::Legal,
        G_FMINNUM | G_FMAXNUM => Action::Custom,
        _ if subtarget.has(feature::IEEE_MINIMUM_MAXIMUM_INSTS) => Action::Legal,
        _ => Action::Unknown,
    };
    query
        .clauses()
        .action_if(is_native(query.types[0], subtarget), action)
        .otherwise(Action::Unknown)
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

pub fn truncate(query: &Query, subtarget: &Subtarget) -> Action {
    let is_packed = subtarget.has(feature::CVT_PK_F16_F32_INST) && query.is_pair(&[(V2S16, V2S32)]);
    legal_or_unknown(is_packed || query.is_pair(&[(S32, S64), (S16, S32)]))
}

pub fn scale(query: &Query, subtarget: &Subtarget) -> Action {
    let is_half = has_16_bit(subtarget) && query.is_pair(&[(S16, S16)]);
    legal_or_unknown(is_half || query.is_in_product(&[S32, S64], &[S32]))
}
