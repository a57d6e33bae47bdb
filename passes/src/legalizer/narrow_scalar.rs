//! The `NarrowScalar` action: splits an operation on a wide scalar into narrower ones.

use rllc_mir::Type;
use rllc_mir::op::*;

use super::families::{arithmetic, bits, compares, floats, memory, merges, shifts, values};
use super::operands::{cast_input, cast_result};
use super::{Outcome, Unable, elements, pieces, require};
use crate::MachineIRBuilder;

pub(super) fn narrow_scalar(b: &mut MachineIRBuilder<'_>, index: usize, narrow: Type) -> Outcome {
    let root = b.root;
    let last = b.func.explicit_operands(root).len().saturating_sub(1);
    match (b.func.opcode(root), index) {
        (G_SHL | G_LSHR | G_ASHR | G_INTTOPTR | G_PTR_ADD | G_PTRMASK, 1)
        | (G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT, 2) => cast_input(b, last, narrow, G_TRUNC),
        (
            G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF | G_CTPOP | G_PTRTOINT | G_FCMP,
            0,
        ) => cast_result(b, 0, narrow, G_ZEXT),
        (G_FPEXT, 0) => cast_result(b, 0, narrow, G_FPEXT),
        (G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT, 0) => {
            return floats::narrow_fptoi(b, narrow);
        }
        (G_FLDEXP | G_STRICT_FLDEXP, 1) => floats::narrow_fldexp(b, narrow),
        (G_IMPLICIT_DEF, _) => return values::narrow_undef(b, narrow),
        (G_EXTRACT, 1) => return merges::narrow_extract(b, narrow),
        _ => {
            require(!b.func.operand_type(root, 0).is_vector())?;
            return narrow_plain_scalar(b, index, narrow);
        }
    }
    Ok(())
}

fn narrow_plain_scalar(b: &mut MachineIRBuilder<'_>, index: usize, narrow: Type) -> Outcome {
    match (b.func.opcode(b.root), index) {
        (G_AND | G_OR | G_XOR | G_SELECT | G_PHI, 0) => {
            let types = pieces::piece_types(b.func.operand_type(b.root, 0), narrow);
            let condition = (b.func.opcode(b.root) == G_SELECT).then_some(1);
            elements::piecewise(b, &[types], |b, input, value| {
                (Some(input) != condition).then(|| pieces::split(b, value, narrow))
            })
        }
        (G_FREEZE | G_CONSTANT_FOLD_BARRIER, 0) => {
            let ty = b.func.operand_type(b.root, 0);
            require(ty.bits().is_multiple_of(narrow.bits()))?;
            let types = pieces::piece_types(ty, narrow);
            elements::piecewise(b, &[types], |b, _, value| Some(b.unmerge(narrow, value)))
        }
        (G_CONSTANT, _) => values::narrow_constant(b, narrow),
        (G_VSCALE, _) => values::narrow_vscale(b, narrow),
        (G_ANYEXT | G_ZEXT | G_SEXT, 0) => values::narrow_extension(b, narrow),
        (G_TRUNC, 1) => values::narrow_truncation(b, narrow),
        (G_SEXT_INREG, 0) => values::narrow_sext_inreg(b, narrow),
        (
            G_ADD | G_SUB | G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UADDE | G_USUBE | G_SADDE
            | G_SSUBE,
            0,
        ) => arithmetic::narrow_add_or_subtract(b, narrow),
        (G_MUL | G_UMULH, _) => arithmetic::narrow_multiply(b, narrow),
        (G_SHL | G_LSHR | G_ASHR, 0) => shifts::narrow(b, narrow),
        (G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF | G_CTPOP, 1) => {
            bits::narrow_count(b, narrow)
        }
        (G_BSWAP | G_BITREVERSE, _) => bits::narrow_reversal(b, narrow),
        (G_ICMP, 1) => compares::narrow(b, narrow),
        (G_INSERT, 0) => merges::narrow_insert(b, narrow),
        (G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_STORE, 0) => memory::narrow(b, narrow),
        _ => Err(Unable),
    }
}
