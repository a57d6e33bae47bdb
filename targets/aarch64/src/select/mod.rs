//! Instruction selection: what the rules in rules/select leave to Rust.

pub(crate) mod addresses;
pub(crate) mod authentication;
mod chains;
mod code;
pub(crate) mod conditions;
pub(crate) mod constants;
pub(crate) mod frames;
pub(crate) mod neon;
pub(crate) mod operands;
mod optimize;
pub(crate) mod registers;
pub(crate) mod settings;
pub(crate) mod symbols;
pub(crate) mod test_bit;
pub(crate) mod variadic;

use rllc_aarch64_facts::op;
use rllc_passes::select::{self, Selector};
use rllc_passes::{Context, Pass, PassError};

pub use optimize::PASS as POST_SELECT_OPTIMIZE;

use crate::AArch64;

pub static PASS: Pass = select::pass(&crate::rules::SELECTION);

impl Selector for AArch64 {
    fn select(&self, cx: &mut Context<'_>) -> bool {
        let root = cx.root;
        match cx.opcode(root) {
            op::COPY => registers::select_copy(cx, root),
            op::PHI | op::G_PHI => registers::select_phi(cx, root),
            _ if cx.awaits_selection(root) => {
                !neon::is_unavailable(cx, root) && cx.apply_pass_rules().is_some()
            }
            op::LOAD_STACK_GUARD if cx.class(cx.vreg(root, 0)).is_none() => {
                cx.constrain_operand(root, 0, rllc_aarch64_facts::class::GPR64);
                true
            }
            _ if cx.is_debug(root) => {
                registers::constrain_debug_operands(cx, root);
                true
            }
            _ => true,
        }
    }

    fn prepare(&self, cx: &mut Context<'_>) -> Result<(), PassError> {
        if let Some(setting) = settings::unsupported(cx) {
            return Err(PassError::Unsupported(format!("cannot select: {setting}")));
        }
        registers::unify_phi_banks(cx);
        Ok(())
    }

    fn finish(&self, cx: &mut Context<'_>) {
        cx.frame.max_call_frame_size = Some(crate::target::largest_call_frame(cx));
    }
}
