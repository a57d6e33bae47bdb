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
    pass_arguments(cx, call.arguments, &arguments, convention.extends_at_copy());
    let argument_registers = arguments.iter().flat_map(|location| location.registers);
    operands.extend(argument_registers.map(|&reg| Operand::implicit_use(reg)));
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

/// The copies come last, so that no physical register is live for longer than it must be.
fn pass_arguments(
    cx: &mut Context<'_>,
    values: &[CallValue],
    locations: &[Location],
    extends_at_copy: bool,
) {
    let is_narrow = |cx: &Context<'_>, reg, ty: Type| cx.ty(reg).bits() < ty.bits();
    let mut copies = Vec::new();
    for (value, location) in values.iter().zip(locations) {
        let parts = if !is_narrow(cx, value.reg, location.ty) {
            pieces::split_evenly(cx, value.reg, location.ty)
        } else if extends_at_copy {
            vec![value.reg]
        } else {
            let extended = cx.new_vreg(location.ty);
            vec![cx.build(value.extension, extended, operands![value.reg])]
        };
        copies.extend(
            location.registers.iter().zip(parts).map(|pair| (pair, value.extension, location.ty)),
        );
    }
    for ((&register, mut part), extension, ty) in copies {
        if is_narrow(cx, part, ty) {
            part = cx.build(extension, ty, operands![part]);
        }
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
