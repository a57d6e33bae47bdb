//! IR constants, as operands and constant pools hold them.

use std::fmt;

use num_bigint::BigInt;

use super::float_text::parse_float;
use super::lexer::Lexer;
use super::types::{IrType, float_type_name};
use crate::read::cursor::is_name_byte;
use crate::read::error::{Result, fail};
use crate::{Float, Int};

/// The widest integer type, and the most lanes of a vector constant.
const MAX_WIDTH: u32 = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    Int(Int),
    Float(Float),
    /// An undefined integer or float.
    Undef(IrType),
    Poison(IrType),
    /// At least one lane, none of them a vector or `Other`.
    Vector(Vec<Constant>),
    /// An aggregate or an address, as it was written.
    Other(IrType, String),
}

impl Constant {
    pub fn ty(&self) -> IrType {
        match self {
            Self::Int(value) => IrType::Integer(value.width()),
            Self::Float(value) => IrType::Float(value.format),
            Self::Undef(ty) | Self::Poison(ty) | Self::Other(ty, _) => ty.clone(),
            Self::Vector(lanes) => IrType::Vector {
                length: lanes.len() as u64,
                scalable: false,
                element: Box::new(lanes.first().map(Self::ty).unwrap_or_default()),
            },
        }
    }

    /// All of its bits, with lane 0 lowest; `None` unless each is known.
    pub fn bits(&self) -> Option<Int> {
        match self {
            Self::Int(value) => Some(value.clone()),
            Self::Float(value) => Some(value.to_bits()),
            Self::Vector(lanes) => {
                let width = lanes.first()?.bits()?.width();
                let zero =
                    Int::zero(width.checked_mul(lanes.len() as u32).filter(|&w| w <= MAX_WIDTH)?);
                (0..)
                    .zip(lanes)
                    .try_fold(zero, |all, (i, lane)| Some(all.insert(i * width, &lane.bits()?)))
            }
            _ => None,
        }
    }
}

fn write_scalar_type(out: &mut fmt::Formatter<'_>, ty: &IrType) -> fmt::Result {
    match ty {
        IrType::Float(format) => out.write_str(float_type_name(*format)),
        IrType::Integer(width) => write!(out, "i{width}"),
        _ => out.write_str("ptr"),
    }
}

/// With its type, in the form that llc prints.
impl fmt::Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) if value.width() == 1 => write!(out, "i1 {}", value.is_one()),
            Self::Int(value) => write!(out, "i{} {}", value.width(), value.to_signed()),
            Self::Float(value) => value.fmt(out),
            Self::Undef(ty) => write_scalar_type(out, ty).and_then(|()| out.write_str(" undef")),
            Self::Poison(ty) => write_scalar_type(out, ty).and_then(|()| out.write_str(" poison")),
            Self::Other(_, text) => out.write_str(text),
            Self::Vector(lanes) => {
                let Some(first) = lanes.first() else { return Ok(()) };
                write!(out, "<{} x ", lanes.len())?;
                write_scalar_type(out, &first.ty())?;
                match lanes.iter().all(|lane| lane == first).then_some(first) {
                    Some(Self::Undef(_)) => out.write_str("> undef"),
                    Some(Self::Poison(_)) => out.write_str("> poison"),
                    Some(_) if first.bits().is_some_and(|bits| bits.is_zero()) => {
                        out.write_str("> zeroinitializer")
                    }
                    Some(_) => write!(out, "> splat ({first})"),
                    None => {
                        write!(out, "> <{first}")?;
                        lanes[1..].iter().try_for_each(|lane| write!(out, ", {lane}"))?;
                        out.write_str(">")
                    }
                }
            }
        }
    }
}

impl Lexer<'_> {
    /// A typed constant that fills the rest of the text.
    pub(crate) fn constant(&mut self) -> Result<Constant> {
        let start = self.offset();
        let ty = self.ir_type()?;
        let is_number = |ty: &IrType| matches!(ty, IrType::Integer(_) | IrType::Float(_));
        let constant = match &ty {
            _ if is_number(&ty) && self.is_literal() => self.scalar(&ty)?,
            IrType::Vector { length, scalable: false, element }
                if is_number(element) && (1..=MAX_WIDTH.into()).contains(length) =>
            {
                Constant::Vector(self.lanes(*length as usize, element)?)
            }
            _ if self.peek_byte() == 0 => return self.fail("expected a constant value"),
            _ => {
                self.cursor.advance(self.cursor.rest().len());
                Constant::Other(ty, self.cursor.since(start).trim_end().to_owned())
            }
        };
        if self.peek_byte() == 0 {
            Ok(constant)
        } else {
            self.fail("expected the end of the constant")
        }
    }

    /// Tells a literal from an expression such as `ptrtoint (...)`.
    fn is_literal(&self) -> bool {
        !self.cursor.rest().contains(&b'(')
    }

    fn lanes(&mut self, length: usize, element: &IrType) -> Result<Vec<Constant>> {
        let typed = |lexer: &mut Self| match lexer.ir_type()? == *element {
            true => lexer.scalar(element),
            false => lexer.fail("the element's type is not the vector's"),
        };
        if self.eat(b'<') {
            let separators = std::iter::repeat_n(b',', length - 1).chain([b'>']);
            separators
                .map(|mark| typed(self).and_then(|lane| self.expect(mark).map(|()| lane)))
                .collect()
        } else if self.eat_word("splat") {
            self.expect(b'(')?;
            let lane = typed(self)?;
            self.expect(b')').map(|()| vec![lane; length])
        } else {
            Ok(vec![self.scalar(element)?; length])
        }
    }

    /// A literal of an integer or floating-point type.
    pub(crate) fn scalar(&mut self, ty: &IrType) -> Result<Constant> {
        let start = self.offset();
        let text = self.cursor.take_while(|byte| is_name_byte(byte) || byte == b'+');
        Ok(match (ty, text) {
            (_, "undef") => Constant::Undef(ty.clone()),
            (_, "poison") => Constant::Poison(ty.clone()),
            (&IrType::Float(format), "zeroinitializer") => {
                Constant::Float(Float { format, bits: 0 })
            }
            (&IrType::Float(format), _) => match parse_float(format, text) {
                Some(value) => Constant::Float(value),
                None => return fail(start, "floating point constant invalid for type"),
            },
            (&IrType::Integer(width @ 1..=MAX_WIDTH), _) => Constant::Int(match text {
                "true" if width == 1 => Int::all_ones(1),
                "false" if width == 1 => Int::zero(1),
                "zeroinitializer" => Int::zero(width),
                _ if let Ok(value) = text.parse() => Int::new(width, value),
                _ if text.len() <= MAX_WIDTH as usize
                    && let Ok(value) = text.parse::<BigInt>() =>
                {
                    Int::from_big(width, value)
                }
                _ => return fail(start, "expected an integer literal"),
            }),
            _ => return fail(start, format!("an integer has 1 to {MAX_WIDTH} bits")),
        })
    }
}
