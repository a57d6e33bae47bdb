//! Machine instructions, as the targets' `semantics` folders describe them.
//!
//! They work on plain bits: nothing that they read or write is poison or undef.

use rllc_mir::{AtomicOrdering, Facts, Feature, Opcode, PhysReg, RegClass, SubReg, Type};
use rllc_rules::formula::{Binding, Builtin, Formula, Meaning, OperandForm};
use rllc_rules::{Binary, Unary};

use super::{Argument, Evaluator, Flags, Lane, Operation, Results, Value};
use crate::formula::{Datum, Exit, Interpreter, Operand, RegisterId, World, word};
use crate::term::Term;

/// What an instruction runs on: a function, the code that a rule builds, or a sample.
pub trait Processor {
    fn evaluator(&mut self) -> &mut Evaluator;
    fn has_feature(&mut self, feature: Feature) -> Term;
    fn read_implicit(&mut self, register: PhysReg) -> Option<Term>;
    /// `ordering` is the strongest that the instruction gives its access.
    fn load(&mut self, address: Term, ty: Type, ordering: AtomicOrdering) -> Option<Value>;
}

/// An explicit operand.
#[derive(Clone, Copy)]
pub enum Given {
    /// Of this many bits.
    Result(u32),
    Bits(Term),
    /// Of 64 bits.
    Number(Term),
    /// A whole address, with the operand's target flags.
    Symbol(Term, u16),
    Label,
}

pub struct Stored {
    pub value: Value,
    pub address: Term,
    pub condition: Option<Term>,
}

pub struct Outcome {
    /// When the subtarget has the instruction.
    pub exists: Term,
    /// When its operands can be encoded.
    pub is_valid: Term,
    pub ordering: AtomicOrdering,
    pub results: Results,
    pub implicit_results: Vec<(PhysReg, Term)>,
    pub stored: Option<Stored>,
    pub branches: Term,
}

/// The registers of one instruction, numbered as its operands are. What it loads comes last.
struct Operands<'a> {
    opcode: Opcode,
    types: Vec<Type>,
    values: Vec<Option<Value>>,
    processor: &'a mut dyn Processor,
    ordering: AtomicOrdering,
}

impl World for Operands<'_> {
    fn type_of(&self, register: RegisterId) -> Type {
        self.types[register]
    }

    fn lanes_of(&mut self, register: RegisterId) -> Result<Vec<Lane>, Exit> {
        self.values[register].as_ref().map(|value| value.to_vec()).ok_or(Exit::Impossible)
    }

    fn has_feature(&mut self, feature: Feature) -> Result<Term, Exit> {
        Ok(self.processor.has_feature(feature))
    }

    fn read_implicit(&mut self, register: PhysReg) -> Result<Term, Exit> {
        self.processor.read_implicit(register).ok_or(Exit::Impossible)
    }

    /// By way of the run's own evaluator, so that a NaN is the one that the generic opcode gives.
    fn apply(&mut self, opcode: Opcode, width: u32, operands: &[Term]) -> Result<Term, Exit> {
        let argument = |&bits| Argument::Value(Value::scalar(bits));
        let arguments: &Vec<Argument> = &operands.iter().map(argument).collect();
        let (flags, results) = (&Flags::default(), &[Type::scalar(width)]);
        let evaluator = self.processor.evaluator();
        let undefined = evaluator.undefined;
        let values = evaluator.evaluate(&Operation { opcode, flags, results, arguments });
        evaluator.undefined = undefined;
        Ok(values.ok_or(Exit::Impossible)?[0][0].bits)
    }

    fn plain_float(&mut self, bits: Term) -> Term {
        self.processor.evaluator().plain_float(bits)
    }

    fn ask(&mut self, builtin: Builtin, args: &[Datum]) -> Result<(Datum, Term), Exit> {
        let evaluator = self.processor.evaluator();
        let bits = match builtin {
            Builtin::Arbitrary => evaluator.choose(args[0].number()? as u32),
            Builtin::Unspecified => {
                let terms = args.iter().map(Datum::term).collect::<Result<Vec<_>, _>>()?;
                evaluator.opaque(&format!("opcode {}", self.opcode.0), &terms, terms[0].width())
            }
            _ => return Err(Exit::Impossible),
        };
        Ok((Datum::Bits(bits), Term::FALSE))
    }
}

