//! Floating point: an instruction where the extension is there, or else a libcall.

use super::*;

pub fn arithmetic(query: &Query, isa: Isa) -> Action {
    let ty = query.types[0];
    query.clauses().legal_if(isa.is_float(ty)).libcall_if(isa.has_float_library(ty)).end()
}

/// Negation and absolute value.
pub fn sign_operation(query: &Query, isa: Isa) -> Action {
    query.clauses().legal_if(isa.is_float(query.types[0])).lower_for(&[S32, S64, S128]).end()
}

pub fn copysign(query: &Query, isa: Isa) -> Action {
    let is_native = isa.is_float(query.types[0]) && isa.is_float(query.types[1]);
    query.clauses().legal_if(is_native).otherwise(Action::Lower)
}

pub fn with_exponent(query: &Query, isa: Isa) -> Action {
    let [float, exponent, ..] = query.types;
    query
        .clauses()
        .libcall_if(
            isa.has_float_library(float)
                && (exponent == S32 || float == S128 || float == S32 && isa.is_64_bit()),
        )
        .end()
}

pub fn remainder(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .libcall_if(isa.has_float_library(query.types[0]))
        .min_scalar(0, S32)
        .scalarize(0)
        .end()
}

/// `narrow` and `wide` are type indices.
pub fn resize(query: &Query, isa: Isa, narrow: usize, wide: usize) -> Action {
    let (narrow, wide) = (query.types[narrow], query.types[wide]);
    query
        .clauses()
        .legal_if(isa.is_float(narrow) && isa.is_float(wide))
        .libcall_if(isa.has_float_library(narrow) && isa.has_float_library(wide))
        .end()
}

pub fn compare(query: &Query, isa: Isa) -> Action {
    let [result, operand, ..] = query.types;
    query
        .clauses()
        .legal_if(result == isa.xlen && isa.is_float(operand))
        .clamp_scalar(0, isa.xlen, isa.xlen)
        .libcall_if(result == isa.xlen && isa.has_float_library(operand))
        .end()
}

pub fn classify(query: &Query, isa: Isa) -> Action {
    query
        .clauses()
        .custom_if(query.types[0] == S1 && isa.is_float(query.types[1]))
        .lower_if(query.is_in_product(&[S1], &[S32, S64]))
        .end()
}

pub fn constant(query: &Query, isa: Isa) -> Action {
    let ty = query.types[0];
    query
        .clauses()
        .legal_if(isa.is_float(ty))
        .custom_for(&[S32, isa.xlen])
        .lower_for(&[S64, S128])
        .end()
}

pub fn to_integer(query: &Query, isa: Isa) -> Action {
    let [integer, float, ..] = query.types;
    query
        .clauses()
        .when(isa.is_float(float), |rest| {
            rest.legal_for(&[isa.xlen]).custom_if(isa.is_word(integer))
        })
        .widen_scalar_to_next_pow2(0, 0)
        .min_scalar(0, S32)
        .libcall_if(isa.has_float_library(integer) && isa.has_float_library(float))
        .end()
}

pub fn from_integer(query: &Query, isa: Isa) -> Action {
    let [float, integer, ..] = query.types;
    query
        .clauses()
        .legal_if(isa.is_float(float) && integer == isa.xlen)
        .widen_scalar_to_next_pow2(1, 0)
        .when(isa.is_float(float), |rest| rest.min_scalar(1, isa.xlen))
        .min_scalar(1, S32)
        .libcall_if(isa.has_float_library(integer) && isa.has_float_library(float))
        .end()
}

pub fn round(query: &Query, isa: Isa) -> Action {
    let ty = query.types[0];
    query
        .clauses()
        .legal_if(isa.has(feature::ZFA) && isa.is_float(ty))
        .libcall_if(isa.has_float_library(ty))
        .end()
}

/// The minimum and maximum that return a NaN operand.
pub fn propagating_min_max(query: &Query, isa: Isa) -> Action {
    query.clauses().legal_if(isa.has(feature::ZFA) && isa.is_float(query.types[0])).end()
}
