//! Tells when two instructions without semantics are the same.
//!
//! The identity is the printed instruction, so whatever it carries counts. Virtual registers give
//! way to their types, and each reference to something else gives way to what that holds.

use std::fmt::Write;
use std::rc::Rc;

use indexmap::IndexSet;
use rllc_mir::{Inst, MetadataId, Operand, Property, Typed, op, print};

use super::subregisters::register_type;
use super::{Plan, Side};

/// These say nothing of what an instruction does.
const LIVENESS_FLAGS: [&str; 3] = ["killed ", "dead ", "renamable "];
const DEBUG_FIELDS: [&str; 2] = ["debug-location ", "debug-instr-number "];

/// Calls `replace` on each `!12` outside strings.
fn replace_nodes(text: &str, mut replace: impl FnMut(u32) -> String) -> String {
    let mut result = String::new();
    for (index, part) in text.split('"').enumerate() {
        let mut pieces = part.split('!').filter(|_| index % 2 == 0);
        result += if index == 0 { "" } else { "\"" };
        result += pieces.next().unwrap_or(part);
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let node = piece[..piece.len() - rest.len()].parse().map(&mut replace);
            _ = write!(result, "!{}{rest}", node.unwrap_or_default());
        }
    }
    result
}

impl Plan<'_> {
    pub(super) fn identity(&self, side: Side, inst: Inst) -> Rc<str> {
        self.side(side).identities[&inst].get_or_init(|| self.spell_out(side, inst).into()).clone()
    }

    pub fn has_instruction(&self, side: Side, identity: &str) -> bool {
        let function = self.side(side).code.function;
        let mut alike =
            function.all_insts().filter(|&at| identity.contains(function.info(at).name()));
        alike.any(|inst| &*self.identity(side, inst) == identity)
    }

    /// A node and all that it refers to, numbered in the order in which they are met.
    pub(super) fn metadata_identity(&self, side: Side, node: MetadataId) -> String {
        match node {
            MetadataId::Numbered(number) => self.with_metadata(side, &format!("!{number}")),
            MetadataId::Inline(text) => {
                self.with_metadata(side, self.side(side).code.function.text(text))
            }
        }
    }

    fn with_metadata(&self, side: Side, text: &str) -> String {
        let (module, mut nodes) = (self.side(side).code.module, IndexSet::new());
        let mut result = replace_nodes(text, |number| nodes.insert_full(number).0.to_string());
        for index in 0.. {
            let Some(&number) = nodes.get_index(index) else { break };
            let text = module.metadata(number).unwrap_or_default();
            result += &replace_nodes(text, |number| nodes.insert_full(number).0.to_string());
        }
        result
    }

    fn spell_out(&self, side: Side, inst: Inst) -> String {
        let function = self.side(side).code.function;
        // Selection changes the types of its operands, and nothing else tells two apart.
        if self.is_selection && function.opcode(inst) == op::FAKE_USE {
            return function.info(inst).name().to_owned();
        }
        let mut text = print::instruction(function, inst);
        let is_generic = function.info(inst).is(Property::PreIsel);
        let (mut done, mut references) = (0, String::new());
        for (index, &operand) in function.operands(inst).iter().enumerate() {
            let Some(meaning) = self.meaning(side, operand, is_generic) else { continue };
            let printed = match operand.as_reg() {
                Some(reg) => print::register(function, reg),
                None => print::operand(function, inst, index),
            };
            if let Some(start) = text[done..].find(&printed).map(|at| done + at) {
                // A virtual register is followed by its class or bank, and perhaps its type.
                let rest = &text[start + printed.len()..];
                let class = rest.find([',', ' ', '(']).unwrap_or(rest.len());
                let has_type =
                    rest[class..].starts_with('(') && !rest[class..].starts_with("(tied");
                let ty = rest[class..].find(')').filter(|_| has_type).map_or(0, |end| end + 1);
                let suffix = if rest.starts_with('.') { 0 } else { class + ty };
                text.replace_range(start..start + printed.len() + suffix, "");
                done = start;
            }
            _ = write!(references, " {meaning}");
        }
        let text =
            LIVENESS_FLAGS.iter().fold(text, |text, flag| text.replace(&format!(" {flag}"), " "));
        let is_kept = |part: &&str| {
            part.trim() != "implicit" && !DEBUG_FIELDS.iter().any(|field| part.starts_with(field))
        };
        let (operands, memory) = text.split_once(" :: ").unwrap_or((&text, ""));
        let operands: Vec<&str> = operands.split(", ").filter(is_kept).collect();
        let operands = operands.join(", ").replace(" implicit ,", "").replace(" implicit ", " ");
        self.with_metadata(
            side,
            &format!("{} {memory};{}", operands.trim_end(), references.trim_end()),
        )
    }

    /// What an operand stands for, where its spelling does not tell.
    fn meaning(&self, side: Side, operand: Operand, is_generic: bool) -> Option<String> {
        let body = self.side(side);
        let function = body.code.function;
        let flags = operand.target_flags();
        Some(match operand {
            Operand::Reg(read) => match read.reg.as_virtual() {
                // Selection drops the types of a machine instruction's operands, and narrows classes.
                Some(reg) => match function.class(reg).filter(|_| !is_generic) {
                    Some(class) => {
                        let facts = function.facts();
                        format!("{:?} {}", facts.bank_of_class(class), facts.class(class).size())
                    }
                    None if function.has_ambiguous_float(reg) => {
                        Typed(function.ty(reg), function.scalar_kind(reg)).to_string()
                    }
                    None => register_type(function, reg).unwrap_or_default().to_string(),
                },
                // An event compares the registers that it reads by their names.
                None if read.is_implicit() && !read.is_def() => String::new(),
                None => return None,
            },
            Operand::Block(block) => format!("block {:?}", body.ranks.get(&block)),
            Operand::JumpTable { index, .. } => {
                let table = function.frame.jump_tables.get(index as usize)?;
                format!(
                    "{flags} {:?}",
                    table.iter().map(|at| body.ranks.get(at)).collect::<Vec<_>>()
                )
            }
            Operand::RegMask(mask) => format!("mask {mask}"),
            _ => format!("{flags} {:?}", self.layout.name(body.code, side, operand)?),
        })
    }
}
