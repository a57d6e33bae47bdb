//! `amdgpu-regbankselect`: uniform registers go on SGPR, divergent booleans on VCC, and the other
//! divergent ones on VGPR. Afterwards no generic instruction has an operand with a class.

use rllc_amdgpu_facts::bank::{SGPR, VCC, VGPR};
use rllc_amdgpu_facts::op;
use rllc_mir::{Constraint, Function, Inst, Position, Properties, RegBank, Type};
use rllc_passes::select::awaits_selection;
use rllc_passes::{MachineIRBuilder, PassContext, PassError, Settings};

use crate::banks::{copy_to, replace_input, typed_operands};
use crate::divergence::{after_definition, is_control_flow_mask, is_copy_per_lane, uniformity};

pub fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    func.properties.remove(Properties::NO_PHIS);
    let uniformity = uniformity(func);
    let bank = |reg| match func.ty(reg) {
        _ if is_control_flow_mask(func, reg) => SGPR,
        _ if !uniformity.is_divergent(reg) && !is_copy_per_lane(func, reg) => SGPR,
        Type::S1 => VCC,
        _ => VGPR,
    };
    let banks: Vec<RegBank> = func.vregs().map(bank).collect();
    let insts: Vec<Inst> = func.all_insts().collect();
    let b = &mut MachineIRBuilder::new(func, pass, Settings { simplify: false, ..super::SETTINGS });
    for inst in insts {
        let is_generic = awaits_selection(b.func, inst);
        if !is_generic && b.func.opcode(inst) != op::COPY {
            continue;
        }
        b.focus(inst);
        for (index, reg) in typed_operands(b.func, inst).collect::<Vec<_>>() {
            let Some(&bank) = banks.get(reg.as_u32() as usize) else { continue };
            let is_def = b.func.operand(inst, index).is_def();
            match b.func.class(reg) {
                None if is_def => b.func.set_constraint(reg, Constraint::Bank(bank)),
                Some(_) if is_generic && is_def => free_result(b, index, bank),
                Some(_) if is_generic => free_input(b, index, bank),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Leaves the class to a copy of the result, which only selected instructions read.
fn free_result(b: &mut MachineIRBuilder<'_>, index: usize, bank: RegBank) {
    let old = b.func.vreg(b.root, index);
    let new = b.func.new_constrained_vreg(b.func.ty(old), Constraint::Bank(bank));
    b.func.set_reg(b.root, index, new);
    b.position = after_definition(b.func, new);
    b.copy(old, new);
    for user in b.func.users(old).collect::<Vec<_>>() {
        if awaits_selection(b.func, user) {
            replace_input(b.func, user, old, new);
        }
    }
}

/// Copies an input that a selected instruction defines.
fn free_input(b: &mut MachineIRBuilder<'_>, index: usize, bank: RegBank) {
    let old = b.func.vreg(b.root, index);
    if b.func.def(old).is_some_and(|def| awaits_selection(b.func, def)) {
        return;
    }
    let is_phi = b.func.is_phi(b.root);
    b.position = if is_phi { after_definition(b.func, old) } else { Position::Before(b.root) };
    let new = copy_to(b, bank, old);
    b.func.set_reg(b.root, index, new);
}
