//! Building, concatenating, unmerging and casting whole vectors.

use rllc_mir::op::*;
use rllc_mir::{Operand, Predicate, Type, VReg};

use super::merges::unmerge_operands;
use crate::legalizer::operands::{cast_input, cast_result, input_indices};
use crate::legalizer::shorthand::compare_into;
use crate::legalizer::{Outcome, immediate, pieces, registers, replaced, require};
use crate::{Context, operands};

/// Whether `whole` is made of several `middle`s, and each of those of several `part`s.
fn is_between(part: Type, middle: Type, whole: Type) -> bool {
    let divides = |small: Type, large: Type| {
        small.bits() < large.bits() && large.bits().is_multiple_of(small.bits())
    };
    divides(part, middle) && divides(middle, whole)
}

fn cast_each(
    cx: &mut Context<'_>,
    opcode: rllc_mir::Opcode,
    ty: Type,
    values: Vec<VReg>,
) -> Vec<VReg> {
    values.into_iter().map(|value| cx.build(opcode, ty, operands![value])).collect()
}

pub fn split_unmerge(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let (results, source) = unmerge_operands(cx);
    let piece = cx.ty(results[0]);
    require(is_between(piece, narrow, cx.ty(source)))?;
    let runs = results.chunks((narrow.bits() / piece.bits()) as usize);
    for (run, part) in runs.zip(cx.unmerge(narrow, source)) {
        cx.unmerge_into(run, part);
    }
    replaced(cx)
}

pub fn split_build_vector(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let [result, lane] = registers(cx);
    require(is_between(cx.ty(lane), narrow, cx.ty(result)))?;
    let lanes: Vec<VReg> = cx.inputs(cx.root).collect();
    let parts = pieces::group_lanes(cx, &lanes, narrow.lanes() as usize);
    cx.merge(result, &parts);
    replaced(cx)
}

/// Concatenates the same lanes from shorter vectors.
pub fn split_concatenated(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let [result, first] = registers(cx);
    require(narrow.lanes() < cx.ty(first).lanes())?;
    require(cx.ty(result).lanes().is_multiple_of(narrow.lanes()))?;
    let inputs: Vec<VReg> = cx.inputs(cx.root).collect();
    let lanes: Vec<VReg> =
        inputs.into_iter().flat_map(|input| cx.unmerge(narrow.element(), input)).collect();
    let parts = pieces::group_lanes(cx, &lanes, narrow.lanes() as usize);
    cx.merge(result, &parts);
    replaced(cx)
}

pub fn pad_build_vector(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let mut lanes: Vec<VReg> = cx.inputs(cx.root).collect();
    lanes.resize(wide.lanes() as usize, cx.undef(wide.element()));
    let padded = cx.merge(wide, &lanes);
    pieces::trim(cx, cx.vreg(cx.root, 0), padded);
    replaced(cx)
}

/// Treats each concatenated vector as one lane.
pub fn bitcast_concatenation(cx: &mut Context<'_>, ty: Type) -> Outcome {
    let [result, first] = registers(cx);
    let lane = Type::scalar(cx.ty(first).bits());
    require(cx.is_legal(G_BUILD_VECTOR, &[ty, lane]))?;
    let lanes = cast_each(cx, G_BITCAST, lane, cx.inputs(cx.root).collect());
    let vector = cx.merge(ty, &lanes);
    cx.cast(result, vector);
    replaced(cx)
}

/// Moves whole groups of narrow lanes as single wider ones.
pub fn bitcast_subvector(cx: &mut Context<'_>, ty: Type) -> Outcome {
    let root = cx.root;
    let last = cx.operands(root).len() - 1;
    let (old, first_lane) = (cx.operand_type(root, 0), immediate(cx, last)?);
    let group = ty.element_bits() / old.element_bits();
    require(group > 1 && old.bits() == ty.bits() && first_lane.is_multiple_of(group))?;
    require(cx.inputs(root).all(|input| cx.ty(input).lanes().is_multiple_of(group)))?;
    for input in input_indices(cx) {
        let lanes = cx.operand_type(root, input).lanes() / group;
        cast_input(cx, input, ty.with_lanes(lanes), G_BITCAST);
    }
    cx.set_operand(root, last, Operand::Imm((first_lane / group).into()));
    cast_result(cx, 0, ty, G_BITCAST);
    Ok(())
}

