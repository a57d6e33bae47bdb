//! Cutting values into pieces and joining them again. Pieces are listed lowest first.

use rllc_mir::{Opcode, Type, VReg, op};

use crate::{Dest, MachineIRBuilder, operands};

pub fn gcd(mut first: u32, mut second: u32) -> u32 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}

/// The largest type that both are made of, with the elements of `first` where it can.
#[doc(alias = "getGCDType")]
pub fn gcd_type(first: Type, second: Type) -> Type {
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
#[doc(alias = "getLCMType")]
pub fn lcm_type(first: Type, second: Type) -> Type {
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

/// Unmerges into new registers. Unlike [`MachineIRBuilder::unmerge`], this never reuses an
/// instruction.
pub fn split_evenly(b: &mut MachineIRBuilder<'_>, value: VReg, piece: Type) -> Vec<VReg> {
    let count = b.func.ty(value).bits() / piece.bits();
    if count == 1 {
        return vec![value];
    }
    let pieces: Vec<VReg> = (0..count).map(|_| b.func.new_vreg(piece)).collect();
    b.unmerge_into(&pieces, value);
    pieces
}

/// Unmerges `value`, unless it is a single piece already.
pub fn unmerge(b: &mut MachineIRBuilder<'_>, value: VReg, piece: Type) -> Vec<VReg> {
    if b.func.ty(value).bits() == piece.bits() { vec![value] } else { b.unmerge(piece, value) }
}

/// Unmerges `value` so that `first` is its lowest piece, and the others are unused.
pub fn unmerge_lowest(b: &mut MachineIRBuilder<'_>, first: &[VReg], value: VReg) -> Vec<VReg> {
    let piece = b.func.ty(first[0]);
    let mut pieces = first.to_vec();
    pieces
        .resize_with((b.func.ty(value).bits() / piece.bits()) as usize, || b.func.new_vreg(piece));
    b.unmerge_into(&pieces, value);
    pieces
}

/// Merges `pieces`, or passes on the only one.
pub fn merge(b: &mut MachineIRBuilder<'_>, ty: Type, pieces: &[VReg]) -> VReg {
    if let &[only] = pieces { only } else { b.merge(ty, pieces) }
}

/// Merges `pieces` into `dest`, or copies the only one.
pub fn merge_into(b: &mut MachineIRBuilder<'_>, dest: VReg, pieces: &[VReg]) -> VReg {
    if let &[only] = pieces { b.cast(dest, only) } else { b.merge(dest, pieces) }
}

/// Merges each run of `count` pieces of a vector. The last run may be shorter.
pub fn group_lanes(b: &mut MachineIRBuilder<'_>, pieces: &[VReg], count: usize) -> Vec<VReg> {
    let piece = b.func.ty(pieces[0]);
    let group = |run: &[VReg]| merge(b, piece.with_lanes(piece.lanes() * run.len() as u32), run);
    pieces.chunks(count).map(group).collect()
}

/// Cuts a vector into vectors of `lanes` lanes, and a shorter last one if some are left over.
pub fn split_lanes(b: &mut MachineIRBuilder<'_>, vector: VReg, lanes: u32) -> Vec<VReg> {
    let ty = b.func.ty(vector);
    if ty.lanes().is_multiple_of(lanes) {
        return split_evenly(b, vector, ty.with_lanes(lanes));
    }
    let elements = split_evenly(b, vector, ty.element());
    group_lanes(b, &elements, lanes as usize)
}

/// Cuts `value` into pieces of type `piece`, and a smaller last one if bits are left over.
pub fn split(b: &mut MachineIRBuilder<'_>, value: VReg, piece: Type) -> Vec<VReg> {
    let ty = b.func.ty(value);
    if ty.bits().is_multiple_of(piece.bits()) {
        return split_evenly(b, value, piece);
    }
    if piece.is_vector() {
        let spare = ty.lanes() % piece.lanes();
        if spare > 1 && piece.lanes().is_multiple_of(spare) {
            let small = split_evenly(b, value, ty.with_lanes(spare));
            return group_lanes(b, &small, (piece.lanes() / spare) as usize);
        }
        return split_lanes(b, value, piece.lanes());
    }
    let mut offset = 0;
    let extract_next = |piece: Type| {
        offset += piece.bits();
        extract(b, piece, value, offset - piece.bits())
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
pub fn extract(
    b: &mut MachineIRBuilder<'_>,
    dest: impl Into<Dest>,
    value: VReg,
    offset: u32,
) -> VReg {
    let dest = dest.into();
    if b.dest_type(dest).bits() == b.func.ty(value).bits() {
        return b.cast(dest, value);
    }
    b.build(op::G_EXTRACT, dest, operands![value, i64::from(offset)])
}

/// The inverse of [`split`] and [`split_lanes`].
pub fn join(b: &mut MachineIRBuilder<'_>, dest: VReg, pieces: &[VReg]) {
    let ty = b.func.ty(dest);
    let (first, last) = (b.func.ty(pieces[0]), b.func.ty(pieces[pieces.len() - 1]));
    if first == last {
        merge_into(b, dest, pieces);
    } else if ty.is_vector() {
        let lanes: Vec<VReg> =
            pieces.iter().flat_map(|&piece| split_evenly(b, piece, ty.element())).collect();
        b.merge(dest, &lanes);
    } else {
        let unit = gcd_type(gcd_type(ty, last), first);
        let units: Vec<VReg> = pieces.iter().flat_map(|&piece| unmerge(b, piece, unit)).collect();
        let regrouped = regroup(b, &units, ty, last, op::G_ANYEXT);
        join_lowest(b, dest, &regrouped);
    }
}

/// Merges equal `units` into pieces of type `piece`, as many as make a multiple of `whole`.
/// The bits that the units lack are filled as `extension` would.
pub fn regroup(
    b: &mut MachineIRBuilder<'_>,
    units: &[VReg],
    whole: Type,
    piece: Type,
    extension: Opcode,
) -> Vec<VReg> {
    let unit = b.func.ty(units[0]);
    let count = (lcm_type(whole, piece).bits() / piece.bits()) as usize;
    let per_piece = (piece.bits() / unit.bits()) as usize;
    let blank = |b: &mut MachineIRBuilder<'_>, ty: Type| match extension {
        op::G_ZEXT => b.constant(ty, 0),
        _ => b.undef(ty),
    };
    let mut padded = units.to_vec();
    if units.len() < count * per_piece {
        let filler = if extension == op::G_SEXT {
            let amount = b.constant(Type::S64, i64::from(unit.bits() - 1));
            b.build(op::G_ASHR, unit, operands![units[units.len() - 1], amount])
        } else {
            blank(b, unit)
        };
        padded.resize(count * per_piece, filler);
    }
    let mut runs = padded.chunks(per_piece);
    let filled = runs.by_ref().take(units.len().div_ceil(per_piece));
    let mut pieces: Vec<VReg> = filled.map(|run| merge(b, piece, run)).collect();
    if let Some(run) = runs.next() {
        let filler = if extension == op::G_SEXT { merge(b, piece, run) } else { blank(b, piece) };
        pieces.resize(count, filler);
    }
    pieces
}

/// Defines `dest` as the low part of what [`regroup`] gave.
pub fn join_lowest(b: &mut MachineIRBuilder<'_>, dest: VReg, pieces: &[VReg]) {
    let whole = lcm_type(b.func.ty(dest), b.func.ty(pieces[0]));
    if whole == b.func.ty(dest) {
        merge_into(b, dest, pieces);
        return;
    }
    let merged = merge(b, whole, pieces);
    if whole.is_vector() {
        unmerge_lowest(b, &[dest], merged);
    } else {
        b.build(op::G_TRUNC, dest, operands![merged]);
    }
}

/// `value`, a vector or one lane, followed by undefined lanes.
pub fn pad(b: &mut MachineIRBuilder<'_>, dest: impl Into<Dest>, value: VReg) -> VReg {
    let (dest, element) = (dest.into(), b.func.ty(value).element());
    let mut lanes = unmerge(b, value, element);
    let undefined = b.undef(element);
    lanes.resize(b.dest_type(dest).lanes() as usize, undefined);
    b.merge(dest, &lanes)
}

/// The first lanes of `vector`.
pub fn trim(b: &mut MachineIRBuilder<'_>, dest: VReg, vector: VReg) -> VReg {
    let lanes = unmerge(b, vector, b.func.ty(vector).element());
    merge_into(b, dest, &lanes[..b.func.ty(dest).lanes() as usize])
}

/// The bits of a pointer or vector as one scalar.
pub fn as_scalar(b: &mut MachineIRBuilder<'_>, mut value: VReg) -> VReg {
    let ty = b.func.ty(value);
    if ty.has_pointers() {
        value = b.cast(ty.as_integers(), value);
    }
    if ty.is_vector() { b.repack(Type::scalar(ty.bits()), value) } else { value }
}
