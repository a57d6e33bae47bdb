//! What follows `apply` or `emit`.
//!
//! A new generic register needs no annotation when its opcode ties its type to that of an
//! operand, or to the place where it is used.

use rllc_facts::{Opcode, OpcodeInfo, Property};

use super::patterns::register_name;
use super::{Checker, Value, check_operand_kind};
use crate::diagnostic::Result;
use crate::syntax::{ExternStyle, Form, Line, Name, Prefix, Statement, Term};
use crate::table::{Action, Arg, Expr, ExprId, Mode, ROOT, Step};
use crate::{Binary, Kind, Span};

/// What is known of a register that is about to be defined.
#[derive(Clone, Copy, Default)]
pub(super) struct Want {
    ty: Option<ExprId>,
    class: Option<ExprId>,
    bank: Option<ExprId>,
}

const FRESH: Term = Term {
    form: Form::Wildcard,
    span: Span { source: 0, layer: crate::Layer::Generic, start: 0, end: 0 },
};

/// Whether the call builds a constant. `fconst` does with a literal, and otherwise reads one.
pub(super) fn is_constant(name: &str, args: &[Term]) -> bool {
    matches!(
        (name, args),
        ("const" | "raw_const", _) | ("fconst", [Term { form: Form::Float(_), .. }])
    )
}

/// The registers whose definitions the statement erases or rewrites.
fn consumed_registers(statement: &Statement) -> impl Iterator<Item = &Name> {
    let terms = match statement {
        Statement::Erase(term) => std::slice::from_ref(term),
        Statement::Build(line) if line.prefix == Prefix::Update => &line.defs[..],
        _ => &[],
    };
    terms.iter().filter_map(register_name)
}

impl<'a> Checker<'a> {
    pub(super) fn apply(&mut self, statements: &[Statement]) -> Result<()> {
        let root_results = self.matched[0].2.clone();
        let is_root = |term| register_name(term).is_some_and(|name| root_results.contains(name));
        let (mut supersedes_root, mut updates_root) = (false, false);
        self.consumed = statements.iter().flat_map(consumed_registers).cloned().collect();
        for statement in statements {
            match statement {
                Statement::Build(line) => {
                    let concerns_root = line.defs.iter().any(is_root) || root_results.is_empty();
                    let updates = line.prefix == Prefix::Update;
                    updates_root |=
                        updates && (line.defs.iter().any(is_root) || line.defs.is_empty());
                    supersedes_root |= !updates && concerns_root;
                    self.build(line, &line.defs, Want::default())?;
                }
                Statement::Assign(dest, term) => {
                    supersedes_root |= dest.as_ref().is_some_and(is_root);
                    self.assign(dest.as_ref(), term)?;
                }
                Statement::Replace(old, new) => {
                    supersedes_root |= is_root(old);
                    let old = self.input(old, Kind::Reg, Want::default())?;
                    let ty = Some(self.pools.expr(Expr::TypeOf(old)));
                    let new = self.input(new, Kind::Reg, Want { ty, ..Want::default() })?;
                    self.actions.push(Action::Replace { old, new });
                }
                Statement::Erase(term) => {
                    let inst = self.input(term, Kind::Inst, Want::default())?;
                    self.actions.push(Action::Erase(inst));
                }
            }
        }
        if supersedes_root && !updates_root {
            let root = self.pools.expr(Expr::Slot(ROOT));
            self.actions.push(Action::Erase(root));
        }
        Ok(())
    }

