//! Compares shifted values at one bit, whose position is unknown.
//!
//! Two words differ if they differ somewhere, and a shift only moves that place. So an equality of
//! shifts becomes arithmetic on positions, which is as easy at 128 bits as at 8. The formula that
//! results is weaker: it may have solutions where the original has none.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{self, Op, Term};

/// Narrower shifters are no trouble.
const MIN_WIDTH: u32 = 16;
/// Beyond these, the formula would grow more than it gains.
const MAX_EQUALITIES: usize = 24;
const MAX_READS: usize = 400;

struct Reader {
    /// Of positions, with room for the sum of two.
    position_width: u32,
    known: FxHashMap<(Term, Term), Term>,
    /// The bits of the terms that are not looked into, by term and position.
    reads: IndexMap<(Term, Term), Term>,
    /// Every position at which an operand of a shift is read.
    positions: IndexSet<Term>,
}

fn is_variable_shift(term: Term) -> bool {
    matches!(term.op(), Op::Shl | Op::LShr | Op::AShr) && term.width() >= MIN_WIDTH
}

/// The arguments from which a term takes its bits, each bit from one place in each.
fn sources(term: Term) -> Vec<Term> {
    let arguments = term.arguments();
    match term.op() {
        Op::Not | Op::And | Op::Or | Op::Xor | Op::Extract(_) | Op::Concat | Op::SignExtend => {
            arguments.to_vec()
        }
        Op::Select => arguments[1..].to_vec(),
        Op::Shl | Op::LShr | Op::AShr => vec![arguments[0]],
        Op::Mul if arguments[1].value().is_some_and(|factor| factor.is_power_of_two()) => {
            vec![arguments[0]]
        }
        _ => Vec::new(),
    }
}

/// The conditions in `formula` that it may need to be true, and those that it may need false.
fn polarities(formula: Term, order: &[Term]) -> [FxHashSet<Term>; 2] {
    let mut sets = [FxHashSet::from_iter([formula]), FxHashSet::default()];
    for &term in order.iter().rev() {
        let own = sets.each_ref().map(|set| set.contains(&term));
        let passed = match term.op() {
            Op::And | Op::Or if term.width() == 1 => own,
            Op::Not if term.width() == 1 => [own[1], own[0]],
            _ => [true, true],
        };
        for (set, _) in sets.iter_mut().zip(passed).filter(|(_, is_passed)| *is_passed) {
            set.extend(term.arguments());
        }
    }
    sets
}

/// A formula that is true whenever `formula` is; `None` if it would be no easier.
pub fn weakened(formula: Term, order: &[Term]) -> Option<Term> {
    let mut shifted = FxHashSet::default();
    for &term in order.iter().filter(|term| term.width() > 1) {
        if is_variable_shift(term) || sources(term).iter().any(|part| shifted.contains(part)) {
            shifted.insert(term);
        }
    }
    let is_about_shifts = |term: &Term| {
        matches!(term.op(), Op::Equal | Op::Extract(_))
            && term.width() == 1
            && term.arguments().iter().any(|part| shifted.contains(part))
    };
    let (equalities, single_bits): (Vec<Term>, Vec<Term>) =
        order.iter().copied().filter(is_about_shifts).partition(|term| term.op() == Op::Equal);
    if !(1..=MAX_EQUALITIES).contains(&equalities.len()) {
        return None;
    }
    let position_width = shifted.iter().map(|term| term.width()).max()?.ilog2() + 3;
    let (known, reads, positions) = Default::default();
    let mut reader = Reader { position_width, known, reads, positions };
    let atom = |equality: Term| Term::apply(&format!("holds {}", equality.id()), &[], 1);
    let mut stand_ins: FxHashMap<Term, Term> = equalities.iter().map(|&e| (e, atom(e))).collect();
    stand_ins
        .extend(single_bits.iter().map(|&bit| (bit, reader.bit(bit, Term::zero(position_width)))));

    let [if_true, if_false] = polarities(formula, order);
    let mut claim = formula;
    for &equality in equalities.iter().filter(|equality| if_false.contains(equality)) {
        let place = Term::apply(&format!("place {}", equality.id()), &[], position_width);
        reader.positions.insert(place);
        claim &= atom(equality) | !reader.agrees_at(equality, place);
    }
    let positions = reader.positions.clone();
    for &equality in equalities.iter().filter(|equality| if_true.contains(equality)) {
        claim &= atom(equality)
            .implies(Term::all(positions.iter().map(|&at| reader.agrees_at(equality, at))));
        if reader.reads.len() > MAX_READS {
            return None;
        }
    }

    // The bits of an input that nothing else reads need no word.
    let replace = |claim: Term| {
        let order = term::subterms(&[claim]);
        // What stands in for a bit may hold other conditions, which are older.
        let mut settled = FxHashMap::default();
        for &term in
            equalities.iter().chain(&single_bits).collect::<std::collections::BTreeSet<_>>()
        {
            let new = stand_ins[&term];
            settled.insert(
                term,
                new.rebuild(&term::subterms(&[new]), |part| settled.get(&part).copied()),
            );
        }
        claim.rebuild(&order, |term| settled.get(&term).copied())
    };
    let wholes =
        reader.reads.keys().map(|&(whole, _)| whole).filter(|whole| !whole.arguments().is_empty());
    let words: FxHashSet<Term> =
        term::subterms(&wholes.chain([replace(claim)]).collect::<Vec<_>>()).into_iter().collect();
    let linked = reader.reads.iter().filter(|((whole, _), _)| words.contains(whole));
    Some(replace(
        claim & Term::all(linked.map(|(&(whole, at), bit)| bit.equals(multiplexed(whole, at)))),
    ))
}

