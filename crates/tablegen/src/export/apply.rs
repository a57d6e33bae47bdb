//! The actions of an arm, as the patterns of an `apply` or as calls of the builder.
//!
//! Patterns are what reviewers like to read, but cannot compute, and give each new instruction the
//! root's flags. So they are used only where they mean just what the rule does.

use indexmap::IndexMap;
use rllc_facts::{Intrinsic, Opcode, Property};
use rllc_mir::{InstFlags, Type, op};
use rllc_prove::possible_flags;
use rllc_rules::Kind;
use rllc_rules::table::{Action, Arg, Expr, ExprId, List, Mode, ROOT, Slot};

use super::combine_rule::{flag_names, intrinsic_name, value_type};
use super::expressions::{Cpp, Writer};
use super::pattern::{Pattern, Place};
use super::{Outcome, operators};
use crate::cpp::Node;
use crate::cpp::vocabulary::Sort;
use crate::cpp::vocabulary::builder::*;
use crate::type_classes::type_index;

#[derive(Default)]
pub(super) struct Patterns {
    pub lines: Vec<String>,
    /// The matched registers that `GIReplaceReg` is given.
    pub replacements: Vec<[Place; 2]>,
    /// By slot, the type of each new register, and its name or else its constant value.
    new: IndexMap<Slot, (String, Result<String, i64>)>,
    /// The root's results that have been defined or replaced.
    settled: Vec<Place>,
}

impl Pattern<'_> {
    pub(super) fn arguments(&self, list: List) -> Vec<Arg> {
        let program = &self.exporter.program;
        program.list(list).iter().map(|&arg| program.args[arg as usize]).collect()
    }

    pub(super) fn root_result(&self, id: ExprId) -> Option<Place> {
        self.place(id)
            .filter(|&(index, position)| index == 0 && position < self.instructions[0].results)
    }

    /// The slot of a register that the arm builds.
    pub(super) fn new_register(&self, id: ExprId) -> Option<Slot> {
        match self.expr(id) {
            Expr::Wrap(Kind::Reg, inner) => self.new_register(inner),
            Expr::Slot(slot) => Some(slot),
            _ => None,
        }
    }

    fn touches_memory(&self, opcode: Opcode) -> bool {
        let info = self.exporter.facts.opcode(opcode);
        info.is(Property::MayLoad) || info.is(Property::MayStore)
    }

    /// Whether it is the root, which is erased last, or one that goes by itself once it is dead.
    pub(super) fn needs_no_erasing(&self, inst: ExprId) -> bool {
        self.instruction(inst).is_some_and(|index| {
            index == 0 || !self.touches_memory(self.instructions[index].opcode)
        })
    }
}

/// `present` and `absent` are what the match says of the root's flags.
pub(super) fn as_patterns(
    pattern: &mut Pattern<'_>,
    present: InstFlags,
    absent: InstFlags,
) -> Option<Patterns> {
    let inherited = present | (possible_flags(pattern.arm.root) - absent);
    let mut all = Patterns::default();
    for &action in &pattern.arm.actions {
        match action {
            Action::Build { mode: Mode::Build | Mode::Raw | Mode::Update(ROOT), .. } => {
                all.build(pattern, action, inherited)?
            }
            Action::Constant { dest, kind: Kind::Int, value, .. }
                if let Expr::Word(number) = pattern.expr(value) =>
            {
                match pattern.exporter.program.args[dest as usize] {
                    Arg::Fresh { slot, ty, .. } => {
                        _ = all.new.insert(slot, (all.type_name(pattern, ty?)?, Err(number)))
                    }
                    Arg::Def(result) => all.copy_number(pattern, result, number)?,
                    _ => return None,
                }
            }
            Action::Replace { old, new } => {
                match pattern.new_register(new).and_then(|slot| all.new.get(&slot)) {
                    Some(&(_, Err(number))) => all.copy_number(pattern, old, number)?,
                    _ => {
                        let (old, name) =
                            (pattern.root_result(old)?, all.input(pattern, new, false)?);
                        all.lines.push(format!("(GIReplaceReg ${}, {name})", pattern.name(old)));
                        all.replacements.extend(pattern.place(new).map(|new| [old, new]));
                        all.settled.push(old);
                    }
                }
            }
            Action::Erase(inst) if pattern.needs_no_erasing(inst) => {}
            _ => return None,
        }
    }
    all.lines.extend(all.lines.is_empty().then(|| "(GIEraseRoot)".to_owned()));
    (all.settled.len() == pattern.instructions[0].results).then_some(all)
}

