//! What the analyses know of RISC-V. As in llc, nothing is known of its own generic opcodes.

use rllc_passes::analysis::{BooleanContents, ValueHooks};

use crate::RiscV;

impl ValueHooks for RiscV {
    fn boolean_contents(&self, _is_vector: bool, _is_float: bool) -> BooleanContents {
        BooleanContents::ZeroOrOne
    }
}
