//! What reading, printing and verifying need to know of AArch64.

use rllc_mir::Target;

use crate::AArch64;

impl Target for AArch64 {
    fn name(&self) -> &'static str {
        "aarch64"
    }
}
