//! Errors and warnings about rule files.

use std::collections::BTreeMap;
use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::source::{Source, Span};

/// The most diagnostics of one compilation. Each costs a pass over its file, and nobody reads more.
const DIAGNOSTIC_LIMIT: usize = 100;

/// Whether a diagnostic stops the compilation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Severity {
    /// The rules cannot be used.
    Error,
    /// The rules work, but perhaps not as they read.
    Warning,
}

/// One finding about a rule file. It displays as `FILE:LINE:COLUMN: error: MESSAGE`, followed by
/// the lines concerned.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// The name of the file.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// One line that names the cause.
    pub message: String,
    excerpt: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}: {}", self.path, self.line, self.column, self.excerpt)
    }
}

/// All diagnostics of a compilation that failed, in the order of the files.
#[derive(Debug)]
pub struct Error(pub Vec<Diagnostic>);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        out.write_str(&texts.join("\n\n"))?;
        if texts.len() == DIAGNOSTIC_LIMIT {
            write!(out, "\n\nstopping after {DIAGNOSTIC_LIMIT} diagnostics")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// A diagnostic whose span is not yet resolved to a line and column.
#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    severity: Severity,
    span: Span,
    message: String,
    related: Option<(Span, &'static str)>,
}

pub(crate) type Result<T> = std::result::Result<T, Mistake>;

/// The mistakes found so far. A loop repeats its body's, so only the first at each place is kept.
#[derive(Default)]
pub(crate) struct Findings(BTreeMap<(usize, usize), Mistake>);

impl Findings {
    pub fn add(&mut self, mistake: Mistake) {
        let place = (mistake.span.source, mistake.span.start);
        let is_taken = |first: &Mistake| first.is_error() || !mistake.is_error();
        if !self.0.get(&place).is_some_and(is_taken) {
            self.0.insert(place, mistake);
        }
    }

    /// The value of `result`, or else `None` once its mistake is noted.
    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|mistake| self.add(mistake)).ok()
    }

    /// The warnings, if there is no error.
    pub fn report(&self, sources: &[Source]) -> std::result::Result<Vec<Diagnostic>, Error> {
        let mut shown: Vec<&Mistake> = self.0.values().collect();
        if shown.len() > DIAGNOSTIC_LIMIT && shown.iter().any(|mistake| mistake.is_error()) {
            shown.retain(|mistake| mistake.is_error());
        }
        shown.truncate(DIAGNOSTIC_LIMIT);
        let diagnostics = shown.iter().map(|mistake| mistake.place_in(sources)).collect();
        match shown.iter().any(|mistake| mistake.is_error()) {
            true => Err(Error(diagnostics)),
            false => Ok(diagnostics),
        }
    }
}

impl Span {
    pub(crate) fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { severity: Severity::Error, span: self, message: message.into(), related: None }
    }

    pub(crate) fn warning(self, message: impl Into<String>) -> Mistake {
        Mistake { severity: Severity::Warning, ..self.mistake(message) }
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
        let hint = nearest(name, known).map(|other| format!("did you mean `{other}`?"));
        self.mistake(format!("unknown {what} `{name}`")).hint(hint)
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
    fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn see(self, span: Span, label: &'static str) -> Mistake {
        Mistake { related: Some((span, label)), ..self }
    }

    /// Adds what to write instead, if that is known.
    pub fn hint(mut self, hint: Option<impl fmt::Display>) -> Mistake {
        self.message.extend(hint.map(|hint| format!("; {hint}")));
        self
    }

    pub fn render(self, sources: &[Source]) -> Error {
        Error(vec![self.place_in(sources)])
    }

    fn place_in(&self, sources: &[Source]) -> Diagnostic {
        let snippet = |span: Span, kind: AnnotationKind, label: Option<&'static str>| {
            let source = &sources[span.source];
            let mark = kind.span(span.start..span.end).label(label);
            Snippet::source(&source.text).path(&source.path).annotation(mark)
        };
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let primary = snippet(self.span, AnnotationKind::Primary, None);
        let mut group = level.primary_title(&self.message).element(primary);
        if let Some((span, label)) = self.related {
            group = group.element(snippet(span, AnnotationKind::Context, Some(label)));
        }
        let source = &sources[self.span.source];
        let (line, column) = source.line_and_column(self.span.start);
        Diagnostic {
            severity: self.severity,
            path: source.path.clone(),
            line,
            column,
            message: self.message.clone(),
            excerpt: Renderer::plain().render(&[group]),
        }
    }
}
