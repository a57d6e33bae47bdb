//! Loads and stores that the target cannot make in one access.

use rllc_mir::op::*;
use rllc_mir::{InstFlags, MemOperand, Predicate, Type, VReg};

use crate::legalizer::shorthand::{
    binary, compare_into, extract_lane, keep_low_bits, with_constant,
};
use crate::legalizer::{Outcome, Unable, hooks, pieces, registers, replaced, require};
use crate::{Context, Dest, operands};

fn access(cx: &Context<'_>) -> Outcome<MemOperand> {
    let access = cx.memory(cx.root).first().copied();
    access.filter(|access| access.ty.is_valid() && !access.ty.is_scalable()).ok_or(Unable)
}

/// The same address, accessed as another type. What was known of the old access is dropped.
fn retyped(access: MemOperand, ty: Type) -> MemOperand {
    let (tbaa, alias_scope, noalias, noalias_address_space) = (None, None, None, None);
    MemOperand { tbaa, alias_scope, noalias, noalias_address_space, ..access.part(0, ty) }
}

fn address_at(cx: &mut Context<'_>, base: VReg, offset: u32) -> VReg {
    if offset == 0 {
        return base;
    }
    let offset = cx.constant(cx.ty(base).as_integers(), offset.into());
    let address = cx.new_vreg_like(base);
    cx.build_with(G_PTR_ADD, address, operands![base, offset], InstFlags::NUW | InstFlags::INBOUNDS)
}

pub fn narrow(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let (opcode, [value, address], access) = (cx.opcode(cx.root), registers(cx), access(cx)?);
    let bits = 8 * access.ty.bytes();
    if opcode == G_STORE && bits > narrow.bits() && bits != cx.ty(value).bits() {
        return lower_store(cx);
    }
    if matches!(opcode, G_LOAD | G_STORE) && bits == cx.ty(value).bits() {
        return split(cx, narrow);
    }
    require(bits <= narrow.bits())?;
    if opcode == G_STORE {
        let truncated = cx.new_vreg(narrow);
        cx.build(G_TRUNC, truncated, operands![value]);
        cx.store(truncated, address, access);
        return replaced(cx);
    }
    let load = if access.ty.bits() == narrow.bits() { G_LOAD } else { opcode };
    let loaded = cx.load(load, narrow, address, access);
    let extension = match opcode {
        G_SEXTLOAD => G_SEXT,
        G_ZEXTLOAD => G_ZEXT,
        _ => G_ANYEXT,
    };
    cx.build(extension, value, operands![loaded]);
    replaced(cx)
}

/// Accesses a scalar or a vector in pieces of type `piece`.
pub fn split(cx: &mut Context<'_>, piece: Type) -> Outcome {
    let ([value, address], access) = (registers(cx), access(cx)?);
    let ty = cx.ty(value);
    require(!access.is_atomic() && ty.bits() == 8 * access.ty.bytes())?;
    require(piece.bits().is_multiple_of(8) && piece.bits() < ty.bits())?;
    let is_store = cx.opcode(cx.root) == G_STORE;
    let mut parts = if is_store { pieces::split(cx, value, piece) } else { Vec::new() };
    let is_reversed = cx.subtarget.data_layout.is_big_endian && !ty.is_vector();
    for (index, part) in pieces::piece_types(ty, piece).into_iter().enumerate() {
        let below = index as u32 * piece.bytes();
        let offset = if is_reversed { ty.bytes() - below - part.bytes() } else { below };
        let (address, access) = (address_at(cx, address, offset), access.part(offset.into(), part));
        if is_store {
            cx.store(parts[index], address, access);
        } else {
            parts.push(cx.load(G_LOAD, part, address, access));
        }
    }
    if !is_store {
        pieces::join(cx, value, &parts);
    }
    replaced(cx)
}

/// The two accesses that replace one of an odd size, or a misaligned one.
fn halves(cx: &Context<'_>, access: &MemOperand) -> Outcome<[MemOperand; 2]> {
    let bits = access.ty.bits();
    if bits.is_power_of_two() {
        let is_aligned = access.align() >= u64::from(access.ty.bytes());
        require(!is_aligned && !hooks(cx).allows_misaligned(&cx.subtarget, access))?;
    }
    require(!access.is_atomic())?;
    let first = bits.next_power_of_two() / 2;
    let second = access.part((first / 8).into(), Type::scalar(bits - first));
    Ok([access.part(0, Type::scalar(first)), second])
}

