//! The `Lower` action. Expansions whose shape depends on a width, a lane count or memory are here;
//! the others are rules in rules/lower.

use rllc_mir::op::*;
use rllc_mir::{Function, Int, Opcode, Type, VReg};

use super::families::{
    bits, compares, float_classes, floats, lanes, memory, merges, reductions, shuffles, stack,
    values, vectors,
};
use super::{Outcome, Unable};
use crate::analysis::{def_if, def_through_copies_if, direct_constant, skip_copies};
use crate::rules::apply_pass_rules;
use crate::{Context, MachineIRBuilder};

pub(super) fn lower(b: &mut MachineIRBuilder<'_>) -> Outcome {
    if apply_pass_rules(b).is_some() {
        return Ok(());
    }
    match b.func.opcode(b.root) {
        G_CTLZ => bits::lower_ctlz(b),
        G_CTPOP => bits::lower_ctpop(b),
        G_BSWAP => bits::lower_bswap(b),
        G_BITREVERSE => bits::lower_bitreverse(b),
        G_SELECT => compares::lower_select(b),
        G_CONSTANT | G_FCONSTANT => values::load_from_constant_pool(b),
        G_MERGE_VALUES => merges::lower_merge(b),
        G_UNMERGE_VALUES => merges::lower_unmerge(b),
        G_EXTRACT => merges::lower_extract(b),
        G_INSERT => merges::lower_insert(b),
        G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => memory::lower_load(b),
        G_STORE => memory::lower_store(b),
        G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE | G_MEMSET => memory::lower_mem_op(b),
        G_ATOMIC_CMPXCHG_WITH_SUCCESS => memory::lower_cmpxchg_with_success(b),
        G_DYN_STACKALLOC => stack::lower_dyn_stackalloc(b),
        G_STACKSAVE | G_STACKRESTORE => stack::lower_stack_save_or_restore(b),
        G_READ_REGISTER | G_WRITE_REGISTER => stack::lower_named_register(b),
        G_VAARG => stack::lower_vaarg(b),
        G_IS_FPCLASS => float_classes::lower(b),
        G_FPTOSI_SAT | G_FPTOUI_SAT => floats::lower_fptoi_sat(b),
        G_BITCAST => vectors::lower_bitcast(b),
        G_ANYEXT | G_ZEXT | G_SEXT => vectors::lower_extension(b),
        G_TRUNC => vectors::lower_truncation(b),
        G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT => lanes::lower(b),
        G_VECTOR_COMPRESS => lanes::lower_compress(b),
        G_SHUFFLE_VECTOR => shuffles::lower(b),
        opcode if reductions::lane_operation(opcode).is_ok() => reductions::lower(b),
        _ => Err(Unable),
    }
}

// The externs of rules/lower.

pub fn native(cx: &Context<'_>, opcode: Opcode, ty: Type) -> bool {
    cx.legality().is_legal_or_custom(opcode, &[ty])
}

pub fn native2(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type) -> bool {
    cx.legality().is_legal_or_custom(opcode, &[first, second])
}

pub fn prefers_selects(cx: &Context<'_>, ty: Type) -> bool {
    cx.pass.lowering.prefers_selects(ty)
}

pub fn true_is_all_ones(cx: &Context<'_>, ty: Type) -> bool {
    cx.pass.lowering.true_value(ty, false) == -1
}

pub fn never_multiple_of(func: &Function, reg: VReg, width: i64) -> bool {
    let holds = |lane: VReg| {
        let lane = skip_copies(func, lane);
        let remainder = |value: Int| {
            value.zext(value.width().max(64)).urem(&Int::new(value.width().max(64), width))
        };
        def_if(func, lane, G_IMPLICIT_DEF).is_some()
            || direct_constant(func, lane).and_then(remainder).is_some_and(|rest| !rest.is_zero())
    };
    match def_through_copies_if(func, reg, G_BUILD_VECTOR) {
        Some(vector) => func.inputs(vector).all(holds),
        None => holds(reg),
    }
}

pub fn packable(b: &mut MachineIRBuilder<'_>, value: VReg) -> VReg {
    b.packable(value)
}

pub fn assume_in_range(b: &mut MachineIRBuilder<'_>, result: VReg) {
    b.assume_in_range(result);
}
