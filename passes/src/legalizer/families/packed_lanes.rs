//! Accessing a lane of a vector through another vector of the same bits, whose lanes the target
//! can index.

use rllc_mir::op::*;
use rllc_mir::{Int, Type, VReg};

use crate::legalizer::shorthand::{binary, with_constant};
use crate::legalizer::{Outcome, registers, replaced, require};
use crate::{MachineIRBuilder, operands};

/// A narrow lane within a wider one.
struct Field {
    /// The wide lane, and its index unless it is the whole vector.
    word: VReg,
    index: Option<VReg>,
    /// In bits.
    offset: VReg,
}

impl Field {
    fn locate(b: &mut MachineIRBuilder<'_>, words: VReg, lane: Type, index: VReg) -> Field {
        let ty = b.func.ty(words);
        let lanes_per_word = ty.element_bits() / lane.bits();
        let word_index = Some(with_constant(b, G_LSHR, index, lanes_per_word.ilog2()))
            .filter(|_| ty.is_vector());
        let word = word_index
            .map_or(words, |at| b.build_from(G_EXTRACT_VECTOR_ELT, ty.element(), &[words, at]));
        let within = with_constant(b, G_AND, index, lanes_per_word - 1);
        Field {
            word,
            index: word_index,
            offset: with_constant(b, G_SHL, within, lane.bits().ilog2()),
        }
    }
}

fn packs_evenly(lane: Type, words: Type) -> bool {
    lane.bits().is_power_of_two()
        && words.element_bits().is_power_of_two()
        && lane.bits() < words.element_bits()
}

pub fn extract(b: &mut MachineIRBuilder<'_>, ty: Type) -> Outcome {
    let [result, vector, index] = registers(&b.context());
    let lane = b.func.ty(result);
    let is_split = lane.bits() > ty.element_bits() && lane.bits().is_multiple_of(ty.element_bits());
    require(is_split || packs_evenly(lane, ty))?;
    let words = b.repack(ty, vector);
    if is_split {
        let count = lane.bits() / ty.element_bits();
        let first = with_constant(b, G_MUL, index, count);
        let word = |part| {
            let at = with_constant(b, G_ADD, first, part);
            b.build_from(G_EXTRACT_VECTOR_ELT, ty.element(), &[words, at])
        };
        let parts: Vec<VReg> = (0..count).map(word).collect();
        let joined = b.merge(ty.with_lanes(count), &parts);
        b.cast(result, joined);
    } else {
        let field = Field::locate(b, words, lane, index);
        let lowered = binary(b, G_LSHR, field.word, field.offset);
        b.build(G_TRUNC, result, operands![lowered]);
    }
    replaced(b)
}

pub fn insert(b: &mut MachineIRBuilder<'_>, ty: Type) -> Outcome {
    let [result, vector, value, index] = registers(&b.context());
    let lane = b.func.ty(value);
    require(packs_evenly(lane, ty))?;
    // The new lane and the old ones must not spoil each other.
    let [vector, value] = [vector, value].map(|each| b.packable(each));
    let words = b.cast(ty, vector);
    let field = Field::locate(b, words, lane, index);
    let value = b.build(G_ZEXT, ty.element(), operands![value]);
    let placed = binary(b, G_SHL, value, field.offset);
    let ones = b.int_constant(ty.element(), &Int::low_bits(ty.element_bits(), lane.bits()));
    let mask = binary(b, G_SHL, ones, field.offset);
    let others = with_constant(b, G_XOR, mask, -1);
    let cleared = binary(b, G_AND, field.word, others);
    let word = binary(b, G_OR, cleared, placed);
    let words =
        field.index.map_or(word, |at| b.build_from(G_INSERT_VECTOR_ELT, ty, &[words, word, at]));
    b.cast(result, words);
    replaced(b)
}
