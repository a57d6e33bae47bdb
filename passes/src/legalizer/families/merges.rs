//! Merges, unmerges, extracts and inserts: the artifacts that did not cancel.

use std::ops::Range;

use rllc_mir::op::*;
use rllc_mir::{Int, Operand, Type, VReg};

use crate::legalizer::operands::{cast_input, widen_result};
use crate::legalizer::shorthand::{binary, with_constant, with_int};
use crate::legalizer::{Outcome, immediate, pieces, registers, replaced, require};
use crate::{Context, operands};

/// The results and the source of the root, an unmerge.
pub fn unmerge_operands(cx: &Context<'_>) -> (Vec<VReg>, VReg) {
    let results: Vec<VReg> = cx.results(cx.root).collect();
    let source = cx.vreg(cx.root, results.len());
    (results, source)
}

pub fn widen_merge(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let [result, lowest] = registers(cx);
    let ty = cx.ty(result);
    if wide.bits() >= ty.bits() {
        return pack(cx, wide);
    }
    let unit = Type::scalar(pieces::gcd(cx.ty(lowest).bits(), wide.bits()));
    let inputs: Vec<VReg> = cx.inputs(cx.root).collect();
    let mut units: Vec<VReg> =
        inputs.into_iter().flat_map(|input| pieces::unmerge(cx, input, unit)).collect();
    let padded = Type::scalar(ty.bits().next_multiple_of(wide.bits()));
    units.resize((padded.bits() / unit.bits()) as usize, cx.undef(unit));
    let runs = units.chunks((wide.bits() / unit.bits()) as usize);
    let parts: Vec<VReg> = runs.map(|run| pieces::merge(cx, wide, run)).collect();
    merge_and_truncate(cx, result, &parts);
    replaced(cx)
}

fn merge_and_truncate(cx: &mut Context<'_>, result: VReg, parts: &[VReg]) {
    let bits = cx.ty(parts[0]).bits() * parts.len() as u32;
    if bits == cx.ty(result).bits() {
        pieces::merge_into(cx, result, parts);
    } else {
        let merged = pieces::merge(cx, Type::scalar(bits), parts);
        cx.build(G_TRUNC, result, operands![merged]);
    }
}

pub fn lower_merge(cx: &mut Context<'_>) -> Outcome {
    pack(cx, cx.operand_type(cx.root, 0).as_integers())
}

/// Merges by shifting each input into its place in a scalar of type `wide`.
fn pack(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let [result, lowest] = registers(cx);
    let (ty, bits) = (cx.ty(result), cx.ty(lowest).bits());
    let others: Vec<VReg> = cx.inputs(cx.root).skip(1).collect();
    let mut packed = cx.build(G_ZEXT, wide, operands![lowest]);
    for (&input, index) in others.iter().zip(1..) {
        let extended = cx.build(G_ZEXT, wide, operands![input]);
        let shifted = with_constant(cx, G_SHL, extended, index * bits);
        let dest =
            if index as usize == others.len() && wide == ty { result } else { cx.new_vreg(wide) };
        packed = cx.build(G_OR, dest, operands![packed, shifted]);
    }
    if wide != ty {
        cx.build(if ty.is_pointer() { G_INTTOPTR } else { G_TRUNC }, result, operands![packed]);
    }
    replaced(cx)
}

pub fn widen_unmerge(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let (results, source) = unmerge_operands(cx);
    let (piece, ty) = (cx.ty(results[0]), cx.ty(source));
    require(piece.is_scalar() && !ty.is_vector())?;
    let whole = if wide.bits() >= ty.bits() { wide } else { pieces::common_multiple(ty, wide) };
    let source = if whole == ty { source } else { pieces::as_scalar(cx, source) };
    let source = if whole.bits() > ty.bits() {
        cx.build(G_ANYEXT, whole, operands![source])
    } else {
        source
    };
    if whole == wide {
        return unpack(cx, &results, source);
    }
    let parts = cx.unmerge(wide, source);
    let unit = pieces::common_piece(wide, piece);
    if unit == piece {
        for (run, part) in results.chunks((wide.bits() / piece.bits()) as usize).zip(parts) {
            pieces::unmerge_lowest(cx, run, part);
        }
    } else {
        let units: Vec<VReg> =
            parts.into_iter().flat_map(|part| pieces::unmerge(cx, part, unit)).collect();
        for (&result, run) in
            results.iter().zip(units.chunks((piece.bits() / unit.bits()) as usize))
        {
            cx.merge(result, run);
        }
    }
    replaced(cx)
}

pub fn lower_unmerge(cx: &mut Context<'_>) -> Outcome {
    let (results, source) = unmerge_operands(cx);
    require(cx.ty(results[0]).is_scalar() && !cx.ty(source).is_scalable())?;
    let source = pieces::as_scalar(cx, source);
    unpack(cx, &results, source)
}

/// Unmerges a scalar by shifting each result down.
fn unpack(cx: &mut Context<'_>, results: &[VReg], source: VReg) -> Outcome {
    for (&result, index) in results.iter().zip(0..) {
        shift_out(cx, result, source, index * cx.ty(result).bits());
    }
    replaced(cx)
}

fn shift_out(cx: &mut Context<'_>, result: VReg, source: VReg, offset: u32) {
    let lowered = if offset == 0 { source } else { with_constant(cx, G_LSHR, source, offset) };
    cx.build(G_TRUNC, result, operands![lowered]);
}

