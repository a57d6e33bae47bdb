//! What AArch64 does about instructions that its legality table calls Custom, and about
//! intrinsics. The plain rewrites are in rules/legalize/.

use rllc_aarch64_facts::{class, feature, flag, intrinsic, op as aarch64};
use rllc_mir::{Operand, Type, VReg, op};
use rllc_passes::analysis::constant_value;
use rllc_passes::legality::Action;
use rllc_passes::legalizer::operands::cast_input;
use rllc_passes::legalizer::{Outcome, Unable, apply, pieces, registers, replaced, require};
use rllc_passes::rules::apply_rules;
use rllc_passes::{CodeModel, Context, MachineIRBuilder, operands};

use super::{atomics, stack};
use crate::legality::P0;
use crate::{global_references, rules};

pub fn instruction(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let opcode = b.func.opcode(b.root);
    // Under `noimplicitfloat`, NEON's CNT may not be used, so use the generic expansion.
    if opcode == op::G_CTPOP && counts_without_vectors(&b.context()) {
        require(b.func.operand_type(b.root, 0).bits() <= 64)?;
        return apply(b, Action::Lower);
    }
    if apply_rules(b, &rules::CUSTOM_LEGALIZATION).is_some() {
        return Ok(());
    }
    match opcode {
        op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_ICMP => Ok(()),
        op::G_FSHL | op::G_FSHR => {
            require(is_extr(&b.context()) || apply_rules(b, &rules::FUNNEL_LOWERING).is_some())
        }
        op::G_EXTRACT_VECTOR_ELT if is_constant(&b.context(), 2) => Ok(()),
        op::G_EXTRACT_VECTOR_ELT => apply(b, Action::Lower),
        op::G_SBFX | op::G_UBFX => {
            require(is_constant(&b.context(), 2) && is_constant(&b.context(), 3))
        }
        op::G_GLOBAL_VALUE => split_address(b),
        op::G_FPTRUNC => doubles_to_halves(b),
        op::G_BITCAST => stack::cast_through_memory(b),
        op::G_VAARG => stack::lower_vaarg(b),
        op::G_DYN_STACKALLOC => stack::lower_dyn_stackalloc(b),
        op::G_LOAD | op::G_STORE => load_or_store(b),
        op::G_ATOMIC_CMPXCHG => atomics::cmpxchg_pair(b),
        op::G_MEMSET => {
            cast_input(b, 1, Type::S64, op::G_ANYEXT);
            Ok(())
        }
        _ => Err(Unable),
    }
}

pub fn intrinsic(b: &mut MachineIRBuilder<'_>) -> Outcome {
    if apply_rules(b, &rules::INTRINSIC_LEGALIZATION).is_some() {
        return Ok(());
    }
    match b.func.intrinsic(b.root).ok_or(Unable)? {
        intrinsic::va_copy => stack::copy_va_list(b),
        // These can be selected only once a rule has rewritten them, and none matched.
        intrinsic::aarch64_neon_sqshrn
        | intrinsic::aarch64_neon_sqshrun
        | intrinsic::aarch64_neon_sqrshrn
        | intrinsic::aarch64_neon_sqrshrun
        | intrinsic::aarch64_neon_uqshrn
        | intrinsic::aarch64_neon_uqrshrn
        | intrinsic::aarch64_neon_sqshlu
        | intrinsic::vector_reverse => Err(Unable),
        _ => Ok(()),
    }
}

fn is_constant(cx: &Context<'_>, index: usize) -> bool {
    constant_value(cx.func, cx.func.vreg(cx.root, index)).is_some()
}

/// Whether the root, a funnel shift that no rule rewrote, is already in EXTR's form.
fn is_extr(cx: &Context<'_>) -> bool {
    let [result, _, _, amount] = registers(cx);
    let amount = constant_value(cx.func, amount).and_then(|amount| amount.to_u64());
    amount.is_some_and(|amount| (1..cx.func.ty(result).bits().into()).contains(&amount))
}

fn counts_without_vectors(cx: &Context<'_>) -> bool {
    cx.func.header.ir.attributes.has("noimplicitfloat")
        && cx.func.operand_type(cx.root, 0).is_scalar()
        && !cx.func.subtarget.has(feature::CSSC)
}

fn load_or_store(b: &mut MachineIRBuilder<'_>) -> Outcome {
    match b.func.operand_type(b.root, 0) {
        Type::S128 => atomics::move_pair(b),
        pointers => apply(b, Action::Bitcast(0, pointers.as_integers())),
    }
}

/// Splits a global's address into ADRP and G_ADD_LOW, whose page offset can fold into an access.
fn split_address(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result], Operand::Global { name, offset, .. }) =
        (registers(&b.context()), b.func.operand(b.root, 1))
    else {
        return Ok(());
    };
    let global = b.pass.module.global(b.func.text(name)).ok_or(Unable)?;
    let access = global_references::classify_global_reference(&b.context(), global);
    let is_small = b.pass.options.code_model == CodeModel::Small;
    if !is_small || global.thread_local.is_some() || access & flag::AARCH64_GOT != 0 {
        return Ok(());
    }
    let part = |offset, flags| Operand::Global { name, offset, flags };
    let mut page = b.build(aarch64::ADRP, P0, &[part(offset, access | flag::AARCH64_PAGE)]);
    b.func.constrain(page, class::GPR64);
    if access & flag::AARCH64_TAGGED != 0 {
        // A tagged global: MOVK sets bits 48 to 63 from a PC-relative G3 relocation. The 2^32 bias
        // keeps the distance from being negative.
        let tag = part(1 << 32, flag::AARCH64_PREL | flag::AARCH64_G3);
        page = b.build(aarch64::MOVKXi, P0, operands![page, tag, 48]);
        b.func.constrain(page, class::GPR64);
    }
    let low = part(offset, access | flag::AARCH64_PAGEOFF | flag::AARCH64_NC);
    b.build(aarch64::G_ADD_LOW, result, operands![page, low]);
    replaced(b)
}

/// Truncates f64 lanes to f16 through f32. The first step rounds to odd, which avoids double
/// rounding.
fn doubles_to_halves(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, source] = registers(&b.context());
    let pairs = pieces::unmerge(b, source, Type::vector(2, Type::S64));
    let to_singles =
        |&pair: &VReg| b.build(aarch64::G_FPTRUNC_ODD, Type::vector(2, Type::S32), operands![pair]);
    let singles: Vec<VReg> = pairs.iter().map(to_singles).collect();
    let to_halves = |run: &[VReg]| {
        let lanes = 2 * run.len() as u32;
        let joined = pieces::merge(b, Type::vector(lanes, Type::S32), run);
        let ty = Type::vector(lanes, Type::S16);
        b.build(op::G_FPTRUNC, ty, operands![joined])
    };
    let halves: Vec<VReg> = singles.chunks(2).map(to_halves).collect();
    let whole = pieces::merge(b, b.func.ty(result), &halves);
    b.replace_root(whole);
    Ok(())
}
