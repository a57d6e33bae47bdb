//! Interpreting the steps and expressions of rules that were not compiled with rllc.

use rllc_mir::{Int, Operand};
use rllc_rules::match_table::Probe;
use rllc_rules::table::{Expr, ExprId, Key, List, Program, Slot, Step};
use rllc_rules::{Binary, Unary};
use smallvec::SmallVec;

use super::primitives::*;
use super::value::Carried;
use super::{Library, Native, Slots, Value};
use crate::Context;
use crate::analysis::{can_fold_into, can_repeat_at};

pub(super) struct Interpreter<'a> {
    pub cx: &'a Context<'a>,
    pub library: &'a Library,
    pub program: &'a Program,
    pub slots: &'a mut Slots,
}

impl Interpreter<'_> {
    pub fn probe(&mut self, probe: &Probe) -> Option<i64> {
        match probe {
            &Probe::Read(key) => self.key(key),
            Probe::All(steps) => steps.iter().try_for_each(|&step| self.step(step)).map(|()| 0),
        }
    }

    pub fn slot<T: Carried>(&self, slot: Slot) -> T {
        self.slots.values[usize::from(slot)].get()
    }

    fn key(&mut self, key: Key) -> Option<i64> {
        let cx = self.cx;
        match key {
            Key::Count(inst) => Some(operand_count(cx, self.slot(inst))),
            Key::Type(reg) => Some(type_of(cx, self.slot(reg))),
            Key::Bank(reg) => bank_of(cx, self.slot(reg)),
            Key::Word(value) => self.get(value),
            Key::Def { slot, reg, through_copies } => {
                let (def, opcode) = definition(cx, self.slot(reg), through_copies)?;
                self.slots.bind(slot, Value::Word(def));
                Some(opcode)
            }
        }
    }

    pub fn step(&mut self, step: Step) -> Option<()> {
        let Context { func, root, .. } = *self.cx;
        let holds = match step {
            Step::Reg { slot, inst, index } => {
                let reg = register(func.operands(self.slot(inst)), index)?;
                self.slots.bind(slot, Value::Word(reg));
                true
            }
            Step::Bind { slot, value } => {
                self.slots.bind(slot, self.value(value)?);
                true
            }
            Step::Call { slot, function, args } => {
                let Native::Query(query) = self.library.native(function) else { return None };
                let args = self.arguments(args)?;
                let count = query(self.cx, &args, &mut self.slots.values[slot.into()..])?;
                for result in (slot..=Slot::MAX).take(count) {
                    self.slots.bind(result, self.slots.values[usize::from(result)].clone());
                }
                true
            }
            Step::Foldable { inst } => can_fold_into(func, self.slot(inst), root),
            Step::Repeatable { inst } => can_repeat_at(func, self.slot(inst), root),
            Step::Check(condition) => self.holds(condition),
            _ => step.comparison().is_some_and(|(key, value)| self.key(key) == Some(value)),
        };
        holds.then_some(())
    }

    fn holds(&self, condition: ExprId) -> bool {
        self.get(condition) == Some(true)
    }

    fn get<T: Carried>(&self, id: ExprId) -> Option<T> {
        self.value(id).map(|value| value.get())
    }

    fn arguments(&self, args: List) -> Option<SmallVec<[Value; 4]>> {
        self.program.list(args).iter().map(|&arg| self.value(arg)).collect()
    }

    pub fn value(&self, id: ExprId) -> Option<Value> {
        let cx = self.cx;
        Some(match self.program.expr(id) {
            Expr::Word(word) => Value::Word(word),
            Expr::Slot(slot) => self.slots.values[usize::from(slot)].clone(),
            Expr::Operand(inst, index) => Value::of(operand(cx, self.slot(inst), index)?),
            Expr::TypeOf(reg) => Value::Word(type_of(cx, self.get(reg)?)),
            Expr::TypeOfBits(bits) => Value::Word(type_of_bits(self.value(bits)?.bits())),
            Expr::Def(reg) => Value::Word(definition(cx, self.get(reg)?, false)?.0),
            Expr::Unwrap(kind, operand) => Value::Word(unwrap_operand(kind, self.get(operand)?)?),
            Expr::Wrap(kind, value) => Value::of(self.value(value)?.wrap(kind)),
            Expr::Unary(Unary::Not, operand) => Value::of(!self.holds(operand)),
            Expr::Unary(Unary::Exists, operand) => Value::of(self.value(operand).is_some()),
            Expr::Unary(operator, operand) => match (operator, self.value(operand)?) {
                (Unary::Negate, Value::Bits(bits)) => Value::Bits(-&bits),
                (Unary::Complement, Value::Bits(bits)) => Value::Bits(!&bits),
                (_, Value::Bits(bits)) => Value::Word(bits.to_i64()?),
                (_, word) => Value::Word(operator.on_word(word.get())?),
            },
            Expr::Binary(Binary::And, left, right) => {
                Value::of(self.holds(left) && self.holds(right))
            }
            Expr::Binary(Binary::Or, left, right) => {
                Value::of(self.holds(left) || self.holds(right))
            }
            Expr::Binary(operator, left, right) => {
                binary(operator, self.value(left)?, self.value(right)?)?
            }
            Expr::If(condition, yes, no) => {
                self.value(if self.holds(condition) { yes } else { no })?
            }
            Expr::Call(function, args) => {
                let Native::Query(query) = self.library.native(function) else { return None };
                let mut result = Value::default();
                query(cx, &self.arguments(args)?, std::slice::from_mut(&mut result))?;
                result
            }
        })
    }
}

fn binary(operator: Binary, left: Value, right: Value) -> Option<Value> {
    let (left, right) = match (left, right) {
        (Value::Word(left), Value::Word(right)) => {
            return operator.on_words(left, right).map(Value::Word);
        }
        (Value::Bits(left), Value::Word(right)) => {
            let right = operator.beside(&left, right);
            (left, right)
        }
        (Value::Word(left), Value::Bits(right)) => (Int::new(right.width(), left), right),
        (Value::Bits(left), Value::Bits(right)) => (left, right),
        (left, right) => {
            let equal = left.get::<Operand>() == right.get();
            return Some(Value::of(equal == (operator == Binary::Equal)));
        }
    };
    match operator {
        Binary::Equal => Some(Value::of(left == right)),
        Binary::NotEqual => Some(Value::of(left != right)),
        _ => operator.on_bits(&left, &right).map(Value::Bits),
    }
}
