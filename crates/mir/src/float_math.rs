//! IEEE arithmetic on [`Float`], the same on every host. Results round to nearest, ties to even.
//!
//! The operands of one operation have the same format.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float as Soft, FloatConvert, Round, Status};

use crate::{Float, FloatFormat, Int};

/// Evaluates `$body` with `$soft` as the software type of `$format`.
macro_rules! in_format {
    ($format:expr, $soft:ident => $body:expr) => {
        in_format!($format, $soft => $body, Half Half, BFloat BFloat, Single Single, Double Double,
            X87 X87DoubleExtended, Quad Quad, PpcDoubleDouble DoubleDouble)
    };
    ($format:expr, $soft:ident => $body:expr, $($name:ident $type:ty),*) => {
        match $format {
            $(FloatFormat::$name => {
                type $soft = $type;
                $body
            })*
        }
    };
}

macro_rules! binary_operations {
    ($($(#[$doc:meta])* $name:ident = |$left:ident, $right:ident| $result:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, other: Float) -> Float {
            self.with_bits(in_format!(self.format, F => {
                let ($left, $right) = (F::from_bits(self.bits), F::from_bits(other.bits));
                $result.value.to_bits()
            }))
        }
    )*};
}

macro_rules! class_tests {
    ($($name:ident),*) => {$(
        pub fn $name(self) -> bool {
            in_format!(self.format, F => F::from_bits(self.bits).$name())
        }
    )*};
}

/// How a float is rounded to an integer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    TiesAway,
    TiesToEven,
}

impl Float {
    fn with_bits(self, bits: u128) -> Float {
        Float { bits, ..self }
    }

    /// The default quiet NaN.
    pub fn nan(format: FloatFormat) -> Float {
        Float { format, bits: in_format!(format, F => F::NAN.to_bits()) }
    }

    /// The value of `format` that is nearest to `value`.
    pub fn nearest(format: FloatFormat, value: f64) -> Float {
        Float::from_f64(value).convert(format)
    }

    binary_operations! {
        plus = |left, right| left + right;
        minus = |left, right| left - right;
        times = |left, right| left * right;
        divided_by = |left, right| left / right;
        /// C's `fmod`.
        remainder = |left, right| left.c_fmod(right);
    }

    class_tests!(is_nan, is_signaling, is_infinite, is_finite, is_zero, is_denormal, is_negative);

    /// `self * factor + addend`, rounded once.
    pub fn fused_multiply_add(self, factor: Float, addend: Float) -> Float {
        self.with_bits(in_format!(self.format, F => {
            let [value, factor, addend] = [self, factor, addend].map(|each| F::from_bits(each.bits));
            value.mul_add(factor, addend).value.to_bits()
        }))
    }

    pub fn negated(self) -> Float {
        self.with_bits(in_format!(self.format, F => (-F::from_bits(self.bits)).to_bits()))
    }

    pub fn abs(self) -> Float {
        if self.is_negative() { self.negated() } else { self }
    }

    /// `sign` may have another format.
    pub fn with_sign_of(self, sign: Float) -> Float {
        if self.is_negative() == sign.is_negative() { self } else { self.negated() }
    }

    /// A signalling NaN with its quiet bit set; any other value as it is.
    pub fn quieted(self) -> Float {
        if self.is_signaling() { self.plus(self) } else { self }
    }

    /// `None` if either is a NaN. The zeros are equal.
    pub fn compare(self, other: Float) -> Option<Ordering> {
        in_format!(self.format, F => F::from_bits(self.bits).partial_cmp(&F::from_bits(other.bits)))
    }

    /// IEEE `minimum` or `maximum`, as `wanted` says: -0 is below +0, and a NaN propagates.
    pub fn extreme(self, other: Float, wanted: Ordering) -> Float {
        match other.compare(self) {
            None => if self.is_nan() { self } else { other }.quieted(),
            Some(order) => {
                let order = order.then(self.is_negative().cmp(&other.is_negative()));
                if order == wanted { other } else { self }
            }
        }
    }