pub fn lower_load(cx: &mut Context<'_>) -> Outcome {
    let (opcode, [result, address], access) = (cx.opcode(cx.root), registers(cx), access(cx)?);
    let ty = cx.ty(result);
    if !access.ty.bits().is_multiple_of(8) {
        return load_whole_bytes(cx, access);
    }
    require(!cx.subtarget.data_layout.is_big_endian)?;
    let [low_access, high_access] = halves(cx, &access)?;
    if access.ty.is_vector() {
        require(access.ty == ty)?;
        // Alignment ensures that the extra lanes are on the same page.
        let padded = ty.with_lanes(ty.lanes().next_power_of_two());
        let is_within_alignment = access.align() >= u64::from(padded.bytes());
        if padded == ty || !is_within_alignment || !ty.element_bits().is_power_of_two() {
            return split(cx, ty.element());
        }
        let loaded = cx.load(G_LOAD, padded, address, access.part(0, padded));
        pieces::trim(cx, result, loaded);
        return replaced(cx);
    }
    let wide = Type::scalar(ty.bits().next_power_of_two());
    let low = cx.load(G_ZEXTLOAD, wide, address, low_access);
    let address = address_at(cx, address, low_access.ty.bytes());
    let high = cx.load(opcode, wide, address, high_access);
    let high = with_constant(cx, G_SHL, high, low_access.ty.bits());
    let dest = if wide == ty { Dest::from(result) } else { wide.into() };
    let joined = cx.build(G_OR, dest, operands![high, low]);
    if wide.bits() > ty.bits() {
        cx.build(G_TRUNC, result, operands![joined]);
    } else if wide != ty {
        cx.cast(result, joined);
    }
    replaced(cx)
}

/// The spare bits of the last byte were stored as zeros.
fn load_whole_bytes(cx: &mut Context<'_>, access: MemOperand) -> Outcome {
    let (opcode, [result, address]) = (cx.opcode(cx.root), registers(cx));
    require(!access.ty.is_vector())?;
    let (bits, bytes) = (i64::from(access.ty.bits()), Type::scalar(8 * access.ty.bytes()));
    let access = retyped(access, bytes);
    let value = if bytes.bits() > cx.ty(result).bits() { cx.new_vreg(bytes) } else { result };
    if opcode == G_LOAD && cx.ty(value) != bytes {
        cx.load(G_LOAD, value, address, access);
    } else {
        let loaded = cx.load(G_LOAD, cx.ty(value), address, access);
        let extension = if opcode == G_SEXTLOAD { G_SEXT_INREG } else { G_ASSERT_ZEXT };
        cx.build(extension, value, operands![loaded, bits]);
    }
    if value != result {
        cx.build(G_TRUNC, result, operands![value]);
    }
    replaced(cx)
}

pub fn lower_store(cx: &mut Context<'_>) -> Outcome {
    let ([mut value, address], access) = (registers(cx), access(cx)?);
    let (ty, stored) = (cx.ty(value), access.ty);
    if stored.is_vector() && !stored.element_bits().is_multiple_of(8) {
        let packed = pack_lanes(cx, value, stored);
        cx.store(packed, address, retyped(access, cx.ty(packed)));
    } else if stored.is_vector() {
        require(stored == ty)?;
        return split(cx, ty.element());
    } else if !stored.bits().is_multiple_of(8) {
        let bytes = Type::scalar(8 * stored.bytes());
        if bytes.bits() > ty.bits() {
            value = cx.build(G_ANYEXT, bytes, operands![value]);
        }
        let value = keep_low_bits(cx, value, stored.bits());
        cx.store(value, address, retyped(access, bytes));
    } else {
        let [first, second] = halves(cx, &access)?;
        let value = pieces::as_scalar(cx, value);
        let low = cx.resize(G_ANYEXT, Type::scalar(stored.bits().next_power_of_two()), value);
        let is_big_endian = cx.subtarget.data_layout.is_big_endian;
        let low_bits = if is_big_endian { second.ty.bits() } else { first.ty.bits() };
        let high = with_constant(cx, G_LSHR, low, low_bits);
        let next_address = cx.object_offset(address, first.ty.bytes().into());
        let values = if is_big_endian { [high, low] } else { [low, high] };
        cx.store(values[0], address, first);
        cx.store(values[1], next_address, second);
    }
    replaced(cx)
}

/// Lanes narrower than a byte are stored without gaps, as one integer.
fn pack_lanes(cx: &mut Context<'_>, vector: VReg, stored: Type) -> VReg {
    let ty = Type::scalar(stored.bits());
    let zero = cx.constant(ty, 0);
    (0..stored.lanes()).fold(zero, |packed, index| {
        let lane = extract_lane(cx, vector, index);
        let lane = cx.resize(G_ANYEXT, stored.element(), lane);
        let lane = cx.build(G_ZEXT, ty, operands![lane]);
        let is_big_endian = cx.subtarget.data_layout.is_big_endian;
        let place = if is_big_endian { stored.lanes() - 1 - index } else { index };
        let lane = with_constant(cx, G_SHL, lane, place * stored.element_bits());
        binary(cx, G_OR, packed, lane)
    })
}

pub fn lower_exchange_with_success(cx: &mut Context<'_>) -> Outcome {
    let (root, [old, success, address, expected, new]) = (cx.root, registers(cx));
    let inputs = operands![address, expected, new];
    let exchange = cx.build_raw(G_ATOMIC_CMPXCHG, &[cx.ty(old).into()], inputs, InstFlags::empty());
    cx.copy_memory(exchange, root);
    let found = cx.vreg(exchange, 0);
    compare_into(cx, success, Predicate::Eq, found, expected);
    cx.copy(old, found);
    replaced(cx)
}
