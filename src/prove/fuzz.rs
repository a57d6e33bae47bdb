//! Runs passes on generated functions, and checks each run on the interpreter.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use indexmap::IndexSet;
use rllc_mir::Type;
use rllc_passes::rules::Observer;
use rllc_passes::{AbortMode, OptLevel, Options, PassKind, RuleFile};
use rllc_prove::{Generator, Mutator};

use super::Validator;
use crate::pipeline::Step;
use crate::{Error, Input, Pipeline, RunOptions, TargetOptions, parallel};

pub struct Fuzzer {
    target: TargetOptions,
    generator: Generator,
    /// If there is one, it takes the place of the generator.
    mutator: Option<Mutator>,
    /// They take turns.
    plans: Vec<Plan>,
    /// The names of a user's rules.
    added_rules: IndexSet<String>,
    pub validator: Arc<Validator>,
    /// Counts the rewrites.
    pub observer: Arc<Observer>,
}

/// A list of passes, scheduled once, since a user's rules take long to compile.
#[derive(Clone)]
struct Plan {
    steps: Arc<[Step]>,
    options: Options,
    /// Whether the passes come after the choice of banks, and so get functions that have banks.
    is_banked: bool,
}

impl Fuzzer {
    /// Checks the passes that `target` lists. With none, the target's whole
    /// pipeline runs. Some functions go as at `-O0`, and some skip the
    /// first combiner, which would leave the others little to do.
    pub fn new(
        target: TargetOptions,
        rule_files: &[RuleFile],
        validator: Validator,
    ) -> Result<Fuzzer, Error> {
        let empty = Input::read("", "name: empty\n".as_bytes(), &target)?;
        let (backend, module) = (empty.backend, &empty.module);
        let select = |level, is_banked: bool| -> Vec<String> {
            let find = |name: &&str| backend.passes().iter().find(|pass| pass.name == *name);
            let passes = || backend.pipeline(level).iter().filter_map(find);
            let has_banks = passes().any(|pass| pass.kind == PassKind::RegBankSelect);
            passes()
                .filter(|pass| Validator::covers(pass))
                .filter(|pass| has_banks || pass.kind != PassKind::Selection)
                .filter(|pass| (pass.kind == PassKind::RegBankCombiner) == is_banked)
                .map(|pass| pass.name.to_owned())
                .collect()
        };
        let (full, quick) = (select(OptLevel::O2, false), select(OptLevel::O0, false));
        let banked = select(OptLevel::O2, true);
        let late = full.iter().skip(1).cloned().collect();
        let mut turns = match &target.passes[..] {
            [] => vec![(full, 4), (late, 3), (quick, 1), (banked.clone(), 2)],
            passes => vec![(passes.to_vec(), 1)],
        };
        turns.retain(|(passes, _)| !passes.is_empty());
        let (observer, mut plans) = (Arc::<Observer>::default(), Vec::new());
        let mut added_rules = IndexSet::new();
        let is_run = |pass: &String| turns.iter().any(|(passes, _)| passes.contains(pass));
        for (passes, weight) in &turns {
            // A file for a pass that runs nowhere is left in, for the pipeline to reject.
            let belongs = |file: &&RuleFile| {
                file.pass.iter().all(|pass| passes.contains(pass) || !is_run(pass))
            };
            // A function that cannot be legalized has still tested the passes before.
            let options = Options {
                abort_mode: AbortMode::Continue,
                observer: Some(observer.clone()),
                rule_files: rule_files.iter().filter(belongs).cloned().collect(),
                ..empty.default_options(OptLevel::O2)
            };
            let pipeline = Pipeline::of_passes(&empty, passes, options)?;
            let added = pipeline
                .rules()
                .filter(|rule| rule_files.iter().any(|f| f.source.path == rule.path));
            added_rules.extend(added.map(|rule| rule.name.to_owned()));
            let Pipeline { steps, options, .. } = pipeline;
            let plan = Plan { steps, options, is_banked: banked.contains(&passes[0]) };
            plans.extend(std::iter::repeat_n(plan, *weight));
        }
        let pointer = Type::pointer(0, module.data_layout().pointer_bits(0));
        let function = module.read_function(0)?;
        let lane_index = Type::scalar(backend.target().vector_index_bits(&function));
        let mut generator = Generator::new(function.facts(), pointer, lane_index);
        rule_files.iter().for_each(|file| generator.favour_opcodes_of(&file.source.text));
        let validator = Arc::new(validator);
        Ok(Fuzzer { target, generator, mutator: None, plans, added_rules, validator, observer })
    }

    /// Those of a user's rules that no function has tested so far.
    pub fn unfired_rules(&self) -> impl Iterator<Item = &String> {
        self.added_rules.iter().filter(|rule| self.observer.arms_fired(rule).is_empty())
    }

    /// Varies the functions of a MIR file from now on.
    pub fn start_from(&mut self, path: &str, text: Vec<u8>) -> Result<(), Error> {
        self.mutator = Mutator::new(&String::from_utf8_lossy(&text));
        if Input::read(path, text, &self.target)?.functions()?.is_empty() || self.mutator.is_none()
        {
            return Err(Error::Usage(format!("'{path}' has no machine function")));
        }
        Ok(())
    }

    /// The MIR that a seed stands for.
    pub fn function(&self, seed: u64) -> String {
        match &self.mutator {
            Some(mutator) => mutator.function(seed),
            None => self.generator.function(seed, self.plan(seed).is_banked),
        }
    }

    fn plan(&self, seed: u64) -> &Plan {
        &self.plans[(seed % self.plans.len() as u64) as usize]
    }

    /// Gives `report` each seed, with what went wrong if anything did.
    pub fn run(
        &self,
        seeds: Range<u64>,
        mut report: impl FnMut(u64, Option<String>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let job = |index: usize| {
            let seed = seeds.start + index as u64;
            let failure = match catch_unwind(AssertUnwindSafe(|| self.check(seed))) {
                Ok(outcome) => outcome.err().map(|error| error.to_string()),
                Err(_) => Some("a pass or the interpreter panicked".to_owned()),
            };
            (seed, failure)
        };
        let count = seeds.end.saturating_sub(seeds.start) as usize;
        parallel::in_order(count, super::cores(), job, |(seed, failure)| report(seed, failure))
    }

    fn check(&self, seed: u64) -> Result<(), Error> {
        let (text, Plan { steps, options, .. }) = (self.function(seed), self.plan(seed).clone());
        let input = Input::read("<generated>", text.into_bytes(), &self.target);
        if self.mutator.is_some() && !input.as_ref().is_ok_and(|input| input.functions().is_ok()) {
            return Ok(());
        }
        let validator = Some(self.validator.clone());
        let run = RunOptions { verify_each: true, validator, ..RunOptions::default() };
        Pipeline { input: &input?, steps, options }.run(&run, None, &mut std::io::sink()).map(drop)
    }
}
