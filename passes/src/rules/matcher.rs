//! Walking a decision tree, and evaluating expressions.

use rllc_mir::{Function, Inst, Int, Opcode, RegBank, Type, VReg};
use rllc_rules::table::{Arm, Expr, ExprId, List, NO_NODE, ROOT, Slot, Step, Test};
use rllc_rules::{Binary, Unary};
use smallvec::SmallVec;

use super::value::Carried;
use super::{Fired, Native, Query, Rules, Value};
use crate::Context;
use crate::analysis::{can_fold_into, can_repeat_at, skip_copies};

pub(super) type Arguments = SmallVec<[Value; 4]>;

pub(super) struct Evaluator<'a, 'function> {
    pub cx: &'a Context<'function>,
    pub rules: &'a Rules<'a>,
    pub slots: &'a mut [Value],
}

/// The first enabled arm that matches the root, whose captures are then in `slots`.
#[inline(always)]
pub(super) fn find<'a>(
    cx: &Context<'_>,
    rules: &Rules<'a>,
    slots: &mut Vec<Value>,
) -> Option<Fired<'a>> {
    let entry = rules.table.entry(cx.func.opcode(cx.root).0);
    if entry == NO_NODE {
        return None;
    } else if slots.len() < rules.table.slots {
        slots.resize(rules.table.slots, Value::default());
    }
    walk(cx, rules, entry, slots).map(|arm| Fired { table: rules.table, arm })
}

