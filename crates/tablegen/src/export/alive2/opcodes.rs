//! Generic opcodes in LLVM IR.

use rllc_facts::{Opcode, OpcodeInfo};
use rllc_mir::{InstFlags, Predicate, Type, is_float_operand, op};
use rllc_prove::possible_flags;

use super::ir::{Code, Value};
use crate::cpp::vocabulary::flag_keywords;
use crate::export::Outcome;

enum Form {
    Binary,
    Cast,
    Unary,
    Intrinsic,
    /// An intrinsic with a last argument that says whether some input gives poison.
    WithPoisonFlag(&'static str, bool),
    Other,
}

/// Unless the form says otherwise, IR's name is the opcode's, in lower case and without `G_`.
fn form(opcode: Opcode) -> Option<Form> {
    Some(match opcode {
        op::G_ADD | op::G_SUB | op::G_MUL | op::G_AND | op::G_OR | op::G_XOR => Form::Binary,
        op::G_SDIV | op::G_UDIV | op::G_SREM | op::G_UREM => Form::Binary,
        op::G_SHL | op::G_LSHR | op::G_ASHR => Form::Binary,
        op::G_FADD | op::G_FSUB | op::G_FMUL | op::G_FDIV | op::G_FREM => Form::Binary,
        op::G_ZEXT | op::G_SEXT | op::G_TRUNC | op::G_FPEXT | op::G_FPTRUNC => Form::Cast,
        op::G_FPTOSI | op::G_FPTOUI | op::G_SITOFP | op::G_UITOFP => Form::Cast,
        op::G_FNEG | op::G_FREEZE => Form::Unary,
        op::G_SMIN | op::G_SMAX | op::G_UMIN | op::G_UMAX | op::G_FSHL | op::G_FSHR => {
            Form::Intrinsic
        }
        op::G_CTPOP | op::G_BSWAP | op::G_BITREVERSE | op::G_FABS | op::G_FMA => Form::Intrinsic,
        _ if RENAMED_INTRINSICS.iter().any(|&(each, _)| each == opcode) => Form::Intrinsic,
        op::G_ABS => Form::WithPoisonFlag("abs", false),
        op::G_CTLZ | op::G_CTLZ_ZERO_UNDEF => Form::WithPoisonFlag("ctlz", opcode != op::G_CTLZ),
        op::G_CTTZ | op::G_CTTZ_ZERO_UNDEF => Form::WithPoisonFlag("cttz", opcode != op::G_CTTZ),
        op::COPY | op::G_IMPLICIT_DEF | op::G_CONSTANT | op::G_ICMP | op::G_FCMP => Form::Other,
        op::G_SELECT | op::G_SEXT_INREG | op::G_ANYEXT | op::G_ROTL | op::G_ROTR => Form::Other,
        _ => return None,
    })
}

const RENAMED_INTRINSICS: [(Opcode, &str); 13] = [
    (op::G_UADDSAT, "uadd.sat"),
    (op::G_SADDSAT, "sadd.sat"),
    (op::G_USUBSAT, "usub.sat"),
    (op::G_SSUBSAT, "ssub.sat"),
    (op::G_USHLSAT, "ushl.sat"),
    (op::G_SSHLSAT, "sshl.sat"),
    (op::G_FSQRT, "sqrt"),
    (op::G_FCOPYSIGN, "copysign"),
    (op::G_FCANONICALIZE, "canonicalize"),
    (op::G_FMINNUM, "minnum"),
    (op::G_FMAXNUM, "maxnum"),
    (op::G_FMINIMUM, "minimum"),
    (op::G_FMAXIMUM, "maximum"),
];

/// Whether its last input is an amount, which in IR has the type of the others.
pub(super) fn has_amount(opcode: Opcode) -> bool {
    matches!(opcode, op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_USHLSAT | op::G_SSHLSAT)
        || matches!(opcode, op::G_FSHL | op::G_FSHR | op::G_ROTL | op::G_ROTR)
}

pub(super) fn check(info: OpcodeInfo<'_>, results: usize) -> Outcome<()> {
    match rllc_facts::generic().find_opcode(info.name()).and_then(form) {
        Some(_) if results == 1 => Ok(()),
        _ => Err(format!("{} has no counterpart among IR's scalar instructions", info.name())),
    }
}

pub(super) struct Instruction<'a> {
    pub opcode: Opcode,
    pub name: String,
    pub ty: Type,
    pub flags: InstFlags,
    pub predicate: Predicate,
    pub inputs: &'a [Value],
}

