//! What the generic combines should know of RISC-V's costs.

use rllc_mir::{MemOperand, Type};
use rllc_passes::Context;
use rllc_passes::combine::{CombineHooks, Misaligned};
use rllc_passes::legalizer::LegalizerHooks;
use rllc_riscv_facts::feature;

use crate::RiscV;

impl CombineHooks for RiscV {
    /// RV64 has word instructions, and RV32 keeps the halves apart.
    fn truncate_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && (from.bits(), to.bits()) == (64, 32)
    }

    /// Word instructions extend the sign of their results.
    fn sext_is_cheaper(&self, cx: &Context<'_>, from: Type, to: Type) -> bool {
        cx.subtarget.has(feature::_64BIT) && (from, to) == (Type::scalar(32), Type::scalar(64))
    }

    /// Vector accesses have no offset, and others a signed 12-bit one.
    fn folds_offset(
        &self,
        cx: &Context<'_>,
        offset: i64,
        access: Type,
        _address_space: u32,
    ) -> bool {
        let is_vector = access.is_vector() && cx.subtarget.has(feature::ZVE32X);
        if is_vector { offset == 0 } else { (-2048..2048).contains(&offset) }
    }

    fn misaligned(&self, cx: &Context<'_>, access: &MemOperand) -> Misaligned {
        match self.allows_misaligned(&cx.subtarget, access) {
            true => Misaligned::Fast,
            false => Misaligned::Unsupported,
        }
    }

    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        Some(2)
    }
}
