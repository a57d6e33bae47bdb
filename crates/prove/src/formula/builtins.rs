//! The functions of formulas that mean the same in every [`World`](super::World).

use rllc_mir::{Opcode, Type, op};
use rllc_rules::formula::{Builtin, Formula};

use super::datum::narrow;
use super::{Datum, Exit, Interpreter, Operand, truth, type_word, word};
use crate::semantics::{
    Argument, Conventions, Evaluator, Flags, Format, Lane, Operation, Value, is_float_operand,
};
use crate::term::Term;

/// What an instruction without flags makes of scalars, and when that is undefined behaviour.
pub fn outcome(
    conventions: Conventions,
    opcode: Opcode,
    results: &[Type],
    operands: &[Term],
) -> Result<(Vec<Lane>, Term), Exit> {
    let argument = |&bits| Argument::Value(Value::scalar(bits));
    let arguments: &Vec<Argument> = &operands.iter().map(argument).collect();
    // Where it has a choice, as of a NaN, it may make any.
    let mut evaluator = Evaluator::new(conventions, None);
    evaluator.start_target();
    evaluator.move_to((opcode, operands));
    let operation = Operation { opcode, flags: &Flags::default(), results, arguments };
    let values = evaluator.evaluate(&operation);
    let values = values.ok_or_else(|| Exit::unsupported("it folds an opcode without semantics"))?;
    Ok((values.iter().map(|value| value[0]).collect(), evaluator.undefined))
}

