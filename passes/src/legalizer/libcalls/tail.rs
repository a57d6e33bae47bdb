//! Whether a libcall in the root's place is in tail position.

use rllc_facts::Property;
use rllc_mir::ir::IrType;
use rllc_mir::{FloatFormat, Function, op};

use super::Libcall;
use crate::Context;

pub(super) fn is_in_tail_position(cx: &Context<'_>, call: &Libcall<'_>) -> bool {
    if !returns_result_as_is(cx.func, call) {
        return false;
    }
    let mut following = cx.func.insts_after(cx.root).filter(|&inst| !cx.func.is_debug(inst));
    let Some(mut exit) = following.next() else { return false };
    if cx.func.opcode(exit) == op::COPY {
        let first_argument = call.arguments.first().filter(|_| call.returns_first_argument);
        let returned = call.result.as_ref().or(first_argument).map(|value| value.reg);
        let (copy, register) =
            (exit, cx.func.operand(exit, 0).as_reg().filter(|reg| reg.is_physical()));
        let Some(next) = following.next() else { return false };
        exit = next;
        let passes_value = returned.is_some() && cx.func.operand(copy, 1).as_vreg() == returned;
        if !passes_value || !matches!(cx.func.operands(exit), [only] if only.as_reg() == register) {
            return false;
        }
    }
    cx.func.info(exit).is(Property::Return) && !cx.func.info(exit).is(Property::Call)
}

/// Whether the function would do nothing to the call's result, such as extending it.
fn returns_result_as_is(func: &Function, call: &Libcall<'_>) -> bool {
    let signature = &func.header.ir;
    let has_return_type = call.result.is_none_or(|result| {
        let bits = func.ty(result.reg).bits();
        match signature.return_type {
            IrType::Integer(width) => !result.is_float && width == bits,
            IrType::Float(format) => result.is_float && FloatFormat::of_width(bits) == Some(format),
            _ => false,
        }
    });
    let mut attributes = signature.return_attributes.iter();
    has_return_type && attributes.all(|(name, _)| matches!(name, "noalias" | "nonnull"))
}
