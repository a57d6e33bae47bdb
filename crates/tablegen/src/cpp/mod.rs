//! The little of C++ that guards and exported rules are written in.

mod integers;
mod parse;
mod print;
pub(crate) mod vocabulary;

pub(crate) use integers::{Integer, IntegerType};
pub(crate) use parse::{Statement, statements, template};

/// An expression. `a->b` is `(*a).b`, and `f<n>(x)` is `f(n, x)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Node {
    /// A number, as it is written.
    Literal(String),
    /// With its namespaces.
    Name(String),
    /// `${x}`
    Operand(String),
    /// `$0`, in a template.
    Hole(usize),
    /// What is called, and then the arguments.
    Call(Vec<Node>),
    Member(Box<Node>, String),
    Unary(&'static str, Box<Node>),
    Binary(&'static str, Box<[Node; 2]>),
    Conditional(Box<[Node; 3]>),
    Braces(Vec<Node>),
}

/// The functions that take a template argument.
const GENERIC_FUNCTIONS: [&str; 2] = ["isInt", "isUInt"];

/// From the loosest to the tightest.
const BINARY_OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

fn precedence(operator: &str) -> Option<usize> {
    BINARY_OPERATORS.iter().position(|level| level.contains(&operator))
}

impl Node {
    pub fn name(name: impl Into<String>) -> Node {
        Node::Name(name.into())
    }

    pub fn number(number: i64) -> Node {
        let magnitude = Node::Literal(number.unsigned_abs().to_string());
        match number {
            i64::MIN => Node::name("INT64_MIN"),
            0.. => magnitude,
            _ => Node::Unary("-", magnitude.into()),
        }
    }

    pub fn binary(operator: &'static str, left: Node, right: Node) -> Node {
        Node::Binary(operator, Box::new([left, right]))
    }

    pub fn negated(self) -> Node {
        match self {
            Node::Binary("==", pair) => Node::Binary("!=", pair),
            Node::Binary("!=", pair) => Node::Binary("==", pair),
            Node::Unary("!", inner) => *inner,
            _ => Node::Unary("!", self.into()),
        }
    }

    /// The operands of a chain of `&&`, or of its equal by De Morgan's law.
    pub fn conjuncts(self) -> Vec<Node> {
        match self {
            Node::Binary("&&", pair) => pair.into_iter().flat_map(Node::conjuncts).collect(),
            Node::Unary("!", inner) => match *inner {
                Node::Binary("||", pair) => {
                    pair.into_iter().flat_map(|each| each.negated().conjuncts()).collect()
                }
                Node::Unary("!", inner) => inner.conjuncts(),
                inner => vec![inner.negated()],
            },
            _ => vec![self],
        }
    }

    pub fn parts(&self) -> &[Node] {
        match self {
            Node::Call(parts) | Node::Braces(parts) => parts,
            Node::Member(inner, _) | Node::Unary(_, inner) => std::slice::from_ref(inner),
            Node::Binary(_, pair) => &**pair,
            Node::Conditional(parts) => &**parts,
            _ => &[],
        }
    }

    fn parts_mut(&mut self) -> &mut [Node] {
        match self {
            Node::Call(parts) | Node::Braces(parts) => parts,
            Node::Member(inner, _) | Node::Unary(_, inner) => std::slice::from_mut(inner),
            Node::Binary(_, pair) => &mut **pair,
            Node::Conditional(parts) => &mut **parts,
            _ => &mut [],
        }
    }

    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Node::size).sum::<usize>()
    }

    pub fn contains(&self, part: &Node) -> bool {
        self == part || self.parts().iter().any(|each| each.contains(part))
    }

    /// With each outermost part for which `replace` has another in its place.
    pub fn replaced(mut self, replace: &impl Fn(&Node) -> Option<Node>) -> Node {
        if let Some(other) = replace(&self) {
            return other;
        }
        for part in self.parts_mut() {
            *part = std::mem::replace(part, Node::Hole(0)).replaced(replace);
        }
        self
    }

    /// The template with these nodes in its holes.
    pub fn filled(text: &str, arguments: &[Node]) -> Node {
        template(text).replaced(&|node| match node {
            Node::Hole(index) => arguments.get(*index).cloned(),
            _ => None,
        })
    }

    /// What stands in the holes of `template`, if that is this node's form.
    pub fn fitting(&self, template: &Node) -> Option<Vec<&Node>> {
        let mut holes = Vec::new();
        self.fits(template, &mut holes).then(|| holes.into_iter().collect())?
    }

    fn fits<'a>(&'a self, template: &Node, holes: &mut Vec<Option<&'a Node>>) -> bool {
        let is_alike = match (self, template) {
            (_, &Node::Hole(index)) => {
                holes.resize(holes.len().max(index + 1), None);
                return *holes[index].get_or_insert(self) == self;
            }
            (Node::Member(_, a), Node::Member(_, b)) => a == b,
            (Node::Unary(a, _), Node::Unary(b, _)) | (Node::Binary(a, _), Node::Binary(b, _)) => {
                a == b
            }
            (Node::Call(a), Node::Call(b)) | (Node::Braces(a), Node::Braces(b)) => {
                a.len() == b.len()
            }
            (Node::Conditional(_), Node::Conditional(_)) => true,
            _ => self == template,
        };
        is_alike && self.parts().iter().zip(template.parts()).all(|(a, b)| a.fits(b, holes))
    }
}
