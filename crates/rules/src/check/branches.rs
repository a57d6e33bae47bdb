//! An `if` among the operands to build. It stays one arm, where cases of a pattern would multiply.

use super::apply::{Want, is_constant};
use super::{Checker, Value};
use crate::diagnostic::Result;
use crate::syntax::{Form, Term};
use crate::table::{Action, Expr};
use crate::{Kind, Span, Unary};

impl Checker<'_> {
    /// Whether the operand is more than an expression that the match can compute.
    pub(super) fn builds(&self, term: &Term) -> bool {
        match &term.form {
            Form::Inst(_) | Form::Annotated(_) | Form::Before(_) | Form::Let(_) => true,
            Form::Call { name, args, .. } => is_constant(name, args) || self.is_action(name),
            Form::If(parts) => self.builds(&parts[1]) || self.builds(&parts[2]),
            _ => false,
        }
    }

    /// An `if` that builds only the branch that it takes.
    pub(super) fn produce_either(
        &mut self,
        parts: &[Term; 3],
        want: Want,
        span: Span,
    ) -> Result<Value> {
        let [condition, chosen, other] = parts;
        let holds = self.expression(condition)?;
        let holds = self.convert(holds, Kind::Bool, condition.span)?;
        if let Some(truth) = self.as_word(holds.expr) {
            return self.produce(if truth == 0 { other } else { chosen }, want);
        }
        // Negation makes a condition that fails false, where binding it would fail the match.
        let fails = self.value(Kind::Bool, Expr::Unary(Unary::Not, holds.expr));
        let fails = self.early(fails, condition.span)?.expr;
        let holds = self.pools.expr(Expr::Unary(Unary::Not, fails));
        let (slot, _) = self.late_slot(Kind::Operand, span)?;
        let mut branches = Vec::new();
        for branch in [other, chosen] {
            let start = self.actions.len();
            branches.push((self.produce(branch, want)?, self.actions.split_off(start), branch));
        }
        let [first, second] = [0, 1].map(|index| branches[index].0.kind);
        let kind = if first == second { first } else { Kind::Operand };
        for ((value, mut actions, branch), condition) in branches.into_iter().zip([fails, holds]) {
            let value = self.convert(value, kind, branch.span)?;
            // If the `else` builds nothing, its value can be set in any case.
            let needs_guard = condition == holds || !actions.is_empty();
            actions.push(Action::Set { slot, kind, value: self.early(value, branch.span)?.expr });
            let count = actions.len() as u32;
            self.actions.extend(needs_guard.then_some(Action::If { condition, count }));
            self.actions.extend(actions);
        }
        Ok(self.value(kind, Expr::Slot(slot)))
    }
}
