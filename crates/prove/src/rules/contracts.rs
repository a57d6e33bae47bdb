//! Calls of Rust functions, by the contracts beside their declarations.
//!
//! A test without a contract may give either answer, but then a counterexample proves nothing. Any
//! other function without one puts the rule out of reach.

use indexmap::IndexSet;
use rllc_mir::{Feature, Opcode, Type};
use rllc_rules::formula::{Builtin, Contract, Formula};
use rllc_rules::{Binary, Extern, Kind};

use super::emitted::result_alone;
use super::graph::{Instruction, is_shared, used_bits};
use super::matching::Case;
use super::memory::Access;
use super::values::input;
use crate::formula::{
    Datum, Exit, Interpreter, Operand, RegisterId, World, truth, type_word, word,
};
use crate::semantics::{Conventions, Lane, Value};
use crate::term::Term;

/// What is tried where a width comes from a constant, beside those of the arm.
const WIDTHS: [u32; 10] = [1, 2, 3, 7, 8, 16, 24, 32, 64, 128];

/// Stands for whether two uses of the register may see different values.
pub fn may_be_undef(register: RegisterId) -> Term {
    Term::apply(&format!("%{register} is undef"), &[], 1)
}

/// `-fp-contract=fast`
pub fn contraction_is_allowed() -> Term {
    Term::apply("contraction is allowed", &[], 1)
}

impl Case<'_, '_> {
    pub fn call(&mut self, function: u16, args: Vec<Datum>) -> Result<Vec<Datum>, Exit> {
        let book = self.book;
        let declared = &book.externs[usize::from(function)];
        let key = self.key(declared, &args);
        let is_test = declared.is_test();
        match &book.contracts[usize::from(function)] {
            Some(Contract::Means(formula)) => {
                let mut run = Interpreter::new(self, args);
                let (value, succeeds) = (run.value(formula)?, run.succeeds);
                self.succeeds &= succeeds;
                Ok(vec![value])
            }
            Some(Contract::Evaluated) => self.evaluate(function, &args),
            Some(Contract::Subtarget) if self.is_settled(declared, &args) => {
                self.evaluate(function, &args)
            }
            Some(Contract::Ensures(formula)) => {
                if (is_test || declared.partial) && !self.decide(key.clone()) {
                    return if is_test { Ok(vec![truth(false)]) } else { Err(Exit::NoMatch) };
                } else if let Some(known) = self.answers.get(&key) {
                    return Ok(known.clone());
                }
                let results = match is_test {
                    true => vec![truth(true)],
                    false => self.any_results(declared, &args, &key, Some(formula))?,
                };
                let results = self.assume(formula, args, results)?;
                self.answers.insert(key, results.clone());
                Ok(results)
            }
            // Neither changes a value, though a rule may ask about a bank.
            None if self.selecting.is_some()
                && matches!(declared.results[..], [Kind::Class | Kind::Bank]) =>
            {
                if declared.results == [Kind::Bank] {
                    self.guess.get_or_insert_with(|| declared.name.clone());
                }
                Ok(vec![Datum::Word(Term::apply(&key, &[], 64))])
            }
            None if !is_test => {
                Err(Exit::Unsupported(format!("{}() has no contract", declared.name)))
            }
            contract => {
                if contract.is_none() {
                    self.guess.get_or_insert_with(|| declared.name.clone());
                } else if declared.partial {
                    self.succeeds &= Term::apply(&format!("{key} succeeds"), &[], 1);
                }
                let results = self.any_results(declared, &args, &key, None)?;
                if let (Some(selecting), [Kind::Feature], Some(Contract::Subtarget)) =
                    (&mut self.selecting, &declared.parameters[..], contract)
                {
                    selecting.asked.push((Feature(args[0].number()? as _), results[0].truth()?));
                }
                Ok(results)
            }
        }
    }

    /// The same whenever the function gets the same arguments.
    fn key(&self, declared: &Extern, args: &[Datum]) -> String {
        let key = |arg: &Datum| match (self.register(arg), arg) {
            (Ok(id), _) => format!("%{id}"),
            (_, Datum::Word(term) | Datum::Bits(term) | Datum::Elsewhere(term)) => {
                term.id().to_string()
            }
            (_, Datum::Operand(Operand::Mask(mask))) => format!("mask {}", mask[0].id()),
            (_, Datum::Instruction(id)) => format!("#{id}"),
            (_, Datum::DefinitionOf(id) | Datum::OpcodeOf(id)) => format!("def {id}"),
            _ => format!("?{}", crate::term::count()),
        };
        format!("{}({})", declared.name, args.iter().map(key).collect::<Vec<_>>().join(", "))
    }

