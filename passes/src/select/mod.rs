//! Instruction selection: bottom-up, so that a user folds its inputs before they are visited and
//! those that die of it are never selected.

mod emit;

use cranelift_entity::SecondaryMap;
use rllc_mir::frame::FrameFlags;
use rllc_mir::{Block, Change, Function, Inst, Properties, Property, RegClass, Type, VReg, op};
use smallvec::SmallVec;

use crate::analysis::post_order;
use crate::legality::Action;
use crate::rules::RuleTable;
use crate::{Context, Pass, PassContext, PassError, PassOption, Settings, Stage};

const NO_LEGALITY_CHECK: &str = "disable-gisel-legality-check";

/// A target's part in selection.
pub trait Selector: Sync {
    /// Selects the root, which is any live instruction, copies and target instructions included;
    /// false if it cannot. Generic instructions that this builds are selected next.
    fn select(&self, cx: &mut Context<'_>) -> bool {
        !cx.awaits_selection(cx.root) || cx.apply_pass_rules().is_some()
    }

    /// The class that a register's bank and type call for, where that can narrow an operand's.
    fn class_for(&self, _cx: &Context<'_>, _reg: VReg) -> Option<RegClass> {
        None
    }

    /// Runs before anything is selected, and may refuse the function.
    fn prepare(&self, _cx: &mut Context<'_>) -> Result<(), PassError> {
        Ok(())
    }

    /// Runs once everything is selected, while registers still have types.
    fn finish(&self, _cx: &mut Context<'_>) {}
}

/// The pass, for a target with these rules.
pub const fn pass(rules: &'static RuleTable) -> Pass {
    Pass {
        options: &[PassOption {
            name: NO_LEGALITY_CHECK,
            value: None,
            help: "Do not check whether an instruction that cannot be selected is legal",
        }],
        rules: Some(rules),
        establishes: Properties::SELECTED,
        ..Pass::new("instruction-select", "Select target instructions for generic ones", run)
    }
}

fn run(function: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let settings = Settings { stage: Stage::Selection, simplify: false, dominators: false };
    let cx = &mut Context::new(function, pass, settings);
    cx.ignore_lost_uses();
    pass.backend.selector().prepare(cx)?;
    let mut reached = SecondaryMap::<Block, bool>::new();
    for block in post_order(cx) {
        reached[block] = true;
        select_block(cx, block)?;
    }
    for block in cx.blocks().to_vec() {
        let mut cursor = cx.last_inst(block);
        while let Some(inst) = cursor {
            cursor = cx.previous_inst(inst);
            if !reached[block] {
                cx.erase(inst);
            } else if needs_call_frame(cx, inst) {
                cx.frame.flags |= FrameFlags::HAS_CALLS;
            } else {
                remove_if_plain_copy(cx, inst);
            }
        }
    }
    check_classes(cx)?;
    pass.backend.selector().finish(cx);
    cx.vregs().for_each(|reg| cx.set_type(reg, Type::NONE));
    Ok(())
}

fn select_block(cx: &mut Context<'_>, block: Block) -> Result<(), PassError> {
    let (mut cursor, mut pending) = (cx.last_inst(block), SmallVec::<[Inst; 8]>::new());
    while let Some(inst) = cursor {
        // An erased instruction still knows what preceded it.
        cursor = cx.previous_inst(inst);
        pending.push(inst);
        // Rules that keep building generic instructions from each other must not hang the pass.
        let mut budget = 10_000 + 10 * cx.operands(inst).len();
        while let Some(inst) = pending.pop() {
            let seen = cx.changes().len();
            budget -= 1;
            if budget == 0 || !cx.is_erased(inst) && !select_one(cx, inst) {
                return Err(cannot_select(cx, inst));
            }
            for &change in &cx.changes()[seen..] {
                if let Change::Created(new) = change
                    && cx.awaits_selection(new)
                {
                    pending.push(new);
                }
            }
            if !cx.is_erased(inst) && cx.awaits_selection(inst) {
                pending.push(inst);
            }
        }
    }
    Ok(())
}

fn select_one(cx: &mut Context<'_>, inst: Inst) -> bool {
    cx.focus(inst);
    let opcode = cx.opcode(inst);
    if cx.is_dead(inst) || opcode == op::G_INVOKE_REGION_START {
        cx.erase_dead(inst);
    } else if opcode.is_hint() || opcode == op::G_CONSTANT_FOLD_BARRIER {
        let (result, source) = (cx.vreg(inst, 0), cx.vreg(inst, 1));
        if cx.class(result).is_some() {
            let class = cx.constraint(result);
            cx.set_constraint(source, class);
        }
        cx.erase(inst);
        cx.replace_uses(result, source);
    } else {
        return cx.pass.backend.selector().select(cx);
    }
    true
}

fn cannot_select(cx: &Context<'_>, inst: Inst) -> PassError {
    let is_checked = cx.pass.options.switch(NO_LEGALITY_CHECK) != Some(true)
        && cx.awaits_selection(inst)
        && cx.intrinsic(inst).is_none();
    if is_checked
        && !matches!(cx.legality_of(inst), Action::Legal | Action::Custom | Action::Unknown)
    {
        cx.pass.log(format_args!("note: instruction is not legal: {}", cx.describe(inst)));
    }
    cx.give_up("cannot select", inst)
}

/// A copy between virtual registers of one class does nothing.
fn remove_if_plain_copy(cx: &mut Context<'_>, inst: Inst) {
    if cx.opcode(inst) == op::COPY
        && let Some(result) = cx.operand(inst, 0).as_vreg()
        && let Some(source) = cx.operand(inst, 1).as_vreg()
        && cx.class(result).is_some()
        && cx.class(result) == cx.class(source)
    {
        cx.erase(inst);
        cx.replace_uses(result, source);
    }
}

/// A call other than a tail call, or inline assembly that wants the stack aligned as for one.
fn needs_call_frame(cx: &Context<'_>, inst: Inst) -> bool {
    const ALIGNS_STACK: i64 = 2;
    if matches!(cx.opcode(inst), op::INLINEASM | op::INLINEASM_BR) {
        let options = cx.operands(inst).get(1).and_then(|operand| operand.as_imm());
        return options.is_some_and(|options| options & ALIGNS_STACK != 0);
    }
    cx.info(inst).is(Property::Call) && !cx.info(inst).is(Property::Return)
}

fn check_classes(cx: &Context<'_>) -> Result<(), PassError> {
    for reg in cx.vregs() {
        let Some(inst) = cx.def(reg).or_else(|| cx.users(reg).next()) else { continue };
        let problem = match (cx.class(reg), cx.ty(reg)) {
            (None, _) => "VReg has no regclass after selection",
            (Some(class), ty)
                if !ty.is_scalable() && ty.bits() > cx.facts().class(class).size() =>
            {
                "VReg's low-level type and register class have different sizes"
            }
            _ => continue,
        };
        return Err(cx.give_up(problem, inst));
    }
    Ok(())
}
