//! The operators of rules in C++, on integers that neither wrap nor change their sign, and on APInts.

use rllc_rules::{Binary, Unary};

use super::Outcome;
use super::expressions::{Cpp, all};
use super::pattern::gives_truth;
use crate::cpp::vocabulary::Sort;
use crate::cpp::{Integer, IntegerType, Node};

/// The bits of the amounts by which an `int64_t` can be shifted.
const AMOUNT_BITS: u32 = 6;

pub(super) fn logic(operator: Binary, left: Cpp, right: Cpp) -> Cpp {
    let [decisive, neutral] =
        [operator == Binary::Or, operator == Binary::And].map(|truth| Cpp::truth(truth).node);
    let node = match (&left.node, &right.node) {
        (a, b) if *a == decisive || *b == decisive => decisive,
        (only, other) | (other, only) if *other == neutral => only.clone(),
        (a, b) => Node::binary(operator.symbol(), a.clone(), b.clone()),
    };
    Cpp::new(node, Sort::Bool).after(&[&left, &right])
}

pub(super) fn unary(operator: Unary, operand: Cpp) -> Outcome<Cpp> {
    let number = |value| Cpp::new(Node::number(value), Sort::Number(Integer::literal(value)));
    match (operator, operand.sort) {
        (Unary::Negate, Sort::Number(_)) => binary(Binary::Subtract, number(0), operand),
        (_, Sort::Number(_)) => binary(Binary::BitXor, operand, number(-1)),
        _ => {
            let symbol = if operator == Unary::Negate { "-" } else { "~" };
            Ok(Cpp { node: Node::Unary(symbol, operand.node.into()), ..operand })
        }
    }
}

pub(super) fn binary(operator: Binary, left: Cpp, right: Cpp) -> Outcome<Cpp> {
    match (left.sort, right.sort) {
        (Sort::Number(_), Sort::Number(_)) => on_numbers(operator, left, right),
        (Sort::Bits, _) | (_, Sort::Bits) => Ok(on_bits(operator, left, right)),
        (sort, _) => {
            let node = Node::binary(operator.symbol(), left.node.clone(), right.node.clone());
            let result = match operator {
                Binary::Equal | Binary::NotEqual if left.node == right.node => {
                    Cpp::truth(operator == Binary::Equal)
                }
                _ => Cpp::new(node, if gives_truth(operator) { Sort::Bool } else { sort }),
            };
            Ok(result.after(&[&left, &right]))
        }
    }
}

pub(super) fn choice(condition: Cpp, mut yes: Cpp, mut no: Cpp) -> Outcome<Cpp> {
    let mut sort = yes.sort;
    if let Sort::Number(_) = sort {
        if bounds(&yes).either(bounds(&no)).is_none() {
            (yes, no) = (signed(yes), signed(no));
        }
        sort = Sort::Number(bounds(&yes).either(bounds(&no)).ok_or(OVERFLOW)?);
    }
    let choose = |yes, no| Node::Conditional(Box::new([condition.node.clone(), yes, no]));
    let tested = |needs: Vec<Node>| {
        all(needs.into_iter().map(|need| Node::Call(vec![Node::name("bool"), need])))
    };
    let has_needs = !yes.needs.is_empty() || !no.needs.is_empty();
    Ok(Cpp {
        node: choose(yes.node, no.node),
        sort,
        width: yes.width.filter(|width| no.width.as_ref() == Some(width)),
        needs: has_needs.then(|| choose(tested(yes.needs), tested(no.needs))).into_iter().collect(),
        is_narrower: yes.is_narrower || no.is_narrower,
    })
}

const OVERFLOW: &str = "its arithmetic could overflow in C++";

fn bounds(number: &Cpp) -> Integer {
    if let Sort::Number(integer) = number.sort { integer } else { IntegerType::Int64.any() }
}

/// As an `int64_t`.
pub(super) fn signed(number: Cpp) -> Cpp {
    match bounds(&number) {
        Integer { ty: IntegerType::Int64, .. } => number,
        own => Cpp {
            node: Node::Call(vec![Node::name("int64_t"), number.node]),
            sort: Sort::Number(Integer { ty: IntegerType::Int64, ..own }),
            ..number
        },
    }
}