pub fn widen_extract_result(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let ([result, source], offset) = (registers(cx), immediate(cx, 2)?);
    require(cx.ty(result).is_scalar() && !cx.ty(source).is_vector())?;
    let mut source = pieces::as_scalar(cx, source);
    if offset == 0 || wide.bits() > cx.ty(source).bits() {
        source = cx.resize(G_ANYEXT, wide, source);
    }
    shift_out(cx, result, source, offset);
    replaced(cx)
}

pub fn widen_extract_source(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let (root, [result, source], offset) = (cx.root, registers(cx), immediate(cx, 2)?);
    let ty = cx.ty(source);
    let is_lane = cx.ty(result) == ty.element() && offset.is_multiple_of(ty.element_bits());
    require(ty.is_scalar() || ty.is_vector() && is_lane)?;
    cast_input(cx, 1, wide, G_ANYEXT);
    if ty.is_vector() {
        let offset = offset / ty.element_bits() * wide.element_bits();
        cx.set_operand(root, 2, Operand::Imm(offset.into()));
        widen_result(cx, 0, wide.element());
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
fn slice(cx: &mut Context<'_>, value: VReg, offset: u32, length: u32) -> VReg {
    if length == cx.ty(value).bits() {
        return value;
    }
    let dest = cx.new_vreg(Type::scalar(length));
    pieces::extract(cx, dest, value, offset)
}

pub fn narrow_extract(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let ([result, source], offset) = (registers(cx), immediate(cx, 2)?);
    require(cx.ty(source).bits().is_multiple_of(narrow.bits()))?;
    let field = offset..offset + cx.ty(result).bits();
    let count = cx.ty(source).bits() / narrow.bits();
    let shares: Vec<Range<u32>> =
        (0..count).filter_map(|index| overlap(narrow, index, &field)).collect();
    require(shares.iter().all(|share| share.len() == shares[0].len()))?;
    let parts = pieces::split_evenly(cx, source, narrow);
    let take = |share: Range<u32>| {
        let part = parts[(share.start / narrow.bits()) as usize];
        slice(cx, part, share.start % narrow.bits(), share.end - share.start)
    };
    let slices: Vec<VReg> = shares.into_iter().map(take).collect();
    pieces::merge_into(cx, result, &slices);
    replaced(cx)
}

pub fn narrow_insert(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let ([result, container, value], offset) = (registers(cx), immediate(cx, 3)?);
    let field = offset..offset + cx.ty(value).bits();
    let mut parts = pieces::split(cx, container, narrow);
    for (part, index) in parts.iter_mut().zip(0..) {
        if cx.ty(*part) != narrow {
            let extended = cx.new_vreg(narrow);
            *part = cx.build(G_ANYEXT, extended, operands![*part]);
        }
        let Some(share) = overlap(narrow, index, &field) else { continue };
        let piece = slice(cx, value, share.start - offset, share.end - share.start);
        *part = if cx.ty(piece) == narrow && piece == value {
            piece
        } else if cx.ty(piece).bits() == narrow.bits() {
            cx.cast(narrow, piece)
        } else {
            cx.build(
                G_INSERT,
                narrow,
                operands![*part, piece, i64::from(share.start % narrow.bits())],
            )
        };
    }
    merge_and_truncate(cx, result, &parts);
    replaced(cx)
}

/// The lanes of `vector` that a field of this type covers exactly.
fn whole_lanes(vector: Type, field: Type, offset: u32) -> Option<Range<usize>> {
    let bits = vector.element_bits();
    let is_aligned = offset.is_multiple_of(bits) && field.bits().is_multiple_of(bits);
    (vector.is_fixed_vector() && is_aligned)
        .then(|| (offset / bits) as usize..((offset + field.bits()) / bits) as usize)
}

pub fn lower_extract(cx: &mut Context<'_>) -> Outcome {
    let ([result, source], offset) = (registers(cx), immediate(cx, 2)?);
    let (field, ty) = (cx.ty(result), cx.ty(source));
    if let Some(range) = whole_lanes(ty, field, offset) {
        let lanes = cx.unmerge(ty.element(), source);
        pieces::merge_into(cx, result, &lanes[range]);
    } else {
        require(field.is_scalar() && (ty.is_scalar() || ty.element() == field))?;
        let source = pieces::as_scalar(cx, source);
        shift_out(cx, result, source, offset);
    }
    replaced(cx)
}

pub fn lower_insert(cx: &mut Context<'_>) -> Outcome {
    let ([result, container, value], offset) = (registers(cx), immediate(cx, 3)?);
    let (field, ty) = (cx.ty(value), cx.ty(result));
    if let Some(range) = whole_lanes(ty, field, offset).filter(|_| !field.is_pointer()) {
        let mut lanes = cx.unmerge(ty.element(), container);
        lanes[range].copy_from_slice(&pieces::unmerge(cx, value, ty.element()));
        cx.merge(result, &lanes);
        return replaced(cx);
    }
    require(
        !field.is_vector() && (!ty.is_vector() || ty.element() == field && !ty.has_pointers()),
    )?;
    let [container, value] = [container, value].map(|each| pieces::as_scalar(cx, each));
    let value = cx.build(G_ZEXT, cx.ty(container), operands![value]);
    let value = if offset == 0 { value } else { with_constant(cx, G_SHL, value, offset) };
    let outside = !&Int::low_bits(ty.bits(), field.bits()).shl(offset);
    let cleared = with_int(cx, G_AND, container, &outside);
    let inserted = binary(cx, G_OR, cleared, value);
    cx.cast(result, inserted);
    replaced(cx)
}