impl Patterns {
    fn copy_number(&mut self, pattern: &Pattern<'_>, result: ExprId, number: i64) -> Option<()> {
        let result = pattern.root_result(result)?;
        self.lines
            .push(format!("(COPY ${0}, (GITypeOf<\"${0}\"> {number}))", pattern.name(result)));
        self.settled.push(result);
        Some(())
    }

    fn type_name(&self, pattern: &Pattern<'_>, ty: ExprId) -> Option<String> {
        match pattern.expr(ty) {
            Expr::Word(ty) => value_type(Type::from_raw(ty as u64)),
            Expr::TypeOf(reg) if let Some(place) = pattern.place(reg) => {
                Some(format!("GITypeOf<\"${}\">", pattern.name(place)))
            }
            Expr::TypeOf(reg) => Some(self.new.get(&pattern.new_register(reg)?)?.0.clone()),
            _ => None,
        }
    }

    /// A number needs no type if `is_implied`.
    fn input(&self, pattern: &Pattern<'_>, id: ExprId, is_implied: bool) -> Option<String> {
        let named = |place| format!("${}", pattern.name(place));
        if let Some(place) = pattern.place(id) {
            return pattern.root_result(id).is_none().then(|| named(place));
        }
        match pattern.expr(id) {
            Expr::Wrap(Kind::Int, inner) if let Expr::Word(number) = pattern.expr(inner) => {
                Some(number.to_string())
            }
            Expr::Wrap(Kind::Int | Kind::Pred, inner) => {
                match (pattern.call(inner), pattern.expr(inner)) {
                    (Some(("imm" | "pred", &[operand])), _) | (_, Expr::Unwrap(_, operand)) => {
                        pattern.place(operand).map(named)
                    }
                    _ => None,
                }
            }
            _ => Some(match self.new.get(&pattern.new_register(id)?)? {
                (_, Ok(name)) => format!("${name}"),
                (_, Err(number)) if is_implied => number.to_string(),
                (ty, Err(number)) => format!("({ty} {number})"),
            }),
        }
    }

