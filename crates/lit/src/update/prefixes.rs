//! Chooses the prefixes under which a function is checked, so that each RUN line sees one block.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::checks::{Expected, ends_with_keyword};

/// What one RUN line prints.
pub struct RunOutput {
    pub line: usize,
    pub prefixes: Vec<String>,
    pub functions: HashMap<String, Expected>,
}

impl RunOutput {
    fn uses(&self, prefix: &str) -> bool {
        self.prefixes.iter().any(|own| own == prefix)
    }
}

/// The prefixes that FileCheck might see in `directive`, which lacks its colon.
pub fn readings(directive: &str) -> impl Iterator<Item = &str> {
    let uncounted = directive.trim_end_matches(|c: char| c.is_ascii_digit());
    let suffixes = ["", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-LABEL"];
    let prefixes = suffixes.into_iter().filter_map(|suffix| directive.strip_suffix(suffix));
    prefixes.chain(uncounted.strip_suffix("-COUNT-"))
}

/// Refuses a prefix whose checks would be taken for something else.
pub fn check(runs: &[RunOutput]) -> Result<(), String> {
    let all: BTreeSet<&str> = runs.iter().flat_map(|run| &run.prefixes).map(|p| &p[..]).collect();
    for prefix in &all {
        if let Some(other) = readings(prefix).skip(1).find(|other| all.contains(other)) {
            return Err(format!("the prefix {prefix} reads as a directive of {other}: rename it"));
        }
        if ends_with_keyword(&format!("{prefix}:")) {
            return Err(format!("the prefix {prefix} reads as a directive of lit: rename it"));
        }
    }
    Ok(())
}

/// The blocks of checks for `function`. Each RUN line uses its most widely shared prefix for which
/// all RUN lines give the same output.
pub fn choose<'a>(
    runs: &'a [RunOutput],
    function: &str,
    with_fixed_stack: bool,
    warnings: &mut Vec<String>,
) -> Vec<(&'a str, &'a Expected)> {
    let users = |prefix: &'a str| runs.iter().filter(move |run| run.uses(prefix));
    let has_block = |run: &RunOutput, blocks: &[(&str, &Expected)]| {
        blocks.iter().any(|(prefix, _)| run.uses(prefix))
    };
    let printing = || runs.iter().filter_map(|run| Some((run, run.functions.get(function)?)));

    // RUN lines with the fewest prefixes choose first, as the others have more alternatives.
    let mut choosers: Vec<_> = printing().collect();
    choosers.sort_by_key(|(run, _)| run.prefixes.len());
    let mut blocks = Vec::new();
    for (run, expected) in choosers {
        let can_share = |other: &RunOutput| {
            let agrees = other.functions.get(function).is_some_and(|other| {
                other.body == expected.body
                    && (!with_fixed_stack || other.fixed_stack == expected.fixed_stack)
            });
            // A second block would fail on the repeated label.
            agrees && !has_block(other, &blocks)
        };
        let usable = run.prefixes.iter().filter(|prefix| users(prefix).all(can_share));
        if let Some(prefix) = usable.min_by_key(|prefix| Reverse(users(prefix).count())) {
            blocks.push((prefix.as_str(), expected));
        }
    }
    blocks.sort_by_key(|(prefix, _)| runs.iter().position(|run| run.uses(prefix)));

    if printing().next().is_none() {
        warnings.push(format!("function '{function}' has no checks: no RUN line prints it"));
    }
    for (run, _) in printing().filter(|(run, _)| !has_block(run, &blocks)) {
        warnings.push(format!(
            "function '{function}' has no checks for line {}, which conflicts with other RUN \
             lines under {}: give it a prefix of its own",
            run.line,
            run.prefixes.join(", "),
        ));
    }
    blocks
}
