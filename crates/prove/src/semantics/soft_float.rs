//! IEEE 754 binary arithmetic on terms, rounding to nearest even. A NaN result is the default NaN.

use rllc_mir::{Int, Predicate};

use crate::term::Term;

/// Holds any exponent of a product or a quotient of quads.
const EXPONENT_WIDTH: u32 = 18;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Format {
    exponent: u32,
    fraction: u32,
}

#[derive(Clone, Copy)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    TowardZero,
    Down,
    Up,
}

/// The finite number `±significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Number {
    sign: Term,
    significand: Term,
    exponent: Term,
}

fn exponent(value: impl Into<i64>) -> Term {
    Term::int(EXPONENT_WIDTH, value.into())
}

/// Shifts right, and sets the lowest bit if any one is lost.
fn shift_right_sticky(value: Term, amount: Term) -> Term {
    let amount = amount.clamp_to(value.width());
    let lost = value & !(value.like(-1) << amount);
    value >> amount | (!lost.is_zero()).zext(value.width())
}

impl Number {
    fn normalized(self) -> Number {
        let (significand, shift) = self.significand.normalize();
        Number { significand, exponent: self.exponent - shift.zext(EXPONENT_WIDTH), ..self }
    }

    /// The same number with `extra` more bits below the significand.
    fn padded(self, extra: u32) -> Number {
        let significand = self.significand.concat(Term::zero(extra));
        Number { significand, exponent: self.exponent - exponent(extra), ..self }
    }

    fn select(condition: Term, a: Number, b: Number) -> Number {
        Number {
            sign: condition.select(a.sign, b.sign),
            significand: condition.select(a.significand, b.significand),
            exponent: condition.select(a.exponent, b.exponent),
        }
    }

    fn times(self, other: Number) -> Number {
        let width = 2 * self.significand.width();
        Number {
            sign: self.sign ^ other.sign,
            significand: self.significand.zext(width) * other.significand.zext(width),
            exponent: self.exponent + other.exponent,
        }
    }

    /// The sum, exact enough to round. The greater exponent must belong to the greater number.
    fn plus(self, other: Number, is_smaller: Term) -> Number {
        let large = Number::select(is_smaller, other, self).padded(3);
        let small = Number::select(is_smaller, self, other).padded(3);
        let width = large.significand.width() + 1;
        let aligned = shift_right_sticky(small.significand, large.exponent - small.exponent);
        let (a, b) = (large.significand.zext(width), aligned.zext(width));
        let significand = (self.sign ^ other.sign).select(a - b, a + b);
        let sign = significand.is_zero().select(self.sign & other.sign, large.sign);
        Number { sign, significand, exponent: large.exponent }
    }
}

impl Format {
    pub fn of_width(width: u32) -> Option<Format> {
        let exponent = match width {
            16 => 5,
            32 => 8,
            64 => 11,
            128 => 15,
            _ => return None,
        };
        Some(Format { exponent, fraction: width - 1 - exponent })
    }

    fn width(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    fn precision(self) -> u32 {
        self.fraction + 1
    }

    /// The exponent of the lowest bit of a subnormal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent - 1)) - self.fraction as i32
    }

    pub fn magnitude(self, x: Term) -> Term {
        x.zext(self.width() - 1)
    }

    fn infinite_magnitude(self) -> Term {
        Int::high_bits(self.width() - 1, self.exponent).into()
    }

    fn infinity(self, sign: Term) -> Term {
        sign.concat(self.infinite_magnitude())
    }

    fn zero(self, sign: Term) -> Term {
        sign.concat(Term::zero(self.width() - 1))
    }

    fn nan(self) -> Term {
        self.quieted(self.infinity(Term::FALSE))
    }

    pub fn quieted(self, x: Term) -> Term {
        x.insert(self.fraction - 1, Term::TRUE)
    }

    /// A NaN made from any bits. It is quiet unless they are a signalling NaN.
    pub fn nan_from(self, bits: Term) -> Term {
        self.is_nan(bits).select(bits, self.nan())
    }

    pub fn is_nan(self, x: Term) -> Term {
        self.infinite_magnitude().ult(self.magnitude(x))
    }

