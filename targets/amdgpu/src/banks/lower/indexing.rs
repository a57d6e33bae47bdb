//! Reading and writing the lane of a vector that a register names. The hardware can index
//! registers by an SGPR, a word at a time. Otherwise every lane is compared and selected.

use rllc_amdgpu_facts::bank::{SGPR, VCC, VGPR};
use rllc_amdgpu_facts::feature;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Predicate, RegBank, Type, VReg};
use rllc_passes::legalizer::shorthand::{binary, compare_into, select};
use rllc_passes::legalizer::{Outcome, registers, replaced};
use rllc_passes::reg_bank_select::Repairs;
use rllc_passes::{Context, MachineIRBuilder, operands};

use crate::banks::{bank_of, is_on, moved_to, on, on_bank, unmerge_on};
use crate::select::indexing::uses_index_mode;

/// The longest runs of compares and selects that beat the two ways of indexing.
const INDEX_MODE_COST: u32 = 16;
const RELATIVE_MOVE_COST: u32 = 15;

#[doc(alias = "shouldExpandVectorDynExt")]
fn prefers_selects(cx: &Context<'_>, vector: Type, index: VReg) -> bool {
    let cost = vector.lanes() * (1 + vector.element_bits().div_ceil(32));
    match vector.element_bits() {
        _ if !is_on(cx.func, index, SGPR) => true,
        ..32 => vector.bits() > 64,
        _ if uses_index_mode(cx) => cost <= INDEX_MODE_COST,
        _ => cost <= RELATIVE_MOVE_COST || !cx.func.subtarget.has(feature::MOVREL),
    }
}

/// The registers of a lane: the halves of the root's operand `index` if it was split.
fn lane_parts(b: &MachineIRBuilder<'_>, repairs: &Repairs, index: usize) -> Vec<VReg> {
    match repairs.parts(index) {
        &[low, high] => vec![low, high],
        _ => vec![b.func.vreg(b.root, index)],
    }
}

/// Whether `index` is `lane`, as a condition for selects on `bank`.
fn is_lane(b: &mut MachineIRBuilder<'_>, bank: RegBank, index: VReg, lane: usize) -> VReg {
    let lane = b.constant(on(SGPR, Type::S32), lane as i64);
    let flag = if bank == SGPR { on(SGPR, Type::S32) } else { on(VCC, Type::S1) };
    compare_into(b, flag, Predicate::Eq, index, lane)
}

/// `vector` as words, and the indices of the halves of its 64-bit lane `index`.
fn as_words(b: &mut MachineIRBuilder<'_>, vector: VReg, index: VReg) -> (VReg, [VReg; 2]) {
    let ty = Type::vector(2 * b.func.ty(vector).lanes(), Type::S32);
    let words =
        b.build(G_BITCAST, on(bank_of(b.func, vector).unwrap_or(VGPR), ty), operands![vector]);
    on_bank(b, SGPR, |b| {
        let one = b.constant(Type::S32, 1);
        let low = binary(b, G_SHL, index, one);
        (words, [low, binary(b, G_ADD, low, one)])
    })
}

pub fn extract(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let ([_, vector, index], results) = (registers(&b.context()), lane_parts(b, repairs, 0));
    let bank = bank_of(b.func, results[0]).unwrap_or(VGPR);
    if prefers_selects(&b.context(), b.func.ty(vector), index) {
        let index = if bank == SGPR { index } else { moved_to(b, VGPR, index) };
        on_bank(b, bank, |b| {
            let parts = unmerge_on(b, bank, b.func.ty(results[0]), vector);
            let mut chosen = parts[..results.len()].to_vec();
            for (lane, parts) in parts.chunks(results.len()).enumerate().skip(1) {
                let is_chosen = is_lane(b, bank, index, lane);
                for (so_far, &part) in chosen.iter_mut().zip(parts) {
                    *so_far = select(b, is_chosen, part, *so_far);
                }
            }
            for (&result, part) in results.iter().zip(chosen) {
                b.copy(result, part);
            }
        });
    } else if results.len() == 2 {
        let (words, indices) = as_words(b, vector, index);
        for (result, index) in results.into_iter().zip(indices) {
            b.build(G_EXTRACT_VECTOR_ELT, result, operands![words, index]);
        }
    } else {
        return Ok(());
    }
    replaced(b)
}

pub fn insert(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let ([result, vector, _, index], values) = (registers(&b.context()), lane_parts(b, repairs, 2));
    let bank = bank_of(b.func, result).unwrap_or(VGPR);
    if prefers_selects(&b.context(), b.func.ty(vector), index) {
        let index = if bank == SGPR { index } else { moved_to(b, VGPR, index) };
        let part = b.func.ty(values[0]);
        let mut parts = unmerge_on(b, bank, part, vector);
        for (lane, parts) in parts.chunks_mut(values.len()).enumerate() {
            let is_chosen = is_lane(b, bank, index, lane);
            for (old, &new) in parts.iter_mut().zip(&values) {
                let new = moved_to(b, bank, new);
                *old = b.build(G_SELECT, on(bank, part), operands![is_chosen, new, *old]);
            }
        }
        if values.len() == 1 {
            b.merge(result, &parts);
        } else {
            let words = b.merge(on(bank, Type::vector(parts.len() as u32, part)), &parts);
            b.build(G_BITCAST, result, operands![words]);
        }
    } else if values.len() == 2 {
        let (words, indices) = as_words(b, vector, index);
        let words = values.into_iter().zip(indices).fold(words, |words, (half, index)| {
            b.build(G_INSERT_VECTOR_ELT, on(bank, b.func.ty(words)), operands![words, half, index])
        });
        b.build(G_BITCAST, result, operands![words]);
    } else {
        return Ok(());
    }
    replaced(b)
}