#[inline(never)]
fn walk(cx: &Context<'_>, rules: &Rules<'_>, entry: u32, slots: &mut [Value]) -> Option<Arm> {
    slots[usize::from(ROOT)] = Value::of(cx.root);
    let (steps, nodes, function) = (&*rules.program.steps, rules.table.nodes(), cx.func);
    let mut evaluator = Evaluator { cx, rules, slots };
    let mut index = entry;
    loop {
        let node = nodes.get(index)?;
        index = match node.test {
            // Many steps bind the registers of one instruction, one after another.
            Test::Step(step) if let Step::Reg { inst, .. } = steps[step] => {
                let operands = function.operands(evaluator.slot(inst).get());
                loop {
                    let node = nodes.get(index)?;
                    let Test::Step(step) = node.test else { break index };
                    let (slot, position) = match steps[step] {
                        Step::Reg { slot, inst: owner, index } if owner == inst => (slot, index),
                        _ => break index,
                    };
                    match operands.get(usize::from(position)).and_then(|each| each.as_vreg()) {
                        Some(reg) => evaluator.bind(slot, Value::of(reg)),
                        None => break node.otherwise,
                    };
                    index += 1;
                }
            }
            Test::Step(step) if evaluator.step_in(function, &steps[step]).is_some() => index + 1,
            Test::Step(_) => node.otherwise,
            Test::Accept(arm) => match rules.table.arm(arm) {
                arm if rules.disabled.get(arm.rule) == Some(&true) => node.otherwise,
                arm => return Some(arm),
            },
        };
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Evaluator<'_, '_> {
    #[inline]
    fn slot(&self, slot: Slot) -> &Value {
        &self.slots[usize::from(slot)]
    }

    #[inline(always)]
    fn bind(&mut self, slot: Slot, value: Value) -> Option<()> {
        match (&mut self.slots[usize::from(slot)], value) {
            (Value::Word(old), Value::Word(new)) => *old = new,
            (old, new) => *old = new,
        }
        Some(())
    }

    pub fn step(&mut self, step: Step) -> Option<()> {
        self.step_in(self.cx.func, &step)
    }

    /// Takes the function apart from the context, so that its tables stay in registers in a walk.
    #[inline(always)]
    fn step_in(&mut self, function: &Function, step: &Step) -> Option<()> {
        let cx = self.cx;
        match *step {
            Step::Count { inst, count } => require(
                function.explicit_operands(self.slot(inst).get()).len() == usize::from(count),
            ),
            Step::Reg { slot, inst, index } => {
                let operand = function.operands(self.slot(inst).get()).get(usize::from(index))?;
                self.bind(slot, Value::of(operand.as_vreg()?))
            }
            Step::Def { slot, reg, opcode, through_copies } => {
                let reg: VReg = self.slot(reg).get();
                let reg = if through_copies { skip_copies(cx.func, reg) } else { reg };
                let def =
                    function.def(reg).filter(|&def| function.opcode(def) == Opcode(opcode))?;
                self.bind(slot, Value::of(def))
            }
            Step::Foldable { inst } => {
                require(can_fold_into(cx.func, self.slot(inst).get(), cx.root))
            }
            Step::Repeatable { inst } => {
                require(can_repeat_at(cx.func, self.slot(inst).get(), cx.root))
            }
            Step::Type { reg, ty } => require(function.ty(self.slot(reg).get()).to_raw() == ty),
            Step::Bank { reg, bank } => {
                require(cx.func.bank(self.slot(reg).get::<VReg>()) == Some(RegBank(bank)))
            }
            Step::Is { value, word } => require(self.word::<i64>(value)? == word),
            Step::Check(condition) => require(self.holds(condition)),
            Step::Bind { slot, value } => match self.rules.program.expr(value) {
                Expr::Call(function, args) => self.bind_call(slot, function, args),
                expr => self.bind(slot, self.compute(expr)?),
            },
            Step::Call { slot, function, args } => self.bind_call(slot, function, args),
        }
    }

    /// Calls an extern. Its results go to the next free slots, so its arguments all precede them.
    #[inline(always)]
    fn bind_call(&mut self, slot: Slot, function: u16, args: List) -> Option<()> {
        let (slots, results) = self.slots.split_at_mut(slot.into());
        Evaluator { cx: self.cx, rules: self.rules, slots }.call(function, args, results)
    }

    #[inline]
    fn holds(&self, condition: ExprId) -> bool {
        self.word(condition) == Some(true)
    }

    /// Most calls have one argument, which is a capture and need not be copied.
    #[inline(always)]
    fn call(&self, function: u16, args: List, results: &mut [Value]) -> Option<()> {
        let Native::Query(query) = self.rules.library.native(function) else { return None };
        if let [only] = *self.rules.program.list(args)
            && let Expr::Slot(slot) = self.rules.program.expr(only)
        {
            return require(query(self.cx, std::slice::from_ref(self.slot(slot)), results));
        }
        self.call_with_values(query, args, results)
    }

    #[inline(never)]
    fn call_with_values(&self, query: Query, args: List, results: &mut [Value]) -> Option<()> {
        require(match *self.rules.program.list(args) {
            [] => query(self.cx, &[], results),
            [a] => query(self.cx, &[self.value(a)?], results),
            [a, b] => query(self.cx, &[self.value(a)?, self.value(b)?], results),
            [a, b, c] => query(self.cx, &[self.value(a)?, self.value(b)?, self.value(c)?], results),
            _ => query(self.cx, &self.arguments(args)?, results),
        })
    }

    /// The value of an expression of a kind that fits a word.
    #[inline(always)]
    fn word<T: Carried>(&self, id: ExprId) -> Option<T> {
        match self.rules.program.expr(id) {
            Expr::Slot(slot) => Some(self.slot(slot).get()),
            expr => self.compute_word(expr).map(|word| Value::Word(word).get()),
        }
    }

    /// Conditions are most of a match, and are worked out without a [`Value`] for each part.
    fn compute_word(&self, expr: Expr) -> Option<i64> {
        Some(match expr {
            Expr::Word(word) => word,
            Expr::TypeOf(reg) => Value::of(self.cx.func.ty(self.word(reg)?)).get(),
            Expr::Def(reg) => Value::of(self.cx.func.def(self.word(reg)?)?).get(),
            Expr::Unary(Unary::Not, operand) => (!self.holds(operand)).into(),
            Expr::Binary(Binary::And, left, right) => {
                (self.holds(left) && self.holds(right)).into()
            }
            Expr::Binary(Binary::Or, left, right) => (self.holds(left) || self.holds(right)).into(),
            Expr::Binary(operator, left, right)
                if let Expr::Word(right) = self.rules.program.expr(right) =>
            {
                let computed;
                let left = match self.rules.program.expr(left) {
                    Expr::Slot(slot) => self.slot(slot),
                    expr => {
                        computed = self.compute(expr)?;
                        &computed
                    }
                };
                match (operator, left) {
                    (_, &Value::Word(left)) => operator.on_words(left, right)?,
                    (Binary::Equal, Value::Bits(left)) => {
                        (*left == Int::new(left.width(), right)).into()
                    }
                    _ => binary(operator, left.clone(), Value::Word(right))?.get(),
                }
            }
            Expr::Unwrap(kind, operand)
                if let Expr::Operand(inst, index) = self.rules.program.expr(operand) =>
            {
                let operands = self.cx.func.operands(self.slot(inst).get());
                Value::unwrap(kind, *operands.get(usize::from(index))?)?.get()
            }
            Expr::Call(function, args) => {
                let mut result = Value::default();
                self.call(function, args, std::slice::from_mut(&mut result))?;
                result.get()
            }
            _ => self.compute(expr)?.get(),
        })
    }

    #[inline]
    pub fn arguments(&self, args: List) -> Option<Arguments> {
        let mut values = Arguments::new();
        for &arg in self.rules.program.list(args) {
            values.push(self.value(arg)?);
        }
        Some(values)
    }

    #[inline(always)]
    pub fn value(&self, id: ExprId) -> Option<Value> {
        match self.rules.program.expr(id) {
            Expr::Word(word) => Some(Value::Word(word)),
            Expr::Slot(slot) if let &Value::Word(word) = self.slot(slot) => Some(Value::Word(word)),
            expr @ (Expr::TypeOf(_) | Expr::Def(_)) => self.compute_word(expr).map(Value::Word),
            expr => self.compute(expr),
        }
    }

    #[inline(never)]
    fn compute(&self, expr: Expr) -> Option<Value> {
        let cx = self.cx;
        Some(match expr {
            Expr::Word(word) => Value::Word(word),
            Expr::Slot(slot) => self.slot(slot).clone(),
            Expr::Operand(inst, index) => {
                Value::of(*cx.func.operands(self.slot(inst).get::<Inst>()).get(usize::from(index))?)
            }
            Expr::TypeOf(_)
            | Expr::Def(_)
            | Expr::Unary(Unary::Not, _)
            | Expr::Binary(Binary::And | Binary::Or, ..) => Value::Word(self.compute_word(expr)?),
            Expr::TypeOfBits(bits) => Value::of(Type::scalar(self.value(bits)?.bits().width())),
            Expr::Unwrap(kind, operand) => Value::unwrap(kind, self.value(operand)?.get())?,
            Expr::Wrap(kind, value) => Value::of(self.value(value)?.wrap(kind)),
            Expr::Unary(Unary::Exists, operand) => Value::of(self.value(operand).is_some()),
            Expr::Unary(operator, operand) => match (operator, self.value(operand)?) {
                (Unary::Negate, Value::Bits(bits)) => Value::Bits(-&bits),
                (Unary::Complement, Value::Bits(bits)) => Value::Bits(!&bits),
                (_, Value::Bits(bits)) => Value::Word(bits.to_i64()?),
                (_, word) => Value::Word(operator.on_word(word.get())?),
            },
            Expr::Binary(operator, left, right) => {
                binary(operator, self.value(left)?, self.value(right)?)?
            }
            Expr::If(condition, yes, no) => {
                self.value(if self.holds(condition) { yes } else { no })?
            }
            Expr::Call(function, args) => {
                let mut result = Value::default();
                self.call(function, args, std::slice::from_mut(&mut result))?;
                result
            }
        })
    }
}

/// A number beside `bits` takes their width, unless it is a shift amount.
#[inline]
fn binary(operator: Binary, left: Value, right: Value) -> Option<Value> {
    let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
    let (left, right) = match (left, right) {
        (Value::Word(left), Value::Word(right)) => {
            return operator.on_words(left, right).map(Value::Word);
        }
        (Value::Bits(left), Value::Word(right)) => {
            let width = if is_shift { 64 } else { left.width() };
            (left, Int::new(width, right))
        }
        (Value::Word(left), Value::Bits(right)) => (Int::new(right.width(), left), right),
        (Value::Bits(left), Value::Bits(right)) => (left, right),
        (left, right) => {
            let equal = left.get::<rllc_mir::Operand>() == right.get();
            return Some(Value::of(equal == (operator == Binary::Equal)));
        }
    };
    match operator {
        Binary::Equal => Some(Value::of(left == right)),
        Binary::NotEqual => Some(Value::of(left != right)),
        _ => operator.on_bits(&left, &right).map(Value::Bits),
    }
}
