//! The externs that the rules for stores call.

use rllc_mir::VReg;
use rllc_passes::Context;

pub fn is_only_stored(cx: &Context<'_>, reg: VReg) -> bool {
    cx.users(reg).all(|user| cx.may_store(user))
}

pub fn store_part(cx: &mut Context<'_>, value: VReg, address: VReg, offset: i64) {
    let access = cx.memory(cx.root)[0].part(offset, cx.ty(value));
    cx.store(value, address, access);
}
