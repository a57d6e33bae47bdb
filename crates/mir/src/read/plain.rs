//! A short cut through the commonest operands: `%7`, `%7(s32)` and `%7:gpr(s32)`, of a register
//! that is declared already. Whatever it does not take is left to the full grammar and its errors.

use super::Reader;
use super::cursor::{Cursor, short_number};
use crate::print::constraint_name;
use crate::{Type, VReg};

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
        let mut rest = rest.strip_prefix(b":").filter(|_| self.is_declared(register))?;
        for &expected in constraint_name(&self.function, register).as_bytes() {
            rest = rest.strip_prefix(&[expected])?;
        }
        let earlier = self.function.ty(register);
        let (ty, rest) = match self.function.class(register) {
            Some(_) => (earlier, rest),
            None => self.plain_type(rest)?,
        };
        let rest = rest.strip_prefix(b" =").filter(|_| !earlier.is_valid() || earlier == ty)?;
        self.function.set_type(register, ty);
        cursor.skip_to(rest);
        cursor.skip_gap();
        Some(register)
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
            [b'(', b's', rest @ ..] => match short_number(rest)? {
                (bits @ 1..=128, [b')', rest @ ..]) => Some((Type::scalar(bits), rest)),
                _ => None,
            },
            _ => None,
        }
    }
}
