//! Store merging for constants: stores to adjacent, rising addresses become one wider store.

use rllc_mir::{Block, Function, Inst, Int, MemOperand, Type};

use super::address::{Address, may_overlap};
use super::plain_store_width;
use crate::MachineIRBuilder;
use crate::analysis::{constant_value, is_load_fold_barrier, may_load, may_store};

/// The widths that a merged store may have, widest first.
const WIDTHS: [u32; 2] = [64, 32];

/// A run ends once it has this many accesses in it, since each is checked against all the others.
const RUN_LIMIT: usize = 256;

/// Stores of one width, found bottom-up.
#[derive(Default)]
struct Run {
    /// From the highest address down.
    stores: Vec<Inst>,
    /// The other accesses among them. None overlaps a store below it.
    crossed: Vec<Inst>,
}

pub(super) fn merge_in(b: &mut MachineIRBuilder<'_>, block: Block) {
    let mut run = Run::default();
    for inst in b.func.insts_reversed(block).collect::<Vec<_>>() {
        if run.stores.len() + run.crossed.len() >= RUN_LIMIT {
            std::mem::take(&mut run).merge(b);
        }
        if run.continues_with(b.func, inst) {
            run.stores.push(inst);
        } else if !run.stores.is_empty() && touches_memory(b.func, inst) {
            let is_ordered = b.func.memory(inst).iter().any(|access| {
                if may_store(b.func, inst) { access.is_atomic() } else { !access.is_unordered() }
            });
            if is_ordered || run.stores.iter().any(|&store| may_overlap(&b.context(), store, inst))
            {
                std::mem::take(&mut run).merge(b);
            } else {
                run.crossed.push(inst);
            }
        }
    }
    run.merge(b);
}

fn touches_memory(func: &Function, inst: Inst) -> bool {
    may_load(func, inst) || is_load_fold_barrier(func, inst)
}

impl Run {
    fn continues_with(&self, func: &Function, inst: Inst) -> bool {
        let Some(width) = plain_store_width(func, inst) else { return false };
        let (address, bytes) = (Address::of(func, inst), i128::from(width / 8));
        let Some(&lowest) = self.stores.last() else {
            // Offsets are rarely negative, so do not start a run at a store with no room for
            // another below it.
            return address.offset.is_none_or(|offset| offset >= bytes);
        };
        let end = Address { offset: address.offset.map(|offset| offset + bytes), ..address };
        plain_store_width(func, lowest) == Some(width)
            && end.offset.is_some()
            && end == Address::of(func, lowest)
    }

    fn merge(mut self, b: &mut MachineIRBuilder<'_>) {
        self.stores.reverse();
        let is_blocked = |&store: &Inst| {
            let blocks =
                |&other| b.func.precedes(store, other) && may_overlap(&b.context(), store, other);
            self.crossed.iter().any(blocks)
        };
        for mut rest in self.stores.split(is_blocked).collect::<Vec<_>>() {
            while let [first, _, ..] = *rest {
                let narrow = b.func.operand_type(first, 0).bits();
                let count =
                    |wide: u32| (wide.is_multiple_of(narrow)).then_some((wide / narrow) as usize);
                let fits = |count: &usize| (2..=rest.len()).contains(count);
                let Some(count) = WIDTHS.into_iter().filter_map(count).find(fits) else { break };
                let (group, after) = rest.split_at(count);
                merge_stores(b, group);
                rest = after;
            }
        }
    }
}

/// Replaces stores to rising addresses by one, if all their values are constants.
fn merge_stores(b: &mut MachineIRBuilder<'_>, stores: &[Inst]) -> Option<()> {
    let values = stores.iter().map(|&store| constant_value(b.func, b.func.vreg(store, 0)));
    let mut values: Vec<Int> = values.collect::<Option<_>>()?;
    if b.func.subtarget.data_layout.is_big_endian {
        values.reverse();
    }
    let narrow = values.first()?.width();
    let ty = Type::scalar(narrow * values.len() as u32);
    let wide = (0..)
        .zip(&values)
        .fold(Int::zero(ty.bits()), |wide, (index, value)| wide.insert(index * narrow, value));
    let (first, last) = (*stores.first()?, *stores.last()?);
    // The TBAA tag of one narrow store does not apply to the wide one.
    let access = MemOperand { tbaa: None, ..b.func.memory(first).first()?.part(0, ty) };
    b.focus(last);

    let value = b.int_constant(ty, &wide);
    b.store(value, b.func.vreg(first, 1), access);
    stores.iter().for_each(|&store| b.func.erase(store));
    Some(())
}
