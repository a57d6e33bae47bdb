//! Decides whether a term can be true, within a budget.
//!
//! The cheap methods come first: sampled values, then a circuit without its multipliers, then
//! cases over a term with few values, then the whole circuit, and z3 if it is there. A solution
//! is always checked by evaluating the term.

mod blast;
mod budget;
mod circuit;
mod cuts;
mod one_bit;
mod reciprocal;
mod refinement;
#[cfg(test)]
mod tests;
mod z3;

use indexmap::IndexSet;
use rllc_mir::Int;
use rustc_hash::FxHashSet;

use crate::term::{self, Model, Op, Sampler, Substitution, Term};
use crate::work;
use blast::{Arithmetic, Blaster, is_hard};
pub use budget::Budget;
pub use cuts::Cuts;
pub use refinement::{Finding, check_refinement, independent_parts};

const SAMPLES: u64 = 12;
/// Enough cases for every shift amount, or every power of two with either sign.
const MAX_CASES: usize = 260;
const MAX_SPLITS: u32 = 4;
/// The conflicts of an attempt that comes before any split into cases.
const GLANCE: u64 = 1000;
/// Those of an attempt to compare shifts at one bit.
const ONE_BIT_EFFORT: u64 = 40_000;

/// A term, and all the values that it may have.
type Cases = (Term, Vec<Int>);

pub enum Answer {
    Satisfiable(Model),
    Unsatisfiable,
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Solver {
    budget: Budget,
    use_z3: bool,
}

/// Why this thread's last query has no answer.
pub fn why_undecided() -> String {
    match z3::take_failure() {
        Some(failure) => format!("z3 failed: {failure}"),
        None => "the solver reached its limit".to_owned(),
    }
}

impl Solver {
    /// A solver whose queries share `budget`.
    pub fn new(budget: Budget, use_z3: bool) -> Solver {
        Solver { budget, use_z3 }
    }

    pub fn is_late(self) -> bool {
        self.budget.is_spent()
    }

    /// An embedded solver with a part of the remaining budget.
    pub fn share(self, divisor: u32) -> Solver {
        Solver::new(self.budget.share(divisor), false)
    }

    pub fn solve(self, formula: Term) -> Answer {
        if formula == Term::FALSE {
            return Answer::Unsatisfiable;
        }
        let order = term::subterms(&[formula]);
        let notable: Vec<Int> = order.iter().filter_map(|term| term.value()).collect();
        for seed in (0..SAMPLES).take_while(|&seed| seed == 0 || !self.is_late()) {
            let mut model = Model::sampled(Sampler::new(seed, &notable));
            if term::evaluate(&order, &mut model)[&formula].is_one() {
                return Answer::Satisfiable(model);
            }
        }
        let embedded = self.share(if self.use_z3 { 2 } else { 1 });
        match checked(formula, embedded.search(reciprocal::replace_divisions(formula), MAX_SPLITS))
        {
            Answer::Unknown if self.use_z3 => {
                z3::solve(formula, self.budget.time_left()).unwrap_or(Answer::Unknown)
            }
            answer => answer,
        }
    }

