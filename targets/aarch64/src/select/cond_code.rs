//! Condition codes: the tests of NZCV.

use std::ops::Not;

use rllc_mir::{Operand, Predicate};

/// In the order of their encodings, in which each is next to its opposite.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CondCode {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
    Always,
    Never,
}

use CondCode::*;

impl CondCode {
    /// The code for a predicate after a compare, if one code is enough.
    pub fn of(predicate: Predicate) -> Option<CondCode> {
        use Predicate as P;
        Some(match predicate {
            P::Eq | P::FloatOeq => Eq,
            P::Ne | P::FloatUne => Ne,
            P::Uge => Hs,
            P::Ult => Lo,
            P::FloatOlt => Mi,
            P::FloatUge => Pl,
            P::FloatUno => Vs,
            P::FloatOrd => Vc,
            P::Ugt | P::FloatUgt => Hi,
            P::Ule | P::FloatOle => Ls,
            P::Sge | P::FloatOge => Ge,
            P::Slt | P::FloatUlt => Lt,
            P::Sgt | P::FloatOgt => Gt,
            P::Sle | P::FloatUle => Le,
            _ => return None,
        })
    }

    /// Two codes, either of which makes the predicate true.
    pub fn either(predicate: Predicate) -> Option<[CondCode; 2]> {
        match predicate {
            Predicate::FloatOne => Some([Mi, Gt]),
            Predicate::FloatUeq => Some([Eq, Vs]),
            _ => None,
        }
    }

    /// Two codes that together make the predicate true.
    pub fn both(predicate: Predicate) -> Option<[CondCode; 2]> {
        match predicate {
            Predicate::FloatOne => Some([Ne, Vc]),
            Predicate::FloatUeq => Some([Le, Pl]),
            _ => None,
        }
    }

    /// A setting of NZCV under which the code holds.
    pub fn satisfying_flags(self) -> i64 {
        match self {
            Mi | Lt => 0b1000,
            Eq | Le => 0b0100,
            Hs | Hi => 0b0010,
            Vs => 0b0001,
            _ => 0,
        }
    }
}

impl Not for CondCode {
    type Output = CondCode;

    fn not(self) -> CondCode {
        [Ne, Eq, Lo, Hs, Pl, Mi, Vc, Vs, Ls, Hi, Lt, Ge, Le, Gt, Never, Always][self as usize]
    }
}

impl From<CondCode> for Operand {
    fn from(code: CondCode) -> Operand {
        Operand::Imm(code as i64)
    }
}
