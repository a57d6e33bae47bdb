//! Moving a freeze from an instruction's result to its input.

use rllc_mir::{InstFlags, VReg, op};

use crate::{Context, operands};

/// The index of the one operand that may be undefined or poison, if there is one.
pub struct Thaw(Option<usize>);

/// Fails unless freezing at most one input, and dropping flags, makes `reg` well defined.
pub fn doubtful_input(cx: &Context<'_>, reg: VReg) -> Option<Thaw> {
    let inst = cx.def(reg)?;
    if cx.is_phi(inst) || cx.can_create_undef_or_poison(inst, false) {
        return None;
    }
    let mut doubtful = None;
    for (index, operand) in cx.operands(inst).iter().enumerate().skip(cx.def_count(inst)) {
        if !cx.is_never_undef_or_poison(operand.as_vreg()?) && doubtful.replace(index).is_some() {
            return None;
        }
    }
    Some(Thaw(doubtful))
}

pub fn freeze_input(cx: &mut Context<'_>, reg: VReg, &Thaw(index): &Thaw) {
    let Some(inst) = cx.def(reg) else { return };
    let flags = cx.flags(inst) - InstFlags::POISON;
    cx.set_flags(inst, flags);
    if let Some(index) = index {
        let input = cx.vreg(inst, index);
        cx.build_before(inst);
        let frozen = cx.build(op::G_FREEZE, cx.ty(input), operands![input]);
        cx.set_reg(inst, index, frozen);
        cx.build_before(cx.root);
    }
}
