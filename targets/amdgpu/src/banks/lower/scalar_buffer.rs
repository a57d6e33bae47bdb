//! A scalar buffer load whose offset or descriptor is in VGPRs becomes vector buffer loads.

use rllc_amdgpu_facts::bank::{SGPR, VGPR};
use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, Inst, InstFlags, MemFlags, MemOperand, MemSource, Opcode, Type, VReg};
use rllc_passes::analysis::{def_through_copies_if, direct_constant, skip_copies};
use rllc_passes::legalizer::{Outcome, Unable, registers, replaced};
use rllc_passes::reg_bank_select::part_type;
use rllc_passes::{Dest, MachineIRBuilder, operands};

use crate::addressing::buffer_offset_bits;
use crate::banks::loads::MAX_VECTOR_LOAD_BITS;
use crate::banks::{is_on, moved_to, on, waterfall};
use crate::subtarget::Generation;

const PART_BYTES: u32 = MAX_VECTOR_LOAD_BITS / 8;
const MAX_INLINE_CONSTANT: u32 = 64;

/// The vector load that does what the scalar load `opcode` does.
pub fn vector_opcode(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        op::G_AMDGPU_S_BUFFER_LOAD => op::G_AMDGPU_BUFFER_LOAD,
        op::G_AMDGPU_S_BUFFER_LOAD_UBYTE => op::G_AMDGPU_BUFFER_LOAD_UBYTE,
        op::G_AMDGPU_S_BUFFER_LOAD_SBYTE => op::G_AMDGPU_BUFFER_LOAD_SBYTE,
        op::G_AMDGPU_S_BUFFER_LOAD_USHORT => op::G_AMDGPU_BUFFER_LOAD_USHORT,
        op::G_AMDGPU_S_BUFFER_LOAD_SSHORT => op::G_AMDGPU_BUFFER_LOAD_SSHORT,
        _ => return None,
    })
}

pub fn load_per_lane(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let opcode = vector_opcode(b.func.opcode(b.root)).ok_or(Unable)?;
    let [result, descriptor, offset] = registers(&b.context());
    let bits = b.func.ty(result).bits();
    let count =
        if bits.is_multiple_of(MAX_VECTOR_LOAD_BITS) { bits / MAX_VECTOR_LOAD_BITS } else { 1 };
    let part = part_type(b.func.ty(result), count);
    let offsets = Offsets::new(b, offset, if count > 1 { PART_BYTES * count } else { 1 });
    let index = b.constant(on(VGPR, Type::S32), 0);

    let flags = MemFlags::LOAD | MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT;
    let size = Type::scalar(8 * part.bytes());
    let mut access = MemOperand::new(flags, size, MemSource::Unknown, 4).part(offsets.known, size);
    let mut loads: Vec<Inst> = Vec::new();
    for step in (0..count).map(|part| i64::from(PART_BYTES * part)) {
        let dest = if count == 1 { Dest::from(result) } else { on(VGPR, part) };
        let Offsets { vector, scalar, immediate, known } = offsets;
        let inputs = operands![descriptor, index, vector, scalar, immediate + step, 0, 0];
        let load = b.build_raw(opcode, &[dest], inputs, InstFlags::empty());
        b.func.set_memory(load, &[access]);
        loads.push(load);
        // The offset of an unknown source means nothing. This is the one that llc prints.
        if step > 0 {
            access = access.part(known + step, size);
        }
    }
    if !is_on(b.func, descriptor, SGPR) {
        waterfall::for_each_value(
            b,
            [loads[0], loads[loads.len() - 1]],
            &[descriptor],
            waterfall::SELECTED,
        )?;
    }
    if count > 1 {
        let parts: Vec<VReg> = loads.iter().map(|&load| b.func.vreg(load, 0)).collect();
        b.merge(result, &parts);
    }
    replaced(b)
}

/// The three terms of a vector buffer instruction's offset.
#[derive(Clone, Copy)]
struct Offsets {
    vector: VReg,
    scalar: VReg,
    immediate: i64,
    /// Their sum if it is a constant, or else 0.
    known: i64,
}

impl Offsets {
    /// The immediate leaves room for `span` more bytes.
    fn new(b: &mut MachineIRBuilder<'_>, offset: VReg, span: u32) -> Offsets {
        let constant =
            |b: &mut MachineIRBuilder<'_>, bank, value| b.constant(on(bank, Type::S32), value);
        let split = |func: &Function, reg| split_constant(func, word_constant(func, reg)?, span);
        if let Some((scalar, immediate)) = split(b.func, offset) {
            let (vector, known) = (constant(b, VGPR, 0), scalar + immediate);
            return Offsets { vector, scalar: constant(b, SGPR, scalar), immediate, known };
        }
        let sum = |vector, scalar, immediate| Offsets { vector, scalar, immediate, known: 0 };
        if let Some([base, addend]) = terms(b.func, offset) {
            let value = word_constant(b.func, skip_copies(b.func, addend)).unwrap_or(0);
            match split_constant(b.func, value, span).filter(|_| value.cast_signed() > 0) {
                Some((scalar, immediate)) if is_on(b.func, base, VGPR) => {
                    return sum(base, constant(b, SGPR, scalar), immediate);
                }
                Some((0, immediate)) if is_on(b.func, base, SGPR) => {
                    return sum(constant(b, VGPR, 0), base, immediate);
                }
                _ => {}
            }
            let [left, right] = [base, addend].map(|term| skip_copies(b.func, term));
            for (vector, scalar) in [(left, right), (right, left)] {
                if value.cast_signed() >= 0
                    && is_on(b.func, vector, VGPR)
                    && is_on(b.func, scalar, SGPR)
                {
                    return sum(vector, scalar, 0);
                }
            }
        }
        sum(moved_to(b, VGPR, offset), constant(b, SGPR, 0), 0)
    }
}

fn word_constant(func: &Function, reg: VReg) -> Option<u32> {
    direct_constant(func, reg)?.to_u64()?.try_into().ok()
}

/// The two terms of `offset`. GFX1250 adds offsets without wrapping, so the sum must not wrap.
fn terms(func: &Function, offset: VReg) -> Option<[VReg; 2]> {
    let sum = def_through_copies_if(func, offset, op::G_ADD)?;
    let is_exact =
        func.flags(sum).contains(InstFlags::NUW) || !func.subtarget.has(feature::GFX1250_INSTS);
    is_exact.then(|| [func.vreg(sum, 1), func.vreg(sum, 2)])
}

/// A constant as a scalar offset and an immediate. The scalar offset is an inline constant, or one
/// that neighbouring loads can share.
#[doc(alias = "splitMUBUFOffset")]
fn split_constant(func: &Function, value: u32, span: u32) -> Option<(i64, i64)> {
    let field = (1 << buffer_offset_bits(&func.subtarget)) - 1;
    let largest = field - field % span;
    let immediate = match value.saturating_sub(largest) {
        0..=MAX_INLINE_CONSTANT => value.min(largest),
        _ => value.wrapping_add(span) & field,
    };
    // Before GFX8, a scalar offset escapes the range check.
    let allows_scalar = Generation::of(&func.subtarget) >= Generation::Gfx8
        && !func.subtarget.has(feature::RESTRICTED_SOFFSET);
    let scalar = value.wrapping_sub(immediate);
    (scalar == 0 || allows_scalar).then_some((scalar.into(), immediate.into()))
}
