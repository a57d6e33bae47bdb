//! Which pointers an IR function loads floats from or stores floats to, and which have metadata.

use std::borrow::Cow;
use std::cell::LazyCell;

use memchr::memmem::find_iter;
use memchr::{memchr2, memrchr2};
use rustc_hash::FxHashSet;

use super::lexer::{Lexer, Token};
use super::types::MAX_DEPTH;
use super::{Global, IrType};
use crate::read::error::Result;
use crate::{Function, Module};

impl Module {
    /// The names of the local pointers in `function`'s IR whose last load or store in the text is
    /// of a float or a vector of floats. llc looks at the head of the use list, which is that
    /// access.
    pub fn float_pointers(&self, function: &Function) -> FxHashSet<String> {
        let Some(global) = self.global(&super::names::spell(&function.name)) else {
            return FxHashSet::default();
        };
        let body = &self.source()[global.body.clone()];
        let mut mentions = ["load", "store"].map(|word| find_iter(body.as_bytes(), word));
        let mut places: Vec<usize> = mentions.iter_mut().flatten().collect();
        if places.iter().all(|&place| moves_integer(&body[place..])) {
            return FxHashSet::default();
        }
        places.sort();
        let mut floats = FxHashSet::default();
        for place in places {
            let text = &body[place..];
            if moves_integer(text) && floats.is_empty() || !starts_keyword(body.as_bytes(), place) {
                continue;
            }
            match plain_integer_access(text).or_else(|| access(text).ok()?) {
                Some((pointer, true)) => floats.insert(pointer),
                Some((pointer, false)) => floats.remove(&pointer),
                None => false,
            };
        }
        self.names_in_mir(global, floats)
    }

    /// The names of the values in `function`'s IR that have metadata of this kind, such as
    /// `!nontemporal`, on the line that defines them.
    pub fn values_with_metadata(&self, function: &Function, kind: &str) -> FxHashSet<String> {
        let Some(global) = self.global(&super::names::spell(&function.name)) else {
            return FxHashSet::default();
        };
        let (body, attachment) = (&self.source()[global.body.clone()], format!("{kind} !"));
        let defined = |place: usize| {
            let start = body[..place].rfind('\n').unwrap_or(0);
            match Lexer::new(&body[start..place], 0).next().ok()? {
                Token::Name(b'%', name) => Some(name),
                _ => None,
            }
        };
        self.names_in_mir(global, find_iter(body.as_bytes(), &attachment).filter_map(defined))
    }

    /// MIR's names for the values that `function`'s IR spells so.
    fn names_in_mir<'a>(
        &self,
        function: &Global,
        spellings: impl IntoIterator<Item = Cow<'a, str>>,
    ) -> FxHashSet<String> {
        let agreeing = function.agreeing_numbers.get().copied().unwrap_or(0);
        let locals = LazyCell::new(|| self.locals(function).ok());
        let name = |spelling: Cow<'_, str>| match spelling.parse::<u32>() {
            Ok(number) if number as usize >= agreeing => {
                Some(locals.as_ref()?.number_in_mir(number)?.to_string())
            }
            _ => Some(spelling.into_owned()),
        };
        spellings.into_iter().filter_map(name).collect()
    }

    /// Whether a global holds floats, judging by the first field of structures and then the
    /// elements of one array.
    pub fn global_holds_floats(&self, spelling: &str) -> bool {
        let first = self.global(spelling).map(|global| &global.value_type);
        let nested = std::iter::successors(first, |ty| match ty {
            IrType::Named(name) => self.source.ir.types.get(name),
            IrType::Struct { fields, .. } => fields.first(),
            _ => None,
        });
        nested.take(MAX_DEPTH).last().is_some_and(|ty| match ty {
            IrType::Array { element, .. } => holds_floats(element),
            _ => holds_floats(ty),
        })
    }
}

/// Whether `place` is neither inside a name nor in a comment.
fn starts_keyword(text: &[u8], place: usize) -> bool {
    let before = &text[..place];
    before.last().is_none_or(|&byte| byte.is_ascii_whitespace() || b"=:".contains(&byte))
        && memrchr2(b';', b'\n', before).is_none_or(|at| before[at] == b'\n')
}

fn holds_floats(ty: &IrType) -> bool {
    match ty {
        IrType::Vector { element, .. } => matches!(**element, IrType::Float(_)),
        _ => matches!(ty, IrType::Float(_)),
    }
}

/// Whether a load or store is plainly of an integer or a pointer, as most are.
fn moves_integer(text: &str) -> bool {
    let rest = text.strip_prefix("load ").or_else(|| text.strip_prefix("store "));
    rest.is_some_and(|rest| rest.starts_with('i') || rest.starts_with("ptr"))
}

/// As [`access`], for such an access through a numbered pointer, formatted as LLVM prints it.
fn plain_integer_access(text: &str) -> Option<(Cow<'_, str>, bool)> {
    let end = memchr2(b',', b'"', text.as_bytes()).filter(|_| moves_integer(text))?;
    let pointer = text[end..].strip_prefix(", ptr %")?;
    let (number, rest) = pointer.split_at(pointer.bytes().take_while(u8::is_ascii_digit).count());
    rest.starts_with(',').then(|| (number.into(), false))
}

/// For a load or store through a local pointer, the pointer and whether floats are moved.
fn access(text: &str) -> Result<Option<(Cow<'_, str>, bool)>> {
    let mut lexer = Lexer::new(text, 0);
    if !lexer.eat_word("load") && !lexer.eat_word("store") {
        return Ok(None);
    }
    while lexer.eat_word("atomic") || lexer.eat_word("volatile") {}
    let is_float = holds_floats(&lexer.ir_type()?);
    while !lexer.eat(b',') && lexer.peek_byte() != 0 {
        lexer.skip_item()?;
    }
    lexer.ir_type()?;
    Ok(match lexer.next()? {
        Token::Name(b'%', name) => Some((name, is_float)),
        _ => None,
    })
}
