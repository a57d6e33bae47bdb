//! Integers of a fixed bit width, with wrapping arithmetic.
//!
//! Values of up to 128 bits are inline. A binary operation takes the width of its left operand.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use num_bigint::{BigInt, BigUint};

/// The bits above the width are always zero.
#[doc(alias = "APInt")]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Digits);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Digits {
    /// Two words rather than a `u128`, whose alignment would add a third to the size.
    Inline {
        width: u32,
        low: u64,
        high: u64,
    },
    Wide {
        width: u32,
        value: Box<BigUint>,
    },
}

/// By width, the bits that a value may have. Looking one up beats a 128-bit shift.
static MASKS: [u128; 129] = {
    let mut masks = [0; 129];
    let mut width = 1;
    while width <= 128 {
        masks[width] = u128::MAX >> (128 - width);
        width += 1;
    }
    masks
};

impl Int {
    /// `value`, truncated or sign-extended to `width`.
    #[inline]
    pub fn new(width: u32, value: i64) -> Int {
        Int::from_i128(width, value.into())
    }

    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Int {
        Int::from_u128(width, value.into())
    }

    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Int {
        if width <= 128 {
            Int::from_u128(width, value as u128)
        } else {
            Int::from_big(width, value)
        }
    }

    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Int {
        let Some(mask) = MASKS.get(width as usize) else { return Int::from_big(width, value) };
        let value = value & mask;
        Int(Digits::Inline { width, low: value as u64, high: (value >> 64) as u64 })
    }

    /// Any integer, modulo two to the `width`.
    #[cold]
    #[inline(never)]
    pub fn from_big(width: u32, value: impl Into<BigInt>) -> Int {
        let (_, value) = (value.into() & ((BigInt::from(1) << width) - 1u8)).into_parts();
        match u128::try_from(&value) {
            Ok(value) if width <= 128 => Int::from_u128(width, value),
            _ => Int(Digits::Wide { width, value: Box::new(value) }),
        }
    }

    #[inline]
    pub fn zero(width: u32) -> Int {
        Int::new(width, 0)
    }

    #[inline]
    pub fn all_ones(width: u32) -> Int {
        Int::new(width, -1)
    }

    /// The low `count` bits set.
    #[inline]
    pub fn low_bits(width: u32, count: u32) -> Int {
        match MASKS.get(count as usize) {
            Some(&mask) => Int::from_u128(width, mask),
            None => Int::all_ones(width).lshr(width.saturating_sub(count)),
        }
    }

    /// The high `count` bits set.
    pub fn high_bits(width: u32, count: u32) -> Int {
        !&Int::low_bits(width, width.saturating_sub(count))
    }

    pub fn one_bit(width: u32, index: u32) -> Int {
        Int::new(width, 1).shl(index)
    }

    pub fn signed_min(width: u32) -> Int {
        Int::high_bits(width, 1)
    }

    pub fn signed_max(width: u32) -> Int {
        !&Int::signed_min(width)
    }

    #[inline]
    pub fn width(&self) -> u32 {
        match self.0 {
            Digits::Inline { width, .. } | Digits::Wide { width, .. } => width,
        }
    }

    #[inline]
    fn inline(&self) -> Option<u128> {
        match self.0 {
            Digits::Inline { low, high, .. } => Some(u128::from(high) << 64 | u128::from(low)),
            Digits::Wide { .. } => None,
        }
    }

    #[inline]
    fn inline_signed(&self) -> Option<i128> {
        let value = self.inline()?;
        let unused = 128 - self.width().max(1);
        Some((value << unused) as i128 >> unused)
    }

    #[cold]
    pub fn to_unsigned(&self) -> BigUint {
        match &self.0 {
            Digits::Wide { value, .. } => (**value).clone(),
            Digits::Inline { .. } => self.inline().unwrap_or_default().into(),
        }
    }

