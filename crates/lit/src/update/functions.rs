//! Finds the machine functions in MIR text, a test's or a tool's, by its lines alone.

use std::collections::HashMap;
use std::ops::Range;

use super::checks::{self, Expected};
use super::filter::{self, Filter};

/// Where the parts of a function are, as ranges of lines.
#[derive(Debug)]
pub struct Function<'a> {
    /// As it is written, perhaps in quotes.
    pub name: &'a str,
    /// From the line after `---` to the end of the document.
    pub document: Range<usize>,
    /// The lines of the block under `body: |`.
    pub body: Range<usize>,
}

impl Function<'_> {
    pub fn unquoted_name(&self) -> &str {
        self.name.trim_matches(['\'', '"'])
    }
}

/// A function of a test, and where its checks are and go.
pub struct Site {
    pub name: String,
    /// The lines in which its old checks are looked for.
    pub extent: Range<usize>,
    /// The line before which the new ones go.
    pub position: usize,
    /// Whether they include the first block's label.
    pub first_label: bool,
    pub margin: usize,
}

/// Checks stand before the instructions of a function of one block, and otherwise before the body.
pub fn sites(lines: &[&str]) -> Vec<Site> {
    let is_instruction = |line: &&str| {
        let is_heading =
            ["liveins:", "successors:", ";"].iter().any(|s| line.trim().starts_with(s));
        !(is_heading || is_label(line) || line.trim().is_empty())
    };
    let site = |function: Function| {
        let body = &lines[function.body.clone()];
        let first_label = body.iter().filter(|line| is_label(line)).count() != 1;
        let heading = body.iter().position(is_instruction).unwrap_or(body.len());
        // YAML takes the indentation of a block from its first line, and allows no less later.
        let first_line = body.iter().find(|line| !line.trim().is_empty());
        Site {
            name: function.unquoted_name().to_owned(),
            position: function.body.start + if first_label { 0 } else { heading },
            extent: function.document,
            first_label,
            margin: first_line.map_or(2, |line| indentation(line)),
        }
    };
    find(lines).into_iter().map(site).collect()
}

pub fn find<'a>(lines: &[&'a str]) -> Vec<Function<'a>> {
    let is_boundary = |line: &str| line.starts_with("---") || line.trim() == "...";
    let mut functions = Vec::new();
    let mut start = 0;
    for part in lines.split(|line| is_boundary(line)) {
        let document = start..start + part.len();
        start = document.end + 1;
        // The keys of the function come before any deeper ones, and as indented as the first.
        let mut content = part.iter().filter(|line| !is_blank_or_comment(line));
        let depth = content.next().map_or(0, |line| indentation(line));
        let key = |key: &str| {
            part.iter().zip(document.clone()).find_map(|(line, index)| {
                let value = line.trim_start().strip_prefix(key)?.trim();
                (indentation(line) == depth).then_some((index, value))
            })
        };
        if let (Some((_, name)), Some((index, style))) = (key("name:"), key("body:"))
            && style.starts_with('|')
        {
            let is_inside = |line: &&&str| line.trim().is_empty() || indentation(line) > depth;
            let length = lines[index + 1..document.end].iter().take_while(is_inside).count();
            let name = name.split(" #").next().unwrap_or(name).trim_end();
            functions.push(Function { name, document, body: index + 1..index + 1 + length });
        }
    }
    functions
}

/// What to expect of each function in a tool's `output`, by its unquoted name.
pub fn printed_functions(output: &str, filters: &[Filter]) -> HashMap<String, Expected> {
    let lines: Vec<_> = output.lines().collect();
    let expected = |function: &Function| {
        let header = lines[function.document.start..function.body.start].iter();
        let fixed_stack = header
            .skip_while(|line| !line.starts_with("fixedStack:"))
            .enumerate()
            .take_while(|(index, line)| *index == 0 || line.starts_with(' '));
        let mut body = lines[function.body.clone()].to_vec();
        if !filters.is_empty() {
            body.retain(|line| !line.trim().is_empty() && filter::keeps(filters, line));
        }
        Expected {
            name: checks::escape(function.name),
            fixed_stack: fixed_stack.map(|(_, line)| checks::escape(line)).collect(),
            body: checks::body_patterns(&body),
        }
    };
    find(&lines).iter().map(|f| (f.unquoted_name().to_owned(), expected(f))).collect()
}

pub fn is_label(line: &str) -> bool {
    let number = line.trim_start().strip_prefix("bb.");
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with(['#', ';'])
}
