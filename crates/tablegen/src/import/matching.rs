//! The match of one alternative, as the lines and conditions of an arm.
//!
//! LLVM finds definitions through copies, and takes two uses of a name for equal if they are copies of
//! one register. A name means its first use, going depth first from the root.

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use rllc_facts::{Facts, OperandKind, Property};
use rllc_mir::{InstFlags, Predicate, op};

use super::expressions::Value;
use super::patterns::{Alternative, Instruction, Operand, TypeName};
use super::{Outcome, malformed, unreadable};
use crate::cpp::vocabulary::{Sort, flag_keywords};

/// Bounds the depth of the recursion on instructions.
const INSTRUCTION_LIMIT: usize = 100;

pub(super) struct Arm<'a> {
    pub facts: &'a Facts,
    /// The root comes last.
    lines: Vec<String>,
    pub conditions: IndexSet<String>,
    pub statements: Vec<String>,
    /// What each name of the match stands for.
    pub names: IndexMap<String, Value>,
    /// For each instruction with a name, the names of its operands.
    pub operand_names: IndexMap<String, Vec<Option<String>>>,
    pub root_results: Vec<String>,
    pub unread_guards: IndexSet<String>,
    pub warnings: IndexSet<String>,
    /// How many names of its own it has made.
    made: usize,
}

/// What an operand of the instruction holds.
pub(super) fn operand_sort(
    facts: &Facts,
    instruction: &Instruction,
    position: usize,
) -> Option<Sort> {
    let info = facts.opcode(instruction.opcode);
    let kind = info.operands().get(position).map(|operand| operand.kind());
    Some(match (instruction.opcode, position, kind) {
        _ if position < instruction.results || instruction.intrinsic.is_some() => Sort::RegOperand,
        (op::COPY, ..) => Sort::RegOperand,
        (op::G_ICMP | op::G_FCMP, 1, _) => Sort::PredOperand,
        (op::G_CONSTANT | op::G_VSCALE | op::G_STEP_VECTOR, ..) => Sort::IntOperand,
        (op::G_FCONSTANT, ..) => Sort::FloatOperand,
        (op::G_IS_FPCLASS, 2, _) => Sort::ImmOperand,
        // The targets' own generic opcodes do not tell registers from immediates reliably.
        (opcode, _, Some(OperandKind::GenericImmediate)) if opcode.is_target_specific() => {
            return None;
        }
        (.., Some(OperandKind::GenericImmediate | OperandKind::Immediate)) => Sort::ImmOperand,
        (.., Some(OperandKind::GenericType(_) | OperandKind::Register)) => Sort::RegOperand,
        (.., None) if info.is(Property::Variadic) => Sort::RegOperand,
        _ => return None,
    })
}

/// The state of the walk from the root.
struct Walk<'a> {
    instructions: &'a [Instruction],
    is_reached: Vec<bool>,
    /// The types that the apply gives names, which LLVM checks in the match.
    stated_types: IndexMap<&'a str, &'a str>,
}

impl Walk<'_> {
    fn definition(&self, name: &str) -> Option<usize> {
        let is_named = |result: &Operand| result.name.as_deref() == Some(name);
        self.instructions.iter().position(|each| each.operands[..each.results].iter().any(is_named))
    }
}

