//! One lane of the operations on integers and pointers.

use rllc_mir::{InstFlags, Int, Opcode, op};
use smallvec::smallvec;

use super::{Evaluator, Lane, Lanes, Operation};
use crate::term::Term;

fn is_signed(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::G_SDIV
            | op::G_SREM
            | op::G_SDIVREM
            | op::G_SMIN
            | op::G_SMAX
            | op::G_SMULH
            | op::G_SMULO
            | op::G_SMULFIX
            | op::G_SMULFIXSAT
            | op::G_SDIVFIX
            | op::G_SDIVFIXSAT
            | op::G_SADDO
            | op::G_SADDE
            | op::G_SSUBO
            | op::G_SSUBE
            | op::G_SADDSAT
            | op::G_SSUBSAT
            | op::G_SSHLSAT
            | op::G_SAVGFLOOR
            | op::G_SAVGCEIL
            | op::G_ABDS
            | op::G_SCMP
            | op::G_SBFX
            | op::G_SEXT_INREG
            | op::G_ASSERT_SEXT
    )
}

/// Whether `sum`, which is `a + b` or one more, has wrapped.
fn sum_wraps(a: Term, b: Term, sum: Term, signed: bool) -> Term {
    let (a, b, sum) = (a.sign(), b.sign(), sum.sign());
    if signed { (a ^ sum) & (b ^ sum) } else { a & b | (a ^ b) & !sum }
}

/// Whether `difference`, which is `a - b` or one less, has wrapped.
fn difference_wraps(a: Term, b: Term, difference: Term, signed: bool) -> Term {
    sum_wraps(difference, b, a, signed)
}

fn wide_product(a: Term, b: Term, signed: bool) -> Term {
    a.extend(2 * a.width(), signed) * b.extend(2 * a.width(), signed)
}

fn product_wraps(a: Term, b: Term, signed: bool) -> Term {
    !wide_product(a, b, signed).fits(a.width(), signed)
}

fn shift_right(a: Term, amount: Term, signed: bool) -> Term {
    if signed { a.ashr(amount) } else { a >> amount }
}

fn shift_wraps(a: Term, amount: Term, signed: bool) -> Term {
    shift_right(a << amount, amount, signed).differs(a)
}

/// The signed bound on the side of `a`.
fn signed_limit(a: Term) -> Term {
    let lowest = Term::from(Int::signed_min(a.width()));
    a.sign().select(lowest, !lowest)
}

/// The low `count` bits of `a`, extended in place.
fn keep_low_bits(a: Term, count: Term, signed: bool) -> Term {
    let constant = count.value().map(|count| count.at_most(u32::MAX));
    if let Some(count) = constant.filter(|count| (1..=a.width()).contains(count)) {
        return a.zext(count).extend(a.width(), signed);
    }
    let unused = a.like(a.width().into()) - count.zext(a.width());
    shift_right(a << unused, unused, signed)
}

/// The result of a fixed-point operation whose exact value is `wide`.
fn fixed_point(opcode: Opcode, wide: Term, width: u32) -> Lane {
    let signed = is_signed(opcode);
    let (bits, fits) = (wide.zext(width), wide.fits(width, signed));
    let limit = if signed { signed_limit(wide.sign().sext(width)) } else { bits.like(-1) };
    match opcode {
        op::G_SMULFIX | op::G_UMULFIX | op::G_SDIVFIX | op::G_UDIVFIX => {
            Lane { bits, poison: !fits }
        }
        _ => fits.select(bits, limit).into(),
    }
}

/// Whether there are `count` bits from `start` on, and at least one.
fn is_field(start: Term, count: Term, width: u32) -> Term {
    let end = start.zext(start.width() + 1) + count.zext(start.width() + 1);
    !count.is_zero() & end.is_below(width + 1)
}

/// The high or low half of `high:low`, shifted by `amount` modulo the width of a half.
fn funnel_shift(high: Term, low: Term, amount: Term, is_left: bool) -> Term {
    let width = high.width();
    let amount = amount.zext(amount.width().max(u32::BITS - width.leading_zeros()));
    let amount = amount.urem(amount.like(width.into())).zext(2 * width);
    let both = high.concat(low);
    if is_left { (both << amount).extract(width, width) } else { (both >> amount).zext(width) }
}

impl Evaluator {
    pub(super) fn division(&mut self, operation: &Operation, operands: &[Lane]) -> Option<Lanes> {
        let (has_quotient, has_remainder) = match operation.opcode {
            op::G_UDIV | op::G_SDIV => (true, false),
            op::G_UREM | op::G_SREM => (false, true),
            op::G_UDIVREM | op::G_SDIVREM => (true, true),
            _ => return None,
        };
        let &[dividend, divisor] = operands else { return None };
        let (a, b, signed) = (dividend.bits, divisor.bits, is_signed(operation.opcode));
        self.undefined_if(divisor.poison | b.is_zero());
        if signed {
            let is_lowest = dividend.poison | a.equals(Int::signed_min(a.width()).into());
            self.undefined_if(is_lowest & b.equals(b.like(-1)));
        }
        let (quotient, remainder) =
            if signed { (a.sdiv(b), a.srem(b)) } else { (a.udiv(b), a.urem(b)) };
        let inexact = operation.flags.has(InstFlags::EXACT) & !remainder.is_zero();
        let quotient = has_quotient.then_some(Lane::from(quotient).poison_if(inexact));
        Some(quotient.into_iter().chain(has_remainder.then_some(remainder.into())).collect())
    }

