//! Complex operands, register classes and constants.

use rllc_mir::{Function, Inst, Int, Operand, Reg, RegClass, VReg, op as generic};
use rllc_passes::analysis::{def_if, direct_constant};
use rllc_passes::select::emit;
use rllc_passes::{Context, Dest, MachineIRBuilder, operands};
use rllc_riscv_facts::{bank, class, feature, op, reg};

use crate::materialize::{self, Step};

/// The depth limit when checking that all users read only the low bits.
const USE_DEPTH: u32 = 6;

fn small_constant(func: &Function, reg: VReg, range: std::ops::Range<i64>) -> Option<i64> {
    direct_constant(func, reg)?.to_i64().filter(|value| range.contains(value))
}

pub fn base_and_offset(func: &Function, address: VReg) -> (Operand, i64) {
    let split =
        |sum| Some((func.vreg(sum, 1), small_constant(func, func.vreg(sum, 2), -2048..2048)?));
    let (base, offset) =
        def_if(func, address, generic::G_PTR_ADD).and_then(split).unwrap_or((address, 0));
    (
        def_if(func, base, generic::G_FRAME_INDEX)
            .map_or(base.into(), |slot| func.operand(slot, 1)),
        offset,
    )
}

pub fn vector_length(func: &Function, length: VReg) -> Operand {
    small_constant(func, length, -1..32).map_or(length.into(), Operand::Imm)
}

pub fn without_word_sext(cx: &Context<'_>, reg: VReg) -> Option<VReg> {
    match def_if(cx.func, reg, generic::G_SEXT_INREG) {
        Some(extend) if cx.func.operand(extend, 2) == Operand::Imm(32) => {
            Some(cx.func.vreg(extend, 1))
        }
        _ => (cx.values().sign_bits(reg) > 32).then_some(reg),
    }
}

pub fn without_word_zext(cx: &Context<'_>, reg: VReg) -> Option<VReg> {
    without_zext(cx, reg, 32)
}

pub fn without_zext(cx: &Context<'_>, reg: VReg, bits: i64) -> Option<VReg> {
    let width = cx.func.ty(reg).element_bits();
    let bits = u32::try_from(bits).ok().filter(|&bits| bits < width)?;
    let is_mask = |and: &Inst| {
        direct_constant(cx.func, cx.func.vreg(*and, 2)) == Some(Int::low_bits(width, bits))
    };
    let extend = def_if(cx.func, reg, generic::G_AND).filter(is_mask);
    match extend.or_else(|| {
        def_if(cx.func, reg, generic::G_ZEXT)
            .filter(|&zext| cx.func.operand_type(zext, 1).bits() == bits)
    }) {
        Some(extend) => Some(cx.func.vreg(extend, 1)),
        None => cx.values().are_bits_zero(reg, &Int::high_bits(width, width - bits)).then_some(reg),
    }
}

pub fn only_halfword_is_used(func: &Function, reg: VReg) -> bool {
    only_low_bits_are_used(func, reg, 16, USE_DEPTH)
}

pub fn only_word_is_used(func: &Function, reg: VReg) -> bool {
    only_low_bits_are_used(func, reg, 32, USE_DEPTH)
}

fn only_low_bits_are_used(func: &Function, reg: VReg, bits: i64, depth: u32) -> bool {
    let xlen = if func.subtarget.has(feature::_64BIT) { 64 } else { 32 };
    depth > 0
        && func.uses(reg).all(|each| {
            let immediate = || func.operand(each.inst, 2).as_imm().unwrap_or_default();
            let passes_on = |bits| {
                let result = func.operand(each.inst, 0).as_vreg();
                result.is_some_and(|result| only_low_bits_are_used(func, result, bits, depth - 1))
            };
            match func.opcode(each.inst) {
                op::ADDW | op::ADDIW | op::SUBW | op::FCVT_D_W | op::FCVT_S_W => bits >= 32,
                op::SLL | op::SRA | op::SRL => each.index == 2 && bits >= 6,
                op::SLLI => bits >= xlen - immediate(),
                op::ANDI => immediate() >> bits == 0 || passes_on(bits),
                op::AND | op::OR | op::XOR => passes_on(bits),
                op::SRLI => bits > immediate() && passes_on(bits - immediate()),
                _ => false,
            }
        })
}

pub fn natural_class(func: &Function, reg: VReg) -> Option<RegClass> {
    match (func.bank(reg)?, func.ty(reg).bits()) {
        (bank::GPRB, ..=32) => Some(class::GPR),
        (bank::GPRB, 64) if func.subtarget.has(feature::_64BIT) => Some(class::GPR),
        (bank::FPRB, 16) => Some(class::FPR16),
        (bank::FPRB, 32) => Some(class::FPR32),
        (bank::FPRB, 64) => Some(class::FPR64),
        (bank::VRB, ..=64) => Some(class::VR),
        (bank::VRB, 128) => Some(class::VRM2),
        (bank::VRB, 256) => Some(class::VRM4),
        (bank::VRB, 512) => Some(class::VRM8),
        _ => None,
    }
}

pub fn materialize(b: &mut MachineIRBuilder<'_>, dest: VReg, value: i64) {
    let steps = materialize::steps(value, &b.func.subtarget);
    let mut source = Reg::from(reg::X0);
    for (index, &step) in steps.iter().enumerate() {
        let dests = &[if index + 1 == steps.len() { dest.into() } else { Dest::from(class::GPR) }];
        let inst = match step {
            Step::Load(opcode, immediate) => emit(b, opcode, dests, operands![immediate]),
            Step::WithImmediate(opcode, immediate) => {
                emit(b, opcode, dests, operands![source, immediate])
            }
            Step::WithItself(opcode) => emit(b, opcode, dests, operands![source, source]),
            Step::ZeroExtend => emit(b, op::ADD_UW, dests, operands![source, reg::X0]),
        };
        source = b.func.vreg(inst, 0).into();
    }
}

pub fn materialized(b: &mut MachineIRBuilder<'_>, value: i64) -> VReg {
    let dest = b.func.new_vreg_of_class(class::GPR);
    if value == 0 {
        b.copy(dest, reg::X0);
    } else {
        materialize(b, dest, value);
    }
    dest
}
