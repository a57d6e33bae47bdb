//! The externs of rules/combine/common.rules, which documents them.

use rllc_mir::{Inst, Int, Opcode, Type, VReg, op};
use smallvec::SmallVec;

use crate::Context;
use crate::analysis::evaluate;

/// Unreachable code can hold a cycle of copies.
const COPY_LIMIT: usize = 64;

pub fn same_value(cx: &Context<'_>, kept: VReg, other: VReg) -> bool {
    // A hint is poison where it is wrong, so it cannot stand for its source.
    let (kept, other) = (skip_plain_copies(cx, kept), skip_plain_copies(cx, other));
    if cx.def(kept).is_some_and(|inst| cx.opcode(inst).is_hint()) {
        return kept == other;
    }
    let other = cx.skip_copies(other);
    let (Some(first), Some(second)) = (cx.def(kept), cx.def(other)) else { return false };
    if first == second {
        return kept == other;
    }
    let position = |inst, reg| cx.results(inst).position(|result| result == reg);
    let inputs = |inst| &cx.operands(inst)[cx.def_count(inst)..];
    let access = |inst| cx.memory(inst).first().map(|access| access.ty);
    cx.opcode(first) == cx.opcode(second)
        && inputs(first) == inputs(second)
        && cx.ty(kept) == cx.ty(other)
        && position(first, kept) == position(second, other)
        && cx.flags(second).contains(cx.flags(first))
        && access(first) == access(second)
        && (!cx.is_phi(first) || cx.block_of(first) == cx.block_of(second))
        && is_repeatable(cx, first)
        && is_repeatable(cx, second)
}

fn skip_plain_copies(cx: &Context<'_>, reg: VReg) -> VReg {
    let source = |&reg: &VReg| {
        cx.operand(cx.def_if(reg, op::COPY)?, 1).as_vreg().filter(|&from| cx.ty(from).is_valid())
    };
    std::iter::successors(Some(reg), source).take(COPY_LIMIT).last().unwrap_or(reg)
}

/// Whether `inst` gives the same result whenever it has the same operands.
fn is_repeatable(cx: &Context<'_>, inst: Inst) -> bool {
    let reads_physical = cx.operands(inst).iter().any(|operand| {
        operand.is_use() && operand.as_reg().is_some_and(|reg| reg.as_virtual().is_none())
    });
    !matches!(cx.opcode(inst), op::G_FREEZE | op::G_INTRINSIC_CONVERGENT)
        && !reads_physical
        && !cx.has_side_effects(inst)
        && !cx.may_store(inst)
        && (!cx.may_load(inst) || cx.is_invariant_load(inst))
}

/// The lanes of a vector of constants. A scalar constant, or a scalable splat, has one.
pub fn constant_lanes(cx: &Context<'_>, reg: VReg) -> Option<SmallVec<[Int; 2]>> {
    let ty = cx.ty(reg);
    if !ty.is_vector() {
        return Some(SmallVec::from_iter([cx.constant_value(reg)?]));
    }
    let gather = if ty.is_scalable() { op::G_SPLAT_VECTOR } else { op::G_BUILD_VECTOR };
    cx.inputs(cx.def_through_copies_if(reg, gather)?).map(|lane| cx.constant_value(lane)).collect()
}

pub fn least_lane(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    constant_lanes(cx, reg)?.into_iter().min_by(Int::unsigned_cmp)
}

pub fn greatest_lane(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    constant_lanes(cx, reg)?.into_iter().max_by(Int::unsigned_cmp)
}

pub fn constant_bits(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    cx.direct_bits(reg)
}

pub fn folded(opcode: Opcode, left: &Int, right: &Int) -> Option<Int> {
    evaluate::int_binary(opcode, left, right)
}

pub fn true_value(cx: &Context<'_>, ty: Type, is_float: bool) -> i64 {
    cx.true_value(ty, is_float)
}

pub fn legal_or_custom2(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type) -> bool {
    cx.is_legal_or_custom(opcode, &[first, second])
}

pub fn wants_min_size(cx: &Context<'_>) -> bool {
    cx.header.ir.minimizes_size()
}

pub fn is_incoming(cx: &Context<'_>, reg: VReg) -> bool {
    cx.def_if(reg, op::COPY).is_some_and(|copy| cx.operand(copy, 1).as_vreg().is_none())
}

pub fn is_stored(cx: &Context<'_>, reg: VReg) -> bool {
    cx.users(reg).any(|user| cx.opcode(user) == op::G_STORE)
}

pub fn resize_into(cx: &mut Context<'_>, dest: VReg, extend: Opcode, source: VReg) {
    cx.resize(extend, dest, source);
}

pub fn resized(cx: &mut Context<'_>, extend: Opcode, source: VReg, ty: Type) -> VReg {
    cx.resize(extend, ty, source)
}
