//! Instruction selection: what the rules in rules/select leave to Rust.

pub(crate) mod indexing;
pub(crate) mod matrix;
pub(crate) mod memory;
pub(crate) mod modifiers;
pub(crate) mod operands;
pub(crate) mod packed;
pub(crate) mod registers;
pub(crate) mod symbols;
pub(crate) mod truth_table;
pub(crate) mod tuples;
pub(crate) mod wmma;

use rllc_amdgpu_facts::{feature, op};
use rllc_mir::{Function, RegClass, Type, VReg};
use rllc_passes::select::{self, InstructionSelector, apply_selection_rules, awaits_selection};
use rllc_passes::{MachineIRBuilder, Pass};

use crate::AmdGpu;

pub static PASS: Pass = Pass {
    options: &[select::NO_LEGALITY_CHECK, indexing::INDEX_MODE],
    ..select::pass(&crate::rules::SELECTION)
};

impl InstructionSelector for AmdGpu {
    fn select(&self, b: &mut MachineIRBuilder<'_>) -> bool {
        memory::local::lift_address_limit(b);
        match b.func.opcode(b.root) {
            op::COPY if registers::makes_lane_mask(&b.context()) => apply_selection_rules(b),
            op::COPY => {
                registers::select_copy(b);
                true
            }
            // The divergence lowering pass has made this PHI of lane masks, with its classes.
            op::PHI if b.func.ty(b.func.vreg(b.root, 0)) == Type::S1 => true,
            op::PHI | op::G_PHI => registers::select_phi(b),
            _ => !awaits_selection(b.func, b.root) || apply_selection_rules(b),
        }
    }

    fn declarations(&self, module: &rllc_mir::Module) -> Vec<String> {
        symbols::declarations(module)
    }

    fn class_for(&self, func: &Function, reg: VReg) -> Option<RegClass> {
        registers::natural_class(func, reg)
    }

    fn finish(&self, b: &mut MachineIRBuilder<'_>) {
        crate::function_info::assign_stack_registers(b.func, b.pass.options.opt_level);
        let func = &mut *b.func;
        if func.subtarget.has(feature::WAVEFRONTSIZE32) {
            crate::implicit_vcc::narrow(func);
        }
    }
}
