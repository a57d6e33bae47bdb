//! Proves a claim about a large function by looking only at the instructions nearest to it.
//!
//! What lies beyond some number of *cut points*, the values of registers, is replaced by unknowns.
//! A claim that holds for any values of those holds for the real ones.

use rustc_hash::FxHashSet;

use super::blast::Arithmetic;
use super::{Answer, Finding, Solver, check_refinement};
use crate::term::{self, Choice, Op, Term};

/// The conflicts that a look at a part of a function is worth.
const EFFORT: u64 = 20_000;

#[derive(Default)]
pub struct Cuts(FxHashSet<Term>);

fn is_connective(term: Term) -> bool {
    term.width() == 1 && matches!(term.op(), Op::Not | Op::And | Op::Or | Op::Xor | Op::Select)
}

/// The connectives at the top of a condition, and the conditions that they connect.
fn skeleton(condition: Term) -> (Vec<Term>, FxHashSet<Term>) {
    let connectives = term::subterms_where(&[condition], is_connective);
    let parts = connectives.iter().flat_map(|term| term.arguments()).chain([condition]);
    let atoms = parts.filter(|&term| !is_connective(term)).collect();
    (connectives, atoms)
}

/// The terms that are looked into, and those at which the look stops.
#[derive(Default)]
struct Cone {
    inside: FxHashSet<Term>,
    edge: FxHashSet<Term>,
}

impl Cuts {
    /// Both sides may take different parts of a value, so the cut goes below such rearrangements.
    pub fn add(&mut self, value: Term) {
        let mut pending = vec![value];
        while let Some(term) = pending.pop() {
            match term.op() {
                Op::Extract(_) | Op::Concat | Op::SignExtend | Op::Not => {
                    pending.extend(term.arguments())
                }
                _ => _ = self.0.insert(term),
            }
        }
    }

    fn stops_at(&self, term: Term) -> bool {
        term.arguments().is_empty() || self.0.contains(&term) && !term.depends_on(Choice::SOURCE)
    }

    /// Looks into the terms at the edge, as far as the next cut points.
    fn deepen(&self, cone: &mut Cone) {
        let mut pending: Vec<Term> =
            cone.edge.extract_if(|term| !term.arguments().is_empty()).collect();
        cone.inside.extend(&pending);
        while let Some(term) = pending.pop() {
            for part in term.arguments().into_iter().filter(|part| !part.is_constant()) {
                if cone.inside.contains(&part) {
                } else if self.stops_at(part) {
                    cone.edge.insert(part);
                } else {
                    cone.inside.insert(part);
                    pending.push(part);
                }
            }
        }
    }

    /// The terms between `atom` and the cone, if it speaks of nothing else.
    fn bridge(&self, atom: Term, cone: &Cone) -> Option<FxHashSet<Term>> {
        let (mut found, mut pending) = (FxHashSet::from_iter([atom]), atom.arguments().into_vec());
        while let Some(term) = pending.pop() {
            if term.is_constant() || cone.inside.contains(&term) || cone.edge.contains(&term) {
            } else if self.stops_at(term) {
                return None;
            } else if found.insert(term) {
                pending.extend(term.arguments());
            }
        }
        Some(found)
    }

    /// Whether `goal` follows from `premise` by logic alone, or on a look of one of these depths.
    pub fn proves(&self, solver: Solver, premise: Term, goal: Term, depths: &[u32]) -> bool {
        let claim = premise.implies(goal);
        if claim.is_constant() || solver.is_late() {
            return claim == Term::TRUE;
        }
        let solver = Solver::new(solver.budget.at_most(EFFORT), false);
        let (connectives, atoms) = skeleton(claim);
        let facts = skeleton(premise).1;
        let blur = |mut inside: FxHashSet<Term>| {
            inside.extend(&connectives);
            let order =
                inside.iter().flat_map(|term| term.arguments()).chain(inside.iter().copied());
            let mut order: Vec<Term> = order.chain([claim]).collect();
            order.sort_unstable();
            order.dedup();
            claim.rebuild(&order, |term| {
                let is_hidden = !inside.contains(&term) && !term.arguments().is_empty();
                is_hidden.then(|| {
                    Term::variable(Choice::TARGET, u64::from(term.id()).into(), term.width())
                })
            })
        };
        let logic = !blur(FxHashSet::default());
        if logic == Term::FALSE
            || matches!(solver.blast(logic, Arithmetic::Exact), Answer::Unsatisfiable)
        {
            return true;
        }
        let mut cone = Cone { edge: &atoms - &facts, ..Cone::default() };
        for depth in 1..=depths.last().copied().unwrap_or(0) {
            let size = cone.inside.len();
            self.deepen(&mut cone);
            let is_whole = cone.edge.iter().all(|term| term.arguments().is_empty());
            if solver.is_late() || size == cone.inside.len() {
                break;
            } else if depths.contains(&depth) || is_whole {
                let bridges = facts.iter().filter_map(|&fact| self.bridge(fact, &cone)).flatten();
                let claim = blur(cone.inside.iter().copied().chain(bridges).collect());
                let holds = match claim.depends_on(Choice::SOURCE) {
                    true => {
                        matches!(check_refinement(solver, Term::FALSE, &[claim]), Finding::Holds)
                    }
                    false => matches!(solver.solve(!claim), Answer::Unsatisfiable),
                };
                if holds {
                    return true;
                }
            }
        }
        false
    }
}
