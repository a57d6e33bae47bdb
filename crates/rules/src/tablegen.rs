//! What to tell someone who writes a rule as TableGen, C++ or MIR would spell it.

/// LLVM's names, and what a rule says in their place.
const TRANSLATIONS: &[(&[&str], &str)] = &[
    (&["hasOneNonDBGUse", "hasOneUse", "HasOneUse", "m_OneUse", "m_OneNonDBGUse"], "one_use(%x)"),
    (&["getIConstantVRegVal", "m_ICst", "imm_pred", "ImmLeaf"], "const(c)"),
    (&["getIConstantVRegValWithLookThrough"], "known_const(c)"),
    (&["m_ICstOrSplat", "isConstantOrConstantSplatVector"], "const_or_splat(c)"),
    (&["getFConstantVRegValWithLookThrough", "m_GFCst", "fpimm"], "fconst(c)"),
    (&["getType", "GITypeOf"], "type(%x)"),
    (&["getSizeInBits"], "size(%x)"),
    (&["getScalarSizeInBits"], "width(%x)"),
    (&["getVRegDef"], "def(%x)"),
    (&["getDefIgnoringCopies"], "%x ~= ..."),
    (&["getKnownBits", "computeKnownBits"], "known_bits(%x)"),
    (&["computeNumSignBits"], "sign_bits(%x)"),
    (&["isKnownNeverNaN"], "never_nan(%x)"),
    (&["isGuaranteedNotToBePoison"], "never_poison(%x)"),
    (&["isGuaranteedNotToBeUndefOrPoison"], "never_undef_or_poison(%x)"),
    (&["isLegal"], "legal(OPCODE, type)"),
    (&["isLegalOrBeforeLegalizer"], "allowed(OPCODE, type)"),
    (&["isPowerOf2", "isPowerOf2_32", "isPowerOf2_64"], "is_power_of_two(c)"),
    (&["canReplaceReg"], "can_replace(%old, %new)"),
    (&["GIReplaceReg", "replaceRegWith", "replaceSingleDefInstWithReg"], "replace %old, %new"),
    (&["GIEraseRoot", "eraseFromParent", "eraseInst"], "erase root"),
    (&["GIVariadic"], ".."),
    (&["MIFlags"], "nuw G_ADD ..."),
    (&["wip_match_opcode"], "match G_ADD .."),
    (&["AddedComplexity"], "priority"),
    (&["intpred"], "eq"),
    (&["floatpred"], "f_oeq"),
    (&["intrinsic"], "@llvm.trap"),
];

/// How a rule writes what LLVM calls `name`.
pub fn translation(name: &str) -> Option<String> {
    let listed = TRANSLATIONS.iter().find(|(names, _)| names.contains(&name));
    let ours = listed.map(|(_, ours)| (*ours).to_owned()).or_else(|| spelling(name))?;
    Some(format!("in a rule, that is `{ours}`"))
}

/// Our spelling of a value type such as `v4i32`, or of a predicate such as `ICMP_EQ`.
pub fn spelling(name: &str) -> Option<String> {
    let float_predicate = |rest: &str| format!("f_{}", rest.to_lowercase());
    let ours = if let Some(rest) = name.strip_prefix("FCMP_") {
        float_predicate(rest)
    } else if let Some(rest) = name.strip_prefix("ICMP_").or(name.strip_prefix("SET")) {
        let rest = rest.to_lowercase();
        match &*rest {
            "lt" | "le" | "gt" | "ge" => format!("s{rest}"),
            _ if rest.starts_with('o') => float_predicate(&rest),
            _ => rest,
        }
    } else {
        let (shape, width) = name.rsplit_once(['i', 'f'])?;
        width.parse::<u16>().ok().filter(|&width| width == 1 || width % 8 == 0)?;
        format!("{}s{width}", shape.trim_end_matches('b'))
    };
    crate::constants::plain_constant(&ours).map(|_| ours)
}

/// The generic opcode that a SelectionDAG node such as `add` or `srl` would be.
pub fn generic_opcode(node: &str) -> String {
    match node {
        "srl" => "G_LSHR".into(),
        "sra" => "G_ASHR".into(),
        "setcc" => "G_ICMP".into(),
        _ => format!("G_{}", node.to_uppercase()),
    }
}

/// For a token that the parser did not expect, given the one after it.
pub fn syntax_hint(found: &str, next: &str) -> Option<&'static str> {
    Some(match (found, next) {
        ("def" | "defm" | "class" | "multiclass", _) => {
            "this is TableGen, and a rule is `rule NAME { match ... apply ... }`; TableGen is read from \
             a `.td` file"
        }
        ("include", _) => "every file sees the prelude and the target's rules without one",
        ("foreach", _) => "a loop is `for X in [...]`, after a rule's name or before an arm",
        (";", _) => "a statement ends with its line",
        ("#", _) => "`{NAME}` pastes a variable into a name, and `//` starts a comment",
        ("/", "*") => "`//` starts a comment",
        ("[", "{") => "a rule has no C++; write conditions after `when`, such as `one_use(%x)`",
        ("::", _) => "names need no namespace",
        ("(", _) if next.starts_with(|first: char| first.is_ascii_uppercase()) => {
            "a line is an instruction as in MIR, such as `%dst = G_ADD %x, %y`"
        }
        ("(", _) if crate::constants::parse_type(next).is_some() => {
            "a type follows a colon: `%x:s32`"
        }
        _ => return None,
    })
}

/// For `i32 1` and `float 1.0`.
pub fn typed_constant_hint(ty: &str, value: &str) -> Option<String> {
    let is_type = spelling(ty).is_some() || ["half", "float", "double"].contains(&ty);
    let function = if value.contains('.') { "fconst" } else { "const" };
    is_type.then(|| {
        format!(
            "a constant has no type before it; match its register with `{function}({value})`, and \
             build one with `const({value})`"
        )
    })
}

/// For `GPR32:$x` and `i32:$x`.
pub fn typed_capture_hint(ty: &str, name: &str) -> String {
    let ours = spelling(ty).unwrap_or_else(|| ty.to_lowercase());
    format!("TableGen's `{ty}:${name}` is `%{name}:{ours}` in a rule")
}
