//! Reads LLVM's machine IR, runs GlobalISel passes on it and prints the result.
//!
//! ```
//! let mir = "
//! name: double
//! body: |
//!   bb.0:
//!     %x:_(s64) = COPY $x0
//!     %two:_(s64) = G_CONSTANT i64 2
//!     %product:_(s64) = G_MUL %x, %two
//!     $x0 = COPY %product
//! ";
//! let options = rllc::Options::new().triple("aarch64");
//! let module = rllc::Module::read("double.mir", mir, options)?;
//! let output = module.run(&["aarch64-prelegalizer-combiner"])?;
//! assert!(output.contains("%product:_(s64) = G_SHL %x"));
//! # Ok::<(), rllc::Failure>(())
//! ```
//!
//! What is documented here keeps working in every later release.

mod api;
mod debugify;
mod dot;
mod dump;
mod error;
mod input;
mod parallel;
mod pipeline;
#[doc(hidden)]
pub mod prove;
mod reproducer;
mod resume;
mod rule_files;
mod run;

pub use api::{Failure, FailureKind, Module, Options};
pub use rllc_rules::{Diagnostic, Severity};

use dump::Dumps;
use error::Error;
use input::{Input, TargetOptions};
use pipeline::Pipeline;
use run::RunOptions;

/// For this package's own commands. No part of the API: it changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::dot::Drawing;
    pub use crate::dump::{Changes, Dumps};
    pub use crate::error::{Error, unknown};
    pub use crate::input::{BACKENDS, Input, TargetOptions};
    pub use crate::parallel::in_order;
    pub use crate::pipeline::{Bound, Pipeline, is_own_pass};
    pub use crate::reproducer::{Suspects, run_word};
    pub use crate::rule_files::{TableGenOptions, is_tablegen, surprises};
    pub use crate::run::{RunOptions, Timings};
}
