//! Reads `.shapes` files. Each block is MIR with holes, and stands for every way to fill them.
//!
//! docs/shapes.md describes the syntax.

use std::sync::Arc;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while1};
use nom::character::complete::{char, i64 as number, multispace0, one_of, satisfy, space0, space1};
use nom::combinator::{opt, peek, recognize};
use nom::multi::{many0, many0_count, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};
use rllc_rules::Source;

const MAX_SHAPES: usize = 20_000;
const MAX_SHAPE_BYTES: usize = 20_000;
const MAX_REPEATS: i64 = 256;
const MAX_NESTING: usize = 16;

/// `FILE:LINE:COL: error: ...`
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct GridError(String);

/// One block of a file.
pub struct Grid {
    /// The rules that are to run on its shapes.
    pub rules: Vec<String>,
    pub cpu: Option<String>,
    pub features: Vec<String>,
    source: Arc<Source>,
    start: Place,
    body: Vec<Piece>,
}

/// A place in a file, as the length of what follows it.
#[derive(Clone, Copy)]
struct Place(usize);

enum Piece {
    Text(String),
    Value(Expression),
    Range(Expression, Expression),
    Choice(Vec<Vec<Piece>>),
    Repeat { index: String, count: Expression, separator: &'static str, body: Vec<Piece> },
    Let { place: Place, names: Vec<String>, values: Vec<Piece> },
}

/// Evaluated from left to right.
struct Expression {
    place: Place,
    first: Atom,
    rest: Vec<(char, Atom)>,
}

enum Atom {
    Number(i64),
    Variable(String),
}

struct Mistake(Place, String);

type Outcome<T> = Result<T, Mistake>;

fn fail<T>(rest: &str, message: &str) -> Outcome<T> {
    Err(Mistake(Place(rest.len()), message.to_owned()))
}

impl Mistake {
    fn render(self, source: &Source) -> GridError {
        let Mistake(Place(rest), message) = self;
        let (line, column) = source.line_and_column(source.text.len() - rest);
        GridError(format!("{}:{line}:{column}: error: {message}", source.path))
    }
}

impl Grid {
    pub fn read_all(path: &str, text: &str) -> Result<Vec<Grid>, GridError> {
        let mut source = Source::new(path, text);
        let code = source.text.lines().map(|line| line.split("//").next().unwrap_or_default());
        source.text = code.flat_map(|line| [line, "\n"]).collect();
        let source = Arc::new(source);
        let (mut rest, mut grids) = (source.text.trim_start(), Vec::new());
        while !rest.is_empty() {
            grids.push(Grid::read(&source, &mut rest).map_err(|mistake| mistake.render(&source))?);
            rest = rest.trim_start();
        }
        Ok(grids)
    }

    fn read(source: &Arc<Source>, rest: &mut &str) -> Outcome<Grid> {
        let start = Place(rest.len());
        let name = take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let names = separated_list1((char(','), multispace0), name.map(str::to_owned));
        let option = |flag| {
            let value = take_till1(|c: char| c.is_whitespace() || c == '{');
            opt(preceded((multispace0, tag(flag)), value.map(str::to_owned)))
        };
        let header = (names, option("-mcpu="), option("-mattr="));
        let header = delimited((tag("shapes"), space1), header, (multispace0, char('{')));
        let Some((rules, cpu, features)) = take(rest, header) else {
            return fail(rest, "expected `shapes RULE, ... [-mcpu=CPU] [-mattr=FEATURES] {`");
        };
        let body = pieces(rest, &['}'], 0)?;
        close(rest, start)?;
        let features = features.into_iter().collect();
        Ok(Grid { rules, cpu, features, source: source.clone(), start, body })
    }

    /// `FILE:LINE`
    pub fn place(&self) -> String {
        let (line, _) = self.source.line_and_column(self.source.text.len() - self.start.0);
        format!("{}:{line}", self.source.path)
    }

    /// An error about the block as a whole.
    pub fn error(&self, message: String) -> GridError {
        Mistake(self.start, message).render(&self.source)
    }

    /// The text of each shape, without indentation or empty lines. `P` is `pointer_bits`.
    pub fn shapes(&self, pointer_bits: u32) -> Result<Vec<String>, GridError> {
        let empty = Draft { text: String::new(), bound: vec![("P", pointer_bits.to_string())] };
        let drafts = self.fill(&self.body, empty).map_err(|error| error.render(&self.source))?;
        let tidy = |draft: Draft<'_>| -> String {
            let lines = draft.text.lines().map(str::trim).filter(|line| !line.is_empty());
            lines.flat_map(|line| [line, "\n"]).collect()
        };
        Ok(drafts.into_iter().map(tidy).collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }

    fn fill<'a>(&self, pieces: &'a [Piece], draft: Draft<'a>) -> Outcome<Vec<Draft<'a>>> {
        pieces.iter().try_fold(vec![draft], |drafts, piece| {
            self.branch(drafts, |draft| self.fill_one(piece, draft))
        })
    }

