//! One lane of the operations on floats: their NaNs, signed zeros and fast-math flags.

use rllc_mir::{InstFlags, Int, Opcode, op};

use super::soft_float::{Format, Rounding};
use super::{DRAWN, Evaluator, Lane, Operation, hash, is_float_operand};
use crate::term::{Choice, Term};

/// These let a rewrite change the result by an amount that nobody has defined.
pub const APPROXIMATE: InstFlags =
    InstFlags::REASSOC.union(InstFlags::CONTRACT).union(InstFlags::ARCP).union(InstFlags::AFN);

fn rounding(opcode: Opcode) -> Option<Rounding> {
    Some(match opcode {
        op::G_FRINT | op::G_FNEARBYINT | op::G_INTRINSIC_ROUNDEVEN => Rounding::NearestEven,
        op::G_INTRINSIC_ROUND => Rounding::NearestAway,
        op::G_INTRINSIC_TRUNC => Rounding::TowardZero,
        op::G_FFLOOR => Rounding::Down,
        op::G_FCEIL => Rounding::Up,
        _ => return None,
    })
}

/// When `x` breaks the promise of `nnan` or `ninf`.
pub fn breaks_promise(operation: &Operation, x: Term) -> Term {
    let promises = operation.flags.has(InstFlags::NNAN | InstFlags::NINF) != Term::FALSE;
    let Some(format) = Format::of_width(x.width()).filter(|_| promises) else { return Term::FALSE };
    operation.flags.has(InstFlags::NNAN) & format.is_nan(x)
        | operation.flags.has(InstFlags::NINF) & format.is_infinite(x)
}

/// When old code that computes `exact` may give `other` in its place.
pub fn may_give_instead(opcode: Opcode, operands: &[Term], exact: Term, other: Term) -> Term {
    let is_exact = matches!(
        opcode,
        op::G_FNEG | op::G_FABS | op::G_FCOPYSIGN | op::G_FCONSTANT | op::G_FCANONICALIZE
    ) || matches!(opcode, op::G_FMINNUM_IEEE | op::G_FMAXNUM_IEEE);
    let format = Format::of_width(exact.width()).filter(|_| is_float_operand(opcode, 0));
    let Some(format) = format.filter(|_| !is_exact) else { return Term::FALSE };
    match (opcode, operands) {
        (op::G_FMINNUM | op::G_FMAXNUM, &[a, b]) => {
            let may_be_nan =
                format.is_nan(exact) | format.is_signalling(a) | format.is_signalling(b);
            let is_tie = format.is_zero(a) & format.is_zero(b);
            may_be_nan & format.is_nan(other) | is_tie & (other.equals(a) | other.equals(b))
        }
        _ => format.is_nan(exact) & format.is_nan(other),
    }
}

/// The same for an operation and its repetition, whatever their flags.
fn identity(operation: &Operation, operands: &[Term]) -> u64 {
    let mut operands = operands.to_vec();
    if matches!(operation.opcode, op::G_FADD | op::G_FMUL) {
        operands.sort();
    }
    hash((operation.opcode, operation.width(), operands))
}

/// By repeated squaring, as the run-time libraries compute it.
fn power(format: Format, base: Term, exponent: i64) -> Term {
    let (one, count) = (format.convert_integer(Term::TRUE, false), exponent.unsigned_abs());
    let squares = std::iter::successors(Some(base), |&x| Some(format.multiply(x, x)));
    let numbered = (0..u64::BITS - count.leading_zeros()).zip(squares);
    let factors = numbered.filter(|(bit, _)| count >> bit & 1 == 1).map(|(_, square)| square);
    let product = factors.reduce(|a, b| format.multiply(a, b)).unwrap_or(one);
    if exponent < 0 { format.divide(one, product) } else { product }
}

/// Adding a zero and multiplying by one, which need no adder or multiplier. A NaN stays some NaN.
fn trivial(opcode: Opcode, format: Format, operands: &[Term]) -> Option<Term> {
    let &[a, b] = operands else { return None };
    if opcode == op::G_FSUB {
        return trivial(op::G_FADD, format, &[format.negate(b), a]);
    }
    let one = || format.magnitude(format.convert_integer(Term::TRUE, false));
    let size = Some(format.magnitude(b)).filter(|size| size.is_constant() && !a.is_constant())?;
    let sign = match opcode {
        op::G_FADD if size == size.like(0) => a.sign() & format.is_zero(a).implies(b.sign()),
        op::G_FMUL if size == one() => a.sign() ^ b.sign(),
        _ => return None,
    };
    Some(sign.concat(format.magnitude(a)))
}

