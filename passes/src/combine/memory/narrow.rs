//! Loading only the part of a value that is used.

use rllc_mir::{Inst, MemFlags, MemOperand, MemSource, Opcode, Type, VReg, op};

use super::{can_delay_load, retyped};
use crate::{Context, operands};

pub fn can_narrow_load(cx: &Context<'_>, load: Inst, opcode: Opcode, bits: i64) -> bool {
    let (ty, bits) = (cx.operand_type(load, 0), bits as u32);
    let Some(access) = cx.memory(load).first() else { return false };
    // An atomic or volatile access keeps its size, and big-endian low bits are elsewhere.
    let may_shrink = access.is_simple() && !cx.subtarget.data_layout.is_big_endian;
    let types = [ty, cx.operand_type(load, 1)];
    !ty.is_vector()
        && (8..ty.bits()).contains(&bits)
        && bits.is_power_of_two()
        && (bits == access.ty.bits() || bits < access.ty.bits() && may_shrink)
        && cx.is_legal_access_or_before_legalizer(
            opcode,
            &types,
            &retyped(access, Type::scalar(bits)),
        )
}

pub fn narrow_load(cx: &mut Context<'_>, load: Inst, opcode: Opcode, bits: i64) {
    let access = retyped(&cx.memory(load)[0], Type::scalar(bits as u32));
    cx.build_before(load);
    cx.load(opcode, cx.vreg(cx.root, 0), cx.vreg(load, 1), access);
    cx.erase(load);
    cx.erase_root();
}

/// As in llc, it claims only what holds of every lane, even if the index is constant.
fn lane_access(cx: &Context<'_>, load: Inst) -> Option<MemOperand> {
    let whole = cx.memory(load).first()?;
    let lane = retyped(whole, cx.operand_type(load, 0).element());
    let base_align = lane.part(lane.ty.bytes().into(), lane.ty).align().min(whole.align());
    Some(MemOperand { source: MemSource::Unknown, offset: 0, base_align, ..lane })
}

pub fn can_load_lane(cx: &Context<'_>, load: Inst) -> bool {
    let ty = cx.operand_type(load, 0);
    let is_whole =
        cx.memory(load).iter().all(|access| access.is_simple() && access.ty.bits() == ty.bits());
    is_whole
        && ty.is_fixed_vector()
        && ty.element_bits().is_multiple_of(8)
        && can_delay_load(cx, load, cx.root)
        && lane_access(cx, load).is_some_and(|access| {
            let types = [access.ty, cx.operand_type(load, 1)];
            cx.is_legal_access_or_before_legalizer(op::G_LOAD, &types, &access)
                && cx.is_fast_access(&access)
        })
}

pub fn load_lane(cx: &mut Context<'_>, load: Inst, index: VReg) {
    let Some(access) = lane_access(cx, load) else { return };
    let address = cx.lane_address(cx.vreg(load, 1), cx.operand_type(load, 0), index);
    let access = MemOperand { flags: MemFlags::LOAD, ..access };
    cx.load(op::G_LOAD, cx.vreg(cx.root, 0), address, access);
    cx.erase(load);
    cx.erase_root();
}

impl Context<'_> {
    /// The address of a lane of the vector at `base`. It stays within the vector for any index.
    pub fn lane_address(&mut self, base: VReg, vector: Type, mut index: VReg) -> VReg {
        let (lanes, index_type) = (vector.lanes(), self.ty(index));
        if self.direct_constant(index).is_none_or(|lane| lane.at_most(lanes) == lanes) {
            index = self.frozen_index(index);
            let last = self.constant(index_type, i64::from(lanes) - 1);
            let clamp = if lanes.is_power_of_two() { op::G_AND } else { op::G_UMIN };
            index = self.build(clamp, index_type, operands![index, last]);
        }
        let offset_type = self.ty(base).as_integers();
        if offset_type != index_type {
            index = self.resize(op::G_SEXT, offset_type, index);
        }
        let size = self.constant(offset_type, vector.element().bytes().into());
        let offset = self.build(op::G_MUL, offset_type, operands![index, size]);
        self.build(op::G_PTR_ADD, self.ty(base), operands![base, offset])
    }
}
