//! The grammar of a RUN line after substitution.

use std::fmt;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take, take_till};
use nom::character::complete::{one_of, space0};
use nom::combinator::{eof, opt, recognize, value};
use nom::multi::{many0, many1, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::quote;

#[derive(Clone, Debug, PartialEq)]
pub struct CommandList {
    /// Each pipeline, after what connects it to the one before.
    pub pipelines: Vec<(Connector, Vec<Command>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Connector {
    Always,
    And,
    Or,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    /// The word as a pattern, if it has a `*` or `?` outside quotes.
    pub glob: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Stdout = 1,
    Stderr = 2,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Redirect {
    Read(String),
    Write { stream: Stream, path: String, append: bool },
    Join { stream: Stream, target: Stream },
}

impl fmt::Display for Redirect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = |stream| if stream == Stream::Stderr { "2" } else { "" };
        match self {
            Self::Read(path) => write!(f, "< {}", quote(path)),
            Self::Write { stream, path, append } => {
                write!(f, "{}{} {}", number(*stream), if *append { ">>" } else { ">" }, quote(path))
            }
            Self::Join { stream, target } => write!(f, "{}>&{}", number(*stream), *target as u8),
        }
    }
}

impl CommandList {
    pub fn parse(line: &str) -> Result<Self, String> {
        if line.trim().is_empty() {
            return Ok(Self { pipelines: Vec::new() });
        }
        let rest = match list(line) {
            Ok(("", list)) => return Ok(list),
            Ok((rest, _)) => rest,
            Err(_) => line.trim_start(),
        };
        Err(match rest.chars().next() {
            Some('\'' | '"') => format!("a quote is not closed: {rest}"),
            Some('&') if !rest.starts_with("&&") => "'&' is not supported".to_owned(),
            _ => format!("cannot read the command at: {rest}"),
        })
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.pipelines.iter().flat_map(|(_, pipeline)| pipeline)
    }
}

fn list(input: &str) -> IResult<&str, CommandList> {
    let pipeline = || separated_list1(tag("|"), command);
    let connector = alt((
        value(Connector::And, tag("&&")),
        value(Connector::Or, tag("||")),
        value(Connector::Always, tag(";")),
    ));
    (pipeline(), many0((connector, pipeline())), opt((tag(";"), space0, eof)))
        .map(|(first, mut pipelines, _)| {
            pipelines.insert(0, (Connector::Always, first));
            CommandList { pipelines }
        })
        .parse(input)
}

fn command(input: &str) -> IResult<&str, Command> {
    let part = alt((redirect.map(|found| (None, found)), word.map(|w| (Some(w), Vec::new()))));
    preceded(space0, many1(terminated(part, space0)))
        .map_opt(|parts| {
            let mut command = Command::default();
            for (word, redirects) in parts {
                command.words.extend(word);
                command.redirects.extend(redirects);
            }
            (!command.words.is_empty()).then_some(command)
        })
        .parse(input)
}

fn redirect(input: &str) -> IResult<&str, Vec<Redirect>> {
    use Stream::{Stderr, Stdout};
    let path = || preceded(space0, word).map(|word| word.text);
    let number = || alt((value(Stdout, tag("1")), value(Stderr, tag("2"))));
    let source = || terminated(opt(number()), tag(">")).map(|stream| stream.unwrap_or(Stdout));
    alt((
        (source(), tag("&"), number())
            .map(|(stream, _, target)| vec![Redirect::Join { stream, target }]),
        (alt((tag("&>>"), tag("&>"), tag(">&"))), path()).map(|(operator, path)| {
            let write = Redirect::Write { stream: Stdout, path, append: operator == "&>>" };
            vec![write, Redirect::Join { stream: Stderr, target: Stdout }]
        }),
        (source(), opt(tag(">")), path()).map(|(stream, second, path)| {
            vec![Redirect::Write { stream, path, append: second.is_some() }]
        }),
        preceded(tag("<"), path()).map(|path| vec![Redirect::Read(path)]),
    ))
    .parse(input)
}

fn word(input: &str) -> IResult<&str, Word> {
    let bare = is_not(" \t'\"\\|&;<>");
    let escaped = preceded(tag("\\"), take(1usize));
    let single_quoted = delimited(tag("'"), take_till(|c| c == '\''), tag("'"));
    // As in lit, `\` is special in double quotes only before `"` and itself.
    let piece = alt((is_not("\"\\"), preceded(tag("\\"), recognize(one_of("\"\\"))), tag("\\")));
    let double_quoted = delimited(tag("\""), many0(piece), tag("\"")).map(|p| p.concat());
    let quoted = alt((alt((escaped, single_quoted)).map(str::to_owned), double_quoted));
    many1(alt((bare.map(|text: &str| (text.to_owned(), false)), quoted.map(|text| (text, true)))))
        .map(|parts| {
            let is_glob = parts.iter().any(|(text, quoted)| !quoted && text.contains(['*', '?']));
            let pattern =
                parts.iter().map(
                    |(text, quoted)| {
                        if *quoted { glob::Pattern::escape(text) } else { text.clone() }
                    },
                );
            let glob = is_glob.then(|| pattern.collect());
            Word { text: parts.into_iter().map(|(text, _)| text).collect(), glob }
        })
        .parse(input)
}
