//! Checks that one function refines another.

use rllc_mir::Int;

use crate::machine::{self, Code, Observation, Shared, Stop, Trace};
use crate::semantics::{DRAWN, Evaluator};
use crate::solver::{Finding, Solver, check_refinement};
use crate::term::{self, Choice, Model, Sampler, Term, Unknown};
use crate::verdict::{Counterexample, GAVE_UP, Options, Trial, Verdict, shrink};

/// The runs that come before an attempt at a proof.
const FIRST_SAMPLES: u64 = 16;

/// Proves that `after` refines `before`, or refutes it, or else tests it.
pub fn check_pair(before: Code<'_>, after: Code<'_>, options: &Options) -> Verdict {
    let pair = Pair::new(before, after, options);
    if let refuted @ Verdict::Refuted(_) = pair.test(FIRST_SAMPLES.min(options.samples), "") {
        return refuted;
    }
    match term::scope(|| pair.prove()) {
        Ok(Finding::Holds) => Verdict::Proved,
        Ok(Finding::Fails(model)) => match pair.trial(model, Choice::empty(), options.solver()) {
            Trial::Differs(found, inputs) => pair.refute(found, inputs, Choice::empty()),
            Trial::Inconclusive(reason) => pair.test(options.samples, &reason),
            _ => pair.test(options.samples, "it depends on an operation without exact semantics"),
        },
        Ok(Finding::Undecided) => pair.test(options.samples, GAVE_UP),
        Err(reason) => pair.test(options.samples, &reason),
    }
}

/// Runs both functions on seeded inputs, without an attempt at a proof.
pub fn test_pair(before: Code<'_>, after: Code<'_>, options: &Options) -> Verdict {
    Pair::new(before, after, options).test(options.samples, "no proof was asked for")
}

struct Pair<'a> {
    before: Code<'a>,
    after: Code<'a>,
    options: &'a Options,
}

struct Runs {
    evaluator: Evaluator,
    before: Trace,
    after: Trace,
    before_is_undefined: Term,
}

impl Runs {
    fn check(&mut self, solver: Solver) -> Finding {
        let mut goals = vec![!self.evaluator.undefined];
        goals.extend(Observation::new(&self.before, &self.after).goals(&mut self.evaluator));
        check_refinement(solver, self.before_is_undefined, &goals)
    }
}

impl<'a> Pair<'a> {
    fn new(before: Code<'a>, after: Code<'a>, options: &'a Options) -> Pair<'a> {
        Pair { before, after, options }
    }

    fn run(&self, inputs: Option<Model>, drawn_choices: Choice) -> Result<Runs, Stop> {
        let mut evaluator = Evaluator::new(self.options.conventions, inputs);
        evaluator.drawn_choices = drawn_choices;
        let mut shared =
            Shared::new(self.before.function, !self.options.may_resize_volatile_accesses);
        let before = machine::run(self.before, &mut evaluator, &mut shared)?;
        let before_is_undefined = evaluator.start_target();
        let after = match machine::run(self.after, &mut evaluator, &mut shared) {
            Err(_) if before_is_undefined == Term::TRUE => Trace::default(),
            outcome => outcome?,
        };
        Ok(Runs { evaluator, before, after, before_is_undefined })
    }

    fn prove(&self) -> Result<Finding, String> {
        let mut runs = self.run(None, Choice::empty()).map_err(|stop| stop.to_string())?;
        if runs.before.has_call || runs.after.has_call {
            return Err("it has a call".to_owned());
        }
        Ok(runs.check(self.options.solver()))
    }

    fn test(&self, samples: u64, reason: &str) -> Verdict {
        let constants = |Code { function, .. }: Code<'a>| {
            let operands = function.all_insts().flat_map(|inst| function.operands(inst));
            operands.filter_map(|&o| function.int(o).or_else(|| Some(function.float(o)?.to_bits())))
        };
        let notable: Vec<Int> = constants(self.before).chain(constants(self.after)).collect();
        let solver = self.options.solver().share(2);
        let (mut inputs, mut obstacle) = (0, None);
        for sample in (0..samples).take_while(|_| !solver.is_late()) {
            // Boundary values come first: they make the better counterexamples.
            let seed = self.options.seed.wrapping_mul(samples).wrapping_add(sample + 1);
            // Choosing alike on both sides is quick, and nearly always makes them agree.
            let drawn = Model::sampled(Sampler::new(seed, &notable));
            let trial = match self.trial(drawn, Choice::SOURCE | Choice::TARGET, solver) {
                Trial::Differs(_, read) => self.trial(read, Choice::TARGET, solver.share(4)),
                settled => settled,
            };
            match trial {
                Trial::Agrees => inputs += 1,
                Trial::Vacuous => {}
                Trial::Differs(found, read) => return self.refute(found, read, Choice::TARGET),
                Trial::Inconclusive(reason) => obstacle = Some(reason),
            }
        }
        match inputs {
            0 => Verdict::Unknown { reason: obstacle.unwrap_or_else(|| reason.to_owned()) },
            _ => Verdict::Tested { inputs, reason: reason.to_owned() },
        }
    }

