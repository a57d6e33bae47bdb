//! Operands that name a symbol, and the target flags that pick a part of its address.

use rllc_aarch64_facts::{class, flag, op, reg};
use rllc_mir::Operand;
use rllc_mir::frame::FrameFlags;
use rllc_mir::ir::Global;
use rllc_passes::select::emit;
use rllc_passes::{Context, MachineIRBuilder};

use crate::{calls, global_references};

pub(super) fn global_of<'a>(cx: &Context<'a>, symbol: Operand) -> Option<&'a Global> {
    let Operand::Global { name, .. } = symbol else { return None };
    cx.pass.module.global(cx.func.text(name))
}

pub fn global_reference(cx: &Context<'_>, symbol: Operand) -> Option<Operand> {
    if matches!(symbol, Operand::ExternalSymbol { .. }) {
        // A libcall's symbol already has its target flags from the legalizer.
        return Some(symbol);
    }
    let global = global_of(cx, symbol)?;
    global
        .thread_local
        .is_none()
        .then(|| symbol.with_target_flags(global_references::classify_global_reference(cx, global)))
}

pub fn is_in_got(symbol: Operand) -> bool {
    symbol.target_flags() & flag::AARCH64_GOT != 0
}

fn with_more_flags(symbol: Operand, flags: u16) -> Operand {
    symbol.with_target_flags(symbol.target_flags() | flags)
}

pub fn page_of(symbol: Operand) -> Operand {
    with_more_flags(symbol, flag::AARCH64_PAGE)
}

pub fn page_offset_of(symbol: Operand) -> Operand {
    with_more_flags(symbol, flag::AARCH64_PAGEOFF | flag::AARCH64_NC)
}

pub fn halfword_of(symbol: Operand, index: i64) -> Operand {
    let part = match index {
        0 => flag::AARCH64_G0 | flag::AARCH64_NC,
        1 => flag::AARCH64_G1 | flag::AARCH64_NC,
        2 => flag::AARCH64_G2 | flag::AARCH64_NC,
        _ => flag::AARCH64_G3,
    };
    with_more_flags(symbol, part)
}

pub fn jump_table_number(table: Operand) -> Option<i64> {
    let Operand::JumpTable { index, .. } = table else { return None };
    Some(index.into())
}

pub fn symbol_offset(symbol: Operand) -> Option<i64> {
    let Operand::Global { offset, .. } = symbol else { return None };
    Some(offset)
}

pub fn is_mach_o_thread_local(cx: &Context<'_>, symbol: Operand) -> bool {
    cx.func.subtarget.triple.is_mach_o()
        && global_of(cx, symbol).is_some_and(|global| global.thread_local.is_some())
}

/// Darwin's TLS: a variable's descriptor starts with a function, which takes the descriptor and
/// preserves nearly every register.
pub fn call_thread_local_getter(b: &mut MachineIRBuilder<'_>, symbol: Operand) {
    let symbol = symbol.with_target_flags(flag::AARCH64_TLS);
    let descriptor = b.build(op::LOADgot, class::GPR64common, &[symbol]);
    let getter = b.build(op::LDRXui, class::GPR64common, &[descriptor.into(), 0.into()]);
    b.copy(reg::X0, descriptor);
    let opcode = if b.func.header.ir.attributes.has("ptrauth-calls") {
        op::BLRAAZ
    } else {
        calls::indirect_call(b.func)
    };
    let preserved = b.func.facts().find_mask("csr_darwin_aarch64_tls");
    let mut inputs = vec![getter.into()];
    inputs.extend(preserved.map(|mask| Operand::RegMask(mask.0.into())));
    inputs.extend([Operand::implicit_use(reg::X0), Operand::implicit_def(reg::X0)]);
    emit(b, opcode, &[], &inputs);
    b.func.frame.flags |= FrameFlags::ADJUSTS_STACK;
}
