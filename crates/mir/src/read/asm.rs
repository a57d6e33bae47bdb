//! The flag words of inline assembly, as other releases write them.
//!
//! A word names a register class by a number that shifts from release to release. The comment after
//! it has the class's name, and that is what counts.

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, fail};
use crate::asm::{Group, KINDS, MEMORY_CONSTRAINTS, OPTIONS, SYNTAXES, groups};
use crate::releases::{Difference, SUPPORTED};
use crate::{Operand, RegClass};

/// Marks a word that was spelled out, until its operands have been counted.
const SPELLED_OUT: i64 = 1 << 32;

fn option(word: &str) -> Option<i64> {
    OPTIONS.iter().chain(&SYNTAXES).find(|(_, name)| *name == word).map(|&(bit, _)| bit)
}

/// What follows the colon in the comment after the number `word`, somewhere in `text`.
fn name_in_comment(text: &str, word: u32) -> Option<&str> {
    let mut comments = text.split("*/").filter_map(|part| part.rsplit_once("/*"));
    let number = word.to_string();
    let (_, comment) = comments.find(|(before, _)| {
        before.trim_end().rsplit([' ', ',']).next().is_some_and(|last| last == number)
    })?;
    Some(comment.split_whitespace().next()?.split_once(':')?.1)
}

impl Reader<'_> {
    /// The rest of `sideeffect attdialect` or `regdef:GPR32`, if `first` starts one of them.
    pub(super) fn spelled_out_asm_word(
        &mut self,
        first: &str,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<Operand>> {
        let word = if let Some(mut word) = option(first) {
            while let Some(bit) = option({ *cursor }.word()) {
                cursor.identifier();
                word |= bit;
            }
            word
        } else if let Some(kind) = KINDS.iter().position(|kind| *kind == first) {
            i64::from(self.spelled_out_group(Group(kind as u32), cursor)?.0) | SPELLED_OUT
        } else {
            return Ok(None);
        };
        self.function.header.dialect.add(Difference::SymbolicAsm);
        Ok(Some(Operand::Imm(word)))
    }

    fn spelled_out_group(&self, mut group: Group, cursor: &mut Cursor<'_>) -> Result<Group> {
        if !cursor.starts_with("::") && cursor.mark(b':') {
            let start = cursor.offset();
            group = self.with_named_data(group, cursor.identifier(), start)?;
        }
        if cursor.eat_prefix("tiedto:$") {
            group = Group(group.with_data(cursor.integer()?).0 | Group::TIED);
        }
        Ok(Group(group.0 | if cursor.keyword("foldable") { Group::FOLDABLE } else { 0 }))
    }

    /// `group` with the register class or memory constraint called `name`.
    fn with_named_data(&self, group: Group, name: &str, offset: usize) -> Result<Group> {
        let is_named = |&class: &RegClass| self.facts.class(class).title() == name;
        let (what, found) = if group.is_memory() {
            let number = MEMORY_CONSTRAINTS.iter().position(|each| *each == name);
            ("memory constraint", number.map(|number| group.with_data(number as u16)))
        } else {
            ("register class", self.facts.all_classes().find(is_named).map(|c| group.with_class(c)))
        };
        let unknown = || fail(offset, format!("LLVM 22 has no {what} '{name}'; {SUPPORTED}"));
        found.map_or_else(unknown, Ok)
    }

    /// Brings the words of the instruction with this `text` into LLVM 22's form.
    #[inline(never)]
    pub(super) fn complete_asm(&mut self, text: &str, offset: usize) -> Result<()> {
        let is_spelled_out =
            |operand: &Operand| operand.as_imm().is_some_and(|word| word >> 32 == 1);
        if self.function.header.dialect.has(Difference::SymbolicAsm) {
            let mut index = crate::asm::OPTIONS_INDEX + 1;
            while let Some(&Operand::Imm(word)) = self.operands.get(index) {
                let mut group = Group(word as u32);
                if word & SPELLED_OUT != 0 {
                    let is_member = |each: &&Operand| {
                        !is_spelled_out(each)
                            && !each.is_implicit()
                            && !matches!(each, Operand::Metadata(_))
                    };
                    let more = self.operands.iter().skip(index + 2).take_while(is_member);
                    group = group.with_length(1 + more.count());
                    self.operands[index] = Operand::Imm(group.0.into());
                }
                index += 1 + group.length();
            }
            return Ok(());
        }
        for (index, group) in groups(&self.operands).collect::<Vec<_>>() {
            let Some(numbered) = group.class() else { continue };
            let Some(name) = name_in_comment(text, group.0) else {
                let register = self.operands.get(index + 1).and_then(|each| each.as_vreg());
                if register.and_then(|register| self.function.class(register)) != Some(numbered) {
                    self.seen.unnamed_asm_class.get_or_insert(offset);
                }
                continue;
            };
            let named = self.with_named_data(group, name, offset)?;
            self.operands[index] = Operand::Imm(named.0.into());
            let numbers = &mut self.function.header.dialect.class_numbers;
            let entry = named.class().map(|class| (class, group.data()));
            numbers.extend(entry.filter(|entry| entry.0 != numbered && !numbers.contains(entry)));
        }
        Ok(())
    }
}
