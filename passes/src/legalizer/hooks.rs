//! What the legalizer asks of a target, beyond its legality table.

use rllc_mir::{Function, PhysReg};

use super::{CallingConvention, Outcome, Unable};
use crate::MachineIRBuilder;

pub trait LegalizerHooks: Sync {
    /// Takes one step on the root, whose action is [`crate::legality::Action::Custom`].
    /// Succeeding with no change accepts the root as it is.
    #[doc(alias = "legalizeCustom")]
    fn custom(&self, _b: &mut MachineIRBuilder<'_>) -> Outcome {
        Err(Unable)
    }

    /// Takes one step on the root, which calls an intrinsic. No table describes those.
    #[doc(alias = "legalizeIntrinsic")]
    fn intrinsic(&self, _b: &mut MachineIRBuilder<'_>) -> Outcome {
        Ok(())
    }

    /// `None` if the target makes no libcalls.
    fn calling_convention(&self) -> Option<&'static dyn CallingConvention> {
        None
    }

    /// `None` if no single register is the stack pointer of every function.
    fn stack_pointer(&self) -> Option<PhysReg> {
        None
    }

    /// The register with this assembly name, if it is reserved.
    #[doc(alias = "getRegisterByName")]
    fn reserved_register(&self, _func: &Function, _name: &str) -> Option<PhysReg> {
        None
    }
}
