//! YAML, as llc reads it: anchors and tags mean nothing, and aliases are refused.
//!
//! No tree is built. The caller asks for the shape that it expects next, and scalars borrow from
//! the source unless they hold an escape or a line break.

mod block_scalar;
mod documents;
mod scalar;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::error::{Result, SyntaxError, fail};
pub(crate) use documents::{Extent, documents};
pub(crate) use scalar::{NAMED_ESCAPES, Scalar};

/// No field of a function nests half as deep.
const MAX_DEPTH: usize = 16;

/// Whether `byte` separates an indicator from what follows. The text's end is 0.
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | 0)
}

/// Passes over the anchor and tag that stand next on this line, and tells whether there were any.
#[inline]
fn skip_properties(cursor: &mut Cursor<'_>) -> bool {
    let start = cursor.offset();
    while matches!(cursor.peek(), b'&' | b'!') {
        let is_verbatim = cursor.starts_with("!<");
        cursor.skip_while(|byte| !is_blank(byte) && (is_verbatim || !b",[]{}".contains(&byte)));
        cursor.skip_spaces();
    }
    cursor.offset() != start
}

#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub name: &'a str,
    pub offset: usize,
}

impl Key<'_> {
    pub fn unknown<T>(self) -> Result<T> {
        fail(self.offset, format!("unknown key '{}'", self.name)).map_err(SyntaxError::unknown_name)
    }
}

#[derive(Clone)]
pub(crate) struct Yaml<'a> {
    cursor: Cursor<'a>,
    line_start: usize,
    /// The least column of a value that belongs to the current key or item.
    indent: usize,
    in_flow: bool,
    /// See [`Extent::last_outdented`].
    last_outdented: usize,
}

impl<'a> Yaml<'a> {
    /// `text` is that of the document alone.
    pub fn new(text: &'a str, document: &Extent) -> Self {
        let Extent { range, last_outdented } = document.clone();
        let (line_start, cursor) = (range.start, Cursor::new(text, range.start));
        Self { cursor, line_start, indent: 0, in_flow: false, last_outdented }
    }

    /// Where the next value starts.
    pub fn offset(&mut self) -> usize {
        self.skip_blanks();
        self.cursor.offset()
    }

    fn column(&self) -> usize {
        self.cursor.offset() - self.line_start
    }

    #[inline]
    fn skip_blanks(&mut self) {
        match self.cursor.rest() {
            [next, ..] if *next > b'#' => {}
            [b' ', next, ..] if *next > b'#' => self.cursor.advance(1),
            [b'\n', rest @ ..]
                if let [b'a'..=b'z', ..] = rest.strip_prefix(b"  ").unwrap_or(rest) =>
            {
                self.line_start = self.cursor.offset() + 1;
                self.cursor.skip_to(rest.strip_prefix(b"  ").unwrap_or(rest));
            }
            _ => self.skip_many_blanks(),
        }
    }

    #[inline(never)]
    fn skip_many_blanks(&mut self) {
        loop {
            self.cursor.skip_spaces();
            match self.cursor.peek() {
                b'#' => self.cursor.skip_line(),
                b'\n' => {
                    self.cursor.advance(1);
                    self.line_start = self.cursor.offset();
                }
                _ => return,
            }
        }
    }

    /// Moves to the next value, and tells whether there is one before the next key or item.
    #[inline]
    fn has_value(&mut self) -> bool {
        self.skip_blanks();
        !self.cursor.at_end() && (self.in_flow || self.column() >= self.indent)
    }

    /// As [`Self::has_value`], but moves past the value's anchor and tag too.
    #[inline]
    fn has_content(&mut self) -> bool {
        while self.has_value() {
            if !skip_properties(&mut self.cursor) {
                return true;
            }
        }
        false
    }

    /// As [`Self::has_content`], but stops before the anchor or tag of a mapping's first key.
    #[inline]
    fn has_collection(&mut self) -> bool {
        while self.has_value() {
            let mut ahead = self.cursor;
            if !skip_properties(&mut ahead) || !b"{[#\n\0".contains(&ahead.peek()) {
                return true;
            }
            self.cursor = ahead;
        }
        false
    }

    fn at_indicator(&self, indicator: u8) -> bool {
        self.cursor.peek() == indicator && is_blank(self.cursor.peek_at(1))
    }

