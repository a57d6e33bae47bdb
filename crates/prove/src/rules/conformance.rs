//! Checks what Rust functions have answered about a real function against their contracts.

use rllc_mir::{self as mir, Function, Inst, Int, Property, VReg, op};
use rllc_rules::ExternStyle;
use rllc_rules::formula::Contract;
use rustc_hash::FxHashMap;

use super::contracts::{contraction_is_allowed, may_be_undef};
use super::graph::{Graph, Instruction};
use super::judging::stand_ins;
use super::matching::Case;
use super::memory::Access;
use super::shapes::Shapes;
use super::solving::substituted;
use super::tape::Tape;
use super::types::Grid;
use super::values::{Undefs, Values};
use super::{RuleBook, RuleTarget};
use crate::formula::{Datum, Exit, InstructionId, Interpreter, Operand, RegisterId, World, word};
use crate::semantics::{Evaluator, Lane, is_modelled};
use crate::term::{self, Choice, Model, Op, Sampler, Substitution, Term};

const SAMPLES: u64 = 8;

/// An argument or a result of a Rust function.
#[derive(Clone, Debug)]
pub enum Given {
    Word(i64),
    /// Also the bits of a float.
    Bits(Int),
    Register(VReg),
    Instruction(Inst),
    Operand(mir::Operand),
}

/// A call that was made.
#[derive(Debug)]
pub struct Call {
    /// Its place among the externs.
    pub function: u16,
    pub root: Inst,
    pub args: Vec<Given>,
    /// `None` if it failed.
    pub results: Option<Vec<Given>>,
}

/// A real function as a graph. Copies are left out, as they are from patterns.
struct Lifted<'a> {
    function: &'a Function,
    graph: Graph,
    registers: FxHashMap<VReg, RegisterId>,
    instructions: FxHashMap<Inst, InstructionId>,
    /// The registers whose values the graph knows too little of.
    obscure: Vec<RegisterId>,
}

impl<'a> Lifted<'a> {
    fn new(function: &'a Function) -> Lifted<'a> {
        let (registers, instructions) = Default::default();
        let mut lifted = Lifted {
            function,
            graph: Graph::default(),
            registers,
            instructions,
            obscure: Vec::new(),
        };
        for reg in function.all_insts().flat_map(|inst| function.results(inst)) {
            if is_modelled(function.ty(reg)) {
                lifted.registers.insert(reg, lifted.graph.add_register(function.ty(reg)));
            }
        }
        for inst in function.all_insts() {
            if lifted.add(inst).is_none() || function.info(inst).is(Property::MayLoad) {
                lifted
                    .obscure
                    .extend(function.results(inst).filter_map(|reg| lifted.registers.get(&reg)));
            }
        }
        lifted
    }

    fn add(&mut self, inst: Inst) -> Option<()> {
        let (function, id) = (self.function, self.graph.instructions.len());
        let (opcode, operands) = (function.opcode(inst), function.explicit_operands(inst));
        if opcode == op::COPY && operands[1].as_vreg().is_none() {
            return Some(());
        }
        let operands = function.operands(inst).iter().map(|&operand| self.operand(operand));
        let mut new =
            Instruction::new(opcode, function.def_count(inst), operands.collect::<Option<_>>()?);
        if let (op::COPY, &[Operand::Register(to), Operand::Register(from)]) =
            (opcode, &new.operands[..])
            && self.graph.registers[to].ty == self.graph.registers[from].ty
        {
            self.graph.registers[to].alias = Some(from);
            return Some(());
        }
        new.flags = Term::int(64, function.flags(inst).bits().into());
        new.access = match function.memory(inst) {
            [] => None,
            [access] => Some(Access {
                origin: id,
                ty: access.ty,
                pointer: mir::Type::NONE,
                is_volatile: access.is_volatile().into(),
                is_atomic: access.is_atomic().into(),
                align: Term::int(64, access.align() as i64),
                time: Term::zero(8),
            }),
            _ => return None,
        };
        self.instructions.insert(inst, self.graph.add_instruction(new));
        Some(())
    }

    /// The graph, with a time for each access that says whether a store lies between it and `root`.
    fn seen_from(&self, root: Inst) -> Graph {
        let (function, mut graph) = (self.function, self.graph.clone());
        let stores = |inst: Inst| {
            function.info(inst).is(Property::MayStore) || function.info(inst).is(Property::Call)
        };
        for (&inst, &id) in &self.instructions {
            if let Some(access) = &mut graph.instructions[id].access {
                let mut between =
                    function.all_insts().skip_while(|&i| i != inst).take_while(|&i| i != root);
                let is_invariant =
                    function.memory(inst)[0].flags.contains(mir::MemFlags::INVARIANT);
                access.time = Term::int(8, (!is_invariant && between.any(stores)).into());
            }
        }
        graph
    }

    fn operand(&self, operand: mir::Operand) -> Option<Operand> {
        let function = self.function;
        Some(match operand {
            mir::Operand::Reg(_) => Operand::Register(*self.registers.get(&operand.as_vreg()?)?),
            mir::Operand::Imm(number) => Operand::Immediate(Term::int(64, number)),
            mir::Operand::Predicate(predicate) => Operand::Predicate(predicate),
            _ if let Some(bits) = function.int(operand) => Operand::Int(bits.into()),
            _ if let Some(float) = function.float(operand) => {
                Operand::Float(float.to_bits().into())
            }
            _ => {
                let mask = function.shuffle_mask(operand)?.iter();
                Operand::Mask(mask.map(|&entry| Term::int(64, entry.into())).collect())
            }
        })
    }

    fn data(&self, values: &[Given]) -> Option<Vec<Datum>> {
        let datum = |value: &Given| {
            Some(match value {
                Given::Word(number) => word(*number),
                Given::Bits(bits) => Datum::Bits(bits.clone().into()),
                Given::Register(reg) => Datum::Register(*self.registers.get(reg)?),
                Given::Instruction(inst) => Datum::Instruction(*self.instructions.get(inst)?),
                Given::Operand(operand) => Datum::Operand(self.operand(*operand)?),
            })
        };
        values.iter().map(datum).collect()
    }
}

impl RuleBook<'_> {
    /// For each call, whether its contract held on sampled inputs; `None` if the contract says
    /// nothing of it, or it concerns what has no semantics. Actions have already changed `function`.
    pub fn check_calls(
        &self,
        function: &Function,
        calls: &[Call],
        target: &RuleTarget<'_>,
    ) -> Vec<Option<bool>> {
        term::scope(|| {
            let lifted = Lifted::new(function);
            let (mut tape, mut shapes) =
                (Tape::default(), Shapes::new(self.facts, target, Grid::default()));
            let check = |call: &Call| {
                let mut case = Case::new(self, target, &mut tape, &mut shapes);
                (case.graph, case.is_whole_function) = (lifted.seen_from(call.root), true);
                case.root = *lifted.instructions.get(&call.root)?;
                let results = call.results.as_ref().map(|results| lifted.data(results).ok_or(()));
                let claim =
                    case.claim(call.function, lifted.data(&call.args)?, results.transpose().ok()?);
                case.holds_on_samples(claim.ok()??, &lifted.obscure)
            };
            calls.iter().map(check).collect()
        })
    }
}

