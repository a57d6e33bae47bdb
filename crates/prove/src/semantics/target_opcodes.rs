//! The generic opcodes that targets add, as their `semantics` folders describe them. One that is not
//! described is an unknown function, which limits what can be checked but never what is sound.

use rllc_mir::{Opcode, Type};
use rllc_rules::formula::{Builtin, Meaning, OperandForm};

use super::{Argument, Conventions, Evaluator, Lane, Operation, Results, Value};
use crate::formula::{Datum, Exit, Interpreter, Operand, RegisterId, World, word};
use crate::term::Term;

/// Gives the bits at an address.
pub type Loader<'a> = &'a mut dyn FnMut(Term, u32) -> Lane;

/// One instruction. Its registers are numbered as its operands are.
struct Operands<'a, 'b> {
    opcode: Opcode,
    types: Vec<Type>,
    values: Vec<Option<&'a Value>>,
    evaluator: Option<&'a mut Evaluator>,
    load: Option<Loader<'b>>,
}

impl World for Operands<'_, '_> {
    fn type_of(&self, register: RegisterId) -> Type {
        self.types[register]
    }

    fn lanes_of(&mut self, register: RegisterId) -> Result<Vec<Lane>, Exit> {
        let value = self.values.get(register).copied().flatten();
        value.map(|value| value.to_vec()).ok_or(Exit::Impossible)
    }

    fn ask(&mut self, builtin: Builtin, args: &[Datum]) -> Result<(Datum, Term), Exit> {
        let terms = args.iter().map(Datum::term).collect::<Result<Vec<_>, _>>()?;
        let lane = match (builtin, &mut self.evaluator, &mut self.load) {
            (Builtin::Unspecified, Some(evaluator), _) => {
                evaluator.opaque(&unspecified(self.opcode), &terms, terms[0].width()).into()
            }
            (Builtin::Load, _, Some(load)) => load(terms[0], args[1].number()? as u32),
            _ => return Err(Exit::Impossible),
        };
        Ok((Datum::Bits(lane.bits), lane.poison))
    }
}

fn unspecified(opcode: Opcode) -> String {
    format!("target opcode {}", opcode.0)
}

fn variables(meaning: &Meaning, immediate: impl Fn(usize) -> Term) -> Vec<Datum> {
    let variable = |(index, form): (usize, &OperandForm)| match form {
        OperandForm::Immediate => Datum::Operand(Operand::Immediate(immediate(index))),
        _ => Datum::Register(index),
    };
    meaning.operands.iter().enumerate().map(variable).collect()
}

/// Runs `work` on an instruction of which only the types of the first operands are known.
fn on_types<T>(meaning: &Meaning, types: &[Type], work: impl FnOnce(&mut Interpreter) -> T) -> T {
    let (opcode, types, values) = (Opcode(0), types.to_vec(), Vec::new());
    let mut operands = Operands { opcode, types, values, evaluator: None, load: None };
    work(&mut Interpreter::new(&mut operands, variables(meaning, |_| Term::zero(64))))
}

/// The type of the operand after those with these types, if the meaning states it.
pub fn next_type(meaning: &Meaning, types: &[Type]) -> Option<Type> {
    let OperandForm::Register(Some(formula)) = &meaning.operands[types.len()] else { return None };
    on_types(meaning, types, |run| run.value(formula).and_then(|ty| run.type_of(&ty)).ok())
}

/// Whether the meaning covers operands of these types. That of an immediate is ignored.
pub fn has_meaning_at(meaning: &Meaning, types: &[Type]) -> bool {
    let is_as_stated =
        |at: usize| next_type(meaning, &types[..at]).is_none_or(|ty| ty == types[at]);
    types.len() == meaning.operands.len()
        && (0..types.len()).all(is_as_stated)
        && on_types(meaning, types, |run| {
            meaning.conditions.iter().all(|condition| run.holds(condition).ok() == Some(Term::TRUE))
        })
}

impl Conventions {
    pub(crate) fn meaning(&self, opcode: Opcode) -> Option<&'static Meaning> {
        self.target_opcodes?.of(opcode).filter(|meaning| meaning.is_generic)
    }

    /// The meaning of a machine instruction.
    pub(crate) fn instruction(&self, opcode: Opcode) -> Option<&'static Meaning> {
        self.target_opcodes?.of_instruction(opcode)
    }
}

impl Evaluator {
    /// As [`evaluate`](Self::evaluate), for one of the target's opcodes. One that reads memory
    /// has a meaning only with `load`.
    pub fn evaluate_target(
        &mut self,
        operation: &Operation,
        load: Option<Loader>,
    ) -> Option<Results> {
        let (opcode, count) = (operation.opcode, operation.results.len());
        let meaning = self.conventions.meaning(opcode).filter(|m| m.results.len() == count)?;
        let (mut types, mut values) = (operation.results.to_vec(), vec![None; count]);
        // Every bit that the instruction reads, by operand.
        let mut inputs = Vec::new();
        for (index, argument) in operation.arguments.iter().enumerate() {
            let (value, bits) = match (argument, meaning.operands.get(count + index)?) {
                (Argument::Value(value), OperandForm::Register(_)) => {
                    (Some(value), Term::join(value.iter().map(|lane| lane.bits)))
                }
                (Argument::Number(number), OperandForm::Immediate) => (None, number.sext(64)),
                _ => return None,
            };
            let lanes = value.map_or(1, |value| value.len() as u32);
            types.push(Type::vector(lanes, Type::scalar(bits.width() / lanes)));
            values.push(value);
            inputs.push(bits);
        }
        // A value does not tell whether it is a pointer.
        types.iter_mut().for_each(|ty| *ty = ty.as_integers());
        if !has_meaning_at(meaning, &types) {
            return None;
        }
        let variables = variables(meaning, |index| inputs[index - count]);
        let mut operands = Operands { opcode, types, values, evaluator: Some(self), load };
        let mut run = Interpreter::new(&mut operands, variables);
        let is_valid = meaning.requirements.iter().map(|requirement| run.holds(requirement).ok());
        let is_valid = Term::all(is_valid.collect::<Option<Vec<_>>>()?) & !run.poison;
        let mut results = Results::new();
        for (index, (formula, ty)) in meaning.results.iter().zip(operation.results).enumerate() {
            let lane = |lane: u32| {
                run.variables.push(word(lane));
                let attempt = run.attempt(formula);
                run.variables.pop();
                let (bits, succeeds, poison) = attempt.ok()??;
                let mut bits = bits.term().ok().filter(|bits| bits.width() == ty.element_bits())?;
                if succeeds != Term::TRUE {
                    let place = Term::int(64, (index as i64) << 32 | i64::from(lane));
                    let key = [bits.like(0), place].into_iter().chain(inputs.iter().copied());
                    let key: Vec<Datum> = key.map(Datum::Bits).collect();
                    let (open, _) = run.world.ask(Builtin::Unspecified, &key).ok()?;
                    bits = succeeds.select(bits, open.term().ok()?);
                }
                Some(Lane { bits, poison })
            };
            results.push((0..ty.lanes()).map(lane).collect::<Option<_>>()?);
        }
        self.undefined_if(!is_valid);
        Some(results)
    }
}
