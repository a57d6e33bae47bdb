//! The instructions that one case of a rule matches or builds.

use rllc_mir::{InstFlags, Opcode, PhysReg, Type};

use super::memory::Access;
use crate::formula::{InstructionId, Operand, RegisterId};
use crate::semantics::{Value, relaxed};
use crate::term::Term;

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
    /// The physical register of one bit that it stands for, in one copy that a rule builds.
    pub flag: Option<PhysReg>,
}

#[derive(Clone)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The bits of [`InstFlags`], in 64.
    pub flags: Term,
    pub results: usize,
    pub operands: Vec<Operand>,
    pub access: Option<Access>,
    pub is_erased: bool,
    /// Whether its implicit definitions are marked dead.
    pub has_dead_flags: bool,
}

/// The root is the first instruction.
#[derive(Clone, Default)]
pub struct Graph {
    pub registers: Vec<Register>,
    pub instructions: Vec<Instruction>,
    /// Whether strict float operations are taken for plain ones, as they are in a `select` rule.
    pub relaxes_floats: bool,
}

impl Instruction {
    /// Without flags.
    pub fn new(opcode: Opcode, results: usize, operands: Vec<Operand>) -> Instruction {
        let flags = Term::zero(64);
        Instruction {
            opcode,
            flags,
            results,
            operands,
            access: None,
            is_erased: false,
            has_dead_flags: false,
        }
    }

    pub fn registers(&self) -> impl Iterator<Item = RegisterId> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Register(register) => Some(*register),
            _ => None,
        })
    }

    pub fn results(&self) -> impl Iterator<Item = RegisterId> {
        self.registers().take(self.results)
    }

    pub fn inputs(&self) -> impl Iterator<Item = RegisterId> {
        self.registers().skip(self.results)
    }

    pub fn has(&self, flag: InstFlags) -> Term {
        self.flags.bit(flag.bits().ilog2())
    }
}

impl Graph {
    pub fn meaning_of(&self, opcode: Opcode) -> Opcode {
        if self.relaxes_floats { relaxed(opcode) } else { opcode }
    }

    pub fn add_register(&mut self, ty: Type) -> RegisterId {
        let name = format!("%{}", self.registers.len());
        self.registers.push(Register {
            ty,
            name,
            definition: None,
            alias: None,
            constant: None,
            may_have_undef_lanes: false,
            flag: None,
        });
        self.registers.len() - 1
    }

    pub fn add_instruction(&mut self, instruction: Instruction) -> InstructionId {
        for result in instruction.results() {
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

    pub fn definition(&self, register: RegisterId) -> Option<&Instruction> {
        self.registers[self.resolve(register)].definition.map(|id| &self.instructions[id])
    }

    pub fn results(&self) -> impl Iterator<Item = RegisterId> {
        self.instructions.iter().flat_map(Instruction::results)
    }

    /// For each register, whether `register` is that one or is computed from it.
    pub fn sources(&self, register: RegisterId) -> Vec<bool> {
        let (mut pending, mut seen) = (vec![register], vec![false; self.registers.len()]);
        while let Some(next) = pending.pop().map(|register| self.resolve(register)) {
            if !std::mem::replace(&mut seen[next], true) {
                pending.extend(self.definition(next).into_iter().flat_map(Instruction::inputs));
            }
        }
        seen
    }
}

/// Whether the register has uses beyond the pattern, which then see its value.
pub fn is_shared(register: RegisterId) -> Term {
    !Term::apply(&format!("%{register} is private"), &[], 1)
}

/// How many of the low bits of a register its uses read.
pub fn used_bits(register: RegisterId) -> Term {
    Term::apply(&format!("the used bits of %{register}"), &[], 16)
}
