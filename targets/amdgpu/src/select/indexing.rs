//! Vector elements at a uniform index that is not a constant.

use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, SubReg, VReg};
use rllc_passes::analysis::{constant_value, def_through_copies};
use rllc_passes::{Context, PassOption};

pub const INDEX_MODE: PassOption = PassOption {
    name: "amdgpu-vgpr-index-mode",
    value: None,
    help: "Index VGPRs with the GPR indexing mode, and not with movrel, where both exist",
};

pub fn uses_index_mode(cx: &Context<'_>) -> bool {
    let has = |feature| cx.func.subtarget.has(feature);
    has(feature::VGPR_INDEX_MODE)
        && (!has(feature::MOVREL) || cx.pass.options.switch(INDEX_MODE.name) == Some(true))
}

/// `index` as a register plus a constant.
fn split_offset(cx: &Context<'_>, index: VReg) -> Option<(VReg, u32)> {
    let func: &Function = cx.func;
    let sum = def_through_copies(func, index)?;
    if !matches!(func.opcode(sum), op::G_ADD | op::G_OR) {
        return None;
    }
    let (base, offset) = (func.vreg(sum, 1), constant_value(func, func.vreg(sum, 2))?.to_u64()?);
    let is_sum = func.opcode(sum) == op::G_ADD
        || offset & !cx.values().known_bits(base).zeros.to_u64()? == 0;
    is_sum.then_some((base, offset.try_into().ok()?))
}

pub fn relative_element(cx: &Context<'_>, index: VReg, vector: VReg) -> Option<(VReg, SubReg)> {
    let (whole, bits) = (cx.func.ty(vector).bits(), cx.func.ty(vector).element_bits());
    let in_range = split_offset(cx, index).filter(|&(_, offset)| offset < whole / bits);
    let (base, first) = in_range.unwrap_or((index, 0));
    Some((base, cx.func.facts().subreg_covering(first * bits, bits)?))
}

pub fn subreg_number(part: SubReg) -> i64 {
    part.0.into()
}
