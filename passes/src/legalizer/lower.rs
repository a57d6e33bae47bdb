//! Expressing an operation by simpler ones. Those whose shape depends on a width, a lane count or
//! memory are here; the others are rules.

use rllc_mir::op::*;

use super::families::{
    bits, compares, float_classes, floats, lanes, memory, merges, reductions, shuffles, stack,
    values, vectors,
};
use super::{Outcome, Unable};
use crate::Context;

pub(super) fn lower(cx: &mut Context<'_>) -> Outcome {
    match cx.opcode(cx.root) {
        G_CTLZ => bits::lower_leading_zeros(cx),
        G_CTPOP => bits::lower_population_count(cx),
        G_BSWAP => bits::lower_byte_swap(cx),
        G_BITREVERSE => bits::lower_bit_reversal(cx),
        G_SELECT => compares::lower_select(cx),
        G_CONSTANT | G_FCONSTANT => values::load_from_constant_pool(cx),
        G_MERGE_VALUES => merges::lower_merge(cx),
        G_UNMERGE_VALUES => merges::lower_unmerge(cx),
        G_EXTRACT => merges::lower_extract(cx),
        G_INSERT => merges::lower_insert(cx),
        G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => memory::lower_load(cx),
        G_STORE => memory::lower_store(cx),
        G_ATOMIC_CMPXCHG_WITH_SUCCESS => memory::lower_exchange_with_success(cx),
        G_DYN_STACKALLOC => stack::lower_allocation(cx),
        G_STACKSAVE | G_STACKRESTORE => stack::lower_save_or_restore(cx),
        G_VAARG => stack::lower_variadic_argument(cx),
        G_IS_FPCLASS => float_classes::lower(cx),
        G_FPTOSI_SAT | G_FPTOUI_SAT => floats::lower_saturating_conversion(cx),
        G_BITCAST => vectors::lower_bitcast(cx),
        G_ANYEXT | G_ZEXT | G_SEXT => vectors::lower_extension(cx),
        G_TRUNC => vectors::lower_truncation(cx),
        G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT => lanes::lower(cx),
        G_VECTOR_COMPRESS => lanes::lower_compress(cx),
        G_SHUFFLE_VECTOR => shuffles::lower(cx),
        opcode if reductions::lane_operation(opcode).is_ok() => reductions::lower(cx),
        _ => Err(Unable),
    }
}
