//! Questions that rules ask about the origin of an operand.

use rllc_amdgpu_facts::{bank, intrinsic, op};
use rllc_mir::{Constraint, Function, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{direct_constant, skip_copies};

use super::registers::is_lane_mask;

pub fn shift_amount(cx: &Context<'_>, amount: VReg, bits: i64) -> VReg {
    let unmasked = || {
        let and = cx.func.def(amount).filter(|&def| cx.func.opcode(def) == op::G_AND)?;
        let (source, mask) =
            (cx.func.vreg(and, 1), direct_constant(cx.func, cx.func.vreg(and, 2))?);
        let unchanged = mask.to_u64()? | cx.values().known_bits(source).zeros.to_u64()?;
        (!unchanged & bits.wrapping_sub(1) as u64 == 0).then_some(source)
    };
    unmasked().unwrap_or(amount)
}

/// Whether the mask is 0 in inactive lanes. A V_CMP clears those bits, and logic keeps them clear.
pub fn is_clear_in_idle_lanes(func: &Function, mask: VReg) -> bool {
    const MAX_STEPS: usize = 256;
    let mut pending = vec![mask];
    for _ in 0..MAX_STEPS {
        let Some(mask) = pending.pop() else { return true };
        let Some(def) = func.def(skip_copies(func, mask)) else { return false };
        match func.opcode(def) {
            op::G_ICMP | op::G_FCMP if is_lane_mask(func, func.vreg(def, 0)) => {}
            _ if func.intrinsic(def) == Some(intrinsic::amdgcn_class) => {}
            op::G_AND | op::G_OR | op::G_XOR => pending.extend(func.inputs(def)),
            _ => return false,
        }
    }
    false
}

/// Whether the mask is 0 in the lanes that are inactive at the root.
pub fn is_clear_in_idle_lanes_here(cx: &Context<'_>, mask: VReg) -> bool {
    const MAX_STEPS: usize = 32;
    let (func, mut pending) = (cx.func, vec![mask]);
    let is_uniform_bit = |bit| func.constraint(bit) == Constraint::Bank(bank::SGPR);
    for _ in 0..MAX_STEPS {
        let Some(mask) = pending.pop() else { break };
        let def = func.def(mask).filter(|&def| func.block_of(def) == func.block_of(cx.root));
        let Some(def) = def else { continue };
        match func.opcode(def) {
            op::G_ICMP | op::G_FCMP => return true,
            op::COPY if func.inputs(def).any(is_uniform_bit) => return true,
            op::G_AND => pending.extend(func.inputs(def)),
            _ => {}
        }
    }
    false
}

pub fn flushes_denormals(func: &Function, value: VReg) -> bool {
    crate::mode::flushes_denormals(func, func.ty(value).element_bits())
}
