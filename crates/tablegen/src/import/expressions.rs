//! C++ expressions as those of rules. `None` is for whatever is not understood exactly.

use std::sync::LazyLock;

use rllc_mir::Predicate;

use super::code::Locals;
use super::matching::{Arm, number};
use super::patterns::Code;
use crate::cpp::vocabulary::{self, Row, SHARED, Sort, flag_keywords, predicate_name};
use crate::cpp::{Integer, IntegerType, Node, Statement, template};

static TEMPLATES: LazyLock<Vec<(Node, &Row)>> =
    LazyLock::new(|| SHARED.iter().map(|row| (template(row.cpp), row)).collect());

/// APInt's comparisons, which are called as the predicates are.
const COMPARISONS: [(&str, &str); 6] =
    [("==", "eq"), ("!=", "ne"), ("<", "ult"), ("<=", "ule"), (">", "ugt"), (">=", "uge")];

#[derive(Clone)]
pub(super) struct Value {
    pub sort: Sort,
    pub text: String,
}

impl Value {
    pub fn new(sort: Sort, text: impl Into<String>) -> Value {
        Value { sort, text: text.into() }
    }

    /// As the operand of an operator.
    fn enclosed(&self) -> String {
        let mut depth = 0;
        let has_operator = self.text.chars().any(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0 && letter == ' '
        });
        if has_operator { format!("({})", self.text) } else { self.text.clone() }
    }

    /// As 64 `bits`, if it cannot be negative.
    fn word(&self) -> Option<String> {
        match self.sort {
            Sort::Word => Some(self.text.clone()),
            Sort::Number(Integer { least: 0.., .. }) => Some(format!("bits({}, 64)", self.text)),
            _ => None,
        }
    }

    fn fits(&self, parameter: Sort) -> bool {
        match (self.sort, parameter) {
            (Sort::Number(own), Sort::Number(wanted)) => own.within(wanted) == own,
            (own, wanted) => own == wanted,
        }
    }
}

pub(super) struct Translator<'a> {
    arm: &'a Arm<'a>,
    code: &'a Code,
    /// What earlier tests have shown of integers.
    bounds: Vec<(Node, Integer)>,
    /// As rules spell them.
    pub new_registers: Vec<String>,
}

