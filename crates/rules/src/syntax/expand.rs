//! Unrolling `for`: one rule becomes an arm for each combination of its loops' values.

use super::cursor::Cursor;
use super::lex::{Class, Token};
use super::statements::parse_arm;
use super::{Arm, Items, Name, Rule};
use crate::source::{Result, Span};

/// The tokens that one rule may expand to. The largest built-in rule needs a few percent of it.
const EXPANSION_LIMIT: usize = 5_000_000;
const NESTING_LIMIT: usize = 16;
const PASTED_NAME_LIMIT: usize = 1000;

/// What one rule may still expand to.
pub(super) struct Budget {
    tokens: usize,
    rule: Span,
}

impl Budget {
    /// The members of a family share one.
    pub(super) fn new(rule: Span, family_size: usize) -> Budget {
        Budget { tokens: EXPANSION_LIMIT / family_size, rule }
    }

    fn spend(&mut self, tokens: usize) -> Result<()> {
        self.tokens = self.tokens.saturating_sub(tokens);
        if self.tokens == 0 {
            return self.rule.fail(format!("this rule expands to over {EXPANSION_LIMIT} tokens"));
        }
        Ok(())
    }
}

/// Replaces each variable by its tokens, and `{VARIABLE}` within a token by their text.
/// The value `""` is no tokens at all.
pub(super) fn substitute(
    tokens: &[Token],
    values: &[(Name, &[Token])],
    budget: &mut Budget,
) -> Result<Vec<Token>> {
    let mut result = Vec::with_capacity(tokens.len());
    let mut pending_line = false;
    for token in tokens {
        let start = result.len();
        let is_variable = matches!(token.class, Class::Word | Class::Reg);
        match values.iter().find(|(name, _)| is_variable && *name == token.text) {
            Some((_, value)) => result.extend(
                value
                    .iter()
                    .filter(|each| !each.text.is_empty())
                    .map(|each| Token { starts_line: false, ..each.clone() }),
            ),
            None => result.push(paste(token, values)?),
        }
        budget.spend((result.len() - start).max(1))?;
        pending_line |= token.starts_line;
        if let Some(first) = result.get_mut(start) {
            (first.starts_line, first.spaced) = (std::mem::take(&mut pending_line), token.spaced);
        }
    }
    Ok(result)
}

fn paste(token: &Token, values: &[(Name, &[Token])]) -> Result<Token> {
    if token.class == Class::Symbol || !token.text.contains('{') {
        return Ok(token.clone());
    }
    let mut text = token.text.to_string();
    for (name, value) in values {
        let place = format!("{{{name}}}");
        let uses = text.matches(&place).count();
        if uses == 0 {
            continue;
        }
        let value: String = value.iter().map(|each| &*each.text).collect();
        if text.len() + uses * value.len() > PASTED_NAME_LIMIT {
            return token.span.fail(format!("this name grows to over {PASTED_NAME_LIMIT} bytes"));
        }
        text = text.replace(&place, &value);
    }
    Ok(Token { text: text.into(), ..token.clone() })
}

struct Expander<'a> {
    items: &'a Items,
    span: Span,
    budget: Budget,
    arms: Vec<Arm>,
}

/// The arms of `rule`, in the order written; each arm's loops are unrolled before the next arm.
pub(crate) fn expand_rule(items: &Items, rule: &Rule, span: Span) -> Result<Vec<Arm>> {
    let mut expander = Expander::new(items, rule, span);
    let mut body = Cursor::new(&rule.body, span);
    loop {
        let head = body.until(|token| token.is("apply") || token.is("emit"));
        let tail =
            body.until(|token| ["for", "priority", "match"].iter().any(|word| token.is(word)));
        expander.unroll(&[&rule.header, head, tail].concat(), 0, 0)?;
        if body.is_done() {
            return Ok(expander.arms);
        } else if tail.is_empty() {
            return body.expected("`apply`");
        }
    }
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
    Expander::new(items, rule, span).repeat(cursor, |_, tokens| {
        let at = tokens.iter().position(|token| token.class == Class::End);
        let Some(at) = at.filter(|&at| !tokens[at].text.contains('{')) else {
            return span.fail("a rule's name can use only the variables of its first `for`");
        };
        let (header, body) = (tokens[..at].to_vec(), tokens[at + 1..].to_vec());
        family.push((tokens[at].text.clone(), Rule { header, body, ..*rule }));
        Ok(())
    })?;
    let family_size = family.len();
    family.iter_mut().for_each(|(_, rule)| rule.family_size = family_size);
    Ok(family)
}

impl<'a> Expander<'a> {
    fn new(items: &'a Items, rule: &Rule, span: Span) -> Self {
        Expander { items, span, budget: Budget::new(span, rule.family_size), arms: Vec::new() }
    }

    fn spend(&mut self, tokens: usize, depth: usize) -> Result<()> {
        self.budget.spend(tokens + 1)?;
        if depth > NESTING_LIMIT {
            return self.span.fail(format!("loops or lists nest over {NESTING_LIMIT} deep"));
        }
        Ok(())
    }

    fn unroll(&mut self, tokens: &[Token], mut priority: i64, depth: usize) -> Result<()> {
        self.spend(0, depth)?;
        let mut cursor = Cursor::new(tokens, self.span);
        while cursor.eat("priority") {
            let sign = if cursor.eat("-") { -1 } else { 1 };
            let Ok(value) = cursor.peek().text.parse::<i16>() else {
                return cursor.expected("a number");
            };
            cursor.take();
            priority += sign * i64::from(value);
        }
        if !cursor.eat("for") {
            self.arms.push(parse_arm(self.items, cursor, priority, &mut self.budget)?);
            return Ok(());
        }
        self.repeat(cursor, |expander, tokens| expander.unroll(&tokens, priority, depth + 1))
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
            let tokens = substitute(cursor.rest(), &values, &mut self.budget)?;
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
