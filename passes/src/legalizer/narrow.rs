//! Computing a wide scalar in narrower pieces.

use rllc_mir::Type;
use rllc_mir::op::*;

use super::families::{arithmetic, bits, compares, floats, memory, merges, shifts, values};
use super::operands::{cast_input, cast_result};
use super::{Outcome, Unable, elements, pieces, require};
use crate::Context;

pub(super) fn narrow(cx: &mut Context<'_>, index: usize, narrow: Type) -> Outcome {
    let root = cx.root;
    let last = cx.explicit_operands(root).len().saturating_sub(1);
    match (cx.opcode(root), index) {
        (G_SHL | G_LSHR | G_ASHR | G_INTTOPTR | G_PTR_ADD | G_PTRMASK, 1)
        | (G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT, 2) => cast_input(cx, last, narrow, G_TRUNC),
        (
            G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF | G_CTPOP | G_PTRTOINT | G_FCMP,
            0,
        ) => cast_result(cx, 0, narrow, G_ZEXT),
        (G_FPEXT, 0) => cast_result(cx, 0, narrow, G_FPEXT),
        (G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT, 0) => {
            return floats::narrow_conversion(cx, narrow);
        }
        (G_FLDEXP | G_STRICT_FLDEXP, 1) => floats::narrow_exponent(cx, narrow),
        (G_IMPLICIT_DEF, _) => return values::narrow_undefined(cx, narrow),
        (G_EXTRACT, 1) => return merges::narrow_extract(cx, narrow),
        _ => {
            require(!cx.operand_type(root, 0).is_vector())?;
            return narrow_scalar(cx, index, narrow);
        }
    }
    Ok(())
}

fn narrow_scalar(cx: &mut Context<'_>, index: usize, narrow: Type) -> Outcome {
    match (cx.opcode(cx.root), index) {
        (G_AND | G_OR | G_XOR | G_SELECT | G_PHI, 0) => {
            let types = pieces::piece_types(cx.operand_type(cx.root, 0), narrow);
            let condition = (cx.opcode(cx.root) == G_SELECT).then_some(1);
            elements::piecewise(cx, &[types], |cx, input, value| {
                (Some(input) != condition).then(|| pieces::split(cx, value, narrow))
            })
        }
        (G_FREEZE | G_CONSTANT_FOLD_BARRIER, 0) => {
            let ty = cx.operand_type(cx.root, 0);
            require(ty.bits().is_multiple_of(narrow.bits()))?;
            let types = pieces::piece_types(ty, narrow);
            elements::piecewise(cx, &[types], |cx, _, value| Some(cx.unmerge(narrow, value)))
        }
        (G_CONSTANT, _) => values::narrow_constant(cx, narrow),
        (G_VSCALE, _) => values::narrow_vector_scale(cx, narrow),
        (G_ANYEXT | G_ZEXT | G_SEXT, 0) => values::narrow_extension(cx, narrow),
        (G_TRUNC, 1) => values::narrow_truncation(cx, narrow),
        (G_SEXT_INREG, 0) => values::narrow_sign_extension_in_register(cx, narrow),
        (
            G_ADD | G_SUB | G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UADDE | G_USUBE | G_SADDE
            | G_SSUBE,
            0,
        ) => arithmetic::narrow_add_or_subtract(cx, narrow),
        (G_MUL | G_UMULH, _) => arithmetic::narrow_multiply(cx, narrow),
        (G_SHL | G_LSHR | G_ASHR, 0) => shifts::narrow(cx, narrow),
        (G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF | G_CTPOP, 1) => {
            bits::narrow_count(cx, narrow)
        }
        (G_BSWAP | G_BITREVERSE, _) => bits::narrow_reversal(cx, narrow),
        (G_ICMP, 1) => compares::narrow(cx, narrow),
        (G_INSERT, 0) => merges::narrow_insert(cx, narrow),
        (G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_STORE, 0) => memory::narrow(cx, narrow),
        _ => Err(Unable),
    }
}
