//! The options that add, remove and watch rules.

use clap::Args;
use rllc::internal::{Error, Input, unknown};
use rllc_passes::rules::Observer;
use rllc_rules::match_table::Table;

use super::choice;
use crate::effect::Format;

#[derive(Args, Default)]
#[command(next_help_heading = "Rules")]
pub struct RuleArguments {
    /// Try the rules of this .rules or .td file before the built-in ones, in one pass or in every pass that takes them
    #[arg(long = "rules", value_name = "[PASS=]FILE")]
    pub(super) files: Vec<String>,
    /// Switch these rules or groups off, in every pass that has them
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub(super) disable_rule: Vec<String>,
    /// Compile each program in the folder FILE with and without the changes to the rules, and compare
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "table",
        value_parser = choice(&[("table", Format::Table), ("json", Format::Json)]),
        conflicts_with_all = ["keep_functions", "trace_rules", "explain_rule", "rewrite_limit", "stats", "time_passes"])]
    pub rule_effect: Option<Format>,
    /// List a pass's rules, with their numbers and groups
    #[arg(long, value_name = "PASS")]
    pub list_rules: Option<String>,
    /// List the functions, patterns and tiers that a rule can use, with their documentation
    #[arg(long)]
    pub list_vocabulary: bool,
    /// Show each rewrite: its rule, and the instructions removed and added
    #[arg(long)]
    trace_rules: bool,
    /// Say why this rule does not fire, on each instruction with the opcode of its root
    #[arg(long, value_name = "RULE")]
    explain_rule: Option<String>,
    /// Count the rewrites of each rule
    #[arg(long)]
    pub stats: bool,
    /// Stop combining after this many rewrites, to find the one at fault
    #[arg(long, value_name = "N")]
    rewrite_limit: Option<usize>,
}

impl RuleArguments {
    /// `-disable-rule`, as the options of the passes that have those rules.
    pub(super) fn disabled_rules(&self, input: &Input) -> Result<Vec<(String, String)>, Error> {
        let passes = input.backend().passes().iter();
        let tables: Vec<_> = passes.filter_map(|pass| Some((pass, &pass.rules?.table))).collect();
        let mut options = Vec::new();
        for name in &self.disable_rule {
            let names = |table: &'static Table| table.rules().flat_map(|rule| rule.names());
            let owners = tables.iter().filter(|(_, table)| names(table).any(|each| each == name));
            let before = options.len();
            options.extend(owners.filter_map(|(pass, _)| {
                pass.rule_options().map(|[disable, _]| (disable, name.clone()))
            }));
            if options.len() == before {
                let known = tables.iter().flat_map(|(_, table)| names(table));
                return Err(Error::Usage(unknown("rule", name, known)));
            }
        }
        Ok(options)
    }

    pub(super) fn observer(&self) -> Option<Observer> {
        let observes = self.trace_rules
            || self.stats
            || self.explain_rule.is_some()
            || self.rewrite_limit.is_some();
        observes
            .then(|| Observer::new(self.trace_rules, self.explain_rule.clone(), self.rewrite_limit))
    }
}
