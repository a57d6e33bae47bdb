//! Shows the rest of a failed block as a diff of its directives against the input's lines.
//!
//! Directives are first paired with lines loosely: a variable that the block has yet to define
//! matches anything. The pairs are then matched exactly and in order, which defines the variables
//! for later lines. So one changed instruction is one changed line, however often its result is
//! used.

use std::cell::RefCell;
use std::ops::Range;

use similar::DiffOp;
use similar::algorithms::{Capture, Replace, myers};

use super::printer::{Printer, color};
use crate::check_file::{Directive, Step};
use crate::directive::Kind;
use crate::options::Options;
use crate::pattern::Finder;
use crate::regex::Regex;
use crate::source::Source;
use crate::variables::Values;

const CONTEXT_LINES: usize = 3;
/// Pairing is quadratic at worst, so it looks no further than this many directives.
const MAX_DIRECTIVES: usize = 500;
const MAX_LINES: usize = 2 * MAX_DIRECTIVES;

enum Row {
    /// An input line that matches, or that no directive objects to.
    Context(usize),
    /// A directive without a line, with its variables filled in.
    Expected(Vec<u8>),
    /// An input line that should not be there.
    Actual(usize),
}

/// Prints the diff of `steps`, of which the first failed, against `unmatched` of the input.
pub fn print<'a>(
    printer: &mut Printer,
    steps: &'a [Step<'a>],
    input: &'a Source,
    unmatched: Range<usize>,
    values: &Values<'a>,
    options: &Options,
) {
    let failed = steps[0].directive.header;
    let directives = one_per_line(steps);
    let lines = candidate_lines(input, unmatched, failed.kind);
    let wildcard = Regex::new(b".*", false).ok();
    let mut finder = Finder::new(input.text(), values.clone(), options.ignore_case);
    finder.wildcard = wildcard.as_ref();
    for name in directives.iter().flat_map(|directive| directive.pattern.defined_names()) {
        finder.values.forget(name);
    }

    let first_line = lines.first().map_or(input.line_count() + 1, |line| line.number);
    let mut rows: Vec<_> =
        (first_line.saturating_sub(CONTEXT_LINES).max(1)..first_line).map(Row::Context).collect();
    rows.extend(compare(&directives, &lines, &RefCell::new(finder)));
    if rows.iter().all(|row| matches!(row, Row::Context(_))) {
        return;
    }
    let (check_name, check_line) = (&options.check_name, failed.line.unwrap_or_default());
    printer.write("\n");
    printer.paint(color::BOLD, format!("--- expected: {check_name}:{check_line}\n"));
    printer.paint(color::BOLD, format!("+++ actual: {}:{first_line}\n", input.name));
    print_rows(printer, &rows, input);
}

/// The directives that each stand for a line of their own, and the one that failed.
fn one_per_line<'a>(steps: &'a [Step<'a>]) -> Vec<&'a Directive<'a>> {
    let directives = steps.iter().map(|step| &step.directive).enumerate();
    directives
        .filter(|(index, d)| *index == 0 || !matches!(d.header.kind, Kind::Same | Kind::End))
        .flat_map(|(_, directive)| {
            std::iter::repeat_n(directive, directive.header.kind.repetitions())
        })
        .take(MAX_DIRECTIVES)
        .collect()
}

struct Line {
    number: usize,
    /// What a directive may match of it.
    range: Range<usize>,
}

fn candidate_lines(input: &Source, unmatched: Range<usize>, failed: Kind) -> Vec<Line> {
    let continues_line = failed == Kind::Same || unmatched.start == 0;
    let first = input.line_number(unmatched.start) + usize::from(!continues_line);
    let last = input.line_number(unmatched.end).min(input.line_count());
    let line = |number| {
        let start = input.line_range(number).start;
        Line { number, range: start.max(unmatched.start)..start + input.line(number).len() }
    };
    (first..=last).take(MAX_LINES).map(line).collect()
}

/// A directive, which equals each line that it could match.
struct Shape<'a, 'f> {
    directive: &'a Directive<'a>,
    finder: &'f RefCell<Finder<'a>>,
}

impl PartialEq<Shape<'_, '_>> for Line {
    fn eq(&self, Shape { directive, finder }: &Shape<'_, '_>) -> bool {
        if directive.header.kind == Kind::Empty {
            return self.range.is_empty();
        }
        matches!(finder.borrow_mut().locate(&directive.pattern, self.range.clone()), Ok(Some(_)))
    }
}

fn compare<'a>(
    directives: &[&'a Directive<'a>],
    lines: &[Line],
    finder: &RefCell<Finder<'a>>,
) -> Vec<Row> {
    let shapes: Vec<_> = directives.iter().map(|&directive| Shape { directive, finder }).collect();
    let mut pairing = Replace::new(Capture::new());
    let Ok(()) = myers::diff(&mut pairing, &shapes, 0..shapes.len(), lines, 0..lines.len());

    let mut finder = finder.borrow_mut();
    let mut rows = Vec::new();
    for operation in pairing.into_inner().into_ops() {
        let (old, new) = (operation.old_range(), &lines[operation.new_range()]);
        if let DiffOp::Equal { .. } = operation {
            for (directive, line) in directives[old].iter().zip(new) {
                let expected = directive.pattern.filled_in(&finder.values);
                if directive.header.kind == Kind::Empty
                    || matches!(finder.find(&directive.pattern, line.range.clone()), Ok(Some(_)))
                {
                    rows.push(Row::Context(line.number));
                } else {
                    rows.extend([Row::Expected(expected), Row::Actual(line.number)]);
                }
            }
            continue;
        }
        let missing = &directives[old.clone()];
        rows.extend(missing.iter().map(|d| Row::Expected(d.pattern.filled_in(&finder.values))));
        // Unless the next directive must follow directly, further lines do no harm.
        let next = directives.get(old.end).and_then(|next| next.header.kind.line_distance());
        let in_the_way = if next.is_some() { new.len() } else { missing.len() };
        rows.extend(new.iter().enumerate().map(|(index, line)| {
            if index < in_the_way { Row::Actual(line.number) } else { Row::Context(line.number) }
        }));
    }
    rows
}

/// Prints the changes with some context. A gap is marked with the number of the line after it.
fn print_rows(printer: &mut Printer, rows: &[Row], input: &Source) {
    let is_near_change = |index: usize| {
        let nearby = index.saturating_sub(CONTEXT_LINES)..rows.len().min(index + CONTEXT_LINES + 1);
        rows[nearby].iter().any(|row| !matches!(row, Row::Context(_)))
    };
    for (index, row) in rows.iter().enumerate().filter(|&(index, _)| is_near_change(index)) {
        let (color, sign, text) = match row {
            &Row::Context(line) => {
                if index > 0 && !is_near_change(index - 1) {
                    printer.paint(color::CYAN, format!("@@ {}:{line} @@\n", input.name));
                }
                (color::RESET, b" ", input.line(line))
            }
            Row::Expected(text) => (color::RED, b"-", &text[..]),
            &Row::Actual(line) => (color::GREEN, b"+", input.line(line)),
        };
        printer.paint(color, [sign, text.trim_ascii_start(), b"\n"].concat());
    }
}
