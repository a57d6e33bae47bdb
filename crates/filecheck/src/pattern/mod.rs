//! The text after a directive's colon: literals, `{{regexes}}` and `[[variables]]`.

mod parse;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

pub use parse::{PatternParser, Style};

use crate::numeric::{Expression, Format};
use crate::regex::{Element, Regex, Searcher};
use crate::source::Problem;
use crate::variables::{Values, undefined};

pub struct Pattern<'a> {
    /// The pattern as written, which is where diagnostics point.
    pub text: &'a [u8],
    pieces: Vec<Piece<'a>>,
    definitions: Vec<Definition<'a>>,
}

enum Piece<'a> {
    Literal(&'a [u8]),
    Regex(Rc<Regex>),
    /// A regex that is not written in the pattern, such as the `^` of a full line.
    Implied(Rc<Regex>),
    /// A string variable that an earlier directive defines.
    Variable(&'a [u8]),
    /// A string variable that an earlier piece defines.
    SameAs {
        piece: usize,
        name: &'a [u8],
    },
    Number(Box<Expression<'a>>, Format),
}

/// A variable that takes the text of a piece.
struct Definition<'a> {
    name: &'a [u8],
    piece: usize,
    /// None for a string variable.
    format: Option<Format>,
}

/// What a variable or an expression of a pattern stands for.
pub struct Substitution<'a> {
    pub written: &'a [u8],
    pub value: Cow<'a, [u8]>,
}

/// Finds patterns in one input, and gives their variables the text that they capture.
pub struct Finder<'a> {
    pub input: &'a [u8],
    pub values: Values<'a>,
    /// The names that the last match defined, and their texts.
    pub captures: Vec<(&'a [u8], Range<usize>)>,
    /// Stands for a variable without a value. If there is none, such a variable is an error.
    pub wildcard: Option<&'a Regex>,
    searcher: Searcher,
    elements: Vec<Element<'a>>,
}

impl<'a> Finder<'a> {
    pub fn new(input: &'a [u8], values: Values<'a>, ignore_case: bool) -> Self {
        let searcher = Searcher::new(ignore_case);
        Self { input, values, captures: Vec::new(), wildcard: None, searcher, elements: Vec::new() }
    }

    /// The first match of `pattern` within `range` of the input. Defines the pattern's variables.
    pub fn find(
        &mut self,
        pattern: &'a Pattern<'a>,
        range: Range<usize>,
    ) -> Result<Option<Range<usize>>, Vec<Problem<'a>>> {
        let found = self.locate(pattern, range)?;
        if found.is_none() {
            return Ok(None);
        }
        for (definition, (name, range)) in pattern.definitions.iter().zip(&self.captures) {
            let text = &self.input[range.clone()];
            if let Some(format) = definition.format {
                let too_wide = || vec![Problem::at(name, "unable to represent numeric value")];
                self.values.numbers.insert(name, format.read(text).ok_or_else(too_wide)?);
            } else {
                self.values.strings.insert(name, text);
            }
        }
        Ok(found)
    }

    /// Patterns with equal keys have the same matches, whatever they call their variables.
    pub fn search_key(&self, pattern: &'a Pattern<'a>) -> Vec<Option<Element<'a>>> {
        pattern.pieces.iter().map(|piece| piece.element(&self.values).ok()).collect()
    }

    /// Like [`find`](Self::find), but changes no variable.
    pub fn locate(
        &mut self,
        pattern: &'a Pattern<'a>,
        range: Range<usize>,
    ) -> Result<Option<Range<usize>>, Vec<Problem<'a>>> {
        self.elements.clear();
        self.captures.clear();
        let mut problems = Vec::new();
        for piece in &pattern.pieces {
            match (piece.element(&self.values), self.wildcard) {
                (Ok(element), _) => self.elements.push(element),
                (Err(_), Some(wildcard)) => self.elements.push(Element::Regex(wildcard)),
                (Err(more), None) => problems.extend(more),
            }
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        // An empty pattern never matches, as in FileCheck, so that `-DNAME=` can turn off a
        // `CHECK-NOT: [[NAME]]`.
        let is_void =
            |element: &Element<'_>| matches!(element, Element::Literal(l) if l.is_empty());
        if pattern.definitions.is_empty() && self.elements.iter().all(is_void) {
            return Ok(None);
        }
        let split = match self.searcher.find(&self.elements, &self.input[range.clone()]) {
            Ok(Some(split)) => split,
            Ok(None) => return Ok(None),
            Err(error) => return Err(vec![Problem::at(pattern.text, error.to_string())]),
        };
        let extent =
            |first: usize, end: usize| range.start + split[first]..range.start + split[end];
        let captures = pattern.definitions.iter().map(|d| (d.name, extent(d.piece, d.piece + 1)));
        self.captures.extend(captures);
        Ok(Some(extent(0, pattern.pieces.len())))
    }
}

