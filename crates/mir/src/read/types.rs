//! Low-level types.

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, SyntaxError, fail};
use crate::scalar_kind::FLOAT_NAMES;
use crate::{ScalarKind, Type};

const MAX_BITS: u64 = u16::MAX as u64;
const MAX_LANES: u64 = u16::MAX as u64;
const MAX_ADDRESS_SPACE: u64 = (1 << 24) - 1;

impl Cursor<'_> {
    #[inline(always)]
    fn at_element_type(&self) -> bool {
        match self.peek() {
            b's' | b'p' => true,
            b'<' => false,
            b'i' => self.peek_at(1).is_ascii_digit(),
            _ => FLOAT_NAMES.iter().any(|(name, _)| { *self }.eat_word(name)),
        }
    }
}

impl Reader<'_> {
    #[inline]
    pub(super) fn low_level_type(&self, cursor: &mut Cursor<'_>) -> Result<(Type, ScalarKind)> {
        if cursor.peek_at(1) == b'0' && cursor.keyword("s0") {
            return Ok((Type::TOKEN, ScalarKind::Any));
        } else if cursor.at_element_type() {
            return self.element_type(cursor, "invalid size for scalar type");
        }
        self.vector_type(cursor)
    }

    #[inline(always)]
    fn element_type(&self, cursor: &mut Cursor<'_>, bad_size: &str) -> Result<(Type, ScalarKind)> {
        let (start, letter) = (cursor.offset(), cursor.peek());
        let is_pointer = letter == b'p';
        if !(matches!(letter, b's' | b'p' | b'i') && cursor.peek_at(1).is_ascii_digit()) {
            if let Some(&(_, format)) = FLOAT_NAMES.iter().find(|(name, _)| cursor.keyword(name)) {
                return Ok((Type::scalar(format.bits()), ScalarKind::Float(format)));
            }
            return fail(start, "expected integers after 's'/'p' type character");
        }
        cursor.advance(1);
        let ty = match (is_pointer, cursor.unsigned()) {
            (false, Some(bits @ 1..=MAX_BITS)) => Type::scalar(bits as u32),
            (true, Some(0)) => self.default_pointer,
            (true, Some(space @ ..=MAX_ADDRESS_SPACE)) => {
                Type::pointer(space as u32, self.module.data_layout().pointer_bits(space as u32))
            }
            (false, _) => return fail(start, format!("{bad_size}; it must be 1 to {MAX_BITS}")),
            (true, _) => {
                let range = format!("it must be 0 to {MAX_ADDRESS_SPACE}");
                return fail(start, format!("invalid address space number; {range}"));
            }
        };
        cursor.skip_gap();
        Ok((ty, if letter == b'i' { ScalarKind::Integer } else { ScalarKind::Any }))
    }

    fn vector_type(&self, cursor: &mut Cursor<'_>) -> Result<(Type, ScalarKind)> {
        let start = cursor.offset();
        if !cursor.mark(b'<') {
            let message = "expected sN, pA, <M x sN>, <M x pA>, <vscale x M x sN>, or \
                           <vscale x M x pA> for GlobalISel type";
            return Err(SyntaxError::new(start, message).unknown_name());
        }
        let is_scalable = cursor.keyword("vscale");
        let malformed = || {
            let scale = if is_scalable { "vscale x " } else { "" };
            fail(start, format!("expected <{scale}M x sN> or <{scale}M x pA> for vector type"))
        };
        if is_scalable && !cursor.keyword("x") || !cursor.peek().is_ascii_digit() {
            return malformed();
        }
        let lanes_offset = cursor.offset();
        let Some(lanes @ 1..=MAX_LANES) = cursor.unsigned() else {
            let range = format!("it must be 1 to {MAX_LANES}");
            return fail(lanes_offset, format!("invalid number of vector elements; {range}"));
        };
        cursor.skip_gap();
        if !cursor.keyword("x") || !cursor.at_element_type() {
            return malformed();
        }
        let (element, kind) =
            self.element_type(cursor, "invalid size for scalar element in vector")?;
        if !cursor.mark(b'>') {
            return malformed();
        }
        let shape = if is_scalable { Type::scalable } else { Type::vector };
        Ok((shape(lanes as u32, element), kind))
    }
}
