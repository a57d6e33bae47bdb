//! Proving the built-in rules, or those of a user's files.

use indexmap::IndexSet;
use rllc_mir::Triple;
use rllc_passes::PassError;
use rllc_prove::{Options, RuleBook, RuleReport};
use rllc_rules::{Compiler, Source};

use super::Validator;
use super::machine::Machine;
use crate::error::unknown;
use crate::{Error, parallel};

/// Which rules to check.
#[derive(Clone, Default)]
pub struct RuleChoice {
    pub triple: String,
    /// With neither of these, rules must hold whatever features the subtarget has.
    pub cpu: Option<String>,
    pub features: Vec<String>,
    /// The path and text of each file; with none, the rules of the target's combiners.
    pub files: Vec<(String, String)>,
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
}

/// Gives `report` each combine's name, its file and line, and its result, in the order of the files.
pub fn check_rules(
    choice: &RuleChoice,
    options: &Options,
    mut report: impl FnMut(&str, &str, RuleReport) -> Result<(), Error>,
) -> Result<(), Error> {
    let backend = crate::input::backend_for(&Triple::new(&choice.triple))?;
    let table = backend.passes().iter().find_map(|pass| pass.rules);
    let mut sources = table.map(|table| table.library.all_sources()).unwrap_or_default();
    let built_in = sources.len();
    sources.extend(choice.files.iter().map(|(path, text)| Source::new(path, text)));
    let compile = |sources| {
        let mut compiler = Compiler::new(sources, backend.rule_facts())?;
        compiler.forbid_externs(built_in)?;
        let rules = compiler.check(if choice.files.is_empty() { 0 } else { built_in }..)?;
        Ok((compiler, rules))
    };
    let (compiler, mut rules) = compile(sources).map_err(PassError::BadRules)?;
    rules.retain(|rule| !rule.is_selection);
    let names = || rules.iter().map(|rule| rule.name.as_str());
    if let Some(name) =
        choice.names.iter().chain(&choice.skipped).find(|&name| names().all(|n| n != name))
    {
        return Err(Error::Usage(unknown("rule", name, names())));
    } else if rules.is_empty() {
        return Err(Error::Usage(
            "there is no combine to prove; selection rules have no semantics".into(),
        ));
    }
    let combiners = backend.passes().iter().filter(|pass| Validator::is_combiner(pass.name));
    let tables = combiners.filter_map(|pass| pass.rules);
    let combines: IndexSet<&str> =
        tables.flat_map(|all| all.table.rules()).map(|rule| rule.name).collect();
    let is_wanted = |name: &String| match &choice.names[..] {
        [] => !choice.files.is_empty() || combines.contains(name.as_str()) != choice.lowerings,
        names => names.contains(name),
    };
    let chosen = rules.iter().map(|rule| &**rule).filter(|rule| is_wanted(&rule.name));
    let chosen: Vec<_> = chosen.filter(|rule| !choice.skipped.contains(&rule.name)).collect();
    let book = RuleBook::new(&compiler, backend.rule_facts()).map_err(PassError::BadRules)?;
    let machine = Machine::new(choice)?;
    let job = |index: usize| {
        let rule = chosen[index];
        (rule, machine.with_target(|target| book.check(&rule.arms, target, options)))
    };
    parallel::in_order(chosen.len(), super::cores(), job, |(rule, result)| {
        let source = &compiler.sources()[rule.span.source];
        let (line, _) = source.line_and_column(rule.span.start);
        report(&rule.name, &format!("{}:{line}", source.path), result?)
    })
}
