//! The expressions of rules as C++.
//!
//! An expression of a rule can fail, and one of C++ must not be reached where it would. So each comes
//! with the conditions that it needs.

use indexmap::{IndexMap, IndexSet};
use rllc_facts::Opcode;
use rllc_mir::{InstFlags, Predicate, Type};
use rllc_rules::table::{Expr, ExprId, Slot};
use rllc_rules::{Binary, Kind, Unary};

use super::pattern::{Pattern, Place, gives_truth};
use super::{Outcome, operators};
use crate::cpp::vocabulary::{EXPORT_ONLY, FLAGS, Needs, SHARED, SHORTHANDS, Sort, predicate_name};
use crate::cpp::{Integer, IntegerType, Node, template};

#[derive(Clone)]
pub(super) struct Cpp {
    pub node: Node,
    pub sort: Sort,
    /// Of an `APInt`. Widths that are known to be equal are spelled alike.
    pub width: Option<Node>,
    /// To be tested first, in this order.
    pub needs: Vec<Node>,
    /// Whether it is false, or its needs are, in some cases where the rule's expression holds. Such a
    /// condition only makes a rule fire less often, but cannot be negated.
    pub is_narrower: bool,
}

impl Cpp {
    pub fn new(node: Node, sort: Sort) -> Cpp {
        Cpp { node: shortened(node), sort, width: None, needs: Vec::new(), is_narrower: false }
    }

    pub fn truth(holds: bool) -> Cpp {
        Cpp::new(Node::name(holds.to_string()), Sort::Bool)
    }

    /// With the needs of what it is computed from, before its own.
    pub fn after(mut self, parts: &[&Cpp]) -> Cpp {
        let needs = parts.iter().flat_map(|part| &part.needs).chain(&self.needs);
        self.needs = needs.cloned().collect::<IndexSet<_>>().into_iter().collect();
        self.is_narrower |= parts.iter().any(|part| part.is_narrower);
        self
    }

    pub fn bit_width(&self) -> Node {
        self.width
            .clone()
            .unwrap_or_else(|| Node::filled("$0.getBitWidth()", std::slice::from_ref(&self.node)))
    }

    /// Unless its bounds show that it passes, it now needs `isInt<bits>` or `isUInt<bits>`.
    pub fn limited(mut self, test: &str, bits: u32) -> Cpp {
        if let (Sort::Number(own), Some(bounds)) = (self.sort, Integer::accepted_by(test, bits))
            && own.within(bounds) != own
        {
            self.needs.push(Node::Call(vec![
                Node::name(test),
                Node::number(bits.into()),
                self.node.clone(),
            ]));
            (self.sort, self.is_narrower) = (Sort::Number(own.within(bounds)), true);
        }
        self
    }
}

fn shortened(node: Node) -> Node {
    let short = SHORTHANDS.iter().find_map(|(long, short)| {
        let holes: Vec<Node> = node.fitting(&template(long))?.into_iter().cloned().collect();
        Some(Node::filled(short, &holes))
    });
    short.unwrap_or(node)
}

pub(super) fn all(conditions: impl IntoIterator<Item = Node>) -> Node {
    let open =
        conditions.into_iter().flat_map(Node::conjuncts).filter(|each| *each != Node::name("true"));
    let open: IndexSet<Node> = open.collect();
    open.into_iter().reduce(|a, b| Node::binary("&&", a, b)).unwrap_or(Node::name("true"))
}

pub(super) struct Writer<'a> {
    pub pattern: Pattern<'a>,
    /// The slots whose values are not written out anew at each use.
    pub slots: IndexMap<Slot, Cpp>,
    /// The types of new registers.
    pub new_types: IndexMap<Slot, Node>,
    /// The conditions that the code has tested by now.
    pub tested: IndexSet<Node>,
    /// The widths of the literals in the pattern, which LLVM matches up to 64 bits.
    pub short_widths: Vec<Node>,
    pub instruction_names: Vec<String>,
}

