//! Diagnostics in LLVM's shape: `file:line:column: error: message`, the line, and a caret.

use std::ops::Range;

use memchr::{memchr2, memrchr2};

use crate::source::Source;

const TAB_WIDTH: usize = 8;

/// ANSI escape sequences.
pub mod color {
    pub const RESET: &str = "\x1b[0m";
    pub const BOLD: &str = "\x1b[1m";
    pub const GREY: &str = "\x1b[0;1;30m";
    pub const RED: &str = "\x1b[0;1;31m";
    pub const GREEN: &str = "\x1b[0;1;32m";
    pub const BLUE: &str = "\x1b[0;1;34m";
    pub const MAGENTA: &str = "\x1b[0;1;35m";
    pub const CYAN: &str = "\x1b[0;1;36m";
    pub const ON_CYAN: &str = "\x1b[0;1;46m";
}

#[derive(Clone, Copy)]
pub enum Severity {
    Error,
    Warning,
    Remark,
    Note,
}

pub struct Printer {
    pub output: Vec<u8>,
    has_color: bool,
}

impl Printer {
    pub fn new(has_color: bool) -> Self {
        Self { output: Vec::new(), has_color }
    }

    pub fn write(&mut self, text: impl AsRef<[u8]>) {
        self.output.extend_from_slice(text.as_ref());
    }

    pub fn set_color(&mut self, color: &str) {
        if self.has_color {
            self.write(color);
        }
    }

    pub fn paint(&mut self, color: &str, text: impl AsRef<[u8]>) {
        self.set_color(color);
        self.write(text);
        self.set_color(color::RESET);
    }

    /// A diagnostic without a position.
    pub fn headline(&mut self, severity: Severity, message: &str) {
        let (color, label) = match severity {
            Severity::Error => (color::RED, "error: "),
            Severity::Warning => (color::MAGENTA, "warning: "),
            Severity::Remark => (color::BLUE, "remark: "),
            Severity::Note => (color::GREY, "note: "),
        };
        self.paint(color, label);
        self.paint(color::BOLD, format!("{message}\n"));
    }

    /// Points at the start of `range`, and underlines as much of it as is on that line.
    pub fn diagnostic(
        &mut self,
        source: &Source,
        range: Range<usize>,
        severity: Severity,
        message: &str,
    ) {
        let (before, after) = source.text().split_at(range.start);
        let line_start = memrchr2(b'\n', b'\r', before).map_or(0, |line_end| line_end + 1);
        let line_end = range.start + memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let (number, column) = (source.line_number(range.start), range.start - line_start);
        self.paint(color::BOLD, format!("{}:{number}:{}: ", source.name, column + 1));
        self.headline(severity, message);

        let line = &source.text()[line_start..line_end];
        let mut markers = vec![b' '; column];
        markers.push(b'^');
        markers.resize(markers.len().max(range.end.min(line_end) - line_start), b'~');
        let spaces_for_tabs = line.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte });
        self.write(widen_at_tabs(line, spaces_for_tabs));
        // Beyond ASCII, a column in bytes does not tell where the caret would have to stand.
        if line.is_ascii() {
            self.paint(color::GREEN, widen_at_tabs(line, markers));
        }
    }
}

/// A row of `cells`, in which those at a tab of `line` repeat up to the next tab stop.
fn widen_at_tabs(line: &[u8], cells: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let mut row = Vec::new();
    for (index, cell) in cells.into_iter().enumerate() {
        row.push(cell);
        if line.get(index) == Some(&b'\t') {
            row.resize(row.len().next_multiple_of(TAB_WIDTH), cell);
        }
    }
    row.push(b'\n');
    row
}