    fn refute(&self, found: Counterexample, inputs: Model, drawn: Choice) -> Verdict {
        let solver = self.options.solver().share(8);
        Verdict::Refuted(shrink(found, inputs, solver, |inputs| self.trial(inputs, drawn, solver)))
    }

    /// Runs both functions on the interpreter.
    fn trial(&self, mut inputs: Model, drawn_choices: Choice, solver: Solver) -> Trial {
        inputs.variables.clear();
        term::scope(|| {
            let mut runs = match self.run(Some(inputs), drawn_choices) {
                Ok(runs) if runs.before_is_undefined == Term::TRUE => return Trial::Vacuous,
                Ok(runs) => runs,
                Err(stop) => return Trial::Inconclusive(stop.to_string()),
            };
            let mut choices = match runs.check(solver) {
                Finding::Holds => return Trial::Agrees,
                Finding::Undecided => {
                    return Trial::Inconclusive(GAVE_UP.into());
                }
                Finding::Fails(choices) => choices,
            };
            let observation = Observation::new(&runs.before, &runs.after);
            if let Some(caveat) = observation.caveat() {
                return Trial::Inconclusive(caveat);
            }
            let [before, mut after] = observation.describe(&mut runs.evaluator, &mut choices);
            if choices.value(runs.evaluator.undefined).is_one() {
                after = vec!["has undefined behaviour".to_owned()];
            }
            let read = runs.evaluator.inputs.unwrap_or_default();
            let inputs = describe_inputs(&read, &runs.before, &mut choices);
            Trial::Differs(Counterexample { inputs, before, after }, read)
        })
    }
}

/// The registers, then the memory that the source touches, then the results of events.
fn describe_inputs(inputs: &Model, trace: &Trace, choices: &mut Model) -> Vec<String> {
    let spans: Vec<(u64, u32)> = (trace.accesses.iter())
        .filter_map(|access| Some((choices.value(access.address).to_u64()?, access.size)))
        .collect();
    let is_touched =
        |at: u64| spans.iter().any(|&(start, size)| at.wrapping_sub(start) < size.into());
    let (mut lines, mut memory) = (Vec::new(), Vec::new());
    for (Unknown { name, arguments, .. }, value) in &inputs.unknowns {
        let value = format!("{:#x}", value.to_unsigned());
        match (&**name, &arguments[..]) {
            _ if name.starts_with(DRAWN) => {}
            (_, []) => lines.push(format!("{name} = {value}")),
            ("memory", [address]) => {
                memory.extend(address.to_u64().filter(|&at| is_touched(at)).map(|at| (at, value)));
            }
            (_, [position]) => lines.push(format!("{name} {position} = {value}")),
            _ => {}
        }
    }
    memory.sort_unstable();
    for run in memory.chunk_by(|low, high| low.0 + 1 == high.0) {
        let bytes: Vec<&str> = run.iter().map(|(_, byte)| byte.as_str()).collect();
        lines.push(format!("memory at {:#x} = <{}>", run[0].0, bytes.join(", ")));
    }
    lines
}