    /// Continues each of `items` in all the ways that `ways` gives, within the limits.
    fn branch<'a, T>(
        &self,
        items: impl IntoIterator<Item = T>,
        mut ways: impl FnMut(T) -> Outcome<Vec<Draft<'a>>>,
    ) -> Outcome<Vec<Draft<'a>>> {
        let mut drafts = Vec::new();
        for item in items {
            drafts.extend(ways(item)?);
            if drafts.len() > MAX_SHAPES {
                return Err(Mistake(self.start, format!("this has over {MAX_SHAPES} shapes")));
            } else if drafts.last().is_some_and(|draft| draft.text.len() > MAX_SHAPE_BYTES) {
                return Err(Mistake(
                    self.start,
                    format!("a shape has over {MAX_SHAPE_BYTES} bytes"),
                ));
            }
        }
        Ok(drafts)
    }

    fn fill_one<'a>(&self, piece: &'a Piece, draft: Draft<'a>) -> Outcome<Vec<Draft<'a>>> {
        match piece {
            Piece::Text(text) => Ok(vec![draft.and(text)]),
            Piece::Value(value) => {
                let text = value.text(&draft)?;
                Ok(vec![draft.and(&text)])
            }
            Piece::Range(from, to) => self.branch(from.number(&draft)?..to.number(&draft)?, |n| {
                Ok(vec![draft.clone().and(&n.to_string())])
            }),
            Piece::Choice(options) => {
                self.branch(options, |option| self.fill(option, draft.clone()))
            }
            Piece::Repeat { index, count, separator, body } => {
                let times = count.number(&draft)?;
                if times > MAX_REPEATS {
                    return Err(Mistake(count.place, format!("this is over {MAX_REPEATS}")));
                }
                let outer = draft.bound.len();
                (0..times).try_fold(vec![draft], |drafts, time| {
                    let mut drafts = self.branch(drafts, |mut draft| {
                        draft.bound.push((index, time.to_string()));
                        self.fill(body, draft.and(if time == 0 { "" } else { separator }))
                    })?;
                    drafts.iter_mut().for_each(|draft| draft.bound.truncate(outer));
                    Ok(drafts)
                })
            }
            Piece::Let { place, names, values } => {
                let start = draft.text.len();
                self.branch(self.fill(values, draft)?, |mut draft| {
                    let text = draft.text.split_off(start);
                    if text.split(';').count() != names.len() {
                        let message = format!("`{text}` is not one value for each name");
                        return Err(Mistake(*place, message));
                    }
                    let values = text.split(';').map(|value| value.trim().to_owned());
                    draft.bound.extend(names.iter().map(String::as_str).zip(values));
                    Ok(vec![draft])
                })
            }
        }
    }
}

/// The start of a shape, and the variables with which it goes on.
#[derive(Clone)]
struct Draft<'a> {
    text: String,
    bound: Vec<(&'a str, String)>,
}

impl Draft<'_> {
    fn and(mut self, text: &str) -> Self {
        self.text += text;
        self
    }
}

impl Expression {
    fn text(&self, draft: &Draft<'_>) -> Outcome<String> {
        let mistake = |message| Mistake(self.place, message);
        let read = |atom: &Atom| match atom {
            Atom::Number(number) => Ok(number.to_string()),
            Atom::Variable(name) => (draft.bound.iter().rfind(|(each, _)| each == name))
                .map(|(_, value)| value.clone())
                .ok_or_else(|| mistake(format!("unknown variable `{name}`"))),
        };
        self.rest.iter().try_fold(read(&self.first)?, |left, (operator, right)| {
            let (left, right) = (self.as_number(&left)?, self.as_number(&read(right)?)?);
            let result = match operator {
                '+' => left.checked_add(right),
                '-' => left.checked_sub(right),
                '*' => left.checked_mul(right),
                _ => left.checked_div(right),
            };
            let result = result.map(|result| result.to_string());
            result.ok_or_else(|| mistake(format!("{left} {operator} {right} has no value")))
        })
    }

    fn number(&self, draft: &Draft<'_>) -> Outcome<i64> {
        self.as_number(&self.text(draft)?)
    }

    fn as_number(&self, text: &str) -> Outcome<i64> {
        text.parse().map_err(|_| Mistake(self.place, format!("`{text}` is not a number")))
    }
}

/// Runs `parser`, and moves past what it has read.
fn take<'a, P>(rest: &mut &'a str, mut parser: P) -> Option<P::Output>
where
    P: Parser<&'a str, Error = ()>,
{
    let (after, found) = parser.parse(rest).ok()?;
    *rest = after;
    Some(found)
}

fn close(rest: &mut &str, opened: Place) -> Outcome<()> {
    take(rest, char('}')).map(drop).ok_or(Mistake(opened, "this has no closing `}`".to_owned()))
}

