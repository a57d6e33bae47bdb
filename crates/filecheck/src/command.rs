//! The `rfilecheck` command: FileCheck's options, messages and exit statuses.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum};
use rllc_cli::{Shell, long_options, print_completions, write_stdout};

use crate::report::{Printer, print_legend};
use crate::{Dump, DumpFilter, Options, Report, Verbosity, Verdict};

/// Checks a text against the CHECK directives in a file, as LLVM's FileCheck does.
#[derive(Parser)]
#[command(name = "rfilecheck", version, args_override_self = true)]
#[command(after_help = "Long options take one dash or two. Options are also read from the \
    environment variable FILECHECK_OPTS, and RFILECHECK_DIFF=1 turns on --diff.")]
struct Arguments {
    /// The file that holds the directives
    check_file: Option<PathBuf>,
    /// The text to check
    #[arg(long, value_name = "FILE", default_value = "-")]
    input_file: PathBuf,
    /// A prefix of the directives to check [default: CHECK]
    #[arg(long, value_name = "PREFIX")]
    check_prefix: Vec<String>,
    /// Several such prefixes, separated by commas
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    check_prefixes: Vec<String>,
    /// Prefixes that comment out the rest of a line [default: COM,RUN]
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    comment_prefixes: Vec<String>,
    /// Define a variable: -DNAME=TEXT, or -D#NAME=EXPRESSION for a number
    #[arg(short = 'D', long, value_name = "NAME=VALUE")]
    define: Vec<String>,
    /// Forbid a pattern wherever no directive matches it
    #[arg(long, value_name = "PATTERN")]
    implicit_check_not: Vec<String>,
    /// Make each pattern, except a -NOT's, cover a whole line
    #[arg(long)]
    match_full_lines: bool,
    /// Do not treat runs of spaces and tabs as one space
    #[arg(long)]
    strict_whitespace: bool,
    /// Match letters in either case
    #[arg(long)]
    ignore_case: bool,
    /// At each label, clear the variables whose names do not start with $
    #[arg(long)]
    enable_var_scope: bool,
    /// Accept an empty input
    #[arg(long)]
    allow_empty: bool,
    /// Accept a prefix that no directive has
    #[arg(long)]
    allow_unused_prefixes: bool,
    /// Let the matches of a -DAG group overlap
    #[arg(long)]
    allow_deprecated_dag_overlap: bool,
    /// When to print the annotated input; the last in this list wins [default: fail]
    #[arg(long, value_name = "WHEN")]
    dump_input: Vec<DumpRequest>,
    /// Which lines to print; the widest wins [default: error, or all with --dump-input=always]
    #[arg(long, value_name = "KIND")]
    dump_input_filter: Vec<DumpFilter>,
    /// How many lines to print around those; the largest wins [default: 5]
    #[arg(long, value_name = "N")]
    dump_input_context: Vec<usize>,
    /// Report good matches too
    #[arg(short = 'v')]
    verbose: bool,
    /// Report every search
    #[arg(long = "vv")]
    very_verbose: bool,
    /// Colour the diagnostics [default: on a terminal]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_parser = BoolishValueParser::new())]
    color: Option<bool>,
    /// Show each failed block as a diff of expected against actual lines
    #[arg(long)]
    diff: bool,
    /// Read no input; warn of lines that look like directives but check nothing
    #[arg(long)]
    lint: bool,
    /// Print a completion script
    #[arg(long, value_name = "SHELL")]
    completions: Option<Shell>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum DumpRequest {
    Never,
    Fail,
    Always,
    /// Explain the annotations and exit
    Help,
}

/// Runs the command with `words`, program name first.
pub fn main(words: &[OsString]) -> ExitCode {
    let arguments = match parse_arguments(words) {
        Ok(arguments) => arguments,
        Err(error) => return report_usage(words.first().map(Path::new), &error),
    };
    if let Some(shell) = arguments.completions {
        return status_of_output(print_completions(shell, Arguments::command()));
    }
    if arguments.dump_input.contains(&DumpRequest::Help) {
        let mut printer =
            Printer::new(arguments.color.unwrap_or_else(|| wants_color(&io::stdout())));
        print_legend(&mut printer);
        return status_of_output(write_stdout(&printer.output));
    }
    let report = run(arguments).unwrap_or_else(|report| report);
    write_stderr(&report.diagnostics);
    if report.verdict == Verdict::EmptyInput {
        let command_line = words.join(" ".as_ref());
        write_stderr(format!("FileCheck command line:  {}\n", command_line.display()));
    }
    ExitCode::from(match report.verdict {
        Verdict::Passed => 0,
        Verdict::Failed => 1,
        Verdict::Invalid | Verdict::EmptyInput => 2,
    })
}

fn run(arguments: Arguments) -> Result<Report, Report> {
    let check_file = arguments.check_file.clone();
    let check_file = check_file.ok_or_else(|| Report::invalid("<check-file> not specified"))?;
    for define in &arguments.define {
        let missing = match define.find('=') {
            None => "equal sign",
            Some(0) => "variable name",
            Some(_) => continue,
        };
        let message = format!("Missing {missing} in command-line definition '-D{define}'");
        return Err(Report::invalid(&message));
    }
    let checks = read("check", &check_file)?;
    let (input_file, lint) = (arguments.input_file.clone(), arguments.lint);
    let options = arguments.into_options(&check_file);
    if lint {
        return Ok(crate::lint(checks, &options));
    }
    Ok(crate::check_lazily(checks, || read("input", &input_file), &options))
}

impl Arguments {
    fn into_options(self, check_file: &Path) -> Options {
        let diff_variable = std::env::var_os("RFILECHECK_DIFF");
        let dump_context = self.dump_input_context.into_iter().max();
        Options {
            check_name: display_name(check_file),
            input_name: display_name(&self.input_file),
            check_prefixes: [self.check_prefix, self.check_prefixes].concat(),
            comment_prefixes: self.comment_prefixes,
            defines: self.define,
            implicit_check_not: self.implicit_check_not,
            allow_dag_overlap: self.allow_deprecated_dag_overlap,
            allow_empty: self.allow_empty,
            allow_unused_prefixes: self.allow_unused_prefixes,
            enable_var_scope: self.enable_var_scope,
            ignore_case: self.ignore_case,
            match_full_lines: self.match_full_lines,
            strict_whitespace: self.strict_whitespace,
            verbosity: match (self.very_verbose, self.verbose) {
                (true, _) => Verbosity::Searches,
                (false, true) => Verbosity::Matches,
                (false, false) => Verbosity::Errors,
            },
            dump: match self.dump_input.into_iter().max() {
                Some(DumpRequest::Never) => Dump::Never,
                Some(DumpRequest::Fail) | None => Dump::Fail,
                Some(DumpRequest::Always | DumpRequest::Help) => Dump::Always,
            },
            dump_filter: self.dump_input_filter.into_iter().max(),
            dump_context: dump_context.unwrap_or(Options::default().dump_context),
            color: self.color.unwrap_or_else(|| wants_color(&io::stderr())),
            diff: self.diff || diff_variable.is_some_and(|value| !value.is_empty() && value != "0"),
        }
    }
}

fn parse_arguments(words: &[OsString]) -> Result<Arguments, clap::Error> {
    let variable = std::env::var("FILECHECK_OPTS").unwrap_or_default();
    let from_environment =
        shlex::split(&variable).ok_or_else(|| usage_error("FILECHECK_OPTS has an open quote"))?;
    let mut words = words.to_vec();
    let after_program = words.len().min(1);
    words.splice(after_program..after_program, from_environment.into_iter().map(OsString::from));

    // clap would drop the `=` of `-D=x`, so definitions are rewritten before it sees them.
    let mut is_pattern = false;
    for word in &mut words {
        let text = word.to_str().unwrap_or_default();
        let definition = text.strip_prefix("-D").or_else(|| text.strip_prefix("--D"));
        match (
            definition,
            std::mem::replace(&mut is_pattern, text.ends_with("-implicit-check-not")),
        ) {
            (Some(""), false) => return Err(usage_error("for the -D option: requires a value!")),
            (Some(definition), false) => *word = format!("--define={definition}").into(),
            _ => {}
        }
    }
    let command = Arguments::command();
    let words = long_options(&command, words);
    Arguments::from_arg_matches(&command.try_get_matches_from(words).map_err(reword_bad_value)?)
}

/// Test suites match on LLVM's words for a bad value.
fn reword_bad_value(error: clap::Error) -> clap::Error {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (usage, value) = (context(ContextKind::InvalidArg), context(ContextKind::InvalidValue));
    let option = usage.split([' ', '[']).next().unwrap_or_default();
    let complaint = match error.kind() {
        ErrorKind::InvalidValue if value.is_empty() => "requires a value!".to_owned(),
        ErrorKind::InvalidValue => format!("Cannot find option named '{value}'!"),
        ErrorKind::ValueValidation if option == "--dump-input-context" => {
            format!("'{value}' value invalid for uint argument!")
        }
        _ => return error,
    };
    usage_error(&format!("for the {option} option: {complaint}"))
}

/// An error that [`report_usage`] prints in LLVM's style.
fn usage_error(message: &str) -> clap::Error {
    clap::Error::raw(ErrorKind::Format, format!("{message}\n"))
}

/// Names the program as it was called, which may be through a link named `FileCheck`.
fn report_usage(program: Option<&Path>, error: &clap::Error) -> ExitCode {
    let text = error.render().to_string();
    if !error.use_stderr() {
        return status_of_output(write_stdout(text.as_bytes()));
    }
    let name = program.and_then(Path::file_name).unwrap_or("rfilecheck".as_ref()).display();
    write_stderr(format!("{name}: {}", text.trim_start_matches("error: ")));
    ExitCode::FAILURE
}

fn read(role: &str, path: &Path) -> Result<Vec<u8>, Report> {
    let mut piped = Vec::new();
    let text = if path == "-" {
        io::stdin().read_to_end(&mut piped).map(|_| piped)
    } else {
        rllc_cli::read_unchanged(path)
    };
    text.map_err(|error| {
        Report::invalid(&format!("Could not open {role} file '{}': {error}", path.display()))
    })
}

fn display_name(path: &Path) -> String {
    if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() }
}

fn wants_color(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn status_of_output(result: io::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    write_stderr(format!("rfilecheck: cannot write the output: {error}\n"));
    ExitCode::from(2)
}

/// A failure to write here could be reported nowhere, and does not change the verdict.
fn write_stderr(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}
