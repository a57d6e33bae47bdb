//! Operands other than registers.

use super::Reader;
use super::cursor::{Cursor, is_name_byte};
use super::error::{Result, SyntaxError, fail};
use super::numbering::Numbering;
use super::plain::plain_constant;
use crate::ir::lexer::Lexer;
use crate::ir::locals::{Local, Locals};
use crate::ir::{Constant, Global, IrType};
use crate::{Operand, Predicate, RegFlags, Symbol, Type};

/// Reads the id after `prefix`, which is next, and looks it up.
#[inline]
pub(super) fn numbered<T: Copy>(
    cursor: &mut Cursor<'_>,
    prefix: &str,
    numbering: &Numbering<T>,
    what: &str,
) -> Result<T> {
    let start = cursor.offset();
    if !cursor.eat_prefix(prefix) {
        return cursor.fail(format!("expected a {what} reference"));
    }
    let id = cursor.id()?;
    numbering
        .get(id)
        .map_or_else(|| fail(start, format!("use of undefined {what} '{prefix}{id}'")), Ok)
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn operand(&mut self, cursor: &mut Cursor<'_>) -> Result<Operand> {
        if let Some((constant, rest)) = plain_constant(cursor.rest()) {
            cursor.skip_to(rest);
            return Ok(constant);
        } else if cursor.at_register() {
            return self.register_operand(cursor, RegFlags::empty()).map(Operand::Reg);
        }
        let flags = if cursor.keyword("target-flags") { self.target_flags(cursor)? } else { 0 };
        if flags != 0 && cursor.at_register() {
            return cursor.fail("register operands can't have target flags");
        }
        let operand = match cursor.peek() {
            b'0'..=b'9' | b'-' => immediate(cursor)?,
            b'%' => self.percent_operand(cursor)?,
            b'@' => Operand::Global {
                name: self.global(cursor)?.0,
                offset: cursor.displacement()?,
                flags,
            },
            b'&' => {
                let name = self.external_symbol(cursor)?;
                Operand::ExternalSymbol { name, offset: cursor.displacement()?, flags }
            }
            b'<' => Operand::McSymbol { name: self.mc_symbol(cursor)?, flags },
            b'!' => Operand::Metadata(self.metadata(cursor)?),
            _ => self.keyword_operand(cursor)?,
        };
        cursor.skip_gap();
        Ok(operand.with_target_flags(flags))
    }

    fn target_flags(&self, cursor: &mut Cursor<'_>) -> Result<u16> {
        let mut flags = 0;
        let (direct, bitmask) = (self.facts.direct_flags(), self.facts.bitmask_flags());
        cursor.expect(b'(')?;
        loop {
            let start = cursor.offset();
            let flag = cursor.known(
                |name| direct.find(name).filter(|_| flags == 0).or_else(|| bitmask.find(name)),
                |name| match name {
                    "" => "expected the name of the target flag".into(),
                    _ => format!("use of undefined target flag '{name}'"),
                },
            )?;
            if flags & flag != 0 {
                return fail(start, "duplicate target flag");
            }
            flags |= flag;
            if !cursor.mark(b',') {
                return cursor.expect(b')').map(|()| flags);
            }
        }
    }

    fn percent_operand(&mut self, cursor: &mut Cursor<'_>) -> Result<Operand> {
        Ok(if cursor.starts_with("%bb.") {
            Operand::Block(self.block_reference(cursor)?)
        } else if cursor.starts_with("%const.") {
            let index = numbered(cursor, "%const.", &self.constants, "constant")?;
            Operand::ConstantPool { index, offset: cursor.displacement()?, flags: 0 }
        } else if cursor.starts_with("%jump-table.") {
            let index = numbered(cursor, "%jump-table.", &self.jump_tables, "jump table")?;
            Operand::JumpTable { index, flags: 0 }
        } else if cursor.eat_prefix("%subreg.") {
            let complaint = |name: &str| format!("unknown subregister index '{name}'");
            cursor.known(|name| self.facts.find_subreg(name), complaint)?.into()
        } else if cursor.starts_with("%ir") {
            return cursor.fail("expected a machine operand");
        } else {
            Operand::FrameIndex(self.frame_index(cursor)?)
        })
    }

    pub(super) fn frame_index(&self, cursor: &mut Cursor<'_>) -> Result<i32> {
        if cursor.starts_with("%fixed-stack.") {
            return numbered(cursor, "%fixed-stack.", &self.fixed_objects, "fixed stack object");
        }
        let start = cursor.offset();
        let index = numbered(cursor, "%stack.", &self.objects, "stack object")?;
        let reference = cursor.since(start);
        if cursor.eat(b'.') {
            let (name, actual) = (cursor.word(), self.function.frame.object(index).name);
            if actual.map(|actual| self.function.text(actual)) != Some(name) {
                return fail(
                    start,
                    format!("the name of the stack object '{reference}' isn't '{name}'"),
                );
            }
        }
        Ok(index)
    }

    pub(super) fn global(&mut self, cursor: &mut Cursor<'_>) -> Result<(Symbol, &'a Global)> {
        let start = cursor.offset();
        if !cursor.eat(b'@') {
            return cursor.fail("expected a global value");
        }
        let name = cursor.spelling()?;
        cursor.skip_gap();
        match self.module.global(&name) {
            Some(global) => Ok((self.function.intern(&name), global)),
            None => fail(start, format!("use of undefined global value '@{name}'")),
        }
    }

    pub(super) fn external_symbol(&mut self, cursor: &mut Cursor<'_>) -> Result<Symbol> {
        cursor.advance(1);
        Ok(self.function.intern(&cursor.name()?))
    }

    pub(super) fn mc_symbol(&mut self, cursor: &mut Cursor<'_>) -> Result<Symbol> {
        if !cursor.eat_prefix("<mcsymbol ") {
            return cursor.fail("expected a symbol: <mcsymbol name>");
        }
        let name = self.function.intern(&cursor.name()?);
        cursor.expect(b'>').map(|()| name)
    }

    fn keyword_operand(&mut self, cursor: &mut Cursor<'_>) -> Result<Operand> {
        let start = cursor.offset();
        let word = cursor.identifier();
        Ok(match word {
            "intpred" => predicate(cursor, Predicate::integer, "invalid integer predicate")?,
            "floatpred" => predicate(cursor, Predicate::float, "invalid floating-point predicate")?,
            "intrinsic" => Operand::Intrinsic(cursor.parenthesized(|cursor| {
                if !cursor.eat(b'@') {
                    return cursor.fail("expected syntax intrinsic(@llvm.whatever)");
                }
                let found = self.facts.find_intrinsic(&cursor.name()?);
                cursor.skip_gap();
                let unknown = || SyntaxError::new(cursor.offset() + 1, "unknown intrinsic name");
                found.ok_or_else(|| unknown().unknown_name())
            })?),
            "shufflemask" => self.shuffle_mask(cursor)?,
            "blockaddress" => {
                let target = cursor.parenthesized(|cursor| self.block_address(cursor))?;
                Operand::BlockAddress { target, offset: cursor.displacement()?, flags: 0 }
            }
            "target-index" => {
                let index = cursor.parenthesized(|cursor| {
                    cursor.known(
                        |name| self.facts.target_indices().find(name),
                        |name| match name {
                            "" => "expected the name of the target index".into(),
                            _ => format!("use of undefined target index '{name}'"),
                        },
                    )
                })?;
                Operand::TargetIndex {
                    index: index.into(),
                    offset: cursor.displacement()?,
                    flags: 0,
                }
            }
            "CustomRegMask" => Operand::CustomRegMask(self.register_set(cursor)?),
            "liveout" => Operand::LiveOut(self.register_set(cursor)?),
            "lanemask" => Operand::LaneMask(cursor.parenthesized(Cursor::integer)?),
            "dbg-instr-ref" => match cursor.list(Cursor::integer)?[..] {
                [instruction, operand] => Operand::DebugInstrRef { instruction, operand },
                _ => return fail(start, "expected syntax dbg-instr-ref(<unsigned>, <unsigned>)"),
            },
            _ if let Some(ty @ (IrType::Integer(_) | IrType::Float(_))) =
                IrType::from_keyword(word) =>
            {
                let mut lexer = Lexer { cursor: *cursor };
                if !is_name_byte(cursor.peek()) && cursor.peek() != b'+' {
                    return cursor.fail("expected a literal");
                }
                let operand = match lexer.scalar(&ty)? {
                    Constant::Int(value) => self.function.int_operand(&value),
                    Constant::Float(value) => self.function.float_operand(value),
                    _ => return cursor.fail("expected a literal"),
                };
                *cursor = lexer.cursor;
                operand
            }
            _ if let Some(mask) = self.facts.find_mask(word) => Operand::RegMask(mask.0.into()),
            _ if let Some(directive) = self.cfi_directive(word, cursor)? => directive,
            _ if let Some(word) = self.spelled_out_asm_word(word, cursor)? => word,
            _ => return Err(SyntaxError::new(start, "expected a machine operand").unknown_name()),
        })
    }

    fn shuffle_mask(&mut self, cursor: &mut Cursor<'_>) -> Result<Operand> {
        let lanes = mask_lanes(cursor)?;
        let ty = |index| Some(self.function.ty(Operand::as_vreg(*self.operands.get(index)?)?));
        // Before LLVM 22, the result could be one lane of the sources.
        if lanes.len() < 2 && ty(0) != ty(1).map(Type::element) {
            return cursor.fail("shufflemask should have > 1 element");
        }
        self.seen.shuffle = true;
        Ok(self.function.shuffle_mask_operand(&lanes))
    }

    fn register_set(&mut self, cursor: &mut Cursor<'_>) -> Result<u32> {
        cursor.expect(b'(')?;
        let mut registers = Vec::new();
        // The list may be empty, or end in a comma.
        while cursor.peek() != b')' {
            registers.push(self.physical_register(cursor)?.0.into());
            if !cursor.mark(b',') {
                break;
            }
        }
        cursor.expect(b')')?;
        registers.sort_unstable();
        registers.dedup();
        Ok(self.function.intern_list(&registers))
    }

    fn block_address(&mut self, cursor: &mut Cursor<'_>) -> Result<Symbol> {
        let start = cursor.offset();
        let (_, global) = self.global(cursor)?;
        if global.signature.is_none() {
            return fail(start, "expected an IR function reference");
        }
        cursor.expect(b',')?;
        let block = match self.locals.are_of(global) {
            true => ir_block(cursor, &self.locals)?,
            false => ir_block(cursor, &self.module.locals(global)?)?,
        };
        Ok(self.function.intern(&format!("@{}, %ir-block.{block}", global.name)))
    }
}

