//! Looks for inputs on which two functions differ, and keeps count of what has run.

use rllc_mir::{Int, op, print};
use rustc_hash::FxHashSet;

use super::Pair;
use super::obligations::Runs;
use crate::machine::{Draws, Mode, Side};
use crate::solver::{Answer, Solver};
use crate::term::{self, Choice, Model, Sampler};
use crate::verdict::{Counterexample, Trial, Verdict};

const UNDEF_SAMPLES: u64 = 16;

pub struct Search<'a> {
    pair: &'a Pair<'a>,
    /// The constants of both functions.
    notable: Vec<Int>,
    random: fastrand::Rng,
    tried: u64,
    agreed: u64,
    /// Why a trial came to nothing.
    obstacle: Option<String>,
    /// The inputs that got somewhere new. Half the trials vary one of them.
    corpus: Vec<Model>,
    /// The blocks that ran in a trial that counts, and in one where the old code was undefined.
    reached: [FxHashSet<usize>; 2],
}

impl<'a> Search<'a> {
    pub fn new(pair: &'a Pair<'a>) -> Search<'a> {
        let constants = |side| {
            let function = pair.plan.side(side).code.function;
            let operands = function.all_insts().flat_map(|inst| function.operands(inst));
            operands.filter_map(|&o| function.int(o).or_else(|| Some(function.float(o)?.to_bits())))
        };
        Search {
            pair,
            notable: constants(Side::Before).chain(constants(Side::After)).collect(),
            random: fastrand::Rng::with_seed(pair.options.seed),
            tried: 0,
            agreed: 0,
            obstacle: None,
            corpus: Vec::new(),
            reached: Default::default(),
        }
    }

    /// Goes on until there have been `count` trials.
    pub fn sample(&mut self, count: u64, solver: Solver) -> Option<Counterexample> {
        while self.tried < count && !solver.is_late() {
            let inputs = if self.tried % 2 == 1 { self.variation() } else { Model::default() };
            if let Some(found) = self.run(inputs, solver) {
                return Some(found);
            }
        }
        None
    }

    /// Inputs that got somewhere, without the last few that were read, or some in between.
    fn variation(&mut self) -> Model {
        let latest =
            self.corpus.len().saturating_sub(if self.random.bool() { 3 } else { usize::MAX });
        let mut inputs = self.random.choice(&self.corpus[latest..]).cloned().unwrap_or_default();
        let count = inputs.unknowns.len();
        for _ in 0..self.random.usize(1..4).min(count) {
            let count = inputs.unknowns.len();
            let start = self.random.usize(..=count);
            let length = [1, 1, 8, 16, count][self.random.usize(..5)];
            inputs.unknowns.drain(start..count.min(start + length));
        }
        inputs
    }

    /// A trial on `inputs`, with the rest drawn.
    fn run(&mut self, mut inputs: Model, solver: Solver) -> Option<Counterexample> {
        let pair = self.pair;
        self.tried += 1;
        let seed = pair.options.seed.wrapping_mul(pair.options.samples).wrapping_add(self.tried);
        inputs.sampler = Some(Sampler::new(seed, &self.notable));
        // Choosing alike on both sides is quick, and nearly always makes them agree.
        let draws = Draws::new(seed, &self.notable);
        let (mut trial, progress) =
            pair.trial(inputs, Some(draws), Choice::SOURCE | Choice::TARGET, solver);
        if let Trial::Differs(_, read) = trial {
            trial = pair.trial(read, None, Choice::TARGET, solver.share(4)).0;
        }
        let reached = &mut self.reached[usize::from(!matches!(trial, Trial::Agrees))];
        let known = reached.len();
        reached.extend(progress.blocks);
        self.corpus.extend((reached.len() > known).then_some(progress.inputs));
        match trial {
            Trial::Agrees => self.agreed += 1,
            Trial::Vacuous => {}
            Trial::Differs(found, read) => return Some(pair.simplify(found, read, Choice::TARGET)),
            Trial::Inconclusive(reason) => self.obstacle = Some(reason),
        }
        None
    }

    /// Inputs from the solver leave most values open, so each gets a few trials.
    fn run_each(&mut self, inputs: Vec<Model>, solver: Solver) -> Option<Counterexample> {
        let mut repeated = inputs.iter().cycle().take(3 * inputs.len());
        repeated.find_map(|inputs| self.run(inputs.clone(), solver))
    }

    /// A drawn undef is one value. These trials leave it to the solver, which tells its uses apart.
    fn run_with_undefs(&self, solver: Solver) -> Option<Counterexample> {
        let (pair, after) = (self.pair, self.pair.plan.side(Side::After).code.function);
        let has_undef = after.all_insts().any(|inst| after.opcode(inst) == op::G_IMPLICIT_DEF);
        let mut seeds = (0..UNDEF_SAMPLES).take_while(|_| has_undef && !solver.is_late());
        seeds.find_map(|seed| {
            let draws = Draws::new(seed, &self.notable);
            match pair.trial(Model::default(), Some(draws), Choice::empty(), solver.share(4)).0 {
                Trial::Differs(found, read) => Some(pair.simplify(found, read, Choice::empty())),
                _ => None,
            }
        })
    }

    /// The rank of the block of each instruction that only the new code has.
    fn changes(&self) -> Vec<usize> {
        let [old, new] = [Side::Before, Side::After].map(|side| self.pair.plan.side(side));
        let (before, after) = (old.code.function, new.code.function);
        let known: FxHashSet<String> =
            before.all_insts().map(|at| print::instruction(before, at)).collect();
        let changed = after
            .all_insts()
            .filter(|&at| !after.is_debug(at) && !known.contains(&print::instruction(after, at)));
        changed.filter_map(|inst| new.ranks.get(&after.block_of(inst)).copied()).collect()
    }

    /// Asks the solver for inputs that lead to the changes that have not run.
    fn inputs_for_the_rest(&self, solver: Solver) -> Vec<Model> {
        let mut missed = self.changes();
        missed.retain(|rank| !self.reached[0].contains(rank));
        missed.dedup();
        if missed.is_empty() {
            return Vec::new();
        }
        term::scope(|| {
            let Ok(runs) = Runs::old_code_first(self.pair.world(Mode::FirstTrip)) else {
                return Vec::new();
            };
            let is_valid = runs.world.is_possible & !runs.undefined[0];
            let solve = |rank| match solver.share(2).solve(is_valid & *runs.after.blocks.get(rank)?)
            {
                Answer::Satisfiable(inputs) => Some(inputs),
                _ => None,
            };
            missed.iter().take_while(|_| !solver.is_late()).filter_map(solve).collect()
        })
    }

    /// Runs the rest of the trials. `reason` says why there is no proof.
    pub fn finish(mut self, reason: &str) -> Verdict {
        let (samples, solver) = (self.pair.options.samples, self.pair.options.solver());
        let found = (self.sample(samples / 2, solver.share(4)))
            .or_else(|| self.run_each(self.pair.suspect_inputs(solver.share(2)), solver))
            .or_else(|| self.run_each(self.inputs_for_the_rest(solver.share(2)), solver))
            .or_else(|| self.run_with_undefs(solver.share(4)))
            .or_else(|| self.sample(samples, solver));
        found.map_or_else(|| self.verdict(reason), Verdict::Refuted)
    }

    pub fn verdict(&self, reason: &str) -> Verdict {
        if self.agreed == 0 {
            return Verdict::Unknown {
                reason: self.obstacle.clone().unwrap_or_else(|| reason.to_owned()),
            };
        }
        let changes = self.changes();
        let ran = changes.iter().filter(|rank| self.reached[0].contains(rank)).count();
        let reason = format!("{reason}; {ran} of {} changed instructions ran", changes.len());
        Verdict::Tested { inputs: self.agreed, reason }
    }
}
