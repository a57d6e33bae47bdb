//! Finding a value through artifacts: traces a range of bits back to a register that holds exactly
//! those bits.

use rllc_mir::{Inst, Position, Type, VReg, op};

use super::{result_index, source_of};
use crate::MachineIRBuilder;
use crate::analysis::skip_copies;

/// How many artifacts are looked through, so that a long chain of them costs linear time.
const TRACE_LIMIT: usize = 256;

/// The earliest register that is known to hold the same bits as `reg`, which may be `reg` itself.
/// It may have another type. Undefined bits get a new register, beside the one they come from.
pub(super) fn earliest_holder(b: &mut MachineIRBuilder<'_>, mut reg: VReg) -> Option<VReg> {
    let size = b.func.ty(reg).bits();
    let mut start = 0;
    // The type of the last whole value on the way, which unmerges do not change.
    let mut ty = b.func.ty(reg);
    // An input of a merge-like artifact is preferred to a result of an unmerge.
    let (mut whole_input, mut whole_result) = (None, None);
    for _ in 0..TRACE_LIMIT {
        reg = skip_copies(b.func, reg);
        let Some(inst) = b.func.def(reg) else { break };
        let holds_range = |offset: u32, input: VReg| {
            let end = offset + b.func.ty(input).bits();
            (offset <= start && start + size <= end).then(|| (input, start - offset))
        };
        let inner = match b.func.opcode(inst) {
            op::G_UNMERGE_VALUES => {
                if start == 0 && size == b.func.ty(reg).bits() {
                    whole_result = Some(reg);
                }
                start += result_index(b.func, reg) as u32 * b.func.ty(reg).bits();
                reg = source_of(b.func, inst);
                continue;
            }
            op::G_TRUNC if b.func.ty(reg).is_scalar() => {
                reg = source_of(b.func, inst);
                ty = b.func.ty(reg);
                continue;
            }
            op::G_IMPLICIT_DEF if b.func.ty(reg) == ty => return Some(reg),
            op::G_IMPLICIT_DEF => return Some(b.at(Position::Before(inst), |b| b.undef(ty))),
            op::G_ANYEXT | op::G_ZEXT | op::G_SEXT if b.func.ty(reg).is_scalar() => {
                holds_range(0, source_of(b.func, inst))
            }
            op::G_CONCAT_VECTORS => {
                let part = b.func.operand_type(inst, 1).bits();
                holds_range(start / part * part, b.func.vreg(inst, 1 + (start / part) as usize))
            }
            op::G_INSERT => {
                let (offset, field) =
                    (b.func.operand(inst, 3).as_imm()? as u32, b.func.vreg(inst, 2));
                if start + size <= offset || offset + b.func.ty(field).bits() <= start {
                    reg = b.func.vreg(inst, 1);
                    ty = b.func.ty(reg);
                    continue;
                }
                let Some(inner) = holds_range(offset, field) else { return whole_result };
                Some(inner)
            }
            op::G_BUILD_VECTOR => {
                whole_input = lanes_holder(b, inst, start, size).or(whole_input);
                None
            }
            _ => None,
        };
        let Some(inner) = inner else { break };
        (reg, start) = inner;
        ty = b.func.ty(reg);
        if size == b.func.ty(reg).bits() {
            whole_input = Some(reg);
        }
    }
    whole_input.or(whole_result)
}

/// A register with some whole lanes of a `G_BUILD_VECTOR`, built here if that is legal.
fn lanes_holder(b: &mut MachineIRBuilder<'_>, vector: Inst, start: u32, size: u32) -> Option<VReg> {
    let element = b.func.operand_type(vector, 1);
    if !start.is_multiple_of(element.bits()) || !size.is_multiple_of(element.bits()) {
        return None;
    }
    let (first, count) = ((start / element.bits()) as usize, size / element.bits());
    let ty = Type::vector(count, element);
    if count == 1 {
        return Some(b.func.vreg(vector, 1 + first));
    } else if ty == b.func.operand_type(vector, 0) {
        return Some(b.func.vreg(vector, 0));
    } else if !b.context().legality().is_legal(op::G_BUILD_VECTOR, &[ty, element]) {
        return None;
    }
    let lanes: Vec<VReg> =
        (1 + first..).take(count as usize).map(|index| b.func.vreg(vector, index)).collect();
    b.build_before(vector);
    let holder = b.merge(ty, &lanes);
    b.build_before(b.root);
    Some(holder)
}

/// An earlier register with the same value and type as `reg`.
pub(super) fn earlier_equal(b: &mut MachineIRBuilder<'_>, reg: VReg) -> Option<VReg> {
    earliest_holder(b, reg).filter(|&holder| holder != reg && b.func.ty(holder) == b.func.ty(reg))
}
