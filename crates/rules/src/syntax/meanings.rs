//! The clauses of an `instruction`, from tokens to a [`Meaning`].

use rllc_facts::{Facts, Opcode, OpcodeInfo, PhysReg};
use rustc_hash::FxHashMap;

use super::formulas::{Resolver, parse};
use super::lex::Class;
use super::loops::expand_family;
use super::terms::Parser;
use super::{Form, Items, Name, Rule, Term};
use crate::Span;
use crate::diagnostic::{Result, counted};
use crate::formula::{Binding, Branch, Formula, Meaning, OperandForm, Store};

struct Reader<'a, 'items, 'tokens> {
    parser: &'a mut Parser<'items, 'tokens>,
    resolver: Resolver<'a>,
    info: OpcodeInfo<'a>,
    /// Of the instruction's name.
    span: Span,
}

pub(crate) fn read_meanings(items: &Items, facts: &Facts) -> Result<FxHashMap<Opcode, Meaning>> {
    let (mut meanings, mut places) = (FxHashMap::default(), FxHashMap::default());
    for ((name, span), entry) in &items.instructions {
        let is_family = name.contains('{');
        let family = is_family.then(|| expand_family(items, (name.clone(), *span), entry));
        let family = family.transpose()?.unwrap_or_default();
        let members = family.iter().map(|(name, entry)| (name, entry));
        for (name, entry) in members.chain((!is_family).then_some((name, entry))) {
            let (opcode, meaning) = read_meaning(items, facts, name, *span, entry)?;
            if let Some(first) = places.insert(opcode, *span) {
                return Err(span.declared_twice(name, first));
            }
            meanings.insert(opcode, meaning);
        }
    }
    Ok(meanings)
}

fn read_meaning(
    items: &Items,
    facts: &Facts,
    name: &str,
    span: Span,
    entry: &Rule,
) -> Result<(Opcode, Meaning)> {
    let known = facts.opcodes().map(|opcode| facts.opcode_name(opcode));
    let opcode = facts.find_opcode(name).ok_or_else(|| span.unknown("opcode", name, known))?;
    if let Some(token) = entry.header.first() {
        return token.span.fail("an instruction's name must use a variable of each `for`");
    }
    let info = facts.opcode(opcode);
    let resolver = Resolver { facts, variables: Vec::new(), registers: info.implicit_uses() };
    parse(items, &entry.body, span, |parser| {
        Ok((opcode, Reader { parser, resolver, info, span }.meaning()?))
    })
}

