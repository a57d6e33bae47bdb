//! What is known of the results of AMDGPU's own opcodes and intrinsics.

use rllc_amdgpu_facts::intrinsic;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Inst, VReg};
use rllc_passes::analysis::{KnownBits, Query, ValueTracking};

use crate::resources::{local_memory_size, work_group_sizes};
use crate::subtarget::wave_size;

pub fn known_bits(
    values: &ValueTracking<'_>,
    inst: Inst,
    reg: VReg,
    query: &Query,
) -> Option<KnownBits> {
    let at_most = |limit| KnownBits::at_most(values.func.ty(reg).element_bits(), limit);
    let input = |input| values.known_bits_in(input, &query.operand());
    // `mbcnt` counts the set bits below this lane in half of a mask, and adds its second input.
    let counted = |lanes: u32| {
        let start = values
            .func
            .inputs(inst)
            .nth(1)
            .filter(|&start| values.func.ty(start) == values.func.ty(reg))?;
        Some(&at_most((lanes - 1).into()) + &input(start))
    };
    match (values.func.opcode(inst), values.func.intrinsic(inst)) {
        (G_AMDGPU_BUFFER_LOAD_UBYTE, _) => Some(at_most(0xff)),
        (G_AMDGPU_BUFFER_LOAD_USHORT, _) => Some(at_most(0xffff)),
        (G_AMDGPU_SMED3 | G_AMDGPU_UMED3, _) => {
            KnownBits::any_of(values.func.inputs(inst).map(input))
        }
        (
            _,
            Some(
                intrinsic::amdgcn_workitem_id_x
                | intrinsic::amdgcn_workitem_id_y
                | intrinsic::amdgcn_workitem_id_z,
            ),
        ) => Some(at_most((work_group_sizes(values.func).end() - 1).into())),
        (_, Some(intrinsic::amdgcn_mbcnt_lo)) => counted(wave_size(&values.func.subtarget)),
        (_, Some(intrinsic::amdgcn_mbcnt_hi)) => counted(32),
        (_, Some(intrinsic::amdgcn_groupstaticsize)) => {
            Some(at_most(local_memory_size(&values.func.subtarget).into()))
        }
        _ => None,
    }
}

pub fn sign_bits(values: &ValueTracking<'_>, inst: Inst, reg: VReg, query: &Query) -> u32 {
    let above = |bits| values.func.ty(reg).element_bits().saturating_sub(bits);
    match values.func.opcode(inst) {
        G_AMDGPU_BUFFER_LOAD_SBYTE => above(8) + 1,
        G_AMDGPU_BUFFER_LOAD_SSHORT => above(16) + 1,
        G_AMDGPU_SMED3 | G_AMDGPU_UMED3 => {
            let inputs =
                values.func.inputs(inst).map(|input| values.sign_bits_in(input, &query.operand()));
            inputs.min().unwrap_or(1)
        }
        _ => 1,
    }
}
