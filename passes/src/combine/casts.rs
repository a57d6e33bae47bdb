//! Moving a cast into each input of a vector or a phi.

use indexmap::IndexMap;
use rllc_mir::{Inst, InstFlags, Operand, VReg, op};
use smallvec::SmallVec;

use crate::{Context, operands};

/// More new extensions than this cost more than the one that is saved.
const PHI_SOURCE_LIMIT: usize = 2;

pub fn truncate_lanes(cx: &mut Context<'_>, dest: VReg, vector: Inst) {
    let element = cx.ty(dest).element();
    let mut lanes: Vec<VReg> = cx.inputs(vector).collect();
    for lane in &mut lanes {
        *lane = cx.build(op::G_TRUNC, element, operands![*lane]);
    }
    cx.build_from(op::G_BUILD_VECTOR, dest, &lanes);
}

pub fn inputs_absorb_extend(cx: &Context<'_>, phi: Inst) -> bool {
    let mut sources = SmallVec::<[Inst; PHI_SOURCE_LIMIT + 1]>::new();
    cx.inputs(phi).all(|input| {
        let Some(source) = cx.def_through_copies(input) else { return false };
        if !sources.contains(&source) {
            sources.push(source);
        }
        sources.len() <= PHI_SOURCE_LIMIT
            && matches!(
                cx.opcode(source),
                op::G_LOAD | op::G_TRUNC | op::G_SEXT | op::G_ZEXT | op::G_ANYEXT | op::G_CONSTANT
            )
    })
}

/// Extends each input right after its definition, and has a new phi define the extension's result.
pub fn extend_inputs(cx: &mut Context<'_>, phi: Inst, extend: Inst) {
    let (opcode, dest) = (cx.opcode(extend), cx.vreg(extend, 0));
    let mut extended = IndexMap::new();
    let mut inputs = cx.operands(phi)[1..].to_vec();
    for operand in &mut inputs {
        let Some(input) = operand.as_vreg() else { continue };
        let wide = *extended.entry(input).or_insert_with(|| {
            let position = match cx.def(input) {
                Some(def) if cx.is_phi(def) => cx.after_phis(cx.block_of(def)),
                Some(def) => cx.after(def),
                None => cx.after_phis(cx.blocks()[0]),
            };
            cx.at(position, |cx| cx.build(opcode, cx.ty(dest), operands![input]))
        });
        *operand = Operand::from(wide);
    }
    cx.build_raw(op::G_PHI, &[dest.into()], &inputs, InstFlags::empty());
    cx.erase(extend);
}
