//! The Rust side of shuffles.rules.

use rllc_mir::{Inst, Operand, VReg, op};

use super::vectors::Parts;
use crate::Context;

fn lanes<'a>(cx: &'a Context<'_>, mask: Operand) -> &'a [i32] {
    cx.shuffle_mask(mask).unwrap_or_default()
}

pub fn mask_lane(cx: &Context<'_>, mask: Operand, index: i64) -> Option<i64> {
    lanes(cx, mask).get(usize::try_from(index).ok()?).map(|&lane| lane.into())
}

pub fn reads_lanes(cx: &Context<'_>, mask: Operand, from: i64, to: i64) -> bool {
    lanes(cx, mask).iter().any(|&lane| (from..to).contains(&lane.into()))
}

pub fn mask_of_lanes(cx: &mut Context<'_>, mask: Operand, from: i64, to: i64) -> Operand {
    let renumber =
        |&lane: &i32| if (from..to).contains(&lane.into()) { lane - from as i32 } else { -1 };
    let mask: Vec<i32> = lanes(cx, mask).iter().map(renumber).collect();
    cx.shuffle_mask_operand(&mask)
}

/// Splits the mask into runs that each read one of `pieces` whole and in order. Unless `strict`,
/// a run may have undefined lanes.
fn whole_pieces(cx: &Context<'_>, shuffle: Inst, pieces: &[VReg], strict: bool) -> Option<Parts> {
    let (mask, ty) = (lanes(cx, cx.operand(shuffle, 3)), cx.ty(pieces[0]));
    let length = ty.lanes() as usize;
    if !mask.len().is_multiple_of(length) {
        return None;
    }
    let piece = |run: &[i32]| {
        let Some(&defined) = run.iter().find(|&&lane| lane >= 0) else { return Some(None) };
        let index = defined as usize / length;
        let in_order =
            |(&lane, expected): (&i32, usize)| lane == expected as i32 || lane < 0 && !strict;
        run.iter().zip(index * length..).all(in_order).then(|| pieces.get(index).copied())
    };
    Some(Parts { ty, regs: mask.chunks(length).map(piece).collect::<Option<_>>()? })
}

pub fn shuffled_sources(cx: &Context<'_>, shuffle: Inst) -> Option<Parts> {
    whole_pieces(cx, shuffle, &[cx.vreg(shuffle, 1), cx.vreg(shuffle, 2)], false)
        .filter(|parts| parts.regs.len() > 1)
}

pub fn shuffled_concat_parts(cx: &Context<'_>, shuffle: Inst) -> Option<Parts> {
    let concats = cx.inputs(shuffle).filter_map(|source| cx.def(source));
    let pieces: Vec<VReg> = concats.flat_map(|concat| cx.inputs(concat)).collect();
    whole_pieces(cx, shuffle, &pieces, true).filter(|parts| {
        !parts.regs.contains(&None)
            || cx.is_legal_or_before_legalizer(op::G_IMPLICIT_DEF, &[parts.ty])
    })
}

pub fn shuffle_by_lanes(cx: &mut Context<'_>) {
    let (root, result) = (cx.root, cx.vreg(cx.root, 0));
    let element = cx.ty(result).element();
    let sources = [1, 2].map(|index| cx.unmerge(element, cx.vreg(root, index))).concat();
    let mask = lanes(cx, cx.operand(root, 3)).to_vec();
    let lane = |lane: i32| sources.get(lane as usize).copied().unwrap_or_else(|| cx.undef(element));
    let picked: Vec<VReg> = mask.into_iter().map(lane).collect();
    cx.merge(result, &picked);
    cx.erase_root();
}
