//! Finds the directives of a check file: a prefix that starts a word, a suffix and a colon.

use memchr::{memchr_iter, memchr2, memmem};

use crate::cursor::Cursor;
use crate::source::{Problem, lossy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// Two or more matches.
    Count(usize),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
    /// The end of the input, which closes the `-NOT` and `-DAG` directives at the end of a file.
    End,
}

/// Every suffix but `COUNT-n`.
pub const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
];

impl Kind {
    pub fn suffix(self) -> Option<&'static str> {
        match self {
            Self::Count(_) => Some("COUNT"),
            _ => SUFFIXES.iter().find(|(_, kind)| *kind == self).map(|(suffix, _)| *suffix),
        }
    }

    pub fn repetitions(self) -> usize {
        if let Self::Count(count) = self { count } else { 1 }
    }

    /// How many line ends must separate the match from the one before, if that is fixed.
    pub fn line_distance(self) -> Option<usize> {
        match self {
            Self::Same => Some(0),
            Self::Next | Self::Empty => Some(1),
            _ => None,
        }
    }
}

/// What a directive says before its pattern.
#[derive(Clone, Copy)]
pub struct Header<'a> {
    /// A slice of the check file, unless the directive is implied.
    pub prefix: &'a [u8],
    pub kind: Kind,
    pub is_literal: bool,
    pub line: Option<usize>,
}

impl Header<'_> {
    /// The prefix and the suffix.
    pub fn name(&self) -> String {
        match self.kind.suffix() {
            _ if self.kind == Kind::End => "implicit EOF".to_owned(),
            Some(suffix) => format!("{}-{suffix}", lossy(self.prefix)),
            None => lossy(self.prefix).into_owned(),
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

pub struct Scanner<'a> {
    text: &'a [u8],
    /// Longest first, so that the longest of those at one position wins.
    prefixes: Vec<Prefix<'a>>,
    /// What follows the last directive, or the last word that held a prefix.
    pub cursor: Cursor<'a>,
    /// A position, and the number of its line.
    counted: (usize, usize),
}

struct Prefix<'a> {
    finder: memmem::Finder<'a>,
    is_comment: bool,
    next_occurrence: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], check_prefixes: &[&'a str], comment_prefixes: &[&'a str]) -> Self {
        let checks = check_prefixes.iter().map(|&name| (name, false));
        let comments = comment_prefixes.iter().map(|&name| (name, true));
        let mut prefixes: Vec<_> = (checks.chain(comments))
            .map(|(name, is_comment)| {
                let finder = memmem::Finder::new(name);
                Prefix { next_occurrence: finder.find(text), finder, is_comment }
            })
            .collect();
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.finder.needle().len()));
        Self { text, prefixes, cursor: Cursor::new(text), counted: (0, 1) }
    }

    /// The next directive, and the rest of its line.
    pub fn next_directive(&mut self) -> Result<Option<(Header<'a>, &'a [u8])>, Problem<'a>> {
        while let Some((at, length, is_comment)) = self.next_prefix() {
            let prefix = &self.text[at..at + length];
            self.cursor = Cursor::new(&self.text[at + length..]);
            let starts_word = !self.text[..at].last().copied().is_some_and(is_word_byte);
            if starts_word && is_comment && self.cursor.sees(":") {
                self.rest_of_line();
                continue;
            }
            let mut ahead = self.cursor;
            let is_misspelled = ahead.sees("_");
            if starts_word
                && !is_comment
                && let Some(kind) = parse_suffix(&mut ahead, prefix)?
                && let Some(is_literal) = parse_modifiers(&mut ahead)
            {
                if is_misspelled {
                    let written = lossy(ahead.since(Cursor::new(&self.text[at..])));
                    return Err(Problem::at(prefix, format!("misspelled directive '{written}'")));
                }
                self.cursor = ahead;
                let header = Header { prefix, kind, is_literal, line: Some(self.line_of(at)) };
                return Ok(Some((header, self.rest_of_line())));
            }
            self.cursor.take_while(is_word_byte);
        }
        Ok(None)
    }

    /// The position and length of the next prefix, and whether it is a comment's.
    fn next_prefix(&mut self) -> Option<(usize, usize, bool)> {
        let position = self.text.len() - self.cursor.rest.len();
        let occurrences = self.prefixes.iter_mut().filter_map(|prefix| {
            if prefix.next_occurrence? < position {
                prefix.next_occurrence =
                    prefix.finder.find(self.cursor.rest).map(|at| position + at);
            }
            Some((prefix.next_occurrence?, prefix.finder.needle().len(), prefix.is_comment))
        });
        occurrences.min_by_key(|&(at, ..)| at)
    }

    fn rest_of_line(&mut self) -> &'a [u8] {
        let rest = self.cursor.rest;
        self.cursor.take(memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))
    }

    fn line_of(&mut self, position: usize) -> usize {
        let (earlier, line) = self.counted;
        self.counted = (position, line + memchr_iter(b'\n', &self.text[earlier..position]).count());
        self.counted.1
    }
}

fn parse_suffix<'a>(cursor: &mut Cursor<'a>, prefix: &[u8]) -> Result<Option<Kind>, Problem<'a>> {
    if !cursor.eat("-") && !cursor.eat("_") {
        return Ok(Some(Kind::Plain));
    }
    let complaint = |what: &str| format!("{what} on prefix '{}'", lossy(prefix));
    if cursor.eat("COUNT-") {
        return match (cursor.number(), cursor.peek()) {
            (Some(1), Some(b':' | b'{')) => Ok(Some(Kind::Plain)),
            (Some(count @ 2..=0x7fff_ffff), Some(b':' | b'{')) => Ok(Some(Kind::Count(count))),
            _ => cursor.fail(complaint("invalid count in -COUNT specification")),
        };
    }
    let start = *cursor;
    let mut next_kind = || SUFFIXES.iter().find(|(suffix, _)| cursor.eat(suffix)).map(|s| s.1);
    let Some(kind) = next_kind() else { return Ok(None) };
    let mut ahead = *cursor;
    if ahead.eat("-")
        && let Some(&(_, second)) = SUFFIXES.iter().find(|(suffix, _)| ahead.eat(suffix))
        && ahead.sees(":")
        && (kind == Kind::Not) != (second == Kind::Not)
        && ![kind, second].contains(&Kind::Label)
    {
        return start.fail(complaint("unsupported -NOT combo"));
    }
    Ok(Some(kind))
}

/// Reads through the colon, and tells whether `{LITERAL}` came before it.
fn parse_modifiers(cursor: &mut Cursor<'_>) -> Option<bool> {
    if cursor.eat(":") {
        return Some(false);
    }
    let mut has_more = cursor.eat("{");
    while has_more {
        cursor.skip_blanks();
        cursor.eat("LITERAL").then_some(())?;
        cursor.skip_blanks();
        if cursor.eat("}:") {
            return Some(true);
        }
        has_more = cursor.eat(",");
    }
    None
}
