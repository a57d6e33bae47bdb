//! The names of an IR function's values and blocks, which its MIR may refer to.
//!
//! A body is taken to have one instruction on a line, as every tool writes it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Token};
use super::{Global, IrType};
use crate::read::cursor::{Cursor, short_number};
use crate::read::error::Result;

const BYTES_PER_LINE: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Local {
    Block,
    Parameter(u32),
    /// The offset in the body of what follows the `=`.
    Instruction(u32),
}

#[derive(Default)]
pub(crate) struct Locals<'a> {
    global: Option<&'a Global>,
    body: &'a str,
    named: FxHashMap<Cow<'a, str>, Local>,
    /// In rising order.
    numbered: Vec<(u32, Local)>,
    /// Whether any pointer can be outside address space 0.
    has_address_spaces: bool,
}

impl<'a> Locals<'a> {
    /// Those of the function that stands in for missing IR.
    pub fn of_stub() -> Self {
        Self { named: [("entry".into(), Local::Block)].into_iter().collect(), ..Self::default() }
    }

    pub fn read(global: &'a Global, source: &'a str) -> Result<Self> {
        let body = &source[global.body.clone()];
        let has_address_spaces = memchr::memmem::find(body.as_bytes(), b"addrspace").is_some();
        let mut locals = Self { global: Some(global), body, has_address_spaces, ..Self::default() };
        for (index, parameter) in (0..).zip(global.signature.iter().flat_map(|s| &s.parameters)) {
            locals.add(parameter.name.as_str().into(), Local::Parameter(index));
        }
        locals.numbered.reserve(body.len() / BYTES_PER_LINE);
        let mut lexer = Lexer::new(body, global.body.start);
        let mut needs_block = true;
        while lexer.peek_byte() != 0 {
            let cursor = &mut lexer.cursor;
            // Most lines define a numbered value.
            if let Some((number, rest)) = cursor.rest().strip_prefix(b"%").and_then(short_number)
                && let Some(rest) = rest.strip_prefix(b" =").filter(|_| !needs_block)
            {
                cursor.skip_to(rest);
                let offset = (cursor.offset() - global.body.start) as u32;
                locals.numbered.push((number, Local::Instruction(offset)));
                cursor.skip_line();
                cursor.eat_prefix("\n    ");
                continue;
            }
            if !needs_block && let Some(ends_block) = plain_statement(cursor.rest()) {
                needs_block = ends_block;
                cursor.skip_line();
                continue;
            }
            let is_value = cursor.eat(b'%');
            let name = cursor.spelling()?;
            if !is_value && cursor.eat(b':') {
                locals.add(name, Local::Block);
                needs_block = false;
                continue;
            }
            // Lines that continue an instruction start with a type, a bracket or a clause.
            let continues = || {
                matches!(&*name, "" | "to" | "unwind" | "label")
                    || IrType::from_keyword(&name).is_some()
            };
            if needs_block && (is_value || !continues()) {
                locals.add("".into(), Local::Block);
                needs_block = false;
            }
            cursor.skip_spaces();
            if !is_value {
                needs_block |=
                    matches!(&*name, "br" | "ret" | "switch" | "indirectbr" | "unreachable");
            } else if cursor.eat(b'=') {
                locals.add(name, Local::Instruction((cursor.offset() - global.body.start) as u32));
            }
            cursor.skip_line();
        }
        Ok(locals)
    }

    pub fn are_of(&self, function: &Global) -> bool {
        self.global.is_some_and(|global| std::ptr::eq(global, function))
    }

    /// An empty name takes the next number.
    #[inline]
    fn add(&mut self, name: Cow<'a, str>, local: Local) {
        if name.is_empty() {
            let next = self.numbered.last().map_or(0, |(last, _)| last.saturating_add(1));
            self.numbered.push((next, local));
        } else if let Ok(number) = name.parse() {
            self.numbered.push((number, local));
        } else {
            self.named.insert(name, local);
        }
    }

    pub fn get(&self, spelling: &str) -> Option<Local> {
        let Ok(number) = spelling.parse::<u32>() else { return self.named.get(spelling).copied() };
        // Numbers rarely have gaps.
        let index = match self.numbered.get(number as usize) {
            Some(entry) if entry.0 == number => number as usize,
            _ => self.numbered.binary_search_by_key(&number, |entry| entry.0).ok()?,
        };
        Some(self.numbered[index].1)
    }

    /// The address space of a value that is a pointer.
    pub fn address_space(&self, local: Local) -> u32 {
        let space = match local {
            Local::Parameter(index) => {
                let signature = self.global.and_then(|global| global.signature.as_ref());
                signature
                    .and_then(|signature| signature.parameters[index as usize].ty.address_space())
            }
            Local::Instruction(offset) if self.has_address_spaces => {
                let mut line = Cursor::new(&self.body[offset as usize..], 0);
                line.skip_line();
                result_address_space(Lexer::new(line.since(0), 0)).unwrap_or(None)
            }
            _ => None,
        };
        space.unwrap_or(0)
    }
}

/// For the commonest lines without a result, whether they end their block.
#[inline]
fn plain_statement(line: &[u8]) -> Option<bool> {
    let ends_block = line.starts_with(b"br ");
    (ends_block || line.starts_with(b"store ") || line.starts_with(b"call ")).then_some(ends_block)
}

/// Finds the type of an instruction's result in its text.
fn result_address_space(mut lexer: Lexer<'_>) -> Result<Option<u32>> {
    let marker = match lexer.next()? {
        Token::Word("alloca") => Some(Token::Word("addrspace")),
        Token::Word("getelementptr" | "select" | "atomicrmw" | "va_arg") => Some(Token::Mark(b',')),
        Token::Word("bitcast" | "addrspacecast" | "inttoptr") => Some(Token::Word("to")),
        _ => None,
    };
    if let Some(marker) = marker {
        while ![&marker, &Token::End].contains(&&lexer.peek()?) {
            lexer.skip_item()?;
        }
        if let Some(space) = lexer.address_space()? {
            return Ok(Some(space));
        }
        lexer.next()?;
    }
    while !lexer.at_type() && lexer.peek_byte() != 0 {
        lexer.skip_item()?;
    }
    // A call may spell out the callee's whole type, which starts with the result's.
    if lexer.eat_word("ptr") { lexer.address_space() } else { Ok(lexer.ir_type()?.address_space()) }
}
