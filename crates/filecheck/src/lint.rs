//! Finds lines that look like directives but that no run of the test would check.
//!
//! Only the first word of a line counts, after any comment marker, so that prose may mention a
//! directive freely.

use std::collections::BTreeSet;

use crate::cursor::Cursor;
use crate::directive::{SUFFIXES, is_word_byte};
use crate::options::Options;
use crate::report::{Printer, Report, Severity, Verdict};
use crate::source::{Source, lossy};

/// Warns of misspelled or wrongly capitalised directives, missing colons and prefixes that nothing turns on.
///
/// The prefixes in use are those of `options` and of the file's own RUN lines.
pub fn lint(checks: impl AsRef<[u8]>, options: &Options) -> Report {
    let source = Source::canonical(&options.check_name, checks.as_ref().to_vec(), true);
    let lines = || (1..=source.line_count()).map(|number| source.line(number));
    let mut active = run_line_prefixes(&lossy(source.text()));
    if active.is_empty() || !options.check_prefixes.is_empty() {
        active.extend(options.active_check_prefixes().into_iter().map(str::to_owned));
    }
    let candidates: Vec<_> = lines().filter_map(Candidate::of_line).collect();
    let with_suffixes = candidates.iter().filter(|candidate| candidate.has_colon);
    let linter = Linter {
        active,
        comments: options.active_comment_prefixes(),
        evident: with_suffixes.filter_map(|candidate| strip_suffix(candidate.word)).collect(),
    };

    let mut printer = Printer::new(options.color);
    for candidate in &candidates {
        if let Some(message) = linter.complaint(candidate)
            && let Some(start) = source.offset_of(candidate.word.as_bytes())
        {
            let range = start..start + candidate.word.len();
            printer.diagnostic(&source, range, Severity::Warning, &message);
        }
    }
    let verdict = if printer.output.is_empty() { Verdict::Passed } else { Verdict::Failed };
    Report { verdict, diagnostics: printer.output }
}

/// The prefixes that the FileCheck commands of RUN and DEFINE lines turn on.
fn run_line_prefixes(text: &str) -> BTreeSet<String> {
    let mut script = String::new();
    for line in text.lines() {
        if let Some((_, command)) = line.split_once("RUN:").or_else(|| line.split_once("DEFINE:")) {
            let command = command.trim_end();
            script += &command.strip_suffix('\\').map_or(format!("{command};"), str::to_owned);
        }
    }
    let mut prefixes = BTreeSet::new();
    for command in script.split(['|', ';']) {
        let is_separator = |c: char| c.is_whitespace() || "='\"".contains(c);
        let words: Vec<_> = command.split(is_separator).filter(|word| !word.is_empty()).collect();
        let is_option =
            |word: &str| word.ends_with("-check-prefix") || word.ends_with("-check-prefixes");
        let lists: Vec<_> = words.windows(2).filter(|w| is_option(w[0])).map(|w| w[1]).collect();
        prefixes.extend(lists.iter().flat_map(|list| list.split(',')).map(str::to_owned));
        if lists.is_empty() && words.iter().any(|word| word.to_lowercase().ends_with("filecheck")) {
            prefixes.insert("CHECK".to_owned());
        }
    }
    prefixes
}

/// The first word of a line.
struct Candidate<'a> {
    word: &'a str,
    /// What stands between braces after the word.
    modifiers: Option<&'a [u8]>,
    has_colon: bool,
    is_in_comment: bool,
    /// Whether the line mentions the test's own file, as a command does.
    is_command: bool,
}

impl<'a> Candidate<'a> {
    fn of_line(line: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor::new(line);
        let margin = cursor.take_while(|byte| b" \t;#/*!".contains(&byte));
        let word = str::from_utf8(cursor.take_while(is_word_byte)).ok()?;
        let modifiers = if cursor.eat("{") { cursor.take_through("}") } else { None };
        (!word.is_empty()).then_some(Self {
            word,
            modifiers,
            has_colon: cursor.sees(":"),
            is_in_comment: !margin.trim_ascii().is_empty(),
            is_command: line.windows(2).any(|pair| pair == b"%s"),
        })
    }
}