    pub fn is_signalling(self, x: Term) -> Term {
        self.is_nan(x) & !x.bit(self.fraction - 1)
    }

    pub fn is_infinite(self, x: Term) -> Term {
        self.magnitude(x).equals(self.infinite_magnitude())
    }

    pub fn is_zero(self, x: Term) -> Term {
        self.magnitude(x).is_zero()
    }

    /// Whether `x` is in each class of `G_IS_FPCLASS`, in the order of its mask.
    pub fn classes(self, x: Term) -> [Term; 10] {
        let field = x.extract(self.fraction, self.exponent);
        let normal = !field.is_zero() & !(!field).is_zero();
        let (infinite, zero) = (self.is_infinite(x), self.is_zero(x));
        let subnormal = field.is_zero() & !zero;
        let [a, b, c, d] = [infinite, normal, subnormal, zero].map(|class| class & x.sign());
        let [e, f, g, h] = [zero, subnormal, normal, infinite].map(|class| class & !x.sign());
        [self.is_signalling(x), self.is_nan(x) & !self.is_signalling(x), a, b, c, d, e, f, g, h]
    }

    /// Rounds toward zero with a mask, which makes a small circuit. A NaN stays as it is.
    pub fn truncated(self, x: Term) -> Term {
        let (fraction, magnitude) = (self.precision() - 1, self.magnitude(x));
        let stored = magnitude >> magnitude.like(fraction.into());
        let bias = stored.like((1 << (magnitude.width() - fraction - 1)) - 1);
        let below_one = Term::ones(fraction).zext(magnitude.width()) >> (stored - bias);
        x.sign().concat(stored.ult(bias).select(magnitude.like(0), magnitude & !below_one))
    }

    pub fn negate(self, x: Term) -> Term {
        (!x.sign()).concat(self.magnitude(x))
    }

    /// The order of numbers that are not NaN, with `-0` below `+0`.
    pub fn precedes(self, a: Term, b: Term) -> Term {
        let (left, right) = (self.magnitude(a), self.magnitude(b));
        (a.sign() ^ b.sign()).select(a.sign(), a.sign().select(right.ult(left), left.ult(right)))
    }

    /// Whether `a` is equal to, greater than, less than and unordered with `b`.
    fn compare(self, a: Term, b: Term) -> [Term; 4] {
        let ordered = !self.is_nan(a) & !self.is_nan(b);
        let equal = a.equals(b) | self.is_zero(a) & self.is_zero(b);
        let differ = ordered & !equal;
        [ordered & equal, differ & self.precedes(b, a), differ & self.precedes(a, b), !ordered]
    }

    pub fn satisfies(self, a: Term, predicate: Predicate, b: Term) -> Term {
        let outcomes = (0..).zip(self.compare(a, b));
        Term::any(outcomes.filter(|(bit, _)| predicate as u8 >> bit & 1 == 1).map(|(_, is)| is))
    }

    fn unpack(self, x: Term) -> Number {
        let field = x.extract(self.fraction, self.exponent);
        let is_normal = !field.is_zero();
        let steps = is_normal.select(field, field.like(1)).zext(EXPONENT_WIDTH);
        Number {
            sign: x.sign(),
            significand: is_normal.concat(x.zext(self.fraction)),
            exponent: steps + exponent(self.least_exponent() - 1),
        }
    }

    fn round(self, number: Number) -> Term {
        // Below the bits that are kept: a half, and whether there is more.
        let width = number.significand.width().max(self.precision() + 2);
        let dropped = width - self.precision();
        let is_zero = number.significand.is_zero();
        let number = Number { significand: number.significand.zext(width), ..number }.normalized();
        let steps = number.exponent + exponent(dropped as i32 - self.least_exponent());
        let is_subnormal = steps.sign();
        let shift = is_subnormal.select(-steps, exponent(0));
        let bits = shift_right_sticky(number.significand, shift);
        let kept = bits.extract(dropped, self.precision());
        let rounds_up = bits.bit(dropped - 1) & (kept.bit(0) | !bits.zext(dropped - 1).is_zero());
        // The leading one, and a carry out of the fraction, each add one to the exponent.
        let steps = is_subnormal.select(exponent(0), steps);
        let size = self.width() - 1;
        let field = steps.zext(self.exponent).concat(Term::zero(self.fraction));
        let magnitude = field + kept.zext(size) + rounds_up.zext(size);
        let in_range = steps.is_below((1 << self.exponent) - 2);
        let magnitude = in_range.select(magnitude, self.infinite_magnitude());
        number.sign.concat(is_zero.select(Term::zero(size), magnitude))
    }

