//! The comments that explain the flag words of inline assembly.

use crate::{Function, Inst, RegClass};

const EXTRA_INFO_INDEX: usize = 1;

/// The bits of the operand after the assembly text, in printing order.
const EXTRA_INFO: [(i64, &str); 6] = [
    (1, "sideeffect"),
    (8, "mayload"),
    (16, "maystore"),
    (32, "isconvergent"),
    (2, "alignstack"),
    (64, "unwind"),
];

const KINDS: [&str; 8] = ["?", "reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "mem"];

const MEMORY_CONSTRAINTS: [&str; 29] = [
    "?", "es", "i", "k", "m", "o", "v", "A", "Q", "R", "S", "T", "Um", "Un", "Uq", "Us", "Ut",
    "Uv", "Uy", "X", "Z", "ZB", "ZC", "Zy", "p", "ZQ", "ZR", "ZS", "ZT",
];

/// The comment for an immediate, if it is one of the flag words.
pub(super) fn comment(function: &Function, inst: Inst, index: usize) -> Option<String> {
    let operands = function.operands(inst);
    let word = operands[index].as_imm()?;
    if index == EXTRA_INFO_INDEX {
        let set = EXTRA_INFO.iter().filter(|entry| word & entry.0 != 0).map(|entry| entry.1);
        let dialect = if word & 4 == 0 { "attdialect" } else { "inteldialect" };
        return Some(set.chain([dialect]).collect::<Vec<_>>().join(" "));
    }
    // Each flag word counts the operands that follow it.
    let mut group = EXTRA_INFO_INDEX + 1;
    while group < index {
        group += 1 + (operands[group].as_imm()? as u16 >> 3) as usize;
    }
    (group == index).then(|| describe_group(function, word as u32))
}

fn describe_group(function: &Function, word: u32) -> String {
    let (kind, data, is_tied) = (word as usize % 8, (word >> 16) as u16 & 0x7fff, word >> 31 != 0);
    let mut text = KINDS[kind].to_owned();
    let class = (data & 0x3fff).checked_sub(1).map(RegClass);
    match KINDS[kind] {
        "mem" if kind == 6 => {
            text += &format!(":{}", MEMORY_CONSTRAINTS.get(usize::from(data)).unwrap_or(&"?"))
        }
        "imm" => {}
        _ if is_tied => {}
        _ => {
            if let Some(class) = function.facts().all_classes().find(|&each| Some(each) == class) {
                text += &format!(":{}", function.facts().class(class).title());
            }
        }
    }
    if is_tied {
        text += &format!(" tiedto:${data}");
    }
    if (1..=3).contains(&kind) && word & 1 << 30 != 0 {
        text += " foldable";
    }
    text
}
