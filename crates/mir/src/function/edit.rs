//! Creating, changing and erasing instructions.

use rllc_facts::Opcode;
use smallvec::SmallVec;

use super::instructions::{InstData, Run, is_debug_opcode};
use super::registers::Link;
use super::{Extras, Function, Position, Use};
use crate::{Block, Inst, InstFlags, MemOperand, Operand, Reg, RegFlags, RegOperand, VReg};

/// An entry of the journal.
#[doc(alias = "GISelChangeObserver")]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Change {
    Created(Inst),
    Changed(Inst),
    Erased(Inst),
    /// The register was an input of an instruction that then changed or was erased.
    LostUse(VReg),
    /// The block was added, removed or split, or its successors changed.
    Flow(Block),
}

impl Function {
    /// Starts or stops noting changes, with an empty journal.
    pub fn record_changes(&mut self, enabled: bool) {
        self.journal = enabled.then(|| Vec::with_capacity(self.insts.len()));
        self.notes_lost_uses = true;
    }

    /// The changes since recording started, oldest first. Each reader keeps its own place.
    pub fn changes(&self) -> &[Change] {
        self.journal.as_deref().unwrap_or_default()
    }

    #[inline]
    pub(super) fn note(&mut self, change: Change) {
        if let Some(journal) = &mut self.journal {
            journal.push(change);
        }
    }

    /// Leaves [`Change::LostUse`] out of the journal until it is started again.
    pub fn ignore_lost_uses(&mut self) {
        self.notes_lost_uses = false;
    }

    #[inline]
    fn note_lost_uses(&mut self, inst: Inst) {
        let (Some(journal), true) = (&mut self.journal, self.notes_lost_uses) else { return };
        for operand in &self.operands[self.insts[inst].operands.range()] {
            if let Some(reg) = operand.as_vreg().filter(|_| operand.is_use()) {
                journal.push(Change::LostUse(reg));
            }
        }
    }

    /// Notes a change to `inst`. Edits call this before they act; a pass calls it only to have an
    /// instruction looked at again.
    #[inline]
    pub fn touch(&mut self, inst: Inst) {
        self.note_lost_uses(inst);
        self.note(Change::Changed(inst));
    }

    /// Notes a change to one operand. For an instruction with very many operands, only that
    /// operand's register gets a [`Change::LostUse`].
    #[inline]
    fn touch_operand(&mut self, Use { inst, index }: Use) {
        if !self.is_wide(inst) {
            return self.touch(inst);
        }
        let operand = self.operand(inst, index);
        if let Some(reg) = operand.as_vreg().filter(|_| operand.is_use() && self.notes_lost_uses) {
            self.note(Change::LostUse(reg));
        }
        self.note(Change::Changed(inst));
    }

    /// Creates an instruction with exactly these operands.
    #[inline]
    pub fn insert(
        &mut self,
        position: Position,
        opcode: Opcode,
        operands: &[Operand],
        flags: InstFlags,
    ) -> Inst {
        let inst = self.insts.push(InstData {
            opcode,
            erased: false,
            flags,
            operands: Run { start: self.operands.len() as u32, length: operands.len() as u32 },
            memory: Run::default(),
            extras: 0,
            block: Block::from_u32(0),
            previous: None.into(),
            next: None.into(),
            order: 0,
        });
        let is_debug = is_debug_opcode(opcode);
        for mut operand in operands.iter().copied() {
            self.links.push(Link::detached(inst));
            if let Operand::Reg(reg) = &mut operand {
                reg.flags.set(RegFlags::DEBUG, is_debug && !reg.is_def());
                self.attach_as(self.links.len() - 1, *reg);
            }
            self.operands.push(operand);
        }
        self.place(inst, position);
        self.note(Change::Created(inst));
        inst
    }

    /// Does nothing to an instruction that is already erased.
    #[doc(alias = "eraseFromParent")]
    pub fn erase(&mut self, inst: Inst) {
        if self.is_erased(inst) {
            return;
        }
        self.note_lost_uses(inst);
        self.note(Change::Erased(inst));
        for slot in self.insts[inst].operands.range() {
            self.detach(slot);
        }
        self.unplace(inst);
        self.insts[inst].erased = true;
    }

    /// Moving is not noted as a change.
    pub fn move_to(&mut self, inst: Inst, position: Position) {
        if self.settle(position) != Position::Before(inst) {
            self.unplace(inst);
            self.place(inst, position);
        }
    }

    pub fn set_opcode(&mut self, inst: Inst, opcode: Opcode) {
        self.touch(inst);
        self.insts[inst].opcode = opcode;
    }

    pub fn set_flags(&mut self, inst: Inst, flags: InstFlags) {
        if self.flags(inst) != flags {
            self.touch(inst);
            self.insts[inst].flags = flags;
        }
    }

