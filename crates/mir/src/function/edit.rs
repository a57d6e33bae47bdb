//! Creating, changing and erasing instructions.

use std::ops::Range;

use rllc_facts::Opcode;
use smallvec::SmallVec;

use super::instructions::{InstData, Run, is_debug_opcode};
use super::use_lists::{Link, Lists};
use super::{Extras, Function, Position};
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recording {
    Nothing,
    AllButLostUses,
    All,
}

impl Function {
    /// Starts or stops noting changes, with an empty journal.
    pub fn record_changes(&mut self, enabled: bool) {
        // It is freed, so that the next function gets memory that is still in the cache.
        self.journal = Vec::new();
        self.journal.reserve(if enabled { 4 * self.insts.len() } else { 0 });
        self.recording = if enabled { Recording::All } else { Recording::Nothing };
    }

    /// The changes since recording started, oldest first. Each reader keeps its own place.
    #[inline]
    pub fn changes(&self) -> &[Change] {
        &self.journal
    }

    #[inline(always)]
    pub(super) fn note(&mut self, change: Change) {
        if self.recording != Recording::Nothing {
            self.journal.push(change);
        }
    }

    /// Whether the journal gets [`Change::LostUse`] too, as it does when it is started.
    #[inline]
    pub fn record_lost_uses(&mut self, enabled: bool) {
        if self.recording != Recording::Nothing {
            self.recording = if enabled { Recording::All } else { Recording::AllButLostUses };
        }
    }

    #[inline(always)]
    fn note_lost_uses(&mut self, slots: Range<usize>) {
        if self.recording != Recording::All {
            return;
        }
        for operand in &self.operands[slots] {
            if let Some(reg) = operand.as_vreg().filter(|_| operand.is_use()) {
                self.journal.push(Change::LostUse(reg));
            }
        }
    }

    /// Notes a change to `inst`. Edits call this before they act; a pass calls it only to have an
    /// instruction looked at again.
    pub fn touch(&mut self, inst: Inst) {
        self.note_lost_uses(self.insts[inst].operands.range());
        self.note(Change::Changed(inst));
    }

    /// Notes a change to one operand. For an instruction with very many operands, only that
    /// operand's register gets a [`Change::LostUse`].
    #[inline(always)]
    fn touch_operand(&mut self, inst: Inst, slot: usize) {
        let all = self.insts[inst].operands.range();
        self.note_lost_uses(if all.len() > Self::MANY_OPERANDS { slot..slot + 1 } else { all });
        self.note(Change::Changed(inst));
    }

    /// Creates an instruction with exactly these operands.
    pub fn insert(
        &mut self,
        position: Position,
        opcode: Opcode,
        operands: &[Operand],
        flags: InstFlags,
    ) -> Inst {
        let inst = self.insts.next_key();
        self.has_debug |= is_debug_opcode(opcode);
        let operands = self.attach_all(inst, opcode, operands);
        self.insts.push(InstData {
            opcode,
            erased: false,
            flags,
            operands,
            memory: Run::default(),
            extras: 0,
            block: Block::from_u32(0),
            previous: None.into(),
            next: None.into(),
            order: 0,
        });
        self.place(inst, position);
        self.note(Change::Created(inst));
        inst
    }

    /// Does nothing to an instruction that is already erased.
    #[doc(alias = "eraseFromParent")]
    pub fn erase(&mut self, inst: Inst) {
        let data = &mut self.insts[inst];
        if std::mem::replace(&mut data.erased, true) {
            return;
        }
        let slots = data.operands.range();
        self.unplace(inst);
        self.note_lost_uses(slots.clone());
        self.note(Change::Erased(inst));
        self.detach_all(slots);
    }

    /// As building another instruction just before `inst` and then erasing `inst`, but the new one
    /// takes over the id, and the journal has it as changed. It keeps the memory operands.
    pub fn supersede(
        &mut self,
        inst: Inst,
        opcode: Opcode,
        operands: &[Operand],
        flags: InstFlags,
    ) {
        debug_assert!(!self.is_erased(inst) && !is_debug_opcode(opcode) && !self.is_phi(inst));
        let old = self.insts[inst].operands.range();
        self.note_lost_uses(old.clone());
        self.note(Change::Changed(inst));
        self.detach_all(old);
        let operands = self.attach_all(inst, opcode, operands);
        let data = &mut self.insts[inst];
        (data.opcode, data.flags, data.operands) = (opcode, flags, operands);
    }