impl Case<'_, '_> {
    /// What the contract says of this answer, if anything.
    fn claim(
        &mut self,
        function: u16,
        args: Vec<Datum>,
        results: Option<Vec<Datum>>,
    ) -> Result<Option<Term>, Exit> {
        let declared = &self.book.externs[usize::from(function)];
        Ok(match (&self.book.contracts[usize::from(function)], results) {
            (Some(Contract::Ensures(_)), Some(results))
                if declared.is_test() && results == [word(0)] =>
            {
                None
            }
            (Some(Contract::Ensures(formula)), Some(results)) => {
                Some(Interpreter::new(self, [args, results].concat()).holds(formula)?)
            }
            (Some(Contract::Means(_)), results) => {
                // An action without a result defines its first argument.
                let is_action = declared.style == ExternStyle::Action;
                let actual = results.map(|r| {
                    r.into_iter().chain(args.first().cloned().filter(|_| is_action)).next()
                });
                Some(match (self.call(function, args), actual.flatten()) {
                    (Err(Exit::NoMatch), actual) => actual.is_none().into(),
                    (Err(exit), _) => return Err(exit),
                    (Ok(_), None) => !self.succeeds,
                    (Ok(expected), Some(actual)) => {
                        self.succeeds & self.agree(&expected[0], &actual)?
                    }
                })
            }
            _ => None,
        })
    }

    fn agree(&mut self, expected: &Datum, actual: &Datum) -> Result<Term, Exit> {
        Ok(match (self.register(expected), self.register(actual)) {
            (Ok(expected), Ok(actual)) if expected == actual => Term::TRUE,
            (Ok(expected), Ok(actual)) => {
                Term::all(Lane::refinement(&self.lanes_of(expected)?, &self.lanes_of(actual)?))
            }
            _ if expected.is_number() && expected.term()?.width() == actual.term()?.width() => {
                expected.term()?.equals(actual.term()?)
            }
            _ => (expected == actual).into(),
        })
    }

    fn holds_on_samples(&self, claim: Term, obscure: &[RegisterId]) -> Option<bool> {
        let (undefs, mut evaluator) =
            (Undefs::default(), Evaluator::new(self.target.conventions, None));
        // Analyses speak of code that stays, where the high bits of a `G_ANYEXT` are one value.
        evaluator.start_target();
        let mut values = Values::new(&self.graph, self.book.facts, &undefs);
        let mut actual = Substitution::from_iter([(contraction_is_allowed(), Term::FALSE)]);
        for &id in &self.observed {
            let sources = self.graph.sources(id);
            if obscure.iter().any(|&register| sources[register]) {
                return None;
            }
            let value = values.read(id, &mut evaluator).ok()?;
            let is_undef = value.iter().any(|lane| lane.bits.depends_on(Choice::UNDEF));
            actual.extend(stand_ins(id, &self.graph, &value));
            actual.insert(may_be_undef(id), is_undef.into());
        }
        let claim = evaluator.undefined | substituted(claim, &actual);
        // Physical registers hold no poison. An analysis may settle choices either way.
        let [zeros, ones] = [0, -1].map(|choice| {
            claim.rebuild(&term::subterms(&[claim]), |part| match part.op() {
                Op::Variable { .. } => Some(part.like(choice)),
                Op::Apply(name) if name.ends_with("is poison") => Some(Term::FALSE),
                _ => None,
            })
        });
        let holds = |seed| Model::sampled(Sampler::new(seed, &[])).value(zeros | ones).is_one();
        Some((0..SAMPLES).all(holds))
    }
}