/// Arithmetic as an unknown function that ignores the order of terms and factors, where a product's
/// sign comes from, and which NaN it gets.
fn sketch(opcode: Opcode, format: Format, operands: &[Term]) -> Option<Term> {
    let width = operands[0].width();
    let unknown =
        |name: &str, parts: &[Term], width| Term::apply(&format!("{DRAWN} {name}"), parts, width);
    let plain = |x: Term| format.is_nan(x).select(x.like(-1), x);
    let size = |x: Term| format.magnitude(plain(x));
    let sorted = |a: Term, b: Term| [a.minimum(b, false), a.maximum(b, false)];
    let add = |a, b| unknown("sum", &sorted(plain(a), plain(b)), width);
    let signed = |a: Term, b: Term, name, sizes: [Term; 2]| {
        (a.sign() ^ b.sign()).concat(unknown(name, &sizes, width - 1))
    };
    let multiply = |a, b| signed(a, b, "product", sorted(size(a), size(b)));
    Some(match (opcode, operands) {
        (op::G_FADD, &[a, b]) => add(a, b),
        (op::G_FSUB, &[a, b]) => add(a, format.negate(b)),
        (op::G_FMUL, &[a, b]) => multiply(a, b),
        (op::G_FDIV, &[a, b]) => signed(a, b, "quotient", [size(a), size(b)]),
        (op::G_FREM, &[a, b]) => unknown("remainder", &[plain(a), plain(b)], width),
        (op::G_FSQRT, &[a]) => unknown("root", &[plain(a)], width),
        (op::G_FMAD, &[a, b, c]) => add(multiply(a, b), c),
        (op::G_FMA, &[a, b, c]) => {
            let [low, high] = sorted(size(a), size(b));
            unknown("fused sum", &[a.sign() ^ b.sign(), low, high, plain(c)], width)
        }
        (_, &[a]) => sketch_rounding(format, a, rounding(opcode)?),
        _ => return None,
    })
}

fn sketch_rounding(format: Format, a: Term, rounding: Rounding) -> Term {
    if matches!(rounding, Rounding::TowardZero) {
        return format.truncated(a);
    }
    let name = format!("{DRAWN} rounding {}", rounding as u8);
    let plain = format.is_nan(a).select(a.like(-1), a);
    format.is_zero(a).select(a, Term::apply(&name, &[plain], a.width()))
}

/// As [`Format::to_integer`], but known only to round first, and to ignore the sign of a zero.
fn sketch_integer(
    format: Format,
    a: Term,
    rounding: Rounding,
    width: u32,
    signed: bool,
) -> (Term, Term) {
    let whole = format.truncated(sketch_rounding(format, a, rounding));
    let (is_zero, inputs) = (format.is_zero(whole), [whole, signed.into()]);
    let unknown = |name, size| Term::apply(&format!("{DRAWN} {name} {width}"), &inputs, size);
    let fits = is_zero | !format.is_nan(whole) & unknown("fits", 1);
    (is_zero.select(Term::zero(width), unknown("integer", width)), fits)
}

impl Evaluator {
    pub(super) fn float(&mut self, operation: &Operation, operands: &[Term]) -> Option<Lane> {
        let (opcode, width) = (operation.opcode, operation.width());
        if let (op::G_SITOFP | op::G_UITOFP, &[a]) = (opcode, operands) {
            let (format, signed) = (Format::of_width(width)?, opcode == op::G_SITOFP);
            let bits = match self.conventions.sketches_floats && !a.is_constant() {
                true => {
                    let number = a.extend(a.width().max(64) + 1, signed);
                    Term::apply(&format!("{DRAWN} float"), &[number], width)
                }
                false => format.convert_integer(a, signed),
            };
            let is_negative = a.sign() & (opcode == op::G_UITOFP).into();
            return Some(Lane { bits, poison: operation.flags.has(InstFlags::NNEG) & is_negative });
        }
        let format = Format::of_width(operands.first()?.width())?;
        let float_count =
            if matches!(opcode, op::G_FLDEXP | op::G_FPOWI) { 1 } else { operands.len() };
        let lane = match self.float_to_integer(operation, format, operands) {
            Some(lane) => lane,
            None if is_float_operand(opcode, 0) => {
                let identity = identity(operation, operands);
                let mut operands = operands.to_vec();
                for x in &mut operands[..float_count] {
                    *x = self.blur_zero(operation, *x);
                }
                let exact = self
                    .select_bits(opcode, format, &operands)
                    .or_else(|| self.float_arithmetic(operation, identity, format, &operands))?;
                self.float_result(operation, exact)
            }
            None => return None,
        };
        let broken = operands[..float_count].iter().map(|&x| breaks_promise(operation, x));
        Some(lane.poison_if(Term::any(broken)))
    }

