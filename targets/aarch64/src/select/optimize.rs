//! Clean-ups that need the whole block selected: unread flags, and copies between related classes.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::{Block, Function, Inst, Opcode, Operand, VReg};
use rllc_passes::{Context, Pass, PassContext, PassError, Settings, Stage};

/// A class with fewer registers would cost the allocator more than a copy does.
const SMALLEST_CLASS: usize = 25;

pub static PASS: Pass = Pass::new(
    "aarch64-post-select-optimize",
    "Drop unread flags and needless copies after selection",
    run,
);

fn run(function: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let settings = Settings { stage: Stage::Selection, simplify: false, dominators: false };
    let cx = &mut Context::new(function, pass, settings);
    for block in cx.blocks().to_vec() {
        drop_unread_flags(cx, block);
        let copies = cx.insts(block).filter(|&inst| cx.opcode(inst) == op::COPY);
        for copy in copies.collect::<Vec<_>>() {
            cx.focus(copy);
            if let (Some(result), Operand::Reg(read)) =
                (cx.operand(copy, 0).as_vreg(), cx.operand(copy, 1))
                && let Some(source) = read.reg.as_virtual().filter(|_| read.subreg.0 == 0)
            {
                merge_classes(cx, result, source)
                    .or_else(|| move_lane_directly(cx, result, source));
            }
        }
    }
    Ok(())
}

fn without_flags(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        op::ADDSWrr => op::ADDWrr,
        op::ADDSXrr => op::ADDXrr,
        op::ADDSWrs => op::ADDWrs,
        op::ADDSXrs => op::ADDXrs,
        op::ADDSWri => op::ADDWri,
        op::ADDSXri => op::ADDXri,
        op::SUBSWrr => op::SUBWrr,
        op::SUBSXrr => op::SUBXrr,
        op::SUBSWrs => op::SUBWrs,
        op::SUBSXrs => op::SUBXrs,
        op::SUBSWri => op::SUBWri,
        op::SUBSXri => op::SUBXri,
        op::ADCSWr => op::ADCWr,
        op::ADCSXr => op::ADCXr,
        op::SBCSWr => op::SBCWr,
        op::SBCSXr => op::SBCXr,
        _ => return None,
    })
}

/// Unread flags would keep equal float compares on either side of them from being merged.
fn drop_unread_flags(cx: &mut Context<'_>, block: Block) {
    let is_flags = |operand: &Operand| operand.as_reg() == Some(reg::NZCV.into());
    let mut are_live = cx.successors(block).iter().any(|successor| {
        cx.block(successor.block).live_ins.iter().any(|&(live, _)| live == reg::NZCV)
    });
    for inst in cx.insts_reversed(block).collect::<Vec<_>>() {
        let operands = cx.operands(inst);
        let written = operands.iter().position(|operand| is_flags(operand) && operand.is_def());
        let is_read = operands.iter().any(|operand| is_flags(operand) && operand.is_use());
        if let Some(index) = written.filter(|_| !are_live) {
            drop_flags(cx, inst, index);
        }
        are_live = is_read && !cx.is_debug(inst) || are_live && written.is_none();
    }
}

fn drop_flags(cx: &mut Context<'_>, inst: Inst, index: usize) {
    // Without flags, the encoding of the zero register as a result would mean the stack pointer.
    let plain = without_flags(cx.opcode(inst)).filter(|_| cx.operand(inst, 0).as_vreg().is_some());
    if let Some(opcode) = plain {
        cx.set_opcode(inst, opcode);
        cx.remove_operand(inst, index);
        if let Some(class) = cx.info(inst).operands()[0].class() {
            cx.constrain_operand(inst, 0, class);
        }
    } else {
        cx.mark_dead(inst, index);
    }
}

/// Removes a copy to a superclass, or to a subclass that the source can take on instead.
fn merge_classes(cx: &mut Context<'_>, result: VReg, source: VReg) -> Option<()> {
    let (facts, to, from) = (cx.facts(), cx.class(result)?, cx.class(source)?);
    let can_narrow = facts.is_subclass(to, from)
        && cx.has_one_use(source)
        && facts.class(to).registers().len() >= SMALLEST_CLASS;
    if to == from || !can_narrow && !facts.is_subclass(from, to) {
        return None;
    }
    cx.constrain(source, to);
    cx.erase_root();
    cx.replace_uses(result, source);
    Some(())
}

/// A lane on its way to a general register need not stop in a float one.
fn move_lane_directly(cx: &mut Context<'_>, result: VReg, source: VReg) -> Option<()> {
    let (extract, direct) = match (cx.class(result)?, cx.class(source)?) {
        (class::GPR32, class::FPR32) => (op::DUPi32, op::UMOVvi32),
        (class::GPR64, class::FPR64) => (op::DUPi64, op::UMOVvi64),
        _ => return None,
    };
    // A copy back to the float bank can later read the extracted lane instead.
    let may_go_back = |user| {
        cx.opcode(user) == op::COPY
            && cx.operand(user, 0).as_vreg().is_none_or(|to| cx.class(to) == cx.class(source))
    };
    let lane = cx.def_if(source, extract)?;
    if !cx.has_one_use(source) || cx.users(result).any(may_go_back) {
        return None;
    }
    let inputs = [cx.vreg(lane, 1).into(), cx.operand(lane, 2)];
    cx.build(direct, result, &inputs);
    cx.erase(lane);
    cx.erase_root();
    Some(())
}
