//! The two attempts at a proof.
//!
//! The first suits a pass over real code. The new code runs first; the old code makes the same
//! choices and [takes up its terms](Sweep), and each obligation is looked at locally. The second
//! leaves the old code's choices open and asks about the whole, which suits a small function.

use rustc_hash::FxHashSet;

use super::Pair;
use super::obligations::{Obligation, Runs, Subject};
use crate::machine::{Mode, Side, Stop, Sweep, World};
use crate::semantics::Evaluator;
use crate::solver::{Answer, Cuts, Finding, Solver, check_refinement, why_undecided};
use crate::term::{self, Choice, Model, Term};
use crate::verdict::{Counterexample, Trial};

/// How many instructions back an obligation is looked at before it is looked at whole.
const DEPTHS: [u32; 5] = [1, 2, 3, 5, 8];
const MAX_SUSPECTS: usize = 4;

pub enum Failure {
    Refuted(Counterexample),
    /// Tests may make up for the proof.
    OutOfReach(String),
    /// The two differ in something that has no semantics.
    NotModelled(String),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        match stop {
            Stop::Unsupported(_) => Failure::NotModelled(stop.to_string()),
            Stop::Loop(_) | Stop::TooLarge => Failure::OutOfReach(stop.to_string()),
        }
    }
}

/// What stopped an attempt: inputs that break an obligation, if the solver found any.
struct Setback {
    inputs: Option<Box<Model>>,
    reason: Failure,
}

impl<T: Into<Failure>> From<T> for Setback {
    fn from(reason: T) -> Setback {
        Setback { inputs: None, reason: reason.into() }
    }
}

