//! The arms of a rule, and the cases of a named pattern.

use super::ast::{Arm, Case, Clause, Form, Line, Prefix, Statement, Term};
use super::cursor::Cursor;
use super::expand::Budget;
use super::items::Items;
use super::lex::{Class, Token};
use super::terms::{Parser, ends_match};
use crate::diagnostic::Result;

/// Cuts a body before each `keyword`, or before the loops and priorities that lead up to one.
pub(super) fn split<'a>(body: &'a [Token], keyword: &str) -> Vec<&'a [Token]> {
    let (mut starts, mut is_leading) = (vec![0], true);
    for (index, token) in body.iter().enumerate() {
        if token.is(keyword) || token.is("for") || token.is("priority") {
            starts.extend((!is_leading).then_some(index));
            is_leading = !token.is(keyword);
        }
    }
    starts.push(body.len());
    starts.windows(2).map(|ends| &body[ends[0]..ends[1]]).collect()
}

pub(super) fn parse_arm(
    items: &Items,
    mut cursor: Cursor<'_>,
    priority: i64,
    budget: &mut Budget,
) -> Result<Arm> {
    cursor.expect("match")?;
    let span = cursor.previous;
    let mut parser = Parser { items, cursor, budget, depth: 0, either_count: 0 };
    let mut lines = vec![parser.line()?];
    while !ends_match(parser.cursor.peek()) {
        parser.expect_new_line()?;
        lines.push(parser.line()?);
    }
    let clauses = parser.clauses()?;
    if !parser.cursor.eat("apply") && !parser.cursor.eat("emit") {
        return parser.cursor.expected("`when`, `let`, `apply` or `emit`");
    }
    let mut statements = vec![parser.statement()?];
    while !parser.cursor.is_done() {
        parser.expect_new_line()?;
        statements.push(parser.statement()?);
    }
    Ok(Arm { span, priority, lines, clauses, statements, either_count: parser.either_count })
}

pub(super) fn parse_case(
    items: &Items,
    mut cursor: Cursor<'_>,
    priority: i64,
    budget: &mut Budget,
) -> Result<Case> {
    cursor.expect("case")?;
    let mut parser = Parser { items, cursor, budget, depth: 0, either_count: 0 };
    let (pattern, clauses, mut yields) = (parser.term()?, parser.clauses()?, Vec::new());
    while parser.cursor.eat("yield") {
        let result = parser.term()?;
        parser.cursor.expect("=")?;
        yields.push([result, parser.term()?]);
    }
    if !parser.cursor.is_done() {
        let next = if yields.is_empty() { "`when`, `let`, `yield`" } else { "`yield`" };
        return parser.cursor.expected(&format!("{next} or `case`"));
    }
    Ok(Case { priority, pattern, clauses, yields, either_count: parser.either_count })
}

impl Parser<'_, '_> {
    fn expect_new_line(&self) -> Result<()> {
        if self.cursor.peek().starts_line {
            Ok(())
        } else {
            self.cursor.expected("`,` or a new line")
        }
    }

    fn clauses(&mut self) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            if self.cursor.eat("when") {
                clauses.extend(self.terms()?.into_iter().map(Clause::When));
            } else if self.cursor.eat("let") {
                let patterns = self.terms()?;
                self.cursor.expect("=")?;
                clauses.push(Clause::Let(patterns, self.term()?));
            } else {
                return Ok(clauses);
            }
        }
    }

    fn statement(&mut self) -> Result<Statement> {
        if self.cursor.eat("replace") {
            let old = self.term()?;
            self.cursor.expect(",")?;
            return Ok(Statement::Replace(old, self.term()?));
        } else if self.cursor.eat("erase") {
            return Ok(Statement::Erase(self.term()?));
        } else if self.cursor.eat("let") {
            let name = self.term()?;
            self.cursor.expect("=")?;
            return Ok(Statement::Assign(Some(name), self.term()?));
        }
        let prefix = self.prefix();
        let (mut defs, through_copies) = self.defs()?;
        let next = self.cursor.peek_at(1);
        let is_call = next.is("(") && !next.spaced || self.cursor.peek().is("(");
        if is_call && prefix == Prefix::None && defs.len() <= 1 {
            return Ok(Statement::Assign(defs.pop(), self.term()?));
        }
        Ok(Statement::Build(Line { prefix, defs, through_copies, ..self.instruction(false)? }))
    }

    fn line(&mut self) -> Result<Line> {
        let (defs, through_copies) = self.defs()?;
        Ok(Line { defs, through_copies, ..self.instruction(false)? })
    }

    /// What stands before `=` or `~=`, and whether it was the latter.
    fn defs(&mut self) -> Result<(Vec<Term>, bool)> {
        let is_result =
            |token: &Token| matches!(token.class, Class::Reg | Class::PhysReg) || token.is("_");
        let is_dead =
            |cursor: &Cursor<'_>| cursor.peek().is("dead") && is_result(cursor.peek_at(1));
        if !is_result(self.cursor.peek()) && !is_dead(&self.cursor) {
            return Ok((Vec::new(), false));
        }
        let mut defs = Vec::new();
        while defs.is_empty() || self.cursor.eat(",") {
            defs.push(match is_dead(&self.cursor) {
                true => {
                    Term { span: self.cursor.take().span, form: Form::Dead(self.term()?.into()) }
                }
                false => self.term()?,
            });
        }
        let through_copies = self.cursor.eat("~=");
        if !through_copies {
            self.cursor.expect("=")?;
        }
        Ok((defs, through_copies))
    }
}
