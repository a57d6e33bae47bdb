//! Unmerges of merges, of other unmerges and of casts.

use std::cmp::Ordering;

use rllc_mir::{Inst, Opcode, Type, VReg, op};

use super::{
    Updated, forward, is_merge, origin, require_few_pieces, require_supported, result_index,
    source_of,
};
use crate::analysis::{def_through_copies, skip_copies};
use crate::legality::{Action, Query};
use crate::legalizer::{Outcome, Unable, pieces, replaced, require};
use crate::{MachineIRBuilder, operands};

/// The root, taken apart.
struct Unmerge<'a> {
    results: &'a [VReg],
    piece: Type,
    whole: Type,
}

pub(super) fn combine(b: &mut MachineIRBuilder<'_>, updated: &mut Updated) -> Outcome {
    let results: smallvec::SmallVec<[VReg; 8]> = b.func.results(b.root).collect();
    if forward_known_results(b, &results, updated) {
        return replaced(b);
    }
    let source = skip_copies(b.func, source_of(b.func, b.root));
    let root =
        Unmerge { results: &results, piece: b.func.ty(results[0]), whole: b.func.ty(source) };
    let inner = b.func.def(source).ok_or(Unable)?;
    match b.func.opcode(inner) {
        op::G_UNMERGE_VALUES => of_unmerge(b, &root, source, inner, updated)?,
        opcode if is_merge(opcode) => of_merge(b, &root, inner, None, updated)?,
        cast @ (op::G_TRUNC | op::G_ANYEXT | op::G_ZEXT | op::G_SEXT) => {
            let uncast = b.func.vreg(inner, 1);
            match def_through_copies(b.func, uncast) {
                Some(merge) if root.can_cast_each_input(b.func.opcode(merge), cast) => {
                    of_merge(b, &root, merge, Some(cast), updated)?;
                }
                _ if cast == op::G_TRUNC => of_truncation(b, &root, uncast, updated)?,
                _ => return Err(Unable),
            }
        }
        _ => return Err(Unable),
    }
    replaced(b)
}

/// Replaces each result that is available in an earlier register. True if no result is still used.
fn forward_known_results(
    b: &mut MachineIRBuilder<'_>,
    results: &[VReg],
    updated: &mut Updated,
) -> bool {
    let (mut all_replaced, mut is_touched) = (true, false);
    for (index, &result) in results.iter().enumerate() {
        if b.func.use_count(result) == 0 {
            continue;
        }
        let Some(value) = origin::earlier_equal(b, result) else {
            all_replaced = false;
            continue;
        };
        forward(b, result, value, updated);
        let root = b.root;
        if b.func.def(result) == Some(root) {
            if !(std::mem::replace(&mut is_touched, true) && b.func.is_wide(root)) {
                b.func.touch(root);
            }
        } else {
            // A copy now defines the result. The unmerge may stay for its other results, so give it
            // a dummy register here.
            let unused = b.func.new_vreg_like(result);
            b.func.set_reg(root, index, unused);
        }
    }
    all_replaced
}

impl Unmerge<'_> {
    /// Whether a cast between a merge and the root can move to the inputs of the merge.
    fn can_cast_each_input(&self, merge: Opcode, cast: Opcode) -> bool {
        match merge {
            op::G_BUILD_VECTOR => self.piece == self.whole.element(),
            op::G_CONCAT_VECTORS if self.piece.is_vector() => {
                let order = self.piece.bits().cmp(&self.whole.element_bits());
                if cast == op::G_TRUNC { order.is_le() } else { order.is_ge() }
            }
            _ => false,
        }
    }
}

/// Two levels of unmerges become one, unless the table would only split that again.
fn of_unmerge(
    b: &mut MachineIRBuilder<'_>,
    root: &Unmerge<'_>,
    source: VReg,
    inner: Inst,
    updated: &mut Updated,
) -> Outcome {
    let outer = source_of(b.func, inner);
    let outer_type = b.func.ty(outer);
    require_few_pieces(outer_type, root.piece)?;
    require(
        match b
            .context()
            .legality()
            .action(&Query::new(op::G_UNMERGE_VALUES, &[root.whole, outer_type]))
        {
            Action::Legal => {
                root.whole.is_vector()
                    && b.context()
                        .legality()
                        .is_legal(op::G_UNMERGE_VALUES, &[root.piece, outer_type])
            }
            Action::FewerElements(index, _) | Action::NarrowScalar(index, _) => index == 0,
            action => matches!(action, Action::Lower | Action::Unsupported),
        },
    )?;
    let first = result_index(b.func, source) * root.results.len();
    let values = b.unmerge(root.piece, outer);
    for (&result, &value) in root.results.iter().zip(&values[first..]) {
        forward(b, result, value, updated);
    }
    Ok(())
}

fn of_merge(
    b: &mut MachineIRBuilder<'_>,
    root: &Unmerge<'_>,
    merge: Inst,
    cast: Option<Opcode>,
    updated: &mut Updated,
) -> Outcome {
    let (inputs, results): (Vec<VReg>, _) = (b.func.inputs(merge).collect(), root.results);
    match inputs.len().cmp(&results.len()) {
        Ordering::Less => {
            require(results.len().is_multiple_of(inputs.len()))?;
            for (mut input, run) in
                inputs.iter().copied().zip(results.chunks(results.len() / inputs.len()))
            {
                if let Some(cast) = cast {
                    let ty = b.func.ty(input).with_element(root.whole);
                    input = b.build(cast, ty, operands![input]);
                }
                b.unmerge_into(run, input);
            }
            updated.extend(results);
        }
        Ordering::Greater => {
            require(cast.is_none() && inputs.len().is_multiple_of(results.len()))?;
            for (&result, run) in results.iter().zip(inputs.chunks(inputs.len() / results.len())) {
                updated.push(b.merge(result, run));
            }
        }
        Ordering::Equal => {
            for (&result, input) in results.iter().zip(inputs) {
                if cast.is_none() && b.func.ty(input) == root.piece {
                    forward(b, result, input, updated);
                } else if b.func.uses_with_debug(result).next().is_some() {
                    updated.push(match cast {
                        Some(cast) => b.build(cast, result, operands![input]),
                        None => b.cast(result, input),
                    });
                }
            }
        }
    }
    Ok(())
}

/// Unmerges the value before its truncation.
fn of_truncation(
    b: &mut MachineIRBuilder<'_>,
    root: &Unmerge<'_>,
    wide: VReg,
    updated: &mut Updated,
) -> Outcome {
    let wide_type = b.func.ty(wide);
    if wide_type.is_vector() {
        require(root.piece.element() == root.whole.element())?;
        let wide_piece = root.piece.with_element(wide_type);
        require_supported(&b.context(), op::G_UNMERGE_VALUES, &[wide_piece, wide_type])?;
        let truncation =
            b.context().legality().action(&Query::new(op::G_TRUNC, &[root.piece, wide_piece]));
        require(!matches!(truncation, Action::MoreElements(..)))?;
        for (&result, value) in root.results.iter().zip(b.unmerge(wide_piece, wide)) {
            updated.push(b.build(op::G_TRUNC, result, operands![value]));
        }
    } else {
        require(!root.piece.is_vector() && wide_type.bits().is_multiple_of(root.piece.bits()))?;
        require_supported(&b.context(), op::G_UNMERGE_VALUES, &[root.piece, wide_type])?;
        updated.extend(pieces::unmerge_lowest(b, root.results, wide));
    }
    Ok(())
}
