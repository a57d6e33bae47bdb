//! Loads that put their data straight into LDS, at the address in M0.

use rllc_mir::{Function, MemFlags, MemOperand, MemSource, Type};
use rllc_passes::MachineIRBuilder;

use crate::addressing::{BUFFER_RESOURCE, GLOBAL, LOCAL};

pub fn describe_transfer(b: &mut MachineIRBuilder<'_>, bytes: i64) {
    let Some(inst) = b.func.previous_inst(b.root) else { return };
    let Some(&both) = b.func.memory(inst).first() else { return };
    let named = |name| b.func.info(inst).named_operand(name).map(|at| b.func.operand(inst, at));
    let offset = named("offset").and_then(|offset| offset.as_imm()).unwrap_or(0);
    let (space, alignment, both) = match named("srsrc") {
        Some(_) => (BUFFER_RESOURCE, both.base_align, both),
        None => (GLOBAL, 4, MemOperand { offset, ..both }),
    };
    let load = load_from(b.func, space, bytes as u32, both);
    let store = MemOperand::new(both.flags - MemFlags::LOAD, Type::S32, both.source, alignment);
    let store = MemOperand { offset: both.offset, address_space: LOCAL, ..store };
    b.func.set_memory(inst, &[load, store]);
}

/// The intrinsic's memory operand describes only its target, so the source is unknown.
fn load_from(func: &mut Function, address_space: u32, bytes: u32, both: MemOperand) -> MemOperand {
    let source =
        MemSource::IrConstant(func.intern(&format!("ptr addrspace({address_space}) poison")));
    let flags = both.flags - MemFlags::STORE;
    let load = MemOperand::new(flags, Type::scalar(8 * bytes), source, both.base_align);
    MemOperand { offset: both.offset, address_space, ..load }
}
