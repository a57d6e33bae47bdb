//! `instruction-select`. It works bottom-up, so that an instruction folds its inputs before they
//! are visited, and those that become dead are never selected.

mod emit;

use cranelift_entity::SecondaryMap;
use rllc_mir::frame::FrameFlags;
use rllc_mir::{Block, Change, Function, Inst, Properties, Property, RegClass, VReg, op};

use crate::analysis::is_trivially_dead;
use crate::legality::Action;
use crate::rules::{RuleTable, apply_pass_rules};
use crate::{
    Context, MachineIRBuilder, Pass, PassContext, PassError, PassKind, PassOption, Settings, Stage,
    erase_dead,
};
pub use emit::*;

pub const NO_LEGALITY_CHECK: PassOption = PassOption {
    name: "disable-gisel-legality-check",
    value: None,
    help: "Do not check whether an instruction that cannot be selected is legal",
};

/// A target's part in selection.
pub trait InstructionSelector: Sync {
    /// Selects the root, which is any live instruction, copies and target instructions included;
    /// false if it cannot. Generic instructions that this builds are selected next.
    fn select(&self, b: &mut MachineIRBuilder<'_>) -> bool {
        !awaits_selection(b.func, b.root) || apply_selection_rules(b)
    }

    /// The class that a register's bank and type call for, where that can narrow an operand's.
    fn class_for(&self, _func: &Function, _reg: VReg) -> Option<RegClass> {
        None
    }

    /// The IR declarations that the module lacks for symbols that selected code may name.
    fn declarations(&self, _module: &rllc_mir::Module) -> Vec<String> {
        Vec::new()
    }

    /// Runs before anything is selected, and may refuse the function.
    fn prepare(&self, _b: &mut MachineIRBuilder<'_>) -> Result<(), PassError> {
        Ok(())
    }

    /// Runs once everything is selected, while registers still have types.
    fn finish(&self, _b: &mut MachineIRBuilder<'_>) {}
}

/// Selects the root by the first rule that matches, if any does.
#[inline]
pub fn apply_selection_rules(b: &mut MachineIRBuilder<'_>) -> bool {
    apply_pass_rules(b).inspect(|fired| b.pass.rewritten(b.func, fired)).is_some()
}

/// The pass, for a target with these rules.
pub const fn pass(rules: &'static RuleTable) -> Pass {
    Pass {
        options: &[NO_LEGALITY_CHECK],
        rules: Some(rules),
        establishes: Properties::SELECTED,
        ..Pass::new(
            "instruction-select",
            PassKind::Selection,
            "Select target instructions for generic ones",
            run,
        )
    }
}

fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let settings = Settings { stage: Stage::Selection, simplify: false, dominators: false };
    let b = &mut MachineIRBuilder::new(func, pass, settings);
    b.func.record_lost_uses(false);
    pass.selector.prepare(b)?;
    let mut reached = SecondaryMap::<Block, bool>::new();
    for &block in &*b.func.post_order() {
        reached[block] = true;
        select_block(b, block)?;
    }
    for block in b.func.blocks().to_vec() {
        let mut cursor = b.func.last_inst(block);
        while let Some(inst) = cursor {
            cursor = b.func.previous_inst(inst);
            if !reached[block] {
                b.func.erase(inst);
            } else if !b.func.frame.flags.contains(FrameFlags::HAS_CALLS)
                && needs_call_frame(b.func, inst)
            {
                b.func.frame.flags |= FrameFlags::HAS_CALLS;
            } else {
                remove_if_plain_copy(b.func, inst);
            }
        }
    }
    check_classes(&b.context())?;
    pass.selector.finish(b);
    b.func.clear_types();
    Ok(())
}

