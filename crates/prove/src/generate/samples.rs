//! Runs each machine instruction on drawn inputs, for a comparison with a processor.

use indexmap::IndexMap;
use rllc_mir::{AtomicOrdering, Feature, Int, Opcode, PhysReg, Subtarget, Type};
use rllc_rules::formula::{Meaning, OperandForm};
use serde_json::json;

use crate::semantics::{
    Conventions, Evaluator, Format, Given, Lane, Outcome, Processor, Value, execute, operand_width,
};
use crate::term::{self, Model, Sampler, Term};

/// Where each access goes, and how many bits lie there.
const ADDRESS: i64 = 0x1000_0000;
const MEMORY_BITS: u32 = 256;
/// How many sets of immediates are drawn in search of one that an instruction can have.
const MAX_DRAWS: usize = 20_000;

/// What to draw for each opcode.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub seed: u64,
    /// At most how many sets of immediates.
    pub forms: usize,
    /// How many inputs, over all of those.
    pub count: usize,
}

struct Bench<'a> {
    subtarget: &'a Subtarget,
    evaluator: Evaluator,
    flags: Term,
    memory: Term,
    has_read_flags: bool,
    address: Option<Term>,
}

impl Processor for Bench<'_> {
    fn evaluator(&mut self) -> &mut Evaluator {
        &mut self.evaluator
    }

    fn has_feature(&mut self, feature: Feature) -> Term {
        self.subtarget.has(feature).into()
    }

    fn read_implicit(&mut self, _: PhysReg) -> Option<Term> {
        self.has_read_flags = true;
        Some(self.flags)
    }

    fn load(&mut self, address: Term, ty: Type, _: AtomicOrdering) -> Option<Value> {
        self.address = Some(address);
        Some(Value::cut(&[self.memory.into()], 0, ty))
    }
}

/// One opcode on one subtarget.
struct Subject<'a> {
    subtarget: &'a Subtarget,
    conventions: Conventions,
    opcode: Opcode,
    meaning: &'a Meaning,
}

/// Gives `report` a line of JSON for each sample. docs/semantics.md describes them.
pub fn sample_instructions<E>(
    subtarget: &Subtarget,
    conventions: Conventions,
    sampling: Sampling,
    mut report: impl FnMut(String) -> Result<(), E>,
) -> Result<(), E> {
    for opcode in subtarget.facts.opcodes() {
        let Some(meaning) = conventions.instruction(opcode) else { continue };
        let subject = Subject { subtarget, conventions, opcode, meaning };
        let mut random = fastrand::Rng::with_seed(sampling.seed << 16 | u64::from(opcode.0));
        let forms = term::scope(|| subject.forms(sampling.forms, &mut random));
        for numbers in forms.iter().cycle().take(sampling.count) {
            let sample = term::scope(|| subject.sample(numbers, random.u64(..)));
            report(sample.unwrap_or_else(|| json!({ "opcode": subject.name() })).to_string())?;
        }
    }
    Ok(())
}

/// Mostly small numbers and the ends of fields, which is where encodings go wrong.
fn immediate(random: &mut fastrand::Rng) -> i64 {
    let bits = [1, 3, 4, 5, 6, 8, 9, 12, 13, 16, 20, 63][random.usize(..12)];
    match random.u8(..8) {
        0 => (1 << bits) - random.i64(0..2),
        1 => -(1 << (bits - 1)) - random.i64(0..2),
        2 => -random.i64(..=i64::MAX >> (63 - bits)).rem_euclid(1 << bits.min(62)),
        3 => 4 * random.i64(0..17),
        _ => random.i64(0..=i64::MAX >> (63 - bits)),
    }
}

fn hex(bits: Term) -> Option<String> {
    Some(format!("{:#x}", bits.value()?.to_unsigned()))
}

/// The width of a lane, and what each holds. One that rests on a choice is `nan` or `any`.
fn describe(lanes: &[Lane]) -> serde_json::Value {
    let open = |bits: Term| {
        let is_nan =
            Format::of_width(bits.width()).map_or(Term::FALSE, |format| format.is_nan(bits));
        let holds = |seed: u64| Model::sampled(Sampler::new(4 * seed, &[])).value(is_nan).is_one();
        if (0..4).all(holds) { "nan" } else { "any" }.to_owned()
    };
    let values = lanes.iter().map(|lane| json!(hex(lane.bits).unwrap_or_else(|| open(lane.bits))));
    [json!(lanes[0].bits.width())].into_iter().chain(values).collect()
}

