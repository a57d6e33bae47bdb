//! Operands: small `Copy` values. What does not fit is interned in the function.

use rllc_facts::{Intrinsic, PhysReg, SubReg};

use crate::{Block, MetadataId, Predicate, Reg, RegFlags, Symbol, VReg};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct RegOperand {
    pub reg: Reg,
    pub subreg: SubReg,
    pub flags: RegFlags,
    /// The index of the operand that must get the same register; set on both.
    pub tied_to: Option<u16>,
}

impl RegOperand {
    #[inline]
    pub fn new(reg: impl Into<Reg>, flags: RegFlags) -> RegOperand {
        RegOperand { reg: reg.into(), subreg: SubReg(0), flags, tied_to: None }
    }

    /// The virtual register, if the operand has exactly these flags, no sub-register and no tie.
    #[inline(always)]
    pub(crate) fn as_bare_vreg(self, flags: RegFlags) -> Option<VReg> {
        let is_bare = self.flags == flags && self.subreg == SubReg::NONE && self.tied_to.is_none();
        if is_bare { self.reg.as_virtual() } else { None }
    }

    #[inline]
    pub fn is_def(self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    #[inline]
    pub fn is_implicit(self) -> bool {
        self.flags.contains(RegFlags::IMPLICIT)
    }
}

/// `flags` are target flags. Interned parts are equal exactly when their ids are, so `==`
/// compares operands of one function by meaning.
#[doc(alias = "MachineOperand")]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    Reg(RegOperand),
    /// A bare number, or a `%subreg.` index.
    Imm(i64),
    /// A number with target flags.
    FlaggedImm {
        value: i64,
        flags: u16,
    },
    /// `i32 7`, of at most 64 bits; `value` is sign-extended. See [`crate::Function::int`].
    Int {
        width: u32,
        value: i64,
    },
    WideInt(u32),
    /// See [`crate::Function::float`].
    Float(u32),
    Block(Block),
    FlaggedBlock {
        block: Block,
        flags: u16,
    },
    /// Fixed objects have negative indices.
    FrameIndex(i32),
    ConstantPool {
        index: u32,
        offset: i64,
        flags: u16,
    },
    TargetIndex {
        index: u32,
        offset: i64,
        flags: u16,
    },
    JumpTable {
        index: u32,
        flags: u16,
    },
    /// `&memcpy`
    ExternalSymbol {
        name: Symbol,
        offset: i64,
        flags: u16,
    },
    /// `@name`
    Global {
        name: Symbol,
        offset: i64,
        flags: u16,
    },
    /// `target` is the text between the parentheses of `blockaddress(...)`.
    BlockAddress {
        target: Symbol,
        offset: i64,
        flags: u16,
    },
    McSymbol {
        name: Symbol,
        flags: u16,
    },
    /// One of the target's named register masks.
    RegMask(u32),
    /// The preserved registers, as a list. See [`crate::Function::list`].
    CustomRegMask(u32),
    /// A list of registers.
    LiveOut(u32),
    Metadata(MetadataId),
    /// An index into the frame's CFI directives.
    Cfi(u32),
    Intrinsic(Intrinsic),
    Predicate(Predicate),
    /// A list of lanes, with -1 for an undefined one.
    ShuffleMask(u32),
    DebugInstrRef {
        instruction: u32,
        operand: u32,
    },
    LaneMask(u64),
}

impl Operand {
    #[inline]
    pub fn def(reg: impl Into<Reg>) -> Operand {
        Operand::Reg(RegOperand::new(reg, RegFlags::DEF))
    }

    /// A use. Registers also convert to this with `into()`.
    #[inline]
    pub fn read(reg: impl Into<Reg>) -> Operand {
        Operand::Reg(RegOperand::new(reg, RegFlags::empty()))
    }

    /// A use of part of a register.
    pub fn read_part(reg: impl Into<Reg>, subreg: SubReg) -> Operand {
        Operand::Reg(RegOperand { subreg, ..RegOperand::new(reg, RegFlags::empty()) })
    }

    pub fn implicit_def(reg: impl Into<Reg>) -> Operand {
        Operand::Reg(RegOperand::new(reg, RegFlags::DEF | RegFlags::IMPLICIT))
    }

    pub fn implicit_use(reg: impl Into<Reg>) -> Operand {
        Operand::Reg(RegOperand::new(reg, RegFlags::IMPLICIT))
    }

    #[inline]
    pub fn as_reg_operand(self) -> Option<RegOperand> {
        match self {
            Operand::Reg(operand) => Some(operand),
            _ => None,
        }
    }

    #[inline]
    pub fn as_reg(self) -> Option<Reg> {
        self.as_reg_operand().map(|operand| operand.reg)
    }

    #[inline]
    pub fn as_vreg(self) -> Option<VReg> {
        self.as_reg()?.as_virtual()
    }

    #[inline]
    pub fn as_imm(self) -> Option<i64> {
        match self {
            Operand::Imm(value) | Operand::FlaggedImm { value, .. } => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        match self {
            Operand::Block(block) | Operand::FlaggedBlock { block, .. } => Some(block),
            _ => None,
        }
    }

    pub fn as_predicate(self) -> Option<Predicate> {
        match self {
            Operand::Predicate(predicate) => Some(predicate),
            _ => None,
        }
    }

    #[inline]
    pub fn is_def(self) -> bool {
        self.as_reg_operand().is_some_and(RegOperand::is_def)
    }

    #[inline]
    pub fn is_use(self) -> bool {
        self.as_reg_operand().is_some_and(|operand| !operand.is_def())
    }

    #[inline]
    pub fn is_implicit(self) -> bool {
        self.as_reg_operand().is_some_and(RegOperand::is_implicit)
    }

    pub fn target_flags(mut self) -> u16 {
        self.target_flags_mut().map_or(0, |flags| *flags)
    }

    /// Unchanged, if this kind of operand has no target flags.
    pub fn with_target_flags(mut self, flags: u16) -> Operand {
        match self {
            Operand::Imm(value) if flags != 0 => Operand::FlaggedImm { value, flags },
            Operand::Block(block) if flags != 0 => Operand::FlaggedBlock { block, flags },
            _ => {
                if let Some(slot) = self.target_flags_mut() {
                    *slot = flags;
                }
                self
            }
        }
    }

    fn target_flags_mut(&mut self) -> Option<&mut u16> {
        match self {
            Operand::FlaggedImm { flags, .. }
            | Operand::FlaggedBlock { flags, .. }
            | Operand::ConstantPool { flags, .. }
            | Operand::TargetIndex { flags, .. }
            | Operand::JumpTable { flags, .. }
            | Operand::ExternalSymbol { flags, .. }
            | Operand::Global { flags, .. }
            | Operand::BlockAddress { flags, .. }
            | Operand::McSymbol { flags, .. } => Some(flags),
            _ => None,
        }
    }
}

macro_rules! operand_from {
    ($($source:ty => $convert:expr),*) => {$(
        impl From<$source> for Operand {
            #[inline]
            fn from(value: $source) -> Operand {
                $convert(value)
            }
        }
    )*};
}

operand_from!(
    VReg => Operand::read, Reg => Operand::read, PhysReg => Operand::read,
    RegOperand => Operand::Reg, i64 => Operand::Imm, Block => Operand::Block,
    Predicate => Operand::Predicate, Intrinsic => Operand::Intrinsic,
    SubReg => |index: SubReg| Operand::Imm(index.0.into())
);

#[cfg(test)]
mod tests {
    #[test]
    fn an_operand_is_two_words() {
        assert_eq!(size_of::<super::Operand>(), 16);
    }
}
