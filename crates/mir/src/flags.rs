//! The flags of instructions, register operands and functions.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct InstFlags: u32 {
        const FRAME_SETUP = 1 << 0;
        const FRAME_DESTROY = 1 << 1;
        const BUNDLED_WITH_PREVIOUS = 1 << 2;
        const BUNDLED_WITH_NEXT = 1 << 3;
        const NNAN = 1 << 4;
        const NINF = 1 << 5;
        const NSZ = 1 << 6;
        const ARCP = 1 << 7;
        const CONTRACT = 1 << 8;
        const AFN = 1 << 9;
        const REASSOC = 1 << 10;
        const NUW = 1 << 11;
        const NSW = 1 << 12;
        const EXACT = 1 << 13;
        const NOFPEXCEPT = 1 << 14;
        const NOMERGE = 1 << 15;
        const UNPREDICTABLE = 1 << 16;
        const NOCONVERGENT = 1 << 17;
        const NNEG = 1 << 18;
        const DISJOINT = 1 << 19;
        const NUSW = 1 << 20;
        const SAMESIGN = 1 << 21;
        const INBOUNDS = 1 << 22;
        const LR_SPLIT = 1 << 23;

        /// The flags whose violation makes the result poison.
        const POISON = Self::NUW.bits() | Self::NSW.bits() | Self::EXACT.bits()
            | Self::NNEG.bits() | Self::DISJOINT.bits() | Self::NUSW.bits()
            | Self::SAMESIGN.bits() | Self::INBOUNDS.bits() | Self::NNAN.bits()
            | Self::NINF.bits();
    }
}

impl InstFlags {
    /// Each flag's keyword, in printing order.
    pub const KEYWORDS: [(&'static str, InstFlags); 22] = [
        ("frame-setup", Self::FRAME_SETUP),
        ("frame-destroy", Self::FRAME_DESTROY),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("reassoc", Self::REASSOC),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("nofpexcept", Self::NOFPEXCEPT),
        ("nomerge", Self::NOMERGE),
        ("unpredictable", Self::UNPREDICTABLE),
        ("noconvergent", Self::NOCONVERGENT),
        ("nneg", Self::NNEG),
        ("disjoint", Self::DISJOINT),
        ("nusw", Self::NUSW),
        ("samesign", Self::SAMESIGN),
        ("inbounds", Self::INBOUNDS),
        ("lr-split", Self::LR_SPLIT),
    ];

    pub fn from_keyword(word: &str) -> Option<InstFlags> {
        Self::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|&(_, flag)| flag)
    }
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct RegFlags: u16 {
        const DEF = 1 << 0;
        const IMPLICIT = 1 << 1;
        const DEAD = 1 << 2;
        const KILL = 1 << 3;
        const UNDEF = 1 << 4;
        const INTERNAL = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        /// A use by a debug instruction. The editing API sets it.
        const DEBUG = 1 << 7;
        const RENAMABLE = 1 << 8;
    }
}

bitflags! {
    /// LLVM's `MachineFunctionProperties`.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Properties: u16 {
        const IS_SSA = 1 << 0;
        const NO_PHIS = 1 << 1;
        const TRACKS_LIVENESS = 1 << 2;
        const NO_VREGS = 1 << 3;
        const FAILED_ISEL = 1 << 4;
        const LEGALIZED = 1 << 5;
        const REG_BANK_SELECTED = 1 << 6;
        const SELECTED = 1 << 7;
        const TIED_OPERANDS_REWRITTEN = 1 << 8;
        const FAILS_VERIFICATION = 1 << 9;
        const FAILED_REG_ALLOC = 1 << 10;
        const TRACKS_DEBUG_USER_VALUES = 1 << 11;
    }
}
