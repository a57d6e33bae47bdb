//! What the target-independent passes know of AMDGPU's instructions.

use rllc_amdgpu_facts::feature;
use rllc_mir::{Function, Inst, MemOperand, Opcode, Subtarget, Type, VReg, op};
use rllc_passes::analysis::{self, KnownBits, ValueTracking};
use rllc_passes::legality::Query;
use rllc_passes::{BooleanContents, Misaligned, TargetLowering};

use crate::legality::tolerates_misalignment;
use crate::mode::flushes_denormals;
use crate::subtarget::{Generation, wave_size};
use crate::{AmdGpu, addressing, values};

impl TargetLowering for AmdGpu {
    fn boolean_contents(&self, _is_vector: bool, _is_float: bool) -> BooleanContents {
        BooleanContents::ZeroOrOne
    }

    fn known_bits(
        &self,
        values: &ValueTracking<'_>,
        inst: Inst,
        reg: VReg,
        query: &analysis::Query,
    ) -> Option<KnownBits> {
        values::known_bits(values, inst, reg, query)
    }

    fn sign_bits(
        &self,
        values: &ValueTracking<'_>,
        inst: Inst,
        reg: VReg,
        query: &analysis::Query,
    ) -> u32 {
        values::sign_bits(values, inst, reg, query)
    }

    /// The lanes of a wave share its scratch memory equally.
    fn frame_address_leading_zeros(&self, subtarget: &Subtarget) -> u32 {
        let wave_bits = if Generation::of(subtarget) >= Generation::Gfx12 { 26 } else { 23 };
        32 - wave_bits + wave_size(subtarget).ilog2()
    }

    fn is_integral_address_space(&self, address_space: u32) -> bool {
        !addressing::BUFFERS.contains(&address_space)
    }

    /// Wide values are tuples of 32-bit registers.
    fn truncate_is_free(&self, from: Type, to: Type) -> bool {
        to.bits() < from.bits() && to.bits().is_multiple_of(32)
    }

    fn zext_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && matches!((from.bits(), to.bits()), (16, 32 | 64) | (32, 64))
    }

    fn shift_amount_type(&self, func: &Function, shifted: Type) -> Type {
        let is_short = shifted.element_bits() <= 16 && func.subtarget.has(feature::_16_BIT_INSTS);
        shifted.with_element_bits(if is_short { 16 } else { 32 })
    }

    fn folds_offset(&self, func: &Function, offset: i64, access: Type, space: u32) -> bool {
        addressing::folds_offset(&func.subtarget, offset, access, space)
    }

    fn misaligned(&self, func: &Function, access: &MemOperand) -> Misaligned {
        let types = [access.ty, func.subtarget.pointer_type(access.address_space)];
        let query = Query::new(op::G_LOAD, &types).with_access(access);
        match access.address_space {
            _ if !tolerates_misalignment(&query, &func.subtarget) => Misaligned::Unsupported,
            addressing::LOCAL | addressing::REGION if access.ty.bits() <= 32 => Misaligned::Slow,
            _ => Misaligned::Fast,
        }
    }

    /// There are no libcalls to fall back on.
    fn max_stores_per_mem_op(&self, _func: &Function, _opcode: Opcode) -> usize {
        1 << 20
    }

    /// A vector is just a register tuple, so using a lane's scalar is always cheaper.
    fn prefers_scalar_lanes(&self) -> bool {
        true
    }

    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        Some(2)
    }

    fn is_fma_faster_than_fmul_and_fadd(&self, func: &Function, ty: Type) -> bool {
        let has = |feature| func.subtarget.has(feature);
        match ty.element_bits() {
            16 => has(feature::_16_BIT_INSTS) && !flushes_denormals(func, 16),
            32 if !has(feature::MAD_MAC_F32_INSTS) => has(feature::FAST_FMAF),
            // To beat a usable `v_mac`, it must run at full rate and have the short `v_fmac` form.
            32 if flushes_denormals(func, 32) => has(feature::FAST_FMAF) && has(feature::DL_INSTS),
            32 => has(feature::FAST_FMAF) || has(feature::DL_INSTS),
            width => width == 64,
        }
    }

    /// `v_mad` always flushes denormals.
    fn is_fmad_legal(&self, func: &Function, ty: Type) -> bool {
        let exists = match ty {
            Type::S16 => {
                matches!(Generation::of(&func.subtarget), Generation::Gfx8 | Generation::Gfx9)
            }
            Type::S32 => func.subtarget.has(feature::MAD_MAC_F32_INSTS),
            _ => false,
        };
        exists && flushes_denormals(func, ty.bits())
    }

    fn is_fpext_foldable(&self, func: &Function, opcode: Opcode, from: Type, to: Type) -> bool {
        let mixed =
            if opcode == op::G_FMA { feature::FMA_MIX_INSTS } else { feature::MAD_MIX_INSTS };
        (from.element_bits(), to.element_bits()) == (16, 32)
            && func.subtarget.has(mixed)
            && flushes_denormals(func, 32)
    }
}
