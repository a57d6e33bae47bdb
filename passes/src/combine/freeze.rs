//! Moving a freeze from an instruction's result to its input.

use rllc_mir::{Function, InstFlags, VReg, op};

use crate::analysis::{can_create_undef_or_poison, is_never_undef_or_poison};
use crate::{MachineIRBuilder, operands};

/// The index of the one operand that may be undefined or poison, if there is one.
pub struct FreezeSite(Option<usize>);

/// Fails unless freezing at most one input, and dropping flags, makes `reg` well defined.
pub fn maybe_poison_input(func: &Function, reg: VReg) -> Option<FreezeSite> {
    let inst = func.def(reg)?;
    if func.is_phi(inst) || can_create_undef_or_poison(func, inst, false) {
        return None;
    }
    let mut doubtful = None;
    for (index, operand) in func.operands(inst).iter().enumerate().skip(func.def_count(inst)) {
        if !is_never_undef_or_poison(func, operand.as_vreg()?) && doubtful.replace(index).is_some()
        {
            return None;
        }
    }
    Some(FreezeSite(doubtful))
}

pub fn freeze_input(b: &mut MachineIRBuilder<'_>, reg: VReg, &FreezeSite(index): &FreezeSite) {
    let Some(inst) = b.func.def(reg) else { return };
    let flags = b.func.flags(inst) - InstFlags::POISON;
    b.func.set_flags(inst, flags);
    if let Some(index) = index {
        let input = b.func.vreg(inst, index);
        b.build_before(inst);
        let frozen = b.build(op::G_FREEZE, b.func.ty(input), operands![input]);
        b.func.set_reg(inst, index, frozen);
        b.build_before(b.root);
    }
}
