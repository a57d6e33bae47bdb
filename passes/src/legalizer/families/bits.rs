//! Counting bits, and reversing bits or bytes.

use std::iter::successors;

use rllc_mir::op::*;
use rllc_mir::{Int, Opcode, Predicate, Type, VReg};

use crate::legality::{Action, Query};
use crate::legalizer::operands::{cast_input, map_result};
use crate::legalizer::shorthand::{binary, compare, with_constant, with_int};
use crate::legalizer::{Outcome, pieces, registers, replaced, require};
use crate::{Dest, MachineIRBuilder, operands};

fn is_leading(opcode: Opcode) -> bool {
    matches!(opcode, G_CTLZ | G_CTLZ_ZERO_UNDEF)
}

/// The `_ZERO_UNDEF` form of a `G_CTLZ` or `G_CTTZ`.
fn for_nonzero(opcode: Opcode) -> Opcode {
    if is_leading(opcode) { G_CTLZ_ZERO_UNDEF } else { G_CTTZ_ZERO_UNDEF }
}

/// The powers of two from `first` that are below `limit`.
fn doublings(first: u32, limit: u32) -> impl Iterator<Item = u32> {
    successors(Some(first), |step| step.checked_mul(2)).take_while(move |&step| step < limit)
}

/// A constant with `byte` in every byte.
fn repeated_byte(b: &mut MachineIRBuilder<'_>, ty: Type, byte: u8) -> VReg {
    let bits = ty.element_bits();
    let first = Int::from_u64(bits, byte.into());
    let pattern = doublings(8, bits).fold(first, |pattern, step| &pattern | &pattern.shl(step));
    b.int_constant(ty, &pattern)
}

pub fn widen_count(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let opcode = b.func.opcode(b.root);
    let [result, value] = registers(&b.context());
    let bits = b.func.ty(value).element_bits();
    let spare = wide.element_bits() - bits;
    let extension = if matches!(opcode, G_CTTZ | G_CTTZ_ZERO_UNDEF) { G_ANYEXT } else { G_ZEXT };
    let value = b.build(extension, wide, operands![value]);
    let (counter, value) = match opcode {
        G_CTTZ => {
            let sentinel = Int::one_bit(wide.element_bits(), bits);
            (G_CTTZ_ZERO_UNDEF, with_int(b, G_OR, value, &sentinel))
        }
        G_CTLZ_ZERO_UNDEF => (opcode, with_constant(b, G_SHL, value, spare)),
        _ => (opcode, value),
    };
    let count = b.build(counter, wide, operands![value]);
    let count = if opcode == G_CTLZ { with_constant(b, G_SUB, count, spare) } else { count };
    b.ext_or_trunc(G_ZEXT, result, count);
    replaced(b)
}

pub fn narrow_count(b: &mut MachineIRBuilder<'_>, half: Type) -> Outcome {
    let opcode = b.func.opcode(b.root);
    let [result, value] = registers(&b.context());
    require(b.func.ty(value).bits() == 2 * half.bits())?;
    let (ty, halves) = (b.func.ty(result), b.unmerge(half, value));
    let (low, high) = (halves[0], halves[1]);
    if opcode == G_CTPOP {
        let [low, high] = [low, high].map(|half| b.build(G_CTPOP, ty, operands![half]));
        b.build(G_ADD, result, operands![high, low]);
        return replaced(b);
    }
    let (near, far) = if is_leading(opcode) { (high, low) } else { (low, high) };
    let zero = b.constant(half, 0);
    let near_is_zero = compare(b, Predicate::Eq, near, zero);
    let in_far = b.build(opcode, ty, operands![far]);
    let past_near = with_constant(b, G_ADD, in_far, half.bits());
    let in_near = b.build(for_nonzero(opcode), ty, operands![near]);
    b.build(G_SELECT, result, operands![near_is_zero, past_near, in_near]);
    replaced(b)
}

/// Sets every bit below the highest one, and counts the bits that are still clear.
pub fn lower_ctlz(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, value] = registers(&b.context());
    let (ty, bits) = (b.func.ty(result), b.func.ty(value).element_bits());
    let smeared = doublings(1, bits).fold(value, |value, step| {
        let shifted = with_constant(b, G_LSHR, value, step);
        binary(b, G_OR, value, shifted)
    });
    let ones = b.build(G_CTPOP, ty, operands![smeared]);
    let width = b.constant(ty, bits.into());
    b.build(G_SUB, result, operands![width, ones]);
    replaced(b)
}

/// Counts within pairs, nibbles and bytes, then sums the bytes into the highest.
pub fn lower_ctpop(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, value] = registers(&b.context());
    let (ty, bits) = (b.func.ty(value), b.func.ty(value).element_bits());
    require(bits.is_multiple_of(8) && bits < 256)?;

    let odd = with_constant(b, G_LSHR, value, 1);
    let mask = repeated_byte(b, ty, 0x55);
    let odd = binary(b, G_AND, odd, mask);
    let pairs = binary(b, G_SUB, value, odd);

    let upper = with_constant(b, G_LSHR, pairs, 2);
    let mask = repeated_byte(b, ty, 0x33);
    let [upper, lower] = [upper, pairs].map(|counts| binary(b, G_AND, counts, mask));
    let nibbles = binary(b, G_ADD, upper, lower);

    let upper = with_constant(b, G_LSHR, nibbles, 4);
    let sums = binary(b, G_ADD, upper, nibbles);
    let mask = repeated_byte(b, ty, 0x0f);
    let bytes = binary(b, G_AND, sums, mask);

    let ones = repeated_byte(b, ty, 1);
    let top_byte = b.constant(ty, i64::from(bits - 8));
    let total = match b.context().legality().action(&Query::new(G_MUL, &[ty])) {
        Action::Legal | Action::WidenScalar(..) | Action::Custom => binary(b, G_MUL, bytes, ones),
        _ => doublings(8, bits).fold(bytes, |total, step| {
            let shifted = with_constant(b, G_SHL, total, step);
            binary(b, G_ADD, total, shifted)
        }),
    };
    if b.func.ty(result) == ty {
        b.build(G_LSHR, result, operands![total, top_byte]);
    } else {
        let count = binary(b, G_LSHR, total, top_byte);
        b.ext_or_trunc(G_ZEXT, result, count);
    }
    replaced(b)
}

