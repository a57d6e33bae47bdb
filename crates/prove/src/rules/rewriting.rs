//! Carries out the actions of an arm.

use rllc_mir::{Opcode, Property, RegClass, Type, op};
use rllc_rules::formula::Contract;
use rllc_rules::table::{Action, Arg, Expr, ExprId, List, Mode};
use rllc_rules::{CheckedArm, Kind};

use super::graph::{Graph, Instruction};
use super::matching::Case;
use super::memory::{self, Access};
use super::solving::{constants, substituted};
use crate::formula::{Datum, Exit, Operand, RegisterId};
use crate::semantics::{Value, operand_width};
use crate::term::Term;

impl Case<'_, '_> {
    /// Puts what the guard says of constants and masks into the graph, where it simplifies the arithmetic.
    pub fn settle_constants(&mut self) {
        let known = constants(self.guard);
        let values =
            self.graph.registers.iter_mut().filter_map(|register| register.constant.as_mut());
        for lane in values.flat_map(|value| &mut value.0) {
            lane.bits = substituted(lane.bits, &known);
        }
        for operand in self.graph.instructions.iter_mut().flat_map(|each| &mut each.operands) {
            if let Operand::Mask(mask) = operand {
                mask.iter_mut().for_each(|entry| *entry = substituted(*entry, &known));
            }
        }
    }

    /// The old code may take an undef lane of a splat for the others' value. If no new code reads
    /// the splat, nothing is lost by that.
    pub fn settle_unread_splats(&mut self, matched: &mut Graph) {
        let graph = &self.graph;
        let live = graph.instructions.iter().filter(|instruction| !instruction.is_erased);
        let read = live.flat_map(Instruction::inputs).chain(matched.results());
        let read: Vec<RegisterId> = read.map(|id| graph.resolve(id)).collect();
        for (id, register) in matched.registers.iter_mut().enumerate() {
            register.may_have_undef_lanes &= read.contains(&id);
        }
    }

    pub fn name_registers(&mut self, arm: &CheckedArm) {
        // Where two captures turn out to be one register, a name such as `%_x` gives way.
        let (minor, main): (Vec<_>, Vec<_>) =
            arm.captures.iter().partition(|each| each.0.starts_with("%_"));
        for (name, _, expr) in minor.into_iter().chain(main) {
            if let Expr::Slot(slot) = self.book.program.expr(*expr)
                && let Ok(register) = self.register(&self.slots[usize::from(slot)])
            {
                self.graph.registers[register].name = format!("%{}", name.trim_start_matches('%'));
            }
        }
    }

    fn register_value(&mut self, id: ExprId) -> Result<RegisterId, Exit> {
        match self.value(id)? {
            Datum::Register(register) | Datum::Operand(Operand::Register(register)) => Ok(register),
            _ => Err(Exit::unsupported("it has an operand of the target's own")),
        }
    }

    /// The operand that an argument of an instruction to build stands for. A new register without
    /// a type or a class has `width` bits.
    fn argument(&mut self, arg: u32, width: Option<u32>) -> Result<Operand, Exit> {
        match self.book.program.args[arg as usize] {
            Arg::Def(register) => Ok(Operand::Register(self.register_value(register)?)),
            Arg::Fresh { slot, ty, class, .. } => {
                let facts = self.target.subtarget.facts;
                let ty = match (ty, class, width) {
                    (Some(ty), ..) => self.value(ty)?.ty()?,
                    (_, Some(class), _) => Type::scalar(match self.value(class)?.number() {
                        Ok(class) => facts.class(RegClass(class as _)).size(),
                        // A class that Rust picks is taken to hold all that is written to it.
                        Err(_) if self.selecting.is_some() => width.unwrap_or(1),
                        Err(exit) => return Err(exit),
                    }),
                    (.., Some(width)) => Type::scalar(width),
                    _ => return Err(Exit::unsupported("it builds a register of unknown size")),
                };
                let register = self.graph.add_register(ty);
                self.slots[usize::from(slot)] = Datum::Register(register);
                Ok(Operand::Register(register))
            }
            Arg::Part(whole, index) if self.selecting.is_some() => {
                let (whole, index) = (self.register_value(whole)?, self.value(index)?.number()?);
                Ok(self.sub_register(whole, index))
            }
            Arg::Use(operand) => match self.value(operand)? {
                Datum::Operand(operand) => Ok(operand),
                Datum::Register(register) => Ok(Operand::Register(register)),
                _ => Err(Exit::unsupported("it has an operand of the target's own")),
            },
            _ => Err(Exit::unsupported("it has an operand of the target's own")),
        }
    }

    fn build(&mut self, opcode: Opcode, args: List, flags: Term) -> Result<Instruction, Exit> {
        let args = self.book.program.list(args);
        let is_result = |&&arg: &&u32| {
            matches!(self.book.program.args[arg as usize], Arg::Def(_) | Arg::Fresh { .. })
        };
        let results = args.iter().filter(is_result).count();
        let facts = self.target.subtarget.facts;
        let operand = |(index, &arg)| match self.flag_named(arg).filter(|_| opcode == op::COPY) {
            Some(flag) => Ok(self.flag_operand(flag)),
            None => self.argument(arg, operand_width(facts, opcode, index)),
        };
        let operands = args.iter().enumerate().map(operand).collect::<Result<_, _>>()?;
        Ok(Instruction { flags, ..Instruction::new(opcode, results, operands) })
    }

    /// The memory operand that a new instruction takes from the matched ones in these slots.
    fn inherited_access(&self, slots: &[u32]) -> Result<Access, Exit> {
        let access = match *slots {
            [only] => self.graph.instructions[self.instruction(&self.slots[only as usize])?].access,
            _ => None,
        };
        access
            .ok_or_else(|| Exit::unsupported("it builds an access with no memory operand, or two"))
    }

