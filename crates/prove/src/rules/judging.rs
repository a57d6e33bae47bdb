//! Decides whether what an arm leaves refines what it matched, in one case.

use indexmap::IndexSet;
use rllc_mir::{Facts, op};

use super::contracts::{contraction_is_allowed, may_be_undef};
use super::emitted::Selection;
use super::graph::{Graph, Instruction, is_shared, used_bits};
use super::solving::{Lemmas, substituted};
use super::values::{Undefs, Values, input};
use super::{Outcome, UndefCaveat, contraction, memory};
use crate::formula::{Exit, Operand, RegisterId};
use crate::semantics::{APPROXIMATE, Conventions, DRAWN, Evaluator, Lane, Value};
use crate::solver::{Answer, Finding, Solver, check_refinement, conjuncts};
use crate::term::{self, Model, Op, Substitution, Term};
use crate::verdict::{Counterexample, Trial, shrink};

/// An input that new code reads more often than this is not tried as undef.
const MAX_UNDEF_READS: usize = 8;

/// One case of an arm.
pub struct Rewrite<'a> {
    pub facts: &'a Facts,
    pub conventions: Conventions,
    pub lemmas: &'a Lemmas,
    pub before: &'a Graph,
    pub after: &'a Graph,
    pub guard: Term,
    /// The registers of whose values the guard speaks.
    pub observed: &'a IndexSet<RegisterId>,
    /// A test without a contract.
    pub guess: Option<&'a str>,
    pub selection: Option<&'a Selection<'a>>,
}

/// The old code, run.
struct Source<'a> {
    values: Values<'a>,
    evaluator: Evaluator,
    /// What uses of the results see.
    results: Vec<(RegisterId, Value)>,
    /// When anything is right.
    excuse: Term,
}

/// Both sides, run.
struct Claim<'a> {
    before: Values<'a>,
    after: Values<'a>,
    excuse: Term,
    /// Each with what the new code does if it is false, where its values do not show that.
    goals: Vec<(Term, &'static str)>,
}

/// An operation whose results the solver was free to make up.
fn opaque_operation(goals: &[Term]) -> bool {
    let is_drawn = |term: Term| matches!(term.op(), Op::Apply(name) if name.starts_with(DRAWN));
    term::subterms(goals).into_iter().any(is_drawn)
}

impl<'a> Rewrite<'a> {
    /// `failure` is why the arm's actions did not all run. Unless `is_known_to_apply`, a case that
    /// holds only because its guard cannot is no match.
    pub fn judge(
        &self,
        failure: Option<Exit>,
        solver: Solver,
        is_known_to_apply: bool,
    ) -> Result<Outcome, Exit> {
        let undefs = Undefs::default();
        let source = self.run_source(&undefs)?;
        let excuse = source.excuse;
        let applies = || !matches!(solver.solve(!excuse), Answer::Unsatisfiable);
        let holds =
            || if is_known_to_apply || applies() { Ok(Outcome::Holds) } else { Err(Exit::NoMatch) };
        let claim = failure.map_or_else(|| self.run_target(source, &undefs), Err);
        let mut claim = claim.map_err(|exit| if applies() { exit } else { Exit::NoMatch })?;
        let is_missing = |(exists, _): &&(Term, String)| {
            *exists != Term::TRUE
                && !matches!(solver.solve(!excuse & !*exists), Answer::Unsatisfiable)
        };
        let missing = claim.after.emitted.needs.iter().find(is_missing).map(|(_, needs)| {
            Exit::Unsupported(format!("{needs}, which the rule does not ask for"))
        });
        let holds = || missing.map_or_else(holds, Err);
        if let Some(is_permitted) = contraction::permission(self.before, self.after)
            && let Answer::Unsatisfiable = solver.solve(self.guard & !is_permitted)
        {
            return holds();
        }

        let goals = claim.goals();
        let approximate = Term::int(64, APPROXIMATE.bits().into());
        let is_exact = |instruction: &Instruction| (instruction.flags & approximate).is_zero();
        let is_exact = Term::all(self.before.instructions.iter().map(is_exact));
        let inputs = match self.lemmas.check(solver, excuse, &goals) {
            Finding::Holds => return holds(),
            Finding::Fails(_) if is_exact != Term::TRUE => {
                claim.excuse |= !is_exact | contraction_is_allowed();
                self.lemmas.check(solver, claim.excuse, &goals)
            }
            finding => finding,
        };
        let inputs = match inputs {
            Finding::Fails(inputs) => inputs,
            Finding::Undecided => return Ok(Outcome::Undecided),
            Finding::Holds => return Err(Exit::unsupported("it relies on a fast-math flag")),
        };
        if opaque_operation(&goals) {
            return Err(Exit::unsupported("it depends on a result that the semantics leaves open"));
        }
        Ok(match claim.trial(inputs, solver) {
            Trial::Differs(found, read) => {
                let (found, _) = shrink(found, read, solver, |model| claim.trial(model, solver));
                match self.guess {
                    Some(test) => Outcome::FailsUnless(test.to_owned(), found),
                    None => Outcome::Fails(found),
                }
            }
            _ => Outcome::Undecided,
        })
    }