/// The spelling of the block that an `%ir-block.` names.
pub(super) fn ir_block<'c>(
    cursor: &mut Cursor<'c>,
    locals: &Locals<'_>,
) -> Result<std::borrow::Cow<'c, str>> {
    let start = cursor.offset();
    if !cursor.eat_prefix("%ir-block.") {
        return cursor.fail("expected an IR block reference");
    }
    let name = cursor.spelling()?;
    cursor.skip_gap();
    if locals.get(&name)? != Some(Local::Block) {
        return fail(start, format!("use of undefined IR block '%ir-block.{name}'"));
    }
    Ok(name)
}

#[inline]
fn immediate(cursor: &mut Cursor<'_>) -> Result<Operand> {
    let start = cursor.offset();
    if cursor.starts_with("0x") || cursor.peek() == b'-' && !cursor.peek_at(1).is_ascii_digit() {
        return cursor.fail("expected a machine operand");
    }
    match cursor.integer::<i128>() {
        Ok(value) if value >= i64::MIN.into() => Ok(Operand::Imm(value as i64)),
        _ => fail(start, "integer literal is too large to be an immediate operand"),
    }
}

fn predicate(
    cursor: &mut Cursor<'_>,
    find: fn(&str) -> Option<Predicate>,
    complaint: &str,
) -> Result<Operand> {
    cursor.parenthesized(|cursor| cursor.known(find, |_| complaint.into())).map(Operand::Predicate)
}

fn mask_lanes(cursor: &mut Cursor<'_>) -> Result<Vec<i32>> {
    if !cursor.mark(b'(') {
        return cursor.fail("expected syntax shufflemask(<integer or undef>, ...)");
    }
    let mut lanes = Vec::new();
    while lanes.is_empty() || cursor.mark(b',') {
        lanes.push(if cursor.keyword("undef") { -1 } else { cursor.integer()? });
    }
    if !cursor.mark(b')') {
        return cursor.fail("shufflemask should be terminated by ')'.");
    }
    Ok(lanes)
}