    /// What the flags of an operation make of its exact result.
    pub(super) fn float_result(&mut self, operation: &Operation, exact: Term) -> Lane {
        let is_tested = self.inputs.is_some()
            && self.is_source()
            && !self.drawn_choices.contains(Choice::SOURCE);
        let is_approximate = is_tested && operation.flags.has(APPROXIMATE) == Term::TRUE;
        let bits = match operation.opcode {
            op::G_FABS | op::G_FCOPYSIGN => exact,
            _ if is_approximate => self.opaque("an approximate operation", &[], exact.width()),
            _ => self.blur_zero(operation, exact),
        };
        Lane { bits, poison: breaks_promise(operation, bits) }
    }

    /// Under `nsz`, a zero has either sign.
    fn blur_zero(&mut self, operation: &Operation, x: Term) -> Term {
        let has_flag = operation.flags.has(InstFlags::NSZ);
        let Some(format) = Format::of_width(x.width()).filter(|_| has_flag != Term::FALSE) else {
            return x;
        };
        // The choice is whether to flip the sign, so that choosing zero changes nothing.
        // It is named after the magnitude, to be found again where the operands have moved.
        let place = self.place;
        self.move_to((place, format.magnitude(x)));
        let flips = has_flag & format.is_zero(x) & self.unspecified(1);
        self.place = place;
        (x.sign() ^ flips).concat(format.magnitude(x))
    }

    fn float_to_integer(
        &mut self,
        operation: &Operation,
        format: Format,
        operands: &[Term],
    ) -> Option<Lane> {
        let (opcode, ty, width) = (operation.opcode, operation.results[0], operation.width());
        let signed = matches!(opcode, op::G_FPTOSI | op::G_FPTOSI_SAT);
        let plain: Vec<Term> = operands.iter().map(|&x| self.plain_float(x)).collect();
        let is_sketched = self.conventions.sketches_floats && !plain[0].is_constant();
        let to_integer = if is_sketched { sketch_integer } else { Format::to_integer };
        Some(match (opcode, &plain[..]) {
            (op::G_FCMP, &[a, b]) => {
                let predicate = operation.predicate().filter(|predicate| predicate.is_float())?;
                self.boolean(format.satisfies(a, predicate, b), ty).into()
            }
            (op::G_FPTOSI | op::G_FPTOUI, &[a]) => {
                let (bits, fits) = to_integer(format, a, Rounding::TowardZero, width, signed);
                Lane { bits, poison: !fits }
            }
            (op::G_FPTOSI_SAT | op::G_FPTOUI_SAT, &[a]) => {
                let (bits, fits) = to_integer(format, a, Rounding::TowardZero, width, signed);
                let lowest = Term::from(Int::high_bits(width, signed.into()));
                let limit = format.is_nan(a).select(bits.like(0), a.sign().select(lowest, !lowest));
                fits.select(bits, limit).into()
            }
            (
                op::G_LROUND | op::G_LLROUND | op::G_INTRINSIC_LRINT | op::G_INTRINSIC_LLRINT,
                &[a],
            ) => {
                let ties_away = matches!(opcode, op::G_LROUND | op::G_LLROUND);
                let rounding =
                    if ties_away { Rounding::NearestAway } else { Rounding::NearestEven };
                let (bits, fits) = to_integer(format, a, rounding, width, true);
                fits.select(bits, self.choose(width)).into()
            }
            (op::G_IS_FPCLASS, _) => {
                let mask = operation.number()?;
                let classes = (0..).zip(format.classes(operands[0]));
                self.boolean(Term::any(classes.map(|(bit, is)| mask.bit(bit) & is)), ty).into()
            }
            _ => return None,
        })
    }

    /// The operations that pass on the bits of an operand, even of a NaN.
    fn select_bits(&mut self, opcode: Opcode, format: Format, operands: &[Term]) -> Option<Term> {
        let (a, b) = match (opcode, operands) {
            (op::G_FNEG, &[a]) => return Some(format.negate(a)),
            (op::G_FABS, &[a]) => return Some(format.magnitude(a).zext(a.width())),
            (op::G_FCOPYSIGN, &[a, b]) => return Some(b.sign().concat(format.magnitude(a))),
            (_, &[a, b]) => (a, b),
            _ => return None,
        };
        let a_is_better = match opcode {
            op::G_FMINNUM | op::G_FMINNUM_IEEE | op::G_FMINIMUM | op::G_FMINIMUMNUM => {
                format.precedes(a, b)
            }
            op::G_FMAXNUM | op::G_FMAXNUM_IEEE | op::G_FMAXIMUM | op::G_FMAXIMUMNUM => {
                format.precedes(b, a)
            }
            _ => return None,
        };
        let (a_is_nan, b_is_nan) = (format.is_nan(a), format.is_nan(b));
        let nan_wins = matches!(opcode, op::G_FMINIMUM | op::G_FMAXIMUM);
        let zeros_tie = Term::from(matches!(opcode, op::G_FMINNUM | op::G_FMAXNUM));
        let is_tie = a_is_nan & b_is_nan | zeros_tie & format.is_zero(a) & format.is_zero(b);
        let takes_a =
            (a_is_nan | b_is_nan).select([b_is_nan, a_is_nan][usize::from(nan_wins)], a_is_better);
        let result = is_tie.select(self.choose(1), takes_a).select(a, b);
        Some(match opcode {
            op::G_FMINNUM_IEEE | op::G_FMAXNUM_IEEE => {
                let signals = format.is_signalling(a) | format.is_signalling(b);
                signals.select(format.quieted(format.nan_from(self.choose(a.width()))), result)
            }
            // Processors differ in whether a signalling NaN loses to a number.
            op::G_FMINNUM | op::G_FMAXNUM if self.is_source() && !self.is_mirroring => {
                let signals = format.is_signalling(a) | format.is_signalling(b);
                let result = (signals & self.choose(1)).select(a.like(-1), result);
                self.with_open_nan(format, 0, result)
            }
            // Before a rewrite it may be any NaN, as for arithmetic.
            _ if self.is_source() && !self.is_mirroring => self.with_open_nan(format, 0, result),
            _ => result,
        })
    }

