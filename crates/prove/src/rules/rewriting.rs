//! Carries out the actions of an arm, and checks what they leave against what was matched.

use std::cmp::Ordering;

use rllc_mir::{Opcode, op};
use rllc_rules::table::{Action, Arg, Expr, ExprId, List, Mode};
use rllc_rules::{CheckedArm, Kind};

use super::analyses::is_shared;
use super::graph::{Graph, Instruction, Operand, RegisterId, Values};
use super::matching::{Case, Datum};
use super::{Exit, Outcome};
use crate::semantics::{APPROXIMATE, DRAWN, Evaluator, Lane, Value};
use crate::solver::{Answer, Finding, Solver, check_refinement};
use crate::term::{self, Model, Op, Term};
use crate::verdict::{Counterexample, Trial, shrink};

/// The actions in Rust that have a meaning here.
pub const KNOWN_ACTIONS: [&str; 4] =
    ["move_before_root", "resize_into", "resized", "unshared_constant"];

/// An operation whose results the solver was free to make up.
fn opaque_operation(goals: &[Term]) -> Option<String> {
    term::subterms(goals).into_iter().find_map(|term| match term.op() {
        Op::Apply(name) => name.strip_prefix(DRAWN).map(|name| name.trim().to_owned()),
        _ => None,
    })
}

impl Case<'_, '_> {
    /// Checks the case that the tape describes. Unless `is_known_to_apply`, a case that holds
    /// only because its guard cannot is no match.
    pub fn check(
        &mut self,
        arm: &CheckedArm,
        solver: Solver,
        is_known_to_apply: bool,
    ) -> Result<Outcome, Exit> {
        arm.steps.iter().try_for_each(|&(step, _)| self.step(step))?;
        self.name_registers(arm);
        let (matched, facts) = (self.graph.clone(), self.book.facts);
        let mut evaluator = Evaluator::new(self.conventions, None);
        let mut before = Values::new(&matched, facts, &mut evaluator)?;
        for (registers, holds) in std::mem::take(&mut self.assumptions) {
            let values =
                registers.into_iter().map(|register| before.read(register, &mut evaluator));
            self.guard &= holds(&values.collect::<Result<Vec<_>, _>>()?);
        }
        let results = matched.instructions.iter().flat_map(|i| i.registers().take(i.results));
        let old = results.map(|id| Ok((id, before.read(id, &mut evaluator)?)));
        let old: Vec<(RegisterId, Value)> = old.collect::<Result<_, Exit>>()?;
        let excuse = !self.guard | evaluator.start_target();
        let applies = || !matches!(solver.solve(!excuse), Answer::Unsatisfiable);

        let rewritten = arm.actions.iter().try_for_each(|&action| self.act(action));
        let after = rewritten.and_then(|()| Values::new(&self.graph, facts, &mut evaluator));
        let mut after = after.map_err(|exit| if applies() { exit } else { Exit::NoMatch })?;
        let mut goals = vec![!evaluator.undefined];
        for (id, old) in &old {
            let definition = self.graph.registers[self.graph.resolve(*id)].definition;
            if definition.is_some_and(|definition| self.graph.instructions[definition].is_erased) {
                goals.push(!is_shared(*id));
                continue;
            }
            let new = after.read(*id, &mut evaluator)?;
            goals.extend(
                Lane::refinement(old, &new).into_iter().map(|same| is_shared(*id).implies(same)),
            );
        }

        let approximate = Term::int(64, APPROXIMATE.bits().into());
        let is_exact =
            Term::all(matched.instructions.iter().map(|i| (i.flags & approximate).is_zero()));
        let finding = match check_refinement(solver, excuse, &goals) {
            Finding::Holds if is_known_to_apply || applies() => return Ok(Outcome::Holds),
            Finding::Holds => return Err(Exit::NoMatch),
            Finding::Fails(_) if is_exact != Term::TRUE => {
                check_refinement(solver, excuse | !is_exact, &goals)
            }
            finding => finding,
        };
        let inputs = match finding {
            Finding::Fails(inputs) => inputs,
            Finding::Undecided => return Ok(Outcome::Undecided),
            Finding::Holds => return Err(Exit::unsupported("it relies on a fast-math flag")),
        };
        if let Some(name) = &self.guess {
            return Err(Exit::no_semantics(&format!("{name}()")));
        }
        if let Some(name) = opaque_operation(&goals) {
            return Err(Exit::Unsupported(format!("{name} has no exact semantics")));
        }
        let replay = Replay { before, after, excuse: excuse | !is_exact, goals, solver };
        Ok(match replay.trial(inputs) {
            Trial::Differs(found, read) => {
                Outcome::Fails(shrink(found, read, solver, |m| replay.trial(m)))
            }
            _ => Outcome::Undecided,
        })
    }

