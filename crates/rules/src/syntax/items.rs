//! The top level of a file: rules, groups, passes, lists, definitions and externs.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Name;
use super::cursor::Cursor;
use super::expand::expand_family;
use super::lex::{Class, Token, lex};
use super::scoped::Scoped;
use crate::Kind;
use crate::source::{Layer, Result, Source, Span};

type Named<T> = IndexMap<Name, (Span, T), FxBuildHasher>;

const RULE_KEYWORDS: &[&str] = &["rule", "select", "group", "pass", "list", "define", "extern"];
const SEMANTICS_KEYWORDS: &[&str] = &["instruction", "list", "define"];
const EXTERN_KEYWORDS: &[&str] = &["fn", "pure", "action", "type"];
const CONTRACT_KEYWORDS: &[&str] = &["means", "ensures", "advisory", "evaluated", "subtarget"];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ExternStyle {
    /// Reads the function.
    Query,
    /// Depends on its arguments alone.
    Pure,
    /// Edits the function.
    Action,
}

/// A Rust function that rules can call.
#[derive(Clone, Debug)]
pub struct Extern {
    pub name: String,
    /// Within its crate.
    pub rust_path: String,
    pub style: ExternStyle,
    pub parameters: Vec<Kind>,
    pub results: Vec<Kind>,
    /// Whether it returns an `Option`.
    pub partial: bool,
}

impl Extern {
    /// Whether it always answers true or false.
    pub fn is_test(&self) -> bool {
        self.results == [Kind::Bool] && !self.partial
    }
}

/// A contract that is not checked yet.
pub struct Promise {
    pub keyword: Token,
    /// Of the parameters, then of the results.
    pub labels: Vec<Name>,
    pub body: Vec<Token>,
}

/// A rule, or an instruction in a file of semantics.
pub struct Rule {
    pub is_selection: bool,
    /// The loops and priority before the brace.
    pub header: Vec<Token>,
    pub body: Vec<Token>,
    /// How many rules its declaration stands for; they share the limits of one.
    pub family_size: usize,
}

/// A group, or a pass.
pub struct Group {
    pub members: Vec<(Name, Span)>,
    /// A pass's rules that are tried last and cannot be disabled.
    pub always: Vec<(Name, Span)>,
}

pub struct Definition {
    pub parameters: Vec<Name>,
    pub body: Vec<Token>,
}

/// Everything declared so far, in order of declaration.
#[derive(Default)]
pub struct Items {
    pub rules: Named<Rule>,
    pub groups: Named<Group>,
    pub passes: Named<Group>,
    pub lists: Scoped<Vec<Token>>,
    pub definitions: Scoped<Definition>,
    pub externs: Named<Extern>,
    pub contracts: Named<Promise>,
    is_semantics: bool,
    /// Match data types, with their Rust paths; empty for one not declared yet.
    pub types: Named<String>,
}

fn declare<T>(items: &mut Named<T>, (name, span): (Name, Span), item: T) -> Result<()> {
    reject_taken(items, &name, span)?;
    items.insert(name, (span, item));
    Ok(())
}

fn reject_taken<T>(items: &Named<T>, name: &str, span: Span) -> Result<()> {
    match items.get(name) {
        Some(&(first, _)) if first.layer == span.layer || span.layer != Layer::User => {
            Err(span.declared_twice(name, first))
        }
        _ => Ok(()),
    }
}

fn until_line_with(cursor: &mut Cursor<'_>, keywords: &[&str]) -> Vec<Token> {
    cursor.until(|token| token.starts_line && keywords.iter().any(|k| token.is(k))).to_vec()
}

impl Items {
    pub fn of_semantics() -> Items {
        Items { is_semantics: true, ..Items::default() }
    }

