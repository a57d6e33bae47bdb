//! One run of both functions on constants.

use indexmap::IndexSet;

use super::Pair;
use super::obligations::Runs;
use crate::machine::{Draws, Event, Mode, Side, Stop, Trace, World};
use crate::semantics::Evaluator;
use crate::solver::{Finding, Solver, check_refinement, why_undecided};
use crate::term::{self, Choice, Model, Term};
use crate::verdict::Trial;

/// How far a trial got.
#[derive(Default)]
pub struct Progress {
    /// The inputs that were read, in order.
    pub inputs: Model,
    /// The ranks of the blocks that were reached: the new code's, unless the trial was vacuous.
    pub blocks: Vec<usize>,
}

impl<'a> Runs<'a> {
    pub fn old_code_first(mut world: World<'a>) -> Result<Runs<'a>, Stop> {
        let before = world.run(Side::Before)?;
        let is_undefined = world.evaluator.start_target();
        let is_vacuous = is_undefined | !world.is_possible == Term::TRUE;
        let after = if is_vacuous { Trace::default() } else { world.run(Side::After)? };
        Ok(Runs { undefined: [is_undefined, world.evaluator.undefined], world, before, after })
    }

    /// Why the runs might differ although the rewrite is right.
    pub fn caveat(&self) -> Option<String> {
        fn new_in<'a>(one: &'a Trace, other: &Trace) -> Option<&'a Event> {
            let known: IndexSet<&str> = other.events.iter().map(|event| &*event.identity).collect();
            one.events.iter().find(|event| event.is_opaque && !known.contains(&*event.identity))
        }
        let plan = self.world.plan;
        // In a run on constants, the other side may merely have taken another path.
        let is_new = |event: &&Event, other| !plan.has_instruction(other, &event.identity);
        let added = new_in(&self.after, &self.before).filter(|event| is_new(event, Side::Before));
        // An instruction that merely vanishes, such as a call, is a fault whatever it means.
        let replaced = || {
            new_in(&self.before, &self.after)
                .filter(|at| at.label.starts_with("G_") && is_new(at, Side::After))
        };
        let unknown =
            added.or_else(replaced).map(|event| format!("{} has no semantics", event.label));
        let caveats =
            [&self.before.caveat, &self.after.caveat, &plan.layout.caveat, &plan.layout.obstacle];
        caveats.into_iter().find_map(Clone::clone).or(unknown)
    }

    /// Names an operation without semantics that only the new code has.
    pub fn new_function(&self) -> Option<String> {
        let name = self.after.unknown_functions.difference(&self.before.unknown_functions).min()?;
        let opcode = name.split(' ').find(|word| word.starts_with(char::is_uppercase));
        Some(format!("{} has no semantics", opcode.unwrap_or(name)))
    }
}

impl Pair<'_> {
    /// `drawn_choices` are taken from the inputs, and the others are left to the solver.
    pub(super) fn trial(
        &self,
        mut inputs: Model,
        draws: Option<Draws>,
        drawn_choices: Choice,
        solver: Solver,
    ) -> (Trial, Progress) {
        inputs.variables.clear();
        term::scope(|| {
            let mut evaluator = Evaluator::new(self.options.conventions, Some(inputs));
            evaluator.drawn_choices = drawn_choices;
            let mut runs = match Runs::old_code_first(World::new(
                &self.plan,
                evaluator,
                Mode::Concrete,
                draws,
            )) {
                Ok(runs) => runs,
                Err(stop) => return (Trial::Inconclusive(stop.to_string()), Progress::default()),
            };
            let is_vacuous = runs.undefined[0] | !runs.world.is_possible == Term::TRUE;
            let trial = if is_vacuous { Trial::Vacuous } else { compare(&mut runs, solver) };
            let trace = if is_vacuous { runs.before } else { runs.after };
            let inputs = runs.world.evaluator.inputs.unwrap_or_default();
            (trial, Progress { inputs, blocks: trace.blocks.into_keys().collect() })
        })
    }
}

fn compare(runs: &mut Runs<'_>, solver: Solver) -> Trial {
    let obligations = runs.by_position();
    let goals: Vec<Term> = obligations.iter().map(|at| at.premise.implies(at.goal)).collect();
    let is_unfinished = |trace: &Trace| trace.is_cut_short && trace.events.is_empty();
    let mut choices = match check_refinement(solver, Term::FALSE, &goals) {
        Finding::Holds if is_unfinished(&runs.before) || is_unfinished(&runs.after) => {
            return Trial::Inconclusive("it runs for too long".to_owned());
        }
        Finding::Holds => return Trial::Agrees,
        Finding::Undecided => return Trial::Inconclusive(why_undecided()),
        Finding::Fails(choices) => choices,
    };
    if let Some(caveat) = runs.caveat() {
        return Trial::Inconclusive(caveat);
    }
    match goals.iter().position(|&goal| choices.value(goal).is_zero()) {
        Some(index) if !runs.may_break_alias_claims() => {
            let found = runs.describe(obligations[index].subject, &mut choices);
            Trial::Differs(found, runs.world.evaluator.inputs.clone().unwrap_or_default())
        }
        _ => Trial::Vacuous,
    }
}
