//! CSE: finds an instruction in the current block that equals the one about to be built.
//!
//! The table is keyed by a 128-bit hash of the instruction. Nothing is ever removed: an entry is
//! valid only while its instruction still has that hash.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rllc_mir::{
    Block, Change, Constraint, Function, Inst, InstFlags, Opcode, Operand, Position, Type, op,
};
use rustc_hash::FxHashSet;

use crate::{Dest, MachineIRBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CseConfig {
    Nothing,
    Constants,
    All,
}

impl CseConfig {
    #[inline]
    fn covers(self, opcode: Opcode) -> bool {
        use op::*;
        match opcode {
            G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF => self != CseConfig::Nothing,
            G_ADD | G_SUB | G_MUL | G_UDIV | G_SDIV | G_UREM | G_SREM | G_AND | G_OR | G_XOR
            | G_SHL | G_LSHR | G_ASHR | G_PTR_ADD | G_ZEXT | G_SEXT | G_ANYEXT | G_TRUNC
            | G_SEXT_INREG | G_SELECT | G_EXTRACT | G_UNMERGE_VALUES | G_BUILD_VECTOR
            | G_BUILD_VECTOR_TRUNC | G_FADD | G_FSUB | G_FMUL | G_FDIV | G_FABS | G_FMINNUM
            | G_FMAXNUM | G_FMINNUM_IEEE | G_FMAXNUM_IEEE => self == CseConfig::All,
            _ => false,
        }
    }
}

/// Wide enough that equal hashes can be taken to mean equal instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key(u128);

impl Hasher for Key {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        const ODD_MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
        self.0 = (self.0.rotate_left(59) ^ u128::from(word)).wrapping_mul(ODD_MULTIPLIER);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            self.write_u64(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn finish(&self) -> u64 {
        (self.0 >> 64) as u64
    }
}

#[inline]
fn digest(
    block: Block,
    opcode: Opcode,
    flags: InstFlags,
    results: impl Iterator<Item = (Type, Constraint)>,
    inputs: &[Operand],
) -> Key {
    let mut key = Key(u128::from(opcode.0) << 5);
    key.write_u64(u64::from(block.as_u32()) << 32 | u64::from(flags.bits()));
    for (ty, constraint) in results {
        key.write_u64(ty.to_raw());
        if constraint != Constraint::None {
            (u32::MAX, constraint).hash(&mut key);
        }
    }
    // The tag bits keep the common operand kinds from colliding with the hashes of others.
    for input in inputs {
        match *input {
            _ if let Some(reg) = input.as_vreg() => {
                key.write_u64(1 << 63 | u64::from(reg.as_u32()))
            }
            Operand::Reg(physical) => (u32::MAX, physical.reg).hash(&mut key),
            Operand::Int { width, value } => {
                key.write_u64(1 << 62 | u64::from(width));
                key.write_u64(value as u64);
            }
            _ => input.hash(&mut key),
        }
    }
    key
}

fn key_of(func: &Function, inst: Inst) -> Key {
    let operands = func.operands(inst);
    let count = if func.opcode(inst) == op::G_UNMERGE_VALUES { func.def_count(inst) } else { 1 };
    let (results, inputs) = operands.split_at(count.min(operands.len()));
    let results = results.iter().filter_map(|result| result.as_vreg());
    let results = results.map(|reg| (func.ty(reg), func.constraint(reg)));
    digest(func.block_of(inst), func.opcode(inst), func.flags(inst), results, inputs)
}

#[doc(alias = "GISelCSEInfo")]
pub(super) struct Cse {
    config: CseConfig,
    /// Indexed by 64 bits of the key, to keep entries small.
    table: HashTable<(u64, Inst)>,
    /// Instructions built with several fixed result registers. They are not candidates for CSE
    /// until they are changed.
    private: FxHashSet<Inst>,
    /// How much of the journal the table reflects.
    seen: usize,
}

impl Cse {
    pub fn new(func: &Function, config: CseConfig) -> Cse {
        let mut cse =
            Cse { config, table: HashTable::new(), private: FxHashSet::default(), seen: 0 };
        if config != CseConfig::Nothing {
            cse.table = HashTable::with_capacity(func.inst_capacity() * 3 / 4);
            func.all_insts().for_each(|inst| cse.offer(func, inst));
        }
        cse
    }

    /// Records an instruction that has just been built.
    pub fn remember(&mut self, func: &Function, key: Key, inst: Inst) {
        self.seen += usize::from(func.changes()[self.seen..] == [Change::Created(inst)]);
        self.hold(key, inst, |_, _| false);
    }

    pub fn keep_private(&mut self, inst: Inst) {
        self.private.insert(inst);
    }

    /// Makes `inst` a candidate for CSE, unless an equal one already is.
    #[inline(always)]
    fn offer(&mut self, func: &Function, inst: Inst) {
        if self.config.covers(func.opcode(inst)) && !func.is_erased(inst) {
            self.enter(func, inst);
        }
    }

    fn enter(&mut self, func: &Function, inst: Inst) {
        self.hold(key_of(func, inst), inst, |holder, key| has_key(func, holder, key));
    }

    /// Maps `key` to `inst`, unless it maps to another instruction for which `stays` holds.
    #[inline(always)]
    fn hold(&mut self, key: Key, inst: Inst, stays: impl Fn(Inst, Key) -> bool) {
        let tag = key.finish();
        let entry = self.table.entry(tag, |entry| entry.0 == tag, |entry| entry.0);
        let (_, holder) = entry.or_insert((tag, inst)).into_mut();
        if *holder != inst && !stays(*holder, key) {
            *holder = inst;
        }
    }

    fn find(&mut self, func: &Function, key: Key) -> Option<Inst> {
        for change in func.changes()[self.seen..].iter().rev() {
            match *change {
                // Rehashing an instruction with many operands on each change would take quadratic
                // time.
                Change::Changed(inst) if func.is_wide(inst) => {}
                Change::Created(inst) if self.private.remove(&inst) => {}
                Change::Created(inst) | Change::Changed(inst) => self.offer(func, inst),
                _ => {}
            }
        }
        self.seen = func.changes().len();
        let &(_, inst) = self.table.find(key.finish(), |entry| entry.0 == key.finish())?;
        has_key(func, inst, key).then_some(inst)
    }
}

fn has_key(func: &Function, inst: Inst, key: Key) -> bool {
    !func.is_erased(inst) && key_of(func, inst) == key
}

impl MachineIRBuilder<'_> {
    /// `None` if this instruction is never CSE'd.
    pub(super) fn cse_key(
        &self,
        opcode: Opcode,
        dests: &[Dest],
        inputs: &[Operand],
        flags: InstFlags,
    ) -> Option<Key> {
        let needs_copies = dests.len() > 1 && dests.iter().any(|dest| matches!(dest, Dest::Reg(_)));
        if !self.cse.config.covers(opcode) || needs_copies {
            return None;
        }
        let results = dests.iter().map(|&dest| match dest {
            Dest::New(ty, constraint) => (ty, self.banked(ty, constraint)),
            Dest::Reg(reg) => reg.as_virtual().map_or_else(Default::default, |reg| {
                (self.func.ty(reg), self.func.constraint(reg))
            }),
        });
        Some(digest(self.func.block_at(self.position), opcode, flags, results, inputs))
    }

    /// The instruction with this key, hoisted above the insertion point if it is below.
    pub(super) fn reuse(&mut self, key: Key) -> Option<Inst> {
        let existing = self.cse.find(self.func, key)?;
        match self.func.settle(self.position) {
            Position::Before(next) if next == existing => self.build_after(existing),
            Position::Before(next) if self.func.precedes(next, existing) => {
                self.func.move_to(existing, Position::Before(next));
            }
            _ => {}
        }
        Some(existing)
    }
}
