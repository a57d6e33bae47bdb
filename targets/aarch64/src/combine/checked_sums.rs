//! The externs of rules/combine/checked_sums.rules.

use rllc_mir::{Inst, VReg, op};
use rllc_passes::Context;

pub fn carry_only_bails_out(cx: &Context<'_>, sum: VReg, carry: VReg) -> bool {
    let here = cx.block_of(cx.root);
    let is_local_branch =
        |&user: &Inst| cx.opcode(user) == op::G_BRCOND && cx.block_of(user) == here;
    let branch = cx.only_user(carry).filter(is_local_branch);
    branch.and_then(|branch| cx.operand(branch, 1).as_block()).is_some_and(|failure| {
        cx.successors(failure).is_empty()
            && cx.users(sum).all(|user| ![here, failure].contains(&cx.block_of(user)))
    })
}

pub fn skip_extensions(cx: &mut Context<'_>, narrow: VReg, wide: VReg) {
    let is_skipped =
        |&user: &Inst| cx.opcode(user) == op::G_ZEXT && cx.operand_type(user, 0) == cx.ty(wide);
    for extension in cx.users(narrow).filter(is_skipped).collect::<Vec<_>>() {
        cx.replace_reg(cx.vreg(extension, 0), wide);
        cx.erase(extension);
    }
}
