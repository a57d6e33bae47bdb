//! Integer expressions, kept in postfix order so that evaluating them does not recurse.

use num_bigint::BigInt;

use super::{Format, MAX_VALUE_BITS, overflow};
use crate::source::Problem;
use crate::variables::{Values, undefined};

pub struct Expression<'a> {
    /// The whole block, which is how diagnostics name the expression.
    pub text: &'a [u8],
    pub(super) terms: Vec<Term<'a>>,
}

pub(super) enum Term<'a> {
    Constant(BigInt),
    Variable(&'a [u8]),
    Apply(Operator),
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Minimum,
    Maximum,
}

impl Operator {
    pub fn from_function_name(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"add" => Self::Add,
            b"sub" => Self::Subtract,
            b"mul" => Self::Multiply,
            b"div" => Self::Divide,
            b"min" => Self::Minimum,
            b"max" => Self::Maximum,
            _ => return None,
        })
    }

    fn apply(self, left: BigInt, right: BigInt) -> Option<BigInt> {
        let result = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left.checked_div(&right)?,
            Self::Minimum => left.min(right),
            Self::Maximum => left.max(right),
        };
        (result.bits() <= MAX_VALUE_BITS).then_some(result)
    }
}

impl<'a> Expression<'a> {
    /// Fails with every undefined variable, or else with the overflow.
    pub fn evaluate(&self, values: &Values<'_>) -> Result<BigInt, Vec<Problem<'a>>> {
        self.try_evaluate(values).ok_or_else(|| {
            let missing = self.terms.iter().filter_map(|term| match term {
                Term::Variable(name) if !values.numbers.contains_key(name) => Some(undefined(name)),
                _ => None,
            });
            let problems: Vec<_> = missing.collect();
            if problems.is_empty() { vec![overflow(self.text)] } else { problems }
        })
    }

    /// The value, written in `format`.
    pub fn render(&self, format: Format, values: &Values<'_>) -> Result<String, Vec<Problem<'a>>> {
        format.write(&self.evaluate(values)?).ok_or_else(|| vec![overflow(self.text)])
    }

    fn try_evaluate(&self, values: &Values<'_>) -> Option<BigInt> {
        let mut stack = Vec::new();
        for term in &self.terms {
            let value = match term {
                Term::Constant(value) => value.clone(),
                Term::Variable(name) => values.numbers.get(name)?.clone(),
                Term::Apply(operator) => {
                    let right = stack.pop()?;
                    operator.apply(stack.pop()?, right)?
                }
            };
            stack.push(value);
        }
        stack.pop()
    }
}
