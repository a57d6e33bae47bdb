//! LLVM's C++ for the functions of rules, and the reverse.
//!
//! A row is sound if, wherever its C++ is defined, the rules' text may give the same answer under
//! the contracts of passes/rules/prelude.rules. Export takes the first row of a function.

use rllc_mir::{InstFlags, Predicate};

use super::{Integer, IntegerType};

/// The type of a C++ expression.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Sort {
    Bool,
    /// A `std::optional` or a pointer, which can only be tested.
    Present,
    /// As a parameter, it takes any integer that is within these bounds.
    Number(Integer),
    /// A `uint64_t` of which all values occur. In a rule it is 64 `bits`.
    Word,
    /// An `APInt`.
    Bits,
    Float,
    /// A literal such as `1.0`.
    Double,
    Reg,
    Type,
    Pred,
    Opcode,
    Flags,
    /// `${mi}`, a pointer.
    Inst,
    // `${x}`, a `MachineOperand`, by what it holds.
    RegOperand,
    PredOperand,
    ImmOperand,
    IntOperand,
    FloatOperand,
    OtherOperand,
}

/// What must hold for a row's C++ to have a value.
#[derive(Clone, Copy)]
pub(crate) enum Needs {
    Nothing,
    /// The rule's function fails in just the other cases.
    Exactly(&'static str),
    /// The rule's function has a value in some of the other cases too.
    AtLeast(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub rules: &'static str,
    pub parameters: &'static [Sort],
    pub result: Sort,
    pub cpp: &'static str,
    pub needs: Needs,
}

const fn row(
    rules: &'static str,
    parameters: &'static [Sort],
    result: Sort,
    cpp: &'static str,
) -> Row {
    Row { rules, parameters, result, cpp, needs: Needs::Nothing }
}

impl Row {
    const fn needs(self, condition: &'static str) -> Row {
        Row { needs: Needs::Exactly(condition), ..self }
    }

    const fn needs_at_least(self, condition: &'static str) -> Row {
        Row { needs: Needs::AtLeast(condition), ..self }
    }
}

use Sort::*;
const WIDTH: Sort = Number(Integer::WIDTH);
const COUNT: Sort = Number(Integer::COUNT);
const SIZE: Sort = Number(Integer::SIZE);
const INT: Sort = Number(IntegerType::Int.any());
const INT64: Sort = Number(IntegerType::Int64.any());

#[rustfmt::skip]
pub(crate) const SHARED: &[Row] = &[
    // Operands and instructions.
    row("$0", &[RegOperand], Reg, "$0.getReg()"),
    row("$0", &[PredOperand], Pred, "$0.getPredicate()"),
    row("$0", &[Pred], Pred, "CmpInst::Predicate($0)"),
    row("$0", &[ImmOperand], INT64, "$0.getImm()"),
    row("$0", &[IntOperand], Bits, "$0.getCImm()->getValue()"),
    row("signed(sext($0, 64))", &[IntOperand], INT64, "$0.getCImm()->getSExtValue()"),
    row("zext($0, 64)", &[IntOperand], Word, "$0.getCImm()->getZExtValue()"),
    row("$0 == 0", &[IntOperand], Bool, "$0.getCImm()->isZero()"),
    row("$0 == 1", &[IntOperand], Bool, "$0.getCImm()->isOne()"),
    row("$0 == -1", &[IntOperand], Bool, "$0.getCImm()->isMinusOne()"),
    row("$0", &[FloatOperand], Float, "$0.getFPImm()->getValueAPF()"),
    row("$0 == $1", &[FloatOperand, Double], Bool, "$0.getFPImm()->isExactlyValue($1)"),
    row("opcode($0)", &[Inst], Opcode, "$0->getOpcode()"),
    row("opcode($0)", &[Reg], Opcode, "MRI.getVRegDef($0)->getOpcode()"),
    row("opcode(skip_copies($0))", &[Reg], Opcode, "getDefIgnoringCopies($0, MRI)->getOpcode()"),
    row("opcode(skip_copies($1)) == $0", &[Opcode, Reg], Present, "getOpcodeDef($0, $1, MRI)"),
    row("flags($0)", &[Inst], Flags, "$0->getFlags()"),
    row("flags($0) & $1 != no_flags", &[Inst, Flags], Bool, "$0->getFlag($1)"),
    row("skip_copies($0)", &[Reg], Reg, "getSrcRegIgnoringCopies($0, MRI)"),

    // Uses and legality.
    row("one_use($0)", &[Reg], Bool, "MRI.hasOneNonDBGUse($0)"),
    row("one_use($0)", &[Reg], Bool, "MRI.hasOneUse($0)"),
    row("one_user($0)", &[Reg], Bool, "MRI.hasOneNonDBGUser($0)"),
    row("use_count($0) == 0", &[Reg], Bool, "MRI.use_nodbg_empty($0)"),
    row("use_count($0)", &[Reg], INT64, "range_size(MRI.use_nodbg_operands($0))"),
    row("can_replace($0, $1)", &[Reg, Reg], Bool, "canReplaceReg($0, $1, MRI)"),
    row("before_legalizer()", &[], Bool, "Helper.isPreLegalize()"),
    row("legal($0, $1)", &[Opcode, Type], Bool, "Helper.isLegal({$0, {$1}})"),
    row("legal2($0, $1, $2)", &[Opcode, Type, Type], Bool, "Helper.isLegal({$0, {$1, $2}})"),
    row("legal3($0, $1, $2, $3)", &[Opcode, Type, Type, Type], Bool, "Helper.isLegal({$0, {$1, $2, $3}})"),
    row("allowed($0, $1)", &[Opcode, Type], Bool, "Helper.isLegalOrBeforeLegalizer({$0, {$1}})"),
    row("allowed2($0, $1, $2)", &[Opcode, Type, Type], Bool, "Helper.isLegalOrBeforeLegalizer({$0, {$1, $2}})"),
    row("before_legalizer() || legal3($0, $1, $2, $3)", &[Opcode, Type, Type, Type], Bool, "Helper.isLegalOrBeforeLegalizer({$0, {$1, $2, $3}})"),
    row("constant_allowed($0)", &[Type], Bool, "Helper.isConstantLegalOrBeforeLegalizer($0)"),

    // Constants.
    row("const($0)", &[Reg], Bits, "*getIConstantVRegVal($0, MRI)").needs("getIConstantVRegVal($0, MRI)"),
    row("exists(const($0))", &[Reg], Present, "getIConstantVRegVal($0, MRI)"),
    row("const($0)", &[Reg], Bits, "getIConstantFromReg($0, MRI)"),
    row("signed(const($0))", &[Reg], INT64, "*getIConstantVRegSExtVal($0, MRI)"),
    row("exists(signed(const($0)))", &[Reg], Present, "getIConstantVRegSExtVal($0, MRI)"),
    row("known_const($0)", &[Reg], Bits, "getIConstantVRegValWithLookThrough($0, MRI)->Value").needs("getIConstantVRegValWithLookThrough($0, MRI)"),
    row("exists(known_const($0))", &[Reg], Present, "getIConstantVRegValWithLookThrough($0, MRI)"),
    row("splat($0)", &[Reg], Bits, "*getIConstantSplatVal($0, MRI)").needs("getIConstantSplatVal($0, MRI)"),
    row("exists(splat($0))", &[Reg], Present, "getIConstantSplatVal($0, MRI)"),
    row("const_or_splat($0)", &[Reg], Bits, "*isConstantOrConstantSplatVector(*MRI.getVRegDef($0), MRI)").needs("isConstantOrConstantSplatVector(*MRI.getVRegDef($0), MRI)"),
    row("exists(const_or_splat($0))", &[Reg], Present, "isConstantOrConstantSplatVector(*MRI.getVRegDef($0), MRI)"),
    row("width($0) <= 64 && signed(const_or_splat($0)) == $1", &[RegOperand, INT64], Bool, "Helper.matchConstantOp($0, $1)"),
    row("signed(const($0)) == $1", &[Reg, INT64], Bool, "mi_match($0, MRI, m_SpecificICst($1))"),
    row("signed(const_or_splat($0)) == $1", &[Reg, INT64], Bool, "mi_match($0, MRI, m_SpecificICstOrSplat($1))"),
    row("const($0) == 0", &[Reg], Bool, "mi_match($0, MRI, m_ZeroInt())"),
    row("const($0) == -1", &[Reg], Bool, "mi_match($0, MRI, m_AllOnesInt())"),
    row("fconst($0)", &[Reg], Float, "getConstantFPVRegVal($0, MRI)->getValueAPF()").needs("getConstantFPVRegVal($0, MRI)"),
    row("exists(fconst($0))", &[Reg], Present, "getConstantFPVRegVal($0, MRI)"),
    row("fconst($0) == $1", &[Reg, Double], Bool, "getConstantFPVRegVal($0, MRI)->isExactlyValue($1)"),
    row("known_fconst($0)", &[Reg], Float, "getFConstantVRegValWithLookThrough($0, MRI, false)->Value").needs("getFConstantVRegValWithLookThrough($0, MRI, false)"),
    row("exists(known_fconst($0))", &[Reg], Present, "getFConstantVRegValWithLookThrough($0, MRI, false)"),
    row("fconst_or_splat($0)", &[Reg], Float, "*isConstantOrConstantSplatVectorFP(*MRI.getVRegDef($0), MRI)").needs("isConstantOrConstantSplatVectorFP(*MRI.getVRegDef($0), MRI)"),
    row("exists(fconst_or_splat($0))", &[Reg], Present, "isConstantOrConstantSplatVectorFP(*MRI.getVRegDef($0), MRI)"),
    row("fconst_or_splat($0) == $1", &[RegOperand, Double], Bool, "Helper.matchConstantFPOp($0, $1)"),
    row("$0 == $1", &[Float, Double], Bool, "$0.isExactlyValue($1)"),
    row("float_bits($0)", &[Float], Bits, "$0.bitcastToAPInt()"),

    // Analyses.
    row("known_zeros($0)", &[Reg], Bits, "VT->getKnownZeroes($0)"),
    row("known_zeros($0)", &[Reg], Bits, "VT->getKnownBits($0).Zero"),
    row("known_ones($0)", &[Reg], Bits, "VT->getKnownOnes($0)"),
    row("known_ones($0)", &[Reg], Bits, "VT->getKnownBits($0).One"),
    row("is_negative(known_zeros($0))", &[Reg], Bool, "VT->signBitIsZero($0)"),
    row("is_negative(known_zeros($0))", &[Reg], Bool, "VT->getKnownBits($0).isNonNegative()"),
    row("is_negative(known_ones($0))", &[Reg], Bool, "VT->getKnownBits($0).isNegative()"),
    row("known_ones($0) != 0", &[Reg], Bool, "VT->getKnownBits($0).isNonZero()"),
    row("leading_zeros(~known_zeros($0))", &[Reg], COUNT, "VT->getKnownBits($0).countMinLeadingZeros()"),
    row("trailing_zeros(~known_zeros($0))", &[Reg], COUNT, "VT->getKnownBits($0).countMinTrailingZeros()"),
    row("$1 & ~known_zeros($0) == 0", &[Reg, Bits], Bool, "VT->maskedValueIsZero($0, $1)"),
    row("sign_bits($0)", &[Reg], WIDTH, "VT->computeNumSignBits($0)"),
    row("never_nan($0)", &[Reg], Bool, "isKnownNeverNaN($0, MRI)"),
    row("never_poison($0)", &[Reg], Bool, "isGuaranteedNotToBePoison($0, MRI)"),
    row("never_undef_or_poison($0)", &[Reg], Bool, "isGuaranteedNotToBeUndefOrPoison($0, MRI)"),

    // Types.
    row("type($0)", &[Reg], Type, "MRI.getType($0)"),
    row("width($0)", &[Type], WIDTH, "$0.getScalarSizeInBits()"),
    row("size($0)", &[Type], SIZE, "$0.getSizeInBits().getKnownMinValue()"),
    row("size($0)", &[Type], SIZE, "$0.getSizeInBits().getFixedValue()"),
    row("size($0)", &[Type], SIZE, "$0.getSizeInBits()"),
    row("lanes($0)", &[Type], WIDTH, "$0.isVector() ? $0.getElementCount().getKnownMinValue() : 1"),
    row("lanes($0)", &[Type], WIDTH, "$0.getNumElements()"),
    row("element($0)", &[Type], Type, "$0.getScalarType()"),
    row("element($0)", &[Type], Type, "$0.getElementType()"),
    row("address_space($0)", &[Type], COUNT, "$0.getAddressSpace()").needs_at_least("$0.isPointer()"),
    row("is_scalar($0)", &[Type], Bool, "$0.isScalar()"),
    row("is_pointer($0)", &[Type], Bool, "$0.isPointer()"),
    row("is_vector($0)", &[Type], Bool, "$0.isVector()"),
    row("is_scalable($0)", &[Type], Bool, "$0.isScalableVector()"),
    row("is_vector($0) && !is_scalable($0)", &[Type], Bool, "$0.isFixedVector()"),
    row("is_vector($0) && is_pointer(element($0))", &[Type], Bool, "$0.isPointerVector()"),
    row("is_pointer(element($0))", &[Type], Bool, "$0.isPointerOrPointerVector()"),
    row("scalar($0)", &[INT], Type, "LLT::scalar($0)").needs("$0 > 0"),
    row("vector($0, $1)", &[INT, Type], Type, "LLT::scalarOrVector(ElementCount::getFixed($0), $1)").needs("$0 > 0"),
    row("vector($0, $1)", &[INT, Type], Type, "LLT::fixed_vector($0, $1)"),
    row("vector($0, scalar($1))", &[INT, INT], Type, "LLT::fixed_vector($0, $1)"),
    row("with_width($0, $1)", &[Type, INT], Type, "$0.changeElementType(LLT::scalar($1))").needs("$1 > 0"),
    row("with_width($0, $1)", &[Type, INT], Type, "$0.changeElementSize($1)"),

    // Predicates.
    row("inverse($0)", &[Pred], Pred, "CmpInst::getInversePredicate($0)"),
    row("swapped($0)", &[Pred], Pred, "CmpInst::getSwappedPredicate($0)"),
    row("is_signed($0)", &[Pred], Bool, "CmpInst::isSigned($0)"),
    row("is_unsigned($0)", &[Pred], Bool, "CmpInst::isUnsigned($0)"),
    row("$0 in [eq, ne]", &[Pred], Bool, "ICmpInst::isEquality($0)"),
    row("compare($0, $1, $2)", &[Pred, Bits, Bits], Bool, "ICmpInst::compare($1, $2, $0)"),

    // APInt.
    row("width($0)", &[Bits], WIDTH, "$0.getBitWidth()"),
    row("signed($0)", &[Bits], INT64, "$0.getSExtValue()").needs("$0.isSignedIntN(64)"),
    row("exists(signed($0))", &[Bits], Bool, "$0.isSignedIntN(64)"),
    row("signed(zext($0, 64))", &[Bits], INT64, "int64_t($0.getZExtValue())"),
    row("zext($0, 64)", &[Bits], Word, "$0.getZExtValue()"),
    row("active_bits($0) <= $1", &[Bits, COUNT], Bool, "$0.isIntN($1)"),
    row("bits($0, $1)", &[INT64, INT], Bits, "APInt(64, $0, true).sextOrTrunc($1)").needs("$1 > 0"),
    row("bits($0, 64)", &[INT64], Bits, "APInt(64, $0, true)"),
    row("bits(0, $0)", &[INT], Bits, "APInt::getZero($0)"),
    row("bits(-1, $0)", &[INT], Bits, "APInt::getAllOnes($0)"),
    row("zext($0, $1)", &[Bits, INT], Bits, "$0.zextOrTrunc($1)").needs("$1 > 0"),
    row("zext($0, $1)", &[Bits, INT], Bits, "$0.zext($1)"),
    row("zext($0, $1)", &[Bits, INT], Bits, "$0.trunc($1)"),
    row("sext($0, $1)", &[Bits, INT], Bits, "$0.sextOrTrunc($1)").needs("$1 > 0"),
    row("sext($0, $1)", &[Bits, INT], Bits, "$0.sext($1)"),
    row("$0 << $1", &[Bits, Bits], Bits, "$0.shl($1)"),
    row("$0 << $1", &[Bits, INT], Bits, "$0.shl($1)"),
    row("$0 >> $1", &[Bits, Bits], Bits, "$0.lshr($1)"),
    row("$0 >> $1", &[Bits, INT], Bits, "$0.lshr($1)"),
    row("ashr($0, $1)", &[Bits, INT], Bits, "$0.ashr($1)").needs_at_least("$1 >= 0 && $1 <= $0.getBitWidth()"),
    row("low_bits($0, $1)", &[INT, INT], Bits, "APInt::getLowBitsSet($1, $0)").needs_at_least("$1 > 0 && $0 >= 0 && $0 <= $1"),
    row("high_bits($0, $1)", &[INT, INT], Bits, "APInt::getHighBitsSet($1, $0)").needs_at_least("$1 > 0 && $0 >= 0 && $0 <= $1"),
    row("$0 == 0", &[Bits], Bool, "$0.isZero()"),
    row("$0 == 1", &[Bits], Bool, "$0.isOne()"),
    row("$0 == -1", &[Bits], Bool, "$0.isAllOnes()"),
    row("$0 == high_bits(1, width($0))", &[Bits], Bool, "$0.isMinSignedValue()"),
    row("$0 == high_bits(1, width($0))", &[Bits], Bool, "$0.isSignMask()"),
    row("$0 == ~high_bits(1, width($0))", &[Bits], Bool, "$0.isMaxSignedValue()"),
    row("$0 & ~$1 == 0", &[Bits, Bits], Bool, "$0.isSubsetOf($1)"),
    row("$0 & $1 != 0", &[Bits, Bits], Bool, "$0.intersects($1)"),
    row("is_negative($0)", &[Bits], Bool, "$0.isNegative()"),
    row("!is_negative($0)", &[Bits], Bool, "$0.isNonNegative()"),
    row("!is_negative($0) && $0 != 0", &[Bits], Bool, "$0.isStrictlyPositive()"),
    row("is_power_of_two($0)", &[Bits], Bool, "$0.isPowerOf2()"),
    row("is_mask($0)", &[Bits], Bool, "$0.isMask()"),
    row("is_shifted_mask($0)", &[Bits], Bool, "$0.isShiftedMask()"),
    row("trailing_zeros($0)", &[Bits], COUNT, "$0.countr_zero()"),
    row("count_ones($0)", &[Bits], COUNT, "$0.popcount()"),
    row("leading_zeros($0)", &[Bits], COUNT, "$0.countl_zero()"),
    row("active_bits($0)", &[Bits], COUNT, "$0.getActiveBits()"),
    row("is_power_of_two($0)", &[Word], Bool, "isPowerOf2_64($0)"),
    row("is_mask($0)", &[Word], Bool, "isMask_64($0)"),
];

/// For functions whose C++ is read back as something else, or which only built-in rules can call.
/// Those are then unknown conditions.
#[rustfmt::skip]
pub(crate) const EXPORT_ONLY: &[Row] = &[
    row("unsigned($0)", &[Bits], INT64, "int64_t($0.getZExtValue())").needs("$0.isIntN(63)"),
    row("log2($0)", &[Bits], COUNT, "$0.countr_zero()").needs("$0.isPowerOf2()"),
    row("imm($0)", &[OtherOperand], INT64, "$0.getImm()"),
    row("pred($0)", &[OtherOperand], Pred, "CmpInst::Predicate($0.getPredicate())"),
    row("int_operand($0)", &[OtherOperand], Bits, "$0.getCImm()->getValue()"),
    row("float_operand($0)", &[OtherOperand], Float, "$0.getFPImm()->getValueAPF()"),
    row("truncate_is_free($0, $1)", &[Type, Type], Bool, "Helper.getTargetLowering().isTruncateFree($0, $1, Helper.getContext())"),
    row("zext_is_free($0, $1)", &[Type, Type], Bool, "Helper.getTargetLowering().isZExtFree($0, $1, Helper.getContext())"),
    row("sext_is_cheaper($0, $1)", &[Type, Type], Bool, "Helper.getTargetLowering().isSExtCheaperThanZExt(getApproximateEVTForLLT($0, Helper.getContext()), getApproximateEVTForLLT($1, Helper.getContext()))"),
    row("commutes_with_shift($0)", &[Inst], Bool, "Helper.getTargetLowering().isDesirableToCommuteWithShift(*$0, !Helper.isPreLegalize())"),
    row("amount_type($0)", &[Type], Type, "Helper.getTargetLowering().getPreferredShiftAmountTy($0)"),
    row("true_value($0, $1)", &[Type, Bool], Number(Integer { ty: IntegerType::Int64, least: -1, most: 1 }), "getICmpTrueVal(Helper.getTargetLowering(), $0.isVector(), $1)"),
    row("is_integral_pointer($0)", &[Type], Bool, "!Helper.getDataLayout().isNonIntegralAddressSpace($0.getScalarType().getAddressSpace())"),
    row("is_nan($0)", &[Float], Bool, "$0.isNaN()"),
    row("has_flags($0, $1)", &[Inst, Flags], Bool, "($0->getFlags() & $1) == $1"),
    // `matchEqualDefs` would not do: it ignores flags, and takes two freezes for one value.
    row("same_value($0, $1)", &[Reg, Reg], Bool, "true").needs_at_least("$0 == $1"),
];

/// Other spellings of what the rows have. Export prints the second for the first.
#[rustfmt::skip]
pub(crate) const SHORTHANDS: &[(&str, &str)] = &[
    ("Helper.isPreLegalize() || Helper.isLegal($0)", "Helper.isLegalOrBeforeLegalizer($0)"),
    ("Helper.isPreLegalize() || Helper.isLegal({TargetOpcode::G_CONSTANT, {$0.getScalarType()}}) && (!$0.isVector() || Helper.isLegal({TargetOpcode::G_BUILD_VECTOR, {$0, $0.getScalarType()}}))", "Helper.isConstantLegalOrBeforeLegalizer($0)"),
    ("LLT::scalar($0).getScalarSizeInBits()", "$0"),
];

/// The calls with which an exported rule rewrites.
pub(crate) mod builder {
    pub const NEW_REGISTER: &str = "MRI.createGenericVirtualRegister($0)";
    pub const BUILD: &str = "B.buildInstr($0, $1, $2)";
    pub const BUILD_WITH_FLAGS: &str = "B.buildInstr($0, $1, $2, $3)";
    pub const CONSTANT: &str = "B.buildConstant($0, $1)";
    pub const FLOAT_CONSTANT: &str = "B.buildFConstant($0, $1)";
    pub const RESIZE: &str = "B.buildExtOrTrunc($0, $1, $2)";
    pub const REPLACE: &str = "Helper.replaceRegWith(MRI, $0, $1)";
    pub const ERASE: &str = "$0->eraseFromParent()";
}

/// The matchers that store a constant in a variable: whether that is an `APInt`, and an optional with
/// the same value.
#[rustfmt::skip]
pub(crate) const BINDERS: [(&str, bool, &str); 3] = [
    ("mi_match($0, MRI, m_ICst($1))", true, "getIConstantVRegVal($0, MRI)"),
    ("mi_match($0, MRI, m_ICst($1))", false, "getIConstantVRegSExtVal($0, MRI)"),
    ("mi_match($0, MRI, m_ICstOrSplat($1))", true, "isConstantOrConstantSplatVector(*MRI.getVRegDef($0), MRI)"),
];

/// Import reads the first as the second.
pub(crate) const SYNONYMS: &[(&str, &str)] = &[
    ("Helper.getValueTracking()", "VT"),
    ("Helper.getKnownBits()", "VT"),
    ("KB", "VT"),
    ("Helper.getBuilder()", "B"),
];

/// The flags of `MachineInstr` that change what an instruction means, and whether Combine.td
/// defines each.
pub(crate) const FLAGS: [(InstFlags, &str, bool); 15] = [
    (InstFlags::NUW, "NoUWrap", true),
    (InstFlags::NSW, "NoSWrap", true),
    (InstFlags::EXACT, "IsExact", true),
    (InstFlags::NNEG, "NonNeg", true),
    (InstFlags::INBOUNDS, "InBounds", true),
    (InstFlags::NNAN, "FmNoNans", true),
    (InstFlags::NINF, "FmNoInfs", true),
    (InstFlags::NSZ, "FmNsz", true),
    (InstFlags::ARCP, "FmArcp", true),
    (InstFlags::CONTRACT, "FmContract", true),
    (InstFlags::AFN, "FmAfn", true),
    (InstFlags::REASSOC, "FmReassoc", true),
    (InstFlags::DISJOINT, "Disjoint", false),
    (InstFlags::NUSW, "NoUSWrap", false),
    (InstFlags::SAMESIGN, "SameSign", false),
];

/// The flag that C++ calls `MachineInstr::NoUWrap`.
pub(crate) fn flag(name: &str) -> Option<InstFlags> {
    let name = name.strip_prefix("MachineInstr::")?.trim_start_matches("MIFlag::");
    let found = FLAGS.iter().find(|(_, each, _)| *each == name).map(|&(flag, ..)| flag);
    found.or((name == "NoFlags").then(InstFlags::empty))
}

/// As rules and MIR spell them.
pub(crate) fn flag_keywords(flags: InstFlags) -> Vec<&'static str> {
    let set = InstFlags::KEYWORDS.into_iter().filter(|&(_, flag)| flags.contains(flag));
    set.map(|(keyword, _)| keyword).collect()
}

/// `ICMP_EQ` or `FCMP_OLT`.
pub(crate) fn predicate_name(predicate: Predicate) -> String {
    let family = if predicate.is_float() { "FCMP" } else { "ICMP" };
    format!("{family}_{}", predicate.name().to_uppercase())
}