impl Writer<'_> {
    pub fn register(&self, place: Place) -> Node {
        Node::filled("$0.getReg()", &[Node::Operand(self.pattern.name(place).into())])
    }

    /// A name for a C++ variable, in LLVM's style, that hides none of the combiner's members.
    pub fn variable(&mut self, capture: &str) -> String {
        let words = capture.split('#').next().unwrap_or(capture).trim_start_matches('%').split('_');
        let capitalised =
            words.flat_map(|word| word.get(..1).map(|first| first.to_uppercase() + &word[1..]));
        let name = capitalised.collect::<String>();
        let is_taken =
            ["B", "VT", "MI", "MF", "MRI", "Helper", "State", "Register", "LLT", "APInt"]
                .contains(&&*name);
        self.pattern.fresh_name(&if is_taken { name + "Val" } else { name })
    }

    pub fn type_at(&self, place: Place) -> Node {
        Node::filled("MRI.getType($0)", &[self.register(self.pattern.types.leader(&place))])
    }

    pub fn width_of(ty: Node) -> Node {
        shortened(Node::filled("$0.getScalarSizeInBits()", &[ty]))
    }

    /// `kind` is that of a bare word.
    pub fn value(&self, id: ExprId, kind: Kind) -> Outcome<Cpp> {
        let mut value = self.untested(id, kind)?;
        let had_needs = !value.needs.is_empty();
        value.needs.retain(|need| !self.tested.contains(need));
        value.is_narrower &= !had_needs || !value.needs.is_empty() || value.sort == Sort::Bool;
        if self.short_widths.contains(&value.node) {
            value.sort = Sort::Number(Integer { most: i64::BITS.into(), ..Integer::WIDTH });
        }
        Ok(value)
    }

    fn untested(&self, id: ExprId, kind: Kind) -> Outcome<Cpp> {
        let pattern = &self.pattern;
        if let Expr::Slot(slot) = pattern.exporter.program.expr(id)
            && let Some(value) = self.slots.get(&slot)
        {
            return Ok(value.clone());
        } else if let Some(index) = pattern.instruction(id) {
            return Ok(Cpp::new(Node::Operand(self.instruction_names[index].clone()), Sort::Inst));
        } else if let Some(place) = pattern.place(id) {
            return Ok(match (pattern.kind(id), kind) {
                (Some(Kind::Operand), Kind::Operand) => {
                    Cpp::new(Node::Operand(pattern.name(place).into()), Sort::OtherOperand)
                }
                _ => Cpp::new(self.register(place), Sort::Reg),
            });
        }
        let wrapped = |text, inner: Cpp, sort| {
            Cpp::new(Node::filled(text, std::slice::from_ref(&inner.node)), sort).after(&[&inner])
        };
        Ok(match pattern.expr(id) {
            Expr::Word(word) => self.word(word, kind)?,
            Expr::TypeOf(reg) => match (pattern.place(reg), pattern.expr(reg)) {
                (Some(place), _) => Cpp::new(self.type_at(place), Sort::Type),
                (_, Expr::Slot(slot)) if let Some(ty) = self.new_types.get(&slot) => {
                    Cpp::new(ty.clone(), Sort::Type)
                }
                _ => wrapped("MRI.getType($0)", self.value(reg, Kind::Reg)?, Sort::Type),
            },
            Expr::TypeOfBits(bits) => {
                let bits = self.value(bits, Kind::Bits)?;
                wrapped("LLT::scalar($0)", Cpp { node: bits.bit_width(), ..bits }, Sort::Type)
            }
            Expr::Def(reg) => {
                wrapped("MRI.getVRegDef($0)", self.value(reg, Kind::Reg)?, Sort::Inst)
            }
            Expr::Unwrap(Kind::Pred, operand) => self.call("pred", &[operand], &[Kind::Operand])?,
            Expr::Unwrap(Kind::Int, operand) => self.call("imm", &[operand], &[Kind::Operand])?,
            Expr::Wrap(Kind::Bits, bits) => self.call("signed", &[bits], &[Kind::Bits])?,
            Expr::Wrap(kind, inner) => self.value(inner, kind)?,
            Expr::Unary(operator, operand) => self.unary(operator, operand, kind)?,
            Expr::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                operators::logic(operator, self.condition(left)?, self.condition(right)?)
            }
            Expr::Binary(operator, left, right) => {
                let outer = if gives_truth(operator) { None } else { Some(kind) };
                let shared = pattern.kind(left).or(pattern.kind(right)).or(outer);
                let kind = shared.filter(|&kind| kind != Kind::Bits).unwrap_or(Kind::Int);
                let kind = if kind == Kind::Operand { Kind::Reg } else { kind };
                operators::binary(operator, self.value(left, kind)?, self.value(right, kind)?)?
            }
            Expr::If(condition, yes, no) => {
                let kind = pattern.kind(id).unwrap_or(kind);
                operators::choice(
                    exact(self.condition(condition)?)?,
                    self.value(yes, kind)?,
                    self.value(no, kind)?,
                )?
            }
            Expr::Call(function, arguments) => {
                let function = pattern.exporter.function(function);
                self.call(
                    &function.name,
                    pattern.exporter.program.list(arguments),
                    &function.parameters,
                )?
            }
            Expr::Slot(_) | Expr::Operand(..) | Expr::Unwrap(..) => {
                return Err("it reads an operand of the target's own".into());
            }
        })
    }

    /// It has no needs: it is false where the rule's expression fails.
    pub fn condition(&self, id: ExprId) -> Outcome<Cpp> {
        let Cpp { node, needs, is_narrower, .. } = self.value(id, Kind::Bool)?;
        Ok(Cpp { is_narrower, ..Cpp::new(all(needs.into_iter().chain([node])), Sort::Bool) })
    }

    fn unary(&self, operator: Unary, operand: ExprId, kind: Kind) -> Outcome<Cpp> {
        Ok(match operator {
            Unary::Not => match exact(self.condition(operand)?)?.node {
                Node::Name(truth) if matches!(&*truth, "true" | "false") => {
                    Cpp::truth(truth == "false")
                }
                node => Cpp::new(node.negated(), Sort::Bool),
            },
            Unary::Exists => {
                let Cpp { needs, is_narrower, .. } = self.value(operand, Kind::Int)?;
                // An optional does not convert by itself.
                let tested =
                    needs.into_iter().map(|need| Node::Call(vec![Node::name("bool"), need]));
                Cpp { is_narrower, ..Cpp::new(all(tested), Sort::Bool) }
            }
            Unary::Signed => self.call("signed", &[operand], &[Kind::Bits])?,
            Unary::Negate | Unary::Complement => {
                operators::unary(operator, self.value(operand, kind)?)?
            }
        })
    }

    pub fn word(&self, word: i64, kind: Kind) -> Outcome<Cpp> {
        Ok(match kind {
            Kind::Bool => Cpp::truth(word != 0),
            Kind::Int | Kind::Bits => {
                Cpp::new(Node::number(word), Sort::Number(Integer::literal(word)))
            }
            Kind::Type => Cpp::new(type_node(Type::from_raw(word as u64)), Sort::Type),
            Kind::Pred => Cpp::new(
                Node::name(format!("CmpInst::{}", predicate_name(Predicate::ALL[word as usize]))),
                Sort::Pred,
            ),
            Kind::Flags if word < 0 => {
                Cpp::new(Node::Unary("~", flags_node(!word)?.into()), Sort::Flags)
            }
            Kind::Flags => Cpp::new(flags_node(word)?, Sort::Flags),
            Kind::Opcode => {
                let name = self.pattern.exporter.facts.opcode_name(Opcode(word as u16));
                if rllc_facts::generic().find_opcode(name).is_none() {
                    return Err(format!("its C++ would have to name the target's {name}"));
                }
                Cpp::new(Node::name(format!("TargetOpcode::{name}")), Sort::Opcode)
            }
            _ => return Err("it names a feature, register or class of the target".into()),
        })
    }

    pub fn call(&self, name: &str, arguments: &[ExprId], kinds: &[Kind]) -> Outcome<Cpp> {
        let double = |id| match self.pattern.expr(id) {
            Expr::Word(bits) => {
                Ok(Cpp::new(template(&format!("{:?}", f64::from_bits(bits as u64))), Sort::Double))
            }
            _ => Err("it computes a float".to_owned()),
        };
        match (name, arguments) {
            ("float_from_double", &[value, _]) => return double(value),
            ("is_exactly", &[float, value]) => {
                let float = self.value(float, Kind::Float)?;
                let node = Node::filled(
                    "$0.isExactlyValue($1)",
                    &[float.node.clone(), double(value)?.node],
                );
                return Ok(Cpp::new(node, Sort::Bool).after(&[&float]));
            }
            _ => {}
        }
        let holes: Vec<_> = (0..arguments.len()).map(|index| format!("${index}")).collect();
        let spelling = format!("{name}({})", holes.join(", "));
        let row = EXPORT_ONLY.iter().chain(SHARED).find(|row| row.rules == spelling);
        let row = row.ok_or_else(|| format!("{name}() has no counterpart in C++"))?;
        let mut values = Vec::new();
        for ((&argument, &kind), &sort) in arguments.iter().zip(kinds).zip(row.parameters) {
            let value = self.value(argument, kind)?;
            values.push(if sort == Sort::Number(IntegerType::Int.any()) {
                value.limited("isInt", i32::BITS)
            } else {
                value
            });
        }
        let nodes: Vec<Node> = values.iter().map(|value| value.node.clone()).collect();
        let mut result = Cpp::new(Node::filled(row.cpp, &nodes), row.result);
        if let Needs::Exactly(needs) | Needs::AtLeast(needs) = row.needs {
            let open =
                template(needs).conjuncts().into_iter().filter(|need| !is_evident(need, &values));
            result.needs = open.map(|need| Node::filled(&need.to_string(), &nodes)).collect();
            result.is_narrower = matches!(row.needs, Needs::AtLeast(_)) && !result.needs.is_empty();
        }
        result.width = match (row.result, &values[..]) {
            (Sort::Bits, [_, width]) if name != "ashr" => Some(width.node.clone()),
            (Sort::Bits, [bits, ..]) if bits.sort == Sort::Bits => bits.width.clone(),
            (Sort::Bits, [_]) => self.pattern.place(arguments[0]).map(|(index, position)| {
                Self::width_of(
                    self.type_at(
                        self.pattern
                            .register((index, if name == "int_operand" { 0 } else { position })),
                    ),
                )
            }),
            _ => None,
        };
        Ok(result.after(&values.iter().collect::<Vec<_>>()))
    }
}

