//! What the analyses need to know of a target.

use rllc_mir::{Inst, Opcode, Type, VReg, op};

use super::{KnownBits, Query};
use crate::Context;

/// What a compare leaves in the bits of its result above the lowest.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BooleanContents {
    Undefined,
    ZeroOrOne,
    ZeroOrAllOnes,
}

/// The hooks on instructions are asked about target opcodes and intrinsics that define `reg`.
/// They ask about operands with [`Context::known_bits_in`] and [`Query::operand`].
pub trait ValueHooks: Sync {
    fn boolean_contents(&self, is_vector: bool, is_float: bool) -> BooleanContents;

    fn known_bits(
        &self,
        _cx: &Context<'_>,
        _inst: Inst,
        _reg: VReg,
        _query: &Query,
    ) -> Option<KnownBits> {
        None
    }

    fn sign_bits(&self, _cx: &Context<'_>, _inst: Inst, _reg: VReg, _query: &Query) -> u32 {
        1
    }

    /// The alignment in bytes of the pointer that `inst` defines.
    fn alignment(&self, _cx: &Context<'_>, _inst: Inst) -> u64 {
        1
    }

    /// The leading bits that are zero in the address of every stack object.
    fn frame_address_leading_zeros(&self, _cx: &Context<'_>) -> u32 {
        0
    }

    /// Whether pointers into this address space are plain numbers.
    fn is_integral_address_space(&self, _address_space: u32) -> bool {
        true
    }
}

impl Context<'_> {
    pub fn boolean_contents(&self, is_vector: bool, is_float: bool) -> BooleanContents {
        self.pass.backend.values().boolean_contents(is_vector, is_float)
    }

    /// What a compare with a result of type `ty` gives for true: 1 or -1.
    pub fn true_value(&self, ty: Type, is_float: bool) -> i64 {
        match self.boolean_contents(ty.is_vector(), is_float) {
            BooleanContents::ZeroOrAllOnes => -1,
            _ => 1,
        }
    }

    /// The extension that widens a one-bit boolean to the target's form.
    pub fn boolean_extension(&self, is_vector: bool, is_float: bool) -> Opcode {
        match self.boolean_contents(is_vector, is_float) {
            BooleanContents::Undefined => op::G_ANYEXT,
            BooleanContents::ZeroOrOne => op::G_ZEXT,
            BooleanContents::ZeroOrAllOnes => op::G_SEXT,
        }
    }

    pub fn is_integral_pointer(&self, ty: Type) -> bool {
        self.pass.backend.values().is_integral_address_space(ty.address_space())
    }
}
