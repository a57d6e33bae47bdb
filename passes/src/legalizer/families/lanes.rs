//! Reading and writing single lanes. A lane that is chosen at run time goes through the stack.

use rllc_mir::op::*;
use rllc_mir::{Function, Inst, Position, Predicate, Type, VReg};

use super::stack::{Place, natural_alignment};
use crate::legalizer::operands::pad_input;
use crate::legalizer::shorthand::{binary, compare, select, with_constant};
use crate::legalizer::{Outcome, index_type, pieces, registers, replaced, require};
use crate::{Context, operands};

/// The operands of the root, a `G_EXTRACT_VECTOR_ELT` or `G_INSERT_VECTOR_ELT`.
struct LaneAccess {
    result: VReg,
    vector: VReg,
    inserted: Option<VReg>,
    index: VReg,
}

impl LaneAccess {
    fn of_root(cx: &Context<'_>) -> LaneAccess {
        let [result, vector, third] = registers(cx);
        match cx.inputs(cx.root).nth(2) {
            Some(index) => LaneAccess { result, vector, inserted: Some(third), index },
            None => LaneAccess { result, vector, inserted: None, index: third },
        }
    }

    /// Works on the unmerged lanes.
    fn unmerged(&self, cx: &mut Context<'_>, lane: u32) {
        let ty = cx.ty(self.vector);
        if lane >= ty.lanes() {
            cx.undef(self.result);
            return;
        }
        let mut lanes = pieces::split_evenly(cx, self.vector, ty.element());
        if let Some(inserted) = self.inserted {
            lanes[lane as usize] = inserted;
            cx.merge(self.result, &lanes);
        } else {
            cx.copy(self.result, lanes[lane as usize]);
        }
    }
}

/// Works on the one piece of the vector that has the lane.
pub fn split(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let access = LaneAccess::of_root(cx);
    let ty = cx.ty(access.vector);
    let Some(lane) = cx.constant_value(access.index) else { return lower(cx) };
    let lane = lane.at_most(ty.lanes());
    if lane == ty.lanes() || !narrow.is_vector() {
        access.unmerged(cx, lane);
        return replaced(cx);
    }
    if access.inserted.is_none()
        && ty.lanes().is_multiple_of(narrow.lanes())
        && let Some(place) = place_for_all_readers(cx, access.vector)
    {
        split_for_all_readers(cx, place, access.vector, narrow);
        return Ok(());
    }
    let units = pieces::unmerge(cx, access.vector, pieces::common_piece(ty, narrow));
    let mut parts = pieces::regroup(cx, &units, ty, narrow, G_ANYEXT);
    let part = &mut parts[(lane / narrow.lanes()) as usize];
    let index = cx.constant(cx.ty(access.index), (lane % narrow.lanes()).into());
    if let Some(inserted) = access.inserted {
        *part = cx.build(G_INSERT_VECTOR_ELT, narrow, operands![*part, inserted, index]);
        pieces::join_lowest(cx, access.result, &parts);
    } else {
        cx.build(G_EXTRACT_VECTOR_ELT, access.result, operands![*part, index]);
    }
    replaced(cx)
}

/// Converting a very long vector again for each lane that is read would take quadratic time, so that
/// is done once, beside its definition.
fn place_for_all_readers(cx: &Context<'_>, vector: VReg) -> Option<Position> {
    let def =
        cx.def(vector).filter(|_| cx.ty(vector).lanes() as usize > Function::MANY_OPERANDS)?;
    Some(if cx.is_phi(def) { cx.after_phis(cx.block_of(def)) } else { cx.after(def) })
}

fn readers(cx: &Context<'_>, vector: VReg) -> Vec<Inst> {
    cx.users(vector).filter(|&user| cx.opcode(user) == G_EXTRACT_VECTOR_ELT).collect()
}

/// Adds lanes to the vector that the root reads one of.
pub fn pad(cx: &mut Context<'_>, wide: Type) {
    let vector = cx.vreg(cx.root, 1);
    let Some(place) = place_for_all_readers(cx, vector) else { return pad_input(cx, 1, wide) };
    let padded = cx.at(place, |cx| pieces::pad(cx, wide, vector));
    readers(cx, vector).into_iter().for_each(|reader| cx.set_reg(reader, 1, padded));
}

