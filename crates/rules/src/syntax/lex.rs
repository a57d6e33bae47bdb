//! Tokens.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{anychar, char, digit1, multispace1, one_of};
use nom::combinator::{not, opt, recognize};
use nom::multi::{many0_count, many1_count};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::ast::Name;
use crate::Span;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    /// A name or a number.
    Word,
    Reg,
    PhysReg,
    Intrinsic,
    Text,
    Symbol,
    /// A character that the language does not use.
    Stray,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub class: Class,
    pub text: Name,
    pub span: Span,
    pub starts_line: bool,
    /// Whether blank space precedes it: `f(x)` is a call, and `G_NEG (x)` is not.
    pub spaced: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text && self.class != Class::Text
    }

    pub fn is_name(&self) -> bool {
        self.class == Class::Word && !self.text.starts_with(|first: char| first.is_ascii_digit())
    }
}

fn letters(input: &str) -> IResult<&str, &str> {
    take_while1(|letter: char| letter.is_ascii_alphanumeric() || letter == '_').parse(input)
}

/// Letters, with `{NAME}` wherever a loop variable is to be pasted in.
fn word(input: &str) -> IResult<&str, &str> {
    recognize(many1_count(alt((letters, delimited(char('{'), letters, char('}')))))).parse(input)
}

/// `0.5` or `1e-3`. A dot without a digit after it starts a range.
fn float(input: &str) -> IResult<&str, &str> {
    let exponent = || recognize((one_of("eE"), opt(one_of("+-")), digit1));
    let fraction = recognize((char('.'), digit1, opt(exponent())));
    recognize((digit1, alt((fraction, exponent())), not(letters))).parse(input)
}

fn blank(input: &str) -> IResult<&str, &str> {
    let comment = preceded(tag("//"), take_till(|letter| letter == '\n'));
    recognize(many0_count(alt((multispace1, comment)))).parse(input)
}

fn token(input: &str) -> IResult<&str, (Class, &str)> {
    let dotted = recognize((word, many0_count((char('.'), word))));
    let text = delimited(char('"'), take_till(|letter| matches!(letter, '"' | '\n')), char('"'));
    let comparison = alt((tag("=="), tag("!="), tag("<="), tag(">="), tag("&&"), tag("||")));
    let long = alt((tag("..="), tag(".."), tag("::"), tag("->"), tag("~="), tag("<<"), tag(">>")));
    let short = recognize(one_of("()[]{},:.=<>+-*/%&|^~!@?"));
    alt((
        alt((float, word)).map(|text| (Class::Word, text)),
        recognize((char('%'), word)).map(|text| (Class::Reg, text)),
        preceded(char('$'), word).map(|text| (Class::PhysReg, text)),
        preceded(char('@'), dotted).map(|text| (Class::Intrinsic, text)),
        text.map(|text| (Class::Text, text)),
        alt((comparison, long, short)).map(|text| (Class::Symbol, text)),
        recognize(anychar).map(|text| (Class::Stray, text)),
    ))
    .parse(input)
}

/// `file` gives the tokens their source and layer.
pub fn lex(file: Span, text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        let (after, gap) = blank(rest).unwrap_or((rest, ""));
        let start = text.len() - after.len();
        let Ok((after, (class, lexeme))) = token(after) else { return tokens };
        let span = Span { start, end: text.len() - after.len(), ..file };
        let (starts_line, spaced) = (gap.contains('\n'), !gap.is_empty());
        tokens.push(Token { class, text: lexeme.into(), span, starts_line, spaced });
        rest = after;
    }
}