/// Tries the operands as they are, then as `int64_t`s, and then only where they are small.
fn on_numbers(operator: Binary, left: Cpp, right: Cpp) -> Outcome<Cpp> {
    let symbol = operator.symbol();
    let attempt = |left: &Cpp, right: &Cpp| {
        let (a, b) = (bounds(left), bounds(right));
        let node = Node::binary(symbol, left.node.clone(), right.node.clone());
        let result = match a.decides(symbol, b) {
            Some(truth) => Cpp::truth(truth),
            None if gives_truth(operator) => a.either(b).map(|_| Cpp::new(node, Sort::Bool))?,
            None => Cpp::new(node, Sort::Number(a.combined(symbol, b)?)),
        };
        Some(result.after(&[left, right]))
    };
    let widened = |left: &Cpp, right: &Cpp| {
        let wide = signed(left.clone());
        attempt(left, right)
            .or_else(|| attempt(&wide, right))
            .or_else(|| attempt(&wide, &signed(right.clone())))
    };
    let narrowed = || match operator {
        Binary::ShiftRight => {
            let amount = Cpp {
                is_narrower: right.is_narrower,
                ..right.clone().limited("isUInt", AMOUNT_BITS)
            };
            widened(&left, &amount)
        }
        Binary::ShiftLeft => widened(
            &left.clone().limited("isUInt", i32::BITS - 1),
            &right.clone().limited("isUInt", AMOUNT_BITS - 1),
        ),
        _ => widened(
            &left.clone().limited("isInt", i32::BITS),
            &right.clone().limited("isInt", i32::BITS),
        ),
    };
    widened(&left, &right).or_else(narrowed).ok_or_else(|| OVERFLOW.into())
}

/// A number as an APInt of this width.
pub(super) fn as_bits(value: Cpp, width: Node) -> Cpp {
    let node = match value.sort {
        Sort::Bits => return value,
        _ => Node::filled("APInt(64, $0, true).sextOrTrunc($1)", &[value.node, width.clone()]),
    };
    Cpp { node, sort: Sort::Bits, width: Some(width), ..value }
}

fn on_bits(operator: Binary, left: Cpp, right: Cpp) -> Cpp {
    use Binary::*;
    let width = if left.sort == Sort::Bits { left.bit_width() } else { right.bit_width() };
    let literal = match right.sort {
        Sort::Number(Integer { least, most, .. }) if least == most => Some(least),
        _ => None,
    };
    let test = match literal {
        Some(0) => "$0.isZero()",
        Some(1) => "$0.isOne()",
        _ => "$0.isAllOnes()",
    };
    let call = |text, right: &Cpp| Node::filled(text, &[left.node.clone(), right.node.clone()]);
    let amount = match right.sort {
        Sort::Bits => right.clone(),
        _ => Cpp {
            node: Node::filled("APInt(64, $0, true)", std::slice::from_ref(&right.node)),
            ..right.clone()
        },
    };
    let mut result = match (operator, literal) {
        (Equal, Some(-1..=1)) => Cpp::new(call(test, &right), Sort::Bool),
        (NotEqual, Some(-1..=1)) => Cpp::new(call(test, &right).negated(), Sort::Bool),
        (Add, Some(0..)) => Cpp::new(call("$0 + $1", &right), Sort::Bits),
        (Subtract, Some(0..)) => Cpp::new(call("$0 - $1", &right), Sort::Bits),
        (ShiftLeft, _) if left.sort == Sort::Bits => {
            Cpp::new(call("$0.shl($1)", &amount), Sort::Bits)
        }
        (ShiftRight, _) if left.sort == Sort::Bits => {
            Cpp::new(call("$0.lshr($1)", &amount), Sort::Bits)
        }
        _ => {
            let [a, b] = [&left, &right].map(|operand| as_bits(operand.clone(), width.clone()));
            let same_width = (a.bit_width() != b.bit_width())
                .then(|| Node::binary("==", a.bit_width(), b.bit_width()));
            let sort = if gives_truth(operator) { Sort::Bool } else { Sort::Bits };
            // In a rule, `bits` of two widths are unequal.
            let is_narrower = operator == NotEqual && same_width.is_some();
            let node = Node::binary(operator.symbol(), a.node, b.node);
            Cpp { needs: same_width.into_iter().collect(), is_narrower, ..Cpp::new(node, sort) }
        }
    };
    result.width = Some(width).filter(|_| result.sort == Sort::Bits);
    result.after(&[&left, &right])
}
