//! Merges, unmerges, extracts and inserts: the artifacts that did not cancel.

use std::ops::Range;

use rllc_mir::op::*;
use rllc_mir::{Int, Operand, Type, VReg};

use crate::legalizer::operands::{cast_input, widen_result};
use crate::legalizer::shorthand::{binary, with_constant, with_int};
use crate::legalizer::{Outcome, immediate, pieces, registers, replaced, require};
use crate::{Context, MachineIRBuilder, operands};

/// The results and the source of the root, an unmerge.
pub fn unmerge_operands(cx: &Context<'_>) -> (Vec<VReg>, VReg) {
    let results: Vec<VReg> = cx.func.results(cx.root).collect();
    let source = cx.func.vreg(cx.root, results.len());
    (results, source)
}

pub fn widen_merge(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let [result, lowest] = registers(&b.context());
    let ty = b.func.ty(result);
    if wide.bits() >= ty.bits() {
        return pack(b, wide);
    }
    let unit = Type::scalar(pieces::gcd(b.func.ty(lowest).bits(), wide.bits()));
    let inputs: Vec<VReg> = b.func.inputs(b.root).collect();
    let mut units: Vec<VReg> =
        inputs.into_iter().flat_map(|input| pieces::unmerge(b, input, unit)).collect();
    let padded = Type::scalar(ty.bits().next_multiple_of(wide.bits()));
    units.resize((padded.bits() / unit.bits()) as usize, b.undef(unit));
    let runs = units.chunks((wide.bits() / unit.bits()) as usize);
    let parts: Vec<VReg> = runs.map(|run| pieces::merge(b, wide, run)).collect();
    merge_and_truncate(b, result, &parts);
    replaced(b)
}

fn merge_and_truncate(b: &mut MachineIRBuilder<'_>, result: VReg, parts: &[VReg]) {
    let bits = b.func.ty(parts[0]).bits() * parts.len() as u32;
    if bits == b.func.ty(result).bits() {
        pieces::merge_into(b, result, parts);
    } else {
        let merged = pieces::merge(b, Type::scalar(bits), parts);
        b.build(G_TRUNC, result, operands![merged]);
    }
}

pub fn lower_merge(b: &mut MachineIRBuilder<'_>) -> Outcome {
    pack(b, b.func.operand_type(b.root, 0).as_integers())
}

/// Merges by shifting each input into its place in a scalar of type `wide`.
fn pack(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let [result, lowest] = registers(&b.context());
    let (ty, bits) = (b.func.ty(result), b.func.ty(lowest).bits());
    let others: Vec<VReg> = b.func.inputs(b.root).skip(1).collect();
    let mut packed = b.build(G_ZEXT, wide, operands![lowest]);
    for (&input, index) in others.iter().zip(1..) {
        let extended = b.build(G_ZEXT, wide, operands![input]);
        let shifted = with_constant(b, G_SHL, extended, index * bits);
        let dest = if index as usize == others.len() && wide == ty {
            result
        } else {
            b.func.new_vreg(wide)
        };
        packed = b.build(G_OR, dest, operands![packed, shifted]);
    }
    if wide != ty {
        b.build(if ty.is_pointer() { G_INTTOPTR } else { G_TRUNC }, result, operands![packed]);
    }
    replaced(b)
}

pub fn widen_unmerge(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let (results, source) = unmerge_operands(&b.context());
    let (piece, ty) = (b.func.ty(results[0]), b.func.ty(source));
    require(piece.is_scalar() && !ty.is_vector())?;
    let whole = if wide.bits() >= ty.bits() { wide } else { pieces::lcm_type(ty, wide) };
    let source = if whole == ty { source } else { pieces::as_scalar(b, source) };
    let source =
        if whole.bits() > ty.bits() { b.build(G_ANYEXT, whole, operands![source]) } else { source };
    if whole == wide {
        return unpack(b, &results, source);
    }
    let parts = b.unmerge(wide, source);
    let unit = pieces::gcd_type(wide, piece);
    if unit == piece {
        for (run, part) in results.chunks((wide.bits() / piece.bits()) as usize).zip(parts) {
            pieces::unmerge_lowest(b, run, part);
        }
    } else {
        let units: Vec<VReg> =
            parts.into_iter().flat_map(|part| pieces::unmerge(b, part, unit)).collect();
        for (&result, run) in
            results.iter().zip(units.chunks((piece.bits() / unit.bits()) as usize))
        {
            b.merge(result, run);
        }
    }
    replaced(b)
}

pub fn lower_unmerge(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (results, source) = unmerge_operands(&b.context());
    require(b.func.ty(results[0]).is_scalar() && !b.func.ty(source).is_scalable())?;
    let source = pieces::as_scalar(b, source);
    unpack(b, &results, source)
}

/// Unmerges a scalar by shifting each result down.
fn unpack(b: &mut MachineIRBuilder<'_>, results: &[VReg], source: VReg) -> Outcome {
    for (&result, index) in results.iter().zip(0..) {
        shift_out(b, result, source, index * b.func.ty(result).bits());
    }
    replaced(b)
}

fn shift_out(b: &mut MachineIRBuilder<'_>, result: VReg, source: VReg, offset: u32) {
    let lowered = if offset == 0 { source } else { with_constant(b, G_LSHR, source, offset) };
    b.build(G_TRUNC, result, operands![lowered]);
}

pub fn widen_extract_result(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let ([result, source], offset) = (registers(&b.context()), immediate(&b.context(), 2)?);
    require(b.func.ty(result).is_scalar() && !b.func.ty(source).is_vector())?;
    let mut source = pieces::as_scalar(b, source);
    if offset == 0 || wide.bits() > b.func.ty(source).bits() {
        source = b.ext_or_trunc(G_ANYEXT, wide, source);
    }
    shift_out(b, result, source, offset);
    replaced(b)
}

