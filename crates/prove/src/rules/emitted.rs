//! Runs the machine instructions that a `select` rule builds.
//!
//! A value lies in the low bits of its register. Those above it are arbitrary in each input, and do
//! not matter in a result.

use rllc_mir::{AtomicOrdering, Facts, Feature, Opcode, PhysReg, SubReg, Subtarget, Type, op};
use rllc_rules::formula::{Meaning, OperandForm};
use rustc_hash::FxHashMap;

use super::graph::Instruction;
use super::memory::{Access, Effect};
use super::values::Values;
use crate::formula::{Exit, InstructionId, Operand, RegisterId};
use crate::semantics::{
    Conventions, Evaluator, Given, Lane, Processor, Value, execute, operand_width, spell_features,
    subregister_place,
};
use crate::term::Term;

/// A copy sets a flag if a word of this size is not zero, and gives 0 or 1 in such a word.
pub const FLAG_WORD: u32 = 32;

/// What is known of the machine in one case of a `select` rule.
pub struct Selection<'a> {
    pub subtarget: &'a Subtarget,
    pub features: FxHashMap<Feature, Term>,
    /// How many of the graph's instructions were matched. The others are built.
    pub matched: InstructionId,
}

/// What the new instructions have done so far.
#[derive(Default)]
pub struct Emitted {
    /// All the bits of each result, of which its type may show only the low ones.
    whole: FxHashMap<RegisterId, Term>,
    implicit: FxHashMap<PhysReg, Term>,
    /// When each instruction exists, with what it needs.
    pub needs: Vec<(Term, String)>,
    /// When the operands of each can be encoded.
    pub validity: Vec<Term>,
    /// When each branch is taken.
    pub branches: Vec<Term>,
}

impl Emitted {
    /// A generic instruction may be selected as one that sets any flag.
    pub fn forget_flags(&mut self) {
        self.implicit.clear();
    }
}

struct Running<'a> {
    evaluator: &'a mut Evaluator,
    selection: &'a Selection<'a>,
    implicit: &'a FxHashMap<PhysReg, Term>,
    id: InstructionId,
    access: Option<Access>,
    effect: Option<Effect>,
}

impl Processor for Running<'_> {
    fn evaluator(&mut self) -> &mut Evaluator {
        self.evaluator
    }

    fn has_feature(&mut self, feature: Feature) -> Term {
        self.selection.features.get(&feature).copied().unwrap_or(Term::FALSE)
    }

    fn read_implicit(&mut self, register: PhysReg) -> Option<Term> {
        let facts = self.selection.subtarget.facts;
        let width = facts.class(facts.minimal_class(register)?).size();
        Some(self.implicit.get(&register).copied().unwrap_or_else(|| self.evaluator.choose(width)))
    }

    fn load(&mut self, address: Term, ty: Type, _: AtomicOrdering) -> Option<Value> {
        let access = self.access.filter(|access| access.pointer.bits() == address.width())?;
        let (bits, effect) = access.read(self.id, address, ty.bits());
        self.effect = Some(effect);
        Some(Value::cut(&[bits.into()], 0, ty))
    }
}

/// For a contract: what an instruction that touches only its operands makes of them, and when they
/// can be encoded.
pub fn result_alone(
    subtarget: &Subtarget,
    conventions: Conventions,
    opcode: Opcode,
    meaning: &Meaning,
    operands: &[Term],
) -> Result<(Term, Term), Exit> {
    let width = |index| operand_width(subtarget.facts, opcode, index);
    let input = |(&bits, index): (&Term, usize)| match width(index) {
        Some(width) => Given::Bits(bits.zext(width)),
        None => Given::Number(bits.sext(64)),
    };
    let given: Vec<Given> = width(0)
        .map(Given::Result)
        .into_iter()
        .chain(operands.iter().zip(1..).map(input))
        .collect();
    let mut running = Running {
        evaluator: &mut Evaluator::new(conventions, None),
        selection: &Selection { subtarget, features: FxHashMap::default(), matched: 0 },
        implicit: &FxHashMap::default(),
        id: 0,
        access: None,
        effect: None,
    };
    let outcome = execute(opcode, meaning, &given, &mut running);
    let outcome = outcome.ok_or_else(|| Exit::no_semantics(subtarget.facts.opcode_name(opcode)))?;
    Ok((Term::join(outcome.results[0].iter().map(|lane| lane.bits)), outcome.is_valid))
}

