//! Reads numeric blocks, and infers the format of an expression from its variables.

use super::NumericBlock;
use super::expression::{Expression, Operator, Term};
use super::format::{Conversion, Format, read_digits};
use crate::cursor::Cursor;
use crate::source::{Problem, lossy};
use crate::variables::{Declarations, NumericDeclaration, is_pseudo, parse_name};

const MAX_NESTING: usize = 100;

type Parsed<'a, T> = Result<T, Problem<'a>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// What follows `[[#`.
    Full,
    /// `[[@LINE]]`, `[[@LINE+n]]` or `[[@LINE-n]]`.
    LineOffset,
}

impl<'a> NumericBlock<'a> {
    /// Reads the inside of a block, which stands on `line` of the check file if anywhere in it.
    pub fn parse(
        text: &'a [u8],
        syntax: Syntax,
        line: Option<usize>,
        declarations: &mut Declarations<'a>,
    ) -> Parsed<'a, Self> {
        let mut cursor = Cursor::new(text);
        let has_format = text.iter().find(|byte| b",(".contains(byte)) == Some(&b',');
        let (mut format, is_explicit) = match has_format.then(|| cursor.take_through(",")) {
            Some(Some(specifier)) => parse_format(Cursor::new(specifier))?,
            _ => (Format::default(), false),
        };
        let target = cursor.take_through(":");

        let mut parser =
            Parser { cursor, line, declarations, terms: Vec::new(), depth: 0, conflict: None };
        let implied = parser.constraint(syntax)?;
        let Parser { terms, conflict, .. } = parser;
        if !is_explicit {
            conflict.map_or(Ok(()), Err)?;
            format = implied.unwrap_or(format);
        }

        let declaration = NumericDeclaration { format, line };
        let defines = target.map(|target| define(target, declaration, declarations)).transpose()?;
        let expression = (!terms.is_empty()).then_some(Expression { text, terms });
        Ok(Self { format, defines, expression })
    }
}

/// Also tells whether the specifier has a conversion letter, which overrides inference.
fn parse_format(mut cursor: Cursor<'_>) -> Parsed<'_, (Format, bool)> {
    const MALFORMED: &str = "invalid matching format specification in expression";
    cursor.skip_blanks();
    cursor.drop_trailing_blanks();
    if !cursor.eat("%") {
        return cursor.fail(MALFORMED);
    }
    let flag = cursor;
    let mut format = Format { prefixed: cursor.eat("#"), ..Format::default() };
    if cursor.eat(".") {
        let digits = cursor;
        format.precision = match cursor.number().map(u8::try_from) {
            Some(Ok(precision)) => precision,
            Some(Err(_)) => return digits.fail("precision in format specifier is above 255"),
            None => return digits.fail("invalid precision in format specifier"),
        };
    }
    let letter = cursor;
    format.conversion = match cursor.next_byte() {
        None | Some(b'u') => Conversion::Unsigned,
        Some(b'd') => Conversion::Signed,
        Some(b'x') => Conversion::LowerHex,
        Some(b'X') => Conversion::UpperHex,
        Some(_) => return letter.fail("invalid format specifier in expression"),
    };
    if format.prefixed && format.radix() != 16 {
        return flag.fail("alternate form only supported for hex values");
    }
    cursor.skip_blanks();
    if cursor.is_empty() { Ok((format, !letter.is_empty())) } else { cursor.fail(MALFORMED) }
}

fn define<'a>(
    target: &'a [u8],
    declaration: NumericDeclaration,
    declarations: &mut Declarations<'a>,
) -> Parsed<'a, &'a [u8]> {
    let mut cursor = Cursor::new(target);
    cursor.skip_blanks();
    let name = parse_name(&mut cursor)?;
    if is_pseudo(name) {
        return Err(Problem::at(name, "definition of pseudo numeric variable unsupported"));
    }
    let first = declarations.declare_number(name, declaration)?;
    cursor.skip_blanks();
    if !cursor.is_empty() {
        return cursor.fail("unexpected characters after numeric variable name");
    }
    if first.format != declaration.format {
        return cursor.fail("format different from previous variable definition");
    }
    Ok(name)
}

