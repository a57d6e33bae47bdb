//! What the legalizer asks of AArch64.

mod atomics;
mod custom;
mod stack;

use rllc_aarch64_facts::{feature, reg};
use rllc_mir::{MemOperand, Opcode, PhysReg, Subtarget, Type, op};
use rllc_passes::Context;
use rllc_passes::legalizer::{CallingConvention, LegalizerHooks, Outcome};

use crate::{AArch64, calls};

impl LegalizerHooks for AArch64 {
    fn custom(&self, cx: &mut Context<'_>) -> Outcome {
        custom::instruction(cx)
    }

    fn intrinsic(&self, cx: &mut Context<'_>) -> Outcome {
        custom::intrinsic(cx)
    }

    fn calling_convention(&self) -> &'static dyn CallingConvention {
        &calls::Convention
    }

    fn stack_pointer(&self) -> PhysReg {
        reg::SP
    }

    fn allows_misaligned(&self, subtarget: &Subtarget, _access: &MemOperand) -> bool {
        !subtarget.has(feature::STRICT_ALIGN)
    }

    fn boolean_extension(&self, ty: Type) -> Opcode {
        if ty.is_vector() { op::G_SEXT } else { op::G_ZEXT }
    }

    fn prefers_selects(&self, ty: Type) -> bool {
        !ty.is_vector()
    }
}
