//! Follows the steps of an arm on a made-up function.
//!
//! Where the matcher would look at the function, a case decides what is there: a type or an opcode
//! by the tape, a constant or a flag by a new unknown. The tests that remain form the guard.

use rllc_mir::{InstFlags, Opcode, Predicate, Property, Type, op};
use rllc_rules::table::{Expr, ExprId, List, ROOT, Slot, Step};
use rllc_rules::{Binary, Kind, Unary};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Instruction, InstructionId, Operand, RegisterId};
use super::shapes::{Anchor, Shapes, VARIADIC};
use super::tape::Tape;
use super::{Exit, RuleBook};
use crate::semantics::{Conventions, Lane, Value, is_float_operand};
use crate::term::Term;

/// A value of the rule language.
#[derive(Clone, PartialEq)]
pub enum Datum {
    /// A truth value in one bit, or anything else that fits a word in 64.
    Word(Term),
    /// Also the bits of a float.
    Bits(Term),
    Register(RegisterId),
    Instruction(InstructionId),
    /// The instruction that defines a register, and its opcode, before either is decided.
    DefinitionOf(RegisterId),
    OpcodeOf(RegisterId),
    Operand(Operand),
}

/// What an analysis has said of registers, as a condition on their values.
pub type Assumption = (Vec<RegisterId>, Box<dyn Fn(&[Value]) -> Term>);

pub struct Case<'a, 'book> {
    pub book: &'book RuleBook<'book>,
    pub conventions: Conventions,
    pub tape: &'a mut Tape,
    shapes: &'a mut Shapes<'book>,
    pub graph: Graph,
    pub slots: Vec<Datum>,
    pub guard: Term,
    /// When the expression at hand has a value.
    pub succeeds: Term,
    pub assumptions: Vec<Assumption>,
    /// A test whose meaning is not known, so that the guard is weaker than the real one.
    pub guess: Option<String>,
    /// The answers to questions that must get the same one each time.
    decisions: FxHashMap<String, bool>,
}

pub fn word(value: impl Into<i64>) -> Datum {
    Datum::Word(Term::int(64, value.into()))
}

pub fn type_word(ty: Type) -> Datum {
    word(ty.to_raw() as i64)
}

impl Datum {
    pub fn term(&self) -> Result<Term, Exit> {
        match self {
            Datum::Word(term) if term.width() == 1 => Ok(term.zext(64)),
            Datum::Word(term) | Datum::Bits(term) => Ok(*term),
            _ => Err(Exit::unsupported("it computes with an opcode that it does not name")),
        }
    }

    pub fn truth(&self) -> Result<Term, Exit> {
        match self {
            Datum::Word(term) if term.width() == 1 => Ok(*term),
            _ => Ok(!self.term()?.is_zero()),
        }
    }

    pub fn number(&self) -> Result<i64, Exit> {
        let value = self.term()?.value().and_then(|value| value.to_i64());
        value.ok_or_else(|| Exit::unsupported("it takes a type or an opcode from a constant"))
    }

    pub fn ty(&self) -> Result<Type, Exit> {
        Ok(Type::from_raw(self.number()? as u64))
    }

    pub fn opcode(&self) -> Result<Opcode, Exit> {
        Ok(Opcode(self.number()? as u16))
    }

    pub fn predicate(&self) -> Result<Predicate, Exit> {
        Predicate::ALL.get(self.number()? as usize).copied().ok_or(Exit::NoMatch)
    }
}

