//! Instruction selection: what the rules in rules/select leave to Rust.

pub(crate) mod addresses;
pub(crate) mod authentication;
mod ccmp;
mod cond_code;
pub(crate) mod conditions;
pub(crate) mod constants;
pub(crate) mod frames;
pub(crate) mod neon;
pub(crate) mod operands;
mod post_select_optimize;
pub(crate) mod registers;
pub(crate) mod settings;
pub(crate) mod symbols;
pub(crate) mod test_bit;
pub(crate) mod variadic;

use rllc_aarch64_facts::op;
use rllc_passes::select::{
    self, InstructionSelector, apply_selection_rules, awaits_selection, constrain_operand,
};
use rllc_passes::{MachineIRBuilder, Pass, PassError};

pub use post_select_optimize::PASS as POST_SELECT_OPTIMIZE;

use crate::AArch64;

pub static PASS: Pass = select::pass(&crate::rules::SELECTION);

impl InstructionSelector for AArch64 {
    fn select(&self, b: &mut MachineIRBuilder<'_>) -> bool {
        let root = b.root;
        match b.func.opcode(root) {
            op::COPY => registers::select_copy(b, root),
            op::PHI | op::G_PHI => registers::select_phi(b.func, root),
            _ if awaits_selection(b.func, root) => {
                !neon::is_unavailable(b.func, root) && apply_selection_rules(b)
            }
            op::LOAD_STACK_GUARD if b.func.class(b.func.vreg(root, 0)).is_none() => {
                constrain_operand(b, root, 0, rllc_aarch64_facts::class::GPR64);
                true
            }
            op::IMPLICIT_DEF => registers::give_result_a_class(b.func, root),
            _ if b.func.is_debug(root) => {
                registers::constrain_debug_operands(b.func, root);
                true
            }
            _ => true,
        }
    }

    fn prepare(&self, b: &mut MachineIRBuilder<'_>) -> Result<(), PassError> {
        if let Some(setting) = settings::unsupported(&b.context()) {
            return Err(PassError::Unsupported(format!("cannot select: {setting}")));
        }
        registers::unify_phi_banks(b);
        Ok(())
    }

    fn finish(&self, b: &mut MachineIRBuilder<'_>) {
        let func = &mut *b.func;
        func.frame.max_call_frame_size = Some(crate::target::largest_call_frame(func));
    }
}
