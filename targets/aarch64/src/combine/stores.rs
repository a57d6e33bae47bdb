//! The externs that the rules for stores call.

use rllc_mir::{Function, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::analysis::may_store;

pub fn is_only_stored(func: &Function, reg: VReg) -> bool {
    func.users(reg).all(|user| may_store(func, user))
}

pub fn store_part(b: &mut MachineIRBuilder<'_>, value: VReg, address: VReg, offset: i64) {
    let access = b.func.memory(b.root)[0].part(offset, b.func.ty(value));
    b.store(value, address, access);
}
