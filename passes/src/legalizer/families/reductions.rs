//! `G_VECREDUCE_*`.

use rllc_mir::op::*;
use rllc_mir::{Float, FloatFormat, Function, Int, Opcode, Type, VReg};

use crate::legalizer::shorthand::{binary, lane_index};
use crate::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use crate::{MachineIRBuilder, operands};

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

/// The identity element of `operation`.
fn identity(b: &mut MachineIRBuilder<'_>, operation: Opcode, ty: Type) -> Outcome<VReg> {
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
            return Ok(b.float_constant(ty, Float::nearest(format, value)));
        }
    };
    Ok(b.int_constant(ty, &integer))
}

fn combine_in_order(
    b: &mut MachineIRBuilder<'_>,
    operation: Opcode,
    first: VReg,
    rest: &[VReg],
) -> VReg {
    rest.iter().fold(first, |total, &value| binary(b, operation, total, value))
}

/// The number of values is a power of two.
fn combine_in_pairs(
    b: &mut MachineIRBuilder<'_>,
    operation: Opcode,
    mut values: Vec<VReg>,
) -> VReg {
    while values.len() > 1 {
        values = values.chunks(2).map(|pair| binary(b, operation, pair[0], pair[1])).collect();
    }
    values[0]
}

pub fn split(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let (root, reduction) = (b.root, b.func.opcode(b.root));
    let operation = lane_operation(reduction)?;
    let [result, vector] = registers(&b.context());
    let (ty, lanes) = (b.func.ty(result), b.func.ty(vector).lanes());
    require(narrow.lanes() < lanes && lanes.is_multiple_of(narrow.lanes()))?;
    require(narrow.is_vector() || narrow == ty)?;
    let parts = pieces::split_evenly(b, vector, narrow);
    if narrow.is_vector() && lanes.is_power_of_two() {
        let combined = combine_in_pairs(b, operation, parts);
        b.func.set_reg(root, 1, combined);
        return Ok(());
    } else if narrow.is_vector() {
        let totals: Vec<VReg> =
            parts.iter().map(|&part| b.build(reduction, ty, operands![part])).collect();
        let last = totals.len() - 1;
        let others = combine_in_order(b, operation, totals[0], &totals[1..last]);
        b.build(operation, result, operands![others, totals[last]]);
    } else {
        let total = match lanes.is_power_of_two() {
            true => combine_in_pairs(b, operation, parts),
            false => combine_in_order(b, operation, parts[0], &parts[1..]),
        };
        b.copy(result, total);
    }
    replaced(b)
}

/// For `G_VECREDUCE_SEQ_*`, whose order of operations must be kept.
pub fn split_ordered(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let [result, start, vector] = registers(&b.context());
    require(narrow == b.func.ty(result) && narrow == b.func.ty(vector).element())?;
    let operation = if b.func.opcode(b.root) == G_VECREDUCE_SEQ_FADD { G_FADD } else { G_FMUL };
    let lanes = pieces::split_evenly(b, vector, narrow);
    let total = combine_in_order(b, operation, start, &lanes);
    b.copy(result, total);
    replaced(b)
}

pub fn pad(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let (root, operation) = (b.root, lane_operation(b.func.opcode(b.root))?);
    let vector = b.func.vreg(root, 1);
    // Pad a very long vector in one step, since an insert for each lane would take quadratic time.
    if wide.lanes() as usize > Function::MANY_OPERANDS {
        let mut lanes = pieces::unmerge(b, vector, wide.element());
        lanes.resize(wide.lanes() as usize, identity(b, operation, wide.element())?);
        let padded = b.merge(wide, &lanes);
        b.func.set_reg(root, 1, padded);
        return Ok(());
    }
    let mut padded = pieces::pad(b, wide, vector);
    let filler = identity(b, operation, wide.element())?;
    for lane in b.func.ty(vector).lanes()..wide.lanes() {
        let index = lane_index(b, lane);
        padded = b.build(G_INSERT_VECTOR_ELT, wide, operands![padded, filler, index]);
    }
    b.func.set_reg(root, 1, padded);
    Ok(())
}

/// A one-lane vector is a scalar, and its own reduction.
pub fn lower(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (root, [result, value]) = (b.root, registers(&b.context()));
    require(b.func.ty(result) == b.func.ty(value))?;
    b.func.set_opcode(root, COPY);
    Ok(())
}