    fn build(
        &mut self,
        pattern: &mut Pattern<'_>,
        action: Action,
        inherited: InstFlags,
    ) -> Option<()> {
        let Action::Build { mode, opcode, args, flags, .. } = action else { return None };
        let Expr::Word(opcode) = pattern.expr(opcode) else { return None };
        let (opcode, arguments) = (Opcode(opcode as u16), pattern.arguments(args));
        let info = pattern.exporter.facts.opcode(opcode);
        let is_roots = |flags| matches!(pattern.call(flags), Some(("flags", &[inst])) if pattern.instruction(inst) == Some(0));
        let own = match flags.map(|flags| (pattern.expr(flags), is_roots(flags))) {
            Some((Expr::Word(word), _)) => Some(InstFlags::from_bits_truncate(word as u32)),
            None if mode != Mode::Update(ROOT) => Some(InstFlags::empty()),
            Some((_, true)) | None => None,
            Some((_, false)) => return None,
        };
        let meaningful =
            if opcode.is_target_specific() { InstFlags::all() } else { possible_flags(opcode) };
        let gains_flag = own.is_some_and(|own| (inherited - own).intersects(meaningful));
        if gains_flag
            || pattern.touches_memory(opcode)
            || matches!(opcode, op::G_CONSTANT | op::G_FCONSTANT)
        {
            return None;
        }
        let results = arguments.iter().take_while(|arg| !matches!(arg, Arg::Use(_))).count();
        let (mut name, mut operands) = (info.name().to_owned(), Vec::new());
        for (position, &argument) in arguments.iter().enumerate() {
            let index = type_index(info, results, position);
            let is_matched = |(at, arg): (usize, &Arg)| {
                matches!(*arg, Arg::Def(id) | Arg::Use(id) if pattern.place(id).is_some())
                    && type_index(info, results, at) == index
            };
            let is_implied = index.is_some()
                && !info.is(Property::Variadic)
                && arguments.iter().enumerate().any(is_matched);
            match argument {
                Arg::Def(result) => {
                    self.settled.push(pattern.root_result(result)?);
                    operands.push(format!("${}", pattern.name(pattern.place(result)?)));
                }
                Arg::Fresh { slot, ty, class: None, bank: None } => {
                    let (ty, name) = (self.type_name(pattern, ty?)?, pattern.fresh_name("new"));
                    operands.push(format!("{ty}:${name}"));
                    self.new.insert(slot, (ty, Ok(name)));
                }
                Arg::Use(id) if let Expr::Wrap(Kind::Intrinsic, inner) = pattern.expr(id) => {
                    let Expr::Word(intrinsic) = pattern.expr(inner) else { return None };
                    name = intrinsic_name(pattern.exporter, Intrinsic(intrinsic as u32));
                }
                Arg::Use(id) => operands.push(self.input(pattern, id, is_implied)?),
                _ => return None,
            }
        }
        let flags = flag_names(own.unwrap_or_default())?;
        operands.extend((!flags.is_empty()).then(|| format!("(MIFlags {})", flags.join(", "))));
        self.lines.push(format!("({name} {})", operands.join(", ")));
        Some(())
    }
}

/// Statements of C++.
pub(super) fn as_calls(writer: &mut Writer<'_>) -> Outcome<Vec<String>> {
    let mut calls = Calls { writer, lines: Vec::new() };
    for &action in &calls.writer.pattern.arm.actions {
        let call = calls.action(action)?;
        calls.lines.extend(call.map(|call| format!("{call};")));
    }
    if calls.lines.iter().any(|line| line.contains("MRI.hasOne") || line.contains("MRI.use_")) {
        return Err("what it builds depends on a number of uses".into());
    }
    let root = Node::Operand(calls.writer.instruction_names[0].clone());
    calls.lines.push(format!("{};", Node::filled(ERASE, &[root])));
    Ok(calls.lines)
}

struct Calls<'a, 'pattern> {
    writer: &'a mut Writer<'pattern>,
    lines: Vec<String>,
}

impl Calls<'_, '_> {
    fn value(&self, id: ExprId, kind: Kind) -> Outcome<Cpp> {
        let value = self.writer.value(id, kind)?;
        if value.needs.is_empty() {
            Ok(value)
        } else {
            Err("it builds with a value that C++ may not have".into())
        }
    }

    fn node(&self, id: ExprId, kind: Kind) -> Outcome<Node> {
        self.value(id, kind).map(|value| value.node)
    }

