//! Typed indices into a function's arenas.

use cranelift_entity::entity_impl;
use rllc_facts::PhysReg;

use crate::digits;

/// An instruction. The id stays valid, and is never reused, after the instruction is erased.
#[doc(alias = "MachineInstr")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// A basic block, numbered in layout order as it was read.
#[doc(alias = "MachineBasicBlock")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "%bb.");

/// A virtual register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// A string interned in one function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

impl Symbol {
    /// Most names of IR values and blocks are small numbers. Those are their own symbols.
    #[inline]
    pub(crate) fn of_number(number: u32) -> Option<Symbol> {
        (number < digits::LIMIT).then_some(Symbol(number))
    }

    #[inline]
    pub(crate) fn as_number(self) -> Option<u32> {
        (self.0 < digits::LIMIT).then_some(self.0)
    }
}

/// A metadata node, as a function refers to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MetadataId {
    /// `!7`
    Numbered(u32),
    /// A node written in place, such as `!DIExpression()`.
    Inline(Symbol),
}

/// A virtual or physical register, in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Reg(u32);

impl Reg {
    const VIRTUAL: u32 = 1 << 31;

    /// `$noreg`
    pub const NONE: Reg = Reg(0);

    pub const fn physical(reg: PhysReg) -> Reg {
        Reg(reg.0 as u32)
    }

    /// Differs for each register.
    #[inline]
    pub fn to_raw(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn is_virtual(self) -> bool {
        self.0 & Self::VIRTUAL != 0
    }

    /// False for `$noreg`.
    #[inline]
    pub fn is_physical(self) -> bool {
        !self.is_virtual() && self != Self::NONE
    }

    #[inline]
    pub fn as_virtual(self) -> Option<VReg> {
        self.is_virtual().then_some(VReg(self.0 & !Self::VIRTUAL))
    }

    #[inline]
    pub fn as_physical(self) -> Option<PhysReg> {
        self.is_physical().then_some(PhysReg(self.0 as u16))
    }
}

impl From<VReg> for Reg {
    #[inline]
    fn from(reg: VReg) -> Reg {
        Reg(reg.0 | Reg::VIRTUAL)
    }
}

impl From<PhysReg> for Reg {
    #[inline]
    fn from(reg: PhysReg) -> Reg {
        Reg::physical(reg)
    }
}

impl std::fmt::Debug for Reg {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.as_virtual() {
            Some(reg) => reg.fmt(out),
            None => write!(out, "$physical{}", self.0),
        }
    }
}
