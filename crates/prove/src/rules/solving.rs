//! Makes the claims of a rule small before the solver gets them, and asks it nothing twice.
//!
//! The lanes of a vector, and many cases of an arm, give one claim under different names.

use std::cell::RefCell;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::lane_of;
use crate::solver::{Finding, Solver, check_refinement, conjuncts, independent_parts};
use crate::term::{self, Choice, Op, Substitution, Term};

const MAX_PROPAGATIONS: usize = 16;
/// Bounds the memory that proved claims take, in terms.
const MAX_REMEMBERED: usize = 1_000_000;

/// A term with its unknowns numbered in order: each operation, its width and its arguments.
type Pattern = Vec<(Op, u32, Vec<u32>)>;

/// The claims that have been proved for one rule.
#[derive(Default)]
pub struct Lemmas {
    proved: RefCell<(FxHashSet<Pattern>, usize)>,
}

fn is_input(term: Term) -> bool {
    matches!(term.op(), Op::Apply(_)) && term.arguments().is_empty()
}

/// The input that a condition pins down, and its value.
fn pinned_by(condition: Term) -> Option<(Term, Term)> {
    let pairs = match (condition.op(), &condition.arguments()[..]) {
        (Op::Equal, &[a, b]) if a.op() == Op::SignExtend && b.is_constant() => {
            let narrow = a.arguments()[0];
            vec![(narrow, b.zext(narrow.width()))]
        }
        (Op::Equal, &[a, b]) => vec![(b, a), (a, b)],
        (Op::Not, &[inner]) => vec![(inner, Term::FALSE)],
        _ => vec![(condition, Term::TRUE)],
    };
    pairs.into_iter().find(|&(input, value)| {
        is_input(input)
            && !value.depends_on(Choice::all())
            && !term::subterms(&[value]).contains(&input)
    })
}

fn is_part_of_input(term: Term) -> bool {
    let mut unknowns = term.arguments().into_iter().filter(|part| !part.is_constant());
    matches!(term.op(), Op::Concat | Op::Extract(_))
        && unknowns.next().is_some_and(|whole| is_input(whole) || is_part_of_input(whole))
        && unknowns.next().is_none()
}

/// Where a condition says that two inputs agree in some bits: those of the later, and of the earlier.
fn shared_bits(condition: Term) -> Option<(Term, Term)> {
    let (Op::Equal, &[a, b]) = (condition.op(), &condition.arguments()[..]) else { return None };
    (is_part_of_input(a) && is_part_of_input(b)).then(|| (a.max(b), a.min(b)))
}

pub fn substituted(term: Term, substitution: &Substitution) -> Term {
    match substitution.is_empty() {
        true => term,
        false => term.rebuild(&term::subterms(&[term]), |part| substitution.get(&part).copied()),
    }
}

/// Replaces the inputs that the guard pins down by their values. Gives the rest of the guard, the
/// pins and the goals.
fn propagate(excuse: Term, goals: &[Term]) -> (Term, Term, Vec<Term>) {
    let (mut guard, mut goals, mut pins) = (!excuse, goals.to_vec(), Term::TRUE);
    for _ in 0..MAX_PROPAGATIONS {
        let (mut values, mut used) = (Substitution::default(), IndexSet::new());
        let pin = |condition| pinned_by(condition).or_else(|| shared_bits(condition));
        for (input, value) in conjuncts(guard).into_iter().filter_map(pin) {
            let parts = term::subterms(&[value]);
            if !used.contains(&input)
                && parts.iter().chain([&input]).all(|part| !values.contains_key(part))
            {
                values.insert(input, value);
                used.extend(parts);
                pins &= input.equals(value);
            }
        }
        if values.is_empty() {
            break;
        }
        guard = substituted(guard, &values);
        goals.iter_mut().for_each(|goal| *goal = substituted(*goal, &values));
    }
    (guard, pins, goals)
}

/// The inputs that a guard pins to constants.
pub fn constants(guard: Term) -> Substitution {
    let (_, pins, _) = propagate(!guard, &[]);
    conjuncts(pins)
        .into_iter()
        .filter_map(pinned_by)
        .filter(|(_, value)| value.is_constant())
        .collect()
}

fn pattern(claim: Term) -> Pattern {
    let (mut numbers, mut names) = (FxHashMap::default(), IndexSet::new());
    let (mut pending, mut pattern) = (vec![claim], Pattern::new());
    while let Some(&term) = pending.last() {
        let arguments = term.arguments();
        if let Some(&next) = arguments.iter().find(|part| !numbers.contains_key(*part)) {
            pending.push(next);
            continue;
        }
        let op = match term.op() {
            Op::Apply(name) => Op::Apply(names.insert_full(name).0.to_string().into()),
            Op::Variable { kind, .. } => Op::Variable { kind, origin: 0.into() },
            op => op,
        };
        numbers.insert(term, pattern.len() as u32);
        pattern.push((op, term.width(), arguments.iter().map(|part| numbers[part]).collect()));
        pending.pop();
    }
    pattern
}

/// The lanes of the inputs that a term reads.
fn lanes(term: Term) -> FxHashSet<(char, u32)> {
    term::subterms(&[term]).into_iter().filter_map(lane_of).collect()
}

impl Lemmas {
    /// As [`check_refinement`]. Each goal is first tried with what the guard says of its own lanes.
    pub fn check(&self, solver: Solver, excuse: Term, goals: &[Term]) -> Finding {
        let (guard, pins, goals) = propagate(excuse, goals);
        let conditions: Vec<_> =
            conjuncts(guard).into_iter().map(|part| (part, lanes(part))).collect();
        let mut open = independent_parts(&goals);
        let has_many = open.len() > 1;
        let mut is_stuck = false;
        for goal in std::mem::take(&mut open) {
            let own = lanes(goal);
            let relevant =
                conditions.iter().filter(|(_, lanes)| !has_many || lanes.is_subset(&own));
            let premises: Vec<Term> = relevant.map(|&(condition, _)| condition).collect();
            let (is_whole, excuse) = (premises.len() == conditions.len(), !Term::all(premises));
            let key = pattern(excuse | goal);
            if self.proved.borrow().0.contains(&key) {
                continue;
            } else if is_stuck {
                open.push(goal);
                continue;
            }
            match check_refinement(solver, excuse, &[goal]) {
                Finding::Holds => self.remember(key),
                Finding::Undecided if is_whole && !has_many => return Finding::Undecided,
                _ => {
                    is_stuck = true;
                    open.push(goal);
                }
            }
        }
        check_refinement(solver, !(guard & pins), &open)
    }

    fn remember(&self, pattern: Pattern) {
        let (proved, size) = &mut *self.proved.borrow_mut();
        if *size > MAX_REMEMBERED {
            (*proved, *size) = Default::default();
        }
        *size += pattern.len();
        proved.insert(pattern);
    }
}
