//! Register classes, and the instructions that only move values: copies and phis.

use rllc_aarch64_facts::{bank, class, op, subreg};
use rllc_mir::{Inst, Operand, Position, Reg, RegBank, RegClass, SubReg, Type, VReg};
use rllc_passes::Context;

/// The allocatable registers of `bank` that hold `bits` bits.
pub fn class_on(bank: RegBank, bits: u32) -> Option<RegClass> {
    Some(match (bank, bits) {
        (bank::GPR, 1..=32) => class::GPR32,
        (bank::GPR, 64) => class::GPR64,
        (bank::GPR, 128) => class::XSeqPairsClass,
        (bank::FPR, 8) => class::FPR8,
        (bank::FPR, 16) => class::FPR16,
        (bank::FPR, 32) => class::FPR32,
        (bank::FPR, 64) => class::FPR64,
        (bank::FPR, 128) => class::FPR128,
        _ => return None,
    })
}

/// As [`class_on`], with the stack pointer and the zero register, which a copy can reach.
fn copy_class_on(bank: RegBank, bits: u32) -> Option<RegClass> {
    class_on(bank, bits).map(|class| match class {
        class::GPR32 => class::GPR32all,
        class::GPR64 => class::GPR64all,
        other => other,
    })
}

/// The index of the low `bits` bits of a wider register.
pub fn low_part(bank: RegBank, bits: u32) -> Option<SubReg> {
    Some(match (bank, bits) {
        (bank::GPR, 32) => subreg::sub_32,
        (bank::GPR, 64) => subreg::sube64,
        (_, 8) => subreg::bsub,
        (_, 16) => subreg::hsub,
        (_, 32) => subreg::ssub,
        (_, 64) => subreg::dsub,
        _ => return None,
    })
}

pub fn natural_class(cx: &Context<'_>, reg: VReg) -> Option<RegClass> {
    if cx.ty(reg).is_scalable() {
        return Some(class::ZPR);
    }
    class_on(cx.bank(reg)?, cx.register_bits(reg))
}

pub fn mark_unused(cx: &mut Context<'_>, reg: VReg) {
    let Some(inst) = cx.def(reg) else { return };
    if let Some(index) = cx.operands(inst).iter().position(|def| def.as_vreg() == Some(reg)) {
        cx.mark_dead(inst, index);
    }
}

pub fn retype_as_integer(cx: &mut Context<'_>, reg: VReg) {
    let integer = cx.ty(reg).as_integers();
    cx.set_type(reg, integer);
}

pub fn source_in_other_bank(cx: &Context<'_>, reg: VReg) -> Option<VReg> {
    let source = cx.skip_copies(reg);
    let (from, to) = (cx.ty(source), cx.ty(reg));
    // A pointer is stored through an integer copy, which must not be undone.
    let is_alike = from.bits() == to.bits() && (to.is_pointer() || !from.is_pointer());
    (source != reg && is_alike && cx.bank(source) != cx.bank(reg)).then_some(source)
}

/// One end of a copy.
#[derive(Clone, Copy)]
struct End {
    reg: Reg,
    bank: RegBank,
    class: RegClass,
    /// Of the class, so at least 32 in a general register.
    bits: u32,
}

fn end(cx: &Context<'_>, copy: Inst, index: usize) -> Option<End> {
    let reg = cx.operands(copy).get(index)?.as_reg()?;
    let bank = cx.bank(reg)?;
    let class = match reg.as_virtual() {
        Some(reg) if cx.ty(reg).is_scalable() => class::ZPR,
        Some(reg) if cx.ty(reg) == Type::S1 => copy_class_on(bank, 32)?,
        _ => copy_class_on(bank, cx.register_bits(reg))?,
    };
    Some(End { reg, bank, class, bits: cx.facts().class(class).size() })
}

pub fn is_copyable(cx: &Context<'_>, inst: Inst) -> bool {
    end(cx, inst, 0).is_some() && end(cx, inst, 1).is_some()
}

pub fn become_copy(cx: &mut Context<'_>) {
    let root = cx.root;
    let resizes = cx.opcode(root) == op::G_ZEXT;
    cx.set_opcode(root, op::COPY);
    if resizes {
        select_copy(cx, root);
    } else if let Some(to) = end(cx, root, 0) {
        constrain_result(cx, to);
    }
}

