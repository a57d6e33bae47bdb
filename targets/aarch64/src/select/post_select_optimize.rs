//! `aarch64-post-select-optimize`: dead NZCV definitions, and copies between related classes.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::{Block, Function, Inst, Opcode, Operand, VReg};
use rllc_passes::analysis::def_if;
use rllc_passes::select::{constrain_operand, mark_dead};
use rllc_passes::{MachineIRBuilder, Pass, PassContext, PassError, PassKind, Settings, Stage};

/// Constraining to a class with fewer registers would cost the allocator more than the copy does.
const SMALLEST_CLASS: usize = 25;

pub static PASS: Pass = Pass::new(
    "aarch64-post-select-optimize",
    PassKind::Selection,
    "Remove dead NZCV definitions and needless copies after selection",
    run,
);

fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let settings = Settings { stage: Stage::Selection, simplify: false, dominators: false };
    let b = &mut MachineIRBuilder::new(func, pass, settings);
    for block in b.func.blocks().to_vec() {
        drop_unread_flags(b, block);
        let copies = b.func.insts(block).filter(|&inst| b.func.opcode(inst) == op::COPY);
        for copy in copies.collect::<Vec<_>>() {
            b.focus(copy);
            if let (Some(result), Operand::Reg(read)) =
                (b.func.operand(copy, 0).as_vreg(), b.func.operand(copy, 1))
                && let Some(source) = read.reg.as_virtual().filter(|_| read.subreg.0 == 0)
            {
                merge_classes(b, result, source).or_else(|| move_lane_directly(b, result, source));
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

/// Marks unread NZCV definitions dead, or switches to the opcode that sets no flags. Otherwise they
/// would stop MachineCSE from merging the FCMPs around them.
fn drop_unread_flags(b: &mut MachineIRBuilder<'_>, block: Block) {
    let is_flags = |operand: &Operand| operand.as_reg() == Some(reg::NZCV.into());
    let mut are_live = b.func.successors(block).iter().any(|successor| {
        b.func.block(successor.block).live_ins.iter().any(|&(live, _)| live == reg::NZCV)
    });
    for inst in b.func.insts_reversed(block).collect::<Vec<_>>() {
        let operands = b.func.operands(inst);
        let written = operands.iter().position(|operand| is_flags(operand) && operand.is_def());
        let is_read = operands.iter().any(|operand| is_flags(operand) && operand.is_use());
        if let Some(index) = written.filter(|_| !are_live) {
            drop_flags(b, inst, index);
        }
        are_live = is_read && !b.func.is_debug(inst) || are_live && written.is_none();
    }
}

fn drop_flags(b: &mut MachineIRBuilder<'_>, inst: Inst, index: usize) {
    // In the non-flag-setting form, register 31 as the result is SP and not the zero register.
    let plain =
        without_flags(b.func.opcode(inst)).filter(|_| b.func.operand(inst, 0).as_vreg().is_some());
    if let Some(opcode) = plain {
        b.func.set_opcode(inst, opcode);
        b.func.remove_operand(inst, index);
        if let Some(class) = b.func.info(inst).operands()[0].class() {
            constrain_operand(b, inst, 0, class);
        }
    } else {
        mark_dead(b.func, inst, index);
    }
}

/// Removes a copy to a superclass, or to a subclass that the source can take on instead.
fn merge_classes(b: &mut MachineIRBuilder<'_>, result: VReg, source: VReg) -> Option<()> {
    let (facts, to, from) = (b.func.facts(), b.func.class(result)?, b.func.class(source)?);
    let can_narrow = facts.is_subclass(to, from)
        && b.func.has_one_use(source)
        && facts.class(to).registers().len() >= SMALLEST_CLASS;
    if to == from || !can_narrow && !facts.is_subclass(from, to) {
        return None;
    }
    b.func.constrain(source, to);
    b.erase_root();
    b.func.replace_uses(result, source);
    Some(())
}

/// A lane extract and a copy to a GPR become one UMOV.
fn move_lane_directly(b: &mut MachineIRBuilder<'_>, result: VReg, source: VReg) -> Option<()> {
    let (extract, direct) = match (b.func.class(result)?, b.func.class(source)?) {
        (class::GPR32, class::FPR32) => (op::DUPi32, op::UMOVvi32),
        (class::GPR64, class::FPR64) => (op::DUPi64, op::UMOVvi64),
        _ => return None,
    };
    // If the value is copied back to an FPR, keep the extract: that copy can later read it
    // directly.
    let may_go_back = |user| {
        b.func.opcode(user) == op::COPY
            && b.func
                .operand(user, 0)
                .as_vreg()
                .is_none_or(|to| b.func.class(to) == b.func.class(source))
    };
    let lane = def_if(b.func, source, extract)?;
    if !b.func.has_one_use(source) || b.func.users(result).any(may_go_back) {
        return None;
    }
    let inputs = [b.func.vreg(lane, 1).into(), b.func.operand(lane, 2)];
    b.build(direct, result, &inputs);
    b.func.erase(lane);
    b.erase_root();
    Some(())
}
