//! Decides claims of the form: for all inputs and all choices of the target, the source has
//! choices that meet the goals.
//!
//! The source's choices are replaced by *strategies*, which compute them from the rest. If the
//! strategies so far leave no case open, the claim is proved. If an open case has no good choice
//! at all, it is refuted. Otherwise that case suggests one more strategy. Guessing strategies badly
//! costs time, never soundness.

use rllc_mir::Int;
use rustc_hash::FxHashSet;

use super::{Answer, Solver};
use crate::term::{self, Choice, Model, Op, Substitution, Term, Unknown};

const MAX_STRATEGIES: usize = 80;
const MAX_CANDIDATES: usize = 48;

pub enum Finding {
    Holds,
    /// Inputs and choices of the target that no choice of the source can match.
    Fails(Model),
    Undecided,
}

/// Checks that the source can always meet `excuse`, or else all of `goals`.
pub fn check_refinement(solver: Solver, excuse: Term, goals: &[Term]) -> Finding {
    if excuse == Term::TRUE {
        return Finding::Holds;
    }
    let mut pending = independent_parts(goals);
    // A first round with little time for each keeps a hard part from hiding a false one.
    for is_last_round in [pending.len() <= 1, true] {
        let mut undecided = Vec::new();
        for (index, &goal) in pending.iter().enumerate() {
            let solver =
                if is_last_round { solver } else { solver.share(4 * pending.len() as u32) };
            match check(solver, excuse | goal) {
                Finding::Holds => {}
                Finding::Undecided if is_last_round && index + 1 == pending.len() => {
                    return Finding::Undecided;
                }
                Finding::Undecided => undecided.push(goal),
                failure => return failure,
            }
        }
        if is_last_round && !undecided.is_empty() {
            return Finding::Undecided;
        }
        pending = undecided;
    }
    Finding::Holds
}

/// Joins the goals that share a choice of the source.
pub fn independent_parts(goals: &[Term]) -> Vec<Term> {
    let mut parts: Vec<(Term, FxHashSet<Term>)> = Vec::new();
    let mut seen = FxHashSet::default();
    for &goal in goals.iter().filter(|&&goal| goal != Term::TRUE && seen.insert(goal)) {
        let mut part = (goal, FxHashSet::from_iter(goal.variables(Choice::SOURCE)));
        if !part.1.is_empty() {
            let shared: Vec<_> = parts.extract_if(.., |old| !old.1.is_disjoint(&part.1)).collect();
            for (old, variables) in shared {
                part.0 &= old;
                part.1.extend(variables);
            }
        }
        parts.push(part);
    }
    parts.into_iter().map(|(goal, _)| goal).collect()
}

fn check(solver: Solver, claim: Term) -> Finding {
    let search = Search::new(solver, claim);
    let mut strategy = search.mirror();
    let mut open = !search.follow(claim, &strategy);
    for improve in [Search::share_undefs, Search::solve_equations] {
        if open != Term::FALSE && !strategy.is_empty() {
            strategy = improve(&search, strategy);
            open &= !search.follow(claim, &strategy);
        }
    }
    for _ in 0..MAX_STRATEGIES {
        let mut case = match solver.solve(open) {
            Answer::Satisfiable(case) => case,
            Answer::Unsatisfiable => return Finding::Holds,
            Answer::Unknown => break,
        };
        match solver.solve(search.in_case(&mut case)) {
            Answer::Satisfiable(witness) if !solver.is_late() => {
                strategy = search.generalize(case, witness, strategy);
                open &= !search.follow(claim, &strategy);
            }
            Answer::Unsatisfiable => return Finding::Fails(case),
            _ => break,
        }
    }
    Finding::Undecided
}

struct Search {
    solver: Solver,
    claim: Term,
    order: Vec<Term>,
    choices: Vec<Term>,
}

fn is_fixed(term: Term) -> bool {
    !term.depends_on(Choice::SOURCE)
}

impl Search {
    fn new(solver: Solver, claim: Term) -> Search {
        let (order, choices) = (term::subterms(&[claim]), claim.variables(Choice::SOURCE));
        Search { solver, claim, order, choices }
    }

    fn follow(&self, term: Term, strategy: &Substitution) -> Term {
        term.substitute(Choice::SOURCE, strategy)
    }

