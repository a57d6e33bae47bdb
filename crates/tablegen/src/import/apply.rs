//! The patterns of an apply, as the statements of an arm.
//!
//! LLVM 22 gives every new instruction the root's flags, after it has obeyed `MIFlags`. So
//! `(MIFlags (not ...))` can drop only a flag that comes from another instruction.

use indexmap::{IndexMap, IndexSet};
use rllc_mir::{InstFlags, op};

use super::expressions::Value;
use super::matching::{Arm, number, operand_sort, spell};
use super::patterns::{Alternative, Instruction, Operand, Patterns, TypeName};
use super::{Outcome, malformed, unreadable};
use crate::cpp::vocabulary::{Sort, flag_keywords};
use crate::type_classes::Classes;

/// How many inputs an instruction is given whose unbounded `GIVariadic` the apply repeats.
const INPUT_COUNTS: [usize; 5] = [2, 3, 4, 8, 16];

impl Alternative {
    /// Rules cannot pass on a list of operands, so there is an alternative for each length of one.
    pub fn with_lists_written_out(self) -> (Vec<Alternative>, Option<String>) {
        let built =
            self.applied.iter().flat_map(|all| &all.instructions).flat_map(|each| &each.operands);
        let used: IndexSet<&String> = built.filter_map(|operand| operand.name.as_ref()).collect();
        let list = self.matched.instructions.iter().find_map(|instruction| {
            let [
                fixed @ ..,
                Operand { name: Some(name), ty: Some(TypeName::Variadic(least, most)), .. },
            ] = &instruction.operands[instruction.results..]
            else {
                return None;
            };
            used.contains(name).then_some((name, fixed.len(), *least, *most))
        });
        let Some((name, fixed, least, most)) = list else { return (vec![self], None) };
        let lengths = INPUT_COUNTS.iter().filter_map(|count| count.checked_sub(fixed));
        let lengths =
            lengths.filter(|&length| length >= least && most.is_none_or(|most| length <= most));
        let lengths: Vec<usize> = lengths.collect();
        let is_complete = most.is_some_and(|most| lengths.len() + least > most);
        let note =
            format!("${name} is read only where its instruction has 2, 3, 4, 8 or 16 inputs");
        let with_length = |&length: &usize| {
            let mut alternative = self.clone();
            let built = alternative.applied.iter_mut().flat_map(|all| &mut all.instructions);
            for instruction in alternative.matched.instructions.iter_mut().chain(built) {
                let Some(at) =
                    instruction.operands.iter().position(|each| each.name.as_ref() == Some(name))
                else {
                    continue;
                };
                let member = |index| Operand {
                    name: Some(format!("{name}__{index}")),
                    ..Operand::default()
                };
                instruction.operands.splice(at..=at, (0..length).map(member));
            }
            alternative
        };
        (lengths.iter().map(with_length).collect(), (!is_complete).then_some(note))
    }
}

/// The apply of one arm.
struct Apply<'a> {
    patterns: &'a Patterns,
    /// Of names, and of the numbers in the apply, which are called by [`key`].
    classes: Classes<String>,
    /// For a class, a type as rules spell it. One that is stated goes before one that follows.
    types: IndexMap<String, String>,
    /// For each instruction, whether it is done, once it has been started.
    progress: Vec<Option<bool>>,
}

fn key(instruction: usize, position: usize, operand: &Operand) -> String {
    operand.name.clone().unwrap_or_else(|| format!("{instruction}.{position}"))
}

impl Apply<'_> {
    fn definition(&self, name: &str) -> Option<usize> {
        let is_named = |result: &Operand| result.name.as_deref() == Some(name);
        let mut instructions = self.patterns.instructions.iter();
        instructions.position(|each| each.operands[..each.results].iter().any(is_named))
    }

    fn inferred(&self, key: &String) -> Option<&String> {
        self.types.get(&self.classes.leader(key))
    }
}