    /// For a case that holds while no input is undef: whether that matters.
    ///
    /// It can only if new code reads an input twice, or the old code freezes. The worst undef is
    /// then one that has just the values that the new code sees.
    pub fn judge_undefs(&self, solver: Solver) -> Option<UndefCaveat> {
        let (guard, graph) = (conjuncts(self.guard), self.before);
        let is_input = |&id: &RegisterId| {
            let register = &graph.registers[id];
            register.definition.is_none()
                && register.alias.is_none()
                && register.constant.is_none()
                && !guard.contains(&!may_be_undef(id))
        };
        let inputs: Vec<RegisterId> = (0..graph.registers.len()).filter(is_input).collect();
        let uses = self.uses_of_results();
        let reads = |input: RegisterId| {
            let kept = graph.results().filter(|&id| !self.is_gone(id));
            uses * kept.map(|id| self.reads(id, input)).max().unwrap_or(0)
        };
        let count = inputs.iter().map(|&input| reads(input)).max().filter(|&count| count > 1)?;
        let try_with = |registers: Vec<RegisterId>| {
            let undefs = Undefs { registers, count: count.min(MAX_UNDEF_READS) };
            let claim =
                self.run_source(&undefs).and_then(|source| self.run_target(source, &undefs));
            let Ok(claim) = claim else { return Finding::Undecided };
            match self.lemmas.check(solver, claim.excuse, &claim.goals()) {
                Finding::Fails(_) if opaque_operation(&claim.goals()) => Finding::Undecided,
                finding => finding,
            }
        };
        let is_wrong = match try_with(inputs.clone()) {
            Finding::Holds if count <= MAX_UNDEF_READS => return None,
            finding => matches!(finding, Finding::Fails(_)) && self.guess.is_none(),
        };
        let suspects: Vec<RegisterId> = inputs.into_iter().filter(|&id| reads(id) > 1).collect();
        let is_enough =
            |&&id: &&RegisterId| is_wrong && matches!(try_with(vec![id]), Finding::Fails(_));
        let culprit = match &suspects[..] {
            [only] => Some(only),
            _ => suspects.iter().find(is_enough),
        };
        let input = culprit.map_or("an input".to_owned(), |&id| graph.registers[id].name.clone());
        Some(UndefCaveat { input, is_wrong })
    }

    /// By how many paths the new code computes `register` from `input`.
    fn reads(&self, register: RegisterId, input: RegisterId) -> usize {
        let mut counts = vec![None; self.after.registers.len()];
        counts[self.after.resolve(input)] = Some(1);
        paths(self.after, register, &mut counts)
    }

    /// That a value is frozen shows only in two uses of it.
    fn uses_of_results(&self) -> usize {
        1 + usize::from(self.before.instructions.iter().any(|i| i.opcode == op::G_FREEZE))
    }

    /// A result without the bits that the guard says are not read.
    fn used_part(&self, register: RegisterId, value: &Value) -> Value {
        let count = self.selection.map(|_| used_bits(register));
        match (count.filter(|count| term::subterms(&[self.guard]).contains(count)), &value[..]) {
            (Some(count), [lane]) => Value::scalar(
                lane.map(|bits| bits & !(bits.like(-1) << count.clamp_to(bits.width()))),
            ),
            _ => value.clone(),
        }
    }

    fn is_gone(&self, register: RegisterId) -> bool {
        self.after.definition(register).is_some_and(|definition| definition.is_erased)
    }

    fn run_source<'b>(&'b self, undefs: &'b Undefs) -> Result<Source<'b>, Exit> {
        let mut evaluator = Evaluator::new(self.conventions, None);
        let mut values = Values::new(self.before, self.facts, undefs);
        values.run_all(&mut evaluator)?;
        let mut results = Vec::new();
        for id in
            self.before.results().flat_map(|id| std::iter::repeat_n(id, self.uses_of_results()))
        {
            results.push((id, values.read(id, &mut evaluator)?));
        }
        // The guard holds of every value that an undef input may have.
        let mut worlds = vec![Substitution::default(); undefs.count.max(1)];
        let mentioned: IndexSet<Term> = term::subterms(&[self.guard]).into_iter().collect();
        for &id in self.observed {
            let (value, possible) =
                (values.read(id, &mut evaluator)?, values.possible_values(self.before.resolve(id)));
            let mut varies = Term::FALSE;
            if mentioned.contains(&may_be_undef(id)) {
                let again = values.read(id, &mut evaluator)?;
                let differ = |(a, b): (&Lane, &Lane)| a.bits.differs(b.bits) | a.poison ^ b.poison;
                varies = Term::any(value.iter().zip(again.iter()).map(differ));
            }
            for (number, world) in worlds.iter_mut().enumerate() {
                world.extend(stand_ins(id, self.before, possible.get(number).unwrap_or(&value)));
                world.insert(may_be_undef(id), varies);
            }
        }
        let guard = Term::all(worlds.iter().map(|world| substituted(self.guard, world)));
        let excuse = !guard | evaluator.start_target();
        Ok(Source { values, evaluator, results, excuse })
    }

