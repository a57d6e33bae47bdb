//! The addresses of SCRATCH instructions: an SGPR, a VGPR or their sum, each plus an immediate.
//!
//! Before GFX12 the hardware takes each register as unsigned, so a sum can be folded only if its
//! terms are not negative.

use rllc_amdgpu_facts::{bank, feature};
use rllc_mir::{Function, InstFlags, Int, Operand, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{KnownBits, skip_copies};

use super::address::{Extension, Sum, frame_index, is_non_negative, is_scalar, offset_register};
use super::term;
use crate::addressing::{PRIVATE, is_flat_offset};
use crate::subtarget::Generation;

/// A negative base plus one of these would be far outside any stack.
const SMALL_NEGATIVE_OFFSETS: std::ops::Range<i64> = 1 - (1 << 30)..0;

/// The address as a sum with a constant that fits the immediate.
fn displaced(func: &Function, address: VReg) -> Option<(Sum, i64)> {
    Sum::with_constant(func, address)
        .filter(|&(_, offset)| offset != 0 && is_flat_offset(&func.subtarget, offset, PRIVATE))
}

pub fn scratch_base(cx: &Context<'_>, address: VReg) -> (VReg, i64) {
    displaced(cx.func, address)
        .filter(|&(sum, offset)| keeps_base_unsigned(sum, offset) || is_unsigned(cx, sum.base))
        .map_or((address, 0), |(sum, offset)| (sum.base, offset))
}

fn keeps_base_unsigned(sum: Sum, offset: i64) -> bool {
    sum.flags.contains(InstFlags::NUW) || SMALL_NEGATIVE_OFFSETS.contains(&offset)
}

fn is_unsigned(cx: &Context<'_>, reg: VReg) -> bool {
    Generation::of(&cx.func.subtarget) >= Generation::Gfx12 || is_non_negative(cx, reg)
}

pub fn uniform_scratch_base(func: &Function, base: VReg) -> Option<(Operand, Operand)> {
    let base = skip_copies(func, base);
    let indexed_object = || {
        let sum = Sum::defining(func, base)?;
        let addend = Some(skip_copies(func, sum.offset)).filter(|&it| is_scalar(func, it))?;
        Some((frame_index(func, skip_copies(func, sum.base))?, Some(addend)))
    };
    let (start, addend) = (frame_index(func, base).map(|object| (object, None)))
        .or_else(indexed_object)
        .or_else(|| is_scalar(func, base).then_some((base.into(), None)))?;
    Some((start, term(addend)))
}

pub fn scratch_sum(cx: &Context<'_>, address: VReg) -> Option<(Operand, VReg, i64, i64)> {
    let func = cx.func;
    if !func.subtarget.has(feature::GFX940_INSTS) && !func.subtarget.has(feature::GFX11_INSTS) {
        return None;
    }
    let displaced = displaced(func, address);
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
    Some((base, vector, offset, policy))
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
