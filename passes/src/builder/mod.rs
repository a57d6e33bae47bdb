//! Building instructions at a position in a function.
//!
//! Under [`crate::Settings::simplify`] the builder does constant folding and CSE, so what it
//! returns need not be new, nor have the opcode asked for.

mod cse;
mod draft;
mod fold;
mod poison;
mod replace;
mod shorthand;

use rllc_mir::{
    Constraint, Function, Inst, InstFlags, Opcode, Operand, PhysReg, Position, Reg, RegBank,
    RegClass, RegFlags, Type, VReg, op,
};
use rustc_hash::FxHashSet;

pub use replace::can_replace;

use crate::rules::SlotStack;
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
    pub(crate) slots: SlotStack,
    /// The operands of the instruction that is being put together.
    pub(crate) draft: Vec<Operand>,
    cse: Cse,
    /// The instruction whose debug location and such new instructions get.
    model: Option<Inst>,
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
            slots: SlotStack::borrow(),
            draft: Vec::with_capacity(16),
            cse,
            model: None,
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
        self.model = Some(inst);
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
        let existing = match self.reuse(opcode, dests, inputs, flags) {
            Ok(existing) => existing,
            Err(digest) => {
                let inst = self.build_raw(opcode, dests, inputs, flags);
                match digest {
                    Some(digest) => self.cse.remember(self.func, digest, inst),
                    None if dests.len() > 1 => self.cse.keep_private(inst),
                    None => {}
                }
                return inst;
            }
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
        self.draft(dests, inputs);
        self.insert_draft(opcode, flags, RegFlags::empty())
    }

    #[inline(always)]
    fn banked(&self, ty: Type, constraint: Constraint) -> Constraint {
        match (self.banks, constraint) {
            (Some(banks), Constraint::None) => banks.of(ty),
            _ => constraint,
        }
    }

    #[inline]
    pub fn dest_type(&self, dest: Dest) -> Type {
        match dest {
            Dest::Reg(reg) => reg.as_virtual().map_or(Type::NONE, |reg| self.func.ty(reg)),
            Dest::New(ty, _) => ty,
        }
    }
}
