//! Rule files, and places in them.

/// A file sees the names of its own layer and of earlier ones, and may hide the latter. So new
/// built-in rules and definitions do not break a user's file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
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
    /// If the text is a translation, the line of `path` that all of it comes from.
    pub origin: Option<usize>,
}

/// A range of bytes in one of the compiler's sources. Spans sort in the order of reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Span {
    pub source: usize,
    pub layer: Layer,
    pub start: usize,
    pub end: usize,
}

impl Source {
    /// A user's file.
    pub fn new(path: impl Into<String>, text: &str) -> Source {
        Source {
            layer: Layer::User,
            path: path.into(),
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
            origin: None,
        }
    }

    /// The line and column of a byte offset, counted from 1.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        if let Some(line) = self.origin {
            return (line, 1);
        }
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl Span {
    /// Extends the span to the end of `last`, unless substitution brought that from elsewhere.
    pub(crate) fn to(self, last: Span) -> Span {
        let follows = self.source == last.source && (self.end..self.end + 200).contains(&last.end);
        Span { end: if follows { last.end } else { self.end }, ..self }
    }

    pub(crate) fn contains(self, inner: Span) -> bool {
        self.source == inner.source && (self.start..self.end).contains(&inner.start)
    }
}
