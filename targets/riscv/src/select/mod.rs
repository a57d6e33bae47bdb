//! Instruction selection: what the rules in rules/select leave to Rust.

pub mod addresses;
pub mod operands;

use rllc_mir::{Type, op};
use rllc_passes::select::{self, InstructionSelector, apply_selection_rules, awaits_selection};
use rllc_passes::{MachineIRBuilder, Pass};
use rllc_riscv_facts::class;

use crate::RiscV;

pub static PASS: Pass = select::pass(&crate::rules::SELECTION);

impl InstructionSelector for RiscV {
    fn select(&self, b: &mut MachineIRBuilder<'_>) -> bool {
        match b.func.opcode(b.root) {
            op::G_PHI | op::PHI => {
                b.func.set_opcode(b.root, op::PHI);
                give_result_a_class(b)
            }
            op::COPY | op::IMPLICIT_DEF => give_result_a_class(b),
            op::G_PTR_ADD => as_integer_operation(b, op::G_ADD),
            op::G_PTRMASK => as_integer_operation(b, op::G_AND),
            _ => !awaits_selection(b.func, b.root) || apply_selection_rules(b),
        }
    }
}

fn give_result_a_class(b: &mut MachineIRBuilder<'_>) -> bool {
    let result =
        b.func.operand(b.root, 0).as_vreg().filter(|&result| b.func.class(result).is_none());
    result.is_none_or(|result| {
        operands::natural_class(b.func, result).is_some_and(|class| b.func.constrain(result, class))
    })
}

/// Rewrites a pointer operation as the integer one, which is still generic and is selected next.
fn as_integer_operation(b: &mut MachineIRBuilder<'_>, opcode: rllc_mir::Opcode) -> bool {
    let (root, result) = (b.root, b.func.vreg(b.root, 0));
    let ty = Type::scalar(b.func.ty(result).bits());
    let pointer = b.func.vreg(root, 1);
    let copy = b.copy(rllc_passes::Dest::New(ty, rllc_mir::Constraint::Class(class::GPR)), pointer);
    let number = b.func.vreg(copy, 0);
    b.func.set_type(result, ty);
    b.func.set_reg(root, 1, number);
    b.func.set_opcode(root, opcode);
    true
}
