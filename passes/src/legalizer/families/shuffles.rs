//! `G_SHUFFLE_VECTOR`. In a mask, -1 is an undefined lane.

use std::cmp::Ordering;

use rllc_mir::op::*;
use rllc_mir::{Type, VReg};

use crate::Context;
use crate::legalizer::operands::{map_input, map_result, pad_input, pad_result};
use crate::legalizer::shorthand::{extract_lane, shuffle};
use crate::legalizer::{Outcome, Unable, pieces, registers, replaced, require};

fn mask(cx: &Context<'_>) -> Outcome<Vec<i32>> {
    cx.shuffle_mask(cx.operand(cx.root, 3)).map(<[i32]>::to_vec).ok_or(Unable)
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
fn gather(cx: &mut Context<'_>, inputs: &[VReg], mask: &[i32]) -> Vec<VReg> {
    let ty = cx.ty(inputs[0]);
    let lane = |&entry| match locate(entry, ty.lanes()) {
        Some((input, lane)) if ty.is_vector() => {
            let index = cx.constant(Type::S32, lane.into());
            cx.build_from(G_EXTRACT_VECTOR_ELT, ty.element(), &[inputs[input], index])
        }
        Some((input, _)) => inputs[input],
        None => cx.undef(ty.element()),
    };
    mask.iter().map(lane).collect()
}

pub fn lower(cx: &mut Context<'_>) -> Outcome {
    let ([result, first, second], mask) = (registers(cx), mask(cx)?);
    require(!cx.ty(result).is_scalable())?;
    let lanes = gather(cx, &[first, second], &mask);
    pieces::merge_into(cx, result, &lanes);
    replaced(cx)
}

/// Builds each half of the result from the four halves of the inputs.
pub fn halve(cx: &mut Context<'_>) -> Outcome {
    let ([result, first, second], mask) = (registers(cx), mask(cx)?);
    let ty = cx.ty(result);
    require(ty == cx.ty(first) && ty.is_vector() && ty.lanes().is_power_of_two())?;
    let half = ty.with_lanes(ty.lanes() / 2);
    let inputs = [first, second].map(|input| pieces::split_evenly(cx, input, half)).concat();
    let masks = mask.chunks(half.lanes() as usize);
    let halves: Vec<VReg> = masks.map(|mask| shuffle_of_many(cx, &inputs, mask)).collect();
    cx.merge(result, &halves);
    replaced(cx)
}

fn shuffle_of_many(cx: &mut Context<'_>, inputs: &[VReg], mask: &[i32]) -> VReg {
    let ty = cx.ty(inputs[0]);
    let mut used = indexmap::IndexSet::new();
    let renumber = |&entry| {
        let Some((input, lane)) = locate(entry, ty.lanes()) else { return -1 };
        (used.insert_full(inputs[input]).0 as u32 * ty.lanes() + lane) as i32
    };
    let new_mask: Vec<i32> = mask.iter().map(renumber).collect();
    match used.len() {
        0 => cx.undef(ty),
        1 if !ty.is_vector() => cx.build_from(COPY, ty, &[used[0]]),
        1 | 2 => {
            let second = used.get_index(1).copied().unwrap_or_else(|| cx.undef(ty));
            shuffle(cx, ty, [used[0], second], &new_mask)
        }
        _ => {
            let lanes = gather(cx, inputs, mask);
            cx.merge(ty, &lanes)
        }
    }
}

/// First gives the result and the inputs the same length, and only then adds lanes to all three.
pub fn pad(cx: &mut Context<'_>, index: usize, wide: Type) -> Outcome {
    let (root, mask) = (cx.root, mask(cx)?);
    let (ty, input) = (cx.operand_type(root, 0), cx.operand_type(root, 1));
    require(ty.is_vector() && input.is_vector())?;
    let wide = match ty.lanes().cmp(&input.lanes()) {
        Ordering::Greater => return concatenate_inputs(cx, &mask),
        Ordering::Less => input,
        Ordering::Equal => {
            require(index == 0)?;
            pad_input(cx, 1, wide);
            pad_input(cx, 2, wide);
            wide
        }
    };
    pad_result(cx, 0, wide);
    let mask = cx.shuffle_mask_operand(&padded_mask(&mask, input.lanes(), wide.lanes()));
    cx.set_operand(root, 3, mask);
    Ok(())
}

fn concatenate_inputs(cx: &mut Context<'_>, mask: &[i32]) -> Outcome {
    let [result, first, second] = registers(cx);
    let (ty, input) = (cx.ty(result), cx.ty(first));
    let wide = ty.with_lanes(ty.lanes().next_multiple_of(input.lanes()));
    let mut parts = vec![cx.undef(input); (wide.lanes() / input.lanes()) as usize];
    let inputs = [first, second].map(|input| {
        parts[0] = input;
        cx.merge(wide, &parts)
    });
    let mask = padded_mask(mask, input.lanes(), wide.lanes());
    if wide == ty {
        shuffle(cx, result, inputs, &mask);
    } else {
        let shuffled = shuffle(cx, wide, inputs, &mask);
        let lanes: Vec<VReg> =
            (0..ty.lanes()).map(|lane| extract_lane(cx, shuffled, lane)).collect();
        cx.merge(result, &lanes);
    }
    replaced(cx)
}

/// Shuffles other elements of the same size: integers in place of pointers.
pub fn bitcast(cx: &mut Context<'_>, ty: Type) -> Outcome {
    let old = cx.operand_type(cx.root, 0);
    require(ty.lanes() == old.lanes() && ty.bits() == old.bits())?;
    for input in [1, 2] {
        map_input(cx, input, |cx, value| cx.cast(cx.ty(value).with_element(ty), value));
    }
    map_result(cx, 0, ty, |cx, result, shuffled| cx.cast(result, shuffled));
    Ok(())
}
