//! The commands that need no program: those that change the shell, and LLVM's small test tools.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path};

use indexmap::IndexMap;

use super::{Invocation, Shell};

/// The work of a built-in command, given its standard input.
pub type Job = Box<dyn FnOnce(File) -> io::Result<()> + Send>;

impl Shell<'_> {
    /// The job for `invocation`, if it is built in. Wrong use is an error, which `not` cannot hide.
    pub(super) fn builtin(&mut self, invocation: &Invocation) -> io::Result<Option<Job>> {
        let usage = |operands: &str| io::Error::other(format!("expected {operands}"));
        match (invocation.program.as_str(), &invocation.arguments[..]) {
            (":", _) => {}
            ("" | "not" | "!", _) => return Err(usage("a command")),
            ("cd", [folder]) => self.folder = fs::canonicalize(self.folder.join(folder).join("."))?,
            ("cd", _) => return Err(usage("one folder")),
            ("export", settings) => {
                for setting in settings {
                    let (name, value) = setting.split_once('=').ok_or(usage("NAME=VALUE"))?;
                    self.environment.insert(name.into(), Some(value.into()));
                }
            }
            ("count", arguments) => {
                let expected = arguments.join(" ").parse().map_err(|_| usage("a number"))?;
                return Ok(Some(Box::new(move |stdin| count(stdin, expected))));
            }
            ("split-file", arguments) => {
                let is_flag =
                    |word: &&String| matches!(&word[..], "--leading-lines" | "-leading-lines");
                let (flags, operands): (Vec<_>, Vec<_>) = arguments.iter().partition(is_flag);
                let [file, folder] = operands[..] else {
                    return Err(usage("[--leading-lines] FILE FOLDER"));
                };
                let (file, folder) = (self.folder.join(file), self.folder.join(folder));
                let keep_line_numbers = !flags.is_empty();
                return Ok(Some(Box::new(move |_| {
                    split_file(&file, &folder, keep_line_numbers).map_err(|error| {
                        io::Error::other(format!("split-file: {}: {error}", file.display()))
                    })
                })));
            }
            _ => return Ok(None),
        }
        Ok(Some(Box::new(|_| Ok(()))))
    }
}

fn count(input: File, expected: usize) -> io::Result<()> {
    let (mut input, mut line, mut lines) = (BufReader::new(input), Vec::new(), 0);
    while input.read_until(b'\n', &mut line)? > 0 {
        lines += usize::from(line.ends_with(b"\n"));
        line.clear();
    }
    if lines != expected {
        return Err(io::Error::other(format!("Expected {expected} lines, got {lines}.")));
    }
    Ok(())
}

/// Writes what follows each `#--- NAME` line of `file` to `folder`/NAME.
fn split_file(file: &Path, folder: &Path, keep_line_numbers: bool) -> io::Result<()> {
    let text = fs::read(file)?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    let mut parts: IndexMap<&str, Vec<u8>> = IndexMap::new();
    for (line, number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        let Some(name) = part_name(line) else {
            if let Some((_, part)) = parts.last_mut() {
                part.extend(line);
            }
            continue;
        };
        let error = |problem| io::Error::other(format!("line {number}: '{name}' {problem}"));
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if name.is_empty() || !Path::new(name).components().all(stays_inside) {
            return Err(error("is not a path inside the output folder"));
        }
        let padding = vec![b'\n'; if keep_line_numbers { number } else { 0 }];
        if parts.insert(name, padding).is_some() {
            return Err(error("names two parts"));
        }
    }
    if parts.is_empty() {
        return Err(io::Error::other("no line such as '#--- NAME' begins a part"));
    }
    for (name, contents) in parts {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, contents)?;
    }
    Ok(())
}

fn part_name(line: &[u8]) -> Option<&str> {
    let after_comment_sign = line.strip_prefix(b"//").or(line.get(1..))?;
    Some(str::from_utf8(after_comment_sign.strip_prefix(b"--- ")?).ok()?.trim())
}
