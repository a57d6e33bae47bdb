//! Patterns: from the root up through definitions, breadth first, with the cheap tests first.

use rllc_facts::{Opcode, Property, RegClass};

use super::{Checker, Deferred, Value, check_operand_kind, check_shape};
use crate::diagnostic::{Result, counted};
use crate::syntax::{Form, Line, Name, Prefix, Term, spelling};
use crate::table::{Expr, ROOT, Slot, Step};
use crate::{Kind, Span};

// What each part of a pattern adds to a selection rule's rank.
const INSTRUCTION_WEIGHT: i64 = 3;
const FUNCTION_WEIGHT: i64 = 3;

/// The register that a result or operand is called, under any annotation.
pub(super) fn register_name(term: &Term) -> Option<&Name> {
    match &term.form {
        Form::Reg(name) => Some(name),
        Form::Annotated(parts) | Form::Both(parts) => register_name(&parts[0]),
        Form::Dead(result) => register_name(result),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// Checks the lines of a `match`, and returns the opcode of the last, which is the root.
    pub(super) fn match_lines(&mut self, lines: &'a [Line]) -> Result<Opcode> {
        let defs: Vec<_> = lines.iter().flat_map(|line| &line.defs).collect();
        for (index, def) in defs.iter().enumerate() {
            let Some(name) = register_name(def) else { continue };
            if let Some(first) =
                defs[..index].iter().find(|other| register_name(other) == Some(name))
            {
                return Err(def
                    .span
                    .mistake(format!("`{name}` is defined twice"))
                    .see(first.span, "first here"));
            }
        }
        self.unreached = lines.iter().collect();
        let root = self.unreached.pop().expect("an arm has a match line");
        let opcode = self.fixed_opcode(&root.opcode)?;
        self.instruction(root, ROOT, opcode, root.defs.len(), None)?;
        self.run_deferred()?;
        Ok(opcode)
    }

    pub(super) fn reject_unreached(&self) -> Result<()> {
        match self.unreached.first() {
            Some(line) => {
                line.opcode.span.fail("the root, which is the last line, does not use this")
            }
            None => Ok(()),
        }
    }

    pub(super) fn let_clause(&mut self, patterns: &'a [Term], value: &Term) -> Result<()> {
        match (patterns, &value.form) {
            ([pattern], _) => {
                let subject = self.expression(value)?;
                let (subject, bound) = (self.settled(subject, value.span)?, self.scope.len());
                self.pattern(pattern, subject)?;
                let is_value = matches!(
                    pattern.form,
                    Form::Number(_) | Form::Float(_) | Form::Name(_) | Form::Intrinsic(_)
                );
                if is_value && self.scope.len() == bound && self.deferred.is_empty() {
                    let message = "this `let` binds nothing, and only tests; write `when a == b`";
                    self.findings.add(value.span.warning(message).see(pattern.span, "a constant"));
                }
            }
            (_, Form::Call { name, args, .. }) => {
                self.extract(name, None, args, patterns, value.span)?
            }
            _ => return value.span.fail("expected a function with several results"),
        }
        self.run_deferred()
    }

    fn run_deferred(&mut self) -> Result<()> {
        while let Some(work) = self.deferred.pop_front() {
            match work {
                Deferred::Line(line, reg) => self.definition(line, reg)?,
                Deferred::Pattern(term, subject) => match &term.form {
                    Form::Call { name, parameters, args } => {
                        if matches!(subject.kind, Kind::Reg | Kind::Operand) {
                            self.specificity += FUNCTION_WEIGHT;
                        }
                        self.extract(name, Some(subject), parameters, args, term.span)?;
                    }
                    Form::Name(name) => {
                        self.extract(spelling(name), Some(subject), &[], &[], term.span)?
                    }
                    Form::Equals(value) => self.equals(subject, value)?,
                    _ => self.equals(subject, term)?,
                },
            }
        }
        Ok(())
    }

    /// Matches `line` against the definition of the register in `reg`.
    fn definition(&mut self, line: &'a Line, reg: Slot) -> Result<()> {
        let (opcode, span) = (self.fixed_opcode(&line.opcode)?, line.opcode.span);
        let (slot, through_copies) = (self.new_slot(span)?, line.through_copies);
        self.step(Step::Def { slot, reg, opcode: opcode.0, through_copies }, span);
        let results = self.facts.opcode(opcode).num_defs().max(1);
        if line.defs.is_empty() && results > 1 {
            let first = self.value(Kind::Operand, Expr::Operand(slot, 0));
            let reg = self.value(Kind::Reg, Expr::Slot(reg));
            self.same(first, reg, span)?;
        }
        let defs = if line.defs.is_empty() { results } else { line.defs.len() };
        self.instruction(line, slot, opcode, defs, Some(reg))?;
        if self.is_selection {
            self.step(Step::Foldable { inst: slot }, span);
        }
        Ok(())
    }

    /// `via` is the slot of the register through which the instruction was found.
    fn instruction(
        &mut self,
        line: &'a Line,
        inst: Slot,
        opcode: Opcode,
        defs: usize,
        via: Option<Slot>,
    ) -> Result<()> {
        let (info, span) = (self.facts.opcode(opcode), line.opcode.span);
        check_shape(info, line, defs)?;
        if line.prefix != Prefix::None || line.with.is_some() {
            return span.fail("`raw`, `update` and `with` are for instructions that a rule builds");
        }
        self.specificity += INSTRUCTION_WEIGHT;
        self.matched.push((
            inst,
            opcode,
            line.defs.iter().filter_map(register_name).cloned().collect(),
        ));

        let mut operands: Vec<_> = (defs..).zip(&line.operands).collect();
        for &(first, _) in line.either.iter().filter(|(_, pair)| self.swaps >> pair & 1 == 1) {
            (operands[first].1, operands[first + 1].1) = (operands[first + 1].1, operands[first].1);
        }
        let mut terms: Vec<_> = line.defs.iter().enumerate().chain(operands).collect();
        // An intrinsic's name tells more than anything else, so it is tested first.
        terms.sort_by_key(|(_, term)| !matches!(term.form, Form::Intrinsic(_)));
        for (index, term) in terms {
            match term.form {
                Form::Number(_) => check_operand_kind(info, index, Kind::Int, term.span)?,
                Form::Reg(_) | Form::Inst(_) => {
                    check_operand_kind(info, index, Kind::Reg, term.span)?
                }
                _ => {}
            }
            let subject = match via {
                Some(reg) if index < defs && defs == 1 => self.value(Kind::Reg, Expr::Slot(reg)),
                _ => self.value(Kind::Operand, Expr::Operand(inst, index as u16)),
            };
            self.pattern(term, subject)?;
        }
        if info.is(Property::Variadic) && !line.open {
            self.step(Step::Count { inst, count: (defs + line.operands.len()) as u16 }, span);
        }
        if !line.flags.is_empty() {
            let args = [Expr::Slot(inst), Expr::Word(line.flags.bits().into())];
            let args = args.map(|arg| self.pools.expr(arg));
            let condition = self.prelude_call("has_flags", &args, span)?;
            self.require(condition.expr, span);
            self.specificity += 1;
        }
        Ok(())
    }

    fn pattern(&mut self, term: &'a Term, subject: Value) -> Result<()> {
        let span = term.span;
        match &term.form {
            Form::Wildcard => {}
            Form::Reg(name) => {
                let (reg, slot) = self.register(subject, span)?;
                if let Some(bound) = self.look_up(name, span) {
                    return self.same(reg, bound, span);
                }
                self.bind(name, reg, span)?;
                let defines =
                    |line: &&Line| line.defs.iter().any(|def| register_name(def) == Some(name));
                if let Some(index) = self.unreached.iter().position(defines) {
                    let line = self.unreached.remove(index);
                    self.deferred.push_back(Deferred::Line(line, slot));
                }
            }
            Form::Name(name) => self.name_pattern(name, term, subject)?,
            Form::Inst(line) => {
                let (_, slot) = self.register(subject, span)?;
                self.deferred.push_back(Deferred::Line(line, slot));
            }
            Form::Annotated(parts) => {
                let (reg, slot) = self.register(subject, span)?;
                self.annotation(&parts[1], reg, slot)?;
                self.pattern(&parts[0], reg)?;
            }
            Form::Both(parts) => {
                let is_register = register_name(term).is_some();
                let subject = if is_register { self.register(subject, span)?.0 } else { subject };
                parts.iter().try_for_each(|part| self.pattern(part, subject))?;
            }
            Form::In(inner, ranges) => {
                self.pattern(inner, subject)?;
                let condition = self.within(subject, ranges, span)?;
                self.require(condition.expr, span);
                self.specificity += 1;
            }
            Form::Number(_) | Form::Float(_) | Form::PhysReg(_) | Form::Intrinsic(_) => {
                self.equals(subject, term)?
            }
            Form::Part(_) => return span.fail("a pattern cannot have a sub-register index"),
            Form::Dead(_) => return span.fail("`dead` is for instructions that a rule builds"),
            // Functions are the costly tests, and expressions may read what is bound later.
            _ => {
                let takes_register = matches!(&term.form, Form::Call { name, .. }
                    if self.function(name, span)?.1.parameters.first() == Some(&Kind::Reg));
                let subject =
                    if takes_register { self.register(subject, span)?.0 } else { subject };
                self.deferred.push_back(Deferred::Pattern(term, subject));
            }
        }
        Ok(())
    }

    /// A name is a constant or a test that suits the subject, or else a capture.
    fn name_pattern(&mut self, name: &Name, term: &'a Term, subject: Value) -> Result<()> {
        let suits = |kind: Kind| match subject.kind {
            Kind::Operand => matches!(kind, Kind::Pred | Kind::SubReg),
            _ => kind == subject.kind,
        };
        let is_test = self.items.externs.get(spelling(name)).is_some_and(|(_, function)| {
            function.results == [Kind::Bool] && function.parameters.len() == 1
        });
        if self.constant(name).is_some_and(|constant| suits(constant.kind)) {
            self.equals(subject, term)
        } else if is_test {
            self.specificity += 1;
            self.deferred.push_back(Deferred::Pattern(term, subject));
            Ok(())
        } else {
            self.reject_foreign_capture(spelling(name), subject.kind, term.span)?;
            self.bind(name, subject, term.span)
        }
    }

    fn register(&mut self, subject: Value, span: Span) -> Result<(Value, Slot)> {
        let reg = self.convert(subject, Kind::Reg, span)?;
        let slot = self.in_slot(reg, span)?;
        Ok((self.value(Kind::Reg, Expr::Slot(slot)), slot))
    }

    /// `:type`, `:bank` or `:bank(type)`. A class stands for its bank.
    fn annotation(&mut self, term: &'a Term, reg: Value, slot: Slot) -> Result<()> {
        let (home, ty) = self.split_annotation(term);
        if let Some(ty) = ty {
            let subject = self.value(Kind::Type, Expr::TypeOf(reg.expr));
            match &ty.form {
                Form::Name(name) if self.scope.contains_key(name) => self.equals(subject, ty)?,
                Form::Call { .. } => self.equals(subject, ty)?,
                _ => self.pattern(ty, subject)?,
            }
        }
        let Some((home, id)) = home.and_then(|home| Some((home.kind, self.as_word(home.expr)?)))
        else {
            return Ok(());
        };
        let bank = match home {
            Kind::Class => self.facts.bank_of_class(RegClass(id as u16)).map(|bank| bank.0),
            _ => Some(id as u8),
        };
        let Some(bank) = bank else { return term.span.fail("no bank covers this class") };
        self.step(Step::Bank { reg: slot, bank }, term.span);
        Ok(())
    }

    /// The bank or class that an annotation names, and the part of it that is a type.
    pub(super) fn split_annotation<'t>(
        &mut self,
        term: &'t Term,
    ) -> (Option<Value>, Option<&'t Term>) {
        let (name, ty) = match &term.form {
            Form::Name(name) => (name, None),
            Form::Call { name, args, .. } if args.len() == 1 => (name, args.first()),
            _ => return (None, Some(term)),
        };
        match self.constant(name).filter(|home| matches!(home.kind, Kind::Bank | Kind::Class)) {
            Some(home) => (Some(home), ty),
            None => (None, Some(term)),
        }
    }

    /// Calls a function and matches `patterns` against its results; with none, it must be true.
    fn extract(
        &mut self,
        name: &str,
        subject: Option<Value>,
        args: &[Term],
        patterns: &'a [Term],
        span: Span,
    ) -> Result<()> {
        let (index, function) = self.query(name, span)?;
        let args = self.arguments(function, subject, args, span)?;
        if patterns.is_empty() && function.results == [Kind::Bool] {
            let condition = self.pools.expr(Expr::Call(index, args));
            self.require(condition, span);
            return Ok(());
        } else if patterns.len() != function.results.len() {
            return span.fail(format!(
                "`{name}` has {}, not {}",
                counted(function.results.len(), "result"),
                patterns.len()
            ));
        }
        let slots = patterns.iter().map(|_| self.new_slot(span)).collect::<Result<Vec<_>>>()?;
        self.step(Step::Call { slot: slots[0], function: index, args }, span);
        for ((pattern, &kind), slot) in patterns.iter().zip(&function.results).zip(slots) {
            let result = self.value(kind, Expr::Slot(slot));
            self.pattern(pattern, result)?;
        }
        Ok(())
    }
}
