//! Builds terms in their simplest known form. Every step keeps the value for all inputs.

use rllc_mir::Int;
use smallvec::SmallVec;

use super::{ARENA, Arguments, Op, Term, model, polynomial};

/// How far a simplification may look into its arguments.
const MAX_NESTING: u32 = 10;

impl Term {
    pub(crate) fn build(op: Op, arguments: &[Term], width: u32) -> Term {
        if arguments.iter().all(|argument| argument.is_constant) {
            let values: SmallVec<[Int; 3]> = arguments.iter().filter_map(|a| a.value()).collect();
            return model::fold(&op, &values, width).into();
        }
        let mut arguments = Arguments::from(arguments);
        if matches!(op, Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Equal) {
            arguments.sort_unstable_by_key(|&term| (term.is_constant(), term));
        }
        let nesting = ARENA.with_borrow_mut(|arena| {
            arena.nesting += 1;
            arena.nesting
        });
        let simpler = (nesting <= MAX_NESTING).then(|| simplify(&op, &arguments, width)).flatten();
        ARENA.with_borrow_mut(|arena| arena.nesting -= 1);
        simpler.unwrap_or_else(|| match op {
            Op::Equal => polynomial::equality(arguments[0], arguments[1]),
            Op::Not | Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::URem | Op::SRem if width > 1 => {
                polynomial::canonical(op, &arguments)
            }
            _ => Term::intern(op, &arguments, width),
        })
    }

    /// The arguments, if the term applies `op`.
    fn operands_of<const N: usize>(self, op: Op) -> Option<[Term; N]> {
        self.read(|node| if node.op == op { node.arguments[..].try_into().ok() } else { None })
    }

    fn is_complement_of(self, other: Term) -> bool {
        self.operands_of(Op::Not) == Some([other]) || other.operands_of(Op::Not) == Some([self])
    }
}

fn simplify(op: &Op, arguments: &[Term], width: u32) -> Option<Term> {
    match (op, arguments) {
        (Op::Not, &[a]) => a.operands_of(Op::Not).map(|[inner]| inner),
        (Op::And | Op::Or, &[a, b]) => lattice(op, a, b),
        (Op::Xor, &[a, b]) => xor(a, b),
        (Op::Add | Op::Sub, &[a, b]) if width == 1 => Some(a ^ b),
        (Op::Mul, &[a, b]) if width == 1 => Some(a & b),
        (Op::UDiv | Op::SDiv, &[a, b]) if a == a.like(0) => Some(b.is_zero().sext(width)),
        (Op::SDiv | Op::SRem, &[a, b]) if !b.is_constant() => narrowed_signed_division(op, a, b),
        (Op::Mul | Op::UDiv | Op::URem, &[a, b]) if !b.is_constant() => narrowed(op, a, b),
        (Op::UDiv | Op::URem | Op::SDiv, &[a, b]) => divide(op, a, &b.value()?),
        (Op::Shl | Op::LShr | Op::AShr, &[a, b]) => shift(op, a, b.value()?.at_most(width)),
        (&Op::Extract(offset), &[a]) => extract(a, offset, width),
        (Op::Concat, &[high, low]) => concat(high, low),
        (Op::SignExtend, &[a]) => match a.operands_of(Op::Concat) {
            Some([high, low]) if high.is_constant() => {
                Some(high.sext(width - low.width()).concat(low))
            }
            _ => a.operands_of(Op::SignExtend).map(|[inner]| inner.sext(width)),
        },
        (Op::Select, &[condition, a, b]) => select(condition, a, b),
        (Op::Equal, &[a, b]) if a.width() == 1 => Some(!(a ^ b)),
        (Op::Less, &[a, b]) => {
            let width = a.width();
            (a == b || b == Term::zero(width) || a == Term::ones(width)).then_some(Term::FALSE)
        }
        _ => None,
    }
}

