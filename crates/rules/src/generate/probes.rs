//! Compiling the probes of built-in tables to Rust. The code does what the interpreter in
//! passes/src/rules/interpreter.rs does, and a test holds the two to the same results.
//!
//! A probe's slots and constants go into its row of the table, so that thousands of tests share a
//! few hundred functions and the build stays short.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::externs::{Form, result_names};
use crate::match_table::{Probe, Probes, Table};
use crate::table::{Expr, ExprId, Key, List, Program, SLOT_COUNT, Slot, Step};
use crate::{Binary, Extern, Kind, Unary};

/// The functions for all tables of one crate.
pub(super) struct CompiledProbes<'a> {
    /// Each extern, with whether this crate declares it.
    externs: &'a [(Extern, bool)],
    bodies: IndexSet<String, FxBuildHasher>,
}

impl<'a> CompiledProbes<'a> {
    pub fn new(externs: &'a [(Extern, bool)]) -> Self {
        CompiledProbes { externs, bodies: IndexSet::default() }
    }

    /// Makes the table's tests refer to compiled probes.
    pub fn compile(&mut self, table: &mut Table, probes: &Probes) {
        // A test comes after those that bind its slots, so their forms are known by then.
        let mut forms = [Form::Word; SLOT_COUNT];
        for test in table.tests.to_mut() {
            let mut writer = Writer {
                program: &probes.program,
                externs: self.externs,
                forms: &mut forms,
                slots: Parameters { row: &mut test.arguments.slots, used: 0 },
                words: Parameters { row: &mut test.arguments.words, used: 0 },
                depth: 0,
            };
            let body = match &probes.list[test.probe as usize] {
                &Probe::Read(key) => format!("Some({})", writer.key(key)),
                Probe::All(steps) => writer.steps(steps) + "Some(0)",
            };
            test.probe = self.bodies.insert_full(body).0 as u64;
        }
    }

    /// The elements of a slice of closures.
    pub fn finish(self) -> String {
        self.bodies.iter().map(|body| format!("|cx, slots, test| {{ {body} }},\n")).collect()
    }
}

/// The numbers of one kind in a test's row.
struct Parameters<'a, T> {
    row: &'a mut [T],
    used: usize,
}

impl<T: Copy + PartialEq> Parameters<'_, T> {
    /// Where the row has this value; `None` if it is full.
    fn place(&mut self, value: T) -> Option<usize> {
        self.row[..self.used].iter().position(|&known| known == value).or_else(|| {
            *self.row.get_mut(self.used)? = value;
            self.used += 1;
            Some(self.used - 1)
        })
    }
}

struct Writer<'a> {
    program: &'a Program,
    externs: &'a [(Extern, bool)],
    forms: &'a mut [Form; SLOT_COUNT],
    slots: Parameters<'a, Slot>,
    words: Parameters<'a, i64>,
    /// How many conditions enclose the code at hand. A failure makes the innermost one false.
    depth: usize,
}

