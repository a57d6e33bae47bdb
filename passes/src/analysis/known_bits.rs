//! Known bits, and the transfer functions of integer operations.
//!
//! Each is conservative: its result allows every value that the operation can give on values that
//! its operands allow.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Sub};

use rllc_mir::{Int, Predicate};

/// The bits known to be zero and those known to be one. No bit is in both.
#[derive(Clone, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: Int,
    pub ones: Int,
}

impl KnownBits {
    #[inline]
    pub fn unknown(width: u32) -> KnownBits {
        KnownBits::with_zeros(Int::zero(width))
    }

    #[inline]
    pub fn constant(value: &Int) -> KnownBits {
        KnownBits { zeros: !value, ones: value.clone() }
    }

    #[inline]
    pub fn with_zeros(zeros: Int) -> KnownBits {
        KnownBits { ones: Int::zero(zeros.width()), zeros }
    }

    /// A value that is at most `limit`.
    pub fn at_most(width: u32, limit: u64) -> KnownBits {
        KnownBits::with_zeros(!&Int::low_bits(width, u64::BITS - limit.leading_zeros()))
    }

    /// A multiple of `alignment`, which is a power of two.
    pub fn aligned(width: u32, alignment: u64) -> KnownBits {
        KnownBits::with_zeros(Int::low_bits(width, alignment.max(1).trailing_zeros()))
    }

    pub fn width(&self) -> u32 {
        self.zeros.width()
    }

    /// The bits whose value is known.
    pub fn known(&self) -> Int {
        &self.zeros | &self.ones
    }

    pub fn is_unknown(&self) -> bool {
        self.zeros.is_zero() && self.ones.is_zero()
    }

    pub fn as_constant(&self) -> Option<Int> {
        self.known().is_all_ones().then(|| self.ones.clone())
    }

    pub fn is_negative(&self) -> bool {
        self.ones.is_negative()
    }

    pub fn is_non_negative(&self) -> bool {
        self.zeros.is_negative()
    }

    #[cfg(test)]
    pub fn covers(&self, value: &Int) -> bool {
        self.ones.is_subset_of(value) && (&self.zeros & value).is_zero()
    }

    pub fn min(&self) -> Int {
        self.ones.clone()
    }

    pub fn max(&self) -> Int {
        !&self.zeros
    }

    pub fn signed_min(&self) -> Int {
        if self.is_non_negative() {
            self.min()
        } else {
            &self.ones | &Int::signed_min(self.width())
        }
    }

    pub fn signed_max(&self) -> Int {
        if self.is_negative() {
            self.max()
        } else {
            !&(&self.zeros | &Int::signed_min(self.width()))
        }
    }

    /// The least number of leading zeros.
    pub fn leading_zeros(&self) -> u32 {
        self.zeros.leading_ones()
    }

    /// The least number of leading ones.
    pub fn leading_ones(&self) -> u32 {
        self.ones.leading_ones()
    }

    /// The least number of trailing zeros.
    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// The least number of leading bits that equal the sign bit, itself included.
    pub fn sign_bits(&self) -> u32 {
        self.leading_zeros().max(self.leading_ones()).max(1)
    }

    /// The most bits that the unsigned value can need.
    pub fn active_bits(&self) -> u32 {
        self.width() - self.leading_zeros()
    }

    /// The result of an integer compare, if the known bits decide it.
    pub fn compare(&self, predicate: Predicate, other: &KnownBits) -> Option<bool> {
        if predicate.is_equality() {
            let differ =
                !(&self.ones & &other.zeros).is_zero() || !(&self.zeros & &other.ones).is_zero();
            let decided = differ || self.known().is_all_ones() && other.known().is_all_ones();
            return decided.then_some(differ == (predicate == Predicate::Ne));
        }
        let (lowest, highest) = if predicate.is_signed() {
            (
                predicate.compare(&self.signed_min(), &other.signed_max()),
                predicate.compare(&self.signed_max(), &other.signed_min()),
            )
        } else {
            (
                predicate.compare(&self.min(), &other.max()),
                predicate.compare(&self.max(), &other.min()),
            )
        };
        (lowest == highest).then_some(lowest)
    }

