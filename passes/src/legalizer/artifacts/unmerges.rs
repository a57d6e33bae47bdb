//! Unmerges of merges, of other unmerges and of casts.

use std::cmp::Ordering;

use rllc_mir::{Inst, Opcode, Type, VReg, op};

use super::{
    Updated, forward, is_merge, origin, require_few_pieces, require_supported, result_index,
    source_of,
};
use crate::legality::{Action, Query};
use crate::legalizer::{Outcome, Unable, pieces, replaced, require};
use crate::{Context, operands};

/// The root, taken apart.
struct Unmerge<'a> {
    results: &'a [VReg],
    piece: Type,
    whole: Type,
}

pub(super) fn combine(cx: &mut Context<'_>, updated: &mut Updated) -> Outcome {
    let results: smallvec::SmallVec<[VReg; 8]> = cx.results(cx.root).collect();
    if forward_known_results(cx, &results, updated) {
        return replaced(cx);
    }
    let source = cx.skip_copies(source_of(cx, cx.root));
    let root = Unmerge { results: &results, piece: cx.ty(results[0]), whole: cx.ty(source) };
    let inner = cx.def(source).ok_or(Unable)?;
    match cx.opcode(inner) {
        op::G_UNMERGE_VALUES => of_unmerge(cx, &root, source, inner, updated)?,
        opcode if is_merge(opcode) => of_merge(cx, &root, inner, None, updated)?,
        cast @ (op::G_TRUNC | op::G_ANYEXT | op::G_ZEXT | op::G_SEXT) => {
            let uncast = cx.vreg(inner, 1);
            match cx.def_through_copies(uncast) {
                Some(merge) if root.can_cast_each_input(cx.opcode(merge), cast) => {
                    of_merge(cx, &root, merge, Some(cast), updated)?;
                }
                _ if cast == op::G_TRUNC => of_truncation(cx, &root, uncast, updated)?,
                _ => return Err(Unable),
            }
        }
        _ => return Err(Unable),
    }
    replaced(cx)
}

/// Replaces each result that an earlier register holds. True if none is left in use.
fn forward_known_results(cx: &mut Context<'_>, results: &[VReg], updated: &mut Updated) -> bool {
    let (mut all_replaced, mut is_touched) = (true, false);
    for (index, &result) in results.iter().enumerate() {
        if cx.use_count(result) == 0 {
            continue;
        }
        let Some(value) = origin::earlier_equal(cx, result) else {
            all_replaced = false;
            continue;
        };
        forward(cx, result, value, updated);
        let root = cx.root;
        if cx.def(result) == Some(root) {
            if !(std::mem::replace(&mut is_touched, true) && cx.is_wide(root)) {
                cx.touch(root);
            }
        } else {
            // A copy now defines the result, and the root may have to stay for its others.
            let unused = cx.new_vreg_like(result);
            cx.set_reg(root, index, unused);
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
    cx: &mut Context<'_>,
    root: &Unmerge<'_>,
    source: VReg,
    inner: Inst,
    updated: &mut Updated,
) -> Outcome {
    let outer = source_of(cx, inner);
    let outer_type = cx.ty(outer);
    require_few_pieces(outer_type, root.piece)?;
    require(match cx.legality(&Query::new(op::G_UNMERGE_VALUES, &[root.whole, outer_type])) {
        Action::Legal => {
            root.whole.is_vector() && cx.is_legal(op::G_UNMERGE_VALUES, &[root.piece, outer_type])
        }
        Action::FewerElements(index, _) | Action::NarrowScalar(index, _) => index == 0,
        action => matches!(action, Action::Lower | Action::Unsupported),
    })?;
    let first = result_index(cx, source) * root.results.len();
    let values = cx.unmerge(root.piece, outer);
    for (&result, &value) in root.results.iter().zip(&values[first..]) {
        forward(cx, result, value, updated);
    }
    Ok(())
}

fn of_merge(
    cx: &mut Context<'_>,
    root: &Unmerge<'_>,
    merge: Inst,
    cast: Option<Opcode>,
    updated: &mut Updated,
) -> Outcome {
    let (inputs, results): (Vec<VReg>, _) = (cx.inputs(merge).collect(), root.results);
    match inputs.len().cmp(&results.len()) {
        Ordering::Less => {
            require(results.len().is_multiple_of(inputs.len()))?;
            for (mut input, run) in
                inputs.iter().copied().zip(results.chunks(results.len() / inputs.len()))
            {
                if let Some(cast) = cast {
                    let ty = cx.ty(input).with_element(root.whole);
                    input = cx.build(cast, ty, operands![input]);
                }
                cx.unmerge_into(run, input);
            }
            updated.extend(results);
        }
        Ordering::Greater => {
            require(cast.is_none() && inputs.len().is_multiple_of(results.len()))?;
            for (&result, run) in results.iter().zip(inputs.chunks(inputs.len() / results.len())) {
                updated.push(cx.merge(result, run));
            }
        }
        Ordering::Equal => {
            for (&result, input) in results.iter().zip(inputs) {
                if cast.is_none() && cx.ty(input) == root.piece {
                    forward(cx, result, input, updated);
                } else if cx.uses_with_debug(result).next().is_some() {
                    updated.push(match cast {
                        Some(cast) => cx.build(cast, result, operands![input]),
                        None => cx.cast(result, input),
                    });
                }
            }
        }
    }
    Ok(())
}

/// Unmerges the value before its truncation.
fn of_truncation(
    cx: &mut Context<'_>,
    root: &Unmerge<'_>,
    wide: VReg,
    updated: &mut Updated,
) -> Outcome {
    let wide_type = cx.ty(wide);
    if wide_type.is_vector() {
        require(root.piece.element() == root.whole.element())?;
        let wide_piece = root.piece.with_element(wide_type);
        require_supported(cx, op::G_UNMERGE_VALUES, &[wide_piece, wide_type])?;
        let truncation = cx.legality(&Query::new(op::G_TRUNC, &[root.piece, wide_piece]));
        require(!matches!(truncation, Action::MoreElements(..)))?;
        for (&result, value) in root.results.iter().zip(cx.unmerge(wide_piece, wide)) {
            updated.push(cx.build(op::G_TRUNC, result, operands![value]));
        }
    } else {
        require(!root.piece.is_vector() && wide_type.bits().is_multiple_of(root.piece.bits()))?;
        require_supported(cx, op::G_UNMERGE_VALUES, &[root.piece, wide_type])?;
        updated.extend(pieces::unmerge_lowest(cx, root.results, wide));
    }
    Ok(())
}
