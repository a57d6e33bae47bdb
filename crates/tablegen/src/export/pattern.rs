//! The instructions that an arm matches, rebuilt from its steps.

use indexmap::{IndexMap, IndexSet};
use rllc_facts::{Intrinsic, Opcode, Property};
use rllc_mir::op;
use rllc_rules::table::{Action, Expr, ExprId, Mode, ROOT, Slot, Step};
use rllc_rules::{Binary, CheckedArm, Kind};

use super::{Exporter, Outcome};
use crate::type_classes::Classes;

/// An operand: the index of a matched instruction, and its own.
pub(super) type Place = (usize, usize);

pub(super) struct Matched {
    pub opcode: Opcode,
    slot: Slot,
    pub results: usize,
    /// Of its operands, results included.
    pub count: usize,
    /// It is the operand after the results.
    pub intrinsic: Option<Intrinsic>,
    /// The use of its result by which it is found.
    via: Option<Place>,
}

pub(super) struct Pattern<'a> {
    pub exporter: &'a Exporter<'a>,
    pub arm: &'a CheckedArm,
    /// The root is the first, and each other one comes after its user.
    pub instructions: Vec<Matched>,
    /// The steps that say more than the instructions and `literals` do.
    pub tests: Vec<Step>,
    /// The operands that must be one number, each with the slot for its value, and whether a splat
    /// will do.
    pub literals: IndexMap<Place, (i64, Slot, bool)>,
    pub types: Classes<Place>,
    /// The operands that are one register.
    registers: Classes<Place>,
    places: IndexMap<Slot, Place>,
    /// What other slots are bound to.
    bindings: IndexMap<Slot, Expr>,
    names: IndexMap<Place, String>,
    taken: IndexSet<String>,
}

impl Matched {
    fn new(exporter: &Exporter<'_>, opcode: Opcode, slot: Slot, via: Option<Place>) -> Matched {
        let info = exporter.facts.opcode(opcode);
        let count = if info.is(Property::Variadic) { 0 } else { info.operands().len() };
        Matched { opcode, slot, results: info.num_defs(), count, intrinsic: None, via }
    }
}

