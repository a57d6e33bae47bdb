//! Sets of bytes, and the bracket expressions that write them.

use super::SyntaxError;
use crate::cursor::Cursor;

#[derive(Clone, Copy, Default)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    pub fn of(bytes: impl IntoIterator<Item = u8>, ignore_case: bool) -> Self {
        let mut set = Self::default();
        for byte in bytes {
            set.insert(byte);
            if ignore_case {
                set.insert(byte.to_ascii_lowercase());
                set.insert(byte.to_ascii_uppercase());
            }
        }
        set
    }

    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    /// Every other byte but the line end.
    pub fn negated(mut self) -> Self {
        self.insert(b'\n');
        Self(self.0.map(|word| !word))
    }

    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
    }
}

/// Reads a bracket expression, from after its `[`.
pub fn parse(cursor: &mut Cursor<'_>, ignore_case: bool) -> Result<ByteSet, SyntaxError> {
    let is_negated = cursor.eat("^");
    let mut members = Vec::new();
    if cursor.sees("]") || cursor.sees("-") {
        members.extend(cursor.next_byte());
    }
    while !cursor.eat("]") {
        if cursor.eat("-") {
            if !cursor.sees("]") {
                return Err(SyntaxError::Range);
            }
            members.push(b'-');
        } else if cursor.eat("[:") {
            let is_member = class(cursor)?;
            members.extend((0..=u8::MAX).filter(is_member));
        } else if cursor.eat("[=") {
            members.push(collating_element(cursor, "=]")?);
        } else {
            let first = range_end(cursor)?;
            let is_range = matches!(cursor.rest, [b'-', next, ..] if *next != b']');
            let last = if is_range && cursor.eat("-") { range_end(cursor)? } else { first };
            if first > last {
                return Err(SyntaxError::Range);
            }
            members.extend(first..=last);
        }
    }
    let set = ByteSet::of(members, ignore_case);
    Ok(if is_negated { set.negated() } else { set })
}

fn range_end(cursor: &mut Cursor<'_>) -> Result<u8, SyntaxError> {
    if cursor.eat("[.") {
        return collating_element(cursor, ".]");
    }
    cursor.next_byte().ok_or(SyntaxError::Brackets)
}

fn collating_element(cursor: &mut Cursor<'_>, closer: &str) -> Result<u8, SyntaxError> {
    match cursor.take_through(closer).ok_or(SyntaxError::Brackets)? {
        &[byte] => Ok(byte),
        _ => Err(SyntaxError::CollatingElement),
    }
}

fn class(cursor: &mut Cursor<'_>) -> Result<fn(&u8) -> bool, SyntaxError> {
    Ok(match cursor.take_through(":]").ok_or(SyntaxError::Class)? {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return Err(SyntaxError::Class),
    })
}
