//! Running rules: the same executor for combines, lowerings and selection. The tests of built-in
//! rules are compiled to Rust, and those of a user's are interpreted.

mod active;
mod apply;
mod explain;
mod interpreter;
mod lend;
mod observer;
mod paths;
pub(crate) mod prelude;
mod primitives;
mod recompiled;
mod run;
mod slots;
mod value;

use std::fmt;

use rllc_rules::match_table::{Arguments, Arm, Probes, RuleEntry, Table};
use rllc_rules::table::Program;
use rllc_rules::{Layer, RuleKind, Source};

pub(crate) use active::ActiveRules;
pub use observer::Observer;
pub(crate) use observer::trace;
pub use recompiled::RecompiledRules;
pub(crate) use run::Scratch;
pub use run::{apply_pass_rules, apply_rules};
pub(crate) use slots::SlotStack;
use slots::Slots;
pub use value::Value;

use crate::{Context, MachineIRBuilder};

/// The tables and externs of passes/rules.
pub mod generic {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

/// What the output of [`rllc_rules::generate`] refers to.
#[doc(hidden)]
pub mod generated {
    pub use std::borrow::Cow::Borrowed;

    pub use bytemuck::must_cast;
    pub use rllc_mir::{Int, Operand};
    pub use rllc_rules::Binary::*;
    pub use rllc_rules::Unary::*;
    pub use rllc_rules::match_table::{Arm, Batch, Case, Table, Test};
    pub use rllc_rules::table::Mode::*;
    pub use rllc_rules::table::{Action, Arg, Expr, List, Program};
    pub use rllc_rules::{Kind, RuleKind};

    pub use super::generic::queries as generic_queries;
    pub use super::primitives::*;
    pub use super::value::{from_word, to_word};
    pub use super::{Library, Native, RuleTable, Value};
    pub use crate::Context;
    pub use crate::analysis::{can_fold_into, can_repeat_at};
}

/// An extern that only reads. It writes its results to the last slice and counts them, or fails.
type Query = fn(&Context<'_>, &[Value], &mut [Value]) -> Option<usize>;

/// Runs a test of a built-in table. Gives the value that it has read, unless it fails.
type CompiledProbe = fn(&Context<'_>, &mut Slots, &Arguments) -> Option<i64>;

/// The Rust side of an `extern`.
#[derive(Clone, Copy)]
pub enum Native {
    Query(Query),
    Action {
        /// A bit for each parameter that fits a word.
        words: u64,
        run: fn(&mut MachineIRBuilder<'_>, &[Value]) -> Value,
    },
}

/// One crate's rule files, compiled.
pub struct Library {
    /// The generic library, for a target's. Its externs are numbered first.
    pub base: Option<&'static Library>,
    pub program: Program,
    /// The path and text of each rule file.
    pub sources: &'static [(&'static str, &'static str)],
    /// The path and text of each `.shapes` file, on which `rprove` runs the rules.
    pub shapes: &'static [(&'static str, &'static str)],
    pub natives: &'static [Native],
    pub probes: &'static [CompiledProbe],
}

/// The built-in rules of one pass.
pub struct RuleTable {
    pub library: &'static Library,
    /// Its name in the rule files.
    pub name: &'static str,
    pub kind: RuleKind,
    pub table: Table,
}

impl Library {
    /// All the files that its rules were compiled with.
    pub fn all_sources(&self) -> Vec<Source> {
        let layer = if self.base.is_some() { Layer::Target } else { Layer::Generic };
        let own =
            self.sources.iter().map(|&(path, text)| Source { layer, ..Source::new(path, text) });
        self.base.into_iter().flat_map(Library::all_sources).chain(own).collect()
    }

    pub fn all_shapes(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.base.into_iter().chain([self]).flat_map(|library| library.shapes).copied()
    }

    /// Runs an extern outside any rule. Gives its results, unless it fails.
    pub fn call(
        &self,
        b: &mut MachineIRBuilder<'_>,
        index: u16,
        args: &[Value],
        results: usize,
    ) -> Option<Vec<Value>> {
        let mut values = vec![Value::default(); results];
        match self.native(index) {
            Native::Query(query) => query(&b.context(), args, &mut values).map(|_| values),
            Native::Action { run, .. } => Some(vec![run(b, args); results]),
        }
    }

    #[inline]
    fn native(&self, index: u16) -> Native {
        let (inherited, index) =
            (self.base.map_or(&[][..], |base| base.natives), usize::from(index));
        inherited.get(index).copied().unwrap_or_else(|| self.natives[index - inherited.len()])
    }
}

/// A table with all that running it needs.
#[derive(Clone, Copy)]
struct Rules<'a> {
    library: &'a Library,
    program: &'a Program,
    table: &'a Table,
    /// `None` if they are compiled.
    probes: Option<&'a Probes>,
    kind: RuleKind,
    /// Whether each rule is disabled, by rule number; empty if none is.
    disabled: &'a [bool],
}

impl RuleTable {
    #[inline]
    fn with_disabled<'a>(&'a self, disabled: &'a [bool]) -> Rules<'a> {
        let RuleTable { library, kind, ref table, .. } = *self;
        Rules { library, program: &library.program, table, probes: None, kind, disabled }
    }
}

/// The rule that made a rewrite. It displays as `name (file:line)`.
#[derive(Clone, Copy)]
pub struct Fired<'a> {
    table: &'a Table,
    arm: &'a Arm,
}

impl<'a> Fired<'a> {
    pub fn rule(self) -> RuleEntry<'a> {
        self.table.rules().nth(self.arm.rule as usize).expect("every arm belongs to a rule")
    }
}

impl fmt::Display for Fired<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = self.rule();
        write!(out, "{} ({}:{})", rule.name, rule.path, self.arm.line)
    }
}
