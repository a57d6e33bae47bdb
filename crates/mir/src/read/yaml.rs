//! The YAML that MIR files use: block and flow collections, plain, quoted and literal scalars.
//!
//! No tree is built. The caller asks for the shape that it expects next, so nesting is bounded
//! by the caller's schema, and scalars borrow from the source unless they hold an escape.

use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;

use super::cursor::Cursor;
use super::error::{Result, fail};

/// How many bytes are tested at once.
const CHUNK: usize = 128;

/// The extent of each non-empty document, without its `---` and `...` markers.
pub(crate) fn documents(source: &str) -> Vec<Range<usize>> {
    let bytes = source.as_bytes();
    let is_marker = |&at: &usize| match &bytes[at..] {
        [b'-', b'-', b'-', rest @ ..] | [b'.', b'.', b'.', rest @ ..] => {
            (at == 0 || bytes[at - 1] == b'\n') && rest.first().is_none_or(u8::is_ascii_whitespace)
        }
        _ => false,
    };
    let markers = places_for_markers(bytes).flatten().filter(is_marker).chain([bytes.len()]);
    let mut start = 0;
    let ranges = markers.map(|end| std::mem::replace(&mut start, end + 3)..end);
    ranges
        .filter(|range| {
            let mut yaml = Yaml::new(source, range.clone());
            yaml.skip_blanks();
            !yaml.cursor.at_end()
        })
        .collect()
}

/// The chunks of `text` in which a line may start with `-` or `.`.
fn places_for_markers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let has_one = |window: &[u8; CHUNK + 1]| {
        // Without branches, so that it compiles to vector instructions.
        (0..CHUNK).fold(false, |any, at| {
            any | ((window[at] == b'\n') & matches!(window[at + 1], b'-' | b'.'))
        })
    };
    (0..text.len())
        .step_by(CHUNK)
        .filter(move |&start| start == 0 || text[start - 1..].first_chunk().is_none_or(has_one))
        .map(|start| start..text.len().min(start + CHUNK))
}

/// The length of some leading lines of `text` that all start with two spaces, found in bulk.
fn indented_lines(text: &[u8]) -> usize {
    let is_indented = |window: &[u8; CHUNK + 2]| {
        // Without branches, so that it compiles to vector instructions.
        (0..CHUNK).fold(true, |all, at| {
            all & ((window[at] != b'\n') | (window[at + 1] == b' ') & (window[at + 2] == b' '))
        })
    };
    let mut end = 0;
    while text.starts_with(b"  ") && text[end..].first_chunk().is_some_and(is_indented) {
        end += CHUNK;
    }
    memchr::memrchr(b'\n', &text[..end]).map_or(0, |newline| newline + 1)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scalar<'a> {
    pub text: Cow<'a, str>,
    /// Where the text starts in the file, after any quote.
    pub offset: usize,
}

impl Scalar<'_> {
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.text, self.offset)
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        fail(self.offset, message)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub name: &'a str,
    pub offset: usize,
}

impl Key<'_> {
    pub fn unknown<T>(self) -> Result<T> {
        fail(self.offset, format!("unknown key '{}'", self.name))
    }
}

#[derive(Clone)]
pub(crate) struct Yaml<'a> {
    cursor: Cursor<'a>,
    line_start: usize,
    /// The least column of a value that belongs to the current key or item.
    indent: usize,
    in_flow: bool,
}

