//! What the analyses know of AMDGPU.

use rllc_passes::analysis::{BooleanContents, ValueHooks};

use crate::AmdGpu;

impl ValueHooks for AmdGpu {
    fn boolean_contents(&self, _is_vector: bool, _is_float: bool) -> BooleanContents {
        BooleanContents::ZeroOrOne
    }

    /// Spaces 7 to 9 hold buffer descriptors.
    fn is_integral_address_space(&self, address_space: u32) -> bool {
        !matches!(address_space, 7..=9)
    }
}
