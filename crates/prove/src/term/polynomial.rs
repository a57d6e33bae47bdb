//! Gives one id to arithmetic terms that are equal as polynomials.
//!
//! A SAT solver cannot show that wide multiplication distributes. Here `(x + y) * z` and
//! `z * y + x * z` become the same term, which keeps the shape in which it was first built.

use std::collections::BTreeMap;
use std::rc::Rc;

use rllc_mir::Int;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{ARENA, Op, Term};

/// Larger polynomials are not tracked.
const MAX_MONOMIALS: usize = 24;
const MAX_DEGREE: usize = 6;

type Factors = SmallVec<[Term; 2]>;

/// Sorted factors, with a coefficient that is not zero.
#[derive(Clone, PartialEq, Eq, Hash, Default)]
struct Polynomial(BTreeMap<Factors, Int>);

#[derive(Default)]
pub(super) struct Tables {
    of_term: FxHashMap<Term, Rc<Polynomial>>,
    terms: FxHashMap<Rc<Polynomial>, Term>,
    /// The comparisons for equality, by the difference of their sides.
    comparisons: FxHashMap<Polynomial, Term>,
}

fn tables<T>(access: impl FnOnce(&mut Tables) -> T) -> T {
    ARENA.with_borrow_mut(|arena| access(&mut arena.polynomials))
}

impl Polynomial {
    fn of(term: Term) -> Rc<Polynomial> {
        tables(|tables| tables.of_term.get(&term).cloned()).unwrap_or_else(|| {
            let mut polynomial = Polynomial::default();
            match term.value() {
                Some(value) => polynomial.add_monomial(Factors::new(), value),
                None => polynomial.add_monomial(smallvec![term], Int::new(term.width(), 1)),
            }
            Rc::new(polynomial)
        })
    }

    fn add_monomial(&mut self, factors: Factors, coefficient: Int) {
        let sum = self.0.remove(&factors).map_or(coefficient.clone(), |old| &old + &coefficient);
        if !sum.is_zero() {
            self.0.insert(factors, sum);
        }
    }

    fn plus(&self, other: &Polynomial, negate: bool) -> Polynomial {
        let mut sum = self.clone();
        for (factors, value) in &other.0 {
            sum.add_monomial(factors.clone(), if negate { -value } else { value.clone() });
        }
        sum
    }

    fn times(&self, other: &Polynomial) -> Polynomial {
        let mut product = Polynomial::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut factors: Factors = left.iter().chain(right).copied().collect();
                factors.sort_unstable();
                product.add_monomial(factors, a * b);
            }
        }
        product
    }

    /// The term, if it is a constant or a lone factor.
    fn as_leaf(&self, width: u32) -> Option<Term> {
        match self.0.first_key_value() {
            None => Some(Term::zero(width)),
            Some(_) if self.0.len() > 1 => None,
            Some((factors, value)) => match factors[..] {
                [] => Some(value.clone().into()),
                [factor] if value.is_one() => Some(factor),
                _ => None,
            },
        }
    }
}

/// The term for an arithmetic operation.
pub(super) fn canonical(op: Op, arguments: &[Term]) -> Term {
    let (a, b) = (arguments[0], arguments[arguments.len() - 1]);
    let width = a.width();
    let (left, right) = (Polynomial::of(a), Polynomial::of(b));
    let multiple = |quotient: Term| Polynomial::of(quotient).times(&right);
    let one = Term::int(width, 1);
    let polynomial = match op {
        Op::Add => left.plus(&right, false),
        Op::Sub => left.plus(&right, true),
        Op::Mul => left.times(&right),
        Op::Not => Polynomial::of(Term::ones(width)).plus(&left, true),
        Op::Shl if a != one => left.times(&Polynomial::of(one << b)),
        Op::URem => left.plus(&multiple(a.udiv(b)), true),
        Op::SRem => left.plus(&multiple(a.sdiv(b)), true),
        _ => return Term::intern(op, arguments, width),
    };
    let known = polynomial.as_leaf(width);
    if let Some(term) = known.or_else(|| tables(|tables| tables.terms.get(&polynomial).copied())) {
        return term;
    }
    let term = Term::intern(op, arguments, width);
    if polynomial.0.len() <= MAX_MONOMIALS && polynomial.0.keys().all(|f| f.len() <= MAX_DEGREE) {
        let polynomial = Rc::new(polynomial);
        tables(|tables| {
            tables.terms.insert(polynomial.clone(), term);
            tables.of_term.insert(term, polynomial);
        });
    }
    term
}

/// The term for `a == b`.
pub(super) fn equality(a: Term, b: Term) -> Term {
    let (left, right) = (Polynomial::of(a), Polynomial::of(b));
    let difference = left.plus(&right, true);
    if difference.0.keys().all(|factors| factors.is_empty()) {
        return difference.0.is_empty().into();
    }
    tables(|tables| tables.comparisons.get(&difference).copied()).unwrap_or_else(|| {
        let term = Term::intern(Op::Equal, &[a, b], 1);
        tables(|tables| {
            tables.comparisons.extend([(difference, term), (right.plus(&left, true), term)]);
        });
        term
    })
}

impl Term {
    /// The term as a sum of one without a constant part, and that part.
    pub fn split_offset(self) -> (Term, i64) {
        let constant = Polynomial::of(self).0.get(&Factors::new()).and_then(Int::to_i64);
        constant.map_or((self, 0), |offset| (self - self.like(offset), offset))
    }
}
