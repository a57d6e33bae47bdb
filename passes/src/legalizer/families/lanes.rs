//! `G_EXTRACT_VECTOR_ELT` and `G_INSERT_VECTOR_ELT`. A variable index goes through a stack slot.

use rllc_mir::op::*;
use rllc_mir::{Function, Inst, Position, Predicate, Type, VReg};

use super::stack::{Place, natural_alignment};
use crate::analysis::{constant_value, def_if, direct_constant, splat_value};
use crate::legalizer::operands::pad_input;
use crate::legalizer::shorthand::{binary, compare, select, with_constant};
use crate::legalizer::{Outcome, pieces, registers, replaced, require};
use crate::{Context, MachineIRBuilder, operands};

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
        match cx.func.inputs(cx.root).nth(2) {
            Some(index) => LaneAccess { result, vector, inserted: Some(third), index },
            None => LaneAccess { result, vector, inserted: None, index: third },
        }
    }

    /// Works on the unmerged lanes.
    fn unmerged(&self, b: &mut MachineIRBuilder<'_>, lane: u32) {
        let ty = b.func.ty(self.vector);
        if lane >= ty.lanes() {
            b.undef(self.result);
            return;
        }
        let mut lanes = pieces::split_evenly(b, self.vector, ty.element());
        if let Some(inserted) = self.inserted {
            lanes[lane as usize] = inserted;
            b.merge(self.result, &lanes);
        } else {
            b.copy(self.result, lanes[lane as usize]);
        }
    }
}

/// Works on the one piece of the vector that has the lane.
pub fn split(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let access = LaneAccess::of_root(&b.context());
    let ty = b.func.ty(access.vector);
    let Some(lane) = constant_value(b.func, access.index) else { return lower(b) };
    let lane = lane.at_most(ty.lanes());
    if lane == ty.lanes() || !narrow.is_vector() {
        access.unmerged(b, lane);
        return replaced(b);
    }
    if access.inserted.is_none()
        && ty.lanes().is_multiple_of(narrow.lanes())
        && let Some(place) = place_for_all_readers(b.func, access.vector)
    {
        split_for_all_readers(b, place, access.vector, narrow);
        return Ok(());
    }
    let units = pieces::unmerge(b, access.vector, pieces::gcd_type(ty, narrow));
    let mut parts = pieces::regroup(b, &units, ty, narrow, G_ANYEXT);
    let part = &mut parts[(lane / narrow.lanes()) as usize];
    let index = b.constant(b.func.ty(access.index), (lane % narrow.lanes()).into());
    if let Some(inserted) = access.inserted {
        *part = b.build(G_INSERT_VECTOR_ELT, narrow, operands![*part, inserted, index]);
        pieces::join_lowest(b, access.result, &parts);
    } else {
        b.build(G_EXTRACT_VECTOR_ELT, access.result, operands![*part, index]);
    }
    replaced(b)
}

/// Where to convert a very long vector once for all its extracts: beside its definition. Converting
/// it for each would take quadratic time.
fn place_for_all_readers(func: &Function, vector: VReg) -> Option<Position> {
    let def =
        func.def(vector).filter(|_| func.ty(vector).lanes() as usize > Function::MANY_OPERANDS)?;
    Some(if func.is_phi(def) { func.after_phis(func.block_of(def)) } else { func.after(def) })
}

fn readers(func: &Function, vector: VReg) -> Vec<Inst> {
    func.users(vector).filter(|&user| func.opcode(user) == G_EXTRACT_VECTOR_ELT).collect()
}

/// Adds lanes to the vector that the root reads one of.
pub fn pad(b: &mut MachineIRBuilder<'_>, wide: Type) {
    let vector = b.func.vreg(b.root, 1);
    let Some(place) = place_for_all_readers(b.func, vector) else { return pad_input(b, 1, wide) };
    let padded = b.at(place, |b| pieces::pad(b, wide, vector));
    readers(b.func, vector).into_iter().for_each(|reader| b.func.set_reg(reader, 1, padded));
}

