//! Keeps the terms of the old code the same as those of the new, wherever their values are.
//!
//! The new code runs first. Each value of the old code is then compared, on a few samples, with the
//! values of the new, and takes the term of one that a small query proves equal. What is computed
//! from it is then the same term on both sides, so the solver sees only what has changed.

use indexmap::{IndexMap, IndexSet};
use rllc_mir::{Int, Opcode, VReg, op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Machine, Side};
use crate::semantics::{Argument, Lane, Value};
use crate::solver::{Cuts, Solver};
use crate::term::{self, Choice, Model, Op, Sampler, Term};

const SAMPLES: usize = 6;
/// How many values with the right samples are tried.
const MAX_CANDIDATES: usize = 2;
/// How many instructions back a comparison looks.
const DEPTHS: [u32; 3] = [1, 2, 4];

/// A value of the new code that a store or a `G_FREEZE` has settled.
struct Frozen {
    lane: Lane,
    bits: Term,
    /// A choice cannot follow one that is made on the other side of a loop's header.
    epoch: u32,
}

pub struct Sweep {
    solver: Solver,
    pub cuts: Cuts,
    samples: Vec<(Model, FxHashMap<Term, Int>)>,
    /// The values of the new code, each with its epoch.
    values: IndexMap<Term, u32>,
    /// The values that are some term in all but special cases, as a conversion that saturates is.
    guards: FxHashMap<Term, (Term, u32)>,
    frozen: Vec<Frozen>,
    /// When each edge is taken, by the ranks of its blocks.
    edges: FxHashMap<(usize, usize), Term>,
    /// The terms with lower ids are the new code's.
    first_own_id: u32,
    unmatched: FxHashSet<Term>,
    /// What each register of selected code holds, and from which epoch on.
    pub(super) carriers: FxHashMap<VReg, (Value, u32)>,
}

impl Sweep {
    pub fn new(solver: Solver) -> Sweep {
        // Mostly evenly spread bits, which tell values apart best.
        let sampler = |index| Sampler::new(if index < 4 { 4 * index } else { index + 1 }, &[]);
        Sweep {
            solver,
            cuts: Cuts::default(),
            samples: (0..SAMPLES as u64)
                .map(|at| (Model::sampled(sampler(at)), FxHashMap::default()))
                .collect(),
            values: Default::default(),
            guards: FxHashMap::default(),
            frozen: Vec::new(),
            edges: FxHashMap::default(),
            first_own_id: 0,
            unmatched: FxHashSet::default(),
            carriers: FxHashMap::default(),
        }
    }

    pub fn start_old_code(&mut self) {
        self.first_own_id = term::count() as u32;
    }

    /// Whether the new code has this very value.
    pub(super) fn has(&self, value: Term) -> bool {
        self.values.contains_key(&value)
    }

    fn sample(&mut self, term: Term) {
        let order = term::subterms_where(&[term], |at| !self.samples[0].1.contains_key(&at));
        for (model, values) in &mut self.samples {
            term::evaluate_into(&order, model, values);
        }
    }

    /// On how many samples the low bits of `candidate` are those of `lane`; none if they differ
    /// where `lane` is not poison.
    fn resemblance(&self, lane: Lane, candidate: Term) -> usize {
        let mut count = 0;
        for (_, values) in &self.samples {
            if values[&candidate].zext(lane.bits.width()) == values[&lane.bits] {
                count += 1;
            } else if values[&lane.poison].is_zero() {
                return 0;
            }
        }
        count
    }

    fn proves(&self, premise: Term, goal: Term) -> bool {
        self.cuts.proves(self.solver.share(6), premise, goal, &DEPTHS)
    }

    fn offer(&mut self, value: Term, epoch: u32) {
        self.sample(value);
        self.values.entry(value).or_insert(epoch);
        let mut arms = vec![value];
        while let Some(arm) = arms.pop() {
            if arm != value
                && (self.values.contains_key(&arm)
                    || self.guards.insert(arm, (value, epoch)).is_some())
            {
                continue;
            }
            match arm.op() {
                Op::SignExtend => arms.extend(arm.arguments()),
                Op::Select => arms.extend(arm.arguments().into_iter().skip(1)),
                _ => {}
            }
        }
    }

    /// The values of the new code whose low bits may be `lane`, likeliest first.
    fn candidates(&mut self, lane: Lane, epoch: u32) -> IndexSet<Term> {
        let width = lane.bits.width();
        if lane.bits.id() < self.first_own_id {
            let guarded = self.guards.get(&lane.bits).filter(|at| at.1 <= epoch);
            return guarded.map(|at| at.0.zext(width)).into_iter().collect();
        }
        self.sample(lane.bits);
        self.sample(lane.poison);
        let wide = self.values.iter().filter(|at| at.0.width() >= width && *at.1 <= epoch);
        let scored = wide.map(|(&value, _)| (self.resemblance(lane, value), value));
        let mut scored: Vec<_> = scored.filter(|&(score, _)| 2 * score >= SAMPLES).collect();
        scored.sort_by_key(|&(score, value)| (SAMPLES - score, value.is_constant(), value.width()));
        scored.iter().map(|at| at.1.zext(width)).collect()
    }

