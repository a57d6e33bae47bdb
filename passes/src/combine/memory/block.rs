//! Turning a copy or fill of a known length into loads and stores.

use rllc_mir::{Inst, InstFlags, Int, MemOperand, Type, VReg, op};

use crate::combine::Misaligned;
use crate::{Context, OptLevel, operands};

/// The largest alignment that a stack object gets for the sake of a wider store.
const STACK_ALIGNMENT: u64 = 16;
/// The most accesses for a `G_MEMCPY_INLINE`, which has no library call to fall back on.
const INLINE_LIMIT: usize = 1 << 20;

/// A `G_MEMCPY`, `G_MEMMOVE` or `G_MEMSET`, for a target to choose the type of access by.
pub struct BlockOperation {
    pub length: u64,
    pub is_fill: bool,
    /// Of the addresses that cannot be realigned; `None` if there are none.
    pub align: Option<u64>,
}

/// The offset and type of each access. The last may overlap the one before.
pub struct Accesses(Vec<(i64, Type)>);

pub fn optimizing(cx: &Context<'_>) -> bool {
    cx.settings.simplify && cx.pass.options.opt_level != OptLevel::O0 && !cx.header.ir.is_optnone()
}

/// The stack object that the operation writes, if its alignment can still be raised.
fn movable_destination(cx: &Context<'_>, inst: Inst) -> Option<i32> {
    match cx.operand(cx.def_through_copies_if(cx.vreg(inst, 0), op::G_FRAME_INDEX)?, 1) {
        rllc_mir::Operand::FrameIndex(index) if index >= 0 => Some(index),
        _ => None,
    }
}

pub fn accesses_for_block(cx: &Context<'_>, inst: Inst, length: i64) -> Option<Accesses> {
    let (costs, opcode, memory) = (cx.pass.backend.combines(), cx.opcode(inst), cx.memory(inst));
    let written = memory.first()?;
    let is_movable = movable_destination(cx, inst).is_some();
    let align = memory[is_movable.into()..].iter().map(|access| access.base_align).min();
    let written_align = align.filter(|_| !is_movable);
    let misaligned = |ty| {
        let access =
            MemOperand { ty, offset: 0, base_align: written_align.unwrap_or(1), ..*written };
        costs.misaligned(cx, &access)
    };
    let operation =
        BlockOperation { length: length as u64, is_fill: opcode == op::G_MEMSET, align };
    let mut ty = costs.block_type(cx, &operation).unwrap_or_else(|| {
        let is_aligned = written_align.is_none_or(|align| align >= 8);
        if is_aligned || misaligned(Type::S64) != Misaligned::Unsupported {
            Type::S64
        } else {
            Type::S8
        }
    });

    let may_overlap = opcode != op::G_MEMMOVE && !memory.last()?.is_volatile();
    let limit = if opcode == op::G_MEMCPY_INLINE {
        INLINE_LIMIT
    } else {
        costs.block_store_limit(cx, opcode)
    };
    let (mut accesses, mut offset) = (Vec::new(), 0);
    while offset < length {
        if i64::from(ty.bytes()) > length - offset {
            let smaller = Type::scalar(if ty.is_vector() { 32 } else { ty.bits() / 2 });
            let needs_several = i64::from(smaller.bytes()) < length - offset;
            if !(offset > 0 && may_overlap && needs_several && misaligned(ty) == Misaligned::Fast) {
                ty = smaller;
                continue;
            }
            offset = length - i64::from(ty.bytes());
        }
        if accesses.len() == limit {
            return None;
        }
        accesses.push((offset, ty));
        offset += i64::from(ty.bytes());
    }
    Some(Accesses(accesses))
}

