//! One arm as the arguments of a `GICombineRule`.

use indexmap::IndexMap;
use rllc_facts::Intrinsic;
use rllc_mir::{InstFlags, Type};
use rllc_rules::table::{Expr, ExprId, Slot, Step};
use rllc_rules::{Binary, CheckedArm, Kind};

use super::expressions::{Cpp, Writer};
use super::pattern::{Pattern, Place};
use super::{Exporter, Outcome, apply, operators};
use crate::cpp::Integer;
use crate::cpp::Node;
use crate::cpp::vocabulary::{FLAGS, Sort};

enum Test {
    Require(Node),
    Declare(String, Node),
}

/// The match of one arm.
struct Match<'a> {
    writer: Writer<'a>,
    tests: Vec<Test>,
    types: IndexMap<Place, String>,
    /// For each instruction, the flags that it must have and those that it must not.
    flags: Vec<[InstFlags; 2]>,
}

pub(super) fn body(exporter: &Exporter<'_>, arm: &CheckedArm) -> Outcome<String> {
    let mut matched = Match::new(Pattern::new(exporter, arm)?);
    matched.writer.pattern.tests.clone().into_iter().try_for_each(|step| matched.add_step(step))?;
    let [present, absent] = matched.flags[0];
    let (keyword, code, rest) =
        match apply::as_patterns(&mut matched.writer.pattern, present, absent) {
            Some(applied) => {
                // `GIReplaceReg` makes this test itself.
                let implied = |[old, new]: [Place; 2]| {
                    Node::filled(
                        "canReplaceReg($0, $1, MRI)",
                        &[old, new].map(|place| matched.writer.register(place)),
                    )
                };
                let implied: Vec<Node> = applied.replacements.into_iter().map(implied).collect();
                matched
                    .tests
                    .retain(|test| !matches!(test, Test::Require(node) if implied.contains(node)));
                (
                    "match",
                    matched.guard(),
                    format!(",\n  (apply {})", applied.lines.join(",\n         ")),
                )
            }
            None => {
                let calls = apply::as_calls(&mut matched.writer)?;
                ("combine", Some(matched.statements(calls)), String::new())
            }
        };
    let later = format!("{}{rest}", code.as_deref().unwrap_or_default());
    let pattern = &matched.writer.pattern;
    let root = if pattern.instructions[0].results == 0 {
        &matched.writer.instruction_names[0]
    } else {
        pattern.name((0, 0))
    };
    let lines = (0..pattern.instructions.len())
        .rev()
        .map(|index| matched.instruction(index, &format!("${root} {later}")));
    let indent = format!("\n{:width$}", "", width = keyword.len() + "  ( ".len());
    let lines: Vec<String> = lines.chain(code.map(|code| code.replace('\n', &indent))).collect();
    Ok(format!("  (defs root:${root}),\n  ({keyword} {}){rest}", lines.join(&format!(",{indent}"))))
}

/// The `ValueType` for a type, if TableGen is sure to have one.
pub(super) fn value_type(ty: Type) -> Option<String> {
    let (lanes, bits) = (ty.lanes(), ty.element_bits());
    match (lanes, bits) {
        _ if ty.has_pointers() || ty.is_scalable() => None,
        (1, 1 | 8 | 16 | 32 | 64 | 128) => Some(format!("i{bits}")),
        (2 | 4 | 8 | 16, 1 | 8 | 16 | 32 | 64) => Some(format!("v{lanes}i{bits}")),
        _ => None,
    }
}

/// Their names in Combine.td, if it has all of them.
pub(super) fn flag_names(flags: InstFlags) -> Option<Vec<&'static str>> {
    let named = FLAGS.iter().filter(|&&(flag, _, is_defined)| is_defined && flags.contains(flag));
    let names: Vec<_> = named.map(|&(_, name, _)| name).collect();
    (names.len() == flags.bits().count_ones() as usize).then_some(names)
}

pub(super) fn intrinsic_name(exporter: &Exporter<'_>, intrinsic: Intrinsic) -> String {
    exporter.facts.intrinsic_name(intrinsic).replacen("llvm.", "int_", 1).replace('.', "_")
}

