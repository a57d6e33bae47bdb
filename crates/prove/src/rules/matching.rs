//! Follows the steps of an arm on a made-up function.
//!
//! Where the matcher would look at the function, a case decides what is there: a type or an opcode
//! by the tape, a constant or a flag by a new unknown. The tests that remain form the guard.

use indexmap::IndexSet;
use rllc_mir::{Opcode, PhysReg, RegBank, Type};
use rllc_rules::table::{Expr, ExprId, List, ROOT, Slot, Step};
use rllc_rules::{Binary, Kind, Unary};
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::selection::Selecting;
use super::shapes::{Anchor, Shapes};
use super::tape::Tape;
use super::{RuleBook, RuleTarget};
use crate::formula::{Datum, Exit, InstructionId, Operand, RegisterId, truth, type_word, word};
use crate::semantics::Conventions;
use crate::term::Term;

pub struct Case<'a, 'book> {
    pub book: &'book RuleBook<'book>,
    pub target: &'book RuleTarget<'book>,
    pub conventions: Conventions,
    pub tape: &'a mut Tape,
    pub shapes: &'a mut Shapes<'book>,
    pub graph: Graph,
    pub root: InstructionId,
    /// Whether the graph is a real function, to which nothing can be added.
    pub is_whole_function: bool,
    pub slots: Vec<Datum>,
    pub guard: Term,
    /// When the expression at hand has a value.
    pub succeeds: Term,
    /// The registers of whose values the guard speaks.
    pub observed: IndexSet<RegisterId>,
    /// A test without a contract, so that the guard is weaker than the real one.
    pub guess: Option<String>,
    /// The results of calls, and the answers to other questions that get the same one each time.
    pub answers: FxHashMap<String, Vec<Datum>>,
    pub decisions: FxHashMap<String, bool>,
    pub selecting: Option<Selecting>,
}

impl<'a, 'book> Case<'a, 'book> {
    pub fn new(
        book: &'book RuleBook<'book>,
        target: &'book RuleTarget<'book>,
        tape: &'a mut Tape,
        shapes: &'a mut Shapes<'book>,
    ) -> Self {
        Case {
            book,
            target,
            conventions: target.conventions,
            tape,
            shapes,
            graph: Graph::default(),
            root: 0,
            is_whole_function: false,
            slots: vec![word(0); usize::from(Slot::MAX) + 1],
            guard: Term::TRUE,
            succeeds: Term::TRUE,
            observed: IndexSet::new(),
            guess: None,
            answers: FxHashMap::default(),
            decisions: FxHashMap::default(),
            selecting: None,
        }
    }

