//! `llvm.amdgcn.if`, `else` and `loop` become terminators, along with the branch on their result.

use rllc_amdgpu_facts::{intrinsic, op::*};
use rllc_mir::{Constraint, Function, Inst, InstFlags, Intrinsic, Operand, VReg};
use rllc_passes::analysis::direct_constant;
use rllc_passes::legalizer::{Outcome, Unable, replaced, require};
use rllc_passes::{Dest, MachineIRBuilder, operands};

use crate::lane_masks::Wave;

fn only_use(func: &Function, value: VReg) -> Outcome<Inst> {
    func.only_user(value).filter(|_| func.has_one_use(value)).ok_or(Unable)
}

fn is_not(func: &Function, inst: Inst) -> bool {
    func.opcode(inst) == G_XOR
        && direct_constant(func, func.vreg(inst, 2)).is_some_and(|it| it.is_all_ones())
}

pub fn fuse_with_branch(b: &mut MachineIRBuilder<'_>, id: Intrinsic) -> Outcome {
    let (root, block) = (b.root, b.func.block_of(b.root));
    let (results, inputs) =
        (Vec::from_iter(b.func.results(root)), Vec::from_iter(b.func.inputs(root)));
    let (opcode, condition, saved_mask, mask) = match (id, &*results, &*inputs) {
        (intrinsic::amdgcn_if, &[condition, saved], &[mask]) => {
            (SI_IF, condition, Some(saved), mask)
        }
        (intrinsic::amdgcn_else, &[condition, saved], &[mask, ..]) => {
            (SI_ELSE, condition, Some(saved), mask)
        }
        (intrinsic::amdgcn_loop, &[condition], &[mask]) => (SI_LOOP, condition, None, mask),
        _ => return Err(Unable),
    };
    let user = only_use(b.func, condition)?;
    let negation = is_not(b.func, user).then_some(user);
    let branch = negation.map_or(Ok(user), |not| only_use(b.func, b.func.vreg(not, 0)))?;
    require(b.func.opcode(branch) == G_BRCOND && b.func.block_of(branch) == block)?;
    let jump = b.func.next_inst(branch);
    let otherwise = match jump {
        Some(jump) if b.func.opcode(jump) == G_BR => b.func.operand(jump, 0),
        Some(_) => return Err(Unable),
        None => Operand::Block(b.func.next_block(block).ok_or(Unable)?),
    };
    let taken = b.func.operand(branch, 1);
    let (if_set, if_clear) =
        if negation.is_some() { (otherwise, taken) } else { (taken, otherwise) };

    b.position = rllc_mir::Position::Before(branch);
    let dests = Vec::from_iter(saved_mask.map(Dest::from));
    b.build_raw(opcode, &dests, operands![mask, if_clear], InstFlags::empty());
    match jump {
        Some(jump) => b.func.set_operand(jump, 0, if_set),
        None => super::emit(b, G_BR, &[if_set]),
    }
    let class = Wave::of(b.func).mask;
    for register in saved_mask.into_iter().chain([mask]) {
        b.func.set_constraint(register, Constraint::Class(class));
    }
    b.func.erase(branch);
    if let Some(negation) = negation {
        b.func.erase(negation);
        let one = b.func.vreg(negation, 2);
        if let Some(constant) = b.func.def(one).filter(|_| b.func.use_count(one) == 0) {
            b.func.erase(constant);
        }
    }
    replaced(b)
}
