//! Putting a vector together from any number of lanes, and taking it apart.

use rllc_aarch64_facts::{bank, class, op};
use rllc_mir::{Function, Inst, Opcode, Operand, SubReg, VReg};
use rllc_passes::analysis::def_through_copies_if;
use rllc_passes::select::emit;
use rllc_passes::{Dest, MachineIRBuilder};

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
fn into_quad(b: &mut MachineIRBuilder<'_>, dest: Dest, value: VReg) -> VReg {
    let Some(part) = low_part(bank::FPR, b.func.register_bits(value)) else { return value };
    let undefined = b.build(op::IMPLICIT_DEF, class::FPR128, &[]);
    b.build(op::INSERT_SUBREG, dest, &[undefined.into(), value.into(), part.into()])
}

pub fn as_quad(b: &mut MachineIRBuilder<'_>, value: VReg) -> VReg {
    into_quad(b, class::FPR128.into(), value)
}

/// Whether `whole` fits a vector register, and `lane` is a size that instructions can move.
pub fn has_movable_lanes(func: &Function, whole: VReg, lane: VReg) -> bool {
    let (whole, lane) = (func.ty(whole), func.ty(lane));
    matches!(whole.bits(), 16 | 32 | 64 | 128)
        && !whole.is_scalable()
        && lane_moves(lane.bits()).is_some()
}

fn is_undefined(func: &Function, lane: VReg) -> bool {
    def_through_copies_if(func, lane, op::G_IMPLICIT_DEF).is_some()
}

pub fn defines_only_first_lane(func: &Function, build: Inst) -> bool {
    func.inputs(build).skip(1).all(|lane| is_undefined(func, lane))
}

/// Defines `result` as the low bits of `source`.
pub(super) fn copy_low_part(b: &mut MachineIRBuilder<'_>, result: VReg, source: VReg) {
    if let (Some(part), Some(class)) =
        (low_part(bank::FPR, b.func.register_bits(result)), natural_class(b.func, result))
    {
        b.build(op::COPY, result, &[Operand::read_part(source, part)]);
        b.func.constrain(result, class);
    }
}

pub fn assemble_lanes(b: &mut MachineIRBuilder<'_>) {
    let result = b.func.vreg(b.root, 0);
    let first = b.func.vreg(b.root, 1);
    let Some(moves) = lane_moves(b.func.ty(first).bits()) else { return };
    let others = (0..).zip(b.func.inputs(b.root)).skip(1);
    let others: Vec<(i64, VReg)> =
        others.filter(|&(_, lane)| !is_undefined(b.func, lane)).collect();
    let is_quad = b.func.ty(result).bits() == 128;
    let dest = |is_last| if is_last && is_quad { result.into() } else { class::FPR128.into() };

    let mut vector = into_quad(b, dest(others.is_empty()), first);
    for (position, &(index, lane)) in others.iter().enumerate() {
        let dests = [dest(position + 1 == others.len())];
        let insert = if b.func.bank(lane) == Some(bank::FPR) {
            let source = as_quad(b, lane);
            emit(
                b,
                moves.from_lane,
                &dests,
                &[vector.into(), index.into(), source.into(), 0.into()],
            )
        } else {
            emit(b, moves.from_general, &dests, &[vector.into(), index.into(), lane.into()])
        };
        vector = b.func.vreg(insert, 0);
    }
    if is_quad {
        b.func.constrain(result, class::FPR128);
    } else {
        copy_low_part(b, result, vector);
    }
    b.erase_root();
}

pub fn copy_out_lanes(b: &mut MachineIRBuilder<'_>, source: VReg) {
    let results: Vec<VReg> = b.func.results(b.root).collect();
    let Some(moves) = lane_moves(b.func.ty(results[0]).bits()) else { return };
    // To match llc's order: for scalar results, all widened copies of the source come before the
    // lane moves.
    let is_scalar = b.func.ty(results[0]).is_scalar();
    let widened: Vec<VReg> =
        results[1..].iter().filter(|_| is_scalar).map(|_| as_quad(b, source)).collect();
    let first = Operand::read_part(widened.first().copied().unwrap_or(source), moves.part);
    b.build(op::COPY, results[0], &[first]);
    for (index, &result) in results.iter().enumerate().skip(1) {
        let quad = widened.get(index - 1).copied().unwrap_or_else(|| as_quad(b, source));
        emit(b, moves.to_scalar, &[result.into()], &[quad.into(), (index as i64).into()]);
    }
    if let Some(class) = natural_class(b.func, results[0]) {
        b.func.constrain(results[0], class);
    }
    b.erase_root();
}