impl<'a> Translator<'a> {
    pub fn new(arm: &'a Arm<'a>, code: &'a Code) -> Translator<'a> {
        Translator { arm, code, bounds: Vec::new(), new_registers: Vec::new() }
    }

    /// A condition that holds wherever the code after it runs.
    pub fn requirement(&mut self, node: &Node) -> Option<String> {
        let condition = self.condition(node)?;
        self.learn(node);
        Some(condition.text)
    }

    /// Notes what the early returns among `tests` have shown.
    pub fn assume(&mut self, tests: &[Statement], locals: &Locals) {
        for test in tests {
            if let Statement::ReturnIf(condition, _) = test {
                self.learn(&locals.resolved(condition).negated());
            }
        }
    }

    fn learn(&mut self, condition: &Node) {
        for part in condition.clone().conjuncts() {
            if let (Node::Call(_), [Node::Name(test), Node::Literal(bits), subject]) =
                (&part, part.parts())
            {
                let bounds = bits.parse().ok().and_then(|bits| Integer::accepted_by(test, bits));
                self.bounds.extend(bounds.map(|bounds| (subject.clone(), bounds)));
            }
        }
    }

    /// Whether all that it calls is in the vocabulary, which changes nothing.
    pub fn is_pure(&self, node: &Node) -> bool {
        let is_known = |callee: &Node| {
            let (Node::Name(name) | Node::Member(_, name)) = callee else { return false };
            let is_called = |row: &Row| {
                let mut words = row
                    .cpp
                    .split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
                words.any(|word| word == name) && !row.cpp.starts_with("mi_match")
            };
            IntegerType::named(name).is_some()
                || ["bool", "getOperand"].contains(&&**name)
                || Predicate::integer(name).is_some()
                || SHARED.iter().any(is_called)
        };
        !matches!(node, Node::Call(parts) if !is_known(&parts[0]))
            && node.parts().iter().all(|part| self.is_pure(part))
    }

    pub fn of_sort(&mut self, node: &Node, sort: Sort) -> Option<String> {
        self.value(node).filter(|value| value.fits(sort)).map(|value| value.text)
    }

    fn condition(&mut self, node: &Node) -> Option<Value> {
        let value = self.value(node)?;
        Some(Value::new(
            Sort::Bool,
            match value.sort {
                Sort::Bool | Sort::Present => value.text,
                Sort::Number(_) | Sort::Word => format!("{} != 0", value.enclosed()),
                Sort::Flags => format!("{} != no_flags", value.enclosed()),
                _ => return None,
            },
        ))
    }

    pub fn value(&mut self, node: &Node) -> Option<Value> {
        let mut value = self.of_any_bounds(node)?;
        if let Sort::Number(integer) = &mut value.sort {
            let known = self.bounds.iter().filter(|(subject, _)| subject == node);
            *integer = known.fold(*integer, |integer, &(_, bounds)| integer.within(bounds));
        }
        Some(value)
    }

    fn of_any_bounds(&mut self, node: &Node) -> Option<Value> {
        let mut rows = TEMPLATES
            .iter()
            .filter_map(|(template, row)| Some((node.fitting(template)?, *row)))
            .peekable();
        if let Some((holes, _)) = rows.peek().cloned() {
            // Rows that differ only in the sorts of their holes share the work on those.
            let known: Vec<_> = holes.iter().map(|hole| (*hole, self.value(hole))).collect();
            let found = rows.find_map(|(holes, row)| {
                let argument = |hole: &Node| match known.iter().find(|(each, _)| *each == hole) {
                    Some((_, value)) => value.clone(),
                    None => self.value(hole),
                };
                call(row, &holes.into_iter().map(argument).collect::<Option<Vec<_>>>()?)
            });
            if found.is_some() || known.iter().any(|(_, value)| value.is_none()) {
                return found;
            }
        }
        match node {
            Node::Literal(text) => literal(text),
            Node::Name(name) => self.constant(name),
            Node::Operand(name) => self.operand(name),
            Node::Call(parts) => self.special_call(parts),
            Node::Unary(operator, operand) => self.unary(operator, operand),
            Node::Binary(operator @ ("&&" | "||"), pair) => {
                let (left, known) = (self.condition(&pair[0])?, self.bounds.len());
                self.learn(&if *operator == "&&" {
                    pair[0].clone()
                } else {
                    pair[0].clone().negated()
                });
                let right = self.condition(&pair[1]);
                self.bounds.truncate(known);
                Some(Value::new(
                    Sort::Bool,
                    format!("{} {operator} {}", left.enclosed(), right?.enclosed()),
                ))
            }
            Node::Binary(operator, pair) => {
                binary(operator, self.value(&pair[0])?, self.value(&pair[1])?)
            }
            Node::Conditional(parts) => {
                let (condition, yes, no) =
                    (self.condition(&parts[0])?, self.value(&parts[1])?, self.value(&parts[2])?);
                let sort = match (yes.sort, no.sort) {
                    (Sort::Number(a), Sort::Number(b)) => Sort::Number(a.either(b)?),
                    (
                        a @ (Sort::Bool
                        | Sort::Bits
                        | Sort::Reg
                        | Sort::Type
                        | Sort::Pred
                        | Sort::Opcode
                        | Sort::Flags),
                        b,
                    ) if a == b => a,
                    _ => return None,
                };
                Some(Value::new(
                    sort,
                    format!("if {} then {} else {}", condition.text, yes.enclosed(), no.enclosed()),
                ))
            }
            Node::Hole(_) | Node::Member(..) | Node::Braces(_) => None,
        }
    }

    /// The name in the rule of what the code calls `${name}`.
    fn rules_name<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        match self.code.names.is_empty() {
            true => Some(name),
            false => self.code.names.get(name)?.name.as_deref(),
        }
    }

    fn operand(&self, name: &str) -> Option<Value> {
        match self.code.names.get(name).filter(|given| given.name.is_none()) {
            Some(given) => given.value.map(integer),
            None => self.arm.names.get(self.rules_name(name)?).cloned(),
        }
    }