    /// Sorted by a key that ignores the sign, so that swapped operands give the same circuit.
    fn sorted(self, a: Term, b: Term) -> (Term, Term) {
        if self.magnitude(a) <= self.magnitude(b) { (a, b) } else { (b, a) }
    }

    /// `x`, or the default NaN if `is_invalid`, or else an infinity if `is_infinite`.
    fn or_special(self, x: Term, is_invalid: Term, is_infinite: Term, sign: Term) -> Term {
        is_invalid.select(self.nan(), is_infinite.select(self.infinity(sign), x))
    }

    pub fn add(self, a: Term, b: Term) -> Term {
        let (a, b) = self.sorted(a, b);
        let (a_infinite, b_infinite) = (self.is_infinite(a), self.is_infinite(b));
        let cancels = a_infinite & b_infinite & (a.sign() ^ b.sign());
        let is_smaller = self.magnitude(a).ult(self.magnitude(b));
        let sum = self.round(self.unpack(a).plus(self.unpack(b), is_smaller));
        let is_invalid = self.is_nan(a) | self.is_nan(b) | cancels;
        let sign = a_infinite.select(a.sign(), b.sign());
        self.or_special(sum, is_invalid, a_infinite | b_infinite, sign)
    }

    /// Whether `a * b` is invalid, and whether it is otherwise infinite.
    fn special_product(self, a: Term, b: Term) -> (Term, Term) {
        let is_infinite = self.is_infinite(a) | self.is_infinite(b);
        let has_zero = self.is_zero(a) | self.is_zero(b);
        (self.is_nan(a) | self.is_nan(b) | is_infinite & has_zero, is_infinite)
    }

    pub fn multiply(self, a: Term, b: Term) -> Term {
        let (is_invalid, is_infinite) = self.special_product(a, b);
        let product = self.unpack(a).times(self.unpack(b));
        self.or_special(self.round(product), is_invalid, is_infinite, product.sign)
    }

    pub fn fused_multiply_add(self, a: Term, b: Term, c: Term) -> Term {
        let (is_invalid, is_infinite) = self.special_product(a, b);
        let product = self.unpack(a).times(self.unpack(b)).normalized();
        let addend = self.unpack(c).padded(self.precision()).normalized();
        let same_exponent = product.exponent.equals(addend.exponent);
        let is_less = same_exponent.select(
            product.significand.ult(addend.significand),
            product.exponent.slt(addend.exponent),
        );
        let is_smaller = product.significand.is_zero() | !self.is_zero(c) & is_less;
        let cancels = is_infinite & self.is_infinite(c) & (product.sign ^ c.sign());
        self.or_special(
            self.round(product.plus(addend, is_smaller)),
            is_invalid | self.is_nan(c) | cancels,
            is_infinite | self.is_infinite(c),
            is_infinite.select(product.sign, c.sign()),
        )
    }

    pub fn divide(self, a: Term, b: Term) -> Term {
        let dividend = self.unpack(a).normalized().padded(self.precision() + 2);
        let divisor = self.unpack(b).normalized();
        let (x, y) = (dividend.significand, divisor.significand.zext(dividend.significand.width()));
        let sign = a.sign() ^ b.sign();
        let quotient = self.round(Number {
            sign,
            significand: x.udiv(y).zext(self.precision() + 3).concat(!x.urem(y).is_zero()),
            exponent: dividend.exponent - divisor.exponent - exponent(1),
        });
        let is_invalid = self.is_nan(a)
            | self.is_nan(b)
            | self.is_zero(a) & self.is_zero(b)
            | self.is_infinite(a) & self.is_infinite(b);
        let quotient = self.is_infinite(b).select(self.zero(sign), quotient);
        self.or_special(quotient, is_invalid, self.is_infinite(a) | self.is_zero(b), sign)
    }

