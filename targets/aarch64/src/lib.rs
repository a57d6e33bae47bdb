//! The AArch64 target. Internal to rllc; the `rllc` crate holds the stable API.

mod target;
mod values;

use rllc_mir::Target;
use rllc_passes::analysis::ValueHooks;
use rllc_passes::{Backend, OptLevel, Pass};

pub struct AArch64;

pub static BACKEND: AArch64 = AArch64;

static PASSES: &[&Pass] = &[
    // One to a line, in pipeline order.
];

impl Backend for AArch64 {
    fn target(&self) -> &'static dyn Target {
        &BACKEND
    }

    fn values(&self) -> &'static dyn ValueHooks {
        &BACKEND
    }

    fn passes(&self) -> &'static [&'static Pass] {
        PASSES
    }

    fn pipeline(&self, level: OptLevel) -> &'static [&'static str] {
        match level {
            OptLevel::O0 => &[
                "irtranslator",
                "aarch64-O0-prelegalizer-combiner",
                "localizer",
                "legalizer",
                "aarch64-postlegalizer-lowering",
                "regbankselect",
                "instruction-select",
                "finalize-isel",
            ],
            _ => &[
                "irtranslator",
                "aarch64-prelegalizer-combiner",
                "localizer",
                "loadstore-opt",
                "legalizer",
                "aarch64-postlegalizer-combiner",
                "aarch64-postlegalizer-lowering",
                "regbankselect",
                "instruction-select",
                "aarch64-post-select-optimize",
                "finalize-isel",
            ],
        }
    }
}