/// `And` and `Or`, which are duals.
fn lattice(op: &Op, a: Term, b: Term) -> Option<Term> {
    let (zero, ones) = (Term::zero(a.width()), Term::ones(a.width()));
    let (neutral, absorbing, dual) =
        if *op == Op::And { (ones, zero, Op::Or) } else { (zero, ones, Op::And) };
    if a == b || b == neutral {
        return Some(a);
    }
    if b == absorbing || a.is_complement_of(b) {
        return Some(absorbing);
    }
    for (inner, outer) in [(a, b), (b, a)] {
        if outer.operands_of::<2>(op.clone()).is_some_and(|parts| parts.contains(&inner)) {
            return Some(outer);
        }
    }
    // The two sides of a branch meet again: (g & c) | (g & !c) is g.
    if let (Some([p, q]), Some([r, s])) = (a.operands_of(dual.clone()), b.operands_of(dual)) {
        let pairings = [(p, r, q, s), (p, s, q, r), (q, r, p, s), (q, s, p, r)];
        let meeting = pairings.into_iter().find(|&(g, h, c, d)| g == h && c.is_complement_of(d));
        return meeting.map(|(shared, ..)| shared);
    }
    if let Some(mask) = b.value().filter(|mask| *op == Op::And && mask.is_mask()) {
        return Some(a.zext(mask.count_ones()).zext(a.width()));
    }
    // A mask that decides the high part frees the result of that part's unknowns.
    let [high, low] = a.operands_of(Op::Concat).filter(|_| b.is_constant())?;
    let decided = absorbing.extract(0, high.width());
    (b.extract(low.width(), high.width()) == decided).then(|| {
        decided.concat(Term::build(op.clone(), &[low, b.extract(0, low.width())], low.width()))
    })
}

fn xor(a: Term, b: Term) -> Option<Term> {
    let width = a.width();
    if a == b {
        Some(Term::zero(width))
    } else if b == Term::zero(width) {
        Some(a)
    } else if b == Term::ones(width) {
        Some(!a)
    } else {
        [(a, b), (b, a)].into_iter().find_map(|(one, other)| {
            if let Some([inner]) = one.operands_of(Op::Not) {
                return Some(!(inner ^ other));
            }
            let [p, q] = one.operands_of(Op::Xor)?;
            [(p, q), (q, p)].into_iter().find(|&(same, _)| same == other).map(|(_, rest)| rest)
        })
    }
}

/// An operation on extended operands, at the width that its result needs.
fn narrowed(op: &Op, a: Term, b: Term) -> Option<Term> {
    let needed = |term: Term| match term.operands_of(Op::Concat) {
        Some([high, low]) => (high == high.like(0)).then_some((low.width(), false)),
        None => term.operands_of(Op::SignExtend).map(|[low]| (low.width(), true)),
    };
    let (width, (a_bits, signed), (b_bits, b_signed)) = (a.width(), needed(a)?, needed(b)?);
    let bits = if *op == Op::Mul { a_bits + b_bits } else { a_bits.max(b_bits) };
    if bits >= width || signed != b_signed || signed && *op != Op::Mul {
        return None;
    }
    let result = Term::build(op.clone(), &[a.zext(bits), b.zext(bits)], bits).extend(width, signed);
    Some(if *op == Op::UDiv { b.is_zero().select(a.like(-1), result) } else { result })
}

fn narrowed_signed_division(op: &Op, a: Term, b: Term) -> Option<Term> {
    let ([short_a], [short_b]) = (a.operands_of(Op::SignExtend)?, b.operands_of(Op::SignExtend)?);
    let bits = short_a.width().max(short_b.width());
    let (x, y) = (a.zext(bits), b.zext(bits));
    let result = Term::build(op.clone(), &[x, y], bits);
    // Only the lowest number over -1 needs the extra bits.
    let overflows = x.equals(Int::signed_min(bits).into()) & y.equals(y.like(-1));
    let high = (result.sign() & !(overflows & (*op == Op::SDiv).into())).sext(a.width() - bits);
    Some(if *op == Op::SDiv { high.concat(result) } else { result.sext(a.width()) })
}

