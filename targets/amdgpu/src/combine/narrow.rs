//! The Rust side of narrow.rules.

use rllc_amdgpu_facts::feature;
use rllc_mir::{Constraint, Inst, Int, Opcode, Type, VReg, op};
use rllc_passes::{Context, Dest, operands};

/// With error correction, a load writes the whole register.
pub fn loads_keep_other_half(cx: &Context<'_>) -> bool {
    cx.subtarget.has(feature::GFX9_INSTS) && !cx.subtarget.has(feature::SRAMECC)
}

/// The load stays if it has other users, so it must be one that may be repeated.
pub fn can_load_at_root(cx: &Context<'_>, load: Inst) -> bool {
    cx.can_repeat_at(load, cx.root)
}

pub fn change_load(cx: &mut Context<'_>, load: Inst, opcode: Opcode) {
    cx.set_opcode(load, opcode);
    let result = cx.vreg(cx.root, 0);
    cx.set_reg(load, 0, result);
    cx.erase_root();
}

pub fn masked_in_bank(cx: &mut Context<'_>, narrow: VReg, wide: Type) -> VReg {
    let dest = Dest::New(wide, cx.bank(narrow).map_or(Constraint::None, Constraint::Bank));
    let extended = cx.build(op::G_ANYEXT, dest, operands![narrow]);
    let mask = cx.int_constant(dest, &Int::low_bits(wide.bits(), cx.ty(narrow).bits()));
    cx.build(op::G_AND, dest, operands![extended, mask])
}
