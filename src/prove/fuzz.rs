//! Runs passes on generated functions, and checks each run on the interpreter.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rllc_mir::Type;
use rllc_passes::rules::Observer;
use rllc_passes::{AbortMode, OptLevel, Options};
use rllc_prove::{Generator, Mutator};

use super::Validator;
use crate::{Error, Input, Pipeline, RunOptions, TargetOptions, parallel};

pub struct Fuzzer {
    target: TargetOptions,
    generator: Generator,
    /// If there is one, it takes the place of the generator.
    mutator: Option<Mutator>,
    /// The lists of passes, which take turns.
    pipelines: Vec<Vec<String>>,
    /// The passes that come after the choice of banks. They get functions that have banks.
    banked: Vec<String>,
    pub validator: Arc<Validator>,
    /// Counts the rewrites.
    pub observer: Arc<Observer>,
}

impl Fuzzer {
    /// Checks the passes that `target` lists. With none, all the target's combiners and its
    /// legalizer run in their order. Some functions go as at `-O0`, and some skip the
    /// first combiner, which would leave the others little to do.
    pub fn new(target: TargetOptions, validator: Validator) -> Result<Fuzzer, Error> {
        let empty = Input::read("", "name: empty\n".as_bytes(), &target)?;
        let (backend, module) = (empty.backend, &empty.module);
        let select = |names: &[&str]| -> Vec<String> {
            let is_present = |name: &str| backend.passes().iter().any(|pass| pass.name == name);
            let names = names.iter().filter(|name| is_present(name) && Validator::covers(name));
            names.map(|&name| name.to_owned()).collect()
        };
        let halves = |level| {
            let mut halves = backend.pipeline(level).split(|&name| name == "regbankselect");
            [(); 2].map(|()| select(halves.next().unwrap_or_default()))
        };
        let ([full, banked], [quick, _]) = (halves(OptLevel::O2), halves(OptLevel::O0));
        let late = full.iter().skip(1).cloned().collect();
        let mut pipelines = match &target.passes[..] {
            [] => [vec![full; 4], vec![late; 3], vec![quick], vec![banked.clone(); 2]].concat(),
            passes => vec![passes.to_vec()],
        };
        pipelines.retain(|passes| !passes.is_empty());
        Pipeline::of_passes(&empty, &pipelines[0], Options::default())?;
        let pointer = Type::pointer(0, module.data_layout().pointer_bits(0));
        let function = module.read_function(0)?;
        let lane_index = Type::scalar(backend.target().vector_index_bits(&function));
        let generator = Generator::new(function.facts(), pointer, lane_index);
        let (validator, observer) = (Arc::new(validator), Arc::default());
        Ok(Fuzzer { target, generator, mutator: None, pipelines, banked, validator, observer })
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
            None => self.generator.function(seed, self.banked.contains(&self.passes(seed)[0])),
        }
    }

    fn passes(&self, seed: u64) -> &[String] {
        &self.pipelines[(seed % self.pipelines.len() as u64) as usize]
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
        let (text, passes) = (self.function(seed), self.passes(seed));
        let input = Input::read("<generated>", text.into_bytes(), &self.target);
        if self.mutator.is_some() && !input.as_ref().is_ok_and(|input| input.functions().is_ok()) {
            return Ok(());
        }
        let input = input?;
        // A function that cannot be legalized has still tested the passes before.
        let options = Options {
            abort_mode: AbortMode::Continue,
            observer: Some(self.observer.clone()),
            ..input.default_options(OptLevel::O2)
        };
        let validator = Some(self.validator.clone());
        let run = RunOptions { verify_each: true, validator, ..RunOptions::default() };
        Pipeline::of_passes(&input, passes, options)?
            .run(&run, None, &mut std::io::sink())
            .map(drop)
    }
}
