//! The one form of C++ rewrite that is read: that of exported rules.
//!
//! It is a `combine` whose code tests, then builds with the vocabulary's calls, erases the root and returns
//! true. Anything else makes the rule unreadable, since nothing can be assumed of a rewrite.

use super::code::{Locals, may_edit};
use super::expressions::{Translator, Value};
use super::matching::Arm;
use super::patterns::Code;
use super::{Outcome, unreadable};
use crate::cpp::vocabulary::Sort;
use crate::cpp::vocabulary::builder::*;
use crate::cpp::{Node, Statement, statements, template};

/// What the statements so far have made.
struct Rewrite<'a> {
    translator: Translator<'a>,
    locals: Locals,
    statements: Vec<String>,
    /// The new registers and the root's results that have yet to be defined, each as a result is spelled.
    undefined: Vec<(String, String)>,
}

fn starts_rewrite(statement: &Statement) -> bool {
    match statement {
        Statement::Declare { value, .. } => value.fitting(&template(NEW_REGISTER)).is_some(),
        Statement::Evaluate(_) | Statement::Other | Statement::Return(_) => true,
        Statement::ReturnIf(..) | Statement::Reserve { .. } => false,
    }
}

impl Arm<'_> {
    pub fn add_builder_calls(&mut self, code: &Code) -> Outcome<()> {
        let all = statements(&code.text);
        let (tests, rest) = all.split_at(all.iter().position(starts_rewrite).unwrap_or(all.len()));
        let only_tests = |each: &Statement| match each {
            Statement::ReturnIf(test, value) => {
                *value == Node::name("false") && !may_edit(&test.to_string())
            }
            Statement::Declare { value, .. } => !may_edit(&value.to_string()),
            _ => true,
        };
        let mut locals = Locals::default();
        self.add_conditions(code, tests, &mut locals);
        let undefined =
            self.root_results.iter().map(|name| (format!("%{name}"), format!("%{name}")));
        let (translator, undefined) = (Translator::new(self, code), undefined.collect());
        let mut rewrite = Rewrite { translator, locals, statements: Vec::new(), undefined };
        rewrite.translator.assume(tests, &rewrite.locals);
        match tests.iter().all(only_tests).then(|| rewrite.read(rest)).flatten() {
            Some(()) => self.statements = rewrite.statements,
            None => return unreadable("its apply is C++"),
        }
        Ok(())
    }
}

impl Rewrite<'_> {
    fn read(&mut self, statements: &[Statement]) -> Option<()> {
        let [steps @ .., Statement::Evaluate(erase), Statement::Return(result)] = statements else {
            return None;
        };
        for step in steps {
            match step {
                Statement::Declare { name, value, .. } => self.declare(name, value)?,
                Statement::Evaluate(call) => self.call(&self.locals.resolved(call))?,
                _ => return None,
            }
        }
        let erased = self.translator.of_sort(erase.fitting(&template(ERASE))?[0], Sort::Inst)?;
        self.statements.extend(self.statements.is_empty().then(|| "erase root".to_owned()));
        (erased == "root" && *result == Node::name("true") && self.undefined.is_empty())
            .then_some(())
    }

    fn declare(&mut self, name: &str, value: &Node) -> Option<()> {
        let value = self.locals.resolved(value);
        let ty = self.translator.of_sort(value.fitting(&template(NEW_REGISTER))?[0], Sort::Type)?;
        let register = format!("%_{name}");
        self.undefined.push((register.clone(), format!("{register}:{ty}")));
        self.translator.new_registers.push(register.clone());
        self.locals
            .values
            .insert(name.to_owned(), Some(Node::name(register)))
            .is_none()
            .then_some(())
    }

    fn result(&mut self, node: &Node) -> Option<String> {
        let register = self.translator.of_sort(node, Sort::Reg)?;
        let at = self.undefined.iter().position(|(name, _)| *name == register)?;
        Some(self.undefined.remove(at).1)
    }

    fn input(&mut self, node: &Node) -> Option<String> {
        let Value { sort, text } = self.translator.value(node)?;
        let is_undefined = self.undefined.iter().any(|(name, _)| *name == text);
        (matches!(sort, Sort::Reg | Sort::Pred | Sort::Number(_)) && !is_undefined).then_some(text)
    }

    fn call(&mut self, call: &Node) -> Option<()> {
        let fitting = |text| call.fitting(&template(text));
        let statement = if let Some(parts) = fitting(BUILD).or_else(|| fitting(BUILD_WITH_FLAGS)) {
            let (Node::Braces(results), Node::Braces(inputs)) = (parts[1], parts[2]) else {
                return None;
            };
            let opcode = self.translator.of_sort(parts[0], Sort::Opcode)?;
            let inputs =
                inputs.iter().map(|input| self.input(input)).collect::<Option<Vec<_>>>()?;
            let results =
                results.iter().map(|result| self.result(result)).collect::<Option<Vec<_>>>()?;
            let flags = match parts.get(3) {
                Some(flags) => format!(" with {}", self.translator.of_sort(flags, Sort::Flags)?),
                None => String::new(),
            };
            let opcode = self.named(opcode);
            (!results.is_empty()).then(|| {
                format!("{} = {opcode} {}{flags}", results.join(", "), inputs.join(", "))
            })?
        } else if let Some(parts) = fitting(CONSTANT) {
            let Value { sort: Sort::Bits | Sort::Number(_), text } =
                self.translator.value(parts[1])?
            else {
                return None;
            };
            format!("{} = const({text})", self.result(parts[0])?)
        } else if let Some(parts) = fitting(FLOAT_CONSTANT) {
            let Value { sort: Sort::Double | Sort::Float, text } =
                self.translator.value(parts[1])?
            else {
                return None;
            };
            format!("{} = const({text})", self.result(parts[0])?)
        } else if let Some(parts) = fitting(RESIZE) {
            let (extend, from) =
                (self.translator.of_sort(parts[0], Sort::Opcode)?, self.input(parts[2])?);
            let result = self.result(parts[1])?;
            let to = result.split_once(':').map_or(&*result, |(_, ty)| ty);
            let opcode = format!(
                "if size({to}) > size({from}) then {extend} else if size({to}) < size({from}) then G_TRUNC else COPY"
            );
            format!("{result} = {} {from}", self.named(opcode))
        } else {
            let parts = fitting(REPLACE)?;
            let new = self.input(parts[1])?;
            format!("replace {}, {new}", self.result(parts[0]).filter(|old| !old.contains(':'))?)
        };
        self.statements.push(statement);
        Some(())
    }

    /// An opcode must be one word.
    fn named(&mut self, opcode: String) -> String {
        if !opcode.contains([' ', '(']) {
            return opcode;
        }
        let name = format!("opcode_{}", self.statements.len());
        self.statements.push(format!("let {name} = {opcode}"));
        name
    }
}
