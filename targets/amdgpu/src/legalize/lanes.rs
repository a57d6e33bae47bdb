//! The elements of vectors, and moving values between the lanes of a wave.

use rllc_amdgpu_facts::{feature, intrinsic, op::*};
use rllc_mir::{InstFlags, Operand, Type, VReg};
use rllc_passes::analysis::constant_value;
use rllc_passes::legalizer::operands::{cast_input, input_indices};
use rllc_passes::legalizer::{Outcome, Unable, pieces, registers, replaced, require};
use rllc_passes::{Context, Dest, MachineIRBuilder};

use super::{arguments_of, register, result};

/// `G_EXTRACT_VECTOR_ELT` and `G_INSERT_VECTOR_ELT`. A variable index is left to selection.
pub fn access_element(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([dest, vector], mut inputs) =
        (registers(&b.context()), Vec::from_iter(b.func.inputs(b.root)));
    let (ty, index) = (b.func.ty(vector), inputs.pop().ok_or(Unable)?);
    if ty.has_pointers() && ty.element_bits() > 64 {
        // As integers, these can be cast to narrower elements.
        let as_integer = |&input: &VReg| b.cast(b.func.ty(input).as_integers(), input);
        let mut inputs: Vec<VReg> = inputs.iter().map(as_integer).collect();
        inputs.push(index);
        let value = b.build_from(b.func.opcode(b.root), b.func.ty(dest).as_integers(), &inputs);
        b.cast(dest, value);
        return replaced(b);
    }
    let Some(index) = constant_value(b.func, index) else { return Ok(()) };
    let index = index.at_most(ty.lanes()) as usize;
    if index == ty.lanes() as usize {
        b.undef(dest);
    } else if let Some(&inserted) = inputs.get(1) {
        let mut elements = pieces::split_evenly(b, vector, ty.element());
        elements[index] = inserted;
        b.merge(dest, &elements);
    } else {
        let element = b.unmerge(ty.element(), vector)[index];
        b.copy(dest, element);
    }
    replaced(b)
}

/// Whether the root is a DPP move that shares one lane with its row, which can take 64 bits.
fn moves_pairs(cx: &Context<'_>, arguments: &[Operand]) -> bool {
    const ROW_SHARE: std::ops::RangeInclusive<i64> = 0x150..=0x15f;
    cx.func.intrinsic(cx.root) == Some(intrinsic::amdgcn_update_dpp)
        && cx.func.subtarget.has(feature::DPP_64BIT)
        && arguments
            .get(2)
            .and_then(|control| control.as_imm())
            .is_some_and(|it| ROW_SHARE.contains(&it))
}

/// Repeats the root for each register of its result. `data` lists the arguments of that type.
pub fn move_by_register(b: &mut MachineIRBuilder<'_>, data: &[usize]) -> Outcome {
    let (dest, arguments) = (result(&b.context())?, arguments_of(&b.context()));
    let ty = b.func.ty(dest);
    let bits =
        if ty.bits().is_multiple_of(64) && moves_pairs(&b.context(), &arguments) { 64 } else { 32 };
    if ty.bits() == bits {
        return Ok(());
    }
    require(ty.is_scalar() && ty.bits() < bits || ty.bits().is_multiple_of(bits))?;
    let keeps_elements = ty.is_vector() && [16, 32, bits].contains(&ty.element_bits());
    let piece =
        if keeps_elements { ty.with_lanes(bits / ty.element_bits()) } else { Type::scalar(bits) };

    let mut split = Vec::new();
    for &index in data {
        let value = register(b.func, *arguments.get(index).ok_or(Unable)?)?;
        require(b.func.ty(value) == ty)?;
        split.push(match ty.bits() < bits {
            true => vec![b.ext_or_trunc(G_ANYEXT, piece, value)],
            false => b.unmerge(piece, value),
        });
    }
    // The intrinsic's ID comes first, and a convergence token last.
    let mut inputs = b.func.operands(b.root)[1..].to_vec();
    let moved = |part: usize| {
        data.iter().zip(&split).for_each(|(index, parts)| inputs[1 + index] = parts[part].into());
        let copy =
            b.build_raw(b.func.opcode(b.root), &[Dest::from(piece)], &inputs, InstFlags::empty());
        b.func.vreg(copy, 0)
    };
    let parts: Vec<VReg> = (0..split[0].len()).map(moved).collect();
    if ty.bits() < bits {
        b.ext_or_trunc(G_ANYEXT, dest, parts[0]);
    } else if ty.is_vector() && !keeps_elements {
        let whole = b.merge(Type::scalar(ty.bits()), &parts);
        b.build_from(G_BITCAST, dest, &[whole]);
    } else {
        b.merge(dest, &parts);
    }
    replaced(b)
}

/// The last register of a sparse matrix multiplication says which elements are not zero.
pub fn widen_sparsity_index(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let wide = if name.contains("x128.") { Type::S64 } else { Type::S32 };
    let index = input_indices(&b.context()).last().ok_or(Unable)?;
    let ty = b.func.operand_type(b.root, index);
    if ty.is_scalar() && ty.bits() < wide.bits() {
        cast_input(b, index, wide, G_ANYEXT);
    }
    Ok(())
}
