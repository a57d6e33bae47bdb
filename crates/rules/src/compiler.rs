//! A set of rule files, and the tables made from them.

use std::fmt::Write;
use std::ops::RangeBounds;
use std::rc::Rc;

use indexmap::IndexMap;
use rllc_facts::Facts;
use rustc_hash::FxHashMap;

use crate::check::{CheckedArm, Pools, check_arm};
use crate::formula::Contract;
use crate::source::{self, Error, Source, Span};
use crate::syntax::{Extern, Group, Items, Name, expand_rule, read_contract};
use crate::table::{Program, Table};
use crate::tree::Forest;

/// The table of the `select` rules that no pass lists.
pub const SELECTION_TABLE: &str = "selection";
const GROUP_DEPTH_LIMIT: usize = 32;
/// Of one group or pass, counting a member each time that it is reached.
const MEMBER_LIMIT: usize = 100_000;
/// Of one rule, counting each order of its `{a, b}`.
const ARM_LIMIT: usize = 50_000;

pub struct CheckedRule {
    pub name: String,
    pub span: Span,
    pub is_selection: bool,
    /// Each with the line of its `match`.
    pub arms: Vec<(CheckedArm, usize)>,
}

/// The rules of a pass in order, each with whether it is always enabled and the groups it is in.
type Members = IndexMap<Name, (bool, Vec<Name>)>;

pub struct Compiler<'a> {
    facts: &'a Facts,
    sources: Vec<Source>,
    pub(crate) items: Items,
    pools: Pools,
    checked: FxHashMap<Name, Rc<CheckedRule>>,
}

