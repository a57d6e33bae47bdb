//! The keys of `machineFunctionInfo` in printing order, with their constant defaults.

use rllc_amdgpu_facts::{class, reg, wave64};
use rllc_mir::target_info::InfoKind::{
    self, Alignment, Block, Bool, Flow, FrameIndex, Number, Or, Register, Registers,
};
use rllc_mir::target_info::{InfoField, InfoValue, TargetInfo};
use rllc_mir::{PhysReg, RegClass};

fn is_in(class: RegClass, register: PhysReg) -> bool {
    wave64().class(class).contains(register)
}

const OFF: InfoKind = Or(&Bool, &InfoValue::Bool(false));
const ON: InfoKind = Or(&Bool, &InfoValue::Bool(true));
const ZERO: InfoKind = Or(&Number, &InfoValue::Number(0));
const ANY_REGISTER: InfoKind = Or(&Register { accepts: |_| true }, &InfoValue::Register(None));

/// A register of this class, or the placeholder that stands for it until selection.
macro_rules! stack_register {
    ($class:ident, $placeholder:ident) => {
        Or(
            &Register { accepts: |r| r == reg::$placeholder || is_in(class::$class, r) },
            &InfoValue::Register(Some(reg::$placeholder)),
        )
    };
}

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

pub const MODE: &[InfoField] = &[
    ("ieee", ON),
    ("dx10-clamp", ON),
    ("fp32-input-denormals", ON),
    ("fp32-output-denormals", ON),
    ("fp64-fp16-input-denormals", ON),
    ("fp64-fp16-output-denormals", ON),
];

pub const FIELDS: &[InfoField] = &[
    ("explicitKernArgSize", ZERO),
    ("maxKernArgAlign", Alignment),
    ("ldsSize", ZERO),
    ("gdsSize", ZERO),
    ("dynLDSAlign", Or(&Alignment, &InfoValue::Number(1))),
    ("isEntryFunction", OFF),
    ("isChainFunction", OFF),
    ("noSignedZerosFPMath", OFF),
    ("memoryBound", OFF),
    ("waveLimiter", OFF),
    ("hasSpilledSGPRs", OFF),
    ("hasSpilledVGPRs", OFF),
    ("numWaveDispatchSGPRs", ZERO),
    ("numWaveDispatchVGPRs", ZERO),
    ("scratchRSrcReg", stack_register!(SGPR_128, PRIVATE_RSRC_REG)),
    ("frameOffsetReg", stack_register!(SGPR_32, FP_REG)),
    ("stackPtrOffsetReg", stack_register!(SGPR_32, SP_REG)),
    ("bytesInStackArgArea", ZERO),
    ("returnsVoid", ON),
    ("argumentInfo", Block(ARGUMENTS)),
    ("psInputAddr", ZERO),
    ("psInputEnable", ZERO),
    ("maxMemoryClusterDWords", Or(&Number, &InfoValue::Number(8))),
    ("mode", Or(&Block(MODE), &InfoValue::Nested(TargetInfo::EMPTY))),
    ("highBitsOf32BitAddress", ZERO),
    ("occupancy", Number),
    ("spillPhysVGPRs", Registers),
    ("wwmReservedRegs", Registers),
    ("scavengeFI", FrameIndex),
    ("vgprForAGPRCopy", ANY_REGISTER),
    ("sgprForEXECCopy", ANY_REGISTER),
    ("longBranchReservedReg", ANY_REGISTER),
    ("hasInitWholeWave", OFF),
    ("dynamicVGPRBlockSize", ZERO),
    ("scratchReservedForDynamicVGPRs", ZERO),
    ("numKernargPreloadSGPRs", ZERO),
    ("isWholeWaveFunction", OFF),
];
