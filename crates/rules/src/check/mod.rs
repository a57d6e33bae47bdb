//! Checking an arm, and flattening it into steps and actions.
//!
//! All that can fail becomes a step, also where it is written under `apply`, so that a rule has
//! changed nothing unless it runs to its end.

mod apply;
mod branches;
mod conditions;
mod expressions;
mod names;
mod operands;
mod patterns;
mod pools;

use std::collections::VecDeque;

use indexmap::IndexMap;
use rllc_facts::{Facts, Opcode, OpcodeInfo, OperandKind, Property};
use rustc_hash::FxBuildHasher;

pub(crate) use pools::Pools;

use crate::diagnostic::{Findings, Result, counted};
use crate::syntax::{Arm, Clause, Items, LOCAL_MARK, Line, Name, Term, spelling};
use crate::table::{Action, Expr, ExprId, ROOT, Slot, Step};
use crate::{Kind, Layer, Span};

/// Bounds the work of a match, and the depth of the tree in which shadowed arms are found.
const STEP_LIMIT: usize = 1000;

/// One way for a rule to match, and what it then does.
#[derive(Clone, Debug)]
pub struct CheckedArm {
    /// The span of the arm's `match`.
    pub span: Span,
    pub root: Opcode,
    /// Higher is tried first.
    pub rank: i64,
    /// The steps, each with the text that it comes from.
    pub steps: Vec<(Step, Span)>,
    pub actions: Vec<Action>,
    pub slots: usize,
    /// The names that the match binds; the rule's own come after those local to named patterns.
    pub captures: Vec<(String, Kind, ExprId)>,
    /// The kind of each value that it compares, for showing the value.
    pub compared: Vec<(ExprId, Kind)>,
    /// Whether it differs from the previous arm only in the order of an `{a, b}`.
    pub is_reordering: bool,
}

#[derive(Clone, Copy)]
struct Value {
    kind: Kind,
    expr: ExprId,
}

/// Work that waits until the instruction at hand has had its cheap tests.
enum Deferred<'a> {
    Pattern(&'a Term, Value),
    /// The line that defines the register in this slot.
    Line(&'a Line, Slot),
}

struct Checker<'a> {
    items: &'a Items,
    facts: &'a Facts,
    pools: &'a mut Pools,
    /// For warnings; an error ends the check.
    findings: &'a mut Findings,
    is_selection: bool,
    /// Whether the rule may call only public functions.
    is_users: bool,
    /// One bit for each `{a, b}`: whether it is matched as `b, a`.
    swaps: u32,
    scope: IndexMap<Name, Value, FxBuildHasher>,
    slots: usize,
    steps: Vec<(Step, Span)>,
    actions: Vec<Action>,
    /// The match lines that nothing has led to yet.
    unreached: Vec<&'a Line>,
    deferred: VecDeque<Deferred<'a>>,
    /// The matched instructions, with their opcodes and the registers that name their results.
    matched: Vec<(Slot, Opcode, Vec<Name>)>,
    /// The registers whose definitions `apply` erases or updates.
    consumed: Vec<Name>,
    compared: Vec<(ExprId, Kind)>,
    specificity: i64,
    /// Whether a condition is false whatever the input.
    is_impossible: bool,
    /// The slots that only `apply` fills.
    late_slots: Vec<Slot>,
}

/// The arm in each order of its `{a, b}`; nothing, if one of its conditions is constantly false.
pub(crate) fn check_arm(
    items: &Items,
    facts: &Facts,
    pools: &mut Pools,
    findings: &mut Findings,
    arm: &Arm,
    is_selection: bool,
) -> Result<Vec<CheckedArm>> {
    let mut orders: Vec<CheckedArm> = Vec::new();
    for swaps in 0..1 << arm.either_count {
        let checker = Checker {
            items,
            facts,
            pools,
            findings,
            is_selection,
            is_users: arm.span.layer == Layer::User,
            swaps,
            scope: IndexMap::default(),
            slots: usize::from(ROOT) + 1,
            steps: Vec::new(),
            actions: Vec::new(),
            unreached: Vec::new(),
            deferred: VecDeque::new(),
            matched: Vec::new(),
            consumed: Vec::new(),
            compared: Vec::new(),
            specificity: 0,
            is_impossible: false,
            late_slots: Vec::new(),
        };
        orders.extend(checker.arm(arm)?);
    }
    Ok(orders)
}

