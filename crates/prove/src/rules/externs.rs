//! What the Rust functions that rules call mean, by name.
//!
//! Arithmetic is exact. An analysis may answer anything that is true of its register. A question of
//! cost or legality may get either answer. Any other test may too, but then a counterexample
//! proves nothing; and any other function with a result puts the rule out of reach.

use rllc_mir::{Int, Type};
use rllc_rules::Kind;
use rllc_rules::table::List;

use super::Exit;
use super::graph::{Operand, RegisterId};
use super::matching::{Case, Datum, type_word, word};
use crate::semantics::{Format, Lane, Value};
use crate::term::Term;

/// Tests that say nothing of any value.
const INDIFFERENT: &[&str] = &["before_legalizer", "has_feature", "legal", "legal2", "same_block"];

/// What is tried where a width comes from a constant.
const WIDTHS: &[i64] = &[1, 2, 7, 8, 16, 24, 32, 64];
const MAX_WIDTH: i64 = 1024;

type Answer = Result<Option<Datum>, Exit>;

fn truth(holds: impl Into<Term>) -> Datum {
    Datum::Word(holds.into())
}

fn count(term: Term) -> Datum {
    Datum::Word(term.zext(64))
}

fn is_mask(bits: Term) -> Term {
    !bits.is_zero() & (bits & (bits + bits.like(1))).is_zero()
}

/// Whether the register has uses beyond the pattern, which then see its value.
pub fn is_shared(register: RegisterId) -> Term {
    !Term::apply(&format!("%{register} is private"), &[], 1)
}

impl Case<'_, '_> {
    pub fn call(&mut self, function: u16, args: List) -> Result<Vec<Datum>, Exit> {
        let declared = &self.book.externs[usize::from(function)];
        let (name, args) = (declared.name.as_str(), self.arguments(args)?);
        let groups = [Self::on_register, Self::on_instruction, Self::on_types, Self::on_numbers];
        for group in groups {
            if let Some(result) = group(self, name, &args)? {
                return Ok(vec![result]);
            }
        }
        if declared.results != [Kind::Bool] {
            return Err(Exit::no_semantics(&format!("{name}()")));
        }
        if !INDIFFERENT.contains(&name) {
            self.guess.get_or_insert_with(|| name.to_owned());
        }
        Ok(vec![truth(self.unknown(name, &args, 1))])
    }

    /// An unknown that is the same whenever the function gets the same arguments.
    fn unknown(&self, name: &str, args: &[Datum], width: u32) -> Term {
        let key = |arg: &Datum| match (self.register(arg), arg) {
            (Ok(id), _) => format!("%{id}"),
            (_, Datum::Word(term) | Datum::Bits(term)) => term.id().to_string(),
            (_, Datum::Instruction(id)) => format!("#{id}"),
            (_, Datum::DefinitionOf(id) | Datum::OpcodeOf(id)) => format!("def {id}"),
            _ => format!("?{}", crate::term::count()),
        };
        Term::apply(
            &format!("{name}({})", args.iter().map(key).collect::<Vec<_>>().join(", ")),
            &[],
            width,
        )
    }

    /// Assumes something of each lane that is not poison.
    fn assume_of_lanes(&mut self, register: RegisterId, holds: impl Fn(Term) -> Term + 'static) {
        self.assume(register, move |value| {
            Term::all(value.iter().map(|l| l.poison | holds(l.bits)))
        });
    }

    /// The constant in every lane, in the cases where `function` finds one.
    fn constant(&mut self, function: &str, register: RegisterId) -> Result<Term, Exit> {
        if !self.decide(format!("{function} of %{register}")) {
            return Err(Exit::NoMatch);
        }
        let ty = self.graph.registers[register].ty;
        let known = self.graph.registers[register].constant.as_ref().map(|value| value[0].bits);
        let bits =
            known.unwrap_or_else(|| Term::apply(&format!("%{register}"), &[], ty.element_bits()));
        self.make_constant(register, Value::splat(ty, bits));
        Ok(bits)
    }

