//! Turns terms into circuits, one wire for each bit, lowest first.

use rllc_mir::Int;
use rustc_hash::FxHashMap;

use super::Budget;
use super::circuit::{Circuit, Wire};
use crate::term::{self, Model, Op, Term, Unknown};

/// A larger circuit is not worth starting on.
const MAX_GATES: usize = 3_000_000;

type Word = Vec<Wire>;

/// What is done with multiplications and divisions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Exact,
    /// They are unknown functions. This admits more solutions, but is quick.
    Abstract,
}

pub struct Blaster {
    pub circuit: Circuit,
    words: FxHashMap<Term, Word>,
    variables: Vec<Term>,
    /// The applications of unknown functions.
    calls: Vec<Term>,
}

/// Whether the circuit for a term's own operation is hard for a SAT solver.
pub fn is_hard(term: Term) -> bool {
    let is_sparse = |factor: &Term| factor.value().is_some_and(|v| signed_digits(&v).len() <= 2);
    match term.op() {
        Op::Mul => term.width() > 4 && !term.arguments().iter().any(is_sparse),
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => {
            let is_shift = term.arguments()[1].value().is_some_and(|v| v.abs().is_power_of_two());
            term.width() > 4 && !is_shift
        }
        _ => false,
    }
}

/// The value as a short sum of powers of two: each position, and whether it is subtracted.
fn signed_digits(value: &Int) -> Vec<(usize, bool)> {
    let (mut rest, mut digits) = (value.clone(), Vec::new());
    while !rest.is_zero() {
        let position = rest.trailing_zeros();
        let is_run = rest.bit(position + 1);
        let power = Int::one_bit(rest.width(), position);
        rest = if is_run { &rest + &power } else { &rest - &power };
        digits.push((position as usize, is_run));
    }
    digits
}

fn constant(word: &[Wire]) -> Option<Int> {
    word.iter().all(|wire| wire.is_constant()).then(|| number(word, |wire| wire == Wire::TRUE))
}

fn number(word: &[Wire], is_set: impl Fn(Wire) -> bool) -> Int {
    let width = word.len() as u32;
    let ones = (0..width).filter(|&index| is_set(word[index as usize]));
    ones.fold(Int::zero(width), |value, index| &value | &Int::one_bit(width, index))
}

fn inverted(word: &[Wire]) -> Word {
    word.iter().map(|&wire| !wire).collect()
}

impl Blaster {
    /// A circuit that requires `formula`; `None` if it takes too much room or time.
    pub fn new(formula: Term, arithmetic: Arithmetic, budget: Budget) -> Option<Blaster> {
        let mut blaster = Blaster {
            circuit: Circuit::new(budget),
            words: FxHashMap::default(),
            variables: Vec::new(),
            calls: Vec::new(),
        };
        for term in term::subterms(&[formula]) {
            let is_exact = arithmetic == Arithmetic::Exact || !is_hard(term);
            let cost = if is_exact && is_hard(term) { (term.width() as usize).pow(2) } else { 0 };
            if blaster.circuit.size() + cost > MAX_GATES || budget.is_spent() {
                return None;
            }
            let word = if is_exact { blaster.word(term) } else { blaster.call(term) };
            blaster.words.insert(term, word);
        }
        let root = blaster.words[&formula][0];
        blaster.circuit.require_any(&[root]);
        Some(blaster)
    }

    pub fn wires(&self, term: Term) -> &[Wire] {
        &self.words[&term]
    }

    /// The value of an encoded term in the last solution.
    pub fn value(&self, term: Term) -> Int {
        number(self.wires(term), |wire| self.circuit.value(wire))
    }

    pub fn model(&self) -> Model {
        let mut model = Model::default();
        model.variables.extend(self.variables.iter().map(|&term| (term, self.value(term))));
        for &call in &self.calls {
            if let Op::Apply(name) = call.op() {
                let arguments = call.arguments().iter().map(|&term| self.value(term)).collect();
                let unknown = Unknown { name, arguments, width: call.width() };
                model.unknowns.insert(unknown, self.value(call));
            }
        }
        model
    }

    fn inputs(&mut self, width: u32) -> Word {
        (0..width).map(|_| self.circuit.input()).collect()
    }

