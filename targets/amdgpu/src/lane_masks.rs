//! The registers and scalar instructions that hold one bit for each lane of a wave.

use rllc_amdgpu_facts::{class, op, reg};
use rllc_mir::{Function, Opcode, PhysReg, RegClass};

use crate::subtarget::wave_size;

#[doc(alias = "LaneMaskConstants")]
pub struct Wave {
    pub lanes: u32,
    pub exec: PhysReg,
    /// The class of a lane mask.
    pub boolean: RegClass,
    /// The same without EXEC, for a mask that is computed from it or moved to it.
    pub mask: RegClass,
    pub mov: Opcode,
    pub mov_terminator: Opcode,
    pub and: Opcode,
    pub and_not: Opcode,
    pub and_save_exec: Opcode,
    pub or: Opcode,
    pub xor_terminator: Opcode,
}

const WAVE32: Wave = Wave {
    lanes: 32,
    exec: reg::EXEC_LO,
    boolean: class::SReg_32,
    mask: class::SReg_32_XM0_XEXEC,
    mov: op::S_MOV_B32,
    mov_terminator: op::S_MOV_B32_term,
    and: op::S_AND_B32,
    and_not: op::S_ANDN2_B32,
    and_save_exec: op::S_AND_SAVEEXEC_B32,
    or: op::S_OR_B32,
    xor_terminator: op::S_XOR_B32_term,
};

const WAVE64: Wave = Wave {
    lanes: 64,
    exec: reg::EXEC,
    boolean: class::SReg_64,
    mask: class::SReg_64_XEXEC,
    mov: op::S_MOV_B64,
    mov_terminator: op::S_MOV_B64_term,
    and: op::S_AND_B64,
    and_not: op::S_ANDN2_B64,
    and_save_exec: op::S_AND_SAVEEXEC_B64,
    or: op::S_OR_B64,
    xor_terminator: op::S_XOR_B64_term,
};

impl Wave {
    pub fn of(func: &Function) -> &'static Wave {
        if wave_size(&func.subtarget) == WAVE32.lanes { &WAVE32 } else { &WAVE64 }
    }
}
