//! The `Bitcast` action: does the operation in another type of the same size.

use rllc_mir::op::*;
use rllc_mir::{MemOperand, Type};

use super::families::{packed_lanes, shuffles, vectors};
use super::operands::{bitcast_input, cast_result};
use super::{Outcome, Unable, require};
use crate::MachineIRBuilder;

pub(super) fn bitcast(b: &mut MachineIRBuilder<'_>, index: usize, ty: Type) -> Outcome {
    let root = b.root;
    match (b.func.opcode(root), index) {
        (G_EXTRACT_VECTOR_ELT, 1) => return packed_lanes::extract(b, ty),
        (G_INSERT_VECTOR_ELT, 0) => return packed_lanes::insert(b, ty),
        _ => require(index == 0)?,
    }
    match b.func.opcode(root) {
        opcode @ (G_LOAD | G_STORE) => {
            let access = *b.func.memory(root).first().ok_or(Unable)?;
            require(access.ty.bits() == ty.bits())?;
            match opcode {
                G_LOAD => cast_result(b, 0, ty, G_BITCAST),
                _ => bitcast_input(b, 0, ty),
            }
            b.func.set_memory(root, &[MemOperand { ty, range: None, ..access }]);
        }
        opcode @ (G_AND | G_OR | G_XOR | G_SELECT) => {
            let first = if opcode == G_SELECT { 2 } else { 1 };
            require(opcode != G_SELECT || !b.func.operand_type(root, 1).is_vector())?;
            bitcast_input(b, first, ty);
            bitcast_input(b, first + 1, ty);
            cast_result(b, 0, ty, G_BITCAST);
        }
        G_CONCAT_VECTORS => return vectors::bitcast_concatenation(b, ty),
        G_EXTRACT_SUBVECTOR | G_INSERT_SUBVECTOR => return vectors::bitcast_subvector(b, ty),
        G_SHUFFLE_VECTOR => return shuffles::bitcast(b, ty),
        _ => return Err(Unable),
    }
    Ok(())
}