    /// A new result, which equals each earlier result of the function for equal arguments.
    fn call(&mut self, term: Term) -> Word {
        let result = self.inputs(term.width());
        let (op, arguments) = (term.op(), term.arguments());
        let flat = |blaster: &Self, terms: &[Term]| -> Word {
            terms.iter().flat_map(|term| blaster.words[term].clone()).collect()
        };
        let mut orders = vec![flat(self, &arguments)];
        if op == Op::Mul {
            orders.push(flat(self, &[arguments[1], arguments[0]]));
        }
        self.circuit.encode(&orders[0]);
        if matches!(op, Op::UDiv | Op::URem) {
            self.bound_division(&op, &orders[0], &result);
        }
        for other in self.calls.clone() {
            let others = other.arguments();
            let is_comparable = |(a, b): (&Term, &Term)| a.width() == b.width();
            if other.op() != op
                || (other.width(), others.len()) != (term.width(), arguments.len())
                || !arguments.iter().zip(&others).all(is_comparable)
            {
                continue;
            }
            let is_apart = |(&a, &b): (&Term, &Term)| a.equals(b) == Term::FALSE;
            if op != Op::Mul && arguments.iter().zip(&others).any(is_apart) {
                continue;
            }
            let same_result = self.equal(&result, &self.words[&other].clone());
            for order in &orders {
                let same_arguments = self.equal(order, &flat(self, &others));
                self.circuit.require_any(&[!same_arguments, same_result]);
            }
        }
        self.calls.push(term);
        result
    }

    /// Unless the divisor is zero, neither result exceeds the dividend, and the remainder is less
    /// than the divisor.
    fn bound_division(&mut self, op: &Op, operands: &[Wire], result: &[Wire]) {
        let (dividend, divisor) = operands.split_at(result.len());
        let by_zero = self.equal(divisor, &vec![Wire::FALSE; divisor.len()]);
        let exceeds = self.less(dividend, result);
        self.circuit.require_any(&[by_zero, !exceeds]);
        if *op == Op::URem {
            let is_less = self.less(result, divisor);
            self.circuit.require_any(&[by_zero, is_less]);
        }
    }

    fn word(&mut self, term: Term) -> Word {
        let width = term.width() as usize;
        let arguments: Vec<Word> = term.arguments().iter().map(|a| self.words[a].clone()).collect();
        let mut bitwise = |gate: fn(&mut Circuit, Wire, Wire) -> Wire, a: &Word, b: &Word| {
            a.iter().zip(b).map(|(&a, &b)| gate(&mut self.circuit, a, b)).collect()
        };
        match (term.op(), &arguments[..]) {
            (Op::Constant(value), _) => {
                (0..term.width()).map(|index| Wire::FALSE.inverted_if(value.bit(index))).collect()
            }
            (Op::Variable { .. }, _) => {
                self.variables.push(term);
                self.inputs(term.width())
            }
            (Op::Apply(_), _) => self.call(term),
            (Op::Not, [a]) => inverted(a),
            (Op::And, [a, b]) => bitwise(Circuit::and, a, b),
            (Op::Or, [a, b]) => bitwise(Circuit::or, a, b),
            (Op::Xor, [a, b]) => bitwise(Circuit::xor, a, b),
            (Op::Add, [a, b]) => self.add(a, b, Wire::FALSE).0,
            (Op::Sub, [a, b]) => self.add(a, &inverted(b), Wire::TRUE).0,
            (Op::Mul, [a, b]) => self.multiply(a, b),
            (Op::UDiv, [a, b]) => self.divide(a, b).0,
            (Op::URem, [a, b]) => self.divide(a, b).1,
            (Op::SDiv, [a, b]) => self.divide_signed(a, b).0,
            (Op::SRem, [a, b]) => self.divide_signed(a, b).1,
            (Op::Shl, [a, amount]) => {
                let reversed: Word = a.iter().rev().copied().collect();
                self.shift_right(reversed, amount, Wire::FALSE).into_iter().rev().collect()
            }
            (Op::LShr, [a, amount]) => self.shift_right(a.clone(), amount, Wire::FALSE),
            (Op::AShr, [a, amount]) => self.shift_right(a.clone(), amount, a[width - 1]),
            (Op::Extract(offset), [a]) => a[offset as usize..][..width].to_vec(),
            (Op::Concat, [high, low]) => [&low[..], high].concat(),
            (Op::SignExtend, [a]) => (0..width).map(|index| a[index.min(a.len() - 1)]).collect(),
            (Op::Select, [condition, a, b]) => self.select(condition[0], a, b),
            (Op::Equal, [a, b]) => vec![self.equal(a, b)],
            (Op::Less, [a, b]) => vec![self.less(a, b)],
            (op, _) => unreachable!("{op:?} has the wrong number of arguments"),
        }
    }

