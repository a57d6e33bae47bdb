//! What is special to matching a `select` rule: only legal code reaches it, and what it builds must
//! exist on each subtarget that it allows.

use rllc_mir::{Feature, FeatureSet, Opcode, PhysReg, RegBank, Type, ValueKind, op};
use rllc_rules::Kind;
use rllc_rules::formula::Formula;
use rllc_rules::table::{Arg, Expr};
use rustc_hash::FxHashMap;

use super::emitted::FLAG_WORD;
use super::graph::{Graph, Instruction, is_shared};
use super::matching::Case;
use super::shapes::Shape;
use crate::formula::{Exit, InstructionId, Operand, RegisterId};
use crate::semantics::{Value, relaxed};
use crate::term::Term;

/// What the legalizer does with an instruction, from the least hope of seeing it in selection.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Legality {
    Illegal,
    /// The target's own code may leave it as it is.
    Custom,
    Legal,
}

pub struct LegalityQuestion {
    pub opcode: Opcode,
    /// By type index.
    pub types: Vec<Type>,
    pub memory: Option<Type>,
    /// Asks about the subtargets that lack this.
    pub without: Option<Feature>,
}

/// The state of a case of a `select` rule.
pub struct Selecting {
    /// The root is tried only at a type at which some form of it is this legal.
    pub least: Legality,
    /// Whether the other instructions may be illegal.
    pub is_lax: bool,
    /// The features that the arm has asked about, each with the answer.
    pub asked: Vec<(Feature, Term)>,
}

impl Case<'_, '_> {
    fn legality(
        &self,
        opcode: Opcode,
        types: &[Type],
        memory: Option<Type>,
        without: Option<Feature>,
    ) -> Legality {
        let is_root = self.graph.instructions.is_empty();
        let is_free = |at: &Selecting| at.least == Legality::Illegal || at.is_lax && !is_root;
        let is_moot = without.is_none() && self.selecting.as_ref().is_some_and(is_free);
        if is_moot || opcode == op::COPY || opcode.is_target_specific() {
            return Legality::Legal;
        }
        let operands = self.book.facts.opcode(opcode).operands().iter();
        let indices: Vec<usize> = operands.filter_map(|operand| operand.type_index()).collect();
        let of_index = |index| match opcode {
            op::G_UNMERGE_VALUES if index == 1 => types.last().copied(),
            _ => types.get(indices.iter().position(|&at| at == index)?).copied(),
        };
        let types = (0..).map_while(of_index).collect();
        (self.target.legality)(&LegalityQuestion {
            opcode: relaxed(opcode),
            types,
            memory,
            without,
        })
    }

    /// Those of an instruction's shapes that may be left after legalization.
    pub fn legal_shapes(&self, opcode: Opcode, shapes: &[Shape], has_access: bool) -> Vec<Shape> {
        let least = self.selecting.as_ref().map_or(Legality::Illegal, |at| at.least);
        let best = |shape: &Shape| match has_access {
            false => self.legality(opcode, &shape.types, None, None),
            true if self.legal_memory_types(opcode, &shape.types).is_empty() => Legality::Illegal,
            true => Legality::Legal,
        };
        let answers: Vec<Legality> = shapes.iter().map(best).collect();
        let is_root = self.graph.instructions.is_empty();
        if is_root && answers.iter().all(|&answer| answer < least) {
            return Vec::new();
        }
        let kept = shapes.iter().zip(answers).filter(|(_, answer)| *answer != Legality::Illegal);
        kept.map(|(shape, _)| shape.clone()).collect()
    }

    pub fn legal_memory_types(&self, opcode: Opcode, types: &[Type]) -> Vec<Type> {
        let mut all = self.shapes.memory_types(opcode, types[0]);
        if self.selecting.is_some() {
            all.retain(|&ty| self.legality(opcode, types, Some(ty), None) == Legality::Legal);
        }
        all
    }

    /// Whether a bank has registers for values like those of `ty`.
    pub fn bank_holds(&self, bank: RegBank, ty: Type) -> bool {
        let facts = self.target.subtarget.facts;
        let classes = facts.all_classes().filter(|&class| facts.bank(bank).covers(class));
        classes.map(|class| facts.class(class)).any(|class| {
            let mut held = class.value_types().iter();
            class.size() >= ty.bits()
                && held
                    .any(|at| at.kind() != ValueKind::Untyped && (at.lanes > 0 || !ty.is_vector()))
        })
    }

    pub fn zero_register(&mut self, register: PhysReg) -> Result<Operand, Exit> {
        let subtarget = self.target.subtarget;
        let class = subtarget.facts.minimal_class(register);
        let class = class.filter(|_| subtarget.target.is_zero_register(register));
        let class = class.ok_or_else(|| Exit::unsupported("it names a physical register"))?;
        let ty = Type::scalar(subtarget.facts.class(class).size());
        let id = self.graph.add_register(ty);
        self.graph.registers[id].constant = Some(Value::scalar(Term::zero(ty.bits())));
        Ok(Operand::Register(id))
    }

    /// The physical register of one bit, such as AMDGPU's `$scc`, that an argument names.
    pub fn flag_named(&mut self, arg: u32) -> Option<PhysReg> {
        let (program, facts) = (&self.book.program, self.target.subtarget.facts);
        let (Arg::Def(operand) | Arg::Use(operand)) = program.args[arg as usize] else {
            return None;
        };
        let Expr::Wrap(Kind::PhysReg, number) = program.expr(operand) else { return None };
        let register = PhysReg(self.value(number).ok()?.number().ok()? as _);
        let is_flag = facts.class(facts.minimal_class(register)?).size() == 1;
        (is_flag && self.selecting.is_some()).then_some(register)
    }

