//! The externs of rules/combine/checked_sums.rules.

use rllc_mir::{Inst, VReg, op};
use rllc_passes::{Context, MachineIRBuilder};

pub fn carry_only_bails_out(cx: &Context<'_>, sum: VReg, carry: VReg) -> bool {
    let here = cx.func.block_of(cx.root);
    let is_local_branch =
        |&user: &Inst| cx.func.opcode(user) == op::G_BRCOND && cx.func.block_of(user) == here;
    let branch = cx.func.only_user(carry).filter(is_local_branch);
    branch.and_then(|branch| cx.func.operand(branch, 1).as_block()).is_some_and(|failure| {
        cx.func.successors(failure).is_empty()
            && cx.func.users(sum).all(|user| ![here, failure].contains(&cx.func.block_of(user)))
    })
}

pub fn skip_extensions(b: &mut MachineIRBuilder<'_>, narrow: VReg, wide: VReg) {
    let is_skipped = |&user: &Inst| {
        b.func.opcode(user) == op::G_ZEXT && b.func.operand_type(user, 0) == b.func.ty(wide)
    };
    for extension in b.func.users(narrow).filter(is_skipped).collect::<Vec<_>>() {
        b.replace_reg(b.func.vreg(extension, 0), wide);
        b.func.erase(extension);
    }
}
