//! Proves or refutes rewrites of machine IR.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory, Parser};
use indicatif::ProgressBar;
use rllc::internal::{Error, Input, TableGenOptions, TargetOptions, is_tablegen, surprises};
use rllc::prove::{
    self, Exported, Format, Fuzzer, Options, RuleChoice, RuleVerdict, Sampling, ShapeVerdict,
    Status, Tally, Unreadable, Validator, Verdict,
};
use rllc_cli::{Shell, write_stdout};
use rllc_rules::Source;

const PROVED: u8 = 0;
const REFUTED: u8 = 1;
const BAD_INPUT: u8 = 2;
const UNKNOWN: u8 = 3;

/// For the inputs on which a generated function's undefs need the solver.
const FUZZ_WORK_LIMIT: u64 = 5_000;
/// Far beyond a limit on work, so that the outcome is the same on every machine.
const LONG_TIME: Duration = Duration::from_secs(3600);

/// Proves or refutes rewrites of machine IR.
///
/// Exits with 0 if all is proved, 1 if anything is refuted, 2 on bad input, and 3 if anything is
/// only tested or unknown. Every option takes one dash or two.
#[derive(Parser)]
#[command(name = "rprove", version)]
enum Command {
    /// Check that each function of AFTER refines the one of the same name in BEFORE
    Pair {
        before: PathBuf,
        after: PathBuf,
        /// The target triple, in place of the files'
        #[arg(long, value_name = "TRIPLE")]
        mtriple: Option<String>,
        /// On how many inputs to run a function that cannot be proved
        #[arg(long, value_name = "N", default_value_t = Options::default().samples)]
        samples: u64,
        /// The seed of those inputs
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        #[command(flatten)]
        solver: Solver,
    },
    /// Prove the rules in files, or else the built-in combines
    Rules {
        /// Files of rules; of TableGen, whose names end in `.td`; and of shapes, in `.shapes`
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The target whose functions, rules and booleans are meant
        #[arg(long, value_name = "TRIPLE", default_value = "aarch64")]
        mtriple: String,
        /// The processor [default: any, unless -mattr is given]
        #[arg(long, value_name = "NAME")]
        mcpu: Option<String>,
        /// Features to add or remove, such as `+m,-c`
        #[arg(long, value_name = "FEATURES", value_delimiter = ',', allow_hyphen_values = true)]
        mattr: Vec<String>,
        /// Also at these types, such as `s7,v5s16,p1`
        #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
        types: Vec<String>,
        /// The legalizer's built-in rules, in place of the combiners'
        #[arg(long, conflicts_with = "files")]
        lowerings: bool,
        /// The built-in rules of instruction selection, in place of the combiners'
        #[arg(long, conflicts_with_all = ["files", "lowerings"])]
        selection: bool,
        /// Only these rules
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        rule: Vec<String>,
        /// Not these rules
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        skip: Vec<String>,
        /// Only at types whose scalars have at most this many bits
        #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u32).range(1..))]
        max_width: Option<u32>,
        #[command(flatten)]
        solver: Solver,
        #[command(flatten)]
        tablegen: TableGenOptions,
    },
    /// Print the combine rules of a TableGen file in the rule language
    Import(Import),
    /// Print rules for LLVM: those in files, or else the built-in combines
    Export(Export),
    /// Run passes on generated functions, and check each run on the interpreter
    Fuzz(Fuzz),
    /// Print, as JSON, what each machine instruction does on drawn inputs
    Samples(Samples),
    /// Print a completion script
    Completions { shell: Shell },
}

#[derive(Args)]
struct Solver {
    /// The time for one function, or for one case of a rule [default: 10; 3600 with -effort]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// A limit on work instead, which gives the same verdicts on every machine; implies -no-z3
    #[arg(long, value_name = "CONFLICTS", value_parser = clap::value_parser!(u64).range(1..))]
    effort: Option<u64>,
    /// Use the embedded solver alone, even if z3 is on PATH
    #[arg(long)]
    no_z3: bool,
}

