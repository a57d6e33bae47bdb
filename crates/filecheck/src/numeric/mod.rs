//! Numeric blocks: `[[#FORMAT, NAME: == expression]]`, in which every part is optional.

mod expression;
mod format;
mod parse;

pub use expression::Expression;
pub use format::Format;
pub use parse::Syntax;

use crate::source::Problem;

/// No value is wider, so that arithmetic and printing stay quick.
const MAX_VALUE_BITS: u64 = 1 << 16;

pub struct NumericBlock<'a> {
    pub format: Format,
    pub defines: Option<&'a [u8]>,
    /// Without one, any number in the format matches.
    pub expression: Option<Expression<'a>>,
}

fn overflow(block: &[u8]) -> Problem<'_> {
    Problem::at(block, "unable to substitute variable or numeric expression: overflow error")
}
