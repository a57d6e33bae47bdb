//! Saying why a rule does not fire on an instruction that has its root's opcode.

use rllc_mir::Opcode;
use rllc_rules::table::{Program, ROOT, Step};
use rllc_rules::{Compiler, Error};

use super::matcher::Evaluator;
use super::{Rules, Value};
use crate::Context;

/// One rule, with its steps unshared so that each has its own place in the source.
pub(super) struct Explainer {
    name: String,
    program: Program,
    /// The root, and each step with where it is written and how.
    arms: Vec<(Opcode, Vec<(Step, String)>)>,
    slots: usize,
}

impl Explainer {
    pub fn new(compiler: &mut Compiler<'_>, name: &str) -> Result<Option<Explainer>, Error> {
        let Some(rule) = compiler.find_rule(name)? else { return Ok(None) };
        let describe = |&(step, span): &(Step, rllc_rules::Span)| {
            let source = &compiler.sources()[span.source];
            let (line, column) = source.line_and_column(span.start);
            let text = &source.text[span.start..span.end];
            let failure = match step {
                Step::Def { .. } => format!("the register is not defined by `{text}`"),
                Step::Foldable { .. } => format!("the `{text}` cannot be moved to its user"),
                Step::Repeatable { .. } => format!("`{text}` may not repeat the matched access"),
                Step::Count { .. } => format!("the `{text}` has another number of operands"),
                Step::Reg { .. } => format!("the operand at `{text}` is not a virtual register"),
                Step::Check(_) => format!("`{text}` does not hold"),
                Step::Bind { .. } => format!("`{text}` has no value"),
                _ => format!("`{text}` does not match"),
            };
            (step, format!("{}:{line}:{column}: {failure}", source.path))
        };
        let arms =
            rule.arms.iter().map(|(arm, _)| (arm.root, arm.steps.iter().map(describe).collect()));
        let slots = rule.arms.iter().map(|(arm, _)| arm.slots).max().unwrap_or(1);
        Ok(Some(Explainer {
            name: name.to_owned(),
            program: compiler.program(),
            arms: arms.collect(),
            slots,
        }))
    }

    /// The first failed check of the arm that gets furthest; `Ok` if an arm matches.
    fn try_root(&self, cx: &Context<'_>, rules: Rules<'_>) -> Option<Result<(), &str>> {
        let mut slots = vec![Value::default(); self.slots];
        slots[usize::from(ROOT)] = Value::of(cx.root);
        let rules = &Rules { program: &self.program, ..rules };
        let mut evaluator = Evaluator { cx, rules, slots: &mut slots };
        let arms = self.arms.iter().rev().filter(|(root, _)| *root == cx.func.opcode(cx.root));
        let outcomes = arms.map(|(_, steps)| {
            match steps.iter().position(|&(step, _)| evaluator.step(step).is_none()) {
                Some(failed) => (failed, Err(&*steps[failed].1)),
                None => (usize::MAX, Ok(())),
            }
        });
        outcomes.max_by_key(|&(progress, _)| progress).map(|(_, outcome)| outcome)
    }

    /// Logs why the rule does not fire on the root, unless it does. `winner` is the rule that will.
    pub fn explain(&self, cx: &Context<'_>, rules: Rules<'_>, winner: Option<super::Fired<'_>>) {
        let reason = match (self.try_root(cx, rules), winner) {
            (None, _) => return,
            (_, Some(winner)) if winner.rule().name == self.name => return,
            (Some(Err(failure)), _) => failure.to_owned(),
            (Some(Ok(())), Some(winner)) => format!("it matches, but {winner} fires instead"),
            (Some(Ok(())), None) => "it matches, but is disabled".to_owned(),
        };
        let (function, inst) = (&cx.func.name, rllc_mir::print::instruction(cx.func, cx.root));
        cx.pass.log(format_args!("{function}: {} does not fire on {inst}\n  {reason}", self.name));
    }
}
