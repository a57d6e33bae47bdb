//! Groups the tests that failed or did not run by their cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::report::Results;
use crate::{Outcome, Verdict};

/// How many details of one cause are listed.
const LISTED: usize = 8;

/// Each cause, and what shows it in a test's output, with a detail in the first group. The first
/// that matches counts, since a command that fails also makes its checks fail.
const SIGNS: [(&str, &str); 9] = [
    ("unknown option", r"(?:unexpected argument|Unknown command line argument) '-?(-[^'=]+)"),
    ("unknown option", r"(?:rllc has no|do not have llc's option) (-[\w-]+)"),
    ("missing pass", r"(?:rllc has no|unknown pass) '([^']+)'"),
    ("missing pass", r"'([^']+)' is not in the pipeline"),
    ("gave up", r"LLVM ERROR: ((?:cannot select|unable to \w+)[^\n]*)"),
    ("invalid MIR", r"\*\*\* Bad machine code: ([^\n]*) \*\*\*"),
    ("cannot run a program", r"cannot run ([^\n:]*)"),
    ("other error", r"(?m)^(?:rllc: error|error|LLVM ERROR): (?:\S+:\d+:\d+: )?([^\n]{1,80})"),
    ("checks differ", r"FileCheck exited with status 1|rfilecheck exited with status 1"),
];

/// Of an instruction, only the opcode or the intrinsic says what the tests have in common.
fn brief(cause: &str, detail: &str) -> String {
    let Some((problem, instruction)) = detail.split_once(':').filter(|_| cause == "gave up") else {
        return detail.to_owned();
    };
    let intrinsic =
        instruction.split_once("intrinsic(@").and_then(|(_, rest)| rest.split(')').next());
    let opcode =
        instruction.split(' ').find(|word| word.starts_with(|c: char| c.is_ascii_uppercase()));
    format!("{problem}: {}", intrinsic.or(opcode).unwrap_or_default())
}

fn cause(outcome: &Outcome, signs: &[(&'static str, Regex)]) -> Option<(&'static str, String)> {
    let first_line = || outcome.output.lines().next().unwrap_or_default().to_owned();
    let by_signs = |(cause, sign): &(&'static str, Regex)| {
        let found = sign.captures(&outcome.output)?;
        Some((*cause, found.get(1).map_or(String::new(), |detail| brief(cause, detail.as_str()))))
    };
    match outcome.verdict {
        Verdict::Fail => signs.iter().find_map(by_signs).or(Some(("other", String::new()))),
        Verdict::Unsupported => Some(("unsupported", first_line())),
        Verdict::Timeout => Some(("time limit", String::new())),
        Verdict::Unresolved => Some(("test cannot be read", String::new())),
        Verdict::UnexpectedPass => Some(("passed unexpectedly", String::new())),
        _ => None,
    }
}

/// Empty if every test has run as expected.
pub fn by_cause(results: &Results) -> String {
    let has_cause = |verdict: Verdict| verdict.is_failure() || verdict == Verdict::Unsupported;
    if !results.iter().any(|(_, outcome)| has_cause(outcome.verdict)) {
        return String::new();
    }
    let compiled = |&(cause, sign)| Some((cause, Regex::new(sign).ok()?));
    let signs: Vec<_> = SIGNS.iter().filter_map(compiled).collect();
    let mut causes: BTreeMap<&str, BTreeMap<String, usize>> = BTreeMap::new();
    for (cause, detail) in results.iter().filter_map(|(_, outcome)| cause(outcome, &signs)) {
        *causes.entry(cause).or_default().entry(detail).or_default() += 1;
    }
    let mut causes: Vec<_> = causes
        .iter()
        .map(|(cause, details)| (details.values().sum::<usize>(), cause, details))
        .collect();
    causes.sort_by_key(|&(count, &cause, _)| (cause == "unsupported", Reverse(count)));
    let mut text = "\nBy cause:\n".to_owned();
    for (count, cause, details) in causes {
        text += &format!("{count:6}  {cause}\n");
        let mut details: Vec<_> = details.iter().filter(|(detail, _)| !detail.is_empty()).collect();
        details.sort_by_key(|&(_, count)| Reverse(count));
        text.extend(
            details.iter().take(LISTED).map(|(detail, count)| format!("{count:12}  {detail}\n")),
        );
        if details.len() > LISTED {
            text += &format!("{:14}and {} more\n", "", details.len() - LISTED);
        }
    }
    text
}
