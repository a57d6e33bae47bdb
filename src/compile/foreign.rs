//! The options of the command line that are llc's alone.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use rllc_cli::option_parts;

use super::llc::{Feed, Llc};
use crate::arguments::NO_OTHER_SELECTOR;

/// These act on the passes that rllc runs in llc's place, so llc would ignore them.
const UNSUPPORTED: [&str; 8] = [
    "aarch64-enable-gisel-ldst-postlegal",
    "aarch64-enable-gisel-ldst-prelegal",
    "aarch64-use-featcpa-codegen",
    "debug-counter",
    "enable-new-pm",
    "riscv-disable-using-constant-pool-for-large-ints",
    "riscv-max-build-ints-cost",
    "verbose-gisel-verify-legalizer-info",
];

/// For each option that llc lists, whether its value may be the next word.
pub struct LlcOptions(HashMap<String, bool>);

impl LlcOptions {
    pub fn of(llc: &Llc) -> Result<LlcOptions> {
        let help = llc.output(&["--help-hidden"], Feed::Bytes(&[]))?.stdout;
        let option = |line: &str| {
            let (name, value) = option_parts(line.split_whitespace().next()?)?;
            let needs_value = value.is_some() && !name.ends_with('[');
            Some((name.trim_end_matches('[').to_owned(), needs_value))
        };
        Ok(LlcOptions(String::from_utf8_lossy(&help).lines().filter_map(option).collect()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}

/// Whether the command line may lead to a run of llc. One that does not never starts it.
fn may_run_llc(words: &[&str]) -> bool {
    let has = |wanted| words.iter().filter_map(|word| option_parts(word)).any(|at| at.0 == wanted);
    let names_mir = |word: &&str| word.ends_with(".mir") || matches!(*word, "mir" | "-x=mir");
    let inputs = words.windows(2).filter(|pair| pair[0] != "-o" && !pair[1].starts_with("-o="));
    has("rule-effect")
        || !has("run-pass") && !has("passes") && !inputs.map(|at| &at[1]).any(names_mir)
}

/// Moves the options that `is_own` denies and llc has out of `words`, as names and values.
pub fn take_foreign(
    words: &mut Vec<OsString>,
    is_own: impl Fn(&str) -> bool,
) -> Result<Vec<(String, Option<String>)>> {
    let texts: Vec<&str> = words.iter().map(|word| word.to_str().unwrap_or_default()).collect();
    if !may_run_llc(&texts) {
        return Ok(Vec::new());
    }
    let named = (0..texts.len()).rev().find_map(|at| match option_parts(texts[at])? {
        ("llc", value) => value.or(texts.get(at + 1).copied()),
        _ => None,
    });
    let Ok(llc) = Llc::find(named.map(Path::new), "") else { return Ok(Vec::new()) };
    let options = LlcOptions::of(&llc)?;
    let (mut rest, mut foreign) = (std::mem::take(words).into_iter(), Vec::new());
    while let Some(word) = rest.next() {
        match word.to_str().and_then(option_parts).filter(|(name, _)| !is_own(name)) {
            Some((name, _)) if UNSUPPORTED.contains(&name) => {
                bail!("rllc's passes do not have llc's option -{name}")
            }
            Some(("fast-isel", None | Some("1" | "true"))) => bail!(NO_OTHER_SELECTOR),
            Some((name, value)) if let Some(&needs_value) = options.0.get(name) => {
                let next = || needs_value.then(|| rest.next()?.into_string().ok())?;
                foreign.push((name.to_owned(), value.map(str::to_owned).or_else(next)));
            }
            _ => words.push(word),
        }
    }
    Ok(foreign)
}
