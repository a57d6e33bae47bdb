//! The instructions around a call: frame markers, and copies to and from physical registers.

use rllc_mir::frame::FrameFlags;
use rllc_mir::{Inst, InstFlags, Operand, Type, VReg, op};

use super::{CallValue, LibraryCall, Location};
use crate::legalizer::{Outcome, hooks, pieces};
use crate::{Context, operands};

/// Builds the call. The root stays; a return that a tail call stands for is erased.
pub fn call_library(cx: &mut Context<'_>, call: &LibraryCall<'_>) -> Outcome {
    let convention = hooks(cx).calling_convention();
    let call = &LibraryCall { name: convention.function_name(cx, call.name)?, ..*call };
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
    let values = call.arguments.iter().zip(&arguments);
    let parts: Vec<VReg> = values.flat_map(|(&value, at)| fit(cx, value, at.ty)).collect();
    for (&register, part) in arguments.iter().flat_map(|location| location.registers).zip(parts) {
        cx.copy(register, part);
        operands.push(Operand::implicit_use(register));
    }
    if is_tail_call {
        cx.build_raw(opcode, &[], &operands, InstFlags::empty());
        let rest: Vec<Inst> = cx.insts_after(cx.root).collect();
        rest.into_iter().for_each(|inst| cx.erase(inst));
        cx.frame.flags |= FrameFlags::HAS_TAIL_CALL;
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

/// Extends or splits a value to registers of type `ty`.
fn fit(cx: &mut Context<'_>, value: CallValue, ty: Type) -> Vec<VReg> {
    if cx.ty(value.reg).bits() >= ty.bits() {
        return pieces::split_evenly(cx, value.reg, ty);
    }
    let extended = cx.new_vreg(ty);
    vec![cx.build(value.extension, extended, operands![value.reg])]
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