    pub fn match_root(&mut self, opcode: Opcode, ty: Type) -> Result<(), Exit> {
        self.root = self.make_instruction(opcode, Anchor::Root(ty), None)?;
        self.slots[usize::from(ROOT)] = Datum::Instruction(self.root);
        Ok(())
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> Result<T, Exit> {
        self.tape.choose(options.len()).map(|index| options[index].clone()).ok_or(Exit::NoMatch)
    }

    /// Tries both answers to a question, and keeps to one within a case.
    pub fn decide(&mut self, question: String) -> bool {
        !self.is_whole_function
            && *self.decisions.entry(question).or_insert_with(|| self.tape.flip())
    }

    /// Tries both outcomes of a condition.
    pub fn split(&mut self, condition: Term) -> bool {
        if condition.is_constant() {
            return condition == Term::TRUE;
        }
        let holds = self.tape.flip();
        self.guard &= if holds { condition } else { !condition };
        holds
    }

    /// A number that must be known. If it is not, tries each of `options`, and then none of them.
    pub fn settle(&mut self, number: Term, options: &[i64]) -> Option<i64> {
        let question = format!("the value of {}", number.id());
        if let Some(value) = number.value() {
            return value.to_i64();
        } else if let Some(settled) = self.answers.get(&question) {
            return settled[0].number().ok();
        }
        let is = |&value: &i64| number.equals(number.like(value));
        let value = options.get(self.tape.choose(options.len() + 1)?);
        self.guard &= value.map_or_else(|| !Term::any(options.iter().map(is)), is);
        value.copied().inspect(|&value| _ = self.answers.insert(question, vec![word(value)]))
    }

    fn are_same(&mut self, a: RegisterId, b: RegisterId) -> Result<bool, Exit> {
        let (a, b) = (self.graph.resolve(a), self.graph.resolve(b));
        let graph = &self.graph;
        if a == b || graph.registers[a].ty != graph.registers[b].ty {
            return Ok(a == b);
        }
        let is_cycle = graph.sources(a)[b] || graph.sources(b)[a];
        let [first, second] = [a, b].map(|id| graph.registers[id].definition);
        let are_siblings = first.is_some() && first == second;
        if is_cycle || are_siblings || !self.decide(format!("%{} is %{}", a.min(b), a.max(b))) {
            return Ok(false);
        }
        let is_free = |id: RegisterId| self.graph.registers[id].definition.is_none();
        let (kept, dropped) = if is_free(b) && !(is_free(a) && a > b) { (a, b) } else { (b, a) };
        if !is_free(dropped) {
            return Err(Exit::unsupported("it compares the results of two matched instructions"));
        }
        let old = self.graph.registers[dropped].clone();
        let register = &mut self.graph.registers[kept];
        if register.constant.is_none() {
            (register.constant, register.may_have_undef_lanes) =
                (old.constant, old.may_have_undef_lanes);
        }
        self.graph.registers[dropped].alias = Some(kept);
        Ok(true)
    }

    /// Compares things that are not both numbers.
    pub fn is_same(&mut self, left: &Datum, right: &Datum) -> Result<Term, Exit> {
        Ok(match (left, right) {
            (&Datum::OpcodeOf(id), other) | (other, &Datum::OpcodeOf(id)) => {
                self.is_defined_by(id, other.opcode()?)?.into()
            }
            (Datum::Operand(Operand::Immediate(a)), Datum::Operand(Operand::Immediate(b))) => {
                a.equals(*b)
            }
            _ => match (self.register(left), self.register(right), left) {
                (Ok(a), Ok(b), _) => self.are_same(a, b)?.into(),
                (.., Datum::Operand(Operand::Int(_) | Operand::Float(_) | Operand::Mask(_))) => {
                    return Err(Exit::unsupported("it compares constants as operands"));
                }
                (.., Datum::Operand(_)) => (left == right).into(),
                _ => (self.instruction(left)? == self.instruction(right)?).into(),
            },
        })
    }

    pub fn register(&self, datum: &Datum) -> Result<RegisterId, Exit> {
        datum.as_register().map(|id| self.graph.resolve(id)).ok_or(Exit::NoMatch)
    }

    pub fn instruction(&self, datum: &Datum) -> Result<InstructionId, Exit> {
        let known = match *datum {
            Datum::Instruction(id) => Some(id),
            Datum::DefinitionOf(id) => self.graph.registers[self.graph.resolve(id)].definition,
            _ => None,
        };
        known
            .ok_or_else(|| Exit::unsupported("it looks into an instruction that it does not match"))
    }

    fn operand(&self, inst: Slot, index: u16) -> Result<Datum, Exit> {
        let instruction =
            &self.graph.instructions[self.instruction(&self.slots[usize::from(inst)])?];
        instruction
            .operands
            .get(usize::from(index))
            .cloned()
            .map(Datum::Operand)
            .ok_or(Exit::NoMatch)
    }

    pub fn step(&mut self, step: Step) -> Result<(), Exit> {
        let slot = |slot: Slot| &self.slots[usize::from(slot)];
        let (mut passes, mut bound) = (Term::TRUE, None);
        match step {
            Step::Count { inst, count } => {
                let operands = &self.graph.instructions[self.instruction(slot(inst))?].operands;
                passes = (operands.len() == usize::from(count)).into();
            }
            Step::Reg { slot, inst, index } => {
                bound = Some((
                    slot,
                    vec![Datum::Register(self.register(&self.operand(inst, index)?)?)],
                ));
            }
            Step::Def { slot: result, reg, opcode, .. } => {
                let definition = self.definition(self.register(slot(reg))?, Opcode(opcode))?;
                bound = Some((result, vec![Datum::Instruction(definition)]));
            }
            Step::Foldable { inst } => {
                let access = self.graph.instructions[self.instruction(slot(inst))?].access;
                passes = Term::all(access.map(|access| access.time.is_zero()));
            }
            Step::Bank { reg, bank } => {
                let ty = self.graph.registers[self.register(slot(reg))?].ty;
                passes = (self.selecting.is_none() || self.bank_holds(RegBank(bank), ty)).into();
            }
            Step::Repeatable { inst } => {
                let access = self.graph.instructions[self.instruction(slot(inst))?].access;
                passes =
                    Term::all(access.map(|a| !a.is_volatile & !a.is_atomic & a.time.is_zero()));
            }
            Step::Type { reg, ty } => {
                passes = (self.graph.registers[self.register(slot(reg))?].ty.to_raw() == ty).into();
            }
            Step::Is { value, word: wanted } => {
                let value = self.value(value)?;
                passes = self.binary(Binary::Equal, value, word(wanted))?.truth()?;
            }
            Step::Check(condition) => passes = self.holds(condition)?,
            Step::Bind { slot, value } => bound = Some((slot, vec![self.value(value)?])),
            Step::Call { slot, function, args } => {
                bound = Some((slot, self.call_with(function, args)?))
            }
        }
        if let Some((first, values)) = bound {
            self.slots[usize::from(first)..][..values.len()].clone_from_slice(&values);
        }
        self.guard &= passes & std::mem::replace(&mut self.succeeds, Term::TRUE);
        if self.guard == Term::FALSE { Err(Exit::NoMatch) } else { Ok(()) }
    }

    /// The value of an expression, with when it has one.
    fn attempt(&mut self, id: ExprId) -> Result<Option<(Datum, Term)>, Exit> {
        let outer = std::mem::replace(&mut self.succeeds, Term::TRUE);
        let outcome = self.value(id);
        let succeeds = std::mem::replace(&mut self.succeeds, outer);
        match outcome {
            Err(Exit::NoMatch) => Ok(None),
            outcome => Ok(Some((outcome?, succeeds))),
        }
    }

    fn holds(&mut self, id: ExprId) -> Result<Term, Exit> {
        self.attempt(id)?.map_or(Ok(Term::FALSE), |(value, succeeds)| Ok(succeeds & value.truth()?))
    }

    pub fn value(&mut self, id: ExprId) -> Result<Datum, Exit> {
        Ok(match self.book.program.expr(id) {
            Expr::Word(value) => word(value),
            Expr::Slot(slot) => self.slots[usize::from(slot)].clone(),
            Expr::Operand(inst, index) => self.operand(inst, index)?,
            Expr::TypeOf(reg) => {
                let reg = self.value(reg)?;
                type_word(self.graph.registers[self.register(&reg)?].ty)
            }
            Expr::TypeOfBits(bits) => type_word(Type::scalar(self.value(bits)?.term()?.width())),
            Expr::Def(reg) => {
                let reg = self.value(reg)?;
                Datum::DefinitionOf(self.register(&reg)?)
            }
            Expr::Unwrap(kind, operand) => match (kind, self.value(operand)?) {
                (Kind::Reg, Datum::Operand(Operand::Register(id))) => Datum::Register(id),
                (Kind::Int, Datum::Operand(Operand::Immediate(number))) => Datum::Word(number),
                (Kind::Pred, Datum::Operand(Operand::Predicate(predicate))) => {
                    word(predicate as u8)
                }
                _ => return Err(Exit::NoMatch),
            },
            Expr::Wrap(kind, value) => {
                let value = self.value(value)?;
                Datum::Operand(match kind {
                    Kind::Reg => Operand::Register(self.register(&value)?),
                    Kind::Pred => Operand::Predicate(value.predicate()?),
                    Kind::Int | Kind::Bits | Kind::SubReg => {
                        Operand::Immediate(value.term()?.sext(64))
                    }
                    Kind::PhysReg => self.zero_register(PhysReg(value.number()? as _))?,
                    _ => return Err(Exit::unsupported("it has an operand of the target's own")),
                })
            }
            Expr::Unary(Unary::Not, operand) => Datum::Word(!self.holds(operand)?),
            Expr::Unary(Unary::Exists, operand) => {
                Datum::Word(self.attempt(operand)?.map_or(Term::FALSE, |(_, succeeds)| succeeds))
            }
            Expr::Unary(operator, operand) => {
                self.value(operand)?.unary(operator, &mut self.succeeds)?
            }
            Expr::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                let (left, is_and) = (self.holds(left)?, operator == Binary::And);
                Datum::Word(match left == Term::from(!is_and) {
                    true => left,
                    false if is_and => left & self.holds(right)?,
                    false => left | self.holds(right)?,
                })
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(operator, left, right)?
            }
            Expr::If(condition, yes, no) => {
                let condition = self.holds(condition)?;
                let chosen = if self.split(condition) { yes } else { no };
                self.value(chosen)?
            }
            Expr::Call(function, args) => self.call_with(function, args)?.remove(0),
        })
    }

    fn binary(&mut self, operator: Binary, left: Datum, right: Datum) -> Result<Datum, Exit> {
        if left.is_number() && right.is_number() {
            return left.binary(operator, right, &mut self.succeeds);
        }
        let is_same = self.is_same(&left, &right)?;
        Ok(truth(if operator == Binary::Equal { is_same } else { !is_same }))
    }

    pub fn call_with(&mut self, function: u16, args: List) -> Result<Vec<Datum>, Exit> {
        let args = self.book.program.list(args).iter().map(|&arg| self.value(arg));
        let args = args.collect::<Result<_, _>>()?;
        self.call(function, args)
    }
}
