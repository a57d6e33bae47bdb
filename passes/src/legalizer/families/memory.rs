//! Loads and stores that the target cannot make in one access.

use rllc_mir::op::*;
use rllc_mir::{InstFlags, MemOperand, Predicate, Type, VReg};

use crate::analysis::constant_value;
use crate::combine::memory::memcpy::{inline_mem_op, mem_op_accesses};
use crate::legalizer::shorthand::{
    binary, compare_into, extract_lane, keep_low_bits, with_constant,
};
use crate::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use crate::{Context, Dest, MachineIRBuilder, Misaligned, operands};

fn access(cx: &Context<'_>) -> Outcome<MemOperand> {
    let access = cx.func.memory(cx.root).first().copied();
    access.filter(|access| access.ty.is_valid() && !access.ty.is_scalable()).ok_or(Unable)
}

/// A memory operand of another type at the same address, without the old one's metadata.
fn retyped(access: MemOperand, ty: Type) -> MemOperand {
    let (tbaa, alias_scope, noalias, noalias_address_space) = (None, None, None, None);
    MemOperand { tbaa, alias_scope, noalias, noalias_address_space, ..access.part(0, ty) }
}

fn address_at(b: &mut MachineIRBuilder<'_>, base: VReg, offset: u32) -> VReg {
    if offset == 0 {
        return base;
    }
    let offset = b.constant(b.func.ty(base).as_integers(), offset.into());
    let address = b.func.new_vreg_like(base);
    b.build_with(G_PTR_ADD, address, operands![base, offset], InstFlags::NUW | InstFlags::INBOUNDS)
}

pub fn narrow(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let (opcode, [value, address], access) =
        (b.func.opcode(b.root), registers(&b.context()), access(&b.context())?);
    let bits = 8 * access.ty.bytes();
    if opcode == G_STORE && access.ty.bits() > narrow.bits() && bits != b.func.ty(value).bits() {
        return lower_store(b);
    }
    if matches!(opcode, G_LOAD | G_STORE) && bits == b.func.ty(value).bits() {
        return split(b, narrow);
    }
    require(access.ty.bits() <= narrow.bits())?;
    if opcode == G_STORE {
        let truncated = b.func.new_vreg(narrow);
        b.build(G_TRUNC, truncated, operands![value]);
        b.store(truncated, address, access);
        return replaced(b);
    }
    let load = if access.ty.bits() == narrow.bits() { G_LOAD } else { opcode };
    let loaded = b.load(load, narrow, address, access);
    let extension = match opcode {
        G_SEXTLOAD => G_SEXT,
        G_ZEXTLOAD => G_ZEXT,
        _ => G_ANYEXT,
    };
    b.build(extension, value, operands![loaded]);
    replaced(b)
}

/// Accesses a scalar or a vector in pieces of type `piece`.
pub fn split(b: &mut MachineIRBuilder<'_>, piece: Type) -> Outcome {
    let ([value, address], access) = (registers(&b.context()), access(&b.context())?);
    let ty = b.func.ty(value);
    require(!access.is_atomic() && ty.bits() == 8 * access.ty.bytes())?;
    require(piece.bits().is_multiple_of(8) && piece.bits() < ty.bits())?;
    let is_store = b.func.opcode(b.root) == G_STORE;
    let mut parts = if is_store { pieces::split(b, value, piece) } else { Vec::new() };
    let is_reversed = b.func.subtarget.data_layout.is_big_endian && !ty.is_vector();
    for (index, part) in pieces::piece_types(ty, piece).into_iter().enumerate() {
        let below = index as u32 * piece.bytes();
        let offset = if is_reversed { ty.bytes() - below - part.bytes() } else { below };
        let (address, access) = (address_at(b, address, offset), access.part(offset.into(), part));
        if is_store {
            b.store(parts[index], address, access);
        } else {
            parts.push(b.load(G_LOAD, part, address, access));
        }
    }
    if !is_store {
        pieces::join(b, value, &parts);
    }
    replaced(b)
}

/// The two accesses that replace one of an odd size, or a misaligned one.
fn halves(cx: &Context<'_>, access: &MemOperand) -> Outcome<[MemOperand; 2]> {
    let bits = access.ty.bits();
    if bits.is_power_of_two() {
        let is_aligned = access.align() >= u64::from(access.ty.bytes());
        require(
            !is_aligned && cx.pass.lowering.misaligned(cx.func, access) == Misaligned::Unsupported,
        )?;
    }
    require(!access.is_atomic())?;
    let first = bits.next_power_of_two() / 2;
    let second = access.part((first / 8).into(), Type::scalar(bits - first));
    Ok([access.part(0, Type::scalar(first)), second])
}

