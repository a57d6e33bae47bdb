//! Turns a RUN line into shell text. A path that is put in never splits or ends a word, whatever
//! it holds and whichever quotes it stands in.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex_lite::{Captures, Regex};

use super::{Context, condition};

const MAX_LENGTH: usize = 1 << 20;

pub struct Substitutions<'a> {
    context: &'a Context<'a>,
    /// Applied last to first, so that a definition can use earlier ones.
    definitions: IndexMap<String, String>,
    /// By what follows the `%`.
    paths: Vec<(String, String)>,
}

impl<'a> Substitutions<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let paths = paths(context);
        let configured = context.substitutions.iter().rev().cloned();
        Self { context, paths, definitions: configured.map(|[from, to]| (from, to)).collect() }
    }

    pub fn define(&mut self, text: &str) -> Result<(), String> {
        let (name, value) = definition(text)?;
        match self.definitions.insert(name.to_owned(), value.to_owned()) {
            Some(_) => Err(format!("'{name}' is already defined: use REDEFINE")),
            None => Ok(()),
        }
    }

    pub fn redefine(&mut self, text: &str) -> Result<(), String> {
        let (name, value) = definition(text)?;
        let old = self.definitions.get_mut(name);
        *old.ok_or_else(|| format!("'{name}' is not defined: use DEFINE"))? = value.to_owned();
        Ok(())
    }

    pub fn apply(&self, line: &str) -> Result<String, String> {
        let mut line = line.to_owned();
        for (name, value) in self.definitions.iter().rev() {
            if line.len() + line.matches(name).count() * value.len() > MAX_LENGTH {
                return Err(format!("substitutions make this longer than {MAX_LENGTH} bytes"));
            }
            let parts: Vec<_> = line.split("%%").map(|part| part.replace(name, value)).collect();
            line = parts.join("%%");
        }
        self.insert_paths(&self.choose_branches(&line)?)
    }

    /// Resolves `%if CONDITION %{ ... %} %else %{ ... %}`, which may nest.
    fn choose_branches(&self, mut rest: &str) -> Result<String, String> {
        struct Branch {
            is_taken: bool,
            /// Where the branch begins in the result.
            start: usize,
        }

        let mut result = String::new();
        let mut open: Vec<Branch> = Vec::new();
        while let Some((before, after)) = rest.split_once('%') {
            result += before;
            rest = after;
            if let Some(after) = rest.strip_prefix('%') {
                result += "%%";
                rest = after;
            } else if let Some(after) = rest.strip_prefix("if ") {
                let (condition, after) = after.split_once("%{").ok_or("'%if' lacks its '%{'")?;
                let is_taken = condition::evaluate(condition.trim(), &self.context.features)?;
                open.push(Branch { is_taken, start: result.len() });
                rest = after;
            } else if let Some(branch) = open.pop_if(|_| rest.starts_with('}')) {
                if !branch.is_taken {
                    result.truncate(branch.start);
                }
                rest = &rest[1..];
                if let Some(after) = rest.trim_start().strip_prefix("%else") {
                    rest = after.trim_start().strip_prefix("%{").ok_or("'%else' lacks its '%{'")?;
                    open.push(Branch { is_taken: !branch.is_taken, start: result.len() });
                }
            } else {
                result.push('%');
            }
        }
        if open.is_empty() { Ok(result + rest) } else { Err("'%if' lacks its '%}'".to_owned()) }
    }

    fn insert_paths(&self, line: &str) -> Result<String, String> {
        let mut result = String::new();
        let mut open_quote = None;
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            let rest = characters.as_str();
            match character {
                '%' if rest.starts_with('%') => characters = rest[1..].chars(),
                '%' => {
                    if let Some((name, path)) = self.paths.iter().find(|p| rest.starts_with(&p.0)) {
                        // Close the line's open quote around the path, which is quoted separately.
                        result.extend(open_quote);
                        result += &format!("'{}'", path.replace('\'', r"'\''"));
                        result.extend(open_quote);
                        characters = rest[name.len()..].chars();
                        continue;
                    }
                    refuse_unknown(rest)?;
                }
                '\\' if open_quote != Some('\'') && !rest.starts_with('%') => {
                    result.push('\\');
                    result.extend(characters.next());
                    continue;
                }
                '\'' | '"' if open_quote.is_none() => open_quote = Some(character),
                _ if open_quote == Some(character) => open_quote = None,
                _ => {}
            }
            result.push(character);
        }
        Ok(result)
    }
}

fn paths(context: &Context) -> Vec<(String, String)> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let Context { source, scratch, .. } = *context;
    let name = text(source.file_name().unwrap_or_default().as_ref());
    let folder = source.parent().unwrap_or(source);
    let temporary = scratch.join(format!("{name}.tmp"));
    let real_temporary = real_path(scratch).join(format!("{name}.tmp"));
    let fixed = [
        ("basename_t", &*name),
        ("{s:basename}", &name),
        ("{t:stem}", &name),
        ("/et", &text(&temporary)),
        ("{pathsep}", ":"),
        ("{fs-sep}", "/"),
        ("{fs-src-root}", "/"),
        ("{fs-tmp-root}", "/"),
    ];
    let mut paths = fixed.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
    for (letter, path, real) in [
        ('s', source, real_path(source)),
        ('S', folder, folder.to_owned()),
        ('p', folder, folder.to_owned()),
        ('t', &temporary, real_temporary),
    ] {
        let (path, real) = (text(path), text(&real));
        paths.extend([
            (format!(":{letter}"), path.trim_start_matches('/').to_owned()),
            (
                format!("{{/{letter}:regex_replacement}}"),
                path.replace('@', r"\@").replace('&', r"\&"),
            ),
            (format!("{{{letter}:real}}"), real.clone()),
            (format!("{{/{letter}:real}}"), real),
            (format!("/{letter}"), path.clone()),
            (letter.to_string(), path),
        ]);
    }
    paths
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Rejects an undefined `%{name}`, which would otherwise reach the command unchanged. `rest` is the
/// text after a `%` that matched no substitution.
fn refuse_unknown(rest: &str) -> Result<(), String> {
    match rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((name, _)) if is_name(name.trim_start_matches('/')) => {
            Err(format!("'%{{{name}}}' is not defined: use DEFINE, or write '%%' for a '%'"))
        }
        _ => Ok(()),
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}

fn definition(text: &str) -> Result<(&str, &str), String> {
    text.split_once('=')
        .map(|(name, value)| (name.trim(), value.trim()))
        .filter(|(name, _)| {
            name.strip_prefix("%{").and_then(|name| name.strip_suffix('}')).is_some_and(is_name)
        })
        .ok_or_else(|| "expected '%{name} = value'".to_owned())
}

/// Replaces `%(line)`, `%(line+N)` and `%(line-N)`.
pub fn expand_line_numbers(text: &str, line: usize) -> Cow<'_, str> {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%%|%\(line *(?:([+-]) *(\d{1,9}))?\)").expect("valid regex"));
    if !text.contains("%(line") {
        return text.into();
    }
    REFERENCE.replace_all(text, |found: &Captures| {
        if &found[0] == "%%" {
            return "%%".to_owned();
        }
        let distance = found.get(2).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0);
        let is_before = found.get(1).is_some_and(|sign| sign.as_str() == "-");
        if is_before { line.saturating_sub(distance) } else { line + distance }.to_string()
    })
}
