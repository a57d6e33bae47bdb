//! The operators of terms, and the operations that are made of several.

use std::ops::{
    Add, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Mul, Neg, Not, Shl, Shr, Sub,
};

use rllc_mir::{Int, Predicate};

use super::{Op, Term};

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident),*) => {$(
        impl $operator for Term {
            type Output = Term;

            fn $method(self, other: Term) -> Term {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators!(
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor,
    Add add Add, Sub sub Sub, Mul mul Mul, Shl shl Shl, Shr shr LShr
);

impl BitAndAssign for Term {
    fn bitand_assign(&mut self, other: Term) {
        *self = *self & other;
    }
}

impl BitOrAssign for Term {
    fn bitor_assign(&mut self, other: Term) {
        *self = *self | other;
    }
}

impl Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        match self {
            Term::FALSE => Term::TRUE,
            Term::TRUE => Term::FALSE,
            _ => Term::build(Op::Not, &[self], self.width),
        }
    }
}

impl Neg for Term {
    type Output = Term;

    fn neg(self) -> Term {
        self.like(0) - self
    }
}

impl Term {
    fn binary(self, op: Op, other: Term) -> Term {
        assert_eq!(self.width, other.width, "the operands of {op:?} differ in width");
        // Most poison conditions are false, so this is the hot path of the interpreter.
        match (&op, self, other) {
            (Op::Or, Term::FALSE, rest) | (Op::Or, rest, Term::FALSE) => rest,
            (Op::And, Term::TRUE, rest) | (Op::And, rest, Term::TRUE) => rest,
            (Op::And, Term::FALSE, _) | (Op::And, _, Term::FALSE) => Term::FALSE,
            (Op::Equal, a, b) if a.is_constant && b.is_constant => (a == b).into(),
            (Op::Equal | Op::Less, ..) => Term::build(op, &[self, other], 1),
            _ => Term::build(op, &[self, other], self.width),
        }
    }

    pub fn int(width: u32, value: i64) -> Term {
        Int::new(width, value).into()
    }

    pub fn zero(width: u32) -> Term {
        Term::int(width, 0)
    }

    pub fn ones(width: u32) -> Term {
        Term::int(width, -1)
    }

    /// A constant of this term's width.
    pub fn like(self, value: i64) -> Term {
        Term::int(self.width, value)
    }

    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::TRUE, Term::bitand)
    }

    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(Term::FALSE, Term::bitor)
    }

    pub fn implies(self, other: Term) -> Term {
        !self | other
    }

    pub fn select(self, if_true: Term, if_false: Term) -> Term {
        assert_eq!((self.width, if_true.width), (1, if_false.width));
        match self {
            Term::TRUE => if_true,
            Term::FALSE => if_false,
            _ => Term::build(Op::Select, &[self, if_true, if_false], if_true.width),
        }
    }

    pub fn udiv(self, other: Term) -> Term {
        self.binary(Op::UDiv, other)
    }

    pub fn urem(self, other: Term) -> Term {
        self.binary(Op::URem, other)
    }

    pub fn sdiv(self, other: Term) -> Term {
        self.binary(Op::SDiv, other)
    }

    pub fn srem(self, other: Term) -> Term {
        self.binary(Op::SRem, other)
    }

    pub fn ashr(self, amount: Term) -> Term {
        self.binary(Op::AShr, amount)
    }

    pub fn equals(self, other: Term) -> Term {
        self.binary(Op::Equal, other)
    }

    pub fn differs(self, other: Term) -> Term {
        !self.equals(other)
    }

    pub fn is_zero(self) -> Term {
        self.equals(self.like(0))
    }

    pub fn ult(self, other: Term) -> Term {
        self.binary(Op::Less, other)
    }

    pub fn slt(self, other: Term) -> Term {
        (self.sign() ^ other.sign()).select(self.sign(), self.ult(other))
    }

    /// Whether the unsigned value is less than `limit`, which need not fit the width.
    pub fn is_below(self, limit: u32) -> Term {
        let fits = self.width >= u32::BITS - limit.leading_zeros();
        if fits { self.ult(self.like(limit.into())) } else { Term::TRUE }
    }

    /// If the term is an extension: of how many bits, and whether by their sign.
    pub fn extension(self) -> Option<(u32, bool)> {
        match (self.op(), &self.arguments()[..]) {
            (Op::SignExtend, [narrow]) => Some((narrow.width, true)),
            (Op::Concat, &[high, low]) if high == high.like(0) => Some((low.width, false)),
            _ => None,
        }
    }

    /// `None` for a predicate on floats.
    pub fn compare(self, predicate: Predicate, other: Term) -> Option<Term> {
        // Widening an operand does not change the comparison's term.
        for (width, signed) in [self, other].into_iter().filter_map(Term::extension) {
            if [self, other].iter().all(|side| side.zext(width).extend(self.width, signed) == *side)
            {
                let predicate = if signed { predicate } else { without_sign(predicate) };
                return self.zext(width).compare(predicate, other.zext(width));
            }
        }
        Some(match predicate {
            Predicate::Eq => self.equals(other),
            Predicate::Ne => self.differs(other),
            Predicate::Ult => self.ult(other),
            Predicate::Ugt => other.ult(self),
            Predicate::Ule => !other.ult(self),
            Predicate::Uge => !self.ult(other),
            Predicate::Slt => self.slt(other),
            Predicate::Sgt => other.slt(self),
            Predicate::Sle => !other.slt(self),
            Predicate::Sge => !self.slt(other),
            _ => return None,
        })
    }

    pub fn less(self, other: Term, signed: bool) -> Term {
        if signed { self.slt(other) } else { self.ult(other) }
    }

    pub fn minimum(self, other: Term, signed: bool) -> Term {
        self.less(other, signed).select(self, other)
    }

    pub fn maximum(self, other: Term, signed: bool) -> Term {
        self.less(other, signed).select(other, self)
    }

    pub fn abs(self) -> Term {
        self.sign().select(-self, self)
    }

    pub fn extract(self, offset: u32, width: u32) -> Term {
        assert!(width > 0 && offset + width <= self.width);
        if width == self.width { self } else { Term::build(Op::Extract(offset), &[self], width) }
    }

    pub fn bit(self, index: u32) -> Term {
        self.extract(index, 1)
    }

    pub fn sign(self) -> Term {
        self.bit(self.width - 1)
    }

    /// This term above `low`.
    pub fn concat(self, low: Term) -> Term {
        Term::build(Op::Concat, &[self, low], self.width + low.width)
    }

    /// The parts side by side, lowest first. There is at least one.
    pub fn join(parts: impl IntoIterator<Item = Term>) -> Term {
        parts.into_iter().reduce(|low, high| high.concat(low)).expect("there is a part")
    }

    /// With `field` in place of the bits that start at `offset`.
    pub fn insert(self, offset: u32, field: Term) -> Term {
        let end = offset + field.width;
        let below = (offset > 0).then(|| self.extract(0, offset));
        let above = (end < self.width).then(|| self.extract(end, self.width - end));
        Term::join([below, Some(field), above].into_iter().flatten())
    }

    /// Zero-extended or truncated to `width`.
    pub fn zext(self, width: u32) -> Term {
        match width.saturating_sub(self.width) {
            0 => self.extract(0, width),
            extra => Term::zero(extra).concat(self),
        }
    }

    /// Sign-extended or truncated to `width`.
    pub fn sext(self, width: u32) -> Term {
        if width <= self.width {
            return self.extract(0, width);
        }
        Term::build(Op::SignExtend, &[self], width)
    }

    pub fn extend(self, width: u32, signed: bool) -> Term {
        if signed { self.sext(width) } else { self.zext(width) }
    }

    /// Whether truncating to `width` loses nothing.
    pub fn fits(self, width: u32, signed: bool) -> Term {
        self.extend(width, signed).extend(self.width, signed).equals(self)
    }

    /// The unsigned value in `width` bits, or the largest one if it does not fit.
    pub fn clamp_to(self, width: u32) -> Term {
        self.fits(width, false).select(self.zext(width), Term::ones(width))
    }

    /// The fields of `size` bits in reverse order.
    pub fn reverse_fields(self, size: u32) -> Term {
        Term::join((0..self.width / size).rev().map(|field| self.extract(field * size, size)))
    }

    /// The width of the results of the counting operations.
    fn count_width(self) -> u32 {
        u32::BITS - self.width.leading_zeros()
    }

    /// Shifted left until the top bit is set, and by how much. Zero is shifted by any amount.
    pub fn normalize(self) -> (Term, Term) {
        let mut value = self;
        let mut steps = Vec::new();
        for step in (0..self.count_width()).rev().map(|log| 1 << log) {
            let is_clear = value.extract(self.width - step, step).is_zero();
            value = is_clear.select(value << self.like(step.into()), value);
            steps.push(is_clear);
        }
        (value, Term::join(steps.into_iter().rev()))
    }

    pub fn leading_zeros(self) -> Term {
        let (_, count) = self.normalize();
        self.is_zero().select(count.like(self.width.into()), count)
    }

    pub fn trailing_zeros(self) -> Term {
        self.reverse_fields(1).leading_zeros()
    }

    pub fn count_ones(self) -> Term {
        let bits = (0..self.width).map(|index| self.bit(index).zext(self.count_width()));
        bits.fold(Term::zero(self.count_width()), Term::add)
    }
}

fn without_sign(predicate: Predicate) -> Predicate {
    match predicate {
        Predicate::Slt => Predicate::Ult,
        Predicate::Sgt => Predicate::Ugt,
        Predicate::Sle => Predicate::Ule,
        Predicate::Sge => Predicate::Uge,
        _ => predicate,
    }
}
