//! Finds the machine functions in MIR text, a test's or a tool's, by its lines alone.

use std::collections::HashMap;
use std::ops::Range;

use super::checks::{self, Expected};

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
pub fn printed_functions(output: &str) -> HashMap<String, Expected> {
    let lines: Vec<_> = output.lines().collect();
    let expected = |function: &Function| {
        let header = lines[function.document.start..function.body.start].iter();
        let fixed_stack = header
            .skip_while(|line| !line.starts_with("fixedStack:"))
            .enumerate()
            .take_while(|(index, line)| *index == 0 || line.starts_with(' '));
        Expected {
            name: checks::escape(function.name),
            fixed_stack: fixed_stack.map(|(_, line)| checks::escape(line)).collect(),
            body: checks::body_patterns(&lines[function.body.clone()]),
        }
    };
    find(&lines).iter().map(|f| (f.unquoted_name().to_owned(), expected(f))).collect()
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with(['#', ';'])
}
