//! Dominance, answered in constant time from a tree that is built on first use.

use rllc_mir::{Block, Inst};

use crate::Context;

/// Whether `first` dominates `second`. An instruction dominates itself.
pub fn dominates(cx: &Context<'_>, first: Inst, second: Inst) -> bool {
    match (cx.func.block_of(first), cx.func.block_of(second)) {
        (block, other) if block == other => first == second || cx.func.precedes(first, second),
        (block, other) => block_dominates(cx, block, other),
    }
}

/// Without [`crate::Settings::dominators`], a block is known to dominate only itself.
pub fn block_dominates(cx: &Context<'_>, first: Block, second: Block) -> bool {
    first == second || cx.settings.dominators && cx.func.dominators().dominates(first, second)
}