    /// Whether the options or the triple answer a question about the subtarget.
    fn is_settled(&self, declared: &Extern, args: &[Datum]) -> bool {
        let is_fixed = |number: i64| self.target.fixed_features.contains(&Feature(number as u16));
        self.target.has_subtarget
            || declared.parameters == [Kind::Feature] && args[0].number().is_ok_and(is_fixed)
    }

    fn evaluate(&mut self, function: u16, args: &[Datum]) -> Result<Vec<Datum>, Exit> {
        let mut words = Vec::new();
        for (arg, kind) in args.iter().zip(&self.book.externs[usize::from(function)].parameters) {
            words.push(match kind {
                Kind::Bool => self.split(arg.truth()?).into(),
                Kind::Int if !arg.term()?.is_constant() => self.settle_width(arg)?.into(),
                _ => arg.number()?,
            });
        }
        Ok(vec![word((self.target.call)(function, &words).ok_or(Exit::NoMatch)?)])
    }

    /// Results of which nothing is known yet. `bits` are as wide as a lane of the type that the
    /// function is given, or else of its first register or `bits`.
    fn any_results(
        &mut self,
        declared: &Extern,
        args: &[Datum],
        key: &str,
        contract: Option<&Formula>,
    ) -> Result<Vec<Datum>, Exit> {
        let of_kind = |wanted: &[Kind]| {
            args.iter().zip(&declared.parameters).find(|(_, kind)| wanted.contains(kind))
        };
        let subject =
            of_kind(&[Kind::Type]).or(of_kind(&[Kind::Reg, Kind::Bits, Kind::Float, Kind::Inst]));
        let subject = match subject {
            Some((inst, Kind::Inst)) => self.operand_of(inst, &word(0)),
            Some((subject, _)) => Ok(subject.clone()),
            None => Err(Exit::NoMatch),
        };
        let ty =
            subject.and_then(|subject| Interpreter::new(self, Vec::new()).type_of(&subject)).ok();
        let mut results = Vec::new();
        for (index, kind) in declared.results.iter().enumerate() {
            let unknown = |width| Term::apply(&format!("{key}.{index}"), &[], width);
            results.push(match (kind, ty) {
                (Kind::Bool, _) => Datum::Word(unknown(1)),
                (Kind::Int, _) => Datum::Word(unknown(64)),
                (Kind::Inst, _) => Datum::Elsewhere(unknown(16).zext(64)),
                (Kind::Bits | Kind::Float, Some(ty)) => Datum::Bits(unknown(ty.element_bits())),
                (Kind::Reg, Some(ty)) => {
                    let ty = self.pick(&Vec::from_iter(self.shapes.grid.neighbours(ty)))?;
                    Datum::Register(self.graph.add_register(ty))
                }
                (Kind::Operand, Some(ty)) if self.selecting.is_some() && ty.is_pointer() => {
                    let forms = named_forms(contract, args.len() + index, unknown);
                    Datum::Operand(match forms.is_empty() {
                        // A stack object is as good as a register that holds its address.
                        true => Operand::Register(self.graph.add_register(ty)),
                        false => self.pick(&forms)?,
                    })
                }
                (Kind::Opcode, _) => {
                    let named: IndexSet<_> =
                        contract.into_iter().flat_map(Formula::opcodes).collect();
                    let named: Vec<i64> = named.iter().map(|opcode| opcode.0.into()).collect();
                    self.settle(unknown(64), &named).map_or(Datum::Word(unknown(64)), word)
                }
                _ => {
                    let name = &declared.name;
                    return Err(Exit::Unsupported(format!(
                        "the result of {name}() is not modelled"
                    )));
                }
            });
        }
        Ok(results)
    }

    /// Adds a contract to the guard. Gives the results, with what it states in place of unknowns.
    fn assume(
        &mut self,
        contract: &Formula,
        args: Vec<Datum>,
        results: Vec<Datum>,
    ) -> Result<Vec<Datum>, Exit> {
        let (first_result, mut variables) = (args.len(), [args, results].concat());
        let mut pending = vec![contract];
        while let Some(claim) = pending.pop() {
            let mut run = Interpreter::new(self, variables.clone());
            let (mut constant, mut stated) = (None, None);
            match claim {
                Formula::Binary(Binary::And, parts) => {
                    pending.extend(parts.iter().rev());
                    continue;
                }
                Formula::If(parts)
                    if let condition @ (Term::TRUE | Term::FALSE) = run.holds(&parts[0])? =>
                {
                    pending.push(&parts[if condition == Term::TRUE { 1 } else { 2 }]);
                    continue;
                }
                Formula::Call(Builtin::Gives, args)
                    if let Some(index) = result_index(&args[0], first_result) =>
                {
                    stated = Some((index, run.given(args)?));
                }
                Formula::Call(builtin @ (Builtin::IsSplat | Builtin::IsLooseSplat), args) => {
                    let (register, value) = (run.value(&args[0])?, run.number(&args[1])?.term()?);
                    let is_loose = *builtin == Builtin::IsLooseSplat;
                    let known = self.make_splat(self.register(&register)?, value, is_loose);
                    let is_bits = |&index: &usize| matches!(variables[index], Datum::Bits(_));
                    stated = result_index(&args[1], first_result)
                        .filter(is_bits)
                        .map(|index| (index, known));
                    constant = Some(is_loose);
                }
                _ => {}
            }
            if let Some((index, value)) = stated {
                variables[index] = Datum::Bits(value);
            }
            // The register itself now says all that is known of a loose splat.
            if constant.map_or(stated.is_none(), |is_loose| !is_loose) {
                let holds = Interpreter::new(self, variables.clone()).holds(claim)?;
                self.guard &= holds;
            }
            if self.guard == Term::FALSE {
                return Err(Exit::Impossible);
            }
        }
        Ok(variables.split_off(first_result))
    }

