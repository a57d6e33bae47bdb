//! The `pub` names of the built-in files, which users' rules can rely on.

use crate::{Compiler, Span};

/// A public function, action, pattern, definition, list or tier.
pub struct Export<'a> {
    pub name: &'a str,
    pub span: Span,
    /// The declaration as it is written, from its keyword to its results.
    pub signature: &'a str,
    /// The lines of the `///` comment above it.
    pub documentation: Vec<&'a str>,
}

impl Compiler<'_> {
    /// The `pub` names, in the order of the files.
    pub fn vocabulary(&self) -> impl Iterator<Item = Export<'_>> {
        self.items.exports.iter().map(|(name, span)| {
            let text = &self.sources()[span.source].text;
            let above = text[..span.start].lines().rev().skip(1);
            let mut documentation: Vec<&str> =
                above.map_while(|line| line.trim().strip_prefix("///")).map(str::trim).collect();
            documentation.reverse();
            Export { name, span: *span, signature: &text[span.start..span.end], documentation }
        })
    }
}
