//! Compiles registers, sub-register indices, masks, classes and banks.

use std::collections::HashMap;

use super::Result;
use super::emit::{Emitter, Pool, push_bit_row};
use super::text::{Line, Text};
use crate::table::{
    ABSENT, BankRow, ClassRow, Part, REGISTER_TRAITS, RegisterRow, Scalars, SubRegRow, VALUE_KINDS,
    ValueType, bit_row, has_bit,
};

/// Class numbers by name.
pub type Classes<'a> = HashMap<&'a str, u16>;

/// Wider register tuples get no constant: there are thousands, and nobody would type them.
const LONGEST_CONSTANT: usize = 32;

pub fn compile<'a>(text: &Text<'a>, out: &mut Emitter) -> Result<Classes<'a>> {
    compile_subregs(text, out)?;
    let mut registers = compile_registers(text, out)?;
    let classes = compile_classes(text, &mut registers, out)?;
    out.table("registers", &registers);
    compile_banks(text, classes.len(), out)?;

    let mut masks = Vec::new();
    for line in text.lines("mask") {
        push_bit_row(&mut masks, registers.len(), &line.numbers(1)?);
    }
    out.table("mask_bits", &masks);
    let names = text.names("mask")?;
    out.names("mask_names", &lower_case(&names))?;
    out.constants("mask", Some("RegMask"), names.iter().zip(0..));
    Ok(classes)
}

fn lower_case(names: &[impl AsRef<str>]) -> Vec<String> {
    names.iter().map(|name| name.as_ref().to_ascii_lowercase()).collect()
}

fn compile_subregs(text: &Text, out: &mut Emitter) -> Result<()> {
    let mut rows = vec![SubRegRow { lanes: u64::MAX, offset: 0, size: 0 }];
    for line in text.lines("subreg") {
        let (offset, size) = (line.number(1)?, line.number(2)?);
        rows.push(SubRegRow { lanes: line.hexadecimal(3)?, offset, size });
    }
    out.table("subregs", &rows);
    let names = text.names("subreg")?;
    out.constants("subreg", Some("SubReg"), names.iter().zip(1..));
    out.names("subreg_names", &[&[""], &names[..]].concat())
}

/// Reads `index:value` pairs. Negative values wrap.
fn parts(line: &Line, at: usize) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for item in line.list(at)? {
        parts.push(match item.split_once(':') {
            Some((index, value)) => {
                Part { index: line.parse(index)?, value: line.parse::<i32>(value)? as u16 }
            }
            None => Part { index: line.parse(item)?, value: ABSENT },
        });
    }
    parts.sort_by_key(|part| part.index);
    Ok(parts)
}

/// Spells out `VGPR4..6` as `VGPR4_VGPR5_VGPR6`.
fn register_name(line: &Line) -> Result<String> {
    let name = line.word(0)?;
    let Some((first, last)) = name.split_once("..") else { return Ok(name.to_owned()) };
    let prefix = first.trim_end_matches(|c: char| c.is_ascii_digit());
    let numbers = line.parse::<u32>(&first[prefix.len()..])?..=line.parse(last)?;
    Ok(numbers.map(|number| format!("{prefix}{number}")).collect::<Vec<_>>().join("_"))
}

fn compile_registers(text: &Text, out: &mut Emitter) -> Result<Vec<RegisterRow>> {
    let (mut all_parts, mut units) = (Pool::default(), Pool::default());
    let layouts = text.lines("parts").iter().map(|line| Ok(all_parts.add(parts(line, 0)?)));
    let layouts = layouts.collect::<Result<Vec<_>>>()?;
    let mut names = vec!["NOREG".to_owned()];
    let mut rows = vec![RegisterRow { dwarf: -1, minimal_class: ABSENT, ..Default::default() }];
    let mut dwarf_owners = Vec::new();
    for line in text.lines("reg") {
        if line.list(5)?.any(|word| word == "owns_dwarf") {
            dwarf_owners.push(rows.len() as u16);
        }
        names.push(register_name(line)?);
        rows.push(RegisterRow {
            parts: *layouts
                .get(line.number::<usize>(1)?)
                .ok_or_else(|| line.unexpected("parts"))?,
            units: units.add(line.numbers(2)?),
            encoding: line.number(3)?,
            dwarf: line.number_or(4, -1)?,
            traits: line.traits(5, &REGISTER_TRAITS)?,
            minimal_class: ABSENT,
        });
    }
    dwarf_owners.sort_by_key(|&owner| rows[usize::from(owner)].dwarf);
    out.table("dwarf_owners", &dwarf_owners);
    out.table("register_parts", &all_parts.rows);
    out.table("register_units", &units.rows);
    out.names("register_names", &lower_case(&names))?;
    let constants =
        names.iter().zip(0..).skip(1).filter(|(name, _)| name.len() <= LONGEST_CONSTANT);
    out.constants("reg", Some("PhysReg"), constants);

    let num_units = units.rows.iter().max().map_or(0, |&last| u32::from(last) + 1);
    let direct_flag_bits = text.lines("direct_flag_bits").first().map_or(Ok(0), |l| l.number(0))?;
    out.table("scalars", &[Scalars { direct_flag_bits, num_units }]);
    Ok(rows)
}

