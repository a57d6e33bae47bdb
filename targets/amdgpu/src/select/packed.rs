//! Operands of packed (VOP3P) instructions, whose `op_sel` can swap or repeat a register's halves.

use rllc_amdgpu_facts::{bank, op};
use rllc_mir::{Function, Type, VReg};
use rllc_passes::analysis::{constant_value, direct_constant, skip_copies};

use super::registers::has_true16;

// The `op_sel` and `op_sel_hi` bits of a source modifier: the first or second lane reads the upper
// half.
const FIRST_READS_UPPER: i64 = 4;
const SECOND_READS_UPPER: i64 = 8;

/// Bounds the walk over copies and casts, which keeps selection linear.
const MAX_STEPS: usize = 8;

/// The earliest register that has `lane` as a half, and whether as the upper one.
fn origin(func: &Function, lane: VReg) -> (VReg, bool) {
    let (mut value, mut is_upper) = (lane, false);
    for _ in 0..MAX_STEPS {
        let Some(def) = func.def(value) else { break };
        let source =
            func.inputs(def).next().filter(|&source| matches!(func.ty(source).bits(), 16 | 32));
        let Some(source) = source else { break };
        match func.opcode(def) {
            op::COPY | op::G_BITCAST if func.ty(source).bits() == func.ty(value).bits() => {}
            op::G_TRUNC if func.ty(source).is_scalar() => {}
            op::G_UNMERGE_VALUES => is_upper = func.vreg(def, 1) == value,
            op::G_LSHR if !is_upper && is_shift_by_half(func, source, func.vreg(def, 2)) => {
                is_upper = true;
            }
            _ => break,
        }
        value = source;
    }
    (value, is_upper)
}

fn is_shift_by_half(func: &Function, value: VReg, amount: VReg) -> bool {
    func.ty(value) == Type::S32
        && constant_value(func, amount).and_then(|amount| amount.to_u64()) == Some(16)
}

pub fn lanes_of(func: &Function, pair: VReg) -> (VReg, i64) {
    let rearranged = || {
        let def = func
            .def(skip_copies(func, pair))
            .filter(|&def| func.opcode(def) == op::G_BUILD_VECTOR)?;
        let [(source, first), (other, second)] =
            [1, 2].map(|lane| origin(func, func.vreg(def, lane)));
        let fills_register = func.ty(source).bits() == 32 || !has_true16(func);
        // A splat of a constant is better selected as one packed constant.
        (source == other && fills_register && direct_constant(func, source).is_none()).then(|| {
            (source, i64::from(first) * FIRST_READS_UPPER + i64::from(second) * SECOND_READS_UPPER)
        })
    };
    let stays_in_bank =
        |source| func.bank(pair) == Some(bank::VGPR) || func.bank(source) == func.bank(pair);
    rearranged().filter(|&(source, _)| stays_in_bank(source)).unwrap_or((pair, SECOND_READS_UPPER))
}
