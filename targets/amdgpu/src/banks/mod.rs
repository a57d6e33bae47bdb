//! Register banks. A value that is the same in all lanes can live in an SGPR, and any other needs a
//! VGPR. A boolean that differs between lanes is a *lane mask*, on the VCC bank.
//!
//! There are two bank selectors. [`classic`] is `regbankselect`, and infers each result's bank from
//! those of the inputs. [`by_uniformity`] asks the uniformity analysis. Both take what an
//! instruction needs of its operands from [`needs`], and share the rewrites in [`lower`].

pub mod by_uniformity;
pub mod classic;
mod intrinsics;
mod loads;
mod lower;
mod needs;
mod prefetch;
mod waterfall;

pub use needs::is_atomic;
use rllc_amdgpu_facts::bank::{AGPR, SGPR, VCC, VGPR};
use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Constraint, Function, Inst, Predicate, Reg, RegBank, Type, VReg};
use rllc_passes::builder::DefaultBanks;
use rllc_passes::reg_bank_select::ValueMapping;
use rllc_passes::{Context, Dest, MachineIRBuilder, PassOption, operands};

use crate::subtarget::Generation;

const MFMA_VGPR_FORM: PassOption = PassOption {
    name: "amdgpu-mfma-vgpr-form",
    value: None,
    help: "Keep the matrices of MFMA instructions in VGPRs where the processor can",
};

const V2S16: Type = Type::vector(2, Type::S16);
const VGPR_HALVES: ValueMapping = ValueMapping { bank: VGPR, parts: 2 };

/// The bank of `reg`. An `s1` in a class of SGPRs is a lane mask.
pub fn bank_of(func: &Function, reg: impl Into<Reg>) -> Option<RegBank> {
    let reg = reg.into();
    let is_mask = |reg| func.class(reg).is_some() && func.ty(reg) == Type::S1;
    match func.bank(reg)? {
        SGPR if reg.as_virtual().is_some_and(is_mask) => Some(VCC),
        bank => Some(bank),
    }
}

fn is_on(func: &Function, reg: VReg, bank: RegBank) -> bool {
    bank_of(func, reg) == Some(bank)
}

/// A new register on `bank`.
fn on(bank: RegBank, ty: Type) -> Dest {
    Dest::New(ty, Constraint::Bank(bank))
}

fn copy_to(b: &mut MachineIRBuilder<'_>, bank: RegBank, value: VReg) -> VReg {
    b.build(op::COPY, on(bank, b.func.ty(value)), operands![value])
}

/// `value`, or a copy of it if it is on another bank.
fn moved_to(b: &mut MachineIRBuilder<'_>, bank: RegBank, value: VReg) -> VReg {
    if is_on(b.func, value, bank) { value } else { copy_to(b, bank, value) }
}

/// Splits `value` into new registers on `bank`. As in llc, this is never shared by CSE.
fn unmerge_on(b: &mut MachineIRBuilder<'_>, bank: RegBank, part: Type, value: VReg) -> Vec<VReg> {
    let count = b.func.ty(value).bits() / part.bits();
    if count == 1 {
        return vec![value];
    }
    let new = |_| b.func.new_constrained_vreg(part, Constraint::Bank(bank));
    let parts: Vec<VReg> = (0..count).map(new).collect();
    b.unmerge_into(&parts, value);
    parts
}

/// Runs `build`, and puts the results of its instructions on `bank` unless they have one. Booleans
/// become lane masks if `bank` is VGPR.
#[doc(alias = "ApplyRegBankMapping")]
fn on_bank<'a, T>(
    b: &mut MachineIRBuilder<'a>,
    bank: RegBank,
    build: impl FnOnce(&mut MachineIRBuilder<'a>) -> T,
) -> T {
    let banks = DefaultBanks { booleans: if bank == VGPR { VCC } else { bank }, others: bank };
    let (first, outer) = (b.func.vreg_count(), b.banks.replace(banks));
    let result = build(b);
    b.banks = outer;
    // The legalizer's helpers make some registers without the builder.
    for reg in registers_since(b.func, first) {
        if b.func.constraint(reg) == Constraint::None {
            b.func.set_constraint(reg, banks.of(b.func.ty(reg)));
        }
    }
    result
}

/// The registers that were made since the function had `count`.
fn registers_since(func: &Function, count: usize) -> impl Iterator<Item = VReg> + use<> {
    (count..func.vreg_count()).map(|number| VReg::from_u32(number as u32))
}

/// The explicit operands that are virtual registers with a type, each with its index.
fn typed_operands(func: &Function, inst: Inst) -> impl Iterator<Item = (usize, VReg)> + '_ {
    let operands = func.explicit_operands(inst).iter().enumerate();
    operands.filter_map(|(index, operand)| {
        Some((index, operand.as_vreg().filter(|&reg| func.ty(reg).is_valid())?))
    })
}

/// Whether the scalar unit has this `G_ICMP` or `G_FCMP`.
fn has_scalar_compare(func: &Function, compare: Inst) -> bool {
    let is_equality =
        matches!(func.operand(compare, 1).as_predicate(), Some(Predicate::Eq | Predicate::Ne));
    match (func.opcode(compare), func.operand_type(compare, 2).bits()) {
        (op::G_FCMP, bits) => matches!(bits, 16 | 32) && func.subtarget.has(feature::SALU_FLOAT),
        (_, 64) => is_equality && Generation::of(&func.subtarget) >= Generation::Gfx8,
        (_, bits) => bits == 32,
    }
}

/// The bank of an MFMA's matrix. From GFX90A on it can be in VGPRs, which is best if the function
/// has too few AGPRs.
fn accumulator_bank(cx: &Context<'_>, matrix: Type) -> RegBank {
    let allocation = cx.func.header.ir.attributes.get("amdgpu-agpr-alloc");
    let least = allocation.and_then(|range| range.split(',').next()?.trim().parse::<u32>().ok());
    let prefers_vgprs = cx.pass.options.switch(MFMA_VGPR_FORM.name) == Some(true)
        || least.is_some_and(|count| count < matrix.bits() / 32);
    if prefers_vgprs && cx.func.subtarget.has(feature::GFX90A_INSTS) { VGPR } else { AGPR }
}

/// Makes `user` read `new` wherever it reads `old`.
pub fn replace_input(func: &mut Function, user: Inst, old: VReg, new: VReg) {
    for index in 0..func.operands(user).len() {
        let operand = func.operand(user, index);
        if operand.is_use() && operand.as_vreg() == Some(old) {
            func.set_reg(user, index, new);
        }
    }
}
