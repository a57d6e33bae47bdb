//! What passes need of debug metadata: source positions, and the expressions of debug values.

use std::fmt;

use crate::ir::lexer::{Lexer, Token};
use crate::{Function, MetadataId, Module};

/// llc does not salvage a debug value if its expression would get longer than this.
const MAX_EXPRESSION_LENGTH: usize = 128;

const STACK_VALUE: &str = "DW_OP_stack_value";
const FRAGMENT: &str = "DW_OP_LLVM_fragment";

/// It displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The text of a node such as `!DIFile(filename: "a.c")`, from the value of one field on.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let (mut depth, mut is_quoted) = (0, false);
    node.bytes().enumerate().find_map(|(offset, byte)| {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'(' if !is_quoted => depth += 1,
            b')' if !is_quoted => depth -= 1,
            _ => {}
        }
        let starts_field = depth == 1 && !is_quoted && matches!(byte, b'(' | b',');
        let rest = starts_field.then(|| node[offset + 1..].trim_start())?;
        Some(rest.strip_prefix(name)?.strip_prefix(':')?.trim_start())
    })
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl Module {
    /// Where a `!DILocation` of `function` points.
    pub fn source_position(&self, function: &Function, node: MetadataId) -> Option<SourcePosition> {
        let location = self.node_text(function, node)?;
        let scope = field(location, "scope")?;
        // Inline nodes refer to others by their numbers in the output; the IR's nodes use the
        // input's.
        let scope = match node {
            MetadataId::Inline(_) => self.metadata(leading_number(scope.strip_prefix('!')?)?)?,
            MetadataId::Numbered(_) => self.referenced_node(scope)?,
        };
        let name = field(self.referenced_node(field(scope, "file")?)?, "filename")?;
        let Token::Text(file) = Lexer::new(name, 0).next().ok()? else { return None };
        let number = |name| field(location, name).and_then(leading_number).unwrap_or(0);
        Some(SourcePosition { file: file.into(), line: number("line"), column: number("column") })
    }

    /// The node that the IR module's `text` starts with, by number or in place.
    fn referenced_node<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        match leading_number(text.strip_prefix('!')?) {
            Some(id) => self.metadata(self.output_number(id)?),
            None => Some(text),
        }
    }
}

/// A `!DIExpression` that truncates its value before it does what `expression` does.
pub fn truncated_expression(expression: &str, from_bits: u32, to_bits: u32) -> Option<String> {
    let old = expression.strip_prefix("!DIExpression(")?.strip_suffix(')')?;
    let old: Vec<&str> = old.split_terminator(',').map(str::trim).collect();
    let (from, to) = (from_bits.to_string(), to_bits.to_string());
    let convert = |bits| ["DW_OP_LLVM_convert", bits, "DW_ATE_unsigned"];
    // The result is now a value and not a location. `DW_OP_stack_value` says so, and must come
    // last, or just before a `DW_OP_LLVM_fragment`.
    let (steps, fragment) =
        old.split_at(old.iter().position(|&each| each == FRAGMENT).unwrap_or(old.len()));
    let steps = steps.strip_suffix(&[STACK_VALUE]).unwrap_or(steps);
    let new = [&convert(&from)[..], &convert(&to), steps, &[STACK_VALUE], fragment].concat();
    (new.len() <= MAX_EXPRESSION_LENGTH).then(|| format!("!DIExpression({})", new.join(", ")))
}
