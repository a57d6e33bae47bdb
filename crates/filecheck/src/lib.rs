//! Checks a text against `CHECK` directives, with the verdicts and diagnostics of LLVM's FileCheck.
//!
//! This crate is internal to rllc. Texts are bytes: neither file need be UTF-8.
//!
//! ```
//! use rllc_filecheck::{Options, Verdict, check};
//!
//! let checks = "CHECK: [[SUM:%[0-9]+]] = G_ADD\nCHECK-NEXT: COPY [[SUM]]";
//! let report = check(checks, "%2 = G_ADD %0, %1\n$w0 = COPY %2\n", &Options::default());
//! assert_eq!(report.verdict, Verdict::Passed, "{report}");
//! ```

mod check_file;
pub mod command;
mod cursor;
mod defines;
mod directive;
mod lint;
mod matcher;
mod numeric;
mod options;
mod pattern;
mod regex;
mod report;
mod source;
mod variables;

pub use lint::lint;
pub use options::{Dump, DumpFilter, Options, Verbosity};
pub use report::{Report, Verdict};

use check_file::{CheckFile, CheckSources};
use report::Reporter;
use source::Source;

/// Checks `input` against the directives in `checks`.
pub fn check(checks: impl AsRef<[u8]>, input: impl Into<Vec<u8>>, options: &Options) -> Report {
    check_lazily(checks.as_ref().to_vec(), || Ok(input.into()), options)
}

/// Reads the input only once the checks have proved valid, as the input may be a terminal.
fn check_lazily(
    checks: Vec<u8>,
    read_input: impl FnOnce() -> Result<Vec<u8>, Report>,
    options: &Options,
) -> Report {
    let sources = CheckSources::new(checks, options);
    let check_file = match CheckFile::parse(&sources, options) {
        Ok(check_file) => check_file,
        Err(problem) => return Report::invalid_checks(&problem, &sources, options),
    };
    let input = match read_input() {
        Ok(text) => Source::canonical(&options.input_name, text, options.strict_whitespace),
        Err(report) => return report,
    };
    if input.text().is_empty() && !options.allow_empty {
        return Report::empty_input(options);
    }
    let mut reporter = Reporter::new(&sources, &input, options);
    let passed = matcher::run(&check_file, input.text(), options, &mut reporter);
    reporter.finish(passed)
}