    pub fn flag_operand(&mut self, flag: PhysReg) -> Operand {
        let id = self.graph.add_register(Type::scalar(FLAG_WORD));
        let register = &mut self.graph.registers[id];
        register.name = format!("${}", self.target.subtarget.facts.register_name(flag));
        register.flag = Some(flag);
        Operand::Register(id)
    }

    /// A function that is called while the arm builds may give a register that was there before.
    pub fn add_found_registers(&self, matched: &mut Graph) {
        let end = self.observed.iter().max().map_or(0, |last| last + 1);
        for id in matched.registers.len()..end {
            matched.add_register(self.graph.registers[id].ty);
        }
    }

    /// A new register that holds a sub-register of `whole`.
    pub fn sub_register(&mut self, whole: RegisterId, index: i64) -> Operand {
        let size = self.target.subtarget.facts.subreg_size(rllc_mir::SubReg(index as _));
        let part = Operand::Register(self.graph.add_register(Type::scalar(size)));
        let operands =
            vec![part.clone(), Operand::Register(whole), Operand::Immediate(Term::int(64, index))];
        self.graph.add_instruction(Instruction::new(op::EXTRACT_SUBREG, 1, operands));
        part
    }

    /// An arm that only sets flags for a later reader changes no value, so nothing could refute it.
    pub fn check_root_is_selected(&self) -> Result<(), Exit> {
        let root = &self.graph.instructions[self.root];
        let is_left = |id: RegisterId| {
            let register = &self.graph.registers[id];
            register.definition == Some(self.root) && register.alias.is_none()
        };
        match self.selecting.is_some() && !root.is_erased && root.results().any(is_left) {
            true => Err(Exit::unsupported("it leaves its root unselected")),
            false => Ok(()),
        }
    }

    /// The selector erases a matched instruction that nothing reads any longer. That matters where
    /// a load is volatile, so both cases are tried.
    pub fn erase_dead(&mut self, matched: InstructionId) {
        let has_load = self.graph.instructions[1..matched].iter().any(|at| at.access.is_some());
        for id in (1..matched).filter(|_| has_load) {
            let results: Vec<RegisterId> = self.graph.instructions[id].results().collect();
            let is_read = (self.graph.instructions.iter().filter(|user| !user.is_erased))
                .flat_map(Instruction::inputs)
                .any(|input| results.contains(&self.graph.resolve(input)));
            if !is_read && !self.split(Term::any(results.into_iter().map(is_shared))) {
                self.graph.instructions[id].is_erased = true;
            }
        }
    }

    /// For each feature that a new instruction speaks of, when the subtarget is known to have it.
    /// If a result depends on one that the arm leaves open, it must be right either way.
    pub fn known_features(&self, matched: InstructionId) -> FxHashMap<Feature, Term> {
        let built = self.graph.instructions[matched..].iter();
        let meanings = built.filter_map(|at| self.conventions.instruction(at.opcode));
        let needs = meanings.clone().flat_map(|at| at.features.iter().chain(&at.ordering));
        let feature = |formula: &Formula| match *formula {
            Formula::Feature(feature) => Some(feature),
            _ => None,
        };
        let known = needs.flat_map(Formula::parts).filter_map(feature);
        let deciding = meanings.flat_map(|at| &at.results).flat_map(Formula::parts);
        let deciding = deciding.filter_map(feature);
        (known.map(|at| (at, self.is_known(at, matched))))
            .chain(deciding.map(|at| (at, self.is_known(at, matched) | self.may_have(at))))
            .collect()
    }

    /// Whether the subtarget has a feature that nothing has settled.
    fn may_have(&self, feature: Feature) -> Term {
        let mut asked = self.selecting.iter().flat_map(|selecting| &selecting.asked);
        let is_settled = self.target.has_subtarget
            || self.target.fixed_features.contains(&feature)
            || asked.any(|at| at.0 == feature);
        if is_settled {
            Term::FALSE
        } else {
            Term::apply(&format!("feature {}", feature.0), &[], 1)
        }
    }

    /// The default processor has it, or the arm asks for it, or what it matches is illegal otherwise.
    fn is_known(&self, feature: Feature, matched: InstructionId) -> Term {
        let subtarget = self.target.subtarget;
        if self.target.has_subtarget || subtarget.has(feature) {
            return subtarget.has(feature).into();
        }
        let implies = |asked: Feature| {
            let mut set = FeatureSet::EMPTY;
            subtarget.facts.enable_feature(&mut set, asked);
            set.has(feature)
        };
        let demands = |instruction: &Instruction| {
            let types: Vec<Type> =
                instruction.registers().map(|id| self.graph.registers[id].ty).collect();
            let memory = instruction.access.map(|access| access.ty);
            self.legality(instruction.opcode, &types, memory, Some(feature)) == Legality::Illegal
        };
        let asked = self.selecting.iter().flat_map(|selecting| &selecting.asked);
        Term::from(self.graph.instructions[..matched].iter().any(demands))
            | Term::any(asked.filter(|at| implies(at.0)).map(|at| at.1))
    }
}