    #[cold]
    pub fn to_signed(&self) -> BigInt {
        let value = BigInt::from(self.to_unsigned());
        if self.is_negative() { value - (BigInt::from(1) << self.width()) } else { value }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        self.inline().or_else(|| self.to_unsigned().try_into().ok())
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        self.inline_signed().or_else(|| self.to_signed().try_into().ok())
    }

    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if let Digits::Inline { width: width @ 1..=64, low, .. } = self.0 {
            return Some((low << (64 - width)) as i64 >> (64 - width));
        }
        self.to_i128()?.try_into().ok()
    }

    /// The unsigned value, or `limit` if that is less. For shift amounts and indices.
    pub fn at_most(&self, limit: u32) -> u32 {
        self.to_u64().map_or(limit, |value| value.min(limit.into()) as u32)
    }

    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match self.inline() {
            Some(value) => index < 128 && value >> index & 1 == 1,
            None => self.to_unsigned().bit(index.into()),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u128() == Some(0)
    }

    pub fn is_one(&self) -> bool {
        self.to_u128() == Some(1)
    }

    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.to_i128() == Some(-1)
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width().wrapping_sub(1))
    }

    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }

    /// One or more ones, starting at bit 0.
    pub fn is_mask(&self) -> bool {
        !self.is_zero() && self.trailing_ones() == self.active_bits()
    }

    /// One run of ones, anywhere.
    pub fn is_shifted_mask(&self) -> bool {
        self.lshr(self.trailing_zeros()).is_mask()
    }

    /// Whether every bit set here is set in `other`.
    pub fn is_subset_of(&self, other: &Int) -> bool {
        self & other == *self
    }

    pub fn count_ones(&self) -> u32 {
        self.inline().map_or_else(|| self.to_unsigned().count_ones() as u32, u128::count_ones)
    }

    /// The bits that the unsigned value needs.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        self.inline().map_or_else(|| self.to_unsigned().bits() as u32, |v| 128 - v.leading_zeros())
    }

    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.active_bits()
    }

    pub fn leading_ones(&self) -> u32 {
        (!self).leading_zeros()
    }

    pub fn trailing_zeros(&self) -> u32 {
        let zeros = match self.inline() {
            Some(value) => value.trailing_zeros(),
            None => self.to_unsigned().trailing_zeros().map_or(u32::MAX, |zeros| zeros as u32),
        };
        zeros.min(self.width())
    }

    pub fn trailing_ones(&self) -> u32 {
        (!self).trailing_zeros()
    }

    /// The leading bits that equal the sign bit, itself included.
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { self.leading_ones() } else { self.leading_zeros() }
    }

    /// Zero-extended or truncated to `width`.
    #[inline]
    pub fn zext(&self, width: u32) -> Int {
        match self.inline() {
            Some(value) => Int::from_u128(width, value),
            None => Int::from_big(width, self.to_unsigned()),
        }
    }

    /// Sign-extended or truncated to `width`.
    #[inline]
    pub fn sext(&self, width: u32) -> Int {
        match self.inline_signed() {
            Some(value) => Int::from_i128(width, value),
            None => Int::from_big(width, self.to_signed()),
        }
    }

    /// The `width` bits that start at `offset`.
    pub fn extract(&self, offset: u32, width: u32) -> Int {
        self.lshr(offset).zext(width)
    }

    /// With `field` in place of the bits that start at `offset`.
    pub fn insert(&self, offset: u32, field: &Int) -> Int {
        let hole = Int::low_bits(self.width(), field.width()).shl(offset);
        &(self & &!&hole) | &field.zext(self.width()).shl(offset)
    }

    /// Shifts by the width or more leave no bit of the value.
    #[inline]
    pub fn shl(&self, amount: u32) -> Int {
        match self.inline() {
            Some(value) => Int::from_u128(self.width(), value.checked_shl(amount).unwrap_or(0)),
            None => Int::from_big(self.width(), self.to_unsigned() << amount.min(self.width())),
        }
    }

    #[inline]
    pub fn lshr(&self, amount: u32) -> Int {
        match self.inline() {
            Some(value) => Int::from_u128(self.width(), value.checked_shr(amount).unwrap_or(0)),
            None => Int::from_big(self.width(), self.to_unsigned() >> amount),
        }
    }

    pub fn ashr(&self, amount: u32) -> Int {
        match self.inline_signed() {
            Some(value) => Int::from_i128(self.width(), value >> amount.min(127)),
            None => Int::from_big(self.width(), self.to_signed() >> amount),
        }
    }

    pub fn rotate_left(&self, amount: u32) -> Int {
        let amount = amount % self.width().max(1);
        &self.shl(amount) | &self.lshr(self.width() - amount)
    }

    pub fn reverse_bits(&self) -> Int {
        match self.inline().filter(|_| self.width() > 0) {
            Some(value) => {
                Int::from_u128(self.width(), value.reverse_bits() >> (128 - self.width()))
            }
            None => self.reverse_fields(1),
        }
    }

    pub fn swap_bytes(&self) -> Int {
        self.reverse_fields(8)
    }

    fn reverse_fields(&self, size: u32) -> Int {
        (0..self.width() / size).fold(Int::zero(self.width()), |reversed, field| {
            reversed.shl(size).insert(0, &self.extract(field * size, size))
        })
    }

    pub fn abs(&self) -> Int {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The divisions give `None` for a zero divisor, and wrap on overflow.
    pub fn udiv(&self, divisor: &Int) -> Option<Int> {
        (!divisor.is_zero()).then(|| self.combine(divisor, |a, b| a / b, |a, b| a / b))
    }

    pub fn urem(&self, divisor: &Int) -> Option<Int> {
        (!divisor.is_zero()).then(|| self.combine(divisor, |a, b| a % b, |a, b| a % b))
    }

    pub fn sdiv(&self, divisor: &Int) -> Option<Int> {
        let quotient = self.abs().udiv(&divisor.abs())?;
        Some(if self.is_negative() == divisor.is_negative() { quotient } else { -&quotient })
    }

    pub fn srem(&self, divisor: &Int) -> Option<Int> {
        let remainder = self.abs().urem(&divisor.abs())?;
        Some(if self.is_negative() { -&remainder } else { remainder })
    }

    #[inline]
    pub fn unsigned_cmp(&self, other: &Int) -> Ordering {
        match (self.inline(), other.inline()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.to_unsigned().cmp(&other.to_unsigned()),
        }
    }

    pub fn signed_cmp(&self, other: &Int) -> Ordering {
        match (self.inline_signed(), other.inline_signed()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.to_signed().cmp(&other.to_signed()),
        }
    }

    #[inline]
    fn combine(
        &self,
        other: &Int,
        inline: impl FnOnce(u128, u128) -> u128,
        wide: fn(BigInt, BigInt) -> BigInt,
    ) -> Int {
        match (self.inline(), other.inline()) {
            (Some(left), Some(right)) => Int::from_u128(self.width(), inline(left, right)),
            _ => self.combine_wide(other, wide),
        }
    }

    #[cold]
    #[inline(never)]
    fn combine_wide(&self, other: &Int, wide: fn(BigInt, BigInt) -> BigInt) -> Int {
        Int::from_big(self.width(), wide(self.to_unsigned().into(), other.to_unsigned().into()))
    }
}

