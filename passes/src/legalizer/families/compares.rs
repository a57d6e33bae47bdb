//! Comparisons and selects.

use rllc_mir::op::*;
use rllc_mir::{Predicate, Type, VReg};

use crate::legalizer::shorthand::{binary, compare_into, shuffle_splat, with_constant};
use crate::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use crate::{Dest, MachineIRBuilder, operands};

pub fn narrow(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let predicate = b.func.operand(b.root, 1).as_predicate().ok_or(Unable)?;
    let [result, left, right] = registers(&b.context());
    let [left, right] = [left, right].map(|input| pieces::split(b, input, narrow));
    let pairs: Vec<(VReg, VReg)> = left.into_iter().zip(right).collect();
    if predicate.is_equality() {
        let zero = b.constant(narrow, 0);
        let difference = differing_bits(b, &pairs, narrow).ok_or(Unable)?;
        compare_into(b, result, predicate, difference, zero);
    } else {
        order_by_pieces(b, result, predicate, &pairs);
    }
    replaced(b)
}

/// A value that is zero if the two sides of every pair are equal.
fn differing_bits(
    b: &mut MachineIRBuilder<'_>,
    pairs: &[(VReg, VReg)],
    narrow: Type,
) -> Option<VReg> {
    let mut differences = Vec::new();
    for &(left, right) in pairs {
        let (ty, difference) = (b.func.ty(left), binary(b, G_XOR, left, right));
        let units = pieces::unmerge(b, difference, pieces::gcd_type(ty, narrow));
        differences.extend(pieces::regroup(b, &units, ty, narrow, G_ZEXT));
    }
    differences.into_iter().reduce(|first, second| binary(b, G_OR, first, second))
}

/// An ordered compare of split values: the highest parts that differ decide. Only the top part is
/// compared as signed.
fn order_by_pieces(
    b: &mut MachineIRBuilder<'_>,
    result: VReg,
    predicate: Predicate,
    pairs: &[(VReg, VReg)],
) {
    let unsigned = match predicate {
        Predicate::Sgt => Predicate::Ugt,
        Predicate::Sge => Predicate::Uge,
        Predicate::Slt => Predicate::Ult,
        Predicate::Sle => Predicate::Ule,
        other => other,
    };
    let ty = b.func.ty(result);
    let mut lower_verdict = None;
    for (index, &(left, right)) in pairs.iter().enumerate() {
        let (predicate, dest) = match index + 1 == pairs.len() {
            true => (predicate, Dest::from(result)),
            false => (unsigned, b.func.new_vreg(ty).into()),
        };
        lower_verdict = Some(match lower_verdict {
            None => compare_into(b, dest, predicate, left, right),
            Some(lower) => {
                let verdict = compare_into(b, ty, predicate, left, right);
                let is_tie = compare_into(b, ty, Predicate::Eq, left, right);
                b.build_from(G_SELECT, dest, &[is_tie, lower, verdict])
            }
        });
    }
}

/// Blends with a mask.
pub fn lower_select(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, mut mask, if_true, if_false] = registers(&b.context());
    let (ty, has_pointers) = (b.func.ty(result).as_integers(), b.func.ty(result).has_pointers());
    require(b.func.ty(mask).is_scalar() && !ty.is_scalable() || b.func.ty(mask) == ty)?;
    let [if_true, if_false] = [if_true, if_false].map(|value| {
        let value = if has_pointers { b.cast(ty, value) } else { value };
        // A select hides the poison of the input that it does not choose, and a G_AND does not.
        b.without_poison(value)
    });
    let condition = b.func.ty(mask);
    let is_mask = condition.is_vector() && b.pass.lowering.true_value(condition, false) == -1;
    if condition.element_bits() > 1 && !is_mask {
        mask = b.build(G_SEXT_INREG, condition, operands![mask, 1]);
    }
    if condition.is_scalar() {
        mask = b.ext_or_trunc(G_SEXT, ty.element(), mask);
        if ty.is_vector() {
            mask = shuffle_splat(b, ty, mask);
        }
    }
    let inverse = with_constant(b, G_XOR, mask, -1);
    let halves = [binary(b, G_AND, if_true, mask), binary(b, G_AND, if_false, inverse)];
    if has_pointers {
        let blend = b.build_from(G_OR, ty, &halves);
        b.cast(result, blend);
    } else {
        b.build_from(G_OR, result, &halves);
    }
    replaced(b)
}
