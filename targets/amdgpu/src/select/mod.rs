//! Instruction selection: what the rules in rules/select leave to Rust.

pub(crate) mod operands;
pub(crate) mod packed;
pub(crate) mod registers;
pub(crate) mod truth_table;
pub(crate) mod tuples;

use rllc_amdgpu_facts::{feature, op, reg};
use rllc_mir::{RegClass, VReg};
use rllc_passes::select::{self, Selector};
use rllc_passes::{Context, Pass};

use crate::AmdGpu;

pub static PASS: Pass = select::pass(&crate::rules::SELECTION);

impl Selector for AmdGpu {
    fn select(&self, cx: &mut Context<'_>) -> bool {
        match cx.opcode(cx.root) {
            op::COPY if registers::makes_lane_mask(cx) => cx.apply_pass_rules().is_some(),
            op::COPY => {
                registers::become_copy(cx);
                true
            }
            op::PHI | op::G_PHI => registers::select_phi(cx),
            _ => !cx.awaits_selection(cx.root) || cx.apply_pass_rules().is_some(),
        }
    }

    fn class_for(&self, cx: &Context<'_>, reg: VReg) -> Option<RegClass> {
        registers::natural_class(cx, reg)
    }

    fn finish(&self, cx: &mut Context<'_>) {
        if cx.subtarget.has(feature::WAVEFRONTSIZE32) {
            narrow_implicit_vcc(cx);
        }
    }
}

/// Opcodes name `$vcc`, of which a wave of 32 lanes uses the lower half.
fn narrow_implicit_vcc(cx: &mut Context<'_>) {
    for inst in cx.all_insts().collect::<Vec<_>>() {
        if matches!(cx.opcode(inst), op::INLINEASM | op::INLINEASM_BR) {
            continue;
        }
        for index in cx.explicit_operands(inst).len()..cx.operands(inst).len() {
            if cx.operand(inst, index).as_reg() == Some(reg::VCC.into()) {
                cx.set_reg(inst, index, reg::VCC_LO);
            }
        }
    }
}
