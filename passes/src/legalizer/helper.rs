//! The counterpart of LLVM's `LegalizerHelper`: one step of legalization, and what all steps share.
//!
//! Every function that returns an [`Outcome`] works on the builder's root. It either edits the
//! root, or defines its results anew and ends with [`replaced`].

use rllc_mir::{Function, Operand, Type, VReg};

use super::elements::{fewer_elements, more_elements};
use super::narrow_scalar::narrow_scalar;
use super::widen_scalar::widen_scalar;
use super::{LegalizerHooks, bitcast, libcalls, lower};
use crate::legality::Action;
use crate::{Context, MachineIRBuilder, PassContext};

/// The action does not apply to this instruction.
#[doc(alias = "UnableToLegalize")]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Unable;

pub type Outcome<T = ()> = Result<T, Unable>;

/// Carries out any action on the root, whatever the table says.
#[doc(alias = "legalizeInstrStep")]
pub fn apply(b: &mut MachineIRBuilder<'_>, action: Action) -> Outcome {
    match action {
        Action::Legal => Ok(()),
        Action::WidenScalar(index, ty) => widen_scalar(b, index, ty),
        Action::NarrowScalar(index, ty) => narrow_scalar(b, index, ty),
        Action::MoreElements(index, ty) => more_elements(b, index, ty),
        Action::FewerElements(index, ty) => fewer_elements(b, index, ty),
        Action::Bitcast(index, ty) => bitcast::bitcast(b, index, ty),
        Action::Lower => lower::lower(b),
        Action::Libcall => libcalls::libcall(b),
        Action::Custom => hooks(b.pass).custom(b),
        Action::Unsupported | Action::Unknown => Err(Unable),
    }
}

pub fn require(condition: bool) -> Outcome {
    if condition { Ok(()) } else { Err(Unable) }
}

/// Erases the root, whose results new instructions now define.
pub fn replaced(b: &mut MachineIRBuilder<'_>) -> Outcome {
    b.erase_root();
    Ok(())
}

/// The root's first `N` virtual registers, results first.
#[inline]
#[track_caller]
pub fn registers<const N: usize>(cx: &Context<'_>) -> [VReg; N] {
    let mut registers = cx.func.operands(cx.root).iter().copied().filter_map(Operand::as_vreg);
    std::array::from_fn(|_| registers.next().expect("the verifier has counted the operands"))
}

/// The root's operand `index`, which is a bare number.
pub fn immediate(cx: &Context<'_>, index: usize) -> Outcome<u32> {
    let value = cx.func.operand(cx.root, index).as_imm().ok_or(Unable)?;
    u32::try_from(value).map_err(|_| Unable)
}

pub(super) fn hooks(pass: &PassContext<'_>) -> &'static dyn LegalizerHooks {
    pass.backend.legalizer().expect("only a target with hooks lists the legalizer")
}

/// The scalar that is as wide as an address.
pub(super) fn index_type(func: &Function) -> Type {
    Type::scalar(func.subtarget.data_layout.pointer_bits(0))
}
