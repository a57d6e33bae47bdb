//! Blocks, the edges between them, and the order of the instructions in them.
//!
//! Each instruction has a sequence number that grows along its block, so that order is one
//! comparison. Numbers have gaps; when one closes, a short run that follows is spread out again.

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use rllc_facts::PhysReg;
use smallvec::SmallVec;

use super::Function;
use super::instructions::InstData;
use crate::header::{BlockAttributes, BlockFlags};
use crate::{Block, Inst, Opcode, VReg, op};

pub(super) const ORDER_STEP: u64 = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Successor {
    pub block: Block,
    /// Out of `1 << 31`; `None` if unknown.
    pub probability: Option<u32>,
}

#[derive(Clone, Default)]
pub struct BlockData {
    pub attributes: BlockAttributes,
    /// Registers with their lane masks; all ones is the whole register.
    pub live_ins: Vec<(PhysReg, u64)>,
    pub(super) successors: SmallVec<[Successor; 2]>,
    pub(super) predecessors: SmallVec<[Block; 4]>,
    pub(super) layout_index: u32,
    pub(super) first: PackedOption<Inst>,
    pub(super) last: PackedOption<Inst>,
    /// A cache: this PHI and everything before it in the block are known to be PHIs.
    known_phi: PackedOption<Inst>,
}

/// Where an instruction goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Position {
    Before(Inst),
    End(Block),
}

impl Function {
    /// The blocks in program order; the first is the entry.
    #[inline]
    pub fn blocks(&self) -> &[Block] {
        &self.layout
    }

    #[inline]
    pub fn block(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }

