//! Instruction selection: what the rules in rules/select leave to Rust.

pub mod addresses;
pub mod operands;

use rllc_mir::{Type, op};
use rllc_passes::select::{self, Selector};
use rllc_passes::{Context, Pass};
use rllc_riscv_facts::class;

use crate::RiscV;

pub static PASS: Pass = select::pass(&crate::rules::SELECTION);

impl Selector for RiscV {
    fn select(&self, cx: &mut Context<'_>) -> bool {
        match cx.opcode(cx.root) {
            op::G_PHI | op::PHI => {
                cx.function.set_opcode(cx.root, op::PHI);
                give_result_a_class(cx)
            }
            op::COPY => give_result_a_class(cx),
            op::G_PTR_ADD => as_integer_operation(cx, op::G_ADD),
            op::G_PTRMASK => as_integer_operation(cx, op::G_AND),
            _ => !cx.awaits_selection(cx.root) || cx.apply_pass_rules().is_some(),
        }
    }
}

fn give_result_a_class(cx: &mut Context<'_>) -> bool {
    let result = cx.operand(cx.root, 0).as_vreg().filter(|&result| cx.class(result).is_none());
    result.is_none_or(|result| {
        operands::natural_class(cx, result).is_some_and(|class| cx.constrain(result, class))
    })
}

/// Leaves the root generic, to be selected as what it has become.
fn as_integer_operation(cx: &mut Context<'_>, opcode: rllc_mir::Opcode) -> bool {
    let (root, result) = (cx.root, cx.vreg(cx.root, 0));
    let ty = Type::scalar(cx.ty(result).bits());
    let pointer = cx.vreg(root, 1);
    let copy =
        cx.copy(rllc_passes::Dest::New(ty, rllc_mir::Constraint::Class(class::GPR)), pointer);
    let number = cx.vreg(copy, 0);
    cx.set_type(result, ty);
    cx.set_reg(root, 1, number);
    cx.set_opcode(root, opcode);
    true
}
