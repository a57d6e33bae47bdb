//! Merges of what was unmerged, and extracts from merges.

use rllc_mir::{Inst, Type, VReg, op};

use super::{Updated, forward, is_merge, origin, require_few_pieces, result_index, source_of};
use crate::MachineIRBuilder;
use crate::analysis::{def_if, def_through_copies};
use crate::legalizer::{Outcome, Unable, immediate, pieces, registers, replaced, require};

/// One result of an unmerge.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Piece {
    unmerge: Inst,
    index: usize,
}

pub(super) fn combine(b: &mut MachineIRBuilder<'_>, updated: &mut Updated) -> Outcome {
    let [dest, lowest] = registers(&b.context());
    if b.func
        .users(dest)
        .any(|user| matches!(b.func.opcode(user), op::G_UNMERGE_VALUES | op::G_TRUNC))
    {
        updated.push(dest);
    }
    let first = piece_of(b, lowest).ok_or(Unable)?;
    let inputs: Vec<VReg> = b.func.inputs(b.root).collect();
    let source = source_of(b.func, first.unmerge);
    let (ty, source_type) = (b.func.ty(dest), b.func.ty(source));
    require(ty.is_vector() == source_type.is_vector())?;

    if ty == source_type && first.index == 0 {
        require_run(b, &inputs, first, ty.is_vector())?;
        forward(b, dest, source, updated);
    } else if first.index.is_multiple_of(inputs.len()) && is_made_of(source_type, ty) {
        require_run(b, &inputs, first, false)?;
        require(ty.bits() < source_type.bits())?;
        require_few_pieces(source_type, ty)?;
        let value = b.unmerge(ty, source)[first.index / inputs.len()];
        forward(b, dest, value, updated);
    } else {
        require(is_made_of(ty, source_type))?;
        let length = b.func.explicit_operands(first.unmerge).len() - 1;
        let mut sources = Vec::new();
        for run in inputs.chunks(length) {
            let start = piece_of(b, run[0]).ok_or(Unable)?;
            sources.push(source_of(b.func, start.unmerge));
            require(
                start.index == 0 && b.func.ty(source_of(b.func, start.unmerge)) == source_type,
            )?;
            require_run(b, run, start, false)?;
        }
        pieces::merge_into(b, dest, &sources);
    }
    replaced(b)
}

/// Whether an unmerge of `whole` can give `part`, and a merge the reverse.
fn is_made_of(whole: Type, part: Type) -> bool {
    whole.bits().is_multiple_of(part.bits())
        && (!whole.is_vector() || whole.element() == part.element())
}

fn piece_of(b: &mut MachineIRBuilder<'_>, reg: VReg) -> Option<Piece> {
    let holder = origin::earliest_holder(b, reg)?;
    let unmerge = def_if(b.func, holder, op::G_UNMERGE_VALUES)?;
    Some(Piece { unmerge, index: result_index(b.func, holder) })
}

/// Checks that `inputs` are consecutive results of one unmerge, from `first` on.
fn require_run(
    b: &mut MachineIRBuilder<'_>,
    inputs: &[VReg],
    first: Piece,
    allow_undef: bool,
) -> Outcome {
    require(inputs.iter().zip(first.index..).all(|(&input, index)| {
        piece_of(b, input) == Some(Piece { index, ..first })
            || allow_undef && def_if(b.func, input, op::G_IMPLICIT_DEF).is_some()
    }))
}

/// An extract that lies within one input of a merge reads that input.
pub(super) fn combine_extract(b: &mut MachineIRBuilder<'_>, updated: &mut Updated) -> Outcome {
    let [dest, source] = registers(&b.context());
    let merge = def_through_copies(b.func, source).ok_or(Unable)?;
    if b.func.opcode(merge) == op::G_IMPLICIT_DEF {
        updated.push(b.undef(dest));
        return replaced(b);
    }
    require(is_merge(b.func.opcode(merge)))?;
    let (offset, part) = (immediate(&b.context(), 2)?, b.func.operand_type(merge, 1).bits());
    require(offset % part + b.func.ty(dest).bits() <= part)?;
    let input = b.func.vreg(merge, 1 + (offset / part) as usize);
    updated.push(pieces::extract(b, dest, input, offset % part));
    replaced(b)
}