    /// A term of the new code that is `lane` wherever that is not poison.
    fn counterpart(
        &mut self,
        lane: Lane,
        reached: Term,
        undefined: Term,
        epoch: u32,
    ) -> Option<Term> {
        let is_settled = lane.bits.is_constant() || self.values.contains_key(&lane.bits);
        if is_settled || lane.bits.depends_on(Choice::SOURCE) || self.unmatched.contains(&lane.bits)
        {
            return None;
        }
        let candidates = self.candidates(lane, epoch);
        if candidates.contains(&lane.bits) {
            return None;
        }
        // What the old code is free to choose cannot be assumed here.
        let is_guarded = self.guards.contains_key(&lane.bits);
        let premise = reached & !lane.poison & !(undefined & is_guarded.into());
        let premise = if premise.depends_on(Choice::SOURCE) { Term::TRUE } else { premise };
        // An undef is chosen anew at each use, so one does not stand for another.
        let undefs = lane.bits.variables(Choice::UNDEF);
        let fits =
            |at: &Term| at.variables(Choice::UNDEF).iter().all(|undef| undefs.contains(undef));
        let mut tried = candidates.into_iter().filter(fits).take(MAX_CANDIDATES);
        let found = tried.find(|&candidate| self.proves(premise, lane.bits.equals(candidate)));
        self.unmatched.extend(found.is_none().then_some(lane.bits));
        found
    }

    /// What the new code has made of a value that refines `lane`, on freezing it.
    fn frozen_counterpart(&mut self, lane: Lane, reached: Term, epoch: u32) -> Option<Term> {
        let width = lane.bits.width();
        let low = |frozen: &Frozen| frozen.lane.map(|bits| bits.zext(width));
        let usable = self.frozen.iter().enumerate();
        let usable = usable.filter(|(_, at)| at.epoch == epoch && at.bits.width() >= width);
        let (same, others): (Vec<_>, Vec<_>) =
            usable.partition(|(_, at)| low(at).bits == lane.bits);
        let refines = |(_, frozen): &(usize, &Frozen)| {
            self.proves(
                reached & !lane.poison,
                !frozen.lane.poison & lane.bits.equals(low(frozen).bits),
            )
        };
        let (index, _) = same.into_iter().chain(others).take(MAX_CANDIDATES).find(refines)?;
        Some(self.frozen.remove(index).bits.zext(width))
    }
}

impl Machine<'_, '_> {
    /// A value that an instruction defines, in the new code's terms where that is possible.
    pub(super) fn align(&mut self, value: Value) -> Value {
        let (reached, epoch) = (self.world.evaluator.reached, self.world.evaluator.epoch());
        let undefined = self.world.evaluator.undefined;
        let Some(sweep) = &mut self.world.sweep else { return value };
        let align = |&lane: &Lane| {
            if self.side == Side::After {
                sweep.offer(lane.bits, epoch);
                return lane;
            }
            let bits = sweep.counterpart(lane, reached, undefined, epoch).unwrap_or(lane.bits);
            sweep.cuts.add(bits);
            Lane { bits, ..lane }
        };
        value.iter().map(align).collect()
    }

    /// Too long a shift is poison, so its bits may be those of a processor that masks the amount.
    pub(super) fn mask_shift_amount(&self, opcode: Opcode, arguments: &mut [Argument]) {
        if let (
            op::G_SHL | op::G_LSHR | op::G_ASHR,
            [Argument::Value(value), Argument::Value(amount)],
        ) = (opcode, arguments)
            && let width = value[0].bits.width()
            && self.world.sweep.is_some()
            && width.is_power_of_two()
            && amount[0].bits.width() > width.ilog2()
        {
            let mask = |lane: &Lane| {
                lane.map(|bits| bits & bits.like(i64::from(width) - 1))
                    .poison_if(!lane.bits.is_below(width))
            };
            *amount = amount.iter().map(mask).collect();
        }
    }

    /// When an edge is taken, in the new code's terms where that is possible.
    pub(super) fn align_edge(&mut self, edge: (usize, usize), when: Term) -> Term {
        let (reached, undefined) = (self.world.evaluator.reached, self.world.evaluator.undefined);
        let Some(sweep) = &mut self.world.sweep else { return when };
        match sweep.edges.get(&edge).copied() {
            _ if when == Term::FALSE => {}
            known if self.side == Side::After => {
                _ = sweep.edges.insert(edge, when | known.unwrap_or(Term::FALSE))
            }
            Some(other) if other != when && !(when | undefined).depends_on(Choice::SOURCE) => {
                let agrees = |premise| sweep.proves(premise, when.equals(other));
                if agrees(!undefined & reached) && agrees(!undefined & !reached) {
                    return other;
                }
            }
            _ => {}
        }
        when
    }

    /// Plain bits for a value. The old code may choose them as the new code does.
    pub(super) fn freeze(&mut self, value: &Value) -> Value {
        let evaluator = &mut self.world.evaluator;
        let Some(sweep) = &mut self.world.sweep else { return evaluator.freeze(value) };
        let (reached, epoch) = (evaluator.reached, evaluator.epoch());
        if self.side == Side::After {
            let frozen = evaluator.freeze(value);
            let pairs = value.iter().zip(frozen.iter());
            sweep.frozen.extend(pairs.map(|(&lane, at)| Frozen { lane, bits: at.bits, epoch }));
            return frozen;
        }
        // One undef may have gone into several lanes, and then they cannot be chosen apart.
        let is_separable =
            value.len() == 1 || value.iter().all(|at| !at.bits.depends_on(Choice::UNDEF));
        if !is_separable {
            return evaluator.freeze(value);
        }
        let settle = |&lane: &Lane| {
            let own = || evaluator.freeze(&Value::scalar(lane.bits))[0].bits;
            let is_plain = lane.poison == Term::FALSE && !lane.bits.depends_on(Choice::UNDEF);
            let bits = match sweep.frozen.iter().position(|at| at.lane == lane) {
                Some(index) if is_plain => sweep.frozen.remove(index).bits,
                _ if is_plain => lane.bits,
                _ => sweep.frozen_counterpart(lane, reached, epoch).unwrap_or_else(own),
            };
            sweep.cuts.add(bits);
            bits
        };
        value.iter().map(settle).collect()
    }
}
