//! DS instructions, which access local (LDS) and region (GDS) memory.

use rllc_amdgpu_facts::{op, reg};
use rllc_mir::{InstFlags, Opcode, Operand};
use rllc_passes::analysis::{may_load, may_store};
use rllc_passes::{Context, MachineIRBuilder};

use super::{is_in, variant};
use crate::addressing::{LOCAL, REGION};
use crate::subtarget::Generation;

/// Before GFX9, M0 holds the limit of DS addresses. This lifts the limit for the root, if it is a
/// generic load, store or atomic.
pub fn lift_address_limit(b: &mut MachineIRBuilder<'_>) {
    let (func, root) = (&*b.func, b.root);
    if is_in(func, root, &[LOCAL, REGION])
        && func.opcode(root).is_generic()
        && func.intrinsic(root).is_none()
        && (may_load(func, root) || may_store(func, root))
        && Generation::of(&func.subtarget) < Generation::Gfx9
    {
        b.build_raw(op::S_MOV_B32, &[reg::M0.into()], &[Operand::Imm(-1)], InstFlags::empty());
    }
}

pub fn ds_variant(cx: &Context<'_>, opcode: Opcode) -> Opcode {
    let ignores_m0 =
        Generation::of(&cx.func.subtarget) >= Generation::Gfx9 && is_in(cx.func, cx.root, &[LOCAL]);
    ignores_m0.then(|| variant(cx.func, opcode, &["_gfx9"])).flatten().unwrap_or(opcode)
}
