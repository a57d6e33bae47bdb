//! Building instructions at a position in a function.
//!
//! Under [`crate::Settings::simplify`] the builder does constant folding and CSE, so what it
//! returns need not be new, nor have the opcode asked for.

mod cse;
mod fold;
mod poison;
mod replace;
mod shorthand;

use rllc_facts::OpcodeInfo;
use rllc_mir::{
    Constraint, Extras, Function, Inst, InstFlags, Opcode, Operand, PhysReg, Position, Reg,
    RegBank, RegClass, RegFlags, Type, VReg, op,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use replace::can_replace;

use crate::{Context, OptLevel, PassContext, Settings};
use cse::{Cse, CseConfig};

/// Where a result goes.
#[doc(alias = "DstOp")]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Dest {
    /// This register.
    Reg(Reg),
    /// A new register with this type, and class or bank.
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

#[derive(Clone, Copy)]
pub struct DefaultBanks {
    pub booleans: RegBank,
    pub others: RegBank,
}

impl DefaultBanks {
    pub fn of(self, ty: Type) -> Constraint {
        Constraint::Bank(if ty == Type::S1 { self.booleans } else { self.others })
    }
}

/// Rewrites one instruction of a function, the *root*, by building others at a position.
#[doc(alias = "CSEMIRBuilder")]
pub struct MachineIRBuilder<'a> {
    pub func: &'a mut Function,
    pub pass: &'a PassContext<'a>,
    pub settings: Settings,
    /// The instruction being rewritten.
    pub root: Inst,
    /// The insertion point.
    pub position: Position,
    /// The banks of new results that are given only a type.
    pub banks: Option<DefaultBanks>,
    cse: Cse,
    /// The debug location and such that new instructions get.
    inherited: Option<Extras>,
    /// What [`Self::assume_in_range`] has been told.
    in_range: FxHashSet<VReg>,
}

impl<'a> MachineIRBuilder<'a> {
    /// Starts the function's journal afresh. Call [`Self::focus`] before building.
    pub fn new(func: &'a mut Function, pass: &'a PassContext<'a>, settings: Settings) -> Self {
        pass.restart_journal(func);
        let config = match (settings.simplify, pass.options.opt_level) {
            (false, _) => CseConfig::Nothing,
            (true, OptLevel::O0) => CseConfig::Constants,
            (true, _) => CseConfig::All,
        };
        let (cse, root) = (Cse::new(func, config), Inst::from_u32(0));
        let position = Position::Before(root);
        MachineIRBuilder {
            func,
            pass,
            settings,
            root,
            position,
            banks: None,
            cse,
            inherited: None,
            in_range: FxHashSet::default(),
        }
    }

    /// A read-only view of the function, for the analyses.
    #[inline]
    pub fn context(&self) -> Context<'_> {
        Context { func: self.func, pass: self.pass, settings: self.settings, root: self.root }
    }

    /// Makes `inst` the root, and builds just before it.
    #[doc(alias = "setInstrAndDebugLoc")]
    #[inline]
    pub fn focus(&mut self, inst: Inst) {
        self.root = inst;
        self.build_before(inst);
    }

    /// Builds just before `inst`, with its debug location.
    #[inline]
    pub fn build_before(&mut self, inst: Inst) {
        self.position = Position::Before(inst);
        self.inherited = self.func.has_extras(inst).then(|| {
            let Extras { debug_location, pc_sections, mmra, deactivation_symbol, .. } =
                *self.func.extras(inst);
            Extras { debug_location, pc_sections, mmra, deactivation_symbol, ..Extras::default() }
        });
    }

    /// Builds between `inst` and what now follows it.
    pub fn build_after(&mut self, inst: Inst) {
        self.position = self.func.after(inst);
    }

    /// Runs `build` at another position, then goes back.
    pub fn at<T>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = std::mem::replace(&mut self.position, position);
        let result = build(self);
        self.position = saved;
        result
    }

    /// Builds an instruction with one virtual result, and returns that.
    #[doc(alias = "buildInstr")]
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
        self.func.vreg(inst, 0)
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
            && let Some(inst) = self.func.def(folded)
        {
            return inst;
        }
        let Some(key) = self.cse_key(opcode, dests, inputs, flags) else {
            let inst = self.build_raw(opcode, dests, inputs, flags);
            if dests.len() > 1 {
                self.cse.keep_private(inst);
            }
            return inst;
        };
        let Some(existing) = self.reuse(key) else {
            let inst = self.build_raw(opcode, dests, inputs, flags);
            self.cse.remember(self.func, key, inst);
            return inst;
        };
        match dests {
            [Dest::Reg(_)] => self.build_raw(
                op::COPY,
                dests,
                &[self.func.vreg(existing, 0).into()],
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
        let inst = self.func.insert(self.position, opcode, &operands, flags);
        if let Some(mut extras) = self.inherited {
            // CSE may share a constant between source lines, so it gets no debug location.
            if matches!(opcode, op::G_CONSTANT | op::G_FCONSTANT) {
                extras.debug_location = None;
            }
            // The linker may turn the instruction with a deactivation symbol into a no-op, so
            // copies and other generic instructions must not inherit it.
            if !opcode.is_target_specific() {
                extras.deactivation_symbol = None;
            }
            self.func.set_extras(inst, extras);
        }
        inst
    }

    /// Turns `inst` into another instruction. It keeps its place, flags and memory operands.
    pub fn rebuild(&mut self, inst: Inst, opcode: Opcode, dests: &[Dest], inputs: &[Operand]) {
        let mut operands = SmallVec::new();
        self.complete_operands(opcode, dests, inputs, &mut operands);
        self.func.set_opcode(inst, opcode);
        self.func.set_operands(inst, &operands);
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
                Dest::New(ty, constraint) => {
                    self.func.new_constrained_vreg(ty, self.banked(ty, constraint)).into()
                }
            }));
        }
        let implicit = inputs.iter().rev().take_while(|input| input.is_implicit()).count();
        let (explicit, implicit) = inputs.split_at(inputs.len() - implicit);
        explicit.iter().for_each(|&input| operands.push(input));
        if !opcode.is_generic() {
            let info = self.func.facts().opcode(opcode);
            tie_operands(info, operands);
            info.implicit_defs().iter().for_each(|&reg| operands.push(Operand::implicit_def(reg)));
            info.implicit_uses().iter().for_each(|&reg| operands.push(Operand::implicit_use(reg)));
        }
        implicit.iter().for_each(|&input| operands.push(input));
    }

    #[inline(always)]
    fn banked(&self, ty: Type, constraint: Constraint) -> Constraint {
        match (self.banks, constraint) {
            (Some(banks), Constraint::None) => banks.of(ty),
            _ => constraint,
        }
    }

    pub fn dest_type(&self, dest: Dest) -> Type {
        match dest {
            Dest::Reg(reg) => reg.as_virtual().map_or(Type::NONE, |reg| self.func.ty(reg)),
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
