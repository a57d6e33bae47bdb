//! What a constant global holds, and what an alias stands for. Both are read on demand.

use super::layout::Layouts;
use super::lexer::{Lexer, Token};
use super::{Global, GlobalKind, IrType, Linkage};
use crate::read::cursor::unescape_bytes;
use crate::{Int, Module};

/// Larger initializers count as unknown.
const MAX_BYTES: u64 = 1 << 24;
const MAX_DEPTH: usize = 64;

struct Reader<'a> {
    lexer: Lexer<'a>,
    module: &'a Module,
    layouts: Layouts<'a>,
    bytes: Vec<Option<u8>>,
}

impl Module {
    /// What follows the type of a variable or an alias, up to the first attribute.
    pub fn initializer_text(&self, global: &Global) -> &str {
        &self.source.text[global.initializer.clone()]
    }

    /// The bytes of a constant that the linker cannot replace. Those of addresses, padding and
    /// `undef` are `None`, and so is the whole if it cannot be read.
    pub fn constant_bytes(&self, global: &Global) -> Option<Vec<Option<u8>>> {
        let is_final = global.is_strong_definition()
            || matches!(
                global.linkage,
                Linkage::WeakOdr | Linkage::LinkOnceOdr | Linkage::AvailableExternally
            );
        let is_known = global.is_constant && is_final && !global.is_externally_initialized;
        let size = global.size.filter(|&size| is_known && size <= MAX_BYTES)?;
        let mut reader = Reader {
            lexer: Lexer::new(self.initializer_text(global), 0),
            module: self,
            layouts: Layouts::new(self.data_layout(), &self.source.ir.types),
            bytes: vec![None; size as usize],
        };
        reader.value(&global.value_type, 0, 0)?;
        Some(reader.bytes)
    }

    /// The global that an alias names, unless it is an expression or the linker may replace it.
    pub fn aliasee(&self, alias: &Global) -> Option<&Global> {
        let mut lexer = Lexer::new(self.initializer_text(alias), 0);
        match lexer.next() {
            Ok(Token::Name(b'@', name))
                if alias.kind == GlobalKind::Alias && alias.is_strong_definition() =>
            {
                self.global(&name)
            }
            _ => None,
        }
    }
}

impl Lexer<'_> {
    /// Skips an untyped constant, up to the comma or bracket after it.
    pub(super) fn skip_constant(&mut self) -> crate::read::error::Result<()> {
        // At the top level a name may also start the next entity.
        while !b",]}>\0".contains(&self.peek_byte()) && !self.at_entity()? {
            self.skip_item()?;
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn value(&mut self, ty: &IrType, start: usize, depth: usize) -> Option<()> {
        let size = self.layouts.of(ty, 0).filter(|_| depth < MAX_DEPTH)?.size as usize;
        if self.lexer.eat_word("zeroinitializer") || self.lexer.eat_word("null") {
            self.bytes.get_mut(start..start + size)?.fill(Some(0));
            return Some(());
        }
        let mut ahead = self.lexer;
        match ty {
            IrType::Named(name) => self.value(self.module.source.ir.types.get(name)?, start, depth),
            IrType::Integer(_) | IrType::Float(_)
                if let Some(bits) = ahead.scalar(ty).ok().and_then(|scalar| scalar.bits()) =>
            {
                self.lexer = ahead;
                self.number(&bits, start)
            }
            IrType::Array { .. } if ahead.eat(b'c') => {
                let text = unescape_bytes(ahead.cursor.delimited("\"").ok()?);
                self.lexer = ahead;
                let bytes = self.bytes.get_mut(start..start + text.len())?;
                bytes.iter_mut().zip(text).for_each(|(byte, value)| *byte = Some(value));
                Some(())
            }
            IrType::Array { .. } if self.lexer.eat(b'[') => self.members(b']', true, start, depth),
            IrType::Vector { element, .. }
                if matches!(**element, IrType::Integer(8 | 16 | 32 | 64) | IrType::Float(_))
                    && self.lexer.eat(b'<') =>
            {
                self.members(b'>', true, start, depth)
            }
            &IrType::Struct { packed, .. } if b"<{".contains(&self.lexer.peek_byte()) => {
                self.lexer.eat(b'<');
                self.lexer.eat(b'{');
                self.members(b'}', packed, start, depth)?;
                (!packed || self.lexer.eat(b'>')).then_some(())
            }
            _ => self.lexer.skip_constant().ok(),
        }
    }

    fn members(&mut self, close: u8, is_packed: bool, start: usize, depth: usize) -> Option<()> {
        let mut offset = 0usize;
        while !self.lexer.eat(close) {
            let ty = self.lexer.ir_type().ok()?;
            let layout = self.layouts.of(&ty, 0).filter(|layout| layout.size <= MAX_BYTES)?;
            offset = offset.next_multiple_of(if is_packed { 1 } else { layout.alignment as usize });
            self.value(&ty, start + offset, depth + 1)?;
            offset += layout.size as usize;
            self.lexer.eat(b',');
        }
        Some(())
    }

    fn number(&mut self, bits: &Int, start: usize) -> Option<()> {
        let count = bits.width().div_ceil(8);
        let bits = bits.zext(8 * count);
        let bytes = self.bytes.get_mut(start..start + count as usize)?;
        for (index, byte) in (0..).zip(bytes.iter_mut()) {
            *byte = bits.extract(8 * index, 8).to_u64().map(|byte| byte as u8);
        }
        if self.module.data_layout().is_big_endian {
            bytes.reverse();
        }
        Some(())
    }
}
