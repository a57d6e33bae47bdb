//! The combiner, and the Rust side of the generic combines in passes/rules/combine.

mod driver;

pub use driver::{Combiner, Requeue};
