//! A prefetch is only a hint, so one that the processor cannot do is dropped.

use rllc_amdgpu_facts::bank::VGPR;
use rllc_amdgpu_facts::{feature, intrinsic, op};
use rllc_mir::{Function, Inst};

use super::is_on;
use super::loads::is_global_space;
use crate::addressing::CONSTANT_32_BIT;

/// The operand of `G_PREFETCH` that is 0 for instructions and 1 for data.
const CACHE_KIND: usize = 3;

pub fn is_dropped(func: &Function, inst: Inst) -> bool {
    if func.opcode(inst) != op::G_PREFETCH {
        return func.intrinsic(inst) == Some(intrinsic::amdgcn_s_prefetch_data)
            && func.inputs(inst).take(1).any(|it| !is_global_space(func.ty(it).address_space()));
    }
    let (address, has) = (func.vreg(inst, 0), |feature| func.subtarget.has(feature));
    let space = func.ty(address).address_space();
    let is_data = func.operand(inst, CACHE_KIND).as_imm() != Some(0);
    let by_scalar_unit = has(feature::SAFE_SMEM_PREFETCH)
        && !is_on(func, address, VGPR)
        && (is_global_space(space) || space == CONSTANT_32_BIT);
    let by_vector_unit = has(feature::VMEM_PREF_INSTS) && is_data && is_global_space(space);
    !by_scalar_unit && !by_vector_unit
}
