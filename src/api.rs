//! The stable API: a thin layer over the driver, which is then free to change.

use std::fmt;

use rllc_passes::{OptLevel, RuleFile};
use rllc_rules::{Diagnostic, Source};

use crate::{Error, Input, Pipeline, RunOptions, TargetOptions};

/// Settings for reading a module and running passes on it. Each method is one of rllc's flags.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    target: TargetOptions,
    opt_level: OptLevel,
    rule_files: Vec<RuleFile>,
    run: RunOptions,
}

impl Options {
    /// The file's own target, at `-O2`.
    pub fn new() -> Self {
        Self::default()
    }

    /// `-mtriple`: overrides the file's triple, and is needed if it has none.
    pub fn triple(mut self, triple: &str) -> Self {
        self.target.triple = Some(triple.to_owned());
        self
    }

    /// `-mcpu`: the processor of the functions without a `target-cpu`.
    pub fn cpu(mut self, cpu: &str) -> Self {
        self.target.cpu = Some(cpu.to_owned());
        self
    }

    /// `-mattr`: adds to a list of features, such as `+m,-c`. An unknown one is an error.
    pub fn features(mut self, features: &str) -> Self {
        self.target.features.extend(features.split(',').map(str::to_owned));
        self
    }

    /// `-O0` in place of `-O2`.
    pub fn unoptimized(mut self) -> Self {
        self.opt_level = OptLevel::O0;
        self
    }

    /// `-rules`: adds rules to try before the built-in ones. `file` names the text in messages.
    pub fn rules(mut self, file: &str, text: &str) -> Self {
        self.rule_files.push(RuleFile { pass: None, source: Source::new(file, text) });
        self
    }

    /// `-verify-machineinstrs`: verifies after each pass too. The input is always verified.
    pub fn verify_each_pass(mut self) -> Self {
        self.run.verify_each = true;
        self
    }

    /// `-simplify-mir`: omits default fields, and successors that can be inferred.
    pub fn simplify_output(mut self) -> Self {
        self.run.simplify = true;
        self
    }
}

/// A MIR file with its target and options.
pub struct Module {
    input: Input,
    options: Options,
}

impl Module {
    /// Reads the IR module and finds the functions, whose own errors come from [`Module::run`].
    /// `file` names the text in messages.
    pub fn read(file: &str, text: impl Into<Vec<u8>>, options: Options) -> Result<Self, Failure> {
        let input = Input::read(file, text.into(), &options.target).map_err(Failure)?;
        match input.warnings().first() {
            Some(warning) => Err(Failure(Error::Usage(warning.clone()))),
            None => Ok(Self { input, options }),
        }
    }

    /// The module as MIR after these passes, named as for `-run-pass`. The module itself is left
    /// as it was read.
    pub fn run(&self, passes: &[&str]) -> Result<String, Failure> {
        let Options { opt_level, rule_files, run, .. } = &self.options;
        let mut options = self.input.default_options(*opt_level);
        options.rule_files = rule_files.clone();
        options.abort_mode = rllc_passes::AbortMode::Abort;
        let mut output = Vec::new();
        Pipeline::of_passes(&self.input, passes, options)
            .and_then(|pipeline| pipeline.run(run, Some(&mut output), &mut std::io::sink()))
            .map_err(Failure)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

/// Why a module could not be read or run. It displays as the `rllc` command's message.
#[derive(Debug)]
pub struct Failure(Error);

/// What was at fault.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum FailureKind {
    /// An option or the name of a pass.
    Options,
    /// The MIR does not parse.
    Syntax,
    /// The rules do not compile.
    Rules,
    /// The verifier refused a function.
    Verifier,
    /// A pass gave up on a function.
    Pass,
}

impl Failure {
    /// What was at fault.
    pub fn kind(&self) -> FailureKind {
        match self.0 {
            Error::Usage(_) => FailureKind::Options,
            Error::Read(_) => FailureKind::Syntax,
            Error::Rules(_) | Error::Shapes(_) => FailureKind::Rules,
            Error::Invalid { .. } => FailureKind::Verifier,
            Error::Pass(_) | Error::Refuted(_) | Error::Output(_) => FailureKind::Pass,
        }
    }

    /// Each error and warning about the rules, if they are what was at fault.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match &self.0 {
            Error::Rules(error) => &error.0,
            _ => &[],
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Failure {}