impl Writer<'_> {
    fn place(&mut self, slot: Slot, form: Form) -> String {
        let array = if form == Form::Word { "words" } else { "values" };
        match self.slots.place(slot) {
            Some(index) => format!("slots.{array}[test.slots[{index}] as usize]"),
            None => format!("slots.{array}[{slot}]"),
        }
    }

    fn read(&mut self, slot: Slot) -> String {
        match self.forms[usize::from(slot)] {
            Form::Word => self.place(slot, Form::Word),
            form => form.read(&self.place(slot, form)),
        }
    }

    /// A register or an instruction.
    fn id(&mut self, slot: Slot) -> String {
        format!("from_word({})", self.read(slot))
    }

    fn bind(&mut self, slot: Slot, form: Form, value: &str) -> String {
        self.forms[usize::from(slot)] = form;
        match form {
            Form::Word => format!("{} = {value};", self.place(slot, form)),
            _ => form.write(&self.place(slot, form), value),
        }
    }

    /// The content of an `Option`.
    fn or_fail(&self, option: String) -> String {
        match self.depth {
            0 => format!("{option}?"),
            depth => {
                format!("(match {option} {{ Some(it) => it, None => break 'c{depth} false }})")
            }
        }
    }

    fn key(&mut self, key: Key) -> String {
        match key {
            Key::Count(inst) => format!("operand_count(cx, {})", self.id(inst)),
            Key::Type(reg) => format!("type_of(cx, {})", self.id(reg)),
            Key::Bank(reg) => format!("bank_of(cx, {})?", self.id(reg)),
            Key::Word(value) => self.expr(value).0,
            Key::Def { slot, reg, through_copies } => {
                let (reg, bind) = (self.id(reg), self.bind(slot, Form::Word, "def"));
                format!(
                    "{{ let (def, opcode) = definition(cx, {reg}, {through_copies})?; {bind} opcode }}"
                )
            }
        }
    }

    fn steps(&mut self, steps: &[Step]) -> String {
        let (mut code, mut last_inst) = (String::new(), None);
        for &step in steps {
            if let Step::Reg { inst, .. } = step
                && last_inst.replace(inst) != Some(inst)
            {
                code += &format!("let operands = cx.func.operands({});", self.id(inst));
            }
            code += &self.step(step);
        }
        code
    }

    fn step(&mut self, step: Step) -> String {
        let condition = match step {
            Step::Reg { slot, index, .. } => {
                return self.bind(slot, Form::Word, &format!("register(operands, {index})?"));
            }
            Step::Bind { slot, value } => {
                let (value, form) = self.owned(value);
                return format!("let value = {value}; {}", self.bind(slot, form, "value"));
            }
            Step::Call { slot, function, args } => {
                let declared = &self.externs[usize::from(function)].0;
                let call = self.call(function, args);
                let mut code = format!("let ({}) = {call};", result_names(declared));
                for (&kind, index) in declared.results.iter().zip(0..) {
                    code += &self.bind(slot + index, Form::of(kind), &format!("r{index}"));
                }
                return code;
            }
            Step::Foldable { inst } => {
                format!("can_fold_into(cx.func, {}, cx.root)", self.id(inst))
            }
            Step::Repeatable { inst } => {
                format!("can_repeat_at(cx.func, {}, cx.root)", self.id(inst))
            }
            Step::Check(condition) => format!("{} != 0", self.expr(condition).0),
            _ => {
                let (key, value) = step.comparison().expect("every other step compares a key");
                format!("{} == {value}i64", self.key(key))
            }
        };
        format!("if !({condition}) {{ return None }}")
    }

    /// The tuple of the results.
    fn call(&mut self, function: u16, args: List) -> String {
        let args = self.program.list(args).iter().map(|&arg| self.expr(arg));
        let args: String = args.map(|(code, form)| format!("{}{code},", form.borrow())).collect();
        let (declared, is_own) = &self.externs[usize::from(function)];
        let module = if *is_own { "queries" } else { "generic_queries" };
        self.or_fail(format!("{module}::r#{}(cx, {args})", declared.name))
    }

    /// A `bool`: false also if the expression fails.
    fn holds(&mut self, condition: ExprId) -> String {
        self.attempt(condition, |value| format!("{value} != 0"))
    }

    fn attempt(&mut self, id: ExprId, verdict: fn(String) -> String) -> String {
        self.depth += 1;
        let verdict = verdict(self.expr(id).0);
        let code = format!("('c{}: {{ {verdict} }})", self.depth);
        self.depth -= 1;
        code
    }

    /// As [`Self::expr`], but never a place.
    fn owned(&mut self, id: ExprId) -> (String, Form) {
        match (self.program.expr(id), self.expr(id)) {
            (Expr::Slot(_), (place, form)) => (place + ".clone()", form),
            (_, value) => value,
        }
    }

    /// Rust that can stand wherever a name can.
    fn expr(&mut self, id: ExprId) -> (String, Form) {
        let word = |code: String| (code, Form::Word);
        match self.program.expr(id) {
            Expr::Word(value) => word(match self.words.place(value) {
                Some(index) => format!("test.words[{index}]"),
                None => format!("({value}i64)"),
            }),
            Expr::Slot(slot) => (self.read(slot), self.forms[usize::from(slot)]),
            Expr::Operand(inst, index) => {
                let operand = format!("operand(cx, {}, {index})", self.id(inst));
                (self.or_fail(operand), Form::Operand)
            }
            Expr::TypeOf(reg) => word(format!("type_of(cx, from_word({}))", self.expr(reg).0)),
            Expr::TypeOfBits(bits) => word(format!("type_of_bits(&{})", self.expr(bits).0)),
            Expr::Def(reg) => {
                let def = format!("definition(cx, from_word({}), false)", self.expr(reg).0);
                word(self.or_fail(def) + ".0")
            }
            Expr::Unwrap(kind, operand) => {
                let content = format!("unwrap_operand(Kind::{kind:?}, {})", self.expr(operand).0);
                word(self.or_fail(content))
            }
            Expr::Wrap(Kind::Bits, bits) => {
                (format!("wrap_bits(&{})", self.expr(bits).0), Form::Operand)
            }
            Expr::Wrap(kind, value) => {
                (format!("wrap_word(Kind::{kind:?}, {})", self.expr(value).0), Form::Operand)
            }
            Expr::Unary(operator, operand) => self.unary(operator, operand),
            Expr::Binary(operator, left, right) => self.binary(operator, left, right),
            Expr::If(condition, yes, no) => {
                let (condition, (yes, form)) = (self.holds(condition), self.owned(yes));
                (format!("(if {condition} {{ {yes} }} else {{ {} }})", self.owned(no).0), form)
            }
            Expr::Call(function, args) => {
                let kind = self.externs[usize::from(function)].0.results[0];
                (self.call(function, args) + ".0", Form::of(kind))
            }
        }
    }

    fn unary(&mut self, operator: Unary, operand: ExprId) -> (String, Form) {
        let truth = match operator {
            Unary::Not => format!("!{}", self.holds(operand)),
            Unary::Exists => self.attempt(operand, |value| format!("let _ = &{value}; true")),
            _ => {
                let option = match (operator, self.expr(operand)) {
                    (Unary::Negate, (bits, Form::Bits)) => {
                        return (format!("(-&{bits})"), Form::Bits);
                    }
                    (Unary::Complement, (bits, Form::Bits)) => {
                        return (format!("(!&{bits})"), Form::Bits);
                    }
                    (_, (bits, Form::Bits)) => format!("{bits}.to_i64()"),
                    (_, (word, _)) => format!("{operator:?}.on_word({word})"),
                };
                return (self.or_fail(option), Form::Word);
            }
        };
        (format!("({truth} as i64)"), Form::Word)
    }

    fn binary(&mut self, operator: Binary, left: ExprId, right: ExprId) -> (String, Form) {
        use Binary::*;
        let truth =
            |left, right| (format!("(({left} {} {right}) as i64)", operator.symbol()), Form::Word);
        if matches!(operator, And | Or) {
            return truth(self.holds(left), self.holds(right));
        }
        let ((left, left_form), (right, right_form)) = (self.expr(left), self.expr(right));
        let is_comparison =
            matches!(operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual);
        let (bindings, operands) = match (left_form, right_form) {
            (Form::Bits, Form::Bits) => {
                (format!("&{left}, &{right}"), ["left", "right"].map(String::from))
            }
            (Form::Bits, _) => (
                format!("&{left}, {right}"),
                ["left".into(), format!("&{operator:?}.beside(left, right)")],
            ),
            (_, Form::Bits) => (
                format!("{left}, &{right}"),
                ["&Int::new(right.width(), left)", "right"].map(String::from),
            ),
            _ if is_comparison => return truth(left, right),
            _ => {
                return (
                    self.or_fail(format!("{operator:?}.on_words({left}, {right})")),
                    Form::Word,
                );
            }
        };
        let [left, right] = operands;
        let (result, form) = match is_comparison {
            true => truth(left, right),
            false => (self.or_fail(format!("{operator:?}.on_bits({left}, {right})")), Form::Bits),
        };
        (format!("(match ({bindings}) {{ (left, right) => {result} }})"), form)
    }
}
