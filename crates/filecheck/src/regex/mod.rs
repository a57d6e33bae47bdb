//! POSIX extended regular expressions over bytes, with back-references.
//!
//! A pattern is never compiled as a whole. It is a sequence of [`Element`]s: literal texts, and
//! [`Regex`] fragments that are compiled once however many patterns use them. A search finds the
//! leftmost match, of those the longest, and within it gives each element in turn the most it can
//! take. `.` and `[^x]` do not match a line end; `^` and `$` match beside one.

mod bracket;
mod compile;
mod execute;
mod search;

pub use search::{Element, Searcher};

use bracket::ByteSet;

pub struct Regex {
    pub source: Vec<u8>,
    program: Vec<Instruction>,
    slot_count: usize,
    has_back_reference: bool,
    can_match_line_end: bool,
}

/// Offsets count from the instruction that holds them, so that code can be copied.
#[derive(Clone, Copy)]
enum Instruction {
    /// One byte of the set.
    One(ByteSet),
    /// Any number of bytes of the set.
    Any(ByteSet),
    /// Continues with the next instruction, or alternatively this far ahead.
    Fork(usize),
    Jump(usize),
    /// Notes the position in a slot.
    Save(usize),
    /// Continues, or alternatively loops `back` if input was consumed since `slot` was saved.
    Repeat {
        slot: usize,
        back: usize,
    },
    /// The text between the positions in this slot and the next.
    BackReference(usize),
    Assert(Boundary),
}

#[derive(Clone, Copy)]
enum Boundary {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
}

/// Why a regex is invalid, in the words of POSIX's `regerror` where it has any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("empty (sub)expression")]
    Empty,
    #[error("parentheses not balanced")]
    Parentheses,
    #[error("brackets ([ ]) not balanced")]
    Brackets,
    #[error("braces not balanced")]
    Braces,
    #[error("repetition-operator operand invalid")]
    RepetitionOperand,
    #[error("invalid repetition count(s)")]
    RepetitionCount,
    #[error("invalid character range")]
    Range,
    #[error("invalid character class")]
    Class,
    #[error("invalid collating element")]
    CollatingElement,
    #[error("invalid backreference number")]
    BackReference,
    #[error("trailing backslash (\\)")]
    TrailingBackslash,
    #[error("groups nest deeper than {} levels", compile::MAX_NESTING)]
    TooDeep,
    #[error("expands to more than {} instructions", compile::MAX_PROGRAM_LENGTH)]
    TooLarge,
}

/// A search exceeded its budget of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("regex needs too much work on this input; simplify its repetitions or back-references")]
pub struct TooMuchWork;

#[cfg(test)]
mod tests;

/// By identity, since equal sources share one compiled form.
impl PartialEq for Regex {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Regex {}

impl std::hash::Hash for Regex {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
