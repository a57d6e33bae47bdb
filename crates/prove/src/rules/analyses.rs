//! What the questions about registers mean. An analysis may give any answer that is true.

use rllc_mir::{Opcode, Type};

use super::Exit;
use super::externs::{count, truth};
use super::graph::RegisterId;
use super::matching::{Case, Datum};
use crate::semantics::{Argument, Evaluator, Flags, Format, Lane, Operation, Results, Value};
use crate::term::Term;

/// Whether the register has uses beyond the pattern, which then see its value.
pub fn is_shared(register: RegisterId) -> Term {
    !Term::apply(&format!("%{register} is private"), &[], 1)
}

/// What an instruction without flags makes of scalars, and when that is undefined behaviour.
pub fn outcome(opcode: Opcode, results: &[Type], operands: &[Term]) -> Option<(Results, Term)> {
    let argument = |&bits| Argument::Value(Value::scalar(bits));
    let arguments: &Vec<Argument> = &operands.iter().map(argument).collect();
    // Where it has a choice, as of a NaN, a folder may make any.
    let mut evaluator = Evaluator::new(Default::default(), None);
    evaluator.start_target();
    evaluator.move_to((opcode, operands));
    let operation = Operation { opcode, flags: &Flags::default(), results, arguments };
    Some((evaluator.evaluate(&operation)?, evaluator.undefined))
}

/// Whether `G_UADDO` or one of its kin reports an overflow.
pub fn overflows(opcode: Opcode, a: Term, b: Term) -> Option<Term> {
    let types = [Type::scalar(a.width()), Type::S1];
    let (results, _) = (a.width() == b.width()).then(|| outcome(opcode, &types, &[a, b]))??;
    Some(results.get(1)?[0].bits)
}

impl Case<'_, '_> {
    /// Assumes something of each lane that is not poison.
    fn assume_of_lanes(&mut self, register: RegisterId, holds: impl Fn(Term) -> Term + 'static) {
        self.assume(&[register], move |values| {
            Term::all(values[0].iter().map(|lane| lane.poison | holds(lane.bits)))
        });
    }

    /// Assumes that a relation, where it is defined, has one outcome in all lanes of two registers.
    fn known_outcome(
        &mut self,
        name: &str,
        args: &[Datum],
        relation: impl Fn(Term, Term) -> Option<Term> + 'static,
    ) -> Result<Datum, Exit> {
        let (answer, is_known) = (self.unknown(name, args, 1), self.unknown("known", args, 1));
        self.succeeds &= is_known;
        self.assume(&[self.register(&args[1])?, self.register(&args[2])?], move |values| {
            let agrees = |(a, b): (&Lane, &Lane)| {
                a.poison
                    | b.poison
                    | relation(a.bits, b.bits).map_or(Term::TRUE, |is| is.equals(answer))
            };
            is_known.implies(Term::all(values[0].iter().zip(values[1].iter()).map(agrees)))
        });
        Ok(truth(answer))
    }

    /// The lanes of a constant, in the cases where `function` finds one.
    fn constant(
        &mut self,
        function: &str,
        register: RegisterId,
        is_splat: bool,
    ) -> Result<Vec<Term>, Exit> {
        if !self.decide(format!("{function} of %{register}")) {
            return Err(Exit::NoMatch);
        }
        let known = &self.graph.registers[register];
        let lane = |index: u32| match (&known.constant, if is_splat { 0 } else { index }) {
            (Some(value), index) => value[index as usize].bits,
            (None, index) => {
                Term::apply(&format!("%{register}[{index}]"), &[], known.ty.element_bits())
            }
        };
        let lanes: Vec<Term> = (0..known.ty.lanes()).map(lane).collect();
        self.make_constant(register, lanes.iter().copied().collect());
        Ok(lanes)
    }

    pub(super) fn on_constant(
        &mut self,
        name: &str,
        args: &[Datum],
    ) -> Result<Option<Datum>, Exit> {
        let Some(&Datum::Register(register)) = args.first() else { return Ok(None) };
        let register = self.graph.resolve(register);
        let ty = self.graph.registers[register].ty;
        let is_float = Format::of_width(ty.element_bits()).is_some();
        let suits = match name {
            "const" | "known_const" | "constant_bits" => !ty.is_vector(),
            "fconst" | "known_fconst" => is_float && !ty.is_vector(),
            "fconst_or_splat" if !is_float => false,
            "splat" => ty.is_vector(),
            "const_or_splat" => true,
            "loose_splat" | "fconst_or_splat" | "is_or_undef" => {
                let known = &self.graph.registers[register];
                let is_new = known.constant.is_none() && known.definition.is_none();
                let (bits, held) =
                    (self.constant(name, register, true)?[0], self.assumptions.len());
                if is_new && ty.is_vector() {
                    self.assumptions.truncate(held - 1);
                    self.graph.registers[register].may_have_undef_lanes = true;
                }
                return Ok(Some(match args {
                    [_, wanted] => truth(bits.equals(wanted.term()?.sext(bits.width()))),
                    _ => Datum::Bits(bits),
                }));
            }
            "splat_number" if ty.is_vector() && ty.element_bits() <= 64 => {
                return Ok(Some(Datum::Word(self.constant(name, register, true)?[0].sext(64))));
            }
            "splat_number" => false,
            "least_lane" | "greatest_lane" => {
                let better = if name == "least_lane" { Term::minimum } else { Term::maximum };
                let lanes = self.constant("lanes", register, false)?.into_iter();
                return Ok(lanes.reduce(|a, b| better(a, b, false)).map(Datum::Bits));
            }
            "lanes_are_powers_of_two" => {
                let or_negated = args[1].truth()?;
                let is_power = |x: Term| x.is_power_of_two() | or_negated & (-x).is_power_of_two();
                let lanes = self.constant("lanes", register, false)?.into_iter();
                return Ok(Some(truth(Term::all(lanes.map(is_power)))));
            }
            _ => return Ok(None),
        };
        let lanes =
            if suits { self.constant(name, register, true)? } else { return Err(Exit::NoMatch) };
        Ok(Some(Datum::Bits(lanes[0])))
    }

