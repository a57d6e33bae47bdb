//! Plain and quoted scalars, and the numbers and truth values that scalars spell.

use std::borrow::Cow;

use super::{Yaml, is_blank};
use crate::read::cursor::Cursor;
use crate::read::error::{Result, fail};

/// The letters that stand for a character after a backslash in double quotes.
pub(crate) const NAMED_ESCAPES: [(u8, char); 13] = [
    (b'0', '\0'),
    (b'a', '\x07'),
    (b'b', '\x08'),
    (b't', '\t'),
    (b'n', '\n'),
    (b'v', '\x0b'),
    (b'f', '\x0c'),
    (b'r', '\r'),
    (b'e', '\x1b'),
    (b'N', '\u{85}'),
    (b'_', '\u{a0}'),
    (b'L', '\u{2028}'),
    (b'P', '\u{2029}'),
];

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

    fn integer<T: TryFrom<i128>>(&self, digits: &str, radix: u32) -> Result<T> {
        let magnitude =
            u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
        let Some(magnitude) = magnitude.map(i128::from) else { return self.fail("invalid number") };
        let value = if self.text.starts_with('-') { -magnitude } else { magnitude };
        T::try_from(value).or_else(|_| self.fail("out of range number"))
    }
}

/// What `count` line breaks inside a scalar stand for.
fn folded(count: usize) -> Cow<'static, str> {
    if count == 1 { " ".into() } else { "\n".repeat(count - 1).into() }
}

