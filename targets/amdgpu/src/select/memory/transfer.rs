//! Loads that put their data straight into LDS, at the address in M0.

use rllc_amdgpu_facts::reg;
use rllc_mir::{Function, MemFlags, MemOperand, MemSource, Type, VReg};
use rllc_passes::MachineIRBuilder;

use super::Access;
use crate::addressing::{BUFFER_RESOURCE, GLOBAL, LOCAL};

pub fn load_to_lds(b: &mut MachineIRBuilder<'_>, access: &Access, target: VReg, bytes: i64) {
    b.copy(reg::M0, target);
    let inst = access.build(b, &[], None);
    if let Some(&both) = b.func.memory(inst).first() {
        let is_buffer = b.func.info(inst).named_operand("srsrc").is_some();
        let (space, both) = match is_buffer {
            true => (BUFFER_RESOURCE, both),
            false => (GLOBAL, MemOperand { offset: access.immediate("offset"), ..both }),
        };
        let load = load_from(b.func, space, bytes as u32, both);
        let alignment = if is_buffer { both.base_align } else { 4 };
        let flags = both.flags - MemFlags::LOAD;
        let store = MemOperand::new(flags, Type::S32, both.source, alignment);
        let store = MemOperand { offset: both.offset, address_space: LOCAL, ..store };
        b.func.set_memory(inst, &[load, store]);
    }
    b.erase_root();
}

/// The intrinsic's memory operand describes only its target, so the source is unknown.
fn load_from(func: &mut Function, address_space: u32, bytes: u32, both: MemOperand) -> MemOperand {
    let source =
        MemSource::IrConstant(func.intern(&format!("ptr addrspace({address_space}) poison")));
    let flags = both.flags - MemFlags::STORE;
    let load = MemOperand::new(flags, Type::scalar(8 * bytes), source, both.base_align);
    MemOperand { offset: both.offset, address_space, ..load }
}
