//! Building, concatenating, unmerging and casting whole vectors.

use rllc_mir::op::*;
use rllc_mir::{Operand, Predicate, Type, VReg};

use super::merges::unmerge_operands;
use crate::legalizer::operands::{bitcast_input, cast_result, input_indices};
use crate::legalizer::shorthand::compare_into;
use crate::legalizer::{Outcome, immediate, pieces, registers, replaced, require};
use crate::{Context, MachineIRBuilder, operands};

/// Whether `whole` is made of several `middle`s, and each of those of several `part`s.
fn is_between(part: Type, middle: Type, whole: Type) -> bool {
    let divides = |small: Type, large: Type| {
        small.bits() < large.bits() && large.bits().is_multiple_of(small.bits())
    };
    divides(part, middle) && divides(middle, whole)
}

fn cast_each(
    b: &mut MachineIRBuilder<'_>,
    opcode: rllc_mir::Opcode,
    ty: Type,
    values: Vec<VReg>,
) -> Vec<VReg> {
    values.into_iter().map(|value| b.build(opcode, ty, operands![value])).collect()
}

pub fn split_unmerge(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let (results, source) = unmerge_operands(&b.context());
    let piece = b.func.ty(results[0]);
    require(is_between(piece, narrow, b.func.ty(source)))?;
    let runs = results.chunks((narrow.bits() / piece.bits()) as usize);
    for (run, part) in runs.zip(b.unmerge(narrow, source)) {
        b.unmerge_into(run, part);
    }
    replaced(b)
}

pub fn split_build_vector(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let [result, lane] = registers(&b.context());
    require(is_between(b.func.ty(lane), narrow, b.func.ty(result)))?;
    let lanes: Vec<VReg> = b.func.inputs(b.root).collect();
    let parts = pieces::group_lanes(b, &lanes, narrow.lanes() as usize);
    b.merge(result, &parts);
    replaced(b)
}

/// Concatenates the same lanes from shorter vectors.
pub fn split_concatenated(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let [result, first] = registers(&b.context());
    require(narrow.lanes() < b.func.ty(first).lanes())?;
    require(b.func.ty(result).lanes().is_multiple_of(narrow.lanes()))?;
    let inputs: Vec<VReg> = b.func.inputs(b.root).collect();
    let lanes: Vec<VReg> =
        inputs.into_iter().flat_map(|input| b.unmerge(narrow.element(), input)).collect();
    let parts = pieces::group_lanes(b, &lanes, narrow.lanes() as usize);
    b.merge(result, &parts);
    replaced(b)
}

pub fn pad_build_vector(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let mut lanes: Vec<VReg> = b.func.inputs(b.root).collect();
    lanes.resize(wide.lanes() as usize, b.undef(wide.element()));
    let padded = b.merge(wide, &lanes);
    pieces::trim(b, b.func.vreg(b.root, 0), padded);
    replaced(b)
}

/// Treats each concatenated vector as one lane.
pub fn bitcast_concatenation(b: &mut MachineIRBuilder<'_>, ty: Type) -> Outcome {
    let [result, first] = registers(&b.context());
    let lane = Type::scalar(b.func.ty(first).bits());
    require(b.context().legality().is_legal(G_BUILD_VECTOR, &[ty, lane]))?;
    let mut lanes: Vec<VReg> = b.func.inputs(b.root).collect();
    lanes.iter_mut().for_each(|part| *part = b.repack(lane, *part));
    let vector = b.merge(ty, &lanes);
    b.cast(result, vector);
    replaced(b)
}

/// Moves whole groups of narrow lanes as single wider ones.
pub fn bitcast_subvector(b: &mut MachineIRBuilder<'_>, ty: Type) -> Outcome {
    let root = b.root;
    let last = b.func.operands(root).len() - 1;
    let (old, first_lane) = (b.func.operand_type(root, 0), immediate(&b.context(), last)?);
    let group = ty.element_bits() / old.element_bits();
    require(group > 1 && old.bits() == ty.bits() && first_lane.is_multiple_of(group))?;
    require(b.func.inputs(root).all(|input| b.func.ty(input).lanes().is_multiple_of(group)))?;
    for input in input_indices(&b.context()) {
        let lanes = b.func.operand_type(root, input).lanes() / group;
        bitcast_input(b, input, ty.with_lanes(lanes));
    }
    b.func.set_operand(root, last, Operand::Imm((first_lane / group).into()));
    cast_result(b, 0, ty, G_BITCAST);
    Ok(())
}

