//! Putting an instruction together operand by operand, in a buffer that the builder keeps.

use rllc_facts::OpcodeInfo;
use rllc_mir::{Extras, Inst, InstFlags, Opcode, Operand, Reg, RegFlags, RegOperand, op};

use crate::{Dest, MachineIRBuilder};

impl MachineIRBuilder<'_> {
    #[inline(always)]
    pub(crate) fn draft(&mut self, dests: &[Dest], inputs: &[Operand]) {
        self.draft.clear();
        for &dest in dests {
            self.draft_result(dest);
        }
        inputs.iter().for_each(|&input| self.draft.push(input));
    }

    #[inline(always)]
    pub(crate) fn draft_result(&mut self, dest: Dest) -> Reg {
        let reg = match dest {
            Dest::Reg(reg) => reg,
            Dest::New(ty, constraint) => {
                self.func.new_constrained_vreg(ty, self.banked(ty, constraint)).into()
            }
        };
        self.draft.push(Operand::def(reg));
        reg
    }

    /// Builds the drafted instruction. Its implicit definitions get `implicit_def_flags`.
    #[inline(always)]
    pub(crate) fn insert_draft(
        &mut self,
        opcode: Opcode,
        flags: InstFlags,
        implicit_def_flags: RegFlags,
    ) -> Inst {
        if !opcode.is_generic() {
            complete(self.func.facts().opcode(opcode), &mut self.draft, implicit_def_flags);
        }
        let inst = self.func.insert(self.position, opcode, &self.draft, flags);
        if let Some(model) = self.model.filter(|&model| self.func.has_extras(model)) {
            self.inherit_extras(inst, model);
        }
        inst
    }

    /// As [`Self::insert_draft`] just before the root, followed by the root's erasure.
    #[inline(always)]
    pub(crate) fn supersede_root(&mut self, opcode: Opcode, flags: InstFlags) -> Inst {
        complete(self.func.facts().opcode(opcode), &mut self.draft, RegFlags::DEAD);
        self.func.supersede(self.root, opcode, &self.draft, flags);
        self.root
    }

    /// Turns `inst` into the drafted instruction. It keeps its place, flags and memory operands.
    pub(crate) fn rebuild_as_draft(&mut self, inst: Inst, opcode: Opcode) {
        if !opcode.is_generic() {
            complete(self.func.facts().opcode(opcode), &mut self.draft, RegFlags::empty());
        }
        self.func.set_opcode(inst, opcode);
        self.func.set_operands(inst, &self.draft);
    }

    #[inline(never)]
    fn inherit_extras(&mut self, inst: Inst, model: Inst) {
        let (opcode, model) = (self.func.opcode(inst), self.func.extras(model));
        let extras = Extras {
            // CSE may share a constant between source lines, so it gets no debug location.
            debug_location: (model.debug_location)
                .filter(|_| !matches!(opcode, op::G_CONSTANT | op::G_FCONSTANT)),
            // The linker may turn the instruction with a deactivation symbol into a no-op, so
            // copies and other generic instructions must not inherit it.
            deactivation_symbol: model.deactivation_symbol.filter(|_| opcode.is_target_specific()),
            pc_sections: model.pc_sections,
            mmra: model.mmra,
            ..Extras::default()
        };
        self.func.set_extras(inst, extras);
    }
}

/// Adds the ties and implicit operands that the opcode calls for.
#[inline(always)]
fn complete(info: OpcodeInfo<'_>, operands: &mut Vec<Operand>, implicit_def_flags: RegFlags) {
    let has_implicit = operands.last().is_some_and(|last| last.is_implicit());
    if has_implicit || info.has_operand_constraints() || info.has_implicit_operands() {
        complete_fully(info, operands, implicit_def_flags);
    }
}

#[inline(never)]
fn complete_fully(info: OpcodeInfo<'_>, operands: &mut Vec<Operand>, def_flags: RegFlags) {
    let given = operands.iter().rev().take_while(|operand| operand.is_implicit()).count();
    let explicit = operands.len() - given;
    if info.has_operand_constraints() {
        tie_operands(info, &mut operands[..explicit]);
    }
    for operand in &mut operands[explicit..] {
        if let Operand::Reg(def) = operand
            && def.is_def()
        {
            def.flags |= def_flags;
        }
    }
    let def_flags = def_flags | RegFlags::DEF | RegFlags::IMPLICIT;
    info.implicit_defs()
        .iter()
        .for_each(|&reg| operands.push(RegOperand::new(reg, def_flags).into()));
    info.implicit_uses().iter().for_each(|&reg| operands.push(Operand::implicit_use(reg)));
    // The opcode's own implicit operands go before those that were given.
    if given > 0 {
        operands[explicit..].rotate_left(given);
    }
}

fn tie_operands(info: OpcodeInfo<'_>, operands: &mut [Operand]) {
    for (index, expected) in info.operands().iter().enumerate().take(operands.len()) {
        let Operand::Reg(operand) = &mut operands[index] else { continue };
        operand.flags.set(RegFlags::EARLY_CLOBBER, expected.is_early_clobber());
        if let Some(def) = expected.tied_to().filter(|_| !operand.is_def()) {
            operand.tied_to = Some(def as u16);
            if let Some(Operand::Reg(def)) = operands.get_mut(def) {
                def.tied_to = Some(index as u16);
            }
        }
    }
}
