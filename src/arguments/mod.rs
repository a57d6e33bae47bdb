//! rllc's command line. Options are spelled as llc spells them.

mod debugging;
mod floats;
mod forwarding;
mod rules;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser};
use indexmap::{IndexMap, IndexSet};
use rllc::internal::{
    BACKENDS, Bound, Error, Input, Pipeline, RunOptions, TableGenOptions, TargetOptions,
};
use rllc_cli::Shell;
use rllc_passes::{AbortMode, CodeModel, OptLevel, Options, RelocationModel};

use crate::compile;
use debugging::DebuggingArguments;
use floats::FloatArguments;
pub use forwarding::NO_OTHER_SELECTOR;
use rules::RuleArguments;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (follows LLVM version 22.1.8)");
const PASSES: &str = "Passes";
const TARGET: &str = "Target";
const CHOOSING_RULES: &str = "-PASS-disable-rule=LIST and -PASS-only-enable-rule=LIST choose a pass's rules \
    by name, group or number. PASS is its name in lower case, without dashes.";
const PASS_OPTIONS: &str = "Options of passes";

/// A parser that takes one of the words and gives its value.
fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|word| {
        choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or("not a choice")
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileType {
    Text,
    Object,
    Nothing,
}

/// Runs GlobalISel passes on LLVM's machine IR (MIR), as llc does.
///
/// For LLVM IR or bitcode, an installed llc 22 translates it and emits the code, and gets the
/// options that are not listed here.
///
/// Every option takes one dash or two, and its value after `=` or a space.
#[derive(Parser)]
#[command(name = "rllc", version = VERSION, args_override_self = true)]
#[command(
    after_help = "Example:\n  rllc -run-pass=aarch64-prelegalizer-combiner input.mir -o output.mir"
)]
pub struct Arguments {
    /// MIR, LLVM IR or bitcode; `-` is standard input
    #[arg(default_value = "-", value_name = "FILE")]
    pub input: PathBuf,
    /// Where the output goes [default: standard output, or FILE.o for an object file]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The language of the input [default: by its name, or else its contents]
    #[arg(short = 'x', value_parser = ["mir", "ir"])]
    language: Option<String>,
    /// `asm` is assembly, or MIR if the run stops earlier; `null` writes nothing
    #[arg(long = "filetype", value_name = "TYPE", default_value = "asm", value_parser = choice(&[
        ("asm", FileType::Text), ("obj", FileType::Object), ("null", FileType::Nothing)]))]
    pub file_type: FileType,
    /// Keep only these functions, and make declarations of the others
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub keep_functions: Vec<String>,
    /// The llc that translates IR and emits code [default: llc-22 or llc on PATH]
    #[arg(long, value_name = "PROGRAM")]
    pub llc: Option<PathBuf>,
    /// Print each command that is run
    #[arg(long)]
    pub print_commands: bool,
    /// Omit default fields, and successors that can be inferred
    #[arg(long)]
    simplify_mir: bool,
    /// Keep `callSites`, as rllc always does
    #[arg(long)]
    emit_call_site_info: bool,
    /// How many functions to work on at once [default: one for each core, on a large file]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Print a completion script for this shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<Shell>,

    /// Run these passes; `none` only reads, verifies and prints
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = PASSES,
        conflicts_with_all = ["start_before", "start_after", "stop_before", "stop_after"])]
    pub run_pass: Vec<String>,
    /// As -run-pass, in the syntax of LLVM's new pass manager
    #[arg(long, value_name = "PIPELINE", help_heading = PASSES,
        conflicts_with_all = ["run_pass", "start_before", "start_after", "stop_before", "stop_after"])]
    passes: Option<String>,
    /// Run the target's pipeline from this pass on
    #[arg(long, value_name = "PASS", help_heading = PASSES, conflicts_with = "start_after")]
    start_before: Option<String>,
    /// Run the target's pipeline from the pass after this one
    #[arg(long, value_name = "PASS", help_heading = PASSES)]
    start_after: Option<String>,
    /// Run the target's pipeline up to the pass before this one
    #[arg(long, value_name = "PASS", help_heading = PASSES, conflicts_with = "stop_after")]
    stop_before: Option<String>,
    /// Run the target's pipeline up to this pass
    #[arg(long, value_name = "PASS", help_heading = PASSES)]
    stop_after: Option<String>,
    /// Verify after each pass too; input is always verified
    #[arg(long, help_heading = PASSES)]
    verify_machineinstrs: bool,
    /// List each target's passes and pipelines
    #[arg(long, help_heading = PASSES)]
    pub list_passes: bool,
    /// The optimisation level
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", help_heading = PASSES,
        value_parser = choice(&[("0", OptLevel::O0), ("1", OptLevel::O1), ("2", OptLevel::O2), ("3", OptLevel::O3)]))]
    opt_level: OptLevel,
    /// Select with GlobalISel, as rllc always does
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true",
        hide_possible_values = true, value_parser = BoolishValueParser::new(), help_heading = PASSES)]
    global_isel: Option<bool>,
    /// When a pass gives up on a function: 1 stops, 0 marks it and goes on, 2 also warns
    #[arg(long, value_name = "MODE", help_heading = PASSES,
        value_parser = choice(&[("0", AbortMode::Continue), ("1", AbortMode::Abort), ("2", AbortMode::Warn)]))]
    global_isel_abort: Option<AbortMode>,

    /// The target triple, in place of the file's
    #[arg(long, value_name = "TRIPLE", help_heading = TARGET)]
    mtriple: Option<String>,
    /// The architecture, in place of the triple's
    #[arg(long, value_name = "NAME", help_heading = TARGET)]
    march: Option<String>,
    /// The processor, for functions without a `target-cpu`; `help` lists them
    #[arg(long, value_name = "NAME", help_heading = TARGET)]
    mcpu: Option<String>,
    /// Features to add or remove, such as `+m,-c`; `help` lists them
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', help_heading = TARGET)]
    mattr: Vec<String>,
    /// The ABI for libcalls, such as `lp64d`, in place of the module's
    #[arg(long, value_name = "NAME", help_heading = TARGET)]
    target_abi: Option<String>,
    /// The relocation model
    #[arg(long, value_name = "MODEL", help_heading = TARGET, value_parser = choice(&[
        ("static", RelocationModel::Static), ("pic", RelocationModel::Pic),
        ("dynamic-no-pic", RelocationModel::DynamicNoPic)]))]
    relocation_model: Option<RelocationModel>,
    /// The code model
    #[arg(long, value_name = "MODEL", help_heading = TARGET, value_parser = choice(&[
        ("tiny", CodeModel::Tiny), ("small", CodeModel::Small), ("kernel", CodeModel::Kernel),
        ("medium", CodeModel::Medium), ("large", CodeModel::Large)]))]
    code_model: Option<CodeModel>,
    /// The NEON assembly syntax; it has no effect on MIR
    #[arg(long, value_name = "STYLE", value_parser = ["generic", "apple"], help_heading = TARGET)]
    aarch64_neon_syntax: Option<String>,

    #[arg(skip)]
    pub rare: RareArguments,
    #[arg(skip)]
    pub pass_options: Vec<(String, String)>,
    /// The options that llc has too, as they were given.
    #[arg(skip)]
    shared: Vec<(&'static str, String)>,
    /// Those that only llc has.
    #[arg(skip)]
    pub foreign: Vec<(String, Option<String>)>,
}

