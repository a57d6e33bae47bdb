//! What the generic combines should know of AArch64's costs.

use rllc_aarch64_facts::feature;
use rllc_mir::{Inst, MemOperand, Opcode, Type, op};
use rllc_passes::Context;
use rllc_passes::combine::{BlockOperation, CombineHooks, Misaligned};

use crate::AArch64;

/// Below this, a fill is not worth making a vector for.
const SMALLEST_VECTOR_FILL: u64 = 32;

impl CombineHooks for AArch64 {
    fn truncate_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && from.bits() > to.bits()
    }

    /// Writing a W register clears the top of the X register.
    fn zext_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && (from.bits(), to.bits()) == (32, 64)
    }

    /// An address can extend its offset.
    fn extend_will_fold(&self, cx: &Context<'_>, extend: Inst) -> bool {
        let result = cx.vreg(extend, 0);
        cx.has_one_use(result) && cx.users(result).all(|user| cx.opcode(user) == op::G_PTR_ADD)
    }

    /// Arithmetic and addresses take an extended and shifted operand as it is.
    fn narrows_shift_of_extend(&self) -> bool {
        false
    }

    /// A signed 9-bit offset, or an unsigned 12-bit one in units of the access.
    fn folds_offset(
        &self,
        _cx: &Context<'_>,
        offset: i64,
        access: Type,
        _address_space: u32,
    ) -> bool {
        let size = if access.bits().is_power_of_two() { i64::from(access.bits() / 8) } else { 0 };
        let is_scaled = size > 0 && offset % size == 0 && (0..4096).contains(&(offset / size));
        if access.is_scalable() { offset == 0 } else { (-256..256).contains(&offset) || is_scaled }
    }

    fn folds_index(&self, access: Type) -> bool {
        !access.is_scalable() || access.element_bits() == 8
    }

    fn can_write_back(&self, offset: i64) -> bool {
        offset != 0 && (-256..256).contains(&offset)
    }

    fn misaligned(&self, cx: &Context<'_>, access: &MemOperand) -> Misaligned {
        // An alignment of 1 or 2 is how source code asks for a misaligned store to stay whole.
        let is_split = access.ty.bytes() == 16
            && access.align() > 2
            && access.ty != Type::vector(2, Type::S64);
        if cx.subtarget.has(feature::STRICT_ALIGN) {
            Misaligned::Unsupported
        } else if is_split && cx.subtarget.has(feature::SLOW_MISALIGNED_128STORE) {
            Misaligned::Slow
        } else {
            Misaligned::Fast
        }
    }

    fn block_type(&self, cx: &Context<'_>, operation: &BlockOperation) -> Option<Type> {
        let may_use_vectors = !cx.header.ir.attributes.has("noimplicitfloat")
            && (!operation.is_fill || operation.length >= SMALLEST_VECTOR_FILL);
        let candidates = [
            (
                Type::vector(2, Type::S64),
                may_use_vectors && operation.is_fill && cx.subtarget.has(feature::NEON),
            ),
            (Type::S128, may_use_vectors && cx.subtarget.has(feature::FP_ARMV8)),
            (Type::S64, operation.length >= 8),
            (Type::S32, operation.length >= 4),
        ];
        let is_aligned = |ty: Type| {
            !cx.subtarget.has(feature::STRICT_ALIGN)
                || operation.align.is_none_or(|align| align >= ty.bytes().into())
        };
        candidates.into_iter().find(|&(ty, usable)| usable && is_aligned(ty)).map(|(ty, _)| ty)
    }

    fn block_store_limit(&self, cx: &Context<'_>, opcode: Opcode) -> usize {
        let ir = &cx.header.ir;
        let is_small = if cx.subtarget.triple.is_darwin() {
            ir.minimizes_size()
        } else {
            ir.optimizes_for_size()
        };
        let stores = if is_small || cx.subtarget.has(feature::STRICT_ALIGN) { 4 } else { 16 };
        if opcode == op::G_MEMSET { 2 * stores } else { stores }
    }

    fn prefers_scalar_lanes(&self) -> bool {
        true
    }

    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        Some(3)
    }
}
