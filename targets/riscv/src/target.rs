//! What reading, printing and verifying need to know of RISC-V.

use rllc_mir::Target;

use crate::RiscV;

impl Target for RiscV {
    fn name(&self) -> &'static str {
        "riscv"
    }
}