    fn constant(&self, name: &str) -> Option<Value> {
        let (namespace, last) = name.rsplit_once("::").unwrap_or(("", name));
        Some(if matches!(name, "true" | "false") {
            Value::new(Sort::Bool, name)
        } else if self.new_registers.iter().any(|register| register == name) {
            Value::new(Sort::Reg, name)
        } else if let Some(flag) = vocabulary::flag(name) {
            Value::new(Sort::Flags, flag_keywords(flag).pop().unwrap_or("no_flags"))
        } else if namespace.contains("CmpInst") {
            let predicate =
                Predicate::ALL.into_iter().find(|&each| predicate_name(each) == last)?;
            Value::new(
                Sort::Pred,
                format!("{}{}", if predicate.is_float() { "f_" } else { "" }, predicate.name()),
            )
        } else {
            let is_opcode = !namespace.is_empty() && !namespace.ends_with("ISD");
            self.arm
                .facts
                .find_opcode(last)
                .filter(|_| is_opcode)
                .map(|_| Value::new(Sort::Opcode, last))?
        })
    }

    /// The calls that no row can describe.
    fn special_call(&mut self, parts: &[Node]) -> Option<Value> {
        match parts {
            [Node::Name(name), argument] if name == "bool" => self.condition(argument),
            [Node::Name(name), argument] => {
                let (ty, Value { sort, text }) = (IntegerType::named(name)?, self.value(argument)?);
                Some(match (sort, ty) {
                    (Sort::Number(integer), _) => {
                        Value::new(Sort::Number(integer.converted(ty)?), text)
                    }
                    (Sort::Word, IntegerType::Uint64) | (Sort::Flags | Sort::Opcode, _) => {
                        Value::new(sort, text)
                    }
                    _ => return None,
                })
            }
            [Node::Name(name), Node::Literal(bits), argument] => {
                let Integer { least, most, .. } = Integer::accepted_by(name, bits.parse().ok()?)?;
                let (value, range) = (self.value(argument)?, format!("{least}..={most}"));
                matches!(value.sort, Sort::Number(_) | Sort::Word)
                    .then(|| Value::new(Sort::Bool, format!("{} in {range}", value.enclosed())))
            }
            [Node::Member(owner, name), Node::Literal(index)] if name == "getOperand" => {
                let Node::Unary("*", pointer) = &**owner else { return None };
                let Node::Operand(inst) = &**pointer else { return None };
                let names = self.arm.operand_names.get(self.rules_name(inst)?)?;
                self.arm.names.get(names.get(index.parse::<usize>().ok()?)?.as_ref()?).cloned()
            }
            [Node::Member(owner, name), other] => {
                let predicate = Predicate::integer(name)?;
                compare_bits(
                    predicate.name(),
                    self.value(owner).filter(|own| own.sort == Sort::Bits)?,
                    self.value(other)?,
                )
            }
            _ => None,
        }
    }

    fn unary(&mut self, operator: &str, operand: &Node) -> Option<Value> {
        let value = if operator == "!" { self.condition(operand)? } else { self.value(operand)? };
        let sort = match (operator, value.sort) {
            ("!", _) | ("-", Sort::Double | Sort::Bits) | ("~", Sort::Bits | Sort::Flags) => {
                value.sort
            }
            ("-", Sort::Number(integer)) => {
                Sort::Number(Integer::literal(0).combined("-", integer)?)
            }
            _ => return None,
        };
        Some(Value::new(sort, format!("{operator}{}", value.enclosed())))
    }
}

fn integer(value: i64) -> Value {
    Value::new(Sort::Number(Integer::literal(value)), number(value))
}

fn literal(text: &str) -> Option<Value> {
    if let Some(value) = text.parse::<f64>().ok().filter(|_| text.contains(['.', 'e', 'E'])) {
        return Some(Value::new(Sort::Double, format!("{value:?}")));
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (suffix, hexadecimal) = (text[digits.len()..].to_lowercase(), digits.strip_prefix("0x"));
    let value = match hexadecimal {
        Some(digits) => i64::from_str_radix(digits, 16).ok()?,
        None => digits.parse().ok().filter(|&value| value == 0 || !digits.starts_with('0'))?,
    };
    let is_unsigned = suffix.contains('u');
    let types = [
        (IntegerType::Int, suffix.is_empty()),
        (IntegerType::Unsigned, !suffix.contains('l') && (is_unsigned || hexadecimal.is_some())),
        (IntegerType::Int64, !is_unsigned),
        (IntegerType::Uint64, true),
    ];
    let mut allowed = types.into_iter().filter(|&(_, is_allowed)| is_allowed);
    let integer = allowed.find_map(|(ty, _)| Integer::literal(value).converted(ty))?;
    Some(Value::new(Sort::Number(integer), number(value)))
}

/// The row's text for these arguments, if they are of its sorts.
fn call(row: &Row, arguments: &[Value]) -> Option<Value> {
    if !arguments.iter().zip(row.parameters).all(|(argument, &sort)| argument.fits(sort)) {
        return None;
    }
    let mut pieces = row.rules.split('$');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (argument, after) = (&arguments[piece[..1].parse::<usize>().ok()?], &piece[1..]);
        let stands_alone =
            (text.ends_with('(') || text.ends_with(", ")) && after.starts_with([')', ',']);
        let is_typed = stands_alone && argument.sort == Sort::Type;
        // A register stands for its type.
        let register = argument
            .text
            .strip_prefix("type(")
            .and_then(|rest| rest.strip_suffix(')'))
            .filter(|_| is_typed);
        text += &if stands_alone {
            register.unwrap_or(&argument.text).to_owned()
        } else {
            argument.enclosed()
        };
        text += after;
    }
    Some(Value::new(row.result, text))
}