#[derive(Args)]
struct Import {
    file: PathBuf,
    /// The target whose opcodes and intrinsics are meant
    #[arg(long, value_name = "TRIPLE", default_value = "aarch64")]
    mtriple: String,
    #[command(flatten)]
    tablegen: TableGenOptions,
}

#[derive(Args)]
struct Export {
    format: Format,
    /// Files of rules, or of TableGen
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The target whose functions and rules are meant
    #[arg(long, value_name = "TRIPLE", default_value = "aarch64")]
    mtriple: String,
    /// Only these rules
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    rule: Vec<String>,
    /// For tablegen: put this before each name, so that none is taken in Combine.td
    #[arg(long, value_name = "TEXT", default_value = "")]
    prefix: String,
    /// For alive2: try these scalars first, such as `s8` [default: s32, s64, s16, s8, s1]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    #[command(flatten)]
    tablegen: TableGenOptions,
}

#[derive(Args)]
struct Fuzz {
    /// Vary the functions of this MIR file, in place of writing new ones
    file: Option<PathBuf>,
    /// The target triple
    #[arg(long, value_name = "TRIPLE", default_value = "aarch64")]
    mtriple: String,
    /// The processor
    #[arg(long, value_name = "NAME")]
    mcpu: Option<String>,
    /// Features to add or remove, such as `+m,-c`
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    mattr: Vec<String>,
    /// The passes to run [default: the whole pipeline]
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    run_pass: Vec<String>,
    /// Try the rules in this file before the built-in ones
    #[arg(long, value_name = "[PASS=]FILE")]
    rules: Vec<String>,
    /// How many functions to generate
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// The seed of the first function; the others count on from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// On how many inputs to compare each run
    #[arg(long, value_name = "N", default_value_t = 16)]
    samples: u64,
    /// Count the rewrites by pass and rule
    #[arg(long)]
    stats: bool,
    /// Print the functions as MIR, and run nothing
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    tablegen: TableGenOptions,
}

#[derive(Args)]
struct Samples {
    /// The target triple
    #[arg(long, value_name = "TRIPLE", default_value = "aarch64")]
    mtriple: String,
    /// Features to add or remove, such as `+m,-c`
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// At most how many sets of immediates to draw for an opcode
    #[arg(long, value_name = "N", default_value_t = 4)]
    forms: usize,
    /// How many inputs to draw for an opcode
    #[arg(long, value_name = "N", default_value_t = 16)]
    count: usize,
    /// The seed of the draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    anyhow::ensure!(seconds > 0.0 && seconds <= 1e6, "it must be above 0, and at most 1000000");
    Ok(Duration::from_secs_f64(seconds))
}

impl Solver {
    fn options(&self) -> Options {
        let defaults = Options::default();
        let time = if self.effort.is_some() { LONG_TIME } else { defaults.time_limit };
        Options {
            time_limit: self.timeout.unwrap_or(time),
            work_limit: self.effort,
            use_z3: !self.no_z3 && self.effort.is_none(),
            ..defaults
        }
    }
}

fn main() -> ExitCode {
    let mut command = Command::command();
    command.build();
    let name = std::env::args_os().nth(1).unwrap_or_default();
    let words = rllc_cli::long_options(
        command.find_subcommand(name).unwrap_or(&command),
        std::env::args_os(),
    );
    ExitCode::from(run(Command::parse_from(words)).unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "rprove: error: {error:#}");
        BAD_INPUT
    }))
}

