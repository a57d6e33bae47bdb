//! Edits of the control-flow graph.
//!
//! Each is noted in the journal and drops the cached analyses of the graph. Those are borrowed
//! from the function, so a stale one cannot be read. No edit here builds or erases a branch.

use std::sync::{Arc, OnceLock};

use super::{BlockData, Change, Function, Position, Successor};
use crate::edges::normalize;
use crate::flow::{Direction, post_order};
use crate::{Block, Cycles, Dominators, Operand};

/// Each is built on first use.
#[derive(Clone, Default)]
pub(super) struct FlowAnalyses {
    post_order: OnceLock<Arc<[Block]>>,
    dominators: OnceLock<Dominators>,
    post_dominators: OnceLock<Dominators>,
    cycles: OnceLock<Cycles>,
}

impl Function {
    #[inline]
    fn flow(&self) -> &FlowAnalyses {
        self.flow.get_or_init(Box::default)
    }

    /// The blocks that the entry reaches, each after its successors (back edges aside). The list is
    /// shared, so that a pass can edit the function while it goes through it.
    pub fn post_order(&self) -> Arc<[Block]> {
        // The verifier has usually built the dominator tree, which takes the same walk.
        match self.flow().dominators.get() {
            Some(tree) => tree.post_order.clone(),
            None => self.flow().post_order.get_or_init(|| post_order(self).into()).clone(),
        }
    }

    pub fn dominators(&self) -> &Dominators {
        self.flow().dominators.get_or_init(|| Dominators::new(self, Direction::Forward))
    }

    pub fn post_dominators(&self) -> &Dominators {
        self.flow().post_dominators.get_or_init(|| Dominators::new(self, Direction::Backward))
    }

    pub fn cycles(&self) -> &Cycles {
        self.flow().cycles.get_or_init(|| Cycles::new(self))
    }

    fn note_flow(&mut self, block: Block) {
        self.flow.take();
        self.note(Change::Flow(block));
    }

    /// Adds an empty block at the end of the function.
    pub fn add_block(&mut self) -> Block {
        self.insert_block(self.layout.len())
    }

    /// Adds an empty block as the layout successor of `previous`. It takes the next free number.
    pub fn add_block_after(&mut self, previous: Block) -> Block {
        self.insert_block(self.blocks[previous].layout_index as usize + 1)
    }

    fn insert_block(&mut self, index: usize) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.layout.insert(index, block);
        self.number_layout_from(index);
        self.note_flow(block);
        block
    }

    /// Erases a block with its instructions and edges, and its inputs to PHIs.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(&from) = self.predecessors(block).last() {
            self.remove_successor(from, block);
        }
        while let Some(&to) = self.successors(block).last() {
            self.remove_successor(block, to.block);
        }
        while let Some(inst) = self.last_inst(block) {
            self.erase(inst);
        }
        let index = self.blocks[block].layout_index as usize;
        self.layout.remove(index);
        self.number_layout_from(index);
        self.note_flow(block);
    }

    fn number_layout_from(&mut self, start: usize) {
        for (index, &block) in self.layout.iter().enumerate().skip(start) {
            self.blocks[block].layout_index = index as u32;
        }
    }

    /// Adds an edge. A block converts to an edge of unknown probability.
    pub fn add_successor(&mut self, block: Block, successor: impl Into<Successor>) {
        let successor = successor.into();
        self.blocks[block].successors.push(successor);
        self.blocks[successor.block].predecessors.push(block);
        self.note_flow(block);
    }

    /// Removes an edge, and its inputs to PHIs. The other edges share its probability.
    pub fn remove_successor(&mut self, block: Block, successor: Block) {
        self.blocks[block].successors.retain(|each| each.block != successor);
        normalize(&mut self.blocks[block].successors);
        self.blocks[successor].predecessors.retain(|from| *from != block);
        self.edit_phi_inputs(successor, block, |inputs, index| {
            inputs.drain(index - 1..=index);
        });
        self.note_flow(block);
    }

    /// Moves the code from `position` on to a new block, to which the old one falls through.
    #[doc(alias = "splitAt")]
    pub fn split_block(&mut self, position: Position) -> Block {
        let block = self.block_at(position);
        let tail = self.add_block_after(block);
        self.blocks[tail].attributes.ir_block = self.blocks[block].attributes.ir_block;
        self.move_tail(position, tail);
        self.add_successor(block, tail);
        tail
    }

    /// Moves the code from `position` on, and its block's outgoing edges, to the empty block `to`.
    #[doc(alias("splice", "transferSuccessorsAndUpdatePHIs"))]
    pub fn move_tail(&mut self, position: Position, to: Block) {
        let from = self.block_at(position);
        if let Position::Before(first) = self.settle(position) {
            self.splice_tail(first, to);
        }
        let mut successors = std::mem::take(&mut self.blocks[from].successors);
        normalize(&mut successors);
        for successor in successors {
            self.blocks[successor.block].predecessors.retain(|each| *each != from);
            self.add_successor(to, successor);
            self.edit_phi_inputs(successor.block, from, |inputs, index| inputs[index] = to.into());
        }
        self.note_flow(from);
    }

    /// Lets `edit` change each PHI of `block`, given the index of the operand that names `from`.
    fn edit_phi_inputs(
        &mut self,
        block: Block,
        from: Block,
        edit: impl Fn(&mut Vec<Operand>, usize),
    ) {
        for phi in self.phis(block).collect::<Vec<_>>() {
            let mut operands = self.operands(phi).to_vec();
            for index in (1..operands.len()).rev() {
                if operands.get(index).and_then(|each| each.as_block()) == Some(from) {
                    edit(&mut operands, index);
                }
            }
            self.set_operands(phi, &operands);
        }
    }
}

impl From<Block> for Successor {
    fn from(block: Block) -> Successor {
        Successor { block, probability: None }
    }
}
