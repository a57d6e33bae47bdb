//! Variadic arguments, dynamic allocation, and a cast that goes through the stack.

use rllc_aarch64_facts::{class, op as aarch64};
use rllc_mir::{InstFlags, Type, VReg, op};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::families::stack::{Place, dyn_stackalloc_address, lower_vacopy};
use rllc_passes::legalizer::{Outcome, apply, immediate, registers, replaced, require};
use rllc_passes::{MachineIRBuilder, operands};

use crate::legality::P0;

/// The size and alignment of a stack slot for an argument.
const SLOT_BYTES: u32 = 8;

fn advance(b: &mut MachineIRBuilder<'_>, pointer: VReg, bytes: u32) -> VReg {
    let bytes = b.constant(Type::S64, bytes.into());
    b.build(op::G_PTR_ADD, P0, operands![pointer, bytes])
}

/// For a `va_list` that is a plain pointer. Front ends expand `va_arg` for the other kind.
pub fn lower_vaarg(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, list], alignment) =
        (registers(&b.context()), immediate(&b.context(), 2)?.max(SLOT_BYTES));
    require(alignment.is_power_of_two())?;
    let cursor = Place::unknown(list, SLOT_BYTES.into());
    let mut next = cursor.load(b, P0);
    if alignment > SLOT_BYTES {
        let beyond = advance(b, next, alignment - 1);
        let mask = b.constant(Type::S64, -i64::from(alignment));
        next = b.build(op::G_PTRMASK, P0, operands![beyond, mask]);
    }
    Place::unknown(next, alignment.into()).load(b, result);
    let rest = advance(b, next, b.func.ty(result).bytes().next_multiple_of(SLOT_BYTES));
    cursor.store(b, rest);
    replaced(b)
}

pub fn copy_va_list(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let is_pointer = b.func.subtarget.triple.is_darwin() || b.func.subtarget.triple.is_windows();
    // The standard `va_list` is three pointers and two offsets.
    lower_vacopy(b, |pointer| {
        Type::scalar(if is_pointer { pointer.bits() } else { 3 * pointer.bits() + 64 })
    })
}

/// With inline stack probes, the stack pointer moves a page at a time.
pub fn lower_dyn_stackalloc(b: &mut MachineIRBuilder<'_>) -> Outcome {
    if b.func.header.ir.attributes.get("probe-stack") != Some("inline-asm") {
        return apply(b, Action::Lower);
    }
    let ([result], bottom) = (registers(&b.context()), dyn_stackalloc_address(b)?);
    b.func.constrain(bottom, class::GPR64common);
    b.copy(result, bottom);
    b.build_raw(aarch64::PROBED_STACKALLOC_DYN, &[], operands![bottom], InstFlags::empty());
    replaced(b)
}

/// Bitcasts a vector of `s1` through a stack slot: the store packs its lanes into bits.
pub fn cast_through_memory(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, mask] = registers(&b.context());
    let slot = Place::temporary(b, b.func.ty(mask));
    slot.store(b, mask);
    slot.load(b, result);
    replaced(b)
}
