//! What RISC-V does about instructions that its legality table calls Custom, and about
//! intrinsics. The plain rewrites are in rules/legalize/custom.rules.

use rllc_mir::frame::JumpTableKind;
use rllc_mir::{MemFlags, MemOperand, MemSource, Operand, Type, op};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::families::stack::copy_argument_list;
use rllc_passes::legalizer::operands::{cast_input, input_indices, map_result};
use rllc_passes::legalizer::{Outcome, Unable, apply, immediate, registers, replaced, require};
use rllc_passes::{Context, operands};
use rllc_riscv_facts::{feature, intrinsic};

use super::vectors;
use crate::legality::Isa;
use crate::{materialize, rules};

pub fn instruction(cx: &mut Context<'_>) -> Outcome {
    match cx.opcode(cx.root) {
        op::G_ADD | op::G_SUB => add_words(cx),
        // The selector finds the W instruction again, and until then combines understand the shift.
        op::G_SHL | op::G_LSHR | op::G_ASHR if cx.constant_value(cx.vreg(cx.root, 2)).is_some() => {
            apply(cx, Action::WidenScalar(0, Type::S64))?;
            apply(cx, Action::WidenScalar(1, Type::S64))
        }
        op::G_CONSTANT if is_better_loaded(cx) => apply(cx, Action::Lower),
        op::G_SEXT_INREG if !has_sign_extension(cx)? => apply(cx, Action::Lower),
        op::G_CONSTANT | op::G_SEXT_INREG => Ok(()),
        op::G_BRJT => jump_through_table(cx),
        op::G_VASTART => start_arguments(cx),
        op::G_LOAD | op::G_STORE => vectors::load_or_store(cx),
        op::G_EXTRACT_SUBVECTOR => vectors::extract(cx),
        op::G_INSERT_SUBVECTOR => vectors::insert(cx),
        op::G_VSCALE if !cx.subtarget.has(feature::ZVL64B) => Err(Unable),
        _ => cx.apply_rules(&rules::CUSTOM_LEGALIZATION).map(drop).ok_or(Unable),
    }
}

pub fn intrinsic(cx: &mut Context<'_>) -> Outcome {
    match cx.intrinsic(cx.root).ok_or(Unable)? {
        intrinsic::va_copy => copy_argument_list(cx, |pointer| pointer),
        intrinsic::riscv_vsetvli
        | intrinsic::riscv_vsetvlimax
        | intrinsic::riscv_masked_atomicrmw_add
        | intrinsic::riscv_masked_atomicrmw_sub
        | intrinsic::riscv_masked_atomicrmw_xchg
        | intrinsic::riscv_masked_atomicrmw_nand
        | intrinsic::riscv_masked_atomicrmw_max
        | intrinsic::riscv_masked_atomicrmw_min
        | intrinsic::riscv_masked_atomicrmw_umax
        | intrinsic::riscv_masked_atomicrmw_umin
        | intrinsic::riscv_masked_cmpxchg => Ok(()),
        other => {
            let name = cx.facts().intrinsic_name(other).strip_prefix("llvm.riscv.");
            vector_intrinsic(cx, name.ok_or(Unable)?)
        }
    }
}

/// An integer that a vector instruction applies to each lane must fill its register.
fn vector_intrinsic(cx: &mut Context<'_>, name: &str) -> Outcome {
    let name = ["sf.", "th.", "nds."].iter().find_map(|x| name.strip_prefix(x)).unwrap_or(name);
    let operation = name.strip_prefix('v').ok_or(Unable)?;
    if operation.starts_with('f') || operation.starts_with("mf") {
        return Ok(());
    }
    let xlen = Isa::of(&cx.subtarget).xlen;
    for index in input_indices(cx) {
        let ty = cx.operand_type(cx.root, index);
        if ty.is_scalar() && ty != xlen {
            require(ty.bits() < xlen.bits())?;
            cast_input(cx, index, xlen, op::G_ANYEXT);
        }
    }
    Ok(())
}

/// ADDW and SUBW sign-extend their result, which saves users from doing so.
fn add_words(cx: &mut Context<'_>) -> Outcome {
    cast_input(cx, 1, Type::S64, op::G_ANYEXT);
    cast_input(cx, 2, Type::S64, op::G_ANYEXT);
    map_result(cx, 0, Type::S64, |cx, old, new| {
        let extended = cx.build(op::G_SEXT_INREG, Type::S64, operands![new, 32]);
        cx.build(op::G_TRUNC, old, operands![extended])
    });
    Ok(())
}

fn has_sign_extension(cx: &Context<'_>) -> Outcome<bool> {
    Ok(match immediate(cx, 2)? {
        8 | 16 => cx.subtarget.has(feature::ZBB),
        bits => bits == 32,
    })
}

/// Whether a load from the constant pool beats the instructions that would compute the root.
fn is_better_loaded(cx: &Context<'_>) -> bool {
    let value = cx.int(cx.operand(cx.root, 1)).and_then(|value| value.to_i64());
    value.is_some_and(|value| {
        materialize::is_better_loaded(value, &cx.subtarget, cx.header.ir.optimizes_for_size())
    })
}

fn jump_through_table(cx: &mut Context<'_>) -> Outcome {
    let [table, index] = registers(cx);
    let Isa { xlen, pointer, .. } = Isa::of(&cx.subtarget);
    let kind = cx.frame.jump_table_kind;
    let (load, entry) = match kind {
        JumpTableKind::BlockAddress => (op::G_LOAD, pointer),
        JumpTableKind::LabelDifference32 if xlen == Type::S32 => (op::G_LOAD, Type::S32),
        JumpTableKind::LabelDifference32 | JumpTableKind::Custom32 => (op::G_SEXTLOAD, Type::S32),
        _ => return Err(Unable),
    };
    let shift = cx.constant(xlen, entry.bytes().ilog2().into());
    let offset = cx.build(op::G_SHL, xlen, operands![index, shift]);
    let address = cx.build(op::G_PTR_ADD, pointer, operands![table, offset]);
    let (stored, align) = (entry.as_integers(), entry.bytes().into());
    let access = MemOperand::new(MemFlags::LOAD, stored, MemSource::JumpTable, align);
    let loaded = cx.load(load, if entry.is_pointer() { pointer } else { xlen }, address, access);
    let target = match kind {
        JumpTableKind::LabelDifference32 => {
            cx.build(op::G_PTR_ADD, pointer, operands![table, loaded])
        }
        JumpTableKind::Custom32 => cx.cast(pointer, loaded),
        _ => loaded,
    };
    cx.build_inst(op::G_BRINDIRECT, &[], operands![target], Default::default());
    replaced(cx)
}

/// A `va_list` is a pointer to the next argument.
fn start_arguments(cx: &mut Context<'_>) -> Outcome {
    let [list] = registers(cx);
    let access = *cx.memory(cx.root).first().ok_or(Unable)?;
    // `varArgsFrameIndex` is no guide: each trip through MIR reverses the order of the fixed objects.
    // Saved registers end where the caller's frame starts. With none, the last object is the place.
    let fixed = || (0..).zip(&cx.frame.fixed_objects);
    let saved =
        fixed().find(|(_, each)| each.offset < 0 && each.offset.unsigned_abs() == each.size);
    let index = !saved.or_else(|| fixed().max_by_key(|(_, each)| each.offset)).ok_or(Unable)?.0;
    let first = cx.build(op::G_FRAME_INDEX, cx.ty(list), &[Operand::FrameIndex(index)]);
    cx.store(first, list, access);
    replaced(cx)
}
