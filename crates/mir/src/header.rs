//! The fields that describe a function and its blocks, beside their code.

use std::sync::Arc;

use bitflags::bitflags;
use rllc_facts::PhysReg;

use crate::ir::Signature;
use crate::releases::Dialect;
use crate::target_info::TargetInfo;
use crate::{Inst, Reg, ScalarKind, Symbol, VReg};

bitflags! {
    /// The function's boolean fields that are not [`crate::Properties`].
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct HeaderFlags: u16 {
        const EXPOSES_RETURNS_TWICE = 1 << 0;
        const HAS_WIN_CFI = 1 << 1;
        const HAS_FAKE_USES = 1 << 2;
        const CALLS_EH_RETURN = 1 << 3;
        const CALLS_UNWIND_INIT = 1 << 4;
        const HAS_EH_CONT_TARGET = 1 << 5;
        const HAS_EH_SCOPES = 1 << 6;
        const HAS_EH_FUNCLETS = 1 << 7;
        const IS_OUTLINED = 1 << 8;
        const DEBUG_INSTR_REF = 1 << 9;
    }
}

#[derive(Clone, Default)]
pub struct Header {
    /// The IR function's type and attributes, with those of the command line.
    pub ir: Arc<Signature>,
    pub alignment: u64,
    pub flags: HeaderFlags,
    /// Each physical register that is live on entry, and the virtual one that takes its value.
    pub live_ins: Vec<(PhysReg, Option<VReg>)>,
    /// Overrides the calling convention's list.
    pub callee_saved_registers: Option<Vec<PhysReg>>,
    /// The register allocator's hints, ordered by virtual register.
    pub preferred_registers: Vec<(VReg, Reg)>,
    /// The target's flags on virtual registers, ordered by register.
    pub register_flags: Vec<(VReg, &'static str)>,
    pub call_sites: Vec<CallSite>,
    pub called_globals: Vec<CalledGlobal>,
    pub debug_value_substitutions: Vec<DebugValueSubstitution>,
    /// Nodes that only this function has: each one's number, and its text after the `=`.
    pub machine_metadata: Vec<(u32, String)>,
    /// `machineFunctionInfo`
    pub target_info: TargetInfo,
    pub(crate) dialect: Dialect,
    /// By virtual register, if the function has typed scalars.
    pub(crate) scalar_kinds: Option<Vec<Option<ScalarKind>>>,
}

#[derive(Clone)]
pub struct CallSite {
    pub call: Inst,
    /// The number of an argument, and the register that passes it.
    pub argument_registers: Vec<(u16, PhysReg)>,
    pub callee_type_ids: Vec<u64>,
}

#[derive(Clone)]
pub struct CalledGlobal {
    pub call: Inst,
    pub callee: String,
    pub flags: u32,
}

/// The values of [`DebugValueSubstitution::KEYS`].
#[derive(Clone, Copy, Default)]
pub struct DebugValueSubstitution(pub [u32; 5]);

impl DebugValueSubstitution {
    pub const KEYS: [&'static str; 5] = ["srcinst", "srcop", "dstinst", "dstop", "subreg"];
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct BlockFlags: u8 {
        const ADDRESS_TAKEN = 1 << 0;
        const LANDING_PAD = 1 << 1;
        const INLINE_ASM_BR_TARGET = 1 << 2;
        const EH_FUNCLET_ENTRY = 1 << 3;
        const EH_SCOPE_ENTRY = 1 << 4;
    }
}

impl BlockFlags {
    /// Each flag's keyword, in printing order.
    pub const KEYWORDS: [(&'static str, BlockFlags); 5] = [
        ("machine-block-address-taken", Self::ADDRESS_TAKEN),
        ("landing-pad", Self::LANDING_PAD),
        ("inlineasm-br-indirect-target", Self::INLINE_ASM_BR_TARGET),
        ("ehfunclet-entry", Self::EH_FUNCLET_ENTRY),
        ("ehscope-entry", Self::EH_SCOPE_ENTRY),
    ];
}

/// IR blocks are named as they are spelled after `%ir-block.`.
#[derive(Clone, Default, PartialEq)]
pub struct BlockAttributes {
    pub ir_block: Option<Symbol>,
    /// The IR block whose `blockaddress` is this block's address.
    pub address_taken_ir_block: Option<Symbol>,
    pub flags: BlockFlags,
    pub alignment: Option<u64>,
    /// `Exception`, `Cold` or a number.
    pub section: Option<Symbol>,
    /// `bb_id`: the original block, and which clone of it this is.
    pub id: Option<(u32, u32)>,
    pub call_frame_size: u32,
}

/// A boolean field of the function: a property or a header flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Switch {
    Flag(HeaderFlags),
    Property(crate::Properties),
}

impl Switch {
    /// Each switch's key, in printing order.
    pub const KEYS: [(&'static str, Switch); 20] = {
        use Switch::{Flag, Property};

        use crate::Properties;
        [
            ("exposesReturnsTwice", Flag(HeaderFlags::EXPOSES_RETURNS_TWICE)),
            ("legalized", Property(Properties::LEGALIZED)),
            ("regBankSelected", Property(Properties::REG_BANK_SELECTED)),
            ("selected", Property(Properties::SELECTED)),
            ("failedISel", Property(Properties::FAILED_ISEL)),
            ("tracksRegLiveness", Property(Properties::TRACKS_LIVENESS)),
            ("hasWinCFI", Flag(HeaderFlags::HAS_WIN_CFI)),
            ("noPhis", Property(Properties::NO_PHIS)),
            ("isSSA", Property(Properties::IS_SSA)),
            ("noVRegs", Property(Properties::NO_VREGS)),
            ("hasFakeUses", Flag(HeaderFlags::HAS_FAKE_USES)),
            ("callsEHReturn", Flag(HeaderFlags::CALLS_EH_RETURN)),
            ("callsUnwindInit", Flag(HeaderFlags::CALLS_UNWIND_INIT)),
            ("hasEHContTarget", Flag(HeaderFlags::HAS_EH_CONT_TARGET)),
            ("hasEHScopes", Flag(HeaderFlags::HAS_EH_SCOPES)),
            ("hasEHFunclets", Flag(HeaderFlags::HAS_EH_FUNCLETS)),
            ("isOutlined", Flag(HeaderFlags::IS_OUTLINED)),
            ("debugInstrRef", Flag(HeaderFlags::DEBUG_INSTR_REF)),
            ("failsVerification", Property(Properties::FAILS_VERIFICATION)),
            ("tracksDebugUserValues", Property(Properties::TRACKS_DEBUG_USER_VALUES)),
        ]
    };

    /// Whether the reader works it out from the body when the file does not say.
    pub fn is_computed(key: &str) -> bool {
        matches!(key, "noPhis" | "isSSA" | "noVRegs" | "hasFakeUses")
    }

    pub fn get(self, function: &crate::Function) -> bool {
        match self {
            Self::Flag(flag) => function.header.flags.contains(flag),
            Self::Property(property) => function.properties.contains(property),
        }
    }

    pub fn set(self, function: &mut crate::Function, value: bool) {
        match self {
            Self::Flag(flag) => function.header.flags.set(flag, value),
            Self::Property(property) => function.properties.set(property, value),
        }
    }
}
