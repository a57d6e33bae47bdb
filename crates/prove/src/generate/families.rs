//! The opcodes that generated functions are made of.

/// How an opcode's operands follow from the type of its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// This many operands of that type.
    Integer(usize),
    Float(usize),
    Division,
    /// This many operands, then an amount.
    Shift(usize),
    Overflow {
        has_carry: bool,
    },
    Widen,
    Narrow,
    FloatWiden,
    FloatNarrow,
    FromFloat,
    ToFloat,
    Compare,
    ThreeWay,
    Swap,
    Field,
    FromPointer,
    Clamp,
    InRegister,
    Select,
    Diamond,
    Load,
    Bitcast,
    Gather,
    Unmerge,
    Extract,
    Insert,
    Shuffle,
    Reduce,
}

use Shape::*;

/// Opcodes that share a shape and the flags that they may have. A name may come twice, for weight.
const FAMILIES: &[(&str, Shape, &[&str])] = &[
    ("ADD ADD ADD SUB SUB SUB MUL MUL", Integer(2), &["nuw", "nsw"]),
    ("OR OR OR", Integer(2), &["disjoint"]),
    ("AND AND AND XOR XOR SMIN SMAX UMIN UMAX UMULH SMULH", Integer(2), &[]),
    ("UADDSAT SADDSAT USUBSAT SSUBSAT ABDS ABDU", Integer(2), &[]),
    ("SMIN UMIN FMINNUM FMINNUM_IEEE", Clamp, &[]),
    ("SCMP UCMP", ThreeWay, &[]),
    ("BSWAP", Swap, &[]),
    ("UBFX SBFX", Field, &[]),
    ("PTRTOINT", FromPointer, &[]),
    (
        "FREEZE FREEZE ABS CTLZ CTTZ CTPOP CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF BITREVERSE",
        Integer(1),
        &[],
    ),
    ("UDIV SDIV", Division, &["exact"]),
    ("UREM SREM", Division, &[]),
    ("SHL SHL SHL", Shift(1), &["nuw", "nsw"]),
    ("LSHR LSHR LSHR ASHR ASHR", Shift(1), &["exact"]),
    ("ROTL ROTR USHLSAT SSHLSAT", Shift(1), &[]),
    ("FSHL FSHR", Shift(2), &[]),
    ("UADDO SADDO USUBO SSUBO UMULO SMULO", Overflow { has_carry: false }, &[]),
    ("UADDE SADDE USUBE SSUBE", Overflow { has_carry: true }, &[]),
    ("ZEXT ZEXT ZEXT", Widen, &["nneg"]),
    ("SEXT SEXT ANYEXT", Widen, &[]),
    ("TRUNC TRUNC TRUNC", Narrow, &["nuw", "nsw"]),
    ("SEXT_INREG SEXT_INREG", InRegister, &[]),
    ("ICMP ICMP ICMP", Compare, &["samesign"]),
    ("FCMP", Compare, &["nnan"]),
    ("SELECT SELECT SELECT SELECT", Select, &[]),
    ("PHI", Diamond, &[]),
    ("LOAD LOAD SEXTLOAD ZEXTLOAD", Load, &[]),
    ("FADD FSUB FMUL FDIV FMINNUM FMAXNUM FMINIMUM FMAXIMUM", Float(2), &["nnan", "nsz"]),
    ("FADD FSUB FMUL", Float(2), &["contract"]),
    ("FCOPYSIGN FMINNUM_IEEE FMAXNUM_IEEE", Float(2), &[]),
    ("FNEG FNEG FABS FSQRT FFLOOR FCANONICALIZE", Float(1), &[]),
    ("FMA", Float(3), &[]),
    ("FPEXT", FloatWiden, &[]),
    ("FPTRUNC", FloatNarrow, &[]),
    ("FPTOSI FPTOUI FPTOSI_SAT FPTOUI_SAT", FromFloat, &[]),
    ("SITOFP UITOFP", ToFloat, &[]),
    ("BITCAST", Bitcast, &[]),
    ("MERGE_VALUES MERGE_VALUES", Gather, &[]),
    ("UNMERGE_VALUES UNMERGE_VALUES", Unmerge, &[]),
    ("EXTRACT_VECTOR_ELT EXTRACT_VECTOR_ELT", Extract, &[]),
    ("INSERT_VECTOR_ELT", Insert, &[]),
    ("SHUFFLE_VECTOR SHUFFLE_VECTOR", Shuffle, &[]),
    ("VECREDUCE_ADD", Reduce, &[]),
];

/// An opcode's name without `G_`, its shape and its flags.
pub type Choice = (&'static str, Shape, &'static [&'static str]);

pub fn all_choices() -> impl Iterator<Item = Choice> {
    FAMILIES
        .iter()
        .flat_map(|&(names, shape, flags)| names.split(' ').map(move |n| (n, shape, flags)))
}
