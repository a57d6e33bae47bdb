//! The static types of the rule language, called kinds to keep them apart from MIR's types.

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Bool,
    /// A plain signed number; overflow fails the match.
    Int,
    /// An integer of a fixed width; arithmetic wraps.
    Bits,
    Float,
    Reg,
    Inst,
    Type,
    Pred,
    Flags,
    Opcode,
    Class,
    Bank,
    SubReg,
    Feature,
    Intrinsic,
    PhysReg,
    Operand,
    /// Match data: a Rust type that rules only pass along, by its place among the declared ones.
    Data(u16),
}

/// Each kind's name in rules, and its Rust type.
const BUILT_IN: [(Kind, &str, &str); 17] = [
    (Kind::Bool, "bool", "bool"),
    (Kind::Int, "int", "i64"),
    (Kind::Bits, "bits", "rllc_mir::Int"),
    (Kind::Float, "float", "rllc_mir::Float"),
    (Kind::Reg, "reg", "rllc_mir::VReg"),
    (Kind::Inst, "inst", "rllc_mir::Inst"),
    (Kind::Type, "type", "rllc_mir::Type"),
    (Kind::Pred, "pred", "rllc_mir::Predicate"),
    (Kind::Flags, "flags", "rllc_mir::InstFlags"),
    (Kind::Opcode, "opcode", "rllc_mir::Opcode"),
    (Kind::Class, "class", "rllc_mir::RegClass"),
    (Kind::Bank, "bank", "rllc_mir::RegBank"),
    (Kind::SubReg, "subreg", "rllc_mir::SubReg"),
    (Kind::Feature, "feature", "rllc_mir::Feature"),
    (Kind::Intrinsic, "intrinsic", "rllc_mir::Intrinsic"),
    (Kind::PhysReg, "physreg", "rllc_mir::PhysReg"),
    (Kind::Operand, "operand", "rllc_mir::Operand"),
];

impl Kind {
    pub(crate) fn built_in(name: &str) -> Option<Kind> {
        BUILT_IN.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The name and Rust type of a kind that is not match data.
    pub(crate) fn spellings(self) -> (&'static str, &'static str) {
        BUILT_IN.iter().find(|row| row.0 == self).map_or(("", ""), |row| (row.1, row.2))
    }

    /// Whether the executor holds it in one machine word.
    pub fn fits_word(self) -> bool {
        !matches!(self, Kind::Bits | Kind::Float | Kind::Operand | Kind::Data(_))
    }

    /// Whether an operand can hold it, and it is one machine word.
    pub(crate) fn is_word_operand(self) -> bool {
        use Kind::*;
        matches!(self, Int | Reg | Pred | SubReg | Intrinsic | PhysReg)
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self, Kind::Int | Kind::Bits)
    }
}
