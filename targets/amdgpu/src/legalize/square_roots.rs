//! Correctly rounded square roots, from the hardware's estimates. A tiny input is scaled up first.

use rllc_amdgpu_facts::intrinsic::{amdgcn_rsq, amdgcn_sqrt};
use rllc_amdgpu_facts::op::*;
use rllc_mir::{InstFlags, Predicate, Type, VReg};
use rllc_passes::legalizer::Outcome;
use rllc_passes::legalizer::shorthand::{select, with_constant};
use rllc_passes::{MachineIRBuilder, operands};

use super::floats::Formula;

/// The classes of `G_IS_FPCLASS` that are their own roots: both zeros, and positive infinity.
const FIXED_POINTS: i64 = 1 << 5 | 1 << 6 | 1 << 9;

pub fn expand(b: &mut MachineIRBuilder<'_>) -> Outcome {
    Formula::replace_root(b, |f, x, result| match f.ty {
        Type::S16 => f.as_single(x, result, InstFlags::empty(), |f, x| f.call(amdgcn_sqrt, x)),
        Type::S32 if f.flags.contains(InstFlags::AFN) => _ = f.to(result).call(amdgcn_sqrt, x),
        Type::S32 => single(f, x, result),
        _ => double(f, x, result),
    })
}

fn finish(f: &mut Formula<'_, '_>, x: VReg, root: VReg, result: VReg) {
    let is_own_root = f.b.build(G_IS_FPCLASS, Type::S1, operands![x, FIXED_POINTS]);
    f.to(result).select(is_own_root, x, root);
}

fn single(f: &mut Formula<'_, '_>, input: VReg, result: VReg) {
    let limit = f.constant((-96f64).exp2());
    let is_tiny = f.compare(Predicate::FloatOgt, limit, input);
    let raised = f.times(input, 32f64.exp2());
    let x = f.select(is_tiny, raised, input);
    let root = if f.may_be_denormal(input) { best_neighbour(f, x) } else { refined(f, x) };
    let lowered = f.times(root, (-16f64).exp2());
    let root = f.select(is_tiny, lowered, root);
    finish(f, x, root, result);
}

/// The estimate is within 1 ulp, so the root is it or one of its two neighbours.
fn best_neighbour(f: &mut Formula<'_, '_>, x: VReg) -> VReg {
    let estimate = f.call(amdgcn_sqrt, x);
    let neighbours = [(-1, Predicate::FloatOle), (1, Predicate::FloatOgt)].map(|(step, wins)| {
        let neighbour = with_constant(f.b, G_ADD, estimate, step);
        (neighbour, f.residual(neighbour, estimate, x), wins)
    });
    let zero = f.constant(0.0);
    neighbours.into_iter().fold(estimate, |best, (neighbour, residual, wins)| {
        let is_better = f.compare(wins, residual, zero);
        f.select(is_better, neighbour, best)
    })
}

/// One round of Goldschmidt's method, which refines the root and half its reciprocal together.
fn refined(f: &mut Formula<'_, '_>, x: VReg) -> VReg {
    let reciprocal = f.plain(|f| f.call(amdgcn_rsq, x));
    let root = f.mul(x, reciprocal);
    let half = f.constant(0.5);
    let slope = f.mul(reciprocal, half);
    let error = f.residual(slope, root, half);
    let [slope, root] = [slope, root].map(|value| f.fma(value, error, value));
    newton_step(f, x, root, slope)
}

fn newton_step(f: &mut Formula<'_, '_>, x: VReg, root: VReg, slope: VReg) -> VReg {
    let residual = f.residual(root, root, x);
    f.fma(residual, slope, root)
}

fn double(f: &mut Formula<'_, '_>, input: VReg, result: VReg) {
    const SCALE: i64 = 256;
    let limit = f.constant((-767f64).exp2());
    let zero = f.b.constant(Type::S32, 0);
    let is_tiny = f.plain(|f| f.compare(Predicate::FloatOlt, input, limit));
    let scale = |f: &mut Formula<'_, '_>, value: VReg, exponent: i64| {
        let exponent = f.b.constant(Type::S32, exponent);
        let exponent = select(f.b, is_tiny, exponent, zero);
        f.build(G_FLDEXP, f.ty, operands![value, exponent])
    };
    let x = scale(f, input, SCALE);
    let root = f.plain(|f| {
        let reciprocal = f.call(amdgcn_rsq, x);
        let half = f.constant(0.5);
        let (slope, root) = (f.mul(reciprocal, half), f.mul(x, reciprocal));
        let error = f.residual(slope, root, half);
        let [root, slope] = [root, slope].map(|value| f.fma(value, error, value));
        let root = newton_step(f, x, root, slope);
        newton_step(f, x, root, slope)
    });
    let root = scale(f, root, -SCALE / 2);
    finish(f, x, root, result);
}
