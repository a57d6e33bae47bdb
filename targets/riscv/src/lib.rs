//! The RISC-V target. Internal to rllc; the `rllc` crate holds the stable API.

mod target;
mod values;

use rllc_mir::Target;
use rllc_passes::analysis::ValueHooks;
use rllc_passes::{Backend, OptLevel, Pass};

pub struct RiscV;

pub static BACKEND: RiscV = RiscV;

static PASSES: &[&Pass] = &[
    // One to a line, in pipeline order.
];

impl Backend for RiscV {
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
                "riscv-O0-prelegalizer-combiner",
                "legalizer",
                "regbankselect",
                "instruction-select",
                "finalize-isel",
            ],
            _ => &[
                "irtranslator",
                "riscv-prelegalizer-combiner",
                "legalizer",
                "riscv-postlegalizer-combiner",
                "regbankselect",
                "instruction-select",
                "finalize-isel",
            ],
        }
    }
}
