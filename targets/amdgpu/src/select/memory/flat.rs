//! The addresses of FLAT and GLOBAL instructions: a VGPR pair, or an SGPR pair plus a VGPR (SADDR).

use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, InstFlags, Opcode, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{def_if, skip_copies};

use super::address::{Extension, Sum, base_and_offset, is_scalar, narrow_offset, offset_register};
use super::{Access, Input, is_in};
use crate::addressing::{
    CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, flat_offset_bits, is_flat_offset,
};
use crate::subtarget::{Generation, is_inline_float};

pub(super) const GLOBAL_SPACES: [u32; 3] = [GLOBAL, CONSTANT, CONSTANT_32_BIT];

pub fn flat_access(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    let is_reachable = is_in(cx.func, cx.root, &[FLAT]) || is_in(cx.func, cx.root, &GLOBAL_SPACES);
    (is_reachable && cx.func.subtarget.has(feature::FLAT_ADDRESS_SPACE))
        .then(|| flat_address(cx, address, opcode))?
}

pub fn flat_address(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    let func = cx.func;
    let has_scalar_base = func.subtarget.has(feature::FLAT_GVS_MODE);
    let uniform = has_scalar_base.then(|| with_scalar_base(cx, address, opcode, true)).flatten();
    // The base alone decides which memory is meant, so it must be in the same object.
    uniform.or_else(|| with_vector_base(func, address, opcode, FLAT, InstFlags::INBOUNDS))
}

pub fn global_access(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    let is_global = is_in(cx.func, cx.root, &GLOBAL_SPACES);
    (is_global && cx.func.subtarget.has(feature::FLAT_GLOBAL_INSTS))
        .then(|| global_address(cx, address, opcode))?
}

pub fn global_address(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    with_scalar_base(cx, address, opcode, true)
        .or_else(|| with_vector_base(cx.func, address, opcode, GLOBAL, InstFlags::empty()))
}

pub fn whole_global_address(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    with_scalar_base(cx, address, opcode, false)
        .or_else(|| Some(Access::new(cx.func, opcode, &[])?.with("vaddr", address)))
}

pub fn transfer_address(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    let func = cx.func;
    let indexed = || {
        let sum = Sum::defining(func, address)?;
        let base = Some(skip_copies(func, sum.base)).filter(|&base| is_scalar(func, base))?;
        Some((base, narrow_offset(cx, sum.offset, Extension::Zero)?.into()))
    };
    let uniform = [address, skip_copies(func, address)].into_iter().find(|&it| is_scalar(func, it));
    Some(match uniform.map(|base| (base, Input::VectorConstant(0))).or_else(indexed) {
        Some((base, vector)) => {
            Access::new(func, opcode, &["_SADDR"])?.with("saddr", base).with("vaddr", vector)
        }
        None => Access::new(func, opcode, &[])?.with("vaddr", address),
    })
}

fn with_vector_base(
    func: &Function,
    address: VReg,
    opcode: Opcode,
    space: u32,
    needed: InstFlags,
) -> Option<Access> {
    let (base, offset) = Sum::with_constant(func, address)
        .filter(|&(sum, offset)| {
            offset != 0
                && sum.flags.contains(needed)
                && is_flat_offset(&func.subtarget, offset, space)
        })
        .map_or((address, 0), |(sum, offset)| (sum.base, offset));
    // An undefined address takes the width that its user wants.
    let fits = func.ty(address).bits() == 64 || def_if(func, address, op::G_IMPLICIT_DEF).is_some();
    let access = Access::new(func, opcode, &[]).filter(|_| fits)?;
    Some(access.with("vaddr", base).with("offset", offset))
}

fn with_scalar_base(
    cx: &Context<'_>,
    mut address: VReg,
    opcode: Opcode,
    folds_offset: bool,
) -> Option<Access> {
    let func = cx.func;
    let is_signed = func.subtarget.has(feature::GFX1250_INSTS);
    let access = |base: VReg, vector: Input, offset: i64| {
        let access = Access::new(func, opcode, &["_SADDR"])?;
        Some(access.with("saddr", base).with("vaddr", vector).with("offset", offset))
    };
    let mut immediate = 0;
    match base_and_offset(func, address).filter(|_| func.ty(address).bits() == 64) {
        Some((base, offset)) if folds_offset && is_flat_offset(&func.subtarget, offset, GLOBAL) => {
            (address, immediate) = (base, offset);
        }
        Some((base, offset)) if is_scalar(func, skip_copies(func, base)) => {
            // What the immediate has no room for goes in the VGPR.
            let room = if folds_offset { 1 << (flat_offset_bits(&func.subtarget) - 1) } else { 1 };
            let (low, rest) = (offset % room, offset - offset % room);
            if offset > 0 && rest >> if is_signed { 31 } else { 32 } == 0 {
                return access(base, Input::VectorConstant(rest), low);
            } else if is_cheaper_in_vgprs(func, offset) {
                return None;
            }
        }
        _ => {}
    }
    let extension = if is_signed { Extension::Sign } else { Extension::Zero };
    if let Some(sum) = Sum::defining(func, address)
        && let base = skip_copies(func, sum.base)
        && is_scalar(func, base)
        && let Some((offset, policy)) = offset_register(cx, sum.offset, extension)
    {
        return Some(access(base, offset.into(), immediate)?.with("cpol", policy));
    }
    let base = skip_copies(func, address);
    let is_constant = matches!(func.opcode(func.def(base)?), op::G_IMPLICIT_DEF | op::G_CONSTANT);
    (is_scalar(func, base) && !is_constant && func.ty(base).bits() == 64)
        .then(|| access(base, Input::VectorConstant(0), immediate))?
}

/// Whether the VALU can add `offset` to an SGPR pair without first moving it to registers.
fn is_cheaper_in_vgprs(func: &Function, offset: i64) -> bool {
    let constant_bus_limit =
        if Generation::of(&func.subtarget) >= Generation::Gfx10 { 2 } else { 1 };
    let is_literal = |&word: &u32| {
        let word = rllc_mir::Float { format: rllc_mir::FloatFormat::Single, bits: word.into() };
        !is_inline_float(&func.subtarget, word)
    };
    [offset as u32, (offset >> 32) as u32].into_iter().filter(is_literal).count()
        < constant_bus_limit
}