impl<'a> Yaml<'a> {
    pub fn new(source: &'a str, document: Range<usize>) -> Self {
        let cursor = Cursor::new(&source[document.clone()], document.start);
        Self { cursor, line_start: document.start, indent: 0, in_flow: false }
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

    fn at_item(&self) -> bool {
        // A sequence may stand at the column of its key.
        self.cursor.peek() == b'-'
            && matches!(self.cursor.peek_at(1), b' ' | b'\t' | b'\n' | 0)
            && !self.in_flow
            && self.column() + 1 >= self.indent
    }

    pub fn at_literal(&mut self) -> bool {
        self.has_value() && self.cursor.peek() == b'|'
    }

    /// Passes over a value of any shape, checking little.
    pub fn skip_value(&mut self) -> Result<()> {
        self.skip_indented_value();
        let mut depth = 0usize;
        while self.has_value() || self.at_item() || depth > 0 && !self.cursor.at_end() {
            match self.cursor.peek() {
                b',' | b']' | b'}' if depth == 0 && self.in_flow => break,
                quote @ (b'\'' | b'"') => _ = self.quoted(quote)?,
                b'|' if depth == 0 => _ = self.literal()?,
                byte => {
                    depth += usize::from(matches!(byte, b'[' | b'{'));
                    depth = depth.saturating_sub(usize::from(matches!(byte, b']' | b'}')));
                    self.cursor.advance(1);
                    self.cursor.word();
                }
            }
        }
        Ok(())
    }

    /// After a top-level key that ends its line, passes over indented lines up to the next key.
    fn skip_indented_value(&mut self) {
        let mut ahead = self.cursor;
        while !self.in_flow && self.indent == 1 && ahead.eat_prefix("\n  ") {
            ahead.skip_line();
        }
        if ahead.peek() == b'\n' && ahead.peek_at(1).is_ascii_lowercase() {
            self.cursor = ahead;
        }
    }

    /// The value of one key of a mapping, read without looking at the keys after it.
    pub fn find_scalar(mut self, name: &str) -> Result<Scalar<'a>> {
        let start = self.offset();
        self.indent = self.column() + 1;
        self.in_flow = self.cursor.eat(b'{');
        loop {
            self.skip_blanks();
            if self.cursor.at_end() || self.cursor.peek() == b'}' {
                return fail(start, format!("missing required key '{name}'"));
            }
            if self.key()?.name == name {
                return self.scalar();
            }
            self.skip_value()?;
            self.cursor.eat(b',');
        }
    }

    /// Checks that nothing follows the document's value.
    pub fn finish(&mut self) -> Result<()> {
        self.skip_blanks();
        if self.cursor.at_end() { Ok(()) } else { self.cursor.fail("unexpected text in the YAML") }
    }

