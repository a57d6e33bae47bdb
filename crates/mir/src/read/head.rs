//! The head of an instruction: its results, flags and opcode, and the operands that follow while
//! they name nothing of the function.
//!
//! Apart from the number of the result, a large file has few different heads, such as
//! `:_(s1) = G_ICMP intpred(eq), `. Each goes through the full parser once, and is then recalled.

use super::Reader;
use super::cursor::Cursor;
use super::error::Result;
use super::instruction::needs_arranging;
use super::piece::Piece;
use super::plain::is_context_free;
use crate::memo::Memo;
use crate::{Constraint, Extras, InstFlags, Opcode, Operand, RegFlags, Type, op};

const MAX_OPERANDS: usize = 4;

/// By the text from after the result's number, if there is one, up to the next name.
pub(super) type Heads = Memo<Piece<8>, Head>;

#[derive(Clone, Copy)]
pub(super) struct Head {
    /// Of the only result, if that is a virtual register.
    annotation: Option<(Constraint, Type)>,
    operation: Operation,
    /// The operands after that result.
    operands: [Operand; MAX_OPERANDS],
    count: u8,
    needs_arranging: bool,
    /// How much of the text this stands for.
    length: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub opcode: Opcode,
    pub flags: InstFlags,
}

impl Reader<'_> {
    /// Takes a head that has come before, and adds to the operands.
    #[inline(always)]
    pub(super) fn familiar_head(&mut self, cursor: &mut Cursor<'_>) -> Option<Operation> {
        let (result, text) = match cursor.rest() {
            [b'%', text @ ..] => self.plain_register(text).map(|(reg, rest)| (Some(reg), rest))?,
            text => (None, text),
        };
        let is_declared = result.is_some_and(|result| self.is_declared(result));
        let head = self.memos.heads.recall(&Piece::through_sigil(text)?)?;
        match (result, head.annotation) {
            (Some(result), Some((constraint, ty))) if is_declared => {
                let earlier = self.function.ty(result);
                if self.function.constraint(result) != constraint
                    || earlier.is_valid() && earlier != ty
                {
                    return None;
                }
                self.function.set_type(result, ty);
                self.operands.push(Operand::def(result));
            }
            (None, None) => {}
            _ => return None,
        }
        for operand in &head.operands[..head.count.into()] {
            self.operands.push(*operand);
        }
        self.needs_arranging = head.needs_arranging;
        cursor.skip_to(&text[head.length.into()..]);
        Some(head.operation)
    }

    /// Reads any head into the operands, and remembers it if its text is all that it depends on.
    #[inline(never)]
    pub(super) fn head(
        &mut self,
        cursor: &mut Cursor<'_>,
        extras: &mut Option<Extras>,
    ) -> Result<Operation> {
        let line = cursor.rest();
        let operation = self.results_and_operation(cursor)?;
        (self.operands_start, self.needs_arranging) = (cursor.offset(), true);
        let Some((piece, text, mut head)) = self.bare_head(line, operation) else {
            return Ok(operation);
        };
        // What ends a head must be in the key too.
        let key = &text[..piece.len()];
        let limit = memchr::memchr2(b'/', b';', key).unwrap_or(key.len());
        let (first, mut longest) = (usize::from(head.annotation.is_some()), None);
        while text.len() - cursor.rest().len() < limit
            && let operands = &self.operands[first..]
            && operands.len() <= MAX_OPERANDS
            && operands.iter().all(|&operand| is_context_free(operand))
            && (extras.is_none() && self.ties.is_empty())
            && (self.function.header.dialect.is_current() && !self.function.has_typed_scalars())
        {
            head.operands[..operands.len()].copy_from_slice(operands);
            head.count = operands.len() as u8;
            head.needs_arranging = operands.iter().copied().any(needs_arranging);
            head.length = (text.len() - cursor.rest().len()) as u8;
            longest = Some(head);
            if matches!(cursor.peek(), b'%' | b'@') || cursor.at_operands_end() {
                break;
            }
            self.next_operand(cursor, operation.opcode, extras)?;
        }
        if let Some(head) = longest {
            self.memos.heads.remember(piece, head);
        }
        Ok(operation)
    }

    /// The key, its text, and the head without operands, for the `line` whose results have been read.
    fn bare_head<'t>(
        &self,
        line: &'t [u8],
        operation: Operation,
    ) -> Option<(Piece<8>, &'t [u8], Head)> {
        if matches!(operation.opcode, op::INLINEASM | op::INLINEASM_BR) || self.operands.len() > 1 {
            return None;
        }
        let (annotation, text) = match line {
            [b'%', text @ ..] => {
                let (_, text @ [b':', ..]) = self.plain_register(text)? else { return None };
                let result = self.operands[0].as_reg_operand()?.as_bare_vreg(RegFlags::DEF)?;
                let mut annotation = text.iter().take_while(|byte| !b",=".contains(byte));
                let has_type = annotation.any(|&byte| byte == b'(');
                let ty = if has_type { self.function.ty(result) } else { Type::NONE };
                (Some((self.function.constraint(result), ty)), text)
            }
            _ => (None, line),
        };
        let operands = [Operand::Imm(0); MAX_OPERANDS];
        let head =
            Head { annotation, operation, operands, count: 0, needs_arranging: false, length: 0 };
        Some((Piece::through_sigil(text)?, text, head))
    }
}
