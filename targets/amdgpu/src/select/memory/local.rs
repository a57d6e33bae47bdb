//! DS instructions, which access local (LDS) and region (GDS) memory.

use rllc_amdgpu_facts::{class, op, reg};
use rllc_mir::{Function, InstFlags, Opcode, Operand, VReg};
use rllc_passes::analysis::{def_through_copies_if, skip_copies};
use rllc_passes::select::{constrain_operand, emit, mark_implicit_defs_dead};
use rllc_passes::{Context, MachineIRBuilder};

use super::address::{direct_integer, split_constant};
use super::memory_space;
use crate::addressing::{LOCAL, REGION};
use crate::subtarget::Generation;

/// Before GFX9, M0 holds the limit of DS addresses. This lifts the limit for the root, if it is a
/// generic load, store or atomic.
pub fn lift_address_limit(b: &mut MachineIRBuilder<'_>) {
    let (func, root) = (&*b.func, b.root);
    if !func.memory(root).is_empty()
        && func.opcode(root).is_generic()
        && let Some(address) = func.operands(root).get(1).and_then(|operand| operand.as_vreg())
        && func.intrinsic(root).is_none()
        && matches!(func.ty(address).address_space(), LOCAL | REGION)
        && Generation::of(&func.subtarget) < Generation::Gfx9
    {
        b.build_raw(op::S_MOV_B32, &[reg::M0.into()], &[Operand::Imm(-1)], InstFlags::empty());
    }
}

pub fn ds_variant(cx: &Context<'_>, opcode: Opcode) -> Opcode {
    let (facts, is_local) = (cx.func.facts(), memory_space(cx.func, cx.root) == Some(LOCAL.into()));
    let variant = || facts.find_opcode(&[facts.opcode_name(opcode), "_gfx9"].concat());
    let ignores_m0 = is_local && Generation::of(&cx.func.subtarget) >= Generation::Gfx9;
    ignores_m0.then(variant).flatten().unwrap_or(opcode)
}

pub fn ordered_count_stage(func: &Function) -> Option<i64> {
    match func.header.ir.calling_convention.as_str() {
        "amdgpu_ps" => Some(1),
        "amdgpu_vs" => Some(2),
        "amdgpu_gs" => Some(3),
        "amdgpu_hs" | "amdgpu_ls" | "amdgpu_es" => None,
        _ => Some(0),
    }
}

/// The place of the first GWS resource in M0.
const GWS_BASE_SHIFT: i64 = 16;

pub fn address_gws_resource(b: &mut MachineIRBuilder<'_>, resource: VReg) -> i64 {
    // Bank selection reads a divergent number from its first lane. A constant can be taken out
    // of the number that is read, if nothing else needs the sum.
    let reader =
        def_through_copies_if(b.func, resource, op::V_READFIRSTLANE_B32).filter(|&reader| {
            b.func.has_one_use(b.func.vreg(reader, 0)) && b.func.has_one_use(resource)
        });
    let number = reader.and_then(|reader| b.func.operand(reader, 1).as_vreg()).unwrap_or(resource);
    if let Some(offset) = direct_integer(b.func, skip_copies(b.func, number)) {
        b.build_raw(op::S_MOV_B32, &[reg::M0.into()], &[Operand::Imm(0)], InstFlags::empty());
        return (offset as u32).into();
    }
    let (mut base, offset) =
        split_constant(&b.context(), number, InstFlags::empty()).unwrap_or((number, 0));
    if let Some(reader) = reader {
        b.func.set_reg(reader, 1, base);
        constrain_operand(b, reader, 1, class::VGPR_32);
        base = b.func.vreg(reader, 0);
    }
    let shift =
        emit(b, op::S_LSHL_B32, &[class::SReg_32.into()], &[base.into(), GWS_BASE_SHIFT.into()]);
    mark_implicit_defs_dead(b.func, shift);
    b.copy(reg::M0, b.func.vreg(shift, 0));
    offset
}
