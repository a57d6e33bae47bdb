//! What the localizer rematerializes on AArch64: addresses always, and constants if they are cheap.

use rllc_aarch64_facts::{feature, op};
use rllc_mir::{Float, Function, Inst, Int, Operand};
use rllc_passes::PassContext;
use rllc_passes::localizer::constants_and_addresses;

use crate::immediates::{is_float_immediate, is_logical_immediate, move_length};

pub(crate) fn is_worth_repeating(func: &Function, pass: &PassContext<'_>, inst: Inst) -> bool {
    let length = match (func.opcode(inst), func.operands(inst).get(1).copied()) {
        (op::ADRP | op::G_ADD_LOW | op::G_PTR_ADD, _) => return true,
        // On Mach-O the address of a thread-local variable takes a call, which must not end up
        // inside another call sequence.
        (op::G_GLOBAL_VALUE, Some(Operand::Global { name, .. })) => {
            let global = pass.module.global(func.text(name));
            let is_thread_local = global.is_some_and(|global| global.thread_local.is_some());
            return !(is_thread_local && func.subtarget.triple.is_mach_o());
        }
        (op::G_CONSTANT, Some(value)) if let Some(value) = func.int(value) => {
            integer_length(pass, &value)
        }
        (op::G_FCONSTANT, Some(value))
            if let Some(value) = func.float(value)
                && matches!(value.format.bits(), 32 | 64)
                && !is_cheap_float(func, value) =>
        {
            integer_length(pass, &value.to_bits()) + 1
        }
        _ => return constants_and_addresses(func, pass, inst),
    };
    // A spill and a reload take two instructions.
    let has_at_most = |users| func.users(func.vreg(inst, 0)).nth(users).is_none();
    length <= 1 || has_at_most(if length == 2 { 2 } else { 1 })
}

/// llc's estimate of the instructions that build `value`, word by word. Zero and the masks that
/// logical instructions can hold are free.
fn integer_length(pass: &PassContext<'_>, value: &Int) -> u32 {
    // Under `-run-pass` llc has no cost model of the target.
    if !pass.options.is_pipeline {
        return 1;
    }
    let words = value.width().div_ceil(64);
    let extended = value.sext(64 * words);
    let lengths = (0..words).map(|index| {
        match extended.extract(64 * index, 64).to_i64().unwrap_or_default() {
            0 => 0,
            word if is_logical_immediate(word as u64, 64) => 0,
            word => move_length(word.max(!word) as u64, 64),
        }
    });
    lengths.sum::<u32>().max(1)
}

fn is_cheap_float(func: &Function, value: Float) -> bool {
    let limit = match func.subtarget.has(feature::FUSE_LITERALS) {
        _ if func.header.ir.optimizes_for_size() => 1,
        true => 4,
        false => 2,
    };
    is_float_immediate(value) || move_length(value.bits as u64, value.format.bits()) <= limit
}