/// For vectors of `s1`, which come back by a comparison with zero.
pub fn widen_insert_subvector(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let [result, vector, part] = registers(cx);
    require(cx.ty(result).element() == Type::S1)?;
    let [vector, part] = [vector, part]
        .map(|each| cx.build(G_ZEXT, cx.ty(each).with_element(wide), operands![each]));
    let first_lane = cx.operand(cx.root, 3);
    let inserted = cx.build(G_INSERT_SUBVECTOR, wide, operands![vector, part, first_lane]);
    let zero = cx.constant(wide, 0);
    compare_into(cx, result, Predicate::Ne, inserted, zero);
    replaced(cx)
}

pub fn split_bitcast(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let ty = cx.operand_type(cx.root, 1);
    require(
        narrow.bits().is_multiple_of(ty.element_bits()) && ty.bits().is_multiple_of(narrow.bits()),
    )?;
    let [result, value] = registers(cx);
    let parts = pieces::split_evenly(cx, value, ty.with_lanes(narrow.bits() / ty.element_bits()));
    let parts = cast_each(cx, G_BITCAST, narrow, parts);
    pieces::merge_into(cx, result, &parts);
    replaced(cx)
}

/// Casts one lane of the coarser type at a time.
pub fn lower_bitcast(cx: &mut Context<'_>) -> Outcome {
    let [result, value] = registers(cx);
    let (to, from) = (cx.ty(result), cx.ty(value));
    require((to.is_vector() || from.is_vector()) && !to.is_scalable())?;
    let parts = if to.is_vector() && from.is_vector() {
        let count = to.lanes().min(from.lanes());
        require(to.lanes().max(from.lanes()).is_multiple_of(count))?;
        let parts = cx.unmerge(from.with_lanes(from.lanes() / count), value);
        cast_each(cx, G_BITCAST, to.with_lanes(to.lanes() / count), parts)
    } else {
        cx.unmerge(if to.is_vector() { to.element() } else { from.element() }, value)
    };
    cx.merge(result, &parts);
    replaced(cx)
}

/// Both types of the root, a cast, if they are vectors that can be halved all the way down.
fn halvable_types(cx: &Context<'_>) -> Outcome<[Type; 2]> {
    let types = [0, 1].map(|index| cx.operand_type(cx.root, index));
    require(types.iter().all(|ty| ty.is_fixed_vector() && ty.bits().is_power_of_two()))?;
    Ok(types)
}

/// Doubles the elements once, and leaves the rest to an extension of each half.
pub fn lower_extension(cx: &mut Context<'_>) -> Outcome {
    let (extension, [result, value]) = (cx.opcode(cx.root), registers(cx));
    let [to, from] = halvable_types(cx)?;
    let doubled = from.with_element_bits(2 * from.element_bits());
    require(doubled.bits() < to.bits())?;
    let value = cx.build(extension, doubled, operands![value]);
    let halves = cx.unmerge(doubled.with_lanes(to.lanes() / 2), value);
    let halves = cast_each(cx, extension, to.with_lanes(to.lanes() / 2), halves);
    cx.merge(result, &halves);
    replaced(cx)
}

/// Truncates each half, keeping a last halving of the elements for the whole if there is room.
pub fn lower_truncation(cx: &mut Context<'_>) -> Outcome {
    let [result, value] = registers(cx);
    let [to, from] = halvable_types(cx)?;
    let doubled = to.with_element_bits(2 * to.element_bits());
    let middle = if doubled.bits() < from.bits() { doubled } else { to };
    let halves = pieces::split_lanes(cx, value, from.lanes() / 2);
    let halves = cast_each(cx, G_TRUNC, middle.with_lanes(from.lanes() / 2), halves);
    let joined = cx.merge(middle, &halves);
    cx.resize(G_ANYEXT, result, joined);
    replaced(cx)
}
