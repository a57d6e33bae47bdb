//! The Rust side of shuffles.rules.

use rllc_mir::{Function, Inst, Operand, VReg, op};

use super::vectors::Parts;
use crate::{Context, MachineIRBuilder};

fn lanes(func: &Function, mask: Operand) -> &[i32] {
    func.shuffle_mask(mask).unwrap_or_default()
}

pub fn mask_lane(func: &Function, mask: Operand, index: i64) -> Option<i64> {
    lanes(func, mask).get(usize::try_from(index).ok()?).map(|&lane| lane.into())
}

pub fn reads_lanes(func: &Function, mask: Operand, from: i64, to: i64) -> bool {
    lanes(func, mask).iter().any(|&lane| (from..to).contains(&lane.into()))
}

pub fn mask_of_lanes(func: &mut Function, mask: Operand, from: i64, to: i64) -> Operand {
    let renumber =
        |&lane: &i32| if (from..to).contains(&lane.into()) { lane - from as i32 } else { -1 };
    let mask: Vec<i32> = lanes(func, mask).iter().map(renumber).collect();
    func.shuffle_mask_operand(&mask)
}

/// Splits the mask into runs that each read one of `pieces` whole and in order. Unless `strict`,
/// a run may have undefined lanes.
fn whole_pieces(func: &Function, shuffle: Inst, pieces: &[VReg], strict: bool) -> Option<Parts> {
    let (mask, ty) = (lanes(func, func.operand(shuffle, 3)), func.ty(pieces[0]));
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

pub fn shuffled_sources(func: &Function, shuffle: Inst) -> Option<Parts> {
    whole_pieces(func, shuffle, &[func.vreg(shuffle, 1), func.vreg(shuffle, 2)], false)
        .filter(|parts| parts.regs.len() > 1)
}

pub fn shuffled_concat_parts(cx: &Context<'_>, shuffle: Inst) -> Option<Parts> {
    let concats = cx.func.inputs(shuffle).filter_map(|source| cx.func.def(source));
    let pieces: Vec<VReg> = concats.flat_map(|concat| cx.func.inputs(concat)).collect();
    whole_pieces(cx.func, shuffle, &pieces, true).filter(|parts| {
        !parts.regs.contains(&None)
            || cx.legality().is_legal_or_before_legalizer(op::G_IMPLICIT_DEF, &[parts.ty])
    })
}

pub fn shuffle_by_lanes(b: &mut MachineIRBuilder<'_>) {
    let (root, result) = (b.root, b.func.vreg(b.root, 0));
    let element = b.func.ty(result).element();
    let sources = [1, 2].map(|index| b.unmerge(element, b.func.vreg(root, index))).concat();
    let mask = lanes(b.func, b.func.operand(root, 3)).to_vec();
    let lane = |lane: i32| sources.get(lane as usize).copied().unwrap_or_else(|| b.undef(element));
    let picked: Vec<VReg> = mask.into_iter().map(lane).collect();
    b.merge(result, &picked);
    b.erase_root();
}