/// Reads LLVM's spelling of a value type: `i32`, `v4f16`, `nxv2i64`.
fn value_type(line: &Line, name: &str) -> Result<ValueType> {
    let is_digit = |c: char| c.is_ascii_digit();
    let scalable = name.starts_with("nxv");
    let vector = name.strip_prefix("nxv").or(name.strip_prefix('v'));
    let element = vector.unwrap_or(name).trim_start_matches(is_digit);
    let prefix = element.trim_end_matches(is_digit);
    let Some(kind) = VALUE_KINDS.iter().position(|&kind| kind == prefix) else {
        return Ok(ValueType { kind: VALUE_KINDS.len() as u8, ..Default::default() });
    };
    let number = |digits: &str| if digits.is_empty() { Ok(0) } else { line.parse(digits) };
    Ok(ValueType {
        element_bits: number(&element[prefix.len()..])?,
        lanes: number(vector.map_or("", |vector| &vector[..vector.len() - element.len()]))?,
        kind: kind as u8,
        scalable: scalable.into(),
    })
}

fn compile_classes<'a>(
    text: &Text<'a>,
    registers: &mut [RegisterRow],
    out: &mut Emitter,
) -> Result<Classes<'a>> {
    let names = text.names("class")?;
    let (mut members, mut all_parts, mut types) =
        (Pool::default(), Pool::default(), Pool::default());
    let (mut rows, mut member_bits, mut subclass_bits) = (Vec::new(), Vec::new(), Vec::new());
    for (line, class) in text.lines("class").iter().zip(0u16..) {
        let own_members = line.numbers(7)?;
        push_bit_row(&mut member_bits, registers.len(), &own_members);
        push_bit_row(&mut subclass_bits, names.len(), &line.numbers(8)?);
        for &member in &own_members {
            let best = &mut registers[usize::from(member)].minimal_class;
            let subclasses = |of: u16| bit_row(&subclass_bits, of.into(), names.len());
            if *best == ABSENT || has_bit(subclasses(*best), class.into()) {
                *best = class;
            }
        }
        let own_types = line.list(6)?.map(|name| value_type(line, name));
        rows.push(ClassRow {
            size: line.number(1)?,
            spill_size: line.number(2)?,
            allocatable: line.traits(3, &["allocatable"])? as u8,
            ts_flags: line.number(4)?,
            bank: line.number_or(5, ABSENT)?,
            types: types.add(own_types.collect::<Result<_>>()?),
            members: members.add(own_members),
            parts: all_parts.add(parts(line, 9)?),
        });
    }
    out.table("classes", &rows);
    out.table("class_members", &members.rows);
    out.table("class_member_bits", &member_bits);
    out.table("subclass_bits", &subclass_bits);
    out.table("class_parts", &all_parts.rows);
    out.table("value_types", &types.rows);
    out.names("class_names", &lower_case(&names))?;
    out.names("class_titles", &names)?;
    out.constants("class", Some("RegClass"), names.iter().zip(0..));
    Ok(names.into_iter().zip(0..).collect())
}

fn compile_banks(text: &Text, num_classes: usize, out: &mut Emitter) -> Result<()> {
    let (mut rows, mut covered) = (Vec::new(), Vec::new());
    for line in text.lines("bank") {
        rows.push(BankRow { max_size: line.number(1)? });
        push_bit_row(&mut covered, num_classes, &line.numbers(2)?);
    }
    out.table("banks", &rows);
    out.table("bank_bits", &covered);
    let names = text.names("bank")?;
    out.constants("bank", Some("RegBank"), names.iter().zip(0..));
    out.names("bank_names", &lower_case(&names))?;
    out.names("bank_titles", &names)
}
