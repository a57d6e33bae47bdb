//! Target flags and target indices, which MIR spells by name.

use crate::Facts;
use crate::table::Names;

#[derive(Clone, Copy)]
pub struct NamedValues {
    names: Names,
    values: &'static [u16],
}

impl NamedValues {
    pub fn find(self, name: &str) -> Option<u16> {
        self.names.find(name).map(|index| self.values[index])
    }

    pub fn name(self, value: u16) -> Option<&'static str> {
        self.values.iter().position(|&known| known == value).map(|index| self.names.get(index))
    }

    /// In the order that MIR prints them.
    pub fn iter(self) -> impl Iterator<Item = (&'static str, u16)> {
        self.names.iter().zip(self.values.iter().copied())
    }
}

impl Facts {
    /// The `target-flags` of which an operand has at most one.
    pub fn direct_flags(&self) -> NamedValues {
        NamedValues { names: self.direct_flag_names, values: self.direct_flag_values }
    }

    /// The `target-flags` that combine freely.
    pub fn bitmask_flags(&self) -> NamedValues {
        NamedValues { names: self.bitmask_flag_names, values: self.bitmask_flag_values }
    }

    /// Splits an operand's target flags into its direct flag and its bitmask flags.
    pub fn split_target_flags(&self, flags: u16) -> (u16, u16) {
        let direct = self.scalars[0].direct_flag_bits as u16;
        (flags & direct, flags & !direct)
    }

    /// The target's flags of memory operands, with the bits of `MachineMemOperand::Flags`.
    pub fn memory_flags(&self) -> NamedValues {
        NamedValues { names: self.memory_flag_names, values: self.memory_flag_values }
    }

    /// The names in `target-index(...)`.
    pub fn target_indices(&self) -> NamedValues {
        NamedValues { names: self.target_index_names, values: self.target_index_values }
    }
}