/// The options that most runs do not use.
#[derive(Args, Default)]
pub struct RareArguments {
    #[command(flatten)]
    floats: FloatArguments,
    #[command(flatten)]
    pub debugging: DebuggingArguments,
    #[command(flatten)]
    pub rules: RuleArguments,
    #[command(flatten)]
    tablegen: TableGenOptions,
}

/// The usual options, the rare ones, and those that passes declare.
pub fn command() -> clap::Command {
    let rare = RareArguments::augment_args(clap::Command::new("rare"));
    let own = Arguments::command().after_help(CHOOSING_RULES).args(rare.get_arguments());
    let options =
        BACKENDS.iter().flat_map(|backend| backend.passes()).flat_map(|pass| pass.options);
    let options: IndexMap<_, _> = options.map(|option| (option.name, option)).collect();
    let passes = BACKENDS.iter().flat_map(|backend| backend.passes());
    let choosers: IndexSet<_> = passes.filter_map(|pass| pass.rule_options()).flatten().collect();
    // There are two for each pass, so the help gives their form once.
    let choosers = choosers.into_iter().map(|name| {
        Arg::new(name.clone())
            .long(name)
            .action(ArgAction::Append)
            .help_heading(PASS_OPTIONS)
            .hide(true)
    });
    own.args(choosers).args(options.values().map(|option| {
        let argument = Arg::new(option.name).long(option.name).help(option.help);
        let argument = argument.action(ArgAction::Append).help_heading(PASS_OPTIONS);
        match option.value {
            Some(value) => argument.value_name(value),
            None => argument
                .value_name("BOOL")
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true")
                .hide_possible_values(true)
                .value_parser(BoolishValueParser::new().map(|value| value.to_string())),
        }
    }))
}

