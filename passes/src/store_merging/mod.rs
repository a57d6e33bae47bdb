//! `loadstore-opt`: store merging, which turns narrow stores to adjacent bytes into wide ones.
//!
//! A wide store takes the place of the last narrow one, so the others are only ever delayed, and
//! never past an access that might touch the same bytes.

mod address;
mod constants;
mod truncating_stores;

use rllc_mir::{Function, Inst, op};

use crate::analysis::is_trivially_dead;
use crate::{MachineIRBuilder, Pass, PassContext, PassError, PassKind, Settings, Stage};

pub static PASS: Pass =
    Pass::new("loadstore-opt", PassKind::Generic, "Merge adjacent narrow stores", run);

fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let settings = Settings { stage: Stage::BeforeLegalizer, simplify: false, dominators: false };
    let b = &mut MachineIRBuilder::new(func, pass, settings);
    let blocks = b.func.blocks().to_vec();
    for &block in &blocks {
        constants::merge_in(b, block);
        truncating_stores::merge_in(b, block);
    }
    if !b.func.changes().is_empty() {
        for block in blocks {
            for inst in b.func.insts_reversed(block).collect::<Vec<_>>() {
                if is_trivially_dead(b.func, inst) {
                    b.func.erase(inst);
                }
            }
        }
    }
    Ok(())
}

/// The bits that `inst` writes, if it is a plain store of a whole scalar of whole bytes.
fn plain_store_width(func: &Function, inst: Inst) -> Option<u32> {
    let (op::G_STORE, [access]) = (func.opcode(inst), func.memory(inst)) else { return None };
    let ty = func.operand_type(inst, 0);
    let is_plain = access.is_simple() && ty.is_scalar() && ty.bits() == access.ty.bits();
    (is_plain && ty.bits().is_multiple_of(8)).then_some(ty.bits())
}
