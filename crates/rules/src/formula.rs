//! Formulas, in which externs state their contracts and targets their opcodes' semantics.
//!
//! They are written like the expressions of rules, but speak of the values in registers, so only
//! the prover can evaluate them. docs/semantics.md describes them.

use rllc_facts::Opcode;

use crate::{Binary, Unary};

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Formula {
    /// A number, truth value, predicate, type or set of flags.
    Word(i64),
    Opcode(Opcode),
    /// Parameters come first, then results, then the variables of the enclosing folds.
    Variable(usize),
    /// `a[i]`: a lane of a register, or an entry of a mask.
    Lane(Box<[Formula; 2]>),
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<[Formula; 2]>),
    If(Box<[Formula; 3]>),
    Call(Builtin, Vec<Formula>),
    /// `G_SMIN(a, b)`, `G_UITOFP[32](a)`: the bits that a generic opcode makes of scalars.
    Generic {
        opcode: Box<Formula>,
        width: Option<Box<Formula>>,
        args: Vec<Formula>,
    },
    /// `all(i in 0..n, body)`, `all(lane in x, body)`
    Fold {
        fold: Fold,
        domain: Vec<Formula>,
        body: Box<Formula>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fold {
    All,
    Any,
    Sum,
}

macro_rules! builtins {
    ($($variant:ident $name:literal $arity:expr,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Builtin { $($variant),* }

        impl Builtin {
            /// Each with its name, and the numbers of arguments that it takes.
            pub(crate) const ALL: &[(Builtin, &str, std::ops::RangeInclusive<usize>)] =
                &[$((Builtin::$variant, $name, $arity)),*];
        }
    };
}

builtins! {
    // Types.
    Type "type" 1..=1,
    Width "width" 1..=1,
    Size "size" 1..=1,
    Lanes "lanes" 1..=1,
    Element "element" 1..=1,
    IsVector "is_vector" 1..=1,
    // Numbers.
    Fail "fail" 0..=0,
    Zext "zext" 2..=2,
    Sext "sext" 2..=2,
    Signed "signed" 1..=1,
    Unsigned "unsigned" 1..=1,
    Compare "compare" 3..=3,
    Overflows "overflows" 3..=3,
    Gives "gives" 3..=5,
    IsPoison "is_poison" 1..=1,
    // For semantics.
    Unspecified "unspecified" 1..=8,
    Load "load" 2..=2,
    // For contracts: registers.
    IsSplat "is_splat" 2..=2,
    IsLooseSplat "is_loose_splat" 2..=2,
    MayBeUndef "may_be_undef" 1..=1,
    Refines "refines" 2..=2,
    Users "users" 1..=1,
    // For contracts: instructions.
    Root "root" 0..=0,
    Opcode "opcode" 1..=1,
    Flags "flags" 1..=1,
    Operand "operand" 2..=2,
    OperandCount "operand_count" 1..=1,
    Immediate "immediate" 1..=1,
    Predicate "predicate" 1..=1,
    IntLiteral "int_literal" 1..=1,
    FpLiteral "fp_literal" 1..=1,
    MemoryType "memory_type" 1..=1,
    MemoryAlign "memory_align" 1..=1,
    IsAtomic "is_atomic" 1..=1,
    IsVolatile "is_volatile" 1..=1,
    SeesRootMemory "sees_root_memory" 1..=1,
    ContractionIsAllowed "contraction_is_allowed" 0..=0,
    // For the contracts of actions.
    Build "build" 3..=5,
}

/// What the prover may take for granted about an extern.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Contract {
    /// The result is this, and the function fails where the formula does.
    Means(Formula),
    /// This holds whenever the function has a result; for a test, whenever it is true.
    Ensures(Formula),
    /// Any answer is possible, and none says anything of a value. An action changes no value.
    Advisory,
    /// It depends only on the target and on its arguments, which are words. The prover calls it.
    Evaluated,
    /// As `Evaluated` if the subtarget is known, or else as `Advisory`.
    Subtarget,
}

/// What one of a target's opcodes does. The variables are its operands, in MIR's order.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Meaning {
    pub operands: Vec<OperandForm>,
    /// The types at which it has this meaning.
    pub conditions: Vec<Formula>,
    /// An instruction that breaks one of these has undefined behaviour.
    pub requirements: Vec<Formula>,
    /// A lane of each result. One more variable is the number of the lane.
    pub results: Vec<Formula>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum OperandForm {
    /// With its type, if the earlier operands settle that.
    Register(Option<Formula>),
    Immediate,
}

impl Formula {
    /// The opcodes that it names.
    pub fn opcodes(&self) -> Vec<Opcode> {
        let parts: Vec<&Formula> = match self {
            Formula::Opcode(opcode) => return vec![*opcode],
            Formula::Word(_) | Formula::Variable(_) => Vec::new(),
            Formula::Unary(_, operand) => vec![operand],
            Formula::Lane(parts) | Formula::Binary(_, parts) => parts.iter().collect(),
            Formula::If(parts) => parts.iter().collect(),
            Formula::Call(_, args) | Formula::Generic { args, .. } => args.iter().collect(),
            Formula::Fold { body, .. } => vec![body],
        };
        parts.into_iter().flat_map(Formula::opcodes).collect()
    }
}