    fn on_register(&mut self, name: &str, args: &[Datum]) -> Answer {
        let Some(&Datum::Register(register)) = args.first() else { return Ok(None) };
        let register = self.graph.resolve(register);
        let ty = self.graph.registers[register].ty;
        let (width, format) = (ty.element_bits(), Format::of_width(ty.element_bits()));
        let answer = self.unknown(name, args, 1);
        Ok(Some(match name {
            "const" | "known_const" | "fconst" | "known_fconst" if ty.is_vector() => {
                return Err(Exit::NoMatch);
            }
            "fconst" | "known_fconst" if format.is_none() => return Err(Exit::NoMatch),
            "splat" if !ty.is_vector() => return Err(Exit::NoMatch),
            "const" | "known_const" | "splat" | "const_or_splat" | "fconst" | "known_fconst" => {
                Datum::Bits(self.constant(name, register)?)
            }
            "known_zeros" | "known_ones" => {
                let (mask, is_ones) = (self.unknown(name, args, width), name == "known_ones");
                self.assume_of_lanes(register, move |bits| {
                    (mask & if is_ones { !bits } else { bits }).is_zero()
                });
                Datum::Bits(mask)
            }
            "sign_bits" => {
                let copies = self.unknown(name, args, width.next_power_of_two().ilog2().max(1));
                self.guard &= copies.is_below(width);
                let shift = copies.zext(width);
                self.assume_of_lanes(register, move |bits| {
                    (bits << shift).ashr(shift).equals(bits)
                });
                Datum::Word(copies.zext(64) + Term::int(64, 1))
            }
            "never_nan" => {
                let is_nan = move |bits| format.map_or(Term::FALSE, |format| format.is_nan(bits));
                self.assume_of_lanes(register, move |bits| answer.implies(!is_nan(bits)));
                truth(answer)
            }
            "never_poison" | "never_undef_or_poison" => {
                let is_poison = |lane: &Lane| lane.poison;
                self.assume(register, move |value| {
                    answer.implies(!Term::any(value.iter().map(is_poison)))
                });
                truth(answer)
            }
            "skip_copies" => Datum::Register(register),
            "one_use" | "one_user" if self.is_read(register) => {
                truth(answer & !is_shared(register))
            }
            "one_use" | "one_user" => truth(answer),
            "use_count" => {
                let uses = self.unknown(name, args, 8);
                let has_more = !uses.is_below(1 + u32::from(self.is_read(register)));
                self.guard &= is_shared(register).implies(has_more);
                count(uses)
            }
            "can_replace" => {
                truth(answer & (self.graph.registers[self.register(&args[1])?].ty == ty).into())
            }
            _ => return Ok(None),
        }))
    }

    /// Whether an instruction of the pattern reads the register.
    fn is_read(&self, register: RegisterId) -> bool {
        let mut inputs = self.graph.instructions.iter().flat_map(|i| i.registers().skip(i.results));
        inputs.any(|input| self.graph.resolve(input) == register)
    }

    fn on_instruction(&mut self, name: &str, args: &[Datum]) -> Answer {
        let matched = || Ok::<_, Exit>(&self.graph.instructions[self.instruction(&args[0])?]);
        Ok(Some(match (name, args) {
            ("opcode", &[Datum::DefinitionOf(register)]) if matched().is_err() => {
                Datum::OpcodeOf(register)
            }
            ("opcode", _) => word(matched()?.opcode.0),
            ("flags", _) => Datum::Word(matched()?.flags),
            ("has_flags", [_, wanted]) => truth((wanted.term()? & !matched()?.flags).is_zero()),
            ("operand_count", _) => word(matched()?.operands.len() as u32),
            ("operand", [_, index]) => {
                let operands = matched()?.operands.clone();
                let index =
                    self.settle(index.term()?, &(0..operands.len() as i64).collect::<Vec<_>>())?;
                Datum::Operand(operands.get(index as usize).ok_or(Exit::NoMatch)?.clone())
            }
            ("imm", [Datum::Operand(Operand::Immediate(number))]) => Datum::Word(*number),
            ("pred", [Datum::Operand(Operand::Predicate(predicate))]) => word(*predicate as u8),
            ("int_operand" | "float_operand", [Datum::Operand(Operand::Literal(bits))]) => {
                Datum::Bits(*bits)
            }
            ("imm" | "pred" | "int_operand" | "float_operand", _) => return Err(Exit::NoMatch),
            ("inverse", [predicate]) => word(predicate.predicate()?.inverse() as u8),
            ("swapped", [predicate]) => word(predicate.predicate()?.swapped() as u8),
            ("is_signed", [predicate]) => truth(predicate.predicate()?.is_signed()),
            ("is_unsigned", [predicate]) => truth(predicate.predicate()?.is_unsigned()),
            ("compare", [predicate, Datum::Bits(a), Datum::Bits(b)]) if a.width() == b.width() => {
                truth(a.compare(predicate.predicate()?, *b).ok_or(Exit::NoMatch)?)
            }
            ("opt_level", _) => count(self.unknown(name, args, 2)),
            _ => return Ok(None),
        }))
    }

