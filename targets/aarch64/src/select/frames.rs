//! What reads the stack frame itself: frame records, the return address and `va_start`.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::frame::FrameFlags;
use rllc_mir::{Inst, MemOperand, Operand, Type, VReg};
use rllc_passes::Context;

use super::settings::is_darwin;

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

pub fn can_start_arguments(cx: &Context<'_>, start: Inst) -> bool {
    !cx.frame.objects.is_empty()
        && !cx.memory(start).is_empty()
        && !cx.subtarget.triple.is_windows()
}

/// MIR does not record where the unnamed arguments were saved. As in llc, each area is then taken
/// to be empty, and to start at the first stack object.
pub fn start_arguments(cx: &mut Context<'_>, list: VReg) {
    let whole = cx.memory(cx.root)[0];
    let store = |cx: &mut Context<'_>, opcode, value: VReg, offset: i64, ty: Type| {
        let scaled = offset / i64::from(ty.bytes());
        let store = cx.emit(opcode, &[], &[value.into(), list.into(), scaled.into()]);
        cx.set_memory(
            store,
            &[MemOperand { ty, offset: whole.offset.wrapping_add(offset), ..whole }],
        );
    };
    // Darwin's list is one pointer. Elsewhere there are three, and two offsets from the last two.
    let (pointers, offsets): (&[i64], &[i64]) =
        if is_darwin(cx) { (&[0], &[]) } else { (&[0, 8, 16], &[24, 28]) };
    for &at in pointers {
        let inputs = [Operand::FrameIndex(0), 0.into(), 0.into()];
        let area = cx.build(op::ADDXri, class::GPR64common, &inputs);
        store(cx, op::STRXui, area, at, Type::S64);
    }
    for &at in offsets {
        let size = cx.build(op::MOVi32imm, class::GPR32, &[0.into()]);
        store(cx, op::STRWui, size, at, Type::S32);
    }
    cx.erase_root();
}