impl<'a> Arm<'a> {
    pub fn new(alternative: &Alternative, facts: &'a Facts) -> Outcome<Arm<'a>> {
        let Alternative { root, matched, applied, .. } = alternative;
        let instructions = &matched.instructions[..];
        let count = instructions.len() + applied.as_ref().map_or(0, |all| all.instructions.len());
        if matched.erases_root || !matched.replacements.is_empty() {
            return malformed("GIReplaceReg and GIEraseRoot belong in an apply");
        } else if count > INSTRUCTION_LIMIT {
            return unreadable(format!("it has over {INSTRUCTION_LIMIT} instructions"));
        }
        let built =
            applied.iter().flat_map(|all| &all.instructions).flat_map(|each| &each.operands);
        let stated_types = built.filter_map(|operand| match (&operand.name, &operand.ty) {
            (Some(name), Some(TypeName::Fixed(ty))) => Some((&**name, &**ty)),
            _ => None,
        });
        let is_reached = vec![false; instructions.len()];
        let mut walk = Walk { instructions, is_reached, stated_types: stated_types.collect() };
        let named = instructions.iter().position(|each| each.name.as_ref() == Some(root));
        let Some(root) = named.or_else(|| walk.definition(root)) else {
            return malformed(format!("the match has no root '{root}'"));
        };
        let results = instructions[root].operands[..instructions[root].results].iter();
        let (lines, conditions, statements, names, operand_names, unread_guards, warnings) =
            Default::default();
        let root_results = results.filter_map(|result| result.name.clone()).collect();
        let mut arm = Arm {
            facts,
            lines,
            conditions,
            statements,
            names,
            operand_names,
            root_results,
            unread_guards,
            warnings,
            made: 0,
        };
        arm.add_line(&mut walk, root, true)?;
        if let Some(unused) = walk.is_reached.iter().position(|&is_reached| !is_reached) {
            let name = facts.opcode_name(instructions[unused].opcode);
            return malformed(format!("the root does not use the result of the matched {name}"));
        }
        Ok(arm)
    }

    /// A name that TableGen's cannot clash with. The prover prefers any other name to it.
    pub fn fresh(&mut self, stem: &str) -> String {
        self.made += 1;
        format!("_{stem}_{}", self.made)
    }

    /// Puts a predicate that a condition fixes into the pattern, where it spares the prover the others.
    pub fn settle_predicates(&mut self) {
        let is_predicate = |name: &str| {
            Predicate::integer(name)
                .or(name.strip_prefix("f_").and_then(Predicate::float))
                .is_some()
        };
        while let Some((index, name, value)) =
            self.conditions.iter().enumerate().find_map(|(index, condition)| {
                let (name, value) =
                    condition.split_once(" == ").filter(|&(_, value)| is_predicate(value))?;
                let is_captured =
                    self.lines.iter().any(|line| line.contains(&format!(" pred({name})")));
                is_captured.then(|| (index, name.to_owned(), value.to_owned()))
            })
        {
            let is_name_letter =
                |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '%');
            let settled =
                |text: &String| -> String {
                    let text = text.replace(&format!(" pred({name})"), &format!(" {value}"));
                    let pieces = text.split_inclusive(|letter| !is_name_letter(letter));
                    let is_it =
                        |piece: &str| piece.trim_end_matches(|last| !is_name_letter(last)) == name;
                    pieces
                        .map(|piece| {
                            if is_it(piece) {
                                piece.replacen(&name, &value, 1)
                            } else {
                                piece.into()
                            }
                        })
                        .collect()
                };
            self.conditions.shift_remove_index(index);
            self.conditions = self.conditions.iter().map(settled).collect();
            self.lines = self.lines.iter().map(settled).collect();
            self.statements = self.statements.iter().map(settled).collect();
        }
    }

