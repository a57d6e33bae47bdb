//! What a name stands for, and what to say of one that is wrong.

use rllc_facts::Opcode;
use rllc_mir::Type;

use super::{Checker, Value};
use crate::constants::{parse_type, plain_constant};
use crate::diagnostic::{Mistake, Result, nearest};
use crate::syntax::{Extern, Form, Term, spelling};
use crate::table::{Expr, ROOT};
use crate::{Kind, Layer, Span, tablegen};

impl<'a> Checker<'a> {
    /// What the match or an earlier statement has bound to the name.
    pub(super) fn look_up(&mut self, name: &str, span: Span) -> Option<Value> {
        let value = *self.scope.get(name)?;
        self.warn_of_capture(name, span);
        Some(value)
    }

    /// Warns if a `define` mentions one of its caller's captures, which pasting lets it see.
    pub(super) fn warn_of_capture(&mut self, name: &str, span: Span) {
        if let Some(body) = self.items.body_around(span).filter(|body| body.is_definition) {
            let (definition, name) = (&body.name, spelling(name));
            self.findings.add(span.warning(format!(
                "`{definition}` captures its caller's `{name}`; make that a parameter, or write a \
                 `pattern`"
            )));
        }
    }

    /// Rejects LLVM's `i32`, `GPR32` or `ICMP_EQ`, which would be a new capture and match anything.
    pub(super) fn reject_foreign_capture(&self, name: &str, kind: Kind, span: Span) -> Result<()> {
        let lower = name.to_lowercase();
        let is_home =
            self.facts.find_class(&lower).is_some() || self.facts.find_bank(&lower).is_some();
        let ours = match kind {
            Kind::Type if is_home => Some(lower),
            Kind::Type | Kind::Operand | Kind::Pred => tablegen::spelling(name),
            _ => None,
        };
        match ours {
            Some(ours) => span.fail(format!("`{name}` is spelled `{ours}` in a rule")),
            None => Ok(()),
        }
    }

    pub(super) fn constant(&mut self, name: &str) -> Option<Value> {
        let (facts, name) = (self.facts, spelling(name));
        let (kind, word) = if name == "root" {
            return Some(self.value(Kind::Inst, Expr::Slot(ROOT)));
        } else if let Some(constant) = plain_constant(name) {
            constant
        } else if let Some((shape, _, address_space)) = parse_type(name) {
            return self.pointer_type(shape, address_space);
        } else if let Some(opcode) = facts.find_opcode(name) {
            (Kind::Opcode, opcode.0.into())
        } else if let Some(bank) = facts.find_bank(name) {
            (Kind::Bank, bank.0.into())
        } else if let Some(class) = facts.find_class(name) {
            (Kind::Class, class.0.into())
        } else {
            (Kind::SubReg, facts.find_subreg(name)?.0.into())
        };
        Some(self.word(kind, word))
    }

    /// A pointer's width is in the data layout, so the prelude's `pointers` finds it at run time.
    fn pointer_type(&mut self, shape: Type, address_space: u32) -> Option<Value> {
        let function = self.items.externs.get_index_of("pointers")? as u16;
        let args = [shape.to_raw() as i64, address_space.into()];
        let args = args.map(|word| self.pools.expr(Expr::Word(word)));
        let args = self.pools.list(args.into());
        Some(self.value(Kind::Type, Expr::Call(function, args)))
    }

    pub(super) fn unknown_name(&self, name: &str, span: Span) -> Mistake {
        let bound = self.scope.keys().chain(self.items.definitions.keys());
        let opcodes = self.facts.opcodes().map(|opcode| self.facts.opcode_name(opcode));
        unknown(span, "name", name, bound.map(|name| spelling(name)).chain(opcodes))
    }

    /// The error for an unknown `$x`, which a TableGen user may have meant as a capture.
    pub(super) fn unknown_register(&self, name: &str, span: Span) -> Mistake {
        let known = self.facts.all_registers().map(|reg| self.facts.register_name(reg));
        let near =
            nearest(name, known).filter(|near| name.len() > 3 || near.len() > name.len() + 1);
        let hint = match near {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("`$` is for physical registers, and a capture is `%{name}`"),
        };
        span.mistake(format!("unknown register `{name}`")).hint(Some(hint))
    }

    pub(super) fn function(&self, name: &str, span: Span) -> Result<(u16, &'a Extern)> {
        let items = self.items;
        match items.externs.get_full(name) {
            Some((index, _, (_, function))) if self.may_call(function, span) => {
                Ok((index as u16, function))
            }
            Some(_) => Err(self.internal(name, span)),
            None if items.pattern(name, span).is_some() => span.fail(format!(
                "`{name}` is a pattern; use it in `match`, or as `let {name}(...) = value`"
            )),
            None => {
                let callable = items.externs.iter().filter(|(_, (_, f))| self.may_call(f, span));
                let known = callable.map(|(name, _)| name).chain(items.definitions.keys());
                Err(unknown(
                    span,
                    "function",
                    name,
                    known.chain(items.patterns.keys()).map(|n| &**n),
                ))
            }
        }
    }

    /// A user's rule may call an internal function only through a `pub` pattern or definition.
    fn may_call(&self, function: &Extern, span: Span) -> bool {
        let in_public_body = || self.items.body_around(span).is_some_and(|body| body.is_public);
        !self.is_users || function.is_public || span.layer != Layer::User && in_public_body()
    }

    fn internal(&self, name: &str, span: Span) -> Mistake {
        let public = self.items.exports.iter().map(|(name, _)| &**name);
        let public = public.filter(|name| self.items.tiers.get(name, span).is_none());
        let likeness = |other: &&str| (strsim::sorensen_dice(name, other) * 1000.0) as u32;
        let hint = public.max_by_key(likeness).map(|nearest| {
            format!("the nearest public name is `{nearest}`, and `rllc -list-vocabulary` shows all")
        });
        span.mistake(format!("`{name}` is internal to the built-in rules")).hint(hint)
    }

    /// The opcode that a match line names.
    pub(super) fn fixed_opcode(&self, term: &Term) -> Result<Opcode> {
        let Form::Name(name) = &term.form else { return term.span.fail("expected an opcode") };
        let (facts, name) = (self.facts, spelling(name));
        facts.find_opcode(name).ok_or_else(|| {
            let generic = tablegen::generic_opcode(name);
            match facts.find_opcode(&generic) {
                Some(_) => {
                    term.span.mistake(format!("unknown opcode `{name}`; did you mean `{generic}`?"))
                }
                None => unknown(
                    term.span,
                    "opcode",
                    name,
                    facts.opcodes().map(|op| facts.opcode_name(op)),
                ),
            }
        })
    }
}

/// Offers our word for one of LLVM's, or else the nearest spelling.
fn unknown<'a>(
    span: Span,
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Mistake {
    match tablegen::translation(name) {
        Some(hint) => span.mistake(format!("unknown {what} `{name}`")).hint(Some(hint)),
        None => span.unknown(what, name, known),
    }
}