/// The options of passes, in the order in which they were given.
fn pass_options(command: &clap::Command, matches: &ArgMatches) -> Vec<(String, String)> {
    let mut given = Vec::new();
    for argument in
        command.get_arguments().filter(|each| each.get_help_heading() == Some(PASS_OPTIONS))
    {
        let name = argument.get_id().as_str();
        let places = matches.indices_of(name).into_iter().flatten();
        let values = matches.get_many::<String>(name).into_iter().flatten();
        given.extend(places.zip(values.map(|value| (name.to_owned(), value.clone()))));
    }
    given.sort();
    given.into_iter().map(|(_, option)| option).collect()
}

impl Arguments {
    pub fn from_words(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        // Declaring all options would slow a small run, so the usual ones are tried first.
        let parsed = Self::parse_with(Self::command(), &words).map(|(usual, _)| usual);
        let error = match parsed.or_else(|_| Self::parse_all(command(), &words)) {
            Err(error) if error.kind() == ErrorKind::UnknownArgument => error,
            outcome => return outcome,
        };
        let mut command = command();
        let is_own = |name: &str| {
            let mut options = command.get_arguments();
            matches!(name, "o" | "x" | "O" | "help" | "version")
                || options.any(|each| each.get_long() == Some(name))
        };
        match compile::take_foreign(&mut words, is_own) {
            Ok(foreign) if foreign.is_empty() => Err(error),
            Ok(foreign) => Ok(Self { foreign, ..Self::parse_all(command, &words)? }),
            Err(refusal) => Err(command.error(ErrorKind::UnknownArgument, refusal)),
        }
    }

    fn parse_all(command: clap::Command, words: &[OsString]) -> Result<Self, clap::Error> {
        let (usual, matches) = Self::parse_with(command, words)?;
        Ok(Self { rare: RareArguments::from_arg_matches(&matches)?, ..usual })
    }

    /// Leaves the rare options in the matches.
    fn parse_with(
        mut command: clap::Command,
        words: &[OsString],
    ) -> Result<(Self, ArgMatches), clap::Error> {
        let words = rllc_cli::long_options(&command, words);
        let matches = command.try_get_matches_from_mut(words)?;
        let mut arguments = Self::from_arg_matches(&matches)?;
        arguments.pass_options = pass_options(&command, &matches);
        arguments.shared = forwarding::shared_options(&matches);
        if arguments.global_isel == Some(false) && arguments.run_pass.is_empty() {
            return Err(command.error(ErrorKind::InvalidValue, NO_OTHER_SELECTOR));
        }
        if let Some(pipeline) = &arguments.passes {
            arguments.run_pass = crate::pass_pipeline::names(pipeline)
                .map_err(|message| command.error(ErrorKind::InvalidValue, message))?;
        }
        Ok((arguments, matches))
    }

