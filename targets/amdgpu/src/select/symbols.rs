//! Calls, the return address, and values that only the linker knows.

use std::collections::BTreeSet;

use rllc_amdgpu_facts::{class, flag, reg};
use rllc_mir::frame::FrameFlags;
use rllc_mir::ir::symbol_in_node;
use rllc_mir::target_info::InfoValue;
use rllc_mir::{Function, Module, Opcode, Operand, Triple, VReg};
use rllc_passes::{Context, MachineIRBuilder};

use crate::addressing::LOCAL;
use crate::function_info::FunctionInfo;

const LDS_SIZE: &str = "llvm.amdgcn.groupstaticsize";

pub fn rename(b: &mut MachineIRBuilder<'_>, opcode: Opcode) {
    b.func.set_opcode(b.root, opcode);
}

pub fn is_entry_function(func: &Function) -> bool {
    FunctionInfo::of(func).is_entry_function()
}

pub fn incoming_return_address(b: &mut MachineIRBuilder<'_>) -> VReg {
    b.func.frame.flags |= FrameFlags::RETURN_ADDRESS_TAKEN;
    b.live_in(reg::SGPR30_SGPR31, class::SReg_64)
}

pub fn note_whole_wave(func: &mut Function) {
    func.header.target_info.set("hasInitWholeWave", InfoValue::Bool(true));
}

fn absolute_symbol(func: &mut Function, name: &str) -> Operand {
    Operand::Global { name: func.intern(name), offset: 0, flags: flag::AMDGPU_ABS32_LO }
}

fn relocation_name(cx: &Context<'_>, node: Operand) -> Option<String> {
    let Operand::Metadata(node) = node else { return None };
    symbol_in_node(cx.pass.module.node_text(cx.func, node)?)
}

pub fn names_relocation(cx: &Context<'_>, node: Operand) -> bool {
    relocation_name(cx, node).is_some()
}

pub fn relocation(b: &mut MachineIRBuilder<'_>, node: Operand) -> Operand {
    let name = relocation_name(&b.context(), node).unwrap_or_default();
    absolute_symbol(b.func, &name)
}

/// Elsewhere the linker lays out LDS.
fn knows_lds_size(triple: &Triple) -> bool {
    triple.mentions("amdhsa") || triple.mentions("amdpal")
}

pub fn static_lds_size(func: &mut Function) -> Operand {
    if knows_lds_size(&func.subtarget.triple) {
        Operand::Imm(FunctionInfo::of(func).number("ldsSize").into())
    } else {
        absolute_symbol(func, LDS_SIZE)
    }
}

pub(super) fn declarations(module: &Module) -> Vec<String> {
    let name_after = |rest: &str| {
        let digits = rest.split(|next: char| !next.is_ascii_digit()).next()?;
        symbol_in_node(module.metadata(digits.parse().ok()?)?)
    };
    let relocations: BTreeSet<String> =
        module.find_after("@llvm.amdgcn.reloc.constant), !", name_after).into_iter().collect();
    let missing = relocations.iter().filter(|name| module.global(name).is_none());
    let mut lines: Vec<_> = missing.map(|name| format!("@{name} = external global i32")).collect();

    // The legalizer places dynamic LDS, which has no size, at the end of the static.
    let needs_lds_size = || {
        !module.find_after(LDS_SIZE, |_| Some(())).is_empty()
            || module.globals().any(|it| it.address_space == LOCAL && it.size == Some(0))
    };
    if !knows_lds_size(module.triple()) && module.global(LDS_SIZE).is_none() && needs_lds_size() {
        lines.push(format!("declare i32 @{LDS_SIZE}()"));
    }
    lines
}
