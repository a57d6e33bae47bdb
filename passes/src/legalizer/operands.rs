//! Giving one operand of the root another type, with a conversion before or after the root.

use rllc_mir::{InstFlags, Opcode, Position, Type, VReg, op};

use super::pieces;
use crate::{Context, operands};

/// Where to prepare input `index`. For a PHI, that is the end of the block that it comes from.
pub fn input_position(cx: &Context<'_>, index: usize) -> Position {
    match cx.operands(cx.root).get(index + 1).and_then(|next| next.as_block()) {
        Some(block) if cx.is_phi(cx.root) => cx.before_leaving(block, cx.vreg(cx.root, index)),
        _ => cx.position,
    }
}

/// The first place where the root's results can be used.
pub fn result_position(cx: &Context<'_>) -> Position {
    if cx.is_phi(cx.root) { cx.after_phis(cx.block_of(cx.root)) } else { cx.after(cx.root) }
}

/// Replaces input `index` by what `convert` builds from it.
pub fn map_input(
    cx: &mut Context<'_>,
    index: usize,
    convert: impl FnOnce(&mut Context<'_>, VReg) -> VReg,
) {
    let (root, old) = (cx.root, cx.vreg(cx.root, index));
    let new = cx.at(input_position(cx, index), |cx| convert(cx, old));
    cx.set_reg(root, index, new);
}

/// Gives result `index` the type `ty`. `restore` gets the old and the new register, and must
/// define the old one.
pub fn map_result<T>(
    cx: &mut Context<'_>,
    index: usize,
    ty: Type,
    restore: impl FnOnce(&mut Context<'_>, VReg, VReg) -> T,
) {
    let root = cx.root;
    let (old, new) = (cx.vreg(root, index), cx.new_vreg(ty));
    cx.at(result_position(cx), |cx| restore(cx, old, new));
    cx.set_reg(root, index, new);
}

/// Passes input `index` through `cast`, an extension, truncation or bitcast to `ty`. The root's poison
/// flags say nothing of arbitrary high bits, or of lanes that are cut up differently, so they go.
pub fn cast_input(cx: &mut Context<'_>, index: usize, ty: Type, cast: Opcode) {
    if matches!(cast, op::G_ANYEXT | op::G_BITCAST) {
        cx.remove_flags(cx.root, InstFlags::POISON);
    }
    map_input(cx, index, |cx, old| cx.build(cast, ty, operands![old]));
}

/// Gives result `index` the type `ty`, from which `cast` recovers the old value.
pub fn cast_result(cx: &mut Context<'_>, index: usize, ty: Type, cast: Opcode) {
    map_result(cx, index, ty, |cx, old, new| cx.build(cast, old, operands![new]));
}

/// Makes integer result `index` wider.
pub fn widen_result(cx: &mut Context<'_>, index: usize, ty: Type) {
    cast_result(cx, index, ty, op::G_TRUNC);
}

/// Adds undefined lanes to input `index`.
pub fn pad_input(cx: &mut Context<'_>, index: usize, ty: Type) {
    map_input(cx, index, |cx, old| pieces::pad(cx, ty, old));
}

/// Adds unused lanes to result `index`.
pub fn pad_result(cx: &mut Context<'_>, index: usize, ty: Type) {
    map_result(cx, index, ty, pieces::trim);
}

/// The indices of the root's inputs that are registers.
pub fn input_indices(cx: &Context<'_>) -> impl Iterator<Item = usize> + use<> {
    let operands = cx.explicit_operands(cx.root).iter().enumerate();
    let indices = operands.filter(|(_, each)| each.is_use()).map(|(index, _)| index);
    indices.collect::<smallvec::SmallVec<[usize; 4]>>().into_iter()
}