    fn add_line(&mut self, walk: &mut Walk<'_>, index: usize, is_root: bool) -> Outcome<()> {
        walk.is_reached[index] = true;
        let instruction = &walk.instructions[index];
        let Instruction { operands, flags, results, .. } = instruction;
        let first_result = operands[..*results].first().and_then(|result| result.name.as_ref());
        let this =
            first_result.filter(|_| !is_root).map_or("root".into(), |name| format!("%{name}"));
        let mut terms = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            terms.push(match (&operand.ty, &operand.name) {
                (&Some(TypeName::Variadic(least, most)), _) => {
                    if position + 1 < operands.len() || instruction.opcode == op::G_UNMERGE_VALUES {
                        return malformed(
                            "GIVariadic must be the last operand, and stand for inputs",
                        );
                    }
                    let before = position + usize::from(instruction.intrinsic.is_some());
                    self.conditions.insert(format!("operand_count({this}) >= {}", before + least));
                    self.conditions.extend(
                        most.map(|most| format!("operand_count({this}) <= {}", before + most)),
                    );
                    "..".to_owned()
                }
                (Some(TypeName::Of(_)), _) => {
                    return malformed("GITypeOf can only be used in an apply");
                }
                (_, Some(name)) if position < *results => {
                    if walk.definition(name) != Some(index) {
                        return malformed(format!("the match defines '{name}' twice"));
                    }
                    self.names
                        .insert(name.clone(), Value::new(Sort::RegOperand, format!("%{name}")));
                    format!("%{name}{}", annotation(walk, operand))
                }
                _ => self.input(walk, instruction, position)?,
            });
        }
        if !flags.copied.is_empty() {
            return malformed("MIFlags can name an instruction only in an apply");
        } else if !flags.unset.is_empty() {
            let unset = flag_keywords(flags.unset).join(" | ");
            self.conditions.insert(format!("flags({this}) & ({unset}) == no_flags"));
        }
        if let Some(name) = &instruction.name {
            self.names.insert(name.clone(), Value::new(Sort::Inst, this));
            self.operand_names
                .insert(name.clone(), operands.iter().map(|each| each.name.clone()).collect());
            if instruction.intrinsic.is_some() {
                self.operand_names[name].insert(*results, None);
            }
        }
        let line =
            spell(self.facts, instruction, &terms, if is_root { "=" } else { "~=" }, flags.set);
        self.lines.push(line);
        Ok(())
    }

    fn input(
        &mut self,
        walk: &mut Walk<'_>,
        instruction: &Instruction,
        position: usize,
    ) -> Outcome<String> {
        let operand = &instruction.operands[position];
        let sort = operand_sort(self.facts, instruction, position);
        let (Some(Sort::RegOperand), Some(name)) = (sort, &operand.name) else {
            return self.other_input(instruction, operand, sort);
        };
        let literal = operand.value.map(|value| format!(" @ literal({})", number(value)));
        let rest = format!("{}{}", annotation(walk, operand), literal.unwrap_or_default());
        if self.root_results.contains(name) {
            return malformed(format!("the match uses '{name}', which the root defines"));
        } else if let Some(first) = self.names.get(name).cloned() {
            if first.sort != Sort::RegOperand {
                return malformed(format!("'{name}' is a register in only one of its uses"));
            }
            let again = self.fresh(name);
            self.conditions.insert(format!("skip_copies(%{again}) == skip_copies(%{name})"));
            return Ok(format!("%{again}{rest}"));
        }
        self.names.insert(name.clone(), Value::new(Sort::RegOperand, format!("%{name}")));
        if let Some(definition) = walk.definition(name) {
            self.add_line(walk, definition, false)?;
        }
        Ok(format!("%{name}{rest}"))
    }

    /// An operand that is not a register with a name. `sort` is `None` for a mask, a block or the like.
    fn other_input(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        sort: Option<Sort>,
    ) -> Outcome<String> {
        let opcode = self.facts.opcode_name(instruction.opcode);
        let (function, suffix) = match (sort, operand.value) {
            (Some(Sort::RegOperand), Some(value)) => {
                return Ok(match &operand.ty {
                    Some(TypeName::Fixed(ty)) => format!("_:{ty} @ literal({})", number(value)),
                    _ => format!("literal({})", number(value)),
                });
            }
            (Some(Sort::PredOperand), None) => ("pred", "pred"),
            (Some(Sort::ImmOperand), _) => ("imm", "imm"),
            (Some(Sort::IntOperand), _) => ("int_operand", "value"),
            (Some(Sort::FloatOperand), None) => ("float_operand", "value"),
            (_, None) => ("", "operand"),
            (_, Some(_)) => {
                return unreadable(format!("a number never matches this operand of {opcode}"));
            }
        };
        let earlier = operand.name.as_ref().and_then(|name| self.names.get(name)).cloned();
        let own = match (&operand.name, &earlier) {
            (Some(name), None) => format!(
                "{}_{suffix}",
                name.trim_start_matches(|first: char| first.is_ascii_digit())
            ),
            _ => self.fresh(suffix),
        };
        let value = Value::new(sort.unwrap_or(Sort::OtherOperand), own.clone());
        match (earlier, &operand.name) {
            (Some(first), _) if first.sort != value.sort || first.sort == Sort::FloatOperand => {
                return unreadable(format!("it compares an operand of {opcode} with another"));
            }
            (Some(first), _) => _ = self.conditions.insert(format!("{own} == {}", first.text)),
            (None, Some(name)) => _ = self.names.insert(name.clone(), value),
            (None, None) => {}
        }
        match (sort, operand.value) {
            // LLVM compares it as an unsigned number, so -1 matches only at 64 bits.
            (Some(Sort::IntOperand), Some(value @ ..0)) => {
                self.conditions.insert(format!("active_bits({own}) <= 64"));
                self.conditions.insert(format!("zext({own}, 64) == {}", number(value)));
            }
            (Some(Sort::IntOperand), Some(value)) => {
                _ = self.conditions.insert(format!("unsigned({own}) == {value}"))
            }
            (_, Some(value)) => {
                self.conditions.insert(format!("{own} == {}", number(value)));
                self.warnings.insert(format!(
                    "LLVM 22 compares a number only with a register, so in llc this never matches \
                     the immediate of {opcode}; test it with getImm()"
                ));
            }
            _ => {}
        }
        Ok(if function.is_empty() { own } else { format!("{function}({own})") })
    }
}

/// The least number has no decimal spelling in rules.
pub(super) fn number(value: i64) -> String {
    if value == i64::MIN { format!("{value:#x}") } else { value.to_string() }
}

fn annotation(walk: &Walk<'_>, operand: &Operand) -> String {
    let own = if let Some(TypeName::Fixed(ty)) = &operand.ty { Some(&**ty) } else { None };
    let stated = || walk.stated_types.get(operand.name.as_deref()?).copied();
    own.or_else(stated).map(|ty| format!(":{ty}")).unwrap_or_default()
}

/// A line of a rule, from the terms for the instruction's results and inputs.
pub(super) fn spell(
    facts: &Facts,
    instruction: &Instruction,
    terms: &[String],
    equals: &str,
    flags: InstFlags,
) -> String {
    let (results, inputs) = terms.split_at(instruction.results);
    let start = (!results.is_empty()).then(|| format!("{} {equals}", results.join(", ")));
    let inputs = instruction
        .intrinsic
        .map(|name| format!("@{name}"))
        .into_iter()
        .chain(inputs.iter().cloned());
    let inputs = inputs.collect::<Vec<_>>().join(", ");
    let words = start.as_deref().into_iter().chain(flag_keywords(flags));
    let words = words.chain([facts.opcode_name(instruction.opcode), &inputs]);
    words.collect::<Vec<_>>().join(" ").trim_end().to_owned()
}

impl fmt::Display for Arm<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "  match {}", self.lines.join("\n        "))?;
        self.conditions.iter().try_for_each(|condition| writeln!(out, "  when  {condition}"))?;
        for guard in &self.unread_guards {
            writeln!(out, "  when  unread_guard() // {guard}")?;
        }
        writeln!(out, "  apply {}", self.statements.join("\n        "))
    }
}
