//! Which generic instructions a target can select, and what to do about the others.
//!
//! A target's table is a plain function from a [`Query`] to an [`Action`]: a `match` on the opcode
//! and an ordered list of [`Clauses`] for each. The answer depends on nothing but the query and
//! the subtarget's features.

mod clauses;
mod query;
pub mod types;

use rllc_mir::{Function, Inst, Opcode, Subtarget, Type};

pub use clauses::Clauses;
pub use query::{Access, Query};

use crate::Context;

/// A target's legality rules.
pub type Table = fn(&Query, &Subtarget) -> Action;

/// The next step towards a legal instruction. Those that change a type carry the type index and
/// its new type.
#[doc(alias("LegalizeAction", "LegalizeActionStep"))]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    Legal,
    /// Promote to a wider scalar or element type.
    WidenScalar(usize, Type),
    /// Split into narrower scalars.
    NarrowScalar(usize, Type),
    /// Pad the vector.
    MoreElements(usize, Type),
    /// Split the vector, into scalars if the new type is one.
    FewerElements(usize, Type),
    /// Compute in another type of the same size.
    Bitcast(usize, Type),
    /// Expand to simpler operations.
    Lower,
    Libcall,
    /// The target's own code decides.
    Custom,
    Unsupported,
    /// The table does not describe this opcode, or lists only its legal forms.
    Unknown,
}

impl Action {
    pub fn is_legal(self) -> bool {
        self == Action::Legal
    }

    pub fn is_legal_or_custom(self) -> bool {
        matches!(self, Action::Legal | Action::Custom)
    }
}

/// A target's table, applied to one function.
#[derive(Clone, Copy)]
pub struct LegalizerInfo<'a> {
    func: &'a Function,
    table: Table,
    is_before_legalizer: bool,
}

impl<'a> LegalizerInfo<'a> {
    #[inline]
    pub(crate) fn new(cx: &Context<'a>) -> Self {
        LegalizerInfo {
            func: cx.func,
            table: cx.pass.legality,
            is_before_legalizer: cx.is_before_legalizer(),
        }
    }

    #[doc(alias = "getAction")]
    #[inline]
    pub fn action(&self, query: &Query) -> Action {
        (self.table)(query, &self.func.subtarget)
    }

    pub fn action_of(&self, inst: Inst) -> Action {
        self.action(&Query::of(self.func, inst))
    }

    /// `types` are in the order of the opcode's type indices.
    pub fn is_legal(&self, opcode: Opcode, types: &[Type]) -> bool {
        self.action(&Query::new(opcode, types)).is_legal()
    }

    pub fn is_legal_or_custom(&self, opcode: Opcode, types: &[Type]) -> bool {
        self.action(&Query::new(opcode, types)).is_legal_or_custom()
    }

    /// Whether a combine may create this instruction.
    #[doc(alias = "isLegalOrBeforeLegalizer")]
    pub fn is_legal_or_before_legalizer(&self, opcode: Opcode, types: &[Type]) -> bool {
        self.is_before_legalizer || self.is_legal(opcode, types)
    }

    pub fn is_legal_access(
        &self,
        opcode: Opcode,
        types: &[Type],
        access: impl Into<Access>,
    ) -> bool {
        self.action(&Query::new(opcode, types).with_access(access)).is_legal()
    }

    pub fn is_legal_access_or_before_legalizer(
        &self,
        opcode: Opcode,
        types: &[Type],
        access: impl Into<Access>,
    ) -> bool {
        self.is_before_legalizer || self.is_legal_access(opcode, types, access)
    }
}