    fn name_registers(&mut self, arm: &CheckedArm) {
        for (name, _, expr) in &arm.captures {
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

    /// The operand that an argument of an instruction to build stands for.
    fn argument(&mut self, arg: u32) -> Result<Operand, Exit> {
        match self.book.program.args[arg as usize] {
            Arg::Def(register) => Ok(Operand::Register(self.register_value(register)?)),
            Arg::Fresh { slot, ty: Some(ty), .. } => {
                let ty = self.value(ty)?.ty()?;
                let register = self.graph.add_register(ty);
                self.slots[usize::from(slot)] = Datum::Register(register);
                Ok(Operand::Register(register))
            }
            Arg::Use(operand) if let Datum::Operand(operand) = self.value(operand)? => Ok(operand),
            _ => Err(Exit::unsupported("it has an operand of the target's own")),
        }
    }

    fn build(&mut self, opcode: Opcode, args: List, flags: Term) -> Result<Instruction, Exit> {
        let args = self.book.program.list(args);
        let is_result = |&&arg: &&u32| {
            matches!(self.book.program.args[arg as usize], Arg::Def(_) | Arg::Fresh { .. })
        };
        let results = args.iter().filter(is_result).count();
        let operands = args.iter().map(|&arg| self.argument(arg)).collect::<Result<_, _>>()?;
        Ok(Instruction { opcode, flags, results, operands, is_erased: false })
    }

    fn act(&mut self, action: Action) -> Result<(), Exit> {
        match action {
            Action::Build { mode, opcode, args, flags, .. } => {
                let opcode = self.value(opcode)?.opcode()?;
                let mut kept = Term::zero(64);
                if let Mode::Update(slot) = mode {
                    let old = self.instruction(&self.slots[usize::from(slot)])?;
                    self.graph.instructions[old].is_erased = true;
                    kept = self.graph.instructions[old].flags;
                }
                let flags = flags.map_or(Ok(kept), |flags| self.value(flags)?.term())?;
                let instruction = self.build(opcode, args, flags)?;
                self.graph.add_instruction(instruction);
            }
            Action::Constant { dest, kind, value, .. } => {
                let bits = self.value(value)?.term()?;
                let Operand::Register(id) = self.argument(dest)? else { return Err(Exit::NoMatch) };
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
            Action::Constrain { .. } => {}
            Action::Call { slot, action, args } => {
                let args = self.arguments(args)?;
                let name = &self.book.externs[usize::from(action)].name;
                if let Some(result) = self.call_action(name, &args)? {
                    self.slots[usize::from(slot)] = Datum::Register(result);
                }
            }
        }
        Ok(())
    }

    /// Carries out one of the [`KNOWN_ACTIONS`], and gives its result if it has one.
    fn call_action(&mut self, name: &str, args: &[Datum]) -> Result<Option<RegisterId>, Exit> {
        let (result, extension, source) = match (name, args) {
            ("resize_into", &[Datum::Register(result), ref extension, ref source]) => {
                (result, extension, source)
            }
            ("resized", [extension, source, ty]) => {
                (self.graph.add_register(ty.ty()?), extension, source)
            }
            ("unshared_constant", &[Datum::Bits(bits), ref like]) => {
                let ty = self.graph.registers[self.register(like)?].ty;
                let result = self.graph.add_register(ty);
                self.graph.registers[result].constant = Some(Value::scalar(bits));
                return Ok(Some(result));
            }
            ("move_before_root", _) => return Ok(None),
            _ => return Err(Exit::no_semantics(&format!("{name}()"))),
        };
        self.resize(result, extension.opcode()?, self.register(source)?);
        Ok(Some(result))
    }

    fn resize(&mut self, result: RegisterId, extension: Opcode, source: RegisterId) {
        let [to, from] = [result, source].map(|id| self.graph.registers[id].ty.bits());
        let opcode = match to.cmp(&from) {
            Ordering::Less => op::G_TRUNC,
            Ordering::Equal => op::COPY,
            Ordering::Greater => extension,
        };
        let (flags, operands) = (Term::zero(64), [result, source].map(Operand::Register).into());
        self.graph.add_instruction(Instruction {
            opcode,
            flags,
            results: 1,
            operands,
            is_erased: false,
        });
    }
}

/// A case that has failed, to be run on constants.
struct Replay<'a> {
    before: Values<'a>,
    after: Values<'a>,
    excuse: Term,
    /// The first is that the new code has no undefined behaviour.
    goals: Vec<Term>,
    solver: Solver,
}

impl Replay<'_> {
    fn trial(&self, mut inputs: Model) -> Trial {
        let mut on_inputs = |term: Term| {
            let is_input = |part: Term| matches!(part.op(), Op::Apply(_));
            term.rebuild(&term::subterms(&[term]), |part| {
                is_input(part).then(|| inputs.value(part).into())
            })
        };
        let goals: Vec<Term> = self.goals.iter().map(|&goal| on_inputs(goal)).collect();
        let Finding::Fails(choices) = check_refinement(self.solver, on_inputs(self.excuse), &goals)
        else {
            return Trial::Agrees;
        };
        let model = &mut Model { variables: choices.variables, sampler: None, ..inputs };
        let matched: &Graph = self.before.graph;
        let before = self.before.describe(model, |_| true);
        let mut after = self.after.describe(model, |id| id >= matched.instructions.len());
        for id in matched.instructions.iter().flat_map(|i| i.registers().take(i.results)) {
            let register = &self.after.graph.registers[id];
            if register.alias.is_some() || register.definition.is_none() {
                let new = self.after.operand(&Operand::Register(id), model);
                let value = self.after.value(self.after.graph.resolve(id), model);
                after.push((
                    format!("{}:{} = {new}", register.name, register.ty),
                    value.unwrap_or_default(),
                ));
            }
        }
        let width = before.iter().chain(&after).map(|(code, _)| code.len()).max().unwrap_or(0);
        let [before, mut after] = [before, after].map(|lines| {
            lines
                .iter()
                .map(|(code, value)| format!("{code:width$}  // {value}"))
                .collect::<Vec<_>>()
        });
        if model.value(self.goals[0]).is_zero() {
            after.push("has undefined behaviour".to_owned());
        }
        let inputs = self.before.describe_inputs(model);
        Trial::Differs(Counterexample { inputs, before, after }, model.clone())
    }
}