    pub fn remove_flags(&mut self, inst: Inst, flags: InstFlags) {
        self.set_flags(inst, self.flags(inst) - flags);
    }

    pub fn set_memory(&mut self, inst: Inst, accesses: &[MemOperand]) {
        let run = Run { start: self.memory.len() as u32, length: accesses.len() as u32 };
        self.memory.extend_from_slice(accesses);
        if std::mem::replace(&mut self.insts[inst].memory, run).length > 0 {
            self.touch(inst);
        }
    }

    /// Gives `inst` the memory operands of `source`, which may be erased.
    pub fn copy_memory(&mut self, inst: Inst, source: Inst) {
        self.insts[inst].memory = self.insts[source].memory;
    }

    pub fn set_extras(&mut self, inst: Inst, extras: Extras) {
        let is_empty = extras == Extras::default();
        if !is_empty && self.extras.last() != Some(&extras) {
            self.extras.push(extras);
        }
        let index = if is_empty { 0 } else { self.extras.len() - 1 };
        self.insts[inst].extras = index as u32;
    }

    pub fn set_operand(&mut self, inst: Inst, index: usize, operand: Operand) {
        self.touch(inst);
        self.overwrite(inst, index, operand);
    }

    /// Puts another register in a register operand, keeping its flags.
    pub fn set_reg(&mut self, inst: Inst, index: usize, reg: impl Into<Reg>) {
        self.touch_operand(Use { inst, index });
        self.rename(Use { inst, index }, reg.into());
    }

    /// Replaces all operands. Registers that keep their index keep their place in use lists.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Operand]) {
        self.touch(inst);
        let old = self.insts[inst].operands;
        let (kept, added) = operands.split_at(operands.len().min(old.length as usize));
        old.range().skip(kept.len()).for_each(|slot| self.detach(slot));
        self.insts[inst].operands.length = kept.len() as u32;
        for (index, &operand) in kept.iter().enumerate() {
            self.overwrite(inst, index, operand);
        }
        for &operand in added {
            self.append(inst, operand);
        }
    }

    /// Adds an operand at the end, or an explicit one before the implicit ones.
    pub fn add_operand(&mut self, inst: Inst, operand: Operand) {
        let mut operands = SmallVec::<[Operand; 8]>::from_slice(self.operands(inst));
        let index =
            if operand.is_implicit() { operands.len() } else { self.explicit_operands(inst).len() };
        operands.insert(index, operand);
        self.set_operands(inst, &operands);
    }

    pub fn remove_operand(&mut self, inst: Inst, index: usize) {
        let mut operands = SmallVec::<[Operand; 8]>::from_slice(self.operands(inst));
        operands.remove(index);
        self.set_operands(inst, &operands);
    }

    /// Makes every use of `old`, debug uses too, read `new`. Definitions stay.
    pub fn replace_uses(&mut self, old: VReg, new: impl Into<Reg>) {
        let new = new.into();
        let mut uses = SmallVec::<[Use; 8]>::new();
        self.uses_with_debug(old).for_each(|each| uses.push(each));
        let mut previous = None;
        for each in &uses {
            if previous.replace(each.inst) != Some(each.inst) {
                self.touch_operand(*each);
            }
        }
        uses.iter().for_each(|&each| self.rename(each, new));
    }

    fn rename(&mut self, at: Use, reg: Reg) {
        let operand = match self.operand(at.inst, at.index) {
            Operand::Reg(old) => Operand::Reg(RegOperand { reg, ..old }),
            _ => Operand::read(reg),
        };
        self.overwrite(at.inst, at.index, operand);
    }

    fn overwrite(&mut self, inst: Inst, index: usize, operand: Operand) {
        let old = self.operand(inst, index);
        let slot = self.insts[inst].operands.start as usize + index;
        let operand = self.mark_debug_use(inst, operand);
        if self.is_erased(inst)
            || (old.as_reg(), old.is_def()) == (operand.as_reg(), operand.is_def())
        {
            self.operands[slot] = operand;
        } else {
            self.detach(slot);
            self.operands[slot] = operand;
            self.attach(slot);
        }
    }

    #[inline]
    fn append(&mut self, inst: Inst, operand: Operand) {
        let run = self.insts[inst].operands;
        if run.range().end != self.operands.len() {
            self.insts[inst].operands.start = self.operands.len() as u32;
            run.range().for_each(|slot| self.relocate(slot));
        }
        self.insts[inst].operands.length += 1;
        self.operands.push(self.mark_debug_use(inst, operand));
        self.links.push(Link::detached(inst));
        self.attach(self.operands.len() - 1);
    }

    #[inline]
    fn mark_debug_use(&self, inst: Inst, mut operand: Operand) -> Operand {
        if let Operand::Reg(reg) = &mut operand {
            reg.flags.set(RegFlags::DEBUG, self.is_debug(inst) && !reg.is_def());
        }
        operand
    }
}
