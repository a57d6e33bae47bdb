//! Proving the built-in rules, or those of a user's files.

use std::fmt;
use std::rc::Rc;

use indexmap::IndexSet;
use rllc_mir::Triple;
use rllc_passes::{Backend, PassError};
use rllc_prove::{Options, RuleBook, RuleReport, Status};
use rllc_rules::{CheckedRule, Compiler, Diagnostic, RuleKind, Source};

use super::machine::Machine;
use super::shapes::{ShapeBook, ShapeVerdict, UndefInputs};
use crate::error::unknown;
use crate::{Error, parallel};

/// Which rules to check.
#[derive(Clone, Default)]
pub struct RuleChoice {
    pub triple: String,
    /// With neither of these, rules must hold whatever features the subtarget has.
    pub cpu: Option<String>,
    pub features: Vec<String>,
    /// With none, the rules of the target's combiners.
    pub files: Vec<Source>,
    pub unreadable: Vec<Unreadable>,
    /// The path and text of each file of shapes. For built-in rules they take the place of the built-in shapes.
    pub shapes: Vec<(String, String)>,
    /// Only these rules, if there are any.
    pub names: Vec<String>,
    /// Not these.
    pub skipped: Vec<String>,
    /// Only at types whose scalars have at most this many bits.
    pub max_width: Option<u32>,
    /// To try beside the usual ones, named as in rules.
    pub types: Vec<String>,
    /// Whether the built-in rules meant are the legalizer's.
    pub lowerings: bool,
    /// Or else those of instruction selection.
    pub selection: bool,
}

/// A rule in TableGen that has no translation.
#[derive(Clone)]
pub struct Unreadable {
    pub name: String,
    pub place: String,
    pub reason: String,
}

impl RuleChoice {
    /// Whether neither list of names leaves the rule out.
    pub(super) fn has(&self, name: &String) -> bool {
        (self.names.is_empty() || self.names.contains(name)) && !self.skipped.contains(name)
    }
}

pub enum RuleVerdict {
    /// With the reason.
    NotReadable(String),
    /// From the text of the rule.
    Symbolic(RuleReport),
    /// From running it, where the text does not tell all that it does.
    OnShapes(ShapeVerdict),
}

impl RuleVerdict {
    /// A refutation counts most, then a proof from the text.
    fn new(report: RuleReport, on_shapes: Option<ShapeVerdict>) -> RuleVerdict {
        match (report.status(), on_shapes) {
            (Some(Status::Refuted(..)), _) | (_, None) => RuleVerdict::Symbolic(report),
            (_, Some(refuted @ ShapeVerdict::Refuted(_))) => RuleVerdict::OnShapes(refuted),
            (Some(Status::Proved), _) => RuleVerdict::Symbolic(report),
            (_, Some(verdict)) => RuleVerdict::OnShapes(verdict),
        }
    }

    /// Whether it is a proof, but only for inputs that are not undef.
    pub fn excludes_undef(&self) -> bool {
        match self {
            RuleVerdict::NotReadable(_) => false,
            RuleVerdict::Symbolic(report) => {
                report.undef.is_some() && report.status() == Some(&Status::Proved)
            }
            RuleVerdict::OnShapes(verdict) => {
                matches!(verdict, ShapeVerdict::Proved { undef, .. } if *undef != UndefInputs::Right)
            }
        }
    }
}

impl fmt::Display for RuleVerdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RuleVerdict::NotReadable(reason) => write!(out, "not readable: {reason}"),
            RuleVerdict::Symbolic(report) => report.fmt(out),
            RuleVerdict::OnShapes(verdict) => verdict.fmt(out),
        }
    }
}

type Compiled = (&'static dyn Backend, Compiler<'static>, Vec<Rc<CheckedRule>>);

