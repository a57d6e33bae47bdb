//! A physical register is read only where it, or a part of it, has a value.

use rllc_facts::{Facts, PhysReg, RegMask};
use smallvec::SmallVec;

use super::{Reservation, Verifier};
use crate::frame::FrameFlags;
use crate::{Block, Function, Operand, Properties, RegFlags, RegOperand, Use};

/// The registers with a value, during a walk down a block. A bundle reads all its inputs before
/// it changes any, so changes wait for its end.
pub(super) struct LiveRegisters {
    facts: &'static Facts,
    /// One bit per register, as in a register mask.
    bits: Vec<u64>,
    /// No later word has a bit set. That is few of a large target's, whose tuples come last.
    used_words: usize,
    ended: SmallVec<[PhysReg; 8]>,
    defined: SmallVec<[PhysReg; 8]>,
    masks: SmallVec<[Operand; 1]>,
    has_changes: bool,
}

impl LiveRegisters {
    pub fn new(facts: &'static Facts) -> LiveRegisters {
        let (used_words, ended, defined, masks) = Default::default();
        let bits = vec![0; facts.num_registers().div_ceil(64)];
        LiveRegisters { facts, bits, used_words, ended, defined, masks, has_changes: false }
    }

    fn contains(&self, register: PhysReg) -> bool {
        self.bits[register.index() / 64] >> (register.0 % 64) & 1 != 0
    }

    /// Sets or clears a register and all its parts.
    fn set(&mut self, register: PhysReg, is_live: bool) {
        let mut set = |part: PhysReg| {
            let (word, bit) = (&mut self.bits[part.index() / 64], part.0 % 64);
            self.used_words = self.used_words.max(part.index() / 64 + 1);
            *word = *word & !(1 << bit) | u64::from(is_live) << bit;
        };
        set(register);
        self.facts.sub_registers(register).for_each(|(_, part)| set(part));
    }

    pub fn clobber(&mut self, mask: Operand) {
        self.masks.push(mask);
        self.has_changes = true;
    }

    #[inline(always)]
    pub fn finish_bundle(&mut self, function: &Function) {
        if self.has_changes {
            self.apply_changes(function);
        }
    }

    #[inline(never)]
    fn apply_changes(&mut self, function: &Function) {
        self.has_changes = false;
        while let Some(register) = self.ended.pop() {
            self.set(register, false);
        }
        while let Some(mask) = self.masks.pop() {
            match mask {
                Operand::RegMask(mask) => self.keep(self.facts.mask_bits(RegMask(mask as u16))),
                Operand::CustomRegMask(list) => {
                    let mut preserved = vec![0; self.bits.len()];
                    for &register in function.list(list) {
                        preserved[register as usize / 64] |= 1 << (register % 64);
                    }
                    self.keep(&preserved);
                }
                _ => {}
            }
        }
        while let Some(register) = self.defined.pop() {
            self.set(register, true);
        }
    }

    fn keep(&mut self, preserved: &[u64]) {
        let used = &mut self.bits[..self.used_words];
        used.iter_mut().zip(preserved).for_each(|(live, preserved)| *live &= preserved);
    }
}

impl Verifier<'_> {
    pub(super) fn enter_block(&mut self, block: Block) {
        let used = std::mem::take(&mut self.live.used_words);
        self.live.bits[..used].fill(0);
        for &(register, _) in &self.function.block(block).live_ins {
            self.live.set(register, true);
        }
    }

    /// As in llc, live-ins are checked against predecessors only for registers without aliases.
    pub(super) fn leave_block(&mut self, block: Block) {
        let (function, facts) = (self.function, self.facts);
        if !self.has(Properties::TRACKS_LIVENESS) {
            return;
        }
        for successor in function.successors(block) {
            for &(register, _) in &function.block(successor.block).live_ins {
                let is_lone = || {
                    facts.sub_registers(register).next().is_none()
                        && facts.super_registers(register).next().is_none()
                };
                if !self.has_value(register) && !self.is_allocatable(register) && is_lone() {
                    let message = "Live in register not found to be live out from predecessor.";
                    let name = facts.register_name(register).to_ascii_uppercase();
                    let note = format!("{name} not found to be live out from {block}");
                    self.report_with(successor.block, message, note);
                }
            }
        }
    }

    fn has_value(&self, register: PhysReg) -> bool {
        self.live.contains(register)
            || self.facts.is_reserved_by_default(register)
            || self.facts.sub_registers(register).any(|(_, part)| self.live.contains(part))
            || self.target.reservation(self.function, register) != Reservation::Free
    }

    pub(super) fn note_physical(&mut self, at: Use, operand: RegOperand, register: PhysReg) {
        if !operand.flags.intersects(RegFlags::DEF | RegFlags::UNDEF | RegFlags::INTERNAL) {
            let is_defined = self.has_value(register) || self.is_excused(at, register);
            self.expect(is_defined, at, "Using an undefined physical register");
        }
        if operand.flags.intersects(RegFlags::KILL | RegFlags::DEAD) {
            self.live.ended.push(register);
        } else if operand.is_def() {
            self.live.defined.push(register);
        } else {
            return;
        }
        self.live.has_changes = true;
    }

    #[cold]
    fn is_excused(&self, at: Use, register: PhysReg) -> bool {
        let (function, facts) = (self.function, self.facts);
        // After prologue insertion, callee-saved registers that were not saved hold the caller's
        // values throughout. Which ones those are depends on the calling convention.
        let mut objects = function.frame.objects.iter().chain(&function.frame.fixed_objects);
        if function.frame.flags.contains(FrameFlags::CALLEE_SAVED_INFO_VALID)
            || objects.any(|object| object.callee_saved_register.is_some())
        {
            return true;
        }
        // An implicit use of a super-register is checked in place of its sub-registers.
        let units = facts.register_units(register);
        let implicit = function.operands(at.inst).iter().filter(|operand| operand.is_implicit());
        implicit.filter_map(|operand| operand.as_reg()?.as_physical()).any(|whole| {
            whole != register && units.iter().all(|unit| facts.register_units(whole).contains(unit))
        })
    }
}
