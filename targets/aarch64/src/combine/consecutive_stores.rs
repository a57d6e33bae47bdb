//! Stores to consecutive addresses that are too far from their base to be paired into STPs.
//!
//! They are addressed from the first one instead. The generic combines would undo that, so it is
//! done after them.

use rllc_mir::{Function, Inst, Type, VReg, op};
use rllc_passes::{MachineIRBuilder, PassContext, Settings, operands};

use crate::select::operands::split_immediate;

/// STP's largest offset, in multiples of the stored value's size.
const PAIR_REACH: i64 = 63;

/// A whole register, stored at a constant offset that nothing else uses.
const SHORTEST_RUN: usize = 3;

#[derive(Clone, Copy)]
struct Store {
    inst: Inst,
    base: VReg,
    offset: i64,
    ty: Type,
}

impl Store {
    fn of(func: &Function, inst: Inst) -> Option<Store> {
        let def_if = |reg, opcode| func.def(reg).filter(|&def| func.opcode(def) == opcode);
        let (ty, address) = (func.operand_type(inst, 0), func.vreg(inst, 1));
        let is_whole = func.memory(inst).first()?.ty.bits() == ty.bits();
        if ty.is_scalable() || ty.bits() < 32 || !is_whole || !func.has_one_use(address) {
            return None;
        }
        let sum = def_if(address, op::G_PTR_ADD)?;
        let constant = def_if(func.vreg(sum, 2), op::G_CONSTANT)?;
        let offset = func.int(func.operand(constant, 1))?.to_i64()?;
        Some(Store { inst, base: func.vreg(sum, 1), offset, ty })
    }

    fn continues(&self, run: &[Store]) -> bool {
        let (Some(first), Some(last)) = (run.first(), run.last()) else { return false };
        let size = i64::from(self.ty.bytes());
        (last.base, last.ty) == (self.base, self.ty)
            && last.offset.checked_add(size) == Some(self.offset)
            && self.offset >= PAIR_REACH * size
            && self.offset - first.offset <= PAIR_REACH * size
    }
}

/// Whether rebasing is profitable: each STP saves an instruction, and the new base may cost one
/// more.
fn pays(run: &[Store]) -> bool {
    let is_cheap_base = || split_immediate(run[0].offset.wrapping_abs()).is_some();
    run.len() > SHORTEST_RUN || run.len() == SHORTEST_RUN && is_cheap_base()
}

/// `stores` are those of one block.
fn find_runs(func: &Function, stores: &[Inst], runs: &mut Vec<Vec<Store>>) {
    let mut run: Vec<Store> = Vec::new();
    let mut close = |run: &mut Vec<Store>| {
        if pays(run) {
            runs.push(run.clone());
        }
        run.clear();
    };
    let mut previous = None;
    for store in stores.iter().filter_map(|&inst| Store::of(func, inst)) {
        // A store cannot be hoisted to its partner above the load of its value. As in llc, for the
        // first store of a block any load in the block counts.
        let waits_for_load = |load| {
            func.opcode(load) == op::G_LOAD
                && func.block_of(load) == func.block_of(store.inst)
                && previous.is_none_or(|previous| func.precedes(previous, load))
        };
        let value = func.vreg(store.inst, 0);
        let is_next = store.continues(&run) && !func.def(value).is_some_and(waits_for_load);
        if !run.is_empty() {
            previous = Some(store.inst);
        }
        if !is_next {
            close(&mut run);
        }
        run.push(store);
    }
    close(&mut run);
}

pub fn rebase(func: &mut Function, pass: &PassContext<'_>, settings: Settings) {
    let mut runs = Vec::new();
    let mut stores = func.insts_with(|opcode| opcode == op::G_STORE);
    stores.sort_by_key(|&store| func.program_order(store));
    let by_block = stores.chunk_by(|&one, &next| func.block_of(one) == func.block_of(next));
    for stores in by_block.filter(|stores| stores.len() >= SHORTEST_RUN) {
        find_runs(func, stores, &mut runs);
    }
    if runs.is_empty() {
        return;
    }
    let mut b = MachineIRBuilder::new(func, pass, settings);
    for run in runs {
        let base = b.func.vreg(run[0].inst, 1);
        for store in &run {
            b.focus(store.inst);
            let (offset, ty) =
                (b.constant(Type::S64, store.offset - run[0].offset), b.func.ty(base));
            let address = b.build(op::G_PTR_ADD, ty, operands![base, offset]);
            b.func.set_reg(store.inst, 1, address);
        }
    }
}