impl<'a> Checker<'a> {
    fn arm(mut self, arm: &'a Arm) -> Result<Option<CheckedArm>> {
        let root = self.match_lines(&arm.lines)?;
        for clause in &arm.clauses {
            match clause {
                Clause::When(condition) => self.condition(condition)?,
                Clause::Let(patterns, value) => self.let_clause(patterns, value)?,
            }
            if self.is_impossible {
                return Ok(None);
            }
        }
        self.reject_unreached()?;
        let (local, own): (Vec<_>, Vec<_>) =
            self.scope.iter().partition(|(name, _)| name.contains(LOCAL_MARK));
        let captures = local.into_iter().chain(own);
        let captures =
            captures.map(|(name, value)| (name.to_string(), value.kind, value.expr)).collect();
        self.apply(&arm.statements)?;
        if self.steps.len() > STEP_LIMIT {
            return arm.span.fail(format!("this makes over {STEP_LIMIT} tests"));
        }
        Ok((!self.is_impossible).then_some(CheckedArm {
            span: arm.span,
            root,
            rank: arm.priority + if self.is_selection { self.specificity } else { 0 },
            steps: self.steps,
            actions: self.actions,
            slots: self.slots,
            captures,
            compared: self.compared,
            is_reordering: self.swaps != 0,
        }))
    }

    fn new_slot(&mut self, span: Span) -> Result<Slot> {
        let slot =
            Slot::try_from(self.slots).or_else(|_| span.fail("this rule binds too many values"))?;
        self.slots += 1;
        Ok(slot)
    }

    fn value(&mut self, kind: Kind, expr: Expr) -> Value {
        Value { kind, expr: self.pools.expr(expr) }
    }

    fn word(&mut self, kind: Kind, word: impl Into<i64>) -> Value {
        self.value(kind, Expr::Word(word.into()))
    }

    fn as_word(&self, expr: ExprId) -> Option<i64> {
        match self.pools.get(expr) {
            Expr::Word(word) => Some(word),
            _ => None,
        }
    }

    fn step(&mut self, step: Step, span: Span) {
        if self.steps.len() > STEP_LIMIT {
            return;
        }
        self.is_impossible |= self.steps.iter().any(|(earlier, _)| earlier.excludes(step));
        if !self.steps.iter().any(|&(earlier, _)| earlier == step) {
            self.steps.push((step, span));
        }
    }

    fn require(&mut self, condition: ExprId, span: Span) {
        match self.as_word(condition) {
            Some(truth) => self.is_impossible |= truth == 0,
            None => self.step(Step::Check(condition), span),
        }
    }

    /// The slot that holds `value`, which is computed here unless it already has one.
    fn in_slot(&mut self, value: Value, span: Span) -> Result<Slot> {
        let expr = self.pools.get(value.expr);
        if let Expr::Slot(slot) = expr {
            return Ok(slot);
        }
        let slot = self.new_slot(span)?;
        let operand = match expr {
            Expr::Unwrap(Kind::Reg, operand) => self.pools.get(operand),
            _ => Expr::Word(0),
        };
        match operand {
            Expr::Operand(inst, index) => self.step(Step::Reg { slot, inst, index }, span),
            _ => self.step(Step::Bind { slot, value: value.expr }, span),
        }
        Ok(slot)
    }