pub fn widen_extract_source(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let (root, [result, source], offset) =
        (b.root, registers(&b.context()), immediate(&b.context(), 2)?);
    let ty = b.func.ty(source);
    let is_lane = b.func.ty(result) == ty.element() && offset.is_multiple_of(ty.element_bits());
    require(ty.is_scalar() || ty.is_vector() && is_lane)?;
    cast_input(b, 1, wide, G_ANYEXT);
    if ty.is_vector() {
        let offset = offset / ty.element_bits() * wide.element_bits();
        b.func.set_operand(root, 2, Operand::Imm(offset.into()));
        widen_result(b, 0, wide.element());
    }
    Ok(())
}

/// The bits that piece `index` shares with `field`, if there are any.
fn overlap(piece: Type, index: u32, field: &Range<u32>) -> Option<Range<u32>> {
    let start = index * piece.bits();
    let shared = field.start.max(start)..field.end.min(start + piece.bits());
    (!shared.is_empty()).then_some(shared)
}

/// `length` bits of `value`, from `offset` up.
fn slice(b: &mut MachineIRBuilder<'_>, value: VReg, offset: u32, length: u32) -> VReg {
    if length == b.func.ty(value).bits() {
        return value;
    }
    let dest = b.func.new_vreg(Type::scalar(length));
    pieces::extract(b, dest, value, offset)
}

pub fn narrow_extract(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let ([result, source], offset) = (registers(&b.context()), immediate(&b.context(), 2)?);
    require(b.func.ty(source).bits().is_multiple_of(narrow.bits()))?;
    let field = offset..offset + b.func.ty(result).bits();
    let count = b.func.ty(source).bits() / narrow.bits();
    let shares: Vec<Range<u32>> =
        (0..count).filter_map(|index| overlap(narrow, index, &field)).collect();
    require(shares.iter().all(|share| share.len() == shares[0].len()))?;
    let parts = pieces::split_evenly(b, source, narrow);
    let take = |share: Range<u32>| {
        let part = parts[(share.start / narrow.bits()) as usize];
        slice(b, part, share.start % narrow.bits(), share.end - share.start)
    };
    let slices: Vec<VReg> = shares.into_iter().map(take).collect();
    pieces::merge_into(b, result, &slices);
    replaced(b)
}

pub fn narrow_insert(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let ([result, container, value], offset) =
        (registers(&b.context()), immediate(&b.context(), 3)?);
    let field = offset..offset + b.func.ty(value).bits();
    let mut parts = pieces::split(b, container, narrow);
    for (part, index) in parts.iter_mut().zip(0..) {
        if b.func.ty(*part) != narrow {
            let extended = b.func.new_vreg(narrow);
            *part = b.build(G_ANYEXT, extended, operands![*part]);
        }
        let Some(share) = overlap(narrow, index, &field) else { continue };
        let piece = slice(b, value, share.start - offset, share.end - share.start);
        *part = if b.func.ty(piece) == narrow && piece == value {
            piece
        } else if b.func.ty(piece).bits() == narrow.bits() {
            b.cast(narrow, piece)
        } else {
            b.build(
                G_INSERT,
                narrow,
                operands![*part, piece, i64::from(share.start % narrow.bits())],
            )
        };
    }
    merge_and_truncate(b, result, &parts);
    replaced(b)
}

/// The lanes of `vector` that a field of this type covers exactly.
fn whole_lanes(vector: Type, field: Type, offset: u32) -> Option<Range<usize>> {
    let bits = vector.element_bits();
    let is_aligned = offset.is_multiple_of(bits) && field.bits().is_multiple_of(bits);
    (vector.is_fixed_vector() && is_aligned)
        .then(|| (offset / bits) as usize..((offset + field.bits()) / bits) as usize)
}

pub fn lower_extract(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, source], offset) = (registers(&b.context()), immediate(&b.context(), 2)?);
    let (field, ty) = (b.func.ty(result), b.func.ty(source));
    if let Some(range) = whole_lanes(ty, field, offset) {
        let lanes = b.unmerge(ty.element(), source);
        pieces::merge_into(b, result, &lanes[range]);
    } else {
        require(field.is_scalar() && (ty.is_scalar() || ty.element() == field))?;
        let source = pieces::as_scalar(b, source);
        shift_out(b, result, source, offset);
    }
    replaced(b)
}

pub fn lower_insert(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, container, value], offset) =
        (registers(&b.context()), immediate(&b.context(), 3)?);
    let (field, ty) = (b.func.ty(value), b.func.ty(result));
    if let Some(range) = whole_lanes(ty, field, offset).filter(|_| !field.is_pointer()) {
        let mut lanes = b.unmerge(ty.element(), container);
        lanes[range].copy_from_slice(&pieces::unmerge(b, value, ty.element()));
        b.merge(result, &lanes);
        return replaced(b);
    }
    require(
        !field.is_vector() && (!ty.is_vector() || ty.element() == field && !ty.has_pointers()),
    )?;
    let [container, value] = [container, value].map(|each| {
        // In a vector, the field and the other lanes must not spoil each other.
        let each = if ty.is_vector() { b.packable(each) } else { each };
        pieces::as_scalar(b, each)
    });
    let value = b.build(G_ZEXT, b.func.ty(container), operands![value]);
    let value = if offset == 0 { value } else { with_constant(b, G_SHL, value, offset) };
    let outside = !&Int::low_bits(ty.bits(), field.bits()).shl(offset);
    let cleared = with_int(b, G_AND, container, &outside);
    let inserted = binary(b, G_OR, cleared, value);
    b.cast(result, inserted);
    replaced(b)
}
