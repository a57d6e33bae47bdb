//! Restating an arm's steps in the terms of its batch.
//!
//! An arm numbers its slots as it goes. A batch gives a slot to each distinct *value*, such as "the
//! definition of the root's second operand", so that two arms which ask the same of it ask alike.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::check::{CheckedArm, Pools};
use crate::match_table::Probe;
use crate::table::{Expr, ExprId, Key, List, ROOT, SLOT_COUNT, Slot, Step};
use crate::{Binary, Kind, Unary};

/// The outcomes of a probe under which an arm can still match.
#[derive(Clone)]
pub(super) enum Answer {
    Success,
    Failure,
    OneOf(Vec<i64>),
}

pub(super) struct Question {
    pub probe: Probe,
    pub answer: Answer,
}

/// The values of a batch. Each is named by the step that binds it, less its slot and its constant.
pub(super) struct Values {
    slots: IndexMap<Step, Slot, FxBuildHasher>,
    /// How many of the root's registers have the slots that a match starts with.
    pub root_registers: usize,
    next_slot: usize,
}

impl Values {
    pub fn new(root_registers: usize) -> Values {
        let next_slot = usize::from(ROOT) + 1 + root_registers;
        Values { slots: IndexMap::default(), root_registers, next_slot }
    }

    /// The operand's index, if the step binds what a match starts with.
    pub fn root_register(&self, step: &Step) -> Option<usize> {
        let &Step::Reg { inst: ROOT, index, .. } = step else { return None };
        Some(index.into()).filter(|&index| index < self.root_registers)
    }
}

pub(super) struct Translator<'a> {
    pub arm: &'a CheckedArm,
    /// The pools of the arm, and of the table's probes.
    pub from: &'a Pools,
    pub to: &'a mut Pools,
    /// How many results each extern has.
    pub result_counts: &'a [usize],
    pub values: &'a mut Values,
    /// By the arm's slot, the batch's.
    pub slot_map: Vec<Slot>,
}

