//! Matches the steps of a check file against the input, and tells the reporter what it finds.
//!
//! Labels are found first and cut the input into blocks. A failure ends its block only.

use std::ops::Range;

use memchr::memchr2;
use rustc_hash::FxHashMap;

use crate::check_file::{CheckFile, Directive, Step};
use crate::directive::Kind;
use crate::options::{Options, Verbosity};
use crate::pattern::Finder;
use crate::report::{Attempt, Reporter};

/// A failure that has already been reported.
enum Failure {
    /// A step's own directive has no match in its place, which is in this part of the input.
    Ordered(Range<usize>),
    /// A `-NOT` or a `-DAG` failed.
    Unordered,
}

/// Returns whether every directive is satisfied.
pub fn run<'a>(
    file: &'a CheckFile<'a>,
    input: &'a [u8],
    options: &Options,
    reporter: &mut Reporter<'a>,
) -> bool {
    let mut matcher = Matcher {
        finder: Finder::new(input, file.initial_values.clone(), options.ignore_case),
        implicit_nots: &file.implicit_nots,
        allow_dag_overlap: options.allow_dag_overlap,
        reports_discards: options.verbosity >= Verbosity::Searches,
        reporter,
    };
    let is_label = |step: &Step<'_>| step.directive.header.kind == Kind::Label;
    let (mut start, mut passed) = (0, true);
    for (index, block) in file.steps.split_inclusive(is_label).enumerate() {
        let end = match block.last().filter(|step| is_label(step)) {
            Some(label) => match matcher.find_ordered(&label.directive, start..input.len()) {
                Some(found) => found.end,
                None => return false,
            },
            None => input.len(),
        };
        // What the command line defines lasts until the first label.
        if index > 0 && options.enable_var_scope {
            matcher.finder.values.forget_locals();
        }
        passed &= matcher.match_block(block, start..end);
        start = end;
    }
    passed
}

struct Matcher<'a, 'r> {
    finder: Finder<'a>,
    implicit_nots: &'a [Directive<'a>],
    allow_dag_overlap: bool,
    reports_discards: bool,
    reporter: &'r mut Reporter<'a>,
}