    fn width(&mut self, width: &Datum) -> Result<u32, Exit> {
        match self.settle(width.term()?, WIDTHS)? {
            ..=0 => Err(Exit::NoMatch),
            width @ ..=MAX_WIDTH => Ok(width as u32),
            _ => Err(Exit::unsupported("it makes a very wide value")),
        }
    }

    fn on_types(&mut self, name: &str, args: &[Datum]) -> Answer {
        Ok(Some(match (name, args) {
            ("width", [ty]) => word(ty.ty()?.element_bits()),
            ("size", [ty]) => word(ty.ty()?.bits()),
            ("lanes", [ty]) => word(ty.ty()?.lanes()),
            ("element", [ty]) => type_word(ty.ty()?.element()),
            ("address_space", [ty]) => word(ty.ty()?.address_space()),
            ("is_scalar", [ty]) => truth(ty.ty()?.is_scalar()),
            ("is_pointer", [ty]) => truth(ty.ty()?.is_pointer()),
            ("is_vector", [ty]) => truth(ty.ty()?.is_vector()),
            ("is_scalable", [ty]) => truth(ty.ty()?.is_scalable()),
            ("scalar", [width]) => type_word(Type::scalar(self.width(width)?)),
            ("vector", [lanes, element]) => {
                type_word(Type::vector(self.width(lanes)?, element.ty()?))
            }
            ("with_width", [ty, width]) => {
                type_word(ty.ty()?.with_element_bits(self.width(width)?))
            }
            ("pointers", [shape, space]) => {
                type_word(shape.ty()?.with_element(Type::pointer(space.number()? as u32, 64)))
            }
            _ => return Ok(None),
        }))
    }

    fn on_numbers(&mut self, name: &str, args: &[Datum]) -> Answer {
        // An amount or a count is a `u32`.
        let amount = |case: &mut Self, number: Term, width: u32| {
            case.succeeds &= number.fits(32, false);
            number.clamp_to(width)
        };
        Ok(Some(match (name, args) {
            ("bits", [value, width]) => Datum::Bits(value.term()?.sext(self.width(width)?)),
            ("zext" | "sext", [Datum::Bits(bits), width]) => {
                Datum::Bits(bits.extend(self.width(width)?, name == "sext"))
            }
            ("ashr", [Datum::Bits(bits), by]) => {
                Datum::Bits(bits.ashr(amount(self, by.term()?, bits.width())))
            }
            ("low_bits" | "high_bits", [size, width]) => {
                let ones = Term::from(Int::all_ones(self.width(width)?));
                let size = amount(self, size.term()?, ones.width());
                Datum::Bits(!if name == "low_bits" { ones << size } else { ones >> size })
            }
            (_, &[Datum::Bits(bits)]) => return Ok(self.on_bits(name, bits)),
            _ => return Ok(None),
        }))
    }

    fn on_bits(&mut self, name: &str, bits: Term) -> Option<Datum> {
        Some(match name {
            "signed" => self.narrow(bits),
            "unsigned" => self.narrow(bits.zext(bits.width() + 1)),
            "low_word" => count(bits),
            "is_negative" => truth(bits.sign()),
            "is_power_of_two" => truth(bits.is_power_of_two()),
            "is_mask" => truth(is_mask(bits)),
            "is_shifted_mask" => truth(!bits.is_zero() & is_mask(bits | (bits - bits.like(1)))),
            "log2" => {
                self.succeeds &= bits.is_power_of_two();
                count(bits.trailing_zeros())
            }
            "count_ones" => count(bits.count_ones()),
            "leading_zeros" => count(bits.leading_zeros()),
            "trailing_zeros" => count(bits.trailing_zeros()),
            "active_bits" => {
                let zeros = bits.leading_zeros();
                count(zeros.like(bits.width().into()) - zeros)
            }
            "float_bits" => Datum::Bits(bits),
            _ => return None,
        })
    }
}
