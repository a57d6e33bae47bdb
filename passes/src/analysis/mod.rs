//! Questions about a function, as methods of [`crate::Context`]. None changes the function.

mod constants;
mod dominators;
mod effects;
pub mod evaluate;
mod hooks;
mod ir_types;
mod known_bits;
mod nan;
mod poison;
mod query;
mod range;
mod report;
mod sign_bits;
#[cfg(test)]
mod tests;
mod value_bits;

use std::cell::OnceCell;

pub use hooks::{BooleanContents, ValueHooks};
pub use known_bits::KnownBits;
pub use query::Query;
pub use range::{ConstantRange, Overflow};
pub use report::REPORT;
pub use rllc_mir::{Dominators, post_order};

/// What the analyses keep between questions.
#[derive(Default)]
pub(crate) struct Analyses {
    dominators: OnceCell<Dominators>,
    float_pointers: OnceCell<rustc_hash::FxHashSet<String>>,
}