    /// The operations that also tell whether they wrapped.
    pub(super) fn with_overflow(&self, operation: &Operation, operands: &[Term]) -> Option<Lanes> {
        let (&[_, flag_type], &[a, b, ref carry @ ..]) = (operation.results, operands) else {
            return None;
        };
        let carry = carry.first().map_or(Term::FALSE, |carry| carry.bit(0)).zext(a.width());
        let signed = is_signed(operation.opcode);
        let (result, wraps) = match operation.opcode {
            op::G_UADDO | op::G_SADDO | op::G_UADDE | op::G_SADDE => {
                (a + b + carry, sum_wraps(a, b, a + b + carry, signed))
            }
            op::G_USUBO | op::G_SSUBO | op::G_USUBE | op::G_SSUBE => {
                (a - b - carry, difference_wraps(a, b, a - b - carry, signed))
            }
            op::G_UMULO | op::G_SMULO => (a * b, product_wraps(a, b, signed)),
            _ => return None,
        };
        Some(smallvec![result.into(), self.boolean(wraps, flag_type).into()])
    }

    pub(super) fn integer(&mut self, operation: &Operation, operands: &[Term]) -> Option<Lane> {
        let (opcode, width) = (operation.opcode, operation.width());
        let signed = is_signed(opcode);
        let violates = |flag: InstFlags, test: &dyn Fn() -> Term| match operation.flags.has(flag) {
            Term::FALSE => Term::FALSE,
            promised => promised & test(),
        };
        let no_wrap = |bits: Term, wraps: &dyn Fn(bool) -> Term| {
            let unsigned = violates(InstFlags::NUW, &|| wraps(false));
            Lane { bits, poison: unsigned | violates(InstFlags::NSW, &|| wraps(true)) }
        };
        Some(match (opcode, operands) {
            (op::G_ADD, &[a, b]) => no_wrap(a + b, &|signed| sum_wraps(a, b, a + b, signed)),
            (op::G_SUB, &[a, b]) => no_wrap(a - b, &|signed| difference_wraps(a, b, a - b, signed)),
            (op::G_MUL, &[a, b]) => no_wrap(a * b, &|signed| product_wraps(a, b, signed)),
            (op::G_TRUNC, &[a]) => no_wrap(a.zext(width), &|signed| !a.fits(width, signed)),
            (op::G_OR, &[a, b]) => {
                Lane { bits: a | b, poison: violates(InstFlags::DISJOINT, &|| !(a & b).is_zero()) }
            }
            (op::G_ZEXT, &[a]) => {
                Lane { bits: a.zext(width), poison: violates(InstFlags::NNEG, &|| a.sign()) }
            }
            (op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_USHLSAT | op::G_SSHLSAT, &[a, b]) => {
                let amount = b.zext(width);
                let lane = match opcode {
                    op::G_SHL => no_wrap(a << amount, &|signed| shift_wraps(a, amount, signed)),
                    op::G_LSHR | op::G_ASHR => {
                        let bits = shift_right(a, amount, opcode == op::G_ASHR);
                        let loses_bits = || !(a & !(a.like(-1) << amount)).is_zero();
                        Lane { bits, poison: violates(InstFlags::EXACT, &loses_bits) }
                    }
                    _ => {
                        let limit = if signed { signed_limit(a) } else { a.like(-1) };
                        shift_wraps(a, amount, signed).select(limit, a << amount).into()
                    }
                };
                lane.poison_if(!b.is_below(width))
            }
            (op::G_PTR_ADD, &[base, offset]) => {
                let offset = offset.sext(width);
                let carries = || sum_wraps(base, offset, base + offset, false);
                let signed_offset = InstFlags::NUSW | InstFlags::INBOUNDS;
                let poison = violates(InstFlags::NUW, &carries)
                    | violates(signed_offset, &|| carries() ^ offset.sign());
                Lane { bits: base + offset, poison }
            }
            (op::G_ICMP, &[a, b]) => Lane {
                bits: self.boolean(a.compare(operation.predicate()?, b)?, operation.results[0]),
                poison: violates(InstFlags::SAMESIGN, &|| a.sign() ^ b.sign()),
            },
            (op::G_CTLZ_ZERO_UNDEF, &[a]) => {
                Lane { bits: a.leading_zeros().zext(width), poison: a.is_zero() }
            }
            (op::G_CTTZ_ZERO_UNDEF, &[a]) => {
                Lane { bits: a.trailing_zeros().zext(width), poison: a.is_zero() }
            }
            (op::G_ASSERT_ZEXT | op::G_ASSERT_SEXT, &[a]) => {
                // The same bits unless it is poison, in a form that shows what is known of them.
                let bits = keep_low_bits(a, operation.number()?, signed);
                Lane { bits, poison: bits.differs(a) }
            }
            (op::G_ASSERT_ALIGN, &[a]) => {
                let mask = operation.number()?.zext(width) - a.like(1);
                Lane { bits: a, poison: !(a & mask).is_zero() }
            }
            (op::G_UBFX | op::G_SBFX, &[a, start, count]) => Lane {
                bits: keep_low_bits(shift_right(a, start.zext(width), signed), count, signed),
                poison: !is_field(start, count, width),
            },
            (op::G_SMULFIX | op::G_UMULFIX | op::G_SMULFIXSAT | op::G_UMULFIXSAT, &[a, b]) => {
                let scale = operation.number()?.zext(2 * width);
                fixed_point(opcode, shift_right(wide_product(a, b, signed), scale, signed), width)
            }
            (op::G_SDIVFIX | op::G_UDIVFIX | op::G_SDIVFIXSAT | op::G_UDIVFIXSAT, &[a, b]) => {
                self.undefined_if(b.is_zero());
                let [a, b] = [a, b].map(|x| x.extend(2 * width + 1, signed));
                let scaled = a << operation.number()?.zext(a.width());
                let rounds_down = !scaled.srem(b).is_zero() & (a.sign() ^ b.sign());
                fixed_point(opcode, scaled.sdiv(b) - rounds_down.zext(a.width()), width)
            }
            (op::G_ANYEXT, &[a]) => self.any_extend(a, width).into(),
            (op::G_SEXT_INREG, &[a]) => keep_low_bits(a, operation.number()?, true).into(),
            _ => total_operation(opcode, operands, width)?.into(),
        })
    }
}

