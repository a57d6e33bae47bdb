//! Turning a memcpy, memmove or memset of a known length into loads and stores.

use rllc_mir::{Function, Inst, InstFlags, Int, MemOperand, Type, VReg, op};

use crate::analysis::{constant_value, def_through_copies_if};
use crate::{Context, MachineIRBuilder, Misaligned, OptLevel, operands};

/// The largest alignment that a stack object gets for the sake of a wider store.
const STACK_ALIGNMENT: u64 = 16;
/// The most accesses for a `G_MEMCPY_INLINE`, which has no libcall to fall back on.
const INLINE_LIMIT: usize = 1 << 20;

/// A `G_MEMCPY`, `G_MEMMOVE` or `G_MEMSET`, for a target to choose the type of access by.
pub struct MemOp {
    pub length: u64,
    pub is_memset: bool,
    /// The alignment of the pointers whose alignment cannot be raised; `None` if there are none.
    pub align: Option<u64>,
}

/// The offset and type of each access. The last may overlap the one before.
pub struct Accesses(Vec<(i64, Type)>);

pub fn optimizing(cx: &Context<'_>) -> bool {
    cx.settings.simplify
        && cx.pass.options.opt_level != OptLevel::O0
        && !cx.func.header.ir.is_optnone()
}

/// The stack object that the operation writes, if its alignment can still be raised.
fn movable_destination(func: &Function, inst: Inst) -> Option<i32> {
    match func.operand(def_through_copies_if(func, func.vreg(inst, 0), op::G_FRAME_INDEX)?, 1) {
        rllc_mir::Operand::FrameIndex(index) if index >= 0 => Some(index),
        _ => None,
    }
}

#[doc(alias = "findOptimalMemOpLowering")]
pub fn mem_op_accesses(cx: &Context<'_>, inst: Inst, length: i64) -> Option<Accesses> {
    let (costs, opcode, memory) = (cx.pass.lowering, cx.func.opcode(inst), cx.func.memory(inst));
    let written = memory.first()?;
    let is_movable = movable_destination(cx.func, inst).is_some();
    let align = memory[is_movable.into()..].iter().map(|access| access.base_align).min();
    let written_align = align.filter(|_| !is_movable);
    let misaligned = |ty| {
        let access =
            MemOperand { ty, offset: 0, base_align: written_align.unwrap_or(1), ..*written };
        costs.misaligned(cx.func, &access)
    };
    let operation = MemOp { length: length as u64, is_memset: opcode == op::G_MEMSET, align };
    let mut ty = costs.optimal_mem_op_type(cx.func, &operation).unwrap_or_else(|| {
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
        costs.max_stores_per_mem_op(cx.func, opcode)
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

#[doc(alias = "lowerMemCpyFamily")]
pub fn inline_mem_op(b: &mut MachineIRBuilder<'_>, Accesses(accesses): &Accesses) {
    if let Some(&(_, widest)) = accesses.first() {
        if let Some(object) = movable_destination(b.func, b.root) {
            let wanted = STACK_ALIGNMENT.min(widest.bytes().into());
            let known = b.func.memory(b.root).iter().map(|access| access.base_align).min();
            if Some(wanted) > known && wanted > b.func.frame.object(object).alignment {
                b.func.frame.set_alignment(object, wanted);
            }
        }
        let simplify = std::mem::replace(&mut b.settings.simplify, false);
        match b.func.opcode(b.root) {
            op::G_MEMSET => lower_memset(b, accesses, widest),
            op::G_MEMMOVE => lower_memmove(b, accesses),
            _ => lower_memcpy(b, accesses),
        }
        b.settings.simplify = simplify;
    }
    b.erase_root();
}

/// An operand of the root, which is also the index of its memory operand.
const DESTINATION: usize = 0;
const SOURCE: usize = 1;

fn load_part(b: &mut MachineIRBuilder<'_>, address: VReg, (offset, ty): (i64, Type)) -> VReg {
    b.load(op::G_LOAD, ty, address, b.func.memory(b.root)[SOURCE].part(offset, ty))
}

fn store_part(b: &mut MachineIRBuilder<'_>, value: VReg, address: VReg, offset: i64) {
    b.store(value, address, b.func.memory(b.root)[DESTINATION].part(offset, b.func.ty(value)));
}

fn lower_memcpy(b: &mut MachineIRBuilder<'_>, accesses: &[(i64, Type)]) {
    let [destination, source] = [DESTINATION, SOURCE].map(|index| b.func.vreg(b.root, index));
    for &(offset, ty) in accesses {
        let distance = (offset != 0).then(|| b.constant(b.func.ty(source).as_integers(), offset));
        let address = |b: &mut MachineIRBuilder<'_>, base: VReg| match distance {
            Some(distance) if b.func.ty(base).bits() == b.func.ty(distance).bits() => {
                let flags = InstFlags::NUW | InstFlags::INBOUNDS;
                b.build_with(op::G_PTR_ADD, b.func.ty(base), operands![base, distance], flags)
            }
            _ => b.object_ptr_offset(base, offset),
        };
        let from = address(b, source);
        let value = load_part(b, from, (offset, ty));
        let to = address(b, destination);
        store_part(b, value, to, offset);
    }
}

/// All loads come first, as the source and the destination may overlap.
fn lower_memmove(b: &mut MachineIRBuilder<'_>, accesses: &[(i64, Type)]) {
    let [destination, source] = [DESTINATION, SOURCE].map(|index| b.func.vreg(b.root, index));
    let load = |&access: &(i64, Type)| {
        let from = b.object_ptr_offset(source, access.0);
        load_part(b, from, access)
    };
    let values: Vec<VReg> = accesses.iter().map(load).collect();
    for (&(offset, _), value) in accesses.iter().zip(values) {
        let to = b.object_ptr_offset(destination, offset);
        store_part(b, value, to, offset);
    }
}

fn lower_memset(b: &mut MachineIRBuilder<'_>, accesses: &[(i64, Type)], widest: Type) {
    let (destination, byte) = (b.func.vreg(b.root, DESTINATION), b.func.vreg(b.root, 1));
    let pattern = memset_value(b, byte, widest);
    for &(offset, ty) in accesses {
        let value = match ty == widest {
            true => pattern,
            false if widest.is_vector() || !b.pass.lowering.truncate_is_free(widest, ty) => {
                memset_value(b, byte, ty)
            }
            false => b.build(op::G_TRUNC, ty, operands![pattern]),
        };
        let to = b.object_ptr_offset(destination, offset);
        store_part(b, value, to, offset);
    }
}

fn memset_value(b: &mut MachineIRBuilder<'_>, byte: VReg, ty: Type) -> VReg {
    let width = ty.element_bits();
    let ones = (0..width / 8)
        .fold(Int::zero(width), |ones, index| &ones | &Int::one_bit(width, 8 * index));
    if let Some(value) =
        constant_value(b.func, byte).filter(|value| !ty.is_vector() || value.is_zero())
    {
        return b.int_constant(ty, &(&ones * &value.zext(8).zext(width)));
    }
    // For a single byte this is an unused copy, which llc leaves too.
    let (extended, mut lane) = (b.ext_or_trunc(op::G_ZEXT, ty.element(), byte), byte);
    if b.func.ty(byte).bits() != 8 || width > 8 {
        let ones = b.int_constant(ty.element(), &ones);
        lane = b.build(op::G_MUL, ty.element(), operands![extended, ones]);
    }
    if ty.is_vector() { b.splat(ty, lane) } else { lane }
}