impl Reader<'_, '_, '_> {
    fn meaning(&mut self) -> Result<Meaning> {
        let operands = self.operands()?;
        let names = self.resolver.variables.clone();
        let meaning = Meaning {
            is_generic: self.info.name().starts_with("G_"),
            operands,
            features: self.clauses("needs")?,
            conditions: self.clauses("when")?,
            requirements: self.clauses("requires")?,
            ordering: self.optional("orders")?,
            bindings: self.bindings()?,
            results: (names.iter().take(self.info.num_defs()))
                .map(|name| self.result(name))
                .collect::<Result<_>>()?,
            implicit_results: (self.info.implicit_defs().iter())
                .map(|&register| self.implicit_result(register))
                .collect::<Result<_>>()?,
            store: self.store()?,
            branch: self.branch()?,
        };
        if meaning.is_generic && meaning.has_machine_clauses() {
            return self.span.fail("a generic opcode has only `when`, `requires` and results");
        }
        Ok(meaning)
    }

    fn formula(&mut self) -> Result<Formula> {
        self.resolver.formula(&self.parser.term()?)
    }

    fn optional(&mut self, keyword: &str) -> Result<Option<Formula>> {
        self.parser.cursor.eat(keyword).then(|| self.formula()).transpose()
    }

    fn clauses(&mut self, keyword: &str) -> Result<Vec<Formula>> {
        let mut formulas = Vec::new();
        while self.parser.cursor.eat(keyword) {
            formulas.extend(self.resolver.list(&self.parser.terms()?)?);
        }
        Ok(formulas)
    }

    fn operands(&mut self) -> Result<Vec<OperandForm>> {
        self.parser.cursor.expect("operands")?;
        let (terms, count) = (self.parser.terms()?, self.info.operands().len());
        if terms.len() != count {
            return self.span.fail(format!(
                "{} has {}",
                self.info.name(),
                counted(count, "operand")
            ));
        }
        terms.iter().map(|term| self.operand(term)).collect()
    }

    /// `name`, `name:type`, or a form such as `imm(name)`.
    fn operand(&mut self, term: &Term) -> Result<OperandForm> {
        let (name, form) = match &term.form {
            Form::Annotated(parts) => {
                (&parts[0], OperandForm::Register(Some(self.resolver.formula(&parts[1])?)))
            }
            Form::Call { name, args, .. } if args.len() == 1 => {
                let form = OperandForm::NAMED.iter().find(|row| row.0 == &**name);
                let known = OperandForm::NAMED.iter().map(|row| row.0);
                (&args[0], form.ok_or_else(|| term.span.unknown("form", name, known))?.1.clone())
            }
            _ => (term, OperandForm::Register(None)),
        };
        let Form::Name(name) = &name.form else { return name.span.fail("expected a name") };
        self.resolver.variables.push(name.clone());
        Ok(form)
    }

    /// `let name = value` and `loads name:type from address`.
    fn bindings(&mut self) -> Result<Vec<Binding>> {
        let mut bindings = Vec::new();
        loop {
            let is_load = self.parser.cursor.eat("loads");
            if !is_load && !self.parser.cursor.eat("let") {
                return Ok(bindings);
            }
            let (name, span) = self.parser.cursor.name()?;
            self.parser.cursor.expect(if is_load { ":" } else { "=" })?;
            let value = self.formula()?;
            bindings.push(match is_load {
                false => Binding::Value(value),
                true if bindings.iter().any(|known| matches!(known, Binding::Load { .. })) => {
                    return span.fail("an instruction loads once");
                }
                true => {
                    self.parser.cursor.expect("from")?;
                    Binding::Load { ty: value, address: self.formula()? }
                }
            });
            self.resolver.variables.push(name);
        }
    }

    fn result(&mut self, result: &str) -> Result<Formula> {
        let cursor = &mut self.parser.cursor;
        if cursor.is_done() {
            return self.span.fail(format!("this does not say what `{result}` is"));
        } else if !cursor.eat(result) {
            return cursor.expected(&format!("the result `{result}`"));
        }
        let mut lane = Name::from("");
        if cursor.eat("[") {
            lane = cursor.name()?.0;
            cursor.expect("]")?;
        }
        cursor.expect("=")?;
        self.resolver.under(lane, &self.parser.term()?)
    }

    fn implicit_result(&mut self, register: PhysReg) -> Result<(PhysReg, Formula)> {
        let (cursor, facts) = (&mut self.parser.cursor, self.resolver.facts);
        let token = cursor.take();
        if token.class != Class::PhysReg || facts.find_register(&token.text) != Some(register) {
            let name = facts.register_name(register);
            return self.span.fail(format!("this does not say what `${name}` is"));
        }
        cursor.expect("=")?;
        Ok((register, self.formula()?))
    }

    /// `stores value to address`, perhaps with `if condition`.
    fn store(&mut self) -> Result<Option<Store>> {
        let Some(value) = self.optional("stores")? else { return Ok(None) };
        self.parser.cursor.expect("to")?;
        Ok(Some(Store { value, address: self.formula()?, condition: self.optional("if")? }))
    }

    /// `branches to label if condition`
    fn branch(&mut self) -> Result<Option<Branch>> {
        if !self.parser.cursor.eat("branches") {
            return Ok(None);
        }
        self.parser.cursor.expect("to")?;
        let span = self.parser.cursor.peek().span;
        let Formula::Variable(label) = self.formula()? else {
            return span.fail("expected a label");
        };
        self.parser.cursor.expect("if")?;
        Ok(Some(Branch { label, condition: self.formula()? }))
    }
}
