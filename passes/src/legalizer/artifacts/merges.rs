//! Merges of what was unmerged, and extracts from merges.

use rllc_mir::{Inst, Type, VReg, op};

use super::{Updated, forward, is_merge, origin, require_few_pieces, result_index, source_of};
use crate::Context;
use crate::legalizer::{Outcome, Unable, immediate, pieces, registers, replaced, require};

/// One result of an unmerge.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Piece {
    unmerge: Inst,
    index: usize,
}

pub(super) fn combine(cx: &mut Context<'_>, updated: &mut Updated) -> Outcome {
    let [dest, lowest] = registers(cx);
    if cx.users(dest).any(|user| matches!(cx.opcode(user), op::G_UNMERGE_VALUES | op::G_TRUNC)) {
        updated.push(dest);
    }
    let first = piece_of(cx, lowest).ok_or(Unable)?;
    let inputs: Vec<VReg> = cx.inputs(cx.root).collect();
    let source = source_of(cx, first.unmerge);
    let (ty, source_type) = (cx.ty(dest), cx.ty(source));
    require(ty.is_vector() == source_type.is_vector())?;

    if ty == source_type && first.index == 0 {
        require_run(cx, &inputs, first, ty.is_vector())?;
        forward(cx, dest, source, updated);
    } else if first.index.is_multiple_of(inputs.len()) && is_made_of(source_type, ty) {
        require_run(cx, &inputs, first, false)?;
        require(ty.bits() < source_type.bits())?;
        require_few_pieces(source_type, ty)?;
        let value = cx.unmerge(ty, source)[first.index / inputs.len()];
        forward(cx, dest, value, updated);
    } else {
        require(is_made_of(ty, source_type))?;
        let length = cx.explicit_operands(first.unmerge).len() - 1;
        let mut sources = Vec::new();
        for run in inputs.chunks(length) {
            let start = piece_of(cx, run[0]).ok_or(Unable)?;
            sources.push(source_of(cx, start.unmerge));
            require(start.index == 0 && cx.ty(source_of(cx, start.unmerge)) == source_type)?;
            require_run(cx, run, start, false)?;
        }
        pieces::merge_into(cx, dest, &sources);
    }
    replaced(cx)
}

/// Whether an unmerge of `whole` can give `part`, and a merge the reverse.
fn is_made_of(whole: Type, part: Type) -> bool {
    whole.bits().is_multiple_of(part.bits())
        && (!whole.is_vector() || whole.element() == part.element())
}

fn piece_of(cx: &mut Context<'_>, reg: VReg) -> Option<Piece> {
    let holder = origin::earliest_holder(cx, reg)?;
    let unmerge = cx.def_if(holder, op::G_UNMERGE_VALUES)?;
    Some(Piece { unmerge, index: result_index(cx, holder) })
}

/// Checks that `inputs` are consecutive results of one unmerge, from `first` on.
fn require_run(cx: &mut Context<'_>, inputs: &[VReg], first: Piece, allow_undef: bool) -> Outcome {
    require(inputs.iter().zip(first.index..).all(|(&input, index)| {
        piece_of(cx, input) == Some(Piece { index, ..first })
            || allow_undef && cx.def_if(input, op::G_IMPLICIT_DEF).is_some()
    }))
}

/// An extract that lies within one input of a merge reads that input.
pub(super) fn combine_extract(cx: &mut Context<'_>, updated: &mut Updated) -> Outcome {
    let [dest, source] = registers(cx);
    let merge = cx.def_through_copies(source).ok_or(Unable)?;
    if cx.opcode(merge) == op::G_IMPLICIT_DEF {
        updated.push(cx.undef(dest));
        return replaced(cx);
    }
    require(is_merge(cx.opcode(merge)))?;
    let (offset, part) = (immediate(cx, 2)?, cx.operand_type(merge, 1).bits());
    require(offset % part + cx.ty(dest).bits() <= part)?;
    let input = cx.vreg(merge, 1 + (offset / part) as usize);
    updated.push(pieces::extract(cx, dest, input, offset % part));
    replaced(cx)
}
