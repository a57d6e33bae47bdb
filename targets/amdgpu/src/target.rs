//! What reading, printing and verifying need to know of AMDGPU.

use rllc_mir::Target;

use crate::AmdGpu;

impl Target for AmdGpu {
    fn name(&self) -> &'static str {
        "amdgpu"
    }
}
