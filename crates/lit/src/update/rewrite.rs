//! Replaces the checks in a test's text. Every other line is kept byte for byte.

use std::collections::{BTreeSet, HashSet};

use super::checks::Layout;
use super::functions::{self, Site, indentation};
use super::note::Note;
use super::prefixes::{self, RunOutput};
use super::{Style, ir_functions};

pub fn rewrite(
    text: &str,
    runs: &[RunOutput],
    style: &Style,
    note: &Note,
    warnings: &mut Vec<String>,
) -> Result<String, String> {
    let (fixed_stack, is_filtered) = (style.fixed_stack, !style.filters.is_empty());
    let (byte_order_mark, text) =
        text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let uses_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let newline = if uses_crlf { "\r\n" } else { "\n" };

    let lines: Vec<_> =
        text.split_inclusive('\n').skip(usize::from(*note != Note::Absent)).collect();
    let is_ir = ir_functions::is_ir(&lines);
    let find_sites = if is_ir { ir_functions::sites } else { functions::sites };
    let lines = without_checks(&lines, &find_sites(&lines), runs);
    let sites = find_sites(&lines);
    if sites.is_empty() {
        return Err("found no 'define' and no 'body: |' to put checks in".to_owned());
    }
    let note = note.updated(style, if is_ir { ';' } else { '#' });
    let mut result = format!("{byte_order_mark}{note}{newline}");
    let mut copied = 0;
    for Site { name, position, first_label, margin, .. } in sites {
        result.extend(lines[copied..position].iter().copied());
        copied = position;

        let layout = Layout { first_label, fixed_stack, is_filtered };
        let mut checks = Vec::new();
        for (prefix, expected) in prefixes::choose(runs, &name, fixed_stack, warnings) {
            let mut block = expected.check_lines(prefix, layout, margin);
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
    Ok(result)
}

fn unused_prefixes<'a>(text: &str, runs: &'a [RunOutput]) -> impl Iterator<Item = &'a String> {
    let prefixes: BTreeSet<_> = runs.iter().flat_map(|run| &run.prefixes).collect();
    prefixes.into_iter().filter(move |prefix| {
        let prefix = HashSet::from([prefix.as_str()]);
        !text.lines().any(|line| is_check_line(line, &prefix))
    })
}

/// `lines` without the functions' checks for `runs`, or the lone `;` between two blocks of them.
fn without_checks<'a>(lines: &[&'a str], sites: &[Site], runs: &[RunOutput]) -> Vec<&'a str> {
    let prefixes: HashSet<_> = runs.iter().flat_map(|run| &run.prefixes).map(|p| &p[..]).collect();
    let mut is_check = vec![false; lines.len()];
    for index in sites.iter().flat_map(|site| site.extent.clone()) {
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
    prefixes::readings(directive).any(|prefix| prefixes.contains(prefix))
}
