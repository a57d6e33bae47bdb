//! Bit-vector terms. A truth value is a term of one bit.
//!
//! Terms are shared: building the same term twice gives the same id, and an operation on
//! constants gives a constant. So code that builds terms is also an interpreter. A term is
//! younger than its arguments, which lets every walk go by id and without recursion.
//!
//! The terms of a thread live in an arena that [`scope`] opens, so that they can be `Copy` and
//! have operators. They mean nothing outside their scope.

mod derived;
mod model;
mod polynomial;
mod simplify;

use std::cell::RefCell;
use std::sync::Arc;

use bitflags::bitflags;
use indexmap::IndexSet;
use rllc_mir::Int;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use model::{Model, Sampler, Unknown, evaluate, evaluate_into};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Term {
    id: u32,
    width: u32,
    is_constant: bool,
}

bitflags! {
    /// Kinds of choice: of one variable, or of all those in a term.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Choice: u8 {
        /// Made by the code before a rewrite: one good value is enough.
        const SOURCE = 1;
        /// Made by the code after it: every value must be good.
        const TARGET = 2;
        /// Made anew at each use.
        const UNDEF = 4;
    }
}

/// Where a choice is made. Those of the two sides that have one origin probably play one part.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Origin {
    pub place: u64,
    /// For an undef that is chosen again, the place where it arose.
    pub first_place: u64,
}

impl From<u64> for Origin {
    fn from(place: u64) -> Origin {
        Origin { place, first_place: place }
    }
}

/// Division by zero and long shifts are as in SMT-LIB.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    Constant(Int),
    Variable {
        kind: Choice,
        origin: Origin,
    },
    /// A function of which only the name is known. Without arguments, an input.
    Apply(Arc<str>),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    Shl,
    LShr,
    AShr,
    /// The bits from this offset on.
    Extract(u32),
    /// The high part, then the low part.
    Concat,
    SignExtend,
    Select,
    Equal,
    /// Unsigned.
    Less,
}

pub type Arguments = SmallVec<[Term; 3]>;
pub type Substitution = FxHashMap<Term, Term>;

#[derive(PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    arguments: Arguments,
    width: u32,
}

#[derive(Default)]
struct Arena {
    nodes: IndexSet<Node, FxBuildHasher>,
    choices: Vec<Choice>,
    polynomials: polynomial::Tables,
    /// How many simplifications are waiting for this one.
    nesting: u32,
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::default();
}

/// Runs `work` with an arena of its own, and frees the terms that it made.
pub fn scope<T>(work: impl FnOnce() -> T) -> T {
    let outer = ARENA.take();
    assert_eq!([Term::from(Int::zero(1)), Int::all_ones(1).into()], [Term::FALSE, Term::TRUE]);
    let result = work();
    ARENA.set(outer);
    result
}

/// The number of terms in this scope.
pub fn count() -> usize {
    ARENA.with_borrow(|arena| arena.nodes.len())
}

impl From<Int> for Term {
    fn from(value: Int) -> Term {
        let width = value.width();
        Term::intern(Op::Constant(value), &[], width)
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }
}

impl Term {
    pub const FALSE: Term = Term { id: 0, width: 1, is_constant: true };
    pub const TRUE: Term = Term { id: 1, width: 1, is_constant: true };

    fn intern(op: Op, arguments: &[Term], width: u32) -> Term {
        ARENA.with_borrow_mut(|arena| {
            let own = if let Op::Variable { kind, .. } = op { kind } else { Choice::empty() };
            let is_constant = matches!(op, Op::Constant(_));
            let (id, is_new) =
                arena.nodes.insert_full(Node { op, arguments: arguments.into(), width });
            if is_new {
                let below = arguments.iter().map(|term| arena.choices[term.id as usize]);
                arena.choices.push(below.fold(own, Choice::union));
            }
            Term { id: id as u32, width, is_constant }
        })
    }

    fn read<T>(self, read: impl FnOnce(&Node) -> T) -> T {
        ARENA.with_borrow(|arena| read(&arena.nodes[self.id as usize]))
    }

    pub fn variable(kind: Choice, origin: Origin, width: u32) -> Term {
        Term::intern(Op::Variable { kind, origin }, &[], width)
    }

    pub fn apply(function: &str, arguments: &[Term], width: u32) -> Term {
        Term::intern(Op::Apply(function.into()), arguments, width)
    }

    pub fn width(self) -> u32 {
        self.width
    }

    pub fn id(self) -> u32 {
        self.id
    }

    pub fn op(self) -> Op {
        self.read(|node| node.op.clone())
    }

    pub fn arguments(self) -> Arguments {
        self.read(|node| node.arguments.clone())
    }

    pub fn value(self) -> Option<Int> {
        self.read(
            |node| if let Op::Constant(value) = &node.op { Some(value.clone()) } else { None },
        )
    }

    pub fn is_constant(self) -> bool {
        self.is_constant
    }

    pub fn is_variable(self) -> bool {
        self.read(|node| matches!(node.op, Op::Variable { .. }))
    }

    /// Whether the term holds a variable of one of these kinds.
    pub fn depends_on(self, kinds: Choice) -> bool {
        ARENA.with_borrow(|arena| arena.choices[self.id as usize].intersects(kinds))
    }

    /// The variables of these kinds in the term, oldest first.
    pub fn variables(self, kinds: Choice) -> Vec<Term> {
        let mut found = subterms_where(&[self], |term| term.depends_on(kinds));
        found.retain(|term| term.is_variable());
        found
    }

    /// Replaces variables, which are of the given kinds, all at once.
    pub fn substitute(self, kinds: Choice, substitution: &Substitution) -> Term {
        let order = subterms_where(&[self], |term| term.depends_on(kinds));
        self.rebuild(&order, |term| substitution.get(&term).copied())
    }

    /// Builds each term of `order` again, from the leaves up, and offers it to `replace`. A
    /// function application is offered once more, with its new arguments.
    pub fn rebuild(self, order: &[Term], mut replace: impl FnMut(Term) -> Option<Term>) -> Term {
        let mut rebuilt = Substitution::default();
        for &term in order {
            let new = replace(term).unwrap_or_else(|| {
                let old = term.arguments();
                let new: Arguments = old.iter().map(|a| *rebuilt.get(a).unwrap_or(a)).collect();
                match term.op() {
                    _ if old == new => term,
                    op @ Op::Apply(_) => {
                        let call = Term::intern(op, &new, term.width);
                        replace(call).unwrap_or(call)
                    }
                    op => Term::build(op, &new, term.width),
                }
            });
            rebuilt.insert(term, new);
        }
        rebuilt.get(&self).copied().unwrap_or(self)
    }
}

/// All that `roots` are made of, arguments before their users.
pub fn subterms(roots: &[Term]) -> Vec<Term> {
    subterms_where(roots, |_| true)
}

/// Like [`subterms`], but does not enter the terms that `enter` rejects.
pub fn subterms_where(roots: &[Term], enter: impl Fn(Term) -> bool) -> Vec<Term> {
    let mut seen = FxHashSet::default();
    let mut pending = roots.to_vec();
    let mut found = Vec::new();
    while let Some(term) = pending.pop() {
        if seen.insert(term) && enter(term) {
            found.push(term);
            pending.extend(term.arguments());
        }
    }
    crate::work::spend(seen.len() as u64);
    found.sort_unstable();
    found
}
