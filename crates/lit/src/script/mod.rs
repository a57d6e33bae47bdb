//! Reads a test's directives. A script that parses has all its commands substituted and parsed,
//! so a mistake in the last RUN line is reported before the first one runs.

mod condition;
mod substitution;

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::{Position, SyntaxError};
use crate::routing::Routes;
use crate::shell::CommandList;
use substitution::Substitutions;

/// What makes a line a directive, wherever it stands in the line.
pub(crate) const KEYWORDS: [&str; 8] = [
    "RUN:",
    "REQUIRES:",
    "UNSUPPORTED:",
    "XFAIL:",
    "ALLOW_RETRIES:",
    "DEFINE:",
    "REDEFINE:",
    "END.",
];

/// What a script's meaning depends on besides its text.
pub struct Context<'a> {
    pub source: &'a Path,
    /// The test's own folder for temporary files.
    pub scratch: &'a Path,
    pub features: BTreeSet<&'a str>,
    pub substitutions: &'a [[String; 2]],
}

#[derive(Debug, Default)]
pub struct Script {
    pub runs: Vec<Run>,
    /// Why the test cannot run with these features, if so.
    pub unsupported: Option<String>,
    pub expected_to_fail: bool,
    /// How often to run the test again while it fails.
    pub retries: Option<u32>,
    pub routes: Routes,
}

/// A RUN line with its continuations.
#[derive(Debug)]
pub struct Run {
    pub position: Position,
    pub commands: CommandList,
}

impl Script {
    pub fn parse(text: &str, context: &Context) -> Result<Self, SyntaxError> {
        let directives = directives(text)?;
        let mut script = Self::default();
        for directive in &directives {
            script.add_conditions(directive, context).map_err(|m| directive.position.error(m))?;
        }
        let mut substitutions = Substitutions::new(context);
        for directive in &directives {
            match script.add_command(directive, &mut substitutions) {
                // An unsupported test may use shell syntax that rlit lacks, so that is not an
                // error.
                Err(message) if script.unsupported.is_none() => {
                    return Err(directive.position.error(message));
                }
                _ => {}
            }
        }
        Ok(script)
    }

    fn add_conditions(&mut self, directive: &Directive, context: &Context) -> Result<(), String> {
        let keyword = directive.keyword;
        if !matches!(keyword, "REQUIRES:" | "UNSUPPORTED:" | "XFAIL:") {
            return Ok(());
        }
        for text in directive.text.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            let holds =
                (keyword, text) == ("XFAIL:", "*") || condition::evaluate(text, &context.features)?;
            match (keyword, holds) {
                ("XFAIL:", true) => self.expected_to_fail = true,
                ("REQUIRES:", false) | ("UNSUPPORTED:", true) => {
                    self.unsupported.get_or_insert_with(|| format!("{keyword} {text}"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_command(
        &mut self,
        directive: &Directive,
        substitutions: &mut Substitutions,
    ) -> Result<(), String> {
        match directive.keyword {
            "DEFINE:" => substitutions.define(&directive.text)?,
            "REDEFINE:" => substitutions.redefine(&directive.text)?,
            "ALLOW_RETRIES:" => {
                let count = directive.text.parse().map_err(|_| "expected a number of retries")?;
                if self.retries.replace(count).is_some() {
                    return Err("a test can have only one ALLOW_RETRIES".to_owned());
                }
            }
            "RUN:" => {
                let commands = CommandList::parse(&substitutions.apply(&directive.text)?)?;
                self.runs.push(Run { position: directive.position, commands });
            }
            _ => {}
        }
        Ok(())
    }
}

struct Directive {
    keyword: &'static str,
    position: Position,
    text: String,
}

/// The directives before `END.`, with continued lines joined.
fn directives(text: &str) -> Result<Vec<Directive>, SyntaxError> {
    let mut directives = Vec::new();
    let mut continued: Option<Directive> = None;
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let found = KEYWORDS.iter().filter_map(|&keyword| Some((line.find(keyword)?, keyword)));
        let Some((start, keyword)) = found.min() else { continue };
        let rest = line[start + keyword.len()..].trim();
        match keyword {
            "END." if rest.is_empty() => break,
            "END." => continue,
            _ => {}
        }
        let position = Position { line: number, column: start + 1 };
        let mut directive =
            continued.take().unwrap_or(Directive { keyword, position, text: String::new() });
        if directive.keyword != keyword {
            return Err(unfinished(&directive));
        }
        let unfinished_text = rest.strip_suffix('\\');
        let part = unfinished_text.map_or(rest, str::trim_end);
        directive.text += &substitution::expand_line_numbers(part, number);
        if unfinished_text.is_some() {
            directive.text.push(' ');
            continued = Some(directive);
        } else {
            directives.push(directive);
        }
    }
    continued.map_or(Ok(directives), |directive| Err(unfinished(&directive)))
}

fn unfinished(directive: &Directive) -> SyntaxError {
    let keyword = directive.keyword;
    directive.position.error(format!("this ends in '\\', but no '{keyword}' line continues it"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const DIRECTIVES: &str =
        r#"((RUN:|XFAIL:|DEFINE:)(%if |%else|%[{}s]|[ a2é'"\\|&;<>(){}!=]){0,12}\n){1,3}"#;

    fn parse(text: &str, source: &str) -> Result<Script, SyntaxError> {
        let (source, scratch) = (Path::new(source), Path::new("/scratch"));
        Script::parse(
            text,
            &Context { source, scratch, features: ["a"].into(), substitutions: &[] },
        )
    }

    fn words(text: &str, source: &str) -> Vec<String> {
        let script = parse(text, source).unwrap();
        let commands = script.runs.iter().flat_map(|run| run.commands.commands());
        commands.flat_map(|command| &command.words).map(|word| word.text.clone()).collect()
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_change_nothing() {
        let expected = ["a", "b", "2"];
        assert_eq!(words("RUN: a \\\nRUN: b %(line)\n", "/t"), expected);
        assert_eq!(words("\u{feff}RUN: a \\ \r\nRUN: b %(line)  ", "/t"), expected);
    }

    #[test]
    fn errors_point_at_the_directive() {
        let error = |text| parse(text, "/t").unwrap_err().to_string();
        assert!(error("\n# RUN: a \\\n").starts_with("2:3: this ends in '\\'"));
        assert!(error("RUN: a \\\nXFAIL: *\nRUN: b").starts_with("1:1: this ends in '\\'"));
        assert!(error("RUN: echo 'a").starts_with("1:1: a quote is not closed"));
        assert!(error("REDEFINE: %{a} = b").contains("is not defined"));
    }

    #[test]
    fn expansion_is_bounded() {
        let doubling = |n| format!("DEFINE: %{{a{}}} = %{{a{n}}} %{{a{n}}}\n", n + 1);
        let text = (0..64).map(doubling).collect::<String>() + "RUN: %{a64}";
        assert!(parse(&text, "/t").unwrap_err().message.contains("longer than"));
    }

    proptest! {
        #[test]
        fn a_path_stays_one_word(path in r#"/[ st%'"\\|&;<>*?$é\n]{1,8}"#) {
            let words = words(r#"RUN: cat %s '%s' "%s" -x=%s.y"#, &path);
            prop_assert_eq!(words, ["cat", &path, &path, &path, &format!("-x={path}.y")]);
        }

        #[test]
        fn any_text_parses_or_is_refused(text in DIRECTIVES) {
            if let Err(error) = parse(&text, "/t") {
                prop_assert!(error.position.line <= text.lines().count());
            }
        }
    }
}
