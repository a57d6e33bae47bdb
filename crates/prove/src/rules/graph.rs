//! The instructions that one case of a rule matches or builds, and their values.

use rllc_mir::{Facts, InstFlags, Opcode, Predicate, Type, op};

use super::Exit;
use crate::semantics::{
    Argument, Evaluator, Flags, Lane, Operation, Value, is_modelled, is_well_typed,
};
use crate::term::{Model, Term};

pub type RegisterId = usize;
pub type InstructionId = usize;

#[derive(Clone, PartialEq)]
pub enum Operand {
    Register(RegisterId),
    /// Of 64 bits.
    Immediate(Term),
    /// The bits of a constant instruction.
    Literal(Term),
    Predicate(Predicate),
    Mask(Vec<i32>),
}

#[derive(Clone)]
pub struct Register {
    pub ty: Type,
    pub name: String,
    pub definition: Option<InstructionId>,
    /// The register that it turned out to be, or that replaced it.
    pub alias: Option<RegisterId>,
    /// Its value, if the match has found it to be constant.
    pub constant: Option<Value>,
    pub may_have_undef_lanes: bool,
}

#[derive(Clone)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The bits of [`InstFlags`], in 64.
    pub flags: Term,
    pub results: usize,
    pub operands: Vec<Operand>,
    pub is_erased: bool,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub registers: Vec<Register>,
    pub instructions: Vec<Instruction>,
}

impl Instruction {
    pub fn registers(&self) -> impl Iterator<Item = RegisterId> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Register(register) => Some(*register),
            _ => None,
        })
    }
}

impl Graph {
    pub fn add_register(&mut self, ty: Type) -> RegisterId {
        let name = format!("%{}", self.registers.len());
        self.registers.push(Register {
            ty,
            name,
            definition: None,
            alias: None,
            constant: None,
            may_have_undef_lanes: false,
        });
        self.registers.len() - 1
    }

    pub fn add_instruction(&mut self, instruction: Instruction) -> InstructionId {
        for result in instruction.registers().take(instruction.results) {
            self.registers[result].definition = Some(self.instructions.len());
        }
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    pub fn resolve(&self, mut register: RegisterId) -> RegisterId {
        while let Some(alias) = self.registers[register].alias {
            register = alias;
        }
        register
    }

    /// Whether `register` is computed from `input`.
    pub fn depends_on(&self, register: RegisterId, input: RegisterId) -> bool {
        let (mut pending, mut seen) = (vec![register], vec![false; self.registers.len()]);
        while let Some(next) = pending.pop().map(|register| self.resolve(register)) {
            if !std::mem::replace(&mut seen[next], true)
                && let Some(definition) = self.registers[next].definition
            {
                let instruction = &self.instructions[definition];
                pending.extend(instruction.registers().skip(instruction.results));
            }
        }
        seen[input]
    }
}

/// The values of one graph's registers.
pub struct Values<'a> {
    pub graph: &'a Graph,
    facts: &'a Facts,
    values: Vec<Option<Value>>,
    was_read: Vec<bool>,
    is_started: Vec<bool>,
    /// The instructions, each after those that it reads.
    order: Vec<InstructionId>,
}

impl<'a> Values<'a> {
    /// Runs every instruction that is not erased.
    pub fn new(
        graph: &'a Graph,
        facts: &'a Facts,
        evaluator: &mut Evaluator,
    ) -> Result<Self, Exit> {
        let mut values = Values {
            graph,
            facts,
            values: vec![None; graph.registers.len()],
            was_read: vec![false; graph.registers.len()],
            is_started: vec![false; graph.instructions.len()],
            order: Vec::new(),
        };
        for (id, instruction) in graph.instructions.iter().enumerate() {
            if !instruction.is_erased && !values.is_started[id] {
                values.run(id, evaluator)?;
            }
        }
        Ok(values)
    }

    /// The value of a register, as one more use sees it.
    pub fn read(&mut self, register: RegisterId, evaluator: &mut Evaluator) -> Result<Value, Exit> {
        let id = self.graph.resolve(register);
        let register = &self.graph.registers[id];
        match register.definition {
            Some(definition) if self.graph.instructions[definition].is_erased => {
                return Err(Exit::unsupported("it reads the result of an erased instruction"));
            }
            Some(definition) if !self.is_started[definition] => self.run(definition, evaluator)?,
            Some(_) => {}
            None if self.values[id].is_some() => {}
            None => self.values[id] = Some(leaf(id, register, evaluator)),
        }
        let value = self.values[id].as_ref();
        let value = value.ok_or_else(|| Exit::unsupported("it makes a value depend on itself"))?;
        let was_read = std::mem::replace(&mut self.was_read[id], true);
        Ok(if was_read { evaluator.use_again(value) } else { value.clone() })
    }

