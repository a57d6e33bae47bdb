//! Casts between address spaces. LDS and the stack each appear among flat addresses at an
//! *aperture*, which gives the high word. Their null pointer is -1.

use rllc_amdgpu_facts::intrinsic::{amdgcn_mbcnt_hi, amdgcn_mbcnt_lo};
use rllc_amdgpu_facts::{class, feature, op::*, reg};
use rllc_mir::{Constraint, Function, Opcode, PhysReg, Predicate, RegClass, Type, VReg};
use rllc_passes::analysis::direct_constant;
use rllc_passes::legalizer::shorthand::{binary, compare, compare_into, with_constant};
use rllc_passes::legalizer::{Outcome, Unable, pieces, replaced, require};
use rllc_passes::{Dest, MachineIRBuilder, operands};

use super::arguments::{has_implicit_queue_fields, load_field, load_implicit};
use super::{call, result};
use crate::addressing::{BUFFERS, CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::function_info::FunctionInfo;
use crate::subtarget::wave_size;

fn read_special(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    register: PhysReg,
    class: RegClass,
) -> VReg {
    let ty = Type::scalar(b.func.facts().class(class).size());
    b.build(opcode, Dest::New(ty, Constraint::Class(class)), operands![register])
}

fn aperture(b: &mut MachineIRBuilder<'_>, space: u32) -> VReg {
    let (register, in_arguments, in_queue) = match space {
        LOCAL => (reg::SRC_SHARED_BASE, 196, 64),
        _ => (reg::SRC_PRIVATE_BASE, 192, 68),
    };
    if b.func.subtarget.has(feature::APERTURE_REGS) {
        let base = read_special(b, COPY, register, class::SReg_64);
        b.unmerge(Type::S32, base)[1]
    } else if has_implicit_queue_fields(&b.context()) {
        load_implicit(b, in_arguments, Type::S32)
    } else {
        load_field(b, "queuePtr", in_queue, Type::S32)
    }
}

/// Whether each lane's stack has flat addresses of its own.
fn is_per_lane(func: &Function, space: u32) -> bool {
    space == PRIVATE && func.subtarget.has(feature::GLOBALLY_ADDRESSABLE_SCRATCH)
}

/// The number of the lane ends at this bit of a flat address's high word.
const LANE_END: u32 = 25;

fn null_value(ty: Type) -> i64 {
    if ty.address_space() == FLAT { 0 } else { -1 }
}

fn is_never_null(func: &Function, pointer: VReg) -> bool {
    let null = null_value(func.ty(pointer));
    func.def(pointer).is_some_and(|def| {
        matches!(func.opcode(def), G_FRAME_INDEX | G_GLOBAL_VALUE | G_BLOCK_ADDR)
    }) || direct_constant(func, pointer).is_some_and(|value| value.to_i64() != Some(null))
}

fn input_pointer(b: &MachineIRBuilder<'_>) -> Outcome<VReg> {
    b.func.inputs(b.root).next().filter(|&input| b.func.ty(input).is_pointer()).ok_or(Unable)
}

pub fn cast(b: &mut MachineIRBuilder<'_>, is_nonnull: bool) -> Outcome {
    let (dest, source) = (result(&b.context())?, input_pointer(b)?);
    let (to, from) = (b.func.ty(dest), b.func.ty(source));
    require(to.is_pointer() && to != from)?;
    let is_nonnull = is_nonnull || is_never_null(b.func, source);
    let is_plain = |space| matches!(space, FLAT | GLOBAL | CONSTANT) || space > *BUFFERS.end();
    match (from.address_space(), to.address_space()) {
        (from, to) if is_plain(from) && is_plain(to) => {
            _ = b.build(G_BITCAST, dest, operands![source])
        }
        (FLAT, LOCAL | PRIVATE) if is_nonnull => _ = to_segment(b, dest.into(), source),
        (LOCAL | PRIVATE, FLAT) if is_nonnull => _ = to_flat(b, dest.into(), source),
        (FLAT, LOCAL | PRIVATE) => {
            let [new_null, old_null] = [to, from].map(|ty| b.constant(ty, null_value(ty)));
            let converted = to_segment(b, to.into(), source);
            let is_valid = compare(b, Predicate::Ne, source, old_null);
            b.build_from(G_SELECT, dest, &[is_valid, converted, new_null]);
        }
        (LOCAL | PRIVATE, FLAT) => {
            let converted = to_flat(b, to.into(), source);
            let [old_null, new_null] = [from, to].map(|ty| b.constant(ty, null_value(ty)));
            let is_valid = compare(b, Predicate::Ne, source, old_null);
            b.build_from(G_SELECT, dest, &[is_valid, converted, new_null]);
        }
        (_, CONSTANT_32_BIT) if from.bits() == 64 => _ = pieces::extract(b, dest, source, 0),
        (CONSTANT_32_BIT, _) if to.bits() == 64 => widen_constant_address(b, dest, source),
        // The spaces do not overlap, so the cast gives poison.
        _ => _ = b.undef(dest),
    }
    replaced(b)
}

fn widen_constant_address(b: &mut MachineIRBuilder<'_>, dest: VReg, source: VReg) {
    let low = b.cast(Type::S32, source);
    match FunctionInfo::of(b.func).number("highBitsOf32BitAddress") {
        0 => {
            let address = b.build(G_ZEXT, Type::S64, operands![low]);
            b.cast(dest, address)
        }
        high => {
            let high = b.constant(Type::S32, high.into());
            b.merge(dest, &[low, high])
        }
    };
}

fn to_segment(b: &mut MachineIRBuilder<'_>, dest: Dest, flat: VReg) -> VReg {
    if !is_per_lane(b.func, b.dest_type(dest).address_space()) {
        return pieces::extract(b, dest, flat, 0);
    }
    let low = pieces::extract(b, Type::S32, flat, 0);
    let base = read_special(b, S_MOV_B32, reg::SRC_FLAT_SCRATCH_BASE_LO, class::SReg_32);
    let offset = binary(b, G_SUB, low, base);
    b.cast(dest, offset)
}

fn to_flat(b: &mut MachineIRBuilder<'_>, dest: Dest, source: VReg) -> VReg {
    let (low, space) = (b.cast(Type::S32, source), b.func.ty(source).address_space());
    if !is_per_lane(b.func, space) {
        let high = aperture(b, space);
        return b.merge(dest, &[low, high]);
    }
    let [all, zero] = [-1, 0].map(|value| b.constant(Type::S32, value));
    let lanes = wave_size(&b.func.subtarget);
    let mut lane = call(b, amdgcn_mbcnt_lo, Type::S32, &[all, zero]);
    if lanes == 64 {
        lane = call(b, amdgcn_mbcnt_hi, Type::S32, &[all, lane]);
    }
    let high = with_constant(b, G_SHL, lane, LANE_END - lanes.ilog2());
    let offset = b.merge(b.dest_type(dest), &[low, high]);
    let base = read_special(b, S_MOV_B64, reg::SRC_FLAT_SCRATCH_BASE, class::SReg_64);
    b.build(G_PTR_ADD, dest, operands![offset, base])
}

/// Whether a flat address is in the aperture of `space`.
pub fn test(b: &mut MachineIRBuilder<'_>, space: u32) -> Outcome {
    let (dest, address) = (result(&b.context())?, input_pointer(b)?);
    require(b.func.ty(address).bits() == 64)?;
    let high = b.unmerge(Type::S32, address)[1];
    if is_per_lane(b.func, space) {
        let base = read_special(b, S_MOV_B32, reg::SRC_FLAT_SCRATCH_BASE_HI, class::SReg_32);
        let difference = binary(b, G_XOR, high, base);
        let limit = b.constant(Type::S32, 2 << LANE_END);
        compare_into(b, dest, Predicate::Ult, difference, limit);
    } else {
        let aperture = aperture(b, space);
        compare_into(b, dest, Predicate::Eq, high, aperture);
    }
    replaced(b)
}
