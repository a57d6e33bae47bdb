//! Chooses the prefixes under which a function is checked, so that each RUN line sees one block.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::checks::Expected;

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

/// The blocks of checks for `function`. A RUN line that has none yet gets one under the most
/// widely shared of its prefixes whose RUN lines all agree.
pub fn choose<'a>(
    runs: &'a [RunOutput],
    function: &str,
    with_fixed_stack: bool,
    warnings: &mut Vec<String>,
) -> Vec<(&'a str, &'a Expected)> {
    let users = |prefix: &'a str| runs.iter().filter(move |run| run.uses(prefix));
    let block_count = |run: &RunOutput, blocks: &[(&str, &Expected)]| {
        blocks.iter().filter(|(prefix, _)| run.uses(prefix)).count()
    };
    let printing = || runs.iter().filter_map(|run| Some((run, run.functions.get(function)?)));

    let mut blocks = Vec::new();
    for (run, expected) in printing() {
        let agrees = |other: &RunOutput| {
            other.functions.get(function).is_some_and(|other| {
                other.body == expected.body
                    && (!with_fixed_stack || other.fixed_stack == expected.fixed_stack)
            })
        };
        let agreed = run.prefixes.iter().filter(|prefix| users(prefix).all(agrees));
        if block_count(run, &blocks) == 0
            && let Some(prefix) = agreed.min_by_key(|prefix| Reverse(users(prefix).count()))
        {
            blocks.push((prefix.as_str(), expected));
        }
    }
    // A later block may serve RUN lines that had one, and they would fail on the repeated label.
    // First go the blocks that no RUN line needs; if that is not enough, the later ones.
    for index in (0..blocks.len()).rev() {
        if users(blocks[index].0).all(|run| block_count(run, &blocks) > 1) {
            blocks.remove(index);
        }
    }
    for index in (0..blocks.len()).rev() {
        if users(blocks[index].0).any(|run| block_count(run, &blocks) > 1) {
            blocks.remove(index);
        }
    }

    if printing().next().is_none() {
        warnings.push(format!("function '{function}' has no checks: no RUN line prints it"));
    }
    for (run, _) in printing().filter(|(run, _)| block_count(run, &blocks) == 0) {
        warnings.push(format!(
            "function '{function}' has no checks for line {}, which conflicts with other RUN \
             lines under {}: give it a prefix of its own",
            run.line,
            run.prefixes.join(", "),
        ));
    }
    blocks
}
