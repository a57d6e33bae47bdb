//! The addresses of SCRATCH instructions: an SGPR, a VGPR or their sum, each plus an immediate.
//!
//! Before GFX12 the hardware takes each register as unsigned, so a sum can be folded only if its
//! terms are not negative.

use rllc_amdgpu_facts::{bank, feature};
use rllc_mir::{InstFlags, Int, Opcode, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{KnownBits, skip_copies};

use super::address::{Extension, Sum, frame_index, is_non_negative, is_scalar, offset_register};
use super::{Access, Input, is_in};
use crate::addressing::{PRIVATE, is_flat_offset};
use crate::subtarget::{Generation, has_flat_scratch};

/// A negative base plus one of these would be far outside any stack.
const SMALL_NEGATIVE_OFFSETS: std::ops::Range<i64> = 1 - (1 << 30)..0;

pub fn scratch_access(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    let func = cx.func;
    if !has_flat_scratch(&func.subtarget) || !is_in(func, cx.root, &[PRIVATE]) {
        return None;
    }
    let displaced = Sum::with_constant(func, address)
        .filter(|&(_, offset)| offset != 0 && is_flat_offset(&func.subtarget, offset, PRIVATE));
    if let Some(access) = with_both(cx, address, displaced, opcode) {
        return Some(access);
    }
    let (base, offset) = match displaced {
        Some((sum, offset)) if keeps_base_unsigned(sum, offset) || is_unsigned(cx, sum.base) => {
            (sum.base, offset)
        }
        _ => (address, 0),
    };
    let access = match scalar_base(cx, skip_copies(func, base)) {
        Some(base) => Access::new(func, opcode, &["_SADDR"])?.with("saddr", base),
        None => Access::new(func, opcode, &[])?.with("vaddr", base),
    };
    Some(access.with("offset", offset))
}

fn keeps_base_unsigned(sum: Sum, offset: i64) -> bool {
    sum.flags.contains(InstFlags::NUW) || SMALL_NEGATIVE_OFFSETS.contains(&offset)
}

fn is_unsigned(cx: &Context<'_>, reg: VReg) -> bool {
    Generation::of(&cx.func.subtarget) >= Generation::Gfx12 || is_non_negative(cx, reg)
}

fn scalar_base(cx: &Context<'_>, base: VReg) -> Option<Input> {
    let func = cx.func;
    if let Some(object) = frame_index(func, base) {
        return Some(object.into());
    } else if let Some(sum) = Sum::defining(func, base)
        && let Some(object) = frame_index(func, skip_copies(func, sum.base))
        && is_scalar(func, skip_copies(func, sum.offset))
    {
        return Some(Input::FrameSum(object, skip_copies(func, sum.offset)));
    }
    is_scalar(func, base).then_some(base.into())
}

/// The SVS mode, which adds an SGPR and a VGPR.
fn with_both(
    cx: &Context<'_>,
    address: VReg,
    displaced: Option<(Sum, i64)>,
    opcode: Opcode,
) -> Option<Access> {
    let func = cx.func;
    if !func.subtarget.has(feature::GFX940_INSTS) && !func.subtarget.has(feature::GFX11_INSTS) {
        return None;
    }
    let (inner, offset) = displaced.map_or((address, 0), |(sum, offset)| (sum.base, offset));
    let sum = Sum::defining(func, inner).filter(|sum| func.bank(sum.offset) == Some(bank::VGPR))?;
    let never_wraps = sum.flags.contains(InstFlags::NUW)
        && displaced.is_none_or(|(outer, offset)| keeps_base_unsigned(outer, offset));
    if !(never_wraps || is_unsigned(cx, sum.base) && is_unsigned(cx, sum.offset))
        || may_swizzle_wrongly(cx, sum, offset)
    {
        return None;
    }
    let source = skip_copies(func, sum.base);
    let base = match frame_index(func, source) {
        Some(object) => object,
        None => [sum.base, source].into_iter().find(|&base| is_scalar(func, base))?.into(),
    };
    let (vector, policy) = offset_register(cx, sum.offset, Extension::Sign)?;
    let access = Access::new(func, opcode, &["_SVS"])?.with("vaddr", vector).with("saddr", base);
    Some(access.with("offset", offset).with("cpol", policy))
}

/// GFX11 gets the address wrong if adding the VGPR carries out of the lowest two bits.
fn may_swizzle_wrongly(cx: &Context<'_>, sum: Sum, offset: i64) -> bool {
    let largest_byte = |bits: KnownBits| bits.max().zext(2).at_most(3);
    Generation::of(&cx.func.subtarget) == Generation::Gfx11 && {
        let base = cx.values().known_bits(sum.base);
        let scalar = &base + &KnownBits::constant(&Int::new(base.width(), offset));
        largest_byte(cx.values().known_bits(sum.offset)) + largest_byte(scalar) >= 4
    }
}
