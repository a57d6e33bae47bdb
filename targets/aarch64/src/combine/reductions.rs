//! The externs of rules/combine/reductions.rules, which documents them.

use rllc_mir::{Opcode, Type, VReg, op};
use rllc_passes::legalizer::pieces::split;
use rllc_passes::{MachineIRBuilder, operands};

/// Cuts a vector into Q registers, and a shorter rest.
fn registers_of(b: &mut MachineIRBuilder<'_>, vector: VReg) -> Vec<VReg> {
    let ty = b.func.ty(vector);
    if ty.bits() <= 128 {
        return vec![vector];
    }
    split(b, vector, ty.with_lanes(128 / ty.element_bits()))
}

pub fn partial_dot_products(b: &mut MachineIRBuilder<'_>, dot: Opcode, x: VReg, y: VReg) -> VReg {
    let mut factors = [x, y].map(|factor| registers_of(b, factor));
    let lanes = b.func.ty(x).lanes();
    if lanes > 16 && !lanes.is_multiple_of(16) {
        let zeros = b.constant(Type::vector(8, Type::S8), 0);
        for rest in factors.iter_mut().filter_map(|parts| parts.last_mut()) {
            *rest = b.merge(Type::vector(16, Type::S8), &[*rest, zeros]);
        }
    }
    let ty = Type::vector(lanes.min(16) / 4, Type::S32);
    let product = |(&x, &y): (&VReg, &VReg)| {
        let zeros = b.constant(ty, 0);
        b.build(dot, ty, operands![zeros, x, y])
    };
    match factors[0].iter().zip(&factors[1]).map(product).collect::<Vec<_>>()[..] {
        [only] => only,
        ref all => b.merge(ty.with_lanes(ty.lanes() * all.len() as u32), all),
    }
}

pub fn long_sum(b: &mut MachineIRBuilder<'_>, sum: Opcode, extend: Opcode, vector: VReg) -> VReg {
    let ty = Type::scalar(2 * b.func.ty(vector).element_bits());
    // The instruction leaves its result in the first lane of a Q register.
    let lane = Type::scalar(ty.bits().max(32));
    let parts = registers_of(b, vector);
    let first = b.constant(Type::S64, 0);
    let sum_of = |mut part: VReg| {
        if b.func.ty(part) == Type::vector(4, Type::S8) {
            part = b.build(extend, Type::vector(4, Type::S16), operands![part]);
        }
        let sums = b.build(sum, Type::vector(128 / lane.bits(), lane), operands![part]);
        let sum = b.build(op::G_EXTRACT_VECTOR_ELT, lane, operands![sums, first]);
        if lane == ty { sum } else { b.build(op::G_TRUNC, ty, operands![sum]) }
    };
    let sums: Vec<VReg> = parts.into_iter().map(sum_of).collect();
    sums[1..].iter().fold(sums[0], |total, &sum| b.build(op::G_ADD, ty, operands![total, sum]))
}