    fn search(self, formula: Term, splits: u32) -> Answer {
        if formula == Term::FALSE {
            return Answer::Unsatisfiable;
        } else if self.is_late() {
            return Answer::Unknown;
        }
        let order = term::subterms(&[formula]);
        if splits + 1 >= MAX_SPLITS
            && let Some(weaker) = one_bit::weakened(formula, &order)
        {
            let solver = Solver::new(self.share(3).budget.at_most(ONE_BIT_EFFORT), false);
            if weaker == Term::FALSE
                || matches!(solver.blast(weaker, Arithmetic::Abstract), Answer::Unsatisfiable)
            {
                return Answer::Unsatisfiable;
            }
        }
        let hard: Vec<Term> = order.iter().copied().filter(|&term| is_hard(term)).collect();
        let is_easy = hard.is_empty();
        let pivots = pivots(if is_easy { &order } else { &hard });
        // A constant of a rule that says how far to shift has few values, and each is trivial.
        let amounts: Vec<Term> =
            pivots.iter().copied().filter(|&term| is_leaf(term) && term.width() > 1).collect();
        if is_easy && splits > 0 && !amounts.is_empty() {
            let glance = Solver::new(self.share(4).budget.at_most(GLANCE), false);
            match glance.blast(formula, Arithmetic::Exact) {
                Answer::Unknown => {}
                answer => return answer,
            }
            if let Some(cases) = self.share(4).fewest_cases(formula, &amounts) {
                return self.search_cases(formula, &order, cases, splits - 1);
            }
        }
        let first = self.share(if is_easy { [1, 2][usize::from(splits > 0)] } else { 8 });
        match first.blast(formula, Arithmetic::Abstract) {
            Answer::Unknown if splits > 0 => {}
            Answer::Unknown => return self.blast(formula, Arithmetic::Exact),
            answer => return answer,
        }
        if let Some(pinned) = self.share(8).pin_inputs(formula, &order) {
            return checked(formula, self.search(pinned, splits - 1));
        }
        match self.share(4).fewest_cases(formula, &pivots) {
            Some(cases) => self.search_cases(formula, &order, cases, splits - 1),
            None => self.blast(formula, Arithmetic::Exact),
        }
    }

    fn search_cases(self, formula: Term, order: &[Term], cases: Cases, splits: u32) -> Answer {
        let (pivot, values) = cases;
        for value in values.into_iter().map(Term::from) {
            if self.is_late() {
                return Answer::Unknown;
            }
            work::spend(order.len() as u64);
            let case = formula.rebuild(order, |term| (term == pivot).then_some(value));
            match self.search(case & pivot.equals(value), splits) {
                Answer::Unsatisfiable => {}
                answer => return checked(formula, answer),
            }
        }
        Answer::Unsatisfiable
    }

    fn blast(self, formula: Term, arithmetic: Arithmetic) -> Answer {
        let Some(mut blaster) = Blaster::new(formula, arithmetic, self.budget) else {
            return Answer::Unknown;
        };
        match blaster.circuit.solve(&[]) {
            Some(true) => checked(formula, Answer::Satisfiable(blaster.model())),
            Some(false) => Answer::Unsatisfiable,
            None => Answer::Unknown,
        }
    }

    /// `formula` with constants for the inputs that its guards leave one value, if there are any.
    fn pin_inputs(self, formula: Term, order: &[Term]) -> Option<Term> {
        let is_input = |term: &&Term| is_leaf(**term) && term.width() > 1;
        let only_value = |&input: &Term| {
            let values = self.values_of(assumptions(formula, input), input, 2)?;
            Some((input, Term::from(values.into_iter().next()?)))
        };
        let in_time = order.iter().filter(is_input).take_while(|_| !self.is_late());
        let pins: Substitution = in_time.filter_map(only_value).collect();
        let pinned = formula.rebuild(order, |term| pins.get(&term).copied());
        let is_simpler = term::subterms(&[pinned]).len() + 4 * pins.len() < order.len();
        let pinned = pinned & Term::all(pins.iter().map(|(input, &value)| input.equals(value)));
        is_simpler.then_some(pinned)
    }

    /// The pivot that `formula` leaves the fewest values, with a list that holds them all.
    fn fewest_cases(self, formula: Term, pivots: &[Term]) -> Option<Cases> {
        let mut best: Option<Cases> = None;
        for (index, &pivot) in pivots.iter().enumerate().take_while(|_| !self.is_late()) {
            let limit = best.as_ref().map_or(MAX_CASES, |(_, values)| values.len());
            let solver = self.share((pivots.len() - index) as u32);
            let values = solver.values_of(assumptions(formula, pivot), pivot, limit);
            best = values.map(|values| (pivot, values)).or(best);
        }
        best
    }

