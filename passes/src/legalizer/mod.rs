//! The `legalizer` pass: rewrites generic instructions until the target's table calls each legal.
//!
//! The table names one [`Action`] at a time. The modules `widen_scalar`, `narrow_scalar`,
//! `elements`, `bitcast`, `lower` and `libcalls` each carry out one kind of action: they edit the
//! simple cases in place and hand the rest to the opcode's module in [`families`]. Lowerings that
//! are plain rewrites are rules, in `rules/lower/`.
//!
//! An action converts between its new types and the old ones with *legalization artifacts*:
//! extensions, truncations, merges and unmerges. Most cancel against their inverse once the
//! neighbouring instructions are legal too.

#[doc(alias = "LegalizationArtifactCombiner")]
mod artifacts;
mod bitcast;
mod driver;
mod elements;
pub mod families;
mod helper;
mod hooks;
mod libcalls;
pub(crate) mod lower;
mod narrow_scalar;
pub mod operands;
pub mod pieces;
mod progress;
pub mod shorthand;
mod undef;
mod widen_scalar;

use rllc_mir::Properties;

pub use helper::{Outcome, Unable, apply, immediate, registers, replaced, require};
use helper::{hooks, index_type};
pub use hooks::LegalizerHooks;
pub use libcalls::{CallValue, CallingConvention, Libcall, Location, create_libcall};

use crate::{Pass, PassKind, PassOption};

const CSE_OPTION: &str = "enable-cse-in-legalizer";
const INSERT_OPTION: &str = "allow-ginsert-as-artifact";

/// The options that the pass has for every target.
pub const OPTIONS: [PassOption; 2] = [
    PassOption {
        name: CSE_OPTION,
        value: None,
        help: "Do CSE and constant folding while legalizing (default: true)",
    },
    PassOption {
        name: INSERT_OPTION,
        value: None,
        help: "Legalize G_INSERT as late as the other artifacts (default: true)",
    },
];

pub static PASS: Pass = pass(&OPTIONS);

/// The pass, for a target that adds to its [`OPTIONS`].
pub const fn pass(options: &'static [PassOption]) -> Pass {
    Pass {
        options,
        rules: Some(&crate::rules::generic::LOWERING),
        establishes: Properties::LEGALIZED,
        ..Pass::new(
            "legalizer",
            PassKind::Generic,
            "Rewrite instructions into ones the target supports",
            driver::run,
        )
    }
}
