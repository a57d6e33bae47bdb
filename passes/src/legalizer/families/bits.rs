//! Counting bits, and reversing bits or bytes.

use std::iter::successors;

use rllc_mir::op::*;
use rllc_mir::{Int, Opcode, Predicate, Type, VReg};

use crate::legality::{Action, Query};
use crate::legalizer::operands::{cast_input, map_result};
use crate::legalizer::shorthand::{binary, compare, with_constant, with_int};
use crate::legalizer::{Outcome, pieces, registers, replaced, require};
use crate::{Context, Dest, operands};

fn is_leading(opcode: Opcode) -> bool {
    matches!(opcode, G_CTLZ | G_CTLZ_ZERO_UNDEF)
}

/// The count from the same end that is undefined for zero.
fn for_nonzero(opcode: Opcode) -> Opcode {
    if is_leading(opcode) { G_CTLZ_ZERO_UNDEF } else { G_CTTZ_ZERO_UNDEF }
}

/// The powers of two from `first` that are below `limit`.
fn doublings(first: u32, limit: u32) -> impl Iterator<Item = u32> {
    successors(Some(first), |step| step.checked_mul(2)).take_while(move |&step| step < limit)
}

/// A constant with `byte` in every byte.
fn repeated_byte(cx: &mut Context<'_>, ty: Type, byte: u8) -> VReg {
    let bits = ty.element_bits();
    let first = Int::from_u64(bits, byte.into());
    let pattern = doublings(8, bits).fold(first, |pattern, step| &pattern | &pattern.shl(step));
    cx.int_constant(ty, &pattern)
}

pub fn widen_count(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let opcode = cx.opcode(cx.root);
    let [result, value] = registers(cx);
    let bits = cx.ty(value).element_bits();
    let spare = wide.element_bits() - bits;
    let extension = if matches!(opcode, G_CTTZ | G_CTTZ_ZERO_UNDEF) { G_ANYEXT } else { G_ZEXT };
    let value = cx.build(extension, wide, operands![value]);
    let (counter, value) = match opcode {
        G_CTTZ => {
            let sentinel = Int::one_bit(wide.element_bits(), bits);
            (G_CTTZ_ZERO_UNDEF, with_int(cx, G_OR, value, &sentinel))
        }
        G_CTLZ_ZERO_UNDEF => (opcode, with_constant(cx, G_SHL, value, spare)),
        _ => (opcode, value),
    };
    let count = cx.build(counter, wide, operands![value]);
    let count = if opcode == G_CTLZ { with_constant(cx, G_SUB, count, spare) } else { count };
    cx.resize(G_ZEXT, result, count);
    replaced(cx)
}

pub fn narrow_count(cx: &mut Context<'_>, half: Type) -> Outcome {
    let opcode = cx.opcode(cx.root);
    let [result, value] = registers(cx);
    require(cx.ty(value).bits() == 2 * half.bits())?;
    let (ty, halves) = (cx.ty(result), cx.unmerge(half, value));
    let (low, high) = (halves[0], halves[1]);
    if opcode == G_CTPOP {
        let [low, high] = [low, high].map(|half| cx.build(G_CTPOP, ty, operands![half]));
        cx.build(G_ADD, result, operands![high, low]);
        return replaced(cx);
    }
    let (near, far) = if is_leading(opcode) { (high, low) } else { (low, high) };
    let zero = cx.constant(half, 0);
    let near_is_zero = compare(cx, Predicate::Eq, near, zero);
    let in_far = cx.build(opcode, ty, operands![far]);
    let past_near = with_constant(cx, G_ADD, in_far, half.bits());
    let in_near = cx.build(for_nonzero(opcode), ty, operands![near]);
    cx.build(G_SELECT, result, operands![near_is_zero, past_near, in_near]);
    replaced(cx)
}

/// Sets every bit below the highest one, and counts the bits that are still clear.
pub fn lower_leading_zeros(cx: &mut Context<'_>) -> Outcome {
    let [result, value] = registers(cx);
    let (ty, bits) = (cx.ty(result), cx.ty(value).element_bits());
    let smeared = doublings(1, bits).fold(value, |value, step| {
        let shifted = with_constant(cx, G_LSHR, value, step);
        binary(cx, G_OR, value, shifted)
    });
    let ones = cx.build(G_CTPOP, ty, operands![smeared]);
    let width = cx.constant(ty, bits.into());
    cx.build(G_SUB, result, operands![width, ones]);
    replaced(cx)
}

/// Counts within pairs, nibbles and bytes, then sums the bytes into the highest.
pub fn lower_population_count(cx: &mut Context<'_>) -> Outcome {
    let [result, value] = registers(cx);
    let (ty, bits) = (cx.ty(value), cx.ty(value).element_bits());
    require(bits.is_multiple_of(8) && bits < 256)?;

    let odd = with_constant(cx, G_LSHR, value, 1);
    let mask = repeated_byte(cx, ty, 0x55);
    let odd = binary(cx, G_AND, odd, mask);
    let pairs = binary(cx, G_SUB, value, odd);

    let upper = with_constant(cx, G_LSHR, pairs, 2);
    let mask = repeated_byte(cx, ty, 0x33);
    let [upper, lower] = [upper, pairs].map(|counts| binary(cx, G_AND, counts, mask));
    let nibbles = binary(cx, G_ADD, upper, lower);

    let upper = with_constant(cx, G_LSHR, nibbles, 4);
    let sums = binary(cx, G_ADD, upper, nibbles);
    let mask = repeated_byte(cx, ty, 0x0f);
    let bytes = binary(cx, G_AND, sums, mask);

    let ones = repeated_byte(cx, ty, 1);
    let top_byte = cx.constant(ty, i64::from(bits - 8));
    let total = match cx.legality(&Query::new(G_MUL, &[ty])) {
        Action::Legal | Action::WidenScalar(..) | Action::Custom => binary(cx, G_MUL, bytes, ones),
        _ => doublings(8, bits).fold(bytes, |total, step| {
            let shifted = with_constant(cx, G_SHL, total, step);
            binary(cx, G_ADD, total, shifted)
        }),
    };
    if cx.ty(result) == ty {
        cx.build(G_LSHR, result, operands![total, top_byte]);
    } else {
        let count = binary(cx, G_LSHR, total, top_byte);
        cx.resize(G_ZEXT, result, count);
    }
    replaced(cx)
}

