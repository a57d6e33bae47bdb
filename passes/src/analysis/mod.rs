//! Analyses of a function. None changes it.
//!
//! Those that LLVM keeps in GlobalISel/Utils.h are free functions here too. Those that walk back
//! through many definitions are methods of [`ValueTracking`].

mod constants;
mod dominators;
mod effects;
pub mod evaluate;
mod ir_types;
mod joins;
mod known_bits;
mod nan;
mod poison;
mod query;
mod range;
mod report;
mod sign_bits;
#[cfg(test)]
mod tests;
mod uniformity;
mod value_tracking;

use std::cell::{OnceCell, RefCell};

pub use constants::*;
pub use dominators::*;
pub use effects::*;
pub use ir_types::{has_ir_metadata, holds_ir_float, ir_parameter};
pub use known_bits::KnownBits;
pub use poison::*;
pub use query::{Query, ValueTracking};
pub use range::{ConstantRange, Overflow};
pub use report::REPORT;
pub use rllc_mir::post_order;
use rustc_hash::{FxHashMap, FxHashSet};
pub use uniformity::{DivergenceSources, TemporalDivergence, Uniformity, Variation};

/// The analyses' caches.
#[derive(Default)]
pub(crate) struct Analyses {
    float_pointers: OnceCell<FxHashSet<String>>,
    values_with_metadata: RefCell<FxHashMap<&'static str, FxHashSet<String>>>,
}
