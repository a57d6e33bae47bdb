//! Builders for expansions, in which most results have the type of their first input.

use rllc_mir::{InstFlags, Int, Opcode, Predicate, Type, VReg, op};

use super::index_type;
use crate::{Context, Dest, operands};

pub fn binary(cx: &mut Context<'_>, opcode: Opcode, left: VReg, right: VReg) -> VReg {
    cx.build(opcode, cx.ty(left), operands![left, right])
}

/// `left` and a constant of the same type.
pub fn with_constant(
    cx: &mut Context<'_>,
    opcode: Opcode,
    left: VReg,
    right: impl Into<i64>,
) -> VReg {
    let right = cx.constant(cx.ty(left), right.into());
    binary(cx, opcode, left, right)
}

pub fn with_int(cx: &mut Context<'_>, opcode: Opcode, left: VReg, right: &Int) -> VReg {
    let right = cx.int_constant(cx.ty(left), right);
    binary(cx, opcode, left, right)
}

/// Clears all but the lowest `bits` bits.
pub fn keep_low_bits(cx: &mut Context<'_>, value: VReg, bits: u32) -> VReg {
    with_int(cx, op::G_AND, value, &Int::low_bits(cx.ty(value).element_bits(), bits))
}

pub fn compare_into(
    cx: &mut Context<'_>,
    dest: impl Into<Dest>,
    predicate: Predicate,
    left: VReg,
    right: VReg,
) -> VReg {
    let opcode = if predicate.is_float() { op::G_FCMP } else { op::G_ICMP };
    cx.build(opcode, dest, operands![predicate, left, right])
}

/// A comparison that gives one bit for each lane.
pub fn compare(cx: &mut Context<'_>, predicate: Predicate, left: VReg, right: VReg) -> VReg {
    compare_into(cx, cx.ty(left).with_element(Type::S1), predicate, left, right)
}

pub fn select(cx: &mut Context<'_>, condition: VReg, if_true: VReg, if_false: VReg) -> VReg {
    cx.build(op::G_SELECT, cx.ty(if_true), operands![condition, if_true, if_false])
}

/// An operation that has a carry or overflow flag as its second result.
pub fn with_flag(
    cx: &mut Context<'_>,
    opcode: Opcode,
    dests: [Dest; 2],
    inputs: impl IntoIterator<Item = VReg>,
) -> (VReg, VReg) {
    let inputs: smallvec::SmallVec<[_; 3]> = inputs.into_iter().map(Into::into).collect();
    let inst = cx.build_inst(opcode, &dests, &inputs, InstFlags::empty());
    (cx.vreg(inst, 0), cx.vreg(inst, 1))
}

pub fn lane_index(cx: &mut Context<'_>, lane: u32) -> VReg {
    cx.constant(index_type(cx), lane.into())
}

pub fn extract_lane(cx: &mut Context<'_>, vector: VReg, lane: u32) -> VReg {
    let index = lane_index(cx, lane);
    cx.build(op::G_EXTRACT_VECTOR_ELT, cx.ty(vector).element(), operands![vector, index])
}

pub fn shuffle(
    cx: &mut Context<'_>,
    dest: impl Into<Dest>,
    inputs: [VReg; 2],
    mask: &[i32],
) -> VReg {
    let mask = cx.shuffle_mask_operand(mask);
    cx.build(op::G_SHUFFLE_VECTOR, dest, operands![inputs[0], inputs[1], mask])
}

/// A vector with `lane` in every lane, in the form that IR gives it: an insert and a shuffle.
pub fn broadcast(cx: &mut Context<'_>, ty: Type, lane: VReg) -> VReg {
    let undefined = cx.undef(ty);
    let zero = cx.constant(Type::S64, 0);
    let first = cx.build(op::G_INSERT_VECTOR_ELT, ty, operands![undefined, lane, zero]);
    shuffle(cx, ty, [first, undefined], &vec![0; ty.lanes() as usize])
}
