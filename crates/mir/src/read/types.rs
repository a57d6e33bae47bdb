//! Low-level types.

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, fail};
use crate::Type;

const MAX_BITS: u64 = u16::MAX as u64;
const MAX_LANES: u64 = u16::MAX as u64;
const MAX_ADDRESS_SPACE: u64 = (1 << 24) - 1;

impl Reader<'_> {
    #[inline]
    pub(super) fn low_level_type(&self, cursor: &mut Cursor<'_>) -> Result<Type> {
        if matches!(cursor.peek(), b's' | b'p') {
            return self.element_type(cursor, "invalid size for scalar type");
        }
        self.vector_type(cursor)
    }

    #[inline(always)]
    fn element_type(&self, cursor: &mut Cursor<'_>, bad_size: &str) -> Result<Type> {
        let (start, is_pointer) = (cursor.offset(), cursor.peek() == b'p');
        cursor.advance(1);
        if !cursor.peek().is_ascii_digit() {
            return fail(start, "expected integers after 's'/'p' type character");
        }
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
        Ok(ty)
    }

    fn vector_type(&self, cursor: &mut Cursor<'_>) -> Result<Type> {
        let start = cursor.offset();
        if !cursor.mark(b'<') {
            return cursor.fail(
                "expected sN, pA, <M x sN>, <M x pA>, <vscale x M x sN>, or <vscale x M x pA> \
                 for GlobalISel type",
            );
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
        if !cursor.keyword("x") || !matches!(cursor.peek(), b's' | b'p') {
            return malformed();
        }
        let element = self.element_type(cursor, "invalid size for scalar element in vector")?;
        if !cursor.mark(b'>') {
            return malformed();
        }
        Ok(if is_scalable {
            Type::scalable(lanes as u32, element)
        } else {
            Type::vector(lanes as u32, element)
        })
    }
}
