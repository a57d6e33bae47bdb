//! The Rust side of prelegalizer.rules.

use rllc_mir::{Function, Operand, VReg, op};
use rllc_passes::Context;
use rllc_passes::analysis::constant_value;

/// Offsets below this fit in the relocations of every object format.
const OFFSET_LIMIT: u64 = 1 << 20;

pub fn common_offset(cx: &Context<'_>, address: VReg) -> Option<i64> {
    let Operand::Global { name, offset, .. } = cx.func.operand(cx.root, 1) else { return None };
    let global =
        cx.pass.module.global(cx.func.text(name)).filter(|global| global.thread_local.is_none())?;
    let added = |user| {
        let is_addition = cx.func.opcode(user) == op::G_PTR_ADD;
        is_addition.then(|| constant_value(cx.func, cx.func.vreg(user, 2))?.to_u64())?
    };
    let least =
        cx.func.users(address).try_fold(u64::MAX, |least, user| Some(least.min(added(user)?)))?;
    // The code model guarantees only that the object itself is in range, so stay inside it.
    let total = least
        .checked_add(offset as u64)
        .filter(|&total| total < OFFSET_LIMIT && Some(total) <= global.size);
    let is_direct = crate::global_references::classify_global_reference(cx, global) == 0;
    (least > 0 && total.is_some() && is_direct).then_some(least as i64)
}

pub fn offset_global(_func: &mut Function, global: Operand, added: i64) -> Operand {
    match global {
        Operand::Global { name, offset, flags } => {
            Operand::Global { name, offset: offset + added, flags }
        }
        other => other,
    }
}

pub fn has_bzero(func: &Function) -> bool {
    func.subtarget.triple.is_darwin()
}