    /// The bits that are known to be zero, or to be one.
    pub(super) fn known_bits(&mut self, subject: &Datum, are_ones: bool) -> Result<Datum, Exit> {
        let register = self.register(subject)?;
        let width = self.graph.registers[register].ty.element_bits();
        let mask = Term::apply(&format!("bits of %{register} that are {are_ones}"), &[], width);
        self.assume_of_lanes(register, move |bits| {
            (mask & if are_ones { !bits } else { bits }).is_zero()
        });
        Ok(Datum::Bits(mask))
    }

    pub(super) fn on_value(&mut self, name: &str, args: &[Datum]) -> Result<Option<Datum>, Exit> {
        let register = match (name, args) {
            ("known_compare", [predicate, ..]) => {
                let predicate = predicate.predicate()?;
                return self
                    .known_outcome(name, args, move |a, b| a.compare(predicate, b))
                    .map(Some);
            }
            ("known_overflow", [opcode, ..]) => {
                let opcode = opcode.opcode()?;
                return self
                    .known_outcome(name, args, move |a, b| overflows(opcode, a, b))
                    .map(Some);
            }
            (_, &[Datum::Register(register), ..]) => self.graph.resolve(register),
            _ => return Ok(None),
        };
        let ty = self.graph.registers[register].ty;
        let (width, answer) = (ty.element_bits(), self.unknown(name, args, 1));
        let has_same_type =
            |case: &Self| Ok(case.graph.registers[case.register(&args[1])?].ty == ty);
        match name {
            "known_zeros" | "known_ones" => {
                return self.known_bits(&args[0], name == "known_ones").map(Some);
            }
            "skip_copies" => return Ok(Some(Datum::Register(register))),
            "sign_bits" => {
                let copies = self.unknown(name, args, width.next_power_of_two().ilog2().max(1));
                self.guard &= copies.is_below(width);
                let shift = copies.zext(width);
                self.assume_of_lanes(register, move |bits| {
                    (bits << shift).ashr(shift).equals(bits)
                });
                return Ok(Some(Datum::Word(copies.zext(64) + Term::int(64, 1))));
            }
            "use_count" => {
                let uses = self.unknown(name, args, 8);
                let has_more = !uses.is_below(1 + u32::from(self.is_read(register)));
                self.guard &= is_shared(register).implies(has_more);
                return Ok(Some(count(uses)));
            }
            "one_use" | "one_user" if self.is_read(register) => {
                self.guard &= answer.implies(!is_shared(register))
            }
            "one_use" | "one_user" => {}
            "can_replace" | "same_value" if !has_same_type(self)? => return Ok(Some(truth(false))),
            "can_replace" => {}
            "same_value" => self.assume(&[register, self.register(&args[1])?], move |values| {
                answer.implies(Term::all(Lane::refinement(&values[1], &values[0])))
            }),
            "known_power_of_two" => {
                self.assume_of_lanes(register, move |x| answer.implies(x.is_power_of_two()))
            }
            "never_multiple_of" => {
                let (wide, divisor) = (width.max(64), args[1].term()?);
                let remainder = move |x: Term| x.zext(wide).urem(divisor.zext(wide));
                self.assume_of_lanes(register, move |x| answer.implies(!remainder(x).is_zero()));
            }
            "never_nan" => {
                let is_nan =
                    move |x| Format::of_width(width).map_or(Term::FALSE, |format| format.is_nan(x));
                self.assume_of_lanes(register, move |x| answer.implies(!is_nan(x)));
            }
            "never_poison"
            | "never_undef_or_poison"
            | "is_incoming"
            | "is_foldable"
            | "is_float_constant" => {
                self.assume(&[register], move |values| {
                    answer.implies(!Term::any(values[0].iter().map(|lane| lane.poison)))
                });
            }
            _ => return Ok(None),
        }
        Ok(Some(truth(answer)))
    }

    /// Whether an instruction of the pattern reads the register.
    fn is_read(&self, register: RegisterId) -> bool {
        let mut inputs = self.graph.instructions.iter().flat_map(|i| i.registers().skip(i.results));
        inputs.any(|input| self.graph.resolve(input) == register)
    }
}
