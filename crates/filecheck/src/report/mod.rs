//! Turns what the matcher finds into diagnostics, an annotated dump of the input, and diffs.

mod diff;
mod dump;
mod near_miss;
mod printer;

use std::fmt;
use std::ops::Range;

pub use dump::print_legend;
pub use printer::{Printer, Severity};

use crate::check_file::{CheckSources, Directive, Step};
use crate::directive::Kind;
use crate::options::{Dump, Options, Verbosity};
use crate::pattern::{Finder, Substitution};
use crate::source::{Problem, Source, lossy};
use crate::variables::Values;
use dump::{Annotation, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// The input does not satisfy the checks.
    Failed,
    /// The checks or the options are malformed, or a file is unreadable.
    Invalid,
    /// The input is empty, and that is not allowed.
    EmptyInput,
}

/// The result of a run. It displays as its diagnostics.
#[derive(Clone, Debug)]
pub struct Report {
    pub verdict: Verdict,
    /// What the command prints on standard error.
    pub diagnostics: Vec<u8>,
}

impl Report {
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Passed
    }

    pub(crate) fn invalid(message: &str) -> Self {
        Self { verdict: Verdict::Invalid, diagnostics: format!("{message}\n").into_bytes() }
    }

    pub(crate) fn empty_input(options: &Options) -> Self {
        let message = format!("FileCheck error: '{}' is empty.", options.input_name);
        Self { verdict: Verdict::EmptyInput, ..Self::invalid(&message) }
    }

    pub(crate) fn invalid_checks(
        problem: &Problem<'_>,
        sources: &CheckSources,
        options: &Options,
    ) -> Self {
        let mut printer = Printer::new(options.color);
        print_in_checks(&mut printer, sources, problem.at, Severity::Error, &problem.message);
        Self { verdict: Verdict::Invalid, diagnostics: printer.output }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&lossy(&self.diagnostics))
    }
}

/// One search for a directive's pattern.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub directive: &'a Directive<'a>,
    /// Which of a `-COUNT` directive's matches this is, from 1.
    pub repetition: usize,
}

/// A remark on a part of the input.
type Note = (Range<usize>, String);

pub struct Reporter<'a> {
    sources: &'a CheckSources,
    input: &'a Source,
    options: &'a Options,
    printer: Printer,
    annotations: Vec<Annotation<'a>>,
    diffs: Printer,
}

impl<'a> Reporter<'a> {
    pub fn new(sources: &'a CheckSources, input: &'a Source, options: &'a Options) -> Self {
        let (printer, diffs) = (Printer::new(options.color), Printer::new(options.color));
        Self { sources, input, options, printer, annotations: Vec::new(), diffs }
    }

    /// A pattern was found, which is an error for a `-NOT`.
    pub fn matched(&mut self, attempt: Attempt<'a>, found: Range<usize>, finder: &Finder<'a>) {
        let (outcome, needed) = match attempt.directive.header.kind {
            Kind::Not => (Outcome::Forbidden, Verbosity::Errors),
            Kind::End => (Outcome::Matched, Verbosity::Searches),
            _ => (Outcome::Matched, Verbosity::Matches),
        };
        if self.options.verbosity >= needed {
            self.report_match(attempt, outcome, found, finder);
        }
    }

    /// A `-DAG` was found where `earlier` already is.
    pub fn discarded(
        &mut self,
        attempt: Attempt<'a>,
        found: Range<usize>,
        earlier: Range<usize>,
        finder: &Finder<'a>,
    ) {
        if self.options.verbosity < Verbosity::Searches {
            return;
        }
        self.report_match(attempt, Outcome::Discarded, found, finder);
        if self.prints(Outcome::Discarded) {
            self.print_note(earlier, "match discarded, overlaps earlier DAG match here");
        }
    }

    /// A pattern was not found, or `problems` kept it from being sought.
    pub fn unmatched(
        &mut self,
        attempt: Attempt<'a>,
        searched: Range<usize>,
        problems: &[Problem<'a>],
        finder: &Finder<'a>,
    ) {
        let directive = attempt.directive;
        let is_expected = directive.header.kind != Kind::Not;
        let outcome = match (problems, is_expected) {
            ([_, ..], _) => Outcome::InvalidPattern,
            ([], true) => Outcome::Missing,
            ([], false) if self.options.verbosity == Verbosity::Searches => Outcome::RightlyAbsent,
            ([], false) => return,
        };
        let start = searched.start..searched.start;
        self.annotate(directive, outcome, searched.clone(), None);
        for Problem { at, message } in problems {
            print_in_checks(&mut self.printer, self.sources, *at, Severity::Error, message);
            self.annotate(directive, outcome, start.clone(), Some(message.clone()));
        }
        if problems.is_empty() && self.prints(outcome) {
            self.print_headline(attempt, outcome, "not found");
            self.print_note(start.clone(), "scanning from here");
        }
        self.add_notes(directive, outcome, substitution_notes(directive, searched.start, finder));
        if is_expected
            && let Some(offset) =
                near_miss::find(&directive.pattern.likeness(), &finder.input[searched])
        {
            let at = start.start + offset;
            self.annotate(directive, Outcome::NearMiss, at..at, None);
            self.print_note(at..at, "possible intended match here");
        }
    }

    /// A match is not on the line where it must be. `next_line` is the start of the line after
    /// the previous match, if the match is that far away.
    pub fn wrong_line(
        &mut self,
        directive: &'a Directive<'a>,
        previous_end: usize,
        found: Range<usize>,
        next_line: Option<usize>,
    ) {
        if self.options.verbosity == Verbosity::Errors {
            self.annotate(directive, Outcome::WrongLine, found.clone(), None);
        }
        let own = self.annotations.iter_mut().rev();
        for annotation in own.take_while(|annotation| std::ptr::eq(annotation.directive, directive))
        {
            annotation.outcome = Outcome::WrongLine;
        }

        let is_same = directive.header.kind == Kind::Same;
        let complaint = match next_line {
            _ if is_same => "is not on the same line as the previous match",
            Some(_) => "is not on the line after the previous match",
            None => "is on the same line as previous match",
        };
        let message = format!("{}: {complaint}", directive.header.name());
        let at = Some(directive.pattern.text);
        print_in_checks(&mut self.printer, self.sources, at, Severity::Error, &message);
        self.print_note(found.start..found.start, "'next' match was here");
        self.print_note(previous_end..previous_end, "previous match ended here");
        if let Some(start) = next_line.filter(|_| !is_same) {
            self.print_note(start..start, "non-matching line after previous match is here");
        }
    }

    /// The first of `steps`, which run to the end of their block, failed within `unmatched`.
    pub fn failed_block(
        &mut self,
        steps: &'a [Step<'a>],
        unmatched: Range<usize>,
        values: &Values<'a>,
    ) {
        if self.options.diff {
            diff::print(&mut self.diffs, steps, self.input, unmatched, values, self.options);
        }
    }