    pub fn block_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }

    /// The layout successor.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.layout.get(self.blocks[block].layout_index as usize + 1).copied()
    }

    pub fn successors(&self, block: Block) -> &[Successor] {
        &self.blocks[block].successors
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.blocks[block].predecessors
    }

    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous.expand()
    }

    /// The instructions of a block, top down.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    #[inline]
    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    /// The instructions that follow `inst` in its block.
    pub fn insts_after(&self, inst: Inst) -> impl Iterator<Item = Inst> + '_ {
        successors(self.next_inst(inst), |&inst| self.next_inst(inst))
    }

    /// The instructions that precede `inst` in its block, nearest first.
    pub fn insts_before(&self, inst: Inst) -> impl Iterator<Item = Inst> + '_ {
        successors(self.previous_inst(inst), |&inst| self.previous_inst(inst))
    }

    /// The PHIs at the top of a block.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        self.insts(block).take_while(|&inst| self.is_phi(inst))
    }

    /// Every instruction, in program order.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        self.layout.iter().flat_map(|&block| self.insts(block))
    }

    /// The instructions with these opcodes, oldest first. It is quicker than a walk through the
    /// blocks, since no step waits for the last.
    #[inline]
    pub fn rare_insts_with(
        &self,
        is_wanted: impl Fn(Opcode) -> bool,
    ) -> impl Iterator<Item = Inst> {
        let found =
            self.insts.iter().filter(move |(_, data)| is_wanted(data.opcode) && !data.erased);
        found.map(|(inst, _)| inst)
    }

    /// As [`Self::rare_insts_with`], for opcodes so common that a branch on them would be mispredicted.
    #[inline]
    pub fn insts_with(&self, is_wanted: impl Fn(Opcode) -> bool) -> Vec<Inst> {
        let (mut found, mut count) = (vec![Inst::from_u32(0); self.insts.len()], 0);
        for (data, number) in self.insts.values().zip(0..) {
            found[count] = Inst::from_u32(number);
            count += usize::from(is_wanted(data.opcode) & !data.erased);
        }
        found.truncate(count);
        found
    }

    /// A key that sorts instructions as they stand in the function.
    #[inline]
    pub fn program_order(&self, inst: Inst) -> impl Ord + use<> {
        (self.blocks[self.block_of(inst)].layout_index, self.insts[inst].order)
    }

    /// For an erased instruction, the block that it was in.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block
    }

    /// Whether `first` comes before `second`, which is in the same block.
    #[inline]
    pub fn precedes(&self, first: Inst, second: Inst) -> bool {
        self.insts[first].order < self.insts[second].order
    }

    #[inline]
    pub fn after(&self, inst: Inst) -> Position {
        self.before_or_end(self.next_inst(inst), self.block_of(inst))
    }

    pub fn block_start(&self, block: Block) -> Position {
        self.before_or_end(self.first_inst(block), block)
    }

    pub fn after_phis(&self, block: Block) -> Position {
        let known = self.blocks[block].known_phi.expand().filter(|&inst| self.is_phi(inst));
        let mut rest = successors(known.or(self.first_inst(block)), |&inst| self.next_inst(inst));
        self.before_or_end(rest.find(|&inst| !self.is_phi(inst)), block)
    }

    pub fn before_terminators(&self, block: Block) -> Position {
        let tail = self.insts_reversed(block).filter(|&inst| !self.is_debug(inst));
        self.before_or_end(tail.take_while(|&inst| self.is_terminator(inst)).last(), block)
    }

    /// The insertion point for a PHI's input: the last place in `block` that is after the
    /// definition of `value` and on every outgoing edge. An invoke leaves the block before its
    /// terminators.
    pub fn before_leaving(&self, block: Block, value: VReg) -> Position {
        let unwinds = self
            .successors(block)
            .iter()
            .any(|to| self.block(to.block).attributes.flags.contains(BlockFlags::LANDING_PAD));
        let def = self.def(value);
        let mut tail = self.insts_reversed(block).take_while(|&inst| unwinds && Some(inst) != def);
        let invoke = tail.find(|&inst| self.opcode(inst) == op::G_INVOKE_REGION_START);
        invoke.map_or_else(|| self.before_terminators(block), Position::Before)
    }

    /// Where `position` is now: if its instruction was erased, the place that it left.
    #[inline]
    pub fn settle(&self, mut position: Position) -> Position {
        while let Position::Before(inst) = position
            && self.is_erased(inst)
        {
            position = self.after(inst);
        }
        position
    }

    #[inline]
    pub fn block_at(&self, position: Position) -> Block {
        match position {
            Position::Before(inst) => self.block_of(inst),
            Position::End(block) => block,
        }
    }

    #[inline]
    fn before_or_end(&self, inst: Option<Inst>, block: Block) -> Position {
        inst.map_or(Position::End(block), Position::Before)
    }

    #[inline(always)]
    pub(super) fn place(&mut self, inst: Inst, position: Position) {
        let (block, previous, next, ceiling) = match self.settle(position) {
            Position::Before(next) => {
                let data = &mut self.insts[next];
                let previous = std::mem::replace(&mut data.previous, inst.into());
                (data.block, previous, Some(next), Some(data.order))
            }
            Position::End(block) => {
                (block, std::mem::replace(&mut self.blocks[block].last, inst.into()), None, None)
            }
        };
        let floor = match previous.expand() {
            Some(previous) => {
                let data = &mut self.insts[previous];
                data.next = inst.into();
                data.order
            }
            None => {
                self.blocks[block].first = inst.into();
                0
            }
        };
        let step = ceiling.map_or(ORDER_STEP, |ceiling| (ceiling - floor) / 2);
        let data = &mut self.insts[inst];
        (data.block, data.previous, data.next) = (block, previous, next.into());
        data.order = floor + step;
        if self.is_phi(inst) && self.blocks[block].known_phi == previous {
            self.blocks[block].known_phi = inst.into();
        }
        if step <= 2 {
            self.renumber(inst, floor);
        }
    }

    /// Unlinks `inst` from its block, but keeps its own links, for [`Function::settle`].
    #[inline(always)]
    pub(super) fn unplace(&mut self, inst: Inst) {
        let InstData { block, previous, next, .. } = self.insts[inst];
        if self.is_phi(inst) && self.blocks[block].known_phi == inst.into() {
            self.blocks[block].known_phi = previous;
        }
        self.join(block, previous.expand(), next.expand());
    }

    /// Moves `first` and all that follows it to the empty block `to`.
    pub(super) fn splice_tail(&mut self, first: Inst, to: Block) {
        debug_assert!(self.first_inst(to).is_none());
        let from = self.block_of(first);
        self.blocks[from].known_phi = None.into();
        self.blocks[to].last = self.blocks[from].last;
        self.join(from, self.previous_inst(first), None);
        self.join(to, None, Some(first));
        let mut next = Some(first);
        while let Some(inst) = next {
            self.insts[inst].block = to;
            next = self.next_inst(inst);
        }
    }

    #[inline(always)]
    fn join(&mut self, block: Block, first: Option<Inst>, second: Option<Inst>) {
        match first {
            Some(first) => self.insts[first].next = second.into(),
            None => self.blocks[block].first = second.into(),
        }
        match second {
            Some(second) => self.insts[second].previous = first.into(),
            None => self.blocks[block].last = first.into(),
        }
    }

    /// Gives `inst` a sequence number above `floor`. Renumbers the shortest run of instructions
    /// whose range of numbers exceeds the square of its length: O(log n) amortised (Dietz and
    /// Sleator).
    #[cold]
    fn renumber(&mut self, inst: Inst, floor: u64) {
        let mut run = 1;
        let mut bound = self.next_inst(inst);
        let step = loop {
            let Some(next) = bound else { break ORDER_STEP };
            let span = self.insts[next].order - floor;
            if span > (run + 1) * (run + 1) {
                break span / (run + 1);
            }
            run += 1;
            bound = self.next_inst(next);
        };
        let mut cursor = inst;
        for index in 1..=run {
            self.insts[cursor].order = floor + index * step;
            cursor = self.next_inst(cursor).unwrap_or(cursor);
        }
    }
}
