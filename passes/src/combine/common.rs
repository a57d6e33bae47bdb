//! The externs of rules/combine/common.rules, which documents them.

use rllc_mir::{Function, Inst, Int, Opcode, Type, VReg, op};
use smallvec::SmallVec;

use crate::analysis::{
    constant_value, def_if, def_through_copies_if, direct_bits, evaluate, has_side_effects,
    is_invariant_load, may_load, may_store, skip_copies,
};
use crate::{Context, MachineIRBuilder};

/// Unreachable code can hold a cycle of copies.
const COPY_LIMIT: usize = 64;

pub fn same_value(func: &Function, kept: VReg, other: VReg) -> bool {
    // A `G_ASSERT_*` is poison if its assertion is wrong, so it cannot replace its source.
    let (kept, other) = (skip_plain_copies(func, kept), skip_plain_copies(func, other));
    if func.def(kept).is_some_and(|inst| func.opcode(inst).is_hint()) {
        return kept == other;
    }
    let other = skip_copies(func, other);
    let (Some(first), Some(second)) = (func.def(kept), func.def(other)) else { return false };
    if first == second {
        return kept == other;
    }
    let position = |inst, reg| func.results(inst).position(|result| result == reg);
    let inputs = |inst| &func.operands(inst)[func.def_count(inst)..];
    let access = |inst| func.memory(inst).first().map(|access| access.ty);
    func.opcode(first) == func.opcode(second)
        && inputs(first) == inputs(second)
        && func.ty(kept) == func.ty(other)
        && position(first, kept) == position(second, other)
        && func.flags(second).contains(func.flags(first))
        && access(first) == access(second)
        && (!func.is_phi(first) || func.block_of(first) == func.block_of(second))
        && is_repeatable(func, first)
        && is_repeatable(func, second)
}

fn skip_plain_copies(func: &Function, reg: VReg) -> VReg {
    let source = |&reg: &VReg| {
        func.operand(def_if(func, reg, op::COPY)?, 1)
            .as_vreg()
            .filter(|&from| func.ty(from).is_valid())
    };
    std::iter::successors(Some(reg), source).take(COPY_LIMIT).last().unwrap_or(reg)
}

/// Whether `inst` gives the same result whenever it has the same operands.
fn is_repeatable(func: &Function, inst: Inst) -> bool {
    let reads_physical = func.operands(inst).iter().any(|operand| {
        operand.is_use() && operand.as_reg().is_some_and(|reg| reg.as_virtual().is_none())
    });
    !matches!(func.opcode(inst), op::G_FREEZE | op::G_INTRINSIC_CONVERGENT)
        && !reads_physical
        && !has_side_effects(func, inst)
        && !may_store(func, inst)
        && (!may_load(func, inst) || is_invariant_load(func, inst))
}

/// The lanes of a vector of constants. A scalar constant, or a scalable splat, has one.
pub fn constant_lanes(func: &Function, reg: VReg) -> Option<SmallVec<[Int; 2]>> {
    let ty = func.ty(reg);
    if !ty.is_vector() {
        return Some(SmallVec::from_iter([constant_value(func, reg)?]));
    }
    let gather = if ty.is_scalable() { op::G_SPLAT_VECTOR } else { op::G_BUILD_VECTOR };
    func.inputs(def_through_copies_if(func, reg, gather)?)
        .map(|lane| constant_value(func, lane))
        .collect()
}

pub fn least_lane(func: &Function, reg: VReg) -> Option<Int> {
    if !func.ty(reg).is_vector() {
        return constant_value(func, reg);
    }
    constant_lanes(func, reg)?.into_iter().min_by(Int::unsigned_cmp)
}

pub fn greatest_lane(func: &Function, reg: VReg) -> Option<Int> {
    constant_lanes(func, reg)?.into_iter().max_by(Int::unsigned_cmp)
}

#[inline]
pub fn constant_bits(func: &Function, reg: VReg) -> Option<Int> {
    direct_bits(func, reg)
}

pub fn folded(opcode: Opcode, left: &Int, right: &Int) -> Option<Int> {
    evaluate::int_binary(opcode, left, right)
}

pub fn true_value(cx: &Context<'_>, ty: Type, is_float: bool) -> i64 {
    cx.pass.lowering.true_value(ty, is_float)
}

pub fn legal_or_custom2(cx: &Context<'_>, opcode: Opcode, first: Type, second: Type) -> bool {
    cx.legality().is_legal_or_custom(opcode, &[first, second])
}

pub fn wants_min_size(func: &Function) -> bool {
    func.header.ir.minimizes_size()
}

pub fn is_incoming(func: &Function, reg: VReg) -> bool {
    def_if(func, reg, op::COPY).is_some_and(|copy| func.operand(copy, 1).as_vreg().is_none())
}

pub fn is_stored(func: &Function, reg: VReg) -> bool {
    func.users(reg).any(|user| func.opcode(user) == op::G_STORE)
}

pub fn resize_into(b: &mut MachineIRBuilder<'_>, dest: VReg, extend: Opcode, source: VReg) {
    b.ext_or_trunc(extend, dest, source);
}

pub fn resized(b: &mut MachineIRBuilder<'_>, extend: Opcode, source: VReg, ty: Type) -> VReg {
    b.ext_or_trunc(extend, ty, source)
}