fn split_for_all_readers(
    b: &mut MachineIRBuilder<'_>,
    place: Position,
    vector: VReg,
    narrow: Type,
) {
    let parts = b.at(place, |b| pieces::split_evenly(b, vector, narrow));
    for reader in readers(b.func, vector) {
        let index = b.func.vreg(reader, 2);
        let Some(lane) = constant_value(b.func, index).map(|lane| lane.at_most(u32::MAX)) else {
            continue;
        };
        let Some(&part) = parts.get((lane / narrow.lanes()) as usize) else { continue };
        let within = i64::from(lane % narrow.lanes());
        let index = b.at(Position::Before(reader), |b| b.constant(b.func.ty(index), within));
        b.func.set_reg(reader, 1, part);
        b.func.set_reg(reader, 2, index);
    }
}

pub fn lower(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let access = LaneAccess::of_root(&b.context());
    let ty = b.func.ty(access.vector);
    require(!ty.is_scalable())?;
    if let Some(lane) = direct_constant(b.func, access.index) {
        access.unmerged(b, lane.at_most(ty.lanes()));
        return replaced(b);
    }
    require(ty.element_bits().is_multiple_of(8))?;
    let slot = Place::temporary(b, ty);
    slot.store(b, access.vector);
    let index = b.without_poison(access.index);
    let lane = lane_place(b, slot, ty, index);
    if let Some(inserted) = access.inserted {
        lane.store(b, inserted);
        Place::unknown(slot.address, slot.alignment).load(b, access.result);
    } else {
        lane.load(b, access.result);
    }
    replaced(b)
}

/// Where a lane of the vector in `slot` is. An index that is out of range stays inside the slot.
pub fn lane_place(b: &mut MachineIRBuilder<'_>, slot: Place, ty: Type, mut index: VReg) -> Place {
    if direct_constant(b.func, index).is_none_or(|lane| lane.at_most(ty.lanes()) == ty.lanes()) {
        let clamp = if ty.lanes().is_power_of_two() { G_AND } else { G_UMIN };
        index = with_constant(b, clamp, index, ty.lanes() - 1);
    }
    let offset_type = b.func.ty(slot.address).as_integers();
    if b.func.ty(index) != offset_type {
        index = b.ext_or_trunc(G_SEXT, offset_type, index);
    }
    let offset = with_constant(b, G_MUL, index, ty.element().bytes());
    let address = binary(b, G_PTR_ADD, slot.address, offset);
    Place::unknown(address, natural_alignment(ty.element()))
}

/// Stores every lane at a cursor that only selected lanes advance. The last store may overwrite
/// one lane of the pass-through vector, which is then put back.
pub fn lower_compress(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, vector, mask, passed] = registers(&b.context());
    let (ty, mask_type) = (b.func.ty(vector), b.func.ty(mask));
    require(!ty.is_scalable() && ty.element_bits().is_multiple_of(8))?;
    let slot = Place::temporary(b, ty);
    let mut cursor = b.constant(Type::S32, 0);
    let overwritten = def_if(b.func, passed, G_IMPLICIT_DEF).is_none().then(|| {
        slot.store(b, passed);
        if let Some(value) = splat_value(b.func, passed) {
            return b.int_constant(ty.element(), &value);
        }
        let selected = b.ext_or_trunc(G_ZEXT, mask_type.with_element(Type::S32), mask);
        let count = b.build(G_VECREDUCE_ADD, Type::S32, operands![selected]);
        lane_place(b, slot, ty, count).load(b, ty.element())
    });
    let mut value = vector;
    for lane in 0..ty.lanes() {
        let index = b.constant(Type::S32, lane.into());
        value = b.build(G_EXTRACT_VECTOR_ELT, ty.element(), operands![vector, index]);
        lane_place(b, slot, ty, cursor).store(b, value);
        let mut bit = b.build(G_EXTRACT_VECTOR_ELT, mask_type.element(), operands![mask, index]);
        if mask_type.element() != Type::S1 {
            bit = b.build(G_TRUNC, Type::S1, operands![bit]);
        }
        let step = b.build(G_ZEXT, Type::S32, operands![bit]);
        cursor = binary(b, G_ADD, cursor, step);
    }
    if let Some(overwritten) = overwritten {
        let last = b.constant(Type::S32, i64::from(ty.lanes() - 1));
        let is_full = compare(b, Predicate::Ugt, cursor, last);
        let cursor = binary(b, G_UMIN, cursor, last);
        let place = lane_place(b, slot, ty, cursor);
        let value = select(b, is_full, value, overwritten);
        place.store(b, value);
    }
    slot.load(b, result);
    replaced(b)
}