/// The size of the register class that an opcode asks for.
pub fn operand_width(facts: &Facts, opcode: Opcode, index: usize) -> Option<u32> {
    Some(facts.class(facts.opcode(opcode).operands().get(index)?.class()?).size())
}

/// The offset and size of a sub-register, if the class has it.
pub fn subregister_place(facts: &Facts, class: RegClass, index: SubReg) -> Option<(u32, u32)> {
    let class = facts.class(class);
    let place = |index: SubReg| (facts.subreg_offset(index), facts.subreg_size(index));
    let all = (1..facts.num_subregs()).map(|number| SubReg(number as _));
    let (offset, size) = all.clone().any(|at| at == index).then(|| place(index))?;
    // LLVM gives the members of some tuples no offsets. Their names then tell their order.
    let is_apart = |&other: &SubReg| {
        place(other) == (offset, size)
            && class.has_subreg(other)
            && facts.subreg_lane_mask(other) & facts.subreg_lane_mask(index) == 0
    };
    let others: Vec<&str> = all.filter(is_apart).map(|other| facts.subreg_name(other)).collect();
    let earlier = others.iter().filter(|&&name| name < facts.subreg_name(index)).count() as u32;
    let is_settled = others.is_empty() || (others.len() as u32 + 1) * size == class.size();
    (is_settled && offset + size <= class.size()).then_some((offset + earlier * size, size))
}

/// What an instruction needs, as its entry says it.
pub fn spell_features(facts: &Facts, meaning: &Meaning) -> String {
    fn spell(facts: &Facts, formula: &Formula) -> String {
        match formula {
            Formula::Feature(feature) => facts.feature_name(*feature).to_owned(),
            Formula::Unary(Unary::Not, inner) => format!("no {}", spell(facts, inner)),
            Formula::Binary(operator, parts) => {
                let (left, right) = (spell(facts, &parts[0]), spell(facts, &parts[1]));
                match (operator, left.is_empty() || right.is_empty()) {
                    (Binary::Or, false) => format!("{left} or {right}"),
                    (Binary::And, false) => format!("{left} and {right}"),
                    (Binary::And, true) => left + &right,
                    _ => String::new(),
                }
            }
            _ => String::new(),
        }
    }
    let parts = meaning.features.iter().map(|formula| spell(facts, formula));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", and ")
}

impl Operands<'_> {
    fn run<T>(
        &mut self,
        variables: &[Datum],
        is_valid: &mut Term,
        work: impl FnOnce(&mut Interpreter) -> Result<T, Exit>,
    ) -> Option<T> {
        let mut run = Interpreter::new(self, variables.to_vec());
        let result = work(&mut run).ok()?;
        *is_valid &= run.succeeds;
        Some(result)
    }

    fn all_hold(&mut self, variables: &[Datum], conditions: &[Formula]) -> Option<Term> {
        let mut run = Interpreter::new(self, variables.to_vec());
        conditions.iter().try_fold(Term::TRUE, |all, next| Some(all & run.holds(next).ok()?))
    }

    fn add_register(&mut self, ty: Type, value: Option<Value>) -> Datum {
        self.types.push(ty);
        self.values.push(value);
        Datum::Register(self.types.len() - 1)
    }

    /// Gives each register the type that the entry states, which must be as large.
    fn bind_operands(&mut self, meaning: &Meaning, given: &[Given]) -> Option<Vec<Datum>> {
        use OperandForm::{Base, Immediate, Label, Register, Source, Symbol};
        let mut variables = Vec::new();
        for (form, &operand) in meaning.operands.iter().zip(given) {
            let (width, bits) = match (form, operand) {
                (Register(_), Given::Result(width)) => (width, None),
                (Register(_) | Base | Source, Given::Bits(bits)) => (bits.width(), Some(bits)),
                (Immediate | Symbol, Given::Number(number)) => {
                    variables.push(Datum::Operand(Operand::Immediate(number)));
                    continue;
                }
                (Symbol, Given::Symbol(address, flags)) => {
                    variables.push(Datum::Operand(Operand::Symbol(address, flags)));
                    continue;
                }
                (Label, Given::Label) => {
                    variables.push(word(0));
                    continue;
                }
                _ => return None,
            };
            let ty = match form {
                Register(Some(stated)) => self.stated_type(&variables, stated)?,
                _ => Type::scalar(width),
            };
            if ty.bits() != width {
                return None;
            }
            let value = bits.map(|bits| Value::cut(&[bits.into()], 0, ty));
            variables.push(self.add_register(ty, value));
        }
        (given.len() == meaning.operands.len()).then_some(variables)
    }

    fn stated_type(&mut self, variables: &[Datum], formula: &Formula) -> Option<Type> {
        let mut run = Interpreter::new(self, variables.to_vec());
        run.value(formula).and_then(|ty| run.type_of(&ty)).ok()
    }

    fn bind(&mut self, binding: &Binding, known: &[Datum], is_valid: &mut Term) -> Option<Datum> {
        match binding {
            Binding::Value(formula) => self.run(known, is_valid, |run| run.value(formula)),
            Binding::Load { ty, address } => {
                let ty = self.stated_type(known, ty)?;
                let address = self.run(known, is_valid, |run| run.number(address)?.term())?;
                let value = self.processor.load(address, ty, self.ordering)?;
                Some(self.add_register(ty, Some(value)))
            }
        }
    }
}

