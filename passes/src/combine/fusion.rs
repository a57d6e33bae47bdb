//! The Rust side of fusion.rules.

use rllc_mir::{Opcode, Type, VReg, op};

use crate::Context;

pub fn fuses_to(cx: &Context<'_>, opcode: Opcode, ty: Type) -> bool {
    let costs = cx.pass.backend.combines();
    if !cx.is_before_legalizer() && costs.has_unfused_multiply_add(cx, ty) {
        return opcode == op::G_FMAD;
    }
    opcode == op::G_FMA
        && costs.has_fast_fused_multiply_add(cx, ty)
        && cx.is_legal_or_before_legalizer(opcode, &[ty])
}

pub fn fuses_extension(cx: &Context<'_>, opcode: Opcode, wide: Type, narrow: Type) -> bool {
    cx.pass.backend.combines().multiply_add_extends(cx, opcode, narrow, wide)
}

pub fn contracts_freely(cx: &Context<'_>) -> bool {
    cx.pass.options.float.fuse_freely
}

pub fn has_more_users(cx: &Context<'_>, reg: VReg, other: VReg) -> bool {
    // Walks no further than the shorter list.
    let mut others = cx.users(other);
    cx.users(reg).any(|_| others.next().is_none())
}