    /// C's `fmod`. `None` unless both are constants, since the circuit would be huge.
    pub fn remainder(self, a: Term, b: Term) -> Option<Term> {
        let (x, y) = (self.unpack(a), self.unpack(b));
        let gap =
            (x.exponent - y.exponent).value().filter(|_| a.is_constant() && b.is_constant())?;
        let is_invalid = self.is_nan(a) | self.is_nan(b) | self.is_infinite(a) | self.is_zero(b);
        let rest = if gap.is_negative() {
            a
        } else {
            let dividend = x.padded(gap.at_most(u32::MAX) + 1).significand;
            let rest = dividend.urem(y.padded(1).significand.zext(dividend.width()));
            let significand = rest.extract(1, self.precision());
            self.round(Number { sign: x.sign, significand, exponent: y.exponent })
        };
        Some(is_invalid.select(self.nan(), self.is_infinite(b).select(a, rest)))
    }

    pub fn square_root(self, a: Term) -> Term {
        let digits = self.precision() + 3;
        let x = self.unpack(a).normalized().padded(2 * digits - self.precision() - 1);
        let odd = x.exponent.bit(0);
        let radicand = x.significand.zext(2 * digits) << odd.zext(2 * digits);
        let (mut root, mut rest) = (Term::FALSE, Term::zero(2));
        for digit in (0..digits).rev() {
            rest = rest.concat(radicand.extract(2 * digit, 2));
            let trial = root.concat(Term::int(2, 1)).zext(rest.width());
            let fits = !rest.ult(trial);
            root = root.concat(fits);
            rest = fits.select(rest - trial, rest).zext(root.width() + 1);
        }
        let rounded = self.round(Number {
            sign: a.sign(),
            significand: root.concat(!rest.is_zero()),
            exponent: x.exponent.ashr(exponent(1)) - exponent(1),
        });
        let is_invalid = self.is_nan(a) | a.sign() & !self.is_zero(a);
        self.or_special(rounded, is_invalid, self.is_infinite(a), a.sign())
    }

    /// `a * 2^power`, in the format `to`.
    pub fn scale(self, a: Term, power: Term, to: Format) -> Term {
        let limit = |value: i64| Term::int(power.width().max(EXPONENT_WIDTH), value);
        let power = power.sext(limit(0).width());
        let power = power.maximum(limit(-40_000), true).minimum(limit(40_000), true);
        let x = self.unpack(a);
        let scaled = to.round(Number { exponent: x.exponent + power.sext(EXPONENT_WIDTH), ..x });
        to.or_special(scaled, self.is_nan(a), self.is_infinite(a), a.sign())
    }

    pub fn convert_integer(self, value: Term, signed: bool) -> Term {
        // Widening the integer first does not change the term.
        if let Some((width, by_sign)) = value.extension().filter(|&(_, by_sign)| signed || !by_sign)
        {
            return self.convert_integer(value.zext(width), by_sign);
        }
        let sign = value.sign() & signed.into();
        self.round(Number { sign, significand: sign.select(-value, value), exponent: exponent(0) })
    }

    /// The nearest whole number in the direction of `rounding`.
    fn whole(self, a: Term, rounding: Rounding) -> Number {
        let x = self.unpack(a);
        let bits = shift_right_sticky(x.padded(2).significand, -x.exponent);
        let (whole, half, more) = (bits.extract(2, self.precision()), bits.bit(1), bits.bit(0));
        let grows = match rounding {
            Rounding::NearestEven => half & (more | whole.bit(0)),
            Rounding::NearestAway => half,
            Rounding::TowardZero => Term::FALSE,
            Rounding::Down => (half | more) & x.sign,
            Rounding::Up => (half | more) & !x.sign,
        };
        let significand = whole + grows.zext(self.precision());
        Number::select(x.exponent.sign(), Number { significand, exponent: exponent(0), ..x }, x)
    }

