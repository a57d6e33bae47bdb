//! Compiles opcodes and intrinsics.

use super::emit::{Emitter, Pool, identifier};
use super::registers::Classes;
use super::text::{Line, Text};
use super::{Constants, Result};
use crate::table::{
    ABSENT, EARLY_CLOBBER, INTRINSIC_TRAITS, IntrinsicRow, OPERAND_TRAITS, OperandInfo, ShapeRow,
};

/// LLVM's `OPERAND_GENERIC_0`.
const FIRST_TYPE_INDEX: u8 = 6;
const PSEUDO: u64 = 1 << 3;

pub fn compile(text: &Text, classes: &Classes, which: Constants, out: &mut Emitter) -> Result<()> {
    let (mut operands, mut implicit) = (Pool::default(), Pool::default());
    let (mut shapes, mut opcodes, mut operand_names) = (Vec::new(), Vec::new(), Vec::new());
    let num_shared = text.lines("shared_op").len();
    for line in text.lines("shared_op").iter().chain(text.lines("op")) {
        opcodes.extend(line.list(0)?.map(|name| (name, shapes.len() as u16)));
        let own = line.words.iter().skip(7).map(|w| operand(line, w, classes, &mut operand_names));
        let own: Vec<OperandInfo> = own.collect::<Result<_>>()?;
        let is_constrained =
            |each: &OperandInfo| each.tied_to != ABSENT || each.traits & EARLY_CLOBBER != 0;
        let first_of = |index| own.iter().position(|each| each.kind == FIRST_TYPE_INDEX + index);
        shapes.push(ShapeRow {
            typed_operands: [0, 1, 2, 3]
                .map(|index| first_of(index).map_or(u8::MAX, |at| at as u8)),
            has_operand_constraints: own.iter().any(is_constrained).into(),
            num_defs: line.number(1)?,
            size: line.number(2)?,
            properties: line.hexadecimal(3)?,
            ts_flags: line.hexadecimal(4)?,
            implicit_defs: implicit.add(line.numbers(5)?),
            implicit_uses: implicit.add(line.numbers(6)?),
            operands: operands.add(own),
        });
    }
    opcodes[num_shared..].sort_unstable();

    let (names, opcode_shapes): (Vec<_>, Vec<_>) = opcodes.into_iter().unzip();
    let is_pseudo =
        |opcode: usize| shapes[usize::from(opcode_shapes[opcode])].properties & PSEUDO != 0;
    let wanted =
        |opcode| which == Constants::AllOpcodes || opcode < num_shared || is_pseudo(opcode);
    out.constants("op", Some("Opcode"), names.iter().zip(0..).filter(|&(_, op)| wanted(op)));
    out.table("opcode_shapes", &opcode_shapes);
    out.table("shapes", &shapes);
    out.table("operands", &operands.rows);
    out.table("implicit_registers", &implicit.rows);
    out.names("operand_names", &operand_names)?;
    out.names("opcode_names", &names)
}

fn operand<'a>(
    line: &Line,
    word: &'a str,
    classes: &Classes,
    names: &mut Vec<&'a str>,
) -> Result<OperandInfo> {
    let mut fields = word.split(':');
    let kind = match fields.next().and_then(|kind| kind.split_at_checked(1)) {
        Some(("t", index)) => FIRST_TYPE_INDEX + line.parse::<u8>(index)?,
        Some(("g", "")) => 12,
        Some(("x", number)) => line.parse(number)?,
        Some((letter, "")) => line.position(&["u", "i", "r", "m", "p"], letter)? as u8,
        _ => return Err(line.unexpected(word)),
    };
    let mut operand = OperandInfo { class: ABSENT, tied_to: ABSENT, name: ABSENT, kind, traits: 0 };
    for field in fields {
        if let Some(position) = field.strip_prefix('=') {
            operand.tied_to = line.parse(position)?;
        } else if let Some(name) = field.strip_prefix('@') {
            operand.name = names.iter().position(|&known| known == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            }) as u16;
        } else if let Some(&class) = classes.get(field) {
            operand.class = class;
        } else {
            operand.traits |= 1 << line.position(&OPERAND_TRAITS, field)?;
        }
    }
    Ok(operand)
}

pub fn compile_intrinsics(text: &Text, out: &mut Emitter) -> Result<()> {
    let mut rows = Vec::new();
    for line in text.lines("intrinsic") {
        rows.push(IntrinsicRow {
            traits: line.traits(1, &INTRINSIC_TRAITS)?,
            immediate_arguments: line.numbers(2)?.iter().fold(0, |bits, at| bits | 1 << at),
        });
    }
    out.table("intrinsics", &rows);
    let names = text.names("intrinsic")?;
    let constants = names.iter().map(|name| identifier(name.trim_start_matches("llvm.")));
    out.constants("intrinsic", Some("Intrinsic"), constants.zip(0..));
    out.names("intrinsic_names", &names)
}
