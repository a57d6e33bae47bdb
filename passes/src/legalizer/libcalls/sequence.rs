//! The call sequence: call-frame pseudos, and copies to and from physical registers.

use rllc_mir::frame::FrameFlags;
use rllc_mir::{Function, Inst, InstFlags, Operand, Type, VReg, op};

use super::{CallValue, Libcall, Location};
use crate::legalizer::{Outcome, Unable, hooks, pieces};
use crate::{MachineIRBuilder, operands};

/// Builds the call. The root is left to the caller; after a tail call, the return is erased.
#[doc(alias = "createLibcall")]
pub fn create_libcall(b: &mut MachineIRBuilder<'_>, call: &Libcall<'_>) -> Outcome {
    let convention = hooks(b.pass).calling_convention().ok_or(Unable)?;
    let call = &Libcall { name: convention.function_name(&b.context(), call.name)?, ..*call };
    let arguments = convention.assign(&b.context(), call.arguments)?;
    let results = convention.assign(&b.context(), call.result.as_slice())?;
    let is_tail_call = call.may_be_tail_call
        && super::tail::is_in_tail_position(&b.context(), call)
        && convention.allows_tail_call(b.func);
    let (open_frame, close_frame) = b.pass.backend.target().call_frame_opcodes();

    if !is_tail_call {
        b.build_raw(open_frame, &[], operands![0, 0], InstFlags::empty());
    }
    let (opcode, mut operands) = convention.call_instruction(b, call, is_tail_call);
    pass_arguments(b, call.arguments, &arguments, convention.extends_at_copy());
    let argument_registers = arguments.iter().flat_map(|location| location.registers);
    operands.extend(argument_registers.map(|&reg| Operand::implicit_use(reg)));
    if is_tail_call {
        b.build_raw(opcode, &[], &operands, InstFlags::empty());
        let rest: Vec<Inst> = b.func.insts_after(b.root).collect();
        rest.into_iter().for_each(|inst| b.func.erase(inst));
        b.func.frame.flags |= FrameFlags::HAS_TAIL_CALL;
        return Ok(());
    }
    let result_registers = results.iter().flat_map(|location| location.registers);
    operands.extend(result_registers.map(|&reg| Operand::implicit_def(reg)));
    b.build_raw(opcode, &[], &operands, InstFlags::empty());
    b.build_raw(close_frame, &[], operands![0, 0], InstFlags::empty());
    for (value, location) in call.result.iter().zip(&results) {
        receive_result(b, value.reg, location);
    }
    Ok(())
}

/// The copies come last, so that no physical register is live for longer than it must be.
fn pass_arguments(
    b: &mut MachineIRBuilder<'_>,
    values: &[CallValue],
    locations: &[Location],
    extends_at_copy: bool,
) {
    let is_narrow = |func: &Function, reg, ty: Type| func.ty(reg).bits() < ty.bits();
    let mut copies = Vec::new();
    for (value, location) in values.iter().zip(locations) {
        let parts = if !is_narrow(b.func, value.reg, location.ty) {
            pieces::split_evenly(b, value.reg, location.ty)
        } else if extends_at_copy {
            vec![value.reg]
        } else {
            let extended = b.func.new_vreg(location.ty);
            vec![b.build(value.extension, extended, operands![value.reg])]
        };
        copies.extend(
            location.registers.iter().zip(parts).map(|pair| (pair, value.extension, location.ty)),
        );
    }
    for ((&register, mut part), extension, ty) in copies {
        if is_narrow(b.func, part, ty) {
            part = b.build(extension, ty, operands![part]);
        }
        b.copy(register, part);
    }
}

fn receive_result(b: &mut MachineIRBuilder<'_>, result: VReg, location: &Location) {
    if b.func.ty(result).bits() == location.ty.bits() {
        b.copy(result, location.registers[0]);
        return;
    }
    let receive = |&register| b.build(op::COPY, location.ty, &[Operand::read(register)]);
    let parts: Vec<VReg> = location.registers.iter().map(receive).collect();
    match parts[..] {
        [only] => b.build(op::G_TRUNC, result, operands![only]),
        _ => b.merge(result, &parts),
    };
}
