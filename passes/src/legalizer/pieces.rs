//! Cutting values into pieces and joining them again. Pieces are listed lowest first.

use rllc_mir::{Opcode, Type, VReg, op};

use crate::{Context, Dest, operands};

pub fn gcd(mut first: u32, mut second: u32) -> u32 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}

/// The largest type that both are made of, with the elements of `first` where it can.
pub fn common_piece(first: Type, second: Type) -> Type {
    let bits = match (first.is_vector(), second.is_vector()) {
        _ if first.bits() == second.bits() => return first,
        (true, true) => gcd(first.bits(), second.bits()),
        _ => gcd(first.element_bits(), second.element_bits()),
    };
    match bits % first.element_bits() {
        0 => Type::vector(bits / first.element_bits(), first),
        _ => Type::scalar(gcd(bits, first.element_bits())),
    }
}

/// The smallest type that is made of either, with the elements of `first`.
pub fn common_multiple(first: Type, second: Type) -> Type {
    let bits = first.bits() / gcd(first.bits(), second.bits()) * second.bits();
    match bits {
        _ if bits == first.bits() => first,
        _ if first.is_vector() || second.is_vector() => {
            Type::vector(bits / first.element_bits(), first)
        }
        _ if bits == second.bits() => second,
        _ => Type::scalar(bits),
    }
}

/// Unmerges into new registers. Unlike [`Context::unmerge`], this never reuses an instruction.
pub fn split_evenly(cx: &mut Context<'_>, value: VReg, piece: Type) -> Vec<VReg> {
    let count = cx.ty(value).bits() / piece.bits();
    if count == 1 {
        return vec![value];
    }
    let pieces: Vec<VReg> = (0..count).map(|_| cx.new_vreg(piece)).collect();
    cx.unmerge_into(&pieces, value);
    pieces
}

/// Unmerges `value`, unless it is a single piece already.
pub fn unmerge(cx: &mut Context<'_>, value: VReg, piece: Type) -> Vec<VReg> {
    if cx.ty(value).bits() == piece.bits() { vec![value] } else { cx.unmerge(piece, value) }
}

/// Unmerges `value` so that `first` is its lowest piece, and the others are unused.
pub fn unmerge_lowest(cx: &mut Context<'_>, first: &[VReg], value: VReg) -> Vec<VReg> {
    let piece = cx.ty(first[0]);
    let mut pieces = first.to_vec();
    pieces.resize_with((cx.ty(value).bits() / piece.bits()) as usize, || cx.new_vreg(piece));
    cx.unmerge_into(&pieces, value);
    pieces
}

/// Merges `pieces`, or passes on the only one.
pub fn merge(cx: &mut Context<'_>, ty: Type, pieces: &[VReg]) -> VReg {
    if let &[only] = pieces { only } else { cx.merge(ty, pieces) }
}

/// Merges `pieces` into `dest`, or copies the only one.
pub fn merge_into(cx: &mut Context<'_>, dest: VReg, pieces: &[VReg]) -> VReg {
    if let &[only] = pieces { cx.cast(dest, only) } else { cx.merge(dest, pieces) }
}

/// Merges each run of `count` pieces of a vector. The last run may be shorter.
pub fn group_lanes(cx: &mut Context<'_>, pieces: &[VReg], count: usize) -> Vec<VReg> {
    let piece = cx.ty(pieces[0]);
    let group = |run: &[VReg]| merge(cx, piece.with_lanes(piece.lanes() * run.len() as u32), run);
    pieces.chunks(count).map(group).collect()
}

/// Cuts a vector into vectors of `lanes` lanes, and a shorter last one if some are left over.
pub fn split_lanes(cx: &mut Context<'_>, vector: VReg, lanes: u32) -> Vec<VReg> {
    let ty = cx.ty(vector);
    if ty.lanes().is_multiple_of(lanes) {
        return split_evenly(cx, vector, ty.with_lanes(lanes));
    }
    let elements = split_evenly(cx, vector, ty.element());
    group_lanes(cx, &elements, lanes as usize)
}

/// Cuts `value` into pieces of type `piece`, and a smaller last one if bits are left over.
pub fn split(cx: &mut Context<'_>, value: VReg, piece: Type) -> Vec<VReg> {
    let ty = cx.ty(value);
    if ty.bits().is_multiple_of(piece.bits()) {
        return split_evenly(cx, value, piece);
    }
    if piece.is_vector() {
        let spare = ty.lanes() % piece.lanes();
        if spare > 1 && piece.lanes().is_multiple_of(spare) {
            let small = split_evenly(cx, value, ty.with_lanes(spare));
            return group_lanes(cx, &small, (piece.lanes() / spare) as usize);
        }
        return split_lanes(cx, value, piece.lanes());
    }
    let mut offset = 0;
    let extract_next = |piece: Type| {
        offset += piece.bits();
        extract(cx, piece, value, offset - piece.bits())
    };
    piece_types(ty, piece).into_iter().map(extract_next).collect()
}

