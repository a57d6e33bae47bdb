//! The operators of expressions, and what they compute. `None` fails the match.

use rllc_mir::Int;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Unary {
    Negate,
    Complement,
    Not,
    /// `bits` as a signed `int`.
    Signed,
    /// Whether the operand has a value.
    Exists,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    /// Arithmetic on `int`, logical on `bits`.
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

use Binary::*;

/// Each with how tightly it binds.
const SPELLINGS: [(&str, Binary, u8); 18] = [
    ("||", Or, 1),
    ("&&", And, 2),
    ("==", Equal, 3),
    ("!=", NotEqual, 3),
    ("<", Less, 3),
    ("<=", LessOrEqual, 3),
    (">", Greater, 3),
    (">=", GreaterOrEqual, 3),
    ("|", BitOr, 4),
    ("^", BitXor, 5),
    ("&", BitAnd, 6),
    ("<<", ShiftLeft, 7),
    (">>", ShiftRight, 7),
    ("+", Add, 8),
    ("-", Subtract, 8),
    ("*", Multiply, 9),
    ("/", Divide, 9),
    ("%", Remainder, 9),
];

impl Unary {
    #[inline]
    pub fn on_word(self, value: i64) -> Option<i64> {
        match self {
            Unary::Negate => value.checked_neg(),
            Unary::Complement => Some(!value),
            Unary::Not => Some((value == 0).into()),
            Unary::Signed => Some(value),
            Unary::Exists => Some(1),
        }
    }
}

impl Binary {
    /// The operator with this spelling, and how tightly it binds.
    pub(crate) fn parse(symbol: &str) -> Option<(Binary, u8)> {
        SPELLINGS
            .iter()
            .find(|row| row.0 == symbol)
            .map(|&(_, operator, binding)| (operator, binding))
    }

    pub fn symbol(self) -> &'static str {
        SPELLINGS.iter().find(|row| row.1 == self).map_or("", |row| row.0)
    }

    /// Applies the operator to one-word values; true is 1. Only `<<` may overflow, as masks need.
    #[inline]
    pub fn on_words(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Or | BitOr => left | right,
            And | BitAnd => left & right,
            BitXor => left ^ right,
            Equal => (left == right).into(),
            NotEqual => (left != right).into(),
            Less => (left < right).into(),
            LessOrEqual => (left <= right).into(),
            Greater => (left > right).into(),
            GreaterOrEqual => (left >= right).into(),
            ShiftLeft => left.checked_shl(right.try_into().ok()?)?,
            ShiftRight => left.checked_shr(right.try_into().ok()?)?,
            Add => left.checked_add(right)?,
            Subtract => left.checked_sub(right)?,
            Multiply => left.checked_mul(right)?,
            Divide => left.checked_div(right)?,
            Remainder => left.checked_rem(right)?,
        })
    }

    /// A number as the right operand beside `bits`. It takes their width, unless it is a shift amount.
    #[inline]
    pub fn beside(self, left: &Int, right: i64) -> Int {
        Int::new(if matches!(self, ShiftLeft | ShiftRight) { 64 } else { left.width() }, right)
    }

    /// The operators that give `bits`. Only a shift's operands may differ in width.
    pub fn on_bits(self, left: &Int, right: &Int) -> Option<Int> {
        Some(match self {
            ShiftLeft => left.shl(right.at_most(u32::MAX)),
            ShiftRight => left.lshr(right.at_most(u32::MAX)),
            _ if left.width() != right.width() => return None,
            BitOr => left | right,
            BitXor => left ^ right,
            BitAnd => left & right,
            Add => left + right,
            Subtract => left - right,
            Multiply => left * right,
            _ => return None,
        })
    }
}
