//! The `WidenScalar` action: extends the inputs, and truncates the results.

use rllc_mir::op::*;
use rllc_mir::{Function, Opcode, Type};

use super::families::{arithmetic, bits, floats, merges, values, vectors};
use super::operands::{cast_input, cast_result, input_indices, widen_result};
use super::{Outcome, Unable};
use crate::{Context, MachineIRBuilder};

pub(super) fn widen_scalar(b: &mut MachineIRBuilder<'_>, index: usize, wide: Type) -> Outcome {
    let root = b.root;
    match (b.func.opcode(root), index) {
        (G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UADDE | G_USUBE | G_SADDE | G_SSUBE, 0) => {
            return arithmetic::widen_overflow(b, wide);
        }
        (G_UMULO | G_SMULO, 0) => return arithmetic::widen_multiply_overflow(b, wide),
        (G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT | G_USHLSAT | G_SSHLSAT, _) => {
            return arithmetic::widen_saturating(b, wide);
        }
        (G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF | G_CTPOP, 1) => {
            return bits::widen_count(b, wide);
        }
        (G_BSWAP | G_BITREVERSE, _) => bits::widen_reversal(b, wide),
        (G_MERGE_VALUES, 1) => return merges::widen_merge(b, wide),
        (G_UNMERGE_VALUES, 0) => return merges::widen_unmerge(b, wide),
        (G_EXTRACT, 0) => return merges::widen_extract_result(b, wide),
        (G_EXTRACT, 1) => return merges::widen_extract_source(b, wide),
        (G_CONSTANT | G_VSCALE, _) => return values::widen_constant(b, wide),
        (G_FCONSTANT, _) => return values::float_constant_as_integer(b),
        (G_FPTOSI_SAT | G_FPTOUI_SAT, 0) => floats::widen_fptoi_sat(b, wide),
        (G_INSERT_SUBVECTOR, 0) => return vectors::widen_insert_subvector(b, wide),
        // For f16, the product is exact in f32 but the sum would be rounded twice, so use f64.
        (G_FMA, 0) if wide.element() == Type::S32 => {
            return widen_in_place(b, 0, wide.with_element(Type::S64));
        }
        (G_INSERT, 0) if wide.is_vector() => return Err(Unable),

        (G_BUILD_VECTOR, 1) => {
            input_indices(&b.context()).for_each(|input| cast_input(b, input, wide, G_ANYEXT));
            b.func.set_opcode(root, G_BUILD_VECTOR_TRUNC);
        }
        (G_BUILD_VECTOR | G_SHUFFLE_VECTOR, 0)
        | (G_EXTRACT_VECTOR_ELT, 0)
        | (G_INSERT_VECTOR_ELT, 0 | 1)
        | (G_VECREDUCE_ADD, 1) => widen_all_elements(b, wide, G_ANYEXT, G_TRUNC),
        (
            G_VECREDUCE_FADD | G_VECREDUCE_FMUL | G_VECREDUCE_FMIN | G_VECREDUCE_FMAX
            | G_VECREDUCE_FMINIMUM | G_VECREDUCE_FMAXIMUM,
            0,
        ) => {
            widen_all_elements(b, wide, G_FPEXT, G_FPTRUNC);
        }
        (G_STORE, 0) => {
            let extension =
                if b.func.operand_type(root, 0) == Type::S1 { G_ZEXT } else { G_ANYEXT };
            cast_input(b, 0, wide, extension);
        }
        _ => return widen_in_place(b, index, wide),
    }
    Ok(())
}

/// Widens every operand of one type index.
fn widen_in_place(b: &mut MachineIRBuilder<'_>, index: usize, wide: Type) -> Outcome {
    let root = b.root;
    let declared = b.func.info(root).operands();
    let has_index = |position: usize| {
        declared.get(position).is_none_or(|operand| operand.type_index() == Some(index))
    };
    let is_input = |func: &Function, position: usize| {
        let operand = func.operand(root, position);
        operand.is_use() && !operand.is_implicit() && has_index(position)
    };
    let count = b.func.operands(root).len();
    let first = (0..count).find(|&position| is_input(b.func, position));
    let narrow = b.func.operand_type(root, first.unwrap_or(0));
    let extension = extension(&b.context(), index, narrow, wide).ok_or(Unable)?;
    for position in first.unwrap_or(count)..count {
        if is_input(b.func, position) {
            cast_input(b, position, wide, extension);
        }
    }
    let results = (0..b.func.def_count(root)).filter(|&result| has_index(result));
    match extension {
        G_FPEXT => results.for_each(|result| cast_result(b, result, wide, G_FPTRUNC)),
        _ => results.rev().for_each(|result| widen_result(b, result, wide)),
    }
    Ok(())
}

