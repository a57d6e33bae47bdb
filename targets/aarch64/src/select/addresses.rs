//! The addressing modes of loads and stores.

use rllc_aarch64_facts::{feature, op};
use rllc_mir::{AtomicOrdering, Function, Inst, InstFlags, Operand, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{def_if, def_through_copies, def_through_copies_if, direct_constant};

use super::operands::{Extension, is_free_to_fold, is_worth_folding, known_number};
use super::settings::{is_darwin, is_small_model};
use super::symbols::{global_of, global_reference, page_offset_of, symbol_offset};

/// A base, an index, whether that is signed, and whether it is scaled.
type Indexed = (VReg, VReg, i64, i64);

fn base_and_constant(func: &Function, address: VReg) -> Option<(VReg, i64)> {
    let sum = def_if(func, address, op::G_PTR_ADD)?;
    Some((func.vreg(sum, 1), direct_constant(func, func.vreg(sum, 2))?.to_i64()?))
}

fn fits_scaled(offset: i64, bytes: i64) -> bool {
    bytes > 0 && offset % bytes == 0 && (0..0x1000).contains(&(offset / bytes))
}

pub fn scaled_offset(cx: &Context<'_>, address: VReg, bytes: i64) -> Option<(Operand, Operand)> {
    let slot = |reg| def_if(cx.func, reg, op::G_FRAME_INDEX).map(|def| cx.func.operand(def, 1));
    if let Some((base, offset)) = base_and_constant(cx.func, address) {
        return fits_scaled(offset, bytes)
            .then(|| (slot(base).unwrap_or(base.into()), (offset / bytes).into()));
    }
    slot(address).map(|slot| (slot, 0.into())).or_else(|| page_and_offset(cx, address, bytes))
}

/// Folds a global's `:lo12:` page offset. The linker scales it by the access size, so the global
/// must be aligned to that.
fn page_and_offset(cx: &Context<'_>, address: VReg, bytes: i64) -> Option<(Operand, Operand)> {
    // Darwin's linker has no relocation for a prefetch.
    if cx.func.opcode(cx.root) == op::G_AARCH64_PREFETCH && is_darwin(cx.func) {
        return None;
    }
    let page = cx.func.vreg(def_if(cx.func, address, op::G_ADD_LOW)?, 1);
    let symbol = cx.func.operand(def_if(cx.func, page, op::ADRP)?, 1);
    let (offset, alignment) = (symbol_offset(symbol)?, global_of(cx, symbol)?.known_alignment);
    let reference = global_reference(cx, symbol)?;
    (is_small_model(cx) && offset.checked_rem(bytes) == Some(0) && alignment >= bytes as u64)
        .then(|| (page.into(), page_offset_of(reference)))
}

pub fn unscaled_offset(func: &Function, address: VReg) -> Option<(VReg, i64)> {
    base_and_constant(func, address).filter(|(_, offset)| (-256..256).contains(offset))
}

/// As [`is_worth_folding`], but a shift in an address is free unless the CPU's tuning says
/// otherwise.
fn is_worth_folding_into_address(func: &Function, inst: Inst) -> bool {
    let result = func.vreg(inst, 0);
    let offset = match func.opcode(inst) {
        op::G_PTR_ADD => func.vreg(inst, 2),
        _ => result,
    };
    let shift = def_through_copies_if(func, offset, op::G_SHL);
    match shift.and_then(|shift| known_number(func, func.vreg(shift, 2))) {
        Some(1 | 4) if func.subtarget.has(feature::ADDR_LSL_SLOW_14) => {
            is_free_to_fold(func, result)
        }
        Some(_) => true,
        None => is_worth_folding(func, result),
    }
}

/// What `product` multiplies by `bytes`, with a shift or a multiplication.
fn unscaled_index(func: &Function, product: Inst, bytes: i64) -> Option<VReg> {
    let is = |index, value| known_number(func, func.vreg(product, index)) == Some(value);
    let shift = i64::from(bytes.trailing_zeros());
    let index = match func.opcode(product) {
        _ if bytes < 2 || bytes.count_ones() > 1 => return None,
        op::G_SHL if is(2, shift) => 1,
        op::G_MUL if is(2, bytes) => 1,
        op::G_MUL if is(1, bytes) => 2,
        _ => return None,
    };
    is_worth_folding_into_address(func, product).then(|| func.vreg(product, index))
}

/// Whether one ADD or SUB applies the offset, and no single MOVZ could build it instead.
fn prefers_addition(offset: i64) -> bool {
    let within = |mask: u64| offset.unsigned_abs() & !mask == 0;
    within(0xfff) || within(0xff_f000) && !within(0xff_0000) && !within(0xf000)
}

pub fn register_index(func: &Function, address: VReg, bytes: i64) -> Option<Indexed> {
    let sum = def_through_copies_if(func, address, op::G_PTR_ADD)?;
    let (base, offset) = (func.vreg(sum, 1), func.vreg(sum, 2));
    if known_number(func, offset).is_some_and(|by| fits_scaled(by, bytes) || prefers_addition(by)) {
        return None;
    }
    let scaled = def_through_copies(func, offset).and_then(|def| unscaled_index(func, def, bytes));
    match scaled.filter(|_| is_worth_folding_into_address(func, sum)) {
        Some(index) => Some((base, index, 0, 1)),
        None => (func.vreg(sum, 0) == address && func.has_one_use(address))
            .then_some((base, offset, 0, 0)),
    }
}

pub fn word_index(cx: &Context<'_>, address: VReg, bytes: i64) -> Option<Indexed> {
    let sum = def_through_copies_if(cx.func, address, op::G_PTR_ADD)?;
    let offset = def_through_copies(cx.func, cx.func.vreg(sum, 2))?;
    let word = |inst| Extension::of(cx.func, inst).filter(|extension| extension.bits == 32);
    let scaled = || word(def_through_copies(cx.func, unscaled_index(cx.func, offset, bytes)?)?);
    let (index, is_signed, is_scaled) = if let Some(extension) = scaled() {
        (extension.source, extension.is_signed, true)
    } else if let Some(index) = scaled_before_extension(cx, offset, bytes) {
        (index, false, true)
    } else {
        let extension = word(offset).filter(|_| is_worth_folding_into_address(cx.func, offset))?;
        (extension.source, extension.is_signed, false)
    };
    is_worth_folding_into_address(cx.func, sum)
        .then(|| (cx.func.vreg(sum, 1), index, is_signed.into(), is_scaled.into()))
}

/// `zext(index * bytes)` is `zext(index) * bytes`, provided that the product does not wrap.
fn scaled_before_extension(cx: &Context<'_>, extension: Inst, bytes: i64) -> Option<VReg> {
    let narrow = (cx.func.opcode(extension) == op::G_ZEXT).then(|| cx.func.vreg(extension, 1))?;
    let product = cx.func.def(narrow).filter(|_| cx.func.ty(narrow).bits() == 32)?;
    let index = unscaled_index(cx.func, product, bytes)?;
    let fits = cx.func.flags(product).contains(InstFlags::NUW)
        || cx.values().known_bits(index).zeros.leading_ones() >= bytes.ilog2();
    fits.then_some(index)
}

/// Bit 0 says that the access acquires, and bit 1 that it releases.
pub fn ordering(func: &Function, inst: Inst) -> Option<i64> {
    let strength = |ordering| match ordering {
        AtomicOrdering::NotAtomic | AtomicOrdering::Unordered | AtomicOrdering::Monotonic => 0,
        AtomicOrdering::Acquire => 1,
        AtomicOrdering::Release => 2,
        AtomicOrdering::AcquireRelease | AtomicOrdering::SequentiallyConsistent => 3,
    };
    let access = func.memory(inst).first()?;
    Some(strength(access.ordering) | strength(access.failure_ordering))
}

pub fn is_sequentially_consistent(func: &Function, inst: Inst) -> bool {
    func.memory(inst).iter().any(|access| access.ordering == AtomicOrdering::SequentiallyConsistent)
}

pub fn plain_access_size(func: &Function, inst: Inst) -> Option<i64> {
    (ordering(func, inst)? == 0).then(|| func.memory(inst)[0].ty.bits().into())
}

pub fn forget_memory(func: &mut Function, result: VReg) {
    if let Some(inst) = func.def(result) {
        func.set_memory(inst, &[]);
    }
}