    pub fn round_to_integral(self, a: Term, rounding: Rounding) -> Term {
        let rounded = self.round(self.whole(a, rounding));
        self.or_special(rounded, self.is_nan(a), self.is_infinite(a), a.sign())
    }

    /// The integer, and whether it fits `width` bits.
    pub fn to_integer(self, a: Term, rounding: Rounding, width: u32, signed: bool) -> (Term, Term) {
        let x = self.whole(a, rounding);
        let wide = width + self.precision() + 2;
        let shift = x.exponent.minimum(exponent(width + 1), false);
        let magnitude = x.significand.zext(wide) << shift.zext(wide);
        let value = x.sign.select(-magnitude, magnitude);
        (value.zext(width), value.fits(width, signed) & !self.is_nan(a) & !self.is_infinite(a))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{self, Sampler};

    /// Compares with the host's arithmetic, for one float type and its bits.
    macro_rules! agrees_with_host {
        ($name:ident, $float:ty, $bits:ty) => {
            #[test]
            fn $name() {
                let format = Format::of_width(<$bits>::BITS).unwrap();
                let term = |x: $float| Term::from(Int::from_u64(<$bits>::BITS, x.to_bits().into()));
                let expected = |x: $float| if x.is_nan() { format.nan() } else { term(x) };
                let seeds = [1.0, -1.5, 2.5, 0.1, 3e9].map(<$float>::to_bits);
                let notable = seeds.map(|bits| Int::from_u64(<$bits>::BITS, bits.into()));
                for seed in 0..600 {
                    let mut sampler = Sampler::new(seed, &notable);
                    let bits = [(); 3].map(|()| sampler.draw(<$bits>::BITS).to_u64().unwrap());
                    let [x, y, z] = bits.map(|bits| <$float>::from_bits(bits as $bits));
                    term::scope(|| {
                        let [a, b, c] = [x, y, z].map(term);
                        let other = Format::of_width(32).unwrap();
                        let narrowed = format.scale(a, Term::FALSE, other);
                        let cases = [
                            (format.add(a, b), x + y),
                            (format.multiply(a, b), x * y),
                            (format.divide(a, b), x / y),
                            (format.remainder(a, b).unwrap(), x % y),
                            (format.fused_multiply_add(a, b, c), x.mul_add(y, z)),
                            (format.fused_multiply_add(a, b, term(-x * y)), x.mul_add(y, -x * y)),
                            (format.square_root(a), x.sqrt()),
                            (format.round_to_integral(a, Rounding::Down), x.floor()),
                            (format.is_nan(a).select(format.nan(), format.truncated(a)), x.trunc()),
                            (format.round_to_integral(a, Rounding::Up), x.ceil()),
                            (format.round_to_integral(a, Rounding::NearestAway), x.round()),
                            (
                                format.round_to_integral(a, Rounding::NearestEven),
                                x.round_ties_even(),
                            ),
                            (format.convert_integer(a, false), x.to_bits() as $float),
                            (format.convert_integer(a, true), x.to_bits().cast_signed() as $float),
                            (other.scale(narrowed, Term::FALSE, format), x as f32 as $float),
                        ];
                        for (index, (got, host)) in cases.into_iter().enumerate() {
                            assert_eq!(
                                got.value(),
                                expected(host).value(),
                                "{index}: {x:e} {y:e} {z:e}"
                            );
                        }
                        let order = [x == y, x > y, x < y, x.is_nan() || y.is_nan()];
                        assert_eq!(format.compare(a, b), order.map(Term::from));
                        let (integer, fits) = format.to_integer(a, Rounding::TowardZero, 32, true);
                        let in_range = (-2147483648.0..2147483648.0).contains(&x.trunc());
                        assert_eq!(fits, in_range.into(), "{x:e}");
                        assert!(!in_range || integer == Term::int(32, x as i64), "{x:e}");
                    });
                }
            }
        };
    }

    agrees_with_host!(singles_agree_with_the_host, f32, u32);
    agrees_with_host!(doubles_agree_with_the_host, f64, u64);
}