    /// Chooses as the target does at the same place, or else zero.
    fn mirror(&self) -> Substitution {
        let twin = |choice: Term| {
            let Op::Variable { origin, .. } = choice.op() else { return None };
            let kinds = [Choice::TARGET, Choice::TARGET | Choice::UNDEF];
            let origins = [origin, origin.first_place.into()].into_iter();
            let mut twins =
                origins.flat_map(|at| kinds.map(|k| Term::variable(k, at, choice.width())));
            twins.find(|twin| self.order.binary_search(twin).is_ok())
        };
        self.choices.iter().map(|&c| (c, twin(c).unwrap_or_else(|| c.like(0)))).collect()
    }

    /// The comparisons of something that the source can influence with something that it cannot.
    fn equations(&self) -> impl Iterator<Item = (Term, Term)> {
        self.order.iter().filter(|term| term.op() == Op::Equal).filter_map(|term| {
            let [a, b] = term.arguments()[..] else { return None };
            [(a, b), (b, a)].into_iter().find(|&(free, fixed)| !is_fixed(free) && is_fixed(fixed))
        })
    }

    /// Deals the bits of the target's undefs that have no twin to those of the source, in order.
    fn share_undefs(&self, mut strategy: Substitution) -> Substitution {
        let twins: FxHashSet<Term> = strategy.values().copied().collect();
        let mut spare = self.claim.variables(Choice::UNDEF);
        spare.retain(|undef| is_fixed(*undef) && !twins.contains(undef));
        let (mut offset, Some(bits)) = (0, (!spare.is_empty()).then(|| Term::join(spare))) else {
            return strategy;
        };
        for &choice in self.choices.iter().filter(|choice| choice.depends_on(Choice::UNDEF)) {
            if strategy[&choice].is_constant() && offset + choice.width() <= bits.width() {
                strategy.insert(choice, bits.extract(offset, choice.width()));
                offset += choice.width();
            }
        }
        strategy
    }

    /// Changes one choice for each part of each equation that `strategy` does not plainly meet.
    fn solve_equations(&self, mut strategy: Substitution) -> Substitution {
        let mut pending: Vec<(Term, Term)> = self.equations().collect();
        pending.reverse();
        let mut seen = FxHashSet::default();
        while let Some((free, fixed)) = pending.pop().filter(|_| !self.solver.is_late()) {
            match (free.op(), &free.arguments()[..]) {
                _ if is_fixed(free) || self.follow(free, &strategy) == fixed => {}
                (Op::Select, &[condition, a, b]) if is_fixed(condition) && seen.insert(free) => {
                    pending.extend([(a, fixed), (b, fixed)])
                }
                (Op::SignExtend, &[narrow]) => pending.push((narrow, fixed.zext(narrow.width()))),
                (Op::Concat, &[high, low]) => pending.extend([
                    (high, fixed.extract(low.width(), high.width())),
                    (low, fixed.zext(low.width())),
                ]),
                _ => {
                    let last = self.invert(free, fixed, &strategy).into_iter().max();
                    strategy.extend(last);
                }
            }
        }
        strategy
    }

    /// Single changes to `strategy` that may make `term` equal `wanted`.
    fn invert(&self, term: Term, wanted: Term, strategy: &Substitution) -> Vec<(Term, Term)> {
        let now = |term| self.follow(term, strategy);
        let (mut pending, mut found) = (vec![(term, wanted)], Vec::new());
        let mut seen = FxHashSet::default();
        while let Some((term, wanted)) = pending.pop().filter(|_| !self.solver.is_late()) {
            if is_fixed(term) || !seen.insert(term) || seen.len() > 4 * MAX_CANDIDATES {
                continue;
            }
            match (term.op(), &term.arguments()[..]) {
                (Op::Variable { .. }, _) => found.push((term, wanted)),
                (Op::Not, &[a]) => pending.push((a, !wanted)),
                (Op::Add, &[a, b]) => pending.extend([(a, wanted - now(b)), (b, wanted - now(a))]),
                (Op::Sub, &[a, b]) => pending.extend([(a, wanted + now(b)), (b, now(a) - wanted)]),
                (Op::Xor, &[a, b]) => pending.extend([(a, wanted ^ now(b)), (b, wanted ^ now(a))]),
                (Op::And | Op::Or, &[a, b]) | (Op::Select, &[_, a, b]) => {
                    pending.extend([(a, wanted), (b, wanted)]);
                }
                (Op::Mul, &[a, b]) => pending.push((a, wanted.udiv(now(b)))),
                (Op::Shl, &[a, amount]) => pending.push((a, wanted >> now(amount))),
                (Op::LShr | Op::AShr, &[a, amount]) => pending.push((a, wanted << now(amount))),
                (Op::Extract(offset), &[a]) => pending.push((a, now(a).insert(offset, wanted))),
                (Op::SignExtend, &[a]) => pending.push((a, wanted.zext(a.width()))),
                (Op::Concat, &[high, low]) => pending.extend([
                    (high, wanted.extract(low.width(), high.width())),
                    (low, wanted.zext(low.width())),
                ]),
                _ => {}
            }
        }
        found
    }