    /// Makes a register a constant, unless it is one. Gives what its lanes hold.
    fn make_splat(&mut self, register: RegisterId, value: Term, is_loose: bool) -> Term {
        let register = &mut self.graph.registers[register];
        if register.constant.is_none() {
            register.may_have_undef_lanes = is_loose;
        }
        let lanes = Value::splat(register.ty, value.sext(register.ty.element_bits()));
        register.constant.get_or_insert(lanes)[0].bits
    }

    fn operand_of(&mut self, inst: &Datum, index: &Datum) -> Result<Datum, Exit> {
        let operands = self.graph.instructions[self.instruction(inst)?].operands.clone();
        let index = self.settle(index.term()?, &Vec::from_iter(0..operands.len() as i64));
        let operand = index.and_then(|index| operands.get(index as usize));
        operand.cloned().map(Datum::Operand).ok_or(Exit::NoMatch)
    }

    /// At least how many instructions read the register. Two lines of a pattern may match one.
    fn users(&self, register: RegisterId) -> Datum {
        let reads = |user: &&Instruction| user.inputs().any(|r| self.graph.resolve(r) == register);
        let within = self.graph.instructions.iter().filter(reads).count() as i64;
        match self.is_whole_function {
            true => word(within),
            false => Datum::Word(Term::int(64, within.min(1)) + is_shared(register).zext(64)),
        }
    }

    /// `build(opcode, type, operands)`, where `bits` are the operand of a constant.
    fn build_for_action(&mut self, args: &[Datum]) -> Result<RegisterId, Exit> {
        let (opcode, ty) = (args[0].opcode()?, args[1].ty()?);
        let result = self.graph.add_register(ty);
        let operand = |arg: &Datum| match arg {
            Datum::Bits(bits) => Ok(Operand::Int(*bits)),
            _ => self.register(arg).map(Operand::Register),
        };
        let operands =
            [Ok(Operand::Register(result))].into_iter().chain(args[2..].iter().map(operand));
        let instruction = Instruction::new(opcode, 1, operands.collect::<Result<_, _>>()?);
        self.graph.add_instruction(instruction);
        Ok(result)
    }
}

/// The forms that a contract names for an operand, with `is_number` and `is_symbol`.
fn named_forms(
    contract: Option<&Formula>,
    variable: usize,
    unknown: impl Fn(u32) -> Term,
) -> Vec<Operand> {
    let form = |part: &Formula| match part {
        Formula::Call(builtin, args) if args.first() == Some(&Formula::Variable(variable)) => {
            match (builtin, &args[1..]) {
                (Builtin::IsNumber, _) => Some(Operand::Immediate(unknown(64))),
                (Builtin::IsSymbol, &[Formula::Word(flags)]) => {
                    Some(Operand::Symbol(unknown(64), flags as u16))
                }
                _ => None,
            }
        }
        _ => None,
    };
    contract.into_iter().flat_map(Formula::parts).filter_map(form).collect()
}

fn result_index(formula: &Formula, first_result: usize) -> Option<usize> {
    if let Formula::Variable(index) = *formula {
        Some(index).filter(|&i| i >= first_result)
    } else {
        None
    }
}

impl World for Case<'_, '_> {
    fn conventions(&self) -> Conventions {
        self.conventions
    }

    fn type_of(&self, register: RegisterId) -> Type {
        self.graph.registers[register].ty
    }

    /// Unknowns, which the register's value replaces once the match is complete.
    fn lanes_of(&mut self, register: RegisterId) -> Result<Vec<Lane>, Exit> {
        self.observed.insert(register);
        Ok(input(register, self.type_of(register), 0).to_vec())
    }

