//! What the Rust functions that rules call mean, by name.
//!
//! Arithmetic is exact. An analysis may answer anything that is true of its register. A question of
//! cost or legality may get either answer. Any other test may too, but then a counterexample
//! proves nothing; and any other function with a result puts the rule out of reach.

use rllc_mir::{Int, Type};
use rllc_rules::Kind;
use rllc_rules::table::List;

use super::Exit;
use super::analyses::{is_shared, outcome, overflows};
use super::graph::Operand;
use super::matching::{Case, Datum, type_word, word};
use crate::semantics::{Format, Rounding};
use crate::term::Term;

/// Tests that say nothing of any value.
const INDIFFERENT: &[&str] = &[
    "any_access_loses",
    "before_legalizer",
    "commutes_with_shift",
    "extend_will_fold",
    "first_access_loses",
    "has_feature",
    "has_signed_high_multiply",
    "is_integral_pointer",
    "is_lowered2",
    "is_stored",
    "native2",
    "power_is_cheap",
    "legal",
    "legal2",
    "legal3",
    "legal_or_custom2",
    "narrows_shift_of_extend",
    "optimizing",
    "prefers_scalar_lanes",
    "same_block",
    "sext_is_cheaper",
    "truncate_is_free",
    "wants_min_size",
    "zext_is_free",
];

/// What is tried where a width comes from a constant.
const WIDTHS: &[i64] = &[1, 2, 7, 8, 16, 24, 32, 64];
const MAX_WIDTH: i64 = 1024;

type Answer = Result<Option<Datum>, Exit>;

pub fn truth(holds: impl Into<Term>) -> Datum {
    Datum::Word(holds.into())
}

pub fn count(term: Term) -> Datum {
    Datum::Word(term.zext(64))
}

fn is_mask(bits: Term) -> Term {
    !bits.is_zero() & (bits & (bits + bits.like(1))).is_zero()
}