/// The offset and size of a sub-register, in the smallest class of at least `width` bits that has it.
fn place(facts: &Facts, index: &Operand, width: u32) -> Result<(u32, u32, u32), Exit> {
    let Operand::Immediate(index) = index else { return Err(Exit::NoMatch) };
    let index = index.value().and_then(|index| u16::try_from(index.to_i64()?).ok());
    let index = index.map(SubReg).filter(|index| (1..facts.num_subregs()).contains(&index.index()));
    let found = index.and_then(|index| {
        let fits =
            |&class: &_| facts.class(class).has_subreg(index) && facts.class(class).size() >= width;
        let placed = facts.all_classes().filter(fits).filter_map(|class| {
            let (offset, size) = subregister_place(facts, class, index)?;
            Some((offset, size, facts.class(class).size()))
        });
        placed.min_by_key(|place| place.2)
    });
    found.ok_or_else(|| Exit::unsupported("it has a sub-register whose place is not known"))
}

impl<'a> Values<'a> {
    /// The low `width` bits of the register that holds a value.
    fn held(
        &mut self,
        operand: &Operand,
        width: u32,
        evaluator: &mut Evaluator,
    ) -> Result<Term, Exit> {
        let &Operand::Register(register) = operand else { return Err(Exit::NoMatch) };
        let (id, value) = (self.graph.resolve(register), self.read(register, evaluator)?);
        let is_computed = self.graph.registers[id].definition.is_some();
        let plain = |(index, lane): (usize, &Lane)| {
            let junk = || Term::apply(&format!("poison in {id}.{index}"), &[], lane.bits.width());
            if is_computed { lane.poison.select(junk(), lane.bits) } else { lane.bits }
        };
        let bits = self.emitted.whole.get(&id).copied();
        let bits = bits.unwrap_or_else(|| Term::join(value.iter().enumerate().map(plain)));
        Ok(match width.saturating_sub(bits.width()) {
            0 => bits.zext(width),
            extra => Term::apply(&format!("{extra} bits above {id}"), &[], extra).concat(bits),
        })
    }

    fn size_of(&self, operand: &Operand) -> Result<u32, Exit> {
        let &Operand::Register(register) = operand else { return Err(Exit::NoMatch) };
        let id = self.graph.resolve(register);
        Ok(self.emitted.whole.get(&id).map_or(self.graph.registers[id].ty.bits(), |at| at.width()))
    }

    /// The results of an instruction that the rule has built, unless it is generic.
    pub(super) fn run_emitted(
        &mut self,
        id: InstructionId,
        selection: &Selection,
        evaluator: &mut Evaluator,
    ) -> Result<Option<Vec<Value>>, Exit> {
        let instruction = &self.graph.instructions[id];
        let results = match evaluator.conventions.instruction(instruction.opcode) {
            Some(meaning) => self.run_instruction(id, meaning, selection, evaluator)?,
            None => match self.move_bits(instruction, selection, evaluator)? {
                Some(bits) => vec![bits],
                None => return Ok(None),
            },
        };
        let typed = |(register, bits): (RegisterId, Term)| {
            let ty = self.graph.registers[register].ty;
            let bits =
                if bits.width() < ty.bits() { evaluator.any_extend(bits, ty.bits()) } else { bits };
            self.emitted.whole.insert(register, bits);
            Value::cut(&[bits.into()], 0, ty)
        };
        Ok(Some(instruction.results().zip(results).map(typed).collect()))
    }

    fn run_instruction(
        &mut self,
        id: InstructionId,
        meaning: &Meaning,
        selection: &Selection,
        evaluator: &mut Evaluator,
    ) -> Result<Vec<Term>, Exit> {
        let (instruction, facts) = (&self.graph.instructions[id], selection.subtarget.facts);
        let (opcode, name) = (instruction.opcode, facts.opcode_name(instruction.opcode));
        let no_meaning =
            || Exit::Unsupported(format!("{name} has no semantics with these operands"));
        let mut given = Vec::new();
        for (index, operand) in instruction.operands.iter().enumerate() {
            let width = || operand_width(facts, opcode, index).ok_or_else(no_meaning);
            given.push(match (operand, meaning.operands.get(index)) {
                (Operand::Register(_), _) if index < instruction.results => Given::Result(width()?),
                (Operand::Register(_), _) => {
                    Given::Bits(self.held(operand, width()?, evaluator)?)
                }
                (Operand::Immediate(n), Some(OperandForm::Source)) => Given::Bits(n.sext(width()?)),
                (Operand::Immediate(number), _) => Given::Number(*number),
                (&Operand::Symbol(address, flags), _) => Given::Symbol(address, flags),
                (Operand::Label, _) => Given::Label,
                _ => return Err(no_meaning()),
            });
        }
        let updates = meaning.loads() && meaning.store.is_some();
        let access =
            instruction.access.filter(|_| !updates && !evaluator.conventions.is_big_endian);
        evaluator.move_to(instruction.registers().next());
        let implicit = &self.emitted.implicit;
        let mut running = Running { evaluator, selection, implicit, id, access, effect: None };
        let outcome = execute(opcode, meaning, &given, &mut running).ok_or_else(no_meaning)?;
        self.effects.extend(running.effect);
        if let Some(stored) = &outcome.stored {
            let access = access.filter(|access| access.pointer.bits() == stored.address.width());
            let bits = Term::join(stored.value.iter().map(|lane| lane.bits));
            self.effects.push(access.ok_or_else(no_meaning)?.write(id, stored.address, bits));
        }
        self.emitted.branches.push(outcome.branches);
        let needs = format!("{name} needs {}", spell_features(facts, meaning));
        self.emitted.needs.push((outcome.exists, needs));
        self.emitted.validity.push(outcome.is_valid);
        for &(register, bits) in &outcome.implicit_results {
            match instruction.has_dead_flags {
                true => self.emitted.implicit.remove(&register),
                false => self.emitted.implicit.insert(register, bits),
            };
        }
        Ok(outcome.results.iter().map(|value| Term::join(value.iter().map(|at| at.bits))).collect())
    }

