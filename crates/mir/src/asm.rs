//! The flag words of inline assembly, and how MIR spells them out.
//!
//! After the text comes one word of options. Then each group of operands has a word before it, with
//! its kind, its length, and a register class, a memory constraint or the group that it is tied to.

use crate::{Facts, Function, Inst, Operand, RegClass};

pub(crate) const OPTIONS_INDEX: usize = 1;

/// In printing order.
pub(crate) const OPTIONS: [(i64, &str); 6] = [
    (1, "sideeffect"),
    (8, "mayload"),
    (16, "maystore"),
    (32, "isconvergent"),
    (2, "alignstack"),
    (64, "unwind"),
];
pub(crate) const SYNTAXES: [(i64, &str); 2] = [(0, "attdialect"), (4, "inteldialect")];

pub(crate) const KINDS: [&str; 8] =
    ["?", "reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "mem"];
const MEMORY_KIND: u32 = 6;

pub(crate) const MEMORY_CONSTRAINTS: [&str; 29] = [
    "?", "es", "i", "k", "m", "o", "v", "A", "Q", "R", "S", "T", "Um", "Un", "Uq", "Us", "Ut",
    "Uv", "Uy", "X", "Z", "ZB", "ZC", "Zy", "p", "ZQ", "ZR", "ZS", "ZT",
];

/// The word before a group of operands.
#[derive(Clone, Copy)]
pub(crate) struct Group(pub u32);

impl Group {
    pub const FOLDABLE: u32 = 1 << 30;
    pub const TIED: u32 = 1 << 31;
    const LENGTH_SHIFT: u32 = 3;
    const DATA_SHIFT: u32 = 16;
    const DATA: u32 = 0x3fff << Self::DATA_SHIFT;

    fn kind(self) -> u32 {
        self.0 % KINDS.len() as u32
    }

    pub fn length(self) -> usize {
        usize::from(self.0 as u16 >> Self::LENGTH_SHIFT)
    }

    pub fn with_length(self, length: usize) -> Group {
        Group(self.0 | u32::from((length << Self::LENGTH_SHIFT) as u16))
    }

    pub fn data(self) -> u16 {
        ((self.0 & Self::DATA) >> Self::DATA_SHIFT) as u16
    }

    pub fn with_data(self, data: u16) -> Group {
        Group(self.0 & !Self::DATA | u32::from(data) << Self::DATA_SHIFT & Self::DATA)
    }

    pub fn is_memory(self) -> bool {
        self.kind() == MEMORY_KIND && self.0 & Self::TIED == 0
    }

    pub fn class(self) -> Option<RegClass> {
        let has_class = !matches!(KINDS[self.kind() as usize], "imm") && self.kind() != MEMORY_KIND;
        self.data().checked_sub(1).filter(|_| has_class && self.0 & Self::TIED == 0).map(RegClass)
    }

    pub fn with_class(self, class: RegClass) -> Group {
        self.with_data(class.0 + 1)
    }

    fn describe(self, facts: &Facts) -> String {
        let mut text = KINDS[self.kind() as usize].to_owned();
        if self.kind() == MEMORY_KIND {
            let constraint = MEMORY_CONSTRAINTS.get(usize::from(self.data()));
            text += &format!(":{}", constraint.unwrap_or(&"?"));
        } else if let Some(class) = facts.all_classes().find(|&each| Some(each) == self.class()) {
            text += &format!(":{}", facts.class(class).title());
        }
        if self.0 & Self::TIED != 0 {
            text += &format!(" tiedto:${}", self.data());
        }
        if (1..=3).contains(&self.kind()) && self.0 & Self::FOLDABLE != 0 {
            text += " foldable";
        }
        text
    }
}

/// Each group's word, with its index among the operands.
pub(crate) fn groups(operands: &[Operand]) -> impl Iterator<Item = (usize, Group)> {
    let at = |index: usize| Some((index, Group(operands.get(index)?.as_imm()? as u32)));
    std::iter::successors(at(OPTIONS_INDEX + 1), move |&(index, group)| {
        at(index + 1 + group.length())
    })
}

/// The group that the operand at `index` starts, if it does.
pub(crate) fn group_at(function: &Function, inst: Inst, index: usize) -> Option<Group> {
    let mut later = groups(function.operands(inst)).skip_while(|&(start, _)| start < index);
    later.next().filter(|&(start, _)| start == index).map(|(_, group)| group)
}

/// An immediate spelled out, if it is one of the flag words.
pub(crate) fn describe(function: &Function, inst: Inst, index: usize) -> Option<String> {
    if index != OPTIONS_INDEX {
        return group_at(function, inst, index).map(|group| group.describe(function.facts()));
    }
    let word = function.operand(inst, index).as_imm()?;
    let syntax = SYNTAXES[usize::from(word & SYNTAXES[1].0 != 0)];
    let set = OPTIONS.into_iter().filter(|&(bit, _)| word & bit != 0).chain([syntax]);
    Some(set.map(|(_, name)| name).collect::<Vec<_>>().join(" "))
}