/// The extension for inputs of this type index that preserves the root's result, if there is one.
/// For an index that only results have, it just tells floats (`G_FPEXT`) from integers.
fn extension(cx: &Context<'_>, index: usize, narrow: Type, wide: Type) -> Option<Opcode> {
    let lowering = cx.pass.lowering;
    let either = || match lowering.sext_is_cheaper(cx.func, narrow, wide) {
        true => G_SEXT,
        false => G_ZEXT,
    };
    Some(match (cx.func.opcode(cx.root), index) {
        (
            G_ADD
            | G_SUB
            | G_MUL
            | G_AND
            | G_OR
            | G_XOR
            | G_SHL
            | G_SELECT
            | G_PHI
            | G_FREEZE
            | G_CONSTANT_FOLD_BARRIER
            | G_IMPLICIT_DEF
            | G_SEXT_INREG
            | G_INSERT
            | G_SBFX
            | G_UBFX
            | G_LOAD
            | G_SEXTLOAD
            | G_ZEXTLOAD
            | G_ICMP
            | G_FCMP
            | G_PTRTOINT
            | G_CTLZ
            | G_CTLZ_ZERO_UNDEF
            | G_CTTZ
            | G_CTTZ_ZERO_UNDEF
            | G_CTPOP
            | G_IS_FPCLASS
            | G_FPTOSI
            | G_FPTOUI
            | G_INTRINSIC_LRINT
            | G_INTRINSIC_LLRINT
            | G_LROUND
            | G_LLROUND
            | G_ATOMIC_CMPXCHG
            | G_ATOMICRMW_XCHG
            | G_ATOMICRMW_ADD
            | G_ATOMICRMW_SUB
            | G_ATOMICRMW_AND
            | G_ATOMICRMW_NAND
            | G_ATOMICRMW_OR
            | G_ATOMICRMW_XOR
            | G_ATOMICRMW_MIN
            | G_ATOMICRMW_MAX
            | G_ATOMICRMW_UMIN
            | G_ATOMICRMW_UMAX,
            0,
        )
        | (G_SPLAT_VECTOR | G_FFREXP, 1)
        | (G_ATOMIC_CMPXCHG_WITH_SUCCESS, 0 | 1) => G_ANYEXT,

        (G_SDIV | G_SREM | G_SDIVREM | G_SMIN | G_SMAX | G_ABS | G_ABDS | G_ASHR, 0)
        | (G_SITOFP | G_PTR_ADD | G_FPOWI | G_FLDEXP | G_STRICT_FLDEXP, 1) => G_SEXT,

        (G_UDIV | G_UREM | G_UDIVREM | G_ABDU | G_LSHR, 0)
        | (G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR | G_SBFX | G_UBFX, 1)
        | (G_UITOFP | G_INTTOPTR | G_PTRMASK, 1)
        | (G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT, 2) => G_ZEXT,

        (G_UMIN | G_UMAX, 0) => either(),
        (G_ICMP, 1) if cx.func.operand(cx.root, 1).as_predicate()?.is_signed() => G_SEXT,
        (G_ICMP, 1) => either(),

        (G_BRCOND, 0)
        | (G_SELECT | G_UMULO | G_SMULO, 1)
        | (G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UADDE | G_USUBE | G_SADDE | G_SSUBE, 1) => {
            lowering.boolean_extension(narrow.is_vector(), false)
        }

        (G_SITOFP | G_UITOFP | G_FPOWI | G_FLDEXP | G_STRICT_FLDEXP | G_FFREXP | G_FMODF, 0)
        | (G_FCMP | G_FPEXT | G_FCOPYSIGN | G_IS_FPCLASS | G_LROUND | G_LLROUND, 1)
        | (G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT, 1)
        | (G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT, 1) => G_FPEXT,
        (opcode, 0) if floats::is_arithmetic(opcode) => G_FPEXT,
        _ => return None,
    })
}

/// Widens the vectors and the lanes among the operands together. An index or mask stays as it is.
fn widen_all_elements(
    b: &mut MachineIRBuilder<'_>,
    wide: Type,
    extension: Opcode,
    truncation: Opcode,
) {
    let root = b.root;
    let has_index = matches!(
        b.func.opcode(root),
        G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT | G_SHUFFLE_VECTOR
    );
    for input in 1..b.func.operands(root).len() - usize::from(has_index) {
        cast_input(b, input, b.func.operand_type(root, input).with_element(wide), extension);
    }
    cast_result(b, 0, b.func.operand_type(root, 0).with_element(wide), truncation);
}
