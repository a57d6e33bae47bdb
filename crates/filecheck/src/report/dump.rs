//! Prints the input with each directive's matches and failures marked under its lines.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::printer::{Printer, color};
use crate::check_file::{CheckSources, Directive};
use crate::directive::Kind;
use crate::options::{Dump, DumpFilter, Options, Verbosity};
use crate::source::Source;

/// An ellipsis takes this many rows, so a shorter run of lines is printed instead.
const ELLIPSIS_ROWS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Matched,
    /// A `-NOT` matched.
    Forbidden,
    WrongLine,
    /// A `-DAG` matched where another had.
    Discarded,
    /// A `-NOT` did not match.
    RightlyAbsent,
    Missing,
    InvalidPattern,
    NearMiss,
}

impl Outcome {
    pub fn is_error(self) -> bool {
        !matches!(self, Self::Matched | Self::Discarded | Self::RightlyAbsent)
    }

    /// The first character of the marker, its colour, and the note beside it.
    fn appearance(self) -> (char, &'static str, &'static str) {
        match self {
            Self::Matched => ('^', color::GREEN, ""),
            Self::Forbidden => ('!', color::RED, "error: no match expected"),
            Self::WrongLine => ('!', color::RED, "error: match on wrong line"),
            Self::Discarded => ('!', color::CYAN, "discard: overlaps earlier match"),
            Self::RightlyAbsent => ('X', color::GREEN, ""),
            Self::Missing => ('X', color::RED, "error: no match found"),
            Self::InvalidPattern => ('X', color::RED, "error: match failed for invalid pattern"),
            Self::NearMiss => ('?', color::MAGENTA, "possible intended match"),
        }
    }
}

pub struct Annotation<'a> {
    pub directive: &'a Directive<'a>,
    pub outcome: Outcome,
    pub range: Range<usize>,
    /// Takes the place of the outcome's own note.
    pub note: Option<String>,
}

/// The part of an annotation that lies on one line.
struct Marker<'a> {
    annotation: &'a Annotation<'a>,
    label: &'a str,
    line: usize,
    columns: Range<usize>,
    is_first: bool,
}

impl Marker<'_> {
    fn passes(&self, filter: DumpFilter) -> bool {
        match filter {
            DumpFilter::Error => self.is_first && self.annotation.outcome.is_error(),
            DumpFilter::Annotation => self.is_first,
            DumpFilter::AnnotationFull | DumpFilter::All => true,
        }
    }
}

pub fn print(
    printer: &mut Printer,
    annotations: &[Annotation<'_>],
    sources: &CheckSources,
    input: &Source,
    options: &Options,
) {
    let labels = labels(annotations, sources);
    let mut markers: Vec<_> = (annotations.iter().zip(&labels))
        .flat_map(|(annotation, label)| split_by_line(annotation, label, input))
        .collect();
    markers.sort_by_key(|marker| marker.line);

    let text_lines = if input.text().is_empty() { 0 } else { input.line_count() };
    let line_count = markers.last().map_or(0, |marker| marker.line).max(text_lines);
    let widest_number = input.line_count().to_string().len();
    let gutter = labels.iter().map(String::len).fold(widest_number, usize::max) + 3;
    let page = Page { input, gutter, shades_unmatched: options.verbosity > Verbosity::Errors };

    printer.write(format!(
        "\nInput file: {}\nCheck file: {}\n\n-dump-input=help explains the following input dump.\n\
         \nInput was:\n<<<<<<\n",
        input.name, sources.file.name,
    ));
    // An empty escape sequence, which makes coloured dumps equal to FileCheck's byte for byte.
    printer.paint(color::BOLD, "");
    let markers_on = |lines: Range<usize>| {
        let before = |line| markers.partition_point(|marker| marker.line < line);
        &markers[before(lines.start)..before(lines.end)]
    };
    let mut first = 1;
    for run in selected_lines(&markers, line_count, options).chunk_by(PartialEq::eq) {
        let lines = first..first + run.len();
        first = lines.end;
        if run[0] || run.len() + markers_on(lines.clone()).len() <= ELLIPSIS_ROWS {
            lines.for_each(|line| page.print_line(printer, line, markers_on(line..line + 1)));
        } else {
            for _ in 0..ELLIPSIS_ROWS {
                printer.paint(color::GREY, format!("{:>gutter$}", "."));
                printer.write("\n");
            }
        }
    }
    printer.write(">>>>>>\n");
}

/// `check:3` for the only annotation of the directive on line 3, `check:3'0` for one of several.
fn labels<'a>(annotations: &[Annotation<'a>], sources: &CheckSources) -> Vec<String> {
    // By directive: how many annotations it has, and how many have been labelled.
    let mut counts = FxHashMap::<_, (usize, usize)>::default();
    for annotation in annotations {
        counts.entry(std::ptr::from_ref(annotation.directive)).or_default().0 += 1;
    }
    let label = |annotation: &Annotation<'a>| {
        let Directive { header, pattern } = annotation.directive;
        let kind = if header.kind == Kind::End { "eof" } else { "check" };
        let mut label = header.kind.suffix().unwrap_or(kind).to_lowercase();
        let mut implicit_nots = sources.implicit_nots.iter();
        if let Some(offset) = sources.file.offset_of(pattern.text) {
            label += &format!(":{}", sources.file.line_number(offset));
        } else if let Some(index) = implicit_nots.position(|s| s.offset_of(pattern.text).is_some())
        {
            label += &format!(":imp{}", index + 1);
        }
        if let Some((2.., labelled)) = counts.get_mut(&std::ptr::from_ref(annotation.directive)) {
            label += &format!("'{labelled}");
            *labelled += 1;
        }
        label
    };
    annotations.iter().map(label).collect()
}

