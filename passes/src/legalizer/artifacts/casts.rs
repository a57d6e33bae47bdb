//! Extensions and truncations of other artifacts and of constants.

use std::cmp::Ordering;

use rllc_mir::{Inst, InstFlags, Int, Opcode, Type, VReg, op};

use super::{Updated, forward, origin, require_supported};
use crate::analysis::def_through_copies;
use crate::legalizer::{Outcome, Unable, registers, replaced, require};
use crate::{Context, MachineIRBuilder, operands};

pub(super) fn combine_extension(b: &mut MachineIRBuilder<'_>, updated: &mut Updated) -> Outcome {
    use op::*;
    let [dest, source] = [0, 1].map(|index| b.func.vreg(b.root, index));
    let (ty, bits) = (b.func.ty(dest), b.func.ty(source).element_bits());
    let inner = def_through_copies(b.func, source).ok_or(Unable)?;
    match (b.func.opcode(b.root), b.func.opcode(inner)) {
        (G_ANYEXT, G_TRUNC) => {
            let value = b.func.vreg(inner, 1);
            if b.func.ty(value) == ty {
                forward(b, dest, value, updated);
            } else {
                b.ext_or_trunc(G_ANYEXT, dest, value);
            }
            updated.push(dest);
        }
        (G_ZEXT, cast @ (G_TRUNC | G_SEXT)) => {
            require_supported(&b.context(), G_AND, &[ty])?;
            require_constants(&b.context(), ty)?;
            let value = resized_input(b, inner, if cast == G_SEXT { G_SEXT } else { G_ANYEXT }, ty);
            let mask = Int::low_bits(ty.element_bits(), bits);
            if (&b.context().values().known_bits(value).zeros | &mask).is_all_ones() {
                forward(b, dest, value, updated);
            } else {
                let mask = b.int_constant(ty, &mask);
                b.build(G_AND, dest, operands![value, mask]);
            }
        }
        (G_SEXT, G_TRUNC) => {
            require_supported(&b.context(), G_SEXT_INREG, &[ty])?;
            let value = resized_input(b, inner, G_ANYEXT, ty);
            if b.context().values().sign_bits(value) > ty.element_bits() - bits {
                forward(b, dest, value, updated);
            } else {
                b.build(G_SEXT_INREG, dest, operands![value, i64::from(bits)]);
            }
        }
        (G_ZEXT, G_ZEXT) => {
            let (root, value) = (b.root, b.func.vreg(inner, 1));
            // An outer `nneg` holds for any zero-extended value, but need not hold for the inner
            // source.
            b.func.remove_flags(root, InstFlags::NNEG - b.func.flags(inner));
            b.func.set_reg(root, 1, value);
            updated.push(dest);
            return Ok(());
        }
        (G_ANYEXT, extension @ (G_ANYEXT | G_ZEXT | G_SEXT))
        | (G_SEXT, extension @ (G_ZEXT | G_SEXT)) => {
            updated.push(b.build(extension, dest, operands![b.func.vreg(inner, 1)]));
        }
        (_, G_CONSTANT) => updated.push(fold_constant(b, inner)?),
        (extension, G_IMPLICIT_DEF) => {
            let value = if extension == G_ANYEXT {
                require(b.context().legality().is_legal(G_IMPLICIT_DEF, &[ty]))?;
                b.undef(ty)
            } else {
                require_constants(&b.context(), ty)?;
                b.constant(ty, 0)
            };
            forward(b, dest, value, updated);
        }
        _ => return Err(Unable),
    }
    replaced(b)
}

pub(super) fn combine_truncation(b: &mut MachineIRBuilder<'_>, updated: &mut Updated) -> Outcome {
    let [dest, source] = [0, 1].map(|index| b.func.vreg(b.root, index));
    let outcome = truncate_definition(b, dest, source, updated);
    if outcome.is_err() {
        // A truncation goes away only by combining with its users, so requeue them.
        updated.push(dest);
    }
    outcome
}

fn truncate_definition(
    b: &mut MachineIRBuilder<'_>,
    dest: VReg,
    source: VReg,
    updated: &mut Updated,
) -> Outcome {
    let inner = def_through_copies(b.func, source).ok_or(Unable)?;
    match b.func.opcode(inner) {
        op::G_CONSTANT => updated.push(fold_constant(b, inner)?),
        op::G_TRUNC => updated.push(b.build(op::G_TRUNC, dest, operands![b.func.vreg(inner, 1)])),
        op::G_MERGE_VALUES => truncate_merge(b, dest, inner, updated)?,
        _ => {
            let value = origin::earlier_equal(b, dest).ok_or(Unable)?;
            forward(b, dest, value, updated);
        }
    }
    replaced(b)
}

/// Only the lowest inputs of the merge matter.
fn truncate_merge(
    b: &mut MachineIRBuilder<'_>,
    dest: VReg,
    merge: Inst,
    updated: &mut Updated,
) -> Outcome {
    let lowest = b.func.vreg(merge, 1);
    let types @ [ty, part] = [b.func.ty(dest), b.func.ty(lowest)];
    require(ty.is_scalar() && part.is_scalar())?;
    match ty.bits().cmp(&part.bits()) {
        Ordering::Less => {
            require_supported(&b.context(), op::G_TRUNC, &types)?;
            updated.push(b.build(op::G_TRUNC, dest, operands![lowest]));
        }
        Ordering::Equal => forward(b, dest, lowest, updated),
        Ordering::Greater => {
            require(ty.bits().is_multiple_of(part.bits()))?;
            require_supported(&b.context(), op::G_MERGE_VALUES, &types)?;
            let count = (ty.bits() / part.bits()) as usize;
            let parts: Vec<VReg> = b.func.inputs(merge).take(count).collect();
            updated.push(b.merge(dest, &parts));
        }
    }
    Ok(())
}

/// Defines the root's result as a constant, if one of its type is legal.
fn fold_constant(b: &mut MachineIRBuilder<'_>, constant: Inst) -> Outcome<VReg> {
    let [dest] = registers(&b.context());
    require(b.context().legality().is_legal(op::G_CONSTANT, &[b.func.ty(dest)]))?;
    let mut value = b.func.int(b.func.operand(constant, 1)).ok_or(Unable)?;
    if b.func.opcode(b.root) == op::G_ZEXT {
        value = value.zext(b.func.ty(dest).bits());
    }
    Ok(b.int_constant(dest, &value))
}

fn resized_input(b: &mut MachineIRBuilder<'_>, cast: Inst, extension: Opcode, ty: Type) -> VReg {
    let value = b.func.vreg(cast, 1);
    if b.func.ty(value) == ty { value } else { b.ext_or_trunc(extension, ty, value) }
}

fn require_constants(cx: &Context<'_>, ty: Type) -> Outcome {
    if ty.is_vector() {
        require_supported(cx, op::G_BUILD_VECTOR, &[ty, ty.element()])?;
    }
    require_supported(cx, op::G_CONSTANT, &[ty.element()])
}
