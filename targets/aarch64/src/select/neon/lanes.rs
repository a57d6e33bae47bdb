//! Putting a vector together from any number of lanes, and taking it apart.

use rllc_aarch64_facts::{bank, class, op};
use rllc_mir::{Inst, Opcode, Operand, SubReg, VReg};
use rllc_passes::{Context, Dest};

use crate::select::registers::{low_part, natural_class};

/// The opcodes that move one lane.
struct LaneMoves {
    from_general: Opcode,
    from_lane: Opcode,
    to_scalar: Opcode,
    part: SubReg,
}

fn lane_moves(bits: u32) -> Option<LaneMoves> {
    let (from_general, from_lane, to_scalar) = match bits {
        8 => (op::INSvi8gpr, op::INSvi8lane, op::DUPi8),
        16 => (op::INSvi16gpr, op::INSvi16lane, op::DUPi16),
        32 => (op::INSvi32gpr, op::INSvi32lane, op::DUPi32),
        64 => (op::INSvi64gpr, op::INSvi64lane, op::DUPi64),
        _ => return None,
    };
    Some(LaneMoves { from_general, from_lane, to_scalar, part: low_part(bank::FPR, bits)? })
}

/// `value` at the bottom of a 128-bit register whose other bits are undefined.
fn into_quad(cx: &mut Context<'_>, dest: Dest, value: VReg) -> VReg {
    let Some(part) = low_part(bank::FPR, cx.register_bits(value)) else { return value };
    let undefined = cx.build(op::IMPLICIT_DEF, class::FPR128, &[]);
    cx.build(op::INSERT_SUBREG, dest, &[undefined.into(), value.into(), part.into()])
}

pub fn as_quad(cx: &mut Context<'_>, value: VReg) -> VReg {
    into_quad(cx, class::FPR128.into(), value)
}

/// Whether `whole` fits a vector register, and `lane` is a size that instructions can move.
pub fn has_movable_lanes(cx: &Context<'_>, whole: VReg, lane: VReg) -> bool {
    let (whole, lane) = (cx.ty(whole), cx.ty(lane));
    matches!(whole.bits(), 16 | 32 | 64 | 128)
        && !whole.is_scalable()
        && lane_moves(lane.bits()).is_some()
}

fn is_undefined(cx: &Context<'_>, lane: VReg) -> bool {
    cx.def_through_copies_if(lane, op::G_IMPLICIT_DEF).is_some()
}

pub fn defines_only_first_lane(cx: &Context<'_>, build: Inst) -> bool {
    cx.inputs(build).skip(1).all(|lane| is_undefined(cx, lane))
}

/// Defines `result` as the low bits of `source`.
pub(super) fn copy_low_part(cx: &mut Context<'_>, result: VReg, source: VReg) {
    if let (Some(part), Some(class)) =
        (low_part(bank::FPR, cx.register_bits(result)), natural_class(cx, result))
    {
        cx.build(op::COPY, result, &[Operand::read_part(source, part)]);
        cx.constrain(result, class);
    }
}

pub fn assemble_lanes(cx: &mut Context<'_>) {
    let result = cx.vreg(cx.root, 0);
    let first = cx.vreg(cx.root, 1);
    let Some(moves) = lane_moves(cx.ty(first).bits()) else { return };
    let others = (0..).zip(cx.inputs(cx.root)).skip(1);
    let others: Vec<(i64, VReg)> = others.filter(|&(_, lane)| !is_undefined(cx, lane)).collect();
    let is_quad = cx.ty(result).bits() == 128;
    let dest = |is_last| if is_last && is_quad { result.into() } else { class::FPR128.into() };

    let mut vector = into_quad(cx, dest(others.is_empty()), first);
    for (position, &(index, lane)) in others.iter().enumerate() {
        let dests = [dest(position + 1 == others.len())];
        let insert = if cx.bank(lane) == Some(bank::FPR) {
            let source = as_quad(cx, lane);
            cx.emit(
                moves.from_lane,
                &dests,
                &[vector.into(), index.into(), source.into(), 0.into()],
            )
        } else {
            cx.emit(moves.from_general, &dests, &[vector.into(), index.into(), lane.into()])
        };
        vector = cx.vreg(insert, 0);
    }
    if is_quad {
        cx.constrain(result, class::FPR128);
    } else {
        copy_low_part(cx, result, vector);
    }
    cx.erase_root();
}

pub fn copy_out_lanes(cx: &mut Context<'_>, source: VReg) {
    let results: Vec<VReg> = cx.results(cx.root).collect();
    let Some(moves) = lane_moves(cx.ty(results[0]).bits()) else { return };
    // llc widens the source ahead of all the moves only if they give scalars.
    let is_scalar = cx.ty(results[0]).is_scalar();
    let widened: Vec<VReg> =
        results[1..].iter().filter(|_| is_scalar).map(|_| as_quad(cx, source)).collect();
    let first = Operand::read_part(widened.first().copied().unwrap_or(source), moves.part);
    cx.build(op::COPY, results[0], &[first]);
    for (index, &result) in results.iter().enumerate().skip(1) {
        let quad = widened.get(index - 1).copied().unwrap_or_else(|| as_quad(cx, source));
        cx.emit(moves.to_scalar, &[result.into()], &[quad.into(), (index as i64).into()]);
    }
    if let Some(class) = natural_class(cx, results[0]) {
        cx.constrain(results[0], class);
    }
    cx.erase_root();
}
