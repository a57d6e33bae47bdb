//! The unread part of a text, for the small parsers of this crate.

use crate::source::{Problem, is_blank};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    pub fn next_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    pub fn sees(&self, expected: &str) -> bool {
        self.rest.starts_with(expected.as_bytes())
    }

    /// Reads `expected` if it comes next.
    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.sees(expected);
        if found {
            self.take(expected.len());
        }
        found
    }

    pub fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().position(|&byte| !accept(byte)).unwrap_or(self.rest.len()))
    }

    /// Reads up to the next `delimiter` and past it; reads nothing if there is none.
    pub fn take_through(&mut self, delimiter: &str) -> Option<&'a [u8]> {
        let length = self.rest.windows(delimiter.len()).position(|w| w == delimiter.as_bytes())?;
        Some(&self.take(length + delimiter.len())[..length])
    }

    /// Reads decimal digits. A number that is too large saturates.
    pub fn number(&mut self) -> Option<usize> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let append =
            |n: usize, digit: &u8| n.saturating_mul(10).saturating_add((digit - b'0').into());
        (!digits.is_empty()).then(|| digits.iter().fold(0, append))
    }

    pub fn skip_blanks(&mut self) {
        self.take_while(is_blank);
    }

    pub fn drop_trailing_blanks(&mut self) {
        let length = self.rest.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
        self.rest = &self.rest[..length];
    }

    /// What has been read since the cursor was at `start`.
    pub fn since(&self, start: Self) -> &'a [u8] {
        &start.rest[..start.rest.len() - self.rest.len()]
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T, Problem<'a>> {
        Err(Problem::at(self.rest, message))
    }
}