    #[inline]
    fn key(&mut self) -> Result<Key<'a>> {
        let offset = self.cursor.offset();
        let name = match self.cursor.peek() {
            b'\'' => self.cursor.delimited("'")?,
            b'"' => self.cursor.delimited("\"")?,
            _ => self.cursor.word(),
        };
        self.cursor.skip_spaces();
        if name.is_empty() || !self.cursor.eat(b':') {
            return fail(offset, "expected a key followed by ':'");
        }
        Ok(Key { name, offset })
    }

    /// Calls `entry` for each key, which must read that key's value.
    #[inline]
    pub fn mapping(
        &mut self,
        mut entry: impl FnMut(&mut Self, Key<'a>) -> Result<()>,
    ) -> Result<()> {
        if !self.has_value() {
            return Ok(());
        }
        let mut keyed = |yaml: &mut Self| yaml.key().and_then(|key| entry(yaml, key));
        if self.cursor.eat(b'{') {
            return self.flow(b'}', keyed);
        }
        if self.in_flow {
            return self.cursor.fail("expected a mapping");
        }
        self.block(|_| true, &mut keyed)
    }

    /// Calls `item` for each element, which must read it.
    #[inline]
    pub fn sequence(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let has_value = self.has_value();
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
        } else if ["null", "''", "~"].iter().any(|null| self.cursor.eat_word(null)) {
            Ok(())
        } else {
            self.cursor.fail("expected a sequence")
        }
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.sequence(|yaml| item(yaml).map(|value| items.push(value)))?;
        Ok(items)
    }

    /// At the end of an item of a top-level list, lets `read` take the next one directly. Stays
    /// put if it gives up.
    #[inline]
    pub fn attempt_next_item<T>(
        &mut self,
        read: impl FnOnce(&mut Cursor<'a>) -> Option<T>,
    ) -> Option<T> {
        const DASH_COLUMN: usize = 2;
        let mut cursor = self.cursor;
        let line_start = cursor.offset() + 1;
        let is_next = self.indent == DASH_COLUMN + 1 && cursor.eat_prefix("\n  - ");
        let value = (is_next && !self.in_flow).then(|| read(&mut cursor))??;
        (self.cursor, self.line_start) = (cursor, line_start);
        Some(value)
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
            if self.has_value() {
                return self.cursor.fail("unexpected text after a value; check the indentation");
            }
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
            entry(self)?;
            self.skip_blanks();
            if !self.cursor.eat(b',') && self.cursor.peek() != close {
                return self.cursor.fail(format!("expected ',' or '{}'", char::from(close)));
            }
        }
    }

    pub fn scalar(&mut self) -> Result<Scalar<'a>> {
        let after_key = self.cursor.offset();
        if !self.has_value() {
            return Ok(Scalar { text: "".into(), offset: after_key });
        }
        let offset = self.cursor.offset();
        match self.cursor.peek() {
            quote @ (b'\'' | b'"') => Ok(Scalar { text: self.quoted(quote)?, offset: offset + 1 }),
            b'[' | b'{' => self.cursor.fail("expected a scalar"),
            _ => Ok(Scalar { text: self.plain().into(), offset }),
        }
    }

    fn plain(&mut self) -> &'a str {
        let (start, in_flow) = (self.cursor.offset(), self.in_flow);
        let ends = |byte| byte == b'\n' || in_flow && matches!(byte, b',' | b']' | b'}');
        loop {
            self.cursor.skip_while(|byte| !ends(byte) && byte != b'#');
            let text = self.cursor.since(start);
            if text.ends_with([' ', '\t']) || !self.cursor.eat(b'#') {
                return text.trim_ascii_end();
            }
        }
    }

    fn quoted(&mut self, quote: u8) -> Result<Cow<'a, str>> {
        let start = self.cursor.offset();
        self.cursor.advance(1);
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut text = Cow::Borrowed("");
        loop {
            text += self.cursor.take_while(|byte| byte != quote && byte != escape && byte != b'\n');
            if quote == b'\'' && self.cursor.eat_prefix("''") {
                text += "'";
            } else if self.cursor.eat(quote) {
                return Ok(text);
            } else if self.cursor.eat(b'\\') {
                text.to_mut().push(self.escape()?);
            } else if self.cursor.eat(b'\n') {
                self.line_start = self.cursor.offset();
                self.cursor.skip_spaces();
                text += " ";
            } else {
                return fail(start, "this quote is never closed");
            }
        }
    }

    fn escape(&mut self) -> Result<char> {
        let (offset, letter) = (self.cursor.offset(), self.cursor.peek());
        self.cursor.advance(1);
        let digits = match letter {
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            b'"' | b'\\' | b'/' | b' ' => return Ok(letter.into()),
            _ => match NAMED_ESCAPES.iter().find(|(name, _)| *name == letter) {
                Some(&(_, character)) => return Ok(character),
                None => 0,
            },
        };
        let hex = self.cursor.rest_text().get(..digits);
        self.cursor.advance(digits);
        let code = hex.and_then(|hex| u32::from_str_radix(hex, 16).ok());
        code.and_then(char::from_u32).map_or_else(|| fail(offset, "unrecognized escape code"), Ok)
    }

    /// A `|` block with its indentation still in place, or else an ordinary scalar.
    pub fn literal(&mut self) -> Result<Scalar<'a>> {
        if !self.at_literal() {
            return self.scalar();
        }
        self.cursor.advance(1);
        self.cursor.skip_while(|byte| matches!(byte, b'+' | b'-' | b'1'..=b'9'));
        self.cursor.skip_spaces();
        if !matches!(self.cursor.peek(), b'#' | b'\n' | 0) {
            return self.cursor.fail("expected a line break after '|'");
        }
        self.cursor.skip_line();
        self.cursor.advance(1);
        let offset = self.cursor.offset();
        let mut indent = None;
        while !self.cursor.at_end() {
            if indent.is_some_and(|indent| indent <= 2) {
                self.cursor.advance(indented_lines(self.cursor.rest()));
            }
            let depth = self.cursor.rest().iter().take_while(|&&byte| byte == b' ').count();
            let is_blank = matches!(self.cursor.peek_at(depth), b'\n' | 0);
            if !is_blank && depth < *indent.get_or_insert(depth.max(self.indent).max(1)) {
                break;
            }
            self.cursor.skip_line();
            self.cursor.advance(1);
        }
        self.line_start = self.cursor.offset();
        Ok(Scalar { text: self.cursor.since(offset).into(), offset })
    }

    pub fn boolean(&mut self) -> Result<bool> {
        let scalar = self.scalar()?;
        match &*scalar.text {
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => {
                Ok(true)
            }
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off"
            | "OFF" => Ok(false),
            _ => scalar.fail("invalid boolean"),
        }
    }

    pub fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let scalar = self.scalar()?;
        let value = match scalar.text.strip_prefix("0x") {
            Some(hex) => i128::from_str_radix(hex, 16),
            None => i128::from_str(&scalar.text),
        };
        let value = value.or_else(|_| scalar.fail("invalid number"))?;
        T::try_from(value).or_else(|_| scalar.fail("out of range number"))
    }
}

/// The letters that stand for a character after a backslash in double quotes.
pub(crate) const NAMED_ESCAPES: [(u8, char); 9] = [
    (b'0', '\0'),
    (b'a', '\x07'),
    (b'b', '\x08'),
    (b't', '\t'),
    (b'n', '\n'),
    (b'v', '\x0b'),
    (b'f', '\x0c'),
    (b'r', '\r'),
    (b'e', '\x1b'),
];
