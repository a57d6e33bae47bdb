//! What the generic combines should know of AMDGPU's costs.

use rllc_amdgpu_facts::feature;
use rllc_mir::{MemOperand, Opcode, Type, op};
use rllc_passes::Context;
use rllc_passes::combine::{CombineHooks, Misaligned};
use rllc_passes::legality::Query;

use crate::legality::tolerates_misalignment;
use crate::mode::flushes_denormals;
use crate::subtarget::Generation;
use crate::{AmdGpu, addressing};

impl CombineHooks for AmdGpu {
    /// Wide values are tuples of 32-bit registers.
    fn truncate_is_free(&self, from: Type, to: Type) -> bool {
        to.bits() < from.bits() && to.bits().is_multiple_of(32)
    }

    fn zext_is_free(&self, from: Type, to: Type) -> bool {
        !from.is_vector() && matches!((from.bits(), to.bits()), (16, 32 | 64) | (32, 64))
    }

    fn shift_amount_type(&self, cx: &Context<'_>, shifted: Type) -> Type {
        let is_short = shifted.element_bits() <= 16 && cx.subtarget.has(feature::_16_BIT_INSTS);
        shifted.with_element_bits(if is_short { 16 } else { 32 })
    }

    fn folds_offset(&self, cx: &Context<'_>, offset: i64, access: Type, space: u32) -> bool {
        addressing::folds_offset(&cx.subtarget, offset, access, space)
    }

    fn misaligned(&self, cx: &Context<'_>, access: &MemOperand) -> Misaligned {
        let types = [access.ty, cx.pointer_type(access.address_space)];
        let query = Query::new(op::G_LOAD, &types).with_access(access);
        match access.address_space {
            _ if !tolerates_misalignment(&query, &cx.subtarget) => Misaligned::Unsupported,
            addressing::LOCAL | addressing::REGION if access.ty.bits() <= 32 => Misaligned::Slow,
            _ => Misaligned::Fast,
        }
    }

    fn lane_index_type(&self, _cx: &Context<'_>) -> Type {
        Type::S32
    }

    /// A vector is only a run of registers.
    fn prefers_scalar_lanes(&self) -> bool {
        true
    }

    fn divisions_worth_a_reciprocal(&self) -> Option<usize> {
        Some(2)
    }

    fn has_fast_fused_multiply_add(&self, cx: &Context<'_>, ty: Type) -> bool {
        let has = |feature| cx.subtarget.has(feature);
        match ty.element_bits() {
            16 => has(feature::_16_BIT_INSTS) && !flushes_denormals(cx, 16),
            32 if !has(feature::MAD_MAC_F32_INSTS) => has(feature::FAST_FMAF),
            // To beat a usable `v_mac`, it must run at full rate and have the short `v_fmac` form.
            32 if flushes_denormals(cx, 32) => has(feature::FAST_FMAF) && has(feature::DL_INSTS),
            32 => has(feature::FAST_FMAF) || has(feature::DL_INSTS),
            width => width == 64,
        }
    }

    /// `v_mad` always flushes denormals.
    fn has_unfused_multiply_add(&self, cx: &Context<'_>, ty: Type) -> bool {
        let exists = match ty {
            Type::S16 => {
                matches!(Generation::of(&cx.subtarget), Generation::Gfx8 | Generation::Gfx9)
            }
            Type::S32 => cx.subtarget.has(feature::MAD_MAC_F32_INSTS),
            _ => false,
        };
        exists && flushes_denormals(cx, ty.bits())
    }

    fn multiply_add_extends(&self, cx: &Context<'_>, opcode: Opcode, from: Type, to: Type) -> bool {
        let mixed =
            if opcode == op::G_FMA { feature::FMA_MIX_INSTS } else { feature::MAD_MIX_INSTS };
        (from.element_bits(), to.element_bits()) == (16, 32)
            && cx.subtarget.has(mixed)
            && flushes_denormals(cx, 32)
    }
}
