//! What the top level of a file declares.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::ast::Name;
use super::lex::Token;
use super::scoped::Scoped;
use crate::diagnostic::Result;
use crate::{Kind, Layer, Span};

pub type Named<T> = IndexMap<Name, (Span, T), FxBuildHasher>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ExternStyle {
    /// Reads the machine function.
    Query,
    /// Depends on its arguments alone.
    Pure,
    /// Edits the machine function.
    Action,
}

/// A Rust function that rules can call.
#[derive(Clone, Debug)]
pub struct Extern {
    pub name: String,
    /// The Rust function's path within its crate.
    pub rust_path: String,
    pub style: ExternStyle,
    pub parameters: Vec<Kind>,
    pub results: Vec<Kind>,
    /// Whether it returns an `Option`.
    pub partial: bool,
    /// Whether a user's rule may call it.
    pub is_public: bool,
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
    /// The labels of the parameters, then of the results.
    pub labels: Vec<Name>,
    pub body: Vec<Token>,
}

/// Which passes take a rule.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RuleKind {
    /// `rule`, for the combiners.
    Combine,
    /// `lower`, for the legalizer.
    Lowering,
    /// `select`, for instruction selection.
    Selection,
}

/// A rule, or an instruction in a file of semantics.
pub struct Rule {
    pub kind: RuleKind,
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

/// `pattern name[parameters](results) { case ... }`
pub struct NamedPattern {
    pub parameters: Vec<Name>,
    pub results: Vec<Name>,
    pub body: Vec<Token>,
}

/// Where the text of a `define` or a `pattern` lies.
pub struct Body {
    pub span: Span,
    pub name: Name,
    pub is_definition: bool,
    pub is_public: bool,
}

/// Everything declared so far, in order of declaration.
#[derive(Default)]
pub struct Items {
    pub rules: Named<Rule>,
    pub groups: Named<Group>,
    pub passes: Named<Group>,
    pub lists: Scoped<Vec<Token>>,
    pub definitions: Scoped<Definition>,
    pub patterns: Scoped<NamedPattern>,
    pub tiers: Scoped<i64>,
    pub externs: Named<Extern>,
    pub contracts: Named<Promise>,
    /// Match data types, with their Rust paths; empty for one not declared yet.
    pub types: Named<String>,
    pub bodies: Vec<Body>,
    /// Each `pub` name, and where its signature lies.
    pub exports: Vec<(Name, Span)>,
    pub(super) is_semantics: bool,
    /// Their loops are unrolled once all files are read, since they share their lists.
    pub instructions: Vec<((Name, Span), Rule)>,
}

pub(super) fn declare<T>(items: &mut Named<T>, (name, span): (Name, Span), item: T) -> Result<()> {
    reject_taken(items, &name, span)?;
    items.insert(name, (span, item));
    Ok(())
}

pub(super) fn reject_taken<T>(items: &Named<T>, name: &str, span: Span) -> Result<()> {
    match items.get(name) {
        Some(&(first, _)) if first.layer == span.layer || span.layer != Layer::User => {
            Err(span.declared_twice(name, first))
        }
        _ => Ok(()),
    }
}

impl Items {
    pub fn of_semantics() -> Items {
        Items { is_semantics: true, ..Items::default() }
    }

    /// The `define` or `pattern` in which this text is written.
    pub fn body_around(&self, span: Span) -> Option<&Body> {
        let later = self.bodies.partition_point(|body| {
            (body.span.source, body.span.start) <= (span.source, span.start)
        });
        self.bodies[..later].last().filter(|body| body.span.contains(span))
    }

    /// The pattern that the name means where `user` is written, unless a `define` hides it.
    pub fn pattern(&self, name: &str, user: Span) -> Option<&(Span, NamedPattern)> {
        let definition = self.definitions.get(name, user).map(|(span, _)| span.layer);
        self.patterns.get(name, user).filter(|(span, _)| definition < Some(span.layer))
    }

    /// Functions, definitions and patterns are all used alike, so one layer has each name once.
    pub(super) fn reject_callable(&self, name: &str, span: Span) -> Result<()> {
        let taken = [
            self.externs.get(name).map(|&(first, _)| first),
            self.definitions.get(name, span).map(|&(first, _)| first),
            self.patterns.get(name, span).map(|&(first, _)| first),
        ];
        match taken.into_iter().flatten().find(|first| first.layer == span.layer) {
            Some(first) => Err(span.declared_twice(name, first)),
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
