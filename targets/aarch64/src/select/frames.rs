//! What reads the stack frame itself: frame records and the return address.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::frame::FrameFlags;
use rllc_mir::{Operand, VReg};
use rllc_passes::Context;

pub fn note_return_address_taken(cx: &mut Context<'_>) {
    cx.frame.flags |= FrameFlags::RETURN_ADDRESS_TAKEN;
}

pub fn incoming_return_address(cx: &mut Context<'_>) -> VReg {
    note_return_address_taken(cx);
    let known =
        cx.header.live_ins.iter().find_map(|&(live, value)| value.filter(|_| live == reg::LR));
    let value = known.unwrap_or_else(|| {
        let value = cx.new_vreg_of_class(class::GPR64);
        cx.header.live_ins.push((reg::LR, Some(value)));
        value
    });
    if cx.def(value).is_none() {
        let entry = cx.blocks()[0];
        let start = cx.block_start(entry);
        cx.at(start, |cx| cx.copy(value, reg::LR));
        let live_ins = &mut cx.block_mut(entry).live_ins;
        if live_ins.iter().all(|&(live, _)| live != reg::LR) {
            live_ins.push((reg::LR, u64::MAX));
        }
    }
    value
}

pub fn frame_record(cx: &mut Context<'_>, depth: i64) -> Operand {
    cx.frame.flags |= FrameFlags::FRAME_ADDRESS_TAKEN;
    (0..depth).fold(reg::FP.into(), |record, _| {
        cx.build(op::LDRXui, class::GPR64common, &[record, 0.into()]).into()
    })
}
