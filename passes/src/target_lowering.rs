//! What the target-independent passes know of a target's instructions. Each fact stands once,
//! whether combines, the legalizer or the analyses ask for it.

use rllc_mir::{Function, Inst, MemOperand, Opcode, Subtarget, Type, VReg, op};

use crate::analysis::{KnownBits, Query, ValueTracking};
use crate::combine::MemOp;

/// What a compare leaves in the bits of its result above the lowest.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BooleanContents {
    Undefined,
    ZeroOrOne,
    ZeroOrAllOnes,
}

/// How well a target does an access that is not naturally aligned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misaligned {
    Unsupported,
    Slow,
    Fast,
}

pub trait TargetLowering: Sync {
    // What instructions compute. A wrong answer makes a rewrite wrong.

    #[doc(alias = "getBooleanContents")]
    fn boolean_contents(&self, is_vector: bool, is_float: bool) -> BooleanContents;

    /// Asked about the target opcode or intrinsic that defines `reg`, as `sign_bits` is. It asks
    /// about operands with [`ValueTracking::known_bits_in`] and [`Query::operand`].
    #[doc(alias = "computeKnownBitsForTargetInstr")]
    fn known_bits(
        &self,
        _values: &ValueTracking<'_>,
        _inst: Inst,
        _reg: VReg,
        _query: &Query,
    ) -> Option<KnownBits> {
        None
    }

    #[doc(alias = "computeNumSignBitsForTargetInstr")]
    fn sign_bits(
        &self,
        _values: &ValueTracking<'_>,
        _inst: Inst,
        _reg: VReg,
        _query: &Query,
    ) -> u32 {
        1
    }

    /// The leading bits that are zero in the address of every stack object.
    fn frame_address_leading_zeros(&self, _subtarget: &Subtarget) -> u32 {
        0
    }

    /// Whether pointers into this address space are plain numbers.
    fn is_integral_address_space(&self, _address_space: u32) -> bool {
        true
    }

    // What instructions cost.

    /// Whether the truncation is free, because the narrow value is a sub-register of the wide one.
    #[doc(alias = "isTruncateFree")]
    fn truncate_is_free(&self, from: Type, to: Type) -> bool;

    /// Whether the zero extension is free, because computing the narrow value clears the high bits.
    #[doc(alias = "isZExtFree")]
    fn zext_is_free(&self, _from: Type, _to: Type) -> bool {
        false
    }

    #[doc(alias = "isSExtCheaperThanZExt")]
    fn sext_is_cheaper(&self, _func: &Function, _from: Type, _to: Type) -> bool {
        false
    }

    /// Whether selection will absorb the extension into its user.
    fn extend_will_fold(&self, _func: &Function, _extend: Inst) -> bool {
        false
    }

    /// Whether `(x op c1) << c2` should become `(x << c2) op (c1 << c2)`.
    #[doc(alias = "isDesirableToCommuteWithShift")]
    fn commutes_with_shift(&self, _func: &Function, _shift: Inst) -> bool {
        true
    }

    /// Whether `ext(x) << n` should become `zext(x << n)`.
    #[doc(alias = "isDesirableToPullExtFromShl")]
    fn narrows_shift_of_extend(&self) -> bool {
        true
    }

    #[doc(alias = "getPreferredShiftAmountTy")]
    fn shift_amount_type(&self, _func: &Function, shifted: Type) -> Type {
        shifted
    }

    /// Whether base plus `offset` is a legal addressing mode for an access of type `access`.
    #[doc(alias = "isLegalAddressingMode")]
    fn folds_offset(
        &self,
        _func: &Function,
        offset: i64,
        _access: Type,
        _address_space: u32,
    ) -> bool {
        offset.unsigned_abs() < 1 << 16
    }

    /// Whether base plus index register is a legal addressing mode for an access of type `access`.
    fn folds_index(&self, _access: Type) -> bool {
        true
    }

    /// Whether `offset` is legal for a pre- or post-indexed access.
    fn is_indexing_legal(&self, _offset: i64) -> bool {
        false
    }

    #[doc(alias = "allowsMisalignedMemoryAccesses")]
    fn misaligned(&self, _func: &Function, _access: &MemOperand) -> Misaligned {
        Misaligned::Unsupported
    }

    /// The type to expand memcpy, memmove and memset with, if the target prefers one.
    #[doc(alias = "getOptimalMemOpLLT")]
    fn optimal_mem_op_type(&self, _func: &Function, _operation: &MemOp) -> Option<Type> {
        None
    }

    /// The most stores that may replace a `G_MEMCPY`, `G_MEMMOVE` or `G_MEMSET`.
    #[doc(alias("getMaxStoresPerMemcpy", "getMaxStoresPerMemset"))]
    fn max_stores_per_mem_op(&self, func: &Function, _opcode: Opcode) -> usize {
        if func.header.ir.optimizes_for_size() { 4 } else { 8 }
    }

    /// Whether to extract from a `G_BUILD_VECTOR` by using its input, even if the vector has other
    /// uses.
    #[doc(alias = "aggressivelyPreferBuildVectorSources")]
    fn prefers_scalar_lanes(&self) -> bool {
        false
    }

    /// How many divisions by one value make it pay to multiply by its reciprocal.
    #[doc(alias = "combineRepeatedFPDivisors")]
    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        None
    }

    /// Whether `G_FMA` is faster than a multiplication and an addition.
    #[doc(alias = "isFMAFasterThanFMulAndFAdd")]
    fn is_fma_faster_than_fmul_and_fadd(&self, _func: &Function, _ty: Type) -> bool {
        false
    }

    /// Whether one instruction does `G_FMAD` in the function's floating-point mode.
    fn is_fmad_legal(&self, _func: &Function, _ty: Type) -> bool {
        false
    }

    /// Whether `G_FMA` or `G_FMAD` extends its inputs at no cost.
    fn is_fpext_foldable(&self, _func: &Function, _: Opcode, _from: Type, _to: Type) -> bool {
        false
    }

    /// Whether selects are cheaper than arithmetic on the results of comparisons of this type.
    fn prefers_selects(&self, _ty: Type) -> bool {
        false
    }
}

/// What follows from a target's answers.
impl dyn TargetLowering {
    /// What a compare with a result of type `ty` gives for true: 1 or -1.
    #[doc(alias = "getICmpTrueVal")]
    pub fn true_value(&self, ty: Type, is_float: bool) -> i64 {
        match self.boolean_contents(ty.is_vector(), is_float) {
            BooleanContents::ZeroOrAllOnes => -1,
            _ => 1,
        }
    }

    /// The extension that widens a one-bit boolean to the target's form.
    #[doc(alias = "getBoolExtOp")]
    pub fn boolean_extension(&self, is_vector: bool, is_float: bool) -> Opcode {
        match self.boolean_contents(is_vector, is_float) {
            BooleanContents::Undefined => op::G_ANYEXT,
            BooleanContents::ZeroOrOne => op::G_ZEXT,
            BooleanContents::ZeroOrAllOnes => op::G_SEXT,
        }
    }

    pub fn is_integral_pointer(&self, ty: Type) -> bool {
        self.is_integral_address_space(ty.address_space())
    }

    /// Whether the access is aligned for its type, or as fast as if it were.
    pub fn is_fast_access(&self, func: &Function, access: &MemOperand) -> bool {
        access.align() >= u64::from(access.ty.bytes().next_power_of_two())
            || self.misaligned(func, access) == Misaligned::Fast
    }
}
