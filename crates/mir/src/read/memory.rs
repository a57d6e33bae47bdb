//! Memory operands.

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, fail};
use crate::ir::lexer::Lexer;
use crate::ir::locals::Local;
use crate::{AtomicOrdering, MemFlags, MemOperand, MemSource, ScalarKind, Type};

fn ordering(cursor: &mut Cursor<'_>) -> AtomicOrdering {
    let found = AtomicOrdering::KEYWORDS.iter().find(|(keyword, _)| cursor.keyword(keyword));
    found.map_or(AtomicOrdering::NotAtomic, |&(_, ordering)| ordering)
}

impl Reader<'_> {
    /// Adds to the accesses.
    #[inline]
    pub(super) fn memory_operand(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let mut access = match self.plain_access(cursor.rest()) {
            Some(((flags, ty), rest)) => {
                cursor.skip_to(rest);
                MemOperand { flags, ty, kind: Some(ScalarKind::Any), ..MemOperand::default() }
            }
            None => self.access(cursor)?,
        };
        access.base_align = u64::from(access.ty.bytes()).next_power_of_two();
        match self.plain_source(cursor.rest(), &mut access) {
            Some(rest) => cursor.skip_to(rest),
            None => self.address(cursor, &mut access)?,
        }
        while cursor.peek() == b',' {
            if let Some(rest) = self.plain_attribute(cursor.rest(), &mut access) {
                cursor.skip_to(rest);
            } else {
                cursor.mark(b',');
                self.memory_attribute(cursor, &mut access)?;
            }
        }
        self.accesses.push(access);
        cursor.expect(b')')
    }

    /// From the opening parenthesis to the type.
    #[inline(never)]
    fn access(&mut self, cursor: &mut Cursor<'_>) -> Result<MemOperand> {
        cursor.expect(b'(')?;
        let mut access = MemOperand { flags: self.memory_flags(cursor)?, ..MemOperand::default() };
        if cursor.peek() != b'(' {
            if cursor.keyword("syncscope") {
                let scope = cursor.parenthesized(Cursor::name)?;
                access.sync_scope = (!scope.is_empty()).then(|| self.function.intern(&scope));
            }
            access.ordering = ordering(cursor);
            access.failure_ordering = ordering(cursor);
        }
        let kind;
        (access.ty, kind) = self.memory_type(cursor)?;
        access.kind = Some(kind);
        if kind != ScalarKind::Any {
            self.function.header.scalar_kinds.get_or_insert_default();
        }
        Ok(access)
    }

    /// The source and the offset, if there are any.
    #[inline(never)]
    fn address(&mut self, cursor: &mut Cursor<'_>, access: &mut MemOperand) -> Result<()> {
        cursor.skip_gap();
        if cursor.peek().is_ascii_alphabetic() {
            let preposition = access.flags.preposition();
            if !cursor.keyword(preposition) {
                return cursor.fail(format!("expected '{preposition}'"));
            }
            (access.source, access.address_space) = self.memory_source(cursor)?;
            access.offset = cursor.displacement()?;
        }
        Ok(())
    }

    fn memory_flags(&self, cursor: &mut Cursor<'_>) -> Result<MemFlags> {
        let mut flags = MemFlags::empty();
        loop {
            let start = cursor.offset();
            let name = cursor.name()?;
            cursor.skip_gap();
            let flag = match &*name {
                "load" if cursor.keyword("store") => {
                    return Ok(flags | MemFlags::LOAD | MemFlags::STORE);
                }
                "load" => return Ok(flags | MemFlags::LOAD),
                "store" => return Ok(flags | MemFlags::STORE),
                _ if let Some(&(_, flag)) =
                    MemFlags::KEYWORDS.iter().find(|each| each.0 == name) =>
                {
                    flag
                }
                _ if let Some(bits) = self.facts.memory_flags().find(&name) => {
                    MemFlags::from_bits_retain(bits)
                }
                _ if cursor.since(start).starts_with('"') => {
                    return fail(start, format!("use of undefined target MMO flag '{name}'"));
                }
                _ => return fail(start, "expected 'load' or 'store' memory operation"),
            };
            if flags.contains(flag) {
                return fail(start, format!("duplicate '{name}' memory operand flag"));
            }
            flags |= flag;
        }
    }

    fn memory_type(&self, cursor: &mut Cursor<'_>) -> Result<(Type, ScalarKind)> {
        let plain = |ty| Ok((ty, ScalarKind::Any));
        if cursor.peek() == b'(' {
            cursor.parenthesized(|cursor| match cursor.keyword("s0") {
                true => plain(Type::scalar(0)),
                false => self.low_level_type(cursor),
            })
        } else if cursor.keyword("unknown-size") {
            plain(Type::NONE)
        } else if cursor.peek().is_ascii_digit() {
            let start = cursor.offset();
            let bits = cursor.integer::<u32>()?.checked_mul(8);
            bits.map_or_else(
                || fail(start, "the size is too large"),
                |bits| plain(Type::scalar(bits)),
            )
        } else {
            cursor.fail(
                "expected memory LLT, the size integer literal or 'unknown-size' after memory operation",
            )
        }
    }

    /// The source, and the address space that it implies.
    fn memory_source(&mut self, cursor: &mut Cursor<'_>) -> Result<(MemSource, u32)> {
        let start = cursor.offset();
        if cursor.eat_prefix("%ir.") {
            let name = cursor.spelling()?;
            let Some(local) = self.locals.get(&name)?.filter(|&local| local != Local::Block) else {
                return fail(start, format!("use of undefined IR value '%ir.{name}'"));
            };
            let Some(space) = self.locals.address_space(local)? else {
                return fail(start, "expected a pointer IR value");
            };
            return Ok((MemSource::IrValue(self.function.intern(&name)), space));
        }
        let source = match cursor.peek() {
            b'@' => {
                let (name, global) = self.global(cursor)?;
                return Ok((MemSource::Global(name), global.address_space));
            }
            b'`' => {
                let text = cursor.delimited("`")?;
                let Some(space) = Lexer::new(text, start + 1).ir_type()?.address_space() else {
                    return fail(start, "expected a pointer IR value");
                };
                return Ok((MemSource::IrConstant(self.function.intern(text.trim())), space));
            }
            b'%' => MemSource::FrameIndex(self.frame_index(cursor)?),
            _ => match cursor.identifier() {
                "unknown-address" => return Ok((MemSource::Unknown, 0)),
                "stack" => MemSource::Stack,
                "got" => MemSource::Got,
                "jump-table" => MemSource::JumpTable,
                "constant-pool" => MemSource::ConstantPool,
                "call-entry" if cursor.peek() == b'&' => {
                    MemSource::ExternalCallEntry(self.external_symbol(cursor)?)
                }
                "call-entry" => MemSource::GlobalCallEntry(self.global(cursor)?.0),
                "custom" => MemSource::Custom(self.function.intern(cursor.delimited("\"")?)),
                _ => return fail(start, "expected an IR value reference"),
            },
        };
        Ok((source, self.function.subtarget.target.address_space_of(source)))
    }

    fn memory_attribute(&mut self, cursor: &mut Cursor<'_>, access: &mut MemOperand) -> Result<()> {
        let start = cursor.offset();
        let is_metadata = cursor.eat(b'!');
        let slot = match (is_metadata, cursor.identifier()) {
            (true, "tbaa") => &mut access.tbaa,
            (true, "alias.scope") => &mut access.alias_scope,
            (true, "noalias") => &mut access.noalias,
            (true, "noalias.addrspace") => &mut access.noalias_address_space,
            (true, "range") => &mut access.range,
            (false, "addrspace") => {
                return cursor.integer().map(|space| access.address_space = space);
            }
            (false, word @ ("align" | "basealign")) => {
                access.base_align = cursor.alignment()?;
                if word == "align" && access.align() != access.base_align {
                    return cursor.fail("specified alignment is more aligned than offset");
                }
                return Ok(());
            }
            _ => {
                return fail(
                    start,
                    "expected 'align' or '!tbaa' or '!alias.scope' or '!noalias' or '!range' or \
                     '!noalias.addrspace'",
                );
            }
        };
        self.metadata(cursor).map(|node| *slot = Some(node))
    }
}