/// The chosen target, and the rules of the files or else the built-in ones, in the order of their text.
pub(super) fn compile(
    choice: &RuleChoice,
    warn: impl FnMut(&Diagnostic),
) -> Result<Compiled, Error> {
    let backend = crate::input::backend_for(&Triple::new(&choice.triple))?;
    let mut sources = backend.library().all_sources();
    let first = if choice.files.is_empty() { 0 } else { sources.len() };
    sources.extend(choice.files.iter().cloned());
    let mut compiler = Compiler::new(sources, backend.rule_facts());
    let mut rules = compiler.check(first..).map_err(PassError::BadRules)?;
    compiler.warnings().map_err(PassError::BadRules)?.iter().for_each(warn);
    rules.sort_by_key(|rule| rule.span);
    Ok((backend, compiler, rules))
}

/// Fails if the choice names a rule that is neither among `names` nor unreadable.
pub(super) fn check_names<'a, Names: Iterator<Item = &'a str>>(
    choice: &'a RuleChoice,
    names: impl Fn() -> Names,
) -> Result<(), Error> {
    let names = || names().chain(choice.unreadable.iter().map(|rule| &*rule.name));
    let missing =
        choice.names.iter().chain(&choice.skipped).find(|&name| names().all(|n| n != name));
    missing.map_or(Ok(()), |name| Err(Error::Usage(unknown("rule", name, names()))))
}

/// The names of the rules that the target's combiners run.
pub(super) fn combines(backend: &dyn Backend) -> IndexSet<&'static str> {
    let combiners = backend.passes().iter().filter(|pass| pass.kind.is_combiner());
    let tables = combiners.filter_map(|pass| pass.rules);
    tables.flat_map(|all| all.table.rules()).map(|rule| rule.name).collect()
}

/// Gives `report` each rule's name, its file and line, and its result, in the order of the files.
pub fn check_rules(
    choice: &RuleChoice,
    options: &Options,
    warn: impl FnMut(&Diagnostic),
    mut report: impl FnMut(&str, &str, RuleVerdict) -> Result<(), Error>,
) -> Result<(), Error> {
    let (backend, compiler, rules) = compile(choice, warn)?;
    let machine = Machine::new(choice)?;
    let names = || rules.iter().map(|rule| rule.name.as_str());
    let shapes = ShapeBook::new(choice, names())?;
    let lowerings = shapes.lowerings();
    check_names(choice, || names().chain(lowerings.keys().copied()))?;
    if rules.is_empty() && choice.unreadable.is_empty() {
        return Err(Error::Usage("there is no rule to prove".into()));
    }
    for rule in choice.unreadable.iter().filter(|rule| choice.has(&rule.name)) {
        report(&rule.name, &rule.place, RuleVerdict::NotReadable(rule.reason.clone()))?;
    }
    let combines = combines(backend);
    let is_wanted = |name: &String, is_selection: bool| match &choice.names[..] {
        [] if !choice.files.is_empty() => true,
        [] if !choice.shapes.is_empty() => shapes.has(name),
        [] if is_selection || choice.selection => is_selection == choice.selection,
        [] => combines.contains(name.as_str()) != choice.lowerings,
        names => names.contains(name),
    };
    let chosen = rules
        .iter()
        .map(|rule| &**rule)
        .filter(|rule| is_wanted(&rule.name, rule.kind == RuleKind::Selection));
    let chosen: Vec<_> = chosen.filter(|rule| !choice.skipped.contains(&rule.name)).collect();
    let book = RuleBook::new(&compiler, backend.rule_facts()).map_err(PassError::BadRules)?;
    let job = |index: usize| {
        let rule = chosen[index];
        let report = machine.with_target(|target| {
            book.check(&rule.arms, rule.kind == RuleKind::Selection, target, options)
        });
        (
            rule,
            report
                .and_then(|report| Ok(RuleVerdict::new(report, shapes.check_rule(rule, options)?))),
        )
    };
    parallel::in_order(chosen.len(), super::cores(), job, |(rule, result)| {
        let source = &compiler.sources()[rule.span.source];
        let (line, _) = source.line_and_column(rule.span.start);
        report(&rule.name, &format!("{}:{line}", source.path), result?)
    })?;
    for (&opcode, place) in &lowerings {
        let name = opcode.to_owned();
        if is_wanted(&name, false) && !choice.skipped.contains(&name) {
            report(opcode, place, RuleVerdict::OnShapes(shapes.check_lowering(opcode, options)?))?;
        }
    }
    Ok(())
}
