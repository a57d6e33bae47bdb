//! The combiner, and the Rust side of the generic combines in passes/rules/combine.

pub(crate) mod casts;
pub(crate) mod common;
pub(crate) mod compares;
pub(crate) mod costs;
pub(crate) mod division;
#[doc(alias = "DivisionByConstantInfo")]
mod division_magic;
mod driver;
pub(crate) mod float;
pub(crate) mod freeze;
pub(crate) mod fusion;
pub(crate) mod memory;
pub(crate) mod merges;
pub(crate) mod overflow;
pub(crate) mod pointers;
pub(crate) mod selects;
pub(crate) mod shuffles;
pub(crate) mod vectors;

pub use driver::{Combiner, Requeue};
pub use memory::indexed::{FORCE_INDEXING, POST_INDEX_USE_LIMIT, post_index_use_limit};
pub use memory::memcpy::MemOp;
