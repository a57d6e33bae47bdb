//! `G_VECREDUCE_*`.

use rllc_mir::op::*;
use rllc_mir::{Float, FloatFormat, Function, Int, Opcode, Type, VReg};

use crate::legalizer::shorthand::{binary, lane_index};
use crate::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use crate::{Context, operands};

/// The operation that a reduction combines its lanes with.
pub fn lane_operation(reduction: Opcode) -> Outcome<Opcode> {
    Ok(match reduction {
        G_VECREDUCE_ADD => G_ADD,
        G_VECREDUCE_MUL => G_MUL,
        G_VECREDUCE_AND => G_AND,
        G_VECREDUCE_OR => G_OR,
        G_VECREDUCE_XOR => G_XOR,
        G_VECREDUCE_SMIN => G_SMIN,
        G_VECREDUCE_SMAX => G_SMAX,
        G_VECREDUCE_UMIN => G_UMIN,
        G_VECREDUCE_UMAX => G_UMAX,
        G_VECREDUCE_FADD => G_FADD,
        G_VECREDUCE_FMUL => G_FMUL,
        G_VECREDUCE_FMIN => G_FMINNUM,
        G_VECREDUCE_FMAX => G_FMAXNUM,
        G_VECREDUCE_FMINIMUM => G_FMINIMUM,
        G_VECREDUCE_FMAXIMUM => G_FMAXIMUM,
        _ => return Err(Unable),
    })
}

/// The value that `operation` can take in without effect.
fn identity(cx: &mut Context<'_>, operation: Opcode, ty: Type) -> Outcome<VReg> {
    let bits = ty.bits();
    let integer = match operation {
        G_ADD | G_OR | G_XOR | G_UMAX => Int::zero(bits),
        G_MUL => Int::new(bits, 1),
        G_AND | G_UMIN => Int::all_ones(bits),
        G_SMAX => Int::signed_min(bits),
        G_SMIN => Int::signed_max(bits),
        _ => {
            let value = match operation {
                G_FADD => -0.0,
                G_FMUL => 1.0,
                G_FMINIMUM => f64::INFINITY,
                G_FMAXIMUM => f64::NEG_INFINITY,
                _ => f64::NAN,
            };
            let format = FloatFormat::of_width(bits).ok_or(Unable)?;
            return Ok(cx.float_constant(ty, Float::nearest(format, value)));
        }
    };
    Ok(cx.int_constant(ty, &integer))
}

fn combine_in_order(cx: &mut Context<'_>, operation: Opcode, first: VReg, rest: &[VReg]) -> VReg {
    rest.iter().fold(first, |total, &value| binary(cx, operation, total, value))
}

/// The number of values is a power of two.
fn combine_in_pairs(cx: &mut Context<'_>, operation: Opcode, mut values: Vec<VReg>) -> VReg {
    while values.len() > 1 {
        values = values.chunks(2).map(|pair| binary(cx, operation, pair[0], pair[1])).collect();
    }
    values[0]
}

pub fn split(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let (root, reduction) = (cx.root, cx.opcode(cx.root));
    let operation = lane_operation(reduction)?;
    let [result, vector] = registers(cx);
    let (ty, lanes) = (cx.ty(result), cx.ty(vector).lanes());
    require(narrow.lanes() < lanes && lanes.is_multiple_of(narrow.lanes()))?;
    require(narrow.is_vector() || narrow == ty)?;
    let parts = pieces::split_evenly(cx, vector, narrow);
    if narrow.is_vector() && lanes.is_power_of_two() {
        let combined = combine_in_pairs(cx, operation, parts);
        cx.set_reg(root, 1, combined);
        return Ok(());
    } else if narrow.is_vector() {
        let totals: Vec<VReg> =
            parts.iter().map(|&part| cx.build(reduction, ty, operands![part])).collect();
        let last = totals.len() - 1;
        let others = combine_in_order(cx, operation, totals[0], &totals[1..last]);
        cx.build(operation, result, operands![others, totals[last]]);
    } else {
        let total = match lanes.is_power_of_two() {
            true => combine_in_pairs(cx, operation, parts),
            false => combine_in_order(cx, operation, parts[0], &parts[1..]),
        };
        cx.copy(result, total);
    }
    replaced(cx)
}

/// For the reductions that must round after each lane in turn.
pub fn split_ordered(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let [result, start, vector] = registers(cx);
    require(narrow == cx.ty(result) && narrow == cx.ty(vector).element())?;
    let operation = if cx.opcode(cx.root) == G_VECREDUCE_SEQ_FADD { G_FADD } else { G_FMUL };
    let lanes = pieces::split_evenly(cx, vector, narrow);
    let total = combine_in_order(cx, operation, start, &lanes);
    cx.copy(result, total);
    replaced(cx)
}

pub fn pad(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let (root, operation) = (cx.root, lane_operation(cx.opcode(cx.root))?);
    let vector = cx.vreg(root, 1);
    // Each insertion would take time for all lanes.
    if wide.lanes() as usize > Function::MANY_OPERANDS {
        let mut lanes = pieces::unmerge(cx, vector, wide.element());
        lanes.resize(wide.lanes() as usize, identity(cx, operation, wide.element())?);
        let padded = cx.merge(wide, &lanes);
        cx.set_reg(root, 1, padded);
        return Ok(());
    }
    let mut padded = pieces::pad(cx, wide, vector);
    let filler = identity(cx, operation, wide.element())?;
    for lane in cx.ty(vector).lanes()..wide.lanes() {
        let index = lane_index(cx, lane);
        padded = cx.build(G_INSERT_VECTOR_ELT, wide, operands![padded, filler, index]);
    }
    cx.set_reg(root, 1, padded);
    Ok(())
}

/// A one-lane vector is a scalar, and its own reduction.
pub fn lower(cx: &mut Context<'_>) -> Outcome {
    let (root, [result, value]) = (cx.root, registers(cx));
    require(cx.ty(result) == cx.ty(value))?;
    cx.set_opcode(root, COPY);
    Ok(())
}
