//! CSE: finds an instruction in the current block that equals the one about to be built.
//!
//! Nothing is ever removed from the table. An entry counts only while its instruction is still
//! there and still has that hash.

use std::hash::{BuildHasher, Hash, Hasher};

use rllc_mir::{
    Block, Change, Constraint, Function, Inst, InstFlags, Opcode, Operand, Position, Type, VReg, op,
};
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use crate::{Dest, MachineIRBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CseConfig {
    Nothing,
    Constants,
    All,
}

/// By opcode, the least configuration that covers it. The last entry stands for all later ones.
static LEAST_CONFIG: [u8; 512] = {
    use op::*;
    let (mut configs, mut number) = ([u8::MAX; 512], 0);
    while number < configs.len() {
        configs[number] = match Opcode(number as u16) {
            G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF => CseConfig::Constants as u8,
            G_ADD | G_SUB | G_MUL | G_UDIV | G_SDIV | G_UREM | G_SREM | G_AND | G_OR | G_XOR
            | G_SHL | G_LSHR | G_ASHR | G_PTR_ADD | G_ZEXT | G_SEXT | G_ANYEXT | G_TRUNC
            | G_SEXT_INREG | G_SELECT | G_EXTRACT | G_UNMERGE_VALUES | G_BUILD_VECTOR
            | G_BUILD_VECTOR_TRUNC | G_FADD | G_FSUB | G_FMUL | G_FDIV | G_FABS | G_FMINNUM
            | G_FMAXNUM | G_FMINNUM_IEEE | G_FMAXNUM_IEEE => CseConfig::All as u8,
            _ => u8::MAX,
        };
        number += 1;
    }
    configs
};

impl CseConfig {
    #[inline]
    fn covers(self, opcode: Opcode) -> bool {
        LEAST_CONFIG[usize::from(opcode.0).min(LEAST_CONFIG.len() - 1)] <= self as u8
    }
}

/// Equal instructions have equal hashes. It is never 0, which marks a free entry.
pub(super) type Digest = u32;

#[inline(always)]
fn digest(block: Block, opcode: Opcode, flags: InstFlags, ty: Type, inputs: &[Operand]) -> Digest {
    let mut hasher = FxHasher::default();
    (u64::from(block.as_u32()) << 32 | u64::from(flags.bits())).hash(&mut hasher);
    (ty.to_raw() ^ u64::from(opcode.0) << 16).hash(&mut hasher);
    // Nearly all have one or two inputs, and a loop over those would be mispredicted.
    if let Some((first, last)) = inputs.first().zip(inputs.last()) {
        (payload(first), payload(last)).hash(&mut hasher);
    }
    if inputs.len() > 2 {
        inputs.iter().for_each(|input| payload(input).hash(&mut hasher));
    }
    hasher.finish() as u32 | 1 << 31
}

#[inline(always)]
fn payload(input: &Operand) -> u64 {
    match *input {
        Operand::Reg(operand) => operand.reg.to_raw().into(),
        Operand::Int { value, .. } => value as u64,
        _ => rare_payload(input),
    }
}

#[inline(never)]
fn rare_payload(input: &Operand) -> u64 {
    FxBuildHasher.hash_one(input)
}

/// The results and the inputs of an instruction that CSE covers.
#[inline(always)]
fn operands_of(func: &Function, inst: Inst) -> (&[Operand], &[Operand]) {
    let operands = func.operands(inst);
    let count = if func.opcode(inst) == op::G_UNMERGE_VALUES { func.def_count(inst) } else { 1 };
    operands.split_at_checked(count).unwrap_or_default()
}

fn home_of(func: &Function, result: Option<VReg>) -> (Type, Constraint) {
    result.map_or_else(Default::default, |reg| (func.ty(reg), func.constraint(reg)))
}

#[inline(always)]
fn digest_of(func: &Function, inst: Inst) -> Digest {
    let (results, inputs) = operands_of(func, inst);
    let (ty, _) = home_of(func, results.first().and_then(|result| result.as_vreg()));
    digest(func.block_of(inst), func.opcode(inst), func.flags(inst), ty, inputs)
}

/// An instruction as CSE sees it: results count only by their types and banks or classes.
struct Candidate<'a, Results> {
    block: Block,
    opcode: Opcode,
    flags: InstFlags,
    results: Results,
    inputs: &'a [Operand],
}

