//! Merges and unmerges, which have any number of parts.

use rllc_amdgpu_facts::{bank, op};
use rllc_mir::{Function, Inst, InstFlags, Operand, RegClass, SubReg, VReg};
use rllc_passes::MachineIRBuilder;

use super::registers::{class_beside, give_natural_class, has_true16};

struct Tuple {
    whole: VReg,
    class: RegClass,
    /// Each part's operand, and its place in the whole.
    parts: Vec<(usize, SubReg)>,
}

fn tuple(func: &Function, inst: Inst) -> Option<Tuple> {
    let count = func.operands(inst).len() - 1;
    let is_unmerge = func.opcode(inst) == op::G_UNMERGE_VALUES;
    let (whole, first) = if is_unmerge { (count, 0) } else { (0, 1) };
    let (whole, bits) = (func.vreg(inst, whole), func.ty(func.vreg(inst, first)).bits());
    let has_halves = func.bank(whole) == Some(bank::VGPR) && has_true16(func);
    if !(bits.is_multiple_of(32) || bits == 16 && has_halves) {
        return None;
    }
    let mut class = class_beside(func, whole, func.ty(whole).bits().into())?;
    let mut parts = Vec::with_capacity(count);
    for position in 0..count {
        let part = func.facts().subreg_covering(position as u32 * bits, bits)?;
        if is_unmerge {
            class = func.facts().subclass_with_subreg(class, part)?;
        }
        parts.push((first + position, part));
    }
    Some(Tuple { whole, class, parts })
}

pub fn has_parts(func: &Function, inst: Inst) -> bool {
    tuple(func, inst).is_some()
}

pub fn join_parts(b: &mut MachineIRBuilder<'_>) {
    let root = b.root;
    let Some(Tuple { whole, class, parts }) = tuple(b.func, root) else { return };
    let mut inputs = Vec::new();
    for (index, part) in parts {
        give_natural_class(b.func, root, index);
        inputs.extend([b.func.operand(root, index), part.into()]);
    }
    b.func.constrain(whole, class);
    b.build_raw(op::REG_SEQUENCE, &[whole.into()], &inputs, InstFlags::empty());
    b.erase_root();
}

pub fn copy_parts(b: &mut MachineIRBuilder<'_>) {
    let root = b.root;
    let Some(Tuple { whole, class, parts }) = tuple(b.func, root) else { return };
    b.func.constrain(whole, class);
    for (index, part) in parts {
        give_natural_class(b.func, root, index);
        let (result, source) = (b.func.vreg(root, index), Operand::read_part(whole, part));
        b.build_raw(op::COPY, &[result.into()], &[source], InstFlags::empty());
    }
    b.erase_root();
}
