//! Accesses to scalable vectors, and to their parts.
//!
//! A part that starts a register of its group is a sub-register, which the selector copies. Any
//! other slides within the one register that holds it.

use rllc_mir::{Operand, Predicate, Type, VReg, op};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::{Outcome, Unable, apply, immediate, registers, replaced};
use rllc_passes::{Context, Dest, operands};
use rllc_riscv_facts::{feature, op as riscv};

use crate::legality::{Isa, VECTOR_BLOCK_BITS};

/// The bits of a policy operand: which lanes may be overwritten with anything.
const TAIL_AGNOSTIC: i64 = 1;
const MASK_AGNOSTIC: i64 = 2;

/// Lanes that are not aligned are accessed as bytes.
pub fn load_or_store(cx: &mut Context<'_>) -> Outcome {
    let ty = cx.operand_type(cx.root, 0);
    let align = cx.memory(cx.root).first().ok_or(Unable)?.align();
    if align >= ty.element().bytes().into() || cx.subtarget.has(feature::UNALIGNED_VECTOR_MEM) {
        return Ok(());
    }
    apply(cx, Action::Bitcast(0, Type::scalable(ty.bytes(), Type::S8)))
}

/// The vector length that means "all lanes", and a mask that enables them.
fn all_lanes(cx: &mut Context<'_>, ty: Type) -> (VReg, VReg) {
    let length = cx.constant(Isa::of(&cx.subtarget).xlen, -1);
    (length, cx.build(riscv::G_VMSET_VL, ty.with_element(Type::S1), operands![length]))
}

pub fn whole_length(cx: &mut Context<'_>, ty: Type) -> VReg {
    all_lanes(cx, ty).0
}

/// `count * vscale`
fn scaled(cx: &mut Context<'_>, count: u32) -> VReg {
    let xlen = Isa::of(&cx.subtarget).xlen;
    cx.build(op::G_VSCALE, xlen, &[Operand::Int { width: xlen.bits(), value: count.into() }])
}

/// The register of `group` that holds lane `index`, or all of a smaller vector.
struct Holder {
    ty: Type,
    /// Its first lane in the group.
    start: u32,
}

impl Holder {
    fn of(group: Type, index: u32) -> Holder {
        let lanes = (VECTOR_BLOCK_BITS / group.element_bits()).min(group.lanes());
        Holder { ty: group.with_lanes(lanes), start: index - index % lanes }
    }

    fn extract(&self, cx: &mut Context<'_>, group: VReg) -> VReg {
        if self.ty == cx.ty(group) { group } else { subvector(cx, self.ty, group, self.start) }
    }
}

fn subvector(cx: &mut Context<'_>, dest: impl Into<Dest>, whole: VReg, index: u32) -> VReg {
    cx.build(op::G_EXTRACT_SUBVECTOR, dest, operands![whole, i64::from(index)])
}

fn with_subvector(
    cx: &mut Context<'_>,
    dest: impl Into<Dest>,
    [whole, part]: [VReg; 2],
    index: u32,
) -> VReg {
    cx.build(op::G_INSERT_SUBVECTOR, dest, operands![whole, part, i64::from(index)])
}

/// A byte for each lane of a mask, since masks do not slide.
fn spread(cx: &mut Context<'_>, mask: VReg) -> VReg {
    cx.build(op::G_ZEXT, cx.ty(mask).with_element(Type::S8), operands![mask])
}

/// The inverse of [`spread`].
fn condense(cx: &mut Context<'_>, mask: VReg, bytes: VReg) {
    let zero = cx.constant(cx.ty(bytes), 0);
    cx.build(op::G_ICMP, mask, operands![Predicate::Ne, bytes, zero]);
}

pub fn extract(cx: &mut Context<'_>) -> Outcome {
    let ([part, whole], index) = (registers(cx), immediate(cx, 2)?);
    let ty = cx.ty(part);
    if index == 0 {
        return Ok(());
    }
    if ty.element() == Type::S1 {
        let bytes = spread(cx, whole);
        let bytes = subvector(cx, ty.with_element(Type::S8), bytes, index);
        condense(cx, part, bytes);
        return replaced(cx);
    }
    let holder = Holder::of(cx.ty(whole), index);
    if holder.start == index {
        return Ok(());
    }
    let register = holder.extract(cx, whole);
    let distance = scaled(cx, index - holder.start);
    let (length, mask) = all_lanes(cx, holder.ty);
    let rest = cx.undef(holder.ty);
    let inputs = operands![rest, register, distance, mask, length, TAIL_AGNOSTIC | MASK_AGNOSTIC];
    let slid = cx.build(riscv::G_VSLIDEDOWN_VL, holder.ty, inputs);
    subvector(cx, part, slid, 0);
    replaced(cx)
}

pub fn insert(cx: &mut Context<'_>) -> Outcome {
    let ([result, whole, part], index) = (registers(cx), immediate(cx, 3)?);
    let (ty, part_type) = (cx.ty(whole), cx.ty(part));
    if index == 0 && cx.def_if(whole, op::G_IMPLICIT_DEF).is_some() {
        return Ok(());
    }
    if ty.element() == Type::S1 {
        return insert_mask(cx, index);
    }
    let holder = Holder::of(ty, index);
    let offset = index - holder.start;
    if offset == 0 && part_type.bits() >= VECTOR_BLOCK_BITS {
        return Ok(());
    }
    let register = holder.extract(cx, whole);
    let undefined = cx.undef(holder.ty);
    let padded = with_subvector(cx, holder.ty, [undefined, part], 0);
    let (_, mask) = all_lanes(cx, holder.ty);
    let length = scaled(cx, part_type.lanes());
    let dest = if holder.ty == ty { Dest::from(result) } else { holder.ty.into() };
    let updated = if offset == 0 {
        cx.build(riscv::G_VMV_V_V_VL, dest, operands![register, padded, length])
    } else {
        let distance = scaled(cx, offset);
        let end = cx.build(op::G_ADD, cx.ty(length), operands![distance, length]);
        let has_tail = offset + part_type.lanes() < holder.ty.lanes();
        let policy = if has_tail { 0 } else { TAIL_AGNOSTIC };
        let inputs = operands![register, padded, distance, mask, end, policy];
        cx.build(riscv::G_VSLIDEUP_VL, dest, inputs)
    };
    if updated != result {
        with_subvector(cx, result, [whole, updated], holder.start);
    }
    replaced(cx)
}

fn insert_mask(cx: &mut Context<'_>, index: u32) -> Outcome {
    let [result, whole, part] = registers(cx);
    let ty = cx.ty(whole);
    if cx.ty(part).lanes() >= 8 {
        return apply(cx, Action::Bitcast(0, Type::scalable(ty.lanes() / 8, Type::S8)));
    }
    let inputs = [spread(cx, whole), spread(cx, part)];
    let bytes = with_subvector(cx, ty.with_element(Type::S8), inputs, index);
    condense(cx, result, bytes);
    replaced(cx)
}
