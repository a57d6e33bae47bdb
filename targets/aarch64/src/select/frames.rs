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
    let known =
        b.func.header.live_ins.iter().find_map(|&(live, value)| value.filter(|_| live == reg::LR));
    let value = known.unwrap_or_else(|| {
        let value = b.func.new_vreg_of_class(class::GPR64);
        b.func.header.live_ins.push((reg::LR, Some(value)));
        value
    });
    if b.func.def(value).is_none() {
        let entry = b.func.blocks()[0];
        let start = b.func.block_start(entry);
        b.at(start, |b| b.copy(value, reg::LR));
        let live_ins = &mut b.func.block_mut(entry).live_ins;
        if live_ins.iter().all(|&(live, _)| live != reg::LR) {
            live_ins.push((reg::LR, u64::MAX));
        }
    }
    value
}

pub fn frame_record(b: &mut MachineIRBuilder<'_>, depth: i64) -> Operand {
    b.func.frame.flags |= FrameFlags::FRAME_ADDRESS_TAKEN;
    (0..depth).fold(reg::FP.into(), |record, _| {
        b.build(op::LDRXui, class::GPR64common, &[record, 0.into()]).into()
    })
}
