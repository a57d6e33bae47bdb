//! Turns a printed function into check lines that match it, whatever characters it holds, and
//! whatever numbers its virtual registers get.

use std::collections::HashMap;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{digit1, space0};
use nom::combinator::{opt, recognize, verify};
use nom::multi::{many0_count, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Offset, Parser};

use super::functions::{indentation, is_label};
use crate::script::KEYWORDS;

/// A function as FileCheck patterns, one a line, indented as printed.
#[derive(Debug, PartialEq)]
pub struct Expected {
    pub name: String,
    /// The `fixedStack:` line and its entries, if they were printed.
    pub fixed_stack: Vec<String>,
    pub body: Vec<String>,
}

/// What a test checks of a function besides its instructions.
#[derive(Clone, Copy)]
pub struct Layout {
    pub first_label: bool,
    pub fixed_stack: bool,
    /// Whether other lines may stand between those that are checked.
    pub is_filtered: bool,
}

impl Expected {
    /// The lines to put in a body whose first line is indented by `margin`.
    pub fn check_lines(&self, prefix: &str, layout: Layout, margin: usize) -> Vec<String> {
        let skips_label = !layout.first_label && self.body.first().is_some_and(|l| is_label(l));
        let body = &self.body[usize::from(skips_label)..];
        let body = &body[body.iter().take_while(|line| line.trim().is_empty()).count()..];
        let depth = body.first().map_or(0, |line| indentation(line));
        let indent = if layout.first_label { margin } else { depth.max(margin) };
        let start = format!("{}; {prefix}", " ".repeat(indent));
        let mut lines = vec![format!("{start}-LABEL: name: {}", self.name)];
        if layout.fixed_stack && !self.fixed_stack.is_empty() {
            lines.push(format!("{start}: fixedStack:"));
            let entries = self.fixed_stack[1..].iter();
            lines.extend(entries.map(|entry| format!("{start}-NEXT: {}", entry.trim_end())));
        }
        for (index, line) in body.iter().enumerate() {
            let suffix = if index == 0 || layout.is_filtered { "" } else { "-NEXT" };
            lines.push(if line.is_empty() {
                format!("{start}-EMPTY:")
            } else if line.trim().is_empty() {
                format!("{start}-NEXT: {{{{{line}$}}}}")
            } else {
                // When a pass adds blocks to a single-block function, LLVM's script strips the
                // body's indentation from the labels too, which leaves `.1:`. Do the same.
                let is_cut = line.get(..depth).is_some_and(|cut| cut.trim_start() == "bb");
                let pattern = &line[if is_cut { depth } else { depth.min(indentation(line)) }..];
                // The pattern for a blank line would match spaces left over at the end of this one.
                let blank_follows = body.get(index + 1).is_some_and(|next| next.trim().is_empty());
                let spaces = if blank_follows && line.ends_with(' ') { "{{ +}}" } else { "" };
                format!("{start}{suffix}: {}{spaces}", pattern.trim_end())
            });
        }
        lines
    }
}

/// The patterns for a body. Each virtual register becomes a variable where it is defined.
pub fn body_patterns(lines: &[&str]) -> Vec<String> {
    let length = lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    let mut variables = Variables::default();
    lines[..length].iter().map(|line| variables.pattern(line)).collect()
}

#[derive(Default)]
struct Variables<'a> {
    by_register: HashMap<&'a str, String>,
    count_by_stem: HashMap<String, usize>,
}

impl<'a> Variables<'a> {
    fn pattern(&mut self, line: &'a str) -> String {
        let (defined, opcode) = definitions(line).map(|(_, found)| found).unwrap_or_default();
        let definitions_end = defined.last().map_or(0, |last| line.offset(last) + last.len());
        let mut pattern = String::new();
        let mut copied = 0;
        for (start, _) in line.match_indices('%') {
            let Ok((rest, register)) = register(&line[start..]) else { continue };
            let variable = if start < definitions_end {
                format!("[[{}:%[0-9]+]]", self.define(register, opcode))
            } else if let Some(name) = self.by_register.get(register)
                && !rest.starts_with(is_word_character)
            {
                format!("[[{name}]]")
            } else {
                continue;
            };
            pattern += &escape_before(&line[copied..start], Some('['));
            pattern += &variable;
            copied = start + register.len();
        }
        pattern + &escape(&line[copied..])
    }

    fn define(&mut self, register: &'a str, opcode: &str) -> &str {
        self.by_register.entry(register).or_insert_with(|| {
            let stem = variable_stem(opcode);
            let count = self.count_by_stem.entry(stem.clone()).or_default();
            *count += 1;
            if *count == 1 { stem } else { format!("{stem}{}", *count - 1) }
        })
    }
}