/// The flags that mean something on an opcode. It is taken to have no others.
fn possible_flags(opcode: Opcode) -> InstFlags {
    use InstFlags as F;
    match opcode {
        op::G_ADD | op::G_SUB | op::G_MUL | op::G_SHL | op::G_TRUNC => F::NUW | F::NSW,
        op::G_LSHR | op::G_ASHR | op::G_UDIV | op::G_SDIV => F::EXACT,
        op::G_OR => F::DISJOINT,
        op::G_ZEXT | op::G_UITOFP => F::NNEG,
        op::G_ICMP => F::SAMESIGN,
        op::G_SELECT => F::NNAN,
        op::G_PTR_ADD => F::NUW | F::NUSW | F::INBOUNDS,
        op::G_FPTOSI | op::G_FPTOUI | op::G_FPTOSI_SAT | op::G_FPTOUI_SAT | op::G_FCONSTANT => {
            F::empty()
        }
        _ if is_float_operand(opcode, 1) => {
            F::NNAN | F::NINF | F::NSZ | F::ARCP | F::CONTRACT | F::AFN | F::REASSOC
        }
        _ => F::empty(),
    }
}

impl<'a, 'book> Case<'a, 'book> {
    pub fn new(
        book: &'book RuleBook<'book>,
        conventions: Conventions,
        tape: &'a mut Tape,
        shapes: &'a mut Shapes<'book>,
    ) -> Self {
        Case {
            book,
            conventions,
            tape,
            shapes,
            graph: Graph::default(),
            slots: vec![word(0); usize::from(Slot::MAX) + 1],
            guard: Term::TRUE,
            succeeds: Term::TRUE,
            assumptions: Vec::new(),
            guess: None,
            decisions: FxHashMap::default(),
        }
    }

