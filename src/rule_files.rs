//! Reading a user's rules, from a file in the rule language or in TableGen.

use std::path::{Path, PathBuf};

use rllc_mir::Triple;
use rllc_passes::{Backend, RuleFile};
use rllc_rules::Source;
use rllc_tablegen::{Imported, TableGen};

use crate::input::{BACKENDS, backend_for};
use crate::{Error, Input};

/// With more rules that cannot run than this, a file gets one warning for all of them.
const WARNING_LIMIT: usize = 10;

/// How to read TableGen.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "TableGen")]
pub struct TableGenOptions {
    /// A folder of includes, such as the one with llvm/Target/Target.td [default: llvm-tblgen's own]
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// The llvm-tblgen that parses `.td` files [default: the newest on PATH]
    #[arg(long, value_name = "FILE")]
    tblgen: Option<PathBuf>,
}

pub fn is_tablegen(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("td"))
}

fn read_text(path: &Path) -> Result<Source, Error> {
    let name = path.display().to_string();
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Source::new(name, &text)),
        Err(error) => Err(Error::Usage(format!("cannot read '{name}': {error}"))),
    }
}

/// A line for standard error about each thing that a rule does in LLVM and its author may not expect.
pub fn surprises(rules: &[Imported]) -> impl Iterator<Item = String> {
    rules.iter().flat_map(|rule| {
        let warnings = rule.translation.iter().flat_map(|translation| &translation.warnings);
        warnings.map(|warning| format!("{}: warning: {}: {warning}", rule.place(), rule.name))
    })
}

impl TableGenOptions {
    /// The rules of a TableGen file, for the target with this triple.
    pub fn import(&self, path: &Path, triple: &str) -> Result<Vec<Imported>, Error> {
        self.import_for(path, backend_for(&Triple::new(triple))?)
    }

    fn import_for(&self, path: &Path, backend: &dyn Backend) -> Result<Vec<Imported>, Error> {
        let tablegen = TableGen { tool: self.tblgen.clone(), includes: self.includes.clone() };
        rllc_tablegen::import(
            path,
            &tablegen,
            backend.rule_facts(),
            backend.library().all_sources(),
        )
        .map_err(|error| Error::Usage(error.to_string()))
    }

    /// Reads what each `-rules` names: `FILE`, or `PASS=FILE`. `warn` hears of the TableGen rules that
    /// are left out, since not all of them is understood.
    pub fn read_rule_files(
        &self,
        settings: &[String],
        input: &Input,
        mut warn: impl FnMut(String),
    ) -> Result<Vec<RuleFile>, Error> {
        let mut files = Vec::new();
        for setting in settings {
            let mut passes = BACKENDS.iter().flat_map(|backend| backend.passes());
            let (pass, path) = match setting.split_once('=') {
                Some((name, path)) if passes.any(|pass| pass.name == name) => (Some(name), path),
                _ => (None, &**setting),
            };
            let sources = match is_tablegen(path.as_ref()) {
                true => runnable(path, self.import_for(path.as_ref(), input.backend)?, &mut warn),
                false => vec![read_text(path.as_ref())?],
            };
            let file = |source| RuleFile { pass: pass.map(str::to_owned), source };
            files.extend(sources.into_iter().map(file));
        }
        Ok(files)
    }
}

fn runnable(path: &str, rules: Vec<Imported>, warn: &mut impl FnMut(String)) -> Vec<Source> {
    surprises(&rules).for_each(&mut *warn);
    let (mut sources, mut warnings) = (Vec::new(), Vec::new());
    for rule in &rules {
        let reason = match &rule.translation {
            Ok(translation) => match translation.unread_guards.first() {
                Some(guard) => format!("rllc cannot evaluate its guard `{guard}`"),
                None => {
                    sources.push(translation.source.clone());
                    continue;
                }
            },
            Err(reason) => reason.clone(),
        };
        warnings.push(format!("{}: warning: {} does not run: {reason}", rule.place(), rule.name));
    }
    if warnings.len() > WARNING_LIMIT {
        let (count, all) = (warnings.len(), rules.len());
        warn(format!(
            "{path}: warning: {count} of {all} rules do not run; `rprove import` says why"
        ));
    } else {
        warnings.into_iter().for_each(warn);
    }
    sources
}
