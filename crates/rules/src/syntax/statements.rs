//! The clauses of an arm, and the instructions in them.

use rllc_mir::InstFlags;

use super::cursor::Cursor;
use super::expand::Budget;
use super::lex::{Class, Token};
use super::terms::Parser;
use super::{Arm, Clause, Form, Items, Line, Prefix, Statement, Term};
use crate::source::Result;

/// Each `{a, b}` doubles an arm.
const EITHER_LIMIT: u32 = 8;

fn ends_match(token: &Token) -> bool {
    token.class == Class::End || ["when", "let", "apply", "emit"].iter().any(|word| token.is(word))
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
    let mut clauses = Vec::new();
    while !parser.cursor.eat("apply") && !parser.cursor.eat("emit") {
        if parser.cursor.eat("when") {
            clauses.extend(parser.terms()?.into_iter().map(Clause::When));
        } else if parser.cursor.eat("let") {
            let patterns = parser.terms()?;
            parser.cursor.expect("=")?;
            clauses.push(Clause::Let(patterns, parser.term()?));
        } else {
            return parser.cursor.expected("`when`, `let`, `apply` or `emit`");
        }
    }
    let mut statements = vec![parser.statement()?];
    while !parser.cursor.is_done() {
        parser.expect_new_line()?;
        statements.push(parser.statement()?);
    }
    if parser.either_count > EITHER_LIMIT {
        return span.fail(format!("more than {EITHER_LIMIT} operand pairs in either order"));
    }
    Ok(Arm { span, priority, lines, clauses, statements, either_count: parser.either_count })
}

impl Parser<'_, '_> {
    fn expect_new_line(&self) -> Result<()> {
        if self.cursor.peek().starts_line {
            Ok(())
        } else {
            self.cursor.expected("`,` or a new line")
        }
    }

    pub(super) fn terms(&mut self) -> Result<Vec<Term>> {
        let mut terms = vec![self.term()?];
        while self.cursor.eat(",") {
            terms.push(self.term()?);
        }
        Ok(terms)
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

    pub(super) fn prefix(&mut self) -> Prefix {
        if self.cursor.eat("raw") {
            Prefix::Raw
        } else if self.cursor.eat("update") {
            Prefix::Update
        } else {
            Prefix::None
        }
    }

    /// What stands before `=` or `~=`, and whether it was the latter.
    fn defs(&mut self) -> Result<(Vec<Term>, bool)> {
        let first = self.cursor.peek();
        if !matches!(first.class, Class::Reg | Class::PhysReg) && !first.is("_") {
            return Ok((Vec::new(), false));
        }
        let defs = self.terms()?;
        let through_copies = self.cursor.eat("~=");
        if !through_copies {
            self.cursor.expect("=")?;
        }
        Ok((defs, through_copies))
    }

    /// Flags, opcode and operands. Outside parentheses, the first operand is on the same line.
    pub(super) fn instruction(&mut self, nested: bool) -> Result<Line> {
        let mut flags = InstFlags::empty();
        while let Some(flag) = InstFlags::from_keyword(&self.cursor.peek().text) {
            flags |= flag;
            self.cursor.take();
        }
        let Ok((name, span)) = self.cursor.name() else { return self.cursor.expected("an opcode") };
        let (mut operands, mut either, mut open) = (Vec::new(), Vec::new(), false);
        let next = self.cursor.peek();
        let mut more =
            !(next.is(")") || next.is("with") || ends_match(next) || next.starts_line && !nested);
        while more && !open {
            if self.cursor.eat("..") {
                open = true;
            } else if self.cursor.eat("{") {
                either.push((operands.len(), self.either_count));
                self.either_count += 1;
                operands.push(self.term()?);
                self.cursor.expect(",")?;
                operands.push(self.term()?);
                self.cursor.expect("}")?;
            } else {
                operands.push(self.term()?);
            }
            more = !open && self.cursor.eat(",");
        }
        let with = if self.cursor.eat("with") { Some(self.term()?) } else { None };
        let opcode = Term { form: Form::Name(name), span };
        let (prefix, defs) = (Prefix::None, Vec::new());
        Ok(Line {
            prefix,
            defs,
            through_copies: false,
            flags,
            opcode,
            operands,
            either,
            open,
            with,
        })
    }
}
