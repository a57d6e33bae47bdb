//! Dominance, answered in constant time from a tree that is built on first use.
//!
//! A pass that asks must leave the control-flow graph as it is.

use rllc_mir::{Block, Dominators, Inst};

use crate::Context;

impl Context<'_> {
    /// Whether every path to `second` passes `first`. An instruction dominates itself.
    pub fn dominates(&self, first: Inst, second: Inst) -> bool {
        match (self.block_of(first), self.block_of(second)) {
            (block, other) if block == other => first == second || self.precedes(first, second),
            (block, other) => self.block_dominates(block, other),
        }
    }

    /// Without [`crate::Settings::dominators`], a block is known to dominate only itself.
    pub fn block_dominates(&self, first: Block, second: Block) -> bool {
        let tree = || self.analyses.dominators.get_or_init(|| Dominators::new(self));
        first == second || self.settings.dominators && tree().dominates(first, second)
    }
}
