//! Accesses to memory.
//!
//! The rules choose an addressing mode and build the instruction. The modules here take addresses
//! apart for them.

pub(crate) mod address;
pub(crate) mod buffer;
pub(crate) mod flat;
pub(crate) mod image;
pub(crate) mod local;
pub(crate) mod scalar;
pub(crate) mod scratch;
pub(crate) mod transfer;

use rllc_mir::{Function, Inst, Operand, Reg};

/// The address space of the instruction's first memory operand.
pub fn memory_space(func: &Function, inst: Inst) -> Option<i64> {
    Some(func.memory(inst).first()?.address_space.into())
}

/// A term of an address, which is `$noreg` if there is none.
fn term(value: Option<impl Into<Operand>>) -> Operand {
    value.map_or(Reg::NONE.into(), Into::into)
}
