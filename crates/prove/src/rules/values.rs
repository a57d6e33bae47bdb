//! The values of a graph's registers, and how a counterexample shows them.

use rllc_mir::{Facts, InstFlags, Property, Type, op};

use super::emitted::{Emitted, Selection};
use super::graph::{Graph, Instruction};
use super::memory::Effect;
use super::shapes::is_valid;
use crate::formula::{Exit, InstructionId, Operand, RegisterId};
use crate::semantics::{Argument, Evaluator, Flags, Lane, Operation, Results, Value, is_modelled};
use crate::term::{Model, Op, Term};

/// The inputs that are taken to be undef: each use sees any one of `count` values.
#[derive(Clone, Default)]
pub struct Undefs {
    pub registers: Vec<RegisterId>,
    pub count: usize,
}

pub struct Values<'a> {
    pub graph: &'a Graph,
    facts: &'a Facts,
    undefs: &'a Undefs,
    values: Vec<Option<Value>>,
    was_read: Vec<bool>,
    is_started: Vec<bool>,
    /// The instructions, each after those that it reads.
    order: Vec<InstructionId>,
    /// In the order of the program.
    pub effects: Vec<Effect>,
    /// For the new code of a `select` rule.
    pub selection: Option<&'a Selection<'a>>,
    pub emitted: Emitted,
}

/// Any value or poison in each lane. A contract speaks of the one with the number 0.
pub fn input(register: RegisterId, ty: Type, number: usize) -> Value {
    let lane = |index: u32| {
        let name = format!("%{register}.{index}{}", "'".repeat(number));
        let poison = Term::apply(&format!("{name} is poison"), &[], 1);
        Lane { bits: Term::apply(&name, &[], ty.element_bits()), poison }
    };
    (0..ty.lanes()).map(lane).collect()
}

/// Any entry of the mask of a shuffle, as a word.
pub fn mask_entry(shuffle: InstructionId, lane: u32, width: u32) -> Term {
    Term::apply(&format!("#{shuffle}.{lane}"), &[], width).sext(64)
}

/// The lane of an [`input`] or of a [mask](mask_entry) that a term tells something of, after the
/// sign that tells those two apart.
pub fn lane_of(term: Term) -> Option<(char, u32)> {
    let Op::Apply(name) = term.op() else { return None };
    let kind = name.chars().next().filter(|kind| ['%', '#'].contains(kind))?;
    Some((kind, name.split_once('.')?.1.split(['\'', ' ']).next()?.parse().ok()?))
}

impl<'a> Values<'a> {
    /// Runs nothing until it is asked for.
    pub fn new(graph: &'a Graph, facts: &'a Facts, undefs: &'a Undefs) -> Self {
        Values {
            graph,
            facts,
            undefs,
            values: vec![None; graph.registers.len()],
            was_read: vec![false; graph.registers.len()],
            is_started: vec![false; graph.instructions.len()],
            order: Vec::new(),
            effects: Vec::new(),
            selection: None,
            emitted: Emitted::default(),
        }
    }

    /// Runs every instruction that is not erased, the root after all that was matched.
    pub fn run_all(&mut self, evaluator: &mut Evaluator) -> Result<(), Exit> {
        for id in (1..self.graph.instructions.len()).chain([0]) {
            if !self.graph.instructions[id].is_erased && !self.is_started[id] {
                self.run(id, evaluator)?;
            }
        }
        self.effects.sort_by_key(|effect| (effect.instruction == 0, effect.instruction));
        Ok(())
    }

    /// The value of a register, as one more use sees it.
    pub fn read(&mut self, register: RegisterId, evaluator: &mut Evaluator) -> Result<Value, Exit> {
        let id = self.graph.resolve(register);
        match self.graph.registers[id].definition {
            Some(definition) if self.graph.instructions[definition].is_erased => {
                return Err(Exit::unsupported("it reads the result of an erased instruction"));
            }
            Some(definition) if !self.is_started[definition] => self.run(definition, evaluator)?,
            Some(_) => {}
            None if self.values[id].is_some() => {}
            None => self.values[id] = Some(self.leaf(id, evaluator)),
        }
        let value = self.values[id].as_ref();
        let value = value.ok_or_else(|| Exit::unsupported("it makes a value depend on itself"))?;
        let was_read = std::mem::replace(&mut self.was_read[id], true);
        Ok(if was_read { evaluator.use_again(value) } else { value.clone() })
    }

