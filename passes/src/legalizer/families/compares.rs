//! Comparisons and selects.

use rllc_mir::op::*;
use rllc_mir::{Predicate, Type, VReg};

use crate::legalizer::shorthand::{binary, broadcast, compare_into, with_constant};
use crate::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use crate::{Context, Dest, operands};

pub fn narrow(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let predicate = cx.operand(cx.root, 1).as_predicate().ok_or(Unable)?;
    let [result, left, right] = registers(cx);
    let [left, right] = [left, right].map(|input| pieces::split(cx, input, narrow));
    let pairs: Vec<(VReg, VReg)> = left.into_iter().zip(right).collect();
    if predicate.is_equality() {
        let zero = cx.constant(narrow, 0);
        let difference = differing_bits(cx, &pairs, narrow).ok_or(Unable)?;
        compare_into(cx, result, predicate, difference, zero);
    } else {
        order_by_pieces(cx, result, predicate, &pairs);
    }
    replaced(cx)
}

/// A value that is zero if the two sides of every pair are equal.
fn differing_bits(cx: &mut Context<'_>, pairs: &[(VReg, VReg)], narrow: Type) -> Option<VReg> {
    let mut differences = Vec::new();
    for &(left, right) in pairs {
        let (ty, difference) = (cx.ty(left), binary(cx, G_XOR, left, right));
        let units = pieces::unmerge(cx, difference, pieces::common_piece(ty, narrow));
        differences.extend(pieces::regroup(cx, &units, ty, narrow, G_ZEXT));
    }
    differences.into_iter().reduce(|first, second| binary(cx, G_OR, first, second))
}

/// The highest pair that differs decides. Only the highest of all has a sign.
fn order_by_pieces(
    cx: &mut Context<'_>,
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
    let ty = cx.ty(result);
    let mut lower_verdict = None;
    for (index, &(left, right)) in pairs.iter().enumerate() {
        let (predicate, dest) = match index + 1 == pairs.len() {
            true => (predicate, Dest::from(result)),
            false => (unsigned, cx.new_vreg(ty).into()),
        };
        lower_verdict = Some(match lower_verdict {
            None => compare_into(cx, dest, predicate, left, right),
            Some(lower) => {
                let verdict = compare_into(cx, ty, predicate, left, right);
                let is_tie = compare_into(cx, ty, Predicate::Eq, left, right);
                cx.build_from(G_SELECT, dest, &[is_tie, lower, verdict])
            }
        });
    }
}

/// Blends with a mask. A vector condition is taken to be all ones or all zeros in each lane.
pub fn lower_select(cx: &mut Context<'_>) -> Outcome {
    let [result, mut mask, if_true, if_false] = registers(cx);
    let (ty, has_pointers) = (cx.ty(result).as_integers(), cx.ty(result).has_pointers());
    require(cx.ty(mask).is_scalar() && !ty.is_scalable() || cx.ty(mask) == ty)?;
    let [if_true, if_false] =
        [if_true, if_false].map(|value| if has_pointers { cx.cast(ty, value) } else { value });
    if cx.ty(mask).is_scalar() {
        if cx.ty(mask) != Type::S1 {
            mask = cx.build(G_SEXT_INREG, cx.ty(mask), operands![mask, 1]);
        }
        mask = cx.resize(G_SEXT, ty.element(), mask);
        if ty.is_vector() {
            mask = broadcast(cx, ty, mask);
        }
    }
    let inverse = with_constant(cx, G_XOR, mask, -1);
    let halves = [binary(cx, G_AND, if_true, mask), binary(cx, G_AND, if_false, inverse)];
    if has_pointers {
        let blend = cx.build_from(G_OR, ty, &halves);
        cx.cast(result, blend);
    } else {
        cx.build_from(G_OR, result, &halves);
    }
    replaced(cx)
}
