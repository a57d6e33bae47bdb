//! Floating-point arithmetic and comparison.

use super::*;

const SHORTEST: &[Type] = &[V4S16, V2S32];
pub(super) const LONGEST: &[Type] = &[V8S16, V4S32, V2S64];

/// The narrowest format that the processor computes in.
pub(super) fn narrowest(subtarget: &Subtarget) -> Type {
    if subtarget.has(feature::FULLFP16) { S16 } else { S32 }
}

/// A scalar or vector that the processor computes in.
pub(super) fn is_native(ty: Type, subtarget: &Subtarget) -> bool {
    [S32, S64, V2S32, V4S32, V2S64].contains(&ty)
        || (subtarget.has(feature::FULLFP16) && [S16, V4S16, V8S16].contains(&ty))
}

pub fn arithmetic(query: &Query, subtarget: &Subtarget) -> Action {
    query
        .clauses()
        .legal_if(is_native(query.types[0], subtarget))
        .libcall_for(&[S128])
        .scalarize_wider_than(0, 64)
        .min_scalar_or_elt(0, narrowest(subtarget))
        .clamp_num_elements(0, SHORTEST, LONGEST)
        .more_elements_to_next_pow2(0)
        .end()
}

/// Negation and absolute value.
pub fn sign_operation(query: &Query, subtarget: &Subtarget) -> Action {
    let ty = query.types[0];
    query
        .clauses()
        .legal_if(is_native(ty, subtarget))
        .scalarize_wider_than(0, 64)
        .lower_if(ty.element_bits() > 64)
        .clamp_num_elements(0, SHORTEST, LONGEST)
        .more_elements_to_next_pow2(0)
        .lower_for(&[S16, V4S16, V8S16])
        .end()
}

/// Scalars move to a vector register, where one instruction selects the sign bit.
pub fn copysign(query: &Query) -> Action {
    let ty = query.types[0];
    let lanes = if ty == S16 { 4 } else { 2 };
    query
        .clauses()
        .action_if(ty.is_scalar(), Action::MoreElements(0, Type::vector(lanes, ty)))
        .otherwise(Action::Lower)
}

pub fn remainder(query: &Query) -> Action {
    query.clauses().libcall_for(&[S32, S64, S128]).min_scalar(0, S32).scalarize(0).end()
}

pub fn math_libcall(query: &Query) -> Action {
    query.clauses().scalarize(0).min_scalar(0, S32).libcall_for(&[S32, S64, S128]).end()
}

pub fn with_exponent(query: &Query) -> Action {
    query
        .clauses()
        .scalarize(0)
        .min_scalar(0, S32)
        .libcall_if(query.is_in_product(&[S32, S64, S128], &[S32]))
        .end()
}

pub fn round_to_integer(query: &Query, subtarget: &Subtarget) -> Action {
    let [result, source, ..] = query.types;
    let needs_vop3 = matches!(query.opcode, G_LROUND | G_INTRINSIC_LRINT);
    let fits = result == S64 || (needs_vop3 && result == S32);
    query
        .clauses()
        .legal_if(fits && source.is_scalar() && is_native(source, subtarget))
        .when(!needs_vop3, |rest| rest.min_scalar(0, S64))
        .min_scalar(1, S32)
        .libcall_for_pairs(&[(S64, S128)])
        .otherwise(Action::Lower)
}

pub fn compare(query: &Query, subtarget: &Subtarget) -> Action {
    let [result, operand, ..] = query.types;
    let natural_result = if operand.is_vector() { operand } else { S32 };
    query
        .clauses()
        .legal_if(is_native(operand, subtarget) && result == natural_result)
        .widen_scalar_or_elt_to_next_pow2(1, 0)
        .clamp_scalar(0, S32, S32)
        .min_scalar_or_elt(1, narrowest(subtarget))
        .scalarize_wider_than(1, 64)
        .when(result.is_vector(), |rest| rest.min_scalar_elt_same_as(0, 1))
        .clamp_num_elements(1, SHORTEST, LONGEST)
        .more_elements_to_next_pow2(1)
        .libcall_for_pairs(&[(S32, S128)])
        .end()
}
