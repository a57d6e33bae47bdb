//! The addresses of MUBUF and MTBUF instructions: a descriptor, an SGPR offset and an immediate,
//! and perhaps VGPRs with an offset (OFFEN), an index (IDXEN), both, or an address (ADDR64).

use rllc_amdgpu_facts::{feature, op, reg};
use rllc_mir::{Function, Inst, Opcode, Operand, Subtarget, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{def_through_copies_if, skip_copies};

use super::address::{
    Sum, base_and_offset, direct_integer, frame_index, is_non_negative, is_scalar, is_zero,
};
use super::flat::GLOBAL_SPACES;
use super::{Access, Input, is_in};
use crate::addressing::{PRIVATE, buffer_offset_bits, is_buffer_offset};
use crate::function_info::FunctionInfo;
use crate::subtarget::{Generation, has_flat_scratch};

const PRIVATE_NULL: i64 = -1;

/// GFX12 has another encoding, whose SGPR offset cannot be an inline constant.
fn in_mode(func: &Function, opcode: Opcode, mode: &str) -> Option<Access> {
    let encoding = if func.subtarget.has(feature::RESTRICTED_SOFFSET) { "_VBUFFER" } else { "" };
    Access::new(func, opcode, &[encoding, mode])
}

fn no_scalar_offset(func: &Function) -> Input {
    if func.subtarget.has(feature::RESTRICTED_SOFFSET) { reg::SGPR_NULL.into() } else { 0.into() }
}

/// The last word of a descriptor of plain dwords.
fn descriptor_format(subtarget: &Subtarget) -> u32 {
    const DWORD_DATA: u32 = 0xf << 12;
    const TRANSLATED_ADDRESS: u32 = 1 << 24;
    const UNCACHED: u32 = 2 << 27;
    const UNIFIED_FLOAT_DATA: u32 = 22 << 12;
    const RESOURCE_LEVEL: u32 = 1 << 24;
    const RAW_BOUNDS_CHECK: u32 = 3 << 28;
    match (Generation::of(subtarget), subtarget.triple.mentions("amdhsa")) {
        (generation, _) if generation >= Generation::Gfx10 => {
            UNIFIED_FLOAT_DATA | RESOURCE_LEVEL | RAW_BOUNDS_CHECK
        }
        (Generation::Gfx9, _) | (_, false) => DWORD_DATA,
        (Generation::Gfx8, true) => DWORD_DATA | TRANSLATED_ADDRESS | UNCACHED,
        (_, true) => DWORD_DATA | TRANSLATED_ADDRESS,
    }
}

pub fn global_buffer_access(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    let (func, subtarget) = (cx.func, &cx.func.subtarget);
    if subtarget.has(feature::FLAT_FOR_GLOBAL) || !is_in(func, cx.root, &GLOBAL_SPACES) {
        return None;
    }
    let (address, offset) = match Sum::with_constant(func, address) {
        Some((sum, offset)) if u32::try_from(offset).is_ok() => (sum.base, offset),
        _ => (address, 0),
    };
    // The uniform term becomes the descriptor's base, and the other the VGPR address.
    let terms = Sum::defining(func, address)
        .map(|sum| [sum.base, sum.offset].map(|term| skip_copies(func, term)));
    let (uniform, divergent) = match terms {
        Some([base, index]) if is_scalar(func, base) => (Some(base), Some(index)),
        Some([base, index]) if is_scalar(func, index) => (Some(index), Some(base)),
        None if is_scalar(func, address) => (Some(address), None),
        _ => (None, Some(address)),
    };
    let (mode, size) = match divergent {
        None => ("_OFFSET", u32::MAX),
        Some(_) if Generation::of(subtarget) <= Generation::Gfx7 => ("_ADDR64", 0),
        Some(_) => return None,
    };
    let access = in_mode(func, opcode, mode).filter(|_| func.ty(address).bits() == 64)?;
    let descriptor = Input::Descriptor(uniform, [size, descriptor_format(subtarget)]);
    let access = access.with("srsrc", descriptor).with_some("vaddr", divergent);
    Some(if is_buffer_offset(subtarget, offset) {
        access.with("soffset", no_scalar_offset(func)).with("offset", offset)
    } else {
        access.with("soffset", Input::ScalarConstant(offset))
    })
}

pub fn stack_buffer_access(cx: &Context<'_>, address: VReg, opcode: Opcode) -> Option<Access> {
    let func = cx.func;
    if has_flat_scratch(&func.subtarget) || !is_in(func, cx.root, &[PRIVATE]) {
        return None;
    }
    let (access, offset) = match uniform_stack_address(func, address) {
        Some((wave, offset)) => (in_mode(func, opcode, "_OFFSET")?.with("soffset", wave), offset),
        None => {
            let (base, offset) = divergent_stack_address(cx, address);
            (in_mode(func, opcode, "_OFFEN")?.with("vaddr", base).with("soffset", 0), offset)
        }
    };
    Some(access.with("srsrc", FunctionInfo::of(func).scratch_resource()).with("offset", offset))
}

/// The wave's stack pointer (or 0) and an immediate, if `address` needs no VGPR.
fn uniform_stack_address(func: &Function, address: VReg) -> Option<(Operand, i64)> {
    let (base, offset) = base_and_offset(func, address).unwrap_or((address, 0));
    let (wave, offset) = match def_through_copies_if(func, base, op::G_AMDGPU_WAVE_ADDRESS) {
        Some(wave) => (func.operand(wave, 1), offset),
        None => (Operand::Imm(0), direct_integer(func, address)?),
    };
    is_buffer_offset(&func.subtarget, offset).then_some((wave, offset))
}

fn divergent_stack_address(cx: &Context<'_>, address: VReg) -> (Input, i64) {
    let (func, subtarget) = (cx.func, &cx.func.subtarget);
    if let Some(constant) = direct_integer(func, address) {
        // An access through null is undefined. llc leaves the address whole, with this offset.
        if constant == PRIVATE_NULL {
            return (address.into(), constant);
        }
        let low = constant & ((1 << buffer_offset_bits(subtarget)) - 1);
        return (Input::VectorConstant(constant - low), low);
    }
    // Before GFX9 the VGPR is checked against the buffer's size by itself.
    let is_in_range =
        |base| Generation::of(subtarget) >= Generation::Gfx9 || is_non_negative(cx, base);
    let (base, offset) = base_and_offset(func, address)
        .filter(|&(base, offset)| is_buffer_offset(subtarget, offset) && is_in_range(base))
        .unwrap_or((address, 0));
    (frame_index(func, base).unwrap_or(base.into()).into(), offset)
}

/// Splits the `aux` argument of a buffer intrinsic into the cache policy and the swizzle bit.
fn with_auxiliary_bits(func: &Function, access: Access, bits: i64) -> Access {
    let is_gfx12 = Generation::of(&func.subtarget) >= Generation::Gfx12;
    let swizzle = if is_gfx12 { 1 << 6 } else { 1 << 3 };
    access.with("cpol", bits & cache_policy_mask(func)).with("swz", i64::from(bits & swizzle != 0))
}

/// The bits of an intrinsic's cache policy that are the instruction's.
pub fn cache_policy_mask(func: &Function) -> i64 {
    const TEMPORAL_HINT_AND_SCOPE: i64 = 0b1_1111;
    const GLC_SLC_DLC_SCC: i64 = 0b1_0111;
    match Generation::of(&func.subtarget) {
        Generation::Gfx12 => TEMPORAL_HINT_AND_SCOPE,
        _ => GLC_SLC_DLC_SCC,
    }
}

fn with_vgprs(
    func: &Function,
    opcode: Opcode,
    index: Option<VReg>,
    offset: VReg,
) -> Option<Access> {
    let (mode, vgprs) = match (index, is_zero(func, offset)) {
        (None, true) => ("_OFFSET", None),
        (None, false) => ("_OFFEN", Some(offset.into())),
        (Some(index), true) => ("_IDXEN", Some(index.into())),
        (Some(index), false) => ("_BOTHEN", Some(Input::Pair(index, offset))),
    };
    Some(in_mode(func, opcode, mode)?.with_some("vaddr", vgprs))
}

pub fn buffer_access(func: &Function, inst: Inst, opcode: Opcode) -> Option<Access> {
    let (operands, format) = match func.explicit_operands(inst) {
        [rest @ .., format, _, _] if is_typed(func, opcode) => (rest, Some(*format)),
        [rest @ .., _, _] => (rest, None),
        _ => return None,
    };
    let &[.., descriptor, index, vector, scalar, offset] = operands else { return None };
    let &[.., auxiliary, is_indexed] = func.explicit_operands(inst) else { return None };
    let index = index.as_vreg().filter(|&index| is_indexed != 0.into() || !is_zero(func, index));
    let scalar = match direct_integer(func, scalar.as_vreg()?) {
        Some(0) if func.subtarget.has(feature::RESTRICTED_SOFFSET) => reg::SGPR_NULL.into(),
        _ => scalar,
    };
    let access = with_vgprs(func, opcode, index, vector.as_vreg()?)?;
    let access = access.with("srsrc", descriptor).with("soffset", scalar).with("offset", offset);
    Some(with_auxiliary_bits(func, access.with_some("format", format), auxiliary.as_imm()?))
}

pub fn transfer_access(func: &Function, inst: Inst, opcode: Opcode) -> Option<Access> {
    let &[_, descriptor, _, _, ref index @ .., vector, scalar, offset, auxiliary] =
        func.explicit_operands(inst)
    else {
        return None;
    };
    let index = index.first().and_then(|index| index.as_vreg());
    let access = with_vgprs(func, opcode, index, vector.as_vreg()?)?;
    let access = access.with("srsrc", descriptor).with("soffset", scalar).with("offset", offset);
    Some(with_auxiliary_bits(func, access, auxiliary.as_imm()?))
}

fn is_typed(func: &Function, opcode: Opcode) -> bool {
    func.facts().opcode(opcode).named_operand("format").is_some()
}
