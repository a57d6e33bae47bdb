//! Conditions on features: names and `{{regexes}}` under `!`, `&&`, `||` and parentheses.

use std::collections::BTreeSet;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::space0;
use nom::combinator::all_consuming;
use nom::multi::{fold_many1, many0_count, separated_list1};
use nom::sequence::delimited;
use nom::{IResult, Parser};
use regex_lite::Regex;

/// Bounds the parser's recursion.
const MAX_PARENTHESES: usize = 64;

pub fn evaluate(text: &str, features: &BTreeSet<&str>) -> Result<bool, String> {
    if text.matches('(').count() > MAX_PARENTHESES {
        return Err(format!("a condition has more than {MAX_PARENTHESES} parentheses"));
    }
    match all_consuming(|input| Evaluator { features }.any(input)).parse(text) {
        Ok((_, holds)) => Ok(holds),
        Err(_) => Err(format!("'{text}' is not a condition on features")),
    }
}

#[derive(Clone, Copy)]
struct Evaluator<'a> {
    features: &'a BTreeSet<&'a str>,
}

impl Evaluator<'_> {
    fn any(self, input: &str) -> IResult<&str, bool> {
        let all = separated_list1(tag("&&"), |input| self.operand(input));
        separated_list1(tag("||"), all.map(|values| !values.contains(&false)))
            .map(|values| values.contains(&true))
            .parse(input)
    }

    fn operand(self, input: &str) -> IResult<&str, bool> {
        let group = delimited(tag("("), |input| self.any(input), tag(")"));
        let value = alt((group, |input| self.feature(input)));
        (space0, many0_count((tag("!"), space0)), value, space0)
            .map(|(_, negations, value, _)| value ^ (negations % 2 == 1))
            .parse(input)
    }

    fn feature(self, input: &str) -> IResult<&str, bool> {
        let name = take_while1(|c: char| c.is_alphanumeric() || "-+=._".contains(c));
        let regex = delimited(tag("{{"), take_until("}}"), tag("}}"));
        let part = alt((name.map(regex_lite::escape), regex.map(|regex| format!("(?:{regex})"))));
        fold_many1(part, String::new, |pattern, part| pattern + &part)
            .map_opt(|pattern| {
                let regex = Regex::new(&format!("^{pattern}$")).ok()?;
                Some(pattern == "true" || self.features.iter().any(|name| regex.is_match(name)))
            })
            .parse(input)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_have_the_usual_precedence() {
        let holds = |text| evaluate(text, &["a", "target=arm-none"].into());
        assert_eq!(holds("a || b && c"), Ok(true));
        assert_eq!(holds("(a || b) && c"), Ok(false));
        assert_eq!(holds("!b && !!a && true"), Ok(true));
        assert_eq!(holds("target={{arm|x86}}-none && !target={{arm}}"), Ok(true));
        assert!(holds("a b").is_err() && holds("a &&").is_err() && holds("{{(}}").is_err());
    }
}
