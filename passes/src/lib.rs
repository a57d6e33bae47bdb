//! The target-independent GlobalISel passes, and what they are built from.
//!
//! Internal to rllc; the `rllc` crate holds the stable API. Nothing here names a target: each
//! supplies a [`Backend`].

pub mod analysis;
mod backend;
pub mod builder;
#[doc(alias = "CombinerHelper")]
pub mod combine;
mod context;
mod debug_values;
pub mod legality;
#[doc(alias = "LegalizerHelper")]
pub mod legalizer;
pub mod localizer;
mod options;
mod pass;
#[doc(alias = "RegBankSelect")]
pub mod reg_bank_select;
pub mod rules;
#[doc(alias = "InstructionSelect")]
pub mod select;
mod ssa_updater;
#[doc(alias = "LoadStoreOpt")]
pub mod store_merging;
mod target_lowering;
pub mod worklist;

pub use backend::Backend;
pub use builder::{Dest, MachineIRBuilder};
pub use context::{Context, Settings, Stage};
pub use debug_values::erase_dead;
pub use options::{
    AbortMode, CodeModel, FloatOptions, OptLevel, Options, RelocationModel, RuleFile,
};
pub use pass::{
    Pass, PassContext, PassError, PassKind, PassOption, ScheduledPass, Watcher, outside_any_pass,
};
#[doc(hidden)]
pub use rllc_mir::Operand;
pub use ssa_updater::SsaUpdater;
pub use target_lowering::{BooleanContents, Misaligned, TargetLowering};

/// A slice of operands, from anything that converts to one: `operands![value, 8]`.
#[macro_export]
macro_rules! operands {
    ($($operand:expr),* $(,)?) => { &[$($crate::Operand::from($operand)),*] };
}