fn variable(input: &str) -> IResult<&str, String, ()> {
    let later = satisfy(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let name = recognize((satisfy(|c| c.is_ascii_uppercase()), many0_count(later)));
    name.map(str::to_owned).parse(input)
}

fn expression(input: &str) -> IResult<&str, Expression, ()> {
    let atom =
        || delimited(space0, alt((number.map(Atom::Number), variable.map(Atom::Variable))), space0);
    let place = Place(input.len());
    let chain = (atom(), many0((one_of("+-*/"), atom())));
    chain.map(|(first, rest)| Expression { place, first, rest }).parse(input)
}

/// Text, holes and `let`s, up to one of `ends`.
fn pieces(rest: &mut &str, ends: &[char], depth: usize) -> Outcome<Vec<Piece>> {
    if depth > MAX_NESTING {
        return fail(rest, "this is nested too deeply");
    }
    let mut found = Vec::new();
    while !rest.is_empty() && !rest.starts_with(ends) {
        let place = Place(rest.len());
        let names = separated_list1((char(';'), space0), terminated(variable, space0));
        let binding = delimited((multispace0, tag("let ")), names, char('='));
        found.push(if let Some(names) = take(rest, binding) {
            Piece::Let { place, names, values: pieces(rest, &['\n', '}'], depth + 1)? }
        } else if take(rest, char('{')).is_some() {
            let hole = hole(rest, depth + 1)?;
            close(rest, place)?;
            hole
        } else {
            let is_end = |&(at, c): &(usize, char)| at > 0 && "{|}\n".contains(c);
            let length = rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at);
            let text;
            (text, *rest) = rest.split_at(length);
            Piece::Text(text.to_owned())
        });
    }
    Ok(found)
}

fn hole(rest: &mut &str, depth: usize) -> Outcome<Piece> {
    let repeat = (terminated(variable, (space0, char('<'))), expression, one_of(",:"), space0);
    if let Some((index, count, mark, _)) = take(rest, repeat) {
        let separator = if mark == ',' { ", " } else { "\n" };
        return Ok(Piece::Repeat { index, count, separator, body: pieces(rest, &['}'], depth)? });
    } else if let Some(value) = take(rest, terminated(expression, peek(char('}')))) {
        return Ok(Piece::Value(value));
    }
    let mut options = Vec::new();
    loop {
        *rest = rest.trim_start();
        let range = separated_pair(expression, tag(".."), expression);
        let mut option = match take(rest, terminated(range, (multispace0, peek(one_of("|}"))))) {
            Some((from, to)) => vec![Piece::Range(from, to)],
            None => pieces(rest, &['|', '}'], depth)?,
        };
        while let Some(Piece::Text(text)) = option.last_mut() {
            text.truncate(text.trim_end().len());
            if !text.is_empty() {
                break;
            }
            option.pop();
        }
        options.push(option);
        if take(rest, char('|')).is_none() {
            return Ok(Piece::Choice(options));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Grid;

    fn shapes(body: &str) -> Result<String, String> {
        let grids = Grid::read_all("f", &format!("shapes r {{\n{body}\n}}"));
        let shapes = grids.and_then(|grids| grids[0].shapes(64));
        shapes.map(|all| all.join("/").replace('\n', "")).map_err(|error| error.to_string())
    }

    #[test]
    fn holes_are_filled_in_every_way() {
        for (body, expected) in [
            ("{a | b}{1..3} // {c|d}", "a1/a2/b1/b2"),
            ("{nuw|} s{P}", "nuw s64/s64"),
            (
                "let N; T = {2; s8 | 3; p0}\n{I<N, %{I}({T})}",
                "%0(s8), %1(s8)/%0(p0), %1(p0), %2(p0)",
            ),
            ("let N = 2\n{I<N, {u|N..N+1}}", "u, u/u, 2/2, u/2, 2"),
            ("{I<2:\n let V = {I+1*3}\n {V};\n}", "3;6;"),
        ] {
            assert_eq!(shapes(body).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn mistakes_have_a_place() {
        for (body, expected) in [
            ("s{W}", "f:2:3: error: unknown variable `W`"),
            ("let T = s8\n{T*2}", "f:3:2: error: `s8` is not a number"),
            ("{1/0}", "f:2:2: error: 1 / 0 has no value"),
            ("{a|b", "f:1:1: error: this has no closing `}`"),
            ("{I<99, {a|b}}", "f:1:1: error: this has over 20000 shapes"),
            ("{0..9999999999}", "f:1:1: error: this has over 20000 shapes"),
            ("{I<200: {J<200: {K<200: x}}}", "f:1:1: error: a shape has over 20000 bytes"),
            (&"{".repeat(99), "f:2:18: error: this is nested too deeply"),
        ] {
            assert_eq!(shapes(body), Err(expected.to_owned()));
        }
    }
}
