//! Splits a pattern into pieces. Equal regexes share one compiled form.

use std::rc::Rc;

use memchr::memchr2_iter;
use rustc_hash::FxHashMap;

use super::{Definition, Pattern, Piece};
use crate::cursor::Cursor;
use crate::numeric::{NumericBlock, Syntax};
use crate::options::Options;
use crate::regex::Regex;
use crate::source::{Problem, is_blank};
use crate::variables::{Declarations, is_pseudo, parse_name};

type Parsed<'a, T> = Result<T, Problem<'a>>;

/// How the text of a pattern is understood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Matches any part of a line.
    Partial,
    FullLine,
    /// `{{` and `[[` mean themselves.
    Verbatim,
    /// Matches a line end that is followed by an empty line.
    EmptyLine,
}

pub struct PatternParser<'a> {
    options: &'a Options,
    declarations: Declarations<'a>,
    regexes: FxHashMap<Vec<u8>, Rc<Regex>>,
    /// The pattern being read.
    pieces: Vec<Piece<'a>>,
    definitions: Vec<Definition<'a>>,
}

impl<'a> PatternParser<'a> {
    pub fn new(options: &'a Options, declarations: Declarations<'a>) -> Self {
        let (regexes, pieces, definitions) = Default::default();
        Self { options, declarations, regexes, pieces, definitions }
    }

    /// `line` is the value of `@LINE`.
    pub fn parse(
        &mut self,
        text: &'a [u8],
        style: Style,
        line: Option<usize>,
    ) -> Parsed<'a, Pattern<'a>> {
        match style {
            Style::Verbatim => self.pieces.push(Piece::Literal(text)),
            Style::EmptyLine => self.push_implied("(\n$)", text)?,
            Style::Partial => self.push_pieces(Cursor::new(text), line)?,
            Style::FullLine => {
                let strict = self.options.strict_whitespace;
                self.push_implied(if strict { "^" } else { "^ *" }, text)?;
                self.push_pieces(Cursor::new(text), line)?;
                self.push_implied(if strict { "$" } else { " *$" }, text)?;
            }
        }
        // Draining gives each pattern a list of the exact size, and keeps the buffers.
        let (pieces, definitions) = (self.pieces.drain(..), self.definitions.drain(..));
        Ok(Pattern { text, pieces: pieces.collect(), definitions: definitions.collect() })
    }

    fn push_pieces(&mut self, mut cursor: Cursor<'a>, line: Option<usize>) -> Parsed<'a, ()> {
        while !cursor.is_empty() {
            let start = cursor;
            if cursor.eat("{{") {
                let Some(source) = cursor.take_through("}}") else {
                    return start.fail("found start of regex string with no end '}}'");
                };
                let regex = self.regex(source, source)?;
                self.pieces.push(Piece::Regex(regex));
            } else if !cursor.sees("[[[") && cursor.eat("[[") {
                let Some(length) = block_length(cursor.rest)? else {
                    return start.fail("Invalid substitution block, no ]] found");
                };
                self.push_block(cursor.take(length), line)?;
                cursor.eat("]]");
            } else {
                let rest = cursor.rest;
                let opener = memchr2_iter(b'[', b'{', rest)
                    .find(|&at| at > 0 && rest.get(at + 1) == Some(&rest[at]));
                self.pieces.push(Piece::Literal(cursor.take(opener.unwrap_or(rest.len()))));
            }
        }
        Ok(())
    }

    /// Reads what stands between `[[` and `]]`.
    fn push_block(&mut self, block: &'a [u8], line: Option<usize>) -> Parsed<'a, ()> {
        let mut cursor = Cursor::new(block);
        if cursor.eat("#") {
            return self.push_number(cursor.rest, Syntax::Full, line);
        }
        let colon = block.iter().position(|&byte| byte == b':');
        let head = &block[..colon.unwrap_or(block.len())];
        if let Some(blank) = head.iter().position(|&byte| is_blank(byte)) {
            return Err(Problem::at(&block[blank..], "unexpected whitespace"));
        }
        let name = parse_name(&mut cursor)?;
        if colon.is_some() {
            if is_pseudo(name) || !cursor.eat(":") {
                return Err(Problem::at(name, "invalid name in string variable definition"));
            }
            self.declarations.declare_string(name)?;
            let piece = match cursor.rest {
                [] => Piece::Literal(cursor.rest),
                source => Piece::Regex(self.regex(source, source)?),
            };
            self.definitions.push(Definition { name, piece: self.pieces.len(), format: None });
            self.pieces.push(piece);
        } else if is_pseudo(name) {
            self.push_number(block, Syntax::LineOffset, line)?;
        } else if cursor.is_empty() {
            let own = self.definitions.iter().rfind(|d| d.name == name && d.format.is_none());
            let same_as =
                |definition: &Definition<'_>| Piece::SameAs { piece: definition.piece, name };
            self.pieces.push(own.map_or(Piece::Variable(name), same_as));
        } else {
            return Err(Problem::at(name, "invalid name in string variable use"));
        }
        Ok(())
    }

    fn push_number(
        &mut self,
        text: &'a [u8],
        syntax: Syntax,
        line: Option<usize>,
    ) -> Parsed<'a, ()> {
        let NumericBlock { format, defines, expression } =
            NumericBlock::parse(text, syntax, line, &mut self.declarations)?;
        let piece = match expression {
            Some(expression) => Piece::Number(Box::new(expression), format),
            None => Piece::Regex(self.regex(format.regex().as_bytes(), text)?),
        };
        if let Some(name) = defines {
            let piece = self.pieces.len();
            self.definitions.push(Definition { name, piece, format: Some(format) });
        }
        self.pieces.push(piece);
        Ok(())
    }

    fn push_implied(&mut self, source: &str, at: &'a [u8]) -> Parsed<'a, ()> {
        let regex = self.regex(source.as_bytes(), at)?;
        self.pieces.push(Piece::Implied(regex));
        Ok(())
    }

    fn regex(&mut self, source: &[u8], at: &'a [u8]) -> Parsed<'a, Rc<Regex>> {
        if let Some(regex) = self.regexes.get(source) {
            return Ok(Rc::clone(regex));
        }
        let regex = Regex::new(source, self.options.ignore_case)
            .map_err(|error| Problem::at(at, format!("invalid regex: {error}")))?;
        Ok(Rc::clone(self.regexes.entry(source.to_vec()).or_insert(Rc::new(regex))))
    }
}

/// The distance to the `]]` that closes a block, past the brackets of a regex within it.
fn block_length(text: &[u8]) -> Parsed<'_, Option<usize>> {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(rest) = text.get(at..) {
        match rest {
            [b']', b']', ..] if depth == 0 => return Ok(Some(at)),
            [b']', ..] if depth == 0 => {
                return Err(Problem::at(rest, "missing closing \"]\" for regex variable"));
            }
            [b']', ..] => depth -= 1,
            [b'[', ..] => depth += 1,
            [b'\\', ..] => at += 1,
            _ => {}
        }
        at += 1;
    }
    Ok(None)
}