    /// The bits that both agree on: what is known of a value that may be either.
    #[doc(alias = "intersectWith")]
    pub fn either(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zeros: &self.zeros & &other.zeros, ones: &self.ones & &other.ones }
    }

    /// What holds whichever of `choices` is taken; `None` if there are none. Stops as soon as
    /// nothing is known.
    pub fn any_of(choices: impl IntoIterator<Item = KnownBits>) -> Option<KnownBits> {
        let mut choices = choices.into_iter();
        let mut common = choices.next()?;
        while !common.is_unknown()
            && let Some(choice) = choices.next()
        {
            common = common.either(&choice);
        }
        Some(common)
    }

    /// The result of an operation that only moves or copies bits, or adds unknown ones.
    pub fn rearranged(&self, operation: impl Fn(&Int) -> Int) -> KnownBits {
        KnownBits { zeros: operation(&self.zeros), ones: operation(&self.ones) }
    }

    /// Extended with unknown bits, or truncated.
    pub fn anyext(&self, width: u32) -> KnownBits {
        self.rearranged(|bits| bits.zext(width))
    }

    /// Zero-extended or truncated.
    pub fn zext(&self, width: u32) -> KnownBits {
        KnownBits { zeros: !&self.max().zext(width), ones: self.ones.zext(width) }
    }

    /// Sign-extended or truncated.
    pub fn sext(&self, width: u32) -> KnownBits {
        self.rearranged(|bits| bits.sext(width))
    }

    pub fn extract(&self, offset: u32, width: u32) -> KnownBits {
        self.rearranged(|bits| bits.extract(offset, width))
    }

    pub fn insert(&self, offset: u32, field: &KnownBits) -> KnownBits {
        KnownBits {
            zeros: self.zeros.insert(offset, &field.zeros),
            ones: self.ones.insert(offset, &field.ones),
        }
    }

    /// With the further knowledge that the bits of `mask` are zero.
    pub fn cleared(&self, mask: &Int) -> KnownBits {
        KnownBits { zeros: &self.zeros | mask, ones: &self.ones & &!mask }
    }

    /// `self + other + carry`, where `None` is an unknown carry.
    pub fn add_with_carry(&self, other: &KnownBits, carry: Option<bool>) -> KnownBits {
        let carry_in = |default| Int::new(self.width(), carry.unwrap_or(default).into());
        let least = &(&self.min() + &other.min()) + &carry_in(false);
        let most = &(&self.max() + &other.max()) + &carry_in(true);
        // Carries are monotonic in the operands, so a carry is known if the smallest and the
        // largest sum agree on it.
        let known = &(&self.known() & &other.known()) & &!&(&least ^ &most);
        KnownBits { zeros: &known & &!&least, ones: &known & &least }
    }

    /// The high half of the double-width product.
    pub fn multiply_high(&self, other: &KnownBits, signed: bool) -> KnownBits {
        let (width, extend) = (self.width(), if signed { Self::sext } else { Self::zext });
        (&extend(self, 2 * width) * &extend(other, 2 * width)).extract(width, width)
    }

    pub fn shl(&self, amount: &KnownBits) -> KnownBits {
        let max = self.max();
        self.shifted(amount, |by| KnownBits { zeros: !&max.shl(by), ones: self.ones.shl(by) })
    }

    pub fn lshr(&self, amount: &KnownBits) -> KnownBits {
        let max = self.max();
        self.shifted(amount, |by| KnownBits { zeros: !&max.lshr(by), ones: self.ones.lshr(by) })
    }

    pub fn ashr(&self, amount: &KnownBits) -> KnownBits {
        self.shifted(amount, |by| self.rearranged(|bits| bits.ashr(by)))
    }

    /// Intersects the results for each possible amount. Amounts of the width or more give poison
    /// and are skipped; if all do, the result is zero.
    fn shifted(&self, amount: &KnownBits, shift: impl Fn(u32) -> KnownBits) -> KnownBits {
        let width = self.width();
        if let Some(by) = amount.as_constant().map(|by| by.at_most(width)).filter(|&by| by < width)
        {
            return shift(by);
        }
        let low_word = |bits: &Int| bits.zext(u32::BITS).at_most(u32::MAX);
        let (zeros, ones) = (low_word(&amount.zeros), low_word(&amount.ones));
        let amounts = (amount.min().at_most(width)..=amount.max().at_most(width.saturating_sub(1)))
            .filter(|&by| by & ones == ones && by & zeros == 0);
        KnownBits::any_of(amounts.map(shift))
            .unwrap_or_else(|| KnownBits::constant(&Int::zero(width)))
    }

    /// `length` bits from `offset` on, sign-extended or zero-extended.
    pub fn bit_field(&self, offset: &KnownBits, length: &KnownBits, signed: bool) -> KnownBits {
        let width = self.width();
        let mask = KnownBits {
            zeros: !&Int::low_bits(width, length.max().at_most(width)),
            ones: Int::low_bits(width, length.min().at_most(width)),
        };
        let field = &self.lshr(offset) & &mask;
        if !signed {
            return field;
        }
        let unused =
            &KnownBits::constant(&Int::from_u64(width, width.into())) - &length.zext(width);
        field.shl(&unused).ashr(&unused)
    }

    pub fn umax(&self, other: &KnownBits) -> KnownBits {
        if self.min().unsigned_cmp(&other.max()) != Ordering::Less {
            self.clone()
        } else if other.min().unsigned_cmp(&self.max()) != Ordering::Less {
            other.clone()
        } else {
            self.at_least(&other.min()).either(&other.at_least(&self.min()))
        }
    }

    pub fn umin(&self, other: &KnownBits) -> KnownBits {
        !&(!self).umax(&!other)
    }

    pub fn smax(&self, other: &KnownBits) -> KnownBits {
        self.flip_sign().umax(&other.flip_sign()).flip_sign()
    }

    pub fn smin(&self, other: &KnownBits) -> KnownBits {
        !&(!self).smax(&!other)
    }

    pub fn abs(&self) -> KnownBits {
        let width = self.width();
        if self.is_non_negative() {
            return self.clone();
        }
        if self.is_negative() {
            return &KnownBits::constant(&Int::zero(width)) - self;
        }
        // Negation keeps the trailing zeros and the lowest set bit. The result is negative only for
        // the signed minimum.
        let kept = Int::low_bits(width, self.trailing_zeros() + 1);
        let low = self.rearranged(|bits| bits & &kept);
        if self.ones.is_zero() { low } else { low.cleared(&Int::signed_min(width)) }
    }

    /// With the further knowledge that the value is not below `bound`.
    fn at_least(&self, bound: &Int) -> KnownBits {
        // In the leading bits where the value cannot exceed the bound, it must have the bound's
        // ones.
        let forced = Int::high_bits(self.width(), (&self.zeros | bound).leading_ones());
        KnownBits { zeros: self.zeros.clone(), ones: &self.ones | &(bound & &forced) }
    }

    /// Maps signed order to unsigned order, and back.
    fn flip_sign(&self) -> KnownBits {
        self ^ &KnownBits::constant(&Int::signed_min(self.width()))
    }
}

