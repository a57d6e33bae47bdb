//! Named texts, and positions in them.
//!
//! A position is a slice of a [`Source`]'s text, possibly empty: its address tells the source, the
//! line and the column, so parsers keep no coordinates.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memchr_iter;

pub struct Source {
    pub name: String,
    text: Vec<u8>,
    line_starts: OnceCell<Vec<usize>>,
}

/// Something wrong with the checks.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub at: Option<&'a [u8]>,
    pub message: String,
}

impl<'a> Problem<'a> {
    pub fn at(at: &'a [u8], message: impl Into<String>) -> Self {
        Self { at: Some(at), message: message.into() }
    }

    pub fn general(message: String) -> Self {
        Self { at: None, message }
    }
}

impl Source {
    pub fn new(name: &str, mut text: Vec<u8>) -> Self {
        // The address just past the text must not belong to another source.
        text.reserve_exact(1);
        Self { name: name.to_owned(), text, line_starts: OnceCell::new() }
    }

    /// Drops a byte-order mark, turns CRLF into LF and, unless `keep_blanks`, turns each run of
    /// spaces and tabs into one space.
    pub fn canonical(name: &str, mut text: Vec<u8>, keep_blanks: bool) -> Self {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut length = 0;
        let mut after_blank = false;
        for index in start..text.len() {
            let byte = text[index];
            if byte == b'\r' && text.get(index + 1) == Some(&b'\n') {
                continue;
            }
            let blank = !keep_blanks & is_blank(byte);
            text[length] = if blank { b' ' } else { byte };
            length += usize::from(!(blank & after_blank));
            after_blank = blank;
        }
        text.truncate(length);
        Self::new(name, text)
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Where `part` starts, if it is a slice of this source.
    pub fn offset_of(&self, part: &[u8]) -> Option<usize> {
        let offset = part.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        (offset <= self.text.len()).then_some(offset)
    }

    /// The number of the line that holds `offset`, from 1.
    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The extent of a line with its line end. An empty line follows a final line end.
    pub fn line_range(&self, number: usize) -> Range<usize> {
        let starts = self.line_starts();
        starts[number - 1]..starts.get(number).copied().unwrap_or(self.text.len())
    }

    /// The text of a line without its line end.
    pub fn line(&self, number: usize) -> &[u8] {
        let line = &self.text[self.line_range(number)];
        line.strip_suffix(b"\n").unwrap_or(line)
    }

    pub fn line_count(&self) -> usize {
        self.line_number(self.text.len().saturating_sub(1))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            [0].into_iter().chain(memchr_iter(b'\n', &self.text).map(|end| end + 1)).collect()
        })
    }
}

pub fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t')
}

/// Bytes as text for a message.
pub fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