    /// `x` with the default NaN for an open one, for a use that ignores which NaN it is.
    pub(super) fn plain_float(&self, x: Term) -> Term {
        self.plain_floats.get(&x).copied().unwrap_or(x)
    }

    fn with_open_nan(&mut self, format: Format, identity: u64, x: Term) -> Term {
        let is_nan = format.is_nan(x);
        if is_nan == Term::FALSE {
            return x;
        }
        let mut payload = self.choose(x.width());
        if !self.is_source() || self.is_mirroring {
            payload = *self.target_nans.entry(identity).or_insert(payload);
        }
        is_nan.select(format.nan_from(payload), x)
    }

    fn float_arithmetic(
        &mut self,
        operation: &Operation,
        identity: u64,
        format: Format,
        operands: &[Term],
    ) -> Option<Term> {
        let to = Format::of_width(operation.width())?;
        let plain: Vec<Term> = operands.iter().map(|&x| self.plain_float(x)).collect();
        let is_sketched =
            self.conventions.sketches_floats && !plain.iter().all(|x| x.is_constant());
        let result = match (operation.opcode, &plain[..]) {
            _ if let Some(result) = trivial(operation.opcode, format, &plain) => result,
            _ if is_sketched && let Some(result) = sketch(operation.opcode, format, &plain) => {
                result
            }
            (op::G_FADD, &[a, b]) => format.add(a, b),
            (op::G_FSUB, &[a, b]) => format.add(a, format.negate(b)),
            (op::G_FMUL, &[a, b]) => format.multiply(a, b),
            (op::G_FDIV, &[a, b]) => format.divide(a, b),
            (op::G_FREM, &[a, b]) => format.remainder(a, b)?,
            (op::G_FMA, &[a, b, c]) => format.fused_multiply_add(a, b, c),
            (op::G_FMAD, &[a, b, c]) => format.add(format.multiply(a, b), c),
            (op::G_FSQRT, &[a]) => format.square_root(a),
            (op::G_FLDEXP, &[a, _]) => format.scale(a, operands[1], to),
            (op::G_FPOWI, &[a, _]) => power(format, a, operands[1].value()?.to_i64()?),
            (op::G_FPEXT | op::G_FPTRUNC, &[a]) => format.scale(a, Term::FALSE, to),
            (op::G_FCANONICALIZE, _) => {
                // Before a rewrite it may be any quiet NaN.
                let (a, is_open) = (operands[0], self.is_source() && !self.is_mirroring);
                let nan = if is_open { self.with_open_nan(format, 0, a) } else { a };
                return Some(format.is_nan(a).select(format.quieted(nan), a));
            }
            (opcode, &[a]) => format.round_to_integral(a, rounding(opcode)?),
            _ => return None,
        };
        let open = self.with_open_nan(to, identity, result);
        self.plain_floats.insert(open, result);
        Some(open)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{self, Model, Sampler};

    #[test]
    fn trivial_operations_agree_with_the_general_ones() {
        term::scope(|| {
            let (format, x) = (Format::of_width(16).unwrap(), Term::apply("x", &[], 16));
            for (opcode, y) in
                [(op::G_FADD, 0), (op::G_FADD, 0x8000), (op::G_FMUL, 0x3c00), (op::G_FMUL, 0xbc00)]
            {
                let y = x.like(y);
                let general =
                    if opcode == op::G_FADD { format.add(x, y) } else { format.multiply(x, y) };
                let short = trivial(opcode, format, &[x, y]).unwrap();
                let agree = short.equals(general) | format.is_nan(short) & format.is_nan(general);
                assert!(
                    (0..500)
                        .all(|seed| Model::sampled(Sampler::new(seed, &[])).value(agree).is_one())
                );
            }
        });
    }
}
