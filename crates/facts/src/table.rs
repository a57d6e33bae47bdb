//! The layout of the tables, shared by the code that writes them and the code that reads them.
//! Rows hold offsets rather than pointers, so the loader has next to nothing to relocate.

use bytemuck::{Pod, Zeroable};

/// Marks an absent class, bank or tie, and a free hash slot.
pub const ABSENT: u16 = u16::MAX;

macro_rules! rows {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(C)]
        $item
    )*};
}

rows! {
    /// A range of rows in another table.
    pub struct Span {
        pub start: u32,
        pub len: u32,
    }

    /// All that describes an opcode but its name.
    pub struct ShapeRow {
        pub properties: u64,
        pub ts_flags: u64,
        pub operands: Span,
        pub implicit_defs: Span,
        pub implicit_uses: Span,
        /// By type index, the position of the first operand that has it, or `u8::MAX`.
        pub typed_operands: [u8; 4],
        pub num_defs: u8,
        pub has_operand_constraints: u8,
        pub size: u16,
    }

    /// What an opcode expects of one explicit operand.
    pub struct OperandInfo {
        pub(crate) class: u16,
        pub(crate) tied_to: u16,
        pub(crate) name: u16,
        /// LLVM's `MCOI::OperandType`.
        pub(crate) kind: u8,
        pub(crate) traits: u8,
    }

    pub struct RegisterRow {
        pub parts: Span,
        pub units: Span,
        /// Negative if there is none.
        pub dwarf: i32,
        pub encoding: u16,
        pub minimal_class: u16,
        pub traits: u32,
    }

    /// What a sub-register index selects. For a register, the value is added (wrapping) to its
    /// number to give the sub-register's; for a class, it is the sub-registers' class. Sorted by
    /// index.
    pub struct Part {
        pub index: u16,
        pub value: u16,
    }

    pub struct SubRegRow {
        pub lanes: u64,
        pub offset: u32,
        pub size: u32,
    }

    pub struct ClassRow {
        pub members: Span,
        pub parts: Span,
        pub types: Span,
        pub size: u32,
        pub spill_size: u32,
        pub bank: u16,
        pub allocatable: u8,
        pub ts_flags: u8,
    }

    /// A machine value type that a register class can hold.
    pub struct ValueType {
        pub element_bits: u16,
        /// 0 for a scalar.
        pub lanes: u16,
        pub(crate) kind: u8,
        pub(crate) scalable: u8,
    }

    pub struct BankRow {
        pub max_size: u32,
    }

    pub struct IntrinsicRow {
        pub traits: u32,
        pub immediate_arguments: u32,
    }

    pub struct CpuRow {
        pub features: FeatureBits,
        pub tuning: FeatureBits,
    }

    pub struct Scalars {
        pub direct_flag_bits: u32,
        pub num_units: u32,
    }
}

pub type FeatureBits = [u64; 6];

/// The words in a `.facts` file for the bits of each table's `traits`, from bit 0 up.
pub const OPERAND_TRAITS: [&str; 2] = ["&", "?"];
pub const EARLY_CLOBBER: u8 = 1;
pub const REGISTER_TRAITS: [&str; 3] = ["constant", "reserved", "owns_dwarf"];
pub const INTRINSIC_TRAITS: [&str; 9] = [
    "reads",
    "writes",
    "convergent",
    "speculatable",
    "willreturn",
    "nounwind",
    "overloaded",
    "divergent",
    "uniform",
];
/// The prefixes of value types, in the order of their `kind`; other types follow these.
pub const VALUE_KINDS: [&str; 4] = ["i", "f", "bf", "Untyped"];

impl Span {
    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start as usize..][..self.len as usize]
    }
}

/// Row `row` of a bit matrix with `columns` columns.
#[inline]
pub fn bit_row(matrix: &[u64], row: usize, columns: usize) -> &[u64] {
    let width = columns.div_ceil(64);
    &matrix[row * width..][..width]
}

#[inline]
pub fn has_bit(bits: &[u64], index: usize) -> bool {
    bits[index / 64] >> (index % 64) & 1 != 0
}

/// The positions of the set bits, in ascending order.
pub fn set_bits(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.into_iter().enumerate().flat_map(|(position, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(position * 64 + bit)
        })
    })
}

/// A list of names with an open-addressed hash table over it.
#[derive(Clone, Copy)]
pub struct Names {
    pub text: &'static str,
    /// Name `i` is `text[bounds[i]..bounds[i + 1]]`.
    pub bounds: &'static [u32],
    /// A power of two in length, and never full.
    pub slots: &'static [u16],
}

impl Names {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &'static str {
        &self.text[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }

    #[inline]
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let (text, bounds) = (self.text.as_bytes(), self.bounds);
        let spelling = |index: usize| &text[bounds[index] as usize..bounds[index + 1] as usize];
        probes(name, self.slots.len())
            .map(|slot| self.slots[slot])
            .take_while(|&index| index != ABSENT)
            .map(usize::from)
            .find(|&index| spelling(index) == name.as_bytes())
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'static str> {
        (0..self.len()).map(move |index| self.get(index))
    }
}

/// The slots to try for a name. The same on every host, since tables are built ahead of time.
#[inline]
pub fn probes(name: &str, num_slots: usize) -> impl Iterator<Item = usize> {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = name.as_bytes().as_chunks::<8>();
    let tail = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let hash = words.iter().fold(mix(0, tail), |hash, &word| mix(hash, u64::from_le_bytes(word)));
    ((hash >> 44) as usize..).map(move |slot| slot & (num_slots - 1))
}
