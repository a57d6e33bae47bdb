//! The settings of one run. The defaults are those of a command line without options.

use clap::ValueEnum;

#[derive(Clone, Debug)]
pub struct Options {
    /// What diagnostics call the check file.
    pub check_name: String,
    /// What diagnostics call the input.
    pub input_name: String,
    /// None means `CHECK`.
    pub check_prefixes: Vec<String>,
    /// None means `COM` and `RUN`.
    pub comment_prefixes: Vec<String>,
    /// `NAME=text`, or `#NAME=expression` with an optional format before the name.
    pub defines: Vec<String>,
    pub implicit_check_not: Vec<String>,
    pub allow_dag_overlap: bool,
    pub allow_empty: bool,
    pub allow_unused_prefixes: bool,
    pub enable_var_scope: bool,
    pub ignore_case: bool,
    pub match_full_lines: bool,
    pub strict_whitespace: bool,
    pub verbosity: Verbosity,
    pub dump: Dump,
    /// None means every line under [`Dump::Always`], and otherwise the errors.
    pub dump_filter: Option<DumpFilter>,
    pub dump_context: usize,
    pub color: bool,
    /// Ends the report with a diff of each failed block.
    pub diff: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            check_name: "<checks>".to_owned(),
            input_name: "<stdin>".to_owned(),
            check_prefixes: Vec::new(),
            comment_prefixes: Vec::new(),
            defines: Vec::new(),
            implicit_check_not: Vec::new(),
            allow_dag_overlap: false,
            allow_empty: false,
            allow_unused_prefixes: false,
            enable_var_scope: false,
            ignore_case: false,
            match_full_lines: false,
            strict_whitespace: false,
            verbosity: Verbosity::Errors,
            dump: Dump::Fail,
            dump_filter: None,
            dump_context: 5,
            color: false,
            diff: false,
        }
    }
}

impl Options {
    pub(crate) fn active_check_prefixes(&self) -> Vec<&str> {
        given_or(&self.check_prefixes, &["CHECK"])
    }

    pub(crate) fn active_comment_prefixes(&self) -> Vec<&str> {
        given_or(&self.comment_prefixes, &["COM", "RUN"])
    }
}

fn given_or<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}

/// What is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Errors,
    /// Also the good matches.
    Matches,
    /// Also discarded matches, and searches that rightly found nothing.
    Searches,
}

/// When the annotated input is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dump {
    Never,
    Fail,
    Always,
}

/// Which lines of the input a dump shows, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum DumpFilter {
    /// Lines where an error starts
    Error,
    /// Lines where an annotation starts
    Annotation,
    /// Lines that an annotation touches
    AnnotationFull,
    /// Every line
    All,
}
