//! What reads the stack frame itself: frame records and the return address.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::frame::FrameFlags;
use rllc_mir::{Function, Operand, VReg};
use rllc_passes::MachineIRBuilder;

pub fn note_return_address_taken(func: &mut Function) {
    func.frame.flags |= FrameFlags::RETURN_ADDRESS_TAKEN;
}

pub fn incoming_return_address(b: &mut MachineIRBuilder<'_>) -> VReg {
    note_return_address_taken(b.func);
    b.live_in(reg::LR, class::GPR64)
}

pub fn frame_record(b: &mut MachineIRBuilder<'_>, depth: i64) -> Operand {
    b.func.frame.flags |= FrameFlags::FRAME_ADDRESS_TAKEN;
    (0..depth).fold(reg::FP.into(), |record, _| {
        b.build(op::LDRXui, class::GPR64common, &[record, 0.into()]).into()
    })
}
