//! Running compiled rules: the same executor for combines, lowerings and selection, and for
//! built-in rules and a user's.

mod active;
mod apply;
mod explain;
mod lend;
mod matcher;
mod observer;
pub(crate) mod prelude;
mod run;
mod value;

use std::fmt;

use rllc_rules::table::{Program, RuleEntry, Table};
use rllc_rules::{Layer, RuleKind, Source, table};

pub(crate) use active::ActiveRules;
pub use observer::Observer;
pub(crate) use observer::trace;
pub(crate) use run::Scratch;
pub use run::{apply_pass_rules, apply_rules};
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

    pub use rllc_rules::Binary::*;
    pub use rllc_rules::Kind::*;
    pub use rllc_rules::RuleKind;
    pub use rllc_rules::Unary::*;
    pub use rllc_rules::table::Mode::*;
    pub use rllc_rules::table::{Action, Arg, Expr, List, Program, Step, Table};

    pub use super::{Library, Native, RuleTable, Value};
}

/// An extern that only reads. It writes its results to the last slice, or returns false.
type Query = fn(&Context<'_>, &[Value], &mut [Value]) -> bool;

/// The Rust side of an `extern`.
#[derive(Clone, Copy)]
pub enum Native {
    Query(Query),
    Action(fn(&mut MachineIRBuilder<'_>, &[Value]) -> Value),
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
}

/// The built-in rules of one pass.
pub struct RuleTable {
    pub library: &'static Library,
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
            Native::Query(query) => query(&b.context(), args, &mut values).then_some(values),
            Native::Action(action) => Some(vec![action(b, args); results]),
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
    kind: RuleKind,
    /// Whether each rule is disabled, by rule number; empty if none is.
    disabled: &'a [bool],
}

impl RuleTable {
    fn with_disabled<'a>(&'a self, disabled: &'a [bool]) -> Rules<'a> {
        let RuleTable { library, kind, ref table } = *self;
        Rules { library, program: &library.program, table, kind, disabled }
    }
}

/// The rule that made a rewrite. It displays as `name (file:line)`.
#[derive(Clone, Copy)]
pub struct Fired<'a> {
    table: &'a Table,
    arm: table::Arm,
}

impl<'a> Fired<'a> {
    pub fn rule(self) -> RuleEntry<'a> {
        self.table.rules().nth(self.arm.rule).expect("every arm belongs to a rule")
    }
}

impl fmt::Display for Fired<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = self.rule();
        write!(out, "{} ({}:{})", rule.name, rule.path, self.arm.line)
    }
}
