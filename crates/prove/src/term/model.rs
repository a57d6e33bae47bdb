//! Values for unknowns, and the value of a term under them.

use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexMap;
use rllc_mir::Int;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Op, Term};

/// An input, or a function at some arguments. It outlives the scope of the terms.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Unknown {
    pub name: Arc<str>,
    pub arguments: Vec<Int>,
    pub width: u32,
}

/// What is not listed is drawn from the sampler, or is zero, and is listed from then on.
#[derive(Clone, Default)]
pub struct Model {
    pub variables: FxHashMap<Term, Int>,
    pub unknowns: IndexMap<Unknown, Int>,
    pub sampler: Option<Sampler>,
}

impl Model {
    pub fn sampled(sampler: Sampler) -> Model {
        Model { sampler: Some(sampler), ..Model::default() }
    }

    fn draw(sampler: &mut Option<Sampler>, width: u32) -> Int {
        sampler.as_mut().map_or_else(|| Int::zero(width), |sampler| sampler.draw(width))
    }

    pub fn unknown(&mut self, unknown: Unknown) -> Int {
        let width = unknown.width;
        self.unknowns.entry(unknown).or_insert_with(|| Self::draw(&mut self.sampler, width)).clone()
    }

    pub fn variable(&mut self, variable: Term) -> Int {
        let entry = self.variables.entry(variable);
        entry.or_insert_with(|| Self::draw(&mut self.sampler, variable.width())).clone()
    }

    pub fn value(&mut self, term: Term) -> Int {
        evaluate(&super::subterms(&[term]), self)[&term].clone()
    }
}

/// The values of the terms in `order`, which lists arguments before their users.
pub fn evaluate(order: &[Term], model: &mut Model) -> FxHashMap<Term, Int> {
    let mut values = FxHashMap::with_capacity_and_hasher(order.len(), Default::default());
    evaluate_into(order, model, &mut values);
    values
}

/// Likewise, where `values` already has the arguments that `order` leaves out.
pub fn evaluate_into(order: &[Term], model: &mut Model, values: &mut FxHashMap<Term, Int>) {
    crate::work::spend(order.len() as u64);
    for &term in order {
        let arguments: SmallVec<[Int; 3]> =
            term.arguments().iter().map(|argument| Int::clone(&values[argument])).collect();
        let value = match term.op() {
            Op::Variable { .. } => model.variable(term),
            Op::Apply(name) => {
                model.unknown(Unknown { name, arguments: arguments.to_vec(), width: term.width() })
            }
            op => fold(&op, &arguments, term.width()),
        };
        values.insert(term, value);
    }
}

/// What each operation means.
pub(super) fn fold(op: &Op, arguments: &[Int], width: u32) -> Int {
    let truth = |holds: bool| Int::new(1, holds.into());
    match (op, arguments) {
        (Op::Constant(value), _) => value.clone(),
        (Op::Not, [a]) => !a,
        (Op::And, [a, b]) => a & b,
        (Op::Or, [a, b]) => a | b,
        (Op::Xor, [a, b]) => a ^ b,
        (Op::Add, [a, b]) => a + b,
        (Op::Sub, [a, b]) => a - b,
        (Op::Mul, [a, b]) => a * b,
        (Op::UDiv, [a, b]) => a.udiv(b).unwrap_or_else(|| Int::all_ones(width)),
        (Op::URem, [a, b]) => a.urem(b).unwrap_or_else(|| a.clone()),
        (Op::SDiv, [a, b]) => {
            a.sdiv(b).unwrap_or_else(|| Int::new(width, if a.is_negative() { 1 } else { -1 }))
        }
        (Op::SRem, [a, b]) => a.srem(b).unwrap_or_else(|| a.clone()),
        (Op::Shl, [a, b]) => a.shl(b.at_most(width)),
        (Op::LShr, [a, b]) => a.lshr(b.at_most(width)),
        (Op::AShr, [a, b]) => a.ashr(b.at_most(width)),
        (Op::Extract(offset), [a]) => a.extract(*offset, width),
        (Op::Concat, [high, low]) => &high.zext(width).shl(low.width()) | &low.zext(width),
        (Op::SignExtend, [a]) => a.sext(width),
        (Op::Select, [condition, a, b]) => if condition.is_zero() { b } else { a }.clone(),
        (Op::Equal, [a, b]) => truth(a == b),
        (Op::Less, [a, b]) => truth(a.unsigned_cmp(b) == Ordering::Less),
        _ => unreachable!("{op:?} has no value of its own"),
    }
}

/// A seeded source of values that favours the boundaries of integers and floats.
#[derive(Clone)]
pub struct Sampler {
    random: fastrand::Rng,
    /// Values worth trying again: the constants of the code, and earlier draws.
    notable: Vec<Int>,
    is_uniform: bool,
}

impl Sampler {
    /// Every fourth seed, from 0 on, gives evenly distributed bits.
    pub fn new(seed: u64, notable: &[Int]) -> Sampler {
        let random = fastrand::Rng::with_seed(seed);
        Sampler { random, notable: notable.to_vec(), is_uniform: seed.is_multiple_of(4) }
    }

    pub fn draw(&mut self, width: u32) -> Int {
        if self.is_uniform {
            return self.uniform(width);
        }
        // A register may hold a vector.
        let lane = 8 << self.random.u32(0..4);
        let value = if lane < width && width.is_multiple_of(lane) && self.random.u8(0..4) == 0 {
            (0..width / lane).fold(Int::zero(width), |vector, index| {
                vector.insert(index * lane, &self.boundary(lane))
            })
        } else {
            self.boundary(width)
        };
        self.notable.push(value.clone());
        value
    }

    fn uniform(&mut self, width: u32) -> Int {
        (0..width.div_ceil(64)).fold(Int::zero(width), |value, _| {
            &value.shl(64) | &Int::from_u64(width, self.random.u64(..))
        })
    }

    fn boundary(&mut self, width: u32) -> Int {
        let nudge = Int::new(width, [0, 0, 1, -1][self.random.usize(0..4)]);
        let position = self.random.u32(0..width.max(1));
        let base = match self.random.u8(0..10) {
            0 | 1 => Int::zero(width),
            2 => Int::signed_min(width),
            3 => Int::one_bit(width, position),
            4 => Int::high_bits(width, position),
            5 => Int::new(width, position.into()),
            // As a float: an infinity or a NaN, or a number near one.
            6 => Int::low_bits(width, self.random.u32(4..13))
                .shl(width.saturating_sub(self.random.u32(6..14))),
            7 | 8 if !self.notable.is_empty() => {
                self.notable[self.random.usize(..self.notable.len())].sext(width)
            }
            _ => self.uniform(width),
        };
        &base + &nudge
    }
}