    /// Adds the operands of `inst` to the pool and to their registers' lists.
    #[inline(always)]
    fn attach_all(&mut self, inst: Inst, opcode: Opcode, operands: &[Operand]) -> Run {
        if !self.has_debug {
            return self.attach_as_given(inst, operands);
        }
        let mut operands = SmallVec::<[Operand; 8]>::from_slice(operands);
        operands.iter_mut().for_each(|operand| mark_debug_use(opcode, operand));
        self.attach_as_given(inst, &operands)
    }

    #[inline(always)]
    pub(super) fn attach_as_given(&mut self, inst: Inst, operands: &[Operand]) -> Run {
        let start = self.operands.len() as u32;
        for operand in operands {
            let slot = self.links.len();
            self.links.push(Link::detached(inst));
            if let Operand::Reg(operand) = operand {
                self.lists().attach(slot, operand);
            }
        }
        // Last, since copying operands that have just been written stalls the processor.
        self.operands.extend_from_slice(operands);
        Run { start, length: operands.len() as u32 }
    }

    #[inline(always)]
    fn detach_all(&mut self, slots: Range<usize>) {
        let mut lists = Lists::new(&mut self.vregs, &mut self.links);
        for (slot, operand) in (slots.start..).zip(&self.operands[slots]) {
            if let Operand::Reg(operand) = operand {
                lists.detach(slot, operand);
            }
        }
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
        self.has_debug |= is_debug_opcode(opcode);
        self.insts[inst].opcode = opcode;
    }

    #[inline]
    pub fn set_flags(&mut self, inst: Inst, flags: InstFlags) {
        if self.flags(inst) != flags {
            self.touch(inst);
            self.insts[inst].flags = flags;
        }
    }

    #[inline]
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
    #[inline]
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
        let slots = self.insts[inst].operands.range();
        let (slot, new) = (slots.start + index, reg.into());
        self.touch_operand(inst, slot);
        let Operand::Reg(operand) = &mut self.operands[slots][index] else {
            return self.overwrite(inst, index, Operand::read(new));
        };
        let mut lists = Lists::new(&mut self.vregs, &mut self.links);
        let is_listed = operand.reg != new && !self.insts[inst].erased;
        if is_listed {
            lists.detach(slot, operand);
        }
        operand.reg = new;
        if is_listed {
            lists.attach(slot, operand);
        }
    }

    /// Replaces all operands. Registers that keep their index keep their place in use lists.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Operand]) {
        self.touch(inst);
        let old = self.insts[inst].operands;
        let (kept, added) = operands.split_at(operands.len().min(old.length as usize));
        self.detach_all(old.range().start + kept.len()..old.range().end);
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
        let (mut next, mut previous) = (self.first_use(old), None);
        while let Some(slot) = next {
            let user = self.links[slot].owner;
            if previous.replace(user) != Some(user) {
                self.touch_operand(user, slot);
            }
            next = self.links[slot].next();
        }
        if new == old.into() {
            return;
        }
        let mut next = self.first_use(old);
        while let Some(slot) = next {
            if let Operand::Reg(operand) = &mut self.operands[slot] {
                operand.reg = new;
            }
            next = self.links[slot].next();
        }
        self.lists().move_uses(old, new.as_virtual());
    }

    fn overwrite(&mut self, inst: Inst, index: usize, mut operand: Operand) {
        let InstData { opcode, erased, operands, .. } = self.insts[inst];
        mark_debug_use(opcode, &mut operand);
        let old = std::mem::replace(&mut self.operands[operands.range()][index], operand);
        let (old, new) = (old.as_reg_operand(), operand.as_reg_operand());
        let list_of = |operand: RegOperand| (operand.reg, operand.is_def());
        if erased || old.map(list_of) == new.map(list_of) {
            return;
        }
        let (slot, mut lists) = (operands.start as usize + index, self.lists());
        old.inspect(|old| lists.detach(slot, old));
        new.inspect(|new| lists.attach(slot, new));
    }

    #[inline]
    fn append(&mut self, inst: Inst, mut operand: Operand) {
        let run = self.insts[inst].operands;
        if run.range().end != self.operands.len() {
            self.insts[inst].operands.start = self.operands.len() as u32;
            run.range().for_each(|slot| self.relocate(slot));
        }
        self.insts[inst].operands.length += 1;
        mark_debug_use(self.opcode(inst), &mut operand);
        let slot = self.operands.len();
        self.operands.push(operand);
        self.links.push(Link::detached(inst));
        operand.as_reg_operand().inspect(|operand| self.lists().attach(slot, operand));
    }
}

/// The uses of a debug instruction, and only those, are marked as debug uses.
#[inline(always)]
fn mark_debug_use(opcode: Opcode, operand: &mut Operand) {
    if let Operand::Reg(operand) = operand {
        operand.flags.set(RegFlags::DEBUG, is_debug_opcode(opcode) && !operand.is_def());
    }
}