pub fn inline_block(cx: &mut Context<'_>, Accesses(accesses): &Accesses) {
    if let Some(&(_, widest)) = accesses.first() {
        if let Some(object) = movable_destination(cx, cx.root) {
            let wanted = STACK_ALIGNMENT.min(widest.bytes().into());
            let known = cx.memory(cx.root).iter().map(|access| access.base_align).min();
            if Some(wanted) > known && wanted > cx.frame.object(object).alignment {
                cx.frame.set_alignment(object, wanted);
            }
        }
        let simplify = std::mem::replace(&mut cx.settings.simplify, false);
        match cx.opcode(cx.root) {
            op::G_MEMSET => fill(cx, accesses, widest),
            op::G_MEMMOVE => move_block(cx, accesses),
            _ => copy_block(cx, accesses),
        }
        cx.settings.simplify = simplify;
    }
    cx.erase_root();
}

/// An operand of the root, which is also the index of its memory operand.
const DESTINATION: usize = 0;
const SOURCE: usize = 1;

fn load_part(cx: &mut Context<'_>, address: VReg, (offset, ty): (i64, Type)) -> VReg {
    cx.load(op::G_LOAD, ty, address, cx.memory(cx.root)[SOURCE].part(offset, ty))
}

fn store_part(cx: &mut Context<'_>, value: VReg, address: VReg, offset: i64) {
    cx.store(value, address, cx.memory(cx.root)[DESTINATION].part(offset, cx.ty(value)));
}

fn copy_block(cx: &mut Context<'_>, accesses: &[(i64, Type)]) {
    let [destination, source] = [DESTINATION, SOURCE].map(|index| cx.vreg(cx.root, index));
    for &(offset, ty) in accesses {
        let distance = (offset != 0).then(|| cx.constant(cx.ty(source).as_integers(), offset));
        let address = |cx: &mut Context<'_>, base: VReg| match distance {
            Some(distance) if cx.ty(base).bits() == cx.ty(distance).bits() => {
                let flags = InstFlags::NUW | InstFlags::INBOUNDS;
                cx.build_with(op::G_PTR_ADD, cx.ty(base), operands![base, distance], flags)
            }
            _ => cx.object_offset(base, offset),
        };
        let from = address(cx, source);
        let value = load_part(cx, from, (offset, ty));
        let to = address(cx, destination);
        store_part(cx, value, to, offset);
    }
}

/// All loads come first, as the two blocks may overlap.
fn move_block(cx: &mut Context<'_>, accesses: &[(i64, Type)]) {
    let [destination, source] = [DESTINATION, SOURCE].map(|index| cx.vreg(cx.root, index));
    let load = |&access: &(i64, Type)| {
        let from = cx.object_offset(source, access.0);
        load_part(cx, from, access)
    };
    let values: Vec<VReg> = accesses.iter().map(load).collect();
    for (&(offset, _), value) in accesses.iter().zip(values) {
        let to = cx.object_offset(destination, offset);
        store_part(cx, value, to, offset);
    }
}

fn fill(cx: &mut Context<'_>, accesses: &[(i64, Type)], widest: Type) {
    let (destination, byte) = (cx.vreg(cx.root, DESTINATION), cx.vreg(cx.root, 1));
    let pattern = repeat_byte(cx, byte, widest);
    for &(offset, ty) in accesses {
        let value = match ty == widest {
            true => pattern,
            false if widest.is_vector() => repeat_byte(cx, byte, ty),
            false => cx.build(op::G_TRUNC, ty, operands![pattern]),
        };
        let to = cx.object_offset(destination, offset);
        store_part(cx, value, to, offset);
    }
}

fn repeat_byte(cx: &mut Context<'_>, byte: VReg, ty: Type) -> VReg {
    let width = ty.element_bits();
    let ones = (0..width / 8)
        .fold(Int::zero(width), |ones, index| &ones | &Int::one_bit(width, 8 * index));
    if let Some(value) = cx.constant_value(byte).filter(|value| !ty.is_vector() || value.is_zero())
    {
        return cx.int_constant(ty, &(&ones * &value.zext(8).zext(width)));
    }
    let mut lane = cx.resize(op::G_ZEXT, ty.element(), byte);
    if width > 8 {
        let ones = cx.int_constant(ty.element(), &ones);
        lane = cx.build(op::G_MUL, ty.element(), operands![lane, ones]);
    }
    if ty.is_vector() { cx.splat(ty, lane) } else { lane }
}
