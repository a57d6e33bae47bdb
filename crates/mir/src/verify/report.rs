//! Violations, and their text in the shape of llc's reports.

use std::fmt;

use super::Message;
use crate::{Block, Function, Inst, Use, print};

#[derive(Clone, Copy)]
pub(super) enum Place {
    Function,
    Block(Block),
    Inst(Inst),
    Operand(Use),
}

impl From<Block> for Place {
    fn from(block: Block) -> Place {
        Place::Block(block)
    }
}

impl From<Inst> for Place {
    fn from(inst: Inst) -> Place {
        Place::Inst(inst)
    }
}

impl From<Use> for Place {
    fn from(operand: Use) -> Place {
        Place::Operand(operand)
    }
}

pub(super) struct Violation {
    pub place: Place,
    pub message: Message,
    pub note: Option<String>,
}

/// Everything that is wrong with one function. It displays as one paragraph per violation.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct Report {
    text: String,
    count: usize,
}

impl Report {
    pub(super) fn new(function: &Function, violations: &[Violation]) -> Report {
        let paragraphs = violations.iter().map(|each| Paragraph(function, each).to_string());
        Report { text: paragraphs.collect(), count: violations.len() }
    }

    /// The number of violations.
    pub fn count(&self) -> usize {
        self.count
    }
}

struct Paragraph<'a>(&'a Function, &'a Violation);

impl fmt::Display for Paragraph<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Paragraph(function, violation) = self;
        let (block, inst) = match violation.place {
            Place::Function => (None, None),
            Place::Block(block) => (Some(block), None),
            Place::Inst(inst) | Place::Operand(Use { inst, .. }) => {
                (Some(function.block_of(inst)), Some(inst))
            }
        };
        writeln!(out, "\n*** Bad machine code: {} ***", violation.message)?;
        writeln!(out, "- function:    {}", function.name)?;
        if let Some(block) = block {
            let name = function.block(block).attributes.ir_block.map(|name| function.text(name));
            writeln!(
                out,
                "- basic block: {} {}",
                print::block(function, block),
                name.unwrap_or("")
            )?;
        }
        if let Some(inst) = inst {
            writeln!(out, "- instruction: {}", print::instruction(function, inst))?;
        }
        if let Place::Operand(at) = violation.place {
            writeln!(
                out,
                "- operand {}:   {}",
                at.index,
                print::operand(function, at.inst, at.index)
            )?;
        }
        violation.note.iter().try_for_each(|note| writeln!(out, "{note}"))
    }
}
