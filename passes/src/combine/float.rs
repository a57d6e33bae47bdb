//! The Rust side of float.rules.

use std::cmp::Ordering;

use rllc_mir::{Float, FloatFormat, Function, Inst, InstFlags, Opcode, Predicate, Type, VReg, op};

use crate::analysis::{def_through_copies, evaluate, float_or_splat, float_value};
use crate::{Context, MachineIRBuilder, operands};

/// The most multiplications that `G_FPOWI` expands to when optimizing for size.
const SMALL_POWER_STEPS: u32 = 6;

pub fn fconst_or_splat(func: &Function, reg: VReg) -> Option<Float> {
    float_or_splat(func, reg)
}

pub fn is_float_constant(func: &Function, reg: VReg) -> bool {
    let is_constant = |reg| float_value(func, reg).is_some();
    match def_through_copies(func, reg) {
        Some(vector) if matches!(func.opcode(vector), op::G_BUILD_VECTOR | op::G_SPLAT_VECTOR) => {
            func.inputs(vector).all(is_constant)
        }
        _ => is_constant(reg),
    }
}

pub fn is_nan(value: Float) -> bool {
    value.is_nan()
}

pub fn fold_float(opcode: Opcode, value: Float, result: Type) -> Option<Float> {
    evaluate::float_unary(opcode, value, result.element_bits())
}

pub use evaluate::{float_binary as fold_floats, float_ternary as fold_fused};

pub fn fold_float_compare(
    cx: &Context<'_>,
    predicate: Predicate,
    left: Float,
    right: Float,
    result: Type,
) -> i64 {
    if predicate.accepts(left.compare(right)) {
        cx.pass.lowering.true_value(result, true)
    } else {
        0
    }
}

pub fn select_as_min_max(
    cx: &Context<'_>,
    predicate: Predicate,
    a: VReg,
    b: VReg,
) -> Option<Opcode> {
    let holds = |order| predicate.accepts(Some(order));
    let (is_max, [ignoring_nan, returning_nan]) =
        match (holds(Ordering::Greater), holds(Ordering::Less)) {
            (true, false) => (true, [op::G_FMAXNUM, op::G_FMAXIMUM]),
            (false, true) => (false, [op::G_FMINNUM, op::G_FMINIMUM]),
            _ => return None,
        };
    let is_legal =
        |opcode| !cx.func.ty(a).is_pointer() && cx.legality().is_legal(opcode, &[cx.func.ty(a)]);
    let opcode = match (cx.values().is_never_nan(a), cx.values().is_never_nan(b)) {
        (false, false) => return None,
        (true, true) if is_legal(ignoring_nan) => ignoring_nan,
        (true, true) => returning_nan,
        (a_is_number, _) if a_is_number == predicate.accepts(None) => ignoring_nan,
        _ => returning_nan,
    };

    // The compare treats +0 and -0 as equal, so the min or max must agree with the select on such a
    // tie. That takes `nsz`, or a constant operand that rules a disagreement out.
    let constant = |reg| {
        fconst_or_splat(cx.func, reg)
            .filter(|_| opcode == returning_nan || !cx.func.ty(reg).is_vector())
    };
    let (on_tie, other) = if holds(Ordering::Equal) { (a, b) } else { (b, a) };
    let settles_ties = |reg, wins: bool| {
        constant(reg).is_some_and(|value| {
            !value.is_zero() || opcode == returning_nan && wins == (value.is_negative() != is_max)
        })
    };
    let ignores_zeros = opcode == returning_nan && cx.func.flags(cx.root).contains(InstFlags::NSZ);
    (is_legal(opcode)
        && (ignores_zeros || settles_ties(on_tie, true) || settles_ties(other, false)))
    .then_some(opcode)
}

pub fn powi_is_cheap(func: &Function, exponent: i64) -> bool {
    !func.header.ir.optimizes_for_size()
        || exponent.count_ones() + exponent.ilog2() <= SMALL_POWER_STEPS
}

/// `exponent` is positive.
pub fn expand_powi(b: &mut MachineIRBuilder<'_>, base: VReg, exponent: i64) -> VReg {
    let ty = b.func.ty(base);
    let (mut product, mut square) = (None, base);
    for bit in 0..=exponent.ilog2() {
        if exponent >> bit & 1 == 1 {
            product = Some(product.map_or(square, |product: VReg| {
                b.build(op::G_FMUL, ty, operands![product, square])
            }));
        }
        square = b.build(op::G_FMUL, ty, operands![square, square]);
    }
    product.unwrap_or(base)
}

/// Divisions by one value in one block. The first is the earliest.
pub struct Divisions(Vec<Inst>, Float);

pub fn divisions_sharing(cx: &Context<'_>, divisor: VReg) -> Option<Divisions> {
    let least = cx.pass.lowering.divisions_worth_a_reciprocal()?;
    let mut divisions = vec![cx.root];
    for user in cx.func.users(divisor).filter(|&user| user != cx.root) {
        if cx.func.opcode(user) == op::G_FDIV
            && cx.func.block_of(user) == cx.func.block_of(cx.root)
            && cx.func.vreg(user, 1) != divisor
            && cx.func.flags(user).contains(InstFlags::ARCP)
        {
            divisions.push(user);
            if cx.func.precedes(user, divisions[0]) {
                let last = divisions.len() - 1;
                divisions.swap(0, last);
            }
        }
    }
    let one = Float::nearest(FloatFormat::of_width(cx.func.ty(divisor).element_bits())?, 1.0);
    (divisions.len() >= least).then_some(Divisions(divisions, one))
}

pub fn multiply_by_reciprocal(b: &mut MachineIRBuilder<'_>, Divisions(divisions, one): &Divisions) {
    let first = divisions[0];
    let (ty, divisor) = (b.func.operand_type(first, 0), b.func.vreg(first, 2));
    b.build_before(first);
    let one = b.float_constant(ty, *one);
    let reciprocal = b.build_with(op::G_FDIV, ty, operands![one, divisor], b.func.flags(first));
    for &division in divisions {
        b.build_before(division);
        let inputs = operands![b.func.vreg(division, 1), reciprocal];
        b.build_with(op::G_FMUL, b.func.vreg(division, 0), inputs, b.func.flags(division));
        b.func.erase(division);
    }
}
