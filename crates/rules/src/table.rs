//! Compiled rules: plain data that is either static or built at run time.
//!
//! A match works on numbered slots. Slot 0 holds the root instruction, and each step that binds
//! writes the next free slots, so backtracking has nothing to undo.

use std::borrow::Cow;

use crate::{Binary, Kind, Unary};

pub type Slot = u8;
/// An index into [`Program::exprs`].
pub type ExprId = u32;

pub const ROOT: Slot = 0;
/// In place of a node: no rule is left to try.
pub const NO_NODE: u32 = u32::MAX;

/// A run of [`Program::lists`]: its start and length.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct List(pub u32, pub u32);

/// An expression has a value or fails. A failed condition counts as false.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Expr {
    /// A constant of any kind that fits a word: its number, id or packed form.
    Word(i64),
    Slot(Slot),
    /// An operand of the instruction in a slot.
    Operand(Slot, u16),
    TypeOf(ExprId),
    /// The scalar type as wide as some `bits`.
    TypeOfBits(ExprId),
    Def(ExprId),
    /// What an operand holds, if it is of this kind.
    Unwrap(Kind, ExprId),
    /// A value of this kind as an operand. `bits` become an immediate, sign-extended.
    Wrap(Kind, ExprId),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    If(ExprId, ExprId, ExprId),
    /// An extern function, by its place among the declared ones, and its arguments.
    Call(u16, List),
}

/// One test of a match, which may bind slots.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Step {
    /// The instruction has exactly this many explicit operands.
    Count {
        inst: Slot,
        count: u16,
    },
    /// Binds an operand that is a virtual register.
    Reg {
        slot: Slot,
        inst: Slot,
        index: u16,
    },
    /// Binds the definition of a register, which must have this opcode.
    Def {
        slot: Slot,
        reg: Slot,
        opcode: u16,
        through_copies: bool,
    },
    /// The instruction can be folded into the root without moving a load or side effect unsafely.
    Foldable {
        inst: Slot,
    },
    /// The instruction is not erased, and its memory access can safely be repeated at the root.
    Repeatable {
        inst: Slot,
    },
    /// The register has the type with this packed form.
    Type {
        reg: Slot,
        ty: u64,
    },
    Bank {
        reg: Slot,
        bank: u8,
    },
    Is {
        value: ExprId,
        word: i64,
    },
    Check(ExprId),
    Bind {
        slot: Slot,
        value: ExprId,
    },
    /// Calls an extern function, and binds its results from `slot` on.
    Call {
        slot: Slot,
        function: u16,
        args: List,
    },
}

/// An operand of an instruction to build.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Arg {
    /// Defines a register that exists; the value is a register operand.
    Def(ExprId),
    /// Defines a new register, and binds it.
    Fresh {
        slot: Slot,
        ty: Option<ExprId>,
        class: Option<ExprId>,
        bank: Option<ExprId>,
    },
    Use(ExprId),
    /// A register and a sub-register index.
    Part(ExprId, ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mode {
    /// Through the builder; in selection, with the root's flags and dead implicit definitions.
    Build,
    /// Exactly as written.
    Raw,
    /// In place of the matched instruction in this slot.
    Update(Slot),
}

/// One thing that a rule does once it has matched. Its expressions cannot fail.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Action {
    /// `args` lists [`Program::args`]; `memory` lists the slots whose memory operands it takes.
    Build {
        mode: Mode,
        opcode: ExprId,
        args: List,
        flags: Option<ExprId>,
        memory: List,
    },
    /// `dest` indexes [`Program::args`]; `kind` is that of `value`.
    Constant {
        /// Whether to build it even if an equal one could be reused.
        raw: bool,
        dest: u32,
        kind: Kind,
        value: ExprId,
    },
    Replace {
        old: ExprId,
        new: ExprId,
    },
    Erase(ExprId),
    /// The next `count` actions build before this instruction.
    Before {
        inst: ExprId,
        count: u32,
    },
    /// The next `count` actions run only if the condition holds.
    If {
        condition: ExprId,
        count: u32,
    },
    /// Binds the operand that a branch of an `if` gives.
    Set {
        slot: Slot,
        value: ExprId,
    },
    /// Marks the definition of a register as read by nothing.
    MarkDead(ExprId),
    Constrain {
        reg: ExprId,
        class: ExprId,
    },
    /// Calls an extern action, and binds its result.
    Call {
        slot: Slot,
        action: u16,
        args: List,
    },
}

