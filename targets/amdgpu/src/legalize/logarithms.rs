//! Logarithms, from the hardware's base-2 logarithm.

use std::f64::consts::{LN_2, LOG10_2};

use rllc_amdgpu_facts::intrinsic::amdgcn_log;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{InstFlags, Predicate, Type, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::legalizer::Outcome;

use super::floats::Formula;
use crate::legality::has_16_bit;

/// A denormal is first multiplied by two to this power.
const SCALE: f64 = 32.0;

/// The logarithm of 2 in another base.
struct Base {
    value: f64,
    /// The same as a sum of two floats; and as one whose first term has only 12 bits.
    parts: [f64; 2],
    short_parts: [f64; 2],
}

const NATURAL: Base = Base {
    value: LN_2,
    parts: [0.693_147_122_859_954_8, 5.769_998_878_690_785e-8],
    short_parts: [0.693_115_234_375, 3.194_618_329_871_446e-5],
};

const DECIMAL: Base = Base {
    value: LOG10_2,
    parts: [0.301_029_980_182_647_7, 1.548_133_177_209_365_4e-8],
    short_parts: [0.301_025_390_625, 4.605_038_611_771_306e-6],
};

pub fn expand(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let opcode = b.func.opcode(b.root);
    let base = if opcode == G_FLOG10 { &DECIMAL } else { &NATURAL };
    Formula::replace_root(b, |f, x, result| match (opcode, f.ty) {
        (G_FLOG2, Type::S16) => {
            f.as_single(x, result, InstFlags::empty(), |f, x| f.call(amdgcn_log, x))
        }
        (G_FLOG2, _) => binary(f, x, result),
        (_, Type::S16) if has_16_bit(&f.b.func.subtarget) => {
            let log = f.unary(G_FLOG2, x);
            f.to(result).times(log, base.value);
        }
        (_, Type::S16) => f.as_single(x, result, InstFlags::all(), |f, x| {
            let log = f.call(amdgcn_log, x);
            f.times(log, base.value)
        }),
        _ if f.flags.contains(InstFlags::AFN) => approximate(f, x, result, base),
        _ => precise(f, x, result, base),
    })
}

fn is_denormal(f: &mut Formula<'_, '_>, x: VReg) -> Option<VReg> {
    f.may_be_denormal(x).then(|| f.plain(|f| f.is_below(x, f32::MIN_POSITIVE.into())))
}

fn scaled_log(f: &mut Formula<'_, '_>, x: VReg, is_scaled: Option<VReg>) -> VReg {
    let scaled = is_scaled.map(|is_scaled| {
        let factor = f.choose(is_scaled, SCALE.exp2(), 1.0);
        f.mul(x, factor)
    });
    f.call(amdgcn_log, scaled.unwrap_or(x))
}

fn binary(f: &mut Formula<'_, '_>, x: VReg, result: VReg) {
    let Some(is_scaled) = is_denormal(f, x) else {
        f.to(result).call(amdgcn_log, x);
        return;
    };
    let log = scaled_log(f, x, Some(is_scaled));
    let excess = f.choose(is_scaled, SCALE, 0.0);
    f.to(result).sub(log, excess);
}

/// As in llc, a denormal is not scaled here, and so counts as zero.
fn approximate(f: &mut Formula<'_, '_>, x: VReg, result: VReg, base: &Base) {
    let is_small = is_denormal(f, x);
    let log = f.call(amdgcn_log, x);
    let Some(is_small) = is_small else {
        f.to(result).times(log, base.value);
        return;
    };
    let correction = f.choose(is_small, -SCALE * base.value, 0.0);
    let factor = f.constant(base.value);
    match f.has_fast_fma() {
        true => f.to(result).fma(log, factor, correction),
        false => f.to(result).mad(log, factor, correction),
    };
}

fn precise(f: &mut Formula<'_, '_>, x: VReg, result: VReg, base: &Base) {
    let is_scaled = is_denormal(f, x);
    let log = scaled_log(f, x, is_scaled);
    let mut value = f.without(InstFlags::CONTRACT, |f| change_base(f, log, base));
    // The correction terms would make a NaN of an infinity.
    if !f.flags.contains(InstFlags::NNAN | InstFlags::NINF) {
        let infinity = f.constant(f64::INFINITY);
        let magnitude = f.plain(|f| f.unary(G_FABS, log));
        let is_finite =
            f.without(InstFlags::NINF, |f| f.compare(Predicate::FloatOlt, magnitude, infinity));
        value = f.select(is_finite, value, log);
    }
    let Some(is_scaled) = is_scaled else {
        f.b.copy(result, value);
        return;
    };
    let [nothing, shift] = [0.0, SCALE * base.value].map(|value| f.constant(value));
    let excess = f.select(is_scaled, shift, nothing);
    f.to(result).sub(value, excess);
}

/// Multiplies in about twice the precision of a float.
fn change_base(f: &mut Formula<'_, '_>, log: VReg, base: &Base) -> VReg {
    if f.has_fast_fma() {
        let [high, low] = base.parts.map(|part| f.constant(part));
        let product = f.mul(log, high);
        let negated = f.unary(G_FNEG, product);
        let error = f.fma(log, high, negated);
        let correction = f.fma(log, low, error);
        return f.add(product, correction);
    }
    let [high, low] = base.short_parts.map(|part| f.constant(part));
    let (head, tail) = f.split(log);
    let least = f.mul(tail, low);
    [(head, low), (tail, high), (head, high)]
        .into_iter()
        .fold(least, |sum, (x, y)| f.mad(x, y, sum))
}
