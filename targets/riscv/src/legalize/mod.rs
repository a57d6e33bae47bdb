//! What the legalizer asks of RISC-V.

mod custom;
mod named_registers;
pub(crate) mod vectors;

use rllc_mir::{Function, PhysReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::legalizer::{CallingConvention, LegalizerHooks, Outcome};
use rllc_riscv_facts::reg;

use crate::{RiscV, calls};

impl LegalizerHooks for RiscV {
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
        Some(reg::X2)
    }

    fn reserved_register(&self, func: &Function, name: &str) -> Option<PhysReg> {
        named_registers::reserved(func, name)
    }
}