/// The types of the pieces that [`split`] gives.
pub fn piece_types(whole: Type, piece: Type) -> Vec<Type> {
    let mut types = vec![piece; (whole.bits() / piece.bits()) as usize];
    match whole.bits() % piece.bits() {
        0 => {}
        spare if piece.is_vector() => types.push(whole.with_lanes(spare / whole.element_bits())),
        spare => types.push(Type::scalar(spare)),
    }
    types
}

/// The bits of `value` from `offset` up.
pub fn extract(cx: &mut Context<'_>, dest: impl Into<Dest>, value: VReg, offset: u32) -> VReg {
    let dest = dest.into();
    if cx.dest_type(dest).bits() == cx.ty(value).bits() {
        return cx.cast(dest, value);
    }
    cx.build(op::G_EXTRACT, dest, operands![value, i64::from(offset)])
}

/// The inverse of [`split`] and [`split_lanes`].
pub fn join(cx: &mut Context<'_>, dest: VReg, pieces: &[VReg]) {
    let ty = cx.ty(dest);
    let (first, last) = (cx.ty(pieces[0]), cx.ty(pieces[pieces.len() - 1]));
    if first == last {
        merge_into(cx, dest, pieces);
    } else if ty.is_vector() {
        let lanes: Vec<VReg> =
            pieces.iter().flat_map(|&piece| split_evenly(cx, piece, ty.element())).collect();
        cx.merge(dest, &lanes);
    } else {
        let unit = common_piece(common_piece(ty, last), first);
        let units: Vec<VReg> = pieces.iter().flat_map(|&piece| unmerge(cx, piece, unit)).collect();
        let regrouped = regroup(cx, &units, ty, last, op::G_ANYEXT);
        join_lowest(cx, dest, &regrouped);
    }
}

/// Merges equal `units` into pieces of type `piece`, as many as make a multiple of `whole`.
/// The bits that the units lack are filled as `extension` would.
pub fn regroup(
    cx: &mut Context<'_>,
    units: &[VReg],
    whole: Type,
    piece: Type,
    extension: Opcode,
) -> Vec<VReg> {
    let unit = cx.ty(units[0]);
    let count = (common_multiple(whole, piece).bits() / piece.bits()) as usize;
    let per_piece = (piece.bits() / unit.bits()) as usize;
    let blank = |cx: &mut Context<'_>, ty: Type| match extension {
        op::G_ZEXT => cx.constant(ty, 0),
        _ => cx.undef(ty),
    };
    let mut padded = units.to_vec();
    if units.len() < count * per_piece {
        let filler = if extension == op::G_SEXT {
            let amount = cx.constant(Type::S64, i64::from(unit.bits() - 1));
            cx.build(op::G_ASHR, unit, operands![units[units.len() - 1], amount])
        } else {
            blank(cx, unit)
        };
        padded.resize(count * per_piece, filler);
    }
    let mut runs = padded.chunks(per_piece);
    let filled = runs.by_ref().take(units.len().div_ceil(per_piece));
    let mut pieces: Vec<VReg> = filled.map(|run| merge(cx, piece, run)).collect();
    if let Some(run) = runs.next() {
        let filler = if extension == op::G_SEXT { merge(cx, piece, run) } else { blank(cx, piece) };
        pieces.resize(count, filler);
    }
    pieces
}

/// Defines `dest` as the low part of what [`regroup`] gave.
pub fn join_lowest(cx: &mut Context<'_>, dest: VReg, pieces: &[VReg]) {
    let whole = common_multiple(cx.ty(dest), cx.ty(pieces[0]));
    if whole == cx.ty(dest) {
        merge_into(cx, dest, pieces);
        return;
    }
    let merged = merge(cx, whole, pieces);
    if whole.is_vector() {
        unmerge_lowest(cx, &[dest], merged);
    } else {
        cx.build(op::G_TRUNC, dest, operands![merged]);
    }
}

/// `value`, a vector or one lane, followed by undefined lanes.
pub fn pad(cx: &mut Context<'_>, dest: impl Into<Dest>, value: VReg) -> VReg {
    let (dest, element) = (dest.into(), cx.ty(value).element());
    let mut lanes = unmerge(cx, value, element);
    let undefined = cx.undef(element);
    lanes.resize(cx.dest_type(dest).lanes() as usize, undefined);
    cx.merge(dest, &lanes)
}

/// The first lanes of `vector`.
pub fn trim(cx: &mut Context<'_>, dest: VReg, vector: VReg) -> VReg {
    let lanes = unmerge(cx, vector, cx.ty(vector).element());
    merge_into(cx, dest, &lanes[..cx.ty(dest).lanes() as usize])
}

/// The bits of a pointer or vector as one scalar.
pub fn as_scalar(cx: &mut Context<'_>, mut value: VReg) -> VReg {
    let ty = cx.ty(value);
    if ty.has_pointers() {
        value = cx.cast(ty.as_integers(), value);
    }
    if ty.is_vector() { cx.cast(Type::scalar(ty.bits()), value) } else { value }
}
