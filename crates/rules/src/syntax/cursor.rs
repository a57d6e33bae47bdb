//! A place in a list of tokens.

use super::ast::Name;
use super::lex::{Class, Token};
use crate::diagnostic::Result;
use crate::{Span, tablegen};

pub struct Cursor<'a> {
    rest: &'a [Token],
    /// What [`Cursor::peek`] gives past the last token.
    end: Token,
    /// The span of the token taken last.
    pub previous: Span,
}

impl<'a> Cursor<'a> {
    /// `context` is blamed if there are no tokens at all.
    pub fn new(tokens: &'a [Token], context: Span) -> Cursor<'a> {
        let span = tokens.last().map_or(context, |last| last.span);
        let end =
            Token { class: Class::End, text: "".into(), span, starts_line: true, spaced: true };
        Cursor { rest: tokens, end, previous: context }
    }

    pub fn rest(&self) -> &'a [Token] {
        self.rest
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn peek(&self) -> &Token {
        self.peek_at(0)
    }

    pub fn peek_at(&self, distance: usize) -> &Token {
        self.rest.get(distance).unwrap_or(&self.end)
    }

    pub fn take(&mut self) -> Token {
        let token = self.peek().clone();
        self.skip(1);
        token
    }

    fn skip(&mut self, count: usize) -> &'a [Token] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.previous = taken.last().map_or(self.previous, |last| last.span);
        self.rest = rest;
        taken
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.skip(found.into());
        found
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let Token { class, text, span, .. } = self.peek();
        let message = match class {
            Class::End => format!("expected {what} after this"),
            Class::Stray => format!("unexpected character '{}'", text.escape_debug()),
            _ => format!("expected {what}, found `{text}`"),
        };
        Err(span.mistake(message).hint(tablegen::syntax_hint(text, &self.peek_at(1).text)))
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn name(&mut self) -> Result<(Name, Span)> {
        if !self.peek().is_name() {
            return self.expected("a name");
        }
        let token = self.take();
        Ok((token.text, token.span))
    }

    /// The tokens up to the first one outside brackets that `stop` accepts or that closes one.
    pub fn until(&mut self, stop: impl Fn(&Token) -> bool) -> &'a [Token] {
        let mut depth = 0;
        let length = self.rest.iter().position(|token| {
            let stops = depth == 0 && stop(token);
            match &*token.text {
                "(" | "[" | "{" if token.class == Class::Symbol => depth += 1,
                ")" | "]" | "}" if token.class == Class::Symbol => depth -= 1,
                _ => {}
            }
            stops || depth < 0
        });
        self.skip(length.unwrap_or(self.rest.len()))
    }

    pub fn take_rest(&mut self) -> &'a [Token] {
        self.skip(self.rest.len())
    }

    /// `open item, item close`, where a comma may end the list.
    pub fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.peek().is(close) && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    /// A bracketed list whose items stay tokens.
    pub fn raw_list(&mut self, brackets: [&str; 2]) -> Result<Vec<&'a [Token]>> {
        self.list(brackets, |cursor| match cursor.until(|token| token.is(",")) {
            [] => cursor.expected("an item"),
            tokens => Ok(tokens),
        })
    }
}
