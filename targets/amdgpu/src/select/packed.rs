//! Operands of packed instructions, which can swap or repeat the halves of a register for free.

use rllc_amdgpu_facts::{bank, class, op};
use rllc_mir::{Type, VReg};
use rllc_passes::Context;

use super::registers::{give_natural_class, has_true16};

// The bits of a modifier by which the first and the second lane read the upper half.
const FIRST_READS_UPPER: i64 = 4;
const SECOND_READS_UPPER: i64 = 8;

/// Bounds the walk over copies and casts, which keeps selection linear.
const MAX_STEPS: usize = 8;

/// The earliest register that has `lane` as a half, and whether as the upper one.
fn origin(cx: &Context<'_>, lane: VReg) -> (VReg, bool) {
    let (mut value, mut is_upper) = (lane, false);
    for _ in 0..MAX_STEPS {
        let Some(def) = cx.def(value) else { break };
        let source =
            cx.inputs(def).next().filter(|&source| matches!(cx.ty(source).bits(), 16 | 32));
        let Some(source) = source else { break };
        match cx.opcode(def) {
            op::COPY | op::G_BITCAST if cx.ty(source).bits() == cx.ty(value).bits() => {}
            op::G_TRUNC if cx.ty(source).is_scalar() => {}
            op::G_UNMERGE_VALUES => is_upper = cx.vreg(def, 1) == value,
            op::G_LSHR if !is_upper && is_shift_by_half(cx, source, cx.vreg(def, 2)) => {
                is_upper = true;
            }
            _ => break,
        }
        value = source;
    }
    (value, is_upper)
}

fn is_shift_by_half(cx: &Context<'_>, value: VReg, amount: VReg) -> bool {
    cx.ty(value) == Type::S32
        && cx.constant_value(amount).and_then(|amount| amount.to_u64()) == Some(16)
}

pub fn lanes_of(cx: &Context<'_>, pair: VReg) -> (VReg, i64) {
    let rearranged = || {
        let def =
            cx.def(cx.skip_copies(pair)).filter(|&def| cx.opcode(def) == op::G_BUILD_VECTOR)?;
        let [(source, first), (other, second)] = [1, 2].map(|lane| origin(cx, cx.vreg(def, lane)));
        let fills_register = cx.ty(source).bits() == 32 || !has_true16(cx);
        // Two constants are better folded into one.
        (source == other && fills_register && cx.direct_constant(source).is_none()).then(|| {
            (source, i64::from(first) * FIRST_READS_UPPER + i64::from(second) * SECOND_READS_UPPER)
        })
    };
    let stays_in_bank =
        |source| cx.bank(pair) == Some(bank::VGPR) || cx.bank(source) == cx.bank(pair);
    rearranged().filter(|&(source, _)| stays_in_bank(source)).unwrap_or((pair, SECOND_READS_UPPER))
}

/// A scalar source would add to the load on the constant bus.
pub fn in_bank_of(cx: &mut Context<'_>, source: VReg, like: VReg) -> VReg {
    if cx.bank(source) == cx.bank(like) {
        return source;
    }
    let copy = cx.copy(class::VGPR_32, source);
    give_natural_class(cx, copy, 1);
    cx.vreg(copy, 0)
}
