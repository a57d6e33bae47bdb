//! Replaces the checks in a test's text. Every other line is kept byte for byte.

use std::collections::{BTreeSet, HashSet};

use super::checks::Layout;
use super::functions::{self, Function, indentation};
use super::note::Note;
use super::prefixes::{self, RunOutput};

pub fn rewrite(
    text: &str,
    runs: &[RunOutput],
    print_fixed_stack: bool,
    note: &Note,
    warnings: &mut Vec<String>,
) -> String {
    let fixed_stack = print_fixed_stack || note.prints_fixed_stack();
    let (byte_order_mark, text) =
        text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let uses_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let newline = if uses_crlf { "\r\n" } else { "\n" };

    let lines: Vec<_> =
        text.split_inclusive('\n').skip(usize::from(*note != Note::Absent)).collect();
    let lines = without_checks(&lines, runs);
    let mut result = format!("{byte_order_mark}{}{newline}", note.updated(fixed_stack));
    let mut copied = 0;
    for function in functions::find(&lines) {
        let (position, first_label) = place_for_checks(&function, &lines);
        result.extend(lines[copied..position].iter().copied());
        copied = position;

        // YAML takes the indentation of a block from its first line, and allows no less later.
        let first_line = lines[function.body.clone()].iter().find(|line| !line.trim().is_empty());
        let margin = first_line.map_or(2, |line| indentation(line));
        let blocks = prefixes::choose(runs, function.unquoted_name(), fixed_stack, warnings);
        let mut checks = Vec::new();
        for (prefix, expected) in blocks {
            let mut block =
                expected.check_lines(prefix, Layout { first_label, fixed_stack }, margin);
            if !checks.is_empty() {
                checks.push(format!("{};", " ".repeat(indentation(&block[0]))));
            }
            checks.append(&mut block);
        }
        if !checks.is_empty() && !result.ends_with('\n') {
            result += newline;
        }
        result.extend(checks.iter().flat_map(|line| [line, newline]));
    }
    result.extend(lines[copied..].iter().copied());
    warnings.extend(unused_prefixes(&result, runs).map(|prefix| {
        format!("prefix {prefix} has no checks, which FileCheck needs --allow-unused-prefixes for")
    }));
    result
}

fn unused_prefixes<'a>(text: &str, runs: &'a [RunOutput]) -> impl Iterator<Item = &'a String> {
    let prefixes: BTreeSet<_> = runs.iter().flat_map(|run| &run.prefixes).collect();
    prefixes.into_iter().filter(move |prefix| {
        let prefix = HashSet::from([prefix.as_str()]);
        !text.lines().any(|line| is_check_line(line, &prefix))
    })
}

/// The line before which the checks go, and whether they include the first block's label. They
/// stand before the instructions of a function of one block, and otherwise before the body.
fn place_for_checks(function: &Function, lines: &[&str]) -> (usize, bool) {
    let body = &lines[function.body.clone()];
    let is_label = |line: &str| {
        let number = line.trim_start().strip_prefix("bb.");
        number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_instruction = |line: &&str| {
        let is_heading =
            ["liveins:", "successors:", ";"].iter().any(|s| line.trim().starts_with(s));
        !(is_heading || is_label(line) || line.trim().is_empty())
    };
    if body.iter().filter(|line| is_label(line)).count() != 1 {
        return (function.body.start, true);
    }
    (function.body.start + body.iter().position(is_instruction).unwrap_or(body.len()), false)
}

/// `lines` without the functions' checks for `runs`, or the lone `;` between two blocks of them.
fn without_checks<'a>(lines: &[&'a str], runs: &[RunOutput]) -> Vec<&'a str> {
    let prefixes: HashSet<_> = runs.iter().flat_map(|run| &run.prefixes).map(|p| &p[..]).collect();
    let mut is_check = vec![false; lines.len()];
    for index in functions::find(lines).into_iter().flat_map(|function| function.document) {
        is_check[index] = is_check_line(lines[index], &prefixes);
    }
    let is_separator = |index: usize| {
        lines[index].trim() == ";"
            && is_check[..index].last() == Some(&true)
            && is_check.get(index + 1) == Some(&true)
    };
    (0..lines.len()).filter(|&i| !is_check[i] && !is_separator(i)).map(|i| lines[i]).collect()
}

fn is_check_line(line: &str, prefixes: &HashSet<&str>) -> bool {
    let comment = line.trim_start().strip_prefix([';', '#']);
    let Some((directive, _)) = comment.and_then(|comment| comment.split_once(':')) else {
        return false;
    };
    let directive = directive.trim_start().trim_end_matches("{LITERAL}");
    let uncounted = directive.trim_end_matches(|c: char| c.is_ascii_digit());
    let suffixes = ["", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-LABEL"];
    let candidates = suffixes.iter().filter_map(|suffix| directive.strip_suffix(suffix));
    candidates.chain(uncounted.strip_suffix("-COUNT-")).any(|prefix| prefixes.contains(prefix))
}
