//! Syntax trees.

use std::rc::Rc;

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
    /// `0.5`, which takes the format of what it is compared with or built as.
    Float(f64),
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
    /// `dead %x`: a result that nothing reads.
    Dead(Box<Term>),
    /// `operand before instruction`: built there, and not before the root.
    Before(Box<[Term; 2]>),
    /// `(let %x = operand in operand)`: the first is built first.
    Let(Box<[Term; 3]>),
    /// `offset = 4` among an instruction's operands, or several of those in `[...]`.
    Named(Vec<NamedOperand>),
    /// `(G_ADD a, b)`
    Inst(Box<Line>),
}

#[derive(Clone, Debug)]
pub(crate) struct NamedOperand {
    pub name: Name,
    pub span: Span,
    pub value: Term,
}

#[derive(Clone, Debug)]
pub(crate) struct Range {
    pub low: Term,
    /// The upper bound, and whether it is inclusive; `None` for a single value.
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
    /// A name; or, until it is inlined, a call of a named pattern that stands for the instruction.
    pub opcode: Term,
    pub operands: Vec<Term>,
    /// For each `{a, b}`, the index of its first operand and its number within the arm.
    pub either: Vec<(usize, u32)>,
    /// Ends in `..`.
    pub open: bool,
    pub with: Option<Term>,
}

#[derive(Clone, Debug)]
pub(crate) enum Clause {
    When(Term),
    Let(Vec<Term>, Term),
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Build(Line),
    /// `%x = term`, `let x = term`, or a bare call.
    Assign(Option<Term>, Term),
    Replace(Term, Term),
    Erase(Term),
}

/// One `match ... apply ...` of a rule, after substitution.
#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub span: Span,
    pub priority: i64,
    pub lines: Vec<Line>,
    pub clauses: Vec<Clause>,
    pub statements: Vec<Statement>,
    /// How many `{a, b}` it has.
    pub either_count: u32,
}

/// One alternative of a named pattern, after substitution.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub priority: i64,
    pub pattern: Term,
    pub clauses: Vec<Clause>,
    /// The results that are built where the rule's `emit` reads them: name and operand.
    pub yields: Vec<[Term; 2]>,
    pub either_count: u32,
}

/// Separates a name local to one use of a named pattern from that use's number, as in `%x#2`.
pub(crate) const LOCAL_MARK: char = '#';

/// A name as it is written.
pub(crate) fn spelling(name: &str) -> &str {
    name.split_once(LOCAL_MARK).map_or(name, |(written, _)| written)
}

impl Term {
    /// The name, if it is only `x` or `%x`.
    pub fn name(&self) -> Option<&Name> {
        match &self.form {
            Form::Name(name) | Form::Reg(name) => Some(name),
            _ => None,
        }
    }

    /// The terms directly inside it.
    pub fn parts_mut(&mut self) -> Vec<&mut Term> {
        match &mut self.form {
            Form::Call { parameters, args, .. } => parameters.iter_mut().chain(args).collect(),
            Form::Unary(_, inner) | Form::Equals(inner) | Form::Dead(inner) => vec![inner],
            Form::Binary(_, pair)
            | Form::Both(pair)
            | Form::Annotated(pair)
            | Form::Part(pair)
            | Form::Before(pair) => pair.iter_mut().collect(),
            Form::If(parts) | Form::Let(parts) => parts.iter_mut().collect(),
            Form::In(inner, ranges) => {
                let bounds = ranges.iter_mut().flat_map(|Range { low, high }| {
                    std::iter::once(low).chain(high.as_mut().map(|(high, _)| high))
                });
                std::iter::once(&mut **inner).chain(bounds).collect()
            }
            Form::Named(operands) => operands.iter_mut().map(|each| &mut each.value).collect(),
            Form::Inst(line) => line.terms_mut(),
            _ => Vec::new(),
        }
    }

    /// The parts of a pattern that are themselves patterns. Its other parts are expressions.
    pub fn subpatterns_mut(&mut self) -> Vec<&mut Term> {
        match &mut self.form {
            Form::Call { args, .. } => args.iter_mut().collect(),
            Form::Both(pair) | Form::Annotated(pair) => pair.iter_mut().collect(),
            Form::In(inner, _) => vec![inner],
            Form::Inst(line) => line.defs.iter_mut().chain(&mut line.operands).collect(),
            _ => Vec::new(),
        }
    }
}

impl Line {
    pub fn has_names(&self) -> bool {
        self.operands.iter().any(|operand| matches!(operand.form, Form::Named(_)))
    }

    pub fn terms_mut(&mut self) -> Vec<&mut Term> {
        let Line { defs, opcode, operands, with, .. } = self;
        defs.iter_mut().chain([opcode]).chain(operands).chain(with).collect()
    }
}

impl Clause {
    pub fn terms_mut(&mut self) -> Vec<&mut Term> {
        match self {
            Clause::When(condition) => vec![condition],
            Clause::Let(patterns, value) => patterns.iter_mut().chain([value]).collect(),
        }
    }
}

impl Statement {
    pub fn terms_mut(&mut self) -> Vec<&mut Term> {
        match self {
            Statement::Build(line) => line.terms_mut(),
            Statement::Assign(dest, value) => dest.iter_mut().chain([value]).collect(),
            Statement::Replace(old, new) => vec![old, new],
            Statement::Erase(inst) => vec![inst],
        }
    }
}
