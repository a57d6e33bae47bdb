//! Saying why a rule does not fire on an instruction that has its root's opcode.

use indexmap::IndexSet;
use rllc_mir::{Float, Function, Opcode, Predicate, Type, VReg, print};
use rllc_rules::table::{Expr, ExprId, Program, ROOT, Step};
use rllc_rules::{CheckedArm, Compiler, Kind, Span};

use super::interpreter::Interpreter;
use super::{Library, Slots, Value};
use crate::Context;

/// One rule, with its steps unshared so that each has its own place in the source.
pub(super) struct Explainer {
    name: String,
    program: Program,
    /// The root and the steps of each arm.
    arms: Vec<(Opcode, Vec<WrittenStep>)>,
}

struct WrittenStep {
    step: Step,
    /// `FILE:LINE:COLUMN`
    place: String,
    text: String,
    /// The expressions that the step tests, whose values are shown if it fails.
    subjects: Vec<(ExprId, Kind)>,
}

impl WrittenStep {
    fn new(compiler: &Compiler<'_>, program: &Program, arm: &CheckedArm, at: (Step, Span)) -> Self {
        let (step, span) = at;
        let source = &compiler.sources()[span.source];
        let (line, column) = source.line_and_column(span.start);
        let (mut subjects, mut pending) = (Vec::new(), Vec::new());
        match step {
            Step::Check(value) | Step::Bind { value, .. } => pending.push(program.expr(value)),
            Step::Call { function, args, .. } => pending.push(Expr::Call(function, args)),
            Step::Is { value, .. } => subjects.extend(arm.compared.iter().find(|c| c.0 == value)),
            _ => {}
        }
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Slot(_) => {
                    let capture = arm.captures.iter().find(|each| program.expr(each.2) == expr);
                    subjects.extend(capture.map(|&(_, kind, id)| (id, kind)));
                }
                Expr::Unary(_, operand) => pending.push(program.expr(operand)),
                Expr::Binary(_, left, right) => {
                    for side in [left, right] {
                        match arm.compared.iter().find(|compared| compared.0 == side) {
                            Some(&subject) => subjects.push(subject),
                            None => pending.insert(0, program.expr(side)),
                        }
                    }
                }
                Expr::Call(function, args) => {
                    let declared = compiler.externs().nth(function.into());
                    let kinds = declared.into_iter().flat_map(|(it, _)| it.parameters.clone());
                    subjects.extend(program.list(args).iter().copied().zip(kinds));
                }
                _ => {}
            }
        }
        subjects.retain(|&(expr, _)| !matches!(program.expr(expr), Expr::Word(_)));
        let place = format!("{}:{line}:{column}", source.path);
        WrittenStep { step, place, text: source.text[span.start..span.end].to_owned(), subjects }
    }

    /// Why the step failed, with the values that it found.
    fn failure(&self, interpreter: &Interpreter<'_>) -> String {
        let (func, text) = (interpreter.cx.func, &self.text);
        let register = |slot: u8| interpreter.slot::<VReg>(slot);
        let values = self.subjects.iter();
        let values: IndexSet<String> = values
            .filter_map(|&(expr, kind)| show(func, kind, &interpreter.value(expr)?))
            .collect();
        let values = Vec::from_iter(values);
        let found = |preposition: &str| match &values[..] {
            [] => String::new(),
            _ => format!("{preposition} {}", values.join(" and ")),
        };
        let reason = match self.step {
            Step::Def { reg, .. } => {
                let def = func
                    .def(register(reg))
                    .map(|def| format!(", but by {}", print::instruction(func, def)));
                format!("the register is not defined by `{text}`{}", def.unwrap_or_default())
            }
            Step::Foldable { .. } => format!("the `{text}` cannot be moved to its user"),
            Step::Repeatable { .. } => format!("`{text}` may not repeat the matched access"),
            Step::Count { .. } => format!("the `{text}` has another number of operands"),
            Step::Reg { .. } => format!("the operand at `{text}` is not a virtual register"),
            Step::Type { reg, .. } => format!("`{text}` does not match {}", func.ty(register(reg))),
            Step::Bank { reg, .. } => {
                let name = print::register(func, register(reg));
                format!("`{text}` does not match the bank of {name}")
            }
            Step::Check(_)
                if let ([here, first], false) = (&values[..], text.contains(' '))
                    && text.starts_with('%') =>
            {
                format!("`{text}` must be one register, but is {first} first and {here} here")
            }
            Step::Check(_) => format!("`{text}` does not hold{}", found(" for")),
            Step::Is { .. } if text.contains("==") => {
                format!("`{text}` does not hold{}", found(" for"))
            }
            Step::Bind { .. } => format!("`{text}` has no value{}", found(" for")),
            Step::Is { .. } | Step::Call { .. } => format!("`{text}` does not match{}", found("")),
        };
        format!("{}: {reason}", self.place)
    }
}

