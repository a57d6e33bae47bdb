//! Building instructions at the context's position.
//!
//! Under [`crate::Settings::simplify`] the builder folds constant operands and reuses an equal
//! instruction of the same block, so what it returns need not be new, nor of the opcode asked for.

mod cse;
mod fold;
mod shorthand;

use rllc_facts::OpcodeInfo;
use rllc_mir::{
    Constraint, Inst, InstFlags, Opcode, Operand, PhysReg, Reg, RegClass, RegFlags, Type, VReg, op,
};
use smallvec::SmallVec;

pub(crate) use cse::{Cse, Sharing};

use crate::Context;

/// Where a result goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Dest {
    /// This register.
    Reg(Reg),
    /// Any register of this kind.
    New(Type, Constraint),
}

impl From<Type> for Dest {
    fn from(ty: Type) -> Dest {
        Dest::New(ty, Constraint::None)
    }
}

impl From<RegClass> for Dest {
    fn from(class: RegClass) -> Dest {
        Dest::New(Type::NONE, Constraint::Class(class))
    }
}

impl From<Reg> for Dest {
    fn from(reg: Reg) -> Dest {
        Dest::Reg(reg)
    }
}

impl From<VReg> for Dest {
    fn from(reg: VReg) -> Dest {
        Dest::Reg(reg.into())
    }
}

impl From<PhysReg> for Dest {
    fn from(reg: PhysReg) -> Dest {
        Dest::Reg(reg.into())
    }
}

impl Context<'_> {
    /// Builds an instruction with one virtual result, and returns that.
    pub fn build(&mut self, opcode: Opcode, dest: impl Into<Dest>, inputs: &[Operand]) -> VReg {
        self.build_with(opcode, dest, inputs, InstFlags::empty())
    }

    pub fn build_with(
        &mut self,
        opcode: Opcode,
        dest: impl Into<Dest>,
        inputs: &[Operand],
        flags: InstFlags,
    ) -> VReg {
        let inst = self.build_inst(opcode, &[dest.into()], inputs, flags);
        self.vreg(inst, 0)
    }

    /// Builds an instruction with any number of results, and returns the one that defines them.
    pub fn build_inst(
        &mut self,
        opcode: Opcode,
        dests: &[Dest],
        inputs: &[Operand],
        flags: InstFlags,
    ) -> Inst {
        if !self.settings.simplify {
            return self.build_raw(opcode, dests, inputs, flags);
        }
        if let &[dest] = dests
            && let Some(folded) = fold::fold(self, opcode, dest, inputs)
            && let Some(inst) = self.def(folded)
        {
            return inst;
        }
        let Some(key) = self.sharing_key(opcode, dests, inputs, flags) else {
            let inst = self.build_raw(opcode, dests, inputs, flags);
            if dests.len() > 1 {
                self.cse.keep_private(inst);
            }
            return inst;
        };
        let Some(existing) = self.reuse(key) else {
            let inst = self.build_raw(opcode, dests, inputs, flags);
            self.cse.remember(self.function, key, inst);
            return inst;
        };
        match dests {
            [Dest::Reg(_)] => self.build_raw(
                op::COPY,
                dests,
                &[self.vreg(existing, 0).into()],
                InstFlags::empty(),
            ),
            _ => existing,
        }
    }

    /// Builds exactly this instruction, with the implicit operands that its opcode has.
    pub fn build_raw(
        &mut self,
        opcode: Opcode,
        dests: &[Dest],
        inputs: &[Operand],
        flags: InstFlags,
    ) -> Inst {
        let mut operands = SmallVec::new();
        self.complete_operands(opcode, dests, inputs, &mut operands);
        let inst = self.function.insert(self.position, opcode, &operands, flags);
        if let Some(mut extras) = self.inherited {
            // A constant may be shared by many lines, so it belongs to none.
            if matches!(opcode, op::G_CONSTANT | op::G_FCONSTANT) {
                extras.debug_location = None;
            }
            // The linker may turn what has the symbol into a no-op, which must spare the copies.
            if !opcode.is_target_specific() {
                extras.deactivation_symbol = None;
            }
            self.set_extras(inst, extras);
        }
        inst
    }

    /// Turns `inst` into another instruction. It keeps its place, flags and memory operands.
    pub fn rebuild(&mut self, inst: Inst, opcode: Opcode, dests: &[Dest], inputs: &[Operand]) {
        let mut operands = SmallVec::new();
        self.complete_operands(opcode, dests, inputs, &mut operands);
        self.set_opcode(inst, opcode);
        self.set_operands(inst, &operands);
    }

    pub fn remove_flags(&mut self, inst: Inst, flags: InstFlags) {
        let old = self.flags(inst);
        if old.intersects(flags) {
            self.set_flags(inst, old - flags);
        }
    }

    /// Adds the results and inputs, with the ties and implicit operands that the opcode calls for.
    #[inline(always)]
    fn complete_operands(
        &mut self,
        opcode: Opcode,
        dests: &[Dest],
        inputs: &[Operand],
        operands: &mut SmallVec<[Operand; 8]>,
    ) {
        for &dest in dests {
            operands.push(Operand::def(match dest {
                Dest::Reg(reg) => reg,
                Dest::New(ty, constraint) => self.new_constrained_vreg(ty, constraint).into(),
            }));
        }
        let implicit = inputs.iter().rev().take_while(|input| input.is_implicit()).count();
        let (explicit, implicit) = inputs.split_at(inputs.len() - implicit);
        explicit.iter().for_each(|&input| operands.push(input));
        if !opcode.is_generic() {
            let info = self.facts().opcode(opcode);
            tie_operands(info, operands);
            info.implicit_defs().iter().for_each(|&reg| operands.push(Operand::implicit_def(reg)));
            info.implicit_uses().iter().for_each(|&reg| operands.push(Operand::implicit_use(reg)));
        }
        implicit.iter().for_each(|&input| operands.push(input));
    }

    pub fn dest_type(&self, dest: Dest) -> Type {
        match dest {
            Dest::Reg(reg) => reg.as_virtual().map_or(Type::NONE, |reg| self.ty(reg)),
            Dest::New(ty, _) => ty,
        }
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
