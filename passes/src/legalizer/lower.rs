//! Expressing an operation by simpler ones. Those whose shape depends on a width, a lane count or
//! memory are here; the others are rules.

use rllc_mir::op::*;
use rllc_mir::{Int, Opcode, Type, VReg};

use super::families::{
    bits, compares, float_classes, floats, lanes, memory, merges, reductions, shuffles, stack,
    values, vectors,
};
use super::{Outcome, Unable, hooks};
use crate::Context;
use crate::rules::generic::LOWERING;

pub(super) fn lower(cx: &mut Context<'_>) -> Outcome {
    if cx.apply_rules(&LOWERING).is_some() {
        return Ok(());
    }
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
        G_READ_REGISTER | G_WRITE_REGISTER => stack::lower_named_register(cx),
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

// What rules/lower asks.

pub fn native(cx: &Context<'_>, opcode: Opcode, ty: Type) -> bool {
    cx.is_legal_or_custom(opcode, &[ty])
}

pub fn native2(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type) -> bool {
    cx.is_legal_or_custom(opcode, &[first, second])
}

pub fn prefers_selects(cx: &Context<'_>, ty: Type) -> bool {
    hooks(cx).prefers_selects(ty)
}

pub fn true_is_all_ones(cx: &Context<'_>, ty: Type) -> bool {
    hooks(cx).boolean_extension(ty) == G_SEXT
}

pub fn never_multiple_of(cx: &Context<'_>, reg: VReg, width: i64) -> bool {
    let holds = |lane: VReg| {
        let lane = cx.skip_copies(lane);
        let remainder = |value: Int| {
            value.zext(value.width().max(64)).urem(&Int::new(value.width().max(64), width))
        };
        cx.def_if(lane, G_IMPLICIT_DEF).is_some()
            || cx.direct_constant(lane).and_then(remainder).is_some_and(|rest| !rest.is_zero())
    };
    match cx.def_through_copies_if(reg, G_BUILD_VECTOR) {
        Some(vector) => cx.inputs(vector).all(holds),
        None => holds(reg),
    }
}
