//! Parses straight-line C++: declarations, early returns and calls.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while, take_while1};
use nom::character::complete::{anychar, digit1, multispace1, one_of};
use nom::combinator::{opt, recognize};
use nom::multi::many0_count;
use nom::{IResult, Parser as _};

use super::{BINARY_OPERATORS, GENERIC_FUNCTIONS, IntegerType, Node, precedence};

/// Bounds the depth of a tree, and so of all recursion on it.
const DEPTH_LIMIT: usize = 200;
const UNARY_OPERATORS: [&str; 4] = ["!", "~", "-", "*"];

pub(crate) enum Statement {
    Return(Node),
    /// `if (condition) return value;`
    ReturnIf(Node, Node),
    /// The type is without `const` and `&`.
    Declare {
        ty: String,
        name: String,
        value: Node,
        /// Whether it is a `const` copy, which nothing can change.
        is_fixed: bool,
    },
    /// `APInt name;` or `int64_t name;`, for `mi_match` to fill.
    Reserve {
        is_apint: bool,
        name: String,
    },
    Evaluate(Node),
    /// Anything else, and all that follows it.
    Other,
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

fn blank(input: &str) -> IResult<&str, usize> {
    let line = recognize((tag("//"), take_till(|letter| letter == '\n')));
    let block = recognize((tag("/*"), take_until("*/"), tag("*/")));
    many0_count(alt((multispace1, line, block))).parse(input)
}

fn token(input: &str) -> IResult<&str, &str> {
    let word = || take_while1(is_name_letter);
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    let fraction = opt((tag("."), opt(digit1)));
    let long = (tag("->"), tag("&&"), tag("||"), tag("<<"), tag(">>"), tag("++"), tag("--"));
    alt((
        recognize((digit1, fraction, opt(exponent), take_while(is_name_letter))),
        recognize((tag("${"), word(), tag("}"))),
        recognize((tag("$"), digit1)),
        recognize((word(), many0_count((tag("::"), word())))),
        alt(long),
        recognize((one_of("=!<>+-*/%&|^"), tag("="))),
        recognize(anychar),
    ))
    .parse(input)
}

struct Parser<'a> {
    /// The last comes first.
    tokens: Vec<&'a str>,
    depth: usize,
}

pub(crate) fn statements(code: &str) -> Vec<Statement> {
    let (mut parser, mut statements) = (Parser::new(code), Vec::new());
    while !parser.tokens.is_empty() && !matches!(statements.last(), Some(Statement::Other)) {
        statements.push(parser.statement().unwrap_or(Statement::Other));
    }
    statements
}

/// An expression of this crate's own, which may have holes.
pub(crate) fn template(text: &str) -> Node {
    let mut parser = Parser::new(text);
    let node = parser.expression().filter(|_| parser.tokens.is_empty());
    node.unwrap_or_else(|| panic!("`{text}` is no expression"))
}

