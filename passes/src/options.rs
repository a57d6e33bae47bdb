//! The settings of one run that passes read.

use std::sync::Arc;

use crate::rules::{Observer, RecompiledRules};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum OptLevel {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

/// What happens to a function that a pass cannot handle.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum AbortMode {
    /// Mark it `failedISel` and go on.
    Continue,
    #[default]
    Abort,
    /// As `Continue`, with a warning that says why.
    Warn,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum RelocationModel {
    #[default]
    Static,
    Pic,
    DynamicNoPic,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum CodeModel {
    Tiny,
    #[default]
    Small,
    Kernel,
    Medium,
    Large,
}

/// The floating-point mode flags. A function's attributes override them.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloatOptions {
    pub no_nans: bool,
    pub no_infinities: bool,
    pub no_signed_zeros: bool,
    /// `-fp-contract=fast`
    pub fuse_freely: bool,
}

/// A user's rules.
#[derive(Clone, Debug)]
pub struct RuleFile {
    /// The pass that runs them; by default, every pass that takes their kind of rule.
    pub pass: Option<String>,
    pub source: rllc_rules::Source,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub opt_level: OptLevel,
    pub abort_mode: AbortMode,
    pub relocation_model: RelocationModel,
    pub code_model: CodeModel,
    /// The calling convention's name, such as `lp64d`, in place of the module's.
    pub target_abi: Option<String>,
    pub float: FloatOptions,
    /// Whether the passes are a range of llc's pipeline, and not a `-run-pass` list.
    pub is_pipeline: bool,
    /// Whether to print a remark for each function that a pass gives up on.
    pub report_missed: bool,
    /// Rules to try before the built-in ones.
    pub rule_files: Vec<RuleFile>,
    pub observer: Option<Arc<Observer>>,
    /// For tests: interpret the built-in rules, as a user's are.
    pub recompiled_rules: Option<&'static RecompiledRules>,
    /// The options that passes declare, as name and value in command-line order.
    /// A switch given without a value has `true`.
    pub pass_options: Vec<(String, String)>,
}

impl Options {
    /// Every value given for a pass's option.
    pub fn values<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.pass_options.iter().filter(move |(key, _)| key == name).map(|(_, value)| &**value)
    }

    /// The last setting of a pass's switch, if it was given.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.values(name).next_back().map(|value| !matches!(value, "0" | "false"))
    }
}