/// An APInt against another, or against a number, which it takes at its value whatever its width.
fn compare_bits(predicate: &str, left: Value, right: Value) -> Option<Value> {
    let (text, other) = (&left.text, right.enclosed());
    let operator = COMPARISONS.iter().find(|(_, name)| name[1..] == predicate[1..])?.0;
    Some(Value::new(
        Sort::Bool,
        match (right.sort, predicate) {
            (Sort::Bits, "eq" | "ne") => format!("{} {operator} {other}", left.enclosed()),
            (Sort::Bits, _) => format!("compare({predicate}, {text}, {other})"),
            // `unsigned` fails on a huge value, and a failed condition is false.
            (Sort::Number(Integer { least: 0.., .. }), "eq" | "ult" | "ule") => {
                format!("unsigned({text}) {operator} {other}")
            }
            (Sort::Number(Integer { least: 0.., .. }), "ne") => {
                format!("!(unsigned({text}) == {other})")
            }
            (Sort::Number(Integer { least: 0.., .. }), "ugt") => {
                format!("!(unsigned({text}) <= {other})")
            }
            (Sort::Number(Integer { least: 0.., .. }), "uge") => {
                format!("!(unsigned({text}) < {other})")
            }
            (Sort::Number(_), "slt" | "sle" | "sgt" | "sge") => {
                let wide = format!("max(width({text}), 64)");
                format!("compare({predicate}, sext({text}, {wide}), bits({other}, {wide}))")
            }
            _ => return None,
        },
    ))
}

fn binary(operator: &str, left: Value, right: Value) -> Option<Value> {
    let comparison = COMPARISONS.iter().find(|(each, _)| *each == operator).map(|&(_, name)| name);
    let (is_equality, is_logic) =
        (matches!(operator, "==" | "!="), matches!(operator, "&" | "|" | "^"));
    let sort = match (left.sort, right.sort) {
        (Sort::Number(a), Sort::Number(b)) if comparison.is_some() => {
            a.either(b).map(|_| Sort::Bool)?
        }
        (Sort::Number(a), Sort::Number(b)) => Sort::Number(a.combined(operator, b)?),
        (Sort::Word, _) | (_, Sort::Word) => {
            let (left, right) =
                (Value::new(Sort::Bits, left.word()?), Value::new(Sort::Bits, right.word()?));
            return match comparison {
                Some(predicate) => compare_bits(predicate, left, right),
                None => {
                    binary(operator, left, right).map(|value| Value { sort: Sort::Word, ..value })
                }
            };
        }
        (Sort::Bits, _) if is_equality => return compare_bits(comparison?, left, right),
        (Sort::Bits, Sort::Bits) if is_logic || matches!(operator, "+" | "-" | "*") => Sort::Bits,
        (Sort::Bits, Sort::Number(Integer { least: 0.., .. })) if matches!(operator, "+" | "-") => {
            Sort::Bits
        }
        (Sort::Flags, Sort::Flags) if is_logic => Sort::Flags,
        (
            a @ (Sort::Bool | Sort::Reg | Sort::Type | Sort::Pred | Sort::Opcode | Sort::Flags),
            b,
        ) if a == b && is_equality => Sort::Bool,
        _ => return None,
    };
    Some(Value::new(sort, format!("{} {operator} {}", left.enclosed(), right.enclosed())))
}