impl<'a> Yaml<'a> {
    #[inline]
    pub fn scalar(&mut self) -> Result<Scalar<'a>> {
        match self.lone_word() {
            Some(word) => Ok(word),
            None => self.any_scalar(),
        }
    }

    /// A fast path for a word or `''` on its key's line, with the next key after it.
    fn lone_word(&mut self) -> Option<Scalar<'a>> {
        let mut ahead = self.cursor;
        ahead.skip_while(|byte| byte == b' ');
        let start = ahead.offset();
        let (text, offset) = match ahead.peek() {
            b'\'' if ahead.eat_prefix("''") => ("", start + 1),
            first if first.is_ascii_alphanumeric() => (ahead.word(), start),
            _ => return None,
        };
        self.ends_scalar(start, ahead.rest()).then(|| {
            self.cursor = ahead;
            Scalar { text: text.into(), offset }
        })
    }

    /// Whether a word at the offset `start` is plainly the whole value, given the text after it.
    #[inline(always)]
    fn ends_scalar(&self, start: usize, rest: &[u8]) -> bool {
        match rest {
            [b',', ..] => self.in_flow,
            _ if self.in_flow || start - self.line_start < self.indent => false,
            [b'\n', b'a'..=b'z', ..] => self.indent > 0,
            [b'\n', b' ', b' ', b'a'..=b'z', ..] => self.indent > 2,
            _ => false,
        }
    }

    fn any_scalar(&mut self) -> Result<Scalar<'a>> {
        let after_key = self.cursor.offset();
        if !self.has_content() {
            return Ok(Scalar { text: "".into(), offset: after_key });
        }
        let offset = self.cursor.offset();
        match self.cursor.peek() {
            b'\'' | b'"' => Ok(Scalar { text: self.quoted()?, offset: offset + 1 }),
            b'|' | b'>' if let Some(block) = self.block_scalar()? => {
                Ok(Scalar { text: block.value().into(), offset: block.offset })
            }
            b'*' => self.refuse_alias(),
            b'[' | b'{' => self.cursor.fail("expected a scalar"),
            b'-' if self.at_indicator(b'-') => self.cursor.fail("expected a scalar"),
            _ => Ok(Scalar { text: self.plain(), offset }),
        }
    }

    /// Takes `<none>`, which leaves a field without a value, as if its key were missing.
    pub fn eat_none(&mut self) -> bool {
        self.has_content() && self.cursor.eat_prefix("<none>")
    }

    fn plain(&mut self) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(self.plain_line());
        while self.cursor.peek() == b'\n' {
            let mut ahead = self.clone();
            let breaks = ahead.skip_line_breaks();
            let continues = match self.in_flow {
                true => !ahead.at_indicator(b'-'),
                false => ahead.column() >= self.indent,
            };
            let line = if continues { ahead.plain_line() } else { "" };
            // A key on the next line lacks a comma or is indented too far, which is reported there.
            if line.is_empty() || ahead.cursor.peek() == b':' {
                break;
            }
            text.to_mut().extend([&*folded(breaks), line]);
            *self = ahead;
        }
        text
    }

    fn plain_line(&mut self) -> &'a str {
        let (start, in_flow) = (self.cursor.offset(), self.in_flow);
        let ends = |byte| byte == b'\n' || in_flow && matches!(byte, b',' | b']' | b'}');
        loop {
            self.cursor.skip_while(|byte| !ends(byte) && byte != b'#' && byte != b':');
            let text = self.cursor.since(start);
            let is_text = match self.cursor.peek() {
                b'#' => text.bytes().last().is_some_and(|before| !is_blank(before)),
                b':' => !is_blank(self.cursor.peek_at(1)),
                _ => false,
            };
            if !is_text {
                return text.trim_ascii_end();
            }
            self.cursor.advance(1);
        }
    }

    /// Passes over line breaks and the indentation after them, and counts them.
    fn skip_line_breaks(&mut self) -> usize {
        let mut count = 0;
        while self.cursor.eat(b'\n') {
            self.line_start = self.cursor.offset();
            self.cursor.skip_spaces();
            count += 1;
        }
        count
    }

    pub(super) fn quoted(&mut self) -> Result<Cow<'a, str>> {
        let (start, quote) = (self.cursor.offset(), self.cursor.peek());
        self.cursor.advance(1);
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut text = Cow::Borrowed("");
        loop {
            let piece =
                self.cursor.take_while(|byte| byte != quote && byte != escape && byte != b'\n');
            if self.cursor.peek() == b'\n' {
                text += piece.trim_end_matches([' ', '\t']);
                text += folded(self.skip_line_breaks());
                continue;
            }
            text += piece;
            if quote == b'\'' && self.cursor.eat_prefix("''") {
                text += "'";
            } else if self.cursor.eat(quote) {
                return Ok(text);
            } else if !self.cursor.eat(b'\\') {
                return fail(start, "this quote is never closed");
            } else if self.cursor.peek() == b'\n' {
                text.to_mut().push_str(&"\n".repeat(self.skip_line_breaks() - 1));
            } else {
                text.to_mut().push(self.escape()?);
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
            b'"' | b'\\' | b'/' | b' ' | b'\t' => return Ok(letter.into()),
            _ => match NAMED_ESCAPES.iter().find(|(name, _)| *name == letter) {
                Some(&(_, character)) => return Ok(character),
                None => 0,
            },
        };
        let hex = self.cursor.rest_text().get(..digits).filter(|hex| !hex.starts_with('+'));
        self.cursor.advance(digits);
        let code = hex.and_then(|hex| u32::from_str_radix(hex, 16).ok());
        code.and_then(char::from_u32).map_or_else(|| fail(offset, "unrecognized escape code"), Ok)
    }

    pub fn boolean(&mut self) -> Result<bool> {
        let text = self.cursor.rest();
        let spaces = text.iter().take_while(|&&byte| byte == b' ').count();
        for (word, value) in [("false", false), ("true", true)] {
            if let Some(rest) = text[spaces..].strip_prefix(word.as_bytes())
                && self.ends_scalar(self.cursor.offset() + spaces, rest)
            {
                self.cursor.skip_to(rest);
                return Ok(value);
            }
        }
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

    /// In the base that its prefix gives: `0x`, `0b`, or `0o` or just `0` for octal.
    pub fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let scalar = self.scalar()?;
        let text = scalar.text.strip_prefix('-').unwrap_or(&scalar.text);
        let (prefix, radix) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (2, 16),
            [b'0', b'b' | b'B', ..] => (2, 2),
            [b'0', b'o', ..] => (2, 8),
            [b'0', _, ..] => (1, 8),
            _ => (0, 10),
        };
        scalar.integer(&text[prefix..], radix)
    }

    /// As [`Self::number`], but a leading zero changes nothing: llc reads alignments so.
    pub fn decimal_number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let scalar = self.scalar()?;
        match scalar.text.strip_prefix("0x") {
            Some(hex) => scalar.integer(hex, 16),
            None => scalar.integer(scalar.text.strip_prefix('-').unwrap_or(&scalar.text), 10),
        }
    }
}
