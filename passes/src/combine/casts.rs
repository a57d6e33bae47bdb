//! Moving a cast into each input of a vector or a PHI.

use indexmap::IndexMap;
use rllc_mir::{Function, Inst, InstFlags, Operand, VReg, op};
use smallvec::SmallVec;

use crate::analysis::def_through_copies;
use crate::{MachineIRBuilder, operands};

/// More new extensions than this cost more than the one that is saved.
const PHI_SOURCE_LIMIT: usize = 2;

pub fn truncate_lanes(b: &mut MachineIRBuilder<'_>, dest: VReg, vector: Inst) {
    let element = b.func.ty(dest).element();
    let mut lanes: Vec<VReg> = b.func.inputs(vector).collect();
    for lane in &mut lanes {
        *lane = b.build(op::G_TRUNC, element, operands![*lane]);
    }
    b.build_from(op::G_BUILD_VECTOR, dest, &lanes);
}

pub fn inputs_absorb_extend(func: &Function, phi: Inst) -> bool {
    let mut sources = SmallVec::<[Inst; PHI_SOURCE_LIMIT + 1]>::new();
    func.inputs(phi).all(|input| {
        let Some(source) = def_through_copies(func, input) else { return false };
        if !sources.contains(&source) {
            sources.push(source);
        }
        sources.len() <= PHI_SOURCE_LIMIT
            && matches!(
                func.opcode(source),
                op::G_LOAD | op::G_TRUNC | op::G_SEXT | op::G_ZEXT | op::G_ANYEXT | op::G_CONSTANT
            )
    })
}

/// Extends each input right after its definition, and has a new PHI define the extension's result.
pub fn extend_inputs(b: &mut MachineIRBuilder<'_>, phi: Inst, extend: Inst) {
    let (opcode, dest) = (b.func.opcode(extend), b.func.vreg(extend, 0));
    let mut extended = IndexMap::new();
    let mut inputs = b.func.operands(phi)[1..].to_vec();
    for operand in &mut inputs {
        let Some(input) = operand.as_vreg() else { continue };
        let wide = *extended.entry(input).or_insert_with(|| {
            let position = match b.func.def(input) {
                Some(def) if b.func.is_phi(def) => b.func.after_phis(b.func.block_of(def)),
                Some(def) => b.func.after(def),
                None => b.func.after_phis(b.func.blocks()[0]),
            };
            b.at(position, |b| b.build(opcode, b.func.ty(dest), operands![input]))
        });
        *operand = Operand::from(wide);
    }
    b.build_raw(op::G_PHI, &[dest.into()], &inputs, InstFlags::empty());
    b.func.erase(extend);
}
