//! Substituting tokens for the variables of a `for` or a `define`, within limits.

use super::ast::Name;
use super::lex::{Class, Token};
use crate::Span;
use crate::diagnostic::Result;

/// The tokens that one rule may expand to. The largest built-in rule needs a few percent of it.
const EXPANSION_LIMIT: usize = 5_000_000;
const PASTED_NAME_LIMIT: usize = 1000;

/// What one rule may still expand to.
pub(super) struct Budget {
    tokens: usize,
    rule: Span,
}

impl Budget {
    /// The budget of one rule. The members of a family divide one budget among them.
    pub(super) fn new(rule: Span, family_size: usize) -> Budget {
        Budget { tokens: EXPANSION_LIMIT / family_size, rule }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.tokens == 0
    }

    pub(super) fn spend(&mut self, tokens: usize) -> Result<()> {
        self.tokens = self.tokens.saturating_sub(tokens);
        if self.tokens == 0 {
            return self.rule.fail(format!("this rule expands to over {EXPANSION_LIMIT} tokens"));
        }
        Ok(())
    }
}

/// Replaces each variable by its tokens, and `{VARIABLE}` within a token by their text.
/// The value `""` is no tokens at all.
pub(super) fn substitute(
    tokens: &[Token],
    values: &[(Name, &[Token])],
    budget: &mut Budget,
) -> Result<Vec<Token>> {
    let mut result = Vec::with_capacity(tokens.len());
    let mut pending_line = false;
    for token in tokens {
        let start = result.len();
        let is_variable = matches!(token.class, Class::Word | Class::Reg);
        match values.iter().find(|(name, _)| is_variable && *name == token.text) {
            Some((_, value)) => result.extend(
                value
                    .iter()
                    .filter(|each| !each.text.is_empty())
                    .map(|each| Token { starts_line: false, ..each.clone() }),
            ),
            None => result.push(paste(token, values)?),
        }
        budget.spend((result.len() - start).max(1))?;
        pending_line |= token.starts_line;
        if let Some(first) = result.get_mut(start) {
            (first.starts_line, first.spaced) = (std::mem::take(&mut pending_line), token.spaced);
        }
    }
    Ok(result)
}

fn paste(token: &Token, values: &[(Name, &[Token])]) -> Result<Token> {
    if token.class == Class::Symbol || !token.text.contains('{') {
        return Ok(token.clone());
    }
    let mut text = token.text.clone();
    for (name, value) in values {
        let spelled = || value.iter().map(|each| &*each.text).collect();
        paste_into(&mut text, name, spelled, token.span)?;
    }
    Ok(Token { text, ..token.clone() })
}

/// Replaces each `{variable}` in a name.
pub(super) fn paste_into(
    name: &mut Name,
    variable: &str,
    value: impl FnOnce() -> String,
    span: Span,
) -> Result<()> {
    let place = format!("{{{variable}}}");
    let uses = name.matches(&place).count();
    if uses > 0 {
        let value = value();
        if name.len() + uses * value.len() > PASTED_NAME_LIMIT {
            return span.fail(format!("this name grows to over {PASTED_NAME_LIMIT} bytes"));
        }
        *name = name.replace(&place, &value).into();
    }
    Ok(())
}