fn mentions(text: &str, name: &str) -> bool {
    let names = text.split('$').skip(1).map(|tail| tail.trim_start_matches('{'));
    names
        .filter_map(|tail| tail.strip_prefix(name))
        .any(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
}

impl<'a> Match<'a> {
    fn new(mut pattern: Pattern<'a>) -> Match<'a> {
        let count = pattern.instructions.len();
        let name = |index| match index {
            0 => pattern.fresh_name("mi"),
            _ => pattern.fresh_name(&format!("{}_mi", pattern.name((index, 0)))),
        };
        let instruction_names = (0..count).map(name).collect();
        let (slots, new_types, tested, short_widths, tests, types) = Default::default();
        let writer = Writer { pattern, slots, new_types, tested, short_widths, instruction_names };
        let mut matched = Match { writer, tests, types, flags: vec![Default::default(); count] };
        for (place, (number, slot, may_be_splat)) in matched.writer.pattern.literals.clone() {
            let ty = matched.writer.type_at(place);
            let (width, number) = (
                Writer::width_of(ty.clone()),
                Cpp::new(Node::number(number), Sort::Number(Integer::literal(number))),
            );
            matched.writer.slots.insert(slot, operators::as_bits(number, width.clone()));
            matched.writer.short_widths.push(width);
            if !may_be_splat {
                matched.require(Node::filled("!$0.isVector()", &[ty]));
            }
        }
        matched
    }

    fn require(&mut self, condition: Node) {
        for part in condition.conjuncts() {
            if part != Node::name("true") && self.writer.tested.insert(part.clone()) {
                self.tests.push(Test::Require(part));
            }
        }
    }

    fn add_step(&mut self, step: Step) -> Outcome<()> {
        let (writer, pattern) = (&self.writer, &self.writer.pattern);
        if let Some((index, is_absent, flags)) = self.flag_test(step) {
            self.flags[index][usize::from(is_absent)] |= flags;
            return Ok(());
        }
        let is = |value: Cpp, word, kind| {
            operators::binary(Binary::Equal, value, writer.word(word, kind)?)
        };
        let condition = match step {
            Step::Type { reg, ty } => {
                match (pattern.place_of_slot(reg), value_type(Type::from_raw(ty))) {
                    (Some(place), Some(name)) if !pattern.literals.contains_key(&place) => {
                        self.types.insert(place, name);
                        return Ok(());
                    }
                    (Some(place), _) => {
                        is(Cpp::new(writer.type_at(place), Sort::Type), ty as i64, Kind::Type)?
                    }
                    (None, _) => {
                        return Err("it tests the type of a register that it computes".into());
                    }
                }
            }
            Step::Is { value, word } => {
                let kind = pattern.kind(value).unwrap_or(Kind::Int);
                is(writer.value(value, kind)?, word, kind)?
            }
            Step::Check(condition) => writer.value(condition, Kind::Bool)?,
            Step::Bind { slot, value } => {
                return self.bind(
                    slot,
                    self.writer.value(value, Kind::Int),
                    pattern.kind(value).is_some(),
                );
            }
            Step::Call { slot, function, args } => {
                let (function, arguments) =
                    (pattern.exporter.function(function), pattern.exporter.program.list(args));
                let names = if function.name == "known_bits" {
                    vec!["known_zeros", "known_ones"]
                } else {
                    vec![&*function.name]
                };
                for (slot, name) in (slot..).zip(names) {
                    self.bind(slot, self.writer.call(name, arguments, &function.parameters), true)?;
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        condition.needs.into_iter().chain([condition.node]).for_each(|part| self.require(part));
        Ok(())
    }

    /// If `MIFlags` can make the test: of which instruction, whether the flags must be absent, and which.
    fn flag_test(&self, step: Step) -> Option<(usize, bool, InstFlags)> {
        let pattern = &self.writer.pattern;
        let (inst, is_absent, flags): (ExprId, _, _) = match step {
            Step::Check(test) if let ("has_flags", &[inst, flags]) = pattern.call(test)? => {
                (inst, false, flags)
            }
            Step::Is { value, word: 0 }
                if let Expr::Binary(Binary::BitAnd, all, flags) = pattern.expr(value)
                    && let ("flags", &[inst]) = pattern.call(all)? =>
            {
                (inst, true, flags)
            }
            _ => return None,
        };
        let Expr::Word(word @ 0..) = pattern.expr(flags) else { return None };
        let flags = InstFlags::from_bits_truncate(word as u32);
        flag_names(flags).and(Some((pattern.instruction(inst)?, is_absent, flags)))
    }

    /// Tests what a slot's value needs. An optional, or a number with a name, gets a variable. Unless
    /// `has_kind`, the value is spelled only where it is used, which tells what its words are.
    fn bind(&mut self, slot: Slot, value: Outcome<Cpp>, has_kind: bool) -> Outcome<()> {
        let mut value = value?;
        let capture = self.writer.pattern.capture(slot);
        for mut need in std::mem::take(&mut value.needs) {
            if value.node.contains(&Node::Unary("*", need.clone().into())) {
                let variable = self.declare(capture.unwrap_or("constant"), need.clone());
                value.node = value.node.replaced(&|part| (*part == need).then(|| variable.clone()));
                self.writer.tested.insert(std::mem::replace(&mut need, variable));
            }
            self.require(need);
        }
        if let (Sort::Bits | Sort::Number(_), Some(name), Node::Call(_) | Node::Binary(..)) =
            (value.sort, capture, &value.node)
        {
            value.node = self.declare(name, value.node);
        }
        if has_kind {
            self.writer.slots.insert(slot, Cpp { is_narrower: false, ..value });
        }
        Ok(())
    }

    fn declare(&mut self, capture: &str, value: Node) -> Node {
        let name = self.writer.variable(capture);
        self.tests.push(Test::Declare(name.clone(), value));
        Node::Name(name)
    }

    /// The code of a `match`, if it needs any.
    fn guard(&self) -> Option<String> {
        let plain = self.tests.iter().map(|test| match test {
            Test::Require(condition) => Some(condition.clone()),
            Test::Declare(..) => None,
        });
        let Some(conditions) = plain.collect::<Option<Vec<_>>>() else {
            return Some(self.statements(Vec::new()));
        };
        let spell = |condition: Node| match condition {
            Node::Binary("||", _) | Node::Conditional(_) => format!("({condition})"),
            _ => condition.to_string(),
        };
        let conditions: Vec<String> = conditions.into_iter().map(spell).collect();
        (!conditions.is_empty())
            .then(|| format!("[{{ return {}; }}]", conditions.join(" &&\n          ")))
    }

    /// The tests as early returns, and then `calls`.
    fn statements(&self, calls: Vec<String>) -> String {
        let tests = self.tests.iter().map(|test| match test {
            Test::Require(condition) => {
                format!("if ({})\n    return false;", condition.clone().negated())
            }
            Test::Declare(name, value) => format!("const auto {name} = {value};"),
        });
        format!(
            "[{{\n  {}\n  return true;\n}}]",
            tests.chain(calls).collect::<Vec<_>>().join("\n  ")
        )
    }

    /// The names of literals and of the instruction are left out unless `later` mentions them.
    fn instruction(&self, index: usize, later: &str) -> String {
        let pattern = &self.writer.pattern;
        let operand = |place: Place| {
            let (place, name) = (pattern.register(place), pattern.name(place));
            match (pattern.literals.get(&place), self.types.get(&place)) {
                (Some((number, ..)), _) if mentions(later, name) => format!("{number}:${name}"),
                (Some((number, ..)), _) => number.to_string(),
                (_, Some(ty)) => format!("{ty}:${name}"),
                _ => format!("${name}"),
            }
        };
        let mut operands: Vec<_> =
            pattern.operands().filter(|place| place.0 == index).map(operand).collect();
        let [present, absent] =
            self.flags[index].map(|flags| flag_names(flags).unwrap_or_default().join(", "));
        let absent = (!absent.is_empty()).then(|| format!("(not {absent})"));
        let flags: Vec<String> =
            Some(present).filter(|names| !names.is_empty()).into_iter().chain(absent).collect();
        operands.extend((!flags.is_empty()).then(|| format!("(MIFlags {})", flags.join(", "))));
        let (matched, own) = (&pattern.instructions[index], &self.writer.instruction_names[index]);
        let opcode = match matched.intrinsic {
            Some(intrinsic) => intrinsic_name(pattern.exporter, intrinsic),
            None => pattern.exporter.facts.opcode_name(matched.opcode).to_owned(),
        };
        let name = mentions(later, own).then(|| format!(":${own}"));
        format!("({opcode} {}){}", operands.join(", "), name.unwrap_or_default())
    }
}