    fn action(&mut self, action: Action) -> Outcome<Option<Node>> {
        let pattern = &self.writer.pattern;
        Ok(Some(match action {
            Action::Build { mode: Mode::Update(slot), .. } if slot != ROOT => {
                return Err("it edits an instruction other than its root".into());
            }
            Action::Build { mode, opcode, args, flags, .. } => {
                self.build(opcode, args, flags, mode == Mode::Update(ROOT))?
            }
            Action::Constant { dest, kind, value, .. } => {
                let (dest, value) =
                    (pattern.exporter.program.args[dest as usize], self.value(value, kind)?);
                let (result, ty) = self.result(dest)?;
                let width = Writer::width_of(ty);
                match value.sort {
                    Sort::Double | Sort::Float => {
                        Node::filled(FLOAT_CONSTANT, &[result, value.node])
                    }
                    Sort::Bits if value.bit_width() != width => Node::filled(
                        CONSTANT,
                        &[result, Node::filled("$0.sextOrTrunc($1)", &[value.node, width])],
                    ),
                    _ => Node::filled(CONSTANT, &[result, value.node]),
                }
            }
            Action::Replace { old, new } => {
                Node::filled(REPLACE, &[self.result(Arg::Def(old))?.0, self.node(new, Kind::Reg)?])
            }
            Action::Erase(inst) if pattern.needs_no_erasing(inst) => return Ok(None),
            Action::Call { slot, action, args } => {
                let (name, arguments) =
                    (&*pattern.exporter.function(action).name, pattern.exporter.program.list(args));
                let (dest, extend, source) = match (name, arguments) {
                    ("resize_into", &[dest, extend, source]) => (Arg::Def(dest), extend, source),
                    ("resized", &[extend, source, ty]) => {
                        (Arg::Fresh { slot, ty: Some(ty), class: None, bank: None }, extend, source)
                    }
                    _ => return Err(format!("it calls {name}(), which is in Rust")),
                };
                Node::filled(
                    RESIZE,
                    &[
                        self.node(extend, Kind::Opcode)?,
                        self.result(dest)?.0,
                        self.node(source, Kind::Reg)?,
                    ],
                )
            }
            _ => return Err("it erases an access, or marks or constrains a register".into()),
        }))
    }

    /// The register and its type.
    fn result(&mut self, dest: Arg) -> Outcome<(Node, Node)> {
        match dest {
            Arg::Def(result) if let Some(place) = self.writer.pattern.root_result(result) => {
                Ok((self.writer.register(place), self.writer.type_at(place)))
            }
            Arg::Fresh { slot, ty: Some(ty), class: None, bank: None } => {
                let (ty, name) = (self.node(ty, Kind::Type)?, self.writer.variable("new"));
                self.lines.push(format!(
                    "const Register {name} = {};",
                    Node::filled(NEW_REGISTER, std::slice::from_ref(&ty))
                ));
                self.writer.slots.insert(slot, Cpp::new(Node::name(&name), Sort::Reg));
                self.writer.new_types.insert(slot, ty.clone());
                Ok((Node::Name(name), ty))
            }
            _ => {
                Err("it defines a register that is neither the root's nor a new generic one".into())
            }
        }
    }

    fn build(
        &mut self,
        opcode: ExprId,
        args: List,
        flags: Option<ExprId>,
        keeps_flags: bool,
    ) -> Outcome<Node> {
        let pattern = &self.writer.pattern;
        if matches!(pattern.expr(opcode), Expr::Word(opcode) if pattern.touches_memory(Opcode(opcode as u16)))
        {
            return Err("it builds a memory access".into());
        }
        let (mut results, mut inputs) = (Vec::new(), Vec::new());
        for argument in pattern.arguments(args) {
            let Arg::Use(id) = argument else {
                results.push(self.result(argument)?.0);
                continue;
            };
            let is_bare = self.writer.pattern.kind(id) == Some(Kind::Operand)
                && !matches!(self.writer.pattern.expr(id), Expr::Wrap(..));
            let value = self.value(id, Kind::Reg)?;
            inputs.push(match value.sort {
                Sort::Number(_) => operators::signed(value).node,
                Sort::Reg | Sort::Pred if !is_bare => value.node,
                _ => return Err("it passes on an operand of unknown kind".into()),
            });
        }
        let roots = || {
            Node::filled(
                "$0->getFlags()",
                &[Node::Operand(self.writer.instruction_names[0].clone())],
            )
        };
        let flags = flags
            .map(|flags| self.node(flags, Kind::Flags))
            .transpose()?
            .or_else(|| keeps_flags.then(roots));
        let text = if flags.is_some() { BUILD_WITH_FLAGS } else { BUILD };
        let parts = [self.node(opcode, Kind::Opcode)?, Node::Braces(results), Node::Braces(inputs)];
        Ok(Node::filled(text, &parts.into_iter().chain(flags).collect::<Vec<_>>()))
    }
}
