//! Load merging: an or of shifted byte loads from adjacent addresses becomes one wide load.

use rllc_mir::{Function, Inst, MemOperand, VReg, op};

use super::{can_delay_load, retyped};
use crate::analysis::{def_if, def_through_copies_if, direct_constant};
use crate::{Context, MachineIRBuilder, operands};

pub struct WideLoad {
    address: VReg,
    access: MemOperand,
    /// The last of the byte loads. The wide load goes there, where its address is available.
    place: Inst,
    swaps_bytes: bool,
}

struct Byte {
    load: Inst,
    /// Counted from the low end of the value.
    position: u32,
    base: VReg,
    offset: i64,
}

/// The `count` values that a tree of single-use `G_OR`s combines.
fn leaves(func: &Function, root: Inst, count: usize) -> Option<Vec<VReg>> {
    let (mut ors, mut leaves) = (vec![root], Vec::new());
    while let Some(or) = ors.pop() {
        for input in func.inputs(or) {
            match def_through_copies_if(func, input, op::G_OR) {
                _ if !func.has_one_use(input) || leaves.len() + ors.len() >= count => return None,
                Some(inner) => ors.push(inner),
                None => leaves.push(input),
            }
        }
    }
    (leaves.len() == count).then_some(leaves)
}

/// The input and the constant of `opcode`, or else `reg` itself and zero.
fn split_off_constant(func: &Function, reg: VReg, opcode: rllc_mir::Opcode) -> (VReg, i64) {
    let split =
        |inst| Some((func.vreg(inst, 1), direct_constant(func, func.vreg(inst, 2))?.to_i64()?));
    def_if(func, reg, opcode).and_then(split).unwrap_or((reg, 0))
}

fn byte(func: &Function, leaf: VReg) -> Option<Byte> {
    let (loaded, shift) = split_off_constant(func, leaf, op::G_SHL);
    let load = def_through_copies_if(func, loaded, op::G_ZEXTLOAD).filter(|_| shift % 8 == 0)?;
    func.memory(load).first().filter(|access| access.is_unordered() && access.ty.bits() == 8)?;
    let (base, offset) = split_off_constant(func, func.vreg(load, 1), op::G_PTR_ADD);
    Some(Byte { load, position: u32::try_from(shift / 8).ok()?, base, offset })
}

pub fn bytes_of_one_load(cx: &Context<'_>, root: Inst) -> Option<WideLoad> {
    let ty = cx.func.operand_type(root, 0);
    if !ty.is_scalar() || !ty.bits().is_multiple_of(16) {
        return None;
    }
    let leaves = leaves(cx.func, root, ty.bytes() as usize)?;
    let mut bytes: Vec<Byte> =
        leaves.into_iter().map(|leaf| byte(cx.func, leaf)).collect::<Option<_>>()?;
    bytes.sort_by_key(|byte| byte.offset);
    let lowest = &bytes[0];
    let is_adjacent = |(byte, index): (&Byte, i64)| {
        byte.base == lowest.base
            && Some(byte.offset) == lowest.offset.checked_add(index)
            && cx.func.block_of(byte.load) == cx.func.block_of(lowest.load)
    };
    let positions = || bytes.iter().map(|byte| byte.position);
    let is_big_endian = positions().rev().eq(0..ty.bytes());
    if !bytes.iter().zip(0..).all(is_adjacent) || !is_big_endian && !positions().eq(0..ty.bytes()) {
        return None;
    }

    let loads = || bytes.iter().map(|byte| byte.load);
    let first = loads().reduce(|a, b| if cx.func.precedes(a, b) { a } else { b })?;
    let place = loads().reduce(|a, b| if cx.func.precedes(a, b) { b } else { a })?;
    let (address, access) =
        (cx.func.vreg(lowest.load, 1), retyped(&cx.func.memory(lowest.load)[0], ty));
    let swaps_bytes = is_big_endian != cx.func.subtarget.data_layout.is_big_endian;
    (can_delay_load(cx.func, first, place)
        && cx.legality().is_legal_access_or_before_legalizer(
            op::G_LOAD,
            &[ty, cx.func.ty(address)],
            &access,
        )
        && (!swaps_bytes || cx.legality().is_legal_or_before_legalizer(op::G_BSWAP, &[ty]))
        && cx.pass.lowering.is_fast_access(cx.func, &access))
    .then_some(WideLoad { address, access, place, swaps_bytes })
}

pub fn load_wide(b: &mut MachineIRBuilder<'_>, wide: &WideLoad) {
    let result = b.func.vreg(b.root, 0);
    let loaded = if wide.swaps_bytes { b.func.new_vreg_like(result) } else { result };
    b.build_before(wide.place);
    b.load(op::G_LOAD, loaded, wide.address, wide.access);
    if wide.swaps_bytes {
        b.build(op::G_BSWAP, result, operands![loaded]);
    }
    b.erase_root();
}