impl Case<'_, '_> {
    pub fn call(&mut self, function: u16, args: List) -> Result<Vec<Datum>, Exit> {
        let declared = &self.book.externs[usize::from(function)];
        let (name, args) = (declared.name.as_str(), self.arguments(args)?);
        if name == "known_bits" {
            return Ok(vec![self.known_bits(&args[0], false)?, self.known_bits(&args[0], true)?]);
        }
        let groups = [
            Self::on_constant,
            Self::on_value,
            Self::on_instruction,
            Self::on_types,
            Self::on_floats,
            Self::on_numbers,
        ];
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
    pub(super) fn unknown(&self, name: &str, args: &[Datum], width: u32) -> Term {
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
            ("unmerged", _) => Datum::Register(matched()?.registers().last().ok_or(Exit::NoMatch)?),
            ("only_first_result_is_used", _) => {
                let others = matched()?.registers().take(matched()?.results).skip(1);
                truth(!Term::any(others.map(is_shared)))
            }
            ("imm", [Datum::Operand(Operand::Immediate(number))]) => Datum::Word(*number),
            ("pred", [Datum::Operand(Operand::Predicate(predicate))]) => word(*predicate as u8),
            ("int_operand" | "float_operand", [Datum::Operand(Operand::Literal(bits))]) => {
                Datum::Bits(*bits)
            }
            ("imm" | "pred" | "int_operand" | "float_operand", _) => return Err(Exit::NoMatch),
            ("reads_lanes", [Datum::Operand(Operand::Mask(mask)), from, to]) => {
                let range = from.number()?..to.number()?;
                truth(mask.iter().any(|&lane| range.contains(&lane.into())))
            }
            ("mask_lane", [Datum::Operand(Operand::Mask(mask)), index]) => {
                let index =
                    self.settle(index.term()?, &(0..mask.len() as i64).collect::<Vec<_>>())?;
                word(*mask.get(index as usize).ok_or(Exit::NoMatch)?)
            }
            ("inverse", [predicate]) => word(predicate.predicate()?.inverse() as u8),
            ("swapped", [predicate]) => word(predicate.predicate()?.swapped() as u8),
            ("is_signed", [predicate]) => truth(predicate.predicate()?.is_signed()),
            ("is_unsigned", [predicate]) => truth(predicate.predicate()?.is_unsigned()),
            ("compare", [predicate, Datum::Bits(a), Datum::Bits(b)]) if a.width() == b.width() => {
                truth(a.compare(predicate.predicate()?, *b).ok_or(Exit::NoMatch)?)
            }
            ("opt_level" | "folding_gain", _) => count(self.unknown(name, args, 2)),
            // Nothing is assumed of it, not even that it reads the register.
            ("only_user", _) => Datum::DefinitionOf(self.graph.add_register(Type::S64)),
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
            ("true_value", [ty, _]) => {
                let is_all_ones = ty.ty()?.is_vector() && self.conventions.vector_true_is_all_ones;
                word(if is_all_ones { -1 } else { 1 })
            }
            ("amount_type", [ty]) => {
                let ty = ty.ty()?;
                let is_same = ty.element_bits() == 32 || self.decide("amounts are as wide".into());
                type_word(if is_same { ty } else { ty.with_element_bits(32) })
            }
            ("lane_index_type", []) => type_word(Type::S64),
            ("little_endian", []) => truth(!self.conventions.is_big_endian),
            ("pointers", [shape, space]) => {
                type_word(shape.ty()?.with_element(Type::pointer(space.number()? as u32, 64)))
            }
            _ => return Ok(None),
        }))
    }

    fn on_floats(&mut self, name: &str, args: &[Datum]) -> Answer {
        let format = |width| Format::of_width(width).ok_or(Exit::NoMatch);
        let bits = |arg: &Datum| if let Datum::Bits(bits) = arg { Some(*bits) } else { None };
        let floats: Vec<Term> = args.iter().filter_map(bits).collect();
        Ok(Some(match (name, args, &floats[..]) {
            ("is_nan", _, &[x]) => truth(format(x.width())?.is_nan(x)),
            ("is_negative_zero", _, &[x]) => truth(x.equals(Int::signed_min(x.width()).into())),
            ("exactly", _, &[x]) => {
                let format = format(x.width())?;
                let (whole, fits) = format.to_integer(x, Rounding::TowardZero, 32, true);
                self.succeeds &= fits & format.convert_integer(whole, true).equals(x);
                Datum::Word(whole.sext(64))
            }
            ("float_of", [value, ty], _) => {
                Datum::Bits(format(ty.ty()?.element_bits())?.convert_integer(value.term()?, true))
            }
            ("fold_float" | "fold_floats" | "fold_fused", [opcode, .., last], [x, ..]) => {
                let ty = if name == "fold_float" { last.ty()? } else { Type::scalar(x.width()) };
                let folded = outcome(opcode.opcode()?, &[ty.element()], &floats);
                Datum::Bits(folded.ok_or_else(|| Exit::no_semantics(name))?.0[0][0].bits)
            }
            ("fold_float_compare", [predicate, .., ty], &[a, b]) => {
                let holds = format(a.width())?.satisfies(a, predicate.predicate()?, b);
                let is_all_ones = ty.ty()?.is_vector() && self.conventions.vector_true_is_all_ones;
                Datum::Word(holds.extend(64, is_all_ones))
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
            ("overflows", &[ref opcode, Datum::Bits(a), Datum::Bits(b)]) => {
                truth(overflows(opcode.opcode()?, a, b).ok_or(Exit::NoMatch)?)
            }
            ("folded", &[ref opcode, Datum::Bits(a), Datum::Bits(b)]) => {
                let types = [Type::scalar(a.width())];
                let (results, undefined) =
                    outcome(opcode.opcode()?, &types, &[a, b]).ok_or(Exit::NoMatch)?;
                let (lane, other) = (results[0][0], self.unknown(name, args, a.width()));
                self.succeeds &= !(undefined & b.is_zero());
                Datum::Bits((undefined | lane.poison).select(other, lane.bits))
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
