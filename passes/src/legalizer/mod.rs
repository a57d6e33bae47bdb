//! The `legalizer` pass: rewrites generic instructions until the target's table calls each legal.
//!
//! The table names one [`Action`] at a time. The modules `widen`, `narrow`, `elements`, `bitcast`,
//! `lower` and `calls` each carry out one kind of action: they edit the simple cases in place and
//! hand the rest to the opcode's module in [`families`]. Lowerings that are plain rewrites are rules,
//! in `rules/lower/`.
//!
//! An action joins its new types to the old ones with *artifacts*: extensions, truncations, merges
//! and unmerges. Most meet their inverse once the neighbours are legal too, and cancel.
//!
//! Every function here that returns an [`Outcome`] works on the context's root. It either edits
//! the root, or defines its results anew and ends with [`replaced`].

mod artifacts;
mod bitcast;
mod calls;
mod driver;
mod elements;
pub mod families;
mod hooks;
pub(crate) mod lower;
mod narrow;
pub mod operands;
pub mod pieces;
mod progress;
pub mod shorthand;
mod undef;
mod widen;

use rllc_mir::{Function, Operand, Properties, Type, VReg};

pub use calls::{CallValue, CallingConvention, LibraryCall, Location, call_library};
pub use hooks::LegalizerHooks;

use crate::legality::Action;
use crate::{Context, MachineIRBuilder, Pass, PassContext, PassOption};

const SHARING_OPTION: &str = "enable-cse-in-legalizer";
const INSERT_OPTION: &str = "allow-ginsert-as-artifact";

pub static PASS: Pass = Pass {
    options: &[
        PassOption {
            name: SHARING_OPTION,
            value: None,
            help: "Fold constants and reuse equal instructions while legalizing (default: true)",
        },
        PassOption {
            name: INSERT_OPTION,
            value: None,
            help: "Legalize G_INSERT as late as the other artifacts (default: true)",
        },
    ],
    establishes: Properties::LEGALIZED,
    ..Pass::new("legalizer", "Rewrite instructions into ones the target supports", driver::run)
};

/// The action does not apply to this instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Unable;

pub type Outcome<T = ()> = Result<T, Unable>;

/// Carries out any action on the root, whatever the table says.
pub fn apply(b: &mut MachineIRBuilder<'_>, action: Action) -> Outcome {
    match action {
        Action::Legal => Ok(()),
        Action::WidenScalar(index, ty) => widen::widen(b, index, ty),
        Action::NarrowScalar(index, ty) => narrow::narrow(b, index, ty),
        Action::MoreElements(index, ty) => elements::more(b, index, ty),
        Action::FewerElements(index, ty) => elements::fewer(b, index, ty),
        Action::Bitcast(index, ty) => bitcast::bitcast(b, index, ty),
        Action::Lower => lower::lower(b),
        Action::Libcall => calls::replace_by_call(b),
        Action::Custom => hooks(b.pass).custom(b),
        Action::Unsupported | Action::Unknown => Err(Unable),
    }
}

pub fn require(condition: bool) -> Outcome {
    if condition { Ok(()) } else { Err(Unable) }
}

/// Erases the root, whose work new instructions have taken over.
pub fn replaced(b: &mut MachineIRBuilder<'_>) -> Outcome {
    b.erase_root();
    Ok(())
}

/// The root's first `N` virtual registers, results first.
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

fn hooks(pass: &PassContext<'_>) -> &'static dyn LegalizerHooks {
    pass.backend.legalizer().expect("only a target with hooks lists the legalizer")
}

/// The scalar that is as wide as an address.
fn index_type(func: &Function) -> Type {
    Type::scalar(func.subtarget.data_layout.pointer_bits(0))
}