impl Interpreter<'_> {
    /// A register or `bits` stand for their type.
    pub fn type_of(&self, subject: &Datum) -> Result<Type, Exit> {
        match (subject.as_register(), subject) {
            (Some(register), _) => Ok(self.world.type_of(register)),
            (_, Datum::Bits(bits)) => Ok(Type::scalar(bits.width())),
            (_, Datum::Operand(Operand::Mask(mask))) => {
                Ok(Type::vector(mask.len() as u32, Type::S64))
            }
            (_, Datum::Word(_)) => subject.ty(),
            _ => Err(Exit::NoMatch),
        }
    }

    pub(super) fn call(&mut self, builtin: Builtin, args: &[Formula]) -> Result<Datum, Exit> {
        let mut ty = || self.value(&args[0]).and_then(|subject| self.type_of(&subject));
        Ok(match builtin {
            Builtin::Type => type_word(ty()?),
            Builtin::Width => word(ty()?.element_bits()),
            Builtin::Size => word(ty()?.bits()),
            Builtin::Lanes => word(ty()?.lanes()),
            Builtin::Element => type_word(ty()?.element()),
            Builtin::IsVector => truth(ty()?.is_vector()),
            Builtin::Fail => return Err(Exit::NoMatch),
            Builtin::Zext | Builtin::Sext => {
                let (bits, width) = (self.number(&args[0])?.term()?, self.width(&args[1])?);
                Datum::Bits(bits.extend(width, builtin == Builtin::Sext))
            }
            Builtin::Bit | Builtin::Extract => {
                let (bits, offset) = (self.all_bits(&args[0])?, self.number(&args[1])?.term()?);
                let shifted = bits >> offset.clamp_to(bits.width());
                match args.get(2) {
                    Some(width) => Datum::Bits(shifted.zext(self.width(width)?)),
                    None => truth(shifted.bit(0)),
                }
            }
            Builtin::Concat => {
                let parts = args.iter().rev().map(|part| match self.number(part)? {
                    Datum::Bits(bits) => Ok(bits),
                    Datum::Word(holds) if holds.width() == 1 => Ok(holds),
                    _ => Err(Exit::unsupported("it concatenates a number that has no width")),
                });
                Datum::Bits(Term::join(parts.collect::<Result<Vec<_>, _>>()?))
            }
            Builtin::SextFrom => {
                let (bits, count) =
                    (self.number(&args[0])?.term()?, self.number(&args[1])?.term()?);
                let width = bits.width();
                self.succeeds &= (count - count.like(1)).is_below(width);
                Datum::Bits(match count.value().map(|count| count.at_most(width)) {
                    Some(count) => bits.zext(count.max(1)).sext(width),
                    None => {
                        let above = (count.like(width.into()) - count).zext(width);
                        (bits << above).ashr(above)
                    }
                })
            }
            Builtin::IsSymbol => {
                let wanted = self.number(&args[1])?.number()?;
                truth(matches!(self.value(&args[0])?,
                    Datum::Operand(Operand::Symbol(_, flags)) if i64::from(flags) == wanted))
            }
            Builtin::IsNumber => {
                truth(matches!(self.value(&args[0])?, Datum::Operand(Operand::Immediate(_))))
            }
            Builtin::Signed | Builtin::Unsigned => {
                let bits = self.number(&args[0])?.term()?;
                let extra = u32::from(builtin == Builtin::Unsigned);
                narrow(bits.zext(bits.width() + extra), &mut self.succeeds)
            }
            Builtin::Compare => {
                let (predicate, [a, b]) = (self.number(&args[0])?.predicate()?, self.pair(args)?);
                let [x, y] = [a, b].map(|bits| self.world.plain_float(bits));
                let as_floats = || Some(Format::of_width(a.width())?.satisfies(x, predicate, y));
                truth(a.compare(predicate, b).or_else(as_floats).ok_or(Exit::NoMatch)?)
            }
            Builtin::Overflows => {
                let (opcode, pair) = (self.number(&args[0])?.opcode()?, self.pair(args)?);
                let (results, _) = outcome(
                    self.world.conventions(),
                    opcode,
                    &[Type::scalar(pair[0].width()), Type::S1],
                    &pair,
                )?;
                truth(results.get(1).ok_or(Exit::NoMatch)?.bits)
            }
            Builtin::Gives => {
                let result = self.number(&args[0])?.term()?;
                let (opcode, allowed) = (self.number(&args[1])?.opcode()?, self.given(args)?);
                let keeps_payload = matches!(opcode, op::G_FNEG | op::G_FABS | op::G_FCOPYSIGN);
                let may_be_any_nan = is_float_operand(opcode, 0) && !keeps_payload;
                let format = Format::of_width(result.width()).filter(|_| may_be_any_nan);
                let are_nans = format.map_or(Term::FALSE, |f| f.is_nan(result) & f.is_nan(allowed));
                truth(result.equals(allowed) | are_nans)
            }
            Builtin::IsPoison => truth(self.attempt(&args[0])?.ok_or(Exit::NoMatch)?.2),
            Builtin::Refines => {
                let (new, old) = (self.value(&args[0])?, self.value(&args[1])?);
                let (new, old) = (self.elements(&new)?.0, self.elements(&old)?.0);
                truth(Term::all(Lane::refinement(&old, &new)))
            }
            _ => {
                let args = args.iter().map(|arg| match builtin {
                    Builtin::Unspecified | Builtin::Load | Builtin::Arbitrary => self.number(arg),
                    _ => self.value(arg),
                });
                let args = args.collect::<Result<Vec<_>, _>>()?;
                let (answer, poison) = self.world.ask(builtin, &args)?;
                self.poison |= poison;
                answer
            }
        })
    }

    /// For `gives(result, opcode, operands)`: the opcode's value, or `result` where any will do.
    pub fn given(&mut self, args: &[Formula]) -> Result<Term, Exit> {
        let (result, opcode) = (self.number(&args[0])?.term()?, self.number(&args[1])?.opcode()?);
        let operands = self.terms(&args[2..])?;
        if is_float_operand(opcode, 0) && Format::of_width(result.width()).is_none() {
            return Err(Exit::Impossible);
        }
        let (lanes, undefined) =
            outcome(self.world.conventions(), opcode, &[Type::scalar(result.width())], &operands)?;
        Ok((undefined | lanes[0].poison).select(result, lanes[0].bits))
    }

    /// The second and third arguments, which must be equally wide.
    fn pair(&mut self, args: &[Formula]) -> Result<[Term; 2], Exit> {
        match self.terms(&args[1..])?[..] {
            [a, b] if a.width() == b.width() => Ok([a, b]),
            _ => Err(Exit::NoMatch),
        }
    }
}
