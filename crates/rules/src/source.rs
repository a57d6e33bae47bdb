//! Rule files, places in them, and errors that point at those places.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A file sees the names of its own layer and of earlier ones, and may hide the latter. So new
/// built-in rules and definitions do not break a user's file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Layer {
    #[default]
    Generic,
    Target,
    User,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub layer: Layer,
    pub path: String,
    pub text: String,
}

/// A range of bytes in one of the compiler's sources.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Span {
    pub source: usize,
    pub layer: Layer,
    pub start: usize,
    pub end: usize,
}

/// A rendered diagnostic: `FILE:LINE:COL: error: ...`, then the lines concerned.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// An error that has not met its source text yet.
#[derive(Debug)]
pub(crate) struct Mistake {
    span: Span,
    message: String,
    related: Option<(Span, &'static str)>,
}

pub(crate) type Result<T> = std::result::Result<T, Mistake>;

impl Source {
    /// A user's file.
    pub fn new(path: impl Into<String>, text: &str) -> Source {
        Source {
            layer: Layer::User,
            path: path.into(),
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
        }
    }

    /// Counted from 1.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl Span {
    pub(crate) fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { span: self, message: message.into(), related: None }
    }

    pub(crate) fn declared_twice(self, name: &str, first: Span) -> Mistake {
        self.mistake(format!("`{name}` is declared twice")).see(first, "first here")
    }

    pub(crate) fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.mistake(message))
    }

    pub(crate) fn unknown<'a>(
        self,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Mistake {
        let hint = nearest(name, known).map(|other| format!("; did you mean `{other}`?"));
        self.mistake(format!("unknown {what} `{name}`{}", hint.unwrap_or_default()))
    }

    /// Up to the end of `last`, unless substitution brought that from elsewhere.
    pub(crate) fn to(self, last: Span) -> Span {
        let follows = self.source == last.source && (self.end..self.end + 200).contains(&last.end);
        Span { end: if follows { last.end } else { self.end }, ..self }
    }
}

/// `1 result`, `2 results`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The known name that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = name.len() / 3 + 1;
    let alike = known.into_iter().filter(|other| other.len().abs_diff(name.len()) <= limit);
    let scored = alike.map(|other| (strsim::levenshtein(name, other), other));
    scored.min().filter(|&(distance, _)| distance <= limit).map(|(_, other)| other)
}

impl Mistake {
    pub fn see(self, span: Span, label: &'static str) -> Mistake {
        Mistake { related: Some((span, label)), ..self }
    }

    pub fn render(self, sources: &[Source]) -> Error {
        let snippet = |span: Span, kind: AnnotationKind, label: Option<&'static str>| {
            let source = &sources[span.source];
            let mark = kind.span(span.start..span.end).label(label);
            Snippet::source(&source.text).path(&source.path).annotation(mark)
        };
        let mut group = Level::ERROR.primary_title(&self.message).element(snippet(
            self.span,
            AnnotationKind::Primary,
            None,
        ));
        if let Some((span, label)) = self.related {
            group = group.element(snippet(span, AnnotationKind::Context, Some(label)));
        }
        let source = &sources[self.span.source];
        let (line, column) = source.line_and_column(self.span.start);
        Error(format!("{}:{line}:{column}: {}", source.path, Renderer::plain().render(&[group])))
    }
}