    /// A register that the graph does not define.
    fn leaf(&self, id: RegisterId, evaluator: &mut Evaluator) -> Value {
        let register = &self.graph.registers[id];
        evaluator.move_to(id);
        let loosen = |(index, lane): (usize, &Lane)| {
            let is_undef = Term::apply(&format!("%{id}.{index} is undef"), &[], 1);
            is_undef.select(evaluator.undef(lane.bits.width()), lane.bits)
        };
        match &register.constant {
            Some(value) if register.may_have_undef_lanes => {
                value.iter().enumerate().map(loosen).collect()
            }
            Some(value) => value.clone(),
            None => {
                let mut possible = self.possible_values(id).into_iter();
                let first = possible.next().unwrap_or_else(|| input(id, register.ty, 0));
                possible.fold(first, |rest, value| Value::select(evaluator.undef(1), &value, &rest))
            }
        }
    }

    /// Those of an input that is taken to be undef; none for any other register.
    pub fn possible_values(&self, id: RegisterId) -> Vec<Value> {
        let count = if self.undefs.registers.contains(&id) { self.undefs.count } else { 0 };
        (0..count).map(|number| input(id, self.graph.registers[id].ty, number)).collect()
    }

    fn run(&mut self, id: InstructionId, evaluator: &mut Evaluator) -> Result<(), Exit> {
        self.is_started[id] = true;
        let selection = self.selection.filter(|selection| id >= selection.matched);
        let emitted = selection.map(|selection| self.run_emitted(id, selection, evaluator));
        let values = match emitted.transpose()?.flatten() {
            Some(values) => values,
            None => self.run_generic(id, evaluator)?.into_vec(),
        };
        for (register, value) in self.graph.instructions[id].results().zip(values) {
            if self.graph.registers[register].definition == Some(id) {
                self.values[register] = Some(value);
            }
        }
        self.order.push(id);
        Ok(())
    }

    fn run_generic(
        &mut self,
        id: InstructionId,
        evaluator: &mut Evaluator,
    ) -> Result<Results, Exit> {
        self.emitted.forget_flags();
        let instruction = &self.graph.instructions[id];
        let info = self.facts.opcode(instruction.opcode);
        let opcode = self.graph.meaning_of(instruction.opcode);
        let types: Vec<Type> =
            instruction.registers().map(|r| self.graph.registers[r].ty).collect();
        let indices: Vec<usize> = info.operands().iter().filter_map(|o| o.type_index()).collect();
        let typed = || indices.iter().zip(&types);
        let agree = typed().all(|(i, a)| typed().all(|(j, b)| i != j || a == b));
        let is_valid = types.iter().all(|&ty| is_modelled(ty))
            && (opcode.is_target_specific()
                || opcode == op::IMPLICIT_DEF
                || (info.is(Property::Variadic) || agree) && is_valid(opcode, &types));
        if !is_valid {
            let types: Vec<String> = types.iter().map(Type::to_string).collect();
            return Err(Exit::IllTyped(format!("{} on {}", info.name(), types.join(", "))));
        }
        let mut arguments = Vec::new();
        for operand in &instruction.operands[instruction.results..] {
            arguments.push(match *operand {
                Operand::Register(register) => Argument::Value(self.read(register, evaluator)?),
                Operand::Immediate(n) | Operand::Int(n) | Operand::Float(n) => Argument::Number(n),
                Operand::Predicate(predicate) => Argument::Predicate(predicate),
                Operand::Mask(_) | Operand::Symbol(..) | Operand::Label => continue,
            });
        }
        if let (op::G_BRCOND, [Argument::Value(value)]) = (opcode, &arguments[..]) {
            let condition = evaluator.condition(value[0], false);
            evaluator.undefined_if(condition.poison);
            self.emitted.branches.push(condition.bits);
            return Ok(Results::new());
        }
        let bits = InstFlags::all().iter().map(|flag| (flag, instruction.has(flag)));
        let flags = Flags { set: InstFlags::empty(), conditional: bits.collect() };
        let results = &types[..instruction.results];
        evaluator.move_to(instruction.registers().next());
        let operation = Operation { opcode, flags: &flags, results, arguments: &arguments };
        let values = match (&instruction.access, instruction.operands.last()) {
            (Some(access), _) => access.run(id, &operation, evaluator, &mut self.effects)?,
            (_, Some(Operand::Mask(mask))) => shuffle(&operation, mask, evaluator),
            _ if opcode.is_target_specific() => evaluator.evaluate_target(&operation, None),
            _ => evaluator.evaluate(&operation),
        };
        values.ok_or_else(|| Exit::no_semantics(info.name()))
    }