impl<'a> Compiler<'a> {
    /// Reads the files' items. Rules are checked when they are asked for.
    pub fn new(sources: Vec<Source>, facts: &'a Facts) -> Result<Compiler<'a>, Error> {
        let mut items = Items::default();
        for (index, source) in sources.iter().enumerate() {
            items.read(index, source).map_err(|mistake| mistake.render(&sources))?;
        }
        items.check_types().map_err(|mistake| mistake.render(&sources))?;
        Ok(Compiler {
            facts,
            sources,
            items,
            pools: Pools::default(),
            checked: FxHashMap::default(),
        })
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// In the order of the numbers by which programs call them.
    pub fn externs(&self) -> impl Iterator<Item = (&Extern, Span)> {
        self.items.externs.values().map(|(span, function)| (function, *span))
    }

    /// The contract of each of the [externs](Self::externs) that has one.
    pub fn contracts(&self) -> Result<Vec<Option<Contract>>, Error> {
        let contracts = self.items.externs.iter().map(|(name, (_, function))| {
            let promise = self.items.contracts.get(name).map(|(_, promise)| promise);
            promise.map(|p| read_contract(&self.items, self.facts, function, p)).transpose()
        });
        contracts.collect::<source::Result<_>>().map_err(|mistake| mistake.render(&self.sources))
    }

    /// Rejects externs in the sources from `first` on, for which no Rust was built.
    pub fn forbid_externs(&self, first: usize) -> Result<(), Error> {
        match self.externs().find(|(_, span)| span.source >= first) {
            Some((_, span)) => {
                Err(span.mistake("only built-in rules can declare externs").render(&self.sources))
            }
            None => Ok(()),
        }
    }

    /// Checks every rule and group of these sources, and returns the rules.
    pub fn check(
        &mut self,
        sources: impl RangeBounds<usize>,
    ) -> Result<Vec<Rc<CheckedRule>>, Error> {
        let groups =
            self.items.groups.iter().filter(|(_, (span, _))| sources.contains(&span.source));
        for (name, (span, _)) in groups {
            let member = [(name.clone(), *span)];
            self.flatten(&member, false, &mut Members::new())
                .map_err(|m| m.render(&self.sources))?;
        }
        let names = self.rule_names(sources, None);
        names.iter().map(|name| self.rule(name).map_err(|m| m.render(&self.sources))).collect()
    }

    /// The passes that these sources declare, and [`SELECTION_TABLE`] if they select.
    pub fn table_names(&self, sources: impl RangeBounds<usize>) -> Vec<String> {
        let passes =
            self.items.passes.iter().filter(|(_, (span, _))| sources.contains(&span.source));
        let mut names: Vec<_> = passes.map(|(name, _)| name.to_string()).collect();
        if !self.rule_names(sources, Some(true)).is_empty() {
            names.push(SELECTION_TABLE.to_owned());
        }
        names
    }

    /// The table of a pass from [`Compiler::table_names`].
    pub fn table(&mut self, name: &str) -> Result<Table, Error> {
        self.members(name)
            .and_then(|rules| self.merge(&rules))
            .map_err(|mistake| mistake.render(&self.sources))
    }

    /// Whether that table is one of `select` rules.
    pub fn is_selection(&self, name: &str) -> bool {
        let is_select = |rule: &Name| self.items.rules[rule].1.is_selection;
        self.members(name).is_ok_and(|rules| rules.keys().any(is_select))
    }

    fn members(&self, table: &str) -> source::Result<Members> {
        let mut rules = Members::new();
        if let Some((_, Group { members, always })) = self.items.passes.get(table) {
            self.flatten(members, false, &mut rules)?;
            self.flatten(always, true, &mut rules)?;
            return Ok(rules);
        }
        for (_, pass) in self.items.passes.values() {
            self.flatten(&pass.members, false, &mut rules)?;
        }
        let unlisted = self.rule_names(.., Some(true)).into_iter();
        let unlisted = unlisted.filter(|name| !rules.contains_key(name));
        Ok(unlisted.map(|name| (name, (false, Vec::new()))).collect())
    }

    /// A table of all selection rules, or all other rules, of these sources.
    pub fn table_of_sources(
        &mut self,
        sources: impl RangeBounds<usize>,
        selection: bool,
    ) -> Result<Table, Error> {
        let names = self.rule_names(sources, Some(selection));
        let rules = names.into_iter().map(|name| (name, (false, Vec::new()))).collect();
        self.merge(&rules).map_err(|mistake| mistake.render(&self.sources))
    }

    /// One rule by name, if there is one.
    pub fn find_rule(&mut self, name: &str) -> Result<Option<Rc<CheckedRule>>, Error> {
        let known = self.items.rules.contains_key(name);
        known
            .then(|| self.rule(&name.into()).map_err(|mistake| mistake.render(&self.sources)))
            .transpose()
    }

    /// What the rules and tables made so far refer to.
    pub fn program(&self) -> Program {
        self.pools.program()
    }

    fn rule_names(&self, sources: impl RangeBounds<usize>, selection: Option<bool>) -> Vec<Name> {
        let rules = self.items.rules.iter().filter(|(_, (span, rule))| {
            sources.contains(&span.source)
                && selection.is_none_or(|wanted| wanted == rule.is_selection)
        });
        rules.map(|(name, _)| name.clone()).collect()
    }

    fn rule(&mut self, name: &Name) -> source::Result<Rc<CheckedRule>> {
        if let Some(rule) = self.checked.get(name) {
            return Ok(rule.clone());
        }
        let &(span, ref rule) = &self.items.rules[name];
        let (mut arms, mut lines) = (Vec::new(), FxHashMap::default());
        for arm in expand_rule(&self.items, rule, span)? {
            let source = &self.sources[arm.span.source];
            let line = *lines
                .entry(arm.span.start)
                .or_insert_with(|| source.line_and_column(arm.span.start).0);
            let orders =
                check_arm(&self.items, self.facts, &mut self.pools, &arm, rule.is_selection)?;
            arms.extend(orders.into_iter().map(|arm| (arm, line)));
            if arms.len() * rule.family_size > ARM_LIMIT {
                return span.fail(format!("this rule expands to over {ARM_LIMIT} arms"));
            }
        }
        if arms.is_empty() {
            return span.fail(format!("`{name}` can never fire: its conditions are always false"));
        }
        let rule = Rc::new(CheckedRule {
            name: name.to_string(),
            span,
            is_selection: rule.is_selection,
            arms,
        });
        self.checked.insert(name.clone(), rule.clone());
        Ok(rule)
    }

    /// Adds the rules under `members` to `rules`; a rule keeps its first place.
    fn flatten(
        &self,
        members: &[(Name, Span)],
        always: bool,
        rules: &mut Members,
    ) -> source::Result<()> {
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

    fn merge(&mut self, members: &Members) -> source::Result<Table> {
        let rules =
            members.keys().map(|name| self.rule(name)).collect::<source::Result<Vec<_>>>()?;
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
        let mut forest = Forest::default();
        for (_, arm, number, line) in arms {
            forest.add(&mut self.pools, arm, number, line)?;
        }
        Ok(forest.into_table(&mut self.pools, catalog))
    }
}
