//! RISC-V's part of the machine verifier.

use rllc_facts::OperandKind;
use rllc_mir::verify::{Reservation, TargetChecks, Verdict};
use rllc_mir::{Function, Inst, Opcode, PhysReg};
use rllc_riscv_facts::{class, feature, op, reg};

use crate::RiscV;

fn xlen(func: &Function) -> u32 {
    func.facts().class(class::GPR).size()
}

/// The operand kind of the last operand of `example`. The facts give kinds only as numbers.
fn kind_in(func: &Function, example: Opcode) -> Option<OperandKind> {
    func.facts().opcode(example).operands().last().map(|operand| operand.kind())
}

impl TargetChecks for RiscV {
    fn check_instruction(&self, func: &Function, inst: Inst) -> Verdict {
        let operands = func.operands(inst);
        for (operand, expected) in operands.iter().zip(func.info(inst).operands()) {
            if !matches!(expected.kind(), OperandKind::Target(_)) {
                continue;
            }
            let is_like = |example| kind_in(func, example) == Some(expected.kind());
            let ranges = [
                (op::ADDI, -2048..2048),
                (op::LUI, 0..1 << 20),
                (op::SLLI, 0..xlen(func).into()),
                (op::SLLIW, 0..32),
                (op::FADD_S, 0..8),
            ];
            let Some((_, range)) = ranges.into_iter().find(|&(example, _)| is_like(example)) else {
                continue;
            };
            if operand.as_reg().is_some() {
                return Err("Expected a non-register operand.");
            }
            let Some(value) = operand.as_imm() else { continue };
            let is_reserved_rounding_mode = is_like(op::FADD_S) && matches!(value, 5 | 6);
            if !range.contains(&value) || is_reserved_rounding_mode {
                return Err("Invalid immediate");
            }
        }
        Ok(())
    }

    fn may_lack_type(&self, opcode: Opcode, index: usize) -> bool {
        // Vector lengths and policies.
        match opcode {
            op::G_VMCLR_VL | op::G_VMSET_VL => index == 1,
            op::G_VMV_V_V_VL => index == 3,
            op::G_SPLAT_VECTOR_SPLIT_I64_VL => index == 4,
            op::G_VSLIDEDOWN_VL | op::G_VSLIDEUP_VL => index >= 5,
            _ => false,
        }
    }

    fn reservation(&self, func: &Function, register: PhysReg) -> Reservation {
        let facts = func.facts();
        let overlaps = |other| facts.registers_overlap(register, other);
        let is_frame_or_base_pointer = overlaps(reg::X8) || overlaps(reg::X9);
        let is_absent =
            func.subtarget.has(feature::E) && (reg::X16.0..=reg::X31.0).map(PhysReg).any(overlaps);
        if is_frame_or_base_pointer || is_absent || Reservation::is_requested(func, register) {
            Reservation::Possible
        } else {
            Reservation::by_default(func, register)
        }
    }

    fn call_frame_opcodes(&self) -> (Opcode, Opcode) {
        (op::ADJCALLSTACKDOWN, op::ADJCALLSTACKUP)
    }

    fn vector_index_bits(&self, func: &Function) -> u32 {
        xlen(func)
    }
}
