//! Virtual registers: their types and constraints, and where they are defined and used.

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use rllc_facts::{RegBank, RegClass};

use super::Function;
use super::use_lists::{END, present};
use crate::{Inst, Reg, Symbol, Type, VReg};

/// A virtual register's class or bank, if it has one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Constraint {
    #[default]
    None,
    Bank(RegBank),
    Class(RegClass),
}

/// One operand of one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Use {
    pub inst: Inst,
    pub index: usize,
}

#[derive(Clone)]
pub(super) struct VRegData {
    ty: Type,
    constraint: Constraint,
    name: PackedOption<Symbol>,
    /// The instruction of the first definition, cached because it is the most frequent query.
    pub def: PackedOption<Inst>,
    pub defs: u32,
    pub uses: u32,
    /// Without debug uses.
    pub use_count: u32,
}

impl Function {
    #[doc(alias = "createGenericVirtualRegister")]
    #[inline]
    pub fn new_vreg(&mut self, ty: Type) -> VReg {
        self.new_constrained_vreg(ty, Constraint::None)
    }

    pub fn new_vreg_of_class(&mut self, class: RegClass) -> VReg {
        self.new_constrained_vreg(Type::NONE, Constraint::Class(class))
    }

    /// A new register with the type and the bank or class of `model`.
    #[doc(alias = "cloneVirtualRegister")]
    #[inline]
    pub fn new_vreg_like(&mut self, model: VReg) -> VReg {
        self.new_constrained_vreg(self.ty(model), self.constraint(model))
    }

    #[inline]
    pub fn new_constrained_vreg(&mut self, ty: Type, constraint: Constraint) -> VReg {
        let (name, def) = (None.into(), None.into());
        self.vregs.push(VRegData { ty, constraint, name, def, defs: END, uses: END, use_count: 0 })
    }

    pub fn vreg_count(&self) -> usize {
        self.vregs.len()
    }

    /// Every virtual register, used or not. Does not borrow the function.
    pub fn vregs(&self) -> impl DoubleEndedIterator<Item = VReg> + use<> {
        self.vregs.keys()
    }

    #[doc(alias = "getType")]
    #[inline]
    pub fn ty(&self, reg: VReg) -> Type {
        self.vregs[reg].ty
    }

    #[inline]
    pub fn set_type(&mut self, reg: VReg, ty: Type) {
        self.vregs[reg].ty = ty;
    }

    pub fn clear_types(&mut self) {
        self.vregs.values_mut().for_each(|data| data.ty = Type::NONE);
    }

    #[inline]
    pub fn constraint(&self, reg: VReg) -> Constraint {
        self.vregs[reg].constraint
    }

    #[inline]
    pub fn set_constraint(&mut self, reg: VReg, constraint: Constraint) {
        self.vregs[reg].constraint = constraint;
    }

    /// Lets `update` change the bank or class of each operand of `inst` that has a type. It also
    /// gets that operand's item.
    #[inline(always)]
    pub fn update_constraints<T>(
        &mut self,
        inst: Inst,
        items: &[T],
        mut update: impl FnMut(&T, &mut Constraint),
    ) {
        for (operand, item) in self.operands[self.insts[inst].operands.range()].iter().zip(items) {
            if let Some(data) = operand.as_vreg().map(|reg| &mut self.vregs[reg])
                && data.ty.is_valid()
            {
                update(item, &mut data.constraint);
            }
        }
    }

    #[doc(alias = "getRegClassOrNull")]
    #[inline]
    pub fn class(&self, reg: VReg) -> Option<RegClass> {
        match self.constraint(reg) {
            Constraint::Class(class) => Some(class),
            _ => None,
        }
    }

    /// The bank that `reg` has, or that covers its class.
    #[doc(alias = "getRegBank")]
    #[inline]
    pub fn bank(&self, reg: impl Into<Reg>) -> Option<RegBank> {
        let reg = reg.into();
        let class = match reg.as_virtual().map(|reg| self.constraint(reg)) {
            Some(Constraint::None) => return None,
            Some(Constraint::Bank(bank)) => return Some(bank),
            Some(Constraint::Class(class)) => class,
            None => self.facts().minimal_class(reg.as_physical()?)?,
        };
        self.facts().bank_of_class(class)
    }