/// Whether the bounds of the arguments show that a row's need holds.
fn is_evident(need: &Node, arguments: &[Cpp]) -> bool {
    let bounds = |node: &Node| match node {
        Node::Hole(index) if let Sort::Number(integer) = arguments[*index].sort => Some(integer),
        Node::Literal(text) => text.parse().ok().map(Integer::literal),
        _ => None,
    };
    let Node::Binary(operator, pair) = need else { return false };
    bounds(&pair[0])
        .zip(bounds(&pair[1]))
        .is_some_and(|(a, b)| a.decides(operator, b) == Some(true))
}

fn exact(condition: Cpp) -> Outcome<Cpp> {
    match condition.is_narrower {
        true => Err("it negates a condition that C++ can test only in part".into()),
        false => Ok(condition),
    }
}

fn flags_node(word: i64) -> Outcome<Node> {
    let flags = InstFlags::from_bits_truncate(word as u32);
    let named = FLAGS.iter().filter(|(flag, ..)| flags.contains(*flag));
    if named.clone().map(|&(flag, ..)| flag).collect::<InstFlags>() != flags {
        return Err("it has a flag that says nothing of values".into());
    }
    let names = named.map(|(_, name, _)| Node::name(format!("MachineInstr::{name}")));
    Ok(names.reduce(|a, b| Node::binary("|", a, b)).unwrap_or(Node::name("MachineInstr::NoFlags")))
}

fn type_node(ty: Type) -> Node {
    let numbers = [ty.element_bits(), ty.lanes()].map(|number| Node::number(number.into()));
    let text = match ty {
        _ if ty.is_scalable() => "LLT::scalable_vector($1, $0)",
        _ if ty.is_vector() => "LLT::fixed_vector($1, $0)",
        _ => "LLT::scalar($0)",
    };
    Node::filled(text, &numbers)
}
