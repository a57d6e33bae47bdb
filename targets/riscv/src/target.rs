//! What reading, printing and verifying need to know of RISC-V.

use rllc_facts::{Opcode, OpcodeInfo, OperandKind};
use rllc_mir::frame::StackId;
use rllc_mir::target_info::{InfoField, InfoKind};
use rllc_mir::{Abi, Facts, FeatureSet, Function, Inst, PhysReg, Subtarget, Target, Triple};
use rllc_riscv_facts::{feature, reg, rv32, rv64};

use crate::RiscV;

// The kinds of the immediates that configure vector instructions.
const VECTOR_TYPE_10: OperandKind = OperandKind::Target(67);
const VECTOR_TYPE_11: OperandKind = OperandKind::Target(68);
const VECTOR_POLICY: OperandKind = OperandKind::Target(80);
const ELEMENT_WIDTH: OperandKind = OperandKind::Target(81);
const MASK_ELEMENT_WIDTH: OperandKind = OperandKind::Target(82);

pub fn is_64_bit(triple: &Triple) -> bool {
    triple.architecture() == "riscv64"
}

impl Target for RiscV {
    fn name(&self) -> &'static str {
        "riscv"
    }

    fn architectures(&self) -> &'static [&'static str] {
        &["riscv64", "riscv32"]
    }

    fn facts(&self, triple: &Triple, _features: &FeatureSet) -> &'static Facts {
        if is_64_bit(triple) { rv64() } else { rv32() }
    }

    fn data_layout(&self, triple: &Triple) -> &'static str {
        rv64().data_layout(triple.architecture()).unwrap_or_default()
    }

    fn abi(&self, func: &Function, requested: Option<&str>) -> Abi {
        crate::calls::abi(func, requested)
    }

    fn is_zero_register(&self, register: PhysReg) -> bool {
        [reg::X0, reg::X0_W, reg::X0_H].contains(&register)
    }

    fn cpu<'a>(&self, triple: &Triple, name: &'a str) -> &'a str {
        match name {
            "" | "generic" if is_64_bit(triple) => "generic-rv64",
            "" | "generic" => "generic-rv32",
            _ => name,
        }
    }

    fn function_alignment(&self, subtarget: &Subtarget) -> u64 {
        if subtarget.has(feature::ZCA) { 2 } else { 4 }
    }

    fn info_fields(&self) -> &'static [InfoField] {
        &[("varArgsFrameIndex", InfoKind::Count), ("varArgsSaveSize", InfoKind::Count)]
    }

    fn has_stack(&self, id: StackId) -> bool {
        matches!(id, StackId::Default | StackId::ScalableVector)
    }

    fn has_special_immediates(&self, _: Opcode, info: OpcodeInfo) -> bool {
        let kinds =
            [VECTOR_TYPE_10, VECTOR_TYPE_11, VECTOR_POLICY, ELEMENT_WIDTH, MASK_ELEMENT_WIDTH];
        info.operands().iter().any(|operand| kinds.contains(&operand.kind()))
    }

    fn operand_comment(&self, func: &Function, inst: Inst, index: usize) -> Option<String> {
        let kind = func.info(inst).operands().get(index)?.kind();
        let value = func.operand(inst, index).as_imm()?;
        match kind {
            VECTOR_TYPE_10 | VECTOR_TYPE_11 => Some(vector_type(value)),
            VECTOR_POLICY => Some(policy(value)),
            // The operand is log2(SEW). Mask instructions have 0, which prints as `e8`.
            ELEMENT_WIDTH | MASK_ELEMENT_WIDTH => {
                Some(format!("e{}", if value == 0 { 8 } else { 1 << (value & 15) }))
            }
            _ => None,
        }
    }
}

/// Whether tail and masked-off elements are agnostic or undisturbed.
fn policy(bits: i64) -> String {
    let [tail, mask] = [1, 2].map(|bit| if bits & bit != 0 { 'a' } else { 'u' });
    format!("t{tail}, m{mask}")
}

fn vector_type(bits: i64) -> String {
    let grouping = ["m1", "m2", "m4", "m8", "m?", "mf8", "mf4", "mf2"][bits as usize % 8];
    let alternative = if bits & 0x100 != 0 { "alt" } else { "" };
    format!("e{}{alternative}, {grouping}, {}", 8 << (bits >> 3 & 7), policy(bits >> 6))
}
