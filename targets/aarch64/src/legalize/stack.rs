//! Variadic arguments, dynamic allocation, and a cast that goes through the stack.

use rllc_aarch64_facts::{class, op as aarch64};
use rllc_mir::{InstFlags, Type, VReg, op};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::families::stack::{Place, allocation_address, copy_argument_list};
use rllc_passes::legalizer::{Outcome, apply, immediate, registers, replaced, require};
use rllc_passes::{Context, operands};

use crate::legality::P0;

/// The size and alignment of a stack slot for an argument.
const SLOT_BYTES: u32 = 8;

fn advance(cx: &mut Context<'_>, pointer: VReg, bytes: u32) -> VReg {
    let bytes = cx.constant(Type::S64, bytes.into());
    cx.build(op::G_PTR_ADD, P0, operands![pointer, bytes])
}

/// For a `va_list` that is a plain pointer. Front ends expand `va_arg` for the other kind.
pub fn next_argument(cx: &mut Context<'_>) -> Outcome {
    let ([result, list], alignment) = (registers(cx), immediate(cx, 2)?.max(SLOT_BYTES));
    require(alignment.is_power_of_two())?;
    let cursor = Place::unknown(list, SLOT_BYTES.into());
    let mut next = cursor.load(cx, P0);
    if alignment > SLOT_BYTES {
        let beyond = advance(cx, next, alignment - 1);
        let mask = cx.constant(Type::S64, -i64::from(alignment));
        next = cx.build(op::G_PTRMASK, P0, operands![beyond, mask]);
    }
    Place::unknown(next, alignment.into()).load(cx, result);
    let rest = advance(cx, next, cx.ty(result).bytes().next_multiple_of(SLOT_BYTES));
    cursor.store(cx, rest);
    replaced(cx)
}

pub fn copy_arguments(cx: &mut Context<'_>) -> Outcome {
    let is_pointer = cx.subtarget.triple.is_darwin() || cx.subtarget.triple.is_windows();
    // The standard `va_list` is three pointers and two offsets.
    copy_argument_list(cx, |pointer| {
        Type::scalar(if is_pointer { pointer.bits() } else { 3 * pointer.bits() + 64 })
    })
}

/// With inline stack probes, the stack pointer moves a page at a time.
pub fn allocate(cx: &mut Context<'_>) -> Outcome {
    if cx.header.ir.attributes.get("probe-stack") != Some("inline-asm") {
        return apply(cx, Action::Lower);
    }
    let ([result], bottom) = (registers(cx), allocation_address(cx)?);
    cx.constrain(bottom, class::GPR64common);
    cx.copy(result, bottom);
    cx.build_raw(aarch64::PROBED_STACKALLOC_DYN, &[], operands![bottom], InstFlags::empty());
    replaced(cx)
}

/// A store packs the lanes of a mask into bits.
pub fn cast_through_memory(cx: &mut Context<'_>) -> Outcome {
    let [result, mask] = registers(cx);
    let slot = Place::temporary(cx, cx.ty(mask));
    slot.store(cx, mask);
    slot.load(cx, result);
    replaced(cx)
}
