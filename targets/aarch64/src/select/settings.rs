//! What the options, the subtarget and the function's attributes say about the code to make.

use rllc_aarch64_facts::feature;
use rllc_mir::Function;
use rllc_passes::{CodeModel, Context, OptLevel, RelocationModel};

pub fn is_big_endian(func: &Function) -> bool {
    func.subtarget.data_layout.is_big_endian
}

pub fn function_is_optnone(func: &Function) -> bool {
    func.header.ir.is_optnone()
}

pub fn function_optimizes_for_size(cx: &Context<'_>) -> bool {
    cx.func.header.ir.optimizes_for_size()
        || cx.pass.options.opt_level != OptLevel::O0 && cx.pass.module.is_never_run(cx.func)
}

pub fn may_branch_without_flags(func: &Function) -> bool {
    !func.header.ir.attributes.has("speculative_load_hardening")
}

pub fn is_tiny_model(cx: &Context<'_>) -> bool {
    cx.pass.options.code_model == CodeModel::Tiny
}

pub fn is_small_model(cx: &Context<'_>) -> bool {
    cx.pass.options.code_model == CodeModel::Small
}

pub fn has_absolute_addresses(cx: &Context<'_>) -> bool {
    let options = cx.pass.options;
    options.code_model == CodeModel::Large && options.relocation_model != RelocationModel::Pic
}

pub fn has_signed_got(cx: &Context<'_>) -> bool {
    let triple = &cx.func.subtarget.triple;
    !triple.is_mach_o()
        && !triple.is_windows()
        && cx.pass.module.flag("ptrauth-elf-got") == Some("i32 1")
}

pub fn is_darwin(func: &Function) -> bool {
    func.subtarget.triple.is_darwin()
}

pub fn is_coff(func: &Function) -> bool {
    func.subtarget.triple.is_coff()
}

pub fn hardens_jump_tables(func: &Function) -> bool {
    func.header.ir.attributes.has("aarch64-jump-table-hardening")
}

/// The hardened sequence addresses its jump table with ADRP and ADD.
pub fn can_harden_jump_tables(cx: &Context<'_>) -> bool {
    is_small_model(cx) || cx.func.subtarget.triple.is_mach_o()
}

/// The name of a setting that the selector does not support, if one is in force.
pub fn unsupported(cx: &Context<'_>) -> Option<&'static str> {
    let is_elf = !cx.func.subtarget.triple.is_mach_o() && !is_coff(cx.func);
    match cx.pass.options.code_model {
        _ if cx.func.subtarget.has(feature::STRICT_ALIGN) => Some("+strict-align"),
        CodeModel::Kernel => Some("the kernel code model"),
        CodeModel::Medium => Some("the medium code model"),
        CodeModel::Tiny if !is_elf => Some("the tiny code model outside ELF"),
        _ => None,
    }
}

/// LDAPUR is slow on some processors. Before Armv8.8, code for the generic CPU may run on those.
pub fn avoids_ldapur(func: &Function) -> bool {
    func.subtarget.has(feature::AVOID_LDAPUR)
        || func.subtarget.cpu == "generic" && !func.subtarget.has(feature::V8_8A)
}
