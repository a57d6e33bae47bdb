//! Writing rules for LLVM's tools.

use rllc_passes::PassError;
use rllc_rules::Diagnostic;
use rllc_tablegen::{Alive2, Exporter};

use super::RuleChoice;
use super::machine::Machine;
use super::rules::{check_names, combines, compile};
use crate::Error;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// GICombineRules, with C++ where patterns cannot say it
    Tablegen,
    /// Pairs of `src` and `tgt` functions in LLVM IR
    Alive2,
}

/// What [`export_rules`] has made.
#[derive(Default)]
pub struct Exported {
    pub text: String,
    /// For each rule that is not in the text, a line with its place, its name and the reason.
    pub refusals: Vec<String>,
}

/// `prefix` goes before each name in TableGen.
pub fn export_rules(
    choice: &RuleChoice,
    format: Format,
    prefix: &str,
    warn: impl FnMut(&Diagnostic),
) -> Result<Exported, Error> {
    let (backend, compiler, rules) = compile(choice, warn)?;
    check_names(choice, || rules.iter().map(|rule| rule.name.as_str()))?;
    let exporter = Exporter::new(&compiler, backend.rule_facts()).map_err(PassError::BadRules)?;
    let (machine, combines) = (Machine::new(choice)?, combines(backend));
    let (mut exported, mut alive2) = (Exported::default(), Alive2::default());
    let refusal =
        |place: &str, name: &str, reason: &str| format!("{place}: {name}: not exported: {reason}");
    let unreadable = choice.unreadable.iter().filter(|rule| choice.has(&rule.name));
    exported.refusals.extend(unreadable.map(|rule| refusal(&rule.place, &rule.name, &rule.reason)));
    for rule in rules.iter().filter(|rule| choice.has(&rule.name)) {
        if choice.files.is_empty() && choice.names.is_empty() && !combines.contains(&*rule.name) {
            continue;
        }
        let source = &compiler.sources()[rule.span.source];
        let place = format!("{}:{}", source.path, source.line_and_column(rule.span.start).0);
        let (marker, text) = match format {
            Format::Tablegen => ("//", exporter.tablegen(rule, &format!("{prefix}{}", rule.name))),
            Format::Alive2 => {
                (";", machine.with_target(|target| alive2.rule(&exporter, rule, target))?)
            }
        };
        match text {
            Ok(text) => {
                let before = source.text[..rule.span.start].lines().rev().skip(1);
                let mut comment: Vec<&str> =
                    before.map_while(|line| line.strip_prefix("///")).collect();
                comment.reverse();
                exported.text.extend(comment.iter().map(|line| format!("{marker}{line}\n")));
                exported.text += &format!("{text}\n");
            }
            Err(reason) => exported.refusals.push(refusal(&place, &rule.name, &reason)),
        }
    }
    exported.text += &alive2.declarations();
    Ok(exported)
}