    fn assign(&mut self, dest: Option<&Term>, term: &Term) -> Result<()> {
        let name = dest.and_then(|dest| match &dest.form {
            Form::Name(name) => Some(name),
            _ => register_name(dest),
        });
        match (&term.form, dest, name) {
            (Form::Inst(line), Some(dest), _) if !matches!(dest.form, Form::Name(_)) => {
                self.build(line, std::slice::from_ref(dest), Want::default()).map(drop)
            }
            (Form::Call { name, args, .. }, Some(dest), _) if is_constant(name, args) => {
                self.build_constant(name, dest, args, Want::default(), term.span).map(drop)
            }
            (Form::Call { name, args, .. }, None, _) => {
                self.call_action(name, args, term.span).map(drop)
            }
            (_, Some(dest), Some(name)) => {
                let value = self.produce(term, Want::default())?;
                let value = self.early(value, term.span)?;
                self.bind(name, value, dest.span)
            }
            _ => term.span.fail("this does nothing"),
        }
    }

    /// A slot that only `apply` fills.
    pub(super) fn late_slot(&mut self, kind: Kind, span: Span) -> Result<(u8, Value)> {
        let slot = self.new_slot(span)?;
        self.late_slots.push(slot);
        Ok((slot, self.value(kind, Expr::Slot(slot))))
    }

    /// Computes `value` during the match, so that nothing can fail once editing has begun.
    pub(super) fn early(&mut self, value: Value, span: Span) -> Result<Value> {
        let is_late = |slot| self.late_slots.contains(&slot);
        if !self.pools.is_settled(value.expr) && self.pools.reads(value.expr, &is_late) {
            return span
                .fail("expressions are computed before anything is built, so cannot read this");
        }
        self.settled(value, span)
    }

    fn input(&mut self, term: &Term, kind: Kind, want: Want) -> Result<ExprId> {
        let value = self.produce(term, want)?;
        let value = self.convert(value, kind, term.span)?;
        Ok(self.early(value, term.span)?.expr)
    }

    /// The value of an operand, after building whatever is nested in it.
    pub(super) fn produce(&mut self, term: &Term, want: Want) -> Result<Value> {
        match &term.form {
            Form::Inst(line) => {
                let opcode = self.opcode_info(line)?;
                let dests = vec![FRESH; opcode.map_or(1, |info| info.num_defs().max(1))];
                Ok(self.build(line, &dests, want)?[0])
            }
            Form::Call { name, args, .. } if is_constant(name, args) => {
                self.build_constant(name, &FRESH, args, want, term.span)
            }
            Form::Call { name, args, .. } if self.is_action(name) => self
                .call_action(name, args, term.span)?
                .ok_or_else(|| term.span.mistake(format!("`{name}` has no result"))),
            Form::Annotated(parts) => {
                let want = self.wanted(&parts[1], want)?;
                let value = self.produce(&parts[0], want)?;
                if let (Form::Reg(_), Some(class)) = (&parts[0].form, want.class) {
                    self.actions.push(Action::Constrain { reg: value.expr, class });
                }
                Ok(value)
            }
            Form::Before(_) if !self.is_selection => {
                term.span.fail("`before` is for selection rules")
            }
            Form::Before(parts) => {
                let (inst, start) = (self.input(&parts[1], Kind::Inst, want)?, self.actions.len());
                let value = self.produce(&parts[0], want)?;
                let count = (self.actions.len() - start) as u32;
                self.actions.insert(start, Action::Before { inst, count });
                Ok(value)
            }
            Form::Let(parts) => {
                let outer = self.scope.len();
                self.assign(Some(&parts[0]), &parts[1])?;
                let value = self.produce(&parts[2], want);
                self.scope.truncate(outer);
                value
            }
            Form::If(parts) if self.builds(term) => self.produce_either(parts, want, term.span),
            _ => self.expression(term),
        }
    }

    pub(super) fn is_action(&self, name: &str) -> bool {
        self.items.externs.get(name).is_some_and(|(_, action)| action.style == ExternStyle::Action)
    }

