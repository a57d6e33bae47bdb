//! Variables that are defined on the command line.

use std::ops::Range;

use crate::cursor::Cursor;
use crate::numeric::{NumericBlock, Syntax};
use crate::source::{Problem, Source, lossy};
use crate::variables::{Declarations, Values, is_pseudo, parse_name};

/// The definitions, listed as a text that diagnostics can point into.
pub struct Defines {
    pub source: Source,
    entries: Vec<Entry>,
}

enum Entry {
    /// `NAME=value`
    String(Range<usize>),
    /// `FORMAT,NAME:expression`
    Number(Range<usize>),
}

impl Defines {
    pub fn new(defines: &[String]) -> Self {
        let mut text = String::new();
        let mut entries = Vec::new();
        for (index, define) in defines.iter().enumerate() {
            text += &format!("Global define #{}: {define}", index + 1);
            if let Some(number) = define.strip_prefix('#').filter(|number| number.contains('=')) {
                text += " (parsed as: [[#";
                entries.push(Entry::Number(text.len()..text.len() + number.len()));
                text += &number.replacen('=', ":", 1);
                text += "]])";
            } else {
                entries.push(Entry::String(text.len() - define.len()..text.len()));
            }
            text += "\n";
        }
        Self { source: Source::new("Global defines", text.into_bytes()), entries }
    }

    /// Declares and evaluates each definition, which may use those before it.
    pub fn evaluate<'a>(
        &'a self,
        declarations: &mut Declarations<'a>,
    ) -> Result<Values<'a>, Problem<'a>> {
        let mut values = Values::default();
        for entry in &self.entries {
            match entry {
                Entry::String(range) => {
                    let (name, value) =
                        split_string_definition(&self.source.text()[range.clone()])?;
                    declarations.declare_string(name)?;
                    values.strings.insert(name, value);
                }
                Entry::Number(range) => {
                    let text = &self.source.text()[range.clone()];
                    let block = NumericBlock::parse(text, Syntax::Full, None, declarations)?;
                    let (Some(name), Some(expression)) = (block.defines, block.expression) else {
                        return Err(Problem::at(text, "missing value in numeric definition"));
                    };
                    let value = expression.evaluate(&values).map_err(|mut all| all.remove(0))?;
                    values.numbers.insert(name, value);
                }
            }
        }
        Ok(values)
    }
}

fn split_string_definition(text: &[u8]) -> Result<(&[u8], &[u8]), Problem<'_>> {
    let mut value = Cursor::new(text);
    let Some(target) = value.take_through("=") else {
        return value.fail("missing equal sign in global definition");
    };
    let name = parse_name(&mut Cursor::new(target))?;
    if name != target || is_pseudo(name) {
        let message = format!("invalid name in string variable definition '{}'", lossy(target));
        return Err(Problem::at(target, message));
    }
    Ok((name, value.rest))
}
