//! Contracts, and the terms of any formula, from tokens to [`Formula`]s.

use rllc_facts::{Facts, PhysReg};

use super::cursor::Cursor;
use super::expand::Budget;
use super::items::Promise;
use super::lex::Token;
use super::terms::Parser;
use super::{Extern, ExternStyle, Form, Items, Name, Range, Term};
use crate::diagnostic::{Result, counted};
use crate::formula::{Builtin, Contract, Fold, Formula};
use crate::{Binary, Kind, Span};

/// The orderings of atomic accesses, from the weakest that an instruction can have.
const ORDERINGS: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];

pub(super) struct Resolver<'a> {
    pub facts: &'a Facts,
    pub variables: Vec<Name>,
    /// Those that the instruction reads implicitly.
    pub registers: &'a [PhysReg],
}

pub(super) fn parse<T>(
    items: &Items,
    tokens: &[Token],
    span: Span,
    read: impl FnOnce(&mut Parser<'_, '_>) -> Result<T>,
) -> Result<T> {
    let (cursor, budget) = (Cursor::new(tokens, span), &mut Budget::new(span, 1));
    let mut parser = Parser { items, cursor, budget, depth: 0, either_count: 0 };
    let value = read(&mut parser)?;
    if parser.cursor.is_done() { Ok(value) } else { parser.cursor.expected("the end") }
}

pub(crate) fn read_contract(
    items: &Items,
    facts: &Facts,
    function: &Extern,
    promise: &Promise,
) -> Result<Contract> {
    let span = promise.keyword.span;
    let formula = |visible: usize| {
        let variables = promise.labels[..visible].to_vec();
        let mut resolver = Resolver { facts, variables, registers: &[] };
        let terms = parse(items, &promise.body, span, |parser| parser.terms())?;
        Ok(join(Binary::And, resolver.list(&terms)?))
    };
    let is_word = |kind: &Kind| {
        !matches!(kind, Kind::Bits | Kind::Float | Kind::Reg | Kind::Inst | Kind::Operand)
            && !matches!(kind, Kind::Data(_))
    };
    let is_on_words = function.parameters.iter().chain(&function.results).all(is_word)
        && function.results.len() == 1;
    let is_action = function.style == ExternStyle::Action;
    match &*promise.keyword.text {
        "means" if function.results.len() > 1 => span.fail("`means` gives one result"),
        "means" => formula(function.parameters.len()).map(Contract::Means),
        "ensures" if is_action => span.fail("an action's contract is `means` or `advisory`"),
        "ensures" => formula(promise.labels.len()).map(Contract::Ensures),
        _ if !promise.body.is_empty() => promise.body[0].span.fail("this takes no formula"),
        "advisory" => Ok(Contract::Advisory),
        _ if is_action || !is_on_words => {
            span.fail("the prover can call only a function of types, numbers and the like")
        }
        "evaluated" => Ok(Contract::Evaluated),
        _ => Ok(Contract::Subtarget),
    }
}

fn binary(operator: Binary, left: Formula, right: Formula) -> Formula {
    Formula::Binary(operator, Box::new([left, right]))
}

fn join(operator: Binary, formulas: Vec<Formula>) -> Formula {
    let joined = formulas.into_iter().reduce(|left, right| binary(operator, left, right));
    joined.unwrap_or(Formula::Word((operator == Binary::And).into()))
}

