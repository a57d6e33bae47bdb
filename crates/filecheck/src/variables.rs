//! Variables: what is known of them while the checks are read, and their values during a run.

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cursor::Cursor;
use crate::numeric::Format;
use crate::source::{Problem, lossy};

/// Reads a name, with the `$` of a global or the `@` of a pseudo variable.
pub fn parse_name<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8], Problem<'a>> {
    let mut ahead = *cursor;
    let kind = match () {
        () if ahead.eat("$") => "global ",
        () if ahead.eat("@") => "pseudo ",
        () => "",
    };
    match ahead.peek() {
        None => return ahead.fail(format!("empty {kind}variable name")),
        Some(b'_' | b'a'..=b'z' | b'A'..=b'Z') => {}
        Some(_) => return cursor.fail("invalid variable name"),
    }
    ahead.take_while(|byte| byte == b'_' || byte.is_ascii_alphanumeric());
    Ok(cursor.take(ahead.since(*cursor).len()))
}

pub fn is_pseudo(name: &[u8]) -> bool {
    name.starts_with(b"@")
}

pub fn undefined(name: &[u8]) -> Problem<'_> {
    Problem::at(name, format!("undefined variable: {}", lossy(name)))
}

/// The names seen so far. No name is both a string and a number.
#[derive(Default)]
pub struct Declarations<'a> {
    strings: FxHashSet<&'a [u8]>,
    numbers: FxHashMap<&'a [u8], NumericDeclaration>,
}

#[derive(Clone, Copy, Default)]
pub struct NumericDeclaration {
    pub format: Format,
    /// The line of the check file that first defines the variable.
    pub line: Option<usize>,
}

impl<'a> Declarations<'a> {
    pub fn declare_string(&mut self, name: &'a [u8]) -> Result<(), Problem<'a>> {
        if self.numbers.contains_key(name) {
            return Err(name_taken("numeric", name));
        }
        self.strings.insert(name);
        Ok(())
    }

    /// Returns the first declaration of `name`, which may be this one.
    pub fn declare_number(
        &mut self,
        name: &'a [u8],
        declaration: NumericDeclaration,
    ) -> Result<NumericDeclaration, Problem<'a>> {
        if self.strings.contains(name) {
            return Err(name_taken("string", name));
        }
        Ok(*self.numbers.entry(name).or_insert(declaration))
    }

    /// A number that is used before any definition has the default format.
    pub fn use_number(&mut self, name: &'a [u8]) -> NumericDeclaration {
        *self.numbers.entry(name).or_default()
    }
}

fn name_taken<'a>(kind: &str, name: &'a [u8]) -> Problem<'a> {
    Problem::at(name, format!("{kind} variable with name '{}' already exists", lossy(name)))
}

#[derive(Clone, Default)]
pub struct Values<'a> {
    pub strings: FxHashMap<&'a [u8], &'a [u8]>,
    pub numbers: FxHashMap<&'a [u8], BigInt>,
}

impl<'a> Values<'a> {
    pub fn forget(&mut self, name: &'a [u8]) {
        self.strings.remove(name);
        self.numbers.remove(name);
    }

    pub fn forget_locals(&mut self) {
        self.strings.retain(|name, _| name.starts_with(b"$"));
        self.numbers.retain(|name, _| name.starts_with(b"$"));
    }
}
