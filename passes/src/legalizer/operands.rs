//! Giving one operand of the root another type, with a conversion before or after the root.

use rllc_mir::{InstFlags, Opcode, Position, Type, VReg, op};

use super::pieces;
use crate::{Context, MachineIRBuilder, operands};

/// Where to prepare input `index`. For a PHI, that is the end of the block that it comes from.
pub fn input_position(b: &MachineIRBuilder<'_>, index: usize) -> Position {
    match b.func.operands(b.root).get(index + 1).and_then(|next| next.as_block()) {
        Some(block) if b.func.is_phi(b.root) => {
            b.func.before_leaving(block, b.func.vreg(b.root, index))
        }
        _ => b.position,
    }
}

/// The first place where the root's results can be used.
pub fn result_position(cx: &Context<'_>) -> Position {
    if cx.func.is_phi(cx.root) {
        cx.func.after_phis(cx.func.block_of(cx.root))
    } else {
        cx.func.after(cx.root)
    }
}

/// Replaces input `index` by what `convert` builds from it.
pub fn map_input(
    b: &mut MachineIRBuilder<'_>,
    index: usize,
    convert: impl FnOnce(&mut MachineIRBuilder<'_>, VReg) -> VReg,
) {
    let (root, old) = (b.root, b.func.vreg(b.root, index));
    let new = b.at(input_position(b, index), |b| convert(b, old));
    b.func.set_reg(root, index, new);
}

/// Gives result `index` the type `ty`. `restore` gets the old and the new register, and must
/// define the old one.
pub fn map_result<T>(
    b: &mut MachineIRBuilder<'_>,
    index: usize,
    ty: Type,
    restore: impl FnOnce(&mut MachineIRBuilder<'_>, VReg, VReg) -> T,
) {
    let root = b.root;
    let (old, new) = (b.func.vreg(root, index), b.func.new_vreg(ty));
    b.at(result_position(&b.context()), |b| restore(b, old, new));
    b.func.set_reg(root, index, new);
}

/// Passes input `index` through `cast`, an extension, truncation or bitcast to `ty`. After a
/// `G_ANYEXT` or `G_BITCAST` the root loses its poison flags, which need not hold for undefined
/// high bits or for different lanes.
#[doc(alias("widenScalarSrc", "narrowScalarSrc"))]
pub fn cast_input(b: &mut MachineIRBuilder<'_>, index: usize, ty: Type, cast: Opcode) {
    if matches!(cast, op::G_ANYEXT | op::G_BITCAST) {
        b.func.remove_flags(b.root, InstFlags::POISON);
    }
    map_input(b, index, |b, old| b.build(cast, ty, operands![old]));
}

/// Repacks input `index` as `ty`. The root loses its poison flags, which need not hold for
/// different lanes.
#[doc(alias = "bitcastSrc")]
pub fn bitcast_input(b: &mut MachineIRBuilder<'_>, index: usize, ty: Type) {
    b.func.remove_flags(b.root, InstFlags::POISON);
    map_input(b, index, |b, value| b.repack(ty, value));
}

/// Gives result `index` the type `ty`, from which `cast` recovers the old value.
#[doc(alias("widenScalarDst", "narrowScalarDst"))]
pub fn cast_result(b: &mut MachineIRBuilder<'_>, index: usize, ty: Type, cast: Opcode) {
    map_result(b, index, ty, |b, old, new| b.build(cast, old, operands![new]));
}

/// Makes integer result `index` wider.
pub fn widen_result(b: &mut MachineIRBuilder<'_>, index: usize, ty: Type) {
    cast_result(b, index, ty, op::G_TRUNC);
}

/// Adds undefined lanes to input `index`.
#[doc(alias = "moreElementsVectorSrc")]
pub fn pad_input(b: &mut MachineIRBuilder<'_>, index: usize, ty: Type) {
    map_input(b, index, |b, old| pieces::pad(b, ty, old));
}

/// Adds unused lanes to result `index`.
#[doc(alias = "moreElementsVectorDst")]
pub fn pad_result(b: &mut MachineIRBuilder<'_>, index: usize, ty: Type) {
    map_result(b, index, ty, pieces::trim);
}

/// The indices of the root's inputs that are registers.
pub fn input_indices(cx: &Context<'_>) -> impl Iterator<Item = usize> + use<> {
    let operands = cx.func.explicit_operands(cx.root).iter().enumerate();
    let indices = operands.filter(|(_, each)| each.is_use()).map(|(index, _)| index);
    indices.collect::<smallvec::SmallVec<[usize; 4]>>().into_iter()
}
