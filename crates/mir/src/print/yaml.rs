//! Writes YAML with llc's padding, quoting and line breaks.

use super::text::{Text, put};
use crate::read::yaml::NAMED_ESCAPES;

/// A flow collection goes on to a new line once it is past this column.
const WRAP_COLUMN: usize = 70;
/// A shorter key is padded.
const KEY_WIDTH: usize = 16;

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-^., \t".contains(&byte)
}

/// A string, in quotes if YAML would misread it without them.
pub(super) struct Quoted<'a>(pub &'a str);

impl Text for Quoted<'_> {
    fn put(self, out: &mut Vec<u8>) {
        let text = self.0;
        // Most are empty, or a register.
        if text.is_empty() || text.strip_prefix('$').is_some_and(|name| name.bytes().all(is_plain))
        {
            return put!(out, "'", text, "'");
        }
        let is_number = text.contains(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok();
        let keywords =
            ["", "null", "Null", "NULL", "true", "True", "TRUE", "false", "False", "FALSE"];
        if text.chars().any(|c| !c.is_ascii() || c.is_control() && c != '\t') {
            put!(out, "\"");
            for character in text.chars() {
                match NAMED_ESCAPES.iter().find(|escape| escape.1 == character) {
                    Some(&(letter, _)) => out.extend([b'\\', letter]),
                    None if matches!(character, '"' | '\\') => out.extend([b'\\', character as u8]),
                    None if character.is_control() => {
                        put!(out, format_args!("\\x{:02X}", u32::from(character)))
                    }
                    None => put!(out, &*character.encode_utf8(&mut [0; 4])),
                }
            }
            put!(out, "\"");
        } else if text.bytes().all(is_plain)
            && !(text.starts_with(['-', ','])
                || text.trim() != text
                || is_number
                || keywords.contains(&text))
        {
            put!(out, text);
        } else {
            put!(out, "'", &*text.replace('\'', "''"), "'");
        }
    }
}

pub(super) struct Emitter<'a> {
    pub out: &'a mut Vec<u8>,
    /// Whether to leave out what has its default value.
    pub simplify: bool,
    indent: usize,
    /// Of the last line that the emitter has started.
    line_start: usize,
    /// The next key starts an item of a sequence.
    needs_dash: bool,
    /// The column of the innermost open bracket, and whether nothing has followed it yet.
    flow: Option<(usize, bool)>,
}

impl<'a> Emitter<'a> {
    pub fn new(out: &'a mut Vec<u8>, simplify: bool) -> Self {
        Self { out, simplify, indent: 0, line_start: 0, needs_dash: false, flow: None }
    }

    fn column(&self) -> usize {
        self.out.len() - self.line_start
    }

    #[inline]
    fn new_line(&mut self, indent: usize) {
        self.out.push(b'\n');
        self.line_start = self.out.len();
        self.spaces(indent);
    }

    #[inline]
    fn spaces(&mut self, count: usize) {
        let end = self.out.len() + count;
        self.out.extend_from_slice(&[b' '; KEY_WIDTH]);
        self.out.resize(end, b' ');
    }

    /// Goes to where the next key or item starts.
    fn next(&mut self) {
        match &mut self.flow {
            Some((bracket, is_first)) => {
                let bracket = *bracket;
                if !std::mem::take(is_first) {
                    put!(self.out, ", ");
                }
                if self.column() > WRAP_COLUMN {
                    self.new_line(bracket + 2);
                }
            }
            None if std::mem::take(&mut self.needs_dash) => {
                self.new_line(self.indent - 2);
                put!(self.out, "- ");
            }
            None => self.new_line(self.indent),
        }
    }

    /// A key whose value follows on the same line.
    pub fn key(&mut self, key: &str) {
        self.next();
        put!(self.out, key, ":");
        self.spaces(if self.flow.is_some() {
            1
        } else {
            KEY_WIDTH.saturating_sub(key.len()).max(1)
        });
    }

    pub fn field(&mut self, key: &str, value: impl Text) {
        self.key(key);
        put!(self.out, value);
    }

    pub fn optional<T: Text + PartialEq>(&mut self, key: &str, value: T, default: T) {
        if !self.simplify || value != default {
            self.field(key, value);
        }
    }

    /// A string that is empty by default.
    pub fn text(&mut self, key: &str, value: &str) {
        if self.flow.is_some() && value.contains(',') && value.bytes().all(is_plain) {
            // llc leaves this bare, and then reads the comma as the end of the value.
            self.field(key, format_args!("'{value}'"));
        } else if !self.simplify || !value.is_empty() {
            self.field(key, Quoted(value));
        }
    }

    /// A mapping with a key on each line.
    pub fn mapping(&mut self, key: &str, entries: impl FnOnce(&mut Self)) {
        let before = (self.out.len(), self.line_start);
        self.next();
        put!(self.out, key, ":");
        let start = self.out.len();
        self.indent += 2;
        entries(self);
        self.indent -= 2;
        if self.out.len() == start {
            self.out.truncate(before.0);
            self.line_start = before.1;
            self.field(key, "{}");
        }
    }

    /// A sequence with a dash for each item. `item` writes keys, or one [`Self::item`].
    pub fn sequence<I: IntoIterator>(
        &mut self,
        key: &str,
        items: I,
        mut item: impl FnMut(&mut Self, I::Item),
    ) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return self.optional(key, "[]", "[]");
        }
        self.mapping(key, |yaml| {
            yaml.indent += 2;
            for each in items {
                yaml.start_item();
                item(yaml, each);
                yaml.needs_dash = false;
            }
            yaml.indent -= 2;
        });
    }

    /// Lets one call of a sequence's `item` write several.
    pub fn start_item(&mut self) {
        self.needs_dash = true;
    }

    /// As [`Self::sequence`], but without items not even the key is written.
    pub fn rare_sequence<T>(&mut self, key: &str, items: &[T], item: impl FnMut(&mut Self, &T)) {
        if !items.is_empty() {
            self.sequence(key, items, item);
        }
    }

    #[inline]
    pub fn item(&mut self, value: impl Text) {
        self.next();
        put!(self.out, value);
    }

    /// An item that is a mapping between braces.
    pub fn flow_item(&mut self, entries: impl FnOnce(&mut Self)) {
        self.next();
        self.bracketed("{ ", " }", entries);
    }

    pub fn flow_mapping(&mut self, key: &str, entries: impl FnOnce(&mut Self)) {
        self.key(key);
        self.bracketed("{ ", " }", entries);
    }

    pub fn flow_sequence<I: IntoIterator>(
        &mut self,
        key: &str,
        items: I,
        mut item: impl FnMut(&mut Self, I::Item),
    ) {
        self.key(key);
        self.bracketed("[ ", " ]", |yaml| items.into_iter().for_each(|each| item(yaml, each)));
    }

    fn bracketed(&mut self, open: &str, close: &str, contents: impl FnOnce(&mut Self)) {
        let outer = self.flow.replace((self.column(), true));
        put!(self.out, open);
        contents(self);
        put!(self.out, close);
        self.flow = outer;
    }
}
