//! The instructions around a call: frame markers, and copies to and from physical registers.

use rllc_mir::{Inst, InstFlags, Operand, VReg, op};

use super::{CallValue, LibraryCall, Location};
use crate::legalizer::{Outcome, hooks, pieces, require};
use crate::{Context, operands};

/// Builds the call. The root stays; a return that a tail call stands for is erased.
pub fn call_library(cx: &mut Context<'_>, call: &LibraryCall<'_>) -> Outcome {
    let convention = hooks(cx).calling_convention();
    require(convention.has_function(cx, call.name))?;
    let arguments = convention.assign(cx, call.arguments)?;
    let results = convention.assign(cx, call.result.as_slice())?;
    let is_tail_call = call.may_be_tail_call
        && super::tail::is_in_tail_position(cx, call)
        && convention.allows_tail_call(cx);
    let [open_frame, close_frame] = convention.frame_opcodes();

    if !is_tail_call {
        cx.build_raw(open_frame, &[], operands![0, 0], InstFlags::empty());
    }
    let (opcode, mut operands) = convention.call_instruction(cx, call, is_tail_call);
    for (&value, location) in call.arguments.iter().zip(&arguments) {
        pass_argument(cx, value, location);
        operands.extend(location.registers.iter().map(|&reg| Operand::implicit_use(reg)));
    }
    if is_tail_call {
        cx.build_raw(opcode, &[], &operands, InstFlags::empty());
        let rest: Vec<Inst> = cx.insts_after(cx.root).collect();
        rest.into_iter().for_each(|inst| cx.erase(inst));
        return Ok(());
    }
    let result_registers = results.iter().flat_map(|location| location.registers);
    operands.extend(result_registers.map(|&reg| Operand::implicit_def(reg)));
    cx.build_raw(opcode, &[], &operands, InstFlags::empty());
    cx.build_raw(close_frame, &[], operands![0, 0], InstFlags::empty());
    for (value, location) in call.result.iter().zip(&results) {
        receive_result(cx, value.reg, location);
    }
    Ok(())
}

fn pass_argument(cx: &mut Context<'_>, value: CallValue, location: &Location) {
    let parts = if cx.ty(value.reg).bits() < location.ty.bits() {
        vec![cx.build(value.extension, location.ty, operands![value.reg])]
    } else {
        pieces::split_evenly(cx, value.reg, location.ty)
    };
    for (&register, part) in location.registers.iter().zip(parts) {
        cx.copy(register, part);
    }
}

fn receive_result(cx: &mut Context<'_>, result: VReg, location: &Location) {
    if cx.ty(result).bits() == location.ty.bits() {
        cx.copy(result, location.registers[0]);
        return;
    }
    let receive = |&register| cx.build(op::COPY, location.ty, &[Operand::read(register)]);
    let parts: Vec<VReg> = location.registers.iter().map(receive).collect();
    match parts[..] {
        [only] => cx.build(op::G_TRUNC, result, operands![only]),
        _ => cx.merge(result, &parts),
    };
}