/// A value as MIR or a rule would spell it, if it is of a kind that helps the reader.
fn show(func: &Function, kind: Kind, value: &Value) -> Option<String> {
    Some(match kind {
        Kind::Int => value.get::<i64>().to_string(),
        Kind::Bits => format!("i{} {}", value.bits().width(), value.bits()),
        Kind::Float => format!("{:?}", value.get::<Float>().to_f64()),
        Kind::Reg => print::register(func, value.get::<VReg>()),
        Kind::Type => value.get::<Type>().to_string(),
        Kind::Pred => value.get::<Predicate>().name().to_owned(),
        Kind::Opcode => func.facts().opcode_name(value.get()).to_owned(),
        Kind::Intrinsic => format!("@{}", func.facts().intrinsic_name(value.get())),
        _ => return None,
    })
}

impl Explainer {
    pub fn new(compiler: &mut Compiler<'_>, name: &str) -> Option<Explainer> {
        let (rule, program) = (compiler.find_rule(name)?, compiler.program());
        let steps = |arm: &CheckedArm| {
            arm.steps.iter().map(|&step| WrittenStep::new(compiler, &program, arm, step)).collect()
        };
        let arms = rule.arms.iter().map(|(arm, _)| (arm.root, steps(arm))).collect();
        Some(Explainer { name: name.to_owned(), program, arms })
    }

    /// The first failed check of the arm that gets furthest; `Ok` if an arm matches.
    fn try_root(&self, cx: &Context<'_>, library: &Library) -> Option<Result<(), String>> {
        let mut slots = Slots::new();
        slots.bind(ROOT, Value::of(cx.root));
        let mut interpreter =
            Interpreter { cx, library, program: &self.program, slots: &mut slots };
        let arms = self.arms.iter().rev().filter(|(root, _)| *root == cx.func.opcode(cx.root));
        let outcomes = arms.map(|(_, steps)| {
            match steps.iter().position(|written| interpreter.step(written.step).is_none()) {
                Some(failed) => (failed, Err(steps[failed].failure(&interpreter))),
                None => (usize::MAX, Ok(())),
            }
        });
        outcomes.max_by_key(|&(progress, _)| progress).map(|(_, outcome)| outcome)
    }

    /// Logs why the rule does not fire on the root, unless it does. `winner` is the rule that will.
    pub fn explain(&self, cx: &Context<'_>, library: &Library, winner: Option<super::Fired<'_>>) {
        let reason = match (self.try_root(cx, library), winner) {
            (None, _) => return,
            (_, Some(winner)) if winner.rule().name == self.name => return,
            (Some(Err(failure)), _) => failure,
            (Some(Ok(())), Some(winner)) => format!("it matches, but {winner} fires instead"),
            (Some(Ok(())), None) => "it matches, but is disabled".to_owned(),
        };
        let (function, inst) = (&cx.func.name, print::instruction(cx.func, cx.root));
        cx.pass.log(format_args!("{function}: {} does not fire on {inst}\n  {reason}", self.name));
    }
}