    fn run_target<'b>(&'b self, source: Source<'b>, undefs: &'b Undefs) -> Result<Claim<'b>, Exit> {
        let Source { values: before, mut evaluator, results, excuse } = source;
        let mut after = Values::new(self.after, self.facts, undefs);
        after.selection = self.selection;
        after.run_all(&mut evaluator)?;
        let mut goals = vec![(!evaluator.undefined, "has undefined behaviour")];
        let validity = after.emitted.validity.iter();
        goals.extend(validity.map(|&is_valid| (is_valid, "has an operand that cannot be encoded")));
        for (id, old) in results {
            if self.is_gone(id) {
                goals.push((!is_shared(id), "erases a result that has other uses"));
                continue;
            }
            let new = after.read(id, &mut evaluator)?;
            let lanes = Lane::refinement(&self.used_part(id, &old), &self.used_part(id, &new));
            goals.extend(lanes.into_iter().map(|same| (is_shared(id).implies(same), "")));
        }
        let [old, new] = [&before, &after].map(|side| Term::any(side.emitted.branches.clone()));
        goals.push((old.equals(new), "branches otherwise"));
        goals.extend(memory::goals(&before.effects, &after.effects)?);
        Ok(Claim { before, after, excuse, goals })
    }
}

/// Each unknown by which contracts have spoken of a register, with what it stands for.
pub fn stand_ins(register: RegisterId, graph: &Graph, value: &Value) -> Vec<(Term, Term)> {
    let unknowns = input(register, graph.registers[register].ty, 0);
    let lanes = unknowns.iter().zip(value.iter());
    let pairs = lanes.flat_map(|(from, to)| [(from.bits, to.bits), (from.poison, to.poison)]);
    pairs.filter(|(from, to)| from != to).collect()
}

fn paths(graph: &Graph, register: RegisterId, counts: &mut [Option<usize>]) -> usize {
    let register = graph.resolve(register);
    if counts[register].is_none() {
        let inputs = graph.definition(register).into_iter().flat_map(Instruction::inputs);
        counts[register] = Some(
            inputs
                .map(|input| paths(graph, input, counts))
                .fold(0, usize::saturating_add)
                .min(1000),
        );
    }
    counts[register].unwrap_or_default()
}

impl Claim<'_> {
    fn goals(&self) -> Vec<Term> {
        self.goals.iter().map(|&(goal, _)| goal).collect()
    }

    /// Runs the case on constants.
    fn trial(&self, mut inputs: Model, solver: Solver) -> Trial {
        let mut on_inputs = |term: Term| {
            let is_input = |part: Term| matches!(part.op(), Op::Apply(_));
            term.rebuild(&term::subterms(&[term]), |part| {
                is_input(part).then(|| inputs.value(part).into())
            })
        };
        let goals: Vec<Term> = self.goals().into_iter().map(&mut on_inputs).collect();
        let Finding::Fails(choices) = check_refinement(solver, on_inputs(self.excuse), &goals)
        else {
            return Trial::Agrees;
        };
        let model = &mut Model { variables: choices.variables, sampler: None, ..inputs };
        let matched: &Graph = self.before.graph;
        let before = self.before.describe(model, |_| true);
        let mut after = self.after.describe(model, |id| id >= matched.instructions.len());
        for id in matched.results() {
            let register = &self.after.graph.registers[id];
            if register.alias.is_some() || register.definition.is_none() {
                let new = self.after.operand(&Operand::Register(id), model);
                let value = self.after.value(self.after.graph.resolve(id), model);
                after.push((
                    format!("{}:{} = {new}", register.name, register.ty),
                    value.unwrap_or_default(),
                ));
            }
        }
        let width = before.iter().chain(&after).map(|(code, _)| code.len()).max().unwrap_or(0);
        let [before, mut after] = [before, after].map(|lines| {
            lines
                .iter()
                .map(|(code, value)| format!("{code:width$}  // {value}"))
                .collect::<Vec<_>>()
        });
        let broken = self.goals.iter().filter(|(goal, _)| model.value(*goal).is_zero());
        let faults: IndexSet<&str> =
            broken.map(|&(_, fault)| fault).filter(|f| !f.is_empty()).collect();
        after.extend(faults.into_iter().map(str::to_owned));
        let inputs = self.before.describe_inputs(model);
        Trial::Differs(Counterexample { inputs, before, after }, model.clone())
    }
}
