//! Conditions and equality tests. A comparison with a constant becomes a step of its own kind, so
//! that the match table knows which arms exclude each other.

use super::{Checker, Value};
use crate::diagnostic::Result;
use crate::syntax::{Form, Term};
use crate::table::{Expr, ExprId, Step};
use crate::{Binary, Kind, Span, Unary};

/// What a literal in a pattern adds to a selection rule's rank.
const LITERAL_WEIGHT: i64 = 2;

impl Checker<'_> {
    /// Checks a condition that follows `when`.
    pub(super) fn condition(&mut self, term: &Term) -> Result<()> {
        let condition = self.expression_of(term, Kind::Bool)?;
        match self.pools.get(condition) {
            Expr::Binary(Binary::Equal, value, constant)
                if let Some(word) = self.as_word(constant)
                    && !self.compared.contains(&(value, Kind::Bits)) =>
            {
                self.require_word(value, word, term.span)
            }
            _ => self.require(condition, term.span),
        }
        Ok(())
    }

    /// Checks a pattern that is a value, which the subject must equal.
    pub(super) fn equals(&mut self, subject: Value, term: &Term) -> Result<()> {
        if subject.kind != Kind::Type {
            self.specificity += LITERAL_WEIGHT;
        }
        if let Form::Float(value) = term.form {
            let condition = self.compare_float(Binary::Equal, subject, value, term.span)?;
            self.require(condition.expr, term.span);
            return Ok(());
        }
        let expected = self.expression(term)?;
        self.same(subject, expected, term.span)
    }

    pub(super) fn same(&mut self, subject: Value, expected: Value, span: Span) -> Result<()> {
        if subject.expr == expected.expr {
            return Ok(());
        }
        let condition = self.binary(Binary::Equal, subject, expected, span)?.expr;
        match (self.pools.get(condition), self.as_word(expected.expr)) {
            // Two numbers can equal the same `bits`, so those tests do not exclude each other.
            (Expr::Binary(_, value, _), Some(word)) if subject.kind != Kind::Bits => {
                self.require_word(value, word, span)
            }
            _ => self.require(condition, span),
        }
        Ok(())
    }

    fn require_word(&mut self, value: ExprId, word: i64, span: Span) {
        match self.pools.get(value) {
            Expr::TypeOf(reg) if let Expr::Slot(reg) = self.pools.get(reg) => {
                self.step(Step::Type { reg, ty: word as u64 }, span);
            }
            _ => self.step(Step::Is { value, word }, span),
        }
    }

    /// `==` or `!=` between a float and a literal, which is rounded to the float's format.
    pub(super) fn compare_float(
        &mut self,
        operator: Binary,
        subject: Value,
        literal: f64,
        span: Span,
    ) -> Result<Value> {
        if subject.kind != Kind::Float {
            let found = self.items.kind_name(subject.kind);
            let hint = matches!(subject.kind, Kind::Reg | Kind::Operand | Kind::Bits)
                .then(|| format!("`fconst({literal:?})` matches a register that holds it"));
            let message = format!("`{literal:?}` is a float, and is compared with `{found}`");
            return Err(span.mistake(message).hint(hint));
        }
        let double = self.word(Kind::Int, literal.to_bits() as i64);
        let is_equal = self.prelude_call("is_exactly", &[subject.expr, double.expr], span)?;
        Ok(match operator {
            Binary::Equal => is_equal,
            _ => self.value(Kind::Bool, Expr::Unary(Unary::Not, is_equal.expr)),
        })
    }

    /// A literal in the format that the lanes of this type have.
    pub(super) fn float_literal(&mut self, value: f64, ty: ExprId, span: Span) -> Result<Value> {
        let double = self.word(Kind::Int, value.to_bits() as i64);
        self.prelude_call("float_from_double", &[double.expr, ty], span)
    }
}
