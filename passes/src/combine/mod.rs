//! The combiner, and the Rust side of the generic combines in passes/rules/combine.

pub(crate) mod casts;
pub(crate) mod common;
pub(crate) mod compares;
pub(crate) mod division;
mod driver;
pub(crate) mod freeze;
pub(crate) mod hooks;
pub(crate) mod overflow;
mod reciprocal;
pub(crate) mod selects;

pub use driver::{Combiner, Requeue};
pub use hooks::CombineHooks;
