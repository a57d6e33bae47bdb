//! Proves that new code differs from the old only by the contractions that `contract` allows: a
//! product that goes into a sum need not be rounded first.
//!
//! Both sides are written with their roundings spelt out, and compared by identities that hold
//! exactly, for zeros and infinities too. No circuit of a multiplier is needed.

use rllc_mir::{InstFlags, op};

use super::contracts::contraction_is_allowed;
use super::graph::{Graph, Instruction};
use crate::formula::RegisterId;
use crate::term::Term;

/// A number, perhaps negated. Negation commutes with rounding to nearest and with multiplication.
struct Signed<'a> {
    is_negated: bool,
    number: Number<'a>,
}

enum Number<'a> {
    Input(RegisterId, u32),
    /// Rounded to this width, or else exact. The factors are not negated.
    Product(Option<u32>, Box<[Signed<'a>; 2]>, &'a Instruction),
    /// Rounded to this width.
    Sum(u32, Box<[Signed<'a>; 2]>, &'a Instruction),
}

/// When the rewrite is such a contraction; `None` if it is another kind of rewrite.
pub fn permission(before: &Graph, after: &Graph) -> Option<Term> {
    let (root, built) = (&before.instructions[0], &after.instructions[before.instructions.len()..]);
    let result = root.results().next()?;
    let is_kept = |id: RegisterId| {
        let (old, new) = (&before.registers[id], &after.registers[id]);
        new.alias == old.alias
            && new.definition == old.definition
            && !after.definition(id).is_some_and(|d| d.is_erased)
    };
    let is_plain = |new: &Instruction| {
        new.flags == Term::zero(64)
            && matches!(new.opcode, op::G_FMA | op::G_FMAD | op::G_FNEG | op::G_FPEXT)
    };
    let is_fusion = matches!(root.opcode, op::G_FADD | op::G_FSUB)
        && built.iter().all(is_plain)
        && before.results().all(|id| id == result || is_kept(id));
    let read = built.iter().flat_map(Instruction::inputs).map(|id| after.resolve(id));
    let inputs: Vec<RegisterId> = read.filter(|&id| id < before.registers.len()).collect();
    let [old, new] = [before, after].map(|graph| is_fusion.then(|| expand(graph, result, &inputs)));
    Some(permits(&old?, &new?, Term::FALSE))
}

impl Signed<'_> {
    fn negated_if(self, negate: bool) -> Self {
        Signed { is_negated: self.is_negated != negate, ..self }
    }

    /// The narrowest format that is known to hold it.
    fn width(&self) -> Option<u32> {
        match self.number {
            Number::Input(_, width) | Number::Sum(width, ..) => Some(width),
            Number::Product(width, ..) => width,
        }
    }
}

fn expand<'a>(graph: &'a Graph, register: RegisterId, inputs: &[RegisterId]) -> Signed<'a> {
    let register = graph.resolve(register);
    let width = graph.registers[register].ty.element_bits();
    let positive = |number| Signed { is_negated: false, number };
    let Some(instruction) = graph.definition(register).filter(|_| !inputs.contains(&register))
    else {
        return positive(Number::Input(register, width));
    };
    let operands: Vec<RegisterId> = instruction.inputs().collect();
    let operand = |index: usize| expand(graph, operands[index], inputs);
    let product = |is_rounded: bool| {
        let factors = [operand(0), operand(1)];
        // A format holds every product of two numbers of half its width.
        let is_exact = factors.iter().all(|f| f.width().is_some_and(|narrow| 2 * narrow <= width));
        let is_negated = factors[0].is_negated != factors[1].is_negated;
        let factors = Box::new(factors.map(|factor| positive(factor.number)));
        let width = (is_rounded && !is_exact).then_some(width);
        Signed { is_negated, number: Number::Product(width, factors, instruction) }
    };
    let sum = |a, b| positive(Number::Sum(width, Box::new([a, b]), instruction));
    match instruction.opcode {
        op::G_FNEG => operand(0).negated_if(true),
        op::G_FPEXT => operand(0),
        op::G_FMUL => product(true),
        op::G_FADD | op::G_FSUB => {
            sum(operand(0), operand(1).negated_if(instruction.opcode == op::G_FSUB))
        }
        op::G_FMA | op::G_FMAD => sum(product(instruction.opcode == op::G_FMAD), operand(2)),
        _ => positive(Number::Input(register, width)),
    }
}

/// When `new` is a value that `old` may have. `may_fuse` is the permission of the sum that it is in.
fn permits(old: &Signed, new: &Signed, may_fuse: Term) -> Term {
    permits_with(old, new, old.is_negated != new.is_negated, may_fuse)
}

fn permits_with(old: &Signed, new: &Signed, signs_differ: bool, may_fuse: Term) -> Term {
    let contracts = |step: &Instruction| step.has(InstFlags::CONTRACT) | contraction_is_allowed();
    let in_either_order = |old: &[Signed; 2], new: &[Signed; 2], flips: bool, may_fuse| {
        let pair = |a: usize, b: usize| {
            let signs_differ = (old[a].is_negated != new[b].is_negated) != flips;
            permits_with(&old[a], &new[b], signs_differ, may_fuse)
        };
        pair(0, 0) & pair(1, 1) | pair(0, 1) & pair(1, 0)
    };
    match (&old.number, &new.number) {
        (Number::Input(a, _), Number::Input(b, _)) => (a == b && !signs_differ).into(),
        (Number::Product(from, old, step), Number::Product(to, new, _)) if !signs_differ => {
            let is_fused = Term::from(to.is_none()) & may_fuse & contracts(step);
            (is_fused | (from == to).into()) & in_either_order(old, new, false, Term::FALSE)
        }
        // -(a + b) is -a + -b, but for the sign of a zero.
        (Number::Sum(from, old, step), Number::Sum(to, new, _)) if from == to => {
            (step.has(InstFlags::NSZ) | (!signs_differ).into())
                & in_either_order(old, new, signs_differ, contracts(step))
        }
        _ => Term::FALSE,
    }
}
