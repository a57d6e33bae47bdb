//! Folding one of a load's extending users into it.

use rllc_mir::{Block, Inst, Opcode, Type, Use, VReg, op};
use rustc_hash::FxHashMap;

use crate::{Context, operands};

pub struct PreferredUse {
    extend: Opcode,
    result: VReg,
    ty: Type,
}

fn load_for(extend: Opcode) -> Opcode {
    match extend {
        op::G_SEXT => op::G_SEXTLOAD,
        op::G_ZEXT => op::G_ZEXTLOAD,
        _ => op::G_LOAD,
    }
}

impl PreferredUse {
    /// A defined extension saves more than an undefined one, a wider one more than a narrower, and
    /// at one width a sign extension more than a zero extension.
    fn saving(&self) -> (bool, u32, bool) {
        (self.extend != op::G_ANYEXT, self.ty.bits(), self.extend == op::G_SEXT)
    }
}

pub fn preferred_extend(cx: &Context<'_>, loaded: VReg) -> Option<PreferredUse> {
    let (load, ty) = (cx.root, cx.ty(loaded));
    let access = cx.memory(load).first().filter(|access| !access.is_atomic())?;
    if !ty.is_scalar() || ty.bits() < 8 || !ty.bits().is_power_of_two() {
        return None;
    }
    let candidate = |user: Inst| {
        let extend = cx.opcode(user);
        // A load that already extends must go on doing so in the same way.
        let is_compatible = cx.opcode(load) == op::G_LOAD || cx.opcode(load) == load_for(extend);
        if !matches!(extend, op::G_SEXT | op::G_ZEXT | op::G_ANYEXT) || !is_compatible {
            return None;
        }
        let (result, ty) = (cx.vreg(user, 0), cx.operand_type(user, 0));
        let types = [ty, cx.operand_type(load, 1)];
        cx.is_legal_access_or_before_legalizer(load_for(extend), &types, access)
            .then_some(PreferredUse { extend, result, ty })
    };
    let candidates = cx.users(loaded).filter_map(candidate);
    candidates.reduce(|best, next| if next.saving() > best.saving() { next } else { best })
}

pub fn fold_extend_into_load(cx: &mut Context<'_>, loaded: VReg, preferred: &PreferredUse) {
    let (load, wide) = (cx.root, preferred.result);
    cx.set_opcode(load, load_for(preferred.extend));
    let mut truncations = FxHashMap::default();
    for each in cx.uses_with_debug(loaded).collect::<Vec<_>>() {
        let agrees = [preferred.extend, op::G_ANYEXT].contains(&cx.opcode(each.inst));
        match agrees.then(|| cx.vreg(each.inst, 0)) {
            Some(result) if result == wide => cx.erase(each.inst),
            Some(result) if cx.ty(result) == preferred.ty => {
                cx.replace_reg(result, wide);
                cx.erase(each.inst);
            }
            Some(result) if cx.ty(result).bits() > preferred.ty.bits() => {
                cx.set_reg(each.inst, each.index, wide)
            }
            _ => {
                let block = block_of_use(cx, each);
                let narrow = *truncations.entry(block).or_insert_with(|| {
                    cx.position = if block == cx.block_of(load) {
                        cx.after(load)
                    } else {
                        cx.after_phis(block)
                    };
                    let narrow = cx.new_vreg_like(loaded);
                    cx.build(op::G_TRUNC, narrow, operands![wide])
                });
                cx.set_reg(each.inst, each.index, narrow);
            }
        }
    }
    cx.set_reg(load, 0, wide);
}

/// A PHI reads its input at the end of the block that it comes from.
fn block_of_use(cx: &Context<'_>, each: Use) -> Block {
    let incoming = cx.is_phi(each.inst).then(|| cx.operand(each.inst, each.index + 1).as_block());
    incoming.flatten().unwrap_or(cx.block_of(each.inst))
}
