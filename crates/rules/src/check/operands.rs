//! Where each operand of an instruction to build goes: by its name, or else in order.

use rllc_facts::{Opcode, OpcodeInfo, Property};

use super::{Checker, check_counts, check_shape};
use crate::Kind;
use crate::diagnostic::Result;
use crate::syntax::{Form, Line, Term};
use crate::table::{Expr, ExprId, Step};

/// Bounds the work on an opcode that is chosen by `if`s, which can share their branches.
const CHOICE_LIMIT: usize = 64;

pub(super) struct Layout<'t> {
    /// The operands as written, each with its position, which counts the results too.
    pub places: Vec<(usize, &'t Term)>,
    /// The number of inputs. Those without a place are the zeros that `..` stands for.
    pub inputs: usize,
}

impl Layout<'_> {
    fn is_like(&self, other: &Layout<'_>) -> bool {
        let positions = |layout: &Layout<'_>| layout.places.iter().map(|place| place.0).collect();
        let [ours, theirs]: [Vec<usize>; 2] = [self, other].map(positions);
        self.inputs == other.inputs && ours == theirs
    }
}

impl<'a> Checker<'a> {
    pub(super) fn layout<'t>(&mut self, line: &'t Line, results: usize) -> Result<Layout<'t>> {
        let (opcode, span) = (self.expression_of(&line.opcode, Kind::Opcode)?, line.opcode.span);
        if !line.has_names() && !line.open {
            if let Some(opcode) = self.as_word(opcode) {
                check_shape(self.facts.opcode(Opcode(opcode as u16)), line, results)?;
            }
            let places = (results..).zip(&line.operands).collect();
            return Ok(Layout { places, inputs: line.operands.len() });
        }
        let choices = self.possible_opcodes(opcode).unwrap_or_default();
        if choices.is_empty() || choices.iter().any(|info| info.is(Property::PreIsel)) {
            let subject = if line.open { "`..`" } else { "a named operand" };
            return span.fail(format!(
                "{subject} needs a target's opcode, and not one that the match computes"
            ));
        }
        let layout = arrange(choices[0], line, results)?;
        for &other in &choices[1..] {
            if !arrange(other, line, results)?.is_like(&layout) {
                let names = [choices[0].name(), other.name()];
                return span.fail(format!("`{}` and `{}` differ in operands", names[0], names[1]));
            }
        }
        Ok(layout)
    }

    /// The values of an expression that chooses among fixed opcodes.
    fn possible_opcodes(&self, opcode: ExprId) -> Option<Vec<OpcodeInfo<'a>>> {
        let (mut pending, mut found) = (vec![opcode], Vec::new());
        while let Some(opcode) = pending.pop() {
            match self.pools.get(opcode) {
                _ if found.len() == CHOICE_LIMIT => return None,
                Expr::Word(word) => found.push(self.facts.opcode(Opcode(word as u16))),
                Expr::If(_, chosen, other) => pending.extend([other, chosen]),
                Expr::Slot(wanted) => {
                    pending.push(self.steps.iter().find_map(|&(step, _)| match step {
                        Step::Bind { slot, value } if slot == wanted => Some(value),
                        _ => None,
                    })?)
                }
                _ => return None,
            }
        }
        Some(found)
    }
}

/// Gives the named operands their places, and the others those that are left.
fn arrange<'t>(info: OpcodeInfo<'_>, line: &'t Line, results: usize) -> Result<Layout<'t>> {
    let (name, span, expected) = (info.name(), line.opcode.span, info.operands());
    let (mut written, mut taken) = (Vec::new(), Vec::new());
    for term in &line.operands {
        let Form::Named(operands) = &term.form else {
            written.push((None, term));
            continue;
        };
        for operand in operands {
            let position = info.named_operand(&operand.name).filter(|&index| index >= results);
            let Some(position) = position else {
                return operand.span.fail(format!("`{name}` has no input `{}`", operand.name));
            };
            if taken.contains(&position) {
                return operand.span.fail(format!("`{}` is given twice", operand.name));
            }
            taken.push(position);
            written.push((Some(position), &operand.value));
        }
    }
    check_counts(info, line, results, written.len())?;
    let mut free = (results..).filter(|position| !taken.contains(position));
    let places: Vec<_> = (written.into_iter())
        .filter_map(|(position, term)| Some((position.or_else(|| free.next())?, term)))
        .collect();
    let mut zeros = free.map_while(|position| expected.get(position));
    if zeros.any(|operand| operand.class().is_some()) {
        return span.fail(format!("`..` cannot stand for a register of `{name}`"));
    }
    Ok(Layout { inputs: places.len().max(expected.len().saturating_sub(results)), places })
}
