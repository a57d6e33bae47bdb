//! Expressions: their kinds, the implicit conversions, and folding of constants.

use super::{Checker, Value};
use crate::diagnostic::{Result, counted};
use crate::syntax::{Extern, ExternStyle, Form, Range, Term, spelling};
use crate::table::{Expr, ExprId, List};
use crate::{Binary, Kind, Span, Unary, tablegen};

/// Each bound of a range repeats the subject, so nested ranges multiply the work of a match.
const RANGE_WORK_LIMIT: usize = 10_000;

impl<'a> Checker<'a> {
    pub(super) fn expression_of(&mut self, term: &Term, kind: Kind) -> Result<ExprId> {
        let value = self.expression(term)?;
        Ok(self.convert(value, kind, term.span)?.expr)
    }

    pub(super) fn expression(&mut self, term: &Term) -> Result<Value> {
        let (span, facts) = (term.span, self.facts);
        match &term.form {
            Form::Number(number) => Ok(self.word(Kind::Int, *number)),
            Form::Float(_) => span.fail(
                "floats have no arithmetic or order in rules; a literal can be compared with `==` \
                 and `!=`, matched with `fconst`, or built with `const`",
            ),
            Form::Reg(name) => self.look_up(name, span).ok_or_else(|| {
                let name = spelling(name);
                span.mistake(format!("`{name}` is not bound by the match or an earlier line"))
            }),
            Form::Name(name) => match self.look_up(name, span).or_else(|| self.constant(name)) {
                Some(value) => Ok(value),
                None => Err(self.unknown_name(spelling(name), span)),
            },
            Form::PhysReg(name) if &**name == "noreg" => Ok(self.word(Kind::PhysReg, 0)),
            Form::PhysReg(name) => {
                let reg =
                    facts.find_register(name).ok_or_else(|| self.unknown_register(name, span))?;
                Ok(self.word(Kind::PhysReg, reg.0))
            }
            Form::Intrinsic(name) => {
                let known = facts.all_intrinsics().map(|each| facts.intrinsic_name(each));
                let found = facts
                    .find_intrinsic(name)
                    .ok_or_else(|| span.unknown("intrinsic", name, known))?;
                Ok(self.word(Kind::Intrinsic, found.0))
            }
            Form::Feature(name) => {
                let known = facts.all_feature_names().map(|name| -> &str { name });
                let found =
                    facts.find_feature(name).ok_or_else(|| span.unknown("feature", name, known))?;
                Ok(self.word(Kind::Feature, found.0))
            }
            Form::Call { name, parameters, args } if parameters.is_empty() => {
                self.call(name, args, span)
            }
            Form::Unary(operator, operand) => {
                let operand = self.expression(operand)?;
                self.unary(*operator, operand, span)
            }
            Form::Binary(operator @ (Binary::Equal | Binary::NotEqual), operands)
                if let [subject, Term { form: Form::Float(literal), .. }]
                | [Term { form: Form::Float(literal), .. }, subject] = &**operands =>
            {
                let subject = self.expression(subject)?;
                self.compare_float(*operator, subject, *literal, span)
            }
            Form::Binary(operator, operands) => {
                let (left, right) =
                    (self.expression(&operands[0])?, self.expression(&operands[1])?);
                self.binary(*operator, left, right, span)
            }
            Form::If(parts) => {
                let condition = self.expression_of(&parts[0], Kind::Bool)?;
                if let Some(truth) = self.as_word(condition) {
                    return self.expression(&parts[if truth == 0 { 2 } else { 1 }]);
                }
                let chosen = self.expression(&parts[1])?;
                let other = self.expression_of(&parts[2], chosen.kind)?;
                Ok(self.value(chosen.kind, Expr::If(condition, chosen.expr, other)))
            }
            Form::In(subject, ranges) => {
                let subject = self.expression(subject)?;
                self.within(subject, ranges, span)
            }
            Form::Part(parts) if let Form::Call { name, .. } = &parts[1].form => {
                let message = format!("values have no methods, so `.{name}(...)` means nothing");
                Err(span.mistake(message).hint(tablegen::translation(name)))
            }
            Form::Let(_) => {
                span.fail("`let ... in` is for operands to build; write a `let` clause")
            }
            Form::Named(_) => span.fail("names are for the operands of an instruction to build"),
            _ => span.fail("expected an expression, found a pattern"),
        }
    }

