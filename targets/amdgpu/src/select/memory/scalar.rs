//! The addresses of SMEM instructions: a base or descriptor, plus an immediate, an SGPR, or from
//! GFX9 on both.

use rllc_amdgpu_facts::op;
use rllc_mir::{Function, InstFlags, Operand, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::def_if;

use super::address::{Extension, Sum, direct_integer, is_scalar, offset_register, split_constant};
use super::term;
use crate::subtarget::Generation;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Memory,
    Buffer,
}

/// A base, an offset register, an immediate and a cache policy.
type Address = (VReg, Operand, i64, i64);

/// The immediate for an offset in bytes. GFX6 and GFX7 count dwords.
fn encoded(func: &Function, bytes: i64, source: Source) -> Option<i64> {
    let (range, unit) = match Generation::of(&func.subtarget) {
        Generation::Gfx6 | Generation::Gfx7 => (0..1 << 8, 4),
        Generation::Gfx12 => (-(1 << 23)..1 << 23, 1),
        Generation::Gfx8 => (0..1 << 20, 1),
        _ if source == Source::Buffer => (0..1 << 20, 1),
        _ => (-(1 << 19)..1 << 19, 1),
    };
    (bytes % unit == 0 && range.contains(&(bytes / unit))).then_some(bytes / unit)
}

/// The same, or else the 32-bit literal that GFX7 has a form for.
fn immediate_or_literal(func: &Function, bytes: i64, source: Source) -> Option<i64> {
    let is_literal = Generation::of(&func.subtarget) == Generation::Gfx7
        && bytes % 4 == 0
        && u32::try_from(bytes / 4).is_ok();
    encoded(func, bytes, source).or(is_literal.then_some(bytes / 4))
}

fn has_both_offsets(func: &Function) -> bool {
    Generation::of(&func.subtarget) >= Generation::Gfx9
}

fn direct_sum(func: &Function, address: VReg) -> Option<Sum> {
    let sum = Sum::of(func, def_if(func, address, op::G_PTR_ADD)?);
    is_scalar(func, sum.base).then_some(sum)
}

pub fn scalar_address(cx: &Context<'_>, address: VReg) -> Option<Address> {
    if !is_scalar(cx.func, address) || cx.func.ty(address).bits() != 64 {
        return None;
    }
    let folded =
        direct_sum(cx.func, address).and_then(|sum| match direct_integer(cx.func, sum.offset) {
            Some(bytes) => indexed(cx, sum.base, bytes).or_else(|| displaced(cx, sum.base, bytes)),
            None => indexed(cx, address, 0),
        });
    folded.or_else(|| displaced(cx, address, 0))
}

/// `base` plus a constant. The sum of the offsets must not be negative.
fn displaced(cx: &Context<'_>, base: VReg, bytes: i64) -> Option<Address> {
    Some(match immediate_or_literal(cx.func, bytes, Source::Memory).filter(|_| bytes >= 0) {
        Some(offset) => (base, term(None::<VReg>), offset, 0),
        None => (base, Operand::Imm(u32::try_from(bytes).ok()?.into()), 0, 0),
    })
}

/// `address`, if it is a base plus a 32-bit SGPR, plus a constant.
fn indexed(cx: &Context<'_>, address: VReg, bytes: i64) -> Option<Address> {
    let func = cx.func;
    let sum = direct_sum(func, address).filter(|sum| is_scalar(func, sum.offset))?;
    let (index, policy) = offset_register(cx, sum.offset, Extension::Zero)?;
    let offset = encoded(func, bytes, Source::Memory)?;
    let least_index = || cx.values().known_bits(index).min().to_i64().unwrap_or(0);
    if offset != 0 && !has_both_offsets(func) || offset < 0 && offset + least_index() < 0 {
        return None;
    }
    Some((sum.base, index.into(), offset, policy))
}

pub fn scalar_buffer_offset(cx: &Context<'_>, offset: VReg) -> (Operand, i64) {
    let (func, source) = (cx.func, Source::Buffer);
    let constant = || {
        let bytes = direct_integer(func, offset)? as u32;
        Some((None, immediate_or_literal(func, bytes.into(), source)?))
    };
    let both = || {
        // The hardware's sum does not wrap.
        let (base, bytes) =
            split_constant(cx, offset, InstFlags::NUW).filter(|_| has_both_offsets(func))?;
        Some((Some(base), encoded(func, bytes, source)?))
    };
    let (register, immediate) = constant().or_else(both).unwrap_or((Some(offset), 0));
    (term(register), immediate)
}

pub fn prefetch_address(func: &Function, address: VReg) -> (VReg, i64) {
    let displaced = || {
        let sum = direct_sum(func, address)?;
        let offset = encoded(func, direct_integer(func, sum.offset)?, Source::Memory)?;
        (offset >= 0).then_some((sum.base, offset))
    };
    displaced().unwrap_or((address, 0))
}
