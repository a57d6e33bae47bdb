//! Store merging for truncating stores: stores of each shifted piece of one value become one store.
//!
//! Pieces in the opposite of the target's byte order need a byte swap or, for two, a rotation.

use rllc_mir::{Block, Function, Inst, MemFlags, MemOperand, Type, VReg, op};

use super::address::Address;
use super::plain_store_width;
use crate::analysis::{def_if, direct_constant, is_load_fold_barrier, may_load};
use crate::{MachineIRBuilder, operands};

/// How many instructions back the next piece is looked for.
const SEARCH_DISTANCE: usize = 10;

/// A store of the `index`th lowest piece of `source`.
struct Piece {
    store: Inst,
    width: u32,
    source: VReg,
    index: u32,
    address: Address,
}

impl Piece {
    fn of(func: &Function, store: Inst) -> Option<Piece> {
        let width = plain_store_width(func, store).filter(|width| matches!(width, 8 | 16 | 32))?;
        let shifted = func.vreg(def_if(func, func.vreg(store, 0), op::G_TRUNC)?, 1);
        let shift = def_if(func, shifted, op::G_LSHR).or_else(|| def_if(func, shifted, op::G_ASHR));
        let (source, amount) = shift
            .and_then(|shift| {
                Some((func.vreg(shift, 1), direct_constant(func, func.vreg(shift, 2))?))
            })
            .map_or((shifted, 0), |(source, amount)| (source, amount.at_most(u32::MAX)));
        let address = match Address::of(func, store) {
            Address { offset: None, .. } => Address { base: func.vreg(store, 1), offset: Some(0) },
            address => address,
        };
        let total = func.ty(source).bits();
        (amount < total && amount.is_multiple_of(width) && total.is_multiple_of(width))
            .then_some(Piece { store, width, source, index: amount / width, address })
    }

    fn belongs_with(&self, other: &Piece) -> bool {
        (self.width, self.source, self.address.base)
            == (other.width, other.source, other.address.base)
            && self.index != other.index
    }
}

pub(super) fn merge_in(b: &mut MachineIRBuilder<'_>, block: Block) {
    for inst in b.func.insts_reversed(block).collect::<Vec<_>>() {
        if !b.func.is_erased(inst)
            && let Some(last) = Piece::of(b.func, inst)
        {
            merge_stores(b, inst, gather(b.func, last));
        }
    }
}

/// `last` and the pieces before it that no other access separates from it, lowest piece first.
fn gather(func: &Function, last: Piece) -> Vec<Piece> {
    let mut earliest = last.store;
    let mut pieces = vec![last];
    loop {
        let nearby = func.insts_before(earliest).filter(|&inst| !func.is_debug(inst));
        let access = nearby
            .take(SEARCH_DISTANCE)
            .find(|&inst| may_load(func, inst) || is_load_fold_barrier(func, inst));
        match access.and_then(|access| Piece::of(func, access)) {
            Some(piece) if pieces.iter().all(|other| piece.belongs_with(other)) => {
                earliest = piece.store;
                pieces.push(piece);
            }
            _ => break,
        }
    }
    pieces.sort_by_key(|piece| piece.index);
    pieces
}

fn merge_stores(b: &mut MachineIRBuilder<'_>, last: Inst, pieces: Vec<Piece>) -> Option<()> {
    let [Piece { width, source, .. }, _, ..] = pieces[..] else { return None };
    let steps = |bytes: i128| {
        pieces
            .windows(2)
            .all(|pair| pair[0].address.offset.map(|at| at + bytes) == pair[1].address.offset)
    };
    let (rises, falls) = (steps(i128::from(width / 8)), steps(-i128::from(width / 8)));
    let is_swapped = rises == b.func.subtarget.data_layout.is_big_endian;
    let count = pieces.len() as u32;
    let can_swap = count == 2 || (width == 8 && count.is_multiple_of(2));
    if pieces.last()?.index != count - 1 || !(rises || falls) || (is_swapped && !can_swap) {
        return None;
    }
    let ty = Type::scalar(count * width);
    let lowest = if rises { pieces.first() } else { pieces.last() }?.store;
    let narrow = b.func.memory(lowest).first()?;
    let access = MemOperand {
        offset: narrow.offset,
        address_space: narrow.address_space,
        ..MemOperand::new(MemFlags::STORE, ty, narrow.source, narrow.align())
    };
    if !b.pass.lowering.is_fast_access(b.func, &access) {
        return None;
    }
    b.focus(last);
    let mut value = source;
    if b.func.ty(source) != ty {
        value = b.build(op::G_TRUNC, ty, operands![value]);
    }
    if is_swapped && width == 8 {
        value = b.build(op::G_BSWAP, ty, operands![value]);
    } else if is_swapped {
        let half = b.constant(ty, width.into());
        value = b.build(op::G_ROTR, ty, operands![value, half]);
    }
    b.store(value, b.func.vreg(lowest, 1), access);
    pieces.iter().for_each(|piece| b.func.erase(piece.store));
    Some(())
}