    pub fn asks_for_processors(&self) -> bool {
        let mut words = self.mcpu.iter().chain(&self.mattr);
        words.any(|word| matches!(word.trim_start_matches('+'), "help" | "cpuhelp"))
    }

    /// Whether the input is LLVM IR; `None` if only its contents can tell.
    pub fn is_ir(&self) -> Option<bool> {
        let extension = || self.input.extension()?.to_str();
        match self.language.as_deref().or_else(extension) {
            _ if !self.run_pass.is_empty() => Some(false),
            Some("mir") => Some(false),
            Some("ir" | "ll" | "bc") => Some(true),
            _ => None,
        }
    }

    /// `None` if nothing is to be written.
    pub fn output(&self) -> Option<PathBuf> {
        match (self.file_type, &self.output) {
            (FileType::Nothing, _) => None,
            (_, Some(path)) => Some(path.clone()),
            (FileType::Object, None) if self.input != *"-" => Some(self.input.with_extension("o")),
            _ => Some("-".into()),
        }
    }

    /// Whether the passes are to have other rules than by default.
    pub fn changes_rules(&self) -> bool {
        let chooses = self.pass_options.iter().any(|(name, _)| name.ends_with("-rule"));
        chooses || !self.rare.rules.files.is_empty() || !self.rare.rules.disable_rule.is_empty()
    }

    /// The passes of `-run-pass`, or else those in `range`.
    pub fn pipeline<'a>(
        &self,
        input: &'a Input,
        [start, stop]: [Option<Bound<'_>>; 2],
        options: Options,
    ) -> Result<Pipeline<'a>, Error> {
        match &self.run_pass[..] {
            [] => Pipeline::of_range(input, start, stop, options),
            passes => Pipeline::of_passes(input, passes, options),
        }
    }

    /// Where in the pipeline to start and to stop.
    pub fn range(&self) -> [Option<Bound<'_>>; 2] {
        [(&self.start_before, &self.start_after), (&self.stop_before, &self.stop_after)].map(
            |(before, after)| {
                before.as_deref().map(Bound::Before).or(after.as_deref().map(Bound::After))
            },
        )
    }

    pub fn target_options(&self) -> TargetOptions {
        let bounds = [&self.start_before, &self.start_after, &self.stop_before, &self.stop_after];
        TargetOptions {
            triple: self.mtriple.clone(),
            architecture: self.march.clone(),
            cpu: self.mcpu.clone(),
            features: self.mattr.clone(),
            attributes: self.rare.floats.attributes(),
            passes: self.run_pass.iter().chain(bounds.into_iter().flatten()).cloned().collect(),
        }
    }

    pub fn options(&self, input: &Input) -> anyhow::Result<Options> {
        let defaults = input.default_options(self.opt_level);
        let RareArguments { floats, debugging, rules, tablegen } = &self.rare;
        let foreign = (self.foreign.iter().cloned())
            .map(|(name, value)| (name, value.unwrap_or_else(|| "true".to_owned())));
        Ok(Options {
            rule_files: tablegen
                .read_rule_files(&rules.files, input, |line| eprintln!("{line}"))?,
            observer: rules.observer().map(Into::into),
            abort_mode: self.global_isel_abort.unwrap_or(defaults.abort_mode),
            relocation_model: self.relocation_model.unwrap_or(defaults.relocation_model),
            code_model: self.code_model.unwrap_or(defaults.code_model),
            target_abi: self.target_abi.clone(),
            float: floats.options(),
            report_missed: debugging.reports_missed(),
            pass_options: [
                self.pass_options.clone(),
                rules.disabled_rules(input)?,
                foreign.collect(),
            ]
            .concat(),
            ..defaults
        })
    }

    pub fn target_abi(&self) -> Option<&str> {
        self.target_abi.as_deref().filter(|name| !name.is_empty())
    }

    pub fn run_options(&self) -> RunOptions {
        RunOptions {
            verify_each: self.verify_machineinstrs,
            simplify: self.simplify_mir,
            threads: self.threads,
            ..self.rare.debugging.run_options()
        }
    }
}