    /// The size of `reg` in bits, by its type or else its class; 0 if it has neither.
    pub fn register_bits(&self, reg: impl Into<Reg>) -> u32 {
        let reg = reg.into();
        let class = match reg.as_virtual() {
            Some(reg) if self.ty(reg).is_valid() => return self.ty(reg).bits(),
            Some(reg) => self.class(reg),
            None => reg.as_physical().and_then(|reg| self.facts().minimal_class(reg)),
        };
        class.map_or(0, |class| self.facts().class(class).size())
    }

    /// Narrows `reg` to `class`. False, with nothing changed, if its bank or class rules that out.
    #[doc(alias = "constrainGenericRegister")]
    #[inline]
    pub fn constrain(&mut self, reg: VReg, class: RegClass) -> bool {
        let narrowed = match self.constraint(reg) {
            Constraint::None => Some(class),
            Constraint::Bank(bank) => self.facts().bank(bank).covers(class).then_some(class),
            Constraint::Class(old) => self.facts().common_subclass(old, class),
        };
        narrowed.map(|class| self.set_constraint(reg, Constraint::Class(class))).is_some()
    }

    #[inline]
    pub fn vreg_name(&self, reg: VReg) -> Option<Symbol> {
        self.vregs[reg].name.expand()
    }

    pub fn set_vreg_name(&mut self, reg: VReg, name: Symbol) {
        self.vregs[reg].name = name.into();
    }

    /// The instruction that defines `reg`. In the middle of a rewrite there may be two; this is the
    /// newer.
    #[doc(alias = "getVRegDef")]
    #[inline]
    pub fn def(&self, reg: VReg) -> Option<Inst> {
        self.vregs[reg].def.expand()
    }

    pub fn defs(&self, reg: VReg) -> impl Iterator<Item = Use> + '_ {
        self.slots(self.vregs[reg].defs).map(|slot| self.use_at(slot))
    }

    /// The uses of `reg`, without debug uses.
    #[inline]
    pub fn uses(&self, reg: VReg) -> impl Iterator<Item = Use> + '_ {
        self.uses_with_debug(reg).filter(|each| !self.is_debug(each.inst))
    }

    #[inline]
    pub fn uses_with_debug(&self, reg: VReg) -> impl Iterator<Item = Use> + '_ {
        self.slots(self.vregs[reg].uses).map(|slot| self.use_at(slot))
    }

    /// The instructions that use `reg`; one that uses it twice in a row comes once.
    #[doc(alias = "use_nodbg_instructions")]
    #[inline]
    pub fn users(&self, reg: VReg) -> impl Iterator<Item = Inst> + '_ {
        let (mut next, mut previous) = (self.first_use(reg), None);
        std::iter::from_fn(move || {
            loop {
                let link = &self.links[next?];
                next = link.next();
                if !self.is_debug(link.owner) && previous.replace(link.owner) != Some(link.owner) {
                    return previous;
                }
            }
        })
    }

    /// Without debug uses.
    #[inline]
    pub fn use_count(&self, reg: VReg) -> usize {
        self.vregs[reg].use_count as usize
    }

    #[doc(alias = "hasOneNonDBGUse")]
    #[inline]
    pub fn has_one_use(&self, reg: VReg) -> bool {
        self.use_count(reg) == 1
    }

    /// The instruction that uses `reg`, if there is just one.
    #[inline]
    pub fn only_user(&self, reg: VReg) -> Option<Inst> {
        let mut users = self.users(reg);
        users.next().filter(|_| users.next().is_none())
    }

    #[inline(always)]
    fn slots(&self, head: u32) -> impl Iterator<Item = usize> + '_ {
        successors(present(head), |&slot| self.links[slot].next())
    }

    #[inline]
    pub(super) fn first_use(&self, reg: VReg) -> Option<usize> {
        present(self.vregs[reg].uses)
    }

    #[inline(always)]
    fn use_at(&self, slot: usize) -> Use {
        let inst = self.links[slot].owner;
        Use { inst, index: slot - self.insts[inst].operands.start as usize }
    }
}