    fn check_access(&self, instruction: &Instruction, access: Access) -> Result<(), Exit> {
        let (opcode, name) = (instruction.opcode, self.book.facts.opcode_name(instruction.opcode));
        if self.conventions.instruction(opcode).is_some() {
            return Ok(());
        } else if opcode.is_target_specific() && self.conventions.meaning(opcode).is_none() {
            return Err(Exit::no_semantics(name));
        }
        let types: Vec<_> = instruction.registers().map(|id| self.graph.registers[id].ty).collect();
        let address = memory::address_position(opcode);
        let Some(address) = address.or(opcode.is_target_specific().then_some(instruction.results))
        else {
            return Err(Exit::no_semantics(name));
        };
        let fits = types.get(address) == Some(&access.pointer)
            && (opcode.is_target_specific() || memory::fits(opcode, types[0], access.ty));
        fits.then_some(())
            .ok_or_else(|| Exit::IllTyped(format!("a {name} that does not fit its memory operand")))
    }

    pub fn run(&mut self, mut actions: &[Action]) -> Result<(), Exit> {
        while let Some(&action) = actions.split_off_first() {
            self.act(action, &mut actions)?;
        }
        Ok(())
    }

    /// `Action::If` takes the actions that it skips from `rest`.
    fn act(&mut self, action: Action, rest: &mut &[Action]) -> Result<(), Exit> {
        match action {
            Action::If { condition, count } => {
                let condition = self.value(condition)?.truth()?;
                if !self.split(condition) {
                    *rest = &rest[count as usize..];
                }
            }
            Action::Set { slot, value, .. } => self.slots[usize::from(slot)] = self.value(value)?,
            Action::Build { mode, opcode, args, flags, memory } => {
                let opcode = self.value(opcode)?.opcode()?;
                let (mut kept_flags, mut kept_access) = (Term::zero(64), None);
                if let Mode::Update(slot) = mode {
                    let old = self.instruction(&self.slots[usize::from(slot)])?;
                    let old = &mut self.graph.instructions[old];
                    (old.is_erased, kept_flags, kept_access) = (true, old.flags, old.access);
                }
                let flags = flags.map_or(Ok(kept_flags), |flags| self.value(flags)?.term())?;
                let mut instruction = self.build(opcode, args, flags)?;
                instruction.has_dead_flags = mode != Mode::Raw;
                let info = self.book.facts.opcode(opcode);
                if info.is(Property::MayLoad) || info.is(Property::MayStore) {
                    let access = match (mode, kept_access) {
                        (Mode::Update(_), Some(access)) => access,
                        (Mode::Update(_), None) => self.inherited_access(&[])?,
                        _ => Access {
                            time: Term::zero(8),
                            ..self.inherited_access(self.book.program.list(memory))?
                        },
                    };
                    self.check_access(&instruction, access)?;
                    instruction.access = Some(access);
                }
                self.graph.add_instruction(instruction);
            }
            Action::Constant { dest, kind, value, .. } => {
                let bits = self.value(value)?.term()?;
                let Operand::Register(id) = self.argument(dest, None)? else {
                    return Err(Exit::NoMatch);
                };
                let register = &mut self.graph.registers[id];
                if kind == Kind::Float && bits.width() != register.ty.element_bits() {
                    return Err(Exit::IllTyped(format!(
                        "a float of {} bits as {}",
                        bits.width(),
                        register.ty
                    )));
                }
                register.definition = None;
                register.constant =
                    Some(Value::splat(register.ty, bits.sext(register.ty.element_bits())));
            }
            Action::Replace { old, new } => {
                let (old, new) = (self.register_value(old)?, self.register_value(new)?);
                let (old, new) = (self.graph.resolve(old), self.graph.resolve(new));
                let types = [old, new].map(|id| self.graph.registers[id].ty);
                if types[0] != types[1] {
                    return Err(Exit::IllTyped(format!(
                        "a use of {} in place of {}",
                        types[1], types[0]
                    )));
                } else if self.graph.registers[old].definition.is_none() {
                    return Err(Exit::unsupported(
                        "it replaces a register whose definition it does not match",
                    ));
                }
                self.graph.registers[old].alias = Some(new).filter(|_| old != new);
            }
            Action::Erase(inst) => {
                let inst = self.value(inst)?;
                let inst = self.instruction(&inst)?;
                self.graph.instructions[inst].is_erased = true;
            }
            Action::Constrain { .. } | Action::MarkDead(_) | Action::Before { .. } => {}
            Action::Call { slot, action, args } => {
                if let Some(result) = self.call_action(action, args)? {
                    self.slots[usize::from(slot)] = result;
                }
            }
        }
        Ok(())
    }

    /// Carries out an action by its contract. One without a result defines its first argument.
    fn call_action(&mut self, action: u16, args: List) -> Result<Option<Datum>, Exit> {
        let (declared, exprs) =
            (&self.book.externs[usize::from(action)], self.book.program.list(args));
        if self.book.contracts[usize::from(action)] == Some(Contract::Advisory) {
            let subject = self.value(exprs[0])?;
            return match self.instruction(&subject).map(|id| self.graph.instructions[id].access) {
                Ok(Some(_)) => {
                    Err(Exit::Unsupported(format!("{}() gets an access", declared.name)))
                }
                _ => Ok(None),
            };
        }
        let result = self.call_with(action, args)?.remove(0);
        if !declared.results.is_empty() {
            return Ok(Some(result));
        }
        let registers = [self.register_value(exprs[0])?, self.register(&result)?];
        self.graph.add_instruction(Instruction::new(
            op::COPY,
            1,
            registers.map(Operand::Register).into(),
        ));
        Ok(None)
    }
}
