//! What AArch64 does about instructions that its legality table calls Custom, and about
//! intrinsics. The plain rewrites are in rules/legalize/.

use rllc_aarch64_facts::{class, feature, flag, intrinsic, op as aarch64};
use rllc_mir::{Operand, Type, VReg, op};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::operands::cast_input;
use rllc_passes::legalizer::{Outcome, Unable, apply, pieces, registers, replaced, require};
use rllc_passes::{CodeModel, Context, operands};

use super::{atomics, stack};
use crate::legality::P0;
use crate::{references, rules};

pub fn instruction(cx: &mut Context<'_>) -> Outcome {
    let opcode = cx.opcode(cx.root);
    // Counting in a vector register is a use of floating point that the program did not ask for.
    if opcode == op::G_CTPOP && counts_without_vectors(cx) {
        require(cx.operand_type(cx.root, 0).bits() <= 64)?;
        return apply(cx, Action::Lower);
    }
    if cx.apply_rules(&rules::CUSTOM_LEGALIZATION).is_some() {
        return Ok(());
    }
    match opcode {
        op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_ICMP => Ok(()),
        op::G_FSHL | op::G_FSHR => {
            require(is_extr(cx) || cx.apply_rules(&rules::FUNNEL_LOWERING).is_some())
        }
        op::G_EXTRACT_VECTOR_ELT if is_constant(cx, 2) => Ok(()),
        op::G_EXTRACT_VECTOR_ELT => apply(cx, Action::Lower),
        op::G_SBFX | op::G_UBFX => require(is_constant(cx, 2) && is_constant(cx, 3)),
        op::G_GLOBAL_VALUE => split_address(cx),
        op::G_FPTRUNC => doubles_to_halves(cx),
        op::G_BITCAST => stack::cast_through_memory(cx),
        op::G_VAARG => stack::next_argument(cx),
        op::G_DYN_STACKALLOC => stack::allocate(cx),
        op::G_LOAD | op::G_STORE => load_or_store(cx),
        op::G_ATOMIC_CMPXCHG => atomics::compare_exchange_pair(cx),
        op::G_MEMSET => {
            cast_input(cx, 1, Type::S64, op::G_ANYEXT);
            Ok(())
        }
        _ => Err(Unable),
    }
}

pub fn intrinsic(cx: &mut Context<'_>) -> Outcome {
    if cx.apply_rules(&rules::INTRINSIC_LEGALIZATION).is_some() {
        return Ok(());
    }
    match cx.intrinsic(cx.root).ok_or(Unable)? {
        intrinsic::va_copy => stack::copy_arguments(cx),
        // The selector has patterns only for what the rules make of these.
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
    cx.constant_value(cx.vreg(cx.root, index)).is_some()
}

/// Whether the root, a funnel shift that no rule improves, is what EXTR does.
fn is_extr(cx: &Context<'_>) -> bool {
    let [result, _, _, amount] = registers(cx);
    let amount = cx.constant_value(amount).and_then(|amount| amount.to_u64());
    amount.is_some_and(|amount| (1..cx.ty(result).bits().into()).contains(&amount))
}

fn counts_without_vectors(cx: &Context<'_>) -> bool {
    cx.header.ir.attributes.has("noimplicitfloat")
        && cx.operand_type(cx.root, 0).is_scalar()
        && !cx.subtarget.has(feature::CSSC)
}

fn load_or_store(cx: &mut Context<'_>) -> Outcome {
    match cx.operand_type(cx.root, 0) {
        Type::S128 => atomics::move_pair(cx),
        pointers => apply(cx, Action::Bitcast(0, pointers.as_integers())),
    }
}

/// Splits an address into its page and the offset in it, which can then fold into an access.
fn split_address(cx: &mut Context<'_>) -> Outcome {
    let ([result], Operand::Global { name, offset, .. }) = (registers(cx), cx.operand(cx.root, 1))
    else {
        return Ok(());
    };
    let global = cx.pass.module.global(cx.text(name)).ok_or(Unable)?;
    let access = references::classify(cx, global);
    let is_small = cx.pass.options.code_model == CodeModel::Small;
    if !is_small || global.thread_local.is_some() || access & flag::AARCH64_GOT != 0 {
        return Ok(());
    }
    let part = |offset, flags| Operand::Global { name, offset, flags };
    let mut page = cx.build(aarch64::ADRP, P0, &[part(offset, access | flag::AARCH64_PAGE)]);
    cx.constrain(page, class::GPR64);
    if access & flag::AARCH64_TAGGED != 0 {
        // The tag is the top of a distance from here, biased so that it cannot be negative.
        let tag = part(1 << 32, flag::AARCH64_PREL | flag::AARCH64_G3);
        page = cx.build(aarch64::MOVKXi, P0, operands![page, tag, 48]);
        cx.constrain(page, class::GPR64);
    }
    let low = part(offset, access | flag::AARCH64_PAGEOFF | flag::AARCH64_NC);
    cx.build(aarch64::G_ADD_LOW, result, operands![page, low]);
    replaced(cx)
}

/// Rounding to odd on the way keeps the second rounding correct.
fn doubles_to_halves(cx: &mut Context<'_>) -> Outcome {
    let [result, source] = registers(cx);
    let pairs = pieces::unmerge(cx, source, Type::vector(2, Type::S64));
    let to_singles = |&pair: &VReg| {
        cx.build(aarch64::G_FPTRUNC_ODD, Type::vector(2, Type::S32), operands![pair])
    };
    let singles: Vec<VReg> = pairs.iter().map(to_singles).collect();
    let to_halves = |run: &[VReg]| {
        let lanes = 2 * run.len() as u32;
        let joined = pieces::merge(cx, Type::vector(lanes, Type::S32), run);
        let ty = Type::vector(lanes, Type::S16);
        cx.build(op::G_FPTRUNC, ty, operands![joined])
    };
    let halves: Vec<VReg> = singles.chunks(2).map(to_halves).collect();
    let whole = pieces::merge(cx, cx.ty(result), &halves);
    cx.replace_root(whole);
    Ok(())
}
