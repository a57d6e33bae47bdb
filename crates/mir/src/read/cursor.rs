//! A position in the source, shared by the readers of YAML, LLVM IR and function bodies.
//!
//! Offsets count from the start of the file, so every error can point into it.

use std::borrow::Cow;

use super::error::{Result, fail};
use super::piece::below;
use crate::digits::short_number;

/// A table of whether each byte is one of `members`.
pub(crate) const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [member, rest @ ..] = members {
        table[*member as usize] = true;
        members = rest;
    }
    table
}

/// The bytes of keywords and unquoted names.
static NAME_BYTES: [bool; 256] =
    byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.$");

#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
}

/// Where the first line of `text` ends. Lines are too short for a call of `memchr` to pay.
#[inline(always)]
pub(crate) fn line_length(text: &[u8]) -> usize {
    let newlines = u64::from_le_bytes([b'\n'; 8]);
    let mut done = 0;
    while let Some(chunk) = text[done..].first_chunk::<64>() {
        for word in chunk.as_chunks().0 {
            let marks = below(u64::from_le_bytes(*word) ^ newlines, 1);
            if marks != 0 {
                return done + marks.trailing_zeros() as usize / 8;
            }
            done += 8;
        }
    }
    done + text[done..].iter().take_while(|&&byte| byte != b'\n').count()
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    text: &'a str,
    /// The file offset of the end of `text`.
    end: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor over `text`, which starts at `offset` in its file.
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self { rest: text.as_bytes(), text, end: offset + text.len() }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn rest_text(&self) -> &'a str {
        self.text.get(self.text.len() - self.rest.len()..).unwrap_or_default()
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub fn peek_at(&self, distance: usize) -> u8 {
        self.rest.get(distance).copied().unwrap_or(0)
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.rest = self.rest.get(bytes..).unwrap_or_default();
    }

    /// `rest` is an end of [`Self::rest`].
    #[inline]
    pub fn skip_to(&mut self, rest: &'a [u8]) {
        self.rest = rest;
    }

    /// The text from the file offset `start` up to here.
    #[inline]
    pub fn since(&self, start: usize) -> &'a str {
        let length = self.text.len();
        self.text.get(length - (self.end - start)..length - self.rest.len()).unwrap_or_default()
    }

    #[inline]
    pub fn skip_while(&mut self, accept: impl Fn(u8) -> bool) {
        let mut rest = self.rest;
        // A run of known length needs no test for the end after each byte.
        while let Some((chunk, after)) = rest.split_first_chunk::<8>() {
            if let Some(length) = chunk.iter().position(|&byte| !accept(byte)) {
                self.rest = &rest[length..];
                return;
            }
            rest = after;
        }
        self.rest = &rest[rest.iter().take_while(|&&byte| accept(byte)).count()..];
    }

    #[inline(always)]
    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        let start = self.text.len() - self.rest.len();
        self.skip_while(accept);
        self.text.get(start..self.text.len() - self.rest.len()).unwrap_or_default()
    }

    #[inline]
    pub fn skip_spaces(&mut self) {
        while let [byte, rest @ ..] = self.rest
            && (*byte == b' ' || *byte < b' ' && matches!(byte, b'\t' | b'\r'))
        {
            self.rest = rest;
        }
    }

    /// Stops at the line's end, before the newline.
    pub fn skip_line(&mut self) {
        self.advance(line_length(self.rest));
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.rest.first() == Some(&byte);
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.rest.starts_with(prefix.as_bytes())
    }

    #[inline]
    pub fn eat_prefix(&mut self, prefix: &str) -> bool {
        let found = self.starts_with(prefix);
        if found {
            self.advance(prefix.len());
        }
        found
    }

    /// Takes `word` unless it is only the start of a longer one.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        !is_name_byte(self.peek_at(word.len())) && self.eat_prefix(word)
    }

    /// A keyword or unquoted name; empty if there is none.
    pub fn word(&mut self) -> &'a str {
        self.take_while(is_name_byte)
    }

    #[inline]
    pub fn unsigned(&mut self) -> Option<u64> {
        let Some((number, rest)) = short_number(self.rest) else { return self.long_number() };
        self.rest = rest;
        Some(number.into())
    }

    /// Stays put if there is none, or if it is too large.
    #[inline(never)]
    fn long_number(&mut self) -> Option<u64> {
        let mut ahead = *self;
        let number = ahead.take_while(|byte| byte.is_ascii_digit()).parse().ok()?;
        *self = ahead;
        Some(number)
    }

    /// The text between two `delimiter`s on one line, as it is written.
    pub fn delimited(&mut self, delimiter: &'static str) -> Result<&'a str> {
        let start = self.offset();
        let inner = self.rest.strip_prefix(delimiter.as_bytes()).unwrap_or_default();
        match memchr::memchr2(delimiter.as_bytes()[0], b'\n', inner) {
            Some(length) if inner[length] != b'\n' => {
                self.advance(length + 2);
                Ok(&self.since(start)[1..=length])
            }
            _ => fail(start, format!("end of the line reached before the closing '{delimiter}'")),
        }
    }

    /// A name as LLVM spells it after a sigil: bare, or quoted with `\HH` escapes.
    #[inline]
    pub fn name(&mut self) -> Result<Cow<'a, str>> {
        if self.peek() == b'"' {
            self.delimited("\"").map(unescape)
        } else {
            Ok(self.word().into())
        }
    }

    #[cold]
    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        fail(self.offset(), message)
    }
}

/// A name may hold any bytes. Those that are no UTF-8 become private-use characters from here on.
const FIRST_RAW_BYTE: u32 = 0x10_ff00;

fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut name = String::new();
    for chunk in unescape_bytes(text).utf8_chunks() {
        name += chunk.valid();
        let raw = chunk.invalid().iter().map(|&byte| FIRST_RAW_BYTE + u32::from(byte));
        name.extend(raw.filter_map(char::from_u32));
    }
    name.into()
}

/// The bytes that a character of a [name](Cursor::name) stands for.
pub(crate) fn name_bytes(character: char, buffer: &mut [u8; 4]) -> &[u8] {
    match u32::from(character).checked_sub(FIRST_RAW_BYTE) {
        Some(byte @ 0x80..) => {
            buffer[0] = byte as u8;
            &buffer[..1]
        }
        _ => character.encode_utf8(buffer).as_bytes(),
    }
}

pub(crate) fn unescape_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    let hex = |digit: u8| char::from(digit).to_digit(16);
    while let [first, tail @ ..] = rest {
        let (byte, skipped) = match (first, tail) {
            (b'\\', [b'\\', ..]) => (b'\\', 1),
            (b'\\', &[high, low, ..]) => match hex(high).zip(hex(low)) {
                Some((high, low)) => ((high * 16 + low) as u8, 2),
                None => (b'\\', 0),
            },
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &tail[skipped..];
    }
    bytes
}