impl<'a> Pattern<'a> {
    pub fn new(exporter: &'a Exporter<'a>, arm: &'a CheckedArm) -> Outcome<Pattern<'a>> {
        let (tests, literals, places, bindings, names, taken) = Default::default();
        let (types, registers) = (Classes::new(), Classes::new());
        let instructions = vec![Matched::new(exporter, arm.root, ROOT, None)];
        let mut pattern = Pattern {
            exporter,
            arm,
            instructions,
            tests,
            literals,
            types,
            registers,
            places,
            bindings,
            names,
            taken,
        };
        arm.steps.iter().try_for_each(|&(step, _)| pattern.add_step(step))?;
        pattern.join_registers()?;
        pattern.find_literals();
        pattern.name_operands();
        let is_root = |inst| pattern.instruction(inst) == Some(0);
        let supersedes_root = |action: &Action| match *action {
            Action::Erase(inst) => is_root(inst),
            Action::Build { mode, .. } => mode == Mode::Update(ROOT),
            _ => false,
        };
        if arm.actions.iter().any(|action| matches!(action, Action::If { .. })) {
            return Err("it builds an operand under an `if`".into());
        }
        match arm.actions.iter().any(supersedes_root) {
            true => Ok(pattern),
            false => Err(match pattern.rust_action() {
                Some(name) => format!("it calls {name}(), which is in Rust"),
                None => "it keeps its root".into(),
            }),
        }
    }

    fn rust_action(&self) -> Option<&str> {
        self.arm.actions.iter().find_map(|action| match *action {
            Action::Call { action, .. } => Some(&*self.exporter.function(action).name),
            _ => None,
        })
    }

    fn add_step(&mut self, step: Step) -> Outcome<()> {
        let index =
            |slot| self.instructions.iter().position(|each| each.slot == slot).unwrap_or_default();
        match step {
            Step::Count { inst, count } => {
                let at = index(inst);
                let matched = &mut self.instructions[at];
                matched.count = count.into();
                if matched.opcode == op::G_UNMERGE_VALUES {
                    matched.results = matched.count - 1;
                }
            }
            Step::Reg { slot, inst, index: position } => {
                _ = self.places.insert(slot, (index(inst), position.into()))
            }
            Step::Def { slot, reg, opcode, .. } => {
                let via = self.places.get(&reg).copied();
                if via.is_none() || self.instructions.iter().any(|each| each.via == via) {
                    return Err("it looks into a register that a MIR pattern cannot reach".into());
                }
                self.instructions.push(Matched::new(self.exporter, Opcode(opcode), slot, via));
            }
            Step::Is { value, word }
                if let Expr::Unwrap(Kind::Intrinsic, operand) = self.expr(value)
                    && let Some((at, position)) = self.place(operand) =>
            {
                let matched = &mut self.instructions[at];
                (matched.intrinsic, matched.results) = (Some(Intrinsic(word as u32)), position);
            }
            Step::Bank { .. } => return Err("it tests a register bank".into()),
            Step::Foldable { .. } | Step::Repeatable { .. } => {
                return Err("it moves a memory access".into());
            }
            Step::Bind { slot, value } if let Some(place) = self.place(value) => {
                _ = self.places.insert(slot, place)
            }
            Step::Bind { slot, value } => {
                self.bindings.insert(slot, self.exporter.program.expr(value));
                self.tests.push(step);
            }
            Step::Call { slot, function, args } => {
                self.bindings.insert(slot, Expr::Call(function, args));
                self.tests.push(step);
            }
            _ => self.tests.push(step),
        }
        Ok(())
    }

    /// Gives equal operands one name, unless that would name a matched definition twice, which
    /// llvm-tblgen refuses.
    fn join_registers(&mut self) -> Outcome<()> {
        let equal = |step: &Step| match *step {
            Step::Check(condition)
                if let Expr::Binary(Binary::Equal, a, b) = self.expr(condition) =>
            {
                self.place(a).zip(self.place(b))
            }
            _ => None,
        };
        let pairs: Vec<_> = self.tests.iter().map(equal).collect();
        let is_result_for = |result: Place, user: Place| {
            self.instructions[result.0].via == Some(user)
                && result.1 < self.instructions[result.0].results
        };
        let is_free = |place: Place| {
            place.1 >= self.instructions[place.0].results
                && self.instructions.iter().all(|each| each.via != Some(place))
        };
        let is_named_alike = |&(a, b): &(Place, Place)| {
            is_free(a) && is_free(b) || is_result_for(a, b) || is_result_for(b, a)
        };
        let mut pairs: Vec<_> = pairs.into_iter().map(|pair| pair.filter(is_named_alike)).collect();
        let mut joined = pairs.iter();
        self.tests.retain(|_| joined.next().is_some_and(Option::is_none));
        for (index, matched) in self.instructions.iter().enumerate() {
            pairs.push(matched.via.filter(|_| matched.results == 1).map(|via| (via, (index, 0))));
        }
        for (a, b) in pairs.into_iter().flatten() {
            self.registers.join(a, b);
        }
        for (index, matched) in self.instructions.iter().enumerate() {
            let operands: Vec<Place> =
                (0..matched.count).map(|at| self.registers.leader(&(index, at))).collect();
            let (info, via) = (
                self.exporter.facts.opcode(matched.opcode),
                matched.via.map(|via| self.registers.leader(&via)),
            );
            if matched.count == 0 && info.is(Property::Variadic)
                || via.is_some_and(|via| !operands[..matched.results].contains(&via))
            {
                return Err(format!("it does not spell out the operands of {}", info.name()));
            } else if matched.intrinsic.is_none() {
                self.types.join_operands(info, matched.results, &operands);
            }
        }
        Ok(())
    }

    fn find_literals(&mut self) {
        for step in self.tests.clone() {
            let Step::Check(condition) = step else { continue };
            if let Expr::Binary(Binary::Equal, subject, number) = self.expr(condition)
                && let (Expr::Slot(slot), Expr::Word(number)) =
                    (self.exporter.program.expr(subject), self.expr(number))
                && let Some((function @ ("const" | "known_const" | "const_or_splat"), &[operand])) =
                    self.call(subject)
                && let Some(place) = self.place(operand)
                && self.operands().filter(|&each| self.register(each) == place).count() == 1
                && place.1 >= self.instructions[place.0].results
                && !self.literals.contains_key(&place)
            {
                self.literals.insert(place, (number, slot, function == "const_or_splat"));
                let binds = |test: &Step| matches!(*test, Step::Call { slot: own, .. } | Step::Bind { slot: own, .. } if own == slot);
                self.tests.retain(|test| *test != step && !binds(test));
            }
        }
    }

    /// An operand is called as its capture is, or as what is read from it.
    fn name_operands(&mut self) {
        let captures = &self.arm.captures;
        let direct =
            captures.iter().rev().filter_map(|(name, _, expr)| Some((self.place(*expr)?, &**name)));
        let read =
            captures.iter().filter_map(|(name, _, expr)| Some((self.source_of(*expr)?, &**name)));
        let others = self
            .operands()
            .map(|place| (self.register(place), if place == (0, 0) { "dst" } else { "t" }));
        for (place, name) in direct.chain(read).chain(others).collect::<Vec<_>>() {
            if !self.names.contains_key(&place) {
                let name = self.fresh_name(name);
                self.names.insert(place, name);
            }
        }
    }

    fn source_of(&self, expr: ExprId) -> Option<Place> {
        let (_, &[argument]) = self.call(expr)? else { return None };
        self.place(argument).or_else(|| self.source_of(argument))
    }

    /// Like `wanted`, which may be a capture's, and unlike any other.
    pub fn fresh_name(&mut self, wanted: &str) -> String {
        let stem = wanted.split('#').next().unwrap_or(wanted).trim_start_matches(['%', '_']);
        let stem = if stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.into()
        } else {
            format!("t{stem}")
        };
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let mut names = std::iter::once(stem.clone()).chain(numbered);
        names.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    pub fn operands(&self) -> impl Iterator<Item = Place> {
        let own = |(index, each): (usize, &Matched)| {
            let intrinsic = each.intrinsic.map(|_| each.results);
            (0..each.count).filter(move |&at| Some(at) != intrinsic).map(move |at| (index, at))
        };
        self.instructions.iter().enumerate().flat_map(own)
    }

    /// The one place that stands for all with this register.
    pub fn register(&self, place: Place) -> Place {
        self.registers.leader(&place)
    }

    pub fn name(&self, place: Place) -> &str {
        self.names.get(&self.register(place)).map_or("", String::as_str)
    }

    /// The name of the capture that a slot is bound for.
    pub fn capture(&self, slot: Slot) -> Option<&'a str> {
        let is_it = |expr| self.exporter.program.expr(expr) == Expr::Slot(slot);
        self.arm.captures.iter().rfind(|each| is_it(each.2)).map(|each| &*each.0)
    }