    fn call_action(&mut self, name: &str, args: &[Term], span: Span) -> Result<Option<Value>> {
        let (action, declared) = self.function(name, span)?;
        if declared.style != ExternStyle::Action {
            return span.fail(format!("`{name}` is not an action, so this does nothing"));
        }
        self.check_arity(declared, args.len(), span)?;
        let args = args.iter().zip(&declared.parameters);
        let args = args
            .map(|(arg, &kind)| self.input(arg, kind, Want::default()))
            .collect::<Result<_>>()?;
        let result = declared.results.first();
        let (slot, value) = self.late_slot(result.copied().unwrap_or(Kind::Bool), span)?;
        self.actions.push(Action::Call { slot, action, args: self.pools.list(args) });
        Ok(result.map(|_| value))
    }

    fn wanted(&mut self, annotation: &Term, mut want: Want) -> Result<Want> {
        let (home, rest) = self.split_annotation(annotation);
        let rest = rest.map(|term| self.expression(term)).transpose()?;
        for value in home.into_iter().chain(rest) {
            let (field, value) = match value.kind {
                Kind::Class => (&mut want.class, value),
                Kind::Bank => (&mut want.bank, value),
                _ => (&mut want.ty, self.convert(value, Kind::Type, annotation.span)?),
            };
            *field = Some(self.early(value, annotation.span)?.expr);
        }
        Ok(want)
    }

    /// The type of an operand or result, if that is known without building it.
    fn known_type(&mut self, term: &Term) -> Result<Option<ExprId>> {
        Ok(match &term.form {
            Form::Reg(name) => self
                .scope
                .get(name)
                .map(|reg| reg.expr)
                .map(|reg| self.pools.expr(Expr::TypeOf(reg))),
            Form::Annotated(parts) => match self.wanted(&parts[1], Want::default())?.ty {
                None => self.known_type(&parts[0])?,
                ty => ty,
            },
            Form::Dead(result) => self.known_type(result)?,
            Form::Inst(line) => {
                let defs = self.opcode_info(line)?.map_or(1, |info| info.num_defs());
                self.types_by_operand(line, &vec![FRESH; defs], None)?.first().copied().flatten()
            }
            _ => None,
        })
    }