/// The operations that have one result for any operands.
fn total_operation(opcode: Opcode, operands: &[Term], width: u32) -> Option<Term> {
    let signed = is_signed(opcode);
    Some(match (opcode, operands) {
        (op::G_AND, &[a, b]) => a & b,
        (op::G_XOR, &[a, b]) => a ^ b,
        (op::G_PTRMASK, &[a, mask]) => a & !(!mask).zext(width),
        (op::G_SEXT, &[a]) => a.sext(width),
        (op::G_PTRTOINT | op::G_INTTOPTR | op::G_CONSTANT_FOLD_BARRIER, &[a]) => a.zext(width),
        (op::G_SMIN | op::G_UMIN, &[a, b]) => a.minimum(b, signed),
        (op::G_SMAX | op::G_UMAX, &[a, b]) => a.maximum(b, signed),
        (op::G_ABS, &[a]) => a.abs(),
        (op::G_ABDS | op::G_ABDU, &[a, b]) => a.less(b, signed).select(b - a, a - b),
        (op::G_SCMP | op::G_UCMP, &[a, b]) => {
            a.less(b, signed).select(Term::ones(width), b.less(a, signed).zext(width))
        }
        (op::G_UMULH | op::G_SMULH, &[a, b]) => wide_product(a, b, signed).extract(width, width),
        (op::G_UAVGFLOOR | op::G_SAVGFLOOR | op::G_UAVGCEIL | op::G_SAVGCEIL, &[a, b]) => {
            let sum = a.extend(width + 1, signed) + b.extend(width + 1, signed);
            let rounds_up = matches!(opcode, op::G_UAVGCEIL | op::G_SAVGCEIL);
            (sum + sum.like(rounds_up.into())).extract(1, width)
        }
        (op::G_UADDSAT | op::G_SADDSAT, &[a, b]) => {
            let limit = if signed { signed_limit(a) } else { a.like(-1) };
            sum_wraps(a, b, a + b, signed).select(limit, a + b)
        }
        (op::G_USUBSAT | op::G_SSUBSAT, &[a, b]) => {
            let limit = if signed { signed_limit(a) } else { a.like(0) };
            difference_wraps(a, b, a - b, signed).select(limit, a - b)
        }
        (op::G_TRUNC_SSAT_S, &[a]) => {
            a.fits(width, true).select(a.zext(width), signed_limit(a.sign().sext(width)))
        }
        (op::G_TRUNC_SSAT_U, &[a]) => a.sign().select(Term::zero(width), a.clamp_to(width)),
        (op::G_TRUNC_USAT_U, &[a]) => a.clamp_to(width),
        (op::G_FSHL | op::G_FSHR, &[a, b, by]) => funnel_shift(a, b, by, opcode == op::G_FSHL),
        (op::G_ROTL | op::G_ROTR, &[a, by]) => funnel_shift(a, a, by, opcode == op::G_ROTL),
        (op::G_CTLZ, &[a]) => a.leading_zeros().zext(width),
        (op::G_CTTZ, &[a]) => a.trailing_zeros().zext(width),
        (op::G_CTPOP, &[a]) => a.count_ones().zext(width),
        (op::G_BSWAP, &[a]) if width.is_multiple_of(8) => a.reverse_fields(8),
        (op::G_BITREVERSE, &[a]) => a.reverse_fields(1),
        _ => return None,
    })
}
