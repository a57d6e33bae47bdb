//! Prints C++, with the parentheses that it needs and those that compilers ask for.

use std::fmt;

use super::{BINARY_OPERATORS, GENERIC_FUNCTIONS, Node, precedence};

const UNARY: usize = BINARY_OPERATORS.len();
const POSTFIX: usize = UNARY + 1;

/// A node where only operators of this precedence or above need no parentheses.
struct Within<'a>(&'a Node, usize);

impl fmt::Display for Within<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = match self.0 {
            Node::Conditional(_) => None,
            Node::Binary(operator, _) => precedence(operator),
            Node::Unary(..) => Some(UNARY),
            _ => Some(POSTFIX),
        };
        if own >= Some(self.1) { self.0.fmt(out) } else { write!(out, "({})", self.0) }
    }
}

fn list(items: &[Node]) -> String {
    items.iter().map(Node::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Node::Literal(text) | Node::Name(text) => out.write_str(text),
            Node::Operand(name) => write!(out, "${{{name}}}"),
            Node::Hole(index) => write!(out, "${index}"),
            Node::Call(parts) => match &parts[..] {
                [Node::Name(name), parameter, rest @ ..]
                    if GENERIC_FUNCTIONS.contains(&&**name) =>
                {
                    write!(out, "{name}<{parameter}>({})", list(rest))
                }
                _ => write!(out, "{}({})", Within(&parts[0], POSTFIX), list(&parts[1..])),
            },
            Node::Member(owner, name) => match &**owner {
                Node::Unary("*", pointer) => write!(out, "{}->{name}", Within(pointer, POSTFIX)),
                _ => write!(out, "{}.{name}", Within(owner, POSTFIX)),
            },
            Node::Unary("-", inner) => write!(out, "-{}", Within(inner, POSTFIX)),
            Node::Unary(operator, inner) => write!(out, "{operator}{}", Within(inner, UNARY)),
            Node::Binary(operator, pair) => {
                let own = precedence(operator).unwrap_or_default();
                let repeats = matches!(&pair[0], Node::Binary(inner, _) if inner == operator);
                let tighter = match *operator {
                    "||" => own + 2,
                    "|" | "^" | "&" | "<<" | ">>" => UNARY,
                    _ => own + 1,
                };
                let left = Within(&pair[0], if repeats { own } else { tighter });
                write!(out, "{left} {operator} {}", Within(&pair[1], tighter))
            }
            Node::Conditional(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| Within(part, 0));
                write!(out, "{condition} ? {yes} : {no}")
            }
            Node::Braces(items) => write!(out, "{{{}}}", list(items)),
        }
    }
}