fn run(command: Command) -> Result<u8> {
    match command {
        Command::Pair { before, after, mtriple, samples, seed, solver } => {
            let target = TargetOptions { triple: mtriple, ..TargetOptions::default() };
            let open = |path: &Path| {
                anyhow::Ok(Input::read(&path.to_string_lossy(), read(path)?, &target)?)
            };
            pair(&open(&before)?, &open(&after)?, &Options { samples, seed, ..solver.options() })
        }
        Command::Rules {
            files,
            mtriple,
            mcpu,
            mattr,
            types,
            lowerings,
            selection,
            rule,
            skip,
            max_width,
            solver,
            tablegen,
        } => rules(
            &RuleChoice {
                cpu: mcpu,
                features: mattr,
                names: rule,
                skipped: skip,
                max_width,
                types,
                lowerings,
                selection,
                ..read_rules(&files, mtriple, &tablegen)?
            },
            &solver.options(),
        ),
        Command::Import(options) => import(options),
        Command::Export(options) => export(options),
        Command::Fuzz(options) => fuzz(options),
        Command::Samples(Samples { mtriple, mattr, forms, count, seed }) => {
            let target =
                TargetOptions { triple: Some(mtriple), features: mattr, ..Default::default() };
            prove::sample_instructions(&target, Sampling { seed, forms, count }, say)?;
            Ok(PROVED)
        }
        Command::Completions { shell } => {
            rllc_cli::print_completions(shell, Command::command())?;
            Ok(PROVED)
        }
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read '{}'", path.display())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    rllc_cli::read_unchanged(path).with_context(|| cannot_read(path))
}

fn warn(line: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// A choice of all that these files have.
fn read_rules(paths: &[PathBuf], triple: String, tablegen: &TableGenOptions) -> Result<RuleChoice> {
    let mut choice = RuleChoice { triple, ..RuleChoice::default() };
    for path in paths {
        let name = path.display().to_string();
        if !is_tablegen(path) {
            let text = std::fs::read_to_string(path).with_context(|| cannot_read(path))?;
            match name.ends_with(".shapes") {
                true => choice.shapes.push((name, text)),
                false => choice.files.push(Source::new(name, &text)),
            }
            continue;
        }
        let rules = tablegen.import(path, &choice.triple)?;
        surprises(&rules).for_each(warn);
        // Even with no rule that is readable, the built-in ones are not meant.
        choice.files.push(Source::new(name, ""));
        for rule in rules {
            let place = rule.place();
            match rule.translation {
                Ok(translation) => choice.files.push(translation.source),
                Err(reason) => {
                    choice.unreadable.push(Unreadable { name: rule.name, place, reason })
                }
            }
        }
    }
    Ok(choice)
}

fn import(Import { file, mtriple, tablegen }: Import) -> Result<u8> {
    let rules = tablegen.import(&file, &mtriple)?;
    surprises(&rules).for_each(warn);
    let text = rules.iter().map(|rule| match &rule.translation {
        Ok(translation) => format!("// {}\n{}", rule.place(), translation.source.text),
        Err(reason) => format!("// {}: {}: not readable: {reason}\n", rule.place(), rule.name),
    });
    write_stdout(text.collect::<Vec<_>>().join("\n").as_bytes())?;
    Ok(PROVED)
}

fn export(Export { format, files, mtriple, rule, prefix, types, tablegen }: Export) -> Result<u8> {
    let is_name = |text: &str| text.chars().all(|each| each.is_ascii_alphanumeric() || each == '_');
    anyhow::ensure!(is_name(&prefix), "-prefix takes letters, digits and `_`");
    let choice = RuleChoice { names: rule, types, ..read_rules(&files, mtriple, &tablegen)? };
    let Exported { text, refusals } =
        prove::export_rules(&choice, format, &prefix, |each| warn(each))?;
    anyhow::ensure!(!text.is_empty() || !refusals.is_empty(), "there is no rule to export");
    write_stdout(text.as_bytes())?;
    refusals.iter().for_each(warn);
    Ok(status(0, refusals.len() as u64))
}

fn say(line: String) -> Result<(), Error> {
    Ok(write_stdout((line + "\n").as_bytes())?)
}

fn status(refuted: u64, unknown: u64) -> u8 {
    match (refuted, unknown) {
        (0, 0) => PROVED,
        (0, _) => UNKNOWN,
        _ => REFUTED,
    }
}

fn pair(before: &Input, after: &Input, options: &Options) -> Result<u8> {
    let (mut refuted, mut unknown) = (0, 0);
    prove::check_pairs(before, after, options, |name, verdict| {
        match verdict {
            Verdict::Proved => {}
            Verdict::Refuted(_) => refuted += 1,
            Verdict::Tested { .. } | Verdict::Unknown { .. } => unknown += 1,
        }
        say(format!("{name}: {verdict}"))
    })?;
    Ok(status(refuted, unknown))
}

fn rules(choice: &RuleChoice, options: &Options) -> Result<u8> {
    let [mut proved, mut refuted, mut unknown, mut never, mut in_rust, mut bounded] = [0; 6];
    let (mut without_undef, mut unreadable) = (0, 0);
    prove::check_rules(
        choice,
        options,
        |each| warn(each),
        |name, place, report| {
            without_undef += u64::from(report.excludes_undef());
            *match &report {
                RuleVerdict::NotReadable(_) => &mut unreadable,
                RuleVerdict::Symbolic(report) => match report.status() {
                    Some(Status::Proved) => &mut proved,
                    Some(Status::Refuted(..)) => &mut refuted,
                    Some(Status::Unknown(_)) => &mut unknown,
                    Some(Status::NeverApplicable) => &mut never,
                    None => &mut in_rust,
                },
                RuleVerdict::OnShapes(ShapeVerdict::Proved { .. }) => {
                    bounded += 1;
                    &mut proved
                }
                RuleVerdict::OnShapes(ShapeVerdict::Refuted(_)) => &mut refuted,
                RuleVerdict::OnShapes(ShapeVerdict::Unknown(_)) => &mut unknown,
            } += 1;
            say(format!("{place}: {name}: {report}"))
        },
    )?;
    let bounded = (bounded > 0).then(|| format!("; {bounded} of the proofs are on bounded shapes"));
    let not_read = (unreadable > 0).then(|| format!(", {unreadable} not readable"));
    say(format!(
        "{proved} proved, {refuted} refuted, {unknown} unknown, {never} never applicable, \
         {in_rust} not declarative{}{}",
        not_read.unwrap_or_default(),
        bounded.unwrap_or_default()
    ))?;
    if without_undef > 0 {
        say(format!("{without_undef} of the proofs hold only for inputs that are not undef"))?;
    }
    Ok(status(refuted, unknown + never + in_rust + unreadable + without_undef))
}

fn fuzz(arguments: Fuzz) -> Result<u8> {
    let Fuzz {
        file,
        mtriple,
        mcpu,
        mattr,
        run_pass,
        rules,
        count,
        seed,
        samples,
        stats,
        print,
        tablegen,
    } = arguments;
    let target = TargetOptions {
        triple: Some(mtriple),
        cpu: mcpu,
        features: mattr,
        passes: run_pass,
        ..Default::default()
    };
    let (time_limit, work_limit) = (LONG_TIME, Some(FUZZ_WORK_LIMIT));
    let options = Options { samples, time_limit, work_limit, ..Options::default() };
    let empty = Input::read("", "name: empty\n".as_bytes(), &target)?;
    let rules = tablegen.read_rule_files(&rules, &empty, warn)?;
    let mut fuzzer = Fuzzer::new(target, &rules, Validator::testing(options))?;
    if let Some(path) = file {
        fuzzer.start_from(&path.to_string_lossy(), read(&path)?)?;
    }
    let seeds = seed..seed.saturating_add(count);
    if print {
        seeds.into_iter().try_for_each(|seed| write_stdout(fuzzer.function(seed).as_bytes()))?;
        return Ok(PROVED);
    }
    let (progress, mut failures) = (ProgressBar::new(count), 0);
    fuzzer.run(seeds, |seed, failure| {
        progress.inc(1);
        failures += u64::from(failure.is_some());
        failure
            .map_or(Ok(()), |failure| progress.suspend(|| say(format!("seed {seed}: {failure}\n"))))
    })?;
    progress.finish_and_clear();
    if stats {
        say(fuzzer.observer.to_string())?;
    }
    for (pass, Tally { tested, unknown, .. }) in fuzzer.validator.tallies() {
        say(format!("{pass}: {tested} changed and agreed, {unknown} had no usable input"))?;
    }
    let mut unfired = 0;
    for rule in fuzzer.unfired_rules() {
        unfired += 1;
        say(format!("{rule} never fired; give a FILE that has its pattern"))?;
    }
    say(format!("{count} functions, {failures} failed"))?;
    Ok(status(failures, unfired))
}
