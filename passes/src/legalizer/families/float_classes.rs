//! `G_IS_FPCLASS` as integer comparisons of the bit pattern.

use rllc_mir::op::*;
use rllc_mir::{Int, Predicate, Type, VReg};

use super::floats::fraction_bits;
use crate::legalizer::shorthand::{binary, compare_into, with_constant, with_int};
use crate::legalizer::{Outcome, immediate, registers, replaced};
use crate::{MachineIRBuilder, operands};

const SIGNALLING_NAN: u32 = 1 << 0;
const QUIET_NAN: u32 = 1 << 1;
const NAN: u32 = SIGNALLING_NAN | QUIET_NAN;
const INFINITE: u32 = 1 << 2 | 1 << 9;
const NORMAL: u32 = 1 << 3 | 1 << 8;
const SUBNORMAL: u32 = 1 << 4 | 1 << 7;
const ZERO: u32 = 1 << 5 | 1 << 6;
const FINITE: u32 = NORMAL | SUBNORMAL | ZERO;
const NEGATIVE: u32 = 0b1111 << 2;
const POSITIVE: u32 = 0b1111 << 6;
const ALL: u32 = NAN | NEGATIVE | POSITIVE;

/// Which signs of a class are asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Signs {
    Both,
    Positive,
    Negative,
}

/// Removes `class` from `wanted`, if that has all of it for at least one sign.
fn take(wanted: &mut u32, class: u32) -> Option<Signs> {
    let choices = [(Signs::Both, ALL), (Signs::Positive, POSITIVE), (Signs::Negative, NEGATIVE)];
    let (signs, side) = choices.into_iter().find(|(_, side)| {
        let asked = *wanted & class;
        asked == class & side
    })?;
    *wanted &= !(class & side);
    Some(signs)
}

/// The parts of the value that the tests share.
struct Pattern {
    boolean: Type,
    fraction_bits: u32,
    infinity_bits: Int,
    bits: VReg,
    magnitude: VReg,
    is_negative: VReg,
    sign_bit: VReg,
    infinity: VReg,
    zero: VReg,
}

pub fn lower(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, value], mut wanted) =
        (registers(&b.context()), immediate(&b.context(), 2)? & ALL);
    if wanted == 0 || wanted == ALL {
        b.constant(result, i64::from(wanted == ALL));
        return replaced(b);
    }
    let pattern = Pattern::new(b, value, b.func.ty(result))?;
    let mut verdict = b.constant(pattern.boolean, 0);
    for class in [FINITE, ZERO | SUBNORMAL, ZERO, SUBNORMAL, INFINITE, NAN, NORMAL] {
        let test = match class {
            NAN => pattern.is_nan(b, wanted & NAN),
            _ if class == ZERO | SUBNORMAL && wanted & class != class => None,
            _ => take(&mut wanted, class).map(|signs| pattern.is_in(b, class, signs)),
        };
        verdict = test.map_or(verdict, |test| binary(b, G_OR, verdict, test));
    }
    b.copy(result, verdict);
    replaced(b)
}

impl Pattern {
    fn new(b: &mut MachineIRBuilder<'_>, value: VReg, boolean: Type) -> Outcome<Pattern> {
        let (ty, width) = (b.func.ty(value), b.func.ty(value).element_bits());
        let fraction_bits = fraction_bits(width)?;
        let infinity_bits = Int::low_bits(width, width - 1 - fraction_bits).shl(fraction_bits);
        let bits = b.build(COPY, ty, operands![value]);
        let [sign_bit, unsigned, infinity, zero] =
            [&Int::signed_min(width), &Int::signed_max(width), &infinity_bits, &Int::zero(width)]
                .map(|constant| b.int_constant(ty, constant));
        let magnitude = binary(b, G_AND, bits, unsigned);
        let is_negative = compare_into(b, boolean, Predicate::Ne, bits, magnitude);
        Ok(Pattern {
            boolean,
            fraction_bits,
            infinity_bits,
            bits,
            magnitude,
            is_negative,
            sign_bit,
            infinity,
            zero,
        })
    }

    fn test(
        &self,
        b: &mut MachineIRBuilder<'_>,
        predicate: Predicate,
        left: VReg,
        right: VReg,
    ) -> VReg {
        compare_into(b, self.boolean, predicate, left, right)
    }

    /// Whether `value` is one of the `count` patterns from `first` on.
    fn is_within(
        &self,
        b: &mut MachineIRBuilder<'_>,
        value: VReg,
        first: &Int,
        count: &Int,
    ) -> VReg {
        let offset = with_int(b, G_SUB, value, first);
        let count = b.int_constant(b.func.ty(value), count);
        self.test(b, Predicate::Ult, offset, count)
    }

    fn is_in(&self, b: &mut MachineIRBuilder<'_>, class: u32, signs: Signs) -> VReg {
        let width = self.infinity_bits.width();
        // As an unsigned number, a negative float is above every positive one, so the raw bits test
        // the sign too.
        let value = if signs == Signs::Positive { self.bits } else { self.magnitude };
        let in_class = match (class, signs) {
            (ZERO, Signs::Negative) => {
                return self.test(b, Predicate::Eq, self.bits, self.sign_bit);
            }
            (INFINITE, Signs::Negative) => {
                let pattern = &self.infinity_bits | &Int::signed_min(width);
                let pattern = b.int_constant(b.func.ty(value), &pattern);
                return self.test(b, Predicate::Eq, self.bits, pattern);
            }
            (ZERO, _) => self.test(b, Predicate::Eq, value, self.zero),
            (INFINITE, _) => self.test(b, Predicate::Eq, value, self.infinity),
            (FINITE, _) => self.test(b, Predicate::Ult, value, self.infinity),
            (SUBNORMAL, _) => {
                let count = Int::low_bits(width, self.fraction_bits);
                self.is_within(b, value, &Int::new(width, 1), &count)
            }
            (NORMAL, _) => {
                let least = Int::one_bit(width, self.fraction_bits);
                self.is_within(b, self.magnitude, &least, &(&self.infinity_bits - &least))
            }
            _ => {
                let exponent = binary(b, G_AND, self.bits, self.infinity);
                self.test(b, Predicate::Eq, exponent, self.zero)
            }
        };
        let has_sign = match signs {
            Signs::Negative => self.is_negative,
            Signs::Positive if class == NORMAL => with_constant(b, G_XOR, self.is_negative, -1),
            _ => return in_class,
        };
        binary(b, G_AND, in_class, has_sign)
    }

    fn is_nan(&self, b: &mut MachineIRBuilder<'_>, kinds: u32) -> Option<VReg> {
        if kinds == 0 {
            return None;
        }
        let quiet_bit = Int::one_bit(self.infinity_bits.width(), self.fraction_bits - 1);
        let least_quiet = b.int_constant(b.func.ty(self.bits), &(&self.infinity_bits | &quiet_bit));
        if kinds == QUIET_NAN {
            return Some(self.test(b, Predicate::Uge, self.magnitude, least_quiet));
        }
        let is_nan = self.test(b, Predicate::Ugt, self.magnitude, self.infinity);
        if kinds == NAN {
            return Some(is_nan);
        }
        let is_not_quiet = self.test(b, Predicate::Ult, self.magnitude, least_quiet);
        Some(binary(b, G_AND, is_nan, is_not_quiet))
    }
}