    /// The values that `pivot` may have where `formula` holds, if there are fewer than `limit`.
    fn values_of(self, formula: Term, pivot: Term, limit: usize) -> Option<Vec<Int>> {
        // The comparison with a new input puts the pivot in the circuit without limiting it.
        let formula = formula & pivot.equals(Term::apply("pivot", &[], pivot.width()));
        let mut blaster = Blaster::new(formula, Arithmetic::Abstract, self.budget)?;
        let mut values = Vec::new();
        while blaster.circuit.solve(&[])? {
            let value = blaster.value(pivot);
            let wires = (0..).zip(blaster.wires(pivot));
            let other: Vec<_> = wires.map(|(at, wire)| wire.inverted_if(value.bit(at))).collect();
            blaster.circuit.require_any(&other);
            values.push(value);
            if values.len() >= limit {
                return None;
            }
        }
        Some(values)
    }
}

/// The parts of a conjunction.
pub fn conjuncts(formula: Term) -> IndexSet<Term> {
    let (mut pending, mut seen, mut parts) =
        (vec![(formula, true)], IndexSet::new(), IndexSet::new());
    while let Some((term, holds)) = pending.pop() {
        match (term.op(), holds) {
            _ if !seen.insert((term, holds)) => {}
            (Op::Not, _) => pending.push((term.arguments()[0], !holds)),
            (Op::And, true) | (Op::Or, false) => {
                pending.extend(term.arguments().into_iter().map(|part| (part, holds)));
            }
            _ => _ = parts.insert(if holds { term } else { !term }),
        }
    }
    parts
}

/// The easy conditions of a conjunction that concern `pivot`: its guards, rather than the goal.
fn assumptions(formula: Term, pivot: Term) -> Term {
    let mut kept = Vec::from_iter(conjuncts(formula));
    let mut relevant: FxHashSet<Term> =
        term::subterms(&[pivot]).into_iter().filter(|&t| is_leaf(t)).collect();
    let mut hard = FxHashSet::default();
    for term in term::subterms(&kept) {
        let arguments = term.arguments();
        relevant.extend(arguments.iter().any(|part| relevant.contains(part)).then_some(term));
        hard.extend(
            (is_hard(term) || arguments.iter().any(|part| hard.contains(part))).then_some(term),
        );
    }
    let is_flat = |term: Term| term.arguments().iter().all(|part| part.arguments().is_empty());
    let is_small = |term: Term| {
        term.arguments().into_iter().all(is_flat) && term::subterms(&[term]).len() <= 4
    };
    kept.retain(|condition| {
        !hard.contains(condition) && (relevant.contains(condition) || is_small(*condition))
    });
    Term::all(kept)
}

/// The terms below `roots` that are worth a split into cases: a constant in their place removes a
/// multiplier, a shifter or a selection.
fn pivots(roots: &[Term]) -> Vec<Term> {
    const MAX_PIVOTS: usize = 12;
    let mut found = IndexSet::new();
    for term in term::subterms(roots) {
        let arguments = term.arguments();
        match term.op() {
            Op::Shl | Op::LShr | Op::AShr => found.extend([arguments[1]]),
            Op::Select if roots.iter().all(|&root| is_hard(root)) => found.extend([arguments[0]]),
            _ if is_hard(term) => found.extend(arguments),
            _ => {}
        }
    }
    // An input that a guard pins down also fixes all that is computed from it.
    let below = term::subterms(&found.iter().copied().collect::<Vec<_>>());
    let inputs = below.into_iter().filter(|term| term.arguments().is_empty());
    let all: IndexSet<Term> = inputs.chain(found).collect();
    all.into_iter().filter(|term| !term.is_constant()).take(MAX_PIVOTS).collect()
}

fn is_leaf(term: Term) -> bool {
    term.arguments().is_empty() && !term.is_constant()
}

fn checked(formula: Term, mut answer: Answer) -> Answer {
    match &mut answer {
        Answer::Satisfiable(model) => {
            if model.value(formula).is_one() {
                answer
            } else {
                Answer::Unknown
            }
        }
        _ => answer,
    }
}