/// The name of the first variable that `opcode` defines. Later ones add a number to it.
fn variable_stem(opcode: &str) -> String {
    let name = opcode.strip_prefix("G_").unwrap_or(opcode);
    let name = match name {
        "CONSTANT" | "FCONSTANT" => "C",
        "EXTRACT_VECTOR_ELT" => "EVEC",
        "GLOBAL_VALUE" => "GV",
        "IMPLICIT_DEF" => "DEF",
        "INSERT_VECTOR_ELT" => "IVEC",
        "INTRINSIC" | "INTRINSIC_W_SIDE_EFFECTS" => "INT",
        "MERGE_VALUES" => "MV",
        "SHUFFLE_VECTOR" => "SHUF",
        "UNMERGE_VALUES" => "UV",
        // LLVM's tests call the result of V_MOV_B64_PSEUDO `V_MOV_B`.
        name if name.ends_with("_PSEUDO") => &name[..7],
        name => name,
    };
    // A trailing digit would merge with the appended number, and `[[SHRUN:` would be a RUN line.
    let is_ambiguous =
        name.ends_with(|c: char| c.is_ascii_digit()) || ends_with_keyword(&format!("{name}:"));
    if is_ambiguous { format!("{name}_") } else { name.to_owned() }
}

/// The registers and the opcode of an instruction that defines only numbered virtual registers.
fn definitions(line: &str) -> IResult<&str, (Vec<&str>, &str)> {
    let word = || take_while1(is_word_character);
    let low_level_type = delimited(tag("("), take_while1(|c| c != ')' && c != '%'), tag(")"));
    let details = (opt((tag("."), word())), opt((tag(":"), word())), opt(low_level_type));
    let definition = delimited(many0_count(alt((tag("dead "), tag("undef ")))), register, details);
    let flag = terminated(take_while1(|c: char| c.is_ascii_lowercase() || c == '-'), tag(" "));
    // LLVM's script makes no variable for the result of an `nneg` instruction.
    let flag = verify(flag, |flag: &str| flag != "nneg");
    let opcode = verify(word(), |word: &str| word.starts_with(char::is_uppercase));
    let defined = delimited(space0, separated_list1(tag(", "), definition), tag(" = "));
    (defined, preceded(many0_count(flag), opcode)).parse(line)
}

fn register(text: &str) -> IResult<&str, &str> {
    recognize((tag("%"), digit1)).parse(text)
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub fn ends_with_keyword(text: &str) -> bool {
    KEYWORDS.iter().any(|keyword| text.ends_with(keyword))
}

/// A pattern that matches `text`, and in which the test runner sees no directive.
pub fn escape(text: &str) -> String {
    escape_before(text, None)
}

/// Like [`escape`], for a pattern that goes on with the character `next`.
fn escape_before(text: &str, mut next: Option<char>) -> String {
    // Works backwards, to know the next character: an escape starts with `{`, so a `{` before it
    // needs escaping too.
    let mut reversed = String::new();
    for (index, character) in text.char_indices().rev() {
        let needs_escape = match character {
            '[' | '{' => next == Some(character),
            ':' | '.' => ends_with_keyword(&text[..=index]),
            _ => false,
        };
        if needs_escape {
            reversed.extend(format!("{{{{\\{character}}}}}").chars().rev());
        } else {
            reversed.push(character);
        }
        next = Some(if needs_escape { '{' } else { character });
    }
    reversed.chars().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_are_named_after_their_opcode() {
        let body = [
            "%1:_(s8), dead %10:_(<2 x s4>) = G_UNMERGE_VALUES %2(s16)",
            "%2:gpr = nsw exact ZIP1 %1, %10, %100, %1x",
            "undef %2.sub0:gpr = COPY %2",
        ];
        let expected = [
            "[[UV:%[0-9]+]]:_(s8), dead [[UV1:%[0-9]+]]:_(<2 x s4>) = G_UNMERGE_VALUES %2(s16)",
            "[[ZIP1_:%[0-9]+]]:gpr = nsw exact ZIP1 [[UV]], [[UV1]], %100, %1x",
            "undef [[ZIP1_:%[0-9]+]].sub0:gpr = COPY [[ZIP1_]]",
        ];
        assert_eq!(body_patterns(&body), expected);
    }

    #[test]
    fn only_what_would_be_syntax_is_escaped() {
        assert_eq!(escape("[a] {b} ]] }}"), "[a] {b} ]] }}");
        assert_eq!(escape("[[a {{b {[["), r"{{\[}}[a {{\{}}{b {{\{}}{{\[}}[");
        assert_eq!(escape("bb.0.RUN:"), r"bb.0.RUN{{\:}}");
    }
}