/// `None` if IR has no such instruction at these types.
pub(super) fn build(code: &mut Code, instruction: Instruction<'_>) -> Option<Value> {
    let Instruction { opcode, name, ty, flags, predicate, inputs } = instruction;
    let (bits, gives_float) = (ty.bits(), is_float_operand(opcode, 0));
    let only_moves = matches!(opcode, op::COPY | op::G_FREEZE | op::G_SELECT);
    let flags = flags & possible_flags(opcode);
    let moves_floats = only_moves && (inputs.last()?.is_float || !flags.is_empty());
    let mut values = Vec::new();
    for (position, input) in (1..).zip(inputs) {
        let is_float = is_float_operand(opcode, position)
            || moves_floats && (opcode, position) != (op::G_SELECT, 1);
        if is_float && ![16, 32, 64].contains(&input.bits)
            || has_amount(opcode) && input.bits != bits
        {
            return None;
        }
        values.push(code.view(input, is_float));
    }
    let flags: String = flag_keywords(flags).into_iter().map(|flag| format!("{flag} ")).collect();
    let renamed = RENAMED_INTRINSICS
        .iter()
        .find(|&&(each, _)| each == opcode)
        .map(|&(_, name)| name.to_owned());
    let word = renamed.unwrap_or_else(|| {
        rllc_facts::generic().opcode_name(opcode).replace("G_", "").to_lowercase()
    });
    let operation = format!("{word} {flags}");
    let operation = operation.trim_end();
    // What leads up to the last line.
    let values = match (opcode, &values[..]) {
        (op::G_SEXT_INREG, [value, kept]) => {
            let amount = match kept.text.parse::<i64>() {
                Ok(kept) => Value::number(i64::from(bits) - kept, bits),
                Err(_) => {
                    let kept = code.resize("zext", kept, bits);
                    code.binary("sub", &Value::number(bits.into(), bits), &kept)
                }
            };
            vec![code.binary("shl", value, &amount), amount]
        }
        (op::G_ANYEXT, [value]) => {
            let (low, amount) =
                (code.resize("zext", value, bits), Value::number(value.bits.into(), bits));
            vec![code.binary("shl", &low.like("undef"), &amount), low]
        }
        _ => values,
    };
    code.wanted_name = Some(name);
    let result = match (form(opcode)?, opcode, &values[..]) {
        (Form::Binary, _, [a, b]) => code.binary(operation, a, b),
        (Form::Cast, _, [value]) if !gives_float || [16, 32, 64].contains(&bits) => {
            code.cast(operation, value, bits, gives_float)
        }
        (Form::Unary, _, [value]) => code.add(value, format!("{operation} {value}")),
        (Form::Intrinsic, ..) => code.intrinsic(&word, &flags, &values),
        (Form::WithPoisonFlag(name, is_set), _, [value]) => {
            code.intrinsic(name, "", &[value.clone(), Value::number(is_set.into(), 1)])
        }
        (_, op::COPY | op::G_CONSTANT, [value]) => value.clone(),
        (_, op::G_IMPLICIT_DEF, []) => Value::number(0, bits).like("undef"),
        (_, op::G_ICMP | op::G_FCMP, [a, b]) => {
            code.compare(&format!("{operation} {}", predicate.name()), a, b)
        }
        (_, op::G_SELECT, [condition, yes, no]) if condition.bits == 1 => {
            code.select(&flags, condition, yes, no)
        }
        (_, op::G_SEXT_INREG, [shifted, amount]) => code.binary("ashr", shifted, amount),
        (_, op::G_ANYEXT, [high, low]) => code.binary("or", low, high),
        (_, op::G_ROTL | op::G_ROTR, [value, amount]) => {
            let name = if opcode == op::G_ROTL { "fshl" } else { "fshr" };
            code.intrinsic(name, "", &[value, value, amount].map(Value::clone))
        }
        _ => return None,
    };
    code.wanted_name = None;
    (result.bits == bits).then_some(result)
}
