//! Fast paths for the most common text: what llc prints, with registers that are already declared.
//!
//! Each takes the text that is next, and gives its value and the text after it. None reports an
//! error. It declines, and then the full parser reads the same text.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Reader;
use super::cursor::Cursor;
use super::error::Result;
use super::head::Heads;
use super::instruction::needs_arranging;
use super::piece::Piece;
use crate::digits::{hexadecimal, plain_number, short_number};
use crate::edges::normalize;
use crate::ir::locals::Local;
use crate::memo::Memo;
use crate::target_info::TargetInfo;
use crate::{
    Block, Constraint, MemFlags, MemOperand, MemSource, MetadataId, Operand, ScalarKind, Successor,
    Symbol, Type, VReg,
};

type Plain<'t, T> = Option<(T, &'t [u8])>;

/// What texts have meant so far in one module.
#[derive(Default)]
pub(crate) struct Memos {
    pub(super) heads: Heads,
    constraints: Memo<Piece<3>, Constraint>,
    /// From the opening parenthesis up to the closing one.
    types: Memo<Piece<2>, Type>,
    /// Those that are not virtual registers, each with the last function in which it holds.
    operands: Memo<Piece<4>, (Operand, u64)>,
    pub(super) target_infos: FxHashMap<String, TargetInfo>,
    /// Counts the functions.
    pub(super) function: u64,
}

/// What `text` has before `rest`, which is an end of it.
fn before<'t>(text: &'t [u8], rest: &[u8]) -> Option<&'t str> {
    str::from_utf8(&text[..text.len() - rest.len()]).ok()
}

/// Whether the operand is the same in any function that has the same text for it.
pub(super) fn is_context_free(operand: Operand) -> bool {
    match operand {
        Operand::Reg(operand) => !operand.reg.is_virtual(),
        Operand::Imm(_) | Operand::Int { .. } | Operand::RegMask(_) => true,
        _ => matches!(operand, Operand::Predicate(_) | Operand::Intrinsic(_)),
    }
}