    fn select(&mut self, condition: Wire, a: &[Wire], b: &[Wire]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.circuit.select(condition, a, b)).collect()
    }

    fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).fold(Wire::TRUE, |so_far, (&a, &b)| {
            let differs = self.circuit.xor(a, b);
            self.circuit.and(so_far, !differs)
        })
    }

    fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        !self.add(a, &inverted(b), Wire::TRUE).1
    }

    /// The sum, and the carry out of it.
    fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Word, Wire) {
        let mut sum = Word::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half = self.circuit.xor(a, b);
            sum.push(self.circuit.xor(half, carry));
            carry = self.circuit.majority([a, b, carry]);
        }
        (sum, carry)
    }

    fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        if constant(a).is_some() && constant(b).is_none() {
            return self.multiply(b, a);
        }
        let rows: Vec<(usize, bool, Wire)> = match constant(b) {
            Some(value) => signed_digits(&value)
                .into_iter()
                .map(|(at, minus)| (at, minus, Wire::TRUE))
                .collect(),
            None => b.iter().enumerate().map(|(at, &bit)| (at, false, bit)).collect(),
        };
        let mut product = vec![Wire::FALSE; a.len()];
        for (position, minus, enabled) in rows {
            let row = a.iter().map(|&bit| self.circuit.and(bit, enabled).inverted_if(minus));
            let row: Word = row.take(a.len() - position).collect();
            let (sum, _) = self.add(&product[position..], &row, Wire::FALSE.inverted_if(minus));
            product[position..].copy_from_slice(&sum);
        }
        product
    }

    /// Long division: the quotient and the remainder.
    fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Word) {
        // The remainder needs no more bits than the divisor has.
        let used = b.iter().rposition(|&wire| wire != Wire::FALSE).map_or(0, |last| last + 1);
        let minus_divisor = inverted(&[&b[..used], &[Wire::FALSE]].concat());
        let mut remainder = vec![Wire::FALSE; used];
        let mut quotient = a.to_vec();
        for index in (0..a.len()).rev() {
            remainder.insert(0, a[index]);
            let (difference, goes_in) = self.add(&remainder, &minus_divisor, Wire::TRUE);
            remainder = self.select(goes_in, &difference[..used], &remainder);
            quotient[index] = goes_in;
        }
        remainder.resize(a.len(), Wire::FALSE);
        let by_zero = self.equal(b, &vec![Wire::FALSE; b.len()]);
        (quotient, self.select(by_zero, a, &remainder))
    }

    fn divide_signed(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Word) {
        let (a_sign, b_sign) = (a[a.len() - 1], b[b.len() - 1]);
        let (a, b) = (self.negate_if(a_sign, a), self.negate_if(b_sign, b));
        let (quotient, remainder) = self.divide(&a, &b);
        let signs_differ = self.circuit.xor(a_sign, b_sign);
        (self.negate_if(signs_differ, &quotient), self.negate_if(a_sign, &remainder))
    }

    fn negate_if(&mut self, condition: Wire, a: &[Wire]) -> Word {
        let flipped: Word = a.iter().map(|&bit| self.circuit.xor(bit, condition)).collect();
        self.add(&flipped, &vec![Wire::FALSE; a.len()], condition).0
    }

    fn shift_right(&mut self, mut word: Word, amount: &[Wire], fill: Wire) -> Word {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        for (stage, &enabled) in amount[..stages].iter().enumerate() {
            let moved = (0..word.len()).map(|at| *word.get(at + (1 << stage)).unwrap_or(&fill));
            word = self.select(enabled, &moved.collect::<Word>(), &word);
        }
        let in_range = self.equal(&amount[stages..], &vec![Wire::FALSE; word.len()]);
        self.select(in_range, &word, &vec![fill; word.len()])
    }
}
