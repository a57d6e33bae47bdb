//! Folding one of a load's extending users into it.

use rllc_mir::{Block, Function, Inst, Opcode, Type, Use, VReg, op};
use rustc_hash::FxHashMap;

use crate::{Context, MachineIRBuilder, operands};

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
    /// Ranks extensions: `G_SEXT` and `G_ZEXT` beat `G_ANYEXT`, then wider beats narrower, then
    /// `G_SEXT` beats `G_ZEXT`.
    fn saving(&self) -> (bool, u32, bool) {
        (self.extend != op::G_ANYEXT, self.ty.bits(), self.extend == op::G_SEXT)
    }
}

pub fn preferred_extend(cx: &Context<'_>, loaded: VReg) -> Option<PreferredUse> {
    let (load, ty) = (cx.root, cx.func.ty(loaded));
    let access = cx.func.memory(load).first().filter(|access| !access.is_atomic())?;
    if !ty.is_scalar() || ty.bits() < 8 || !ty.bits().is_power_of_two() {
        return None;
    }
    let is_extension =
        |&user: &Inst| matches!(cx.func.opcode(user), op::G_SEXT | op::G_ZEXT | op::G_ANYEXT);
    let candidate = |user: Inst| {
        let extend = cx.func.opcode(user);
        // A load that already extends must keep its kind of extension.
        let is_compatible =
            cx.func.opcode(load) == op::G_LOAD || cx.func.opcode(load) == load_for(extend);
        if !is_compatible {
            return None;
        }
        let (result, ty) = (cx.func.vreg(user, 0), cx.func.operand_type(user, 0));
        let types = [ty, cx.func.operand_type(load, 1)];
        cx.legality()
            .is_legal_access_or_before_legalizer(load_for(extend), &types, access)
            .then_some(PreferredUse { extend, result, ty })
    };
    let candidates = cx.func.users(loaded).filter(is_extension).filter_map(candidate);
    candidates.reduce(|best, next| if next.saving() > best.saving() { next } else { best })
}

pub fn fold_extend_into_load(b: &mut MachineIRBuilder<'_>, loaded: VReg, preferred: &PreferredUse) {
    let (load, wide) = (b.root, preferred.result);
    b.func.set_opcode(load, load_for(preferred.extend));
    let mut truncations = FxHashMap::default();
    for each in b.func.uses_with_debug(loaded).collect::<Vec<_>>() {
        let agrees = [preferred.extend, op::G_ANYEXT].contains(&b.func.opcode(each.inst));
        match agrees.then(|| b.func.vreg(each.inst, 0)) {
            Some(result) if result == wide => b.func.erase(each.inst),
            Some(result) if b.func.ty(result) == preferred.ty => {
                b.replace_reg(result, wide);
                b.func.erase(each.inst);
            }
            Some(result) if b.func.ty(result).bits() > preferred.ty.bits() => {
                b.func.set_reg(each.inst, each.index, wide)
            }
            _ => {
                let block = block_of_use(b.func, each);
                let narrow = *truncations.entry(block).or_insert_with(|| {
                    b.position = if block == b.func.block_of(load) {
                        b.func.after(load)
                    } else {
                        b.func.after_phis(block)
                    };
                    let narrow = b.func.new_vreg_like(loaded);
                    b.build(op::G_TRUNC, narrow, operands![wide])
                });
                b.func.set_reg(each.inst, each.index, narrow);
            }
        }
    }
    b.func.set_reg(load, 0, wide);
}

/// A PHI reads its input at the end of the block that it comes from.
fn block_of_use(func: &Function, each: Use) -> Block {
    let incoming =
        func.is_phi(each.inst).then(|| func.operand(each.inst, each.index + 1).as_block());
    incoming.flatten().unwrap_or(func.block_of(each.inst))
}