/// The wide `G_BSWAP` or `G_BITREVERSE` leaves the result in its top bits, so shift it down.
pub fn widen_reversal(b: &mut MachineIRBuilder<'_>, wide: Type) {
    let is_byte_swap = b.func.opcode(b.root) == G_BSWAP;
    cast_input(b, 1, wide, G_ANYEXT);
    map_result(b, 0, wide, |b, result, reversed| {
        let spare = wide.element_bits() - b.func.ty(result).element_bits();
        // For `G_BSWAP`, llc builds the amount into a register of its own, so a CSE hit gives a
        // COPY of the existing constant. Do the same, to match its output.
        let dest = if is_byte_swap { Dest::from(b.func.new_vreg(wide)) } else { wide.into() };
        let spare = b.constant(dest, spare.into());
        let lowered = binary(b, G_LSHR, reversed, spare);
        b.build(G_TRUNC, result, operands![lowered])
    });
}

pub fn narrow_reversal(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let opcode = b.func.opcode(b.root);
    let [result, value] = registers(&b.context());
    require(b.func.ty(value).bits().is_multiple_of(narrow.bits()))?;
    let parts = pieces::split_evenly(b, value, narrow).into_iter().rev();
    let reversed: Vec<VReg> = parts.map(|part| b.build(opcode, narrow, operands![part])).collect();
    pieces::merge_into(b, result, &reversed);
    replaced(b)
}

/// Exchanges the bytes in pairs, from the outside in.
pub fn lower_bswap(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, value] = registers(&b.context());
    let (ty, bits) = (b.func.ty(value), b.func.ty(value).element_bits());
    require(bits == 8 || bits.is_multiple_of(16))?;
    let distance = b.constant(ty, i64::from(bits - 8));
    let [up, down] = [G_SHL, G_LSHR].map(|shift| binary(b, shift, value, distance));
    let mut halves = [down, up];
    for byte in 1..bits / 16 {
        let swapped = binary(b, G_OR, halves[0], halves[1]);
        let mask = b.int_constant(ty, &Int::from_u64(bits, 0xff).shl(8 * byte));
        let distance = b.constant(ty, i64::from(bits - 8 - 16 * byte));
        let low = binary(b, G_AND, value, mask);
        let up = binary(b, G_SHL, low, distance);
        let swapped = binary(b, G_OR, swapped, up);
        let down = binary(b, G_LSHR, value, distance);
        halves = [swapped, binary(b, G_AND, down, mask)];
    }
    b.build_from(G_OR, result, &halves);
    replaced(b)
}

pub fn lower_bitreverse(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, value] = registers(&b.context());
    let ty = b.func.ty(value);
    if !ty.element_bits().is_multiple_of(16) && ty.element_bits() != 8 {
        let reversed = reverse_bit_by_bit(b, value);
        b.copy(result, reversed);
        return replaced(b);
    }
    let mut value = b.build(G_BSWAP, ty, operands![value]);
    let bytes = Type::vector(ty.bytes(), Type::S8);
    if ty.is_fixed_vector()
        && ty != bytes
        && b.context().legality().is_legal(G_BITREVERSE, &[bytes, bytes])
    {
        let swapped = b.cast(bytes, value);
        let reversed = b.build(G_BITREVERSE, bytes, operands![swapped]);
        b.cast(result, reversed);
        return replaced(b);
    }
    for (distance, upper, dest) in
        [(4, 0xf0, ty.into()), (2, 0xcc, ty.into()), (1, 0xaa, Dest::from(result))]
    {
        let distance = b.constant(ty, distance);
        let mask = repeated_byte(b, ty, upper);
        let upper = binary(b, G_AND, value, mask);
        let down = binary(b, G_LSHR, upper, distance);
        let shifted = binary(b, G_SHL, value, distance);
        let up = binary(b, G_AND, shifted, mask);
        value = b.build(G_OR, dest, operands![down, up]);
    }
    replaced(b)
}

fn reverse_bit_by_bit(b: &mut MachineIRBuilder<'_>, value: VReg) -> VReg {
    let bits = b.func.ty(value).element_bits();
    let mut reversed = None;
    for (from, to) in (0..bits).zip((0..bits).rev()) {
        let shift = if from < to { G_SHL } else { G_LSHR };
        let moved = with_constant(b, shift, value, from.abs_diff(to));
        let bit = with_int(b, G_AND, moved, &Int::one_bit(bits, to));
        reversed = Some(reversed.map_or(bit, |others| binary(b, G_OR, others, bit)));
    }
    reversed.unwrap_or(value)
}