/// The wide reversal leaves the value in its top bits.
pub fn widen_reversal(cx: &mut Context<'_>, wide: Type) {
    let is_byte_swap = cx.opcode(cx.root) == G_BSWAP;
    cast_input(cx, 1, wide, G_ANYEXT);
    map_result(cx, 0, wide, |cx, result, reversed| {
        let spare = wide.element_bits() - cx.ty(result).element_bits();
        // llc gives a byte swap a copy of a constant that is already there.
        let dest = if is_byte_swap { Dest::from(cx.new_vreg(wide)) } else { wide.into() };
        let spare = cx.constant(dest, spare.into());
        let lowered = binary(cx, G_LSHR, reversed, spare);
        cx.build(G_TRUNC, result, operands![lowered])
    });
}

pub fn narrow_reversal(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let opcode = cx.opcode(cx.root);
    let [result, value] = registers(cx);
    require(cx.ty(value).bits().is_multiple_of(narrow.bits()))?;
    let parts = pieces::split_evenly(cx, value, narrow).into_iter().rev();
    let reversed: Vec<VReg> = parts.map(|part| cx.build(opcode, narrow, operands![part])).collect();
    pieces::merge_into(cx, result, &reversed);
    replaced(cx)
}

/// Exchanges the bytes in pairs, from the outside in.
pub fn lower_byte_swap(cx: &mut Context<'_>) -> Outcome {
    let [result, value] = registers(cx);
    let (ty, bits) = (cx.ty(value), cx.ty(value).element_bits());
    require(bits == 8 || bits.is_multiple_of(16))?;
    let distance = cx.constant(ty, i64::from(bits - 8));
    let [up, down] = [G_SHL, G_LSHR].map(|shift| binary(cx, shift, value, distance));
    let mut halves = [down, up];
    for byte in 1..bits / 16 {
        let swapped = binary(cx, G_OR, halves[0], halves[1]);
        let mask = cx.int_constant(ty, &Int::from_u64(bits, 0xff).shl(8 * byte));
        let distance = cx.constant(ty, i64::from(bits - 8 - 16 * byte));
        let low = binary(cx, G_AND, value, mask);
        let up = binary(cx, G_SHL, low, distance);
        let swapped = binary(cx, G_OR, swapped, up);
        let down = binary(cx, G_LSHR, value, distance);
        halves = [swapped, binary(cx, G_AND, down, mask)];
    }
    cx.build_from(G_OR, result, &halves);
    replaced(cx)
}

pub fn lower_bit_reversal(cx: &mut Context<'_>) -> Outcome {
    let [result, value] = registers(cx);
    let ty = cx.ty(value);
    if !ty.element_bits().is_multiple_of(16) && ty.element_bits() != 8 {
        let reversed = reverse_bit_by_bit(cx, value);
        cx.copy(result, reversed);
        return replaced(cx);
    }
    let mut value = cx.build(G_BSWAP, ty, operands![value]);
    let bytes = Type::vector(ty.bytes(), Type::S8);
    if ty.is_fixed_vector() && ty != bytes && cx.is_legal(G_BITREVERSE, &[bytes, bytes]) {
        let swapped = cx.cast(bytes, value);
        let reversed = cx.build(G_BITREVERSE, bytes, operands![swapped]);
        cx.cast(result, reversed);
        return replaced(cx);
    }
    for (distance, upper, dest) in
        [(4, 0xf0, ty.into()), (2, 0xcc, ty.into()), (1, 0xaa, Dest::from(result))]
    {
        let distance = cx.constant(ty, distance);
        let mask = repeated_byte(cx, ty, upper);
        let upper = binary(cx, G_AND, value, mask);
        let down = binary(cx, G_LSHR, upper, distance);
        let shifted = binary(cx, G_SHL, value, distance);
        let up = binary(cx, G_AND, shifted, mask);
        value = cx.build(G_OR, dest, operands![down, up]);
    }
    replaced(cx)
}

fn reverse_bit_by_bit(cx: &mut Context<'_>, value: VReg) -> VReg {
    let bits = cx.ty(value).element_bits();
    let mut reversed = None;
    for (from, to) in (0..bits).zip((0..bits).rev()) {
        let shift = if from < to { G_SHL } else { G_LSHR };
        let moved = with_constant(cx, shift, value, from.abs_diff(to));
        let bit = with_int(cx, G_AND, moved, &Int::one_bit(bits, to));
        reversed = Some(reversed.map_or(bit, |others| binary(cx, G_OR, others, bit)));
    }
    reversed.unwrap_or(value)
}
