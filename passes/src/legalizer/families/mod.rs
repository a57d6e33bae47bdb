//! The actions that take more than converting operands, by opcode family.

pub mod arithmetic;
pub mod bits;
pub mod compares;
pub mod float_classes;
pub mod floats;
pub mod lanes;
pub mod memory;
pub mod merges;
pub mod packed_lanes;
pub mod reductions;
pub mod shifts;
pub mod shuffles;
pub mod stack;
pub mod values;
pub mod vectors;
