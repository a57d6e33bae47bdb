//! Indices into a target's tables.

use bytemuck::{Pod, Zeroable};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($raw:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub $raw);

        impl $name {
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An instruction's opcode. The target-independent ones come first.
    Opcode(u16);
    /// A physical register; 0 is `$noreg`.
    PhysReg(u16);
    /// A register class. A class comes before its subclasses.
    RegClass(u16);
    RegBank(u8);
    /// A sub-register index; 0 stands for the whole register.
    SubReg(u16);
    /// A named set of registers that a call preserves.
    RegMask(u16);
    /// An intrinsic. The target-independent ones come first.
    Intrinsic(u32);
    Feature(u16);
}

impl Opcode {
    /// Whether this is a target-independent generic opcode, `G_ADD` to `G_UBFX`. The `G_ASSERT_*`
    /// hints and a target's own `G_*` opcodes are not; all have [`crate::Property::PreIsel`].
    #[inline]
    pub const fn is_generic(self) -> bool {
        crate::op::G_ADD.0 <= self.0 && self.0 <= crate::op::G_UBFX.0
    }

    /// Whether this is one of the `G_ASSERT_*` hints.
    #[inline]
    pub const fn is_hint(self) -> bool {
        crate::op::G_ASSERT_SEXT.0 <= self.0 && self.0 <= crate::op::G_ASSERT_ALIGN.0
    }

    #[inline]
    pub const fn is_target_specific(self) -> bool {
        self.0 > crate::op::G_UBFX.0
    }
}

impl PhysReg {
    pub const NONE: Self = Self(0);
}

impl SubReg {
    pub const NONE: Self = Self(0);
}