    /// `minnum` or `maxnum`: as [`Float::extreme`], but a quiet NaN is ignored.
    pub fn extreme_number(self, other: Float, wanted: Ordering) -> Float {
        match [self, other].into_iter().find(|each| each.is_signaling()) {
            Some(signaling) => signaling.quieted(),
            None if self.is_nan() => other,
            None if other.is_nan() => self,
            None => self.extreme(other, wanted),
        }
    }

    pub fn rounded(self, rounding: Rounding) -> Float {
        let round = match rounding {
            Rounding::Down => Round::TowardNegative,
            Rounding::Up => Round::TowardPositive,
            Rounding::TowardZero => Round::TowardZero,
            Rounding::TiesAway => Round::NearestTiesToAway,
            Rounding::TiesToEven => Round::NearestTiesToEven,
        };
        self.with_bits(in_format!(self.format, F => {
            F::from_bits(self.bits).round_to_integral(round).value.to_bits()
        }))
    }

    /// `self * 2^exponent`
    pub fn scaled(self, exponent: i32) -> Float {
        self.with_bits(in_format!(self.format, F => {
            F::from_bits(self.bits).scalbn(exponent).to_bits()
        }))
    }

    /// `n`, if the magnitude is exactly `2^n`.
    pub fn exact_log2_of_magnitude(self) -> Option<i32> {
        if !self.is_finite() || self.is_zero() {
            return None;
        }
        let exponent = in_format!(self.format, F => F::from_bits(self.bits).ilogb());
        (Float::nearest(self.format, 1.0).scaled(exponent) == self.abs()).then_some(exponent)
    }

    /// A signalling NaN becomes quiet, unless the format is the same.
    pub fn convert(self, format: FloatFormat) -> Float {
        if format == self.format {
            return self;
        }
        // Quad precision holds every value of the IEEE formats, so only the second step rounds.
        let quad = match self.format {
            FloatFormat::Half => convert::<Half, Quad>(self.bits),
            FloatFormat::BFloat => convert::<BFloat, Quad>(self.bits),
            FloatFormat::Single => convert::<Single, Quad>(self.bits),
            FloatFormat::Double => convert::<Double, Quad>(self.bits),
            FloatFormat::X87 => convert::<X87DoubleExtended, Quad>(self.bits),
            FloatFormat::Quad => self.bits,
            FloatFormat::PpcDoubleDouble => {
                let [high, low] = [self.bits as u64, (self.bits >> 64) as u64]
                    .map(|half| Float::from_f64(f64::from_bits(half)).convert(FloatFormat::Quad));
                if low.is_zero() { high.bits } else { high.plus(low).bits }
            }
        };
        let bits = match format {
            FloatFormat::Half => convert::<Quad, Half>(quad),
            FloatFormat::BFloat => convert::<Quad, BFloat>(quad),
            FloatFormat::Single => convert::<Quad, Single>(quad),
            FloatFormat::Double => convert::<Quad, Double>(quad),
            FloatFormat::X87 => convert::<Quad, X87DoubleExtended>(quad),
            FloatFormat::Quad => quad,
            FloatFormat::PpcDoubleDouble => {
                let whole = Float { format: FloatFormat::Quad, bits: quad };
                let high = whole.convert(FloatFormat::Double);
                let low = whole.minus(high.convert(whole.format)).convert(high.format);
                high.bits | if high.is_finite() { low.bits << 64 } else { 0 }
            }
        };
        Float { format, bits }
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatFormat::Double).bits as u64)
    }

    /// Whether this is `value` as its format would round it. The zeros differ.
    pub fn is_exactly(self, value: f64) -> bool {
        self == Float::nearest(self.format, value)
    }

    pub fn from_int(format: FloatFormat, value: &Int, signed: bool) -> Float {
        let negative = signed && value.is_negative();
        let magnitude = if negative { -value } else { value.clone() };
        // Bits below the top 128 matter only as a sticky bit.
        let dropped = magnitude.active_bits().saturating_sub(128);
        let sticky = u128::from(dropped > 0 && magnitude.trailing_zeros() < dropped);
        let top = magnitude.lshr(dropped).to_u128().unwrap_or_default() | sticky;
        let bits = in_format!(format, F => F::from_u128(top).value.to_bits());
        let result = Float { format, bits }.scaled(dropped as i32);
        if negative { result.negated() } else { result }
    }

    /// Rounds toward zero. `None` for a NaN, or if the result needs more than `width` or 128 bits.
    pub fn to_int(self, width: u32, signed: bool) -> Option<Int> {
        if signed && width == 1 {
            // The soft-float library needs at least two bits for a signed result.
            let value = self.to_int(2, true)?;
            return (value.is_zero() || value.is_all_ones()).then(|| value.sext(1));
        }
        let room = width.min(128) as usize;
        let outcome = in_format!(self.format, F => {
            let value = F::from_bits(self.bits);
            if signed {
                value.to_i128(room).map(|value| Int::from_i128(width, value))
            } else {
                value.to_u128(room).map(|value| Int::from_u128(width, value))
            }
        });
        (!outcome.status.contains(Status::INVALID_OP)).then_some(outcome.value)
    }
}

