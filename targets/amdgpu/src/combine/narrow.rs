//! The Rust side of narrow.rules.

use rllc_amdgpu_facts::feature;
use rllc_mir::{Constraint, Function, Inst, Int, Opcode, Type, VReg, op};
use rllc_passes::analysis::can_repeat_at;
use rllc_passes::{Context, Dest, MachineIRBuilder, operands};

/// With SRAM ECC, a D16 load writes the whole register.
pub fn loads_keep_other_half(func: &Function) -> bool {
    func.subtarget.has(feature::GFX9_INSTS) && !func.subtarget.has(feature::SRAMECC)
}

/// The load stays if it has other users, so it must be one that may be repeated.
pub fn can_load_at_root(cx: &Context<'_>, load: Inst) -> bool {
    can_repeat_at(cx.func, load, cx.root)
}

pub fn change_load(b: &mut MachineIRBuilder<'_>, load: Inst, opcode: Opcode) {
    b.func.set_opcode(load, opcode);
    let result = b.func.vreg(b.root, 0);
    b.func.set_reg(load, 0, result);
    b.erase_root();
}

pub fn masked_in_bank(b: &mut MachineIRBuilder<'_>, narrow: VReg, wide: Type) -> VReg {
    let dest = Dest::New(wide, b.func.bank(narrow).map_or(Constraint::None, Constraint::Bank));
    let extended = b.build(op::G_ANYEXT, dest, operands![narrow]);
    let mask = b.int_constant(dest, &Int::low_bits(wide.bits(), b.func.ty(narrow).bits()));
    b.build(op::G_AND, dest, operands![extended, mask])
}
