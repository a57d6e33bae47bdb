//! Deciding whether a sum or difference overflows.

use rllc_mir::{Int, Opcode, VReg, op};

use crate::Context;
use crate::analysis::{ConstantRange, Overflow, evaluate};

pub fn known_overflow(cx: &Context<'_>, opcode: Opcode, left: VReg, right: VReg) -> Option<bool> {
    if opcode == op::G_SADDO && cx.values().sign_bits(right) > 1 && cx.values().sign_bits(left) > 1
    {
        return Some(false);
    }
    let signed = matches!(opcode, op::G_SADDO | op::G_SSUBO);
    let range = |reg| ConstantRange::from_known_bits(&cx.values().known_bits(reg), signed);
    let overflow = match opcode {
        op::G_UADDO | op::G_SADDO => range(left).add_overflow(&range(right), signed),
        op::G_USUBO | op::G_SSUBO => range(left).sub_overflow(&range(right), signed),
        _ => return None,
    };
    (overflow != Overflow::Sometimes).then_some(overflow == Overflow::Always)
}

pub fn overflows(opcode: Opcode, left: &Int, right: &Int) -> bool {
    evaluate::overflowing(opcode, left, right).is_some_and(|(_, overflows)| overflows)
}
