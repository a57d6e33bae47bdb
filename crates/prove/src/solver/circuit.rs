//! Boolean circuits with shared gates, and their clauses in a SAT solver.

use std::ops::Not;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, lbool};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Budget;
use crate::work;

/// A gate's number, doubled, plus one if its output is inverted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Wire = Wire(0);
    pub const TRUE: Wire = Wire(1);

    fn gate(self) -> usize {
        self.0 as usize / 2
    }

    fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn inverted_if(self, invert: bool) -> Wire {
        Wire(self.0 ^ u32::from(invert))
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    False,
    Input(usize),
    And(Wire, Wire),
    Xor(Wire, Wire),
    Select(Wire, Wire, Wire),
    Majority(Wire, Wire, Wire),
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            work::spend(work::CONFLICT);
        }
    }

    fn stop(&self) -> bool {
        self.is_spent()
    }
}

pub struct Circuit {
    gates: IndexSet<Gate, FxBuildHasher>,
    /// The literal of each gate that has its clauses. Others never reach the solver.
    literals: Vec<Option<Lit>>,
    solver: Solver<Budget>,
}

impl Circuit {
    pub fn new(budget: Budget) -> Circuit {
        let solver = Solver::new(Default::default(), budget);
        Circuit { gates: [Gate::False].into_iter().collect(), literals: Vec::new(), solver }
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    fn gate(&mut self, gate: Gate) -> Wire {
        work::spend(1);
        Wire(2 * self.gates.insert_full(gate).0 as u32)
    }

    pub fn input(&mut self) -> Wire {
        self.gate(Gate::Input(self.size()))
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::FALSE, _) => Wire::FALSE,
            (Wire::TRUE, other) => other,
            (a, b) if a == b => a,
            (a, b) if a == !b => Wire::FALSE,
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let invert = a.is_inverted() != b.is_inverted();
        let (a, b) = (Wire(a.0 & !1), Wire(b.0 & !1));
        let plain = match (a.min(b), a.max(b)) {
            (Wire::FALSE, other) => other,
            (a, b) if a == b => Wire::FALSE,
            (a, b) => self.gate(Gate::Xor(a, b)),
        };
        plain.inverted_if(invert)
    }

    pub fn select(&mut self, condition: Wire, a: Wire, b: Wire) -> Wire {
        if condition.is_inverted() {
            return self.select(!condition, b, a);
        }
        let given = |wire: Wire, value: Wire| {
            let is_same = wire.gate() == condition.gate();
            if is_same { value.inverted_if(wire.is_inverted()) } else { wire }
        };
        if condition == Wire::FALSE {
            return b;
        }
        match (given(a, Wire::TRUE), given(b, Wire::FALSE)) {
            (a, b) if a == b => a,
            (a, b) if a == !b => self.xor(condition, b),
            (Wire::TRUE, b) => self.or(condition, b),
            (Wire::FALSE, b) => self.and(!condition, b),
            (a, Wire::TRUE) => self.or(!condition, a),
            (a, Wire::FALSE) => self.and(condition, a),
            (a, b) if a.is_inverted() => !self.gate(Gate::Select(condition, !a, !b)),
            (a, b) => self.gate(Gate::Select(condition, a, b)),
        }
    }

    pub fn majority(&mut self, mut wires: [Wire; 3]) -> Wire {
        wires.sort_unstable();
        match wires {
            [Wire::FALSE, a, b] => self.and(a, b),
            [Wire::TRUE, a, b] => self.or(a, b),
            [a, b, c] | [c, a, b] if a.gate() == b.gate() => [c, a][usize::from(a == b)],
            [a, b, c] if a.is_inverted() => !self.gate(Gate::Majority(!a, !b, !c)),
            [a, b, c] => self.gate(Gate::Majority(a, b, c)),
        }
    }

    /// Requires that one of the wires is set.
    pub fn require_any(&mut self, wires: &[Wire]) {
        self.encode(wires);
        self.clause(wires);
    }

    fn literal(&self, wire: Wire) -> Option<Lit> {
        Some((*self.literals.get(wire.gate())?)? ^ wire.is_inverted())
    }

    fn clause(&mut self, wires: &[Wire]) {
        let mut clause = wires.iter().filter_map(|&wire| self.literal(wire)).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Gives clauses to the gates that `wires` depend on.
    pub fn encode(&mut self, wires: &[Wire]) {
        self.literals.resize(self.gates.len(), None);
        let (mut pending, mut fresh) = (wires.to_vec(), Vec::new());
        while let Some(wire) = pending.pop() {
            if self.literals[wire.gate()].is_some() {
                continue;
            }
            self.literals[wire.gate()] = Some(Lit::new(self.solver.new_var_default(), true));
            fresh.push(Wire(wire.0 & !1));
            match self.gates[wire.gate()] {
                Gate::False | Gate::Input(_) => {}
                Gate::And(a, b) | Gate::Xor(a, b) => pending.extend([a, b]),
                Gate::Select(a, b, c) | Gate::Majority(a, b, c) => pending.extend([a, b, c]),
            }
        }
        for out in fresh {
            let clauses: &[&[Wire]] = match self.gates[out.gate()] {
                Gate::False => &[&[!out]],
                Gate::Input(_) => &[],
                Gate::And(a, b) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
                Gate::Xor(a, b) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
                Gate::Select(c, a, b) => &[
                    &[!c, !a, out],
                    &[!c, a, !out],
                    &[c, !b, out],
                    &[c, b, !out],
                    &[!a, !b, out],
                    &[a, b, !out],
                ],
                Gate::Majority(a, b, c) => &[
                    &[!a, !b, out],
                    &[!a, !c, out],
                    &[!b, !c, out],
                    &[a, b, !out],
                    &[a, c, !out],
                    &[b, c, !out],
                ],
            };
            clauses.iter().for_each(|clause| self.clause(clause));
        }
    }

    /// Whether the requirements can be met with the `assumed` wires set. `None` past the budget.
    pub fn solve(&mut self, assumed: &[Wire]) -> Option<bool> {
        self.encode(assumed);
        let assumed: Vec<Lit> = assumed.iter().filter_map(|&wire| self.literal(wire)).collect();
        let answer = self.solver.solve_limited(&assumed);
        (answer != lbool::UNDEF).then_some(answer == lbool::TRUE)
    }

    /// The value of an input or an encoded wire in the last solution.
    pub fn value(&self, wire: Wire) -> bool {
        match self.literal(wire) {
            Some(literal) => self.solver.value_lit(literal) == lbool::TRUE,
            None => wire.is_inverted(),
        }
    }
}
