//! Whether a call in the root's place would be the last thing that the function does.

use rllc_facts::Property;
use rllc_mir::op;

use super::LibraryCall;
use crate::Context;

pub(super) fn is_in_tail_position(cx: &Context<'_>, call: &LibraryCall<'_>) -> bool {
    let mut following = cx.insts_after(cx.root).filter(|&inst| !cx.is_debug(inst));
    let Some(mut exit) = following.next() else { return false };
    if cx.opcode(exit) == op::COPY {
        let first_argument = call.arguments.first().filter(|_| call.returns_first_argument);
        let returned = call.result.as_ref().or(first_argument).map(|value| value.reg);
        let (copy, register) = (exit, cx.operand(exit, 0).as_reg().filter(|reg| reg.is_physical()));
        let Some(next) = following.next() else { return false };
        exit = next;
        let passes_value = returned.is_some() && cx.operand(copy, 1).as_vreg() == returned;
        if !passes_value || !matches!(cx.operands(exit), [only] if only.as_reg() == register) {
            return false;
        }
    }
    cx.info(exit).is(Property::Return) && !cx.info(exit).is(Property::Call)
}