impl<Results: Iterator<Item = (Type, Constraint)> + Clone> Candidate<'_, Results> {
    fn equals(&self, func: &Function, inst: Inst) -> bool {
        let (results, inputs) = operands_of(func, inst);
        let is_same = |(ours, theirs): (&Operand, &Operand)| match (ours, theirs) {
            (Operand::Reg(ours), Operand::Reg(theirs)) => ours.reg == theirs.reg,
            _ => ours == theirs,
        };
        !func.is_erased(inst)
            && (func.block_of(inst), func.opcode(inst), func.flags(inst))
                == (self.block, self.opcode, self.flags)
            && inputs.len() == self.inputs.len()
            && inputs.iter().zip(self.inputs).all(is_same)
            && results.iter().map(|each| home_of(func, each.as_vreg())).eq(self.results.clone())
    }
}

#[inline(never)]
fn are_equal(func: &Function, inst: Inst, other: Inst) -> bool {
    let (results, inputs) = operands_of(func, inst);
    let results = results.iter().map(|each| home_of(func, each.as_vreg()));
    let (block, opcode, flags) = (func.block_of(inst), func.opcode(inst), func.flags(inst));
    Candidate { block, opcode, flags, results, inputs }.equals(func, other)
}

#[doc(alias = "GISelCSEInfo")]
pub(super) struct Cse {
    config: CseConfig,
    /// Open addressing, at most three quarters full. Every pass enters half of all instructions and
    /// looks up few, and a general table takes three times as long to fill.
    table: Vec<(Digest, u32)>,
    free: usize,
    /// Instructions built with several fixed result registers. They are not candidates for CSE
    /// until they are changed.
    private: FxHashSet<Inst>,
    /// How much of the journal the table reflects.
    seen: usize,
}

impl Cse {
    pub fn new(func: &Function, config: CseConfig) -> Cse {
        let private = FxHashSet::default();
        let mut cse = Cse { config, table: Vec::new(), free: 0, private, seen: 0 };
        if config != CseConfig::Nothing {
            let covered = func.insts_with(|opcode| config.covers(opcode));
            cse.resize((covered.len() * 5 / 2 + 16).next_power_of_two());
            covered.into_iter().for_each(|inst| cse.enter_first_of_equals(func, inst));
        }
        cse
    }

    #[cold]
    fn resize(&mut self, size: usize) {
        let old = std::mem::replace(&mut self.table, vec![(0, 0); size]);
        self.free = size / 4 * 3;
        for entry in old.into_iter().filter(|&(digest, _)| digest != 0) {
            let index = self.search(entry.0, |_| false);
            self.table[index] = entry;
            self.free -= 1;
        }
    }

    /// The first entry with this digest whose instruction is wanted, or else a free one.
    #[inline(always)]
    fn search(&self, digest: Digest, mut is_wanted: impl FnMut(Inst) -> bool) -> usize {
        let mut index = digest as usize;
        loop {
            index &= self.table.len() - 1;
            let (known, holder) = self.table[index];
            if known == 0 || known == digest && is_wanted(Inst::from_u32(holder)) {
                return index;
            }
            index += 1;
        }
    }

    /// Records an instruction that has just been built.
    pub fn remember(&mut self, func: &Function, digest: Digest, inst: Inst) {
        self.seen += usize::from(func.changes()[self.seen..] == [Change::Created(inst)]);
        self.enter(func, digest, inst);
    }

    pub fn keep_private(&mut self, inst: Inst) {
        self.private.insert(inst);
    }

    #[inline(always)]
    fn offer(&mut self, func: &Function, inst: Inst) {
        if self.config.covers(func.opcode(inst)) {
            self.enter(func, digest_of(func, inst), inst);
        }
    }

