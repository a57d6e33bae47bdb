//! The addresses of SMEM instructions: a base or descriptor, plus an immediate, an SGPR, or from
//! GFX9 on both.

use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, InstFlags, Opcode, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::def_if;

use super::address::{Extension, Sum, direct_integer, is_scalar, offset_register, split_constant};
use super::{Access, Input};
use crate::subtarget::Generation;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Memory,
    Buffer,
}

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

/// With XNACK a load may be replayed, so one that can fail half way must not overwrite its address.
fn in_mode(cx: &Context<'_>, opcode: Opcode, mode: &str, source: Source) -> Option<Access> {
    let func = cx.func;
    let bytes = func.results(cx.root).next().map_or(0, |result| func.ty(result).bytes());
    let is_aligned = func.memory(cx.root).iter().all(|access| access.align() >= bytes.into());
    let clobbers =
        func.subtarget.has(feature::XNACK) && source == Source::Memory && bytes > 4 && !is_aligned;
    let stem = func.facts().opcode_name(opcode).strip_suffix("_IMM")?;
    let name = [stem, mode, if clobbers { "_ec" } else { "" }].concat();
    Access::new(func, func.facts().find_opcode(&name)?, &[])
}

fn with_immediate(cx: &Context<'_>, opcode: Opcode, bytes: i64, source: Source) -> Option<Access> {
    if let Some(offset) = encoded(cx.func, bytes, source) {
        return Some(in_mode(cx, opcode, "_IMM", source)?.with("offset", offset));
    }
    // GFX7 has a form with a 32-bit literal.
    let is_literal = Generation::of(&cx.func.subtarget) == Generation::Gfx7
        && bytes % 4 == 0
        && u32::try_from(bytes / 4).is_ok();
    Some(in_mode(cx, opcode, "_IMM_ci", source).filter(|_| is_literal)?.with("offset", bytes / 4))
}

fn with_register(
    cx: &Context<'_>,
    opcode: Opcode,
    offset: Input,
    source: Source,
) -> Option<Access> {
    let mode = if has_both_offsets(cx.func) { "_SGPR_IMM" } else { "_SGPR" };
    Some(in_mode(cx, opcode, mode, source)?.with("soffset", offset))
}

fn has_both_offsets(func: &Function) -> bool {
    Generation::of(&func.subtarget) >= Generation::Gfx9
}

fn direct_sum(func: &Function, address: VReg) -> Option<Sum> {
    let sum = Sum::of(func, def_if(func, address, op::G_PTR_ADD)?);
    is_scalar(func, sum.base).then_some(sum)
}

pub fn scalar_access(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    if !is_scalar(cx.func, address) || cx.func.ty(address).bits() != 64 {
        return None;
    }
    let folded =
        direct_sum(cx.func, address).and_then(|sum| match direct_integer(cx.func, sum.offset) {
            Some(bytes) => indexed(cx, sum.base, bytes, opcode)
                .or_else(|| displaced(cx, sum.base, bytes, opcode)),
            None => indexed(cx, address, 0, opcode),
        });
    folded.or_else(|| displaced(cx, address, 0, opcode))
}

/// `base` plus a constant. The sum of the offsets must not be negative.
fn displaced(cx: &Context<'_>, base: VReg, bytes: i64, opcode: Opcode) -> Option<Access> {
    let access = with_immediate(cx, opcode, bytes, Source::Memory).filter(|_| bytes >= 0);
    let access = access.or_else(|| {
        let offset = Input::ScalarConstant(u32::try_from(bytes).ok()?.into());
        with_register(cx, opcode, offset, Source::Memory)
    });
    Some(access?.with("sbase", base))
}

/// `address`, if it is a base plus a 32-bit SGPR, plus a constant.
fn indexed(cx: &Context<'_>, address: VReg, bytes: i64, opcode: Opcode) -> Option<Access> {
    let func = cx.func;
    let sum = direct_sum(func, address).filter(|sum| is_scalar(func, sum.offset))?;
    let (index, policy) = offset_register(cx, sum.offset, Extension::Zero)?;
    let offset = encoded(func, bytes, Source::Memory)?;
    let least_index = || cx.values().known_bits(index).min().to_i64().unwrap_or(0);
    if offset != 0 && !has_both_offsets(func) || offset < 0 && offset + least_index() < 0 {
        return None;
    }
    let access = with_register(cx, opcode, index.into(), Source::Memory)?;
    Some(access.with("sbase", sum.base).with("offset", offset).with("cpol", policy))
}

pub fn scalar_buffer_access(
    cx: &Context<'_>,
    descriptor: VReg,
    offset: VReg,
    opcode: Opcode,
) -> Option<Access> {
    let (func, source) = (cx.func, Source::Buffer);
    let constant = || {
        let bytes = direct_integer(func, offset)? as u32;
        with_immediate(cx, opcode, bytes.into(), source)
    };
    let both = || {
        // The hardware's sum does not wrap.
        let (base, bytes) =
            split_constant(cx, offset, InstFlags::NUW).filter(|_| has_both_offsets(func))?;
        let offset = encoded(func, bytes, source)?;
        Some(with_register(cx, opcode, base.into(), source)?.with("offset", offset))
    };
    let access =
        constant().or_else(both).or_else(|| with_register(cx, opcode, offset.into(), source));
    Some(access?.with("sbase", descriptor))
}

pub fn prefetch_address(func: &Function, address: VReg) -> (VReg, i64) {
    let displaced = || {
        let sum = direct_sum(func, address)?;
        let offset = encoded(func, direct_integer(func, sum.offset)?, Source::Memory)?;
        (offset >= 0).then_some((sum.base, offset))
    };
    displaced().unwrap_or((address, 0))
}