impl<'a> Subject<'a> {
    fn name(&self) -> &'static str {
        self.subtarget.facts.opcode_name(self.opcode)
    }

    fn run(&self, given: &[Given], flags: Term, memory: Term) -> Option<(Outcome, Bench<'a>)> {
        let mut evaluator = Evaluator::new(self.conventions, None);
        evaluator.start_target();
        let (subtarget, has_read_flags, address) = (self.subtarget, false, None);
        let mut bench = Bench { subtarget, evaluator, flags, memory, has_read_flags, address };
        let outcome = execute(self.opcode, self.meaning, given, &mut bench)?;
        Some((outcome, bench))
    }

    fn operands(&self, numbers: &[i64], mut draw: impl FnMut(u32) -> Term) -> Option<Vec<Given>> {
        let operand = |(index, form): (usize, &OperandForm)| {
            let width = operand_width(self.subtarget.facts, self.opcode, index);
            Some(match form {
                OperandForm::Label => Given::Label,
                OperandForm::Immediate | OperandForm::Symbol => {
                    Given::Number(Term::int(64, numbers[index]))
                }
                _ if index < self.meaning.results.len() => Given::Result(width?),
                _ => Given::Bits(draw(width?)),
            })
        };
        self.meaning.operands.iter().enumerate().map(operand).collect()
    }

    /// Sets of immediates that the instruction can have, each with a number for every operand.
    fn forms(&self, count: usize, random: &mut fastrand::Rng) -> Vec<Vec<i64>> {
        let is_number = |form: &_| matches!(form, OperandForm::Immediate | OperandForm::Symbol);
        let has_numbers = self.meaning.operands.iter().any(is_number);
        let mut forms = IndexMap::new();
        for _ in 0..if has_numbers { MAX_DRAWS } else { 1 } {
            let number = |form| if is_number(form) { immediate(random) } else { 0 };
            let numbers: Vec<i64> = self.meaning.operands.iter().map(number).collect();
            let given = self.operands(&numbers, Term::zero);
            let outcome =
                given.and_then(|at| self.run(&at, Term::zero(32), Term::zero(MEMORY_BITS)));
            match outcome.map(|(outcome, _)| (outcome.exists, outcome.is_valid)) {
                Some((Term::FALSE, _)) => break,
                Some((_, Term::TRUE)) => *forms.entry(numbers).or_insert(0) += 1,
                _ => {}
            }
            if forms.values().sum::<usize>() == 2 * count || forms.len() == count {
                break;
            }
        }
        forms.into_keys().collect()
    }

    fn sample(&self, numbers: &[i64], seed: u64) -> Option<serde_json::Value> {
        let mut sampler = Sampler::new(seed, &[]);
        let mut given = self.operands(numbers, |width| sampler.draw(width).into())?;
        let flags = Term::from(sampler.draw(64)).zext(4).concat(Term::zero(28));
        let memory = Term::join([64, MEMORY_BITS - 64].map(|width| sampler.draw(width).into()));
        let (mut outcome, mut bench) = self.run(&given, flags, memory)?;
        let address = bench.address.or(outcome.stored.as_ref().map(|stored| stored.address));
        if let Some((index, address)) = self.meaning.base().zip(address)
            && let Given::Bits(base) = given[index]
        {
            given[index] = Given::Bits(base - address + base.like(ADDRESS));
            (outcome, bench) = self.run(&given, flags, memory)?;
        }
        let (mut inputs, mut outputs) = (IndexMap::new(), IndexMap::new());
        for (index, operand) in given.iter().enumerate() {
            if let Given::Bits(bits) = *operand {
                inputs.insert(index.to_string(), hex(bits)?);
            }
        }
        for (index, value) in outcome.results.iter().enumerate() {
            outputs.insert(index.to_string(), describe(value));
        }
        inputs.extend(hex(flags).filter(|_| bench.has_read_flags).map(|at| ("flags".into(), at)));
        for &(_, bits) in &outcome.implicit_results {
            outputs.insert("flags".into(), describe(&[bits.into()]));
        }
        if self.meaning.branch.is_some() {
            outputs.insert("branches".into(), describe(&[outcome.branches.into()]));
        }
        if address.is_some() {
            let stored = outcome.stored.filter(|stored| stored.condition != Some(Term::FALSE));
            let bits = stored.map(|stored| Term::join(stored.value.iter().map(|lane| lane.bits)));
            let left = bits.map_or(memory, |bits| memory.insert(0, bits));
            inputs.insert("memory".into(), hex(memory)?);
            outputs.insert("memory".into(), describe(&[left.into()]));
        }
        let (operands, implicit) = self.spell_operands(&given);
        let object = |map: IndexMap<String, serde_json::Value>| serde_json::Map::from_iter(map);
        Some(json!({
            "opcode": self.name(),
            "operands": operands,
            "implicit": implicit,
            "inputs": object(inputs.into_iter().map(|(name, bits)| (name, json!(bits))).collect()),
            "outputs": object(outputs),
        }))
    }

    /// The explicit and the implicit operands, as in MIR.
    fn spell_operands(&self, given: &[Given]) -> (Vec<String>, Vec<String>) {
        let (facts, info) = (self.subtarget.facts, self.subtarget.facts.opcode(self.opcode));
        let explicit =
            |(index, operand): (usize, &Given)| match (operand, info.operands()[index].class()) {
                (Given::Number(number), _) => {
                    number.value().as_ref().map_or(String::new(), Int::to_string)
                }
                (_, Some(class)) => format!("%{index}:{}", facts.class_name(class)),
                _ => "%bb.1".to_owned(),
            };
        let implicit = [("implicit-def", info.implicit_defs()), ("implicit", info.implicit_uses())];
        let implicit = implicit.into_iter().flat_map(|(kind, registers)| {
            registers.iter().map(move |&at| format!("{kind} ${}", facts.register_name(at)))
        });
        (given.iter().enumerate().map(explicit).collect(), implicit.collect())
    }
}
