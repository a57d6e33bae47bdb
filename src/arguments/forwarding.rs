//! The options of one run, spelled again for llc or for the RUN line of a test.

use std::path::Path;

use clap::ArgMatches;
use clap::parser::ValueSource;
use rllc::internal::{is_own_pass, run_word};
use rllc_passes::RuleFile;

use super::{Arguments, FileType};

pub const NO_OTHER_SELECTOR: &str =
    "rllc selects with GlobalISel alone; for SelectionDAG or FastISel, run llc itself";

/// Who needs to be told of an option.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Llc,
    /// It also changes what rllc's passes do.
    LlcAndTests,
    /// It is given to one run of llc, or under a condition.
    Some,
}

/// By clap's names for them.
const SHARED: [(&str, Audience); 25] = [
    ("opt_level", Audience::LlcAndTests),
    ("target_abi", Audience::LlcAndTests),
    ("relocation_model", Audience::LlcAndTests),
    ("code_model", Audience::LlcAndTests),
    ("enable_no_nans_fp_math", Audience::LlcAndTests),
    ("enable_no_infs_fp_math", Audience::LlcAndTests),
    ("enable_no_signed_zeros_fp_math", Audience::LlcAndTests),
    ("fp_contract", Audience::LlcAndTests),
    ("denormal_fp_math", Audience::LlcAndTests),
    ("denormal_fp_math_f32", Audience::LlcAndTests),
    ("mtriple", Audience::Llc),
    ("march", Audience::Llc),
    ("mcpu", Audience::Llc),
    ("mattr", Audience::Llc),
    ("aarch64_neon_syntax", Audience::Llc),
    ("emit_call_site_info", Audience::Llc),
    ("verify_machineinstrs", Audience::Llc),
    ("pass_remarks_missed", Audience::Llc),
    ("print_before_all", Audience::Llc),
    ("print_after_all", Audience::Llc),
    ("filter_print_funcs", Audience::Llc),
    ("time_passes", Audience::Llc),
    ("global_isel_abort", Audience::Some),
    ("print_before", Audience::Some),
    ("print_after", Audience::Some),
];

/// Each value that the command line gives to one of the options that llc has too.
pub fn shared_options(matches: &ArgMatches) -> Vec<(&'static str, String)> {
    let is_given = |id: &&str| {
        matches.try_contains_id(id).is_ok()
            && matches.value_source(id) == Some(ValueSource::CommandLine)
    };
    let values = |id| {
        let values = matches.get_raw(id).into_iter().flatten();
        values.map(move |value| (id, value.to_string_lossy().into_owned()))
    };
    SHARED.iter().map(|&(id, _)| id).filter(is_given).flat_map(values).collect()
}

fn spell((id, value): &(&str, String)) -> String {
    match *id {
        "opt_level" => format!("-O{value}"),
        _ => format!("-{}={value}", id.replace('_', "-")),
    }
}

impl Arguments {
    fn flags_for(&self, audiences: &[Audience]) -> impl Iterator<Item = String> {
        let is_meant = |id| audiences.iter().any(|&audience| SHARED.contains(&(id, audience)));
        self.shared.iter().filter(move |option| is_meant(option.0)).map(spell)
    }

    /// For every run of llc.
    pub fn llc_flags(&self) -> Vec<String> {
        let is_dump_by_llc = |(id, pass): &&(&str, String)| {
            matches!(*id, "print_before" | "print_after") && !is_own_pass(pass)
        };
        let foreign = self.foreign.iter().map(|(name, value)| match value {
            Some(value) => format!("-{name}={value}"),
            None => format!("-{name}"),
        });
        let mut flags = vec!["-global-isel".to_owned()];
        flags.extend(self.flags_for(&[Audience::Llc, Audience::LlcAndTests]).chain(foreign));
        flags.extend(self.shared.iter().filter(is_dump_by_llc).map(spell));
        flags
    }

    /// For the run that translates.
    pub fn abort_flag(&self) -> Option<String> {
        self.shared.iter().find(|option| option.0 == "global_isel_abort").map(spell)
    }

    /// For the run that writes the output.
    pub fn output_flags(&self) -> Vec<String> {
        let file_type = match self.file_type {
            FileType::Text => None,
            FileType::Object => Some("-filetype=obj"),
            FileType::Nothing => Some("-filetype=null"),
        };
        let simplify = self.simplify_mir.then_some("-simplify-mir");
        file_type.into_iter().chain(simplify).map(String::from).collect()
    }

    /// For the RUN line of the test at `test`, each with a space before it.
    pub fn test_flags(&self, rule_files: &[RuleFile], test: &Path) -> String {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let rules = rule_files.iter().map(|file| {
            let (path, test) = (absolute(file.source.path.as_ref()), absolute(test));
            match test.parent().and_then(|folder| path.strip_prefix(folder).ok()) {
                Some(inner) => format!("-rules=%S/{}", run_word(&inner.to_string_lossy())),
                None => format!("-rules={}", run_word(&path.to_string_lossy())),
            }
        });
        let of_passes = self.pass_options.iter().map(|(name, value)| format!("-{name}={value}"));
        let disabled =
            self.rare.rules.disable_rule.iter().map(|name| format!("-disable-rule={name}"));
        let flags = self.flags_for(&[Audience::LlcAndTests]).chain(of_passes).chain(disabled);
        flags.map(|flag| run_word(&flag)).chain(rules).map(|flag| format!(" {flag}")).collect()
    }
}