impl<'a> Parser<'a> {
    fn new(mut text: &'a str) -> Parser<'a> {
        let mut tokens = Vec::new();
        while let Ok((rest, (_, token))) = (blank, token).parse(text) {
            tokens.push(token.strip_prefix("llvm::").unwrap_or(token));
            text = rest;
        }
        tokens.reverse();
        Parser { tokens, depth: 0 }
    }

    fn peek(&self, distance: usize) -> &'a str {
        self.tokens.iter().rev().nth(distance).copied().unwrap_or_default()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn ended_by(&mut self, end: &str) -> Option<Node> {
        self.expression().filter(|_| self.eat(end))
    }

    fn statement(&mut self) -> Option<Statement> {
        if self.eat("return") {
            return self.ended_by(";").map(Statement::Return);
        } else if self.eat("if") {
            self.expect("(")?;
            let (condition, is_braced) = (self.ended_by(")")?, self.eat("{"));
            self.expect("return")?;
            let value = self.ended_by(";").filter(|_| !is_braced || self.eat("}"))?;
            // After a return, an `else` says nothing.
            self.eat("else");
            return Some(Statement::ReturnIf(condition, value));
        }
        let is_part = |token: &&str| is_name(token) || ["<", ">", "&", "*"].contains(token);
        let start: Vec<&str> = self.tokens.iter().rev().copied().take_while(is_part).collect();
        if let ([ty @ ("APInt" | "int64_t"), name], ";") = (&start[..], self.peek(start.len())) {
            self.tokens.truncate(self.tokens.len() - start.len() - 1);
            return Some(Statement::Reserve { is_apint: *ty == "APInt", name: (*name).into() });
        }
        let ([first, .., name], "=") = (&start[..], self.peek(start.len())) else {
            return self.ended_by(";").map(Statement::Evaluate);
        };
        self.tokens.truncate(self.tokens.len() - start.len() - 1);
        let ty = start[..start.len() - 1].iter().filter(|word| !matches!(**word, "const" | "&"));
        let (ty, value) = (ty.copied().collect(), self.ended_by(";")?);
        let is_fixed = *first == "const" && !start.contains(&"&") && !start.contains(&"*");
        (is_name(first) && is_name(name)).then(|| Statement::Declare {
            ty,
            name: (*name).into(),
            value,
            is_fixed,
        })
    }

    fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= DEPTH_LIMIT).then_some(())
    }

    fn expression(&mut self) -> Option<Node> {
        let depth = self.depth;
        self.deepen()?;
        let mut node = self.binary(0)?;
        if self.eat("?") {
            node = Node::Conditional(Box::new([node, self.ended_by(":")?, self.expression()?]));
        }
        self.depth = depth;
        Some(node)
    }

    /// The operators of this level and of the tighter ones.
    fn binary(&mut self, level: usize) -> Option<Node> {
        let depth = self.depth;
        let mut left = self.unary()?;
        while let Some(own) = precedence(self.peek(0)).filter(|&own| own >= level) {
            let operator = BINARY_OPERATORS[own].iter().find(|each| self.eat(each))?;
            self.depth = self.depth.max(depth) + 1;
            left = Node::binary(operator, left, self.binary(own + 1)?);
        }
        self.depth = depth;
        Some(left)
    }

    fn unary(&mut self) -> Option<Node> {
        let depth = self.depth;
        self.deepen()?;
        let is_type = |name| IntegerType::named(name).is_some() || name == "CmpInst::Predicate";
        let is_cast = is_type(self.peek(1)) && self.peek(2) == ")";
        let node = if let Some(operator) = UNARY_OPERATORS.iter().find(|each| self.eat(each)) {
            Node::Unary(operator, self.unary()?.into())
        } else if is_cast && self.eat("(") {
            let ty = Node::name(self.tokens.pop()?);
            self.expect(")")?;
            Node::Call(vec![ty, self.unary()?])
        } else {
            self.postfix()?
        };
        self.depth = depth;
        Some(node)
    }

    fn postfix(&mut self) -> Option<Node> {
        let mut node = self.primary()?;
        loop {
            node = if self.eat("(") {
                match (node, self.list(")")?) {
                    // The spellings of `std::optional` that say what `*` and `!!` do.
                    (Node::Member(owner, name), none) if none.is_empty() && name == "value" => {
                        Node::Unary("*", owner)
                    }
                    (Node::Member(owner, name), none) if none.is_empty() && name == "has_value" => {
                        Node::Call(vec![Node::name("bool"), *owner])
                    }
                    (callee, arguments) => Node::Call([vec![callee], arguments].concat()),
                }
            } else if self.eat(".") {
                Node::Member(node.into(), self.tokens.pop()?.into())
            } else if self.eat("->") {
                Node::Member(Node::Unary("*", node.into()).into(), self.tokens.pop()?.into())
            } else {
                return Some(node);
            };
            self.deepen()?;
        }
    }

    fn list(&mut self, close: &str) -> Option<Vec<Node>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.expression()?);
        }
        Some(items)
    }

    fn primary(&mut self) -> Option<Node> {
        let token = self.tokens.pop()?;
        Some(match token {
            "(" => self.ended_by(")")?,
            "{" => Node::Braces(self.list("}")?),
            _ if token == "static_cast" || GENERIC_FUNCTIONS.contains(&token) => {
                self.expect("<")?;
                let parameter = self.unary().filter(|_| self.eat(">") && self.eat("("))?;
                let callee = (token != "static_cast").then(|| Node::name(token));
                Node::Call(callee.into_iter().chain([parameter, self.ended_by(")")?]).collect())
            }
            _ if is_name(token) => Node::name(token),
            _ if token.starts_with(|first: char| first.is_ascii_digit()) => {
                Node::Literal(token.into())
            }
            _ if let Some(name) = token.strip_prefix("${") => {
                Node::Operand(name.trim_end_matches('}').into())
            }
            _ => Node::Hole(token.strip_prefix('$')?.parse().ok()?),
        })
    }
}
