//! Questions about a function, as methods of [`crate::Context`]. None changes the function.

mod constants;
mod effects;

pub use rllc_mir::{Dominators, post_order};

/// What the analyses keep between questions.
#[derive(Default)]
pub(crate) struct Analyses {}