fn lanes(run: &mut Interpreter, formula: &Formula, ty: Type) -> Result<Value, Exit> {
    let lane = |index: u32| {
        run.variables.push(word(index));
        let lane = run.number(formula);
        run.variables.pop();
        match lane? {
            Datum::Bits(bits) if bits.width() == ty.element_bits() => Ok(bits),
            _ => Err(Exit::Impossible),
        }
    };
    (0..ty.lanes()).map(lane).collect()
}

fn stored(run: &mut Interpreter, store: &rllc_rules::formula::Store) -> Result<Stored, Exit> {
    let value = match run.value(&store.value)? {
        Datum::Register(register) => run.world.lanes_of(register)?.into_iter().collect(),
        Datum::Bits(bits) => Value::scalar(bits),
        _ => return Err(Exit::Impossible),
    };
    let condition = store.condition.as_ref().map(|condition| run.holds(condition)).transpose()?;
    Ok(Stored { value, address: run.number(&store.address)?.term()?, condition })
}

/// Runs an instruction, but for its store. `None` if it has no meaning with these operands.
pub fn execute(
    opcode: Opcode,
    meaning: &Meaning,
    given: &[Given],
    processor: &mut dyn Processor,
) -> Option<Outcome> {
    use AtomicOrdering::{Acquire, AcquireRelease, Monotonic, Release, SequentiallyConsistent};
    let (types, values) = (Vec::new(), Vec::new());
    let mut world = Operands { opcode, types, values, processor, ordering: Monotonic };
    let mut variables = world.bind_operands(meaning, given)?;
    let exists = world.all_hold(&variables, &meaning.features)?;
    world.all_hold(&variables, &meaning.conditions).filter(|&holds| holds == Term::TRUE)?;
    let is_valid = &mut world.all_hold(&variables, &meaning.requirements)?;
    let mut outcome = Outcome {
        exists,
        is_valid: Term::FALSE,
        ordering: Monotonic,
        results: Results::new(),
        implicit_results: Vec::new(),
        stored: None,
        branches: Term::FALSE,
    };
    let result_types = world.types[..meaning.results.len()].to_vec();
    if *is_valid == Term::FALSE {
        let zero = |ty: &Type| Value::splat(*ty, Term::zero(ty.element_bits()));
        return Some(Outcome { results: result_types.iter().map(zero).collect(), ..outcome });
    }
    if let Some(ordering) = &meaning.ordering {
        let rank = world.run(&variables, is_valid, |run| run.number(ordering)?.number())?;
        let all = [Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent];
        world.ordering = *all.get(rank as usize)?;
    }
    for binding in &meaning.bindings {
        variables.push(world.bind(binding, &variables, is_valid)?);
    }
    world.run(&variables, is_valid, |run| {
        for (formula, &ty) in meaning.results.iter().zip(&result_types) {
            outcome.results.push(lanes(run, formula, ty)?);
        }
        for (register, formula) in &meaning.implicit_results {
            outcome.implicit_results.push((*register, run.number(formula)?.term()?));
        }
        outcome.stored = meaning.store.as_ref().map(|store| stored(run, store)).transpose()?;
        if let Some(branch) = &meaning.branch {
            outcome.branches = run.number(&branch.condition)?.truth()?;
        }
        Ok(())
    })?;
    Some(Outcome { is_valid: *is_valid, ordering: world.ordering, ..outcome })
}