impl Not for &KnownBits {
    type Output = KnownBits;

    fn not(self) -> KnownBits {
        KnownBits { zeros: self.ones.clone(), ones: self.zeros.clone() }
    }
}

impl BitAnd for &KnownBits {
    type Output = KnownBits;

    fn bitand(self, other: &KnownBits) -> KnownBits {
        KnownBits { zeros: &self.zeros | &other.zeros, ones: &self.ones & &other.ones }
    }
}

impl BitOr for &KnownBits {
    type Output = KnownBits;

    fn bitor(self, other: &KnownBits) -> KnownBits {
        KnownBits { zeros: &self.zeros & &other.zeros, ones: &self.ones | &other.ones }
    }
}

impl BitXor for &KnownBits {
    type Output = KnownBits;

    fn bitxor(self, other: &KnownBits) -> KnownBits {
        let (known, value) = (&self.known() & &other.known(), &self.ones ^ &other.ones);
        KnownBits { zeros: &known & &!&value, ones: &known & &value }
    }
}

impl Add for &KnownBits {
    type Output = KnownBits;

    fn add(self, other: &KnownBits) -> KnownBits {
        self.add_with_carry(other, Some(false))
    }
}

impl Sub for &KnownBits {
    type Output = KnownBits;

    fn sub(self, other: &KnownBits) -> KnownBits {
        self.add_with_carry(&!other, Some(true))
    }
}

impl Mul for &KnownBits {
    type Output = KnownBits;

    fn mul(self, other: &KnownBits) -> KnownBits {
        let width = self.width();
        let leading_zeros = if self.active_bits() + other.active_bits() > width + 1 {
            0
        } else {
            let most = &self.max().zext(width + 1) * &other.max().zext(width + 1);
            most.leading_zeros().saturating_sub(1)
        };
        // The product's low bits are known up to the first unknown bit of one factor, shifted left
        // by the trailing zeros of the other.
        let reach = |a: &KnownBits, b: &KnownBits| a.known().trailing_ones() + b.trailing_zeros();
        let exact = Int::low_bits(width, reach(self, other).min(reach(other, self)));
        KnownBits::constant(&(&self.ones * &other.ones))
            .rearranged(|bits| bits & &exact)
            .cleared(&Int::high_bits(width, leading_zeros))
    }
}

/// The highest bit first, with `?` for an unknown one.
impl fmt::Debug for KnownBits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.width()).rev().try_for_each(|index| {
            out.write_str(match (self.zeros.bit(index), self.ones.bit(index)) {
                (true, _) => "0",
                (_, true) => "1",
                _ => "?",
            })
        })
    }
}
