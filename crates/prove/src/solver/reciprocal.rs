//! Turns a division by a constant into the multiplication by its reciprocal that stands nearby.
//!
//! No SAT solver shows the two equal at 32 bits, but arithmetic does. Let `M * d = 2^p + e` with
//! `e > 0`, and let `n` be the greatest dividend in range that leaves the remainder `d - 1`. Then
//! `x * M >> p` is `x / d` for every `x` in range if `e * n < 2^p`.

use rllc_mir::Int;

use crate::term::{self, Op, Term};

/// `formula`, with such divisions replaced. It has the same value for all inputs.
pub fn replace_divisions(formula: Term) -> Term {
    let order = term::subterms(&[formula]);
    let constant = |term: Term| term.arguments().get(1)?.value();
    let factors: Vec<Int> = order
        .iter()
        .filter(|term| term.op() == Op::Mul)
        .filter_map(|&term| constant(term))
        .collect();
    // Outer divisions go first: replacing an inner one builds them anew.
    order.iter().rev().filter(|&&term| super::is_hard(term)).fold(formula, |formula, &division| {
        let quotient = |divisor: &Int| {
            let dividend = division.arguments()[0];
            let method = match division.op() {
                Op::UDiv | Op::URem => unsigned_quotient,
                Op::SDiv | Op::SRem => signed_quotient,
                _ => return None,
            };
            let doubled = factors.iter().filter(|factor| factor.width() == 2 * divisor.width());
            let mut factors = doubled.map(|factor| factor.zext(divisor.width()));
            let quotient = factors.find_map(|factor| method(dividend, divisor, &factor))?;
            let is_quotient = matches!(division.op(), Op::UDiv | Op::SDiv);
            Some(if is_quotient { quotient } else { dividend - quotient * divisor.clone().into() })
        };
        let divisor = constant(division);
        let exact = |divisor| exact_quotient(division, divisor, &factors);
        match divisor.as_ref().and_then(|divisor| exact(divisor).or_else(|| quotient(divisor))) {
            Some(new) => {
                formula.rebuild(&term::subterms(&[formula]), |old| (old == division).then_some(new))
            }
            None => formula,
        }
    })
}

/// Without a remainder, dividing by an odd number is multiplying by its modular inverse.
fn exact_quotient(division: Term, divisor: &Int, factors: &[Int]) -> Option<Term> {
    let (x, by) = (division.arguments()[0], Term::from(divisor.clone()));
    let twos = x.like(divisor.trailing_zeros().into());
    let (remainder, halved, odd) = match division.op() {
        Op::UDiv => (x.urem(by), x >> twos, by >> twos),
        Op::SDiv => (x.srem(by), x.ashr(twos), by.ashr(twos)),
        _ => return None,
    };
    let factors = factors.iter().filter(|factor| factor.width() == x.width());
    let inverse = factors.cloned().map(Term::from).find(|&factor| factor * odd == x.like(1))?;
    Some(remainder.is_zero().select(halved * inverse, division))
}

/// The `p` with which `multiplier` divides all up to `limit` by `divisor`. With `may_touch`, a
/// product may land exactly on the next quotient. All are unsigned, and far from overflow.
fn precision(multiplier: &Int, divisor: &Int, limit: &Int, may_touch: bool) -> Option<u32> {
    let (product, one) = (multiplier * divisor, Int::new(limit.width(), 1));
    let power = product.active_bits().checked_sub(1)?;
    let unit = Int::one_bit(limit.width(), power);
    let error = &product - &unit;
    let count = limit + &one;
    let worst = &(&count - &count.urem(divisor)?) - &one;
    let order = (&error * &worst).unsigned_cmp(&unit);
    let is_exact = order.is_lt() || may_touch && order.is_eq();
    (is_exact && !error.is_zero() && !worst.is_negative()).then_some(power)
}

fn high_product(x: Term, factor: &Int, signed: bool) -> Term {
    let width = x.width();
    let factor = Term::from(factor.clone());
    (x.extend(2 * width, signed) * factor.extend(2 * width, signed)).extract(width, width)
}

fn unsigned_quotient(x: Term, divisor: &Int, factor: &Int) -> Option<Term> {
    let (width, wide) = (x.width(), 4 * x.width());
    // The dividend may be known to be short, and an even divisor may be halved with it first.
    let ranges = (1..=width).rev().flat_map(|bits| [(bits, 0), (bits, divisor.trailing_zeros())]);
    let mut methods = ranges.flat_map(|(bits, shift)| [0, 1].map(|top| (bits, shift, top)));
    methods.find_map(|(bits, shift, top)| {
        let multiplier = &factor.zext(wide) + &Int::new(wide, top.into()).shl(width);
        let limit = Int::low_bits(wide, bits.checked_sub(shift)?);
        let power = precision(&multiplier, &divisor.lshr(shift).zext(wide), &limit, false)?;
        let after = x.like(power.checked_sub(width + top)?.into());
        let dividend = x >> x.like(shift.into());
        let high = high_product(dividend, factor, false);
        let scaled = if top == 0 { high } else { ((dividend - high) >> x.like(1)) + high };
        Some(x.fits(bits, false).select(scaled >> after, x.udiv(divisor.clone().into())))
    })
}

fn signed_quotient(x: Term, divisor: &Int, factor: &Int) -> Option<Term> {
    let (width, wide, is_negative) = (x.width(), 4 * x.width(), divisor.is_negative());
    let multiplier = if is_negative { -factor } else { factor.clone() }.zext(wide);
    let limits = [(Int::signed_max(width), is_negative), (Int::signed_min(width), !is_negative)];
    let [power, same] = limits.map(|(limit, quotient_is_negative)| {
        precision(&multiplier, &divisor.abs().zext(wide), &limit.zext(wide), quotient_is_negative)
    });
    let after = power.filter(|_| power == same)?.checked_sub(width)?;
    let high = high_product(x, factor, true);
    let high = match (is_negative, factor.is_negative()) {
        (false, true) => high + x,
        (true, false) => high - x,
        _ => high,
    };
    let floor = high.ashr(x.like(after.into()));
    Some(floor + floor.sign().zext(width))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_accepted_reciprocal_divides_exactly() {
        let all = || (0..64).map(|value| Int::new(6, value));
        let mut accepted = 0;
        for (divisor, factor) in all().flat_map(|d| all().map(move |f| (d.clone(), f))) {
            term::scope(|| {
                for x in all().map(Term::from) {
                    let by = Term::from(divisor.clone());
                    let unsigned = unsigned_quotient(x, &divisor, &factor).map(|q| (q, x.udiv(by)));
                    let signed = signed_quotient(x, &divisor, &factor).map(|q| (q, x.sdiv(by)));
                    if unsigned.or(signed).is_none() {
                        break;
                    }
                    for (got, expected) in unsigned.into_iter().chain(signed) {
                        assert_eq!(got, expected, "{:?} / {divisor} by {factor}", x.value());
                        accepted += 1;
                    }
                }
            });
        }
        assert!(accepted > 64 * 100);
    }
}