fn divide(op: &Op, a: Term, divisor: &Int) -> Option<Term> {
    let log = divisor.trailing_zeros();
    match op {
        Op::UDiv if divisor.is_power_of_two() => Some(a >> a.like(log.into())),
        Op::URem if divisor.is_power_of_two() => Some(a & Int::low_bits(a.width(), log).into()),
        Op::SDiv if divisor.is_one() => Some(a),
        Op::SDiv if divisor.is_all_ones() => Some(-a),
        Op::SDiv if divisor.abs().is_power_of_two() => {
            let rounds_up = a.sign() & !a.extract(0, log).is_zero();
            let quotient = a.ashr(a.like(log.into())) + rounds_up.zext(a.width());
            Some(if divisor.is_negative() { -quotient } else { quotient })
        }
        _ => None,
    }
}

fn shift(op: &Op, a: Term, amount: u32) -> Option<Term> {
    let width = a.width();
    match op {
        _ if amount == 0 => Some(a),
        Op::AShr => {
            let amount = amount.min(width - 1);
            Some(a.extract(amount, width - amount).sext(width))
        }
        _ if amount == width => Some(Term::zero(width)),
        Op::LShr => Some(a.extract(amount, width - amount).zext(width)),
        // A left shift stays a multiple of its operand.
        _ => Some(a * Int::one_bit(width, amount).into()),
    }
}

fn extract(a: Term, offset: u32, width: u32) -> Option<Term> {
    let part = |term: Term| term.extract(offset, width);
    let arguments = a.arguments();
    match (a.op(), &arguments[..]) {
        (Op::Extract(inner), &[whole]) => Some(whole.extract(inner + offset, width)),
        (Op::Concat, &[high, low]) => Some(match low.width().saturating_sub(offset) {
            0 => high.extract(offset - low.width(), width),
            below if below >= width => part(low),
            below => high.extract(0, width - below).concat(low.extract(offset, below)),
        }),
        (Op::SignExtend, &[narrow]) => {
            let offset = offset.min(narrow.width() - 1);
            Some(narrow.extract(offset, width.min(narrow.width() - offset)).sext(width))
        }
        // A left shift, of which no new zero is taken.
        (Op::Mul, &[x, factor])
            if let Some(factor) = factor.value().filter(Int::is_power_of_two)
                && let Some(offset) = offset.checked_sub(factor.trailing_zeros()) =>
        {
            Some(x.extract(offset, width))
        }
        // Low bits depend only on low bits.
        (Op::Not, &[inner]) if offset == 0 => Some(!part(inner)),
        (op @ (Op::And | Op::Or | Op::Xor | Op::Add | Op::Sub | Op::Mul), &[x, y])
            if offset == 0 =>
        {
            Some(Term::build(op, &[part(x), part(y)], width))
        }
        _ => None,
    }
}

fn concat(high: Term, low: Term) -> Option<Term> {
    if let Some([upper, lower]) = low.operands_of(Op::Concat) {
        return join(high, upper).map(|joined| joined.concat(lower));
    }
    join(high, low)
}

/// One term for two constants, or for two neighbouring parts of one term.
fn join(high: Term, low: Term) -> Option<Term> {
    if high.is_constant() && low.is_constant() {
        return Some(high.concat(low));
    }
    let Op::Extract(offset) = high.op() else { return None };
    let (whole, start) = (high.arguments()[0], offset.checked_sub(low.width())?);
    (whole.extract(start, low.width()) == low)
        .then(|| whole.extract(start, low.width() + high.width()))
}

fn select(condition: Term, a: Term, b: Term) -> Option<Term> {
    if condition == Term::TRUE || a == b {
        Some(a)
    } else if condition == Term::FALSE {
        Some(b)
    } else if let Some([inverse]) = condition.operands_of(Op::Not) {
        Some(inverse.select(b, a))
    } else if a.width() == 1 && (a.is_constant() || b.is_constant()) {
        Some(condition & a | !condition & b)
    } else {
        let arm = |term: Term, index: usize| match term.operands_of::<3>(Op::Select) {
            Some(inner) if inner[0] == condition => inner[index],
            _ => term,
        };
        let (first, second) = (arm(a, 1), arm(b, 2));
        ((first, second) != (a, b)).then(|| condition.select(first, second))
    }
}