fn select_block(b: &mut MachineIRBuilder<'_>, block: Block) -> Result<(), PassError> {
    let (mut cursor, mut pending) = (b.func.last_inst(block), Vec::new());
    while let Some(mut inst) = cursor {
        // An erased instruction still knows what preceded it.
        cursor = b.func.previous_inst(inst);
        // Rules that keep building generic instructions from each other must not hang the pass.
        let mut budget = 10_000 + 10 * b.func.operands(inst).len();
        loop {
            let seen = b.func.changes().len();
            budget -= 1;
            if budget == 0 || !b.func.is_erased(inst) && !select_one(b, inst) {
                return Err(cannot_select(&b.context(), inst));
            }
            b.pass.scratch.check_last_rewrite()?;
            for &change in &b.func.changes()[seen..] {
                if let Change::Created(new) = change
                    && awaits_selection(b.func, new)
                {
                    pending.push(new);
                }
            }
            if b.func.is_erased(inst) || !awaits_selection(b.func, inst) {
                let Some(next) = pending.pop() else { break };
                inst = next;
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn select_one(b: &mut MachineIRBuilder<'_>, inst: Inst) -> bool {
    b.focus(inst);
    let opcode = b.func.opcode(inst);
    if is_trivially_dead(b.func, inst) || opcode == op::G_INVOKE_REGION_START {
        erase_dead(b.func, b.pass.module, inst);
    } else if opcode.is_hint() || opcode == op::G_CONSTANT_FOLD_BARRIER {
        let (result, source) = (b.func.vreg(inst, 0), b.func.vreg(inst, 1));
        if b.func.class(result).is_some() {
            let class = b.func.constraint(result);
            b.func.set_constraint(source, class);
        }
        b.func.erase(inst);
        b.func.replace_uses(result, source);
    } else {
        return b.pass.selector.select(b);
    }
    true
}

fn cannot_select(cx: &Context<'_>, inst: Inst) -> PassError {
    let is_checked = cx.pass.options.switch(NO_LEGALITY_CHECK.name) != Some(true)
        && awaits_selection(cx.func, inst)
        && cx.func.intrinsic(inst).is_none();
    if is_checked
        && !matches!(
            cx.legality().action_of(inst),
            Action::Legal | Action::Custom | Action::Unknown
        )
    {
        cx.pass.log(format_args!(
            "note: instruction is not legal: {}",
            rllc_mir::print::instruction(cx.func, inst)
        ));
    }
    cx.pass.give_up(cx.func, "cannot select", inst)
}

/// Removes a copy between virtual registers of the same class.
fn remove_if_plain_copy(func: &mut Function, inst: Inst) {
    if func.opcode(inst) == op::COPY
        && let Some(result) = func.operand(inst, 0).as_vreg()
        && let Some(source) = func.operand(inst, 1).as_vreg()
        && func.class(result).is_some()
        && func.class(result) == func.class(source)
    {
        func.erase(inst);
        func.replace_uses(result, source);
    }
}

/// A call other than a tail call, or inline assembly that wants the stack aligned as for one.
fn needs_call_frame(func: &Function, inst: Inst) -> bool {
    const ALIGNS_STACK: i64 = 2;
    if matches!(func.opcode(inst), op::INLINEASM | op::INLINEASM_BR) {
        let options = func.operands(inst).get(1).and_then(|operand| operand.as_imm());
        return options.is_some_and(|options| options & ALIGNS_STACK != 0);
    }
    let info = func.info(inst);
    info.is(Property::Call) && !info.is(Property::Return)
}

fn check_classes(cx: &Context<'_>) -> Result<(), PassError> {
    for reg in cx.func.vregs() {
        let first_user = || (cx.func.use_count(reg) > 0).then(|| cx.func.users(reg).next())?;
        let Some(inst) = cx.func.def(reg).or_else(first_user) else { continue };
        let problem = match (cx.func.class(reg), cx.func.ty(reg)) {
            (None, _) => "VReg has no regclass after selection",
            (Some(class), ty)
                if !ty.is_scalable() && ty.bits() > cx.func.facts().class(class).size() =>
            {
                "VReg's low-level type and register class have different sizes"
            }
            _ => continue,
        };
        return Err(cx.pass.give_up(cx.func, problem, inst));
    }
    Ok(())
}
