//! Building target instructions, and constraining their registers to register classes.

use rllc_facts::Property;
use rllc_mir::{Function, Inst, InstFlags, Opcode, Operand, RegClass, RegFlags, RegOperand};

use crate::{Dest, MachineIRBuilder};

/// Builds a target instruction with no flags, and constrains its registers.
pub fn emit(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    dests: &[Dest],
    inputs: &[Operand],
) -> Inst {
    let inst = b.build_raw(opcode, dests, inputs, InstFlags::empty());
    constrain_operands(b, inst);
    inst
}

/// Builds an instruction that replaces the root. It gets the root's flags unless others are given,
/// `nofpexcept` if the root could not trap, and dead implicit definitions.
pub fn build_for_root(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    dests: &[Dest],
    inputs: &[Operand],
    flags: Option<InstFlags>,
) -> Inst {
    b.draft(dests, inputs);
    b.insert_draft(opcode, flags_for_root(b, opcode, flags), RegFlags::DEAD)
}

#[inline(always)]
pub(crate) fn flags_for_root(
    b: &MachineIRBuilder<'_>,
    opcode: Opcode,
    given: Option<InstFlags>,
) -> InstFlags {
    let flags = given.unwrap_or(b.func.flags(b.root));
    let cannot_trap = b.func.facts().opcode(opcode).is(Property::MayRaiseFpException)
        && !b.func.info(b.root).is(Property::MayRaiseFpException);
    if cannot_trap { flags | InstFlags::NOFPEXCEPT } else { flags }
}

pub fn mark_implicit_defs_dead(func: &mut Function, inst: Inst) {
    for index in func.explicit_operands(inst).len()..func.operands(inst).len() {
        mark_dead(func, inst, index);
    }
}

/// Sets the `dead` flag on this operand, if it is a definition.
pub fn mark_dead(func: &mut Function, inst: Inst, index: usize) {
    if let Some(def) = func.operand(inst, index).as_reg_operand().filter(|def| def.is_def()) {
        let dead = RegOperand { flags: def.flags | RegFlags::DEAD, ..def };
        func.set_operand(inst, index, dead.into());
    }
}

/// Whether it is generic, or one of the target's own opcodes that must not survive selection.
#[doc(alias = "isPreISelOpcode")]
#[inline]
pub fn awaits_selection(func: &Function, inst: Inst) -> bool {
    func.opcode(inst).is_generic() || func.info(inst).is(Property::PreIsel)
}

/// Gives each virtual register of a target instruction the class that its opcode asks for.
#[doc(alias = "constrainSelectedInstRegOperands")]
pub fn constrain_operands(b: &mut MachineIRBuilder<'_>, inst: Inst) {
    let (facts, selector) = (b.func.facts(), b.pass.selector);
    for (index, expected) in b.func.info(inst).operands().iter().enumerate() {
        let Some(mut class) = expected.class() else { continue };
        let Some(&Operand::Reg(operand)) = b.func.operands(inst).get(index) else { continue };
        let is_whole = operand.subreg.0 == 0 && !operand.is_implicit();
        let Some(reg) = operand.reg.as_virtual().filter(|_| is_whole) else { continue };
        if let Some(natural) = selector.class_for(b.func, reg) {
            class = facts.common_subclass(class, natural).unwrap_or(class);
        }
        if let Some(class) = facts.allocatable_class(class)
            && !b.func.constrain(reg, class)
        {
            constrain_operand(b, inst, index, class);
        }
    }
}

/// Constrains an operand's virtual register to `class`, or inserts a copy if it cannot be.
#[doc(alias = "constrainOperandRegClass")]
pub fn constrain_operand(b: &mut MachineIRBuilder<'_>, inst: Inst, index: usize, class: RegClass) {
    let operand = b.func.operand(inst, index);
    let Some(reg) = operand.as_vreg().filter(|&reg| !b.func.constrain(reg, class)) else {
        return;
    };
    let fitting = b.func.new_vreg_of_class(class);
    if operand.is_def() {
        let next = b.func.after(inst);
        b.at(next, |b| b.copy(reg, fitting));
    } else {
        b.at(rllc_mir::Position::Before(inst), |b| b.copy(fitting, reg));
    }
    b.func.set_reg(inst, index, fitting);
}
