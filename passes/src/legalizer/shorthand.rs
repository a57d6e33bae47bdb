//! Builders for expansions, in which most results have the type of their first input.

use rllc_mir::{InstFlags, Int, Opcode, Predicate, Type, VReg, op};

use crate::{Dest, MachineIRBuilder, operands};

pub fn binary(b: &mut MachineIRBuilder<'_>, opcode: Opcode, left: VReg, right: VReg) -> VReg {
    b.build(opcode, b.func.ty(left), operands![left, right])
}

/// `left` and a constant of the same type.
pub fn with_constant(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    left: VReg,
    right: impl Into<i64>,
) -> VReg {
    let right = b.constant(b.func.ty(left), right.into());
    binary(b, opcode, left, right)
}

pub fn with_int(b: &mut MachineIRBuilder<'_>, opcode: Opcode, left: VReg, right: &Int) -> VReg {
    let right = b.int_constant(b.func.ty(left), right);
    binary(b, opcode, left, right)
}

/// Clears all but the lowest `bits` bits.
pub fn keep_low_bits(b: &mut MachineIRBuilder<'_>, value: VReg, bits: u32) -> VReg {
    with_int(b, op::G_AND, value, &Int::low_bits(b.func.ty(value).element_bits(), bits))
}

pub fn compare_into(
    b: &mut MachineIRBuilder<'_>,
    dest: impl Into<Dest>,
    predicate: Predicate,
    left: VReg,
    right: VReg,
) -> VReg {
    let opcode = if predicate.is_float() { op::G_FCMP } else { op::G_ICMP };
    b.build(opcode, dest, operands![predicate, left, right])
}

/// A comparison that gives one bit for each lane.
pub fn compare(
    b: &mut MachineIRBuilder<'_>,
    predicate: Predicate,
    left: VReg,
    right: VReg,
) -> VReg {
    compare_into(b, b.func.ty(left).with_element(Type::S1), predicate, left, right)
}

pub fn select(
    b: &mut MachineIRBuilder<'_>,
    condition: VReg,
    if_true: VReg,
    if_false: VReg,
) -> VReg {
    b.build(op::G_SELECT, b.func.ty(if_true), operands![condition, if_true, if_false])
}

/// An operation that has a carry or overflow flag as its second result.
pub fn with_flag(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    dests: [Dest; 2],
    inputs: impl IntoIterator<Item = VReg>,
) -> (VReg, VReg) {
    let inputs: smallvec::SmallVec<[_; 3]> = inputs.into_iter().map(Into::into).collect();
    let inst = b.build_inst(opcode, &dests, &inputs, InstFlags::empty());
    (b.func.vreg(inst, 0), b.func.vreg(inst, 1))
}

pub fn lane_index(b: &mut MachineIRBuilder<'_>, lane: u32) -> VReg {
    b.constant(b.pass.lane_index_type(b.func), lane.into())
}

pub fn extract_lane(b: &mut MachineIRBuilder<'_>, vector: VReg, lane: u32) -> VReg {
    let index = lane_index(b, lane);
    b.build(op::G_EXTRACT_VECTOR_ELT, b.func.ty(vector).element(), operands![vector, index])
}

pub fn shuffle(
    b: &mut MachineIRBuilder<'_>,
    dest: impl Into<Dest>,
    inputs: [VReg; 2],
    mask: &[i32],
) -> VReg {
    let mask = b.func.shuffle_mask_operand(mask);
    b.build(op::G_SHUFFLE_VECTOR, dest, operands![inputs[0], inputs[1], mask])
}

/// A vector with `lane` in every lane, in the form that IR gives it: an insert and a shuffle.
pub fn shuffle_splat(b: &mut MachineIRBuilder<'_>, ty: Type, lane: VReg) -> VReg {
    let undefined = b.undef(ty);
    let zero = b.constant(Type::S64, 0);
    let first = b.build(op::G_INSERT_VECTOR_ELT, ty, operands![undefined, lane, zero]);
    shuffle(b, ty, [first, undefined], &vec![0; ty.lanes() as usize])
}
