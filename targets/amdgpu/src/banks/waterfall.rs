//! Getting a value from VGPRs into the SGPRs that an instruction needs.
//!
//! If lanes may differ, the instruction goes into a *waterfall loop*. Each iteration takes the
//! value of the first active lane, runs the instruction for all lanes that share that value, and
//! switches them off.

use rllc_amdgpu_facts::bank::{SGPR, VCC, VGPR};
use rllc_amdgpu_facts::{class, intrinsic, op};
use rllc_mir::{
    Constraint, Function, Inst, InstFlags, Operand, Position, Predicate, RegFlags, RegOperand,
    Type, VReg,
};
use rllc_passes::legalizer::shorthand::{binary, compare};
use rllc_passes::legalizer::{Outcome, require};
use rllc_passes::{Dest, MachineIRBuilder, operands};
use smallvec::SmallVec;

use super::{is_on, moved_to, on, on_bank, replace_input, unmerge_on};
use crate::function_info::FunctionInfo;
use crate::lane_masks::Wave;

/// The registers that a loop goes through the values of.
pub type Values = SmallVec<[VReg; 2]>;

/// How the two bank selectors' loops differ.
#[derive(Clone, Copy)]
pub struct Style {
    /// Gives the first active lane's value.
    pub read: fn(&mut MachineIRBuilder<'_>, VReg) -> VReg,
    /// Whether a PHI carries the mask of one iteration to the next. Nothing reads it.
    pub has_phi: bool,
}

/// Reads lanes with selected instructions.
pub const SELECTED: Style = Style { read: read_first_lane, has_phi: true };

pub fn note_if_varying(func: &Function, values: &mut Values, value: VReg) {
    if !is_on(func, value, SGPR) && !values.contains(&value) {
        values.push(value);
    }
}

/// Runs the root with each of `values` in SGPRs.
pub fn around_root(b: &mut MachineIRBuilder<'_>, values: &[VReg], style: Style) -> Outcome {
    let range = match b.func.opcode(b.root) {
        _ if values.is_empty() => return Ok(()),
        op::G_SI_CALL => gather_call_sequence(b.func, b.root),
        _ => [b.root; 2],
    };
    for_each_value(b, range, values, style)
}

/// Whether `value` is a whole number of registers.
pub fn is_readable(func: &Function, value: VReg) -> bool {
    func.ty(value).bits().is_multiple_of(32)
}

/// The first active lane's `value`, in SGPRs.
#[doc(alias = "buildReadFirstLane")]
pub fn read_first_lane(b: &mut MachineIRBuilder<'_>, value: VReg) -> VReg {
    if is_on(b.func, value, SGPR) {
        return value;
    }
    let (ty, value) = (b.func.ty(value), moved_to(b, VGPR, value));
    let words = unmerge_on(b, VGPR, Type::S32, value);
    let read = |&word: &VReg| {
        b.func.constrain(word, class::VGPR_32);
        let scalar = Dest::New(b.func.ty(word), Constraint::Class(class::SReg_32_XM0));
        b.build(op::V_READFIRSTLANE_B32, scalar, operands![word])
    };
    match words.iter().map(read).collect::<Vec<_>>()[..] {
        [only] => only,
        ref words => b.merge(on(SGPR, ty), words),
    }
}

/// Runs the instructions from `first` to `last` with each of `values` in SGPRs. Leaves the builder
/// just after them.
#[doc(alias = "executeInWaterfallLoop")]
pub fn for_each_value(
    b: &mut MachineIRBuilder<'_>,
    [first, last]: [Inst; 2],
    values: &[VReg],
    style: Style,
) -> Outcome {
    require(values.iter().all(|&value| is_readable(b.func, value)))?;
    let wave = Wave::of(b.func);
    let [saved, initial, previous, active] = [(); 4].map(|()| b.func.new_vreg_of_class(wave.mask));
    let before = b.func.block_of(first);
    let header = b.func.add_block_after(before);
    let body = b.func.add_block_after(header);
    let restore = b.func.add_block_after(body);
    let rest = b.func.add_block_after(restore);
    b.func.move_tail(b.func.after(last), rest);
    b.func.move_tail(Position::Before(first), body);
    for (from, to) in
        [(before, header), (header, body), (body, restore), (body, header), (restore, rest)]
    {
        b.func.add_successor(from, to);
    }

    b.position = Position::End(before);
    b.build(op::IMPLICIT_DEF, initial, &[]);
    b.position = Position::End(header);
    if style.has_phi {
        b.build(op::PHI, previous, operands![initial, before, active, body]);
    }
    let mut agrees = None;
    for &value in values {
        let lanes = b.at(Position::End(before), |b| moved_to(b, VGPR, value));
        let current = (style.read)(b, lanes);
        agrees = compare_parts(b, current, lanes, agrees);
        for inst in b.func.insts(body).collect::<SmallVec<[_; 8]>>() {
            replace_input(b.func, inst, value, current);
        }
    }
    let ballot = Dest::New(Type::scalar(wave.lanes), Constraint::Class(wave.mask));
    let inputs: Vec<Operand> =
        [intrinsic::amdgcn_ballot.into()].into_iter().chain(agrees.map(Operand::from)).collect();
    let ballot = b.build(op::G_INTRINSIC_CONVERGENT, ballot, &inputs);
    b.build(wave.and_save_exec, active, operands![RegOperand::new(ballot, RegFlags::KILL)]);
    b.func.header.preferred_registers.push((active, ballot.into()));

    let (exec, none) = (&[wave.exec.into()], InstFlags::empty());
    b.position = Position::End(body);
    b.build_raw(wave.xor_terminator, exec, operands![wave.exec, active], none);
    b.build_raw(op::SI_WATERFALL_LOOP, &[], operands![header], none);
    b.position = Position::End(before);
    b.build(wave.mov, saved, operands![wave.exec]);
    b.position = Position::End(restore);
    b.build_raw(wave.mov_terminator, exec, operands![saved], none);
    b.position = b.func.block_start(rest);
    Ok(())
}

/// The lanes of `so_far` in which `lanes` holds `current`.
fn compare_parts(
    b: &mut MachineIRBuilder<'_>,
    current: VReg,
    lanes: VReg,
    so_far: Option<VReg>,
) -> Option<VReg> {
    let part = if b.func.ty(lanes).bits().is_multiple_of(64) { Type::S64 } else { Type::S32 };
    let lanes = unmerge_on(b, VGPR, part, lanes);
    let current = unmerge_on(b, SGPR, part, current);
    on_bank(b, VCC, |b| {
        current.into_iter().zip(lanes).fold(so_far, |so_far, (current, lanes)| {
            let equal = compare(b, Predicate::Eq, current, lanes);
            Some(so_far.map_or(equal, |so_far| binary(b, op::G_AND, so_far, equal)))
        })
    })
}

/// Gathers around `call` the copies of its arguments and results, since physical registers are
/// not live across blocks. Returns the first and the last of the sequence.
fn gather_call_sequence(func: &mut Function, call: Inst) -> [Inst; 2] {
    let touches = |func: &Function, operand: Operand, is_def: bool| {
        let physical = |operand: Operand| operand.as_reg()?.as_physical();
        let operands = func.operands(call).iter().filter(|each| each.is_def() == is_def);
        let mut registers = operands.filter_map(|&each| physical(each));
        physical(operand)
            .is_some_and(|reg| registers.any(|it| func.facts().registers_overlap(it, reg)))
    };
    let stack = Some(FunctionInfo::of(func).scratch_resource().into());
    let is_copy = |func: &Function, inst| func.opcode(inst) == op::COPY;

    let before = func.insts_before(call).take_while(|&it| func.opcode(it) != op::ADJCALLSTACKUP);
    let (arguments, others): (Vec<Inst>, Vec<Inst>) = before.partition(|&inst| {
        is_copy(func, inst)
            && (touches(func, func.operand(inst, 0), false)
                || func.operand(inst, 1).as_reg() == stack)
    });
    let first = arguments.last().copied().unwrap_or(call);
    for inst in others.into_iter().rev() {
        if func.precedes(first, inst) {
            func.move_to(inst, Position::Before(first));
        }
    }

    let after = func.insts_after(call).take_while(|&it| func.opcode(it) != op::ADJCALLSTACKDOWN);
    let (results, others): (Vec<Inst>, Vec<Inst>) =
        after.partition(|&inst| is_copy(func, inst) && touches(func, func.operand(inst, 1), true));
    let last = results.last().copied().unwrap_or(call);
    for inst in others.into_iter().rev() {
        if func.precedes(inst, last) {
            func.move_to(inst, func.after(last));
        }
    }
    [first, last]
}
