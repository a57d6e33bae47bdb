//! The Rust side of clamps.rules.

use rllc_amdgpu_facts::bank;
use rllc_mir::{Constraint, Function, VReg, op};
use rllc_passes::analysis::{direct_bits, dominates, trace_constant};
use rllc_passes::{Context, Dest, MachineIRBuilder, operands};

use crate::mode;

/// How many users of a register are searched for a copy to share.
const USERS_SEARCHED: usize = 64;

pub fn ieee_mode(func: &Function) -> bool {
    mode::is_ieee(func)
}

pub fn clamps_nan_to_zero(func: &Function) -> bool {
    mode::clamps_nan_to_zero(func)
}

pub fn never_signaling_nan(cx: &Context<'_>, reg: VReg) -> bool {
    cx.values().is_never_signaling_nan(reg)
}

pub fn constant_source(func: &Function, reg: VReg) -> Option<VReg> {
    let (value, source) = trace_constant(func, reg, false, true)?;
    Some(if direct_bits(func, source) == Some(value) { source } else { reg })
}

pub fn in_vector_bank(b: &mut MachineIRBuilder<'_>, reg: VReg) -> VReg {
    let is_in_bank = |reg| b.func.bank(reg) == Some(bank::VGPR);
    let copies =
        b.func.users(reg).take(USERS_SEARCHED).filter(|&user| b.func.opcode(user) == op::COPY);
    let at_hand = copies
        .filter(|&copy| dominates(&b.context(), copy, b.root))
        .flat_map(|c| b.func.results(c));
    let found = std::iter::once(reg)
        .chain(at_hand)
        .find(|&each| is_in_bank(each) && b.func.ty(each) == b.func.ty(reg));
    found.unwrap_or_else(|| {
        b.build(op::COPY, Dest::New(b.func.ty(reg), Constraint::Bank(bank::VGPR)), operands![reg])
    })
}
