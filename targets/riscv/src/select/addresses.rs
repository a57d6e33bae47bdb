//! The Rust side of memory.rules.

use rllc_mir::ir::{Linkage, Visibility};
use rllc_mir::{AtomicOrdering, Function, Inst, MemFlags, MemOperand, MemSource, Operand, VReg};
use rllc_passes::{CodeModel, Context, RelocationModel};
use rllc_riscv_facts::{feature, flag};

pub fn position_independent(cx: &Context<'_>) -> bool {
    cx.pass.options.relocation_model == RelocationModel::Pic
        || cx.func.subtarget.has(feature::TAGGED_GLOBALS)
}

pub fn code_model_is_small(cx: &Context<'_>) -> bool {
    cx.pass.options.code_model == CodeModel::Small
}

pub fn code_model_is_medium(cx: &Context<'_>) -> bool {
    cx.pass.options.code_model == CodeModel::Medium
}

pub fn needs_got(cx: &Context<'_>, symbol: Operand) -> bool {
    let global = match symbol {
        Operand::Global { name, .. } => cx.pass.module.global(cx.func.text(name)),
        _ => None,
    };
    // An undefined weak symbol is at address 0, which may be out of PC-relative range.
    let may_be_absent = global.is_some_and(|global| global.linkage == Linkage::ExternalWeak);
    let is_local = global.is_none_or(|global| {
        global.is_dso_local
            || global.has_local_linkage()
            || global.visibility != Visibility::Default && !may_be_absent
    });
    match position_independent(cx) {
        true => !is_local || cx.func.subtarget.has(feature::TAGGED_GLOBALS),
        false => may_be_absent && code_model_is_medium(cx),
    }
}

pub fn high_part(symbol: Operand) -> Operand {
    symbol.with_target_flags(flag::RISCV_HI)
}

pub fn low_part(symbol: Operand) -> Operand {
    symbol.with_target_flags(flag::RISCV_LO)
}

pub fn describe_got_load(func: &mut Function, loaded: VReg) {
    let (ty, flags) =
        (func.ty(loaded), MemFlags::LOAD | MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT);
    if let Some(load) = func.def(loaded) {
        func.set_memory(load, &[MemOperand::new(flags, ty, MemSource::Got, ty.bytes().into())]);
    }
}

/// LLVM's number for the strongest ordering of an atomic access.
pub fn ordering(func: &Function, inst: Inst) -> Option<i64> {
    use AtomicOrdering::*;
    let access = func.memory(inst).first()?;
    Some(match (access.ordering.max(access.failure_ordering), access.failure_ordering) {
        (NotAtomic, _) => 0,
        (Unordered, _) => 1,
        (Monotonic, _) => 2,
        (Acquire, _) => 4,
        (Release, Acquire) | (AcquireRelease, _) => 6,
        (Release, _) => 5,
        (SequentiallyConsistent, _) => 7,
    })
}