struct Linter<'a> {
    active: BTreeSet<String>,
    comments: Vec<&'a str>,
    /// Words that must be meant as prefixes, since they occur with a suffix such as `-NEXT`.
    evident: BTreeSet<&'a str>,
}

impl Linter<'_> {
    fn complaint(&self, candidate: &Candidate<'_>) -> Option<String> {
        let &Candidate { word, modifiers, has_colon, .. } = candidate;
        let prefix = strip_suffix(word).unwrap_or(word);
        if self.comments.contains(&prefix) {
            return None;
        }
        if self.active.contains(word) || self.active.contains(prefix) {
            let is_known = |modifier: &[u8]| modifier.trim_ascii() == b"LITERAL";
            if modifiers.is_some_and(|list| !list.split(|&byte| byte == b',').all(is_known)) {
                return Some(format!(
                    "'{word}' has an unknown modifier; did you mean '{{LITERAL}}'?"
                ));
            }
            // A short prefix such as `A` or `GFX9` may well start a sentence.
            let is_directive = prefix != word || word.starts_with("CHECK");
            return (!has_colon && is_directive)
                .then(|| format!("'{word}' is not followed by a colon, so it checks nothing"));
        }
        if !has_colon {
            return None;
        }
        let misspelled = || self.intended_directive(word).filter(|_| !self.evident.contains(word));
        if let Some(intended) = self.in_right_case(candidate).or_else(misspelled) {
            return Some(format!("'{word}:' is not a directive; did you mean '{intended}:'?"));
        }
        (self.evident.contains(prefix) || prefix == "CHECK" || prefix.starts_with("CHECK-"))
            .then(|| format!("no RUN line uses the prefix '{prefix}'"))
    }

    /// The directive that `candidate` would be, but for the case of its letters.
    fn in_right_case(&self, candidate: &Candidate<'_>) -> Option<String> {
        let capitals = candidate.word.to_ascii_uppercase();
        if capitals == "RUN" && capitals != candidate.word && candidate.is_command {
            return Some(capitals);
        }
        let prefix = strip_suffix(&capitals).unwrap_or(&capitals);
        // `stack:` is a key of the input, even if STACK is a prefix.
        let may_be_key = !candidate.is_in_comment
            && prefix == capitals
            && prefix != "CHECK"
            && candidate.word.starts_with(char::is_lowercase);
        let meant = self.active.iter().find(|active| active.eq_ignore_ascii_case(prefix))?;
        (!may_be_key).then(|| format!("{meant}{}", &capitals[prefix.len()..]))
    }

    /// The directive of an active prefix that `word` is probably a typo of.
    fn intended_directive(&self, word: &str) -> Option<String> {
        let is_slip =
            |written: &str, meant: &str| strsim::osa_distance(&written.to_uppercase(), meant) <= 1;
        if word != "CHECK" && word.len() > 3 && self.active.contains("CHECK") {
            let prefix = strip_suffix(word).unwrap_or(word);
            let is_capitals = !prefix.bytes().any(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
            if is_capitals && is_slip(prefix, "CHECK") {
                return Some(word.replacen(prefix, "CHECK", 1));
            }
        }
        self.active.iter().find_map(|prefix| {
            let written = word.strip_prefix(prefix.as_str())?.trim_start_matches(['-', '_']);
            let suffixes = SUFFIXES.iter().map(|(suffix, _)| (*suffix, *suffix));
            let (_, suffix) = (suffixes.chain([("COUNT", "COUNT-<n>")]))
                .find(|(suffix, _)| is_slip(written, suffix))?;
            Some(format!("{prefix}-{suffix}"))
        })
    }
}

/// What comes before the directive suffix that `word` ends with.
fn strip_suffix(word: &str) -> Option<&str> {
    let (prefix, suffix) = word.rsplit_once('-')?;
    if suffix.parse::<usize>().is_ok() {
        return prefix.strip_suffix("-COUNT");
    }
    SUFFIXES.iter().any(|(known, _)| *known == suffix).then_some(prefix)
}
