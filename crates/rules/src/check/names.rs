//! What a bare name stands for, when no pattern has bound it.

use rllc_facts::Opcode;
use rllc_mir::{InstFlags, Predicate, Type};

use super::{Checker, Value};
use crate::Kind;
use crate::source::{Mistake, Result, Span};
use crate::syntax::{Extern, Form, Term};
use crate::table::{Expr, ROOT};

/// The shape and element of `s32`, `p0`, `v4s16` or `nxv2p1`: a shape of `s1`, whether the element
/// is a pointer, and its width or address space.
fn parse_type(name: &str) -> Option<(Type, bool, u32)> {
    let split = name.rfind(['s', 'p'])?;
    let (shape, element) = name.split_at(split);
    let lanes = |digits: &str| digits.parse::<u16>().ok().filter(|&lanes| lanes > 0).map(u32::from);
    let shape = match (shape.strip_prefix("nxv"), shape.strip_prefix('v')) {
        (Some(digits), _) => Type::scalable(lanes(digits)?, Type::S1),
        (_, Some(digits)) => Type::vector(lanes(digits)?, Type::S1),
        _ => shape.is_empty().then_some(Type::S1)?,
    };
    let (is_pointer, number) = (element.starts_with('p'), element[1..].parse::<u16>().ok()?);
    (is_pointer || number > 0).then_some((shape, is_pointer, number.into()))
}

/// The type that rules call `name`, given the pointer of each address space.
pub fn named_type(name: &str, pointer: impl Fn(u32) -> Type) -> Option<Type> {
    let (shape, is_pointer, number) = parse_type(name)?;
    Some(shape.with_element(if is_pointer { pointer(number) } else { Type::scalar(number) }))
}

/// A constant that is the same on every target.
pub(crate) fn plain_constant(name: &str) -> Option<(Kind, i64)> {
    let float_predicate = || Predicate::float(name.strip_prefix("f_")?);
    Some(if let Some(truth) = ["false", "true"].iter().position(|&word| word == name) {
        (Kind::Bool, truth as i64)
    } else if name == "no_flags" {
        (Kind::Flags, 0)
    } else if let Some(flag) = InstFlags::from_keyword(name) {
        (Kind::Flags, flag.bits().into())
    } else if let Some(predicate) = Predicate::integer(name).or_else(float_predicate) {
        (Kind::Pred, predicate as i64)
    } else {
        let (shape, _, width) = parse_type(name).filter(|&(_, is_pointer, _)| !is_pointer)?;
        (Kind::Type, shape.with_element_bits(width).to_raw() as i64)
    })
}

impl<'a> Checker<'a> {
    pub(super) fn constant(&mut self, name: &str) -> Option<Value> {
        let facts = self.facts;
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
        let bound = self.scope.keys().chain(self.items.definitions.keys()).map(|name| &**name);
        let opcodes = self.facts.opcodes().map(|opcode| self.facts.opcode_name(opcode));
        span.unknown("name", name, bound.chain(opcodes))
    }

    pub(super) fn function(&self, name: &str, span: Span) -> Result<(u16, &'a Extern)> {
        let items = self.items;
        let known = items.externs.keys().chain(items.definitions.keys()).map(|name| &**name);
        let found =
            items.externs.get_full(name).ok_or_else(|| span.unknown("function", name, known));
        found.map(|(index, _, (_, function))| (index as u16, function))
    }

    /// The opcode that a match line names.
    pub(super) fn fixed_opcode(&self, term: &Term) -> Result<Opcode> {
        let Form::Name(name) = &term.form else { return term.span.fail("expected an opcode") };
        let known = self.facts.opcodes().map(|opcode| self.facts.opcode_name(opcode));
        self.facts.find_opcode(name).ok_or_else(|| term.span.unknown("opcode", name, known))
    }
}
