//! What the target-independent passes know of RISC-V's instructions.
//!
//! As in llc, no bits are known of the results of its own generic opcodes.

use rllc_mir::{Function, MemOperand, Type};
use rllc_passes::{BooleanContents, Misaligned, TargetLowering};
use rllc_riscv_facts::feature;

use crate::RiscV;

impl TargetLowering for RiscV {
    fn boolean_contents(&self, _is_vector: bool, _is_float: bool) -> BooleanContents {
        BooleanContents::ZeroOrOne
    }

    /// On RV64 the W instructions ignore the high bits, and on RV32 the halves are separate
    /// registers.
    fn truncate_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && (from.bits(), to.bits()) == (64, 32)
    }

    /// Word instructions extend the sign of their results.
    fn sext_is_cheaper(&self, func: &Function, from: Type, to: Type) -> bool {
        func.subtarget.has(feature::_64BIT) && (from, to) == (Type::scalar(32), Type::scalar(64))
    }

    /// Vector accesses have no offset, and others a signed 12-bit one.
    fn folds_offset(
        &self,
        func: &Function,
        offset: i64,
        access: Type,
        _address_space: u32,
    ) -> bool {
        let is_vector = access.is_vector() && func.subtarget.has(feature::ZVE32X);
        if is_vector { offset == 0 } else { (-2048..2048).contains(&offset) }
    }

    fn misaligned(&self, func: &Function, access: &MemOperand) -> Misaligned {
        let is_allowed = if access.ty.is_vector() {
            access.align() >= access.ty.element().bytes().into()
                || func.subtarget.has(feature::UNALIGNED_VECTOR_MEM)
        } else {
            func.subtarget.has(feature::UNALIGNED_SCALAR_MEM)
        };
        if is_allowed { Misaligned::Fast } else { Misaligned::Unsupported }
    }

    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        Some(2)
    }
}