    /// The claim with all but the source's choices as in `case`.
    fn in_case(&self, case: &mut Model) -> Term {
        self.claim.rebuild(&self.order, |term| match term.op() {
            Op::Variable { .. } if is_fixed(term) => Some(case.variable(term).into()),
            Op::Apply(name) => {
                let arguments =
                    term.arguments().iter().map(|a| a.value()).collect::<Option<_>>()?;
                Some(case.unknown(Unknown { name, arguments, width: term.width() }).into())
            }
            _ => None,
        })
    }

    /// Terms that might stand for each choice, likeliest first.
    fn candidates(&self, strategy: &Substitution) -> Vec<(Term, Term)> {
        let mut found = indexmap::IndexSet::new();
        for (free, fixed) in self.equations() {
            found.extend(self.invert(free, fixed, strategy));
        }
        // The value that a choice completes, such as an extension, may live on in the target.
        let holds_choice = |term: &&Term| {
            let is_wrapper = matches!(term.op(), Op::Concat | Op::Select);
            is_wrapper && term.arguments().iter().any(|part| self.choices.contains(part))
        };
        for &site in self.order.iter().filter(holds_choice).chain(&self.choices) {
            let is_peer = |term: &&Term| term.width() == site.width() && is_fixed(**term);
            for &peer in self.order.iter().filter(is_peer).take(MAX_CANDIDATES) {
                found.extend(self.invert(site, peer, strategy));
            }
        }
        for &choice in &self.choices {
            let lowest = Term::from(Int::signed_min(choice.width()));
            let extremes = [choice.like(0), choice.like(-1), choice.like(1), lowest, !lowest];
            found.extend(extremes.map(|value| (choice, value)));
        }
        found.into_iter().collect()
    }

    /// A strategy that settles `case`, as the values in `witness` do, and hopefully many more.
    fn generalize(
        &self,
        mut case: Model,
        mut witness: Model,
        mut strategy: Substitution,
    ) -> Substitution {
        let (solver, candidates) = (self.solver, self.candidates(&strategy));
        // Keeps the change if the claim holds with it.
        let try_change = |case: &mut Model, choice: Term, term: Term| {
            let value = case.value(term);
            let old = case.variables.insert(choice, value);
            let holds = term::evaluate(&self.order, case)[&self.claim].is_one();
            case.variables.extend(old.filter(|_| !holds).map(|old| (choice, old)));
            holds
        };
        for &choice in &self.choices {
            let value = case.value(strategy[&choice]);
            case.variables.insert(choice, value);
        }
        let mut in_time = candidates.iter().take_while(|_| !solver.is_late());
        if let Some(&(choice, term)) = in_time.find(|&&(c, term)| try_change(&mut case, c, term)) {
            strategy.insert(choice, term);
            return strategy;
        }
        case.variables.extend(self.choices.iter().map(|&c| (c, witness.variable(c))));
        for &choice in &self.choices {
            let own = candidates.iter().filter(|(c, _)| *c == choice).map(|&(_, term)| term);
            let mut terms = [strategy[&choice]].into_iter().chain(own);
            let general = terms.find(|&t| !solver.is_late() && try_change(&mut case, choice, t));
            strategy.insert(choice, general.unwrap_or_else(|| case.variable(choice).into()));
        }
        strategy
    }
}