    fn at_item(&self) -> bool {
        // A sequence may stand at the column of its key.
        self.at_indicator(b'-') && !self.in_flow && self.column() + 1 >= self.indent
    }

    fn at_key(&self) -> bool {
        let mut ahead = self.clone();
        ahead.key().is_ok() && is_blank(ahead.cursor.peek())
    }

    /// Passes over a value of any shape.
    pub fn skip_value(&mut self) -> Result<()> {
        if self.take_indented_value().is_some() { Ok(()) } else { self.skip_node(0) }
    }

    fn skip_node(&mut self, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return self.cursor.fail(format!("values nest deeper than {MAX_DEPTH} levels"));
        }
        let has_value = self.has_collection();
        let is_list = self.cursor.peek() == b'[' || self.at_indicator(b'-');
        if self.at_item() || has_value && is_list {
            self.sequence(|yaml| yaml.skip_node(depth + 1))
        } else if !has_value {
            Ok(())
        } else if self.cursor.peek() == b'{' || self.at_key() {
            self.entries(|yaml| yaml.key().and_then(|_| yaml.skip_node(depth + 1)))
        } else {
            self.code().map(drop)
        }
    }

    /// After a top-level key that ends its line, takes the indented lines up to the next key.
    /// Whoever reads the value later must call [`Self::end_of_value`].
    pub fn take_indented_value(&mut self) -> Option<&'a str> {
        let (start, mut ahead) = (self.cursor.offset(), self.cursor);
        while !self.in_flow && self.indent == 1 && ahead.eat_prefix("\n  ") {
            ahead.skip_line();
        }
        let reached_key = ahead.offset() != start
            && ahead.peek() == b'\n'
            && ahead.peek_at(1).is_ascii_lowercase();
        reached_key.then(|| {
            self.cursor = ahead;
            ahead.since(start)
        })
    }

    /// Checks that the value just read is all that its key or item has.
    #[inline]
    pub fn end_of_value(&mut self) -> Result<()> {
        if !self.in_flow && self.has_value() {
            return self.cursor.fail("unexpected text after a value; check the indentation");
        }
        Ok(())
    }

    /// The value of one key of a mapping, read without looking at the keys after it.
    pub fn find_scalar(mut self, name: &str) -> Result<Scalar<'a>> {
        self.has_collection();
        let start = self.offset();
        self.indent = self.column() + 1;
        self.in_flow = self.cursor.eat(b'{');
        loop {
            self.skip_blanks();
            if self.cursor.at_end() || self.cursor.peek() == b'}' {
                return fail(start, format!("missing required key '{name}'"));
            }
            if self.key()? == name {
                return self.scalar();
            }
            self.skip_value()?;
            self.skip_blanks();
            self.cursor.eat(b',');
        }
    }

    /// Checks that nothing follows the document's value.
    pub fn finish(&mut self) -> Result<()> {
        self.skip_blanks();
        if self.cursor.at_end() { Ok(()) } else { self.cursor.fail("unexpected text in the YAML") }
    }

    #[inline(always)]
    fn key(&mut self) -> Result<Cow<'a, str>> {
        let start = self.cursor.rest();
        let name = self.cursor.word();
        if name.is_empty() || !self.cursor.eat(b':') {
            self.cursor.skip_to(start);
            return self.unusual_key();
        }
        Ok(name.into())
    }

    #[inline(never)]
    fn unusual_key(&mut self) -> Result<Cow<'a, str>> {
        let offset = self.cursor.offset();
        skip_properties(&mut self.cursor);
        let name = match self.cursor.peek() {
            b'\'' | b'"' => self.quoted()?,
            b'?' if self.at_indicator(b'?') => {
                self.cursor.advance(1);
                let name = self.scalar()?.text;
                self.skip_blanks();
                name
            }
            _ => self.cursor.word().into(),
        };
        self.cursor.skip_spaces();
        if name.is_empty() || !self.cursor.eat(b':') {
            return fail(offset, "expected a key followed by ':'");
        }
        Ok(name)
    }

    /// Calls `entry` for each key, which must read that key's value or refuse the key.
    #[inline]
    pub fn mapping(
        &mut self,
        mut entry: impl FnMut(&mut Self, Key<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut seen = SmallVec::<[Cow<'a, str>; 32]>::new();
        // By length, a bit for the last letter of each key: few keys need comparing.
        let mut endings = [0u32; 16];
        self.entries(|yaml| {
            let (offset, name) = (yaml.cursor.offset(), yaml.key()?);
            let ending = 1 << (name.bytes().last().unwrap_or(0) % 32);
            let known = &mut endings[name.len() % 16];
            if std::mem::replace(known, *known | ending) & ending != 0 && seen.contains(&name) {
                return fail(offset, format!("duplicated mapping key '{name}'"));
            }
            entry(yaml, Key { name: &name, offset })?;
            seen.push(name);
            Ok(())
        })
    }

    #[inline]
    fn entries(&mut self, mut entry: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if !self.has_collection() {
            Ok(())
        } else if self.cursor.eat(b'{') {
            self.flow(b'}', entry)
        } else if self.cursor.peek() == b'*' {
            self.refuse_alias()
        } else if !self.in_flow {
            self.block(|_| true, entry)
        } else if self.at_key() {
            // A mapping of one key needs no braces, as in `[ reg: '$x0' ]`.
            entry(self)
        } else {
            self.cursor.fail("expected a mapping")
        }
    }

    fn refuse_alias<T>(&self) -> Result<T> {
        self.cursor.fail("a YAML alias is not supported, nor is it by llc: write the value out")
    }

    /// Calls `item` for each element, which must read it.
    #[inline]
    pub fn sequence(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let has_value = self.has_content();
        if self.at_item() {
            self.block(Self::at_item, |yaml| {
                yaml.cursor.advance(1);
                item(yaml)
            })
        } else if !has_value {
            Ok(())
        } else if self.cursor.eat(b'[') {
            self.flow(b']', item)
        } else if self.in_flow && self.cursor.starts_with("- ") {
            // Not YAML, but llc writes and reads such lists inside braces.
            while self.has_value() && self.cursor.eat_prefix("- ") {
                item(self)?;
            }
            Ok(())
        } else {
            let start = self.cursor.offset();
            let is_null = |text: &str| matches!(text, "" | "~" | "null" | "Null" | "NULL");
            if self.cursor.peek() != b'{' && is_null(&self.scalar()?.text) {
                return Ok(());
            }
            fail(start, "expected a sequence")
        }
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.sequence(|yaml| item(yaml).map(|value| items.push(value)))?;
        Ok(items)
    }

    /// A fast path for top-level lists: at the end of an item, lets `read` take the next ones without
    /// the YAML machinery, until it declines. It gives the text after an item, on the same line.
    #[inline]
    pub fn attempt_items(&mut self, mut read: impl FnMut(&'a [u8]) -> Option<&'a [u8]>) {
        const DASH_COLUMN: usize = 2;
        if self.indent != DASH_COLUMN + 1 || self.in_flow {
            return;
        }
        let (mut text, mut last_item) = (self.cursor.rest(), None);
        while let Some(rest) = text.strip_prefix(b"\n  - ").and_then(&mut read) {
            last_item = Some(std::mem::replace(&mut text, rest));
        }
        if let Some(item) = last_item {
            self.cursor.skip_to(item);
            self.line_start = self.cursor.offset() + 1;
            self.cursor.skip_to(text);
        }
    }

    fn block(
        &mut self,
        continues: impl Fn(&Self) -> bool,
        mut entry: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let column = self.column();
        let outer = std::mem::replace(&mut self.indent, column + 1);
        loop {
            entry(self)?;
            self.end_of_value()?;
            if self.cursor.at_end() || self.column() < column || !continues(self) {
                self.indent = outer;
                return Ok(());
            }
        }
    }

    fn flow(&mut self, close: u8, mut entry: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let outer = std::mem::replace(&mut self.in_flow, true);
        loop {
            self.skip_blanks();
            if self.cursor.eat(close) {
                self.in_flow = outer;
                return Ok(());
            }
            if self.cursor.peek() != b',' {
                entry(self)?;
            }
            self.skip_blanks();
            if !self.cursor.eat(b',') && self.cursor.peek() != close {
                return self.cursor.fail(format!("expected ',' or '{}'", char::from(close)));
            }
        }
    }
}
