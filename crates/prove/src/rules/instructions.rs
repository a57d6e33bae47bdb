//! Makes up the instructions that a pattern asks for, in every form that they can have.

use rllc_mir::{InstFlags, Opcode, Predicate, Property, Type, op};
use rllc_rules::formula::OperandForm;

use super::graph::Instruction;
use super::matching::Case;
use super::memory::{self, Access};
use super::shapes::{Anchor, VARIADIC};
use super::values::mask_entry;
use crate::formula::{Exit, InstructionId, Operand, RegisterId, World};
use crate::semantics::{is_float_operand, relaxed};
use crate::term::Term;

/// The flags that mean something on an opcode. It is taken to have no others.
pub fn possible_flags(opcode: Opcode) -> InstFlags {
    use InstFlags as F;
    match opcode {
        op::G_ADD | op::G_SUB | op::G_MUL | op::G_SHL | op::G_TRUNC => F::NUW | F::NSW,
        op::G_LSHR | op::G_ASHR | op::G_UDIV | op::G_SDIV => F::EXACT,
        op::G_OR => F::DISJOINT,
        op::G_ZEXT | op::G_UITOFP => F::NNEG,
        op::G_ICMP => F::SAMESIGN,
        op::G_SELECT => F::NNAN | F::NINF | F::NSZ,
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

impl Case<'_, '_> {
    /// With `result`, one that defines that register.
    pub fn make_instruction(
        &mut self,
        opcode: Opcode,
        anchor: Anchor,
        result: Option<RegisterId>,
    ) -> Result<InstructionId, Exit> {
        let (id, info) = (self.graph.instructions.len(), self.book.facts.opcode(opcode));
        let effects =
            [Property::MayLoad, Property::MayStore, Property::SideEffects, Property::Branch];
        let is_generic = opcode.is_generic() && !opcode.is_target_specific() || opcode == op::COPY;
        let is_known = is_generic || self.target.conventions.meaning(opcode).is_some();
        let is_open = info.is(Property::Variadic) && !VARIADIC.contains(&opcode);
        let address =
            memory::address_position(opcode).filter(|_| id == 0 || memory::is_load(opcode));
        let is_for_selection = opcode == op::G_BRCOND || relaxed(opcode) != opcode;
        let has_effect = effects.into_iter().any(|effect| info.is(effect))
            && !(is_for_selection && self.selecting.is_some());
        if !is_known || is_open || address.is_none() && has_effect {
            return Err(Exit::no_semantics(info.name()));
        }
        let is_update = info.is(Property::MayLoad) && info.is(Property::MayStore);
        if self.selecting.is_some() && is_update {
            return Err(Exit::no_semantics(info.name()));
        }
        let shapes = self.shapes.of(relaxed(opcode), anchor);
        let shape = match self.selecting {
            Some(_) => self.pick(&self.legal_shapes(opcode, &shapes, address.is_some()))?,
            None => self.pick(&shapes)?,
        };
        let given = match anchor {
            Anchor::Result(..) if opcode == op::G_UNMERGE_VALUES => self.tape.choose(shape.results),
            Anchor::Result(position, _) if position < shape.results => Some(position),
            Anchor::Result(..) => return Err(Exit::NoMatch),
            Anchor::Root(_) => None,
        };
        let register = |(position, &ty): (usize, &Type)| {
            let known = result.filter(|_| given == Some(position));
            Operand::Register(known.unwrap_or_else(|| self.graph.add_register(ty)))
        };
        let operands = shape.types.iter().enumerate().map(register).collect();
        let mut instruction = Instruction::new(opcode, shape.results, operands);
        self.add_other_operands(&mut instruction, &shape.types)?;
        if !info.is(Property::Variadic) && instruction.operands.len() != info.operands().len() {
            return Err(Exit::no_semantics(info.name()));
        }
        if let Some(position) = address {
            let ty = self.pick(&self.legal_memory_types(opcode, &shape.types))?;
            let access = Access::unknown(id, opcode, ty, shape.types[position]);
            let is_atomic = access.is_atomic & self.selecting.is_none().into();
            instruction.access = Some(Access { is_atomic, ..access });
        }
        let flag = |bit: u32| match possible_flags(relaxed(opcode)).bits() >> bit & 1 {
            0 => Term::FALSE,
            _ => Term::apply(&format!("flag {bit} of {id}"), &[], 1),
        };
        instruction.flags = Term::join((0..u32::BITS).map(flag)).zext(64);
        Ok(self.graph.add_instruction(instruction))
    }

    /// The operands that are not registers.
    fn add_other_operands(
        &mut self,
        instruction: &mut Instruction,
        types: &[Type],
    ) -> Result<(), Exit> {
        let (id, ty, operands) =
            (self.graph.instructions.len(), types[0], &mut instruction.operands);
        let unknown = |at: usize, width| Term::apply(&format!("operand {at} of {id}"), &[], width);
        let mut below = |at: usize, limit: u32| {
            let number = unknown(at, u32::BITS - limit.leading_zeros()).zext(64);
            self.guard &= number.is_below(limit);
            number
        };
        let (integer, float) = (Predicate::Eq as usize.., ..Predicate::Eq as usize);
        match instruction.opcode {
            op::G_ICMP => {
                operands.insert(1, Operand::Predicate(self.pick(&Predicate::ALL[integer])?))
            }
            op::G_FCMP => {
                operands.insert(1, Operand::Predicate(self.pick(&Predicate::ALL[float])?))
            }
            op::G_CONSTANT | op::G_FCONSTANT if ty.is_vector() => return Err(Exit::NoMatch),
            op::G_CONSTANT => operands.push(Operand::Int(unknown(1, ty.bits()))),
            op::G_FCONSTANT => operands.push(Operand::Float(unknown(1, ty.bits()))),
            op::G_SEXT_INREG | op::G_ASSERT_SEXT | op::G_ASSERT_ZEXT => {
                let count = below(2, ty.element_bits());
                self.guard &= !count.is_zero();
                operands.push(Operand::Immediate(count));
            }
            op::G_SMULFIX | op::G_UMULFIX | op::G_SMULFIXSAT | op::G_UMULFIXSAT => {
                operands.push(Operand::Immediate(below(3, ty.element_bits())));
            }
            op::G_EXTRACT | op::G_INSERT | op::G_EXTRACT_SUBVECTOR => {
                let (part, whole) = match instruction.opcode {
                    op::G_INSERT => (types[2], ty),
                    _ => (ty, types[1]),
                };
                let last = |size: fn(Type) -> u32| size(whole).checked_sub(size(part));
                let starts: Vec<u32> = match instruction.opcode {
                    op::G_EXTRACT_SUBVECTOR if !ty.is_vector() => Vec::new(),
                    op::G_EXTRACT_SUBVECTOR => {
                        let starts = 0..=last(Type::lanes).ok_or(Exit::NoMatch)?;
                        starts.step_by(ty.lanes() as usize).collect()
                    }
                    _ => (0..=last(Type::bits).ok_or(Exit::NoMatch)?).collect(),
                };
                operands.push(Operand::Immediate(Term::int(64, self.pick(&starts)?.into())));
            }
            // In legal code a carry is a boolean, as a condition is.
            op::G_UADDE | op::G_USUBE | op::G_SADDE | op::G_SSUBE
                if self.selecting.is_some()
                    && ty.is_scalar()
                    && let Some(&Operand::Register(carry)) = operands.last() =>
            {
                let carry = self.lanes_of(carry)?[0];
                self.guard &= carry.poison | carry.bits.fits(1, false);
            }
            op::G_BRCOND if ty.is_scalar() => operands.push(Operand::Label),
            op::G_BRCOND => return Err(Exit::NoMatch),
            op::G_IS_FPCLASS => operands.push(Operand::Immediate(unknown(2, 10).zext(64))),
            op::G_MEMSET | op::G_BZERO => operands.push(Operand::Immediate(below(3, 2))),
            op::G_SHUFFLE_VECTOR if !ty.is_vector() => return Err(Exit::NoMatch),
            op::G_SHUFFLE_VECTOR => {
                let sources = 2 * types[1].lanes();
                let width = 1 + sources.next_power_of_two().ilog2();
                let mask: Vec<Term> =
                    (0..ty.lanes()).map(|lane| mask_entry(id, lane, width)).collect();
                let is_valid =
                    |&entry: &Term| entry.is_below(sources) | entry.equals(entry.like(-1));
                self.guard &= Term::all(mask.iter().map(is_valid));
                operands.push(Operand::Mask(mask));
            }
            opcode => {
                let forms =
                    self.target.conventions.meaning(opcode).into_iter().flat_map(|m| &m.operands);
                for (at, _) in
                    forms.enumerate().filter(|(_, form)| **form == OperandForm::Immediate)
                {
                    operands.insert(at, Operand::Immediate(unknown(at, 64)));
                }
            }
        }
        Ok(())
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
        let results = self.book.facts.opcode(opcode).num_defs();
        let position = self.tape.choose(results.max(1)).ok_or(Exit::NoMatch)?;
        let anchor = Anchor::Result(position, self.graph.registers[register].ty);
        self.make_instruction(opcode, anchor, Some(register))
    }

    pub fn is_defined_by(&mut self, register: RegisterId, opcode: Opcode) -> Result<bool, Exit> {
        let register = self.graph.resolve(register);
        if let Some(known) = self.graph.definition(register) {
            return Ok(known.opcode == opcode);
        }
        let is_so = self.decide(format!("%{register} is defined by {opcode:?}"));
        match is_so.then(|| self.definition(register, opcode)) {
            // This branch of the tape does not exist; the other one covers the case.
            Some(Err(Exit::NoMatch)) => Err(Exit::Impossible),
            Some(outcome) => outcome.map(|_| true),
            None => Ok(false),
        }
    }
}
