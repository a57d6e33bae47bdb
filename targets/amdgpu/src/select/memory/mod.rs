//! Accesses to memory.
//!
//! Each instruction has one variant for each addressing mode, with the mode in its name and with
//! operands in an order of its own. A rule names the operation. The modules here choose the mode,
//! and give an [`Access`], which finds the variant and the place of each operand in the facts.

mod access;
pub(crate) mod address;
pub(crate) mod buffer;
pub(crate) mod flat;
pub(crate) mod image;
pub(crate) mod local;
pub(crate) mod scalar;
pub(crate) mod scratch;
pub(crate) mod transfer;

pub use access::*;
use rllc_mir::{Function, Inst};

/// The address space of the instruction's first memory operand.
pub fn memory_space(func: &Function, inst: Inst) -> Option<i64> {
    Some(func.memory(inst).first()?.address_space.into())
}

fn is_in(func: &Function, inst: Inst, spaces: &[u32]) -> bool {
    func.memory(inst).first().is_some_and(|access| spaces.contains(&access.address_space))
}
