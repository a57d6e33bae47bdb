//! Addition, subtraction and multiplication, with their overflowing and saturating forms.

use rllc_mir::op::*;
use rllc_mir::{Opcode, Predicate, Type, VReg};

use crate::legalizer::shorthand::{binary, compare_into, keep_low_bits, with_flag};
use crate::legalizer::{Outcome, pieces, registers, replaced, require};
use crate::{Dest, MachineIRBuilder, operands};

fn is_signed(opcode: Opcode) -> bool {
    matches!(
        opcode,
        G_SADDO | G_SSUBO | G_SADDE | G_SSUBE | G_SMULO | G_SADDSAT | G_SSUBSAT | G_SSHLSAT
    )
}

fn is_addition(opcode: Opcode) -> bool {
    matches!(opcode, G_ADD | G_UADDO | G_SADDO | G_UADDE | G_SADDE)
}

fn extension_for(opcode: Opcode) -> Opcode {
    if is_signed(opcode) { G_SEXT } else { G_ZEXT }
}

/// The narrow operation overflows if truncating and re-extending the wide result changes it.
pub fn widen_overflow(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let opcode = b.func.opcode(b.root);
    let [result, overflow, left, right] = registers(&b.context());
    let extension = extension_for(opcode);
    let [left, right] = [left, right].map(|input| b.build(extension, wide, operands![input]));
    let carry = b.func.inputs(b.root).nth(2);
    let exact = match carry {
        None => binary(b, if is_addition(opcode) { G_ADD } else { G_SUB }, left, right),
        Some(carry) => {
            let opcode = if is_addition(opcode) { G_UADDE } else { G_USUBE };
            with_flag(b, opcode, [wide.into(), b.func.ty(overflow).into()], [left, right, carry]).0
        }
    };
    let truncated = b.build(G_TRUNC, b.func.ty(result), operands![exact]);
    let round_trip = b.build(extension, wide, operands![truncated]);
    compare_into(b, overflow, Predicate::Ne, exact, round_trip);
    b.build(G_TRUNC, result, operands![exact]);
    replaced(b)
}

pub fn widen_multiply_overflow(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let opcode = b.func.opcode(b.root);
    let [result, overflow, left, right] = registers(&b.context());
    let (bits, flag) = (b.func.ty(result).element_bits(), b.func.ty(overflow));
    let [left, right] =
        [left, right].map(|each| b.build(extension_for(opcode), wide, operands![each]));
    let (product, wide_overflow) = if wide.element_bits() < 2 * bits {
        let (product, overflow) = with_flag(b, opcode, [wide.into(), flag.into()], [left, right]);
        (product, Some(overflow))
    } else {
        (binary(b, G_MUL, left, right), None)
    };
    b.build(G_TRUNC, result, operands![product]);
    let round_trip = match opcode {
        G_SMULO => b.build(G_SEXT_INREG, wide, operands![product, i64::from(bits)]),
        _ => keep_low_bits(b, product, bits),
    };
    let dest = if wide_overflow.is_some() { Dest::from(flag) } else { overflow.into() };
    let differs = compare_into(b, dest, Predicate::Ne, product, round_trip);
    if let Some(wide_overflow) = wide_overflow {
        b.build(G_OR, overflow, operands![wide_overflow, differs]);
    }
    replaced(b)
}

/// Shifts the operands to the top of the wide type, so that they saturate at the same point.
pub fn widen_saturating(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let (opcode, flags) = (b.func.opcode(b.root), b.func.flags(b.root));
    let [result, left, right] = registers(&b.context());
    let is_shift = matches!(opcode, G_USHLSAT | G_SSHLSAT);
    let left = b.ext_or_trunc(G_ANYEXT, wide, left);
    let right = b.ext_or_trunc(if is_shift { G_ZEXT } else { G_ANYEXT }, wide, right);
    let spare = b.constant(wide, i64::from(wide.element_bits() - b.func.ty(result).element_bits()));
    let left = binary(b, G_SHL, left, spare);
    let right = if is_shift { right } else { binary(b, G_SHL, right, spare) };
    let saturated = b.build_with(opcode, wide, operands![left, right], flags);
    let lowered = binary(b, if is_signed(opcode) { G_ASHR } else { G_LSHR }, saturated, spare);
    b.build(G_TRUNC, result, operands![lowered]);
    replaced(b)
}

/// A carry chain. Only the highest part uses the signed opcode.
pub fn narrow_add_or_subtract(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let (root, opcode) = (b.root, b.func.opcode(b.root));
    let [start, unsigned, signed] = match is_addition(opcode) {
        true => [G_UADDO, G_UADDE, G_SADDE],
        false => [G_USUBO, G_USUBE, G_SSUBE],
    };
    let (first_input, overflow) = (b.func.def_count(root), b.func.results(root).nth(1));
    let mut carry = b.func.inputs(root).nth(2);
    let [left, right] =
        [0, 1].map(|n| pieces::split(b, b.func.vreg(root, first_input + n), narrow));
    let mut sums = Vec::new();
    for (index, (&low, &high)) in left.iter().zip(&right).enumerate() {
        let is_last = index + 1 == left.len();
        let step = match carry {
            None => start,
            Some(_) if is_last && is_signed(opcode) => signed,
            Some(_) => unsigned,
        };
        let carry_out = overflow.filter(|_| is_last).map_or(Type::S1.into(), Dest::from);
        let dests = [b.func.ty(low).into(), carry_out];
        let (sum, carry_out) = with_flag(b, step, dests, [low, high].into_iter().chain(carry));
        sums.push(sum);
        carry = Some(carry_out);
    }
    pieces::join(b, b.func.vreg(root, 0), &sums);
    replaced(b)
}

/// Long multiplication, one column of the product at a time.
pub fn narrow_multiply(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let [result, left, right] = registers(&b.context());
    require(b.func.ty(result).bits().is_multiple_of(narrow.bits()))?;
    let [left, right] = [left, right].map(|input| pieces::split_evenly(b, input, narrow));
    let count = left.len();
    let columns = if b.func.opcode(b.root) == G_UMULH { 2 * count } else { count };
    // The low or high halves of the products whose digits' positions add up to `column`.
    let products = |b: &mut MachineIRBuilder<'_>, half: Opcode, column: usize| -> Vec<VReg> {
        let digits = (column + 1).saturating_sub(count)..count.min(column + 1);
        digits.map(|digit| binary(b, half, left[column - digit], right[digit])).collect()
    };
    let mut digits = products(b, G_MUL, 0);
    let mut carries = None;
    for column in 1..columns {
        let mut terms = products(b, G_MUL, column);
        terms.extend(products(b, G_UMULH, column - 1));
        terms.extend(carries.take());
        let mut sum = terms[0];
        for &term in &terms[1..] {
            if column + 1 == columns {
                sum = binary(b, G_ADD, sum, term);
                continue;
            }
            let carry;
            (sum, carry) = with_flag(b, G_UADDO, [narrow.into(), Type::S1.into()], [sum, term]);
            let carry = b.build(G_ZEXT, narrow, operands![carry]);
            carries = Some(carries.map_or(carry, |total| binary(b, G_ADD, total, carry)));
        }
        digits.push(sum);
    }
    pieces::merge_into(b, result, &digits[columns - count..]);
    replaced(b)
}
