//! Checked rules as plain data: the steps that match, and the actions that rewrite.
//!
//! A match works on numbered slots. Slot 0 holds the root instruction, and each step that binds
//! writes slots of its own, so a failed match has nothing to undo.

use std::borrow::Cow;

use crate::{Binary, Kind, Unary};

pub type Slot = u8;
/// An index into [`Program::exprs`].
pub type ExprId = u32;

pub const ROOT: Slot = 0;
pub const SLOT_COUNT: usize = 1 << Slot::BITS;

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

/// What a step compares with a constant. Arms that compare one key exclude each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Key {
    /// The number of an instruction's explicit operands.
    Count(Slot),
    /// The opcode of a register's definition, which is bound to `slot`.
    Def {
        slot: Slot,
        reg: Slot,
        through_copies: bool,
    },
    Type(Slot),
    Bank(Slot),
    Word(ExprId),
}

impl Step {
    /// The key that it reads and the value that it wants, if it is a step of that kind.
    pub fn comparison(self) -> Option<(Key, i64)> {
        Some(match self {
            Step::Count { inst, count } => (Key::Count(inst), count.into()),
            Step::Def { slot, reg, opcode, through_copies } => {
                (Key::Def { slot, reg, through_copies }, opcode.into())
            }
            Step::Type { reg, ty } => (Key::Type(reg), ty as i64),
            Step::Bank { reg, bank } => (Key::Bank(reg), bank.into()),
            Step::Is { value, word } => (Key::Word(value), word),
            _ => return None,
        })
    }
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
        kind: Kind,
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
