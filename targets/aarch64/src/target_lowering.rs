//! What the target-independent passes know of AArch64's instructions.
//!
//! As in llc, no bits are known of the results of its own generic opcodes.

use rllc_aarch64_facts::feature;
use rllc_mir::{Function, Inst, MemOperand, Opcode, Type, op};
use rllc_passes::combine::MemOp;
use rllc_passes::{BooleanContents, Misaligned, TargetLowering};

use crate::AArch64;

/// Below this many bytes, a memset is not worth materializing a vector for.
const SMALLEST_VECTOR_MEMSET: u64 = 32;

impl TargetLowering for AArch64 {
    fn boolean_contents(&self, is_vector: bool, _is_float: bool) -> BooleanContents {
        if is_vector { BooleanContents::ZeroOrAllOnes } else { BooleanContents::ZeroOrOne }
    }

    fn truncate_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && from.bits() > to.bits()
    }

    /// Writing a W register clears the top of the X register.
    fn zext_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && (from.bits(), to.bits()) == (32, 64)
    }

    /// The extension folds into a register-offset addressing mode.
    fn extend_will_fold(&self, func: &Function, extend: Inst) -> bool {
        let result = func.vreg(extend, 0);
        func.has_one_use(result)
            && func.users(result).all(|user| func.opcode(user) == op::G_PTR_ADD)
    }

    /// The extend and the shift both fold into an extended-register operand, so they are left
    /// alone.
    fn narrows_shift_of_extend(&self) -> bool {
        false
    }

    /// A signed 9-bit offset, or an unsigned 12-bit one in units of the access.
    fn folds_offset(
        &self,
        _func: &Function,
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

    fn is_indexing_legal(&self, offset: i64) -> bool {
        offset != 0 && (-256..256).contains(&offset)
    }

    fn misaligned(&self, func: &Function, access: &MemOperand) -> Misaligned {
        // Misaligned 128-bit stores are slow on some CPUs. Source code opts out of splitting them
        // by giving an alignment of 1 or 2.
        let is_split = access.ty.bytes() == 16
            && access.align() > 2
            && access.ty != Type::vector(2, Type::S64);
        if func.subtarget.has(feature::STRICT_ALIGN) {
            Misaligned::Unsupported
        } else if is_split && func.subtarget.has(feature::SLOW_MISALIGNED_128STORE) {
            Misaligned::Slow
        } else {
            Misaligned::Fast
        }
    }

    fn optimal_mem_op_type(&self, func: &Function, operation: &MemOp) -> Option<Type> {
        let may_use_vectors = !func.header.ir.attributes.has("noimplicitfloat")
            && (!operation.is_memset || operation.length >= SMALLEST_VECTOR_MEMSET);
        let candidates = [
            (
                Type::vector(2, Type::S64),
                may_use_vectors && operation.is_memset && func.subtarget.has(feature::NEON),
            ),
            (Type::S128, may_use_vectors && func.subtarget.has(feature::FP_ARMV8)),
            (Type::S64, operation.length >= 8),
            (Type::S32, operation.length >= 4),
        ];
        let is_aligned = |ty: Type| {
            !func.subtarget.has(feature::STRICT_ALIGN)
                || operation.align.is_none_or(|align| align >= ty.bytes().into())
        };
        candidates.into_iter().find(|&(ty, usable)| usable && is_aligned(ty)).map(|(ty, _)| ty)
    }

    fn max_stores_per_mem_op(&self, func: &Function, opcode: Opcode) -> usize {
        let ir = &func.header.ir;
        let is_small = if func.subtarget.triple.is_darwin() {
            ir.minimizes_size()
        } else {
            ir.optimizes_for_size()
        };
        let stores = if is_small || func.subtarget.has(feature::STRICT_ALIGN) { 4 } else { 16 };
        if opcode == op::G_MEMSET { 2 * stores } else { stores }
    }

    fn prefers_scalar_lanes(&self) -> bool {
        true
    }

    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        Some(3)
    }

    fn prefers_selects(&self, ty: Type) -> bool {
        !ty.is_vector()
    }
}
