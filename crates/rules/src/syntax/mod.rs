//! From text to syntax trees.
//!
//! `for` and `define` substitute tokens, so a rule's body stays tokens until it is checked.

mod cursor;
mod expand;
mod formulas;
mod items;
mod lex;
mod scoped;
mod statements;
mod terms;

use std::rc::Rc;

pub(crate) use expand::expand_rule;
pub(crate) use formulas::{read_contract, read_meaning};
pub use items::{Extern, ExternStyle};
pub(crate) use items::{Group, Items, Rule};

use crate::{Binary, Span, Unary};

pub(crate) type Name = Rc<str>;

/// A pattern, an expression or an operand to build; its place says which.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Wildcard,
    Number(i64),
    Name(Name),
    /// `%x`, with its sigil.
    Reg(Name),
    /// `$wzr`
    PhysReg(Name),
    /// `@llvm.trap`
    Intrinsic(Name),
    /// `"fullfp16"`
    Feature(Name),
    /// `name[parameters](args)`
    Call {
        name: Name,
        parameters: Vec<Term>,
        args: Vec<Term>,
    },
    Unary(Unary, Box<Term>),
    Binary(Binary, Box<[Term; 2]>),
    If(Box<[Term; 3]>),
    In(Box<Term>, Vec<Range>),
    /// `a @ b`: both patterns.
    Both(Box<[Term; 2]>),
    /// `== expression`
    Equals(Box<Term>),
    /// `term:annotation`
    Annotated(Box<[Term; 2]>),
    /// `register.subreg`
    Part(Box<[Term; 2]>),
    /// `(G_ADD a, b)`
    Inst(Box<Line>),
}

#[derive(Clone, Debug)]
pub(crate) struct Range {
    pub low: Term,
    /// With whether it is included; `None` for a single value.
    pub high: Option<(Term, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Prefix {
    #[default]
    None,
    Raw,
    Update,
}

/// An instruction, to match or to build.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub prefix: Prefix,
    pub defs: Vec<Term>,
    /// Written `~=`.
    pub through_copies: bool,
    pub flags: rllc_mir::InstFlags,
    pub opcode: Term,
    pub operands: Vec<Term>,
    /// For each `{a, b}`, the index of its first operand and its number within the arm.
    pub either: Vec<(usize, u32)>,
    /// Ends in `..`.
    pub open: bool,
    pub with: Option<Term>,
}

#[derive(Debug)]
pub(crate) enum Clause {
    When(Term),
    Let(Vec<Term>, Term),
}

#[derive(Debug)]
pub(crate) enum Statement {
    Build(Line),
    /// `%x = term`, `let x = term`, or a bare call.
    Assign(Option<Term>, Term),
    Replace(Term, Term),
    Erase(Term),
}

/// One `match ... apply ...` of a rule, after substitution.
#[derive(Debug)]
pub(crate) struct Arm {
    pub span: Span,
    pub priority: i64,
    pub lines: Vec<Line>,
    pub clauses: Vec<Clause>,
    pub statements: Vec<Statement>,
    /// How many `{a, b}` it has.
    pub either_count: u32,
}