    /// The result of a copy, or of a pseudo-instruction that works on sub-registers.
    fn move_bits(
        &mut self,
        instruction: &Instruction,
        selection: &Selection,
        evaluator: &mut Evaluator,
    ) -> Result<Option<Term>, Exit> {
        let Some((result, operands)) = instruction.operands.split_first() else { return Ok(None) };
        let facts = selection.subtarget.facts;
        let (base, parts) = match (instruction.opcode, operands) {
            (op::COPY, [source]) if let Some(flag) = self.flag_of(result) => {
                let word = self.held(source, self.size_of(source)?.max(FLAG_WORD), evaluator)?;
                let bits = (!word.is_zero()).zext(FLAG_WORD);
                self.emitted.implicit.insert(flag, bits);
                return Ok(Some(bits));
            }
            (op::COPY, [source]) if let Some(flag) = self.flag_of(source) => {
                let bits = self.emitted.implicit.get(&flag).copied();
                return Ok(Some(bits.unwrap_or_else(|| evaluator.choose(1)).zext(FLAG_WORD)));
            }
            (op::COPY, [source]) => {
                return self.held(source, self.size_of(source)?, evaluator).map(Some);
            }
            (op::EXTRACT_SUBREG, [whole, index]) => {
                let (offset, size, _) = place(facts, index, self.size_of(whole)?)?;
                return Ok(Some(self.held(whole, offset + size, evaluator)?.extract(offset, size)));
            }
            (op::INSERT_SUBREG | op::SUBREG_TO_REG, [base, parts @ ..]) => (Some(base), parts),
            (op::REG_SEQUENCE, parts) => (None, parts),
            _ => return Ok(None),
        };
        let [part, index, ..] = parts else { return Err(Exit::NoMatch) };
        let (offset, size, width) = place(facts, index, self.size_of(result)?)?;
        let producer =
            self.producer(part, selection, evaluator.conventions).filter(|_| offset == 0);
        let producer = producer.filter(|_| self.size_of(part).ok() == Some(size));
        let mut whole = match (base, producer) {
            (Some(Operand::Immediate(_)), Some(_)) => Term::zero(width),
            (Some(&Operand::Register(base)), Some(meaning))
                if meaning.loads()
                    && self
                        .graph
                        .definition(base)
                        .is_some_and(|at| at.opcode == op::IMPLICIT_DEF) =>
            {
                Term::zero(width)
            }
            (Some(Operand::Immediate(_)), None) if self.awaits_selection(part) => {
                evaluator.opaque("the bits above a generic result", &[], width)
            }
            (Some(base @ Operand::Register(_)), _) => self.held(base, width, evaluator)?,
            _ => evaluator.choose(width),
        };
        for pair in parts.chunks(2) {
            let [part, index] = pair else { return Err(Exit::NoMatch) };
            let (offset, size, _) = place(facts, index, width)?;
            if offset + size > width {
                return Err(Exit::unsupported("it has a sub-register outside its register"));
            }
            whole = whole.insert(offset, self.held(part, size, evaluator)?);
        }
        Ok(Some(whole))
    }

    fn flag_of(&self, operand: &Operand) -> Option<PhysReg> {
        let &Operand::Register(register) = operand else { return None };
        self.graph.registers[register].flag
    }

    fn awaits_selection(&self, operand: &Operand) -> bool {
        let &Operand::Register(register) = operand else { return false };
        self.graph.definition(register).is_some_and(|definition| definition.opcode.is_generic())
    }

    /// The machine instruction that has written a register, if it has cleared the bits above.
    fn producer(
        &self,
        operand: &Operand,
        selection: &Selection,
        conventions: Conventions,
    ) -> Option<&'static Meaning> {
        let &Operand::Register(register) = operand else { return None };
        let meaning = conventions.instruction(self.graph.definition(register)?.opcode);
        meaning.filter(|_| selection.subtarget.target.clears_upper_bits())
    }
}