impl Pair<'_> {
    pub(super) fn prove(&self) -> Result<(), Failure> {
        let (solver, has_loop) = (self.options.solver(), self.plan.has_loop());
        let first =
            term::scope(|| self.prove_locally(if has_loop { solver } else { solver.share(2) }));
        let first = match first.map_err(|setback| self.replay(setback)) {
            Err(Failure::OutOfReach(reason) | Failure::NotModelled(reason)) if !has_loop => reason,
            outcome => return outcome,
        };
        term::scope(|| self.prove_whole(solver)).map_err(|setback| match self.replay(setback) {
            // The first attempt also says where it is stuck.
            Failure::OutOfReach(reason) if first.starts_with(&reason) => Failure::OutOfReach(first),
            failure => failure,
        })
    }

    fn replay(&self, Setback { inputs, reason }: Setback) -> Failure {
        match inputs.map(|inputs| {
            self.trial(*inputs, None, Choice::empty(), self.options.solver().share(2)).0
        }) {
            Some(Trial::Differs(found, read)) => {
                Failure::Refuted(self.simplify(found, read, Choice::empty()))
            }
            Some(Trial::Inconclusive(caveat)) if !self.plan.has_loop() => {
                Failure::NotModelled(caveat)
            }
            _ => reason,
        }
    }

    pub(super) fn world(&self, mode: Mode) -> World<'_> {
        World::new(&self.plan, Evaluator::new(self.options.conventions, None), mode, None)
    }

    /// Runs the new code first. Returns the obligations, and where they can be cut short.
    fn sweep(&self, mode: Mode, solver: Solver) -> Result<(Runs<'_>, Vec<Obligation>, Cuts), Stop> {
        let mut world = self.world(mode);
        world.sweep = Some(Sweep::new(solver));
        world.evaluator.start_target();
        let after = world.run(Side::After)?;
        let after_is_undefined = world.evaluator.start_mirroring_source();
        world.sweep.iter_mut().for_each(Sweep::start_old_code);
        let before = world.run(Side::Before)?;
        let undefined = [world.evaluator.undefined, after_is_undefined];
        let mut runs = Runs { world, before, after, undefined };
        let obligations = runs.in_lockstep().unwrap_or_else(|| runs.by_position());
        let cuts = runs.world.sweep.take().map(|sweep| sweep.cuts).unwrap_or_default();
        Ok((runs, obligations, cuts))
    }

    /// Inputs on which the two seem to part before any loop repeats.
    pub(super) fn suspect_inputs(&self, solver: Solver) -> Vec<Model> {
        term::scope(|| {
            let Ok((runs, obligations, cuts)) = self.sweep(Mode::FirstTrip, solver.share(2)) else {
                return Vec::new();
            };
            let is_open =
                |at: &&Obligation| !cuts.proves(solver.share(8), at.premise, at.goal, &DEPTHS[..2]);
            let breaks = |at: &Obligation| match solver
                .share(2)
                .solve(!runs.undefined[0] & at.premise & !at.goal)
            {
                Answer::Satisfiable(inputs) => Some(inputs),
                _ => None,
            };
            let in_time = obligations.iter().take_while(|_| !solver.is_late());
            in_time.filter(is_open).filter_map(breaks).take(MAX_SUSPECTS).collect()
        })
    }

    fn prove_locally(&self, solver: Solver) -> Result<(), Setback> {
        let (runs, obligations, cuts) = self.sweep(Mode::Inductive, solver)?;
        for group in join_shared_choices(obligations).chunk_by(|a, b| a.premise == b.premise) {
            let premise = group[0].premise;
            if group.len() > 1
                && cuts.proves(solver, premise, Term::all(group.iter().map(|at| at.goal)), &[])
            {
                continue;
            }
            for &Obligation { goal, subject, .. } in group {
                if !cuts.proves(solver.share(2), premise, goal, &DEPTHS) {
                    let finding = check_refinement(solver, !premise, &[goal]);
                    self.judge(&runs, finding, |_| Some(subject))?;
                }
            }
        }
        self.check_fixtures(&runs)
    }

    fn prove_whole(&self, solver: Solver) -> Result<(), Setback> {
        let mut runs = Runs::old_code_first(self.world(Mode::FirstTrip))?;
        let obligations = runs.by_position();
        // All that the events have in common is an excuse for any of them.
        let excuse = !runs.world.is_possible
            | runs.before.events.first().map_or(Term::FALSE, |at| at.undefined);
        let goals: Vec<Term> = obligations.iter().map(|at| at.premise.implies(at.goal)).collect();
        let finding = match obligations.iter().all(|at| at.premise == !excuse) {
            true => check_refinement(
                solver,
                excuse,
                &obligations.iter().map(|at| at.goal).collect::<Vec<_>>(),
            ),
            false => check_refinement(solver, Term::FALSE, &goals),
        };
        let broken = |inputs: Option<&mut Model>| {
            let inputs = inputs?;
            let index = goals.iter().position(|&goal| inputs.value(goal).is_zero())?;
            Some(obligations[index].subject)
        };
        self.judge(&runs, finding, broken)?;
        self.check_fixtures(&runs)
    }

    fn judge(
        &self,
        runs: &Runs<'_>,
        finding: Finding,
        subject: impl FnOnce(Option<&mut Model>) -> Option<Subject>,
    ) -> Result<(), Setback> {
        let mut inputs = match finding {
            Finding::Holds => return Ok(()),
            Finding::Fails(inputs) => Some(inputs),
            Finding::Undecided => None,
        };
        let unexplained = runs.caveat().or_else(|| runs.new_function());
        let subject = subject(inputs.as_mut());
        let place = subject.map(|subject| format!(" ({})", runs.name(subject))).unwrap_or_default();
        let reason = match (subject, unexplained) {
            (Some(Subject::Promise(reason)), _) if inputs.is_some() => {
                Failure::NotModelled(reason.to_owned())
            }
            (_, Some(reason)) => Failure::NotModelled(reason),
            _ if inputs.is_none() => Failure::OutOfReach(why_undecided() + &place),
            (Some(Subject::Stray { .. }), _) => Failure::NotModelled(
                "the old code does not vouch for an access, or for its memory operand".to_owned(),
            ),
            _ if self.plan.has_loop() => {
                Failure::OutOfReach(format!("a loop needs a stronger invariant{place}"))
            }
            (Some(Subject::UndefinedBehaviour), _) => Failure::NotModelled(
                "the new code may have undefined behaviour before the old has".to_owned(),
            ),
            _ if !runs.before.licences.is_empty() => {
                Failure::OutOfReach("it may rely on a fast-math flag".to_owned())
            }
            _ => Failure::NotModelled("it depends on something without exact semantics".to_owned()),
        };
        Err(Setback { inputs: inputs.map(Box::new), reason })
    }

    fn check_fixtures(&self, runs: &Runs<'_>) -> Result<(), Setback> {
        let [old, new] = [&runs.before, &runs.after].map(|trace| &trace.fixtures);
        let gap = runs.before.gap.as_ref().or(runs.after.gap.as_ref());
        let reason = match self.plan.layout.obstacle.as_ref().or(gap) {
            Some(obstacle) => Failure::NotModelled(obstacle.clone()),
            None if old != new => Failure::NotModelled(
                "a label, a marker or an access without exact semantics has changed".to_owned(),
            ),
            None if self.plan.splits_volatile_accesses => Failure::OutOfReach(
                "a volatile access that is not legal for the target is split".to_owned(),
            ),
            None => return Ok(()),
        };
        Err(reason.into())
    }
}

/// Obligations that share a choice of the old code have to be met together.
fn join_shared_choices(obligations: Vec<Obligation>) -> Vec<Obligation> {
    let mut joined: Vec<(Obligation, FxHashSet<Term>)> = Vec::new();
    for mut next in obligations {
        let mut choices = FxHashSet::from_iter(next.goal.variables(Choice::SOURCE));
        // Where a path is taken does not depend on these choices; only undefined behaviour does.
        for (earlier, its_choices) in
            joined.extract_if(.., |at| !at.1.is_disjoint(&choices)).collect::<Vec<_>>()
        {
            if earlier.premise != next.premise {
                next.goal = next.premise.implies(next.goal);
                next.premise = Term::TRUE;
            }
            next.goal &= if earlier.premise == next.premise {
                earlier.goal
            } else {
                earlier.premise.implies(earlier.goal)
            };
            choices.extend(its_choices);
        }
        joined.push((next, choices));
    }
    joined.into_iter().map(|(obligation, _)| obligation).collect()
}