/// Any bit, if the position is out of range.
fn multiplexed(whole: Term, position: Term) -> Term {
    (whole >> position.clamp_to(whole.width())).bit(0)
}

impl Reader {
    /// True if the position is out of range.
    fn agrees_at(&mut self, equality: Term, position: Term) -> Term {
        let [a, b] = [0, 1].map(|side| equality.arguments()[side]);
        position.is_below(a.width()).implies(self.bit(a, position).equals(self.bit(b, position)))
    }

    /// The bit at a position, if that is in range.
    fn bit(&mut self, term: Term, position: Term) -> Term {
        if let Some(&bit) = self.known.get(&(term, position)) {
            return bit;
        }
        let number = |value: u32| position.like(value.into());
        let (width, arguments) = (term.width(), term.arguments());
        let amount =
            |by: Term| by.is_below(width).select(by.zext(self.position_width), number(width));
        let bit = match (term.op(), &sources(term)[..]) {
            (Op::Extract(offset), &[a]) if a.width().ilog2() + 3 <= self.position_width => {
                self.bit(a, if width == 1 { number(offset) } else { position + number(offset) })
            }
            _ if width == 1 => term,
            (Op::Constant(_), _) if term == term.like(0) || term == term.like(-1) => term.bit(0),
            (Op::Constant(_), _) => multiplexed(term, position),
            (Op::Not, &[a]) => !self.bit(a, position),
            (op @ (Op::And | Op::Or | Op::Xor), &[a, b]) => {
                Term::build(op, &[self.bit(a, position), self.bit(b, position)], 1)
            }
            (Op::Select, &[a, b]) => {
                arguments[0].select(self.bit(a, position), self.bit(b, position))
            }
            (Op::Concat, &[high, low]) => {
                let above = self.bit(high, position - number(low.width()));
                position.is_below(low.width()).select(self.bit(low, position), above)
            }
            (Op::SignExtend, &[a]) => self.bit(a, position.minimum(number(a.width() - 1), false)),
            (op @ (Op::Shl | Op::Mul), &[a]) => {
                let by = amount(if op == Op::Shl {
                    arguments[1]
                } else {
                    arguments[1].trailing_zeros()
                });
                !position.ult(by) & self.shifted_bit(a, position - by)
            }
            (Op::LShr, &[a]) => {
                let from = position + amount(arguments[1]);
                from.is_below(width) & self.shifted_bit(a, from)
            }
            (Op::AShr, &[a]) => {
                let from = position + amount(arguments[1]);
                self.shifted_bit(a, from.minimum(number(width - 1), false))
            }
            _ => {
                let bit = Term::apply(&format!("bit of {}", term.id()), &[position], 1);
                *self.reads.entry((term, position)).or_insert(bit)
            }
        };
        self.known.insert((term, position), bit);
        bit
    }

    fn shifted_bit(&mut self, term: Term, position: Term) -> Term {
        self.positions.insert(position);
        self.bit(term, position)
    }
}
