//! `G_SHUFFLE_VECTOR`. In a mask, -1 is an undefined lane.

use std::cmp::Ordering;

use rllc_mir::op::*;
use rllc_mir::{Type, VReg};

use crate::legalizer::operands::{map_input, map_result, pad_input, pad_result};
use crate::legalizer::shorthand::{extract_lane, shuffle};
use crate::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use crate::{Context, MachineIRBuilder};

fn mask(cx: &Context<'_>) -> Outcome<Vec<i32>> {
    cx.func.shuffle_mask(cx.func.operand(cx.root, 3)).map(<[i32]>::to_vec).ok_or(Unable)
}

/// The input that a mask entry names, and the lane in it.
fn locate(entry: i32, lanes: u32) -> Option<(usize, u32)> {
    u32::try_from(entry).ok().map(|entry| ((entry / lanes) as usize, entry % lanes))
}

/// The mask for inputs that have grown from `old` to `new` lanes, and a result as long as those.
fn padded_mask(mask: &[i32], old: u32, new: u32) -> Vec<i32> {
    let moved =
        |&entry| locate(entry, old).map_or(-1, |(input, lane)| (input as u32 * new + lane) as i32);
    let mut mask: Vec<i32> = mask.iter().map(moved).collect();
    mask.resize(new as usize, -1);
    mask
}

/// Extracts the lanes one at a time.
fn gather(b: &mut MachineIRBuilder<'_>, inputs: &[VReg], mask: &[i32]) -> Vec<VReg> {
    let ty = b.func.ty(inputs[0]);
    let lane = |&entry| match locate(entry, ty.lanes()) {
        Some((input, lane)) if ty.is_vector() => {
            let index = b.constant(Type::S32, lane.into());
            b.build_from(G_EXTRACT_VECTOR_ELT, ty.element(), &[inputs[input], index])
        }
        Some((input, _)) => inputs[input],
        None => b.undef(ty.element()),
    };
    mask.iter().map(lane).collect()
}

pub fn lower(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, first, second], mask) = (registers(&b.context()), mask(&b.context())?);
    require(!b.func.ty(result).is_scalable())?;
    let distinct: indexmap::IndexSet<i32> = mask.iter().copied().collect();
    let values = gather(b, &[first, second], &Vec::from_iter(distinct.iter().copied()));
    let lanes: Vec<VReg> =
        mask.iter().filter_map(|entry| Some(values[distinct.get_index_of(entry)?])).collect();
    pieces::merge_into(b, result, &lanes);
    replaced(b)
}

/// Builds each half of the result from the four halves of the inputs.
pub fn halve(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, first, second], mask) = (registers(&b.context()), mask(&b.context())?);
    let ty = b.func.ty(result);
    require(ty == b.func.ty(first) && ty.is_vector() && ty.lanes().is_power_of_two())?;
    let half = ty.with_lanes(ty.lanes() / 2);
    let inputs = [first, second].map(|input| pieces::split_evenly(b, input, half)).concat();
    let masks = mask.chunks(half.lanes() as usize);
    let halves: Vec<VReg> = masks.map(|mask| shuffle_of_many(b, &inputs, mask)).collect();
    b.merge(result, &halves);
    replaced(b)
}

fn shuffle_of_many(b: &mut MachineIRBuilder<'_>, inputs: &[VReg], mask: &[i32]) -> VReg {
    let ty = b.func.ty(inputs[0]);
    let mut used = indexmap::IndexSet::new();
    let renumber = |&entry| {
        let Some((input, lane)) = locate(entry, ty.lanes()) else { return -1 };
        (used.insert_full(inputs[input]).0 as u32 * ty.lanes() + lane) as i32
    };
    let new_mask: Vec<i32> = mask.iter().map(renumber).collect();
    match used.len() {
        0 => b.undef(ty),
        1 if !ty.is_vector() => b.build_from(COPY, ty, &[used[0]]),
        1 | 2 => {
            let second = used.get_index(1).copied().unwrap_or_else(|| b.undef(ty));
            shuffle(b, ty, [used[0], second], &new_mask)
        }
        _ => {
            let lanes = gather(b, inputs, mask);
            b.merge(ty, &lanes)
        }
    }
}

/// First gives the result and the inputs the same length, and only then adds lanes to all three.
pub fn pad(b: &mut MachineIRBuilder<'_>, index: usize, wide: Type) -> Outcome {
    let (root, mask) = (b.root, mask(&b.context())?);
    let (ty, input) = (b.func.operand_type(root, 0), b.func.operand_type(root, 1));
    require(ty.is_vector() && input.is_vector())?;
    let wide = match ty.lanes().cmp(&input.lanes()) {
        Ordering::Greater => return concatenate_inputs(b, &mask),
        Ordering::Less => input,
        Ordering::Equal => {
            require(index == 0)?;
            pad_input(b, 1, wide);
            pad_input(b, 2, wide);
            wide
        }
    };
    pad_result(b, 0, wide);
    let mask = b.func.shuffle_mask_operand(&padded_mask(&mask, input.lanes(), wide.lanes()));
    b.func.set_operand(root, 3, mask);
    Ok(())
}

fn concatenate_inputs(b: &mut MachineIRBuilder<'_>, mask: &[i32]) -> Outcome {
    let [result, first, second] = registers(&b.context());
    let (ty, input) = (b.func.ty(result), b.func.ty(first));
    let wide = ty.with_lanes(ty.lanes().next_multiple_of(input.lanes()));
    let mut parts = vec![b.undef(input); (wide.lanes() / input.lanes()) as usize];
    let inputs = [first, second].map(|input| {
        parts[0] = input;
        b.merge(wide, &parts)
    });
    let mask = padded_mask(mask, input.lanes(), wide.lanes());
    if wide == ty {
        shuffle(b, result, inputs, &mask);
    } else {
        let shuffled = shuffle(b, wide, inputs, &mask);
        let lanes: Vec<VReg> =
            (0..ty.lanes()).map(|lane| extract_lane(b, shuffled, lane)).collect();
        b.merge(result, &lanes);
    }
    replaced(b)
}

/// Shuffles other elements of the same size: integers in place of pointers.
pub fn bitcast(b: &mut MachineIRBuilder<'_>, ty: Type) -> Outcome {
    let old = b.func.operand_type(b.root, 0);
    require(ty.lanes() == old.lanes() && ty.bits() == old.bits())?;
    for input in [1, 2] {
        map_input(b, input, |b, value| b.cast(b.func.ty(value).with_element(ty), value));
    }
    map_result(b, 0, ty, |b, result, shuffled| b.cast(result, shuffled));
    Ok(())
}