impl Arm<'_> {
    pub fn add_apply(&mut self, matched: &Patterns, patterns: &Patterns) -> Outcome<()> {
        let mut apply = self.infer_types(matched, patterns)?;
        for index in 0..patterns.instructions.len() {
            self.build(&mut apply, index)?;
        }
        for [old, new] in &patterns.replacements {
            if !self.root_results.contains(old) || apply.definition(old).is_some() {
                return malformed(format!(
                    "GIReplaceReg cannot replace '{old}': it must be a result of the root that the apply does not define"
                ));
            } else if apply.definition(new).is_none() {
                self.matched_input(new)?;
                self.conditions.insert(format!("can_replace(%{old}, %{new})"));
            }
            self.statements.push(format!("replace %{old}, %{new}"));
        }
        let is_replaced =
            |name: &&String| patterns.replacements.iter().any(|[old, _]| old == *name);
        let mut kept = self.root_results.iter().filter(|name| !is_replaced(name));
        if let Some(name) = kept.find(|name| apply.definition(name).is_none()) {
            return malformed(format!("the apply must define or replace '{name}'"));
        } else if self.statements.is_empty() && !patterns.erases_root {
            return malformed("the apply is empty");
        } else if self.statements.is_empty() {
            self.statements.push("erase root".into());
        }
        Ok(())
    }

    fn infer_types<'p>(&self, matched: &Patterns, patterns: &'p Patterns) -> Outcome<Apply<'p>> {
        let mut classes = Classes::new();
        let built = patterns.instructions.iter();
        let all = || built.clone().chain(&matched.instructions).enumerate();
        let keys = |index, each: &Instruction| -> Vec<String> {
            each.operands.iter().enumerate().map(|(at, operand)| key(index, at, operand)).collect()
        };
        for (index, instruction) in all().filter(|(_, each)| each.intrinsic.is_none()) {
            let info = self.facts.opcode(instruction.opcode);
            classes.join_operands(info, instruction.results, &keys(index, instruction));
        }
        let mut types = IndexMap::new();
        for (index, instruction) in all() {
            for (key, operand) in keys(index, instruction).iter().zip(&instruction.operands) {
                if let Some(ty @ TypeName::Fixed(_)) = &operand.ty {
                    types.entry(classes.leader(key)).or_insert(self.stated_type(ty)?);
                }
            }
        }
        for (name, value) in self.names.iter().filter(|(_, value)| value.sort == Sort::RegOperand) {
            types.entry(classes.leader(name)).or_insert_with(|| format!("type({})", value.text));
        }
        for (index, instruction) in built.clone().enumerate() {
            for (key, operand) in keys(index, instruction).iter().zip(&instruction.operands) {
                if let Some(ty @ TypeName::Of(_)) = &operand.ty {
                    types.entry(classes.leader(key)).or_insert(self.stated_type(ty)?);
                }
            }
        }
        Ok(Apply { patterns, classes, types, progress: vec![None; built.len()] })
    }

    fn stated_type(&self, ty: &TypeName) -> Outcome<String> {
        match ty {
            TypeName::Fixed(ty) => Ok(ty.clone()),
            TypeName::Of(name)
                if self.names.get(name).is_some_and(|each| each.sort == Sort::RegOperand) =>
            {
                Ok(format!("type(%{name})"))
            }
            TypeName::Of(name) => {
                malformed(format!("GITypeOf names '{name}', which is no register of the match"))
            }
            TypeName::Variadic(..) => malformed("GIVariadic can only be used in a match"),
        }
    }

    /// The type that an operand of the apply states, or else the one that follows from its opcodes.
    fn type_of(&self, apply: &Apply<'_>, index: usize, position: usize) -> Outcome<Option<String>> {
        let operand = &apply.patterns.instructions[index].operands[position];
        let mut uses = apply.patterns.instructions.iter().flat_map(|each| &each.operands);
        let elsewhere = || {
            uses.find_map(|each| {
                each.ty.as_ref().filter(|_| each.name.is_some() && each.name == operand.name)
            })
        };
        let stated =
            operand.ty.as_ref().or_else(elsewhere).map(|ty| self.stated_type(ty)).transpose()?;
        Ok(stated.or_else(|| apply.inferred(&key(index, position, operand)).cloned()))
    }

    fn matched_input(&self, name: &str) -> Outcome<&Value> {
        match self.names.get(name) {
            _ if self.root_results.iter().any(|result| result == name) => {
                malformed(format!("the apply uses '{name}', whose definition it erases"))
            }
            Some(value) if value.sort != Sort::Inst => Ok(value),
            _ => malformed(format!(
                "'{name}' is no operand of the match, and the apply does not define it"
            )),
        }
    }

    /// Adds the statement for an instruction, after those for its inputs.
    fn build(&mut self, apply: &mut Apply<'_>, index: usize) -> Outcome<()> {
        match apply.progress[index].replace(false) {
            Some(false) => {
                return malformed("an instruction of the apply depends on its own result");
            }
            Some(true) => {}
            None => {
                let instruction = &apply.patterns.instructions[index];
                let positions = 0..instruction.operands.len();
                let terms = positions.map(|position| self.term(apply, index, position));
                let terms = terms.collect::<Outcome<Vec<_>>>()?;
                let statement = match instruction.opcode {
                    op::G_CONSTANT if instruction.operands[1].value.is_some() => {
                        self.constant(apply, index, &terms)?
                    }
                    _ => {
                        let line = spell(self.facts, instruction, &terms, "=", InstFlags::empty());
                        format!("raw {line} with {}", self.flags(instruction)?)
                    }
                };
                self.statements.push(statement);
            }
        }
        apply.progress[index] = Some(true);
        Ok(())
    }

    fn constant(&self, apply: &Apply<'_>, index: usize, terms: &[String]) -> Outcome<String> {
        let Some(ty) = &apply.patterns.instructions[index].operands[1].ty else {
            return malformed("the number of a G_CONSTANT needs a type, as in (i32 0)");
        };
        let (result, value, ty) = (&terms[0], &terms[1], self.stated_type(ty)?);
        // If the two types can differ, the copy makes the prover say so.
        Ok(match self.type_of(apply, index, 0)? {
            Some(own) if own == ty => format!("{result} = raw_const({value})"),
            _ => format!("raw {result} = COPY raw_const({value}):{ty}"),
        })
    }

    fn term(&mut self, apply: &mut Apply<'_>, index: usize, position: usize) -> Outcome<String> {
        let instruction = &apply.patterns.instructions[index];
        let (operand, opcode) =
            (&instruction.operands[position], self.facts.opcode_name(instruction.opcode));
        let (sort, ty) = (
            operand_sort(self.facts, instruction, position),
            self.type_of(apply, index, position)?,
        );
        match (&operand.name, operand.value) {
            (Some(name), Some(_)) => {
                malformed(format!("the number '{name}' of the apply cannot have a name"))
            }
            (Some(name), None) if position < instruction.results => match ty {
                _ if apply.definition(name) != Some(index) => {
                    malformed(format!("the apply defines '{name}' twice"))
                }
                _ if self.root_results.contains(name) => Ok(format!("%{name}")),
                _ if self.names.contains_key(name) => malformed(format!(
                    "the apply can redefine only the root's results, not '{name}'"
                )),
                Some(ty) => Ok(format!("%{name}:{ty}")),
                None => malformed(format!("the new register '{name}' needs a type")),
            },
            (Some(name), None) => match apply.definition(name) {
                Some(definition) => self.build(apply, definition).map(|()| format!("%{name}")),
                None => match self.matched_input(name)? {
                    Value { sort: Sort::IntOperand | Sort::FloatOperand, .. } => {
                        unreadable(format!("its apply repeats the constant operand '{name}'"))
                    }
                    value => Ok(value.text.clone()),
                },
            },
            (None, value) => match (sort, ty, number(value.unwrap_or_default())) {
                (Some(Sort::IntOperand), _, value) if instruction.opcode == op::G_CONSTANT => {
                    Ok(value)
                }
                (Some(Sort::RegOperand), Some(ty), value) => Ok(format!("const({value}):{ty}")),
                (Some(Sort::RegOperand), None, value) if instruction.intrinsic.is_none() => {
                    unreadable(format!(
                        "LLVM cannot infer a type for {value} in its {opcode}, and would build an \
                     immediate in place of a register; write (i32 {value}) or use GITypeOf"
                    ))
                }
                (Some(Sort::ImmOperand | Sort::RegOperand), None, value) => Ok(value),
                (.., value) => unreadable(format!("{opcode} cannot take the number {value} there")),
            },
        }
    }

    fn flags(&mut self, instruction: &Instruction) -> Outcome<String> {
        let (flags, mut parts) = (&instruction.flags, vec!["flags(root)".to_owned()]);
        let unset = flag_keywords(flags.unset).join(" | ");
        for name in &flags.copied {
            match self.names.get(name).filter(|value| value.sort == Sort::Inst) {
                Some(Value { text, .. }) if text == "root" => {}
                Some(Value { text, .. }) if unset.is_empty() => {
                    parts.push(format!("flags({text})"))
                }
                Some(Value { text, .. }) => parts.push(format!("flags({text}) & ~({unset})")),
                None => {
                    return malformed(format!(
                        "MIFlags names '{name}', which is no instruction of the match"
                    ));
                }
            }
        }
        if !unset.is_empty() {
            self.warnings.insert(format!(
                "LLVM 22 adds the root's flags after (MIFlags (not ...)), so the new {} still has the \
                 root's {unset}; exclude that in the match",
                self.facts.opcode_name(instruction.opcode)
            ));
        }
        parts.extend(flag_keywords(flags.set - flags.unset).into_iter().map(str::to_owned));
        Ok(parts.join(" | "))
    }
}
