//! Values that differ between lanes although all their inputs are in SGPRs. Only the control flow
//! shows that, so they get their bank before any other register.

use indexmap::IndexSet;
use rllc_amdgpu_facts::bank::VGPR;
use rllc_amdgpu_facts::intrinsic;
use rllc_mir::{Constraint, Function, Type, VReg};

use crate::divergence::{is_control_flow_mask, is_copy_per_lane, parts_lanes, uniformity};

/// Puts in VGPRs the PHIs at which lanes meet, and the copies of values that leave a cycle.
pub fn assign(func: &mut Function) {
    if !func.blocks().iter().any(|&block| parts_lanes(func, block)) {
        return;
    }
    let (uniformity, masks) = (uniformity(func), saved_masks(func));
    let is_per_lane = |&reg: &VReg| {
        let is_phi = func.def(reg).is_some_and(|def| func.is_phi(def));
        (is_phi && uniformity.is_divergent(reg) || is_copy_per_lane(func, reg))
            && func.constraint(reg) == Constraint::None
            && func.ty(reg) != Type::S1
            && !masks.contains(&reg)
    };
    for reg in func.vregs().filter(is_per_lane).collect::<Vec<_>>() {
        func.set_constraint(reg, Constraint::Bank(VGPR));
    }
}

/// The lane masks that control flow keeps as integers, with the PHIs that lead to them.
fn saved_masks(func: &Function) -> IndexSet<VReg> {
    let is_restored =
        |reg| func.users(reg).any(|it| func.intrinsic(it) == Some(intrinsic::amdgcn_end_cf));
    let mut masks: IndexSet<VReg> =
        func.vregs().filter(|&reg| is_restored(reg) || is_control_flow_mask(func, reg)).collect();
    let mut next = 0;
    while let Some(&mask) = masks.get_index(next) {
        next += 1;
        let phi = func.def(mask).filter(|&def| func.is_phi(def));
        masks.extend(phi.into_iter().flat_map(|phi| func.inputs(phi)));
    }
    masks
}