    pub fn value(&self, register: RegisterId, model: &mut Model) -> Option<String> {
        Some(Lane::describe(self.values[register].as_ref()?, model))
    }

    /// The registers that no instruction of the graph defines, with their values.
    pub fn describe_inputs(&self, model: &mut Model) -> Vec<String> {
        let registers = self.graph.registers.iter().enumerate();
        let inputs = registers.filter(|(_, r)| r.definition.is_none() && r.constant.is_none());
        inputs
            .filter_map(|(id, r)| Some(format!("{}:{} = {}", r.name, r.ty, self.value(id, model)?)))
            .collect()
    }

    /// The instructions that `wanted` accepts, each with its results.
    pub fn describe(
        &self,
        model: &mut Model,
        wanted: impl Fn(InstructionId) -> bool,
    ) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        for &id in self.order.iter().filter(|&&id| wanted(id)) {
            let instruction = &self.graph.instructions[id];
            let mut values: Vec<String> =
                instruction.results().filter_map(|id| self.value(id, model)).collect();
            let effects = self.effects.iter().filter(|effect| effect.instruction == id);
            values.extend(effects.filter_map(|effect| effect.describe(model)));
            let is_undef = instruction.opcode == op::G_IMPLICIT_DEF;
            let values = if is_undef { "any value".to_owned() } else { values.join(", ") };
            lines.push((self.code(instruction, model), values));
        }
        lines
    }

    fn code(&self, instruction: &Instruction, model: &mut Model) -> String {
        let results = instruction.results().map(|id| &self.graph.registers[id]);
        let results: Vec<String> = results.map(|r| format!("{}:{}", r.name, r.ty)).collect();
        let equals = if results.is_empty() { "" } else { " = " };
        let bits = model.value(instruction.flags).to_u64().unwrap_or_default();
        let set = InstFlags::from_bits_truncate(bits as u32);
        let flags = InstFlags::KEYWORDS.iter().filter(|(_, flag)| set.contains(*flag));
        let flags: String = flags.map(|(keyword, _)| format!("{keyword} ")).collect();
        let inputs = instruction.operands[instruction.results..].iter();
        let inputs: Vec<String> = inputs.map(|operand| self.operand(operand, model)).collect();
        let access = instruction.access.map(|access| access.describe(model)).unwrap_or_default();
        let opcode = self.facts.opcode_name(instruction.opcode);
        format!("{}{equals}{flags}{opcode} {}{access}", results.join(", "), inputs.join(", "))
    }

    pub fn operand(&self, operand: &Operand, model: &mut Model) -> String {
        match operand {
            Operand::Register(id) => {
                let id = self.graph.resolve(*id);
                let register = &self.graph.registers[id];
                match register.constant.as_ref().filter(|_| register.definition.is_none()) {
                    Some(constant) => {
                        let value = self.values[id].as_ref().unwrap_or(constant);
                        format!("{} {}", register.ty, Lane::describe(value, model))
                    }
                    None => register.name.clone(),
                }
            }
            Operand::Immediate(number) | Operand::Int(number) | Operand::Float(number) => {
                model.value(*number).to_string()
            }
            Operand::Label => "%bb".to_owned(),
            Operand::Symbol(address, _) => format!("@{:#x}", model.value(*address).to_unsigned()),
            Operand::Predicate(predicate) => predicate.name().to_owned(),
            Operand::Mask(mask) => {
                let entries = mask.iter().map(|&entry| model.value(entry).to_string());
                format!(
                    "shufflemask({})",
                    entries.collect::<Vec<_>>().join(", ").replace("-1", "undef")
                )
            }
        }
    }
}

/// A shuffle by a mask that is not known: in each lane, a choice among the masks with one entry.
fn shuffle(operation: &Operation, mask: &[Term], evaluator: &mut Evaluator) -> Option<Results> {
    let Argument::Value(first) = operation.arguments.first()? else { return None };
    let mut by = |source: i32| {
        let arguments = [operation.arguments, &[Argument::Mask(vec![source; mask.len()])]].concat();
        evaluator.evaluate(&Operation { arguments: &arguments, ..*operation })?.pop()
    };
    let mut result = by(-1)?;
    for source in 0..2 * first.len() as i32 {
        for ((lane, &read), entry) in result.0.iter_mut().zip(by(source)?.iter()).zip(mask) {
            *lane = Lane::select(entry.equals(entry.like(source.into())), read, *lane);
        }
    }
    Some(Results::from_iter([result]))
}