macro_rules! binary_operators {
    ($($operator:ident $method:ident $inline:ident),*) => {$(
        impl $operator for &Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: &Int) -> Int {
                self.combine(other, u128::$inline, BigInt::$method)
            }
        }
    )*};
}

binary_operators!(
    Add add wrapping_add, Sub sub wrapping_sub, Mul mul wrapping_mul,
    BitAnd bitand bitand, BitOr bitor bitor, BitXor bitxor bitxor
);

impl Not for &Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        self.combine(self, |value, _| !value, |value, _| !value)
    }
}

impl Neg for &Int {
    type Output = Int;

    fn neg(self) -> Int {
        &Int::zero(self.width()) - self
    }
}

/// The signed value, in decimal.
impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.inline_signed() {
            Some(value) => value.fmt(out),
            None => self.to_signed().fmt(out),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "i{} {self}", self.width())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_arithmetic_truncates_to_inline_arithmetic() {
        let samples = [0, 1, -1, 7, -100, i64::MAX, i64::MIN];
        for (a, b) in samples.iter().flat_map(|&a| samples.map(|b| (a, b))) {
            let results = |width| {
                let (a, b) = (Int::new(width, a), Int::new(width, b));
                [
                    Some(&a + &b),
                    Some(&a * &b),
                    Some(&a ^ &b),
                    a.sdiv(&b),
                    a.srem(&b),
                    Some(a.ashr(9)),
                ]
            };
            assert_eq!(results(200).map(|value| Some(value?.zext(100))), results(100));
        }
    }

    #[test]
    fn counts_bits_within_the_width() {
        for width in [12, 128, 300] {
            let value = Int::new(width, -8);
            assert_eq!((value.trailing_zeros(), value.sign_bits()), (3, width - 3));
            assert!(value.is_shifted_mask() && !value.is_mask());
            assert_eq!(Int::zero(width).trailing_zeros(), width);
        }
    }
}
