//! Sets of consecutive integers, which may wrap around from the highest value to zero.

use rllc_mir::{Int, Predicate};

use super::KnownBits;

/// The values from `lower` up to, but without, `upper`. Equal bounds are zero for the empty range
/// and all ones for the full range.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ConstantRange {
    lower: Int,
    upper: Int,
}

/// Whether an operation overflows for the values of two ranges.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Overflow {
    Never,
    Sometimes,
    Always,
}

impl ConstantRange {
    pub fn empty(width: u32) -> ConstantRange {
        ConstantRange { lower: Int::zero(width), upper: Int::zero(width) }
    }

    pub fn full(width: u32) -> ConstantRange {
        ConstantRange { lower: Int::all_ones(width), upper: Int::all_ones(width) }
    }

    /// Equal bounds give the full range.
    pub fn new(lower: Int, upper: Int) -> ConstantRange {
        if lower == upper { Self::full(lower.width()) } else { ConstantRange { lower, upper } }
    }

    pub fn inclusive(first: Int, last: &Int) -> ConstantRange {
        Self::new(first, last + &Int::new(last.width(), 1))
    }

    /// The values `x` for which `x predicate bound` holds.
    pub fn satisfying(predicate: Predicate, bound: &Int) -> ConstantRange {
        let width = bound.width();
        match predicate {
            Predicate::Eq => Self::inclusive(bound.clone(), bound),
            Predicate::Ule => Self::inclusive(Int::zero(width), bound),
            Predicate::Sle => Self::inclusive(Int::signed_min(width), bound),
            Predicate::Uge => Self::new(bound.clone(), Int::zero(width)),
            Predicate::Sge => Self::new(bound.clone(), Int::signed_min(width)),
            _ if predicate.is_float() => Self::full(width),
            _ => Self::satisfying(predicate.inverse(), bound).inverse(),
        }
    }

    /// From the least to the greatest value that `known` covers, in signed or unsigned order.
    pub fn from_known_bits(known: &KnownBits, signed: bool) -> ConstantRange {
        if signed {
            Self::inclusive(known.signed_min(), &known.signed_max())
        } else {
            Self::inclusive(known.min(), &known.max())
        }
    }

    pub fn lower(&self) -> &Int {
        &self.lower
    }

    pub fn width(&self) -> u32 {
        self.lower.width()
    }

    pub fn is_empty(&self) -> bool {
        self.lower == self.upper && self.lower.is_zero()
    }

    pub fn is_full(&self) -> bool {
        self.lower == self.upper && !self.lower.is_zero()
    }

    /// Whether it runs past the highest unsigned value into zero.
    pub fn is_wrapped(&self) -> bool {
        self.lower.unsigned_cmp(&self.upper).is_gt() && !self.upper.is_zero()
    }

    /// The number of values, modulo two to the width.
    pub fn size(&self) -> Int {
        &self.upper - &self.lower
    }

    pub fn contains(&self, value: &Int) -> bool {
        self.is_full() || (value - &self.lower).unsigned_cmp(&self.size()).is_lt()
    }

    pub fn unsigned_min(&self) -> Int {
        self.least_from(Int::zero(self.width()))
    }

    pub fn unsigned_max(&self) -> Int {
        self.greatest_to(Int::all_ones(self.width()))
    }

    pub fn signed_min(&self) -> Int {
        self.least_from(Int::signed_min(self.width()))
    }

    pub fn signed_max(&self) -> Int {
        self.greatest_to(Int::signed_max(self.width()))
    }

    fn least_from(&self, start: Int) -> Int {
        if self.contains(&start) { start } else { self.lower.clone() }
    }

    fn greatest_to(&self, end: Int) -> Int {
        if self.contains(&end) { end } else { &self.upper - &Int::new(self.width(), 1) }
    }

    /// The leading bits that all values share.
    pub fn known_bits(&self) -> KnownBits {
        let least = self.unsigned_min();
        let shared = Int::high_bits(self.width(), (&least ^ &self.unsigned_max()).leading_zeros());
        KnownBits::constant(&least).rearranged(|bits| bits & &shared)
    }