    /// A register stands for its definition or its type, and an operand for what it holds.
    pub(super) fn convert(&mut self, value: Value, wanted: Kind, span: Span) -> Result<Value> {
        let expr = match (value.kind, wanted) {
            (kind, _) if kind == wanted => return Ok(value),
            (Kind::Reg, Kind::Inst) => {
                self.matched_def(value.expr).unwrap_or(Expr::Def(value.expr))
            }
            (Kind::Reg, Kind::Type) => Expr::TypeOf(value.expr),
            (Kind::Bits, Kind::Type) => Expr::TypeOfBits(value.expr),
            (Kind::Operand, Kind::Inst | Kind::Type) => {
                let reg = self.convert(value, Kind::Reg, span)?;
                return self.convert(reg, wanted, span);
            }
            (Kind::Operand, _) if wanted.is_word_operand() => Expr::Unwrap(wanted, value.expr),
            (kind, Kind::Operand) if kind.is_word_operand() || kind == Kind::Bits => {
                Expr::Wrap(kind, value.expr)
            }
            (Kind::Feature, Kind::Bool) => {
                return self.prelude_call("has_feature", &[value.expr], span);
            }
            (kind, _) => {
                let (wanted, found) = (self.items.kind_name(wanted), self.items.kind_name(kind));
                return span.fail(format!("expected `{wanted}`, found `{found}`"));
            }
        };
        Ok(self.value(wanted, expr))
    }

    /// The matched instruction that a register names: with `~=`, not its own definition.
    fn matched_def(&self, reg: ExprId) -> Option<Expr> {
        let names = |name| self.scope.get(name).is_some_and(|value| value.expr == reg);
        self.matched
            .iter()
            .find(|(.., results)| results.iter().any(names))
            .map(|&(slot, ..)| Expr::Slot(slot))
    }

    fn call(&mut self, name: &str, args: &[Term], span: Span) -> Result<Value> {
        match (name, args) {
            ("type", [operand]) => {
                return Ok(Value {
                    kind: Kind::Type,
                    expr: self.expression_of(operand, Kind::Type)?,
                });
            }
            ("def", [operand]) => {
                return Ok(Value {
                    kind: Kind::Inst,
                    expr: self.expression_of(operand, Kind::Inst)?,
                });
            }
            ("exists", [operand]) => {
                let operand = self.expression(operand)?;
                return Ok(self.value(Kind::Bool, Expr::Unary(Unary::Exists, operand.expr)));
            }
            _ => {}
        }
        let (index, function) = self.query(name, span)?;
        let &[kind] = &function.results[..] else {
            return span.fail(format!("`{name}` has several results; bind them with `let`"));
        };
        let args = self.arguments(function, None, args, span)?;
        Ok(self.value(kind, Expr::Call(index, args)))
    }

    /// A call that some other syntax stands for.
    pub(super) fn prelude_call(
        &mut self,
        name: &str,
        args: &[ExprId],
        span: Span,
    ) -> Result<Value> {
        let (index, function) = self.function(name, span)?;
        let args = self.pools.list(args.into());
        Ok(self.value(function.results[0], Expr::Call(index, args)))
    }

    pub(super) fn query(&self, name: &str, span: Span) -> Result<(u16, &'a Extern)> {
        let (index, function) = self.function(name, span)?;
        if function.style == ExternStyle::Action {
            return span.fail(format!("`{name}` is an action; matching cannot change anything"));
        }
        Ok((index, function))
    }

    pub(super) fn check_arity(&self, function: &Extern, given: usize, span: Span) -> Result<()> {
        if given == function.parameters.len() {
            return Ok(());
        }
        let kinds: Vec<_> =
            function.parameters.iter().map(|&kind| self.items.kind_name(kind)).collect();
        span.fail(format!(
            "`{}` takes ({}), not {}",
            function.name,
            kinds.join(", "),
            counted(given, "argument")
        ))
    }

    /// A function used as a pattern gets the `subject` as its first argument.
    pub(super) fn arguments(
        &mut self,
        function: &Extern,
        subject: Option<Value>,
        args: &[Term],
        span: Span,
    ) -> Result<List> {
        let given = usize::from(subject.is_some());
        self.check_arity(function, given + args.len(), span)?;
        let mut exprs = Vec::new();
        if let Some(subject) = subject {
            exprs.push(self.convert(subject, function.parameters[0], span)?.expr);
        }
        for (arg, &kind) in args.iter().zip(&function.parameters[given..]) {
            exprs.push(self.expression_of(arg, kind)?);
        }
        Ok(self.pools.list(exprs))
    }

