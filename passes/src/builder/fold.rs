//! Folding an instruction whose operands are constants, instead of building it.

use rllc_mir::{Opcode, Operand, VReg};

use crate::{Context, Dest};

/// Builds the constant that the instruction would compute, if it is one that the builder folds.
pub(super) fn fold(
    _cx: &mut Context<'_>,
    _opcode: Opcode,
    _dest: Dest,
    _inputs: &[Operand],
) -> Option<VReg> {
    None
}