/// `i32 7` or `i64 -7`, at the end of its line.
pub(super) fn plain_constant(text: &[u8]) -> Plain<'_, Operand> {
    let (width @ (32 | 64), [b' ', text @ ..]) = short_number(text.strip_prefix(b"i")?)? else {
        return None;
    };
    let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |text| (-1, text));
    let (magnitude, rest @ [b'\n', ..]) = short_number(text)? else { return None };
    Some((Operand::Int { width, value: sign * i64::from(magnitude) }, rest))
}

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn plain_constraint<'t>(&mut self, text: &'t [u8]) -> Plain<'t, Constraint> {
        let (piece, rest) = Piece::until(b',', text)?;
        match self.memos.constraints.recall(&piece) {
            Some(&constraint) => Some((constraint, rest)),
            None => Some((self.learn_constraint(text)?, rest)),
        }
    }

    /// Only one that a virtual register may have.
    #[cold]
    fn learn_constraint(&mut self, text: &[u8]) -> Option<Constraint> {
        let (piece, rest) = Piece::until(b',', text)?;
        let constraint = self.find_constraint(before(text, rest)?);
        let constraint = constraint.filter(|&constraint| self.is_allocatable(constraint))?;
        self.memos.constraints.remember(piece, constraint);
        Some(constraint)
    }

    /// Takes a result such as `%1:_(s32)`.
    pub(super) fn plain_result(&mut self, cursor: &mut Cursor<'_>) -> Option<VReg> {
        let (register, text) = self.plain_register(cursor.rest().strip_prefix(b"%")?)?;
        let (ty, rest) = self.plain_type(text.strip_prefix(b":_")?)?;
        let agrees = self.is_declared(register)
            && self.function.constraint(register) == Constraint::None
            && [Type::NONE, ty].contains(&self.function.ty(register));
        agrees.then(|| {
            self.function.set_type(register, ty);
            cursor.skip_to(rest);
            cursor.skip_gap();
            register
        })
    }

    /// Takes operands for as long as they are plain, and tells whether that was all of them.
    #[inline(always)]
    pub(super) fn plain_operands(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let mut text = cursor.rest();
        if let [b'\n', ..] = text {
            return true;
        }
        while let Some(rest) = self.plain_operand(text) {
            text = match rest {
                [b',', b' ', next @ ..] => next,
                [b'\n', ..] | [b' ', b':', b':', ..] => {
                    cursor.skip_to(rest.strip_prefix(b" ").unwrap_or(rest));
                    return true;
                }
                _ => {
                    self.operands.pop();
                    break;
                }
            };
        }
        cursor.skip_to(text);
        cursor.skip_gap();
        false
    }

    /// Adds to the operands.
    #[inline(always)]
    fn plain_operand<'t>(&mut self, text: &'t [u8]) -> Option<&'t [u8]> {
        match text {
            [b'%', after @ ..] if let Some((register, mut rest)) = self.plain_register(after) => {
                if let [b'(', ..] = rest {
                    let (ty, after) = self.plain_type(rest)?;
                    match self.function.ty(register) {
                        earlier if earlier == ty => {}
                        Type::NONE => self.function.set_type(register, ty),
                        _ => return None,
                    }
                    rest = after;
                }
                self.operands.push(register.into());
                Some(rest)
            }
            [b'%', b's', ..] => {
                let (id, rest) = short_number(text.strip_prefix(b"%stack.")?)?;
                self.operands.push(Operand::FrameIndex(self.objects.get(id)?));
                Some(rest)
            }
            [b'%', ..] => {
                let (block, rest) = self.plain_block(text)?;
                self.operands.push(block.into());
                Some(rest)
            }
            [b'0'..=b'9', ..] => {
                let (value, rest) = short_number(text)?;
                self.operands.push(Operand::Imm(value.into()));
                Some(rest)
            }
            _ => self.familiar_operand(text),
        }
    }

    #[inline(never)]
    fn familiar_operand<'t>(&mut self, text: &'t [u8]) -> Option<&'t [u8]> {
        let (piece, rest) = Piece::until(b',', text)?;
        let (operand, last_function) = self.memos.operands.recall(&piece)?;
        (self.memos.function <= *last_function).then(|| {
            self.needs_arranging |= needs_arranging(*operand);
            self.operands.push(*operand);
            rest
        })
    }

    /// As [`Self::operand`], but teaches [`Self::plain_operands`] the text.
    pub(super) fn learn_operand(&mut self, cursor: &mut Cursor<'_>) -> Result<Operand> {
        let (text, start, ties) = (cursor.rest(), cursor.offset(), self.ties.len());
        let operand = self.operand(cursor)?;
        let has_effects = operand.as_vreg().is_some() || self.ties.len() != ties;
        // A piece ends at a comma, so what may go on after one is not remembered.
        if !has_effects
            && !matches!(text, [b'%' | b'0'..=b'9', ..])
            && !matches!(operand, Operand::Cfi(_))
            && let Some((piece, rest @ [b',' | b'\n', ..])) = Piece::until(b',', text)
            && rest.len() == cursor.rest().len()
            && !cursor.since(start).contains(';')
        {
            // A keyword for a number is of another dialect, which each function must note.
            let is_keyword = matches!(operand, Operand::Imm(_)) && !text.starts_with(b"-");
            let lasts = is_context_free(operand) && !is_keyword;
            let last_function = if lasts { u64::MAX } else { self.memos.function };
            self.memos.operands.remember(piece, (operand, last_function));
        }
        Ok(operand)
    }

    /// From after the `%`.
    #[inline(always)]
    pub(super) fn plain_register<'t>(&self, text: &'t [u8]) -> Plain<'t, VReg> {
        let (number, rest) = short_number(text)?;
        Some((self.known_register(number)?, rest))
    }

    /// With its parentheses.
    #[inline(always)]
    fn plain_type<'t>(&mut self, text: &'t [u8]) -> Plain<'t, Type> {
        if let Some(rest) = text.strip_prefix(b"(p0)") {
            Some((self.default_pointer, rest))
        } else if let Some(rest) = text.strip_prefix(b"(s64)") {
            Some((Type::S64, rest))
        } else if let Some(rest) = text.strip_prefix(b"(s32)") {
            Some((Type::S32, rest))
        } else {
            let (piece, rest) = Piece::until(b')', text)?;
            let known = self.memos.types.recall(&piece).copied();
            Some((known.or_else(|| self.learn_type(text))?, rest.strip_prefix(b")")?))
        }
    }

    #[cold]
    fn learn_type(&mut self, text: &[u8]) -> Option<Type> {
        let (piece, rest) = Piece::until(b')', text)?;
        let ty = self.parse_plain_type(before(text, rest)?)?;
        self.memos.types.remember(piece, ty);
        Some(ty)
    }

    /// `text` is an opening parenthesis and a type without a kind.
    fn parse_plain_type(&self, text: &str) -> Option<Type> {
        let mut cursor = Cursor::new(text.strip_prefix('(')?, 0);
        let (ty, kind) = self.low_level_type(&mut cursor).ok()?;
        (kind == ScalarKind::Any && cursor.at_end() && !text.contains(';')).then_some(ty)
    }

    #[inline(always)]
    fn plain_block<'t>(&self, text: &'t [u8]) -> Plain<'t, Block> {
        let (id, rest) = short_number(text.strip_prefix(b"%bb.")?)?;
        Some((self.blocks.get(id)?, rest))
    }

    /// Takes the line of successors after a label, and the blank line after it.
    pub(super) fn plain_successors(
        &self,
        cursor: &mut Cursor<'_>,
    ) -> Option<SmallVec<[Successor; 2]>> {
        let mut text = cursor.rest().strip_prefix(b"\n    successors: ")?;
        let mut successors = SmallVec::new();
        loop {
            let (successor, rest) = self.plain_successor(text)?;
            successors.push(successor);
            text = match rest {
                [b',', b' ', next @ ..] => next,
                [b'\n', ..] => {
                    cursor.skip_to(rest.strip_prefix(b"\n  \n    ").unwrap_or(rest));
                    normalize(&mut successors);
                    return Some(successors);
                }
                _ => return None,
            };
        }
    }

    /// `%bb.1(0x40000000)`
    #[inline(always)]
    fn plain_successor<'t>(&self, text: &'t [u8]) -> Plain<'t, Successor> {
        let (block, rest) = self.plain_block(text)?;
        let (digits, rest) = rest.strip_prefix(b"(0x")?.split_first_chunk::<8>()?;
        let weight = hexadecimal(*digits).filter(|&weight| weight != u32::MAX)?;
        Some((Successor { block, probability: Some(weight) }, rest.strip_prefix(b")")?))
    }

    /// The IR block of a label that ends in ` (%ir-block.1):`.
    #[inline]
    pub(super) fn plain_ir_block<'t>(&self, text: &'t [u8]) -> Plain<'t, Symbol> {
        let (number, rest) = plain_number(text.strip_prefix(b" (%ir-block.")?)?;
        self.locals.evident(number).filter(|&local| local == Local::Block)?;
        Some((Symbol::of_number(number)?, rest.strip_prefix(b"):")?))
    }

    /// A memory operand from its opening parenthesis to its type.
    #[inline(always)]
    pub(super) fn plain_access<'t>(&mut self, text: &'t [u8]) -> Plain<'t, (MemFlags, Type)> {
        let (flags, text) = if let Some(rest) = text.strip_prefix(b"(load ") {
            (MemFlags::LOAD, rest)
        } else if let Some(rest) = text.strip_prefix(b"(store ") {
            (MemFlags::STORE, rest)
        } else {
            let rest = text.strip_prefix(b"(dereferenceable load ")?;
            (MemFlags::LOAD | MemFlags::DEREFERENCEABLE, rest)
        };
        self.plain_type(text).map(|(ty, rest)| ((flags, ty), rest))
    }

    /// ` from %ir.1`, before a comma or the closing parenthesis.
    #[inline(always)]
    pub(super) fn plain_source<'t>(
        &self,
        text: &'t [u8],
        access: &mut MemOperand,
    ) -> Option<&'t [u8]> {
        let text = match access.flags & (MemFlags::LOAD | MemFlags::STORE) {
            MemFlags::LOAD => text.strip_prefix(b" from %ir.")?,
            MemFlags::STORE => text.strip_prefix(b" into %ir.")?,
            _ => return None,
        };
        let (number, rest @ [b',' | b')', ..]) = plain_number(text)? else { return None };
        let space = self.locals.address_space(self.locals.evident(number)?).ok()??;
        (access.source, access.address_space) =
            (MemSource::IrValue(Symbol::of_number(number)?), space);
        Some(rest)
    }

    /// `, !tbaa !1` or the like, before a comma or the closing parenthesis.
    #[inline(always)]
    pub(super) fn plain_attribute<'t>(
        &self,
        text: &'t [u8],
        access: &mut MemOperand,
    ) -> Option<&'t [u8]> {
        let number =
            |text| short_number(text).filter(|(_, rest)| matches!(rest, [b',' | b')', ..]));
        if let Some(text) = text.strip_prefix(b", !tbaa !") {
            let (metadata, (id, rest)) = (&self.module.source.ir.metadata, number(text)?);
            let node = metadata.number_of(id).filter(|&node| node < metadata.first_unreachable)?;
            access.tbaa = Some(MetadataId::Numbered(node));
            Some(rest)
        } else if let Some(text) = text.strip_prefix(b", align ") {
            let (bytes, rest) = number(text).filter(|(bytes, _)| bytes.is_power_of_two())?;
            (access.offset == 0).then(|| access.base_align = bytes.into())?;
            Some(rest)
        } else {
            let (space, rest) = number(text.strip_prefix(b", addrspace ")?)?;
            access.address_space = space;
            Some(rest)
        }
    }
}
