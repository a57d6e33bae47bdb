//! Building a function from the top down, as the reader does.

use rllc_facts::{Opcode, op};

use super::blocks::ORDER_STEP;
use super::instructions::{InstData, Run, is_debug_opcode};
use super::{Function, Position};
use crate::{Block, Inst, InstFlags, Operand, VReg};

impl Function {
    pub(crate) fn reserve_blocks(&mut self, count: usize) {
        // Passes add a few.
        self.blocks.reserve(count + count / 8);
        self.layout.reserve(count);
    }

    #[inline]
    pub(crate) fn has_several_defs(&self, reg: VReg) -> bool {
        self.links.get(self.vregs[reg].defs as usize).is_some_and(|link| link.next().is_some())
    }

    /// As [`Self::insert`] at the end of `block`, but quicker. No journal is being kept, and
    /// only a debug instruction may have operands that are marked as debug uses.
    #[inline(always)]
    pub(crate) fn append_instruction(
        &mut self,
        block: Block,
        opcode: Opcode,
        operands: &[Operand],
        flags: InstFlags,
    ) -> Inst {
        if is_debug_opcode(opcode) || matches!(opcode, op::PHI | op::G_PHI) {
            return self.insert(Position::End(block), opcode, operands, flags);
        }
        let inst = self.insts.next_key();
        let operands = self.attach_as_given(inst, operands);
        let previous = std::mem::replace(&mut self.blocks[block].last, inst.into());
        let floor = match previous.expand().map(|previous| &mut self.insts[previous]) {
            Some(previous) => {
                previous.next = inst.into();
                previous.order
            }
            None => {
                self.blocks[block].first = inst.into();
                0
            }
        };
        let (next, memory, order) = (None.into(), Run::default(), floor + ORDER_STEP);
        self.insts.push(InstData {
            opcode,
            erased: false,
            flags,
            operands,
            memory,
            extras: 0,
            block,
            previous,
            next,
            order,
        })
    }
}
