//! The legalization artifact combiner: cancels artifacts against the definitions of their inputs.
//!
//! A combine creates only what the target can legalize in turn. It notes each register that it
//! gives a new definition, since the artifacts that use it may now combine as well.

mod casts;
mod merges;
mod origin;
mod unmerges;

use rllc_mir::{Function, Inst, Opcode, Type, VReg, op};

use super::{Outcome, Unable, require};
use crate::builder::can_replace;
use crate::worklist::Worklist;
use crate::{Context, MachineIRBuilder};

/// With more uses than this, a value's existing users are not requeued each time it gains one.
const MANY_USES: usize = 256;

/// The registers whose definitions a combine has changed.
type Updated = Vec<VReg>;

/// Whether the root was simplified or erased.
pub(super) fn combine(b: &mut MachineIRBuilder<'_>, updated: &mut Updated) -> bool {
    let outcome = match b.func.opcode(b.root) {
        op::G_ANYEXT | op::G_ZEXT | op::G_SEXT => casts::combine_extension(b, updated),
        op::G_TRUNC => casts::combine_truncation(b, updated),
        op::G_UNMERGE_VALUES => unmerges::combine(b, updated),
        op::G_EXTRACT => merges::combine_extract(b, updated),
        opcode if is_merge(opcode) => merges::combine(b, updated),
        _ => Err(Unable),
    };
    outcome.is_ok()
}

/// Queues the artifacts that use the updated registers, directly or through copies.
pub(super) fn affected_users(func: &Function, updated: &mut Updated, queue: &mut Worklist) {
    use op::*;
    while let Some(reg) = updated.pop() {
        for user in func.users(reg) {
            match func.opcode(user) {
                G_ANYEXT | G_ZEXT | G_SEXT | G_TRUNC | G_UNMERGE_VALUES | G_EXTRACT
                | G_BUILD_VECTOR => queue.push(user),
                opcode if passes_value_on(opcode) => {
                    updated.extend(func.operand(user, 0).as_vreg());
                }
                _ => {}
            }
        }
    }
}

fn passes_value_on(opcode: Opcode) -> bool {
    opcode == op::COPY || opcode.is_hint()
}

fn is_merge(opcode: Opcode) -> bool {
    matches!(opcode, op::G_MERGE_VALUES | op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS)
}

/// Makes the users of `old` read `new`, through a copy if their banks or classes differ.
fn forward(b: &mut MachineIRBuilder<'_>, old: VReg, new: VReg, updated: &mut Updated) {
    if can_replace(b.func, old, new) {
        if b.func.use_count(new) > MANY_USES {
            // The journal requeues the direct users. Only those behind copies need adding here.
            let copies = b.func.users(old).filter(|&user| passes_value_on(b.func.opcode(user)));
            updated.extend(copies.flat_map(|copy| b.func.results(copy)));
        } else {
            updated.push(new);
        }
        b.func.replace_uses(old, new);
    } else {
        b.copy(old, new);
        updated.push(old);
    }
}

fn require_supported(cx: &Context<'_>, opcode: Opcode, types: &[Type]) -> Outcome {
    use crate::legality::{Action, Query};
    let action = cx.legality().action(&Query::new(opcode, types));
    require(!matches!(action, Action::Unsupported | Action::Unknown))
}

/// Fails if `whole` has very many pieces. Combining them one at a time would be quadratic, so that
/// waits until the whole has been split.
fn require_few_pieces(whole: Type, piece: Type) -> Outcome {
    require((whole.bits() / piece.bits()) as usize <= Function::MANY_OPERANDS)
}

/// The last operand of an unmerge or a cast.
fn source_of(func: &Function, inst: Inst) -> VReg {
    func.vreg(inst, func.explicit_operands(inst).len() - 1)
}

/// Which of its instruction's results `reg` is.
fn result_index(func: &Function, reg: VReg) -> usize {
    func.defs(reg).next().map_or(0, |def| def.index)
}
