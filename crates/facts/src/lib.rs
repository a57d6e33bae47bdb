//! The generated tables that describe a target: opcodes, registers, features and intrinsics, as
//! TableGen's output does in LLVM. Internal to rllc: no stable interface.
//!
//! A [`Facts`] value is a set of static tables that [`build`] makes from committed text, so
//! nothing is parsed at start-up. Ids index those tables and belong to the target they came
//! from, except that the constants in [`op`] and [`intrinsic`] mean the same on every target.

pub mod build;
mod class;
mod cpu;
mod ids;
mod intrinsics;
mod opcode;
mod register;
#[doc(hidden)]
pub mod table;
mod target_flags;

pub use class::{BankInfo, ClassInfo, ValueKind};
pub use cpu::{CpuInfo, FeatureSet};
pub use ids::{Feature, Intrinsic, Opcode, PhysReg, RegBank, RegClass, RegMask, SubReg};
pub use intrinsics::IntrinsicInfo;
pub use opcode::{OpcodeInfo, OperandKind, Property};
pub use table::{OperandInfo, ValueType};
pub use target_flags::NamedValues;

use table::{
    BankRow, ClassRow, CpuRow, FeatureBits, IntrinsicRow, Names, Part, RegisterRow, ShapeRow,
    SubRegRow,
};

include!(concat!(env!("OUT_DIR"), "/facts.rs"));

/// The description of one target in one hardware mode.
///
/// The fields are public for the generated code alone; use the methods.
#[derive(Clone, Copy)]
pub struct Facts {
    pub opcode_names: Names,
    pub opcode_shapes: &'static [u16],
    pub shapes: &'static [ShapeRow],
    pub operands: &'static [OperandInfo],
    pub operand_names: Names,
    pub implicit_registers: &'static [u16],

    pub register_names: Names,
    pub registers: &'static [RegisterRow],
    pub register_parts: &'static [Part],
    pub register_units: &'static [u16],
    pub dwarf_owners: &'static [u16],
    pub subreg_names: Names,
    pub subregs: &'static [SubRegRow],
    pub mask_names: Names,
    pub mask_bits: &'static [u64],

    pub class_names: Names,
    pub class_titles: Names,
    pub classes: &'static [ClassRow],
    pub class_members: &'static [u16],
    pub class_member_bits: &'static [u64],
    pub subclass_bits: &'static [u64],
    pub class_parts: &'static [Part],
    pub value_types: &'static [ValueType],
    pub bank_names: Names,
    pub bank_titles: Names,
    pub banks: &'static [BankRow],
    pub bank_bits: &'static [u64],

    pub intrinsic_names: Names,
    pub intrinsics: &'static [IntrinsicRow],

    pub feature_names: Names,
    pub feature_closures: &'static [FeatureBits],
    pub cpu_names: Names,
    pub cpus: &'static [CpuRow],
    pub layout_triples: Names,
    pub layouts: Names,

    pub direct_flag_names: Names,
    pub direct_flag_values: &'static [u16],
    pub bitmask_flag_names: Names,
    pub bitmask_flag_values: &'static [u16],
    pub memory_flag_names: Names,
    pub memory_flag_values: &'static [u16],
    pub target_index_names: Names,
    pub target_index_values: &'static [u16],
    pub scalars: &'static [table::Scalars],
}

impl Facts {
    /// The data layout of a representative triple: `aarch64`, `aarch64_be`,
    /// `arm64-apple-darwin`, `riscv64` and the others of the target's `data_layout` lines.
    pub fn data_layout(&self, triple: &str) -> Option<&'static str> {
        self.layout_triples.find(triple).map(|index| self.layouts.get(index))
    }
}

impl std::fmt::Debug for Facts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Facts").field("opcodes", &self.opcode_names.len()).finish_non_exhaustive()
    }
}

#[doc(hidden)]
pub use bytemuck::must_cast;
