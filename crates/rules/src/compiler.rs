//! A set of rule files, and the tables made from them.

use std::fmt::Write;
use std::ops::RangeBounds;
use std::rc::Rc;

use indexmap::IndexMap;
use rllc_facts::Facts;
use rustc_hash::FxHashMap;

use crate::batches::TableBuilder;
use crate::check::{CheckedArm, Pools, check_arm};
use crate::diagnostic::{self, Diagnostic, Error, Findings};
use crate::formula::Contract;
use crate::match_table::{Probes, Table};
use crate::source::{Layer, Source, Span};
use crate::syntax::{
    Extern, Group, Items, Name, RuleKind, check_pattern, expand_rule, read_contract,
};
use crate::table::Program;

/// The table of the `select` rules that no pass lists.
pub const SELECTION_TABLE: &str = "selection";
const GROUP_DEPTH_LIMIT: usize = 32;
/// The most members of one group or pass, counting a member each time that it is reached.
const MEMBER_LIMIT: usize = 100_000;
/// The most arms of one rule, counting each order of its `{a, b}`.
const ARM_LIMIT: usize = 50_000;

pub struct CheckedRule {
    pub name: String,
    pub span: Span,
    pub kind: RuleKind,
    /// The arms, each with the line of its `match`.
    pub arms: Vec<(CheckedArm, usize)>,
}

/// The rules of a pass in order, each with whether it is always enabled and the groups it is in.
type Members = IndexMap<Name, (bool, Vec<Name>)>;

pub struct Compiler<'a> {
    facts: &'a Facts,
    sources: Vec<Source>,
    pub(crate) items: Items,
    pools: Pools,
    /// `None` for a rule with a mistake.
    checked: FxHashMap<Name, Option<Rc<CheckedRule>>>,
    findings: Findings,
}

