//! Physical registers, sub-register indices and register masks.

use crate::table::{ABSENT, Part, RegisterRow, bit_row, has_bit};
use crate::{Facts, PhysReg, RegClass, RegMask, SubReg};

/// Looks up `index` in a slice of parts that is sorted by index.
pub(crate) fn find_part(parts: &[Part], index: SubReg) -> Option<u16> {
    parts.binary_search_by_key(&index.0, |part| part.index).ok().map(|at| parts[at].value)
}

impl Facts {
    #[inline]
    fn register_row(&self, register: PhysReg) -> &'static RegisterRow {
        &self.registers[register.index()]
    }

    /// Looks up MIR's spelling, without the `$`. `noreg` is register 0.
    #[inline]
    pub fn find_register(&self, name: &str) -> Option<PhysReg> {
        self.register_names.find(name).map(|index| PhysReg(index as u16))
    }

    #[inline]
    pub fn register_name(&self, register: PhysReg) -> &'static str {
        self.register_names.get(register.index())
    }

    /// Counts `$noreg` too.
    #[inline]
    pub fn num_registers(&self) -> usize {
        self.registers.len()
    }

    /// Every register but `$noreg`.
    pub fn all_registers(&self) -> impl Iterator<Item = PhysReg> + use<> {
        (1..self.num_registers() as u16).map(PhysReg)
    }

    /// Whether the register always reads the same, like a zero register.
    #[inline]
    pub fn is_constant_register(&self, register: PhysReg) -> bool {
        self.register_row(register).traits & 1 != 0
    }

    /// Whether the register is reserved in an empty function without attributes.
    #[inline]
    pub fn is_reserved_by_default(&self, register: PhysReg) -> bool {
        self.register_row(register).traits & 2 != 0
    }

    pub fn dwarf_number(&self, register: PhysReg) -> Option<u32> {
        self.register_row(register).dwarf.try_into().ok()
    }

    /// The register that MIR prints for a DWARF number, which several registers may share.
    pub fn dwarf_register(&self, number: u32) -> Option<PhysReg> {
        let owners: &[PhysReg] = bytemuck::must_cast_slice(self.dwarf_owners);
        let at = owners.binary_search_by_key(&Some(number), |&owner| self.dwarf_number(owner));
        at.ok().map(|at| owners[at])
    }

    /// The most specific class that contains the register.
    #[inline]
    pub fn minimal_class(&self, register: PhysReg) -> Option<RegClass> {
        let class = self.register_row(register).minimal_class;
        (class != ABSENT).then_some(RegClass(class))
    }

    /// The register units, sorted. Two registers overlap if they share a unit.
    #[inline]
    pub fn register_units(&self, register: PhysReg) -> &'static [u16] {
        self.register_row(register).units.of(self.register_units)
    }

    pub fn registers_overlap(&self, a: PhysReg, b: PhysReg) -> bool {
        let others = self.register_units(b);
        self.register_units(a).iter().any(|unit| others.binary_search(unit).is_ok())
    }

    /// The sub-register that `index` selects; the register itself for index 0.
    pub fn sub_register(&self, register: PhysReg, index: SubReg) -> Option<PhysReg> {
        if index == SubReg::NONE {
            return Some(register);
        }
        let distance = find_part(self.register_row(register).parts.of(self.register_parts), index)?;
        Some(PhysReg(register.0.wrapping_add(distance)))
    }

    /// All proper sub-registers, direct or not.
    #[inline]
    pub fn sub_registers(
        &self,
        register: PhysReg,
    ) -> impl Iterator<Item = (SubReg, PhysReg)> + use<> {
        let parts = self.register_row(register).parts.of(self.register_parts);
        parts
            .iter()
            .map(move |part| (SubReg(part.index), PhysReg(register.0.wrapping_add(part.value))))
    }

    /// The index that selects `part` from `whole`.
    pub fn subreg_index(&self, whole: PhysReg, part: PhysReg) -> Option<SubReg> {
        self.sub_registers(whole).find(|&(_, found)| found == part).map(|(index, _)| index)
    }

    /// All proper super-registers. This scans every register of the target.
    pub fn super_registers(&self, register: PhysReg) -> impl Iterator<Item = PhysReg> {
        self.all_registers().filter(move |&whole| {
            self.registers_overlap(register, whole) && self.subreg_index(whole, register).is_some()
        })
    }

    #[inline]
    pub fn find_subreg(&self, name: &str) -> Option<SubReg> {
        self.subreg_names.find(name).filter(|&index| index != 0).map(|index| SubReg(index as u16))
    }

    #[inline]
    pub fn subreg_name(&self, index: SubReg) -> &'static str {
        self.subreg_names.get(index.index())
    }

    /// Counts index 0 too.
    pub fn num_subregs(&self) -> usize {
        self.subregs.len()
    }

    /// In bits; 65535 if it is not fixed.
    pub fn subreg_size(&self, index: SubReg) -> u32 {
        self.subregs[index.index()].size
    }

    /// In bits; 65535 if it is not fixed.
    pub fn subreg_offset(&self, index: SubReg) -> u32 {
        self.subregs[index.index()].offset
    }

    pub fn subreg_lane_mask(&self, index: SubReg) -> u64 {
        self.subregs[index.index()].lanes
    }

    /// The index that selects `size` bits from bit `offset` on; the first, if there are several.
    pub fn subreg_covering(&self, offset: u32, size: u32) -> Option<SubReg> {
        let found = self.subregs.iter().position(|row| (row.offset, row.size) == (offset, size));
        found.map(|index| SubReg(index as u16))
    }

    /// Looks up MIR's spelling, such as `csr_aarch64_aapcs`.
    #[inline]
    pub fn find_mask(&self, name: &str) -> Option<RegMask> {
        self.mask_names.find(name).map(|index| RegMask(index as u16))
    }

    #[inline]
    pub fn mask_name(&self, mask: RegMask) -> &'static str {
        self.mask_names.get(mask.index())
    }

    /// One bit per register, set for those that the mask preserves.
    #[inline]
    pub fn mask_bits(&self, mask: RegMask) -> &'static [u64] {
        bit_row(self.mask_bits, mask.index(), self.num_registers())
    }

    #[inline]
    pub fn mask_preserves(&self, mask: RegMask, register: PhysReg) -> bool {
        has_bit(self.mask_bits(mask), register.index())
    }
}
