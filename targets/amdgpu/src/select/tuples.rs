//! Merges and unmerges, which have any number of parts.

use rllc_amdgpu_facts::{bank, op};
use rllc_mir::{Inst, InstFlags, Operand, RegClass, SubReg, VReg};
use rllc_passes::Context;

use super::registers::{class_beside, give_natural_class, has_true16};

struct Tuple {
    whole: VReg,
    class: RegClass,
    /// Each part's operand, and its place in the whole.
    parts: Vec<(usize, SubReg)>,
}

fn tuple(cx: &Context<'_>, inst: Inst) -> Option<Tuple> {
    let count = cx.operands(inst).len() - 1;
    let is_unmerge = cx.opcode(inst) == op::G_UNMERGE_VALUES;
    let (whole, first) = if is_unmerge { (count, 0) } else { (0, 1) };
    let (whole, bits) = (cx.vreg(inst, whole), cx.ty(cx.vreg(inst, first)).bits());
    let has_halves = cx.bank(whole) == Some(bank::VGPR) && has_true16(cx);
    if !(bits.is_multiple_of(32) || bits == 16 && has_halves) {
        return None;
    }
    let mut class = class_beside(cx, whole, cx.ty(whole).bits().into())?;
    let mut parts = Vec::with_capacity(count);
    for position in 0..count {
        let part = cx.facts().subreg_covering(position as u32 * bits, bits)?;
        if is_unmerge {
            class = cx.facts().subclass_with_subreg(class, part)?;
        }
        parts.push((first + position, part));
    }
    Some(Tuple { whole, class, parts })
}

pub fn has_parts(cx: &Context<'_>, inst: Inst) -> bool {
    tuple(cx, inst).is_some()
}

pub fn join_parts(cx: &mut Context<'_>) {
    let root = cx.root;
    let Some(Tuple { whole, class, parts }) = tuple(cx, root) else { return };
    let mut inputs = Vec::new();
    for (index, part) in parts {
        give_natural_class(cx, root, index);
        inputs.extend([cx.operand(root, index), part.into()]);
    }
    cx.constrain(whole, class);
    cx.build_raw(op::REG_SEQUENCE, &[whole.into()], &inputs, InstFlags::empty());
    cx.erase_root();
}

pub fn copy_parts(cx: &mut Context<'_>) {
    let root = cx.root;
    let Some(Tuple { whole, class, parts }) = tuple(cx, root) else { return };
    cx.constrain(whole, class);
    for (index, part) in parts {
        give_natural_class(cx, root, index);
        let (result, source) = (cx.vreg(root, index), Operand::read_part(whole, part));
        cx.build_raw(op::COPY, &[result.into()], &[source], InstFlags::empty());
    }
    cx.erase_root();
}
