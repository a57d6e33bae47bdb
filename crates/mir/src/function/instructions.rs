//! Reading instructions.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use rllc_facts::{Intrinsic, Opcode, OpcodeInfo, Property, op};

use super::Function;
use crate::{Block, Inst, InstFlags, MemOperand, MetadataId, Operand, Symbol, Type, VReg};

/// A range in one of the function's pools.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub start: u32,
    pub length: u32,
}

impl Run {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

#[derive(Clone)]
pub(super) struct InstData {
    pub opcode: Opcode,
    pub erased: bool,
    pub flags: InstFlags,
    pub operands: Run,
    pub memory: Run,
    /// An index into the function's extras; 0 is the empty one.
    pub extras: u32,
    pub block: Block,
    pub previous: PackedOption<Inst>,
    pub next: PackedOption<Inst>,
    pub order: u64,
}

/// Rare attachments of an instruction, which passes only copy.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Extras {
    pub debug_location: Option<MetadataId>,
    pub pre_symbol: Option<Symbol>,
    pub post_symbol: Option<Symbol>,
    pub heap_alloc_marker: Option<MetadataId>,
    pub pc_sections: Option<MetadataId>,
    pub mmra: Option<MetadataId>,
    pub deactivation_symbol: Option<Symbol>,
    pub cfi_type: u32,
    pub debug_instr_number: u32,
}

impl Function {
    /// More than the lanes of a vector in any real program.
    pub const MANY_OPERANDS: usize = 260;

    /// One more than the highest instruction id so far, for sizing side tables.
    #[inline]
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    #[inline]
    pub fn opcode(&self, inst: Inst) -> Opcode {
        self.insts[inst].opcode
    }

    #[inline(always)]
    pub fn info(&self, inst: Inst) -> OpcodeInfo<'static> {
        self.facts().opcode(self.opcode(inst))
    }

    #[inline]
    pub fn flags(&self, inst: Inst) -> InstFlags {
        self.insts[inst].flags
    }

    /// An erased instruction can still be read, but is in no block and no def or use list.
    #[inline]
    pub fn is_erased(&self, inst: Inst) -> bool {
        self.insts[inst].erased
    }

    /// Definitions first, then uses, then implicit operands.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst].operands.range()]
    }

    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Operand {
        self.operands(inst)[index]
    }

    /// The operands without the trailing implicit registers.
    #[inline]
    pub fn explicit_operands(&self, inst: Inst) -> &[Operand] {
        let mut operands = self.operands(inst);
        while let [rest @ .., last] = operands
            && last.is_implicit()
        {
            operands = rest;
        }
        operands
    }

    /// Whether it has so many operands that visiting all of them on each edit would be quadratic.
    #[inline]
    pub fn is_wide(&self, inst: Inst) -> bool {
        self.operands(inst).len() > Self::MANY_OPERANDS
    }

    /// The number of leading, explicit definitions.
    #[inline]
    pub fn def_count(&self, inst: Inst) -> usize {
        self.operands(inst).iter().take_while(|each| each.is_def() && !each.is_implicit()).count()
    }

    /// An operand that the verifier guarantees to be a virtual register.
    #[inline(always)]
    #[track_caller]
    pub fn vreg(&self, inst: Inst, index: usize) -> VReg {
        self.operand(inst, index).as_vreg().expect("the operand is a virtual register")
    }

    /// [`Type::NONE`] unless the operand is a virtual register with a type.
    #[inline]
    pub fn operand_type(&self, inst: Inst, index: usize) -> Type {
        self.operand(inst, index).as_vreg().map_or(Type::NONE, |reg| self.ty(reg))
    }

    /// The virtual registers that `inst` defines.
    #[inline]
    pub fn results(&self, inst: Inst) -> impl Iterator<Item = VReg> + '_ {
        self.operands(inst).iter().filter(|each| each.is_def()).filter_map(|each| each.as_vreg())
    }

    /// The virtual registers that `inst` reads, with repeats.
    #[inline]
    pub fn inputs(&self, inst: Inst) -> impl Iterator<Item = VReg> + '_ {
        self.operands(inst).iter().filter(|each| each.is_use()).filter_map(|each| each.as_vreg())
    }

    /// The intrinsic that a `G_INTRINSIC*` calls.
    pub fn intrinsic(&self, inst: Inst) -> Option<Intrinsic> {
        match self.operands(inst).get(self.def_count(inst)) {
            Some(&Operand::Intrinsic(intrinsic)) => Some(intrinsic),
            _ => None,
        }
    }

    #[inline]
    pub fn memory(&self, inst: Inst) -> &[MemOperand] {
        &self.memory[self.insts[inst].memory.range()]
    }

    #[inline]
    pub fn extras(&self, inst: Inst) -> &Extras {
        &self.extras[self.insts[inst].extras as usize]
    }

    #[inline]
    pub fn has_extras(&self, inst: Inst) -> bool {
        self.insts[inst].extras != 0
    }

    #[inline]
    pub fn is_phi(&self, inst: Inst) -> bool {
        matches!(self.opcode(inst), op::PHI | op::G_PHI)
    }

    #[inline]
    pub fn may_have_debug_instructions(&self) -> bool {
        self.has_debug
    }

    #[inline(always)]
    pub fn is_debug(&self, inst: Inst) -> bool {
        self.has_debug && is_debug_opcode(self.opcode(inst))
    }

    #[inline]
    pub fn is_terminator(&self, inst: Inst) -> bool {
        self.info(inst).is(Property::Terminator)
    }
}

#[inline]
pub(super) fn is_debug_opcode(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::DBG_VALUE | op::DBG_VALUE_LIST | op::DBG_INSTR_REF | op::DBG_PHI | op::DBG_LABEL
    )
}
