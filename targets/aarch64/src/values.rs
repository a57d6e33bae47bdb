//! What the analyses know of AArch64. As in llc, nothing is known of its own generic opcodes.

use rllc_passes::analysis::{BooleanContents, ValueHooks};

use crate::AArch64;

impl ValueHooks for AArch64 {
    fn boolean_contents(&self, is_vector: bool, _is_float: bool) -> BooleanContents {
        if is_vector { BooleanContents::ZeroOrAllOnes } else { BooleanContents::ZeroOrOne }
    }
}