fn constrain_result(cx: &mut Context<'_>, result: End) -> bool {
    result.reg.as_virtual().is_none_or(|reg| cx.constrain(reg, result.class))
}

/// Gives the result a class, and the source the result's size.
pub fn select_copy(cx: &mut Context<'_>, copy: Inst) -> bool {
    let Some(to) = end(cx, copy, 0) else { return false };
    let reads_part = cx.operand(copy, 1).as_reg_operand().is_some_and(|from| from.subreg.0 != 0);
    if !reads_part {
        let Some(from) = end(cx, copy, 1) else { return false };
        if from.bits != to.bits {
            let Some(resized) = cx.at(Position::Before(copy), |cx| resize(cx, from, to)) else {
                return false;
            };
            cx.set_reg(copy, 1, resized);
        }
    }
    constrain_result(cx, to)
}

fn resize(cx: &mut Context<'_>, from: End, to: End) -> Option<VReg> {
    if from.bits < to.bits {
        let (wide, part) = (copy_class_on(from.bank, to.bits)?, low_part(from.bank, from.bits)?);
        return Some(cx.build(op::SUBREG_TO_REG, wide, &[0.into(), from.reg.into(), part.into()]));
    }
    // General registers have no parts below 32 bits, so such a value changes banks first.
    let (whole, bank) = if from.bank == bank::GPR && to.bits < 32 {
        (cx.build(op::COPY, copy_class_on(to.bank, from.bits)?, &[from.reg.into()]).into(), to.bank)
    } else {
        (from.reg, from.bank)
    };
    Some(cx.build(op::COPY, to.class, &[Operand::read_part(whole, low_part(bank, to.bits)?)]))
}

/// `reg` if it has the size of `class`, or else a copy that has the class.
pub fn move_to_class(cx: &mut Context<'_>, reg: VReg, class: RegClass) -> VReg {
    if cx.register_bits(reg) == cx.facts().class(class).size() {
        return reg;
    }
    let copy = cx.copy(class, reg);
    select_copy(cx, copy);
    cx.vreg(copy, 0)
}

pub fn select_phi(cx: &mut Context<'_>, phi: Inst) -> bool {
    let result = cx.vreg(phi, 0);
    let Some(class) = cx.class(result).or_else(|| natural_class(cx, result)) else { return false };
    cx.set_opcode(phi, op::PHI);
    cx.constrain(result, class)
}

/// A value that only debug instructions read gets no class from anything else.
pub fn constrain_debug_operands(cx: &mut Context<'_>, inst: Inst) {
    for reg in cx.inputs(inst).collect::<Vec<_>>() {
        if let (None, Some(class)) = (cx.class(reg), natural_class(cx, reg)) {
            cx.constrain(reg, class);
        }
    }
}

/// A value below 32 bits gets a 32-bit general register but a float register of its own size, so
/// the inputs of such a phi must all be in the result's bank.
pub fn unify_phi_banks(cx: &mut Context<'_>) {
    let phis = cx.blocks().iter().flat_map(|&block| {
        cx.insts(block).take_while(|&inst| cx.is_phi(inst)).filter(|&phi| has_mixed_banks(cx, phi))
    });
    for phi in phis.collect::<Vec<_>>() {
        let result = cx.vreg(phi, 0);
        for index in (1..cx.operands(phi).len()).step_by(2) {
            let input = cx.vreg(phi, index);
            let Some(def) = cx.def(input).filter(|_| cx.bank(input) != cx.bank(result)) else {
                continue;
            };
            let position =
                if cx.is_phi(def) { cx.after_phis(cx.block_of(def)) } else { cx.after(def) };
            let moved = cx.new_vreg_like(result);
            cx.at(position, |cx| cx.copy(moved, input));
            cx.set_reg(phi, index, moved);
        }
    }
}

fn has_mixed_banks(cx: &Context<'_>, phi: Inst) -> bool {
    let is_narrow = |reg| cx.ty(reg).is_scalar() && cx.ty(reg).bits() < 32;
    let has_input_on = |bank| cx.inputs(phi).any(|input| cx.bank(input) == Some(bank));
    is_narrow(cx.vreg(phi, 0)) && has_input_on(bank::GPR) && has_input_on(bank::FPR)
}
