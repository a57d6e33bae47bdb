//! Converting each operand between the bank that it has and the one that its instruction needs.

use rllc_amdgpu_facts::bank::{SGPR, VCC, VGPR};
use rllc_amdgpu_facts::intrinsic;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Constraint, Function, Inst, RegBank, Type, VReg};
use rllc_passes::legalizer::shorthand::with_constant;
use rllc_passes::legalizer::{Outcome, require};
use rllc_passes::reg_bank_select::Repairs;
use rllc_passes::{Dest, MachineIRBuilder, operands};

use crate::banks::needs::{Need, Row};
use crate::banks::waterfall::{self, Style, Values};
use crate::banks::{
    V2S16, VGPR_HALVES, accumulator_bank, bank_of, is_on, moved_to, on, on_bank, typed_operands,
    unmerge_on,
};

pub const WATERFALL: Style = Style { read: read_first_lane, has_phi: false };

pub fn require_banks(func: &Function, inst: Inst) -> Outcome {
    require(typed_operands(func, inst).all(|(_, reg)| bank_of(func, reg).is_some()))
}

/// Gives the root the operands that `row` asks for. Returns those that were split, and the values
/// that need a waterfall loop.
pub fn fit(b: &mut MachineIRBuilder<'_>, row: Row) -> Outcome<(Repairs, Values)> {
    let root = b.root;
    let is_uniform = typed_operands(b.func, root).take(1).all(|(_, reg)| is_on(b.func, reg, SGPR));
    let (mut repairs, mut varying) = (Repairs::default(), Values::new());
    b.build_after(root);
    for (index, reg, need) in row.needs(b.func, root, is_uniform) {
        let is_def = b.func.operand(root, index).is_def();
        let new = match need {
            Need::AsItIs => reg,
            Need::Halves if b.func.ty(reg).bits() == 64 => {
                repairs.add(b, index, VGPR_HALVES);
                reg
            }
            _ if is_def => fit_result(b, reg, need)?,
            Need::EachValue => {
                waterfall::note_if_varying(b.func, &mut varying, reg);
                reg
            }
            _ => {
                b.build_before(root);
                fit_input(b, reg, need, is_uniform)?
            }
        };
        if new != reg {
            b.func.set_reg(root, index, new);
        }
    }
    Ok((repairs, varying))
}

/// The bank that `need` stands for, on a vector instruction.
fn vector_bank(b: &MachineIRBuilder<'_>, reg: VReg, need: Need) -> RegBank {
    match need {
        Need::Accumulator => accumulator_bank(&b.context(), b.func.ty(reg)),
        _ if b.func.ty(reg) == Type::S1 => VCC,
        _ => VGPR,
    }
}

/// Returns the register that the instruction is to define, from which `old` is then made.
fn fit_result(b: &mut MachineIRBuilder<'_>, old: VReg, need: Need) -> Outcome<VReg> {
    let (ty, is_uniform) = (b.func.ty(old), is_on(b.func, old, SGPR));
    let (bank, new_type) = match need {
        Need::Scalar if ty == Type::S1 => (SGPR, Type::S32),
        Need::Scalar => (SGPR, ty),
        Need::Word(_) => (SGPR, if ty.bits() < 32 { Type::S32 } else { ty }),
        _ => (vector_bank(b, old, need), ty),
    };
    if is_on(b.func, old, bank) && new_type == ty {
        return Ok(old);
    }
    let new = b.func.new_constrained_vreg(new_type, Constraint::Bank(bank));
    match bank {
        SGPR if new_type != ty && b.func.use_count(old) == 0 => {}
        SGPR if is_on(b.func, old, VCC) => _ = b.build(G_AMDGPU_COPY_VCC_SCC, old, operands![new]),
        SGPR => _ = b.ext_or_trunc(G_ANYEXT, old, new),
        _ if !is_uniform => _ = b.copy(old, new),
        VCC => {
            let word = b.build(G_AMDGPU_COPY_SCC_VCC, on(SGPR, Type::S32), operands![new]);
            b.build(G_TRUNC, old, operands![word]);
        }
        _ if ty.bits() < 32 => {
            let lanes = b.build(G_ANYEXT, on(VGPR, Type::S32), operands![new]);
            let word = read_any_lane(b, on(SGPR, Type::S32), lanes);
            b.build(G_TRUNC, old, operands![word]);
        }
        _ => {
            require(waterfall::is_readable(b.func, new))?;
            let lanes = moved_to(b, VGPR, new);
            read_any_lane(b, old.into(), lanes);
        }
    }
    Ok(new)
}

fn fit_input(
    b: &mut MachineIRBuilder<'_>,
    old: VReg,
    need: Need,
    is_uniform: bool,
) -> Outcome<VReg> {
    let (ty, is_scalar) = (b.func.ty(old), is_on(b.func, old, SGPR));
    let word =
        |b: &mut MachineIRBuilder<'_>| b.build(G_ANYEXT, on(SGPR, Type::S32), operands![old]);
    Ok(match need {
        Need::Word(extension) => {
            let bank = if is_uniform { SGPR } else { VGPR };
            require(is_scalar || !is_uniform)?;
            let value = moved_to(b, bank, old);
            if ty.bits() < 32 {
                b.build(extension, on(bank, Type::S32), operands![value])
            } else {
                value
            }
        }
        // A condition is compared with zero as a whole.
        Need::Scalar if ty == Type::S1 && is_scalar => {
            let word = word(b);
            on_bank(b, SGPR, |b| with_constant(b, G_AND, word, 1))
        }
        Need::Scalar | Need::FirstLane if is_scalar => old,
        Need::Scalar | Need::FirstLane => {
            require(waterfall::is_readable(b.func, old))?;
            read_first_lane(b, old)
        }
        _ if ty == Type::S1 && is_scalar => {
            let word = word(b);
            b.build(G_AMDGPU_COPY_VCC_SCC, on(VCC, Type::S1), operands![word])
        }
        _ => moved_to(b, vector_bank(b, old, need), old),
    })
}

/// For a value that all active lanes share.
fn read_any_lane(b: &mut MachineIRBuilder<'_>, dest: Dest, value: VReg) -> VReg {
    read_words(b, dest, value, |b, dest, word| b.build(G_AMDGPU_READANYLANE, dest, operands![word]))
}

fn read_first_lane(b: &mut MachineIRBuilder<'_>, value: VReg) -> VReg {
    read_words(b, on(SGPR, b.func.ty(value)), value, |b, dest, word| {
        b.build(G_INTRINSIC_CONVERGENT, dest, operands![intrinsic::amdgcn_readfirstlane, word])
    })
}

/// Takes `value` apart into lanes and then into words, reads those, and puts it together again.
fn read_words(
    b: &mut MachineIRBuilder<'_>,
    dest: Dest,
    value: VReg,
    read: fn(&mut MachineIRBuilder<'_>, Dest, VReg) -> VReg,
) -> VReg {
    let part = match b.func.ty(value) {
        ty if ty.bits() == 32 => return read(b, dest, value),
        ty if ty.element() == Type::S16 => V2S16,
        ty if ty.is_vector() && ty.element_bits().is_multiple_of(32) => ty.element(),
        _ => Type::S32,
    };
    let parts = unmerge_on(b, VGPR, part, value);
    let parts: Vec<VReg> =
        parts.iter().map(|&it| read_words(b, on(SGPR, part), it, read)).collect();
    b.merge(dest, &parts)
}
