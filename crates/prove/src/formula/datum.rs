//! The values that rules and formulas compute with, and their operators.

use rllc_mir::{Opcode, Predicate, Type};
use rllc_rules::{Binary, Unary};

use super::Exit;
use crate::term::Term;

pub type RegisterId = usize;
pub type InstructionId = usize;

#[derive(Clone, PartialEq)]
pub enum Operand {
    Register(RegisterId),
    /// Of 64 bits.
    Immediate(Term),
    /// The bits of a `G_CONSTANT`, and of a `G_FCONSTANT`.
    Int(Term),
    Float(Term),
    Predicate(Predicate),
    /// Each entry has 64 bits.
    Mask(Vec<Term>),
    /// The whole address of a symbol, and the target flags that say which part is meant.
    Symbol(Term, u16),
    /// The one block that a rule's branches go to.
    Label,
}

#[derive(Clone, PartialEq)]
pub enum Datum {
    /// A truth value in one bit, or anything else that fits a word in 64.
    Word(Term),
    /// Also the bits of a float.
    Bits(Term),
    Register(RegisterId),
    Instruction(InstructionId),
    /// The instruction that defines a register, and its opcode, before either is decided.
    DefinitionOf(RegisterId),
    OpcodeOf(RegisterId),
    /// An instruction outside the pattern, with its opcode.
    Elsewhere(Term),
    Operand(Operand),
}

pub fn word(value: impl Into<i64>) -> Datum {
    Datum::Word(Term::int(64, value.into()))
}

pub fn type_word(ty: Type) -> Datum {
    word(ty.to_raw() as i64)
}

pub fn truth(holds: impl Into<Term>) -> Datum {
    Datum::Word(holds.into())
}

/// A signed number as an `int`, which fails if it does not fit.
pub fn narrow(number: Term, succeeds: &mut Term) -> Datum {
    if number.width() > 64 {
        *succeeds &= number.fits(64, true);
    }
    Datum::Word(number.sext(64))
}

impl Datum {
    pub fn term(&self) -> Result<Term, Exit> {
        match self {
            Datum::Word(term) if term.width() == 1 => Ok(term.zext(64)),
            Datum::Word(term) | Datum::Bits(term) => Ok(*term),
            _ => Err(Exit::unsupported("it computes with an opcode that it does not name")),
        }
    }

    pub fn truth(&self) -> Result<Term, Exit> {
        match self {
            Datum::Word(term) if term.width() == 1 => Ok(*term),
            _ => Ok(!self.term()?.is_zero()),
        }
    }

    pub fn number(&self) -> Result<i64, Exit> {
        let value = self.term()?.value().and_then(|value| value.to_i64());
        value.ok_or_else(|| Exit::unsupported("it takes a type or an opcode from a constant"))
    }

    pub fn ty(&self) -> Result<Type, Exit> {
        Ok(Type::from_raw(self.number()? as u64))
    }

    pub fn opcode(&self) -> Result<Opcode, Exit> {
        Ok(Opcode(self.number()? as u16))
    }

    pub fn predicate(&self) -> Result<Predicate, Exit> {
        Predicate::ALL.get(self.number()? as usize).copied().ok_or(Exit::NoMatch)
    }

    pub fn as_register(&self) -> Option<RegisterId> {
        match *self {
            Datum::Register(id) | Datum::Operand(Operand::Register(id)) => Some(id),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Datum::Word(_) | Datum::Bits(_))
    }

    /// An operator on a number. `succeeds` is narrowed to when there is a result.
    pub fn unary(self, operator: Unary, succeeds: &mut Term) -> Result<Datum, Exit> {
        Ok(match (operator, self) {
            (Unary::Negate, Datum::Bits(bits)) => Datum::Bits(-bits),
            (Unary::Complement, Datum::Bits(bits)) => Datum::Bits(!bits),
            (Unary::Negate, number) => word(0).binary(Binary::Subtract, number, succeeds)?,
            (Unary::Complement, number) => Datum::Word(!number.term()?),
            (_, number) => narrow(number.term()?, succeeds),
        })
    }

    /// Likewise, on two.
    pub fn binary(
        self,
        operator: Binary,
        right: Datum,
        succeeds: &mut Term,
    ) -> Result<Datum, Exit> {
        use Binary::*;
        let is_shift = matches!(operator, ShiftLeft | ShiftRight);
        let (a, b) = (self.term()?, right.term()?);
        let (a, b) = match (self, right) {
            (Datum::Word(p), Datum::Word(q))
                if (p.width(), q.width()) == (1, 1) && matches!(operator, Equal | NotEqual) =>
            {
                (p, q)
            }
            (Datum::Word(_), Datum::Word(_)) => return Ok(on_words(operator, a, b, succeeds)),
            (Datum::Bits(_), _) if is_shift => (a, b.clamp_to(a.width())),
            (Datum::Word(_), _) => (a.sext(b.width()), b),
            (_, Datum::Word(_)) => (a, b.sext(a.width())),
            _ => (a, b),
        };
        Ok(match operator {
            Equal | NotEqual if a.width() != b.width() => truth(operator == NotEqual),
            _ if a.width() != b.width() => return Err(Exit::NoMatch),
            Equal => truth(a.equals(b)),
            NotEqual => truth(a.differs(b)),
            ShiftLeft => Datum::Bits(a << b),
            ShiftRight => Datum::Bits(a >> b),
            Add => Datum::Bits(a + b),
            Subtract => Datum::Bits(a - b),
            Multiply => Datum::Bits(a * b),
            BitOr => Datum::Bits(a | b),
            BitXor => Datum::Bits(a ^ b),
            BitAnd => Datum::Bits(a & b),
            _ => return Err(Exit::unsupported("it orders or divides `bits`")),
        })
    }
}

/// A short cut for the commonest case, which spares the wide terms that test for overflow.
fn on_constants(operator: Binary, a: Term, b: Term) -> Option<i64> {
    let (a, b) = (a.value()?.to_i64()?, b.value()?.to_i64()?);
    match operator {
        Binary::Add => a.checked_add(b),
        Binary::Subtract => a.checked_sub(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::Divide => a.checked_div(b),
        Binary::Remainder => a.checked_rem(b),
        _ => None,
    }
}

fn on_words(operator: Binary, a: Term, b: Term, succeeds: &mut Term) -> Datum {
    use Binary::*;
    if let Some(result) = on_constants(operator, a, b) {
        return word(result);
    }
    *succeeds &= match operator {
        ShiftLeft | ShiftRight => b.is_below(64),
        Add => (a.sext(65) + b.sext(65)).fits(64, true),
        Subtract => (a.sext(65) - b.sext(65)).fits(64, true),
        Multiply => (a.sext(128) * b.sext(128)).fits(64, true),
        Divide | Remainder => !b.is_zero() & !(a.equals(a.like(i64::MIN)) & b.equals(b.like(-1))),
        _ => Term::TRUE,
    };
    Datum::Word(match operator {
        Or | BitOr => a | b,
        And | BitAnd => a & b,
        BitXor => a ^ b,
        Equal => a.equals(b),
        NotEqual => a.differs(b),
        Less => a.slt(b),
        LessOrEqual => !b.slt(a),
        Greater => b.slt(a),
        GreaterOrEqual => !a.slt(b),
        ShiftLeft => a << b,
        ShiftRight => a.ashr(b),
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => a.sdiv(b),
        Remainder => a.srem(b),
    })
}
