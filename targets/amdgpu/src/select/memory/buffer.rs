//! The addresses of MUBUF and MTBUF instructions: a descriptor, an SGPR offset and an immediate,
//! and perhaps VGPRs with an offset (OFFEN), an index (IDXEN), both, or an address (ADDR64).

use rllc_amdgpu_facts::{feature, op, reg};
use rllc_mir::{Function, Inst, Opcode, Operand, PhysReg, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{def_through_copies_if, skip_copies};

use super::address::{
    Sum, base_and_offset, direct_integer, frame_index, is_non_negative, is_scalar, is_zero,
};
use super::term;
use crate::addressing::{buffer_offset_bits, is_buffer_offset};
use crate::function_info::FunctionInfo;
use crate::subtarget::Generation;

const PRIVATE_NULL: i64 = -1;

/// The operations that have a format after their offsets.
const TYPED: [Opcode; 4] = [
    op::G_AMDGPU_TBUFFER_LOAD_FORMAT,
    op::G_AMDGPU_TBUFFER_LOAD_FORMAT_D16,
    op::G_AMDGPU_TBUFFER_STORE_FORMAT,
    op::G_AMDGPU_TBUFFER_STORE_FORMAT_D16,
];

pub fn no_scalar_offset(func: &Function) -> Operand {
    if func.subtarget.has(feature::RESTRICTED_SOFFSET) { reg::SGPR_NULL.into() } else { 0.into() }
}

pub fn fits_buffer_offset(func: &Function, offset: i64) -> bool {
    is_buffer_offset(&func.subtarget, offset)
}

pub fn scratch_resource(func: &Function) -> PhysReg {
    FunctionInfo::of(func).scratch_resource()
}

pub fn descriptor_format(func: &Function) -> i64 {
    const DWORD_DATA: i64 = 0xf << 12;
    const TRANSLATED_ADDRESS: i64 = 1 << 24;
    const UNCACHED: i64 = 2 << 27;
    const UNIFIED_FLOAT_DATA: i64 = 22 << 12;
    const RESOURCE_LEVEL: i64 = 1 << 24;
    const RAW_BOUNDS_CHECK: i64 = 3 << 28;
    match (Generation::of(&func.subtarget), func.subtarget.triple.mentions("amdhsa")) {
        (generation, _) if generation >= Generation::Gfx10 => {
            UNIFIED_FLOAT_DATA | RESOURCE_LEVEL | RAW_BOUNDS_CHECK
        }
        (Generation::Gfx9, _) | (_, false) => DWORD_DATA,
        (Generation::Gfx8, true) => DWORD_DATA | TRANSLATED_ADDRESS | UNCACHED,
        (_, true) => DWORD_DATA | TRANSLATED_ADDRESS,
    }
}

pub fn buffer_terms(func: &Function, address: VReg) -> Option<(Operand, Operand, i64)> {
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
    (func.ty(address).bits() == 64).then_some((term(uniform), term(divergent), offset))
}

pub fn uniform_stack_address(func: &Function, address: VReg) -> Option<(Operand, i64)> {
    let (base, offset) = base_and_offset(func, address).unwrap_or((address, 0));
    let (wave, offset) = match def_through_copies_if(func, base, op::G_AMDGPU_WAVE_ADDRESS) {
        Some(wave) => (func.operand(wave, 1), offset),
        None => (Operand::Imm(0), direct_integer(func, address)?),
    };
    is_buffer_offset(&func.subtarget, offset).then_some((wave, offset))
}

pub fn divergent_stack_address(cx: &Context<'_>, address: VReg) -> (Operand, i64) {
    let (func, subtarget) = (cx.func, &cx.func.subtarget);
    if let Some(constant) = direct_integer(func, address) {
        // An access through null is undefined. llc leaves the address whole, with this offset.
        if constant == PRIVATE_NULL {
            return (address.into(), constant);
        }
        let low = constant & ((1 << buffer_offset_bits(subtarget)) - 1);
        return (Operand::Imm(constant - low), low);
    }
    // Before GFX9 the VGPR is checked against the buffer's size by itself.
    let is_in_range =
        |base| Generation::of(subtarget) >= Generation::Gfx9 || is_non_negative(cx, base);
    let (base, offset) = base_and_offset(func, address)
        .filter(|&(base, offset)| is_buffer_offset(subtarget, offset) && is_in_range(base))
        .unwrap_or((address, 0));
    (frame_index(func, base).unwrap_or(base.into()), offset)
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

/// A descriptor, an index, a VGPR offset, an SGPR offset, an immediate, and the `aux` bits.
type Operands = (Operand, Operand, VReg, Operand, i64, i64);

pub fn buffer_operands(func: &Function, inst: Inst) -> Option<Operands> {
    if func.intrinsic(inst).is_some() {
        return transfer_operands(func, inst);
    }
    let &[ref address @ .., auxiliary, is_indexed] = func.explicit_operands(inst) else {
        return None;
    };
    let is_typed = TYPED.contains(&func.opcode(inst));
    let address = if is_typed { address.split_last()?.1 } else { address };
    let &[.., descriptor, index, vector, scalar, offset] = address else { return None };
    let index = index.as_vreg().filter(|&index| is_indexed != 0.into() || !is_zero(func, index));
    let scalar = match direct_integer(func, scalar.as_vreg()?) {
        Some(0) if func.subtarget.has(feature::RESTRICTED_SOFFSET) => reg::SGPR_NULL.into(),
        _ => scalar,
    };
    Some((
        descriptor,
        term(index),
        vector.as_vreg()?,
        scalar,
        offset.as_imm()?,
        auxiliary.as_imm()?,
    ))
}

fn transfer_operands(func: &Function, inst: Inst) -> Option<Operands> {
    let &[_, descriptor, _, _, ref index @ .., vector, scalar, offset, auxiliary] =
        func.explicit_operands(inst)
    else {
        return None;
    };
    let index = term(index.first().copied());
    Some((descriptor, index, vector.as_vreg()?, scalar, offset.as_imm()?, auxiliary.as_imm()?))
}
