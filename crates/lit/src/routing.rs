//! Sends the `llc` commands that use none of GlobalISel's passes to the installed llc.

use rllc_cli::option_parts;

use crate::script::Script;
use crate::shell::{Command, Invocation, Redirect};
use crate::tools::Tools;

/// How many of a test's `llc` commands each program runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Routes {
    pub rllc: usize,
    pub installed: usize,
}

/// One `llc` command.
struct Call<'a> {
    arguments: &'a [String],
    stdin: Option<&'a str>,
}

impl Call<'_> {
    /// The value of the last option with this name. The next word stands in for a missing one.
    fn option(&self, name: &str) -> Option<&str> {
        let value = |at: usize| {
            let (_, value) = option_parts(&self.arguments[at]).filter(|parts| parts.0 == name)?;
            value.or(self.arguments.get(at + 1).map(String::as_str)).or(Some(""))
        };
        (0..self.arguments.len()).rev().find_map(value)
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.option(name).map(|value| !matches!(value, "0" | "false"))
    }

    fn reads_ir(&self) -> bool {
        let inputs = self.arguments.windows(2).filter(|pair| pair[0] != "-o").map(|pair| &*pair[1]);
        let mut inputs = inputs.chain(self.arguments.first().map(String::as_str)).chain(self.stdin);
        match self.option("x") {
            Some(language) => language == "ir",
            None => inputs.any(|path| path.ends_with(".ll") || path.ends_with(".bc")),
        }
    }

    fn uses_global_isel(&self, is_own_pass: fn(&str) -> bool) -> bool {
        let bound = |side| {
            ["before", "after"].iter().find_map(|when| self.option(&format!("{side}-{when}")))
        };
        if let Some(list) = self.option("run-pass").or(self.option("passes")) {
            let is_ours = |name: &str| is_own_pass(name) || OWN_STEPS.contains(&name);
            return list.split([',', '(', ')']).any(is_ours);
        } else if !self.reads_ir() {
            return bound("start").is_none_or(|pass| pass == "irtranslator" || is_own_pass(pass));
        }
        // AArch64 uses it unasked at -O0.
        let architecture = self.option("mtriple").or(self.option("march")).unwrap_or_default();
        let is_default = self.arguments.iter().any(|word| word == "-O0")
            && ["aarch64", "arm64"].iter().any(|name| architecture.starts_with(name));
        self.switch("global-isel").unwrap_or(is_default)
            && self.switch("fast-isel") != Some(true)
            && bound("stop") != Some("irtranslator")
    }
}

/// What `-run-pass` takes beside passes.
const OWN_STEPS: [&str; 4] = ["none", "machineverifier", "verify", "dot-machine-cfg"];

impl Tools {
    /// Puts the installed llc's path in the commands that it is to run, and makes the test
    /// unsupported if one needs it and there is none.
    pub(crate) fn route(&self, script: &mut Script) -> Routes {
        let mut routes = Routes::default();
        let Some(is_own_pass) = self.is_own_pass.filter(|_| self.llc_is_rllc()) else {
            return routes;
        };
        let pipelines = script.runs.iter_mut().flat_map(|run| &mut run.commands.pipelines);
        for Command { words, redirects } in pipelines.flat_map(|(_, commands)| commands) {
            let Invocation { program, arguments, .. } =
                Invocation::new(words.iter().map(|word| word.text.clone()).collect());
            let stdin = redirects.iter().find_map(|redirect| match redirect {
                Redirect::Read(path) => Some(path.as_str()),
                _ => None,
            });
            let call = Call { arguments: &arguments, stdin };
            if program != "llc" {
                continue;
            }
            let is_ours = call.uses_global_isel(is_own_pass);
            *(if is_ours { &mut routes.rllc } else { &mut routes.installed }) += 1;
            match (!is_ours || call.reads_ir()).then(|| self.installed_llc()) {
                Some(None) => _ = script.unsupported.get_or_insert_with(|| NEEDS_LLC.to_owned()),
                Some(Some(llc)) if !is_ours => {
                    let position = words.len() - arguments.len() - 1;
                    words[position].text = llc.to_string_lossy().into_owned();
                }
                _ => {}
            }
        }
        routes
    }
}

const NEEDS_LLC: &str = "it needs an installed llc 22";

#[cfg(test)]
mod tests {
    use super::*;

    fn is_ours(line: &str) -> bool {
        let (line, stdin) = line.split_once(" < ").map_or((line, None), |(l, s)| (l, Some(s)));
        let arguments: Vec<String> = line.split(' ').map(String::from).collect();
        Call { arguments: &arguments, stdin }.uses_global_isel(|name| name == "legalizer")
    }

    #[test]
    fn only_commands_with_global_isel_passes_are_rllcs() {
        for line in [
            "-global-isel x.ll",
            "-O0 -mtriple arm64-apple-ios < x.ll",
            "-run-pass=machine-cse,legalizer x.mir",
            "-run-pass none x.mir -o x.ll",
            "-start-before=legalizer x.mir",
        ] {
            assert!(is_ours(line), "{line}");
        }
        for line in [
            "x.ll -o -",
            "-global-isel=0 -O0 -mtriple=aarch64 < x.ll",
            "-O0 -fast-isel -mtriple=aarch64 x.ll",
            "-global-isel -stop-after=irtranslator x.ll",
            "-run-pass=machine-cse x.mir",
            "-start-after=finalize-isel x.mir",
        ] {
            assert!(!is_ours(line), "{line}");
        }
    }
}
