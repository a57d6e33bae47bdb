//! IR types.

use super::lexer::{Lexer, Token};
use crate::FloatFormat;
use crate::read::error::{Result, fail};

/// How deep types may nest, named types included.
pub(super) const MAX_DEPTH: usize = 200;

const FLOAT_TYPES: [(&str, FloatFormat); 7] = [
    ("half", FloatFormat::Half),
    ("bfloat", FloatFormat::BFloat),
    ("float", FloatFormat::Single),
    ("double", FloatFormat::Double),
    ("x86_fp80", FloatFormat::X87),
    ("fp128", FloatFormat::Quad),
    ("ppc_fp128", FloatFormat::PpcDoubleDouble),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum IrType {
    #[default]
    Void,
    Integer(u32),
    Float(FloatFormat),
    /// A pointer into an address space.
    Pointer(u32),
    Vector {
        length: u64,
        scalable: bool,
        element: Box<IrType>,
    },
    Array {
        length: u64,
        element: Box<IrType>,
    },
    Struct {
        packed: bool,
        fields: Vec<IrType>,
    },
    Named(String),
    /// A type without a size: a label, a token, a function, an opaque structure.
    Unsized,
}

impl IrType {
    /// The address space of a pointer or a vector of pointers.
    pub fn address_space(&self) -> Option<u32> {
        match self {
            Self::Pointer(space) => Some(*space),
            Self::Vector { element, .. } => element.address_space(),
            _ => None,
        }
    }

    pub(crate) fn from_keyword(word: &str) -> Option<Self> {
        if let Some(&(_, format)) = FLOAT_TYPES.iter().find(|(name, _)| *name == word) {
            return Some(Self::Float(format));
        }
        Some(match word {
            "void" => Self::Void,
            "ptr" => Self::Pointer(0),
            "label" | "token" | "metadata" | "opaque" | "target" | "x86_amx" => Self::Unsized,
            _ => Self::Integer(word.strip_prefix('i')?.parse().ok()?),
        })
    }
}

pub(super) fn float_type_name(format: FloatFormat) -> &'static str {
    FLOAT_TYPES.iter().find(|(_, each)| *each == format).map_or("", |(name, _)| name)
}

impl Lexer<'_> {
    pub(crate) fn at_type(&mut self) -> bool {
        matches!(self.peek_byte(), b'<' | b'[' | b'{' | b'%')
            || IrType::from_keyword(self.peek_word()).is_some()
    }

    pub(crate) fn ir_type(&mut self) -> Result<IrType> {
        self.nested_type(0)
    }

    /// The type of a call's result, which may be written as the callee's whole type.
    pub(crate) fn call_result_type(&mut self) -> Result<IrType> {
        self.type_or_result(0).map(|(ty, _)| ty)
    }

    fn nested_type(&mut self, depth: usize) -> Result<IrType> {
        let (ty, is_function) = self.type_or_result(depth)?;
        Ok(if is_function { IrType::Unsized } else { ty })
    }

    /// A type, or with `true` the result of a function type.
    fn type_or_result(&mut self, depth: usize) -> Result<(IrType, bool)> {
        let start = self.offset();
        if depth > MAX_DEPTH {
            return fail(start, format!("types nest deeper than {MAX_DEPTH} levels"));
        }
        let mut ty = match self.next()? {
            Token::Word("ptr") => IrType::Pointer(self.address_space()?.unwrap_or(0)),
            Token::Word(word) if let Some(ty) = IrType::from_keyword(word) => ty,
            Token::Name(b'%', name) => IrType::Named(name.into_owned()),
            Token::Mark(b'{') => IrType::Struct { packed: false, fields: self.fields(depth)? },
            Token::Mark(b'<') if self.eat(b'{') => {
                let fields = self.fields(depth)?;
                self.expect(b'>')?;
                IrType::Struct { packed: true, fields }
            }
            Token::Mark(b'<') => {
                let scalable = self.eat_word("vscale") && self.eat_word("x");
                let (length, element) = self.elements(b'>', depth)?;
                IrType::Vector { length, scalable, element }
            }
            Token::Mark(b'[') => {
                let (length, element) = self.elements(b']', depth)?;
                IrType::Array { length, element }
            }
            _ => return fail(start, "expected a type"),
        };
        // Parameter lists and the typed pointers of older IR.
        let mut is_function = false;
        loop {
            let mut ahead = *self;
            let space = ahead.address_space()?;
            if ahead.eat(b'*') {
                (ty, is_function) = (IrType::Pointer(space.unwrap_or(0)), false);
            } else if space.is_none() && ahead.peek_byte() == b'(' {
                ahead.skip_item()?;
                is_function = true;
            } else {
                return Ok((ty, is_function));
            }
            *self = ahead;
        }
    }

    fn elements(&mut self, close: u8, depth: usize) -> Result<(u64, Box<IrType>)> {
        let length = self.number()?;
        self.expect(b'x')?;
        let element = Box::new(self.nested_type(depth + 1)?);
        self.expect(close)?;
        Ok((length, element))
    }

    fn fields(&mut self, depth: usize) -> Result<Vec<IrType>> {
        let mut fields = Vec::new();
        while !self.eat(b'}') {
            if !fields.is_empty() {
                self.expect(b',')?;
            }
            fields.push(self.nested_type(depth + 1)?);
        }
        Ok(fields)
    }
}