impl<'a> Compiler<'a> {
    /// Reads the files' items. Rules are checked when they are asked for, and mistakes are reported
    /// then, all together.
    pub fn new(sources: Vec<Source>, facts: &'a Facts) -> Compiler<'a> {
        let (mut items, mut findings) = (Items::default(), Findings::default());
        for (index, source) in sources.iter().enumerate() {
            items.read(index, source, &mut findings);
        }
        findings.keep(items.check_types());
        let (pools, checked) = Default::default();
        let mut compiler = Compiler { facts, sources, items, pools, checked, findings };
        // A user's file cannot declare externs, since no Rust was built for them.
        let foreign = compiler.externs().find(|(_, span)| span.layer == Layer::User);
        if let Some((_, span)) = foreign {
            compiler.findings.add(span.mistake("only built-in rules can declare externs"));
        }
        compiler
    }

    /// The warnings about what has been checked so far, unless there is an error.
    pub fn warnings(&self) -> Result<Vec<Diagnostic>, Error> {
        self.findings.report(&self.sources)
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The externs, in the order of the numbers by which programs call them.
    pub fn externs(&self) -> impl Iterator<Item = (&Extern, Span)> {
        self.items.externs.values().map(|(span, function)| (function, *span))
    }

    /// The contract of each of the [externs](Self::externs) that has one.
    pub fn contracts(&self) -> Result<Vec<Option<Contract>>, Error> {
        let contracts = self.items.externs.iter().map(|(name, (_, function))| {
            let promise = self.items.contracts.get(name).map(|(_, promise)| promise);
            promise.map(|p| read_contract(&self.items, self.facts, function, p)).transpose()
        });
        contracts
            .collect::<diagnostic::Result<_>>()
            .map_err(|mistake| mistake.render(&self.sources))
    }

    /// Checks every rule, pattern and group of these sources, and returns the rules.
    pub fn check(
        &mut self,
        sources: impl RangeBounds<usize>,
    ) -> Result<Vec<Rc<CheckedRule>>, Error> {
        for (name, (span, _)) in &self.items.groups {
            if sources.contains(&span.source) {
                let outcome = self.flatten(&[(name.clone(), *span)], false, &mut Members::new());
                self.findings.keep(outcome);
            }
        }
        for (_, declared) in self.items.patterns.iter() {
            if sources.contains(&declared.0.source) {
                self.findings.keep(check_pattern(&self.items, declared));
            }
        }
        let names = self.rule_names(sources, None);
        let rules = names.iter().filter_map(|name| self.rule(name)).collect();
        self.warnings().map(|_| rules)
    }

    /// The passes that these sources declare, and [`SELECTION_TABLE`] if they select.
    pub fn table_names(&self, sources: impl RangeBounds<usize>) -> Vec<String> {
        let passes =
            self.items.passes.iter().filter(|(_, (span, _))| sources.contains(&span.source));
        let mut names: Vec<_> = passes.map(|(name, _)| name.to_string()).collect();
        if !self.rule_names(sources, Some(RuleKind::Selection)).is_empty() {
            names.push(SELECTION_TABLE.to_owned());
        }
        names
    }

    /// The table of a pass from [`Compiler::table_names`].
    pub fn table(&mut self, name: &str) -> Result<(Table, Probes), Error> {
        let members = self.members(name).map_err(|mistake| mistake.render(&self.sources))?;
        self.merge(&members)
    }

    /// The kind of the first rule in that table.
    pub fn kind_of_table(&self, name: &str) -> RuleKind {
        let first = self.members(name).ok().and_then(|rules| rules.into_keys().next());
        first.map_or(RuleKind::Combine, |rule| self.items.rules[&rule].1.kind)
    }

    fn members(&self, table: &str) -> diagnostic::Result<Members> {
        let mut rules = Members::new();
        if let Some((_, Group { members, always })) = self.items.passes.get(table) {
            self.flatten(members, false, &mut rules)?;
            self.flatten(always, true, &mut rules)?;
            return Ok(rules);
        }
        for (_, pass) in self.items.passes.values() {
            self.flatten(&pass.members, false, &mut rules)?;
        }
        let unlisted = self.rule_names(.., Some(RuleKind::Selection)).into_iter();
        let unlisted = unlisted.filter(|name| !rules.contains_key(name));
        Ok(unlisted.map(|name| (name, (false, Vec::new()))).collect())
    }

    /// A table of all rules of one kind in these sources.
    pub fn table_of_sources(
        &mut self,
        sources: impl RangeBounds<usize>,
        kind: RuleKind,
    ) -> Result<(Table, Probes), Error> {
        let names = self.rule_names(sources, Some(kind));
        let rules = names.into_iter().map(|name| (name, (false, Vec::new()))).collect();
        self.merge(&rules)
    }

    /// One rule by name, if there is one without a mistake.
    pub fn find_rule(&mut self, name: &str) -> Option<Rc<CheckedRule>> {
        self.items.rules.contains_key(name).then(|| self.rule(&name.into()))?
    }

    /// What the rules and tables made so far refer to.
    pub fn program(&self) -> Program {
        self.pools.program()
    }

    fn rule_names(&self, sources: impl RangeBounds<usize>, kind: Option<RuleKind>) -> Vec<Name> {
        let rules = self.items.rules.iter().filter(|(_, (span, rule))| {
            sources.contains(&span.source) && kind.is_none_or(|wanted| wanted == rule.kind)
        });
        rules.map(|(name, _)| name.clone()).collect()
    }

    fn rule(&mut self, name: &Name) -> Option<Rc<CheckedRule>> {
        if !self.checked.contains_key(name) {
            let rule = self.check_rule(name).map(Rc::new);
            self.checked.insert(name.clone(), rule);
        }
        self.checked[name].clone()
    }

    /// Notes the first mistake in each arm as it is written.
    fn check_rule(&mut self, name: &Name) -> Option<CheckedRule> {
        let Compiler { facts, sources, items, pools, findings, .. } = self;
        let &(span, ref rule) = &items.rules[name];
        let is_selection = rule.kind == RuleKind::Selection;
        let (mut arms, mut is_right) = (Vec::new(), true);
        for written in expand_rule(items, rule, span) {
            let outcome = written.and_then(|repetitions| {
                let mut line = None;
                repetitions.iter().try_for_each(|arm| {
                    let place = || sources[arm.span.source].line_and_column(arm.span.start);
                    let (line, _) = *line.get_or_insert_with(place);
                    let orders = check_arm(items, facts, pools, findings, arm, is_selection)?;
                    arms.extend(orders.into_iter().map(|arm| (arm, line)));
                    if arms.len() * rule.family_size > ARM_LIMIT {
                        return span.fail(format!("this rule expands to over {ARM_LIMIT} arms"));
                    }
                    Ok(())
                })
            });
            is_right &= findings.keep(outcome).is_some();
        }
        if is_right && arms.is_empty() {
            let message = format!("`{name}` can never fire: its conditions are always false");
            findings.add(span.mistake(message));
            return None;
        }
        let (name, kind) = (name.to_string(), rule.kind);
        is_right.then_some(CheckedRule { name, span, kind, arms })
    }

    /// Adds the rules under `members` to `rules`; a rule keeps its first place.
    fn flatten(
        &self,
        members: &[(Name, Span)],
        always: bool,
        rules: &mut Members,
    ) -> diagnostic::Result<()> {
        let mut pending: Vec<_> = members.iter().rev().map(|member| (member, 0)).collect();
        let (mut path, mut reached) = (Vec::<Name>::new(), 0);
        while let Some(((name, span), depth)) = pending.pop() {
            path.truncate(depth);
            reached += 1;
            if reached > MEMBER_LIMIT {
                let group = path.first().unwrap_or(name);
                return span.fail(format!("`{group}` expands to over {MEMBER_LIMIT} members"));
            } else if self.items.rules.contains_key(name) {
                let (_, groups) = rules.entry(name.clone()).or_insert((always, Vec::new()));
                let new: Vec<_> =
                    path.iter().filter(|group| !groups.contains(group)).cloned().collect();
                groups.extend(new);
            } else if path.contains(name) || path.len() > GROUP_DEPTH_LIMIT {
                return span
                    .fail(format!("the group `{name}` contains itself, or nests too deeply"));
            } else if let Some((_, group)) = self.items.groups.get(name) {
                path.push(name.clone());
                pending.extend(group.members.iter().rev().map(|member| (member, depth + 1)));
            } else {
                let known = self.items.rules.keys().chain(self.items.groups.keys());
                return Err(span.unknown("rule or group", name, known.map(|name| &**name)));
            }
        }
        Ok(())
    }

    fn merge(&mut self, members: &Members) -> Result<(Table, Probes), Error> {
        let rules: Vec<_> = members.keys().filter_map(|name| self.rule(name)).collect();
        self.warnings()?;
        let (mut arms, mut catalog) = (Vec::new(), String::new());
        for (number, (rule, (always, groups))) in rules.iter().zip(members.values()).enumerate() {
            arms.extend(rule.arms.iter().map(|(arm, line)| (*always, arm, number, *line)));
            let source = &self.sources[rule.span.source];
            let (line, _) = source.line_and_column(rule.span.start);
            let _ = writeln!(
                catalog,
                "{}\t{line}\t{always}\t{}\t{}",
                rule.name,
                groups.join(","),
                source.path
            );
        }
        arms.sort_by_key(|&(always, arm, ..)| (always, -arm.rank));
        let result_counts = self.externs().map(|(function, _)| function.results.len());
        let mut builder = TableBuilder::new(result_counts.collect());
        for (_, arm, number, line) in arms {
            self.findings.keep(builder.add(&mut self.pools, arm, number as u32, line as u32));
        }
        self.warnings()?;
        Ok(builder.finish(catalog))
    }
}
