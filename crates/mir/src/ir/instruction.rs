//! Where the labels and instructions of an IR function start, and the types of their results.

use std::borrow::Cow;

use super::lexer::{Lexer, Token};
use super::names::spell;
use super::types::MAX_DEPTH;
use super::{IrModule, IrType};
use crate::read::error::Result;

/// What stands between the opcode of a constant expression and its operands.
const EXPRESSION_FLAGS: [&str; 6] = ["inbounds", "nusw", "nuw", "nsw", "exact", "nneg"];

/// Where an instruction's text says what type its result has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ResultType {
    None,
    First,
    Second,
    AfterTo,
    /// A call's return type, which may be `void`.
    Returned,
    Allocation,
    Field,
    Element,
    /// An `i1`, a pair or a token; all that matters is that it is not a pointer.
    NoPointer,
}

fn result_of(opcode: &str) -> Option<ResultType> {
    Some(match opcode {
        "store" | "fence" | "br" | "ret" | "switch" | "indirectbr" | "resume" | "unreachable"
        | "cleanupret" | "catchret" => ResultType::None,
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr"
        | "and" | "or" | "xor" | "fneg" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "load"
        | "phi" | "freeze" | "insertelement" | "shufflevector" | "insertvalue" | "landingpad" => {
            ResultType::First
        }
        "getelementptr" | "select" | "atomicrmw" | "va_arg" => ResultType::Second,
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
        | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast" => {
            ResultType::AfterTo
        }
        "call" | "invoke" | "callbr" => ResultType::Returned,
        "alloca" => ResultType::Allocation,
        "extractvalue" => ResultType::Field,
        "extractelement" => ResultType::Element,
        "icmp" | "fcmp" | "cmpxchg" | "catchswitch" | "catchpad" | "cleanuppad" => {
            ResultType::NoPointer
        }
        _ => return None,
    })
}

fn is_terminator(opcode: &str) -> bool {
    matches!(opcode, "invoke" | "callbr" | "catchswitch")
        || result_of(opcode) == Some(ResultType::None) && !matches!(opcode, "store" | "fence")
}

pub(super) enum Statement<'a> {
    Label(Cow<'a, str>),
    Instruction {
        /// The spelling of its result, which is empty if it has no name.
        result: Option<Cow<'a, str>>,
        /// The place of its opcode.
        offset: usize,
        is_terminator: bool,
    },
}