fn convert<From: FloatConvert<To>, To: Soft>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: [f32; 10] =
        [0.0, -0.0, 1.0, -2.5, 0.1, 3e38, 1e-42, 16_777_217.0, f32::INFINITY, -7.5];

    #[test]
    fn agrees_with_the_hardware() {
        for (a, b) in SAMPLES.iter().flat_map(|&a| SAMPLES.map(|b| (a, b))) {
            let (x, y) = (Float::from_f32(a), Float::from_f32(b));
            let pairs = [
                (x.plus(y), a + b),
                (x.minus(y), a - b),
                (x.times(y), a * b),
                (x.divided_by(y), a / b),
                (x.remainder(y), a % b),
                (x.fused_multiply_add(y, x), a.mul_add(b, a)),
                (x.rounded(Rounding::TiesAway), a.round()),
                (x.rounded(Rounding::Down), a.floor()),
            ];
            for (soft, hard) in pairs {
                assert!(soft == Float::from_f32(hard) || soft.is_nan() && hard.is_nan(), "{a} {b}");
            }
            assert_eq!(x.compare(y), a.partial_cmp(&b));
            assert_eq!(x.to_f64().to_bits(), f64::from(a).to_bits());
        }
    }

    #[test]
    fn extremes_order_zeros_and_treat_nans_by_kind() {
        let [zero, nan] = [0.0, f32::NAN].map(Float::from_f32);
        let signaling = zero.with_bits(0x7f80_0001);
        assert_eq!(zero.extreme(zero.negated(), Ordering::Less), zero.negated());
        assert_eq!(zero.negated().extreme(zero, Ordering::Greater), zero);
        assert_eq!(zero.extreme(nan, Ordering::Less), nan);
        assert_eq!(nan.extreme_number(zero, Ordering::Less), zero);
        assert_eq!(zero.extreme_number(signaling, Ordering::Less).bits, 0x7fc0_0001);
    }

    #[test]
    fn converts_integers_of_any_width() {
        let just_over_a_tie = &Int::from_u64(300, (1 << 53) + 1).shl(200) + &Int::new(300, 1);
        let expected = (2f64.powi(53) + 2.0) * 2f64.powi(200);
        assert_eq!(Float::from_int(FloatFormat::Double, &just_over_a_tie, true).to_f64(), expected);
        assert_eq!(Float::from_int(FloatFormat::Half, &Int::new(8, -128), true).to_f64(), -128.0);
        assert_eq!(Float::from_f32(-7.5).to_int(8, true), Some(Int::new(8, -7)));
        assert_eq!(Float::from_f32(256.0).to_int(8, false), None);
    }
}
