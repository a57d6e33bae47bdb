//! The operands of pointer authentication.

use rllc_aarch64_facts::{intrinsic, op};
use rllc_mir::ir::{Linkage, Signature};
use rllc_mir::{Function, Operand, Reg, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::def_if;
use siphasher::sip::SipHasher24;

use super::operands::known_number;
use super::symbols::{global_of, global_reference, is_in_got};

/// The key with which the pointer authentication ABI hashes a string.
const STRING_KEY: [u8; 16] = 0xb5d4c9eb_79104a79_6fec8b1b_428781d4_u128.to_be_bytes();

/// A function that signs its labels does so with a hash of its name, which is never zero.
fn label_discriminator(name: &str, func: &Signature) -> Option<i64> {
    func.attributes.has("ptrauth-indirect-gotos").then(|| {
        let text = format!("{name} blockaddress");
        (SipHasher24::new_with_key(&STRING_KEY).hash(text.as_bytes()) % 0xffff + 1) as i64
    })
}

pub fn own_label_discriminator(func: &Function) -> Option<i64> {
    label_discriminator(&func.name, &func.header.ir)
}

pub fn block_discriminator(cx: &Context<'_>, block: Operand) -> Option<i64> {
    let owner = cx.pass.module.block_owner(cx.func, block)?;
    label_discriminator(&owner.plain_name(), owner.signature.as_ref()?)
}

pub fn discriminator(func: &Function, value: VReg) -> (i64, Operand) {
    let small = |reg| known_number(func, reg).filter(|number| (0..0x10000).contains(number));
    let blended = || {
        let blend =
            func.def(value).filter(|&def| func.intrinsic(def) == Some(intrinsic::ptrauth_blend))?;
        Some((small(func.operands(blend).get(3)?.as_vreg()?)?, func.operand(blend, 2).as_reg()?))
    };
    let (number, address) = small(value)
        .map(|number| (number, Reg::NONE))
        .or_else(blended)
        .unwrap_or((0, value.into()));
    (number, address.into())
}

pub fn addressed_global(func: &Function, address: VReg) -> Option<Operand> {
    let (base, added) = match def_if(func, address, op::G_PTR_ADD) {
        Some(sum) => (func.vreg(sum, 1), known_number(func, func.vreg(sum, 2))?),
        None => (address, 0),
    };
    let def = func.def(base)?;
    let symbol = match func.opcode(def) {
        op::G_GLOBAL_VALUE => func.operand(def, 1),
        op::G_ADD_LOW => func.operand(def, 2),
        _ => return None,
    };
    let Operand::Global { name, offset, .. } = symbol else { return None };
    Some(Operand::Global { name, offset: offset.wrapping_add(added), flags: 0 })
}

pub fn is_weak_global(cx: &Context<'_>, symbol: Operand) -> bool {
    global_of(cx, symbol).is_some_and(|global| global.linkage == Linkage::ExternalWeak)
}

pub fn is_reached_by_got(cx: &Context<'_>, symbol: Operand) -> bool {
    global_reference(cx, symbol).is_some_and(is_in_got)
}