    fn run(&mut self, id: InstructionId, evaluator: &mut Evaluator) -> Result<(), Exit> {
        self.is_started[id] = true;
        let instruction = &self.graph.instructions[id];
        let (opcode, info) = (instruction.opcode, self.facts.opcode(instruction.opcode));
        let types: Vec<Type> =
            instruction.registers().map(|r| self.graph.registers[r].ty).collect();
        let indices: Vec<usize> = info.operands().iter().filter_map(|o| o.type_index()).collect();
        let typed = || indices.iter().zip(&types);
        let agree = typed().all(|(i, a)| typed().all(|(j, b)| i != j || a == b));
        let is_variadic = info.is(rllc_mir::Property::Variadic);
        let is_valid = types.iter().all(|&ty| is_modelled(ty))
            && (is_variadic || agree)
            && is_well_typed(opcode, &types);
        if !is_valid && !opcode.is_target_specific() {
            let types: Vec<String> = types.iter().map(Type::to_string).collect();
            return Err(Exit::IllTyped(format!("{} on {}", info.name(), types.join(", "))));
        }
        let mut arguments = Vec::new();
        for operand in &instruction.operands[instruction.results..] {
            arguments.push(match operand {
                Operand::Register(register) => Argument::Value(self.read(*register, evaluator)?),
                Operand::Immediate(number) | Operand::Literal(number) => Argument::Number(*number),
                Operand::Predicate(predicate) => Argument::Predicate(*predicate),
                Operand::Mask(mask) => Argument::Mask(mask.clone()),
            });
        }
        let bits =
            InstFlags::all().iter().map(|flag| (flag, instruction.flags.bit(flag.bits().ilog2())));
        let flags = Flags { set: InstFlags::empty(), conditional: bits.collect() };
        let results = &types[..instruction.results];
        evaluator.move_to(instruction.registers().next());
        let operation = Operation { opcode, flags: &flags, results, arguments: &arguments };
        let values = match opcode.is_target_specific() {
            true => evaluator.evaluate_by_name(info.name(), &operation),
            false => evaluator.evaluate(&operation),
        };
        let values = values.ok_or_else(|| Exit::no_semantics(info.name()))?;
        for (register, value) in instruction.registers().zip(values) {
            if self.graph.registers[register].definition == Some(id) {
                self.values[register] = Some(value);
            }
        }
        self.order.push(id);
        Ok(())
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
        for instruction in
            self.order.iter().filter(|&&id| wanted(id)).map(|&id| &self.graph.instructions[id])
        {
            let results: Vec<RegisterId> =
                instruction.registers().take(instruction.results).collect();
            let name = |&id: &RegisterId| {
                format!("{}:{}", self.graph.registers[id].name, self.graph.registers[id].ty)
            };
            let names: Vec<String> = results.iter().map(name).collect();
            let bits = model.value(instruction.flags).to_u64().unwrap_or_default();
            let set = InstFlags::from_bits_truncate(bits as u32);
            let flags = InstFlags::KEYWORDS.iter().filter(|(_, flag)| set.contains(*flag));
            let flags: String = flags.map(|(keyword, _)| format!("{keyword} ")).collect();
            let inputs = instruction.operands[instruction.results..].iter();
            let inputs: Vec<String> = inputs.map(|operand| self.operand(operand, model)).collect();
            let opcode = self.facts.opcode_name(instruction.opcode);
            let values: Vec<String> =
                results.iter().filter_map(|&id| self.value(id, model)).collect();
            let is_undef = instruction.opcode == op::G_IMPLICIT_DEF;
            let text = format!("{} = {flags}{opcode} {}", names.join(", "), inputs.join(", "));
            lines.push((text, if is_undef { "any value".to_owned() } else { values.join(", ") }));
        }
        lines
    }

    pub fn operand(&self, operand: &Operand, model: &mut Model) -> String {
        match operand {
            Operand::Register(id) => {
                let register = &self.graph.registers[self.graph.resolve(*id)];
                match register.constant.as_ref().filter(|_| register.definition.is_none()) {
                    Some(value) => format!("{} {}", register.ty, Lane::describe(value, model)),
                    None => register.name.clone(),
                }
            }
            Operand::Immediate(number) | Operand::Literal(number) => {
                model.value(*number).to_string()
            }
            Operand::Predicate(predicate) => predicate.name().to_owned(),
            Operand::Mask(mask) => format!("{mask:?}"),
        }
    }
}

/// A register that the graph does not define: a constant, or else any value or poison in each lane.
fn leaf(id: RegisterId, register: &Register, evaluator: &mut Evaluator) -> Value {
    let width = register.ty.element_bits();
    let input =
        |index: u32, what: &str, width| Term::apply(&format!("%{id}.{index}{what}"), &[], width);
    evaluator.move_to(id);
    let lane = |index| match register.constant.as_ref().map(|value| value[index as usize]) {
        Some(lane) if register.may_have_undef_lanes && index > 0 => {
            input(index, " is undef", 1).select(evaluator.undef(width), lane.bits).into()
        }
        Some(lane) => lane,
        None => Lane { bits: input(index, "", width), poison: input(index, " is poison", 1) },
    };
    (0..register.ty.lanes()).map(lane).collect()
}