impl Translator<'_> {
    /// The steps over the batch's slots; `None` if it has too few left.
    pub fn steps(&mut self, steps: &[Step]) -> Option<Vec<Step>> {
        self.slot_map = vec![ROOT; self.arm.slots];
        let steps = steps.iter().map(|&step| self.step(step)).collect::<Option<_>>()?;
        // Once an arm has matched, what its actions bind may overwrite the values of other arms.
        let bound = self.slot_map.clone();
        let mut free = (ROOT + 1..=Slot::MAX).filter(|slot| !bound.contains(slot));
        for late in self.slot_map[1..].iter_mut().filter(|slot| **slot == ROOT) {
            *late = free.next()?;
        }
        Some(steps)
    }

    /// What the `translated` steps ask. All the registers of one instruction are bound at once.
    pub fn questions(&mut self, steps: &[Step], translated: &[Step]) -> Vec<Question> {
        let mut questions = Vec::new();
        for (position, (&written, &step)) in steps.iter().zip(translated).enumerate() {
            let (probe, answer) = match (written, step) {
                _ if self.values.root_register(&step).is_some() => continue,
                (_, Step::Reg { inst, .. }) => {
                    let index_of = |step: &Step| match *step {
                        _ if self.values.root_register(step).is_some() => None,
                        Step::Reg { inst: owner, index, .. } if owner == inst => Some(index),
                        _ => None,
                    };
                    if translated[..position].iter().any(|step| index_of(step).is_some()) {
                        continue;
                    }
                    let mut all = translated.to_vec();
                    all.retain(|step| index_of(step).is_some());
                    all.sort_by_key(index_of);
                    (Probe::All(all), Answer::Success)
                }
                _ if let Some((key, value)) = step.comparison() => {
                    (Probe::Read(key), Answer::OneOf(vec![value]))
                }
                (Step::Check(condition), _) if let Some((key, set)) = self.as_set(condition) => {
                    let key = match self.from.get(key) {
                        Expr::TypeOf(reg) if let Expr::Slot(reg) = self.from.get(reg) => {
                            Key::Type(self.slot(reg))
                        }
                        _ => Key::Word(self.expr(key)),
                    };
                    (Probe::Read(key), Answer::OneOf(set))
                }
                (_, Step::Check(condition))
                    if let Expr::Unary(Unary::Not, inverse) = self.to.get(condition) =>
                {
                    (Probe::All(vec![Step::Check(inverse)]), Answer::Failure)
                }
                _ => (Probe::All(vec![step]), Answer::Success),
            };
            questions.push(Question { probe, answer });
        }
        questions
    }

    /// `x` and the constants of `x == a || x == b ...`, if `x` is a word.
    fn as_set(&self, condition: ExprId) -> Option<(ExprId, Vec<i64>)> {
        match self.from.get(condition) {
            Expr::Binary(Binary::Equal, key, constant)
                if let Expr::Word(value) = self.from.get(constant)
                    && !self.arm.compared.contains(&(key, Kind::Bits)) =>
            {
                Some((key, vec![value]))
            }
            Expr::Binary(Binary::Or, left, right) => {
                let ((key, left), (other, right)) = (self.as_set(left)?, self.as_set(right)?);
                (key == other).then(|| (key, [left, right].concat()))
            }
            _ => None,
        }
    }

    fn slot(&self, slot: Slot) -> Slot {
        self.slot_map[usize::from(slot)]
    }

    /// The first of the `count` slots of `value`, which the arm has from `written` on.
    fn bind(&mut self, written: Slot, value: Step, count: usize) -> Option<Slot> {
        let Values { slots, next_slot, .. } = self.values;
        let first = match slots.get(&value) {
            Some(&first) => first,
            None if *next_slot + count > SLOT_COUNT => return None,
            None => {
                *next_slot += count;
                *slots.entry(value).or_insert((*next_slot - count) as Slot)
            }
        };
        for (slot, index) in self.slot_map[usize::from(written)..][..count].iter_mut().zip(0..) {
            *slot = first + index;
        }
        Some(first)
    }

    fn step(&mut self, step: Step) -> Option<Step> {
        use Step::*;
        Some(match step {
            Count { inst, count } => Count { inst: self.slot(inst), count },
            Foldable { inst } => Foldable { inst: self.slot(inst) },
            Repeatable { inst } => Repeatable { inst: self.slot(inst) },
            Type { reg, ty } => Type { reg: self.slot(reg), ty },
            Bank { reg, bank } => Bank { reg: self.slot(reg), bank },
            Is { value, word } => Is { value: self.expr(value), word },
            Check(condition) => Check(self.expr(condition)),
            Reg { slot, inst, index } if self.values.root_register(&step).is_some() => {
                self.slot_map[usize::from(slot)] = ROOT + 1 + index as Slot;
                Reg { slot: self.slot(slot), inst, index }
            }
            Reg { slot, inst, index } => {
                let inst = self.slot(inst);
                Reg { slot: self.bind(slot, Reg { slot: ROOT, inst, index }, 1)?, inst, index }
            }
            Def { slot, reg, opcode, through_copies } => {
                let reg = self.slot(reg);
                let slot =
                    self.bind(slot, Def { slot: ROOT, reg, opcode: 0, through_copies }, 1)?;
                Def { slot, reg, opcode, through_copies }
            }
            Bind { slot, value } if let Expr::Call(function, args) = self.from.get(value) => {
                self.step(Call { slot, function, args })?
            }
            Bind { slot, value } => {
                let value = self.expr(value);
                Bind { slot: self.bind(slot, Bind { slot: ROOT, value }, 1)?, value }
            }
            Call { slot, function, args } => {
                let (args, count) = (self.list(args), self.result_counts[usize::from(function)]);
                let slot = self.bind(slot, Call { slot: ROOT, function, args }, count)?;
                Call { slot, function, args }
            }
        })
    }

    fn expr(&mut self, id: ExprId) -> ExprId {
        use Expr::*;
        let expr = match self.from.get(id) {
            Word(word) => Word(word),
            Slot(slot) => Slot(self.slot(slot)),
            Operand(inst, index) => Operand(self.slot(inst), index),
            TypeOf(reg) => TypeOf(self.expr(reg)),
            TypeOfBits(bits) => TypeOfBits(self.expr(bits)),
            Def(reg) => Def(self.expr(reg)),
            Unwrap(kind, operand) => Unwrap(kind, self.expr(operand)),
            Wrap(kind, value) => Wrap(kind, self.expr(value)),
            Unary(operator, operand) => Unary(operator, self.expr(operand)),
            Binary(operator, left, right) => Binary(operator, self.expr(left), self.expr(right)),
            If(condition, yes, no) => If(self.expr(condition), self.expr(yes), self.expr(no)),
            Call(function, args) => Call(function, self.list(args)),
        };
        self.to.expr(expr)
    }

    fn list(&mut self, args: List) -> List {
        let args = self.from.items(args).iter().map(|&arg| self.expr(arg)).collect();
        self.to.list(args)
    }
}
