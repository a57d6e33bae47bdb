//! Checks the simplifier, the circuits and the z3 script against plain arithmetic.

use std::time::Duration;

use super::*;
use crate::term::{Choice, Unknown};

fn solver() -> Solver {
    Solver::new(Budget::new(Duration::from_secs(3600), Some(1_000_000)), false)
}

/// A random term over `leaves`, built beside the same term over their values.
fn random_pair(random: &mut fastrand::Rng, leaves: &[(Term, Term)]) -> (Term, Term) {
    let mut pool = leaves.to_vec();
    for _ in 0..10 {
        let [a, b, c] = [(); 3].map(|()| pool[random.usize(..pool.len())]);
        let (kind, width, offset) = (random.u8(0..22), random.u32(1..12), random.u32(0..12));
        let build = |a: Term, b: Term, c: Term| {
            let b = b.sext(a.width());
            match kind {
                0 => a + b,
                1 => a - b,
                2 => a * b,
                3 => a & b,
                4 => a | b,
                5 => a ^ b,
                6 => !a,
                7 => a.udiv(b),
                8 => a.urem(b),
                9 => a.sdiv(b),
                10 => a.srem(b),
                11 => a << b,
                12 => a >> b,
                13 => a.ashr(b),
                14 => a.zext(width),
                15 => a.sext(width),
                16 => a.extract(offset % a.width(), a.width() - offset % a.width()),
                17 => a.concat(c).zext(width),
                18 => c.bit(0).select(a, b),
                19 => a.equals(b),
                20 => a.ult(b),
                _ => a.slt(b),
            }
        };
        pool.push((build(a.0, b.0, c.0), build(a.1, b.1, c.1)));
    }
    let made = &pool[leaves.len()..];
    (Term::join(made.iter().map(|pair| pair.0)), Term::join(made.iter().map(|pair| pair.1)))
}

/// Runs `check` on formulas that say that a term misses its value on given inputs.
fn for_random_misses(count: u64, check: impl Fn(u64, Term, &mut Model)) {
    for seed in 0..count {
        term::scope(|| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut model = Model::sampled(Sampler::new(seed, &[]));
            let mut leaves = Vec::new();
            for name in ["a", "b", "c"] {
                let width = random.u32(1..10);
                let value = model.unknown(Unknown { name: name.into(), arguments: vec![], width });
                let constant = Term::from(Sampler::new(random.u64(..), &[]).draw(width));
                leaves
                    .extend([(Term::apply(name, &[], width), value.into()), (constant, constant)]);
            }
            let (symbolic, expected) = random_pair(&mut random, &leaves);
            assert_eq!(Some(model.value(symbolic)), expected.value(), "seed {seed}");
            let inputs = Term::all(leaves.iter().map(|&(leaf, value)| leaf.equals(value)));
            check(seed, inputs & symbolic.differs(expected), &mut model);
        });
    }
}

#[test]
fn simplified_terms_and_circuits_keep_their_value() {
    for_random_misses(1500, |seed, miss, _| {
        let mut blaster = Blaster::new(miss, Arithmetic::Exact, solver().budget).unwrap();
        assert_eq!(blaster.circuit.solve(&[]), Some(false), "seed {seed}");
    });
}

#[test]
fn abstract_arithmetic_admits_the_true_results() {
    for_random_misses(300, |seed, miss, model| {
        let mut inputs = term::subterms(&[miss]);
        inputs.retain(|&term| is_leaf(term));
        let pinned = Term::all(inputs.iter().map(|&input| input.equals(model.value(input).into())));
        let mut blaster = Blaster::new(pinned & !miss, Arithmetic::Abstract, solver().budget);
        assert_eq!(blaster.as_mut().unwrap().circuit.solve(&[]), Some(true), "seed {seed}");
    });
}

