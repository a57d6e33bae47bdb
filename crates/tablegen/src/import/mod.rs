//! From `GICombineRule`s to the text of rules, with the meaning that LLVM 22's executor gives them.

mod apply;
mod builder_calls;
mod code;
mod expressions;
mod matching;
mod patterns;

use std::path::Path;

use indexmap::IndexSet;
use rllc_facts::Facts;
use rllc_rules::{Compiler, Source};

use crate::records::{RULE, Record, Records, SUPPLIED};
use crate::{Error, TableGen};
use matching::Arm;
use patterns::Reader;

/// One rule of a TableGen file.
pub struct Imported {
    pub name: String,
    pub path: String,
    pub line: usize,
    /// Or why it is not readable.
    pub translation: Result<Translation, String>,
}

pub struct Translation {
    /// The text of one rule, which compiles. Its places are all the `def`'s.
    pub source: Source,
    /// The conditions that are not understood. An arm with one is proved without it, and never fires.
    pub unread_guards: IndexSet<String>,
    /// What the rule does in LLVM that its author may not expect.
    pub warnings: IndexSet<String>,
}

/// Why a rule has no translation.
enum Problem {
    /// LLVM's generator would refuse it too.
    Malformed(String),
    Unreadable(String),
}

type Outcome<T> = Result<T, Problem>;

fn malformed<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Problem::Malformed(message.into()))
}

fn unreadable<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Problem::Unreadable(reason.into()))
}

impl Imported {
    /// `FILE:LINE`
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

/// Translates the rules that `file` and its own includes define, in the order of their lines.
/// `built_in` are the target's rule files, whose vocabulary the translations use.
pub fn import(
    file: &Path,
    tablegen: &TableGen,
    facts: &Facts,
    built_in: Vec<Source>,
) -> Result<Vec<Imported>, Error> {
    let records = tablegen.read(file, facts)?;
    let (mut rules, mut mistakes) = (Vec::new(), Vec::new());
    for ((index, line), name, record) in users_rules(&records) {
        let (path, name) = (records.files[index].display().to_string(), rule_name(name));
        let origin = Source { origin: Some(line), ..Source::new(&path, "") };
        let translation =
            match translate(&name, record, Reader { records: &records, facts }, origin) {
                Ok(translation) => Ok(translation),
                Err(Problem::Unreadable(reason)) => Err(reason),
                Err(Problem::Malformed(message)) => {
                    mistakes.push(format!("{path}:{line}: error: {name}: {message}"));
                    continue;
                }
            };
        rules.push(Imported { name, path, line, translation });
    }
    if !mistakes.is_empty() {
        return Err(Error::Malformed(mistakes.join("\n")));
    } else if rules.is_empty() {
        return Err(Error::NoRules(file.display().to_string()));
    }
    drop_uncompilable(&mut rules, built_in, facts);
    Ok(rules)
}

/// Each with the index of its file, and its line.
fn users_rules(records: &Records) -> Vec<((usize, usize), &str, &Record)> {
    let rules = records.by_name.iter().filter(|(_, record)| record.class == RULE);
    let placed = rules.filter_map(|(name, record)| {
        let is_called = |file: &Path, name: &str| file.file_name().is_some_and(|own| own == name);
        let own =
            |(name, line)| Some((records.files.iter().position(|at| is_called(at, name))?, line));
        let is_supplied = record.places().all(|(name, _)| name == SUPPLIED);
        let place = record.places().filter_map(own).last();
        Some((place.or((!is_supplied).then_some((0, 1)))?, name.as_str(), record))
    });
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by_key(|&(place, ..)| place);
    placed
}

/// TableGen's names can have any character.
fn rule_name(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}

fn translate(
    name: &str,
    record: &Record,
    reader: Reader<'_>,
    origin: Source,
) -> Outcome<Translation> {
    let (mut unread_guards, mut warnings, mut arms) =
        (IndexSet::new(), IndexSet::new(), Vec::new());
    let mut alternatives = Vec::new();
    for alternative in reader.alternatives(record)? {
        let (written_out, note) = alternative.with_lists_written_out();
        alternatives.extend(written_out);
        warnings.extend(note);
    }
    for alternative in alternatives {
        let mut arm = Arm::new(&alternative, reader.facts)?;
        arm.add_code(&alternative)?;
        arm.settle_predicates();
        arms.push(arm.to_string());
        unread_guards.extend(arm.unread_guards);
        warnings.extend(arm.warnings);
    }
    let text = format!("rule {name} {{\n{}}}\n", arms.join("\n"));
    Ok(Translation { source: Source { text, ..origin }, unread_guards, warnings })
}

/// A rule can be fine in TableGen and not here, as when its conditions contradict each other.
fn drop_uncompilable(rules: &mut [Imported], mut sources: Vec<Source>, facts: &Facts) {
    let first = sources.len();
    for (index, rule) in rules.iter().enumerate() {
        let source = rule.translation.as_ref().map(|translation| translation.source.clone());
        sources.extend(source.map(|source| Source { origin: Some(index), ..source }));
    }
    // The compiler shows only so many mistakes at once.
    while let Err(error) = Compiler::new(sources.clone(), facts).check(first..) {
        let count = sources.len();
        for mistake in error.0.iter().filter(|each| each.severity == rllc_rules::Severity::Error) {
            if let Some(at) = sources.iter().position(|source| source.origin == Some(mistake.line))
            {
                sources.remove(at);
                rules[mistake.line].translation = Err(mistake.message.clone());
            }
        }
        if sources.len() == count {
            break;
        }
    }
}
