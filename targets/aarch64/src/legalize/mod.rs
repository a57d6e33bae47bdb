//! What the legalizer asks of AArch64.

mod atomics;
mod custom;
mod stack;

use rllc_aarch64_facts::reg;
use rllc_mir::PhysReg;
use rllc_passes::MachineIRBuilder;
use rllc_passes::legalizer::{CallingConvention, LegalizerHooks, Outcome};

use crate::{AArch64, calls};

impl LegalizerHooks for AArch64 {
    fn custom(&self, b: &mut MachineIRBuilder<'_>) -> Outcome {
        custom::instruction(b)
    }

    fn intrinsic(&self, b: &mut MachineIRBuilder<'_>) -> Outcome {
        custom::intrinsic(b)
    }

    fn calling_convention(&self) -> Option<&'static dyn CallingConvention> {
        Some(&calls::Convention)
    }

    fn stack_pointer(&self) -> Option<PhysReg> {
        Some(reg::SP)
    }
}
