//! Formulas, in which externs state their contracts and targets their opcodes' semantics.
//!
//! They are written like the expressions of rules, but speak of the values in registers, so only
//! the prover can evaluate them. docs/semantics.md describes them.

use rllc_facts::{Feature, Opcode, PhysReg};

use crate::{Binary, Unary};

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Formula {
    /// A number, truth value, predicate, type or set of flags.
    Word(i64),
    Opcode(Opcode),
    /// `"zba"`: whether the subtarget has it.
    Feature(Feature),
    /// `$nzcv`: what a register holds that the instruction reads implicitly.
    Implicit(PhysReg),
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
    Bit "bit" 2..=2,
    Extract "extract" 3..=3,
    Concat "concat" 2..=8,
    SextFrom "sext_from" 2..=2,
    Signed "signed" 1..=1,
    Unsigned "unsigned" 1..=1,
    Compare "compare" 3..=3,
    Overflows "overflows" 3..=3,
    Gives "gives" 3..=5,
    IsPoison "is_poison" 1..=1,
    // For semantics.
    Unspecified "unspecified" 1..=8,
    Load "load" 2..=2,
    Arbitrary "arbitrary" 1..=1,
    IsSymbol "is_symbol" 1..=4,
    IsNumber "is_number" 1..=1,
    // For contracts: registers.
    IsSplat "is_splat" 2..=2,
    IsLooseSplat "is_loose_splat" 2..=2,
    MayBeUndef "may_be_undef" 1..=1,
    Refines "refines" 2..=2,
    Users "users" 1..=1,
    UsedBits "used_bits" 1..=1,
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

/// What one of a target's opcodes does. The variables are its operands, in MIR's order, and then
/// its bindings.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Meaning {
    /// Whether it works on registers that have types, rather than being a machine instruction.
    pub is_generic: bool,
    pub operands: Vec<OperandForm>,
    /// What the subtarget must have for the instruction to exist.
    pub features: Vec<Formula>,
    /// The types, immediates and symbols for which it has this meaning.
    pub conditions: Vec<Formula>,
    /// An instruction that breaks one of these has undefined behaviour.
    pub requirements: Vec<Formula>,
    /// The strongest atomic ordering that its access has, counted from `monotonic`.
    pub ordering: Option<Formula>,
    pub bindings: Vec<Binding>,
    /// A lane of each result. One more variable is the number of the lane.
    pub results: Vec<Formula>,
    pub implicit_results: Vec<(PhysReg, Formula)>,
    pub store: Option<Store>,
    pub branch: Option<Branch>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum OperandForm {
    /// With its type, if the earlier operands settle that.
    Register(Option<Formula>),
    Immediate,
    /// The register or stack object that an address starts from.
    Base,
    /// A symbol, or an immediate in its place.
    Symbol,
    /// A register, or an immediate in its place.
    Source,
    Label,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Binding {
    Value(Formula),
    Load { ty: Formula, address: Formula },
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Store {
    pub value: Formula,
    pub address: Formula,
    /// Only a compare-and-exchange has one.
    pub condition: Option<Formula>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Branch {
    /// The operand that names the block.
    pub label: usize,
    pub condition: Formula,
}

impl OperandForm {
    pub(crate) const NAMED: &[(&str, OperandForm)] = &[
        ("imm", OperandForm::Immediate),
        ("base", OperandForm::Base),
        ("symbol", OperandForm::Symbol),
        ("source", OperandForm::Source),
        ("label", OperandForm::Label),
    ];
}

impl Meaning {
    pub fn loads(&self) -> bool {
        self.bindings.iter().any(|binding| matches!(binding, Binding::Load { .. }))
    }

    pub fn accesses_memory(&self) -> bool {
        self.loads() || self.store.is_some()
    }

    /// The position of the operand that an address starts from.
    pub fn base(&self) -> Option<usize> {
        self.operands.iter().position(|form| *form == OperandForm::Base)
    }

    pub(crate) fn has_machine_clauses(&self) -> bool {
        let is_plain = |form: &_| matches!(form, OperandForm::Register(_) | OperandForm::Immediate);
        !(self.features.is_empty()
            && self.bindings.is_empty()
            && self.operands.iter().all(is_plain))
            || self.ordering.is_some()
            || self.store.is_some()
            || self.branch.is_some()
    }
}

impl Formula {
    /// Itself, and all the formulas in it.
    pub fn parts(&self) -> Vec<&Formula> {
        let inner: Vec<&Formula> = match self {
            Formula::Unary(_, operand) => vec![operand],
            Formula::Lane(parts) | Formula::Binary(_, parts) => parts.iter().collect(),
            Formula::If(parts) => parts.iter().collect(),
            Formula::Call(_, args) | Formula::Generic { args, .. } => args.iter().collect(),
            Formula::Fold { body, .. } => vec![body],
            _ => Vec::new(),
        };
        std::iter::once(self).chain(inner.into_iter().flat_map(Formula::parts)).collect()
    }

    /// The opcodes that it names.
    pub fn opcodes(&self) -> Vec<Opcode> {
        let opcode = |part: &Formula| if let Formula::Opcode(at) = *part { Some(at) } else { None };
        self.parts().into_iter().filter_map(opcode).collect()
    }
}
