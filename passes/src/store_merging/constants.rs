//! Runs of stores of constants to rising, adjacent addresses become stores of wider constants.

use rllc_mir::{Block, Inst, Int, MemOperand, Type};

use super::address::{Address, may_overlap};
use super::plain_store_width;
use crate::Context;

/// The widths that a joined store may have, widest first.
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

pub(super) fn merge_in(cx: &mut Context<'_>, block: Block) {
    let mut run = Run::default();
    for inst in cx.insts_reversed(block).collect::<Vec<_>>() {
        if run.stores.len() + run.crossed.len() >= RUN_LIMIT {
            std::mem::take(&mut run).merge(cx);
        }
        if run.continues_with(cx, inst) {
            run.stores.push(inst);
        } else if !run.stores.is_empty() && touches_memory(cx, inst) {
            let is_ordered = cx.memory(inst).iter().any(|access| {
                if cx.may_store(inst) { access.is_atomic() } else { !access.is_unordered() }
            });
            if is_ordered || run.stores.iter().any(|&store| may_overlap(cx, store, inst)) {
                std::mem::take(&mut run).merge(cx);
            } else {
                run.crossed.push(inst);
            }
        }
    }
    run.merge(cx);
}

fn touches_memory(cx: &Context<'_>, inst: Inst) -> bool {
    cx.may_load(inst) || cx.is_load_barrier(inst)
}

impl Run {
    fn continues_with(&self, cx: &Context<'_>, inst: Inst) -> bool {
        let Some(width) = plain_store_width(cx, inst) else { return false };
        let (address, bytes) = (Address::of(cx, inst), i128::from(width / 8));
        let Some(&lowest) = self.stores.last() else {
            // Offsets from a base are rarely negative, so nothing will join the first element.
            return address.offset.is_none_or(|offset| offset >= bytes);
        };
        let end = Address { offset: address.offset.map(|offset| offset + bytes), ..address };
        plain_store_width(cx, lowest) == Some(width)
            && end.offset.is_some()
            && end == Address::of(cx, lowest)
    }

    fn merge(mut self, cx: &mut Context<'_>) {
        self.stores.reverse();
        let is_blocked = |&store: &Inst| {
            let blocks = |&other| cx.precedes(store, other) && may_overlap(cx, store, other);
            self.crossed.iter().any(blocks)
        };
        for mut rest in self.stores.split(is_blocked).collect::<Vec<_>>() {
            while let [first, _, ..] = *rest {
                let narrow = cx.operand_type(first, 0).bits();
                let count =
                    |wide: u32| (wide.is_multiple_of(narrow)).then_some((wide / narrow) as usize);
                let fits = |count: &usize| (2..=rest.len()).contains(count);
                let Some(count) = WIDTHS.into_iter().filter_map(count).find(fits) else { break };
                let (group, after) = rest.split_at(count);
                join(cx, group);
                rest = after;
            }
        }
    }
}

/// Replaces stores to rising addresses by one, if all their values are constants.
fn join(cx: &mut Context<'_>, stores: &[Inst]) -> Option<()> {
    let values = stores.iter().map(|&store| cx.constant_value(cx.vreg(store, 0)));
    let mut values: Vec<Int> = values.collect::<Option<_>>()?;
    if cx.subtarget.data_layout.is_big_endian {
        values.reverse();
    }
    let narrow = values.first()?.width();
    let ty = Type::scalar(narrow * values.len() as u32);
    let wide = (0..)
        .zip(&values)
        .fold(Int::zero(ty.bits()), |wide, (index, value)| wide.insert(index * narrow, value));
    let (first, last) = (*stores.first()?, *stores.last()?);
    // Type-based alias information of one part does not hold of the whole.
    let access = MemOperand { tbaa: None, ..cx.memory(first).first()?.part(0, ty) };
    cx.focus(last);

    let value = cx.int_constant(ty, &wide);
    cx.store(value, cx.vreg(first, 1), access);
    stores.iter().for_each(|&store| cx.erase(store));
    Some(())
}
