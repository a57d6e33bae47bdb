//! What the legalizer asks of a target, beyond its legality table.

use rllc_mir::{MemOperand, Opcode, PhysReg, Subtarget, Type, op};

use super::{CallingConvention, Outcome, Unable};
use crate::Context;

pub trait LegalizerHooks: Sync {
    /// Takes one step on the root, whose action is [`crate::legality::Action::Custom`].
    /// Succeeding with no change accepts the root as it is.
    fn custom(&self, _cx: &mut Context<'_>) -> Outcome {
        Err(Unable)
    }

    /// Takes one step on the root, which calls an intrinsic. No table describes those.
    fn intrinsic(&self, _cx: &mut Context<'_>) -> Outcome {
        Ok(())
    }

    fn calling_convention(&self) -> &'static dyn CallingConvention;

    fn stack_pointer(&self) -> PhysReg;

    /// The register with this assembly name, if the register allocator leaves it alone.
    fn reserved_register(&self, _cx: &Context<'_>, _name: &str) -> Option<PhysReg> {
        None
    }

    /// Whether one instruction can make this access, though it is not naturally aligned.
    fn allows_misaligned(&self, subtarget: &Subtarget, access: &MemOperand) -> bool;

    /// The extension that turns an `s1`, or a vector of them, into what a comparison gives.
    fn boolean_extension(&self, _ty: Type) -> Opcode {
        op::G_ZEXT
    }

    /// Whether to sign-extend where a zero extension would do as well.
    fn prefers_sign_extension(&self, _subtarget: &Subtarget, _from: Type, _to: Type) -> bool {
        false
    }

    /// Whether selects are cheaper than arithmetic on the results of comparisons of this type.
    fn prefers_selects(&self, _ty: Type) -> bool {
        false
    }
}
