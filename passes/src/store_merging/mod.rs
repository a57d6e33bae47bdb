//! `loadstore-opt`: joins narrow stores to adjacent bytes into wide ones.
//!
//! A wide store takes the place of the last narrow one, so the others are only ever delayed, and
//! never past an access that might touch the same bytes.

mod address;
mod constants;
mod pieces;

use rllc_mir::{Function, Inst, op};

use crate::{Context, Pass, PassContext, PassError, Settings, Stage};

pub static PASS: Pass = Pass::new("loadstore-opt", "Join adjacent narrow stores", run);

fn run(function: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let settings = Settings { stage: Stage::BeforeLegalizer, simplify: false, dominators: false };
    let cx = &mut Context::new(function, pass, settings);
    let blocks = cx.blocks().to_vec();
    for &block in &blocks {
        constants::merge_in(cx, block);
        pieces::merge_in(cx, block);
    }
    if !cx.changes().is_empty() {
        for block in blocks {
            for inst in cx.insts_reversed(block).collect::<Vec<_>>() {
                if cx.is_dead(inst) {
                    cx.erase(inst);
                }
            }
        }
    }
    Ok(())
}

/// The bits that `inst` writes, if it is a plain store of a whole scalar of whole bytes.
fn plain_store_width(cx: &Context<'_>, inst: Inst) -> Option<u32> {
    let (op::G_STORE, [access]) = (cx.opcode(inst), cx.memory(inst)) else { return None };
    let ty = cx.operand_type(inst, 0);
    let is_plain = access.is_simple() && ty.is_scalar() && ty.bits() == access.ty.bits();
    (is_plain && ty.bits().is_multiple_of(8)).then_some(ty.bits())
}
