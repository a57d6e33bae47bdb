//! Which rules a pass runs, after `-rules=` and the options that enable and disable rules.

use rllc_rules::match_table::{Probes, RuleEntry, Table};
use rllc_rules::table::Program;
use rllc_rules::{Compiler, Diagnostic, nearest};

use super::explain::Explainer;
use super::{Fired, Library, RuleTable, Rules};
use crate::{Backend, Context, Options, Pass, PassError};

#[derive(Default)]
pub(crate) struct ActiveRules {
    built_in: Option<&'static RuleTable>,
    /// The same, if none is disabled, none of a user's comes first and none is to be explained.
    unchanged: Option<&'static RuleTable>,
    disabled: Vec<bool>,
    /// The user's rules, from `-rules=`.
    user: Option<(&'static Library, Program, Table, Probes)>,
    /// Warnings about the user's rules.
    pub warnings: Vec<Diagnostic>,
    explainer: Option<Explainer>,
}

impl Pass {
    /// The names of the pass's `-disable-rule` and `-only-enable-rule` options.
    pub fn rule_options(&self) -> Option<[String; 2]> {
        let prefix = self.rules.map(|_| self.name.to_lowercase().replace('-', ""))?;
        Some(["disable-rule", "only-enable-rule"].map(|suffix| format!("{prefix}-{suffix}")))
    }
}

impl ActiveRules {
    pub fn new(pass: &Pass, backend: &dyn Backend, options: &Options) -> Result<Self, PassError> {
        let (Some(built_in), Some([disable, only_enable])) = (pass.rules, pass.rule_options())
        else {
            return Ok(ActiveRules::default());
        };
        let disabled = disabled_rules(&built_in.table, options, &disable, &only_enable)?;
        let mut active =
            ActiveRules { built_in: Some(built_in), disabled, ..ActiveRules::default() };
        active.compile(pass.name, built_in, backend, options).map_err(PassError::BadRules)?;
        let is_unchanged = active.disabled.is_empty() && active.user.is_none();
        active.unchanged = is_unchanged.then_some(built_in);
        Ok(active)
    }

    /// Runs the rule compiler, if a user's rules or an explanation call for it.
    fn compile(
        &mut self,
        pass: &str,
        built_in: &RuleTable,
        backend: &dyn Backend,
        options: &Options,
    ) -> Result<(), rllc_rules::Error> {
        let files = options
            .rule_files
            .iter()
            .filter(|file| file.pass.as_ref().is_none_or(|name| name == pass));
        let files: Vec<_> = files.map(|file| file.source.clone()).collect();
        let explained =
            options.observer.as_ref().and_then(|observer| observer.explained.as_deref());
        if files.is_empty() && explained.is_none() {
            return Ok(());
        }
        // The legalizer's own rules are generic, but a user's file may use the target's names.
        let library = backend.library();
        let mut sources = library.all_sources();
        let first = sources.len();
        sources.extend(files);
        let mut compiler = Compiler::new(sources, backend.rule_facts());
        compiler.check(first..)?;
        let (table, probes) = compiler.table_of_sources(first.., built_in.kind)?;
        self.user = Some((library, compiler.program(), table, probes));
        self.warnings = compiler.warnings()?;
        if let Some(name) = explained.filter(|&name| self.entries().any(|rule| rule.name == name)) {
            self.explainer = Explainer::new(&mut compiler, name);
        }
        Ok(())
    }

    /// A user's rules, then the built-in ones.
    pub fn entries(&self) -> impl Iterator<Item = RuleEntry<'_>> {
        self.user().into_iter().chain(self.built_in()).flat_map(|rules| rules.table.rules())
    }

    #[inline]
    pub(super) fn explain(&self, cx: &Context<'_>, winner: Option<Fired<'_>>) {
        if let Some(explainer) = &self.explainer
            && let Some(rules) = self.user()
        {
            explainer.explain(cx, rules.library, winner);
        }
    }

    /// The built-in rules, if no option affects them.
    #[inline]
    pub fn unchanged(&self) -> Option<&'static RuleTable> {
        self.unchanged
    }

    #[inline]
    pub(super) fn built_in(&self) -> Option<Rules<'_>> {
        self.built_in.map(|table| table.with_disabled(&self.disabled))
    }

    #[inline]
    pub(super) fn user(&self) -> Option<Rules<'_>> {
        let (library, program, table, probes) = self.user.as_ref()?;
        Some(Rules {
            library,
            program,
            table,
            probes: Some(probes),
            disabled: &[],
            ..self.built_in()?
        })
    }
}

/// Which rules the two options disable. Each lists names, numbers, ranges and `*`; `!` negates one.
fn disabled_rules(
    table: &Table,
    options: &Options,
    disable: &str,
    only_enable: &str,
) -> Result<Vec<bool>, PassError> {
    let settings =
        options.pass_options.iter().filter(|(name, _)| name == disable || name == only_enable);
    let mut disabled = Vec::new();
    for (option, list) in settings {
        let rules: Vec<RuleEntry<'_>> = table.rules().collect();
        disabled.resize(rules.len(), false);
        let mut set = |item: &str, off: bool| {
            let (item, off) = item.strip_prefix('!').map_or((item, off), |item| (item, !off));
            let chosen = choose(&rules, item).ok_or_else(|| {
                let names = rules.iter().flat_map(|rule| rule.names());
                let hint = nearest(item, names).map(|name| format!("; did you mean '{name}'?"));
                PassError::BadOption(format!(
                    "-{option}: unknown rule '{item}'{}",
                    hint.unwrap_or_default()
                ))
            })?;
            chosen.into_iter().for_each(|number| disabled[number] = off && !rules[number].always);
            Ok(())
        };
        if option == only_enable {
            set("*", true)?;
        }
        list.split(',').try_for_each(|item| set(item, option == disable))?;
    }
    Ok(disabled)
}

/// The numbers of the rules that one item of a list stands for.
fn choose(rules: &[RuleEntry<'_>], item: &str) -> Option<Vec<usize>> {
    let named = |name: &str| -> Vec<usize> {
        let is_named = |&number: &usize| {
            name == "*"
                || name.parse() == Ok(number)
                || rules[number].names().any(|each| each == name)
        };
        (0..rules.len()).filter(is_named).collect()
    };
    let chosen = match item.split_once('-') {
        Some((first, last)) => (*named(first).first()?..=*named(last).last()?).collect(),
        None => named(item),
    };
    (!chosen.is_empty()).then_some(chosen)
}
