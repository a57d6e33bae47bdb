//! What the generic combines should know of AArch64's costs.

use rllc_mir::{Inst, Type, op};
use rllc_passes::Context;
use rllc_passes::combine::CombineHooks;

use crate::AArch64;

impl CombineHooks for AArch64 {
    fn truncate_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && from.bits() > to.bits()
    }

    /// Writing a W register clears the top of the X register.
    fn zext_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && (from.bits(), to.bits()) == (32, 64)
    }

    /// An address can extend its offset.
    fn extend_will_fold(&self, cx: &Context<'_>, extend: Inst) -> bool {
        let result = cx.vreg(extend, 0);
        cx.has_one_use(result) && cx.users(result).all(|user| cx.opcode(user) == op::G_PTR_ADD)
    }

    /// Arithmetic and addresses take an extended and shifted operand as it is.
    fn narrows_shift_of_extend(&self) -> bool {
        false
    }
}
