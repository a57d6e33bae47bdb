//! Reading the top level of a file.

use super::ast::Name;
use super::cursor::Cursor;
use super::items::{
    Body, Definition, Group, Items, NamedPattern, Rule, RuleKind, declare, reject_taken,
};
use super::lex::{Class, Token, lex};
use super::loops::{expand_family, signed_number};
use crate::diagnostic::{Findings, Result};
use crate::{Source, Span};

const RULE_KEYWORDS: &[&str] =
    &["rule", "lower", "select", "pattern", "define", "list", "tier", "group", "pass", "extern"];
const SEMANTICS_KEYWORDS: &[&str] = &["instruction", "list", "define"];
const EXPORTABLE: &[&str] = &["pattern", "define", "list", "tier"];

impl Items {
    fn keywords(&self) -> &'static [&'static str] {
        if self.is_semantics { SEMANTICS_KEYWORDS } else { RULE_KEYWORDS }
    }

    /// Reads each item on its own, so that a mistake in one does not hide those in the next.
    pub fn read(&mut self, index: usize, source: &Source, findings: &mut Findings) {
        let file = Span { source: index, layer: source.layer, ..Span::default() };
        let tokens = lex(file, &source.text);
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let next = (1..rest.len()).find(|&start| self.starts_item(&rest[start..]));
            let (own, later) = rest.split_at(next.unwrap_or(rest.len()));
            let cursor = &mut Cursor::new(own, file);
            while !cursor.is_done() && findings.keep(self.item(cursor)).is_some() {}
            rest = later;
        }
    }

    /// Whether the tokens start a line with a keyword and a name. TableGen's `def` counts, so that
    /// it is reported and not taken for the end of a `define`.
    fn starts_item(&self, tokens: &[Token]) -> bool {
        let is_any = |token: &Token, words: &[&str]| words.iter().any(|word| token.is(word));
        match tokens {
            [first, second, ..] if first.starts_line && first.is("pub") => {
                is_any(second, self.keywords())
            }
            [first, second, ..] if first.starts_line && second.is_name() => {
                (is_any(first, self.keywords()) || first.is("def"))
                    && !is_any(second, &["in", "then", "else"])
            }
            _ => false,
        }
    }

    fn item(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let is_public = cursor.eat("pub");
        let keywords = if is_public { EXPORTABLE } else { self.keywords() };
        if !keywords.iter().any(|keyword| cursor.peek().is(keyword)) {
            return cursor.expected(&format!("one of `{}`", keywords.join("`, `")));
        }
        let keyword = cursor.take();
        let name = cursor.name()?;
        let (mut parameters, mut results) = (Vec::new(), Vec::new());
        if keyword.is("pattern") || keyword.is("define") {
            self.reject_callable(&name.0, name.1)?;
            parameters =
                names(cursor, if keyword.is("pattern") { ["[", "]"] } else { ["(", ")"] })?;
            results = if keyword.is("pattern") { names(cursor, ["(", ")"])? } else { results };
            let end = cursor.rest().last().map_or(name.1.end, |last| last.span.end);
            let (span, is_definition) = (Span { end, ..name.1 }, keyword.is("define"));
            self.bodies.push(Body { span, name: name.0.clone(), is_definition, is_public });
        }
        if is_public {
            self.exports.push((name.0.clone(), keyword.span.to(cursor.previous)));
        }
        if ["define", "list", "tier", "group", "pass"].iter().any(|word| keyword.is(word)) {
            cursor.expect("=")?;
        }
        match &*keyword.text {
            "rule" | "instruction" => self.rule(cursor, name, RuleKind::Combine),
            "lower" => self.rule(cursor, name, RuleKind::Lowering),
            "select" => self.rule(cursor, name, RuleKind::Selection),
            "pattern" => {
                let body = braced(cursor)?;
                self.patterns.declare(name, NamedPattern { parameters, results, body })
            }
            "define" => {
                let body = cursor.take_rest().to_vec();
                self.definitions.declare(name, Definition { parameters, body })
            }
            "list" => self.lists.declare(name, cursor.take_rest().to_vec()),
            "tier" => self.tiers.declare(name, signed_number(cursor, "a number")?),
            "group" => {
                reject_taken(&self.rules, &name.0, name.1)?;
                declare(&mut self.groups, name, group(cursor)?)
            }
            "pass" => declare(&mut self.passes, name, group(cursor)?),
            _ => self.extern_block(cursor, &name.0),
        }
    }

    fn rule(&mut self, cursor: &mut Cursor<'_>, name: (Name, Span), kind: RuleKind) -> Result<()> {
        let header = cursor.until(|token| token.is("{")).to_vec();
        let body = braced(cursor)?;
        let (rule, span) = (Rule { kind, header, body, family_size: 1 }, name.1);
        if self.is_semantics {
            self.instructions.push((name, rule));
            return Ok(());
        }
        let family = match name.0.contains('{') {
            true => expand_family(self, name, &rule)?,
            false => vec![(name.0, rule)],
        };
        family.into_iter().try_for_each(|(name, rule)| {
            reject_taken(&self.groups, &name, span)?;
            declare(&mut self.rules, (name, span), rule)
        })
    }
}

fn braced(cursor: &mut Cursor<'_>) -> Result<Vec<Token>> {
    cursor.expect("{")?;
    let body = cursor.until(|_| false);
    // An unclosed bracket has consumed the item's closing brace.
    if cursor.is_done()
        && let [body @ .., last] = body
        && last.is("}")
        && let Some(open) = unclosed_bracket(body)
    {
        return open.span.fail(format!("this `{}` is never closed", open.text));
    }
    cursor.expect("}").map(|()| body.to_vec())
}

/// The innermost opening bracket that lacks its partner.
fn unclosed_bracket(tokens: &[Token]) -> Option<&Token> {
    let mut open = Vec::new();
    for token in tokens {
        if token.is("(") || token.is("[") || token.is("{") {
            open.push(token);
        } else if token.is(")") || token.is("]") || token.is("}") {
            open.pop();
        }
    }
    open.pop()
}

/// A bracketed list of names, if one follows.
fn names(cursor: &mut Cursor<'_>, brackets: [&str; 2]) -> Result<Vec<Name>> {
    if !cursor.peek().is(brackets[0]) {
        return Ok(Vec::new());
    }
    cursor.list(brackets, |cursor| match cursor.peek().class {
        Class::Reg => Ok(cursor.take().text),
        _ => Ok(cursor.name()?.0),
    })
}

fn group(cursor: &mut Cursor<'_>) -> Result<Group> {
    let members = cursor.list(["[", "]"], Cursor::name)?;
    let always =
        if cursor.eat("always") { cursor.list(["[", "]"], Cursor::name)? } else { Vec::new() };
    Ok(Group { members, always })
}
