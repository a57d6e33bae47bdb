//! What RISC-V does about instructions that its legality table calls Custom, and about
//! intrinsics. The plain rewrites are in rules/legalize/custom.rules.

use rllc_mir::frame::JumpTableKind;
use rllc_mir::{MemFlags, MemOperand, MemSource, Operand, Type, op};
use rllc_passes::analysis::constant_value;
use rllc_passes::legality::Action;
use rllc_passes::legalizer::families::stack::lower_vacopy;
use rllc_passes::legalizer::operands::{cast_input, input_indices, map_result};
use rllc_passes::legalizer::{Outcome, Unable, apply, immediate, registers, replaced, require};
use rllc_passes::rules::apply_rules;
use rllc_passes::{Context, MachineIRBuilder, operands};
use rllc_riscv_facts::{feature, intrinsic};

use super::vectors;
use crate::legality::Isa;
use crate::{materialize, rules};

pub fn instruction(b: &mut MachineIRBuilder<'_>) -> Outcome {
    match b.func.opcode(b.root) {
        op::G_ADD | op::G_SUB => add_words(b),
        // A shift by a constant is widened as usual, so that combines understand it. The selector
        // still finds the W instruction.
        op::G_SHL | op::G_LSHR | op::G_ASHR
            if constant_value(b.func, b.func.vreg(b.root, 2)).is_some() =>
        {
            apply(b, Action::WidenScalar(0, Type::S64))?;
            apply(b, Action::WidenScalar(1, Type::S64))
        }
        op::G_CONSTANT if is_better_loaded(&b.context()) => apply(b, Action::Lower),
        op::G_SEXT_INREG if !has_sign_extension(&b.context())? => apply(b, Action::Lower),
        op::G_CONSTANT | op::G_SEXT_INREG => Ok(()),
        op::G_BRJT => lower_brjt(b),
        op::G_VASTART => lower_vastart(b),
        op::G_LOAD | op::G_STORE => vectors::load_or_store(b),
        op::G_EXTRACT_SUBVECTOR => vectors::extract(b),
        op::G_INSERT_SUBVECTOR => vectors::insert(b),
        op::G_VSCALE if !b.func.subtarget.has(feature::ZVL64B) => Err(Unable),
        _ => apply_rules(b, &rules::CUSTOM_LEGALIZATION).map(drop).ok_or(Unable),
    }
}

pub fn intrinsic(b: &mut MachineIRBuilder<'_>) -> Outcome {
    match b.func.intrinsic(b.root).ok_or(Unable)? {
        intrinsic::va_copy => lower_vacopy(b, |pointer| pointer),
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
            let name = b.func.facts().intrinsic_name(other).strip_prefix("llvm.riscv.");
            vector_intrinsic(b, name.ok_or(Unable)?)
        }
    }
}

/// The scalar operand of a vector intrinsic is extended to XLEN.
fn vector_intrinsic(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let name = ["sf.", "th.", "nds."].iter().find_map(|x| name.strip_prefix(x)).unwrap_or(name);
    let operation = name.strip_prefix('v').ok_or(Unable)?;
    if operation.starts_with('f') || operation.starts_with("mf") {
        return Ok(());
    }
    let xlen = Isa::of(&b.func.subtarget).xlen;
    for index in input_indices(&b.context()) {
        let ty = b.func.operand_type(b.root, index);
        if ty.is_scalar() && ty != xlen {
            require(ty.bits() < xlen.bits())?;
            cast_input(b, index, xlen, op::G_ANYEXT);
        }
    }
    Ok(())
}

/// ADDW and SUBW sign-extend their result, which saves users from doing so.
fn add_words(b: &mut MachineIRBuilder<'_>) -> Outcome {
    cast_input(b, 1, Type::S64, op::G_ANYEXT);
    cast_input(b, 2, Type::S64, op::G_ANYEXT);
    map_result(b, 0, Type::S64, |b, old, new| {
        let extended = b.build(op::G_SEXT_INREG, Type::S64, operands![new, 32]);
        b.build(op::G_TRUNC, old, operands![extended])
    });
    Ok(())
}

fn has_sign_extension(cx: &Context<'_>) -> Outcome<bool> {
    Ok(match immediate(cx, 2)? {
        8 | 16 => cx.func.subtarget.has(feature::ZBB),
        bits => bits == 32,
    })
}

/// Whether a load from the constant pool beats the instructions that would compute the root.
fn is_better_loaded(cx: &Context<'_>) -> bool {
    let value = cx.func.int(cx.func.operand(cx.root, 1)).and_then(|value| value.to_i64());
    value.is_some_and(|value| {
        materialize::is_better_loaded(
            value,
            &cx.func.subtarget,
            cx.func.header.ir.optimizes_for_size(),
        )
    })
}

fn lower_brjt(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [table, index] = registers(&b.context());
    let Isa { xlen, pointer, .. } = Isa::of(&b.func.subtarget);
    let kind = b.func.frame.jump_table_kind;
    let (load, entry) = match kind {
        JumpTableKind::BlockAddress => (op::G_LOAD, pointer),
        JumpTableKind::LabelDifference32 if xlen == Type::S32 => (op::G_LOAD, Type::S32),
        JumpTableKind::LabelDifference32 | JumpTableKind::Custom32 => (op::G_SEXTLOAD, Type::S32),
        _ => return Err(Unable),
    };
    let shift = b.constant(xlen, entry.bytes().ilog2().into());
    let offset = b.build(op::G_SHL, xlen, operands![index, shift]);
    let address = b.build(op::G_PTR_ADD, pointer, operands![table, offset]);
    let (stored, align) = (entry.as_integers(), entry.bytes().into());
    let access = MemOperand::new(MemFlags::LOAD, stored, MemSource::JumpTable, align);
    let loaded = b.load(load, if entry.is_pointer() { pointer } else { xlen }, address, access);
    let target = match kind {
        JumpTableKind::LabelDifference32 => {
            b.build(op::G_PTR_ADD, pointer, operands![table, loaded])
        }
        JumpTableKind::Custom32 => b.cast(pointer, loaded),
        _ => loaded,
    };
    b.build_inst(op::G_BRINDIRECT, &[], operands![target], Default::default());
    replaced(b)
}

/// A `va_list` is a pointer to the next argument.
fn lower_vastart(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [list] = registers(&b.context());
    let access = *b.func.memory(b.root).first().ok_or(Unable)?;
    // `varArgsFrameIndex` is unreliable: each round trip through MIR reverses the order of the
    // fixed objects. The save area is the object that ends where the caller's frame starts. If no
    // registers were saved, the last fixed object marks the first variadic argument.
    let fixed = || (0..).zip(&b.func.frame.fixed_objects);
    let saved =
        fixed().find(|(_, each)| each.offset < 0 && each.offset.unsigned_abs() == each.size);
    let index = !saved.or_else(|| fixed().max_by_key(|(_, each)| each.offset)).ok_or(Unable)?.0;
    let first = b.build(op::G_FRAME_INDEX, b.func.ty(list), &[Operand::FrameIndex(index)]);
    b.store(first, list, access);
    replaced(b)
}
