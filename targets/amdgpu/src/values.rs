//! What is known of the results of AMDGPU's own opcodes and intrinsics.

use rllc_amdgpu_facts::feature;
use rllc_amdgpu_facts::intrinsic;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Function, Inst, Subtarget, VReg};
use rllc_passes::analysis::{KnownBits, Query, ValueTracking};

use crate::subtarget::{is_graphics_stage, wave_size};

const LARGEST_WORK_GROUP: u32 = 1024;

/// The most work items that run the function together.
fn work_group_size(func: &Function) -> u32 {
    let requested = || {
        let range =
            func.header.ir.attributes.get("amdgpu-flat-work-group-size")?.split_once(',')?;
        let (least, most) = (range.0.trim().parse().ok()?, range.1.trim().parse().ok()?);
        (1 <= least && (least..=LARGEST_WORK_GROUP).contains(&most)).then_some(most)
    };
    let default =
        if is_graphics_stage(func) { wave_size(&func.subtarget) } else { LARGEST_WORK_GROUP };
    requested().unwrap_or(default)
}

fn local_memory_size(subtarget: &Subtarget) -> u64 {
    let sizes = [
        (feature::ADDRESSABLELOCALMEMORYSIZE327680, 327_680),
        (feature::ADDRESSABLELOCALMEMORYSIZE163840, 163_840),
        (feature::ADDRESSABLELOCALMEMORYSIZE65536, 65_536),
    ];
    sizes.into_iter().find(|&(mark, _)| subtarget.has(mark)).map_or(32_768, |(_, size)| size)
}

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
        ) => Some(at_most((work_group_size(values.func) - 1).into())),
        (_, Some(intrinsic::amdgcn_mbcnt_lo)) => counted(wave_size(&values.func.subtarget)),
        (_, Some(intrinsic::amdgcn_mbcnt_hi)) => counted(32),
        (_, Some(intrinsic::amdgcn_groupstaticsize)) => {
            Some(at_most(local_memory_size(&values.func.subtarget)))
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