    /// An expression, or what its slot is bound to.
    pub fn expr(&self, id: ExprId) -> Expr {
        match self.exporter.program.expr(id) {
            expr @ Expr::Slot(slot) => self.bindings.get(&slot).copied().unwrap_or(expr),
            expr => expr,
        }
    }

    /// The function that an expression calls, with its arguments.
    pub fn call(&self, id: ExprId) -> Option<(&'a str, &'a [ExprId])> {
        let Expr::Call(function, arguments) = self.expr(id) else { return None };
        Some((&self.exporter.function(function).name, self.exporter.program.list(arguments)))
    }

    /// The operand that an expression is, or whose register it is.
    pub fn place(&self, id: ExprId) -> Option<Place> {
        Some(self.register(match self.exporter.program.expr(id) {
            Expr::Slot(slot) => *self.places.get(&slot)?,
            Expr::Operand(inst, position) => {
                (self.instructions.iter().position(|each| each.slot == inst)?, position.into())
            }
            Expr::Wrap(Kind::Reg, inner) | Expr::Unwrap(Kind::Reg, inner) => self.place(inner)?,
            _ => return None,
        }))
    }

    pub fn place_of_slot(&self, slot: Slot) -> Option<Place> {
        self.places.get(&slot).map(|&place| self.register(place))
    }

    /// The matched instruction that an expression is.
    pub fn instruction(&self, id: ExprId) -> Option<usize> {
        let Expr::Slot(slot) = self.expr(id) else { return None };
        self.instructions.iter().position(|each| each.slot == slot)
    }

    /// The kind of an expression. A bare word does not show its own.
    pub fn kind(&self, id: ExprId) -> Option<Kind> {
        use rllc_rules::Unary;
        let captured = self.arm.captures.iter().find(|each| each.2 == id);
        Some(match self.expr(id) {
            Expr::Word(_) => return None,
            _ if let Some(&(_, kind, _)) = captured => kind,
            Expr::Slot(_) if self.instruction(id).is_some() => Kind::Inst,
            Expr::Slot(_) => Kind::Reg,
            Expr::Operand(..) | Expr::Wrap(..) => Kind::Operand,
            Expr::TypeOf(_) | Expr::TypeOfBits(_) => Kind::Type,
            Expr::Def(_) => Kind::Inst,
            Expr::Unwrap(kind, _) => kind,
            Expr::Unary(Unary::Not | Unary::Exists, _) => Kind::Bool,
            Expr::Unary(Unary::Signed, _) => Kind::Int,
            Expr::Unary(_, operand) => self.kind(operand)?,
            Expr::Binary(operator, ..) if gives_truth(operator) => Kind::Bool,
            Expr::Binary(Binary::ShiftLeft | Binary::ShiftRight, left, _) => {
                self.kind(left).unwrap_or(Kind::Int)
            }
            Expr::Binary(_, left, right) => match (self.kind(left), self.kind(right)) {
                (Some(Kind::Bits), _) | (_, Some(Kind::Bits)) => Kind::Bits,
                (left, right) => left.or(right)?,
            },
            Expr::If(_, yes, no) => self.kind(yes).or(self.kind(no))?,
            Expr::Call(function, _) => self.exporter.function(function).results[0],
        })
    }
}

pub(super) fn gives_truth(operator: Binary) -> bool {
    use Binary::*;
    matches!(operator, Or | And | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
}