    /// `None` for an opcode that the match computes.
    fn opcode_info(&mut self, line: &Line) -> Result<Option<OpcodeInfo<'a>>> {
        let opcode = self.expression_of(&line.opcode, Kind::Opcode)?;
        Ok(self.as_word(opcode).map(|opcode| self.facts.opcode(Opcode(opcode as u16))))
    }

    /// For each result and operand, the type that its type index gives it.
    fn types_by_operand(
        &mut self,
        line: &Line,
        dests: &[Term],
        first: Option<ExprId>,
    ) -> Result<Vec<Option<ExprId>>> {
        let info = self.opcode_info(line)?;
        let type_index = |position: usize| {
            // A computed opcode is taken to have one type, unless names show that it is a target's.
            let Some(info) = info else { return (!line.has_names()).then_some(0) };
            let position = match position.checked_sub(dests.len()) {
                Some(input) => info.num_defs() + input,
                None => position.min(info.num_defs().checked_sub(1)?),
            };
            info.operands().get(position).or(info.operands().last())?.type_index()
        };
        let terms: Vec<&Term> = dests.iter().chain(&line.operands).collect();
        let mut known = vec![first];
        for (position, term) in terms.iter().enumerate() {
            known.resize(position + 1, None);
            if type_index(position).is_some() {
                known[position] = self.known_type(term)?.or(known[position]);
            }
        }
        let shared = |position: usize| {
            let index = type_index(position)?;
            (0..terms.len())
                .find_map(|other| known[other].filter(|_| type_index(other) == Some(index)))
        };
        Ok((0..terms.len()).map(|position| known[position].or_else(|| shared(position))).collect())
    }

    /// Emits an instruction, and returns its results. `want` is for the first of them.
    fn build(&mut self, line: &Line, dests: &[Term], want: Want) -> Result<Vec<Value>> {
        let (info, span) = (self.opcode_info(line)?, line.opcode.span);
        if line.open && !self.is_selection || line.through_copies || !line.either.is_empty() {
            return span.fail("`..`, `~=` and `{a, b}` are for instructions that a rule matches");
        }
        let layout = self.layout(line, dests.len())?;
        let types = self.types_by_operand(line, dests, want.ty)?;
        let zero = self.word(Kind::Int, 0);
        let zero = Arg::Use(self.convert(zero, Kind::Operand, span)?.expr);
        let mut inputs = vec![zero; layout.inputs];
        for (position, term) in layout.places {
            let want = Want { ty: types.get(position).copied().flatten(), ..Want::default() };
            inputs[position - dests.len()] = if let Form::Part(parts) = &term.form {
                Arg::Part(
                    self.input(&parts[0], Kind::Reg, want)?,
                    self.input(&parts[1], Kind::SubReg, want)?,
                )
            } else {
                let value = self.produce(term, want)?;
                info.into_iter().for_each(|info| self.warn_of_integer_as_float(info, term));
                info.map_or(Ok(()), |info| {
                    check_operand_kind(info, position, value.kind, term.span)
                })?;
                let operand = self.convert(value, Kind::Operand, term.span)?;
                Arg::Use(self.early(operand, term.span)?.expr)
            };
        }
        let needs_type = !self.is_selection && info.is_none_or(|info| info.is(Property::PreIsel));
        let (mut args, mut results) = (Vec::new(), Vec::new());
        for (position, dest) in dests.iter().enumerate() {
            let want =
                Want { ty: types[position], ..if position == 0 { want } else { Want::default() } };
            let (arg, result) = self.dest(dest, want, span)?;
            if needs_type && matches!(arg, Arg::Fresh { ty: None, .. }) {
                return span.fail("the type of this result is unknown; give it with `:type`");
            }
            args.push(self.pools.arg(arg));
            results.push(result);
        }
        args.extend(inputs.into_iter().map(|arg| self.pools.arg(arg)));

        let accesses =
            |info: OpcodeInfo<'_>| info.is(Property::MayLoad) || info.is(Property::MayStore);
        let memory = self.matched.iter().filter(|&&(_, opcode, _)| {
            info.is_none_or(accesses) && accesses(self.facts.opcode(opcode))
        });
        let stays = |names: &[Name]| !names.iter().any(|name| self.consumed.contains(name));
        let memory: Vec<_> = memory.map(|(slot, _, names)| (*slot, stays(names))).collect();
        for &(inst, _) in memory.iter().filter(|&&(slot, stays)| slot != ROOT && stays) {
            self.step(Step::Repeatable { inst }, span);
        }
        let memory = memory.into_iter().map(|(slot, _)| slot.into()).collect();
        let action = Action::Build {
            mode: self.mode(line)?,
            opcode: self.input(&line.opcode, Kind::Opcode, want)?,
            args: self.pools.list(args),
            flags: self.flags(line)?,
            memory: self.pools.list(memory),
        };
        self.actions.push(action);
        for (dest, result) in dests.iter().zip(&results) {
            if let Form::Dead(_) = dest.form {
                let reg = self.convert(*result, Kind::Reg, dest.span)?;
                self.actions.push(Action::MarkDead(reg.expr));
            }
        }
        Ok(results)
    }

    /// MIR's types do not tell floats from integers, so the verifier accepts `x * const(2)`.
    fn warn_of_integer_as_float(&mut self, info: OpcodeInfo<'_>, operand: &Term) {
        let opcode = info.name();
        if matches!(
            opcode,
            "G_FADD" | "G_FSUB" | "G_FMUL" | "G_FDIV" | "G_FREM" | "G_FMA" | "G_FCMP"
        ) && let Form::Call { name, args, .. } = &operand.form
            && let ("const", [Term { form: Form::Number(number @ 1..=0xff), span }]) =
                (&**name, &args[..])
        {
            let message = format!(
                "`{opcode}` will take the bits of this integer for a float; write `{number}.0`"
            );
            self.findings.add(span.warning(message));
        }
    }

    fn mode(&self, line: &Line) -> Result<Mode> {
        match (line.prefix, line.defs.first().and_then(register_name)) {
            (Prefix::None, _) => Ok(Mode::Build),
            (Prefix::Raw, _) => Ok(Mode::Raw),
            (Prefix::Update, None) => Ok(Mode::Update(ROOT)),
            (Prefix::Update, Some(name)) => {
                match self.matched.iter().find(|each| each.2.contains(name)) {
                    Some(&(slot, ..)) => Ok(Mode::Update(slot)),
                    None => {
                        line.defs[0].span.fail("`update` needs the result of a matched instruction")
                    }
                }
            }
        }
    }

    fn flags(&mut self, line: &Line) -> Result<Option<ExprId>> {
        let fixed = self.word(Kind::Flags, line.flags.bits());
        let Some(term) = &line.with else {
            return Ok((!line.flags.is_empty()).then_some(fixed.expr));
        };
        let mut flags = Value { kind: Kind::Flags, expr: self.expression_of(term, Kind::Flags)? };
        if !line.flags.is_empty() {
            flags = self.binary(Binary::BitOr, flags, fixed, term.span)?;
        }
        Ok(Some(self.early(flags, term.span)?.expr))
    }

    fn dest(&mut self, term: &Term, want: Want, span: Span) -> Result<(Arg, Value)> {
        let name = match &term.form {
            Form::Annotated(parts) => {
                let want = self.wanted(&parts[1], want)?;
                return self.dest(&parts[0], want, span);
            }
            Form::Dead(result) => return self.dest(result, want, span),
            Form::Wildcard => None,
            Form::Reg(name) if !self.scope.contains_key(name) => Some(name),
            Form::Reg(_) | Form::PhysReg(_) => {
                let reg = self.expression(term)?;
                if let (Kind::Reg, Some(class)) = (reg.kind, want.class) {
                    self.actions.push(Action::Constrain { reg: reg.expr, class });
                }
                return Ok((Arg::Def(self.convert(reg, Kind::Operand, term.span)?.expr), reg));
            }
            _ => return term.span.fail("expected a register"),
        };
        let (slot, reg) = self.late_slot(Kind::Reg, span)?;
        name.map_or(Ok(()), |name| self.bind(name, reg, term.span))?;
        Ok((Arg::Fresh { slot, ty: want.ty, class: want.class, bank: want.bank }, reg))
    }

    fn build_constant(
        &mut self,
        name: &str,
        dest: &Term,
        args: &[Term],
        mut want: Want,
        span: Span,
    ) -> Result<Value> {
        let [term] = args else { return span.fail("`const` takes one value") };
        let unknown_type =
            || span.mistake("the type of this constant is unknown; give it with `:type`");
        let value = match term.form {
            Form::Float(literal) => {
                // Rounding can fail, so the match does it, and must know the type.
                let ty = self.known_type(dest)?.or(want.ty);
                let is_late = |slot| self.late_slots.contains(&slot);
                let ty =
                    ty.filter(|&ty| !self.pools.reads(ty, &is_late)).ok_or_else(unknown_type)?;
                self.float_literal(literal, ty, term.span)?
            }
            _ => self.expression(term)?,
        };
        let Value { kind, expr: value } = self.early(value, term.span)?;
        if !kind.is_number() && kind != Kind::Float {
            return term.span.fail("expected `int`, `bits` or `float`");
        } else if kind == Kind::Bits && want.ty.is_none() {
            want.ty = Some(self.pools.expr(Expr::TypeOfBits(value)));
        }
        let (dest, result) = self.dest(dest, want, span)?;
        if result.kind != Kind::Reg {
            return span.fail("a constant needs a virtual register, whose type it takes");
        }
        if matches!(dest, Arg::Fresh { ty: None, .. }) {
            return Err(unknown_type());
        }
        let (raw, dest) = (name == "raw_const", self.pools.arg(dest));
        self.actions.push(Action::Constant { raw, dest, kind, value });
        Ok(result)
    }
}
