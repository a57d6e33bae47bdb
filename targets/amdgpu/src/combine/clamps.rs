//! The Rust side of clamps.rules.

use rllc_amdgpu_facts::bank;
use rllc_mir::{Constraint, VReg, op};
use rllc_passes::{Context, Dest, operands};

use crate::mode;

/// How many users of a register are searched for a copy to share.
const USERS_SEARCHED: usize = 64;

pub fn ieee_mode(cx: &Context<'_>) -> bool {
    mode::is_ieee(cx)
}

pub fn clamps_nan_to_zero(cx: &Context<'_>) -> bool {
    mode::clamps_nan_to_zero(cx)
}

pub fn never_signaling_nan(cx: &Context<'_>, reg: VReg) -> bool {
    cx.is_never_signaling_nan(reg)
}

pub fn constant_source(cx: &Context<'_>, reg: VReg) -> Option<VReg> {
    let (value, source) = cx.trace_constant(reg, false, true)?;
    Some(if cx.direct_bits(source) == Some(value) { source } else { reg })
}

pub fn in_vector_bank(cx: &mut Context<'_>, reg: VReg) -> VReg {
    let is_in_bank = |reg| cx.bank(reg) == Some(bank::VGPR);
    let copies = cx.users(reg).take(USERS_SEARCHED).filter(|&user| cx.opcode(user) == op::COPY);
    let at_hand = copies.filter(|&copy| cx.dominates(copy, cx.root)).flat_map(|c| cx.results(c));
    let found = std::iter::once(reg)
        .chain(at_hand)
        .find(|&each| is_in_bank(each) && cx.ty(each) == cx.ty(reg));
    found.unwrap_or_else(|| {
        cx.build(op::COPY, Dest::New(cx.ty(reg), Constraint::Bank(bank::VGPR)), operands![reg])
    })
}
