//! The read-only view of a function that matching works through.

use rllc_mir::{Function, Inst};

use crate::PassContext;
use crate::analysis::ValueTracking;
use crate::legality::LegalizerInfo;

/// Where in the pipeline a pass runs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    /// Any instruction may be created, since the legalizer is still to come.
    BeforeLegalizer,
    /// A combine may create only what is legal.
    AfterLegalizer,
    Selection,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub stage: Stage,
    /// Whether the builder does constant folding and CSE.
    pub simplify: bool,
    /// Without a dominator tree, dominance is known only within a block.
    pub dominators: bool,
}

/// An instruction, with all that may be asked about it. Nothing can be changed through it.
///
/// Code that needs less takes just the [`Function`], and code that rewrites takes the
/// [`crate::MachineIRBuilder`].
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub func: &'a Function,
    pub pass: &'a PassContext<'a>,
    pub settings: Settings,
    /// The instruction being matched.
    pub root: Inst,
}

impl<'a> Context<'a> {
    /// Known bits, sign bits and NaNs.
    #[inline]
    pub fn values(&self) -> ValueTracking<'a> {
        ValueTracking::new(self.func, self.pass)
    }

    /// What the target's table says of generic instructions.
    #[inline]
    pub fn legality(&self) -> LegalizerInfo<'a> {
        LegalizerInfo::new(self)
    }

    pub fn is_before_legalizer(&self) -> bool {
        self.settings.stage == Stage::BeforeLegalizer
    }
}
