//! Reading `extern` blocks: the Rust functions that rules can call.

use super::ast::Name;
use super::cursor::Cursor;
use super::items::{Extern, ExternStyle, Items, Promise, declare, reject_taken};
use super::lex::Token;
use crate::Kind;
use crate::diagnostic::Result;

const EXTERN_KEYWORDS: &[&str] = &["pub", "fn", "pure", "action", "type"];
const CONTRACT_KEYWORDS: &[&str] = &["means", "ensures", "advisory", "evaluated", "subtarget"];

impl Items {
    pub(super) fn extern_block(&mut self, cursor: &mut Cursor<'_>, first: &str) -> Result<()> {
        let mut module = first.to_owned();
        while cursor.eat("::") {
            module = format!("{module}::{}", cursor.name()?.0);
        }
        cursor.expect("{")?;
        while !cursor.eat("}") {
            let is_public = cursor.eat("pub");
            let style = if cursor.eat("type") {
                let (name, span) = cursor.name()?;
                if self.types.get(&name).is_some_and(|(_, path)| !path.is_empty()) {
                    reject_taken(&self.types, &name, span)?;
                }
                self.types.insert(name.clone(), (span, format!("{module}::{name}")));
                continue;
            } else if cursor.eat("fn") {
                ExternStyle::Query
            } else if cursor.eat("pure") {
                ExternStyle::Pure
            } else if cursor.eat("action") {
                ExternStyle::Action
            } else {
                return cursor.expected("`fn`, `pure`, `action`, `type` or `}`");
            };
            self.signature(cursor, &module, style, is_public)?;
        }
        Ok(())
    }

    fn signature(
        &mut self,
        cursor: &mut Cursor<'_>,
        module: &str,
        style: ExternStyle,
        is_public: bool,
    ) -> Result<()> {
        let keyword = cursor.previous;
        let (name, span) = cursor.name()?;
        self.reject_callable(&name, span)?;
        if let Some(&(first, _)) = self.definitions.get(&name, span) {
            return Err(span.declared_twice(&name, first));
        }
        let mut labels = Vec::new();
        let mut kind = |cursor: &mut Cursor<'_>, default_label: Option<&str>| {
            let (label, kind) = self.labelled_kind(cursor)?;
            labels.push(label.unwrap_or(default_label.unwrap_or(self.kind_name(kind)).into()));
            Ok(kind)
        };
        let parameters = cursor.list(["(", ")"], |cursor| kind(cursor, None))?;
        let results = match cursor.eat("->") {
            false => Vec::new(),
            true if cursor.peek().is("(") => {
                cursor.list(["(", ")"], |cursor| kind(cursor, None))?
            }
            true => vec![kind(cursor, Some("result"))?],
        };
        let partial = cursor.eat("?");
        if style == ExternStyle::Action && (partial || results.len() > 1) {
            return span.fail("an action cannot fail, and has at most one result");
        } else if style != ExternStyle::Action && results.is_empty() {
            return span.fail("a function needs a result");
        }
        if is_public {
            self.exports.push((name.clone(), keyword.to(cursor.previous)));
        }
        let rust_name = if cursor.eat("as") { cursor.name()?.0 } else { name.clone() };
        let rust_path = format!("{module}::{rust_name}");
        let function = Extern {
            name: name.to_string(),
            rust_path,
            style,
            parameters,
            results,
            partial,
            is_public,
        };
        if CONTRACT_KEYWORDS.iter().any(|keyword| cursor.peek().is(keyword)) {
            let keyword = cursor.take();
            let is_keyword = |token: &Token| EXTERN_KEYWORDS.iter().any(|word| token.is(word));
            let body = cursor.until(|token| token.starts_line && is_keyword(token)).to_vec();
            self.contracts.insert(name.clone(), (span, Promise { keyword, labels, body }));
        }
        declare(&mut self.externs, (name, span), function)
    }

    /// A kind, after an optional label for the reader and the contract.
    fn labelled_kind(&mut self, cursor: &mut Cursor<'_>) -> Result<(Option<Name>, Kind)> {
        let mut label = None;
        if cursor.peek_at(1).is(":") {
            label = Some(cursor.name()?.0);
            cursor.take();
        }
        let (name, span) = cursor.name()?;
        let kind = Kind::built_in(&name).unwrap_or_else(|| {
            let entry = self.types.entry(name);
            let kind = Kind::Data(entry.index() as u16);
            entry.or_insert((span, String::new()));
            kind
        });
        Ok((label, kind))
    }

    /// A type may be used before it is declared, so this waits until all files are read.
    pub fn check_types(&self) -> Result<()> {
        let (missing, declared): (Vec<_>, Vec<_>) =
            self.types.iter().partition(|(_, (_, path))| path.is_empty());
        match missing.first() {
            Some((name, (span, _))) => {
                Err(span.unknown("kind", name, declared.iter().map(|(name, _)| &***name)))
            }
            None => Ok(()),
        }
    }
}
