//! PHIs of divergent booleans. The wave runs the incoming blocks one after another, so each of them
//! merges the bits of its lanes into one mask.

use indexmap::IndexSet;
use rllc_amdgpu_facts::op;
use rllc_mir::{Block, Function, Inst, Type, VReg};
use rllc_passes::analysis::Uniformity;
use rllc_passes::{Dest, MachineIRBuilder, operands};

use super::{MergedMask, lane_mask, parts_lanes};
use crate::lane_masks::Wave;

/// Where the mask of a PHI begins.
struct Plan {
    /// Blocks that end with no bit of it defined.
    undefined: IndexSet<Block>,
    /// Incoming blocks that the wave runs before any other. They have nothing to merge with.
    first: IndexSet<Block>,
}

pub fn lower(b: &mut MachineIRBuilder<'_>, uniformity: &Uniformity) {
    let func = &*b.func;
    let phis = func.blocks().iter().flat_map(|&block| func.phis(block)).filter(|&phi| {
        func.opcode(phi) == op::G_PHI
            && func.operand_type(phi, 0) == Type::S1
            && uniformity.is_divergent(func.vreg(phi, 0))
    });
    for phi in phis.collect::<Vec<_>>() {
        lower_phi(b, phi);
    }
}

fn lower_phi(b: &mut MachineIRBuilder<'_>, phi: Inst) {
    let (result, block) = (b.func.vreg(phi, 0), b.func.block_of(phi));
    let pairs = b.func.operands(phi)[1..].chunks_exact(2);
    let mut incoming: Vec<(Block, VReg)> =
        pairs.filter_map(|pair| Some((pair[1].as_block()?, pair[0].as_vreg()?))).collect();
    incoming.sort_by_key(|&(from, _)| b.func.dominators().rank(from));
    incoming.dedup();
    let sources: IndexSet<Block> = incoming.iter().map(|&(from, _)| from).collect();
    let plan =
        plan_for_loop(b.func, phi, &sources).unwrap_or_else(|| plan(b.func, block, &sources));

    let (ty, class) = lane_mask(b.func);
    if !b.func.constrain(result, Wave::of(b.func).boolean) {
        b.func.set_constraint(result, class);
    }
    let mut mask = MergedMask::new(b.func, result);
    plan.undefined.into_iter().for_each(|block| mask.start_in(b, block));
    let mut merges = Vec::new();
    for (from, value) in incoming {
        if plan.first.contains(&from) {
            b.position = b.func.before_terminators(from);
            mask.values.assign(from, b.build(op::COPY, Dest::New(ty, class), operands![value]));
        } else {
            merges.push((from, mask.reserve(b.func, from), value));
        }
    }
    merges.into_iter().for_each(|(from, merged, value)| mask.merge(b, from, merged, value));
    let merged = mask.values.read(b.func, block);
    b.position = b.func.after_phis(block);
    b.copy(result, merged);
    b.func.erase(phi);
}

/// The blocks in `region`, and all that they lead to without going through `barriers`.
fn grow(func: &Function, region: &mut IndexSet<Block>, start: usize, barriers: &[Block]) {
    let mut next = start;
    while let Some(&block) = region.get_index(next) {
        next += 1;
        if !barriers.contains(&block) {
            region.extend(func.successors(block).iter().map(|successor| successor.block));
        }
    }
}

/// The mask is live in the incoming blocks, and in those that the wave runs between a divergent
/// branch in one of them and the PHI's `block`.
fn plan(func: &Function, block: Block, sources: &IndexSet<Block>) -> Plan {
    let mut live: IndexSet<Block> = [block].into_iter().chain(sources.iter().copied()).collect();
    let known = live.len();
    for &from in sources {
        if from != block && parts_lanes(func, from) && func.post_dominators().dominates(block, from)
        {
            live.extend(func.successors(from).iter().map(|successor| successor.block));
        }
    }
    grow(func, &mut live, known, &[]);

    let is_continued = |block: Block| func.predecessors(block).iter().any(|it| live.contains(it));
    let before = live.iter().filter(|&&it| is_continued(it)).flat_map(|&it| func.predecessors(it));
    Plan {
        undefined: before.copied().filter(|from| !live.contains(from)).collect(),
        first: sources.iter().copied().filter(|&it| it == block || !is_continued(it)).collect(),
    }
}

/// For a PHI that can run again before all lanes have reached its last use. Its mask is carried
/// around the loop, and begins above the loop and the incoming blocks.
fn plan_for_loop(func: &Function, phi: Inst, sources: &IndexSet<Block>) -> Option<Plan> {
    let (block, after) = (func.block_of(phi), func.post_dominators());
    let users = func.users(func.vreg(phi, 0)).map(|user| func.block_of(user));
    let end = after.nearest_common([block].into_iter().chain(users));
    func.cycles().enclosing(block).next().filter(|_| end != Some(block))?;

    // Widen the region from one post-dominator to the next, until a path in it leads back.
    let mut region = IndexSet::from([block]);
    let mut last = block;
    for bound in after.ancestors(block).skip(1).map(Some).chain([None]) {
        let known = region.len();
        region.extend(func.successors(last).iter().map(|successor| successor.block));
        grow(func, &mut region, known, bound.as_slice());
        let loops = |from: &Block| region.contains(from) && Some(*from) != bound;
        if func.predecessors(block).iter().any(loops) {
            region.extend(sources);
            let top = func.dominators().nearest_common(region.iter().copied())?;
            let starts = if region.contains(&top) { func.predecessors(top) } else { &[top] };
            let undefined = starts.iter().copied().filter(|it| !region.contains(it)).collect();
            return Some(Plan { undefined, first: IndexSet::new() });
        }
        last = bound.filter(|_| bound != end)?;
    }
    None
}
