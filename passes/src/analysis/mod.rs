//! Questions about a function, as methods of [`crate::Context`]. None changes the function.

mod constants;
mod effects;
mod order;

pub use order::post_order;

/// What the analyses keep between questions.
#[derive(Default)]
pub(crate) struct Analyses {}
