//! Exponentials, from the hardware's power of two. That gives no denormal results.

use std::f64::consts::{LOG2_10, LOG2_E};

use rllc_amdgpu_facts::intrinsic::amdgcn_exp2;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{InstFlags, Predicate, Type, VReg};
use rllc_passes::legalizer::Outcome;
use rllc_passes::{MachineIRBuilder, operands};

use super::floats::Formula;

struct Base {
    log2: f64,
    /// The same as a sum of two floats; and as one whose first term has only 12 bits.
    parts: [f64; 2],
    short_parts: [f64; 2],
    /// The least inputs whose results are normal and not zero, and the greatest with a finite one.
    least_normal: f64,
    least: f64,
    greatest: f64,
    /// What is added to an input below `least_normal`, and the factor that makes up for it.
    lift: f64,
    drop: f64,
}

const NATURAL: Base = Base {
    log2: LOG2_E,
    parts: [LOG2_E, 1.925_962_855_864_327e-8],
    short_parts: [1.442_382_812_5, 0.000_312_228_366_965_428],
    least_normal: -87.336_547_851_562_5,
    least: -103.278_930_664_062_5,
    greatest: 88.722_839_355_468_75,
    lift: 64.0,
    drop: 1.603_810_938_951_179_2e-28,
};

const DECIMAL: Base = Base {
    log2: LOG2_10,
    parts: [LOG2_10, 7.059_536_955_011_936e-8],
    short_parts: [3.321_289_062_5, 0.000_639_032_339_677_214_6],
    least_normal: -37.929_779_052_734_375,
    least: -44.853_469_848_632_81,
    greatest: 38.531_841_278_076_17,
    lift: 32.0,
    drop: 1e-32,
};

pub fn expand(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let opcode = b.func.opcode(b.root);
    let base = if opcode == G_FEXP10 { &DECIMAL } else { &NATURAL };
    Formula::replace_root(b, |f, x, result| match (opcode, f.ty) {
        (G_FEXP2, Type::S16) => f.as_single(x, result, InstFlags::empty(), power_of_two),
        (G_FEXP2, _) => binary(f, x, result),
        (G_FEXP10, _) if f.flags.contains(InstFlags::AFN) => approximate_decimal(f, x, result),
        _ if f.flags.contains(InstFlags::AFN) => approximate_natural(f, x, result),
        (_, Type::S16) => f.as_single(x, result, InstFlags::empty(), |f, x| {
            let exponent = f.times(x, base.log2);
            power_of_two(f, exponent)
        }),
        _ => precise(f, x, result, base),
    })
}

fn power_of_two(f: &mut Formula<'_, '_>, x: VReg) -> VReg {
    if f.ty == Type::S32 { f.call(amdgcn_exp2, x) } else { f.unary(G_FEXP2, x) }
}

fn binary(f: &mut Formula<'_, '_>, x: VReg, result: VReg) {
    const LIFT: f64 = 64.0;
    if !f.may_be_denormal(x) {
        power_of_two(f.to(result), x);
        return;
    }
    let is_small = f.is_below(x, f64::from(f32::MIN_EXP - 1));
    let lift = f.choose(is_small, LIFT, 0.0);
    let lifted = f.add(x, lift);
    let power = power_of_two(f, lifted);
    let drop = f.choose(is_small, (-LIFT).exp2(), 1.0);
    f.to(result).mul(power, drop);
}

/// Computes `power` in a range where its result is normal. The choices lose the flags in `dropped`.
fn keeping_denormals(
    f: &mut Formula<'_, '_>,
    [x, result]: [VReg; 2],
    base: &Base,
    dropped: InstFlags,
    power: impl Fn(&mut Formula<'_, '_>, VReg, Option<VReg>) -> VReg,
) {
    if !f.may_be_denormal(x) {
        power(f, x, Some(result));
        return;
    }
    let is_small = f.without(dropped, |f| f.is_below(x, base.least_normal));
    let lift = f.constant(base.lift);
    let lifted = f.add(x, lift);
    let x = f.without(dropped, |f| f.select(is_small, lifted, x));
    let value = power(f, x, None);
    let lowered = f.times(value, base.drop);
    f.without(dropped, |f| f.to(result).select(is_small, lowered, value));
}

fn approximate_natural(f: &mut Formula<'_, '_>, x: VReg, result: VReg) {
    keeping_denormals(f, [x, result], &NATURAL, InstFlags::empty(), |f, x, dest| {
        let exponent = f.times(x, LOG2_E);
        f.dest = dest;
        power_of_two(f, exponent)
    });
}

fn approximate_decimal(f: &mut Formula<'_, '_>, x: VReg, result: VReg) {
    keeping_denormals(f, [x, result], &DECIMAL, InstFlags::all(), |f, x, dest| {
        let [high, low] = DECIMAL.short_parts.map(|part| f.constant(part));
        let [minor, major] = [low, high].map(|part| {
            let exponent = f.mul(x, part);
            power_of_two(f, exponent)
        });
        f.dest = dest;
        f.mul(major, minor)
    });
}

/// `x * log2(base)` as a sum of two floats.
fn binary_exponent(f: &mut Formula<'_, '_>, x: VReg, base: &Base) -> (VReg, VReg) {
    if f.has_fast_fma() {
        let high = f.constant(base.parts[0]);
        let product = f.mul(x, high);
        let negated = f.unary(G_FNEG, product);
        let error = f.fma(x, high, negated);
        let low = f.constant(base.parts[1]);
        return (product, f.fma(x, low, error));
    }
    let (head, tail) = f.split(x);
    let high = f.constant(base.short_parts[0]);
    let product = f.mul(head, high);
    let low = f.constant(base.short_parts[1]);
    let least = f.mul(tail, low);
    let middle = f.mad(tail, high, least);
    (product, f.mad(head, low, middle))
}

/// Takes the power of the exponent's fraction only, and scales that by its whole part.
fn precise(f: &mut Formula<'_, '_>, x: VReg, result: VReg, base: &Base) {
    let (exponent, correction) = binary_exponent(f, x, base);
    let whole = f.unary(G_INTRINSIC_ROUNDEVEN, exponent);
    // Fusing this with the product would count the correction twice.
    let fraction = f.without(InstFlags::CONTRACT, |f| f.sub(exponent, whole));
    let fraction = f.add(fraction, correction);
    let whole = f.b.build(G_FPTOSI, Type::S32, operands![whole]);
    let power = power_of_two(f, fraction);
    let value = f.build(G_FLDEXP, f.ty, operands![power, whole]);

    let [least, zero] = [base.least, 0.0].map(|value| f.constant(value));
    let underflows = f.plain(|f| f.compare(Predicate::FloatOlt, x, least));
    let mut value = f.plain(|f| f.select(underflows, zero, value));
    if !f.flags.contains(InstFlags::NINF) {
        let greatest = f.constant(base.greatest);
        let overflows = f.plain(|f| f.compare(Predicate::FloatOgt, x, greatest));
        let infinity = f.constant(f64::INFINITY);
        value = f.select(overflows, infinity, value);
    }
    f.b.copy(result, value);
}