    pub fn finish(mut self, passed: bool) -> Report {
        if self.options.dump == Dump::Always || (self.options.dump == Dump::Fail && !passed) {
            dump::print(
                &mut self.printer,
                &self.annotations,
                self.sources,
                self.input,
                self.options,
            );
        }
        self.printer.write(&self.diffs.output);
        let verdict = if passed { Verdict::Passed } else { Verdict::Failed };
        Report { verdict, diagnostics: self.printer.output }
    }

    fn report_match(
        &mut self,
        attempt: Attempt<'a>,
        outcome: Outcome,
        found: Range<usize>,
        finder: &Finder<'a>,
    ) {
        let directive = attempt.directive;
        self.annotate(directive, outcome, found.clone(), None);
        if self.prints(outcome) {
            self.print_headline(attempt, outcome, "found");
            self.print_note(found.clone(), "found here");
        }
        let mut notes = substitution_notes(directive, found.start, finder);
        if directive.header.kind != Kind::End {
            let captures = finder.captures.iter();
            notes.extend(
                captures.map(|(name, text)| {
                    (text.clone(), format!("captured var \"{}\"", lossy(name)))
                }),
            );
        }
        self.add_notes(directive, outcome, notes);
    }

    /// Whether to print a diagnostic. A non-error is printed only if no dump can show it.
    fn prints(&self, outcome: Outcome) -> bool {
        outcome.is_error() || self.options.dump == Dump::Never
    }

    fn annotate(
        &mut self,
        directive: &'a Directive<'a>,
        outcome: Outcome,
        range: Range<usize>,
        note: Option<String>,
    ) {
        self.annotations.push(Annotation { directive, outcome, range, note });
    }

    fn add_notes(&mut self, directive: &'a Directive<'a>, outcome: Outcome, notes: Vec<Note>) {
        for (range, note) in notes {
            if self.prints(outcome) {
                self.print_note(range.clone(), &note);
            }
            self.annotate(directive, outcome, range, Some(note));
        }
    }

    fn print_headline(&mut self, attempt: Attempt<'a>, outcome: Outcome, finding: &str) {
        let Directive { header, pattern } = attempt.directive;
        let modifier = if header.is_literal { "{LITERAL}" } else { "" };
        let role = if header.kind == Kind::Not { "excluded" } else { "expected" };
        let mut message = format!("{}{modifier}: {role} string {finding} in input", header.name());
        if let Kind::Count(count) = header.kind {
            message += &format!(" ({} out of {count})", attempt.repetition);
        }
        let severity = if outcome.is_error() { Severity::Error } else { Severity::Remark };
        print_in_checks(&mut self.printer, self.sources, Some(pattern.text), severity, &message);
    }

    fn print_note(&mut self, range: Range<usize>, message: &str) {
        self.printer.diagnostic(self.input, range, Severity::Note, message);
    }
}

fn print_in_checks(
    printer: &mut Printer,
    sources: &CheckSources,
    at: Option<&[u8]>,
    severity: Severity,
    message: &str,
) {
    match at.and_then(|at| sources.locate(at)) {
        Some((source, offset)) => printer.diagnostic(source, offset..offset, severity, message),
        None => printer.headline(severity, message),
    }
}

fn substitution_notes<'a>(
    directive: &'a Directive<'a>,
    at: usize,
    finder: &Finder<'a>,
) -> Vec<Note> {
    let describe = |Substitution { written, value }| {
        let shown = escaped(&value);
        let remark = if shown.len() == value.len() { "" } else { " (escaped value)" };
        (at..at, format!("with \"{}\" equal to \"{shown}\"{remark}", escaped(written)))
    };
    directive.pattern.substitutions(&finder.values).into_iter().map(describe).collect()
}

/// The inside of a C string literal.
fn escaped(text: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\\' | b'"' | b'\t' | b'\n' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.iter().map(escape).collect()
}