    /// `value` in a form that is cheap, cannot fail and does not change as the rule edits.
    fn settled(&mut self, value: Value, span: Span) -> Result<Value> {
        if self.pools.is_settled(value.expr) {
            return Ok(value);
        }
        if let Expr::Wrap(kind, expr) = self.pools.get(value.expr) {
            let inner = self.settled(Value { kind, expr }, span)?;
            return Ok(self.value(value.kind, Expr::Wrap(kind, inner.expr)));
        }
        let slot = self.in_slot(value, span)?;
        Ok(self.value(value.kind, Expr::Slot(slot)))
    }

    fn bind(&mut self, name: &Name, value: Value, span: Span) -> Result<()> {
        self.warn_of_capture(name, span);
        let value = self.settled(value, span)?;
        match self.scope.insert(name.clone(), value) {
            Some(_) => {
                let name = spelling(name);
                span.fail(format!("`{name}` is already bound; `== {name}` compares with it"))
            }
            None => Ok(()),
        }
    }
}

/// Checks the numbers of a line's results and operands against its opcode.
fn check_shape(info: OpcodeInfo<'_>, line: &Line, defs: usize) -> Result<()> {
    if line.open && defs == 0 && line.operands.is_empty() {
        return Ok(());
    }
    check_counts(info, line, defs, line.operands.len())
}

fn check_counts(info: OpcodeInfo<'_>, line: &Line, defs: usize, given: usize) -> Result<()> {
    let (name, span) = (info.name(), line.opcode.span);
    if info.is(Property::Variadic) {
        return Ok(());
    }
    let inputs = info.operands().len() - info.num_defs();
    if defs != info.num_defs() {
        let message = format!("`{name}` has {}, not {defs}", counted(info.num_defs(), "result"));
        let hint = (defs == 0).then(|| format!("results go first, as in `%dst = {name} ...`"));
        Err(span.mistake(message).hint(hint))
    } else if given > inputs || given < inputs && !line.open {
        span.fail(format!("`{name}` takes {}, not {given}", counted(inputs, "operand")))
    } else {
        Ok(())
    }
}

/// Rejects a number where the opcode has a register, and the reverse.
fn check_operand_kind(info: OpcodeInfo<'_>, index: usize, kind: Kind, span: Span) -> Result<()> {
    let Some(operand) = info.operands().get(index).filter(|_| !info.is(Property::Variadic)) else {
        return Ok(());
    };
    let name = info.name();
    match operand.kind() {
        _ if matches!(name, "G_CONSTANT" | "G_FCONSTANT") && kind == Kind::Int => {
            span.fail(format!(
                "`{name}` holds a typed constant, not an immediate; `const(...)` matches or builds \
                 the whole instruction"
            ))
        }
        // The targets' own generic opcodes do not tell registers from immediates reliably.
        OperandKind::GenericType(_) | OperandKind::GenericImmediate
            if rllc_facts::generic().find_opcode(name).is_none() =>
        {
            Ok(())
        }
        OperandKind::GenericType(_) | OperandKind::Register if kind.is_number() => {
            span.fail(format!("`{name}` has a register here; a constant in one is `const(...)`"))
        }
        OperandKind::GenericImmediate | OperandKind::Immediate if kind == Kind::Reg => {
            span.fail(format!("`{name}` has an immediate here, not a register"))
        }
        _ => Ok(()),
    }
}

impl Step {
    /// Whether the two steps can never both succeed.
    pub(crate) fn excludes(&self, other: Step) -> bool {
        use Step::*;
        match (*self, other) {
            (Count { inst: a, count: x }, Count { inst: b, count: y }) => a == b && x != y,
            (Type { reg: a, ty: x }, Type { reg: b, ty: y }) => a == b && x != y,
            (Bank { reg: a, bank: x }, Bank { reg: b, bank: y }) => a == b && x != y,
            (Is { value: a, word: x }, Is { value: b, word: y }) => a == b && x != y,
            (
                Def { reg: a, opcode: x, through_copies: p, .. },
                Def { reg: b, opcode: y, through_copies: q, .. },
            ) => a == b && p == q && x != y,
            _ => false,
        }
    }
}