    fn apply_instruction(
        &mut self,
        opcode: Opcode,
        operands: &[Term],
    ) -> Option<Result<(Term, Term), Exit>> {
        let meaning = self.conventions.instruction(opcode)?;
        Some(result_alone(self.target.subtarget, self.conventions, opcode, meaning, operands))
    }

    fn settle_width(&mut self, width: &Datum) -> Result<u32, Exit> {
        let widths: IndexSet<u32> =
            WIDTHS.iter().chain(&self.shapes.grid.widths).copied().collect();
        match self.settle(width.term()?, &Vec::from_iter(widths.into_iter().map(i64::from))) {
            Some(width @ 1..=4096) => Ok(width as u32),
            Some(1..) => Err(Exit::unsupported("it makes a very wide value")),
            _ => Err(Exit::NoMatch),
        }
    }

    fn are_equal(&mut self, left: &Datum, right: &Datum) -> Result<Term, Exit> {
        self.is_same(left, right)
    }

    fn ask(&mut self, builtin: Builtin, args: &[Datum]) -> Result<(Datum, Term), Exit> {
        let matched = || Ok::<_, Exit>(&self.graph.instructions[self.instruction(&args[0])?]);
        let access = || matched()?.access.ok_or(Exit::NoMatch);
        let test =
            |holds: fn(Access) -> Term| Ok(truth(matched()?.access.map_or(Term::FALSE, holds)));
        let answer = match (builtin, args) {
            (Builtin::IsSplat | Builtin::IsLooseSplat, [register, value]) => {
                let (register, value) = (self.register(register)?, value.term()?);
                let is_value =
                    |lane: Lane| !lane.poison & lane.bits.equals(value.sext(lane.bits.width()));
                let is_loose = may_be_undef(register) & (builtin == Builtin::IsLooseSplat).into();
                truth(is_loose | Term::all(self.lanes_of(register)?.into_iter().map(is_value)))
            }
            (Builtin::MayBeUndef, [register]) => {
                let register = self.register(register)?;
                self.observed.insert(register);
                truth(may_be_undef(register))
            }
            (Builtin::Users, [register]) => self.users(self.register(register)?),
            (Builtin::UsedBits, [register]) => {
                let register = self.register(register)?;
                match self.is_whole_function {
                    false => Datum::Word(used_bits(register).zext(64)),
                    true if self.users(register) == word(0) => word(0),
                    true => return Err(Exit::unsupported("its users have no meaning here")),
                }
            }
            (Builtin::Root, _) => Datum::Instruction(self.root),
            (Builtin::Opcode, &[Datum::Elsewhere(opcode)]) => Datum::Word(opcode),
            (Builtin::Opcode, [subject]) => {
                let definition = subject.as_register().map(Datum::DefinitionOf);
                match (
                    self.instruction(definition.as_ref().unwrap_or(subject)),
                    definition.as_ref().unwrap_or(subject),
                ) {
                    (Err(_), &Datum::DefinitionOf(register)) => Datum::OpcodeOf(register),
                    (id, _) => word(self.graph.instructions[id?].opcode.0),
                }
            }
            (Builtin::Flags, _) => Datum::Word(matched()?.flags),
            (Builtin::OperandCount, _) => word(matched()?.operands.len() as u32),
            (Builtin::Operand, [inst, index]) => self.operand_of(inst, index)?,
            (Builtin::Immediate, &[Datum::Operand(Operand::Immediate(number))]) => {
                Datum::Word(number)
            }
            (Builtin::Predicate, &[Datum::Operand(Operand::Predicate(predicate))]) => {
                word(predicate as u8)
            }
            (Builtin::IntLiteral, &[Datum::Operand(Operand::Int(bits))])
            | (Builtin::FpLiteral, &[Datum::Operand(Operand::Float(bits))]) => Datum::Bits(bits),
            (
                Builtin::Immediate | Builtin::Predicate | Builtin::IntLiteral | Builtin::FpLiteral,
                _,
            ) => {
                return Err(Exit::NoMatch);
            }
            (Builtin::MemoryType, _) => type_word(access()?.ty),
            (Builtin::MemoryAlign, _) => Datum::Word(access()?.align),
            (Builtin::IsAtomic, _) => test(|access| access.is_atomic)?,
            (Builtin::IsVolatile, _) => test(|access| access.is_volatile)?,
            (Builtin::SeesRootMemory, _) => {
                truth(matched()?.access.map_or(Term::TRUE, |access| access.time.is_zero()))
            }
            (Builtin::ContractionIsAllowed, _) => truth(contraction_is_allowed()),
            (Builtin::Build, _) => Datum::Register(self.build_for_action(args)?),
            _ => return Err(Exit::Unsupported(format!("a contract cannot use {builtin:?} so"))),
        };
        Ok((answer, Term::FALSE))
    }
}
