//! The predicates of `G_ICMP` and `G_FCMP`.

use std::cmp::Ordering;

use crate::Int;

/// A float predicate's number is a set of outcomes: 1 equal, 2 greater, 4 less, 8 unordered.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum Predicate {
    FloatFalse,
    FloatOeq,
    FloatOgt,
    FloatOge,
    FloatOlt,
    FloatOle,
    FloatOne,
    FloatOrd,
    FloatUno,
    FloatUeq,
    FloatUgt,
    FloatUge,
    FloatUlt,
    FloatUle,
    FloatUne,
    FloatTrue,
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

use Predicate::*;

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const UNORDERED: u8 = 8;

impl Predicate {
    /// In the order of their numbers.
    pub const ALL: [Predicate; 26] = [
        FloatFalse, FloatOeq, FloatOgt, FloatOge, FloatOlt, FloatOle, FloatOne, FloatOrd, FloatUno,
        FloatUeq, FloatUgt, FloatUge, FloatUlt, FloatUle, FloatUne, FloatTrue, Eq, Ne, Ugt, Uge,
        Ult, Ule, Sgt, Sge, Slt, Sle,
    ];

    /// The word inside `intpred(...)` or `floatpred(...)`.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 26] = [
            "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
            "ult", "ule", "une", "true", "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge",
            "slt", "sle",
        ];
        NAMES[self as usize]
    }

    pub fn integer(name: &str) -> Option<Predicate> {
        Self::ALL[Eq as usize..].iter().copied().find(|predicate| predicate.name() == name)
    }

    pub fn float(name: &str) -> Option<Predicate> {
        Self::ALL[..Eq as usize].iter().copied().find(|predicate| predicate.name() == name)
    }

    pub fn is_float(self) -> bool {
        (self as u8) < Eq as u8
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Eq | Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Sgt | Sge | Slt | Sle)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Ugt | Uge | Ult | Ule)
    }

    fn outcomes(self) -> u8 {
        match self {
            Eq => EQUAL,
            Ne => GREATER | LESS,
            Ugt | Sgt => GREATER,
            Uge | Sge => GREATER | EQUAL,
            Ult | Slt => LESS,
            Ule | Sle => LESS | EQUAL,
            float => float as u8,
        }
    }

    /// The predicate of the same family that holds for just these outcomes.
    #[inline]
    fn with_outcomes(self, outcomes: u8) -> Predicate {
        if self.is_float() {
            return Self::ALL[usize::from(outcomes & 15)];
        }
        let family = match self.is_signed() {
            true => [self, self, Sgt, Sge, Slt, Sle, self, self],
            false => [self, Eq, Ugt, Uge, Ult, Ule, Ne, self],
        };
        family[usize::from(outcomes % UNORDERED)]
    }

    /// Holds exactly when `self` does not.
    #[inline]
    pub fn inverse(self) -> Predicate {
        self.with_outcomes(!self.outcomes() & 15)
    }

    /// Gives the same answer for exchanged operands.
    pub fn swapped(self) -> Predicate {
        let outcomes = self.outcomes();
        let exchanged = (outcomes & GREATER) << 1 | (outcomes & LESS) >> 1;
        self.with_outcomes(outcomes & (EQUAL | UNORDERED) | exchanged)
    }

    /// Whether it holds for operands in this order; `None` is unordered.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let outcome = match order {
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            Some(Ordering::Less) => LESS,
            None => UNORDERED,
        };
        self.outcomes() & outcome != 0
    }

    pub fn compare(self, left: &Int, right: &Int) -> bool {
        let order =
            if self.is_signed() { left.signed_cmp(right) } else { left.unsigned_cmp(right) };
        self.accepts(Some(order))
    }
}