    /// Makes `inst` a candidate for CSE, unless an equal one above it is. No entry may be stale.
    #[inline(always)]
    fn enter_first_of_equals(&mut self, func: &Function, inst: Inst) {
        let digest = digest_of(func, inst);
        let index = self.search(digest, |holder| are_equal(func, inst, holder));
        let (known, holder) = self.table[index];
        if known == 0 || func.precedes(inst, Inst::from_u32(holder)) {
            self.fill(index, digest, inst);
        }
    }

    /// Makes `inst` a candidate for CSE, unless an equal one already is.
    #[inline(always)]
    fn enter(&mut self, func: &Function, digest: Digest, inst: Inst) {
        let index = self.search(digest, |_| true);
        if self.table[index].0 == 0 {
            self.fill(index, digest, inst);
        } else {
            self.enter_beside_others(func, digest, inst);
        }
    }

    #[inline(never)]
    fn enter_beside_others(&mut self, func: &Function, digest: Digest, inst: Inst) {
        let is_stale = |holder| func.is_erased(holder) || digest_of(func, holder) != digest;
        let is_equal = |holder| holder == inst || are_equal(func, inst, holder);
        if self.table[self.search(digest, is_equal)].0 == 0 {
            self.fill(self.search(digest, is_stale), digest, inst);
        }
    }

    #[inline(always)]
    fn fill(&mut self, index: usize, digest: Digest, inst: Inst) {
        let (old, _) = std::mem::replace(&mut self.table[index], (digest, inst.as_u32()));
        self.free -= usize::from(old == 0);
        if self.free == 0 {
            self.resize(2 * self.table.len());
        }
    }

    fn catch_up(&mut self, func: &Function) {
        for change in func.changes()[self.seen..].iter().rev() {
            match *change {
                // Rehashing an instruction with many operands on each change would take quadratic
                // time.
                Change::Changed(inst) if func.is_wide(inst) => {}
                Change::Created(inst) if !self.private.is_empty() && self.private.remove(&inst) => {
                }
                Change::Created(inst) | Change::Changed(inst) if !func.is_erased(inst) => {
                    self.offer(func, inst);
                }
                _ => {}
            }
        }
        self.seen = func.changes().len();
    }
}

impl MachineIRBuilder<'_> {
    /// An equal instruction, hoisted above the insertion point if it is below. If there is none,
    /// the digest to remember a new one by, unless it is never CSE'd.
    pub(super) fn reuse(
        &mut self,
        opcode: Opcode,
        dests: &[Dest],
        inputs: &[Operand],
        flags: InstFlags,
    ) -> Result<Inst, Option<Digest>> {
        let needs_copies = dests.len() > 1 && dests.iter().any(|dest| matches!(dest, Dest::Reg(_)));
        if !self.cse.config.covers(opcode) || needs_copies {
            return Err(None);
        }
        self.cse.catch_up(self.func);
        let results = dests.iter().map(|&dest| match dest {
            Dest::New(ty, constraint) => (ty, self.banked(ty, constraint)),
            Dest::Reg(reg) => home_of(self.func, reg.as_virtual()),
        });
        let (block, ty) =
            (self.func.block_at(self.position), dests.first().map(|&dest| self.dest_type(dest)));
        let digest = digest(block, opcode, flags, ty.unwrap_or_default(), inputs);
        let wanted = Candidate { block, opcode, flags, results, inputs };
        let index = self.cse.search(digest, |holder| wanted.equals(self.func, holder));
        let existing = match self.cse.table[index] {
            (0, _) => return Err(Some(digest)),
            (_, holder) => Inst::from_u32(holder),
        };
        match self.func.settle(self.position) {
            Position::Before(next) if next == existing => self.build_after(existing),
            Position::Before(next) if self.func.precedes(next, existing) => {
                self.func.move_to(existing, Position::Before(next));
            }
            _ => {}
        }
        Ok(existing)
    }
}