    fn unary(&mut self, operator: Unary, mut operand: Value, span: Span) -> Result<Value> {
        match (operator, operand.kind) {
            (Unary::Not, _) => operand = self.convert(operand, Kind::Bool, span)?,
            (_, Kind::Bits) | (Unary::Complement, Kind::Flags) => {}
            _ => operand = self.convert(operand, Kind::Int, span)?,
        }
        let folded = self.as_word(operand.expr).and_then(|word| operator.on_word(word));
        Ok(self.value(operand.kind, folded.map_or(Expr::Unary(operator, operand.expr), Expr::Word)))
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        mut left: Value,
        mut right: Value,
        span: Span,
    ) -> Result<Value> {
        use Binary::*;
        let numbers = left.kind.is_number() && right.kind.is_number();
        let has_bits = numbers && (left.kind == Kind::Bits || right.kind == Kind::Bits);
        let (operands, result) = match operator {
            Equal | NotEqual if numbers => (None, Kind::Bool),
            Equal | NotEqual if matches!(left.kind, Kind::Data(_) | Kind::Float) => {
                let message = format!("`{}` cannot be compared", self.items.kind_name(left.kind));
                let hint = "a literal needs a point, as in `0.0`, and two floats need `float_bits`";
                return Err(span.mistake(message).hint((left.kind == Kind::Float).then_some(hint)));
            }
            Equal | NotEqual if left.kind == Kind::Operand => (Some(right.kind), Kind::Bool),
            Equal | NotEqual => (Some(left.kind), Kind::Bool),
            Or | And => (Some(Kind::Bool), Kind::Bool),
            Less | LessOrEqual | Greater | GreaterOrEqual | Divide | Remainder if has_bits => {
                return span.fail("`bits` have no sign; use `signed(...)` or `unsigned(...)`");
            }
            Less | LessOrEqual | Greater | GreaterOrEqual => (Some(Kind::Int), Kind::Bool),
            BitOr | BitXor | BitAnd if left.kind == Kind::Flags => (Some(Kind::Flags), Kind::Flags),
            ShiftLeft | ShiftRight if left.kind == Kind::Int => (Some(Kind::Int), Kind::Int),
            _ if has_bits => (None, Kind::Bits),
            _ => (Some(Kind::Int), Kind::Int),
        };
        if let Some(kind) = operands {
            (left, right) = (self.convert(left, kind, span)?, self.convert(right, kind, span)?);
        }
        if result == Kind::Bool && !matches!(operator, Or | And) {
            self.compared.extend([(left.expr, left.kind), (right.expr, right.kind)]);
        }
        let expr = match (operator, self.as_word(left.expr), self.as_word(right.expr)) {
            (Or, Some(0), _) | (And, Some(1), _) => return Ok(right),
            (Or | And, Some(_), _) => return Ok(left),
            (_, Some(left), Some(right)) => match operator.on_words(left, right) {
                Some(word) => Expr::Word(word),
                None => return span.fail("this overflows or divides by zero"),
            },
            _ => Expr::Binary(operator, left.expr, right.expr),
        };
        Ok(self.value(result, expr))
    }

    /// Whether `subject` is in one of the ranges. `bits` are taken as signed.
    pub(super) fn within(&mut self, subject: Value, ranges: &[Range], span: Span) -> Result<Value> {
        if ranges.is_empty() {
            return span.fail("this set is empty");
        } else if self.pools.size(subject.expr).saturating_mul(ranges.len()) > RANGE_WORK_LIMIT {
            return span.fail(format!("this test takes over {RANGE_WORK_LIMIT} operations"));
        }
        let number = match subject.kind {
            Kind::Bits => self.value(Kind::Int, Expr::Unary(Unary::Signed, subject.expr)),
            _ => subject,
        };
        let mut tests = Vec::new();
        let mut known: Vec<(i64, i64, Span)> = Vec::new();
        for Range { low, high } in ranges {
            let first = self.expression(low)?;
            let mut last = self.as_word(first.expr);
            tests.push(match high {
                None => self.binary(Binary::Equal, subject, first, low.span)?,
                Some((high, inclusive)) => {
                    let bound = self.expression(high)?;
                    last = self
                        .as_word(bound.expr)
                        .map(|word| word.saturating_sub((!inclusive).into()));
                    let below = if *inclusive { Binary::LessOrEqual } else { Binary::Less };
                    let above = self.binary(Binary::GreaterOrEqual, number, first, low.span)?;
                    let below = self.binary(below, number, bound, high.span)?;
                    self.binary(Binary::And, above, below, span)?
                }
            });
            let (Some(first), Some(last)) = (self.as_word(first.expr), last) else { continue };
            if first > last {
                return low.span.fail("this range is empty");
            } else if let Some(other) =
                known.iter().find(|other| other.0 <= last && first <= other.1)
            {
                return Err(low.span.mistake("these ranges overlap").see(other.2, "with this one"));
            }
            known.push((first, last, low.span));
        }
        self.any_of(&tests, span)
    }

    /// The OR of the tests, as a balanced tree, so that a long set does not make a deep expression.
    fn any_of(&mut self, tests: &[Value], span: Span) -> Result<Value> {
        if let &[only] = tests {
            return Ok(only);
        }
        let (first, second) = tests.split_at(tests.len() / 2);
        let (first, second) = (self.any_of(first, span)?, self.any_of(second, span)?);
        self.binary(Binary::Or, first, second, span)
    }
}
