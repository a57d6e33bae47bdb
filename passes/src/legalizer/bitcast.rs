//! Computing in another type of the same size.

use rllc_mir::op::*;
use rllc_mir::{MemOperand, Type};

use super::families::{shuffles, vectors};
use super::operands::{cast_input, cast_result};
use super::{Outcome, Unable, require};
use crate::Context;

pub(super) fn bitcast(cx: &mut Context<'_>, index: usize, ty: Type) -> Outcome {
    let root = cx.root;
    require(index == 0)?;
    match cx.opcode(root) {
        opcode @ (G_LOAD | G_STORE) => {
            let access = *cx.memory(root).first().ok_or(Unable)?;
            require(access.ty.bits() == ty.bits())?;
            let cast = if opcode == G_LOAD { cast_result } else { cast_input };
            cast(cx, 0, ty, G_BITCAST);
            cx.set_memory(root, &[MemOperand { ty, range: None, ..access }]);
        }
        opcode @ (G_AND | G_OR | G_XOR | G_SELECT) => {
            let first = if opcode == G_SELECT { 2 } else { 1 };
            require(opcode != G_SELECT || !cx.operand_type(root, 1).is_vector())?;
            cast_input(cx, first, ty, G_BITCAST);
            cast_input(cx, first + 1, ty, G_BITCAST);
            cast_result(cx, 0, ty, G_BITCAST);
        }
        G_CONCAT_VECTORS => return vectors::bitcast_concatenation(cx, ty),
        G_EXTRACT_SUBVECTOR | G_INSERT_SUBVECTOR => return vectors::bitcast_subvector(cx, ty),
        G_SHUFFLE_VECTOR => return shuffles::bitcast(cx, ty),
        _ => return Err(Unable),
    }
    Ok(())
}
