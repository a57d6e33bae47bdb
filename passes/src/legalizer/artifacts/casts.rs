//! Extensions and truncations of other artifacts and of constants.

use std::cmp::Ordering;

use rllc_mir::{Inst, InstFlags, Int, Opcode, Type, VReg, op};

use super::{Updated, forward, origin, require_supported};
use crate::legalizer::{Outcome, Unable, registers, replaced, require};
use crate::{Context, operands};

pub(super) fn combine_extension(cx: &mut Context<'_>, updated: &mut Updated) -> Outcome {
    use op::*;
    let [dest, source] = registers(cx);
    let (ty, bits) = (cx.ty(dest), cx.ty(source).element_bits());
    let inner = cx.def_through_copies(source).ok_or(Unable)?;
    match (cx.opcode(cx.root), cx.opcode(inner)) {
        (G_ANYEXT, G_TRUNC) => {
            let value = cx.vreg(inner, 1);
            if cx.ty(value) == ty {
                forward(cx, dest, value, updated);
            } else {
                cx.resize(G_ANYEXT, dest, value);
            }
            updated.push(dest);
        }
        (G_ZEXT, cast @ (G_TRUNC | G_SEXT)) => {
            require_supported(cx, G_AND, &[ty])?;
            require_constants(cx, ty)?;
            let value =
                resized_input(cx, inner, if cast == G_SEXT { G_SEXT } else { G_ANYEXT }, ty);
            let mask = Int::low_bits(ty.element_bits(), bits);
            if (&cx.known_bits(value).zeros | &mask).is_all_ones() {
                forward(cx, dest, value, updated);
            } else {
                let mask = cx.int_constant(ty, &mask);
                cx.build(G_AND, dest, operands![value, mask]);
            }
        }
        (G_SEXT, G_TRUNC) => {
            require_supported(cx, G_SEXT_INREG, &[ty])?;
            let value = resized_input(cx, inner, G_ANYEXT, ty);
            if cx.sign_bits(value) > ty.element_bits() - bits {
                forward(cx, dest, value, updated);
            } else {
                cx.build(G_SEXT_INREG, dest, operands![value, i64::from(bits)]);
            }
        }
        (G_ZEXT, G_ZEXT) => {
            let (root, value) = (cx.root, cx.vreg(inner, 1));
            // The outer `nneg` is true of any zero extension, but need not be of what it extends.
            cx.remove_flags(root, InstFlags::NNEG - cx.flags(inner));
            cx.set_reg(root, 1, value);
            updated.push(dest);
            return Ok(());
        }
        (G_ANYEXT, extension @ (G_ANYEXT | G_ZEXT | G_SEXT))
        | (G_SEXT, extension @ (G_ZEXT | G_SEXT)) => {
            updated.push(cx.build(extension, dest, operands![cx.vreg(inner, 1)]));
        }
        (_, G_CONSTANT) => updated.push(fold_constant(cx, inner)?),
        (extension, G_IMPLICIT_DEF) => {
            let value = if extension == G_ANYEXT {
                require(cx.is_legal(G_IMPLICIT_DEF, &[ty]))?;
                cx.undef(ty)
            } else {
                require_constants(cx, ty)?;
                cx.constant(ty, 0)
            };
            forward(cx, dest, value, updated);
        }
        _ => return Err(Unable),
    }
    replaced(cx)
}

pub(super) fn combine_truncation(cx: &mut Context<'_>, updated: &mut Updated) -> Outcome {
    let [dest, source] = registers(cx);
    let outcome = truncate_definition(cx, dest, source, updated);
    if outcome.is_err() {
        // A truncation disappears only by combining with its users, so give them another look.
        updated.push(dest);
    }
    outcome
}

fn truncate_definition(
    cx: &mut Context<'_>,
    dest: VReg,
    source: VReg,
    updated: &mut Updated,
) -> Outcome {
    let inner = cx.def_through_copies(source).ok_or(Unable)?;
    match cx.opcode(inner) {
        op::G_CONSTANT => updated.push(fold_constant(cx, inner)?),
        op::G_TRUNC => updated.push(cx.build(op::G_TRUNC, dest, operands![cx.vreg(inner, 1)])),
        op::G_MERGE_VALUES => truncate_merge(cx, dest, inner, updated)?,
        _ => {
            let value = origin::earlier_equal(cx, dest).ok_or(Unable)?;
            forward(cx, dest, value, updated);
        }
    }
    replaced(cx)
}

/// Only the lowest inputs of the merge matter.
fn truncate_merge(cx: &mut Context<'_>, dest: VReg, merge: Inst, updated: &mut Updated) -> Outcome {
    let lowest = cx.vreg(merge, 1);
    let types @ [ty, part] = [cx.ty(dest), cx.ty(lowest)];
    require(ty.is_scalar() && part.is_scalar())?;
    match ty.bits().cmp(&part.bits()) {
        Ordering::Less => {
            require_supported(cx, op::G_TRUNC, &types)?;
            updated.push(cx.build(op::G_TRUNC, dest, operands![lowest]));
        }
        Ordering::Equal => forward(cx, dest, lowest, updated),
        Ordering::Greater => {
            require(ty.bits().is_multiple_of(part.bits()))?;
            require_supported(cx, op::G_MERGE_VALUES, &types)?;
            let count = (ty.bits() / part.bits()) as usize;
            let parts: Vec<VReg> = cx.inputs(merge).take(count).collect();
            updated.push(cx.merge(dest, &parts));
        }
    }
    Ok(())
}

/// Defines the root's result as a constant, if one of its type is legal.
fn fold_constant(cx: &mut Context<'_>, constant: Inst) -> Outcome<VReg> {
    let [dest] = registers(cx);
    require(cx.is_legal(op::G_CONSTANT, &[cx.ty(dest)]))?;
    let mut value = cx.int(cx.operand(constant, 1)).ok_or(Unable)?;
    if cx.opcode(cx.root) == op::G_ZEXT {
        value = value.zext(cx.ty(dest).bits());
    }
    Ok(cx.int_constant(dest, &value))
}

fn resized_input(cx: &mut Context<'_>, cast: Inst, extension: Opcode, ty: Type) -> VReg {
    let value = cx.vreg(cast, 1);
    if cx.ty(value) == ty { value } else { cx.resize(extension, ty, value) }
}

fn require_constants(cx: &Context<'_>, ty: Type) -> Outcome {
    if ty.is_vector() {
        require_supported(cx, op::G_BUILD_VECTOR, &[ty, ty.element()])?;
    }
    require_supported(cx, op::G_CONSTANT, &[ty.element()])
}
