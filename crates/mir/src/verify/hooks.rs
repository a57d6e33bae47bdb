//! What a target adds to the verifier.

use rllc_facts::{Opcode, PhysReg, Property};

use crate::{Function, Inst};

/// Whether a register is reserved, and so always counts as live.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reservation {
    Free,
    /// It depends on decisions that code generation has yet to make, such as keeping a frame
    /// pointer. The verifier accepts what is valid either way.
    Possible,
    Certain,
}

/// The first rule that was broken, in llc's words.
pub type Verdict = Result<(), &'static str>;

/// States one rule.
pub fn require(holds: bool, message: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(message) }
}

impl Reservation {
    /// What the facts say of an empty function.
    pub fn by_default(function: &Function, register: PhysReg) -> Reservation {
        match function.facts().is_reserved_by_default(register) {
            true => Reservation::Certain,
            false => Reservation::Free,
        }
    }

    /// Whether a feature such as `+reserve-x20` names a register that overlaps this one.
    pub fn is_requested(function: &Function, register: PhysReg) -> bool {
        let facts = function.facts();
        function.subtarget.reserved.iter().any(|&each| facts.registers_overlap(each, register))
    }
}

/// What a terminator does to control flow.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TerminatorKind {
    /// Always goes to its block operand.
    Jump,
    /// Goes to its block operand, or on to the next instruction.
    Conditional,
    /// It must be at the end of its block, but does not branch.
    NoTransfer,
    /// The branch cannot be analyzed, so the block's successors are not checked.
    Unknown,
}

impl TerminatorKind {
    /// The kind that the opcode's properties imply. As in llc, generic branches are not analyzed.
    pub fn by_properties(function: &Function, inst: Inst) -> TerminatorKind {
        let info = function.info(inst);
        if !info.is(Property::Branch)
            || info.is(Property::IndirectBranch)
            || info.is(Property::PreIsel)
        {
            TerminatorKind::Unknown
        } else if info.is(Property::Barrier) {
            TerminatorKind::Jump
        } else {
            TerminatorKind::Conditional
        }
    }
}

pub trait TargetChecks: Sync {
    /// The first of the target's own rules that `inst` breaks. Called for every instruction with
    /// enough operands, of whatever kinds, except target-independent generic ones.
    fn check_instruction(&self, function: &Function, inst: Inst) -> Verdict;

    /// Whether this operand of one of the target's generic opcodes, though declared with a type,
    /// can be an immediate, a symbol or a physical register.
    fn may_lack_type(&self, opcode: Opcode, index: usize) -> bool;

    /// Never `Free` for a register that the facts reserve by default.
    fn reservation(&self, function: &Function, register: PhysReg) -> Reservation;

    /// The opcodes that open and close a call sequence.
    fn call_frame_opcodes(&self) -> (Opcode, Opcode);

    /// The width of the index of `G_EXTRACT_VECTOR_ELT` and `G_INSERT_VECTOR_ELT`.
    fn vector_index_bits(&self, function: &Function) -> u32;

    fn terminator_kind(&self, function: &Function, inst: Inst) -> TerminatorKind {
        TerminatorKind::by_properties(function, inst)
    }
}