pub fn lower_load(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (opcode, [result, address], access) =
        (b.func.opcode(b.root), registers(&b.context()), access(&b.context())?);
    let ty = b.func.ty(result);
    if !access.ty.bits().is_multiple_of(8) {
        return load_whole_bytes(b, access);
    }
    require(!b.func.subtarget.data_layout.is_big_endian)?;
    let [low_access, high_access] = halves(&b.context(), &access)?;
    if access.ty.is_vector() {
        require(access.ty == ty)?;
        // Alignment ensures that the extra lanes are on the same page.
        let padded = ty.with_lanes(ty.lanes().next_power_of_two());
        let is_within_alignment = access.align() >= u64::from(padded.bytes());
        if padded == ty || !is_within_alignment || !ty.element_bits().is_power_of_two() {
            return split(b, ty.element());
        }
        let loaded = b.load(G_LOAD, padded, address, access.part(0, padded));
        pieces::trim(b, result, loaded);
        return replaced(b);
    }
    let wide = Type::scalar(ty.bits().next_power_of_two());
    let low = b.load(G_ZEXTLOAD, wide, address, low_access);
    let address = address_at(b, address, low_access.ty.bytes());
    let high = b.load(opcode, wide, address, high_access);
    let high = with_constant(b, G_SHL, high, low_access.ty.bits());
    let dest = if wide == ty { Dest::from(result) } else { wide.into() };
    let joined = b.build(G_OR, dest, operands![high, low]);
    if wide.bits() > ty.bits() {
        b.build(G_TRUNC, result, operands![joined]);
    } else if wide != ty {
        b.cast(result, joined);
    }
    replaced(b)
}

/// The spare bits of the last byte were stored as zeros.
fn load_whole_bytes(b: &mut MachineIRBuilder<'_>, access: MemOperand) -> Outcome {
    let (opcode, [result, address]) = (b.func.opcode(b.root), registers(&b.context()));
    require(!access.ty.is_vector())?;
    let (bits, bytes) = (i64::from(access.ty.bits()), Type::scalar(8 * access.ty.bytes()));
    let access = retyped(access, bytes);
    let value =
        if bytes.bits() > b.func.ty(result).bits() { b.func.new_vreg(bytes) } else { result };
    if opcode == G_LOAD && b.func.ty(value) != bytes {
        b.load(G_LOAD, value, address, access);
    } else {
        let loaded = b.load(G_LOAD, b.func.ty(value), address, access);
        let extension = if opcode == G_SEXTLOAD { G_SEXT_INREG } else { G_ASSERT_ZEXT };
        b.build(extension, value, operands![loaded, bits]);
    }
    if value != result {
        b.build(G_TRUNC, result, operands![value]);
    }
    replaced(b)
}

pub fn lower_store(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([mut value, address], access) = (registers(&b.context()), access(&b.context())?);
    let (ty, stored) = (b.func.ty(value), access.ty);
    if stored.is_vector() && !stored.element_bits().is_multiple_of(8) {
        let packed = pack_lanes(b, value, stored);
        b.store(packed, address, retyped(access, b.func.ty(packed)));
    } else if stored.is_vector() {
        require(stored == ty)?;
        return split(b, ty.element());
    } else if !stored.bits().is_multiple_of(8) {
        let bytes = Type::scalar(8 * stored.bytes());
        if bytes.bits() > ty.bits() {
            value = b.build(G_ANYEXT, bytes, operands![value]);
        }
        let value = keep_low_bits(b, value, stored.bits());
        b.store(value, address, retyped(access, bytes));
    } else {
        let [first, second] = halves(&b.context(), &access)?;
        let value = pieces::as_scalar(b, value);
        let low = b.ext_or_trunc(G_ANYEXT, Type::scalar(stored.bits().next_power_of_two()), value);
        let is_big_endian = b.func.subtarget.data_layout.is_big_endian;
        let low_bits = if is_big_endian { second.ty.bits() } else { first.ty.bits() };
        let high = with_constant(b, G_LSHR, low, low_bits);
        let next_address = b.object_ptr_offset(address, first.ty.bytes().into());
        let values = if is_big_endian { [high, low] } else { [low, high] };
        b.store(values[0], address, first);
        b.store(values[1], next_address, second);
    }
    replaced(b)
}

/// Lanes narrower than a byte are stored without gaps, as one integer.
fn pack_lanes(b: &mut MachineIRBuilder<'_>, vector: VReg, stored: Type) -> VReg {
    let ty = Type::scalar(stored.bits());
    let zero = b.constant(ty, 0);
    (0..stored.lanes()).fold(zero, |packed, index| {
        let lane = extract_lane(b, vector, index);
        let lane = b.ext_or_trunc(G_ANYEXT, stored.element(), lane);
        let lane = b.build(G_ZEXT, ty, operands![lane]);
        let is_big_endian = b.func.subtarget.data_layout.is_big_endian;
        let place = if is_big_endian { stored.lanes() - 1 - index } else { index };
        let lane = with_constant(b, G_SHL, lane, place * stored.element_bits());
        binary(b, G_OR, packed, lane)
    })
}

/// A `G_MEMCPY`, `G_MEMMOVE` or `G_MEMSET` of a known length becomes loads and stores.
pub fn lower_mem_op(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let length = constant_value(b.func, b.func.vreg(b.root, 2)).and_then(|length| length.to_u64());
    let length = length.and_then(|length| i64::try_from(length).ok()).ok_or(Unable)?;
    let accesses = mem_op_accesses(&b.context(), b.root, length).ok_or(Unable)?;
    inline_mem_op(b, &accesses);
    Ok(())
}

pub fn lower_cmpxchg_with_success(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (root, [old, success, address, expected, new]) = (b.root, registers(&b.context()));
    let inputs = operands![address, expected, new];
    let exchange =
        b.build_raw(G_ATOMIC_CMPXCHG, &[b.func.ty(old).into()], inputs, InstFlags::empty());
    b.func.copy_memory(exchange, root);
    let found = b.func.vreg(exchange, 0);
    compare_into(b, success, Predicate::Eq, found, expected);
    b.copy(old, found);
    replaced(b)
}
