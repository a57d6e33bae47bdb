//! Analyses of a function. None changes it.
//!
//! Those that LLVM keeps in GlobalISel/Utils.h are free functions here too. Those that walk back
//! through many definitions are methods of [`ValueTracking`].

mod constants;
mod dominators;
mod effects;
pub mod evaluate;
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
mod value_tracking;

use std::cell::OnceCell;

pub use constants::*;
pub use dominators::*;
pub use effects::*;
pub use ir_types::holds_ir_float;
pub use known_bits::KnownBits;
pub use poison::*;
pub use query::{Query, ValueTracking};
pub use range::{ConstantRange, Overflow};
pub use report::REPORT;
pub use rllc_mir::post_order;

/// The analyses' caches.
#[derive(Default)]
pub(crate) struct Analyses {
    float_pointers: OnceCell<rustc_hash::FxHashSet<String>>,
}
