//! The addresses of FLAT and GLOBAL instructions: a VGPR pair, or an SGPR pair plus a VGPR (SADDR).

use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, InstFlags, Operand, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{def_if, skip_copies};

use super::address::{Extension, Sum, base_and_offset, is_scalar, narrow_offset, offset_register};
use crate::addressing::{FLAT, GLOBAL, flat_offset_bits, is_flat_offset};
use crate::subtarget::{Generation, is_inline_float};

/// The base alone decides which memory is meant, so it must be in the same object.
pub fn flat_base(func: &Function, address: VReg) -> Option<(VReg, i64)> {
    vector_base(func, address, FLAT, InstFlags::INBOUNDS)
}

pub fn global_base(func: &Function, address: VReg) -> Option<(VReg, i64)> {
    vector_base(func, address, GLOBAL, InstFlags::empty())
}

pub fn transfer_base(cx: &Context<'_>, address: VReg) -> Option<(VReg, Operand)> {
    let func = cx.func;
    let indexed = || {
        let sum = Sum::defining(func, address)?;
        let base = Some(skip_copies(func, sum.base)).filter(|&base| is_scalar(func, base))?;
        Some((base, narrow_offset(cx, sum.offset, Extension::Zero)?.into()))
    };
    let uniform = [address, skip_copies(func, address)].into_iter().find(|&it| is_scalar(func, it));
    uniform.map(|base| (base, Operand::Imm(0))).or_else(indexed)
}

fn vector_base(
    func: &Function,
    address: VReg,
    space: u32,
    needed: InstFlags,
) -> Option<(VReg, i64)> {
    let (base, offset) = Sum::with_constant(func, address)
        .filter(|&(sum, offset)| {
            offset != 0
                && sum.flags.contains(needed)
                && is_flat_offset(&func.subtarget, offset, space)
        })
        .map_or((address, 0), |(sum, offset)| (sum.base, offset));
    // An undefined address takes the width that its user wants.
    let fits = func.ty(address).bits() == 64 || def_if(func, address, op::G_IMPLICIT_DEF).is_some();
    fits.then_some((base, offset))
}

pub fn scalar_base(
    cx: &Context<'_>,
    mut address: VReg,
    folds_offset: bool,
) -> Option<(VReg, Operand, i64, i64)> {
    let func = cx.func;
    let is_signed = func.subtarget.has(feature::GFX1250_INSTS);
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
                return Some((base, Operand::Imm(rest), low, 0));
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
        return Some((base, offset.into(), immediate, policy));
    }
    let base = skip_copies(func, address);
    let is_constant = matches!(func.opcode(func.def(base)?), op::G_IMPLICIT_DEF | op::G_CONSTANT);
    (is_scalar(func, base) && !is_constant && func.ty(base).bits() == 64).then_some((
        base,
        Operand::Imm(0),
        immediate,
        0,
    ))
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
