//! Register classes, and the instructions that only move values: copies and PHIs.

use rllc_aarch64_facts::{bank, class, op, subreg};
use rllc_mir::{Function, Inst, Operand, Position, Reg, RegBank, RegClass, SubReg, Type, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::analysis::skip_copies;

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

pub fn natural_class(func: &Function, reg: VReg) -> Option<RegClass> {
    if func.ty(reg).is_scalable() {
        return Some(class::ZPR);
    }
    class_on(func.bank(reg)?, func.register_bits(reg))
}

pub fn retype_as_integer(func: &mut Function, reg: VReg) {
    let integer = func.ty(reg).as_integers();
    func.set_type(reg, integer);
}

pub fn source_in_other_bank(func: &Function, reg: VReg) -> Option<VReg> {
    let source = skip_copies(func, reg);
    let (from, to) = (func.ty(source), func.ty(reg));
    // A pointer is cast to an integer before it is stored, and that copy must not be looked
    // through.
    let is_alike = from.bits() == to.bits() && (to.is_pointer() || !from.is_pointer());
    (source != reg && is_alike && func.bank(source) != func.bank(reg)).then_some(source)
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

fn end(func: &Function, copy: Inst, index: usize) -> Option<End> {
    let reg = func.operands(copy).get(index)?.as_reg()?;
    let bank = func.bank(reg)?;
    let class = match reg.as_virtual() {
        Some(reg) if func.ty(reg).is_scalable() => class::ZPR,
        Some(reg) if func.ty(reg) == Type::S1 => copy_class_on(bank, 32)?,
        _ => copy_class_on(bank, func.register_bits(reg))?,
    };
    Some(End { reg, bank, class, bits: func.facts().class(class).size() })
}

pub fn is_copyable(func: &Function, inst: Inst) -> bool {
    end(func, inst, 0).is_some() && end(func, inst, 1).is_some()
}

pub fn become_copy(b: &mut MachineIRBuilder<'_>) {
    let root = b.root;
    let resizes = b.func.opcode(root) == op::G_ZEXT;
    b.func.set_opcode(root, op::COPY);
    if resizes {
        select_copy(b, root);
    } else if let Some(to) = end(b.func, root, 0) {
        constrain_result(b.func, to);
    }
}

fn constrain_result(func: &mut Function, result: End) -> bool {
    result.reg.as_virtual().is_none_or(|reg| func.constrain(reg, result.class))
}

/// Gives the result a class, and the source the result's size.
pub fn select_copy(b: &mut MachineIRBuilder<'_>, copy: Inst) -> bool {
    let Some(to) = end(b.func, copy, 0) else { return false };
    let reads_part =
        b.func.operand(copy, 1).as_reg_operand().is_some_and(|from| from.subreg.0 != 0);
    if !reads_part {
        let Some(from) = end(b.func, copy, 1) else { return false };
        if from.bits != to.bits {
            let Some(resized) = b.at(Position::Before(copy), |b| resize(b, from, to)) else {
                return false;
            };
            b.func.set_reg(copy, 1, resized);
        }
    }
    constrain_result(b.func, to)
}

fn resize(b: &mut MachineIRBuilder<'_>, from: End, to: End) -> Option<VReg> {
    if from.bits < to.bits {
        let (wide, part) = (copy_class_on(from.bank, to.bits)?, low_part(from.bank, from.bits)?);
        return Some(b.build(op::SUBREG_TO_REG, wide, &[0.into(), from.reg.into(), part.into()]));
    }
    // GPRs have no sub-registers below 32 bits, so such a value is copied to an FPR first.
    let (whole, bank) = if from.bank == bank::GPR && to.bits < 32 {
        (b.build(op::COPY, copy_class_on(to.bank, from.bits)?, &[from.reg.into()]).into(), to.bank)
    } else {
        (from.reg, from.bank)
    };
    Some(b.build(op::COPY, to.class, &[Operand::read_part(whole, low_part(bank, to.bits)?)]))
}

/// `reg` if it has the size of `class`, or else a copy that has the class.
pub fn move_to_class(b: &mut MachineIRBuilder<'_>, reg: VReg, class: RegClass) -> VReg {
    if b.func.register_bits(reg) == b.func.facts().class(class).size() {
        return reg;
    }
    let copy = b.copy(class, reg);
    select_copy(b, copy);
    b.func.vreg(copy, 0)
}

pub fn select_phi(func: &mut Function, phi: Inst) -> bool {
    func.set_opcode(phi, op::PHI);
    give_result_a_class(func, phi)
}

pub fn give_result_a_class(func: &mut Function, inst: Inst) -> bool {
    let result = func.operand(inst, 0).as_vreg().filter(|&result| func.class(result).is_none());
    result.is_none_or(|result| {
        natural_class(func, result).is_some_and(|class| func.constrain(result, class))
    })
}

/// A value that only debug instructions read gets no class from anything else.
pub fn constrain_debug_operands(func: &mut Function, inst: Inst) {
    for reg in func.inputs(inst).collect::<Vec<_>>() {
        if let (None, Some(class)) = (func.class(reg), natural_class(func, reg)) {
            func.constrain(reg, class);
        }
    }
}

/// A value below 32 bits gets a 32-bit GPR but an FPR of its own size, so the inputs of such a PHI
/// must all be in the result's bank.
pub fn unify_phi_banks(b: &mut MachineIRBuilder<'_>) {
    let phis = b.func.blocks().iter().flat_map(|&block| {
        b.func
            .insts(block)
            .take_while(|&inst| b.func.is_phi(inst))
            .filter(|&phi| has_mixed_banks(b.func, phi))
    });
    for phi in phis.collect::<Vec<_>>() {
        let result = b.func.vreg(phi, 0);
        for index in (1..b.func.operands(phi).len()).step_by(2) {
            let input = b.func.vreg(phi, index);
            let Some(def) = b.func.def(input).filter(|_| b.func.bank(input) != b.func.bank(result))
            else {
                continue;
            };
            let position = if b.func.is_phi(def) {
                b.func.after_phis(b.func.block_of(def))
            } else {
                b.func.after(def)
            };
            let moved = b.func.new_vreg_like(result);
            b.at(position, |b| b.copy(moved, input));
            b.func.set_reg(phi, index, moved);
        }
    }
}

fn has_mixed_banks(func: &Function, phi: Inst) -> bool {
    let is_narrow = |reg| func.ty(reg).is_scalar() && func.ty(reg).bits() < 32;
    let has_input_on = |bank| func.inputs(phi).any(|input| func.bank(input) == Some(bank));
    is_narrow(func.vreg(phi, 0)) && has_input_on(bank::GPR) && has_input_on(bank::FPR)
}
