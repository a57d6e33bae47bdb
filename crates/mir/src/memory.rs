//! Memory operands: what an instruction loads or stores.

use bitflags::bitflags;

use crate::{MetadataId, Symbol, Type};

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct MemFlags: u16 {
        const LOAD = 1 << 0;
        const STORE = 1 << 1;
        const VOLATILE = 1 << 2;
        const NON_TEMPORAL = 1 << 3;
        const DEREFERENCEABLE = 1 << 4;
        const INVARIANT = 1 << 5;
        const TARGET_1 = 1 << 6;
        const TARGET_2 = 1 << 7;
        const TARGET_3 = 1 << 8;
        const TARGET_4 = 1 << 9;
    }
}

impl MemFlags {
    /// The flags that come before `load` or `store`, in printing order.
    pub(crate) const KEYWORDS: [(&'static str, MemFlags); 4] = [
        ("volatile", Self::VOLATILE),
        ("non-temporal", Self::NON_TEMPORAL),
        ("dereferenceable", Self::DEREFERENCEABLE),
        ("invariant", Self::INVARIANT),
    ];

    /// The word between the type and the source.
    pub(crate) fn preposition(self) -> &'static str {
        match (self.contains(Self::LOAD), self.contains(Self::STORE)) {
            (true, true) => "on",
            (true, false) => "from",
            _ => "into",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub enum AtomicOrdering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl AtomicOrdering {
    pub const KEYWORDS: [(&'static str, AtomicOrdering); 6] = [
        ("unordered", Self::Unordered),
        ("monotonic", Self::Monotonic),
        ("acquire", Self::Acquire),
        ("release", Self::Release),
        ("acq_rel", Self::AcquireRelease),
        ("seq_cst", Self::SequentiallyConsistent),
    ];
}

/// An IR value or a pseudo source value: what the address is known to point into.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum MemSource {
    #[default]
    Unknown,
    /// `%ir.name`, as it is printed after the dot.
    IrValue(Symbol),
    /// `@name`
    Global(Symbol),
    /// An IR constant between backquotes.
    IrConstant(Symbol),
    FrameIndex(i32),
    Stack,
    Got,
    JumpTable,
    ConstantPool,
    GlobalCallEntry(Symbol),
    ExternalCallEntry(Symbol),
    /// A source that only the target knows.
    Custom(Symbol),
}

#[doc(alias = "MachineMemOperand")]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct MemOperand {
    pub flags: MemFlags,
    /// [`Type::NONE`] for an unknown size.
    pub ty: Type,
    /// The kind that the file gave `ty`. A new access has that of its value.
    pub kind: Option<crate::ScalarKind>,
    pub source: MemSource,
    pub offset: i64,
    /// The alignment of the source in bytes, before `offset` is added.
    pub base_align: u64,
    pub address_space: u32,
    pub ordering: AtomicOrdering,
    pub failure_ordering: AtomicOrdering,
    /// `None` is the whole system.
    pub sync_scope: Option<Symbol>,
    pub tbaa: Option<MetadataId>,
    pub alias_scope: Option<MetadataId>,
    pub noalias: Option<MetadataId>,
    pub noalias_address_space: Option<MetadataId>,
    pub range: Option<MetadataId>,
}

/// The alignment that is left of `align` after moving by `offset` bytes.
fn align_at(align: u64, offset: i64) -> u64 {
    1 << (align | offset as u64).trailing_zeros().min(63)
}

impl MemOperand {
    pub fn new(flags: MemFlags, ty: Type, source: MemSource, base_align: u64) -> MemOperand {
        MemOperand { flags, ty, source, base_align, ..MemOperand::default() }
    }

    /// The alignment of the access itself.
    pub fn align(&self) -> u64 {
        align_at(self.base_align, self.offset)
    }

    pub fn is_atomic(&self) -> bool {
        self.ordering != AtomicOrdering::NotAtomic
    }

    pub fn is_volatile(&self) -> bool {
        self.flags.contains(MemFlags::VOLATILE)
    }

    /// Neither atomic nor volatile.
    pub fn is_simple(&self) -> bool {
        !self.is_atomic() && !self.is_volatile()
    }

    /// Neither volatile nor more than `unordered`, so it may move past accesses to other memory.
    pub fn is_unordered(&self) -> bool {
        self.ordering <= AtomicOrdering::Unordered && !self.is_volatile()
    }

    /// An access of type `ty`, `offset` bytes further on. The value range no longer holds.
    pub fn part(&self, offset: i64, ty: Type) -> MemOperand {
        let base_align = match self.source {
            MemSource::Unknown => align_at(self.base_align, offset),
            _ => self.base_align,
        };
        let offset = self.offset.wrapping_add(offset);
        MemOperand { ty, offset, base_align, range: None, ..*self }
    }
}
