//! Fast paths for the most common text: registers that are already declared, and operands that the
//! function has had before. Anything else falls back to the full parser and its errors.

use super::Reader;
use super::cursor::{Cursor, short_number};
use super::error::Result;
use super::memo::{Memo, Piece};
use crate::{Constraint, Opcode, Operand, Type, VReg};

/// Delimiters for the cache: a piece ends at the first byte below the constant. That is a newline,
/// and for a word also a space.
const WORD: u8 = b'!';
const PHRASE: u8 = b' ';

#[derive(Default)]
pub(super) struct Memos {
    opcodes: Memo<Opcode, 3>,
    constraints: Memo<Constraint, 3>,
    /// What follows a result's number, such as `:gpr(s32)`.
    annotations: Memo<(Constraint, Type), 3>,
    /// Those that are not virtual registers.
    operands: Memo<Operand, 4>,
}

impl Reader<'_> {
    /// Takes a use that ends its operand.
    #[inline(always)]
    pub(super) fn plain_use(&self, cursor: &mut Cursor<'_>) -> Option<VReg> {
        let (register, mut rest) = self.plain_register(cursor.rest())?;
        if let [b'(', ..] = rest {
            let (ty, after) = self.plain_type(rest)?;
            rest = (ty == self.function.ty(register)).then_some(after)?;
        }
        matches!(rest, [b',' | b'\n', ..]).then(|| cursor.skip_to(rest)).map(|()| register)
    }

    /// Takes the only result of an instruction, and the `=` after it.
    #[inline(always)]
    pub(super) fn plain_result(&mut self, cursor: &mut Cursor<'_>) -> Option<VReg> {
        let (register, rest) = self.plain_register(cursor.rest())?;
        let piece = Piece::of(rest, WORD)?;
        let (constraint, ty) = self.memos.annotations.recall(&piece).or_else(|| {
            let annotation = self.annotation(&rest[..piece.length])?;
            self.memos.annotations.remember(&piece, annotation);
            Some(annotation)
        })?;
        let rest = rest[piece.length..].strip_prefix(b" = ")?;
        let earlier = self.function.ty(register);
        let agrees = self.function.constraint(register) == constraint
            && (!earlier.is_valid() || earlier == ty);
        (agrees && self.is_declared(register)).then(|| {
            self.function.set_type(register, ty);
            cursor.skip_to(rest);
            cursor.skip_gap();
            register
        })
    }

    #[inline(never)]
    fn annotation(&self, text: &[u8]) -> Option<(Constraint, Type)> {
        let text = text.strip_prefix(b":")?;
        let (name, ty) = text.split_at(memchr::memchr(b'(', text).unwrap_or(text.len()));
        let constraint = self.find_constraint(str::from_utf8(name).ok()?)?;
        match self.plain_type(ty) {
            Some((ty, [])) => Some((constraint, ty)),
            None if ty.is_empty() && matches!(constraint, Constraint::Class(_)) => {
                Some((constraint, Type::NONE))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn plain_opcode(&mut self, cursor: &mut Cursor<'_>) -> Option<Opcode> {
        let piece =
            Piece::of(cursor.rest(), WORD).filter(|_| cursor.peek().is_ascii_uppercase())?;
        let opcode = self.memos.opcodes.recall(&piece).or_else(|| {
            let opcode = self.facts.find_opcode(cursor.rest_text().get(..piece.length)?)?;
            self.memos.opcodes.remember(&piece, opcode);
            Some(opcode)
        })?;
        cursor.advance(piece.length);
        cursor.skip_gap();
        Some(opcode)
    }

    #[inline(always)]
    pub(super) fn plain_constraint(&mut self, cursor: &mut Cursor<'_>) -> Option<Constraint> {
        let piece = Piece::of(cursor.rest(), WORD)?;
        let constraint = self.memos.constraints.recall(&piece).or_else(|| {
            let constraint = self.find_constraint(cursor.rest_text().get(..piece.length)?)?;
            self.memos.constraints.remember(&piece, constraint);
            Some(constraint)
        })?;
        cursor.advance(piece.length);
        Some(constraint)
    }

    /// As [`Self::operand`], but cached by text.
    #[inline(always)]
    pub(super) fn familiar_operand(&mut self, cursor: &mut Cursor<'_>) -> Result<Operand> {
        // Blocks and stack objects recur too rarely to be worth caching.
        let piece = if cursor.peek() == b'%' { None } else { Piece::of(cursor.rest(), PHRASE) };
        let piece = piece.filter(|piece| matches!(cursor.peek_at(piece.length), b',' | b'\n'));
        let Some(piece) = piece else { return self.operand(cursor) };
        if let Some(operand) = self.memos.operands.recall(&piece) {
            cursor.advance(piece.length);
            return Ok(operand);
        }
        let (end, ties) = (cursor.offset() + piece.length, self.ties.len());
        let operand = self.operand(cursor)?;
        // The cache key ends at a comma, so operands that may contain one are not cached.
        let may_continue =
            matches!(operand, Operand::Cfi(_)) || cursor.since(end - piece.length).contains(';');
        let has_effects = operand.as_vreg().is_some() || self.ties.len() != ties;
        if cursor.offset() == end && !may_continue && !has_effects {
            self.memos.operands.remember(&piece, operand);
        }
        Ok(operand)
    }

    #[inline(always)]
    fn plain_register<'t>(&self, text: &'t [u8]) -> Option<(VReg, &'t [u8])> {
        let (number, rest) = short_number(text.strip_prefix(b"%")?)?;
        Some((self.numbered_registers.get(number)?, rest))
    }

    #[inline(always)]
    fn plain_type<'t>(&self, text: &'t [u8]) -> Option<(Type, &'t [u8])> {
        match text {
            [b'(', b'p', b'0', b')', rest @ ..] => Some((self.default_pointer, rest)),
            [b'(', b's', b'3', b'2', b')', rest @ ..] => Some((Type::S32, rest)),
            [b'(', b's', b'6', b'4', b')', rest @ ..] => Some((Type::S64, rest)),
            [b'(', b's', rest @ ..] => match short_number(rest)? {
                (bits @ 1..=128, [b')', rest @ ..]) => Some((Type::scalar(bits), rest)),
                _ => None,
            },
            _ => None,
        }
    }
}
