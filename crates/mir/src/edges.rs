//! The successors and branch probabilities that MIR may leave implicit.

use indexmap::IndexSet;
use rllc_facts::Property;
use rustc_hash::FxBuildHasher;

use crate::{Block, Function, InstFlags, Successor};

/// The probability of an edge that is always taken.
const CERTAIN: u64 = 1 << 31;

/// The successors that can be inferred: the blocks that instructions name, then the fall-through.
pub(crate) fn evident_successors(
    function: &Function,
    block: Block,
) -> IndexSet<Block, FxBuildHasher> {
    let follows_bundled = |inst| function.flags(inst).contains(InstFlags::BUNDLED_WITH_PREVIOUS);
    let insts =
        function.insts(block).filter(|&inst| !function.is_phi(inst) && !follows_bundled(inst));
    let operands = insts.flat_map(|inst| function.operands(inst));
    let mut blocks: IndexSet<_, _> = operands.filter_map(|operand| operand.as_block()).collect();
    for inst in function.insts_reversed(block).filter(|&inst| !function.is_debug(inst)) {
        if function.info(inst).is(Property::Barrier) {
            return blocks;
        }
        if !follows_bundled(inst) {
            break;
        }
    }
    blocks.extend(function.next_block(block));
    blocks
}

fn total(successors: &[Successor]) -> u64 {
    successors.iter().filter_map(|each| each.probability).map(u64::from).sum()
}

/// The share of each edge without a probability: an equal part of what the others leave.
pub(crate) fn unknown_share(successors: &[Successor]) -> u32 {
    let unknown = successors.iter().filter(|each| each.probability.is_none()).count();
    (CERTAIN.saturating_sub(total(successors)) / unknown.max(1) as u64) as u32
}

/// Turns weights into probabilities.
pub(crate) fn normalize(successors: &mut [Successor]) {
    let (total, has_unknown) =
        (total(successors), successors.iter().any(|each| each.probability.is_none()));
    if total == CERTAIN && !has_unknown {
        return;
    }
    let (share, count) = (unknown_share(successors), successors.len() as u64);
    let only_fills = total <= CERTAIN && has_unknown;
    for successor in successors {
        let weight = u64::from(successor.probability.unwrap_or(share));
        successor.probability = Some(match total {
            _ if only_fills => weight,
            0 => (CERTAIN + count / 2) / count,
            _ => (weight * CERTAIN + total / 2) / total,
        } as u32);
    }
}

/// Whether the probabilities are those that would be assumed if none were given.
pub(crate) fn are_uniform(successors: &[Successor]) -> bool {
    let mut normal = successors.to_vec();
    normalize(&mut normal);
    let is_equal_part =
        |each: &Successor| each.probability == Some((CERTAIN / normal.len() as u64) as u32);
    normal.len() <= 1 || normal.iter().all(is_equal_part)
}