impl<'a> Lexer<'a> {
    /// Takes the next label, and gives its spelling.
    pub(super) fn label(&mut self) -> Result<Option<Cow<'a, str>>> {
        let mut ahead = *self;
        let spelling = match ahead.next()? {
            _ if !ahead.cursor.eat(b':') => return Ok(None),
            Token::Word(word) if word.bytes().all(|byte| byte.is_ascii_digit()) => word.into(),
            Token::Word(word) => spell(word),
            Token::Text(text) => spell(&text).into_owned().into(),
            _ => return Ok(None),
        };
        *self = ahead;
        Ok(Some(spelling))
    }

    /// Moves past the next label or opcode, wherever the lines break.
    pub(super) fn statement(&mut self) -> Result<Option<Statement<'a>>> {
        let mut name = None;
        while self.peek_byte() != 0 {
            if let Some(label) = self.label()? {
                return Ok(Some(Statement::Label(label)));
            }
            let (offset, mut ahead) = (self.offset(), *self);
            self.skip_item()?;
            match ahead.next()? {
                Token::Name(b'%', spelling) if self.eat(b'=') => name = Some(spelling),
                Token::Word(opcode) if let Some(result) = result_of(opcode) => {
                    if self.at_constant_operands()? {
                        continue;
                    }
                    let has_result = match result {
                        ResultType::None => false,
                        ResultType::Returned => ahead.returned_type()? != IrType::Void,
                        _ => true,
                    };
                    if opcode == "atomicrmw" {
                        // The operation of an `atomicrmw` is spelled like an opcode, and must be
                        // skipped.
                        self.skip_to_type()?;
                    }
                    let result = has_result.then(|| name.unwrap_or_default());
                    let is_terminator = is_terminator(opcode);
                    return Ok(Some(Statement::Instruction { result, offset, is_terminator }));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Whether the opcode before this place is that of a constant expression.
    fn at_constant_operands(mut self) -> Result<bool> {
        while EXPRESSION_FLAGS.contains(&self.peek_word()) {
            self.next()?;
        }
        Ok(self.peek_byte() == b'(' || self.peek_word() == "inrange")
    }

    fn skip_to_type(&mut self) -> Result<()> {
        while !self.at_type() && self.peek_byte() != 0 {
            self.skip_item()?;
        }
        Ok(())
    }

    fn skip_past(&mut self, marker: &Token<'_>) -> Result<()> {
        while ![marker, &Token::End].contains(&&self.peek()?) {
            self.skip_item()?;
        }
        self.next().map(drop)
    }

    fn next_type(&mut self) -> Result<IrType> {
        self.skip_to_type()?;
        self.ir_type()
    }

    fn returned_type(&mut self) -> Result<IrType> {
        self.skip_to_type()?;
        self.call_result_type()
    }

    /// The type of the result of the instruction that starts here, as far as is needed to tell
    /// pointers and their address spaces.
    pub(super) fn result_type(mut self, module: &IrModule) -> Result<IrType> {
        let opcode = match self.cursor.word() {
            "tail" | "musttail" | "notail" => "call",
            opcode => opcode,
        };
        let ty = match result_of(opcode) {
            None => return self.fail("expected instruction opcode"),
            Some(ResultType::None | ResultType::NoPointer) => IrType::Unsized,
            Some(ResultType::First) => self.next_type()?,
            Some(ResultType::Returned) => self.returned_type()?,
            Some(ResultType::Second) => {
                self.skip_past(&Token::Mark(b','))?;
                self.ir_type()?
            }
            Some(ResultType::AfterTo) => {
                self.skip_past(&Token::Word("to"))?;
                self.ir_type()?
            }
            Some(ResultType::Element) => match module.resolve(&self.ir_type()?) {
                IrType::Vector { element, .. } => (**element).clone(),
                _ => IrType::Unsized,
            },
            Some(ResultType::Field) => self.field_type(module)?,
            Some(ResultType::Allocation) => IrType::Pointer(self.allocation_space()?),
        };
        Ok(module.resolve(&ty).clone())
    }

    /// The type of the cast or address computation that starts here, as a constant expression.
    pub(super) fn expression_type(mut self) -> Result<IrType> {
        let is_cast = result_of(self.peek_word()) == Some(ResultType::AfterTo);
        while !self.eat(b'(') && self.peek_byte() != 0 {
            if self.skip_item()? == "inrange" {
                self.skip_item()?;
            }
        }
        self.skip_past(&if is_cast { Token::Word("to") } else { Token::Mark(b',') })?;
        self.ir_type()
    }

    fn field_type(&mut self, module: &IrModule) -> Result<IrType> {
        let aggregate = self.ir_type()?;
        self.skip_item()?;
        let mut ty = &aggregate;
        while self.eat(b',') && self.peek_byte().is_ascii_digit() {
            let mut index = *self;
            ty = match (module.resolve(ty), self.number::<usize>()?) {
                (IrType::Struct { fields, .. }, field) if field < fields.len() => &fields[field],
                (IrType::Array { element, .. }, _) => element,
                _ => return index.fail("invalid indices for extractvalue"),
            };
        }
        Ok(ty.clone())
    }

    fn allocation_space(&mut self) -> Result<u32> {
        self.next_type()?;
        while self.eat(b',') {
            if let Some(space) = self.address_space()? {
                return Ok(space);
            }
            // A count, an alignment or an attachment: two items, unless a constant expression.
            self.skip_item()?;
            if result_of(self.skip_item()?).is_some() {
                while !self.skip_item()?.starts_with('(') && self.peek_byte() != 0 {}
            }
        }
        Ok(0)
    }
}

impl IrModule {
    /// What a named type stands for.
    pub(super) fn resolve<'a>(&'a self, ty: &'a IrType) -> &'a IrType {
        let definitions = std::iter::successors(Some(ty), |ty| match ty {
            IrType::Named(name) => self.types.get(name),
            _ => None,
        });
        definitions.take(MAX_DEPTH).last().unwrap_or(ty)
    }
}
