//! Unrolling `for`, and adding up each `priority` on the way.

use super::ast::Name;
use super::cursor::Cursor;
use super::expand::{Budget, substitute};
use super::items::{Items, Rule};
use super::lex::{Class, Token};
use crate::Span;
use crate::diagnostic::Result;

const NESTING_LIMIT: usize = 16;

pub(super) struct Unroller<'a> {
    pub items: &'a Items,
    /// The span of the rule or pattern.
    pub span: Span,
    pub budget: &'a mut Budget,
}

/// The rules that `rule a_{X} for X in ...` stands for: one for each row of its first loop.
pub(super) fn expand_family(
    items: &Items,
    (name, span): (Name, Span),
    rule: &Rule,
) -> Result<Vec<(Name, Rule)>> {
    // The name goes between header and body, to be pasted into with them.
    let divider = [Token { class: Class::End, text: name, span, starts_line: false, spaced: true }];
    let tokens = [&rule.header[..], &divider, &rule.body].concat();
    let mut cursor = Cursor::new(&tokens, span);
    cursor.expect("for")?;
    let mut family = Vec::new();
    Unroller { items, span, budget: &mut Budget::new(span, 1) }.repeat(cursor, |_, tokens| {
        let at = tokens.iter().position(|token| token.class == Class::End);
        let Some(at) = at.filter(|&at| items.is_semantics || !tokens[at].text.contains('{')) else {
            return span.fail("a rule's name can use only the variables of its first `for`");
        };
        let (header, body) = (tokens[..at].to_vec(), tokens[at + 1..].to_vec());
        let (name, member) = (tokens[at].text.clone(), Rule { header, body, ..*rule });
        // An instruction's name uses all its loops.
        match name.contains('{') {
            true => family.extend(expand_family(items, (name, span), &member)?),
            false => family.push((name, member)),
        }
        Ok(())
    })?;
    let family_size = family.len();
    family.iter_mut().for_each(|(_, rule)| rule.family_size = family_size);
    Ok(family)
}

/// A number that may be negative.
pub(super) fn signed_number(cursor: &mut Cursor<'_>, expected: &str) -> Result<i64> {
    let sign = if cursor.eat("-") { -1 } else { 1 };
    let Ok(value) = cursor.peek().text.parse::<i16>() else { return cursor.expected(expected) };
    cursor.take();
    Ok(sign * i64::from(value))
}

impl Unroller<'_> {
    /// Parses what follows the leading `for` and `priority` clauses, once for each combination of
    /// the loops' values. `parse` gets the sum of the priorities.
    pub fn unroll<T>(
        &mut self,
        tokens: &[Token],
        parse: fn(&Items, Cursor<'_>, i64, &mut Budget) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut parsed = Vec::new();
        self.unroll_from(tokens, 0, 0, &mut |unroller, cursor, priority| {
            parse(unroller.items, cursor, priority, unroller.budget).map(|item| parsed.push(item))
        })?;
        Ok(parsed)
    }

    fn unroll_from(
        &mut self,
        tokens: &[Token],
        mut priority: i64,
        depth: usize,
        visit: &mut impl FnMut(&mut Self, Cursor<'_>, i64) -> Result<()>,
    ) -> Result<()> {
        self.spend(0, depth)?;
        let mut cursor = Cursor::new(tokens, self.span);
        while cursor.eat("priority") {
            priority += self.priority(&mut cursor)?;
        }
        if !cursor.eat("for") {
            return visit(self, cursor, priority);
        }
        self.repeat(cursor, |inner, tokens| inner.unroll_from(&tokens, priority, depth + 1, visit))
    }

    fn priority(&self, cursor: &mut Cursor<'_>) -> Result<i64> {
        if !cursor.peek().is_name() {
            return signed_number(cursor, "a tier or a number");
        }
        let ((name, span), tiers) = (cursor.name()?, &self.items.tiers);
        let unknown = || span.unknown("tier", &name, tiers.keys().map(|name| &**name));
        tiers.get(&name, span).map(|&(_, value)| value).ok_or_else(unknown)
    }

    fn spend(&mut self, tokens: usize, depth: usize) -> Result<()> {
        self.budget.spend(tokens + 1)?;
        if depth > NESTING_LIMIT {
            return self.span.fail(format!("loops or lists nest over {NESTING_LIMIT} deep"));
        }
        Ok(())
    }

    /// Reads a loop's variables and values, and visits what follows them once for each row.
    fn repeat(
        &mut self,
        mut cursor: Cursor<'_>,
        mut visit: impl FnMut(&mut Self, Vec<Token>) -> Result<()>,
    ) -> Result<()> {
        let is_tuple = cursor.peek().is("(");
        let names =
            if is_tuple { cursor.list(["(", ")"], Cursor::name)? } else { vec![cursor.name()?] };
        cursor.expect("in")?;
        for row in self.rows(&mut cursor, 0)? {
            let mut fields = Cursor::new(&row, self.span);
            let values = if is_tuple { fields.raw_list(["(", ")"])? } else { vec![&row[..]] };
            if values.len() != names.len() {
                return row[0].span.fail(format!("expected {} values", names.len()));
            }
            let values: Vec<_> = names.iter().map(|(name, _)| name.clone()).zip(values).collect();
            let tokens = substitute(cursor.rest(), &values, self.budget)?;
            visit(self, tokens)?;
        }
        Ok(())
    }

    /// The values of a named list or a bracketed one, in which `..NAME` brings in another.
    fn rows(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Result<Vec<Vec<Token>>> {
        self.spend(0, depth)?;
        if cursor.peek().is_name() {
            let (name, span) = cursor.name()?;
            let lists = &self.items.lists;
            let known = lists.keys().map(|name| &**name);
            let (_, tokens) =
                lists.get(&name, span).ok_or_else(|| span.unknown("list", &name, known))?;
            return self.rows(&mut Cursor::new(tokens, span), depth + 1);
        }
        let mut rows = Vec::new();
        for row in cursor.raw_list(["[", "]"])? {
            self.spend(row.len(), depth)?;
            match row {
                [first, rest @ ..] if first.is("..") => {
                    rows.extend(self.rows(&mut Cursor::new(rest, first.span), depth + 1)?);
                }
                _ => rows.push(row.to_vec()),
            }
        }
        Ok(rows)
    }
}
