//! What the generic combines should know of AMDGPU's costs.

use rllc_amdgpu_facts::feature;
use rllc_mir::Type;
use rllc_passes::Context;
use rllc_passes::combine::CombineHooks;

use crate::AmdGpu;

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

    fn lane_index_type(&self, _cx: &Context<'_>) -> Type {
        Type::S32
    }

    /// A vector is only a run of registers.
    fn prefers_scalar_lanes(&self) -> bool {
        true
    }
}
