//! Building target instructions, and fitting their registers to the classes that they need.

use rllc_facts::Property;
use rllc_mir::{Inst, InstFlags, Opcode, Operand, RegClass, RegFlags, RegOperand};

use crate::{Context, Dest};

impl Context<'_> {
    /// Builds a target instruction with no flags, and constrains its registers.
    pub fn emit(&mut self, opcode: Opcode, dests: &[Dest], inputs: &[Operand]) -> Inst {
        let inst = self.build_raw(opcode, dests, inputs, InstFlags::empty());
        self.constrain_operands(inst);
        inst
    }

    /// Builds an instruction that does the root's work: with its flags unless others are given,
    /// unable to trap if the root could not, and with nobody reading its implicit definitions.
    pub fn build_for_root(
        &mut self,
        opcode: Opcode,
        dests: &[Dest],
        inputs: &[Operand],
        flags: Option<InstFlags>,
    ) -> Inst {
        let mut flags = flags.unwrap_or(self.flags(self.root));
        if self.facts().opcode(opcode).is(Property::MayRaiseFpException)
            && !self.info(self.root).is(Property::MayRaiseFpException)
        {
            flags |= InstFlags::NOFPEXCEPT;
        }
        let inst = self.build_raw(opcode, dests, inputs, flags);
        self.mark_implicit_defs_dead(inst);
        inst
    }

    pub fn mark_implicit_defs_dead(&mut self, inst: Inst) {
        for index in self.explicit_operands(inst).len()..self.operands(inst).len() {
            self.mark_dead(inst, index);
        }
    }

    /// Says that nothing reads this operand, if it is a definition.
    pub fn mark_dead(&mut self, inst: Inst, index: usize) {
        if let Some(def) = self.operand(inst, index).as_reg_operand().filter(|def| def.is_def()) {
            let dead = RegOperand { flags: def.flags | RegFlags::DEAD, ..def };
            self.set_operand(inst, index, dead.into());
        }
    }

    /// Whether it is generic, or one of the target's own opcodes that must not survive selection.
    #[inline]
    pub fn awaits_selection(&self, inst: Inst) -> bool {
        self.info(inst).is(Property::PreIsel)
    }

    /// Gives each virtual register of a target instruction the class that its opcode asks for.
    pub fn constrain_operands(&mut self, inst: Inst) {
        let (facts, count) = (self.facts(), self.explicit_operands(inst).len());
        for (index, expected) in self.info(inst).operands().iter().enumerate().take(count) {
            let (Some(mut class), Operand::Reg(operand)) =
                (expected.class(), self.operand(inst, index))
            else {
                continue;
            };
            let Some(reg) = operand.reg.as_virtual().filter(|_| operand.subreg.0 == 0) else {
                continue;
            };
            if let Some(natural) = self.pass.backend.selector().class_for(self, reg) {
                class = facts.common_subclass(class, natural).unwrap_or(class);
            }
            if let Some(class) = facts.allocatable_class(class) {
                self.constrain_operand(inst, index, class);
            }
        }
    }

    /// Narrows an operand's virtual register to `class`, or else goes through a copy that has it.
    pub fn constrain_operand(&mut self, inst: Inst, index: usize, class: RegClass) {
        let operand = self.operand(inst, index);
        let Some(reg) = operand.as_vreg().filter(|&reg| !self.constrain(reg, class)) else {
            return;
        };
        let fitting = self.new_vreg_of_class(class);
        if operand.is_def() {
            let next = self.after(inst);
            self.at(next, |cx| cx.copy(reg, fitting));
        } else {
            self.at(rllc_mir::Position::Before(inst), |cx| cx.copy(fitting, reg));
        }
        self.set_reg(inst, index, fitting);
    }
}
