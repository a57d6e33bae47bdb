//! Terms and instructions, by precedence climbing. Each use of a `define` is expanded here.

use rllc_mir::InstFlags;

use super::ast::{Form, Line, Name, NamedOperand, Prefix, Range, Term};
use super::cursor::Cursor;
use super::expand::{Budget, substitute};
use super::items::{Definition, Items};
use super::lex::{Class, Token};
use crate::diagnostic::{Result, counted};
use crate::{Binary, Span, Unary, tablegen};

const DEPTH_LIMIT: usize = 100;
/// The precedence of comparisons, which `in` shares.
const COMPARISON: u8 = 3;

pub(super) struct Parser<'a, 'tokens> {
    pub items: &'a Items,
    pub cursor: Cursor<'tokens>,
    pub budget: &'a mut Budget,
    /// Bounds the depth of the tree being built, and so of all recursion on it.
    pub depth: usize,
    pub either_count: u32,
}

/// Whether the token ends the lines of a `match`.
pub(super) fn ends_match(token: &Token) -> bool {
    token.class == Class::End || ["when", "let", "apply", "emit"].iter().any(|word| token.is(word))
}

impl<'a> Parser<'a, '_> {
    fn finish(&self, start: Span, form: Form) -> Term {
        Term { form, span: start.to(self.cursor.previous) }
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEPTH_LIMIT {
            return self.cursor.peek().span.fail(format!("terms nest over {DEPTH_LIMIT} deep"));
        }
        Ok(())
    }

    pub fn term(&mut self) -> Result<Term> {
        let depth = self.depth;
        self.deepen()?;
        let mut term = self.binary(0)?;
        if self.cursor.eat("@") {
            let (start, other) = (term.span, self.term()?);
            term = self.finish(start, Form::Both(Box::new([term, other])));
        } else if !self.cursor.peek().starts_line && self.cursor.eat("before") {
            let (start, place) = (term.span, self.term()?);
            term = self.finish(start, Form::Before(Box::new([term, place])));
        }
        self.depth = depth;
        Ok(term)
    }

    pub fn terms(&mut self) -> Result<Vec<Term>> {
        let mut terms = vec![self.term()?];
        while self.cursor.eat(",") {
            terms.push(self.term()?);
        }
        Ok(terms)
    }

    /// Operators that bind more tightly than `level`.
    fn binary(&mut self, level: u8) -> Result<Term> {
        let depth = self.depth;
        let mut left = self.unary()?;
        loop {
            let (start, next) = (left.span, self.cursor.peek());
            let operator = Binary::parse(&next.text).filter(|_| next.class == Class::Symbol);
            let form = match operator {
                Some((operator, binding)) if binding > level => {
                    self.cursor.take();
                    Form::Binary(operator, Box::new([left, self.binary(binding)?]))
                }
                _ if level < COMPARISON && self.cursor.eat("in") => {
                    Form::In(Box::new(left), self.ranges()?)
                }
                _ => break,
            };
            self.deepen()?;
            left = self.finish(start, form);
        }
        self.depth = depth;
        Ok(left)
    }

    fn ranges(&mut self) -> Result<Vec<Range>> {
        if self.cursor.peek().is("[") {
            self.list(["[", "]"], Self::range)
        } else {
            Ok(vec![self.range()?])
        }
    }

    fn range(&mut self) -> Result<Range> {
        let low = self.binary(COMPARISON)?;
        let inclusive = self.cursor.eat("..=");
        let bounded = inclusive || self.cursor.eat("..");
        let high = if bounded { Some((self.binary(COMPARISON)?, inclusive)) } else { None };
        Ok(Range { low, high })
    }

    fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.cursor.expect(open)?;
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            items.push(item(self)?);
            if !self.cursor.peek().is(close) {
                self.cursor.expect(",")?;
            }
        }
        Ok(items)
    }

    fn unary(&mut self) -> Result<Term> {
        self.deepen()?;
        let start = self.cursor.peek().span;
        for (symbol, operator) in
            [("-", Unary::Negate), ("~", Unary::Complement), ("!", Unary::Not)]
        {
            if self.cursor.eat(symbol) {
                let operand = self.unary()?;
                let form = match (operator, &operand.form) {
                    (Unary::Negate, Form::Float(value)) => Form::Float(-value),
                    _ => Form::Unary(operator, Box::new(operand)),
                };
                return Ok(self.finish(start, form));
            }
        }
        if self.cursor.eat("==") {
            let value = self.binary(COMPARISON)?;
            return Ok(self.finish(start, Form::Equals(Box::new(value))));
        }
        let mut term = self.primary()?;
        for (symbol, form) in [(":", Form::Annotated as fn(_) -> Form), (".", Form::Part)] {
            if self.cursor.eat(symbol) {
                // MIR writes `%x:_(s32)` for a type without a bank.
                if self.cursor.peek_at(1).is("(") && !self.cursor.peek_at(1).spaced {
                    self.cursor.eat("_");
                }
                let suffix = self.primary()?;
                term = self.finish(start, form(Box::new([term, suffix])));
            }
        }
        Ok(term)
    }

    fn primary(&mut self) -> Result<Term> {
        let Token { class, span, .. } = *self.cursor.peek();
        let has_names = self.cursor.peek_at(1).is("]") || self.cursor.peek_at(2).is("=");
        if self.cursor.peek().is("[") && has_names {
            let operands = self.list(["[", "]"], Self::named_operand)?;
            return Ok(self.finish(span, Form::Named(operands)));
        }
        if matches!(class, Class::End | Class::Stray | Class::Symbol) && !self.cursor.peek().is("(")
        {
            return self.cursor.expected("an operand or expression");
        }
        let token = self.cursor.take();
        let form = match class {
            Class::Reg => Form::Reg(token.text),
            Class::PhysReg => Form::PhysReg(token.text),
            Class::Intrinsic => Form::Intrinsic(token.text),
            Class::Text => Form::Feature(token.text),
            Class::Symbol => self.parenthesised()?,
            _ if token.is("_") => Form::Wildcard,
            _ if token.is("if") => self.conditional()?,
            _ if token.is_name() => {
                if let Some(hint) = self.foreign_syntax(&token) {
                    return token.span.fail(hint);
                } else if let Some(declared) = self.definition(&token) {
                    let term = self.expand_definition(&token.text, declared, token.span)?;
                    // A name keeps its own place, which tells whether the definition captures it.
                    return Ok(match term.name() {
                        Some(_) => term,
                        None => self.finish(token.span, term.form),
                    });
                }
                self.name_or_call(token.text)?
            }
            _ => number(&token)?,
        };
        Ok(self.finish(token.span, form))
    }

    fn named_operand(&mut self) -> Result<NamedOperand> {
        let (name, span) = self.cursor.name()?;
        self.cursor.expect("=")?;
        Ok(NamedOperand { name, span, value: self.term()? })
    }

    fn conditional(&mut self) -> Result<Form> {
        let condition = self.term()?;
        self.cursor.expect("then")?;
        let chosen = self.term()?;
        self.cursor.expect("else")?;
        Ok(Form::If(Box::new([condition, chosen, self.term()?])))
    }

    fn parenthesised(&mut self) -> Result<Form> {
        let (first, second) = (self.cursor.peek(), self.cursor.peek_at(1));
        let operand_follows = match second.class {
            Class::Symbol => second.is("{") || second.is("..") || second.is("(") && second.spaced,
            _ => !second.is("in"),
        };
        let looks_like_opcode = first.text.starts_with(|letter: char| letter.is_ascii_uppercase());
        let is_instruction = first.is_name()
            && !first.is("if")
            && (operand_follows
                || looks_like_opcode && [")", "-", "~"].iter().any(|s| second.is(s)));
        let form = if self.cursor.eat("let") {
            let name = self.unary()?;
            self.cursor.expect("=")?;
            let value = self.unary()?;
            self.cursor.expect("in")?;
            Form::Let(Box::new([name, value, self.term()?]))
        } else if is_instruction {
            let prefix = self.prefix();
            Form::Inst(Box::new(Line { prefix, ..self.instruction(true)? }))
        } else {
            self.term()?.form
        };
        self.cursor.expect(")")?;
        Ok(form)
    }

    pub fn prefix(&mut self) -> Prefix {
        if self.cursor.eat("raw") {
            Prefix::Raw
        } else if self.cursor.eat("update") {
            Prefix::Update
        } else {
            Prefix::None
        }
    }

    /// Flags, opcode and operands. Outside parentheses, the first operand is on the same line.
    pub fn instruction(&mut self, nested: bool) -> Result<Line> {
        let mut flags = InstFlags::empty();
        while let Some(flag) = InstFlags::from_keyword(&self.cursor.peek().text) {
            flags |= flag;
            self.cursor.take();
        }
        let Ok((name, span)) = self.cursor.name() else { return self.cursor.expected("an opcode") };
        let is_pattern = !nested && self.items.pattern(&name, span).is_some();
        let form = if is_pattern { self.name_or_call(name)? } else { Form::Name(name) };
        let (mut operands, mut either, mut open) = (Vec::new(), Vec::new(), false);
        let next = self.cursor.peek();
        let ends = next.is(")") || next.is("with") || ends_match(next);
        let mut more = !(is_pattern || ends || next.starts_line && !nested);
        while more && !open {
            if self.cursor.eat("..") {
                open = true;
            } else if self.cursor.eat("{") {
                either.push((operands.len(), self.either_count));
                self.either_count += 1;
                operands.push(self.term()?);
                self.cursor.expect(",")?;
                operands.push(self.term()?);
                self.cursor.expect("}")?;
            } else if self.cursor.peek().is_name() && self.cursor.peek_at(1).is("=") {
                let operand = self.named_operand()?;
                operands.push(self.finish(operand.span, Form::Named(vec![operand])));
            } else {
                operands.push(self.term()?);
            }
            more = !open && self.cursor.eat(",");
        }
        let with = if self.cursor.eat("with") { Some(self.term()?) } else { None };
        let opcode = Term { form, span };
        let (prefix, defs) = (Prefix::None, Vec::new());
        Ok(Line {
            prefix,
            defs,
            through_copies: false,
            flags,
            opcode,
            operands,
            either,
            open,
            with,
        })
    }

    fn follows_closely(&self, bracket: &str) -> bool {
        self.cursor.peek().is(bracket) && !self.cursor.peek().spaced
    }

    /// What is wrong, if the name just taken starts a piece of MIR or TableGen that rules lack.
    fn foreign_syntax(&self, name: &Token) -> Option<String> {
        let (next, second) = (self.cursor.peek(), self.cursor.peek_at(1));
        if next.class == Class::Word && !next.is_name() && !next.starts_line {
            tablegen::typed_constant_hint(&name.text, &next.text)
        } else if next.is(":") && second.class == Class::PhysReg {
            Some(tablegen::typed_capture_hint(&name.text, &second.text))
        } else {
            None
        }
    }

    /// Without arguments, the name of a definition that takes some is free for a capture.
    fn definition(&self, name: &Token) -> Option<&'a (Span, Definition)> {
        let is_hidden = self.items.pattern(&name.text, name.span).is_some();
        self.items.definitions.get(&name.text, name.span).filter(|(_, definition)| {
            !is_hidden && (definition.parameters.is_empty() || self.follows_closely("("))
        })
    }

    fn name_or_call(&mut self, name: Name) -> Result<Form> {
        let (has_parameters, mut parameters, mut args) =
            (self.follows_closely("["), Vec::new(), Vec::new());
        if has_parameters {
            parameters = self.list(["[", "]"], Self::term)?;
        }
        if self.follows_closely("(") {
            args = self.list(["(", ")"], Self::term)?;
        } else if !has_parameters {
            return Ok(Form::Name(name));
        }
        Ok(Form::Call { name, parameters, args })
    }

    fn expand_definition(
        &mut self,
        name: &str,
        (declared, definition): &(Span, Definition),
        span: Span,
    ) -> Result<Term> {
        let args =
            if self.follows_closely("(") { self.cursor.raw_list(["(", ")"])? } else { Vec::new() };
        if args.len() != definition.parameters.len() {
            let message =
                format!("`{name}` takes {}", counted(definition.parameters.len(), "argument"));
            return Err(span.mistake(message).see(*declared, "defined here"));
        }
        let args: Vec<Vec<Token>> = args.into_iter().map(enclose).collect();
        let values: Vec<_> =
            definition.parameters.iter().cloned().zip(args.iter().map(Vec::as_slice)).collect();
        let body = substitute(&definition.body, &values, self.budget)?;
        let cursor = Cursor::new(&body, *declared);
        let (depth, either_count) = (self.depth, self.either_count);
        let mut inner =
            Parser { items: self.items, cursor, budget: self.budget, depth, either_count };
        let term = inner.term()?;
        if !inner.cursor.is_done() {
            return inner.cursor.expected("the end of the definition");
        }
        self.either_count = inner.either_count;
        Ok(term)
    }
}

/// Wraps the tokens in parentheses, unless there is only one, so that an argument stays one term.
fn enclose(tokens: &[Token]) -> Vec<Token> {
    let [first, .., last] = tokens else { return tokens.to_vec() };
    let symbol = |text: &str, near: &Token| {
        [Token { class: Class::Symbol, text: text.into(), ..near.clone() }]
    };
    [&symbol("(", first), tokens, &symbol(")", last)].concat()
}

/// Parses an integer. A hexadecimal one may use all 64 bits.
fn number(token: &Token) -> Result<Form> {
    let digits = token.text.replace('_', "");
    let form = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| Form::Number(bits as i64)),
        None if digits.contains(['.', 'e', 'E']) => {
            digits.parse::<f64>().ok().filter(|value| value.is_finite()).map(Form::Float)
        }
        None => digits.parse().ok().map(Form::Number),
    };
    form.ok_or_else(|| token.span.mistake(format!("`{}` is not a 64-bit number", token.text)))
}
