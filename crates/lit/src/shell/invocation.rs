//! Takes the `env` and `not` prefixes off a command, and judges its exit by them.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::Environment;

/// rllc exits with this status where llc would abort.
const CRASH_STATUS: i32 = 70;

pub struct Invocation {
    pub program: String,
    pub arguments: Vec<String>,
    pub environment: Environment,
    /// Outermost first.
    negations: Vec<Negation>,
}

#[derive(Clone, Copy)]
enum Negation {
    /// `not`: the command fails without crashing.
    Failure,
    /// `not --crash`.
    Crash,
    /// `!`: the command fails in any way.
    Any,
}

impl Invocation {
    /// A prefix with nothing after it is the program; `words` is not empty.
    pub fn new(words: Vec<String>) -> Self {
        let (mut environment, mut negations) = (Environment::new(), Vec::new());
        let mut words = words.into_iter().peekable();
        let program = loop {
            let word = words.next().unwrap_or_default();
            match word.as_str() {
                "not" | "!" if words.peek().is_none() => break word,
                "not" if words.next_if_eq("--crash").is_some() => negations.push(Negation::Crash),
                "not" => negations.push(Negation::Failure),
                "!" => negations.push(Negation::Any),
                "env" => {
                    while let Some(setting) = words.next_if(|w| w == "-u" || w.contains('=')) {
                        match setting.split_once('=') {
                            Some((name, value)) => {
                                environment.insert(name.into(), Some(value.into()))
                            }
                            None => environment.insert(words.next().unwrap_or_default(), None),
                        };
                    }
                    // The system's `env` prints the environment, and has more options.
                    if words.peek().is_none_or(|next| next.starts_with('-')) {
                        break word;
                    }
                }
                _ => break word,
            }
        };
        Self { program, arguments: words.collect(), environment, negations }
    }

    pub fn is_negated(&self) -> bool {
        self.negations.len() % 2 == 1
    }

    /// Why `status` is not what the command should end with, if so.
    pub fn complaint(&self, status: ExitStatus) -> Option<String> {
        let mut crashed = status.code().is_none_or(|code| code == CRASH_STATUS);
        let mut passed = status.success();
        for negation in self.negations.iter().rev() {
            passed = match negation {
                Negation::Failure => !passed && !crashed,
                Negation::Crash => crashed,
                Negation::Any => !passed,
            };
            crashed = false;
        }
        let expectation = match self.negations[..] {
            [Negation::Failure] if !status.success() => ", a crash, which needs 'not --crash'",
            [Negation::Failure | Negation::Any] => ", but should fail",
            [Negation::Crash] => ", but should crash",
            _ => "",
        };
        let ending = match status.code() {
            Some(code) => format!("exited with status {code}"),
            None => format!("was killed by signal {}", status.signal().unwrap_or_default()),
        };
        (!passed).then(|| format!("{} {ending}{expectation}", self.program))
    }
}