/// For vectors of `s1`: extends them, inserts, and compares with zero to get a mask again.
pub fn widen_insert_subvector(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let [result, vector, part] = registers(&b.context());
    require(b.func.ty(result).element() == Type::S1)?;
    let [vector, part] = [vector, part]
        .map(|each| b.build(G_ZEXT, b.func.ty(each).with_element(wide), operands![each]));
    let first_lane = b.func.operand(b.root, 3);
    let inserted = b.build(G_INSERT_SUBVECTOR, wide, operands![vector, part, first_lane]);
    let zero = b.constant(wide, 0);
    compare_into(b, result, Predicate::Ne, inserted, zero);
    replaced(b)
}

pub fn split_bitcast(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let ty = b.func.operand_type(b.root, 1);
    require(
        narrow.bits().is_multiple_of(ty.element_bits()) && ty.bits().is_multiple_of(narrow.bits()),
    )?;
    let [result, value] = registers(&b.context());
    let parts = pieces::split_evenly(b, value, ty.with_lanes(narrow.bits() / ty.element_bits()));
    let parts = cast_each(b, G_BITCAST, narrow, parts);
    pieces::merge_into(b, result, &parts);
    replaced(b)
}

/// Casts one lane of the coarser type at a time.
pub fn lower_bitcast(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, value] = registers(&b.context());
    let (to, from) = (b.func.ty(result), b.func.ty(value));
    require((to.is_vector() || from.is_vector()) && !to.is_scalable())?;
    let parts = if to.is_vector() && from.is_vector() {
        let count = to.lanes().min(from.lanes());
        require(to.lanes().max(from.lanes()).is_multiple_of(count))?;
        let parts = b.unmerge(from.with_lanes(from.lanes() / count), value);
        cast_each(b, G_BITCAST, to.with_lanes(to.lanes() / count), parts)
    } else {
        b.unmerge(if to.is_vector() { to.element() } else { from.element() }, value)
    };
    b.merge(result, &parts);
    replaced(b)
}

/// Both types of the root, a cast, if they are vectors that can be halved all the way down.
fn halvable_types(cx: &Context<'_>) -> Outcome<[Type; 2]> {
    let types = [0, 1].map(|index| cx.func.operand_type(cx.root, index));
    require(types.iter().all(|ty| ty.is_fixed_vector() && ty.bits().is_power_of_two()))?;
    Ok(types)
}

/// Doubles the elements once, and leaves the rest to an extension of each half.
pub fn lower_extension(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (extension, [result, value]) = (b.func.opcode(b.root), registers(&b.context()));
    let [to, from] = halvable_types(&b.context())?;
    let doubled = from.with_element_bits(2 * from.element_bits());
    require(doubled.bits() < to.bits())?;
    let value = b.build(extension, doubled, operands![value]);
    let halves = b.unmerge(doubled.with_lanes(to.lanes() / 2), value);
    let halves = cast_each(b, extension, to.with_lanes(to.lanes() / 2), halves);
    b.merge(result, &halves);
    replaced(b)
}

/// Truncates each half of the vector to twice the result's element width where it can, then
/// concatenates the halves and finishes with one more truncation.
pub fn lower_truncation(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, value] = registers(&b.context());
    let [to, from] = halvable_types(&b.context())?;
    let doubled = to.with_element_bits(2 * to.element_bits());
    let middle = if doubled.bits() < from.bits() { doubled } else { to };
    let halves = pieces::split_lanes(b, value, from.lanes() / 2);
    let halves = cast_each(b, G_TRUNC, middle.with_lanes(from.lanes() / 2), halves);
    let joined = b.merge(middle, &halves);
    b.ext_or_trunc(G_ANYEXT, result, joined);
    replaced(b)
}