#[test]
fn comparing_at_one_bit_loses_no_solution() {
    let mut weakened = 0;
    for seed in 0..150 {
        term::scope(|| {
            let mut random = fastrand::Rng::with_seed(seed);
            let inputs = ["x", "y", "m", "n"].map(|name| Term::apply(name, &[], 20));
            let mut pool = inputs[..2].to_vec();
            for _ in 0..5 {
                let [a, b] = [(); 2].map(|()| pool[random.usize(..pool.len())]);
                let (by, cut) = (inputs[random.usize(2..4)].zext(5).zext(20), random.u32(1..20));
                let parts =
                    [a.extract(cut, 20 - cut).sext(20), a.zext(cut).concat(b.zext(20 - cut))];
                let moved =
                    [a << by, a >> by, a.ashr(by), a << a.like(cut.into()), a.sign().select(a, b)];
                pool.extend(random.choice([&moved[..], &parts, &[a & b, a ^ !b, a + b]].concat()));
                pool.push(pool[pool.len() - 1] >> by);
            }
            let mut model = Model::sampled(Sampler::new(seed, &[]));
            let mut as_it_is = |term: Term| term.equals(model.value(term).into());
            let [a, b, c] = [(); 3].map(|()| pool[random.usize(2..pool.len())]);
            let facts = [a.equals(b), b.equals(c), a, c.bit(3)].into_iter().chain(inputs);
            let formula = Term::all(facts.map(&mut as_it_is));
            if let Some(weaker) = one_bit::weakened(formula, &term::subterms(&[formula])) {
                let mut blaster = Blaster::new(weaker, Arithmetic::Exact, solver().budget).unwrap();
                assert_eq!(blaster.circuit.solve(&[]), Some(true), "seed {seed}");
                weakened += 1;
            }
        });
    }
    assert!(weakened > 75, "{weakened}");
}

#[test]
fn a_limit_on_work_ends_a_hard_search() {
    term::scope(|| {
        let [x, y] = ["x", "y"].map(|name| Term::apply(name, &[], 64));
        let miss = ((x & y) * (x | y) + (x & !y) * (!x & y)).differs(x * y);
        let budget = Budget::new(Duration::from_secs(3600), Some(1000));
        assert!(matches!(Solver::new(budget, false).solve(miss), Answer::Unknown));
    });
}

#[test]
fn a_walk_over_terms_counts_as_work() {
    term::scope(|| {
        let x = Term::apply("x", &[], 64);
        let chain = (0..100).fold(x, |term, _| term.udiv(x) ^ term);
        let solver = Solver::new(Budget::new(Duration::from_secs(3600), Some(1)), false);
        assert!(!solver.is_late());
        term::subterms(&[chain]);
        assert!(solver.is_late());
    });
}

#[test]
#[ignore = "needs z3"]
fn z3_reads_terms_as_the_evaluator_does() {
    for_random_misses(200, |seed, miss, _| {
        let answer = z3::solve(miss, Duration::from_secs(60));
        assert!(matches!(answer, Some(Answer::Unsatisfiable)), "seed {seed}");
    });
    term::scope(|| {
        let [x, y] = ["x", "y"].map(|name| Term::apply(name, &[], 9));
        let formula = Term::apply("f", &[x * y], 8).equals(Term::int(8, 77)) & x.ult(y);
        let answer = z3::solve(formula, Duration::from_secs(60)).unwrap();
        assert!(matches!(checked(formula, answer), Answer::Satisfiable(_)));
    });
}

#[test]
fn wide_multiplication_distributes() {
    term::scope(|| {
        let [x, y, z] = ["x", "y", "z"].map(|name| Term::apply(name, &[], 64));
        assert_eq!((x + y) * z, z * y + x * z);
        assert_ne!((x + y) * z, z * y + x);
    });
}

#[test]
fn a_guarded_multiplier_is_split_into_cases() {
    term::scope(|| {
        let [x, c] = ["x", "c"].map(|name| Term::apply(name, &[], 32));
        let is_power = !c.is_zero() & (c & (c - c.like(1))).is_zero();
        let miss = is_power & x.udiv(c).differs(x >> c.trailing_zeros().zext(32));
        assert!(matches!(solver().solve(miss), Answer::Unsatisfiable));
    });
}

#[test]
fn the_source_may_choose_and_the_target_may_not() {
    term::scope(|| {
        let x = Term::apply("x", &[], 64);
        let source = Term::variable(Choice::SOURCE, 1.into(), 64);
        let target = Term::variable(Choice::TARGET, 2.into(), 64);
        let check = |goal| check_refinement(solver(), Term::FALSE, &[goal]);
        assert!(matches!(check((x + source).equals(target)), Finding::Holds));
        assert!(matches!(check((x & source).is_zero()), Finding::Holds));
        assert!(matches!(check((x & source).equals(target)), Finding::Fails(_)));
    });
}
