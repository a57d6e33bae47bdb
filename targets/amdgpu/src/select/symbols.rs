//! Calls, the return address, and values that only the linker knows.

use rllc_amdgpu_facts::{class, flag, reg};
use rllc_mir::frame::FrameFlags;
use rllc_mir::{Function, Opcode, Operand, VReg};
use rllc_passes::{Context, MachineIRBuilder};

use crate::function_info::FunctionInfo;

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
    func.header.target_info.set("hasInitWholeWave", rllc_mir::target_info::InfoValue::Bool(true));
}

fn absolute_symbol(func: &mut Function, name: &str) -> Operand {
    Operand::Global { name: func.intern(name), offset: 0, flags: flag::AMDGPU_ABS32_LO }
}

/// The string in a node such as `!{!"name"}`.
pub(crate) fn only_string(node: &str) -> Option<&str> {
    node.trim().strip_prefix("!{!\"")?.strip_suffix("\"}")
}

fn relocation_name<'a>(cx: &Context<'a>, node: Operand) -> Option<&'a str> {
    let Operand::Metadata(node) = node else { return None };
    only_string(cx.pass.module.node_text(cx.func, node)?)
}

pub fn names_relocation(cx: &Context<'_>, node: Operand) -> bool {
    relocation_name(cx, node).is_some()
}

pub fn relocation(b: &mut MachineIRBuilder<'_>, node: Operand) -> Operand {
    let name = relocation_name(&b.context(), node).unwrap_or_default().to_owned();
    absolute_symbol(b.func, &name)
}

pub fn static_lds_size(func: &mut Function) -> Operand {
    if ["amdhsa", "amdpal"].iter().any(|system| func.subtarget.triple.mentions(system)) {
        Operand::Imm(FunctionInfo::of(func).number("ldsSize").into())
    } else {
        absolute_symbol(func, "llvm.amdgcn.groupstaticsize")
    }
}
