//! How code reaches a global: directly, or through the GOT.

use rllc_aarch64_facts::{feature, flag};
use rllc_mir::ir::{Global, GlobalKind, Linkage, Visibility};
use rllc_passes::{CodeModel, Context, RelocationModel};

/// Whether the global is certain to end up in the same shared object as this code.
#[doc(alias = "shouldAssumeDSOLocal")]
fn is_dso_local(cx: &Context<'_>, global: &Global) -> bool {
    let (triple, may_be_absent) =
        (&cx.func.subtarget.triple, global.linkage == Linkage::ExternalWeak);
    let is_hidden = global.visibility != Visibility::Default && !may_be_absent;
    if global.is_dso_local || global.has_local_linkage() || is_hidden {
        true
    } else if triple.is_mach_o() {
        cx.pass.options.relocation_model == RelocationModel::Static || global.is_strong_definition()
    } else {
        // MinGW's linker imports variables from a DLL without being told to.
        let may_be_imported = triple.is_mingw_or_cygwin()
            && global.kind == GlobalKind::Variable
            && (global.is_declaration || global.linkage == Linkage::AvailableExternally);
        triple.is_coff() && !global.is_dll_import && !may_be_imported && !may_be_absent
    }
}

/// The target flags of a reference to `global`; 0 for a direct one.
#[doc(alias = "ClassifyGlobalReference")]
pub fn classify_global_reference(cx: &Context<'_>, global: &Global) -> u16 {
    let (triple, model) = (&cx.func.subtarget.triple, cx.pass.options.code_model);
    if model == CodeModel::Large && triple.is_mach_o() || global.is_tagged {
        flag::AARCH64_GOT
    } else if !is_dso_local(cx, global) {
        let stub = if triple.is_windows() { flag::AARCH64_COFFSTUB } else { 0 };
        flag::AARCH64_GOT | if global.is_dll_import { flag::AARCH64_DLLIMPORT } else { stub }
    } else if model != CodeModel::Large && global.linkage == Linkage::ExternalWeak {
        // An undefined weak symbol is at address 0, which may be out of PC-relative range.
        flag::AARCH64_GOT
    } else if cx.func.subtarget.has(feature::TAGGED_GLOBALS) && global.kind != GlobalKind::Function
    {
        flag::AARCH64_NC | flag::AARCH64_TAGGED
    } else {
        0
    }
}
