//! Load narrowing: loading only the part of a value that is used.

use rllc_mir::{Function, Inst, MemFlags, MemOperand, MemSource, Opcode, Type, VReg, op};

use super::{can_delay_load, retyped};
use crate::{Context, MachineIRBuilder};

pub fn can_narrow_load(cx: &Context<'_>, load: Inst, opcode: Opcode, bits: i64) -> bool {
    let (ty, bits) = (cx.func.operand_type(load, 0), bits as u32);
    let Some(access) = cx.func.memory(load).first() else { return false };
    // An atomic or volatile access must keep its size. On big-endian targets the low bits are at
    // another address.
    let may_shrink = access.is_simple() && !cx.func.subtarget.data_layout.is_big_endian;
    let types = [ty, cx.func.operand_type(load, 1)];
    !ty.is_vector()
        && (8..ty.bits()).contains(&bits)
        && bits.is_power_of_two()
        && (bits == access.ty.bits() || bits < access.ty.bits() && may_shrink)
        && cx.legality().is_legal_access_or_before_legalizer(
            opcode,
            &types,
            &retyped(access, Type::scalar(bits)),
        )
}

pub fn narrow_load(b: &mut MachineIRBuilder<'_>, load: Inst, opcode: Opcode, bits: i64) {
    let access = retyped(&b.func.memory(load)[0], Type::scalar(bits as u32));
    b.build_before(load);
    b.load(opcode, b.func.vreg(b.root, 0), b.func.vreg(load, 1), access);
    b.func.erase(load);
    b.erase_root();
}

/// The memory operand for one lane. As in llc, its offset is unknown and its alignment is that of
/// any lane, even if the index is constant.
fn lane_access(func: &Function, load: Inst) -> Option<MemOperand> {
    let whole = func.memory(load).first()?;
    let lane = retyped(whole, func.operand_type(load, 0).element());
    let base_align = lane.part(lane.ty.bytes().into(), lane.ty).align().min(whole.align());
    Some(MemOperand { source: MemSource::Unknown, offset: 0, base_align, ..lane })
}

pub fn can_load_lane(cx: &Context<'_>, load: Inst) -> bool {
    let ty = cx.func.operand_type(load, 0);
    let is_whole = cx
        .func
        .memory(load)
        .iter()
        .all(|access| access.is_simple() && access.ty.bits() == ty.bits());
    is_whole
        && ty.is_fixed_vector()
        && ty.element_bits().is_multiple_of(8)
        && can_delay_load(cx.func, load, cx.root)
        && lane_access(cx.func, load).is_some_and(|access| {
            let types = [access.ty, cx.func.operand_type(load, 1)];
            cx.legality().is_legal_access_or_before_legalizer(op::G_LOAD, &types, &access)
                && cx.pass.lowering.is_fast_access(cx.func, &access)
        })
}

pub fn load_lane(b: &mut MachineIRBuilder<'_>, load: Inst, index: VReg) {
    let Some(access) = lane_access(b.func, load) else { return };
    let address = b.lane_address(b.func.vreg(load, 1), b.func.operand_type(load, 0), index);
    let access = MemOperand { flags: MemFlags::LOAD, ..access };
    b.load(op::G_LOAD, b.func.vreg(b.root, 0), address, access);
    b.func.erase(load);
    b.erase_root();
}
