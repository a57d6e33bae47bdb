//! What an instruction does beyond defining its results.

use rllc_facts::Property;
use rllc_mir::{Inst, InstFlags, MemFlags, Operand, op};

use crate::Context;

/// The bits of an inline asm's second operand.
const ASM_SIDE_EFFECTS: i64 = 1;
const ASM_MAY_LOAD: i64 = 8;
const ASM_MAY_STORE: i64 = 16;

/// How many instructions a load may be moved past to fold it into its user.
const FOLD_DISTANCE: usize = 19;

impl Context<'_> {
    #[inline(always)]
    fn has_effect(&self, inst: Inst, property: Property, asm_bit: i64) -> bool {
        let asm_flags = || self.operands(inst).get(1).and_then(|flags| flags.as_imm());
        self.info(inst).is(property)
            || matches!(self.opcode(inst), op::INLINEASM | op::INLINEASM_BR)
                && asm_flags().is_some_and(|flags| flags & asm_bit != 0)
    }

    #[inline]
    pub fn may_load(&self, inst: Inst) -> bool {
        self.has_effect(inst, Property::MayLoad, ASM_MAY_LOAD)
    }

    #[inline]
    pub fn may_store(&self, inst: Inst) -> bool {
        self.has_effect(inst, Property::MayStore, ASM_MAY_STORE)
    }

    /// Effects that its operands and memory accesses do not describe.
    #[inline]
    pub fn has_side_effects(&self, inst: Inst) -> bool {
        self.has_effect(inst, Property::SideEffects, ASM_SIDE_EFFECTS)
    }

    #[inline]
    pub fn may_raise_float_exception(&self, inst: Inst) -> bool {
        self.info(inst).is(Property::MayRaiseFpException)
            && !self.flags(inst).contains(InstFlags::NOFPEXCEPT)
    }

    /// Whether a load cannot be moved past `inst`.
    #[inline]
    pub fn is_load_barrier(&self, inst: Inst) -> bool {
        self.may_store(inst)
            || self.info(inst).is(Property::Call)
            || self.has_side_effects(inst) && self.opcode(inst) != op::PSEUDO_PROBE
    }

    /// Whether `inst` has no effect, and defines only unused virtual registers.
    #[inline(always)]
    pub fn is_dead(&self, inst: Inst) -> bool {
        if let [Operand::Reg(first), ..] = self.operands(inst)
            && first.is_def()
            && first.reg.as_virtual().is_some_and(|reg| self.use_count(reg) > 0)
        {
            return false;
        }
        self.has_no_live_result(inst) && self.is_removable(inst)
    }

    fn has_no_live_result(&self, inst: Inst) -> bool {
        let is_live_def = |operand: &Operand| match operand {
            Operand::Reg(def) if def.is_def() => match def.reg.as_virtual() {
                Some(reg) => self.use_count(reg) > 0,
                None => true,
            },
            _ => false,
        };
        // The results of an unmerge tend to die from one end, so the search starts at both.
        let operands = self.operands(inst);
        let mut ends = operands.iter().zip(operands.iter().rev()).take(operands.len().div_ceil(2));
        !ends.any(|(first, last)| is_live_def(first) || is_live_def(last))
    }

    fn is_removable(&self, inst: Inst) -> bool {
        match self.opcode(inst) {
            op::G_STORE | op::G_BR | op::G_BRCOND => return false,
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
        let accesses = self.memory(inst);
        let ordered = accesses.is_empty() || !accesses.iter().all(|access| access.is_unordered());
        !(self.is_load_barrier(inst)
            || self.has_side_effects(inst)
            || self.may_load(inst) && ordered
            || self.is_terminator(inst)
            || self.is_debug(inst)
            || self.may_raise_float_exception(inst))
    }

    /// Whether `inst` loads only from memory that is always there and never changes.
    pub fn is_invariant_load(&self, inst: Inst) -> bool {
        let constant = MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE;
        let accesses = self.memory(inst);
        !self.may_store(inst)
            && !accesses.is_empty()
            && accesses
                .iter()
                .all(|access| access.is_unordered() && access.flags.contains(constant))
    }

    /// Whether `user` can do the work of `inst` in its own place.
    pub fn can_fold_into(&self, inst: Inst, user: Inst) -> bool {
        let same_block = self.block_of(inst) == self.block_of(user);
        let between = || {
            let following = self.insts_after(inst).take_while(move |&next| next != user);
            following.filter(|&next| !self.is_debug(next))
        };
        if self.is_load_barrier(inst) || self.may_raise_float_exception(inst) {
            return same_block && between().next().is_none();
        }
        if self.may_load(inst) && same_block {
            let simple = self.memory(inst).first().is_some_and(|access| access.is_simple());
            let mut between = between().enumerate();
            return between
                .all(|(n, next)| simple && n < FOLD_DISTANCE && !self.is_load_barrier(next));
        }
        if !same_block && self.info(inst).is(Property::Convergent) {
            return false;
        }
        let has_implicit = self.operands(inst).last().is_some_and(|last| last.is_implicit());
        !self.may_load(inst) && (!has_implicit || same_block && between().next().is_none())
    }

    /// Whether the memory access of `inst` may be made again at `user`: it is a load that nothing can
    /// observe, and that gives the same value there.
    pub fn can_repeat_at(&self, inst: Inst, user: Inst) -> bool {
        self.is_removable(inst)
            && self.memory(inst).iter().all(|access| access.is_simple())
            && (self.is_invariant_load(inst) || self.can_fold_into(inst, user))
    }
}
