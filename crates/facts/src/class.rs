//! Register classes and banks.
//!
//! A class is numbered before its subclasses, so the first class with some property is the
//! largest one.

use crate::register::find_part;
use crate::table::{ABSENT, ClassRow, ValueType, bit_row, has_bit, set_bits};
use crate::{Facts, PhysReg, RegBank, RegClass, SubReg};

/// The description of one register class.
#[derive(Clone, Copy)]
pub struct ClassInfo<'a> {
    facts: &'a Facts,
    class: RegClass,
    row: &'static ClassRow,
}

/// The description of one register bank.
#[derive(Clone, Copy)]
pub struct BankInfo<'a> {
    facts: &'a Facts,
    bank: RegBank,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Integer,
    Float,
    BrainFloat,
    /// Stands for any type.
    Untyped,
    /// A type of the target's own, such as a tuple of vectors.
    Opaque,
}

impl Facts {
    #[inline]
    pub fn class(&self, class: RegClass) -> ClassInfo<'_> {
        ClassInfo { facts: self, class, row: &self.classes[class.index()] }
    }

    /// Looks up MIR's spelling, which is in lower case.
    #[inline]
    pub fn find_class(&self, name: &str) -> Option<RegClass> {
        self.class_names.find(name).map(|index| RegClass(index as u16))
    }

    #[inline]
    pub fn class_name(&self, class: RegClass) -> &'static str {
        self.class_names.get(class.index())
    }

    pub fn all_classes(&self) -> impl Iterator<Item = RegClass> + use<> {
        (0..self.classes.len() as u16).map(RegClass)
    }

    #[inline]
    fn subclass_row(&self, class: RegClass) -> &'static [u64] {
        bit_row(self.subclass_bits, class.index(), self.classes.len())
    }

    /// Whether `class` is `parent` or one of its subclasses.
    #[inline]
    pub fn is_subclass(&self, class: RegClass, parent: RegClass) -> bool {
        has_bit(self.subclass_row(parent), class.index())
    }

    /// `class` and its subclasses, largest first.
    pub fn subclasses(&self, class: RegClass) -> impl Iterator<Item = RegClass> + use<> {
        set_bits(self.subclass_row(class).iter().copied()).map(|index| RegClass(index as u16))
    }

    /// The largest class inside both.
    #[inline]
    pub fn common_subclass(&self, a: RegClass, b: RegClass) -> Option<RegClass> {
        if a == b { Some(a) } else { self.first_common_subclass(a, b) }
    }

    fn first_common_subclass(&self, a: RegClass, b: RegClass) -> Option<RegClass> {
        let both = self.subclass_row(a).iter().zip(self.subclass_row(b)).map(|(a, b)| a & b);
        set_bits(both).next().map(|index| RegClass(index as u16))
    }

    /// The largest allocatable subclass.
    #[inline]
    pub fn allocatable_class(&self, class: RegClass) -> Option<RegClass> {
        if self.class(class).is_allocatable() {
            return Some(class);
        }
        self.subclasses(class).find(|&subclass| self.class(subclass).is_allocatable())
    }

    /// The largest subclass whose members all have the sub-register `index`.
    pub fn subclass_with_subreg(&self, class: RegClass, index: SubReg) -> Option<RegClass> {
        self.subclasses(class).find(|&subclass| self.class(subclass).has_subreg(index))
    }

    /// A class that holds the sub-register `index` of each member of `class`.
    pub fn subreg_class(&self, class: RegClass, index: SubReg) -> Option<RegClass> {
        if index == SubReg::NONE {
            return Some(class);
        }
        let parts = self.class(self.subclass_with_subreg(class, index)?).row.parts;
        find_part(parts.of(self.class_parts), index).filter(|&part| part != ABSENT).map(RegClass)
    }

    /// The largest subclass of `class` whose members all have their sub-register `index` in
    /// `parts`.
    pub fn matching_super_class(
        &self,
        class: RegClass,
        parts: RegClass,
        index: SubReg,
    ) -> Option<RegClass> {
        let parts = self.class(parts);
        let fits = |&member| self.sub_register(member, index).is_some_and(|p| parts.contains(p));
        self.subclasses(class).find(|&subclass| self.class(subclass).registers().iter().all(fits))
    }

    #[inline]
    pub fn bank(&self, bank: RegBank) -> BankInfo<'_> {
        BankInfo { facts: self, bank }
    }

    /// Looks up MIR's spelling, which is in lower case.
    #[inline]
    pub fn find_bank(&self, name: &str) -> Option<RegBank> {
        self.bank_names.find(name).map(|index| RegBank(index as u8))
    }

    #[inline]
    pub fn bank_name(&self, bank: RegBank) -> &'static str {
        self.bank_names.get(bank.index())
    }

    /// The bank of the class's registers. On AMDGPU the type matters too: an `s1` in a scalar
    /// class is in `vcc`, and this answers for other types.
    #[inline]
    pub fn bank_of_class(&self, class: RegClass) -> Option<RegBank> {
        self.class(class).row.bank.try_into().ok().map(RegBank)
    }
}

impl ClassInfo<'_> {
    /// The spelling in diagnostics: `GPR32`.
    pub fn title(self) -> &'static str {
        self.facts.class_titles.get(self.class.index())
    }

    /// In bits.
    #[inline]
    pub fn size(self) -> u32 {
        self.row.size
    }

    #[inline]
    pub fn is_allocatable(self) -> bool {
        self.row.allocatable != 0
    }

    /// LLVM's `TSFlags`.
    pub fn ts_flags(self) -> u8 {
        self.row.ts_flags
    }

    pub fn registers(self) -> &'static [PhysReg] {
        bytemuck::must_cast_slice(self.row.members.of(self.facts.class_members))
    }

    #[inline]
    pub fn contains(self, register: PhysReg) -> bool {
        let Facts { class_member_bits, registers, .. } = self.facts;
        has_bit(bit_row(class_member_bits, self.class.index(), registers.len()), register.index())
    }

    /// Whether every member has the sub-register `index`.
    pub fn has_subreg(self, index: SubReg) -> bool {
        index == SubReg::NONE
            || find_part(self.row.parts.of(self.facts.class_parts), index).is_some()
    }

    pub fn value_types(self) -> &'static [ValueType] {
        self.row.types.of(self.facts.value_types)
    }
}

impl BankInfo<'_> {
    /// The spelling in diagnostics: `GPR`.
    pub fn title(self) -> &'static str {
        self.facts.bank_titles.get(self.bank.index())
    }

    /// The size of the widest register, in bits.
    #[inline]
    pub fn max_size(self) -> u32 {
        self.facts.banks[self.bank.index()].max_size
    }

    #[inline]
    pub fn covers(self, class: RegClass) -> bool {
        let Facts { bank_bits, classes, .. } = self.facts;
        has_bit(bit_row(bank_bits, self.bank.index(), classes.len()), class.index())
    }
}

impl ValueType {
    pub fn kind(self) -> ValueKind {
        match self.kind {
            0 => ValueKind::Integer,
            1 => ValueKind::Float,
            2 => ValueKind::BrainFloat,
            3 => ValueKind::Untyped,
            _ => ValueKind::Opaque,
        }
    }

    pub fn is_scalable(self) -> bool {
        self.scalable != 0
    }
}
