//! Operands that name a symbol, and the target flags that pick a part of its address.

use rllc_aarch64_facts::flag;
use rllc_mir::Operand;
use rllc_passes::Context;

use crate::references;

pub fn global_reference(cx: &Context<'_>, symbol: Operand) -> Option<Operand> {
    let Operand::Global { name, .. } = symbol else {
        // The legalizer has already said how a library function is reached.
        return matches!(symbol, Operand::ExternalSymbol { .. }).then_some(symbol);
    };
    let global = cx.pass.module.global(cx.text(name))?;
    global
        .thread_local
        .is_none()
        .then(|| symbol.with_target_flags(references::classify(cx, global)))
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
