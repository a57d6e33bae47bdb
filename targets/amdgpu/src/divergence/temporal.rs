//! Values that are used after a cycle which lanes leave in different iterations. Each lane must see
//! the value of its own last iteration.

use indexmap::IndexMap;
use rllc_amdgpu_facts::op;
use rllc_mir::{Cycle, Function, Inst, Operand, Type, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::analysis::{TemporalDivergence, Uniformity};

use super::{MergedMask, after_definition, is_control_flow_mask, lane_mask};
use crate::banks::replace_input;
use crate::lane_masks::Wave;

/// Copies uniform values in every iteration. The copy reads EXEC, so it stays in the cycle, and its
/// result goes to a VGPR, in which lanes that have left keep their last value.
pub fn copy_to_lanes(b: &mut MachineIRBuilder<'_>, uniformity: &Uniformity) {
    let mut copies = IndexMap::<VReg, Option<VReg>>::new();
    for &TemporalDivergence { value, user, .. } in &uniformity.temporal {
        let copy = *copies.entry(value).or_insert_with(|| {
            let ty = b.func.ty(value);
            let is_per_lane = ty == Type::S1
                || uniformity.is_divergent(value)
                || is_control_flow_mask(b.func, value);
            let inputs = [value.into(), Operand::implicit_use(Wave::of(b.func).exec)];
            b.position = after_definition(b.func, value);
            (ty.is_valid() && !is_per_lane).then(|| b.build(op::COPY, ty, &inputs))
        });
        if let Some(copy) = copy {
            replace_input(b.func, user, value, copy);
        }
    }
}

/// Whether `reg` is one of the copies of [`copy_to_lanes`].
pub fn is_copy_per_lane(func: &Function, reg: VReg) -> bool {
    func.def(reg).is_some_and(|def| {
        func.opcode(def) == op::COPY && func.operands(def).last().is_some_and(|it| it.is_implicit())
    })
}

/// Collects each boolean in a lane mask, over the outermost cycle that it leaves.
pub fn merge_across_iterations(b: &mut MachineIRBuilder<'_>, uniformity: &Uniformity) {
    let mut booleans = IndexMap::<VReg, (Cycle, Vec<Inst>)>::new();
    for &TemporalDivergence { value, user, cycle } in &uniformity.temporal {
        if b.func.ty(value) == Type::S1 {
            let (outermost, users) = booleans.entry(value).or_insert((cycle, Vec::new()));
            if b.func.cycles().contains(cycle, b.func.cycles()[*outermost].header) {
                *outermost = cycle;
            }
            users.push(user);
        }
    }
    for (value, (cycle, users)) in booleans {
        let (cycles, (ty, class)) = (b.func.cycles(), lane_mask(b.func));
        let sources = cycles[cycle].entries.iter().flat_map(|&entry| b.func.predecessors(entry));
        let outside: Vec<_> = sources.copied().filter(|&it| !cycles.contains(cycle, it)).collect();
        let block = b.func.block_at(after_definition(b.func, value));
        let merged = b.func.new_constrained_vreg(ty, class);
        let mut mask = MergedMask::new(b.func, merged);
        mask.values.assign(block, merged);
        outside.into_iter().for_each(|block| mask.start_in(b, block));
        mask.merge(b, block, merged, value);
        users.into_iter().for_each(|user| replace_input(b.func, user, value, merged));
    }
}