impl<'a> Matcher<'a, '_> {
    fn match_block(&mut self, steps: &'a [Step<'a>], mut rest: Range<usize>) -> bool {
        for (index, step) in steps.iter().enumerate() {
            match self.match_step(step, rest.clone()) {
                Ok(end) => rest.start = end,
                Err(failure) => {
                    if let Failure::Ordered(unmatched) = failure {
                        self.reporter.failed_block(&steps[index..], unmatched, &self.finder.values);
                    }
                    return false;
                }
            }
        }
        true
    }

    /// Returns where the step's match ends.
    fn match_step(&mut self, step: &'a Step<'a>, mut rest: Range<usize>) -> Result<usize, Failure> {
        let mut nots: Vec<_> = self.implicit_nots.iter().collect();
        for group in step.unordered.chunk_by(|a, b| a.header.kind == b.header.kind) {
            if group[0].header.kind == Kind::Not {
                nots.extend(group);
                continue;
            }
            let covered = self.find_dag_group(group, rest.clone()).ok_or(Failure::Unordered)?;
            self.exclude(&std::mem::take(&mut nots), rest.start..covered.start)?;
            rest.start = covered.end;
        }

        let directive = &step.directive;
        let failure = || Failure::Ordered(rest.clone());
        let found = self.find_ordered(directive, rest.clone()).ok_or_else(failure)?;
        let skipped = rest.start..found.start;
        if let Some(distance) = directive.header.kind.line_distance() {
            let mut line_starts = line_starts(self.finder.input, skipped.clone());
            let (first, second) = (line_starts.next(), line_starts.next());
            if [first, second].iter().flatten().count() != distance {
                self.reporter.wrong_line(directive, rest.start, found, first);
                return Err(failure());
            }
        }
        self.exclude(&nots, skipped)?;
        Ok(found.end)
    }

    /// Finds the directive as often as it asks, and returns the extent of all its matches.
    fn find_ordered(
        &mut self,
        directive: &'a Directive<'a>,
        rest: Range<usize>,
    ) -> Option<Range<usize>> {
        let mut covered: Option<Range<usize>> = None;
        let mut stalls = 0;
        for repetition in 1..=directive.header.kind.repetitions() {
            let start = covered.as_ref().map_or(rest.start, |covered| covered.end);
            let attempt = Attempt { directive, repetition };
            let found = self.find_expected(attempt, start..rest.end)?;
            self.reporter.matched(attempt, found.clone(), &self.finder);
            stalls = if found.end == start { stalls + 1 } else { 0 };
            covered.get_or_insert(found.clone()).end = found.end;
            // After two empty matches at the same position, every further match would be the same.
            if stalls == 2 {
                break;
            }
        }
        covered
    }

    /// Gives each directive its first match that overlaps no other. Returns the extent of all.
    fn find_dag_group(
        &mut self,
        group: &'a [Directive<'a>],
        rest: Range<usize>,
    ) -> Option<Range<usize>> {
        // In order, and disjoint unless overlap is allowed.
        let mut taken: Vec<Range<usize>> = Vec::new();
        // For each distinct pattern, the position up to which all its matches are already taken.
        // Resuming there keeps many equal `-DAG`s linear.
        let mut exhausted = FxHashMap::default();
        for directive in group {
            let attempt = Attempt { directive, repetition: 1 };
            let search = self.finder.search_key(&directive.pattern);
            let resume = exhausted.entry(search).or_insert(rest.start);
            let mut start = if self.reports_discards { rest.start } else { *resume };
            loop {
                let found = self.find_expected(attempt, start..rest.end)?;
                let index = taken.partition_point(|earlier| earlier.end <= found.start);
                match taken.get(index) {
                    Some(earlier) if earlier.start < found.end && !self.allow_dag_overlap => {
                        // Only advance past a match that starts inside a taken range; one that
                        // starts before it may overlap a different range next time.
                        if start == *resume && earlier.start <= found.start {
                            *resume = earlier.end;
                        }
                        self.reporter.discarded(attempt, found, earlier.clone(), &self.finder);
                        start = earlier.end;
                    }
                    _ => {
                        self.reporter.matched(attempt, found.clone(), &self.finder);
                        taken.insert(index, found);
                        break;
                    }
                }
            }
        }
        taken.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// Reports the failure if there is no match.
    fn find_expected(&mut self, attempt: Attempt<'a>, range: Range<usize>) -> Option<Range<usize>> {
        let Directive { header, pattern } = attempt.directive;
        if header.kind == Kind::End {
            return Some(range.end..range.end);
        }
        match self.finder.find(pattern, range.clone()) {
            // The pattern of `-EMPTY` starts with the previous line's newline, which is not part of
            // the match.
            Ok(Some(found)) if header.kind == Kind::Empty => Some(found.end..found.end),
            Ok(Some(found)) => Some(found),
            other => {
                self.reporter.unmatched(
                    attempt,
                    range,
                    &other.err().unwrap_or_default(),
                    &self.finder,
                );
                None
            }
        }
    }

    /// Reports every one of `nots` that matches within `range`.
    fn exclude(&mut self, nots: &[&'a Directive<'a>], range: Range<usize>) -> Result<(), Failure> {
        let mut verdict = Ok(());
        for &directive in nots {
            let attempt = Attempt { directive, repetition: 1 };
            let result = self.finder.find(&directive.pattern, range.clone());
            if !matches!(result, Ok(None)) {
                verdict = Err(Failure::Unordered);
            }
            match result {
                Ok(Some(found)) => self.reporter.matched(attempt, found, &self.finder),
                other => {
                    let problems = other.err().unwrap_or_default();
                    self.reporter.unmatched(attempt, range.clone(), &problems, &self.finder);
                }
            }
        }
        verdict
    }
}

/// The position after each line end in `range`. A lone CR ends a line too.
fn line_starts(input: &[u8], mut range: Range<usize>) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        range.start += memchr2(b'\n', b'\r', &input[range.clone()])?;
        let is_pair = matches!(input[range.clone()], [b'\n', b'\r', ..] | [b'\r', b'\n', ..]);
        range.start += if is_pair { 2 } else { 1 };
        Some(range.start)
    })
}
