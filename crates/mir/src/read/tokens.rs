//! The small pieces of a function body. Each method leaves the cursor on the next token.

use super::cursor::{Cursor, byte_set};
use super::error::{Result, SyntaxError, fail};

static STARTS_GAP: [bool; 256] = byte_set(b" \t\r;/");

impl<'a> Cursor<'a> {
    /// Skips spaces and comments, but not the end of the line.
    #[inline(always)]
    pub(super) fn skip_gap(&mut self) {
        // Nearly every gap is empty or a single space.
        match *self.rest() {
            [next, ..] if !STARTS_GAP[usize::from(next)] => {}
            [b' ', next, ..] if !STARTS_GAP[usize::from(next)] => self.advance(1),
            _ => self.skip_long_gap(),
        }
    }

    #[inline(never)]
    fn skip_long_gap(&mut self) {
        self.eat_prefix("    ");
        self.skip_spaces();
        if matches!(self.peek(), b';' | b'/') {
            self.skip_comments();
        }
    }

    fn skip_comments(&mut self) {
        while self.starts_with("/*")
            && let Some(length) = memchr::memmem::find(self.rest(), b"*/")
        {
            self.advance(length + 2);
            self.skip_spaces();
        }
        if self.peek() == b';' {
            self.skip_line();
        }
    }

    /// Also skips empty lines.
    #[inline]
    pub(super) fn skip_lines(&mut self) {
        if let Some(next @ [b'b', ..]) = self.rest().strip_prefix(b"\n  \n  ") {
            self.skip_to(next);
        } else if !matches!(self.peek(), b'%' | b'A'..=b'Z') {
            self.skip_any_lines();
        }
    }

    #[inline(never)]
    fn skip_any_lines(&mut self) {
        self.skip_gap();
        while self.eat(b'\n') {
            _ = self.eat_prefix("    ") || self.eat_prefix("  ");
            self.skip_gap();
        }
    }

    #[inline]
    pub(super) fn at_line_end(&self) -> bool {
        self.at_end() || self.peek() == b'\n'
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, mark: u8) -> bool {
        let found = self.eat(mark);
        if found {
            self.skip_gap();
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.mark(mark) { Ok(()) } else { self.fail(format!("expected '{}'", char::from(mark))) }
    }

    #[inline]
    pub(super) fn keyword(&mut self, word: &str) -> bool {
        let found = self.eat_word(word);
        if found {
            self.skip_gap();
        }
        found
    }

    #[inline]
    pub(super) fn identifier(&mut self) -> &'a str {
        let word = self.word();
        self.skip_gap();
        word
    }

    /// Reads an identifier and looks it up with `find`. For an unknown or empty one, `complaint`
    /// gives the error.
    #[inline]
    pub(super) fn known<T>(
        &mut self,
        find: impl FnOnce(&str) -> Option<T>,
        complaint: impl FnOnce(&str) -> String,
    ) -> Result<T> {
        let start = self.offset();
        let word = self.identifier();
        find(word).ok_or_else(|| SyntaxError::new(start, complaint(word)).unknown_name())
    }

    /// The digits of an id such as that of `%stack.3.name`; whatever follows is left.
    #[inline]
    pub(super) fn id(&mut self) -> Result<u32> {
        let start = self.offset();
        match self.unsigned().map(u32::try_from) {
            Some(Ok(id)) => Ok(id),
            None if !self.peek().is_ascii_digit() => self.fail("expected a number"),
            _ => fail(start, "expected 32-bit integer (too large)"),
        }
    }

    /// A decimal number with an optional sign, or a hexadecimal one.
    #[inline]
    pub(super) fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = self.offset();
        let is_negative = self.eat(b'-');
        if !self.peek().is_ascii_digit() {
            return fail(start, "expected an integer literal");
        }
        let magnitude = if self.eat_prefix("0x") {
            u64::from_str_radix(self.take_while(|byte| byte.is_ascii_hexdigit()), 16).ok()
        } else {
            self.unsigned()
        };
        self.skip_gap();
        let value = magnitude.map(i128::from).map(|value| if is_negative { -value } else { value });
        let value = value.and_then(|value| T::try_from(value).ok());
        value.map_or_else(|| fail(start, "integer literal is out of range"), Ok)
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let start = self.offset();
        let alignment: u64 = self.integer()?;
        if !alignment.is_power_of_two() {
            return fail(start, "expected a power-of-2 literal after 'align'");
        }
        Ok(alignment)
    }

    /// An optional `+ 8` or `- 8`.
    #[inline]
    pub(super) fn displacement(&mut self) -> Result<i64> {
        self.skip_gap();
        let start = self.offset();
        let sign = match self.peek() {
            b'+' => 1,
            b'-' => -1,
            _ => return Ok(0),
        };
        self.advance(1);
        self.skip_gap();
        let offset = i64::try_from(sign * self.integer::<i128>()?);
        offset.or_else(|_| fail(start, "expected 64-bit integer (too large)"))
    }

    /// Items between parentheses, separated by commas.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(b'(')?;
        let mut items = Vec::new();
        while self.peek() != b')' && (items.is_empty() || self.mark(b',')) {
            items.push(item(self)?);
        }
        self.expect(b')').map(|()| items)
    }

    /// One item between parentheses.
    pub(super) fn parenthesized<T>(
        &mut self,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(b'(')?;
        let value = item(self)?;
        self.expect(b')').map(|()| value)
    }
}
