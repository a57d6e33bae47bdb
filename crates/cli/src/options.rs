//! Lets clap read a command line that is written for an LLVM tool.

use std::ffi::{OsStr, OsString};
use std::io;

use clap::{Arg, ArgAction, Command};
use clap_complete::Shell;

/// Rewrites `args`, program name first, from LLVM's spelling of `command`'s options to clap's.
///
/// An option takes one dash or two. Its value follows `=` or is the next word, even if that starts
/// with a dash. A switch also takes `=true`, `=1`, `=false` or `=0`. An unknown option gets two
/// dashes, so that clap names it whole and suggests a similar one.
pub fn long_options<T: Into<OsString>>(
    command: &Command,
    args: impl IntoIterator<Item = T>,
) -> Vec<OsString> {
    let mut words = args.into_iter().map(Into::into);
    let mut rewritten: Vec<OsString> = words.next().into_iter().collect();
    while let Some(word) = words.next() {
        if word == "--" {
            rewritten.push(word);
            rewritten.extend(words);
            break;
        }
        let Some((name, value)) = word.to_str().and_then(option_parts) else {
            rewritten.push(word);
            continue;
        };
        let Some((option, spelling)) = find_option(command, name) else {
            let dashes = if starts_with_short_option(command, &word) { "-" } else { "--" };
            let body = word.to_string_lossy();
            rewritten.push(format!("{dashes}{}", body.trim_start_matches('-')).into());
            continue;
        };
        let is_switch = matches!(option.get_action(), ArgAction::SetTrue);
        match value {
            Some("true" | "True" | "TRUE" | "1") if is_switch => rewritten.push(spelling),
            Some("false" | "False" | "FALSE" | "0") if is_switch => {
                rewritten.retain(|earlier| *earlier != spelling);
            }
            Some(value) => rewritten.push(with_value(spelling, value.as_ref())),
            None if needs_value(option) => rewritten.push(match words.next() {
                Some(value) => with_value(spelling, &value),
                None => spelling,
            }),
            None => rewritten.push(spelling),
        }
    }
    rewritten
}

/// `word` as a POSIX shell must be given it.
pub fn shell_word(word: &str) -> String {
    // An option such as `-run-pass=a,b` needs no quotes, though shlex would give it some.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=+,./:@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

/// Prints the completion script of `command` for `shell`.
pub fn print_completions(shell: Shell, mut command: Command) -> io::Result<()> {
    let name = command.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, name, &mut script);
    crate::write_stdout(&script)
}

/// The name of an option with one dash or two, and what follows its `=`.
pub fn option_parts(word: &str) -> Option<(&str, Option<&str>)> {
    let body = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
    let parts = body.split_once('=').map_or((body, None), |(name, value)| (name, Some(value)));
    body.starts_with(char::is_alphabetic).then_some(parts)
}

/// The option called `name`, and how clap spells it.
fn find_option<'a>(command: &'a Command, name: &str) -> Option<(&'a Arg, OsString)> {
    command.get_arguments().find_map(|option| {
        let is_alias = option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name));
        if option.get_long() == Some(name) || is_alias {
            return Some((option, format!("--{name}").into()));
        }
        let short = option.get_short().filter(|&short| name.chars().eq([short]))?;
        Some((option, format!("-{short}").into()))
    })
}

/// Whether `word` is like `-h`, `-O2` or `-DNAME=1`. A lower-case letter followed by more letters
/// is more likely a long option that does not exist: `-opt-level` is not `-o pt-level`.
fn starts_with_short_option(command: &Command, word: &OsStr) -> bool {
    let word = word.to_string_lossy();
    let mut letters = word.chars().skip(1);
    let (Some(first), second) = (letters.next(), letters.next()) else { return false };
    let Some(second) = second else { return true };
    command.get_arguments().any(|option| option.get_short() == Some(first))
        && (first.is_uppercase() || !second.is_alphabetic())
}

fn needs_value(option: &Arg) -> bool {
    option.get_action().takes_values()
        && option.get_num_args().is_none_or(|count| count.min_values() > 0)
}

fn with_value(mut spelling: OsString, value: &OsStr) -> OsString {
    spelling.push("=");
    spelling.push(value);
    spelling
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(line: &str) -> String {
        let command = Command::new("tool")
            .arg(Arg::new("pass").long("run-pass").alias("pass"))
            .arg(Arg::new("verify").long("verify").action(ArgAction::SetTrue))
            .arg(Arg::new("color").long("color").num_args(0..=1).require_equals(true))
            .arg(Arg::new("output").short('o'))
            .arg(Arg::new("define").short('D'));
        let words = long_options(&command, ["tool"].into_iter().chain(line.split(' ')));
        words[1..].join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn options_take_one_dash_or_two() {
        assert_eq!(
            rewrite("-run-pass=a --run-pass b -pass c"),
            "--run-pass=a --run-pass=b --pass=c"
        );
        assert_eq!(rewrite("-o - --o=x -color file"), "-o=- -o=x --color file");
    }

    #[test]
    fn values_and_operands_are_left_alone() {
        assert_eq!(rewrite("-run-pass -verify - -- -verify"), "--run-pass=-verify - -- -verify");
        assert_eq!(rewrite("-DA=1 -h -5"), "-DA=1 -h -5");
    }

    #[test]
    fn switches_take_a_truth_value() {
        assert_eq!(rewrite("-verify=1"), "--verify");
        assert_eq!(rewrite("-verify file -verify=false"), "file");
    }

    #[test]
    fn unknown_options_stay_whole() {
        assert_eq!(rewrite("-opt-level=2 -help"), "--opt-level=2 --help");
    }
}
