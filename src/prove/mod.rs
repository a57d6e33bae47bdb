//! Checking rewrites against the semantics of the generic opcodes: see docs/proving.md.

#[cfg(test)]
mod contracts;
mod export;
mod fuzz;
mod legality;
mod machine;
mod rules;
mod shapes;
mod validate;
#[cfg(test)]
mod vocabulary;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rllc_mir::{Function, InstFlags, Module};
use rllc_passes::{Backend, BooleanContents};
use rllc_prove::{Code, Conventions};
use rllc_rules::{Semantics, Source};

pub use export::{Exported, Format, export_rules};
pub use fuzz::Fuzzer;
pub use rllc_prove::{Counterexample, Options, RuleReport, Sampling, Status, Verdict};
pub use rules::{RuleChoice, RuleVerdict, Unreadable, check_rules};
pub use shapes::ShapeVerdict;
pub use validate::{Tally, Validator};

use crate::{Error, Input, Pipeline, TargetOptions};

fn conventions(backend: &dyn Backend) -> Conventions {
    let vectors = backend.lowering().boolean_contents(true, false);
    let vector_true_is_all_ones = vectors == BooleanContents::ZeroOrAllOnes;
    let target_opcodes = Some(semantics(backend));
    Conventions { vector_true_is_all_ones, target_opcodes, ..Conventions::default() }
}

/// Read when first needed, and then kept.
fn semantics(backend: &dyn Backend) -> &'static Semantics {
    static KNOWN: Mutex<BTreeMap<&str, &Semantics>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(backend.target().name()).or_insert_with(|| {
        let files = backend.semantics().iter().map(|&(path, text)| Source::new(path, text));
        let semantics = Semantics::new(&files.collect::<Vec<_>>(), backend.rule_facts());
        Box::leak(Box::new(semantics.expect("the target's build script has checked them")))
    })
}

/// `options`, with what the target, the module and the attributes of `function` add.
fn options_for(
    function: &Function,
    module: &Module,
    backend: &dyn Backend,
    options: &Options,
) -> Options {
    let promises = [
        ("no-nans-fp-math", InstFlags::NNAN),
        ("no-infs-fp-math", InstFlags::NINF),
        ("no-signed-zeros-fp-math", InstFlags::NSZ),
    ];
    let attributes = &function.header.ir.attributes;
    let made = promises.into_iter().filter(|(name, _)| attributes.is_true(name));
    let conventions = Conventions {
        is_big_endian: module.data_layout().is_big_endian,
        float_flags: made.map(|(_, flag)| flag).chain([options.conventions.float_flags]).collect(),
        ..conventions(backend)
    };
    Options { conventions, ..*options }
}

/// Checks that each function of `after` refines the one of the same name in `before`, and gives
/// `report` its name and verdict.
pub fn check_pairs(
    before: &Input,
    after: &Input,
    options: &Options,
    mut report: impl FnMut(&str, Verdict) -> Result<(), Error>,
) -> Result<(), Error> {
    let triples = [before, after].map(|input| input.module.triple().architecture());
    if before.backend.target().name() != after.backend.target().name() {
        return Err(Error::Usage(format!(
            "the files are for {} and for {}",
            triples[0], triples[1]
        )));
    }
    let (old, new) = (before.functions()?, after.functions()?);
    let names =
        [&old, &new].map(|all| all.iter().map(|f| &*f.name).collect::<indexmap::IndexSet<_>>());
    if let Some(name) = names[0].symmetric_difference(&names[1]).next() {
        return Err(Error::Usage(format!("only one of the files has the function '{name}'")));
    } else if old.is_empty() {
        return Err(Error::Usage("the files have no machine function".into()));
    }
    for function in &old {
        let rewritten = &new[names[1].get_index_of(&*function.name).unwrap_or_default()];
        let options = options_for(function, &before.module, before.backend, options);
        let old = Code { function, module: &before.module };
        let new = Code { function: rewritten, module: &after.module };
        report(&function.name, rllc_prove::check_pair(old, new, &options))?;
    }
    Ok(())
}

/// Gives `report` a line of JSON for each run of a machine instruction on drawn inputs.
pub fn sample_instructions(
    target: &TargetOptions,
    sampling: Sampling,
    report: impl FnMut(String) -> Result<(), Error>,
) -> Result<(), Error> {
    let input = Input::read("", "name: empty\n".as_bytes(), target)?;
    if let Some(warning) = input.warnings().first() {
        return Err(Error::Usage(warning.clone()));
    }
    let subtarget = &input.module.read_function(0)?.subtarget;
    rllc_prove::sample_instructions(subtarget, conventions(input.backend), sampling, report)
}

impl Input {
    /// The functions that have a body, verified, in the order of the file.
    fn functions(&self) -> Result<Vec<Function>, Error> {
        let verifier = Pipeline::of_passes(self, &["none"], Default::default())?;
        verifier.run(&Default::default(), None, &mut std::io::sink())?;
        let functions =
            self.module.file_order().into_iter().map(|at| self.module.read_function(at));
        let mut functions = functions.collect::<Result<Vec<_>, _>>()?;
        functions.retain(|function| !function.blocks().is_empty());
        Ok(functions)
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
