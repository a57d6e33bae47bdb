//! Virtual registers, with their def and use lists.
//!
//! The lists are threaded through the operand pool. Uses are in order of attachment, and the
//! newest definition is first. Physical registers have no lists.

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use rllc_facts::{RegBank, RegClass};

use super::Function;
use crate::{Inst, Operand, Reg, RegFlags, RegOperand, Symbol, Type, VReg};

const END: u32 = u32::MAX;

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

/// The head's `previous` is the tail, so that appending is constant time.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub owner: Inst,
    previous: u32,
    next: u32,
}

impl Link {
    pub fn detached(owner: Inst) -> Link {
        Link { owner, previous: END, next: END }
    }
}

#[derive(Clone)]
pub(super) struct VRegData {
    ty: Type,
    constraint: Constraint,
    name: PackedOption<Symbol>,
    /// The instruction of the first definition, cached because it is the most frequent query.
    def: PackedOption<Inst>,
    defs: u32,
    uses: u32,
    /// Without debug uses.
    use_count: u32,
}

impl Function {
    #[doc(alias = "createGenericVirtualRegister")]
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

    #[inline]
    pub fn constraint(&self, reg: VReg) -> Constraint {
        self.vregs[reg].constraint
    }

    #[inline]
    pub fn set_constraint(&mut self, reg: VReg, constraint: Constraint) {
        self.vregs[reg].constraint = constraint;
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
        let mut previous = None;
        self.uses(reg)
            .map(|each| each.inst)
            .filter(move |&inst| previous.replace(inst) != Some(inst))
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

    fn slots(&self, head: u32) -> impl Iterator<Item = u32> + '_ {
        let present = |slot| (slot != END).then_some(slot);
        successors(present(head), move |&slot| present(self.links[slot as usize].next))
    }

    #[inline]
    fn use_at(&self, slot: u32) -> Use {
        let inst = self.links[slot as usize].owner;
        Use { inst, index: (slot - self.insts[inst].operands.start) as usize }
    }

    /// Adds the operand in `slot` to its register's list, if it is a virtual register.
    pub(super) fn attach(&mut self, slot: usize) {
        if let Operand::Reg(operand) = self.operands[slot] {
            self.attach_as(slot, operand);
        }
    }

    #[inline(always)]
    pub(super) fn attach_as(&mut self, slot: usize, operand: RegOperand) {
        let Some(reg) = operand.reg.as_virtual() else { return };
        let (data, links) = (&mut self.vregs[reg], &mut self.links[..]);
        let head = if operand.is_def() { data.defs } else { data.uses };
        let tail = match links.get_mut(head as usize) {
            Some(head) => std::mem::replace(&mut head.previous, slot as u32),
            None => slot as u32,
        };
        links[slot].previous = tail;
        if operand.is_def() {
            links[slot].next = head;
            (data.defs, data.def) = (slot as u32, links[slot].owner.into());
        } else {
            match head {
                END => data.uses = slot as u32,
                _ => links[tail as usize].next = slot as u32,
            }
            links[slot].next = END;
            data.use_count += u32::from(!operand.flags.contains(RegFlags::DEBUG));
        }
    }

    #[inline(always)]
    pub(super) fn detach(&mut self, slot: usize) {
        let Operand::Reg(operand) = self.operands[slot] else { return };
        let Some(reg) = operand.reg.as_virtual() else { return };
        let (data, links) = (&mut self.vregs[reg], &mut self.links[..]);
        let head = if operand.is_def() { &mut data.defs } else { &mut data.uses };
        let Link { previous, next, .. } = links[slot];
        links[if next == END { *head } else { next } as usize].previous = previous;
        if *head == slot as u32 {
            *head = next;
        } else {
            links[previous as usize].next = next;
        }
        if operand.is_def() {
            data.def = links.get(data.defs as usize).map(|link| link.owner).into();
        } else {
            data.use_count -= u32::from(!operand.flags.contains(RegFlags::DEBUG));
        }
    }

    /// Moves an operand to the end of the pool, keeping its place in its register's list.
    pub(super) fn relocate(&mut self, slot: usize) {
        let (operand, mut link) = (self.operands[slot], self.links[slot]);
        let (old, new) = (slot as u32, self.operands.len() as u32);
        if let Some(reg) = operand.as_vreg() {
            let data = &mut self.vregs[reg];
            let head = if operand.is_def() { &mut data.defs } else { &mut data.uses };
            if link.previous == old {
                link.previous = new;
            } else {
                let follower = if link.next == END { *head } else { link.next };
                self.links[follower as usize].previous = new;
            }
            if *head == old {
                *head = new;
            } else {
                self.links[link.previous as usize].next = new;
            }
        }
        self.operands.push(operand);
        self.links.push(link);
    }
}
