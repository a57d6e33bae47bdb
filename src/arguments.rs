//! rllc's command line. Options are spelled as llc spells them.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser};
use indexmap::{IndexMap, IndexSet};
use regex_lite::Regex;
use rllc::internal::{
    BACKENDS, Bound, Changes, Dumps, Input, RunOptions, TableGenOptions, TargetOptions,
};
use rllc::prove::{self, Validator};
use rllc_cli::Shell;
use rllc_passes::rules::Observer;
use rllc_passes::{AbortMode, CodeModel, FloatOptions, OptLevel, Options, RelocationModel};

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

/// Runs GlobalISel passes on LLVM's machine IR (MIR), as llc does.
///
/// Every option takes one dash or two, and its value after `=` or a space.
#[derive(Parser)]
#[command(name = "rllc", version = VERSION, args_override_self = true)]
#[command(
    after_help = "Example:\n  rllc -run-pass=aarch64-prelegalizer-combiner input.mir -o output.mir"
)]
pub struct Arguments {
    /// The MIR file; `-` is standard input
    #[arg(default_value = "-", value_name = "FILE")]
    pub input: PathBuf,
    /// Where the MIR goes; `-` is standard output
    #[arg(short, default_value = "-", value_name = "FILE")]
    pub output: PathBuf,
    /// The language of the input, which is always MIR
    #[arg(short = 'x', value_parser = ["mir"])]
    language: Option<String>,
    /// `null` writes nothing; `asm` is llc's name for text, which here is MIR
    #[arg(long = "filetype", value_name = "TYPE", default_value = "asm", action = ArgAction::Set,
        value_parser = choice(&[("asm", true), ("null", false)]))]
    pub writes_output: bool,
    /// Omit default fields, and successors that can be inferred
    #[arg(long)]
    simplify_mir: bool,
    /// Keep `callSites`, as rllc always does
    #[arg(long)]
    emit_call_site_info: bool,
    /// How many functions to work on at once [default: one for each core, on a large file]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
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
    #[arg(long, help_heading = PASSES)]
    global_isel: bool,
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
    /// Check that the output of each combiner and of the legalizer refines its input
    #[arg(long, help_heading = DEBUGGING)]
    verify_semantics: bool,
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

    // These two are declared only so that the error can say what to use instead.
    #[arg(long, hide = true)]
    pub debug: bool,
    #[arg(long, hide = true)]
    pub debug_only: Option<String>,

    /// Try the rules of this .rules or .td file before the built-in ones, in one pass or in every pass that takes them
    #[arg(long, value_name = "[PASS=]FILE", help_heading = RULES)]
    rules: Vec<String>,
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
    pass_options: Vec<(String, String)>,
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
    pub fn from_environment() -> Result<Self, clap::Error> {
        // Most runs use no option of a pass, and declaring them all would slow a small one.
        Self::parse_with(Self::command()).or_else(|_| Self::parse_with(command()))
    }

    fn parse_with(mut command: clap::Command) -> Result<Self, clap::Error> {
        let words = rllc_cli::long_options(&command, std::env::args_os());
        let matches = command.try_get_matches_from_mut(words)?;
        let mut arguments = Self::from_arg_matches(&matches)?;
        arguments.pass_options = pass_options(&command, &matches);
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
            pass_options: self.pass_options.clone(),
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