fn split_for_all_readers(cx: &mut Context<'_>, place: Position, vector: VReg, narrow: Type) {
    let parts = cx.at(place, |cx| pieces::split_evenly(cx, vector, narrow));
    for reader in readers(cx, vector) {
        let index = cx.vreg(reader, 2);
        let Some(lane) = cx.constant_value(index).map(|lane| lane.at_most(u32::MAX)) else {
            continue;
        };
        let Some(&part) = parts.get((lane / narrow.lanes()) as usize) else { continue };
        let within = i64::from(lane % narrow.lanes());
        let index = cx.at(Position::Before(reader), |cx| cx.constant(cx.ty(index), within));
        cx.set_reg(reader, 1, part);
        cx.set_reg(reader, 2, index);
    }
}

pub fn lower(cx: &mut Context<'_>) -> Outcome {
    let access = LaneAccess::of_root(cx);
    let ty = cx.ty(access.vector);
    require(!ty.is_scalable())?;
    if let Some(lane) = cx.direct_constant(access.index) {
        access.unmerged(cx, lane.at_most(ty.lanes()));
        return replaced(cx);
    }
    require(ty.element_bits().is_multiple_of(8))?;
    let slot = Place::temporary(cx, ty);
    slot.store(cx, access.vector);
    let index = cx.frozen_index(access.index);
    let lane = lane_place(cx, slot, ty, index);
    if let Some(inserted) = access.inserted {
        lane.store(cx, inserted);
        Place::unknown(slot.address, slot.alignment).load(cx, access.result);
    } else {
        lane.load(cx, access.result);
    }
    replaced(cx)
}

/// Where a lane of the vector in `slot` is. An index that is out of range stays inside the slot.
pub fn lane_place(cx: &mut Context<'_>, slot: Place, ty: Type, mut index: VReg) -> Place {
    if cx.direct_constant(index).is_none_or(|lane| lane.at_most(ty.lanes()) == ty.lanes()) {
        let clamp = if ty.lanes().is_power_of_two() { G_AND } else { G_UMIN };
        index = with_constant(cx, clamp, index, ty.lanes() - 1);
    }
    if cx.ty(index) != index_type(cx) {
        index = cx.resize(G_SEXT, index_type(cx), index);
    }
    let offset = with_constant(cx, G_MUL, index, ty.element().bytes());
    let address = binary(cx, G_PTR_ADD, slot.address, offset);
    Place::unknown(address, natural_alignment(ty.element()))
}

/// Stores every lane at a cursor that only selected lanes advance. The last store may overwrite
/// one lane of the pass-through vector, which is then put back.
pub fn lower_compress(cx: &mut Context<'_>) -> Outcome {
    let [result, vector, mask, passed] = registers(cx);
    let (ty, mask_type) = (cx.ty(vector), cx.ty(mask));
    require(!ty.is_scalable() && ty.element_bits().is_multiple_of(8))?;
    let slot = Place::temporary(cx, ty);
    let mut cursor = cx.constant(Type::S32, 0);
    let overwritten = cx.def_if(passed, G_IMPLICIT_DEF).is_none().then(|| {
        slot.store(cx, passed);
        if let Some(value) = cx.splat_value(passed) {
            return cx.int_constant(ty.element(), &value);
        }
        let selected = cx.resize(G_ZEXT, mask_type.with_element(Type::S32), mask);
        let count = cx.build(G_VECREDUCE_ADD, Type::S32, operands![selected]);
        lane_place(cx, slot, ty, count).load(cx, ty.element())
    });
    let mut value = vector;
    for lane in 0..ty.lanes() {
        let index = cx.constant(Type::S32, lane.into());
        value = cx.build(G_EXTRACT_VECTOR_ELT, ty.element(), operands![vector, index]);
        lane_place(cx, slot, ty, cursor).store(cx, value);
        let mut bit = cx.build(G_EXTRACT_VECTOR_ELT, mask_type.element(), operands![mask, index]);
        if mask_type.element() != Type::S1 {
            bit = cx.build(G_TRUNC, Type::S1, operands![bit]);
        }
        let step = cx.build(G_ZEXT, Type::S32, operands![bit]);
        cursor = binary(cx, G_ADD, cursor, step);
    }
    if let Some(overwritten) = overwritten {
        let last = cx.constant(Type::S32, i64::from(ty.lanes() - 1));
        let is_full = compare(cx, Predicate::Ugt, cursor, last);
        let cursor = binary(cx, G_UMIN, cursor, last);
        let place = lane_place(cx, slot, ty, cursor);
        let value = select(cx, is_full, value, overwritten);
        place.store(cx, value);
    }
    slot.load(cx, result);
    replaced(cx)
}
