//! rllc's command line. Options are spelled as llc spells them.

mod forwarding;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser};
use indexmap::{IndexMap, IndexSet};
use regex_lite::Regex;
use rllc::internal::{
    BACKENDS, Bound, Changes, Drawing, Dumps, Error, Input, Pipeline, RunOptions, TableGenOptions,
    TargetOptions, unknown,
};
use rllc::prove::{self, Validator};
use rllc_cli::Shell;
use rllc_passes::rules::Observer;
use rllc_passes::{AbortMode, CodeModel, FloatOptions, OptLevel, Options, RelocationModel};
use rllc_rules::match_table::Table;

use crate::compile;
use crate::effect::Format;
pub use forwarding::NO_OTHER_SELECTOR;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (follows LLVM version 22.1.8)");
const PASSES: &str = "Passes";
const TARGET: &str = "Target";
const FLOATS: &str = "Floating point";
const CHOOSING_RULES: &str = "-PASS-disable-rule=LIST and -PASS-only-enable-rule=LIST choose a pass's rules \
    by name, group or number. PASS is its name in lower case, without dashes.";
const RULES: &str = "Rules";
const DEBUGGING: &str = "Debugging";
const PASS_OPTIONS: &str = "Options of passes";

/// A parser that takes one of the words and gives its value.
fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|word| {
        choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or("not a choice")
    })
}