    pub fn match_root(&mut self, opcode: Opcode, ty: Type) -> Result<(), Exit> {
        let root = self.make_instruction(opcode, Anchor::Root(ty), None)?;
        self.slots[usize::from(ROOT)] = Datum::Instruction(root);
        Ok(())
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> Result<T, Exit> {
        self.tape.choose(options.len()).map(|index| options[index].clone()).ok_or(Exit::NoMatch)
    }

    /// Tries both answers to a question, and keeps to one within a case.
    pub fn decide(&mut self, question: String) -> bool {
        *self.decisions.entry(question).or_insert_with(|| self.tape.flip())
    }

    /// Tries both outcomes of a condition.
    fn split(&mut self, condition: Term) -> bool {
        if condition.is_constant() {
            return condition == Term::TRUE;
        }
        let holds = self.tape.flip();
        self.guard &= if holds { condition } else { !condition };
        holds
    }

    /// A number that must be known: if it is not, each of `options` is tried.
    pub fn settle(&mut self, number: Term, options: &[i64]) -> Result<i64, Exit> {
        if let Some(value) = number.value() {
            return value.to_i64().ok_or(Exit::NoMatch);
        }
        let value = self.pick(options)?;
        self.guard &= self.succeeds & number.equals(number.like(value));
        Ok(value)
    }

    fn make_instruction(
        &mut self,
        opcode: Opcode,
        anchor: Anchor,
        result: Option<RegisterId>,
    ) -> Result<InstructionId, Exit> {
        let info = self.book.facts.opcode(opcode);
        let effects =
            [Property::MayLoad, Property::MayStore, Property::SideEffects, Property::Branch];
        let is_generic = opcode.is_generic() && !opcode.is_target_specific() || opcode == op::COPY;
        let is_open = info.is(Property::Variadic) && !VARIADIC.contains(&opcode);
        if !is_generic || effects.into_iter().any(|effect| info.is(effect)) || is_open {
            return Err(Exit::no_semantics(info.name()));
        }
        let shapes = self.shapes.of(opcode, anchor);
        let shape = self.pick(&shapes)?;
        let (id, ty) = (self.graph.instructions.len(), shape.types[0]);
        let mut operands = Vec::new();
        for (position, &ty) in shape.types.iter().enumerate() {
            let given = result
                .filter(|_| anchor == Anchor::Result(position, ty) && position < shape.results);
            operands.push(Operand::Register(given.unwrap_or_else(|| self.graph.add_register(ty))));
        }
        if result.is_some_and(|result| !operands.contains(&Operand::Register(result))) {
            return Err(Exit::NoMatch);
        }
        let unknown = |width| Term::apply(&format!("operand of {id}"), &[], width);
        let (integer, float) = (Predicate::Eq as usize.., ..Predicate::Eq as usize);
        match opcode {
            op::G_ICMP => {
                operands.insert(1, Operand::Predicate(self.pick(&Predicate::ALL[integer])?))
            }
            op::G_FCMP => {
                operands.insert(1, Operand::Predicate(self.pick(&Predicate::ALL[float])?))
            }
            op::G_CONSTANT | op::G_FCONSTANT if ty.is_vector() => return Err(Exit::NoMatch),
            op::G_CONSTANT | op::G_FCONSTANT => operands.push(Operand::Literal(unknown(ty.bits()))),
            op::G_SEXT_INREG | op::G_ASSERT_SEXT | op::G_ASSERT_ZEXT => {
                let count = unknown(8).zext(64);
                self.guard &= !count.is_zero() & count.is_below(ty.element_bits());
                operands.push(Operand::Immediate(count));
            }
            op::G_SMULFIX | op::G_UMULFIX | op::G_SMULFIXSAT | op::G_UMULFIXSAT => {
                let scale = unknown(8).zext(64);
                self.guard &= scale.is_below(ty.element_bits());
                operands.push(Operand::Immediate(scale));
            }
            op::G_IS_FPCLASS => operands.push(Operand::Immediate(unknown(10).zext(64))),
            op::G_SHUFFLE_VECTOR if ty.lanes() != 2 => return Err(Exit::NoMatch),
            op::G_SHUFFLE_VECTOR => {
                let lanes: Vec<i32> = (-1..2 * shape.types[1].lanes() as i32).collect();
                let mask = (0..ty.lanes()).map(|_| self.pick(&lanes)).collect::<Result<_, _>>()?;
                operands.push(Operand::Mask(mask));
            }
            _ if !info.is(Property::Variadic) && operands.len() != info.operands().len() => {
                return Err(Exit::no_semantics(info.name()));
            }
            _ => {}
        }
        let flag = |bit: u32| match possible_flags(opcode).bits() >> bit & 1 {
            0 => Term::FALSE,
            _ => Term::apply(&format!("flag {bit} of {id}"), &[], 1),
        };
        let flags = Term::join((0..u32::BITS).map(flag)).zext(64);
        let instruction =
            Instruction { opcode, flags, results: shape.results, operands, is_erased: false };
        Ok(self.graph.add_instruction(instruction))
    }

    /// The definition of `register`, in the cases where it has this opcode.
    pub fn definition(
        &mut self,
        register: RegisterId,
        opcode: Opcode,
    ) -> Result<InstructionId, Exit> {
        let register = self.graph.resolve(register);
        if let Some(known) = self.graph.registers[register].definition {
            return (self.graph.instructions[known].opcode == opcode)
                .then_some(known)
                .ok_or(Exit::NoMatch);
        }
        let results = if opcode == op::G_UNMERGE_VALUES {
            4
        } else {
            self.book.facts.opcode(opcode).num_defs()
        };
        let position = self.tape.choose(results.max(1)).ok_or(Exit::NoMatch)?;
        let anchor = Anchor::Result(position, self.graph.registers[register].ty);
        self.make_instruction(opcode, anchor, Some(register))
    }

    pub fn is_defined_by(&mut self, register: RegisterId, opcode: Opcode) -> Result<bool, Exit> {
        let register = self.graph.resolve(register);
        if let Some(known) = self.graph.registers[register].definition {
            return Ok(self.graph.instructions[known].opcode == opcode);
        }
        let is_so = self.decide(format!("%{register} is defined by {opcode:?}"));
        match is_so.then(|| self.definition(register, opcode)) {
            // This branch of the tape does not exist; the other one covers the case.
            Some(Err(Exit::NoMatch)) => Err(Exit::Impossible),
            Some(outcome) => outcome.map(|_| true),
            None => Ok(false),
        }
    }

    fn are_same(&mut self, a: RegisterId, b: RegisterId) -> Result<bool, Exit> {
        let (a, b) = (self.graph.resolve(a), self.graph.resolve(b));
        let graph = &self.graph;
        if a == b || graph.registers[a].ty != graph.registers[b].ty {
            return Ok(a == b);
        }
        let is_cycle = graph.depends_on(a, b) || graph.depends_on(b, a);
        if is_cycle || !self.decide(format!("%{} is %{}", a.min(b), a.max(b))) {
            return Ok(false);
        }
        let is_free = |id: RegisterId| self.graph.registers[id].definition.is_none();
        let (kept, dropped) = if is_free(b) && !(is_free(a) && a > b) { (a, b) } else { (b, a) };
        if !is_free(dropped) {
            return Err(Exit::unsupported("it compares the results of two matched instructions"));
        }
        if let Some(value) = self.graph.registers[dropped].constant.take() {
            self.make_constant(kept, value);
        }
        self.graph.registers[dropped].alias = Some(kept);
        Ok(true)
    }

    pub fn make_constant(&mut self, register: RegisterId, value: Value) {
        let register = self.graph.resolve(register);
        self.graph.registers[register].constant.get_or_insert_with(|| value.clone());
        self.assume(&[register], move |actual| Term::all(Lane::refinement(&value, &actual[0])));
    }

    pub fn assume(&mut self, registers: &[RegisterId], holds: impl Fn(&[Value]) -> Term + 'static) {
        self.assumptions.push((registers.to_vec(), Box::new(holds)));
    }

    pub fn register(&self, datum: &Datum) -> Result<RegisterId, Exit> {
        match *datum {
            Datum::Register(id) | Datum::Operand(Operand::Register(id)) => {
                Ok(self.graph.resolve(id))
            }
            _ => Err(Exit::NoMatch),
        }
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
            Step::Foldable { .. } | Step::Repeatable { .. } | Step::Bank { .. } => {}
            Step::Type { reg, ty } => {
                passes = (self.graph.registers[self.register(slot(reg))?].ty.to_raw() == ty).into();
            }
            Step::Is { value, word: wanted } => {
                let value = self.value(value)?;
                passes = self.binary(Binary::Equal, value, word(wanted))?.truth()?;
            }
            Step::Check(condition) => passes = self.holds(condition)?,
            Step::Bind { slot, value } => bound = Some((slot, vec![self.value(value)?])),
            Step::Call { slot, function, args } => bound = Some((slot, self.call(function, args)?)),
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

    pub fn arguments(&mut self, args: List) -> Result<Vec<Datum>, Exit> {
        self.book.program.list(args).iter().map(|&arg| self.value(arg)).collect()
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
                    Kind::Int | Kind::Bits => Operand::Immediate(value.term()?.sext(64)),
                    _ => return Err(Exit::unsupported("it has an operand of the target's own")),
                })
            }
            Expr::Unary(Unary::Not, operand) => Datum::Word(!self.holds(operand)?),
            Expr::Unary(Unary::Exists, operand) => {
                Datum::Word(self.attempt(operand)?.map_or(Term::FALSE, |(_, succeeds)| succeeds))
            }
            Expr::Unary(operator, operand) => match (operator, self.value(operand)?) {
                (Unary::Negate, Datum::Bits(bits)) => Datum::Bits(-bits),
                (Unary::Complement, Datum::Bits(bits)) => Datum::Bits(!bits),
                (Unary::Negate, number) => self.binary(Binary::Subtract, word(0), number)?,
                (Unary::Complement, number) => Datum::Word(!number.term()?),
                (_, number) => self.narrow(number.term()?),
            },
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
            Expr::Call(function, args) => self.call(function, args)?.remove(0),
        })
    }

    /// A signed number as an `int`, which fails if it does not fit.
    pub fn narrow(&mut self, number: Term) -> Datum {
        if number.width() > 64 {
            self.succeeds &= number.fits(64, true);
        }
        Datum::Word(number.sext(64))
    }

    fn binary(&mut self, operator: Binary, left: Datum, right: Datum) -> Result<Datum, Exit> {
        use Binary::*;
        let is_same = match (&left, &right) {
            (Datum::Word(_) | Datum::Bits(_), Datum::Word(_) | Datum::Bits(_)) => None,
            (&Datum::OpcodeOf(id), other) | (other, &Datum::OpcodeOf(id)) => {
                Some(self.is_defined_by(id, other.opcode()?)?.into())
            }
            (Datum::Operand(Operand::Immediate(a)), Datum::Operand(Operand::Immediate(b))) => {
                Some(a.equals(*b))
            }
            _ => Some(match (self.register(&left), self.register(&right), &left) {
                (Ok(a), Ok(b), _) => self.are_same(a, b)?.into(),
                (.., Datum::Operand(Operand::Literal(_))) => {
                    return Err(Exit::unsupported("it compares constants as operands"));
                }
                (.., Datum::Operand(_)) => (left == right).into(),
                _ => (self.instruction(&left)? == self.instruction(&right)?).into(),
            }),
        };
        if let Some(is_same) = is_same {
            return Ok(Datum::Word(if operator == Equal { is_same } else { !is_same }));
        }
        let is_shift = matches!(operator, ShiftLeft | ShiftRight);
        let (a, b) = (left.term()?, right.term()?);
        let (a, b) = match (left, right) {
            (Datum::Word(_), Datum::Word(_)) => return Ok(self.on_words(operator, a, b)),
            (Datum::Bits(_), _) if is_shift => (a, b.clamp_to(a.width())),
            (Datum::Word(_), _) => (a.sext(b.width()), b),
            (_, Datum::Word(_)) => (a, b.sext(a.width())),
            _ => (a, b),
        };
        Ok(match operator {
            Equal | NotEqual if a.width() != b.width() => {
                Datum::Word((operator == NotEqual).into())
            }
            _ if a.width() != b.width() => return Err(Exit::NoMatch),
            Equal => Datum::Word(a.equals(b)),
            NotEqual => Datum::Word(a.differs(b)),
            ShiftLeft => Datum::Bits(a << b),
            ShiftRight => Datum::Bits(a >> b),
            Add => Datum::Bits(a + b),
            Subtract => Datum::Bits(a - b),
            Multiply => Datum::Bits(a * b),
            BitOr => Datum::Bits(a | b),
            BitXor => Datum::Bits(a ^ b),
            BitAnd => Datum::Bits(a & b),
            _ => return Err(Exit::NoMatch),
        })
    }

    fn on_words(&mut self, operator: Binary, a: Term, b: Term) -> Datum {
        use Binary::*;
        self.succeeds &= match operator {
            ShiftLeft | ShiftRight => b.is_below(64),
            Add => (a.sext(65) + b.sext(65)).fits(64, true),
            Subtract => (a.sext(65) - b.sext(65)).fits(64, true),
            Multiply => (a.sext(128) * b.sext(128)).fits(64, true),
            Divide | Remainder => {
                !b.is_zero() & !(a.equals(a.like(i64::MIN)) & b.equals(b.like(-1)))
            }
            _ => Term::TRUE,
        };
        Datum::Word(match operator {
            Or | BitOr => a | b,
            And | BitAnd => a & b,
            BitXor => a ^ b,
            Equal => a.equals(b),
            NotEqual => a.differs(b),
            Less => a.slt(b),
            LessOrEqual => !b.slt(a),
            Greater => b.slt(a),
            GreaterOrEqual => !a.slt(b),
            ShiftLeft => a << b,
            ShiftRight => a.ashr(b),
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a.sdiv(b),
            Remainder => a.srem(b),
        })
    }
}