    /// All other values.
    pub fn inverse(&self) -> ConstantRange {
        if self.is_full() {
            Self::empty(self.width())
        } else {
            Self::new(self.upper.clone(), self.lower.clone())
        }
    }

    /// With `offset` taken from every value.
    pub fn subtract(&self, offset: &Int) -> ConstantRange {
        if self.lower == self.upper {
            return self.clone();
        }
        Self::new(&self.lower - offset, &self.upper - offset)
    }

    /// The values of both, if they form one range.
    pub fn exact_union(&self, other: &ConstantRange) -> Option<ConstantRange> {
        if self.is_empty() || other.is_full() {
            return Some(other.clone());
        }
        if other.is_empty() || self.is_full() {
            return Some(self.clone());
        }
        self.continued_by(other).or_else(|| other.continued_by(self))
    }

    /// The union, if `next` starts inside this range or just after it.
    fn continued_by(&self, next: &ConstantRange) -> Option<ConstantRange> {
        let start = &next.lower - &self.lower;
        let end = &start + &next.size();
        if start.unsigned_cmp(&self.size()).is_gt() {
            None
        } else if end.unsigned_cmp(&start).is_lt() {
            Some(Self::full(self.width()))
        } else if end.unsigned_cmp(&self.size()).is_gt() {
            Some(Self::new(self.lower.clone(), next.upper.clone()))
        } else {
            Some(self.clone())
        }
    }

    /// `(predicate, bound, offset)`, such that `x + offset predicate bound` holds for just these
    /// values. The offset is zero where it can be.
    pub fn as_compare(&self) -> (Predicate, Int, Int) {
        let (zero, signed_min) = (Int::zero(self.width()), Int::signed_min(self.width()));
        let (predicate, bound) = match self {
            _ if self.is_empty() => (Predicate::Ult, &zero),
            _ if self.is_full() => (Predicate::Uge, &zero),
            _ if self.size().is_one() => (Predicate::Eq, &self.lower),
            _ if self.size().is_all_ones() => (Predicate::Ne, &self.upper),
            _ if self.lower == signed_min => (Predicate::Slt, &self.upper),
            _ if self.lower == zero => (Predicate::Ult, &self.upper),
            _ if self.upper == signed_min => (Predicate::Sge, &self.lower),
            _ if self.upper == zero => (Predicate::Uge, &self.lower),
            _ => return (Predicate::Ult, self.size(), -&self.lower),
        };
        (predicate, bound.clone(), zero.clone())
    }

    pub fn add_overflow(&self, other: &ConstantRange, signed: bool) -> Overflow {
        let ((low, high), (other_low, other_high)) = (self.widened(signed), other.widened(signed));
        self.overflow(&(&low + &other_low), &(&high + &other_high), signed)
    }

    pub fn sub_overflow(&self, other: &ConstantRange, signed: bool) -> Overflow {
        let ((low, high), (other_low, other_high)) = (self.widened(signed), other.widened(signed));
        self.overflow(&(&low - &other_high), &(&high - &other_low), signed)
    }

    /// The extremes, as signed numbers with room for any sum or difference.
    fn widened(&self, signed: bool) -> (Int, Int) {
        let wide = self.width() + 2;
        if signed {
            (self.signed_min().sext(wide), self.signed_max().sext(wide))
        } else {
            (self.unsigned_min().zext(wide), self.unsigned_max().zext(wide))
        }
    }

    fn overflow(&self, least: &Int, greatest: &Int, signed: bool) -> Overflow {
        let (floor, ceiling) = Self::full(self.width()).widened(signed);
        if greatest.signed_cmp(&floor).is_lt() || least.signed_cmp(&ceiling).is_gt() {
            Overflow::Always
        } else if least.signed_cmp(&floor).is_lt() || greatest.signed_cmp(&ceiling).is_gt() {
            Overflow::Sometimes
        } else {
            Overflow::Never
        }
    }
}