const DENORMAL_MODES: [&str; 4] = ["ieee", "preserve-sign", "positive-zero", "dynamic"];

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
    #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with = "rule_effect")]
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

    /// Assume that no value is a NaN
    #[arg(long, help_heading = FLOATS)]
    enable_no_nans_fp_math: bool,
    /// Assume that no value is infinite
    #[arg(long, help_heading = FLOATS)]
    enable_no_infs_fp_math: bool,
    /// Assume that the sign of a zero does not matter
    #[arg(long, help_heading = FLOATS)]
    enable_no_signed_zeros_fp_math: bool,
    /// `fast` fuses multiplies and adds that lack the `contract` flag
    #[arg(long, value_name = "MODE", value_parser = ["fast", "on", "off"], help_heading = FLOATS)]
    fp_contract: Option<String>,
    /// The denormal mode of functions without a `denormal-fp-math` attribute
    #[arg(long, value_name = "MODE", value_parser = DENORMAL_MODES, help_heading = FLOATS)]
    denormal_fp_math: Option<String>,
    /// The same, for 32-bit floats alone
    #[arg(long, value_name = "MODE", value_parser = DENORMAL_MODES, help_heading = FLOATS)]
    denormal_fp_math_f32: Option<String>,

    /// Verify after each pass too; input is always verified
    #[arg(long, help_heading = DEBUGGING)]
    verify_machineinstrs: bool,
    /// Check that the output of each pass refines its input
    #[arg(long, help_heading = DEBUGGING)]
    verify_semantics: bool,
    /// If a pass miscompiles, gives up or builds invalid code, write a small test of that here
    #[arg(long, value_name = "FILE", conflicts_with = "rule_effect", help_heading = DEBUGGING)]
    pub reproducer: Option<PathBuf>,
    /// Add debug instructions before each pass and remove them after it
    #[arg(long, help_heading = DEBUGGING)]
    debugify_and_strip_all_safe: bool,
    /// Print why a pass gave up on a function, if the regex matches gisel-legalize,
    /// gisel-regbankselect or gisel-select
    #[arg(long, value_name = "REGEX", help_heading = DEBUGGING)]
    pass_remarks_missed: Option<Regex>,
    /// Show each function before these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = DEBUGGING)]
    print_before: Vec<String>,
    /// Show each function after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = DEBUGGING)]
    print_after: Vec<String>,
    /// Show each function before every pass
    #[arg(long, help_heading = DEBUGGING)]
    print_before_all: bool,
    /// Show each function after every pass
    #[arg(long, help_heading = DEBUGGING)]
    print_after_all: bool,
    /// Show each function that a pass changes
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = "verbose",
        help_heading = DEBUGGING, value_parser = choice(&[
        ("verbose", Changes { as_diff: false, quiet: false }), ("quiet", Changes { as_diff: false, quiet: true }),
        ("diff", Changes { as_diff: true, quiet: false }), ("diff-quiet", Changes { as_diff: true, quiet: true })]))]
    print_changed: Option<Changes>,
    /// Show only these functions
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = DEBUGGING)]
    filter_print_funcs: Vec<String>,
    /// Report the time that each pass takes
    #[arg(long, help_heading = DEBUGGING)]
    pub time_passes: bool,
    /// dot-machine-cfg writes the function `f` to PREFIX.f.dot
    #[arg(long, value_name = "PREFIX", help_heading = DEBUGGING)]
    mcfg_dot_filename_prefix: Option<String>,
    /// dot-machine-cfg draws only the functions whose names contain this
    #[arg(long, value_name = "TEXT", help_heading = DEBUGGING)]
    mcfg_func_name: Option<String>,
    /// dot-machine-cfg leaves out the instructions
    #[arg(long, help_heading = DEBUGGING)]
    dot_mcfg_only: bool,

    // These two are declared only so that the error can say what to use instead.
    #[arg(long, hide = true)]
    pub debug: bool,
    #[arg(long, hide = true)]
    pub debug_only: Option<String>,

    /// Try the rules of this .rules or .td file before the built-in ones, in one pass or in every pass that takes them
    #[arg(long, value_name = "[PASS=]FILE", help_heading = RULES)]
    rules: Vec<String>,
    /// Switch these rules or groups off, in every pass that has them
    #[arg(long, value_name = "RULE", value_delimiter = ',', help_heading = RULES)]
    disable_rule: Vec<String>,
    /// Compile each program in the folder FILE with and without the changes to the rules, and compare
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "table",
        help_heading = RULES, value_parser = choice(&[("table", Format::Table), ("json", Format::Json)]),
        conflicts_with_all = ["trace_rules", "explain_rule", "rewrite_limit", "stats", "time_passes"])]
    pub rule_effect: Option<Format>,
    /// List a pass's rules, with their numbers and groups
    #[arg(long, value_name = "PASS", help_heading = RULES)]
    pub list_rules: Option<String>,
    /// List the functions, patterns and tiers that a rule can use, with their documentation
    #[arg(long, help_heading = RULES)]
    pub list_vocabulary: bool,
    /// Show each rewrite: its rule, and the instructions removed and added
    #[arg(long, help_heading = RULES)]
    trace_rules: bool,
    /// Say why this rule does not fire, on each instruction with the opcode of its root
    #[arg(long, value_name = "RULE", help_heading = RULES)]
    explain_rule: Option<String>,
    /// Count the rewrites of each rule
    #[arg(long, help_heading = RULES)]
    pub stats: bool,
    /// Stop combining after this many rewrites, to find the one at fault
    #[arg(long, value_name = "N", help_heading = RULES)]
    rewrite_limit: Option<usize>,

    #[command(flatten)]
    tablegen: TableGenOptions,

    #[arg(skip)]
    pub pass_options: Vec<(String, String)>,
    /// The options that llc has too, as they were given.
    #[arg(skip)]
    shared: Vec<(&'static str, String)>,
    /// Those that only llc has.
    #[arg(skip)]
    pub foreign: Vec<(String, Option<String>)>,
}

