//! The keys of AMDGPU's `machineFunctionInfo`. Those that a file leaves out are not printed.

use rllc_amdgpu_facts::{class, reg, wave64};
use rllc_mir::target_info::InfoField;
use rllc_mir::target_info::InfoKind::{
    self, Alignment, Block, Bool, Flow, FrameIndex, Number, Register, Registers,
};
use rllc_mir::{PhysReg, RegClass};

fn is_in(class: RegClass, register: PhysReg) -> bool {
    wave64().class(class).contains(register)
}

const ANY_REGISTER: InfoKind = Register { accepts: |_| true };

/// An argument is in a register of this class or at a stack offset, perhaps packed with others.
macro_rules! argument {
    ($class:ident) => {
        Flow(&[
            ("reg", Register { accepts: |register| is_in(class::$class, register) }),
            ("offset", Number),
            ("mask", Number),
        ])
    };
}

const ARGUMENTS: &[InfoField] = &[
    ("privateSegmentBuffer", argument!(SGPR_128)),
    ("dispatchPtr", argument!(SReg_64)),
    ("queuePtr", argument!(SReg_64)),
    ("kernargSegmentPtr", argument!(SReg_64)),
    ("dispatchID", argument!(SReg_64)),
    ("flatScratchInit", argument!(SReg_64)),
    ("privateSegmentSize", argument!(SGPR_32)),
    ("firstKernArgPreloadReg", argument!(SGPR_32)),
    ("workGroupIDX", argument!(SGPR_32)),
    ("workGroupIDY", argument!(SGPR_32)),
    ("workGroupIDZ", argument!(SGPR_32)),
    ("workGroupInfo", argument!(SGPR_32)),
    ("LDSKernelId", argument!(SGPR_32)),
    ("privateSegmentWaveByteOffset", argument!(SGPR_32)),
    ("implicitArgPtr", argument!(SReg_64)),
    ("implicitBufferPtr", argument!(SReg_64)),
    ("workItemIDX", argument!(VGPR_32)),
    ("workItemIDY", argument!(VGPR_32)),
    ("workItemIDZ", argument!(VGPR_32)),
];

const MODE: &[InfoField] = &[
    ("ieee", Bool),
    ("dx10-clamp", Bool),
    ("fp32-input-denormals", Bool),
    ("fp32-output-denormals", Bool),
    ("fp64-fp16-input-denormals", Bool),
    ("fp64-fp16-output-denormals", Bool),
];

pub const FIELDS: &[InfoField] = &[
    ("explicitKernArgSize", Number),
    ("maxKernArgAlign", Alignment),
    ("ldsSize", Number),
    ("gdsSize", Number),
    ("dynLDSAlign", Alignment),
    ("isEntryFunction", Bool),
    ("isChainFunction", Bool),
    ("noSignedZerosFPMath", Bool),
    ("memoryBound", Bool),
    ("waveLimiter", Bool),
    ("hasSpilledSGPRs", Bool),
    ("hasSpilledVGPRs", Bool),
    ("numWaveDispatchSGPRs", Number),
    ("numWaveDispatchVGPRs", Number),
    (
        "scratchRSrcReg",
        Register { accepts: |r| r == reg::PRIVATE_RSRC_REG || is_in(class::SGPR_128, r) },
    ),
    ("frameOffsetReg", Register { accepts: |r| r == reg::FP_REG || is_in(class::SGPR_32, r) }),
    ("stackPtrOffsetReg", Register { accepts: |r| r == reg::SP_REG || is_in(class::SGPR_32, r) }),
    ("bytesInStackArgArea", Number),
    ("returnsVoid", Bool),
    ("argumentInfo", Block(ARGUMENTS)),
    ("psInputAddr", Number),
    ("psInputEnable", Number),
    ("maxMemoryClusterDWords", Number),
    ("mode", Block(MODE)),
    ("highBitsOf32BitAddress", Number),
    ("occupancy", Number),
    ("spillPhysVGPRs", Registers),
    ("wwmReservedRegs", Registers),
    ("scavengeFI", FrameIndex),
    ("vgprForAGPRCopy", ANY_REGISTER),
    ("sgprForEXECCopy", ANY_REGISTER),
    ("longBranchReservedReg", ANY_REGISTER),
    ("hasInitWholeWave", Bool),
    ("dynamicVGPRBlockSize", Number),
    ("scratchReservedForDynamicVGPRs", Number),
    ("numKernargPreloadSGPRs", Number),
    ("isWholeWaveFunction", Bool),
];
