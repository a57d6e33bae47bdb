//! A check file, validated and arranged in the order in which it is matched.

use std::collections::BTreeSet;

use crate::cursor::Cursor;
use crate::defines::Defines;
use crate::directive::{Header, Kind, Scanner, is_word_byte};
use crate::options::Options;
use crate::pattern::{Pattern, PatternParser, Style};
use crate::source::{Problem, Source, lossy};
use crate::variables::{Declarations, Values};

const IMPLICIT_NOT_OPENING: &str = "-implicit-check-not='";

/// Every text that holds patterns or definitions.
pub struct CheckSources {
    pub file: Source,
    pub implicit_nots: Vec<Source>,
    defines: Defines,
}

impl CheckSources {
    pub fn new(text: Vec<u8>, options: &Options) -> Self {
        let implicit_nots = options.implicit_check_not.iter().map(|pattern| {
            Source::new("command line", format!("{IMPLICIT_NOT_OPENING}{pattern}'").into_bytes())
        });
        Self {
            file: Source::canonical(&options.check_name, text, options.strict_whitespace),
            implicit_nots: implicit_nots.collect(),
            defines: Defines::new(&options.defines),
        }
    }

    /// The source that `part` is a slice of, and where it starts there.
    pub fn locate(&self, part: &[u8]) -> Option<(&Source, usize)> {
        let mut sources = [&self.file, &self.defines.source].into_iter().chain(&self.implicit_nots);
        sources.find_map(|source| Some((source, source.offset_of(part)?)))
    }
}

pub struct Directive<'a> {
    pub header: Header<'a>,
    pub pattern: Pattern<'a>,
}

/// A directive that matches in order, with the `-NOT` and `-DAG` directives that lead up to it.
pub struct Step<'a> {
    pub unordered: Vec<Directive<'a>>,
    pub directive: Directive<'a>,
}

pub struct CheckFile<'a> {
    pub steps: Vec<Step<'a>>,
    /// These come before each step's own unordered directives.
    pub implicit_nots: Vec<Directive<'a>>,
    pub initial_values: Values<'a>,
}

impl<'a> CheckFile<'a> {
    pub fn parse(sources: &'a CheckSources, options: &'a Options) -> Result<Self, Problem<'a>> {
        let prefixes = options.active_check_prefixes();
        validate_prefixes(options)?;
        let mut declarations = Declarations::default();
        let initial_values = sources.defines.evaluate(&mut declarations)?;
        let mut parser = PatternParser::new(options, declarations);

        let mut implicit_nots = Vec::new();
        for source in &sources.implicit_nots {
            let text = &source.text()[IMPLICIT_NOT_OPENING.len()..source.text().len() - 1];
            let header = implied_header("IMPLICIT-CHECK", Kind::Not);
            implicit_nots.push(parse_directive(header, text, &mut parser, options)?);
        }

        let comment_prefixes = options.active_comment_prefixes();
        let mut scanner = Scanner::new(sources.file.text(), &prefixes, &comment_prefixes);
        let mut unused: BTreeSet<&[u8]> = prefixes.iter().map(|prefix| prefix.as_bytes()).collect();
        let (mut steps, mut unordered) = (Vec::new(), Vec::new());
        while let Some((header, text)) = scanner.next_directive()? {
            unused.remove(header.prefix);
            let directive = parse_directive(header, text, &mut parser, options)?;
            if header.kind.line_distance().is_some() && steps.is_empty() {
                let (name, prefix) = (header.name(), lossy(header.prefix));
                let message = format!("found '{name}' without previous '{prefix}: line");
                return Err(Problem::at(header.prefix, message));
            }
            match header.kind {
                Kind::Not | Kind::Dag => unordered.push(directive),
                _ => steps.push(Step { unordered: std::mem::take(&mut unordered), directive }),
            }
        }
        require_prefixes_used(&unused, options)?;

        if !unordered.is_empty() || !implicit_nots.is_empty() {
            let pattern = Pattern::empty(scanner.cursor.rest);
            let directive = Directive { header: implied_header("", Kind::End), pattern };
            steps.push(Step { unordered, directive });
        }
        Ok(Self { steps, implicit_nots, initial_values })
    }
}

fn implied_header(prefix: &str, kind: Kind) -> Header<'_> {
    Header { prefix: prefix.as_bytes(), kind, is_literal: false, line: None }
}

fn parse_directive<'a>(
    header: Header<'a>,
    text: &'a [u8],
    parser: &mut PatternParser<'a>,
    options: &Options,
) -> Result<Directive<'a>, Problem<'a>> {
    let mut text = Cursor::new(text);
    if !(options.strict_whitespace && options.match_full_lines) {
        // Leading blanks are trimmed in the check file, but not in a pattern from the command line.
        if header.line.is_some() {
            text.skip_blanks();
        }
        text.drop_trailing_blanks();
    }
    let prefix = || lossy(header.prefix);
    let style = match header.kind {
        Kind::Empty if text.is_empty() => Style::EmptyLine,
        Kind::Empty => {
            let problem = "found non-empty check string for empty check";
            return text.fail(format!("{problem} with prefix '{}:'", prefix()));
        }
        _ if text.is_empty() => {
            return text.fail(format!("found empty check string with prefix '{}:'", prefix()));
        }
        _ if header.is_literal => Style::Verbatim,
        kind if options.match_full_lines && kind != Kind::Not => Style::FullLine,
        _ => Style::Partial,
    };
    let pattern = parser.parse(text.rest, style, header.line)?;
    if header.kind == Kind::Label && pattern.involves_variables() {
        let message = format!("found '{}:' with variable definition or use", header.name());
        return Err(Problem::at(header.prefix, message));
    }
    Ok(Directive { header, pattern })
}

fn validate_prefixes(options: &Options) -> Result<(), Problem<'static>> {
    let groups = [
        ("check", &options.check_prefixes, options.active_check_prefixes()),
        ("comment", &options.comment_prefixes, options.active_comment_prefixes()),
    ];
    let defaults = groups.iter().filter(|(_, given, _)| given.is_empty());
    let mut seen: BTreeSet<&str> = defaults.flat_map(|(.., active)| active).copied().collect();
    for (role, given, _) in &groups {
        for prefix in *given {
            let rule = if prefix.is_empty() {
                "not be the empty string".to_owned()
            } else if !prefix.bytes().all(is_word_byte) {
                format!(
                    "start with a letter and contain only alphanumeric characters, hyphens, and \
                     underscores: '{prefix}'"
                )
            } else if !seen.insert(prefix) {
                format!("be unique among check and comment prefixes: '{prefix}'")
            } else {
                continue;
            };
            return Err(Problem::general(format!("supplied {role} prefix must {rule}")));
        }
    }
    Ok(())
}

fn require_prefixes_used(
    unused: &BTreeSet<&[u8]>,
    options: &Options,
) -> Result<(), Problem<'static>> {
    let some_are_used = unused.len() < options.active_check_prefixes().len();
    let only_implicit = options.check_prefixes.is_empty() && !options.implicit_check_not.is_empty();
    if unused.is_empty() || only_implicit || (options.allow_unused_prefixes && some_are_used) {
        return Ok(());
    }
    let names: Vec<_> = unused.iter().map(|prefix| format!("'{}:'", lossy(prefix))).collect();
    let noun = if names.len() == 1 { "prefix" } else { "prefixes" };
    Err(Problem::general(format!("no check strings found with {noun} {}", names.join(", "))))
}
