//! The one spelling that llc prints for a name, by which names are also compared.

use std::borrow::Cow;
use std::fmt::Write;

use crate::read::cursor::{Cursor, byte_set, name_bytes};
use crate::read::error::Result;

/// Whether a name with this byte needs no quotes.
#[inline]
fn is_bare(byte: u8) -> bool {
    static BARE: [bool; 256] =
        byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    BARE[usize::from(byte)]
}

/// `name` as it follows a sigil: bare if it can be, else quoted.
pub(crate) fn spell(name: &str) -> Cow<'_, str> {
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if starts_well && name.bytes().all(is_bare) { name.into() } else { quote(name).into() }
}

pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        for &byte in name_bytes(character, &mut [0; 4]) {
            match byte {
                b'\\' => quoted.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => quoted.push(byte.into()),
                _ => _ = write!(quoted, "\\{byte:02X}"),
            }
        }
    }
    quoted + "\""
}

impl<'a> Cursor<'a> {
    /// The name or number after a sigil, as llc spells it.
    #[inline]
    pub(crate) fn spelling(&mut self) -> Result<Cow<'a, str>> {
        if self.peek() != b'"' {
            let start = self.offset();
            let name = self.take_while(is_bare);
            if self.peek() != b'$' {
                return Ok(name.into());
            }
            self.word();
            return Ok(quote(self.since(start)).into());
        }
        Ok(spell(&self.name()?).into_owned().into())
    }
}

/// The name that a spelling stands for.
pub(crate) fn unspell(spelling: &str) -> Cow<'_, str> {
    let quoted = spelling.starts_with('"').then(|| Cursor::new(spelling, 0).name());
    quoted.and_then(Result::ok).unwrap_or(spelling.into())
}

/// The string in a metadata node such as `!{!"name"}`, spelled as the name of a global.
pub fn symbol_in_node(node: &str) -> Option<String> {
    let quoted = node.trim().strip_prefix("!{!")?.strip_suffix('}')?;
    let is_one_string = !quoted.strip_prefix('"')?.strip_suffix('"')?.contains('"');
    is_one_string.then(|| spell(&unspell(quoted)).into_owned())
}
