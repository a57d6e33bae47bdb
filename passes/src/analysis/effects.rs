//! Side effects: whether an instruction is dead, and whether it can be moved or folded.

use rllc_facts::Property;
use rllc_mir::{Function, Inst, InstFlags, MemFlags, Operand, op};

/// The bits of an inline asm's second operand.
const ASM_SIDE_EFFECTS: i64 = 1;
const ASM_MAY_LOAD: i64 = 8;
const ASM_MAY_STORE: i64 = 16;

/// How many instructions a load may be moved past to fold it into its user.
const FOLD_DISTANCE: usize = 19;

#[inline(always)]
fn has_effect(func: &Function, inst: Inst, property: Property, asm_bit: i64) -> bool {
    let asm_flags = || func.operands(inst).get(1).and_then(|flags| flags.as_imm());
    func.info(inst).is(property)
        || matches!(func.opcode(inst), op::INLINEASM | op::INLINEASM_BR)
            && asm_flags().is_some_and(|flags| flags & asm_bit != 0)
}

#[inline]
pub fn may_load(func: &Function, inst: Inst) -> bool {
    has_effect(func, inst, Property::MayLoad, ASM_MAY_LOAD)
}

#[inline]
pub fn may_store(func: &Function, inst: Inst) -> bool {
    has_effect(func, inst, Property::MayStore, ASM_MAY_STORE)
}

/// Whether it has unmodeled side effects: ones that its operands and memory operands do not show.
#[doc(alias = "hasUnmodeledSideEffects")]
#[inline]
pub fn has_side_effects(func: &Function, inst: Inst) -> bool {
    has_effect(func, inst, Property::SideEffects, ASM_SIDE_EFFECTS)
}

#[doc(alias = "mayRaiseFPException")]
#[inline]
pub fn may_raise_float_exception(func: &Function, inst: Inst) -> bool {
    func.info(inst).is(Property::MayRaiseFpException)
        && !func.flags(inst).contains(InstFlags::NOFPEXCEPT)
}

/// Whether a load cannot be moved past `inst`.
#[doc(alias = "isLoadFoldBarrier")]
#[inline]
pub fn is_load_fold_barrier(func: &Function, inst: Inst) -> bool {
    may_store(func, inst)
        || func.info(inst).is(Property::Call)
        || has_side_effects(func, inst) && func.opcode(inst) != op::PSEUDO_PROBE
}

/// Whether `inst` has no effect, and defines only unused virtual registers.
#[doc(alias = "isTriviallyDead")]
#[inline(always)]
pub fn is_trivially_dead(func: &Function, inst: Inst) -> bool {
    if let [Operand::Reg(first), ..] = func.operands(inst)
        && first.is_def()
        && first.reg.as_virtual().is_none_or(|reg| func.use_count(reg) > 0)
    {
        return false;
    }
    // Stores and branches are most of what is left.
    !matches!(func.opcode(inst), op::G_STORE | op::G_BR | op::G_BRCOND) && is_dead(func, inst)
}

fn is_dead(func: &Function, inst: Inst) -> bool {
    has_no_live_result(func, inst) && is_removable(func, inst)
}

#[inline(always)]
fn has_no_live_result(func: &Function, inst: Inst) -> bool {
    let is_live_def = |operand: &Operand| match operand {
        Operand::Reg(def) if def.is_def() => match def.reg.as_virtual() {
            Some(reg) => func.use_count(reg) > 0,
            None => true,
        },
        _ => false,
    };
    let operands = func.operands(inst);
    if operands.len() <= Function::MANY_OPERANDS {
        return !operands.iter().any(is_live_def);
    }
    // An unmerge's results tend to die in order, so look for a live one from both ends.
    let mut ends = operands.iter().zip(operands.iter().rev()).take(operands.len().div_ceil(2));
    !ends.any(|(first, last)| is_live_def(first) || is_live_def(last))
}

#[inline(always)]
fn is_removable(func: &Function, inst: Inst) -> bool {
    match func.opcode(inst) {
        op::PHI | op::G_PHI => return true,
        op::LOCAL_ESCAPE | op::FAKE_USE | op::LIFETIME_START | op::LIFETIME_END => {
            return false;
        }
        op::EH_LABEL | op::GC_LABEL | op::ANNOTATION_LABEL | op::CFI_INSTRUCTION => {
            return false;
        }
        op::INLINEASM | op::INLINEASM_BR | op::JUMP_TABLE_DEBUG_INFO => return false,
        _ => {}
    }
    use Property::*;
    let info = func.info(inst);
    let is_unordered = || {
        let accesses = func.memory(inst);
        !accesses.is_empty() && accesses.iter().all(|access| access.is_unordered())
    };
    !info.is_any(&[MayStore, Call, SideEffects, Terminator])
        && !func.is_debug(inst)
        && (!info.is(MayLoad) || is_unordered())
        && (!info.is(MayRaiseFpException) || func.flags(inst).contains(InstFlags::NOFPEXCEPT))
}

/// Whether `inst` is a dereferenceable, invariant load.
#[doc(alias = "isDereferenceableInvariantLoad")]
pub fn is_invariant_load(func: &Function, inst: Inst) -> bool {
    let constant = MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE;
    let accesses = func.memory(inst);
    !may_store(func, inst)
        && !accesses.is_empty()
        && accesses.iter().all(|access| access.is_unordered() && access.flags.contains(constant))
}

/// Whether `inst` can be folded into `user`, and so be executed there instead.
#[doc(alias = "isObviouslySafeToFold")]
pub fn can_fold_into(func: &Function, inst: Inst, user: Inst) -> bool {
    let same_block = func.block_of(inst) == func.block_of(user);
    let between = || {
        let following = func.insts_after(inst).take_while(move |&next| next != user);
        following.filter(|&next| !func.is_debug(next))
    };
    if is_load_fold_barrier(func, inst) || may_raise_float_exception(func, inst) {
        return same_block && between().next().is_none();
    }
    if may_load(func, inst) && same_block {
        let simple = func.memory(inst).first().is_some_and(|access| access.is_simple());
        let mut between = between().enumerate();
        return between
            .all(|(n, next)| simple && n < FOLD_DISTANCE && !is_load_fold_barrier(func, next));
    }
    if !same_block && func.info(inst).is(Property::Convergent) {
        return false;
    }
    let has_implicit = func.operands(inst).last().is_some_and(|last| last.is_implicit());
    !may_load(func, inst) && (!has_implicit || same_block && between().next().is_none())
}

/// Whether the load `inst` can be duplicated at `user`: it is neither volatile nor atomic, and
/// gives the same value there.
pub fn can_repeat_at(func: &Function, inst: Inst, user: Inst) -> bool {
    is_removable(func, inst)
        && func.memory(inst).iter().all(|access| access.is_simple())
        && (is_invariant_load(func, inst) || can_fold_into(func, inst, user))
}
