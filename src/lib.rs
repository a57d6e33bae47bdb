//! Reads LLVM's machine IR, runs GlobalISel passes on it and prints the result.
//!
//! ```
//! let mir = "name: f\nbody: |\n  bb.0:\n    RET_ReallyLR\n";
//! let target = rllc::TargetOptions { triple: Some("aarch64".into()), ..Default::default() };
//! let input = rllc::Input::read("f.mir", mir.into(), &target)?;
//! let pipeline = rllc::Pipeline::of_passes(&input, &["none"], input.default_options(rllc::OptLevel::O2))?;
//! let mut output = Vec::new();
//! pipeline.run(&rllc::RunOptions::default(), Some(&mut output), &mut std::io::stderr())?;
//! assert!(String::from_utf8_lossy(&output).contains("RET_ReallyLR"));
//! # Ok::<(), rllc::Error>(())
//! ```

mod debugify;
mod dump;
mod error;
mod input;
mod parallel;
mod pipeline;
pub mod prove;
mod run;

pub use dump::{Changes, Dumps};
pub use error::Error;
pub use input::{Input, TargetOptions};
pub use pipeline::{Bound, Pipeline};
pub use rllc_mir::ReadError;
pub use rllc_passes::rules::Observer;
pub use rllc_passes::{
    AbortMode, Backend, CodeModel, FloatOptions, OptLevel, Options, Pass, RelocationModel, RuleFile,
};
pub use run::{RunOptions, Timings};

/// Every target.
pub static BACKENDS: &[&dyn Backend] =
    &[&rllc_aarch64::BACKEND, &rllc_riscv::BACKEND, &rllc_amdgpu::BACKEND];