    fn keywords(&self) -> &'static [&'static str] {
        if self.is_semantics { SEMANTICS_KEYWORDS } else { RULE_KEYWORDS }
    }

    pub fn read(&mut self, index: usize, source: &Source) -> Result<()> {
        let file = Span { source: index, layer: source.layer, ..Span::default() };
        let tokens = lex(file, &source.text)?;
        let cursor = &mut Cursor::new(&tokens, file);
        while !cursor.is_done() {
            if !self.keywords().iter().any(|keyword| cursor.peek().is(keyword)) {
                return cursor.expected(&format!("one of `{}`", self.keywords().join("`, `")));
            }
            let keyword = cursor.take();
            let name = cursor.name()?;
            match &*keyword.text {
                "rule" | "select" | "instruction" => {
                    self.rule(cursor, name, keyword.is("select"))?
                }
                "group" => {
                    reject_taken(&self.rules, &name.0, name.1)?;
                    declare(&mut self.groups, name, group(cursor)?)?;
                }
                "pass" => declare(&mut self.passes, name, group(cursor)?)?,
                "list" => {
                    cursor.expect("=")?;
                    let values = until_line_with(cursor, self.keywords());
                    self.lists.declare(name, values)?;
                }
                "define" => self.definition(cursor, name)?,
                _ => self.extern_block(cursor, &name.0)?,
            }
        }
        Ok(())
    }

    fn rule(
        &mut self,
        cursor: &mut Cursor<'_>,
        name: (Name, Span),
        is_selection: bool,
    ) -> Result<()> {
        let header = cursor.until(|token| token.is("{")).to_vec();
        cursor.expect("{")?;
        let body = cursor.until(|_| false).to_vec();
        cursor.expect("}")?;
        let (rule, span) = (Rule { is_selection, header, body, family_size: 1 }, name.1);
        let family = match name.0.contains('{') {
            true => expand_family(self, name, &rule)?,
            false => vec![(name.0, rule)],
        };
        family.into_iter().try_for_each(|(name, rule)| {
            reject_taken(&self.groups, &name, span)?;
            declare(&mut self.rules, (name, span), rule)
        })
    }

    fn definition(&mut self, cursor: &mut Cursor<'_>, name: (Name, Span)) -> Result<()> {
        if self.externs.get(&name.0).is_some_and(|(first, _)| first.layer == name.1.layer) {
            reject_taken(&self.externs, &name.0, name.1)?;
        }
        let mut parameters = Vec::new();
        if cursor.peek().is("(") {
            parameters = cursor.list(["(", ")"], |cursor| match cursor.peek().class {
                Class::Reg => Ok(cursor.take().text),
                _ => Ok(cursor.name()?.0),
            })?;
        }
        cursor.expect("=")?;
        let body = until_line_with(cursor, self.keywords());
        self.definitions.declare(name, Definition { parameters, body })
    }

    fn extern_block(&mut self, cursor: &mut Cursor<'_>, first: &str) -> Result<()> {
        let mut module = first.to_owned();
        while cursor.eat("::") {
            module = format!("{module}::{}", cursor.name()?.0);
        }
        cursor.expect("{")?;
        while !cursor.eat("}") {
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
            self.signature(cursor, &module, style)?;
        }
        Ok(())
    }

    fn signature(
        &mut self,
        cursor: &mut Cursor<'_>,
        module: &str,
        style: ExternStyle,
    ) -> Result<()> {
        let (name, span) = cursor.name()?;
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
        let rust_name = if cursor.eat("as") { cursor.name()?.0 } else { name.clone() };
        let rust_path = format!("{module}::{rust_name}");
        let function =
            Extern { name: name.to_string(), rust_path, style, parameters, results, partial };
        if CONTRACT_KEYWORDS.iter().any(|keyword| cursor.peek().is(keyword)) {
            let (keyword, body) = (cursor.take(), until_line_with(cursor, EXTERN_KEYWORDS));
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

    pub fn kind_name(&self, kind: Kind) -> &str {
        match kind {
            Kind::Data(index) => self.types.get_index(index.into()).map_or("", |(name, _)| name),
            _ => kind.spellings().0,
        }
    }
}

fn group(cursor: &mut Cursor<'_>) -> Result<Group> {
    cursor.expect("=")?;
    let members = cursor.list(["[", "]"], Cursor::name)?;
    let always =
        if cursor.eat("always") { cursor.list(["[", "]"], Cursor::name)? } else { Vec::new() };
    Ok(Group { members, always })
}
