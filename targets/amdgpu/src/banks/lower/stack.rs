//! Dynamic allocation on the stack. A wave has one stack pointer, which counts the bytes of all
//! its lanes.

use rllc_amdgpu_facts::bank::SGPR;
use rllc_amdgpu_facts::intrinsic;
use rllc_amdgpu_facts::op::*;
use rllc_mir::Type;
use rllc_passes::legalizer::shorthand::{binary, with_constant};
use rllc_passes::legalizer::{Outcome, immediate, registers, replaced};
use rllc_passes::{MachineIRBuilder, operands};

use crate::banks::{is_on, on_bank};
use crate::function_info::FunctionInfo;
use crate::subtarget::wave_size;

const STACK_ALIGNMENT: u32 = 16;
const DEFAULT_STRATEGY: i64 = 0;

pub fn allocate(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, mut size], alignment) = (registers(&b.context()), immediate(&b.context(), 2)?);
    let (pointer, lanes) = (FunctionInfo::of(b.func).stack_pointer(), wave_size(&b.func.subtarget));
    on_bank(b, SGPR, |b| {
        // Every lane gets as much as the greediest.
        if !is_on(b.func, size, SGPR) {
            let inputs = operands![intrinsic::amdgcn_wave_reduce_umax, size, DEFAULT_STRATEGY];
            size = b.build(G_INTRINSIC_CONVERGENT, Type::S32, inputs);
        }
        let size = with_constant(b, G_SHL, size, lanes.ilog2());
        let top = b.build(COPY, b.func.ty(result), operands![pointer]);
        if alignment > STACK_ALIGNMENT {
            let unit = i64::from(alignment) * i64::from(lanes);
            let slack = b.constant(Type::S32, unit - 1);
            let beyond = binary(b, G_PTR_ADD, top, slack);
            let mask = b.constant(Type::S32, -unit);
            b.build(G_PTRMASK, result, operands![beyond, mask]);
        } else {
            b.copy(result, top);
        }
        let end = binary(b, G_PTR_ADD, result, size);
        b.copy(pointer, end);
    });
    replaced(b)
}