/// The pieces that the tables of one compilation share; equal pieces are stored once.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub exprs: Cow<'static, [Expr]>,
    pub steps: Cow<'static, [Step]>,
    pub args: Cow<'static, [Arg]>,
    pub actions: Cow<'static, [Action]>,
    pub lists: Cow<'static, [u32]>,
}

impl Program {
    #[inline]
    pub fn list(&self, List(start, length): List) -> &[u32] {
        &self.lists[start as usize..][..length as usize]
    }

    #[inline]
    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id as usize]
    }
}

/// The rules of one pass, as a decision tree for each root opcode.
///
/// The arrays are of bare numbers because rustc compiles those far faster than structs.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// By opcode, the first node.
    pub entries: Cow<'static, [u32]>,
    pub nodes: Cow<'static, [[u32; 2]]>,
    /// Rule, line, and the start and length of a list of actions.
    pub arms: Cow<'static, [[u32; 4]]>,
    /// A line for each rule, read only to name or choose rules.
    pub catalog: Cow<'static, str>,
    /// How many slots a match may use.
    pub slots: usize,
}

/// On success go to the next node; on failure, to `otherwise`.
pub struct Node {
    pub test: Test,
    pub otherwise: u32,
}

pub enum Test {
    /// An index into [`Program::steps`].
    Step(usize),
    /// The arm with this index has matched.
    Accept(usize),
}

#[derive(Clone, Copy)]
pub struct Arm {
    /// The arm's number in its table.
    pub number: usize,
    /// The rule's number in its table.
    pub rule: usize,
    pub line: u32,
    pub actions: List,
}

#[derive(Clone, Copy)]
pub struct RuleEntry<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub line: &'a str,
    /// Whether the rule is listed under `always`, so that no option disables it.
    pub always: bool,
    groups: &'a str,
}

pub(crate) const ACCEPT: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Nodes<'a>(&'a [[u32; 2]]);

impl Nodes<'_> {
    /// `None` for [`NO_NODE`].
    #[inline]
    pub fn get(self, index: u32) -> Option<Node> {
        let &[test, otherwise] = self.0.get(index as usize)?;
        let index = (test & !ACCEPT) as usize;
        let test = if test & ACCEPT == 0 { Test::Step(index) } else { Test::Accept(index) };
        Some(Node { test, otherwise })
    }
}

impl Table {
    #[inline]
    pub fn entry(&self, opcode: u16) -> u32 {
        self.entries.get(usize::from(opcode)).copied().unwrap_or(NO_NODE)
    }

    #[inline]
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes(&self.nodes)
    }

    pub fn arm(&self, index: usize) -> Arm {
        let [rule, line, start, length] = self.arms[index];
        Arm { number: index, rule: rule as usize, line, actions: List(start, length) }
    }

    /// The rules, in the order of their numbers.
    pub fn rules(&self) -> impl Iterator<Item = RuleEntry<'_>> {
        self.catalog.lines().map(|row| {
            let mut fields = row.splitn(5, '\t');
            let [name, line, always, groups, path] = [(); 5].map(|()| fields.next().unwrap_or(""));
            RuleEntry { name, path, line, always: always == "true", groups }
        })
    }
}

impl<'a> RuleEntry<'a> {
    /// The rule's own name, then those of the groups that hold it.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        std::iter::once(self.name).chain(self.groups.split_terminator(','))
    }
}
