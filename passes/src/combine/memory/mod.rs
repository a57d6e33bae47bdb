//! The Rust side of memory.rules.

pub mod extending_loads;
pub mod indexed;
pub mod load_or;
pub mod memcpy;
pub mod narrow;

use rllc_mir::{Function, Inst, MemOperand, Type};

use crate::analysis::is_load_fold_barrier;

/// How many instructions a load may be moved past.
const REACH: usize = 20;

/// Whether a load at `first` would read the same at `last`, later in its block.
fn can_delay_load(func: &Function, first: Inst, last: Inst) -> bool {
    let path =
        std::iter::once(first).chain(func.insts_after(first)).filter(|&inst| !func.is_debug(inst));
    let mut passed = path.take_while(|&inst| inst != last).enumerate();
    func.block_of(first) == func.block_of(last)
        && passed.all(|(count, inst)| count < REACH && !is_load_fold_barrier(func, inst))
}

/// A memory operand of another type at the same address, without range or alias metadata.
fn retyped(access: &MemOperand, ty: Type) -> MemOperand {
    let (tbaa, alias_scope, noalias, noalias_address_space, range) = Default::default();
    MemOperand { ty, tbaa, alias_scope, noalias, noalias_address_space, range, ..*access }
}