impl Resolver<'_> {
    pub fn list(&mut self, terms: &[Term]) -> Result<Vec<Formula>> {
        terms.iter().map(|term| self.formula(term)).collect()
    }

    pub fn under(&mut self, variable: Name, term: &Term) -> Result<Formula> {
        self.variables.push(variable);
        let formula = self.formula(term);
        self.variables.pop();
        formula
    }

    fn name(&self, name: &str, span: Span) -> Result<Formula> {
        let variable = self.variables.iter().rposition(|known| &**known == name);
        let word = || Some(Formula::Word(crate::constants::plain_constant(name)?.1));
        let opcode = || self.facts.find_opcode(name).map(Formula::Opcode);
        let ordering = || ORDERINGS.iter().zip(0..).find(|row| *row.0 == name);
        let ordering = || ordering().map(|row| Formula::Word(row.1));
        let found = variable.map(Formula::Variable).or_else(word).or_else(opcode).or_else(ordering);
        found.ok_or_else(|| {
            let builtins = Builtin::ALL.iter().map(|row| row.1);
            span.unknown("name", name, self.variables.iter().map(|name| &**name).chain(builtins))
        })
    }

    pub fn formula(&mut self, term: &Term) -> Result<Formula> {
        Ok(match &term.form {
            Form::Number(number) => Formula::Word(*number),
            Form::Name(name) => self.name(name, term.span)?,
            Form::Feature(name) => {
                let unknown = || term.span.unknown("feature", name, self.facts.all_feature_names());
                Formula::Feature(self.facts.find_feature(name).ok_or_else(unknown)?)
            }
            Form::PhysReg(name) => match self.facts.find_register(name) {
                Some(register) if self.registers.contains(&register) => Formula::Implicit(register),
                _ => return term.span.fail(format!("the instruction does not read `${name}`")),
            },
            Form::Unary(operator, operand) => {
                Formula::Unary(*operator, Box::new(self.formula(operand)?))
            }
            Form::Binary(operator, parts) => {
                binary(*operator, self.formula(&parts[0])?, self.formula(&parts[1])?)
            }
            Form::If(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.formula(part));
                Formula::If(Box::new([condition?, yes?, no?]))
            }
            Form::In(subject, ranges) => {
                let subject = self.formula(subject)?;
                let tests = ranges.iter().map(|range| self.within(&subject, range));
                join(Binary::Or, tests.collect::<Result<_>>()?)
            }
            Form::Call { name, parameters, args } => {
                self.call(name, parameters, args, term.span)?
            }
            _ => return term.span.fail("expected a formula"),
        })
    }

    /// The target flags of these names, together.
    fn target_flags(&self, names: &[Term]) -> Result<Formula> {
        let tables = [self.facts.direct_flags(), self.facts.bitmask_flags()];
        let flag = |term: &Term| {
            let Form::Feature(name) = &term.form else {
                return term.span.fail("expected a string");
            };
            let known = tables.iter().flat_map(|table| table.iter()).map(|row| row.0);
            let found = tables.iter().find_map(|table| table.find(name));
            found.ok_or_else(|| term.span.unknown("target flag", name, known))
        };
        let flags = names.iter().try_fold(0, |all, name| flag(name).map(|one| all | one))?;
        Ok(Formula::Word(flags.into()))
    }

    fn within(&mut self, subject: &Formula, range: &Range) -> Result<Formula> {
        let test = |operator, bound| binary(operator, subject.clone(), bound);
        let bounds = self.bounds(range)?.into_iter();
        Ok(match range.high {
            None => join(Binary::And, bounds.map(|value| test(Binary::Equal, value)).collect()),
            Some(_) => {
                let sides = [Binary::GreaterOrEqual, Binary::Less].into_iter().zip(bounds);
                join(Binary::And, sides.map(|(operator, bound)| test(operator, bound)).collect())
            }
        })
    }

    /// One value, or the start of a range and what lies just past it.
    fn bounds(&mut self, range: &Range) -> Result<Vec<Formula>> {
        let mut bounds = vec![self.formula(&range.low)?];
        if let Some((high, inclusive)) = &range.high {
            bounds.push(binary(
                Binary::Add,
                self.formula(high)?,
                Formula::Word((*inclusive).into()),
            ));
        }
        Ok(bounds)
    }

    fn call(
        &mut self,
        name: &str,
        parameters: &[Term],
        args: &[Term],
        span: Span,
    ) -> Result<Formula> {
        let folds = [("all", Fold::All), ("any", Fold::Any), ("sum", Fold::Sum)];
        if let Some(&(_, fold)) = folds.iter().find(|row| row.0 == name) {
            if let [Term { form: Form::In(variable, ranges), .. }, body] = args
                && let (Form::Name(variable), [range]) = (&variable.form, &ranges[..])
            {
                let (domain, body) = (self.bounds(range)?, self.under(variable.clone(), body)?);
                return Ok(Formula::Fold { fold, domain, body: Box::new(body) });
            }
            return span.fail(format!("expected `{name}(variable in domain, formula)`"));
        }
        let builtin = Builtin::ALL.iter().find(|row| row.1 == name && parameters.is_empty());
        Ok(match (builtin, parameters, args) {
            (Some((Builtin::IsSymbol, ..)), _, [operand, flags @ ..]) => {
                let args = vec![self.formula(operand)?, self.target_flags(flags)?];
                Formula::Call(Builtin::IsSymbol, args)
            }
            (Some((builtin, _, arity)), ..) if arity.contains(&args.len()) => {
                Formula::Call(*builtin, self.list(args)?)
            }
            (Some((.., arity)), ..) => {
                return span
                    .fail(format!("`{name}` takes {}", counted(*arity.start(), "argument")));
            }
            (_, [index], []) => {
                Formula::Lane(Box::new([self.name(name, span)?, self.formula(index)?]))
            }
            (_, [] | [_], [_, ..]) => Formula::Generic {
                opcode: Box::new(self.name(name, span)?),
                width: self.list(parameters)?.pop().map(Box::new),
                args: self.list(args)?,
            },
            _ => return span.fail("expected a lane or a call"),
        })
    }
}