fn split_by_line<'a>(
    annotation: &'a Annotation<'a>,
    label: &'a str,
    input: &'a Source,
) -> impl Iterator<Item = Marker<'a>> {
    let Range { start, end } = annotation.range;
    let first_line = input.line_number(start);
    let last_line = input.line_number(end.saturating_sub(1)).max(first_line);
    (first_line..=last_line).map(move |line| {
        let extent = input.line_range(line);
        let columns = start.saturating_sub(extent.start)..end.min(extent.end) - extent.start;
        Marker { annotation, label, line, columns, is_first: line == first_line }
    })
}

/// For each line, whether the filter and its context ask for it.
fn selected_lines(markers: &[Marker<'_>], line_count: usize, options: &Options) -> Vec<bool> {
    let default = if options.dump == Dump::Always { DumpFilter::All } else { DumpFilter::Error };
    let filter = options.dump_filter.unwrap_or(default);
    let mut selected = vec![filter == DumpFilter::All; line_count];
    let mut done = 0;
    for marker in markers.iter().filter(|marker| marker.passes(filter)) {
        let start = (marker.line - 1).saturating_sub(options.dump_context).max(done);
        done = marker.line.saturating_add(options.dump_context).min(line_count);
        selected[start..done].fill(true);
    }
    selected
}

struct Page<'a> {
    input: &'a Source,
    /// The width of the labels and line numbers.
    gutter: usize,
    shades_unmatched: bool,
}

impl Page<'_> {
    fn print_line(&self, printer: &mut Printer, line: usize, markers: &[Marker<'_>]) {
        let gutter = self.gutter;
        let text = &self.input.text()[self.input.line_range(line)];
        printer.paint(color::GREY, format!("{line:>gutter$}: "));
        self.print_text(printer, text, markers);
        for Marker { annotation, label, columns, is_first, .. } in markers {
            let (lead, color, note) = annotation.outcome.appearance();
            let (lead, note) = match &annotation.note {
                _ if !is_first => ('~', ""),
                Some(note) if annotation.range.is_empty() => (' ', note.as_str()),
                Some(note) => (lead, note.as_str()),
                None => (lead, note),
            };
            let mut row = " ".repeat(columns.start);
            row.push(lead);
            row += &"~".repeat(columns.len().saturating_sub(1));
            if !note.is_empty() {
                row += &" ".repeat(text.len().saturating_sub(row.len()) + 1);
                row += note;
            }
            printer.paint(color, format!("{label:gutter$}  {row}\n"));
        }
    }

    /// The line end is shown as a space, so that a marker can stand under it.
    fn print_text(&self, printer: &mut Printer, text: &[u8], markers: &[Marker<'_>]) {
        let mut is_shaded = vec![self.shades_unmatched; text.len()];
        for marker in markers.iter().filter(|m| m.annotation.outcome == Outcome::Matched) {
            is_shaded[marker.columns.clone()].fill(false);
        }
        printer.set_color(color::BOLD);
        let mut was_shaded = self.shades_unmatched;
        if was_shaded {
            printer.set_color(color::ON_CYAN);
        }
        for (&byte, is_shaded) in text.iter().zip(is_shaded) {
            if std::mem::replace(&mut was_shaded, is_shaded) != is_shaded {
                printer.set_color(if is_shaded { color::ON_CYAN } else { color::RESET });
            }
            printer.write([if byte == b'\n' { b' ' } else { byte }]);
        }
        printer.set_color(color::RESET);
        printer.write("\n");
    }
}

/// The answer to `--dump-input=help`.
pub fn print_legend(printer: &mut Printer) {
    printer.write(
        "\
The following description was requested by -dump-input=help.

A dump lists the input between <<<<<< and >>>>>>, with what each directive found under the line
where it found it. -dump-input, -dump-input-filter and -dump-input-context choose when and how much
is listed; -v and -vv add the successes. FILECHECK_OPTS can hold any of them.

  - 12:         line 12 of the input; a space at its end stands for the line end
  - next:7      a result of the -NEXT directive on line 7 of the check file
  - next:7'1    the second of several results of that directive
  - not:imp1    a result of the first -implicit-check-not
  - ^~~         a good match (-v)
  - !~~         a match that is excluded or on the wrong line, or that overlaps another -DAG (-vv)
  - X~~         text that was searched in vain: an error, except for a -NOT (-vv)
  - ?           the text that is most like a pattern that was not found
  - ...         lines that the filter leaves out
  - colors ",
    );
    let meanings = [
        (color::GREEN, "success", ", "),
        (color::RED, "error", ", "),
        (color::MAGENTA, "near miss", ", "),
        (color::CYAN, "discarded match", ", "),
        (color::ON_CYAN, "unmatched input", "\n"),
    ];
    for (color, meaning, separator) in meanings {
        printer.paint(color, meaning);
        printer.write(separator);
    }
}
