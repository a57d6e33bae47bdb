//! Accesses to scalable vectors, and to their parts.
//!
//! A subvector that starts at a register boundary of its group is a sub-register, which the
//! selector copies. Any other is moved with vslideup or vslidedown, within the one register that
//! holds it.

use rllc_mir::{Operand, Predicate, Type, VReg, op};
use rllc_passes::analysis::def_if;
use rllc_passes::legality::Action;
use rllc_passes::legalizer::{Outcome, Unable, apply, immediate, registers, replaced};
use rllc_passes::{Dest, MachineIRBuilder, operands};
use rllc_riscv_facts::{feature, op as riscv};

use crate::legality::{Isa, VECTOR_BLOCK_BITS};

/// The bits of a policy operand: tail agnostic and mask agnostic.
const TAIL_AGNOSTIC: i64 = 1;
const MASK_AGNOSTIC: i64 = 2;

/// A misaligned vector is accessed as a vector of bytes.
pub fn load_or_store(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ty = b.func.operand_type(b.root, 0);
    let align = b.func.memory(b.root).first().ok_or(Unable)?.align();
    if align >= ty.element().bytes().into() || b.func.subtarget.has(feature::UNALIGNED_VECTOR_MEM) {
        return Ok(());
    }
    apply(b, Action::Bitcast(0, Type::scalable(ty.bytes(), Type::S8)))
}

/// The VL operand for all lanes (VLMAX), and an all-ones mask.
fn all_lanes(b: &mut MachineIRBuilder<'_>, ty: Type) -> (VReg, VReg) {
    let length = b.constant(Isa::of(&b.func.subtarget).xlen, -1);
    (length, b.build(riscv::G_VMSET_VL, ty.with_element(Type::S1), operands![length]))
}

pub fn whole_length(b: &mut MachineIRBuilder<'_>, ty: Type) -> VReg {
    all_lanes(b, ty).0
}

/// `count * vscale`
fn scaled(b: &mut MachineIRBuilder<'_>, count: u32) -> VReg {
    let xlen = Isa::of(&b.func.subtarget).xlen;
    b.build(op::G_VSCALE, xlen, &[Operand::Int { width: xlen.bits(), value: count.into() }])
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

    fn extract(&self, b: &mut MachineIRBuilder<'_>, group: VReg) -> VReg {
        if self.ty == b.func.ty(group) { group } else { subvector(b, self.ty, group, self.start) }
    }
}

fn subvector(b: &mut MachineIRBuilder<'_>, dest: impl Into<Dest>, whole: VReg, index: u32) -> VReg {
    b.build(op::G_EXTRACT_SUBVECTOR, dest, operands![whole, i64::from(index)])
}

fn with_subvector(
    b: &mut MachineIRBuilder<'_>,
    dest: impl Into<Dest>,
    [whole, part]: [VReg; 2],
    index: u32,
) -> VReg {
    b.build(op::G_INSERT_SUBVECTOR, dest, operands![whole, part, i64::from(index)])
}

/// Extends a mask to a byte for each lane, since masks cannot be slid.
fn spread(b: &mut MachineIRBuilder<'_>, mask: VReg) -> VReg {
    b.build(op::G_ZEXT, b.func.ty(mask).with_element(Type::S8), operands![mask])
}

/// The inverse of [`spread`].
fn condense(b: &mut MachineIRBuilder<'_>, mask: VReg, bytes: VReg) {
    let zero = b.constant(b.func.ty(bytes), 0);
    b.build(op::G_ICMP, mask, operands![Predicate::Ne, bytes, zero]);
}

pub fn extract(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([part, whole], index) = (registers(&b.context()), immediate(&b.context(), 2)?);
    let ty = b.func.ty(part);
    if index == 0 {
        return Ok(());
    }
    if ty.element() == Type::S1 {
        let bytes = spread(b, whole);
        let bytes = subvector(b, ty.with_element(Type::S8), bytes, index);
        condense(b, part, bytes);
        return replaced(b);
    }
    let holder = Holder::of(b.func.ty(whole), index);
    if holder.start == index {
        return Ok(());
    }
    let register = holder.extract(b, whole);
    let distance = scaled(b, index - holder.start);
    let (length, mask) = all_lanes(b, holder.ty);
    let rest = b.undef(holder.ty);
    let inputs = operands![rest, register, distance, mask, length, TAIL_AGNOSTIC | MASK_AGNOSTIC];
    let slid = b.build(riscv::G_VSLIDEDOWN_VL, holder.ty, inputs);
    subvector(b, part, slid, 0);
    replaced(b)
}

pub fn insert(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, whole, part], index) = (registers(&b.context()), immediate(&b.context(), 3)?);
    let (ty, part_type) = (b.func.ty(whole), b.func.ty(part));
    if index == 0 && def_if(b.func, whole, op::G_IMPLICIT_DEF).is_some() {
        return Ok(());
    }
    if ty.element() == Type::S1 {
        return insert_mask(b, index);
    }
    let holder = Holder::of(ty, index);
    let offset = index - holder.start;
    if offset == 0 && part_type.bits() >= VECTOR_BLOCK_BITS {
        return Ok(());
    }
    let register = holder.extract(b, whole);
    let undefined = b.undef(holder.ty);
    let padded = with_subvector(b, holder.ty, [undefined, part], 0);
    let (_, mask) = all_lanes(b, holder.ty);
    let length = scaled(b, part_type.lanes());
    let dest = if holder.ty == ty { Dest::from(result) } else { holder.ty.into() };
    let updated = if offset == 0 {
        b.build(riscv::G_VMV_V_V_VL, dest, operands![register, padded, length])
    } else {
        let distance = scaled(b, offset);
        let end = b.build(op::G_ADD, b.func.ty(length), operands![distance, length]);
        let has_tail = offset + part_type.lanes() < holder.ty.lanes();
        let policy = if has_tail { 0 } else { TAIL_AGNOSTIC };
        let inputs = operands![register, padded, distance, mask, end, policy];
        b.build(riscv::G_VSLIDEUP_VL, dest, inputs)
    };
    if updated != result {
        with_subvector(b, result, [whole, updated], holder.start);
    }
    replaced(b)
}

fn insert_mask(b: &mut MachineIRBuilder<'_>, index: u32) -> Outcome {
    let [result, whole, part] = registers(&b.context());
    let ty = b.func.ty(whole);
    if b.func.ty(part).lanes() >= 8 {
        return apply(b, Action::Bitcast(0, Type::scalable(ty.lanes() / 8, Type::S8)));
    }
    let inputs = [spread(b, whole), spread(b, part)];
    let bytes = with_subvector(b, ty.with_element(Type::S8), inputs, index);
    condense(b, result, bytes);
    replaced(b)
}