/// The options above, and those that passes declare.
pub fn command() -> clap::Command {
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
    Arguments::command().after_help(CHOOSING_RULES).args(choosers).args(options.values().map(
        |option| {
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
        },
    ))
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
        // Most runs use no option of a pass, and declaring them all would slow a small one.
        let parsed = Self::parse_with(Self::command(), &words);
        let error = match parsed.or_else(|_| Self::parse_with(command(), &words)) {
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
            Ok(foreign) => Ok(Self { foreign, ..Self::parse_with(command, &words)? }),
            Err(refusal) => Err(command.error(ErrorKind::UnknownArgument, refusal)),
        }
    }

    fn parse_with(mut command: clap::Command, words: &[OsString]) -> Result<Self, clap::Error> {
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
        Ok(arguments)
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
        chooses || !self.rules.is_empty() || !self.disable_rule.is_empty()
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

    /// `-disable-rule`, as the options of the passes that have those rules.
    fn disabled_rules(&self, input: &Input) -> Result<Vec<(String, String)>, Error> {
        let passes = input.backend().passes().iter();
        let tables: Vec<_> = passes.filter_map(|pass| Some((pass, &pass.rules?.table))).collect();
        let mut options = Vec::new();
        for name in &self.disable_rule {
            let names = |table: &'static Table| table.rules().flat_map(|rule| rule.names());
            let owners = tables.iter().filter(|(_, table)| names(table).any(|each| each == name));
            let before = options.len();
            options.extend(owners.filter_map(|(pass, _)| {
                pass.rule_options().map(|[disable, _]| (disable, name.clone()))
            }));
            if options.len() == before {
                let known = tables.iter().flat_map(|(_, table)| names(table));
                return Err(Error::Usage(unknown("rule", name, known)));
            }
        }
        Ok(options)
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
        let switch = |is_set: bool| is_set.then(|| "true".to_owned());
        let mode = |mode: &Option<String>| mode.as_ref().map(|mode| format!("{mode},{mode}"));
        let attributes = [
            ("no-nans-fp-math", switch(self.enable_no_nans_fp_math)),
            ("no-infs-fp-math", switch(self.enable_no_infs_fp_math)),
            ("no-signed-zeros-fp-math", switch(self.enable_no_signed_zeros_fp_math)),
            ("denormal-fp-math", mode(&self.denormal_fp_math)),
            ("denormal-fp-math-f32", mode(&self.denormal_fp_math_f32)),
        ];
        let bounds = [&self.start_before, &self.start_after, &self.stop_before, &self.stop_after];
        TargetOptions {
            triple: self.mtriple.clone(),
            architecture: self.march.clone(),
            cpu: self.mcpu.clone(),
            features: self.mattr.clone(),
            attributes: attributes
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_owned(), value?)))
                .collect(),
            passes: self.run_pass.iter().chain(bounds.into_iter().flatten()).cloned().collect(),
        }
    }

    pub fn options(&self, input: &Input) -> anyhow::Result<Options> {
        let defaults = input.default_options(self.opt_level);
        // llc's names for the passes that can give up.
        let remark_sources = ["gisel-legalize", "gisel-regbankselect", "gisel-select"];
        let wants_remarks = |regex: &Regex| remark_sources.iter().any(|name| regex.is_match(name));
        let observes = self.trace_rules
            || self.stats
            || self.explain_rule.is_some()
            || self.rewrite_limit.is_some();
        let observer = || {
            Observer::new(self.trace_rules, self.explain_rule.clone(), self.rewrite_limit).into()
        };
        let foreign = (self.foreign.iter().cloned())
            .map(|(name, value)| (name, value.unwrap_or_else(|| "true".to_owned())));
        Ok(Options {
            rule_files: self
                .tablegen
                .read_rule_files(&self.rules, input, |line| eprintln!("{line}"))?,
            observer: observes.then(observer),
            abort_mode: self.global_isel_abort.unwrap_or(defaults.abort_mode),
            relocation_model: self.relocation_model.unwrap_or(defaults.relocation_model),
            code_model: self.code_model.unwrap_or(defaults.code_model),
            target_abi: self.target_abi.clone(),
            float: FloatOptions {
                no_nans: self.enable_no_nans_fp_math,
                no_infinities: self.enable_no_infs_fp_math,
                no_signed_zeros: self.enable_no_signed_zeros_fp_math,
                fuse_freely: self.fp_contract.as_deref() == Some("fast"),
            },
            report_missed: self.pass_remarks_missed.as_ref().is_some_and(wants_remarks),
            pass_options: [
                self.pass_options.clone(),
                self.disabled_rules(input)?,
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
            debugify: self.debugify_and_strip_all_safe,
            threads: self.threads,
            validator: self.verify_semantics.then(|| {
                Validator::proving(prove::Options { use_z3: true, ..Default::default() }).into()
            }),
            drawing: Drawing {
                prefix: self.mcfg_dot_filename_prefix.clone().unwrap_or_default(),
                name_part: self.mcfg_func_name.clone().unwrap_or_default(),
                omits_code: self.dot_mcfg_only,
            },
            suspects: None,
            resumes_in_llc: false,
            dumps: Dumps {
                before: self.print_before.clone(),
                after: self.print_after.clone(),
                before_all: self.print_before_all,
                after_all: self.print_after_all,
                changes: self.print_changed,
                functions: self.filter_print_funcs.clone(),
            },
        }
    }
}
