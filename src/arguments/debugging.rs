//! The options that check the passes, or show what they do.

use std::path::PathBuf;

use clap::Args;
use regex_lite::Regex;
use rllc::internal::{Changes, Drawing, Dumps, RunOptions};
use rllc::prove::{self, Validator};

use super::choice;

#[derive(Args, Default)]
#[command(next_help_heading = "Debugging")]
pub struct DebuggingArguments {
    /// Check that the output of each pass refines its input
    #[arg(long)]
    verify_semantics: bool,
    /// If a pass miscompiles, gives up or builds invalid code, write a small test of that here
    #[arg(long, value_name = "FILE", conflicts_with = "rule_effect")]
    pub reproducer: Option<PathBuf>,
    /// Add debug instructions before each pass and remove them after it
    #[arg(long)]
    debugify_and_strip_all_safe: bool,
    /// Print why a pass gave up on a function, if the regex matches gisel-legalize,
    /// gisel-regbankselect or gisel-select
    #[arg(long, value_name = "REGEX")]
    pass_remarks_missed: Option<Regex>,
    /// Show each function before these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_before: Vec<String>,
    /// Show each function after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Show each function before every pass
    #[arg(long)]
    print_before_all: bool,
    /// Show each function after every pass
    #[arg(long)]
    print_after_all: bool,
    /// Show each function that a pass changes
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = "verbose",
        value_parser = choice(&[
        ("verbose", Changes { as_diff: false, quiet: false }), ("quiet", Changes { as_diff: false, quiet: true }),
        ("diff", Changes { as_diff: true, quiet: false }), ("diff-quiet", Changes { as_diff: true, quiet: true })]))]
    print_changed: Option<Changes>,
    /// Show only these functions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    filter_print_funcs: Vec<String>,
    /// Report the time that each pass takes
    #[arg(long)]
    pub time_passes: bool,
    /// dot-machine-cfg writes the function `f` to PREFIX.f.dot
    #[arg(long, value_name = "PREFIX")]
    mcfg_dot_filename_prefix: Option<String>,
    /// dot-machine-cfg draws only the functions whose names contain this
    #[arg(long, value_name = "TEXT")]
    mcfg_func_name: Option<String>,
    /// dot-machine-cfg leaves out the instructions
    #[arg(long)]
    dot_mcfg_only: bool,

    // These two are declared only so that the error can say what to use instead.
    #[arg(long, hide = true)]
    pub debug: bool,
    #[arg(long, hide = true)]
    pub debug_only: Option<String>,
}

impl DebuggingArguments {
    pub(super) fn reports_missed(&self) -> bool {
        // llc's names for the passes that can give up.
        let remark_sources = ["gisel-legalize", "gisel-regbankselect", "gisel-select"];
        let wants_remarks = |regex: &Regex| remark_sources.iter().any(|name| regex.is_match(name));
        self.pass_remarks_missed.as_ref().is_some_and(wants_remarks)
    }

    pub(super) fn run_options(&self) -> RunOptions {
        RunOptions {
            debugify: self.debugify_and_strip_all_safe,
            is_timed: self.time_passes,
            validator: self.verify_semantics.then(|| {
                Validator::proving(prove::Options { use_z3: true, ..Default::default() }).into()
            }),
            drawing: Drawing {
                prefix: self.mcfg_dot_filename_prefix.clone().unwrap_or_default(),
                name_part: self.mcfg_func_name.clone().unwrap_or_default(),
                omits_code: self.dot_mcfg_only,
            },
            dumps: Dumps {
                before: self.print_before.clone(),
                after: self.print_after.clone(),
                before_all: self.print_before_all,
                after_all: self.print_after_all,
                changes: self.print_changed,
                functions: self.filter_print_funcs.clone(),
            },
            ..RunOptions::default()
        }
    }
}
