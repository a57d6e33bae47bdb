//! The Rust side of fusion.rules.

use rllc_mir::{Function, Opcode, Type, VReg, op};

use crate::Context;

pub fn fuses_to(cx: &Context<'_>, opcode: Opcode, ty: Type) -> bool {
    let costs = cx.pass.lowering;
    if !cx.is_before_legalizer() && costs.is_fmad_legal(cx.func, ty) {
        return opcode == op::G_FMAD;
    }
    opcode == op::G_FMA
        && costs.is_fma_faster_than_fmul_and_fadd(cx.func, ty)
        && cx.legality().is_legal_or_before_legalizer(opcode, &[ty])
}

pub fn fuses_extension(cx: &Context<'_>, opcode: Opcode, wide: Type, narrow: Type) -> bool {
    cx.pass.lowering.is_fpext_foldable(cx.func, opcode, narrow, wide)
}

pub fn contracts_freely(cx: &Context<'_>) -> bool {
    cx.pass.options.float.fuse_freely
}

pub fn has_more_users(func: &Function, reg: VReg, other: VReg) -> bool {
    // Walks no further than the shorter list.
    let mut others = func.users(other);
    func.users(reg).any(|_| others.next().is_none())
}