impl<'a> Piece<'a> {
    fn element(&'a self, values: &Values<'a>) -> Result<Element<'a>, Vec<Problem<'a>>> {
        Ok(match self {
            Self::Literal(text) => Element::Literal(Cow::Borrowed(text)),
            Self::Regex(regex) | Self::Implied(regex) => Element::Regex(regex),
            Self::SameAs { piece, .. } => Element::SameAs(*piece),
            Self::Variable(name) => match values.strings.get(name) {
                Some(value) => Element::Literal(Cow::Borrowed(value)),
                None => return Err(vec![undefined(name)]),
            },
            Self::Number(expression, format) => {
                Element::Literal(expression.render(*format, values)?.into_bytes().into())
            }
        })
    }

    fn substitution(&'a self, values: &Values<'a>) -> Option<Substitution<'a>> {
        let written = match self {
            Self::Variable(name) => name,
            Self::Number(expression, _) => expression.text,
            _ => return None,
        };
        let Ok(Element::Literal(value)) = self.element(values) else { return None };
        Some(Substitution { written, value })
    }
}

impl<'a> Pattern<'a> {
    /// For a directive that searches for nothing.
    pub fn empty(text: &'a [u8]) -> Self {
        Self { text, pieces: Vec::new(), definitions: Vec::new() }
    }

    /// Whether the pattern uses a variable or defines a string, which a label may not.
    pub fn involves_variables(&self) -> bool {
        self.definitions.iter().any(|definition| definition.format.is_none())
            || self
                .pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Variable(_) | Piece::Number(..)))
    }

    pub fn defined_names(&self) -> impl Iterator<Item = &'a [u8]> {
        self.definitions.iter().map(|definition| definition.name)
    }

    /// The substitutions whose variables have a value.
    pub fn substitutions(&'a self, values: &Values<'a>) -> Vec<Substitution<'a>> {
        self.pieces.iter().filter_map(|piece| piece.substitution(values)).collect()
    }

    /// The pattern with each variable that has a value replaced by it.
    pub fn filled_in(&'a self, values: &Values<'a>) -> Vec<u8> {
        let mut text = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            let substitution = piece.substitution(values);
            let parts: &[&[u8]] = match (piece, &substitution, self.definition_at(index)) {
                (_, Some(substitution), _) => &[&substitution.value],
                (Piece::Literal(literal), ..) => &[literal],
                (Piece::Implied(_), ..) => &[],
                (Piece::Regex(regex), _, None) => &[b"{{", &regex.source, b"}}"],
                (Piece::Regex(regex), _, Some(Definition { name, format: None, .. })) => {
                    &[b"[[", name, b":", &regex.source, b"]]"]
                }
                (Piece::Regex(_), _, Some(definition)) => &[b"[[#", definition.name, b":]]"],
                (Piece::Variable(name) | Piece::SameAs { name, .. }, ..) => &[b"[[", name, b"]]"],
                (Piece::Number(expression, _), ..) => &[b"[[#", expression.text, b"]]"],
            };
            text.extend(parts.concat());
        }
        text
    }

    /// The text that "possible intended match" is compared with. As in FileCheck, it is the pattern
    /// as one regex without its substitutions, so that both point at the same place.
    pub fn likeness(&self) -> Vec<u8> {
        if let [Piece::Literal(literal)] = self.pieces[..] {
            return literal.to_vec();
        }
        let mut text = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            let is_group = self.definition_at(index).is_some()
                || matches!(piece, Piece::Regex(regex) if regex.source.contains(&b'|'));
            text.extend(is_group.then_some(b'('));
            match piece {
                Piece::Literal(literal) => {
                    for byte in *literal {
                        text.extend(br"()^$|*+?.[]\{}".contains(byte).then_some(b'\\'));
                        text.push(*byte);
                    }
                }
                Piece::Regex(regex) | Piece::Implied(regex) => text.extend(&regex.source),
                Piece::SameAs { .. } => text.extend(br"\1"),
                Piece::Variable(_) | Piece::Number(..) => {}
            }
            text.extend(is_group.then_some(b')'));
        }
        text
    }

    fn definition_at(&self, piece: usize) -> Option<&Definition<'a>> {
        let found = self.definitions.binary_search_by_key(&piece, |definition| definition.piece);
        found.ok().map(|index| &self.definitions[index])
    }
}