/// A part of an expression whose terms have been emitted.
#[derive(Clone, Copy)]
struct Operand<'a> {
    text: &'a [u8],
    /// The format that its variables have.
    format: Option<Format>,
}

struct Parser<'a, 'd> {
    cursor: Cursor<'a>,
    line: Option<usize>,
    declarations: &'d mut Declarations<'a>,
    terms: Vec<Term<'a>>,
    depth: usize,
    /// The first clash of formats, which is an error only if the block states none.
    conflict: Option<Problem<'a>>,
}

impl<'a> Parser<'a, '_> {
    /// Reads `== expression`, and returns the format that it implies.
    fn constraint(&mut self, syntax: Syntax) -> Parsed<'a, Option<Format>> {
        self.cursor.skip_blanks();
        let has_comparison = self.cursor.eat("==");
        self.cursor.skip_blanks();
        self.cursor.drop_trailing_blanks();
        match syntax {
            _ if self.cursor.is_empty() && has_comparison => {
                self.cursor.fail("empty numeric expression should not have a constraint")
            }
            _ if self.cursor.is_empty() => Ok(None),
            Syntax::LineOffset => self.line_offset(),
            Syntax::Full if has_comparison => Ok(self.sum(b"", "operand format")?.format),
            Syntax::Full => Ok(self.sum(b"", "matching constraint or operand format")?.format),
        }
    }

    fn line_offset(&mut self) -> Parsed<'a, Option<Format>> {
        let name = parse_name(&mut self.cursor)?;
        if self.cursor.sees("(") {
            return Err(Problem::at(name, "unexpected function call"));
        }
        let line = self.variable(name)?;
        if !self.cursor.is_empty() {
            let operator = self.operator()?;
            self.constant(Syntax::LineOffset, "operand format")?;
            self.terms.push(Term::Apply(operator));
        }
        if !self.cursor.is_empty() {
            let rest = lossy(self.cursor.rest);
            return self
                .cursor
                .fail(format!("unexpected characters at end of expression '{rest}'"));
        }
        Ok(line.format)
    }

    /// Reads operands joined by `+` and `-`, up to the end or one of `terminators`.
    fn sum(&mut self, terminators: &[u8], expected: &str) -> Parsed<'a, Operand<'a>> {
        if self.depth == MAX_NESTING {
            return self.cursor.fail(format!("expression nests deeper than {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let start = self.cursor;
        let mut left = self.operand(expected)?;
        loop {
            self.cursor.skip_blanks();
            if self.cursor.peek().is_none_or(|byte| terminators.contains(&byte)) {
                self.depth -= 1;
                return Ok(left);
            }
            let operator = self.operator()?;
            let right = self.operand("operand format")?;
            left = self.apply(operator, left, right, self.cursor.since(start));
        }
    }

    fn operator(&mut self) -> Parsed<'a, Operator> {
        let operator = match self.cursor.peek().unwrap_or_default() {
            b'+' => Operator::Add,
            b'-' => Operator::Subtract,
            other => {
                return self.cursor.fail(format!("unsupported operation '{}'", lossy(&[other])));
            }
        };
        self.cursor.take(1);
        self.expect_operand()?;
        Ok(operator)
    }

    fn expect_operand(&mut self) -> Parsed<'a, ()> {
        self.cursor.skip_blanks();
        if self.cursor.is_empty() {
            self.cursor.fail("missing operand in expression")
        } else {
            Ok(())
        }
    }

    fn operand(&mut self, expected: &str) -> Parsed<'a, Operand<'a>> {
        if self.cursor.eat("(") {
            self.expect_operand()?;
            let inner = self.sum(b")", "operand format")?;
            if !self.cursor.eat(")") {
                return self.cursor.fail("missing ')' at end of nested expression");
            }
            return Ok(inner);
        }
        let Ok(name) = parse_name(&mut self.cursor) else {
            return self.constant(Syntax::Full, expected);
        };
        let mut ahead = self.cursor;
        ahead.skip_blanks();
        if !ahead.eat("(") {
            return self.variable(name);
        }
        self.cursor = ahead;
        self.call(name)
    }

    fn call(&mut self, name: &'a [u8]) -> Parsed<'a, Operand<'a>> {
        let fail = |message: String| Err(Problem::at(name, message));
        let Some(operator) = Operator::from_function_name(name) else {
            return fail(format!("call to undefined function '{}'", lossy(name)));
        };
        let mut arguments = Vec::new();
        self.cursor.skip_blanks();
        let mut has_more = !self.cursor.sees(")");
        while has_more && !self.cursor.is_empty() {
            if self.cursor.sees(",") || self.cursor.sees(")") {
                return self.cursor.fail("missing argument");
            }
            arguments.push(self.sum(b",)", "operand format")?);
            has_more = self.cursor.eat(",");
            self.cursor.skip_blanks();
        }
        if !self.cursor.eat(")") {
            return self.cursor.fail("missing ')' at end of call expression");
        }
        let [left, right] = arguments[..] else {
            let (name, count) = (lossy(name), arguments.len());
            return fail(format!("function '{name}' takes 2 arguments but {count} given"));
        };
        Ok(self.apply(operator, left, right, name))
    }

    fn variable(&mut self, name: &'a [u8]) -> Parsed<'a, Operand<'a>> {
        let fail = |message: String| Err(Problem::at(name, message));
        if is_pseudo(name) && name != b"@LINE" {
            return fail(format!("invalid pseudo numeric variable '{}'", lossy(name)));
        }
        let declaration = self.declarations.use_number(name);
        if self.line.is_some() && declaration.line == self.line {
            let name = lossy(name);
            return fail(format!(
                "numeric variable '{name}' defined earlier in the same CHECK directive"
            ));
        }
        self.terms.push(match self.line {
            Some(line) if is_pseudo(name) => Term::Constant(line.into()),
            _ => Term::Variable(name),
        });
        Ok(Operand { text: name, format: Some(declaration.format) })
    }

    fn constant(&mut self, syntax: Syntax, expected: &str) -> Parsed<'a, Operand<'a>> {
        let start = self.cursor;
        let is_negative = self.cursor.eat("-");
        let (prefix_length, radix) = match self.cursor.rest {
            _ if syntax == Syntax::LineOffset => (0, 10),
            [b'0', b'x' | b'X', ..] => (2, 16),
            [b'0', b'b' | b'B', ..] => (2, 2),
            [b'0', b'o', ..] => (2, 8),
            [b'0', b'0'..=b'9', ..] => (1, 8),
            _ => (0, 10),
        };
        self.cursor.take(prefix_length);
        let digits = self.cursor.take_while(|byte| char::from(byte).is_digit(radix));
        let value = match read_digits(digits, radix) {
            Some(value) => value,
            None if digits.is_empty() => return start.fail(format!("invalid {expected}")),
            None => return start.fail("unable to represent numeric value"),
        };
        self.terms.push(Term::Constant(if is_negative { -value } else { value }));
        Ok(Operand { text: self.cursor.since(start), format: None })
    }

    fn apply(
        &mut self,
        operator: Operator,
        left: Operand<'a>,
        right: Operand<'a>,
        text: &'a [u8],
    ) -> Operand<'a> {
        if let (Some(left_format), Some(right_format)) = (left.format, right.format)
            && left_format != right_format
            && self.conflict.is_none()
        {
            let message = format!(
                "implicit format conflict between '{}' ({left_format}) and '{}' ({right_format}), \
                 need an explicit format specifier",
                lossy(left.text),
                lossy(right.text),
            );
            self.conflict = Some(Problem::at(text, message));
        }
        self.terms.push(Term::Apply(operator));
        Operand { text, format: left.format.or(right.format) }
    }
}
