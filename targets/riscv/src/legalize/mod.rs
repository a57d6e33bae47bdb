//! What the legalizer asks of RISC-V.

mod custom;
mod named_registers;
pub(crate) mod vectors;

use rllc_mir::{MemOperand, PhysReg, Subtarget, Type};
use rllc_passes::Context;
use rllc_passes::legalizer::{CallingConvention, LegalizerHooks, Outcome};
use rllc_riscv_facts::{feature, reg};

use crate::{RiscV, calls};

impl LegalizerHooks for RiscV {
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
        reg::X2
    }

    fn reserved_register(&self, cx: &Context<'_>, name: &str) -> Option<PhysReg> {
        named_registers::reserved(cx, name)
    }

    fn allows_misaligned(&self, subtarget: &Subtarget, access: &MemOperand) -> bool {
        if !access.ty.is_vector() {
            return subtarget.has(feature::UNALIGNED_SCALAR_MEM);
        }
        access.align() >= access.ty.element().bytes().into()
            || subtarget.has(feature::UNALIGNED_VECTOR_MEM)
    }

    fn prefers_sign_extension(&self, _subtarget: &Subtarget, from: Type, to: Type) -> bool {
        (from, to) == (Type::S32, Type::S64)
    }
}
