//! Reading errors: a cheap offset while reading, a line and a caret once shown.

use std::fmt;

/// A refusal at a byte offset of the source, and whether another release may accept the text. Boxed,
/// so that results stay small in hot code.
#[derive(Debug)]
pub(crate) struct SyntaxError(Box<(usize, String, bool)>);

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

impl SyntaxError {
    #[cold]
    pub(crate) fn new(offset: usize, message: impl Into<String>) -> Self {
        Self(Box::new((offset, message.into(), false)))
    }

    /// The same, about a name that another release may have.
    pub(crate) fn unknown_name(mut self) -> Self {
        self.0.2 = true;
        self
    }

    pub(crate) fn locate(self, file: &str, source: &str) -> ReadError {
        let (offset, message, may_be_of_another_release) = *self.0;
        let offset = source.floor_char_boundary(offset);
        let start = source[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        ReadError {
            file: file.to_owned(),
            line: source[..start].matches('\n').count() + 1,
            column: source[start..offset].chars().count() + 1,
            message,
            may_be_of_another_release,
            source_line: source[start..].lines().next().unwrap_or_default().to_owned(),
        }
    }
}

#[cold]
pub(crate) fn fail<T>(offset: usize, message: impl Into<String>) -> Result<T> {
    Err(SyntaxError::new(offset, message))
}

/// Why a file is not MIR. It displays as `FILE:LINE:COL: message`, the line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    pub message: String,
    pub source_line: String,
    may_be_of_another_release: bool,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, source_line, .. } = self;
        // Tabs are kept so that the caret lines up at any tab width.
        let before = source_line.chars().take(column - 1);
        let padding: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
        write!(f, "{file}:{line}:{column}: {message}\n{source_line}\n{padding}^")?;
        if self.may_be_of_another_release {
            write!(f, "\nnote: {}", crate::releases::SUPPORTED)?;
        }
        Ok(())
    }
}

impl std::error::Error for ReadError {}
